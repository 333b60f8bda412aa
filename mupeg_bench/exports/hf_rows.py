"""A split's scenes as Arrow rows, with the features that Hugging Face Datasets knows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from mupeg_bench.editions.packed_masks import masks_by_frame
from mupeg_bench.scenes import Scene, Scenes
from mupeg_bench.workers import Workers
from mupeg_eval.errors import InputError

# What each column holds, for the card and the Croissant metadata.
COLUMNS = {
    "scene": "The scene's id.",
    "people": "How many people walk in it: k. An open split does not say.",
    "video": "The scene, T frames long, as an MP4 file.",
    "tracks": "The k track numbers.",
    "present": "k by T flags: whether the person is in the scene, even if hidden.",
    "masks": "T grey images, in which a person's visible pixels hold their track number.",
    "boxes": "k by T full-body boxes: left, top, width, height, from 0. Zeros while absent.",
    "pose": "k by T by 17 COCO joints: x, y and 1. Zeros for a joint that is hidden or absent.",
    "subjects": "Who the people are, in order of track.",
}
_SCENES_PER_BATCH = 8
_MAX_CELL_BYTES = 2**31 - 2**20  # Arrow and Parquet count a value's bytes in 32 bits
_FAST_PNG = [cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE]


@dataclass(frozen=True)
class UnreadRow:
    """One row, before anything of it is read."""

    scene: Scene
    subjects: list[str] | None


def features(*splits: Scenes) -> Any:
    """The `datasets.Features` of the columns that any of these splits, all of one tier, has."""
    from datasets import Features, Image, List, Value, Video

    int32 = Value("int32")
    columns = {"scene": Value("string"), "people": int32, "video": Video(dimension_order="NHWC")}
    if all(scenes.is_open for scenes in splits):
        del columns["people"]
    inputs = splits[0].inputs
    if inputs != "video":
        columns |= {"tracks": List(int32), "present": List(List(Value("bool")))}
    if inputs == "masks":
        columns["masks"] = List(Image())
    if inputs == "boxes":
        columns["boxes"] = List(List(List(int32)))
    if inputs == "pose":
        columns["pose"] = List(List(List(List(Value("float32")))))
    if any(scenes.subjects is not None for scenes in splits):
        columns["subjects"] = List(Value("string"))
    return Features(columns)


def unread_rows(scenes: Scenes) -> list[UnreadRow]:
    """One for each scene."""
    for shard in scenes.edition.split(scenes.split).shards:
        if shard.size > _MAX_CELL_BYTES:  # so large a shard has one scene
            raise InputError(
                f"Scene {shard.scenes[0]} is past the limit of 2 GB for a row of a Hugging Face "
                "dataset. Cut its sequence into parts, or export it to mp4."
            )
    labels = scenes.subjects
    return [
        UnreadRow(scenes.scene(index), None if labels is None else list(labels[scene].values()))
        for index, scene in enumerate(scenes.ids)
    ]


def rows(unread: Sequence[UnreadRow]) -> Iterator[dict[str, Any]]:
    """Read the rows, one at a time."""
    return map(_row, unread)


def scenes_per_batch(scenes: Scenes) -> int:
    """A row holds its whole video, and a real scene's may be long."""
    return 1 if scenes.edition.split(scenes.split).real_scenes else _SCENES_PER_BATCH


def batches(scenes: Scenes, schema: Any, workers: Workers) -> Iterator[Any]:
    """Yield a split as Arrow record batches."""
    import pyarrow as pa

    unread = unread_rows(scenes)
    size = scenes_per_batch(scenes)
    tasks = [unread[first : first + size] for first in range(0, len(unread), size)]
    # Only masks are work enough to repay sending the videos between processes.
    pool = workers if scenes.inputs == "masks" else Workers()
    for batch in pool.map(_batch, tasks, f"rows of {scenes.split}"):
        yield pa.RecordBatch.from_pylist(batch, schema)


def _batch(unread: Sequence[UnreadRow]) -> list[dict[str, Any]]:
    return list(rows(unread))


def _row(unread: UnreadRow) -> dict[str, Any]:
    scene = unread.scene
    video = {"bytes": scene.mp4(), "path": None}
    row = {**scene.heading(), "video": video}
    row |= {name: values.tolist() for name, values in scene.annotations().items()}
    if scene.inputs == "masks":
        row["masks"] = list(_label_images(scene, max(row["tracks"], default=0)))
    if unread.subjects is not None:
        row["subjects"] = unread.subjects
    return row


def _label_images(scene: Scene, last_track: int) -> Iterator[dict[str, bytes | None]]:
    """Visible masks never share a pixel, so one image holds all of a frame's."""
    for masks in masks_by_frame(scene.masks, scene.shape[0]):
        labels = np.zeros(scene.shape[1:], np.min_scalar_type(last_track))
        for track, mask in masks.items():
            labels[mask.region][mask.data] = track
        png = cv2.imencode(".png", labels, _FAST_PNG)[1]
        yield {"bytes": png.tobytes(), "path": None}
