"""What the datasets without end share."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from mupeg_bench.editions.scene_record import SceneRecord, dense_boxes
from mupeg_bench.extras import require
from mupeg_bench.masks.patch import full_frames

# Without PyTorch the class cannot be used, but `help(mupeg_bench)` must still show it.
if TYPE_CHECKING or find_spec("torch"):
    from torch.utils.data import IterableDataset

    _Dataset = IterableDataset[dict[str, Any]]
else:
    _Dataset = object


class Endless(_Dataset):
    """Shares `self[start]`, `self[start + 1]` and so on among workers and distributed ranks."""

    def __init__(self, start: int) -> None:
        require("torch", "torch")
        self._start = start
        # Read here, since a spawned worker is in no process group.
        self._rank, self._ranks = _rank_and_world_size()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        from torch.utils.data import get_worker_info

        info = get_worker_info()
        worker, workers = (info.id, info.num_workers) if info else (0, 1)
        first = self._start + self._rank * workers + worker
        return map(self.__getitem__, count(first, self._ranks * workers))


def _rank_and_world_size() -> tuple[int, int]:
    from torch import distributed

    if distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def scene_arrays(record: SceneRecord) -> dict[str, Any]:
    """What the tiers `video`, `masks` and `boxes` give of a scene that has masks."""
    assert record.masks is not None
    width, height = record.size
    boxes = dense_boxes(record.rows(), record.track_ids, record.length)
    masks = [record.masks.visible[track] for track in record.track_ids]
    return {
        "people": len(record.tracks),
        "video": np.stack(list(record.frames)),
        "tracks": np.array(record.track_ids),
        "present": boxes[..., 2] > 0,
        "masks": full_frames(masks, (record.length, height, width)),
        "boxes": boxes,
    }
