"""Where a distant lamp throws shadows."""

import numpy as np

from mupeg_bench.jit import jit
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.common.skeleton import UP


@jit(error_model="numpy")
def on_the_floor(points: Floats, towards_lamp: Floats) -> Floats:
    """The shadow of each point."""
    slant = towards_lamp / towards_lamp[UP]
    shadow = np.empty_like(points)
    for index in range(len(points)):
        for axis in range(3):
            shadow[index, axis] = points[index, axis] - points[index, UP] * slant[axis]
    return shadow
