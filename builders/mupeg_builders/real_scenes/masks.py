"""Model-labelled masks for real scenes, made and kept a few frames at a time."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.editions.packed_masks import pack_masks, packed_offsets
from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.editions.shard_writer import add_visible_masks
from mupeg_bench.masks.patch import Patch
from mupeg_bench.nn.devices import map_on_device, segmenter_device
from mupeg_bench.workers import Workers
from mupeg_eval.outputs.atomic import atomic_write

SEGMENTER = "sam2"
_BLOCK_FRAMES = 10  # from one key frame to the next; an interruption loses no more


@dataclass(frozen=True)
class _Block:
    """Some frames of a scene, and the file that keeps their masks."""

    scene: StoredScene
    places: NDArray[np.int64]  # of its rows among the scene's
    rows: NDArray[np.int32]  # by frame
    path: Path


def check() -> None:
    """Stop a build before it starts, if the segmenter cannot run."""
    from mupeg_builders.segmenters import sam2

    sam2.check()


def write_masked(targets: Mapping[Path, StoredScene], workers: Workers) -> None:
    """Copy each scene's shard to its path, with masks. Those that are finished are skipped."""
    from mupeg_builders.segmenters import sam2

    blocks = {path: _blocks(scene, path.with_suffix(".masks")) for path, scene in targets.items()}
    unfinished = [block for own in blocks.values() for block in own if not block.path.exists()]
    if unfinished:
        sam2.announce(sum(len(block.rows) for block in unfinished))
    list(map_on_device(segmenter_device(), workers, _segment, unfinished, "segmenting scenes"))
    for path, scene in targets.items():
        _assemble(path, scene, blocks[path])


def _blocks(scene: StoredScene, folder: Path) -> list[_Block]:
    rows = scene.tracks()
    by_frame = np.argsort(rows[:, 0], kind="stable")
    numbers, starts = np.unique(rows[by_frame, 0] // _BLOCK_FRAMES, return_index=True)
    return [
        _Block(scene, places, rows[places], folder / f"{number}.npz")
        for number, places in zip(numbers.tolist(), np.split(by_frame, starts[1:]), strict=True)
    ]


def _segment(block: _Block) -> None:
    """The stored video is used, since its pixels are those that methods see."""
    from mupeg_builders.segmenters import sam2

    first, last = block.rows[[0, -1], 0].tolist()
    boxes = (block.rows[block.rows[:, 0] == index, 2:] for index in range(first, last + 1))
    prompted = zip(block.scene.stream(first, last + 1), boxes, strict=True)
    found = chain.from_iterable(sam2.masks_in_boxes(prompted))
    masks = map(_cut_to_box, found, block.rows[:, 2:].tolist())
    with atomic_write(block.path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, packed=pack_masks(masks))


def _cut_to_box(mask: Patch, box: list[int]) -> Patch:
    left, top, width, height = box
    whole = Patch(left, top, np.zeros((height, width), np.bool_))
    if mask.data.size:
        whole.under(mask)[:] = mask.data
    return whole


def _assemble(path: Path, scene: StoredScene, blocks: list[_Block]) -> None:
    """Blocks go by frame and a shard by track, so each mask is written at its own offset."""
    offsets = packed_offsets(scene.tracks()[:, 2:])
    with TemporaryFile(dir=path.parent) as packed, atomic_write(path) as draft:
        for block in blocks:
            with np.load(block.path) as kept:
                masks = np.split(kept["packed"], packed_offsets(block.rows[:, 2:])[1:-1])
            for offset, mask in zip(offsets[block.places].tolist(), masks, strict=True):
                packed.seek(offset)
                packed.write(mask.tobytes())
        shutil.copyfile(scene.shard, draft)
        add_visible_masks(draft, scene.id, packed)
