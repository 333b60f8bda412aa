"""What a view is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.scenes import Scene

# present: the person is in the scene. in_view: the picture's sides cut nothing off them.
# box: left, top, width and height of what can be seen of them.
FRAME_FACTS = np.dtype([("present", np.bool_), ("in_view", np.bool_), ("box", np.int32, 4)])


@dataclass(frozen=True)
class TrackView:
    """One person through a whole scene."""

    scene: str
    track: int
    samples: NDArray[Any]  # one a frame of the scene; zeros while the person is absent
    facts: NDArray[np.void]  # FRAME_FACTS, one a frame


@dataclass(frozen=True)
class View:
    name: str
    inputs: str  # the tier that `cut` reads
    cut: Callable[[Scene], list[TrackView]]
    shape: tuple[int, ...]  # of one frame's sample
    dtype: str = "uint8"
