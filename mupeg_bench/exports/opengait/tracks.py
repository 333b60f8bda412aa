"""The tracks that an export follows in place of the true ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mupeg_bench.datasets.windows import Windows
from mupeg_bench.editions.edition import BuiltEdition
from mupeg_bench.plugins import tracker_names
from mupeg_bench.views.tracking import box_rows
from mupeg_eval.errors import InputError, printable
from mupeg_eval.submissions.method import UNDECLARED
from mupeg_eval.submissions.track_files import (
    TrackRows,
    declared_training,
    naming_other_splits,
    read_user_tracks,
)
from mupeg_eval.submissions.writing import submission_texts, write_texts


def tracks_by_split(
    source: str | None, edition: BuiltEdition, probes: Sequence[str]
) -> dict[str, Any]:
    """What `windows` takes as `tracks`, for each split of `probes`. One source serves them all."""
    if source is None:
        return {}
    if not probes:
        raise InputError(
            "--tracks is for probes. Gallery and training walks keep their true tracks, so give "
            "a split such as pair."
        )
    if source in tracker_names():
        return dict.fromkeys(probes, source)
    scenes = {split: edition.scene_ids(split) for split in probes}
    with naming_other_splits(source, edition, probes):
        boxes = read_user_tracks(source, [scene for ids in scenes.values() for scene in ids])
    if len(probes) == 1:
        return {probes[0]: source}  # so that faults are told in the files' own numbering
    by_split = {}
    for split, ids in scenes.items():
        rows = TrackRows(row for scene in ids for row in box_rows(scene, {"rows": boxes[scene]}))
        if not rows:
            raise InputError(
                f"{printable(source)} has no tracks in {split}. Add them, or leave that split out."
            )
        rows.training = declared_training(source) or rows.training
        by_split[split] = rows
    return by_split


def write_tracks(dataset: Windows, source: str, folder: Path) -> None:
    """A submission of the tracks alone, which also declares the network that found their masks."""
    scenes = dataset.scenes
    is_declared = source in tracker_names() or declared_training(source)
    method = {
        "inputs": scenes.inputs,
        "edition": scenes.edition.folder,
        "split": scenes.split,
        "training": "none" if is_declared else UNDECLARED,
    }
    folder.mkdir(parents=True)
    write_texts(folder, submission_texts(None, dataset.track_rows(), method))
