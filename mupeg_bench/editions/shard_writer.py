"""Writes scene records as HDF5 shards, with one group a scene."""

import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import h5py
import numpy as np

from mupeg_bench.editions.packed_masks import pack_masks
from mupeg_bench.editions.scene_record import SceneMasks, SceneRecord
from mupeg_bench.editions.shard import BLOCK_BYTES, HEADER_ATTRIBUTES
from mupeg_bench.masks.patch import Image
from mupeg_bench.media import mp4
from mupeg_eval.editions.manifest import FIRST_FORMAT
from mupeg_eval.errors import InputError

_HDF5_VERSIONS = ("v110", "v110")  # any HDF5 since 2016 reads these, and they checksum metadata
_DEFLATE_LEVEL = 1  # deflate is the one compression that HDF5 has built in
_CHUNK_BYTES = 2**20  # of masks, which are unpacked a whole chunk at a time
_SPOOLED_BYTES = 2**25


def write_scene(
    path: Path, scene_id: str, record: SceneRecord, codec: mp4.Codec = mp4.STORAGE
) -> None:
    """Write a shard of one scene. What the record lacks is left out of the shard."""
    if reserved := sorted(record.labels.keys() & HEADER_ATTRIBUTES):
        raise InputError(f"A scene's label cannot be called {reserved[0]!r}. Choose another name.")
    with spooled_file(path.parent) as video:
        mp4.write(video, _checked_frames(record), record.fps, codec)
        with create_shard(path) as shard:
            _write_group(shard.create_group(scene_id), record, video)


def _write_group(group: Any, record: SceneRecord, video: IO[bytes]) -> None:
    group.attrs.update(_attributes(record))
    write_video(group, video)
    group["tracks"] = record.rows()
    if record.masks is not None:
        _write_masks(group, record, record.masks)
    elif record.visibility is not None:
        group["visible"] = np.array(record.in_row_order(record.visibility), np.float64)
    if record.joints is not None:
        group["joints"] = np.array(record.in_row_order(record.joints), np.float32)


def add_visible_masks(path: Path, scene_id: str, packed: IO[bytes]) -> None:
    """Give a stored scene that has no masks a packed mask for each of its rows."""
    with h5py.File(path, "r+", locking=False, libver=_HDF5_VERSIONS) as shard:
        write_packed_masks(shard[scene_id], "visible_masks", packed)


def merge_shards(path: Path, parts: Iterable[Path]) -> None:
    """Write one shard with all the scenes of `parts`."""
    with create_shard(path) as shard:
        for part in parts:
            with h5py.File(part, "r", locking=False) as source:
                for scene_id in source:
                    source.copy(scene_id, shard)


def create_shard(path: Path, stored_format: int = FIRST_FORMAT) -> Any:
    """An empty shard, open for writing."""
    shard = h5py.File(path, "w", locking=False, libver=_HDF5_VERSIONS)
    shard.attrs["format"] = stored_format
    return shard


def _checked_frames(record: SceneRecord) -> Iterator[Image]:
    width, height = record.size
    if width % 2 or height % 2:
        raise InputError(f"Video needs even sides, not {width}×{height}. Crop or pad the frames.")
    count = 0
    for frame in record.frames:
        if frame.shape != (height, width, 3) or frame.dtype != np.uint8:
            raise InputError(f"Frame {count} is not a {width}×{height} RGB image of uint8.")
        count += 1
        yield frame
    if count != record.length:
        raise InputError(f"The scene has {count} frames, but its length is {record.length}.")


def _attributes(record: SceneRecord) -> dict[str, object]:
    width, height = record.size
    attributes: dict[str, object] = {
        **record.labels,
        "frames": record.length,
        "width": width,
        "height": height,
        "fps": float(record.fps),
    }
    # A depth order lists every track already, so the ids are stored apart only without one.
    if record.front_to_back is None:
        attributes["track_ids"] = np.array(record.track_ids, np.int32)
    else:
        attributes["front_to_back"] = np.array(record.front_to_back, np.int32)
    return attributes


def _write_masks(group: Any, record: SceneRecord, masks: SceneMasks) -> None:
    full = record.in_row_order(masks.full)
    visible = record.in_row_order(masks.visible)
    group["visible"] = np.array(
        [
            np.count_nonzero(part.data) / (np.count_nonzero(whole.data) or 1)
            for part, whole in zip(visible, full, strict=True)
        ]
    )
    write_packed_masks(group, "full_masks", io.BytesIO(pack_masks(full).tobytes()))
    write_packed_masks(group, "visible_masks", io.BytesIO(pack_masks(visible).tobytes()))


def spooled_file(folder: Path) -> "SpooledTemporaryFile[bytes]":
    """A file without a name, which moves from memory into `folder` once it is long."""
    return SpooledTemporaryFile(_SPOOLED_BYTES, dir=os.fspath(folder))


def write_video(group: Any, video: IO[bytes]) -> None:
    """Store an MP4 file in a scene's group, in one piece, so that a reader can seek in it."""
    _copy_into(group.create_dataset("video", (video.seek(0, os.SEEK_END),), np.uint8), video)


def write_packed_masks(group: Any, name: str, packed: IO[bytes]) -> None:
    """Store a file of what `pack_masks` gave in a scene's group, compressed."""
    size = packed.seek(0, os.SEEK_END)
    options = {"compression": _DEFLATE_LEVEL, "chunks": (min(size, _CHUNK_BYTES),)} if size else {}
    _copy_into(group.create_dataset(name, (size,), np.uint8, **options), packed)


def _copy_into(dataset: Any, file: IO[bytes]) -> None:
    file.seek(0)
    for first in range(0, len(dataset), BLOCK_BYTES):
        dataset[first : first + BLOCK_BYTES] = np.frombuffer(file.read(BLOCK_BYTES), np.uint8)
