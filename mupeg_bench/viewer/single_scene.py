"""Draws a scene's boxes, masks and labels, as a contact sheet and an MP4."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat
from pathlib import Path

import numpy as np

from mupeg_bench.editions.edition import EditionName, default_split, edition_folder
from mupeg_bench.editions.packed_masks import masks_by_frame
from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.hub.fetching import obtain
from mupeg_bench.masks.patch import NOBODY, Image, Patch
from mupeg_bench.media import mp4
from mupeg_bench.media.drawing import annotated, contact_sheet, label, write_image
from mupeg_eval.editions.manifest import MANIFEST, Manifest
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.destination import Destination
from mupeg_eval.truth.people import unnamed_stranger

_SHEET_FRAMES = 12
_SHEET_COLUMNS = 4


def show(
    edition: EditionName, scene: str, split: str | None, out: Path, force: bool = False
) -> list[Path]:
    """Show `scene`, an id or a position in the split."""
    split = split or _split_of(edition, scene)
    opened = obtain(edition, [split])
    stored = _find(opened.scenes(split), scene, split)
    labels = opened.subjects(split) if opened.split(split).truth else {}
    subjects = {key: name for key, name in labels.items() if name != unnamed_stranger(*key)}
    header = stored.header()
    names = {
        track: f"{track} {subjects.get((stored.id, track), '')}".strip() for track in header.tracks
    }
    sheet = f"{stored.id}.png"
    video = f"{stored.id}.mp4"
    picks = np.linspace(0, header.frames - 1, _SHEET_FRAMES + 2).round().astype(int)[1:-1]
    picked: dict[int, Image] = {}

    def frames() -> Iterator[Image]:
        for index, image in enumerate(_annotate(stored, names)):
            if index in picks:
                picked[index] = image
            yield image

    with Destination(out, f"mupeg show {stored.id}", force).draft() as draft:
        with (draft / video).open("wb") as file:
            mp4.write(file, frames(), header.fps, mp4.PLAYBACK)
        write_image(draft / sheet, contact_sheet([picked[pick] for pick in picks], _SHEET_COLUMNS))
    return [out / sheet, out / video]


def _split_of(edition: EditionName, scene: str) -> str:
    folder = edition_folder(edition)
    splits = Manifest.read(folder).splits if (folder / MANIFEST).exists() else {}
    for name, split in splits.items():
        if any(scene in shard.scenes for shard in split.shards):
            return name
    return default_split(edition)


def _find(scenes: Sequence[StoredScene], wanted: str, split: str) -> StoredScene:
    for position, scene in enumerate(scenes):
        if wanted in (scene.id, str(position)):
            return scene
    raise InputError(
        f"{split} has no scene {wanted!r}. Give an id, such as {scenes[0].id}, or a position from "
        f"0 to {len(scenes) - 1}."
    )


def _annotate(stored: StoredScene, names: dict[int, str]) -> Iterator[Image]:
    header = stored.header()
    rows = stored.tracks()
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    rows_by_frame = np.split(rows, np.searchsorted(rows[:, 0], range(1, header.frames)))
    masks: Iterator[dict[int, Patch]] = repeat({})
    if stored.has_masks():
        masks = masks_by_frame(partial(stored.masks, "visible"), header.frames)
    person_of = {track: person for person, track in enumerate(header.tracks)}
    for index, (frame, own_rows) in enumerate(zip(stored.stream(), rows_by_frame, strict=True)):
        own_masks = next(masks)
        people = [
            (person_of[track], names[track], own_masks.get(track, NOBODY), box)
            for _, track, *box in own_rows.tolist()
        ]
        image = annotated(frame, people)
        label(image, f"frame {index}  {header.direction}  {header.scenario}", 0, 0)
        yield image
