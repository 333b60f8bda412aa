"""OpenGait's layout: LABEL/SCENE/NAME/NAME.pkl, a partition, and an index for the way back."""

import json
import pickle
import shutil
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.datasets.windows import Windows, windows
from mupeg_bench.editions.edition import BuiltEdition
from mupeg_bench.exports.format import Format, Request
from mupeg_bench.exports.opengait.sequences import Sequence, sequences_of
from mupeg_bench.exports.opengait.tracks import tracks_by_split, write_tracks
from mupeg_bench.hub.fetching import obtain
from mupeg_eval.editions import gallery_for
from mupeg_eval.outputs.atomic import atomic_text, write_json
from mupeg_eval.tables.rows import write_rows

_UNNAMED = "_probe"  # the label of those whose subject is withheld
_HERE = Path(__file__).parent


@dataclass(frozen=True)
class _Entry:
    label: str
    split: str
    sequence: Sequence


@dataclass(frozen=True)
class _PortableArray:
    """Unpickles as an array. NumPy 2's own pickles name a module that NumPy before 1.26 lacks."""

    array: NDArray[Any]

    def __reduce__(self) -> tuple[Any, ...]:
        content = bytearray(self.array.tobytes())
        return np.ndarray, (self.array.shape, self.array.dtype.str, content)


def _write(request: Request, out: Path) -> str:
    edition = obtain(request.edition, request.splits)
    probes = [split for split in request.splits if edition.split(split).role == "probe"]
    source = request.options.tracks
    tracks = tracks_by_split(source, edition, probes)
    training_splits, test_splits = _partition_splits(request, edition)
    view = "pose" if request.inputs == "pose" else "silhouette"
    train: list[_Entry] = []
    test: list[_Entry] = []
    for split in [*training_splits, *test_splits]:
        own = tracks.get(split)
        dataset = windows(
            request.edition, split, view, tracks=own, labels=request.labels, workers=request.workers
        )
        with_windows = bool(request.options.windows) and split in probes
        entries = train if split in training_splits else test
        entries += _write_split(dataset, with_windows, out / "data")
        if source is not None and own is not None:
            write_tracks(dataset, source, out / "tracks" / split)
    _write_lists(_in_order(train), _in_order(test), request.inputs, out)
    _write_configuration(edition.name, request.inputs, out)
    hint = " Import the embeddings with --tracks, from the folder tracks/SPLIT." if tracks else ""
    counts = f"{len(train):,} training and {len(test):,} test sequences"
    return f"Wrote {counts} at tier {request.inputs}.{hint}"


def _partition_splits(request: Request, edition: BuiltEdition) -> tuple[list[str], list[str]]:
    """The splits to train on and to test on. Galleries and `train` are added unasked."""
    training = [split for split in request.splits if edition.split(split).role == "train"]
    scored = [split for split in request.splits if split not in training]
    galleries = [] if edition.tracking_only else [gallery_for(split) for split in scored]
    testing = list(dict.fromkeys([*galleries, *scored]))
    if not training and "train" in edition.manifest.recipe.get("splits", ()):
        built = obtain(request.edition, ["train"]).manifest.splits
        training = ["train"] if "train" in built else []
    return training, testing


def _write_split(dataset: Windows, with_windows: bool, folder: Path) -> list[_Entry]:
    entries = []
    for track, sequence, samples in sequences_of(dataset, with_windows):
        subject = "" if dataset.scenes.subjects is None else dataset.subject_of(track)
        # A subject's id may be any text, but a folder's name may not.
        label = quote(subject, safe="").replace(".", "%2E") or _UNNAMED
        path = folder / label / sequence.scene / sequence.name / f"{sequence.name}.pkl"
        path.parent.mkdir(parents=True)
        path.write_bytes(pickle.dumps(_PortableArray(samples), protocol=4))
        entries.append(_Entry(label, dataset.scenes.split, sequence))
    return entries


def _in_order(entries: list[_Entry]) -> list[_Entry]:
    """OpenGait goes through the partition's labels, and then through folders in text order."""
    return sorted(
        entries, key=lambda entry: (entry.label, entry.sequence.scene, entry.sequence.name)
    )


def _write_lists(train: list[_Entry], test: list[_Entry], tier: str, out: Path) -> None:
    write_json(out / "partition.json", {"TRAIN_SET": _labels(train), "TEST_SET": _labels(test)})
    rows = (
        (entry.sequence.scene, entry.sequence.track, entry.split, entry.sequence.start, tier)
        for entry in test
    )
    with atomic_text(out / "index.csv") as stream:
        write_rows(stream, ["scene", "track", "split", "start", "tier"], rows)
    sequences = (entry.sequence for entry in [*train, *test])
    frames = {f"{sequence.scene}/{sequence.name}": sequence.frames for sequence in sequences}
    (out / "frames.json").write_text(json.dumps(frames, separators=(",", ":")), "utf-8")


def _labels(entries: list[_Entry]) -> list[str]:
    return list(dict.fromkeys(entry.label for entry in entries))


def _write_configuration(edition: str, tier: str, out: Path) -> None:
    template = Template((_HERE / "config.yaml").read_text("utf-8"))
    configuration = template.substitute(edition=json.dumps(edition), tier=tier)
    (out / "config.yaml").write_text(configuration, "utf-8")
    shutil.copyfile(_HERE / "run.py", out / "run.py")


OPENGAIT = Format(_write, ("masks", "pose"), ("tracks", "windows"))
