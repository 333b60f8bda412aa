"""OpenGait's layout: LABEL/SCENE/TRACK/TRACK.pkl, a partition, and an index for the way back."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from mupeg_bench.datasets.windows import windows
from mupeg_bench.exports.format import Format, Request
from mupeg_bench.hub.fetching import obtain
from mupeg_bench.masks.patch import Image
from mupeg_bench.views.view import TrackView
from mupeg_eval.editions import gallery_for
from mupeg_eval.outputs.atomic import atomic_text, write_json
from mupeg_eval.tables.rows import write_rows

_UNNAMED = "_probe"  # the label of those whose subject is withheld


@dataclass(frozen=True)
class _Sequence:
    label: str
    scene: str
    track: int
    split: str


@dataclass(frozen=True)
class _PortableArray:
    """Unpickles as an array. NumPy 2's own pickles name a module that NumPy before 1.26 lacks."""

    frames: Image

    def __reduce__(self) -> tuple[Any, ...]:
        return np.ndarray, (self.frames.shape, "uint8", bytearray(self.frames.tobytes()))


def _write(request: Request, out: Path) -> str:
    training_splits, test_splits = _partition_splits(request)
    train = _write_splits(request, training_splits, out / "data")
    test = _write_splits(request, test_splits, out / "data")
    write_json(out / "partition.json", {"TRAIN_SET": _labels(train), "TEST_SET": _labels(test)})
    with atomic_text(out / "index.csv") as stream:
        rows = ((sequence.scene, sequence.track, sequence.split) for sequence in test)
        write_rows(stream, ["scene", "track", "split"], rows)
    return f"Wrote {len(train):,} training and {len(test):,} test sequences at tier masks."


def _partition_splits(request: Request) -> tuple[list[str], list[str]]:
    """The splits to train on and to test on. Galleries and `train` are added unasked."""
    edition = obtain(request.edition, request.splits)
    training = [split for split in request.splits if edition.split(split).role == "train"]
    scored = [split for split in request.splits if split not in training]
    galleries = [] if edition.tracking_only else [gallery_for(split) for split in scored]
    testing = list(dict.fromkeys([*galleries, *scored]))
    if not training and "train" in edition.manifest.recipe.get("splits", ()):
        built = obtain(request.edition, ["train"]).manifest.splits
        training = ["train"] if "train" in built else []
    return training, testing


def _labels(sequences: list[_Sequence]) -> list[str]:
    return list(dict.fromkeys(sequence.label for sequence in sequences))


def _write_splits(request: Request, splits: list[str], folder: Path) -> list[_Sequence]:
    """OpenGait goes through the partition's labels, and then through folders in text order."""
    sequences = [sequence for split in splits for sequence in _write_split(request, split, folder)]
    return sorted(
        sequences, key=lambda sequence: (sequence.label, sequence.scene, str(sequence.track))
    )


def _write_split(request: Request, split: str, folder: Path) -> list[_Sequence]:
    dataset = windows(
        request.edition, split, "silhouette", labels=request.labels, workers=request.workers
    )
    sequences = []
    for track in dataset.tracks:
        subject = "" if dataset.scenes.subjects is None else dataset.subject_of(track)
        # A subject's id may be any text, but a folder's name may not.
        label = quote(subject, safe="").replace(".", "%2E") or _UNNAMED
        path = folder / label / track.scene / str(track.track) / f"{track.track}.pkl"
        path.parent.mkdir(parents=True)
        path.write_bytes(pickle.dumps(_PortableArray(_frames(track)), protocol=4))
        sequences.append(_Sequence(label, track.scene, track.track, split))
    return sequences


def _frames(track: TrackView) -> Image:
    """Square frames that show something, and if possible not cut by the picture's side."""
    samples = np.asarray(track.samples)
    seen = samples.any(axis=(1, 2))
    whole = seen & track.facts["in_view"]
    if whole.any():
        kept = samples[whole]
    elif seen.any():
        kept = samples[seen]
    else:
        kept = samples[:1]  # one blank frame, since OpenGait refuses an empty sequence
    margin = (samples.shape[1] - samples.shape[2]) // 2
    return np.asarray(np.pad(kept, [(0, 0), (0, 0), (margin, margin)]), np.uint8)


OPENGAIT = Format(_write, ("masks",))
