"""Rewrites a shard so that it holds only what one tier may see."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from mupeg_bench.editions.packed_masks import pack_masks
from mupeg_bench.editions.shard import StoredScene, no_joints
from mupeg_bench.editions.shard_writer import (
    create_shard,
    spooled_file,
    write_packed_masks,
    write_video,
)
from mupeg_bench.masks.patch import crop_mask
from mupeg_eval.editions.manifest import MANIFEST_FORMAT


def write_tier_shard(path: Path, scenes: Iterable[StoredScene], inputs: str) -> None:
    """Write a new shard of `scenes` at the tier `inputs`, with the same bytes of video.

    Only what is named here is written, so nothing that shards gain later can slip through. To
    delete from a copy would not do: HDF5 leaves deleted data in the file.
    """
    with create_shard(path, MANIFEST_FORMAT) as shard:
        for scene in scenes:
            group = shard.create_group(scene.id)
            group.attrs.update(_attributes(scene, inputs))
            with scene.open_video() as video:
                write_video(group, video)
            if inputs == "boxes":
                group["tracks"] = scene.tracks()
            elif inputs == "masks":
                _write_visible_masks(group, scene, path.parent)
            elif inputs == "pose":
                _write_joints(group, scene)


def _attributes(scene: StoredScene, inputs: str) -> dict[str, object]:
    header = scene.header()
    track_ids = header.tracks
    if inputs == "video":  # it may know how many people a closed split's scene has, and no more
        track_ids = [] if scene.is_open else list(range(1, len(track_ids) + 1))
    return {
        "frames": header.frames,
        "width": header.width,
        "height": header.height,
        "fps": header.fps,
        "track_ids": np.array(track_ids, np.int32),
    }


def _write_joints(group: Any, scene: StoredScene) -> None:
    """The rows say who is present, and have no boxes."""
    if (joints := scene.joints()) is None:
        raise no_joints(f"Scene {scene.id}")
    keys = scene.presence()
    group["mask_rows"] = np.pad(keys, ((0, 0), (0, 4)))
    group["joints"] = np.array([joints[track][frame] for frame, track in keys.tolist()], np.float32)


def _write_visible_masks(group: Any, scene: StoredScene, scratch: Path) -> None:
    """Each is cut to its own pixels, since a mask that is cut to the true box gives that away."""
    rows = []
    with spooled_file(scratch) as packed:
        for frame, track, whole in scene.each_mask():
            mask = crop_mask(whole.data, whole.left, whole.top)
            rows.append((frame, track, *mask.box))
            packed.write(pack_masks([mask]).tobytes())
        group["mask_rows"] = np.array(rows, np.int32).reshape(-1, 6)
        write_packed_masks(group, "visible_masks", packed)
