"""A set that has depth: its things hide people, and its floor takes their shadows."""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from mupeg_bench.jit import jit
from mupeg_bench.masks.patch import NOBODY, Image, Patch

Distances = NDArray[np.float32]
# A thing's edge is as soft against a person as against the set: each of a pixel's four neighbours
# decides this share of it.
NEIGHBOUR_SHARE = 0.125


class Scenery(NamedTuple):
    """What is known of each pixel of a scene's backdrop, besides its colour."""

    distances: Distances  # measured as a walk's are; infinite where nobody can be hidden
    shade: Image | None = None  # the darkness of a full shadow there

    def in_front(self, patch: Patch, distance: float) -> Patch:
        """The mask of the things that are nearer than `distance`, in the patch's box."""
        nearer = self.distances[patch.region] < np.float32(distance)
        return Patch(patch.left, patch.top, nearer) if nearer.any() else NOBODY

    def cast_shadow(self, image: Image, backdrop: Image, shadow: Patch) -> None:
        """Darken `image` in place. Two shadows in one spot are no darker than the darker."""
        if self.shade is not None and shadow.data.size:
            _check_inside(shadow, image)
            _cast_shadow(image, backdrop, self.shade, *shadow)

    def blend(self, image: Image, cutout: Patch, distance: float) -> None:
        """Lay a person over `image`, behind nearer things. Their pixels have an opacity."""
        if cutout.data.size:
            _check_inside(cutout, image)
            _blend(image, self.distances, np.float32(distance), *cutout)


def _check_inside(patch: Patch, image: Image) -> None:
    """Compiled code does not check its indices."""
    if min(patch.left, patch.top) < 0 or image[patch.region].shape[:2] != patch.data.shape[:2]:
        raise ValueError(f"the patch {patch.box} is not inside the frame")


@jit(error_model="numpy")
def _cast_shadow(
    image: Image, backdrop: Image, shade: Image, left: int, top: int, shadow: Image
) -> None:
    for row in range(shadow.shape[0]):
        for column in range(shadow.shape[1]):
            if not shadow[row, column]:
                continue
            y, x = uint64(top + row), uint64(left + column)
            brightness = 1 - (shadow[row, column] * (1 / 255)) * (shade[y, x] * (1 / 255))
            for channel in range(3):
                shaded = int(brightness * backdrop[y, x, channel] + 0.5)
                image[y, x, channel] = min(image[y, x, channel], shaded)


@jit(error_model="numpy")
def _blend(
    image: Image, things: Distances, distance: np.float32, left: int, top: int, cutout: Image
) -> None:
    for row in range(cutout.shape[0]):
        for column in range(cutout.shape[1]):
            if not cutout[row, column, 3]:
                continue
            y, x = uint64(top + row), uint64(left + column)
            clear = _share_in_the_clear(things, distance, top + row, left + column)
            shows_through = 1 - clear * cutout[row, column, 3] * (1 / 255)
            for channel in range(3):
                value = clear * cutout[row, column, channel] + shows_through * image[y, x, channel]
                image[y, x, channel] = int(min(value + 0.5, 255.0))


@jit(inline="always")
def _share_in_the_clear(things: Distances, distance: np.float32, y: int, x: int) -> float:
    rows, columns = things.shape
    neighbours = 0
    for row in (max(y - 1, 0), min(y + 1, rows - 1)):
        neighbours += things[uint64(row), uint64(x)] >= distance
    for column in (max(x - 1, 0), min(x + 1, columns - 1)):
        neighbours += things[uint64(y), uint64(column)] >= distance
    itself = things[uint64(y), uint64(x)] >= distance
    return float(NEIGHBOUR_SHARE * neighbours + (1 - 4 * NEIGHBOUR_SHARE) * itself)
