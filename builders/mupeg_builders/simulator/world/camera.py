"""A fixed pinhole camera."""

from functools import cached_property
from math import inf
from typing import NamedTuple, TypeVar

import numpy as np
from pydantic import Field, StrictFloat, StrictInt, field_validator

from mupeg_builders.simulator.common.exact import Floats, sin_cos_degrees
from mupeg_builders.simulator.world.value import Value
from mupeg_eval.errors import InputError

FPS = 25
MIN_WIDTH = 40
ASPECT = 3 / 4  # of every frame: height over width
FOCAL_LENGTH_DECIMALS = 3

Coordinate = TypeVar("Coordinate", float, Floats)


class Lens(NamedTuple):
    """The numbers that decide a camera's projection, in a form that compiled code can take."""

    height: float
    pitch_sine: float
    pitch_cosine: float
    focal_length: float
    axis_row: float


def project_point(
    lens: Lens, x: Coordinate, y: Coordinate, z: Coordinate
) -> tuple[Coordinate, Coordinate, Coordinate]:
    """Frame widths across and down from the picture's corner, and metres along the optical axis."""
    down = (lens.height - y) * lens.pitch_cosine + z * lens.pitch_sine
    depth = (lens.height - y) * lens.pitch_sine - z * lens.pitch_cosine
    scale = lens.focal_length / depth
    return 0.5 + x * scale, lens.axis_row + down * scale, depth


class Camera(Value):
    """A fixed pinhole camera, which stands over the origin and faces the set's wall.

    The defaults are the camera of `open-v1`. `replace(...)` gives a changed copy.

    Args:
        height: Metres above the floor, from 0.2 to 30.
        pitch: Degrees by which it looks down, from -15 to 60.
        field_of_view: Degrees from the left edge of the picture to the right, from 10 to 100.
        lens_shift: How far the optical axis lies above the middle of the picture, in frame
            widths, from -0.25 to 0.25. It shows a level camera more floor than ceiling.
        size: The width and height of a frame, in pixels. Any 4:3 size from 40×30 up shows the
            same view.
        fps: Whole frames a second, from 5 to 100.
        noise: The deviation of the sensor's noise in grey levels, from 0 to 20. It is added when
            walks are composited into a scene, and is not in a walk's own pixels.

    Raises:
        InputError: A field is unknown, of the wrong type or out of its range.

    Example:
        >>> from mupeg_builders.simulator import Camera
        >>> raised = Camera(height=4, pitch=25, size=(160, 120))
        >>> raised.replace(fps=30).fps
        30
    """

    height: StrictFloat = Field(default=1.35, ge=0.2, le=30, description="from 0.2 to 30 metres")
    pitch: StrictFloat = Field(
        default=0.0, ge=-15, le=60, description="from -15 to 60 degrees down"
    )
    field_of_view: StrictFloat = Field(
        default=39.57, ge=10, le=100, description="from 10 to 100 degrees"
    )
    lens_shift: StrictFloat = Field(
        default=0.0625, ge=-0.25, le=0.25, description="from -0.25 to 0.25 frame widths"
    )
    size: tuple[int, int] = Field(default=(320, 240), description="a width and a height in pixels")
    fps: StrictInt = Field(default=FPS, ge=5, le=100, description="a whole number from 5 to 100")
    noise: StrictFloat = Field(default=1.0, ge=0, le=20, description="from 0 to 20 grey levels")

    @field_validator("size")
    @classmethod
    def _check_size(cls, size: tuple[int, int]) -> tuple[int, int]:
        width, height = size
        if width < MIN_WIDTH or height != ASPECT * width:
            raise InputError(
                f"The simulator cannot film at {width}×{height}. Use a 4:3 size from 40×30 up."
            )
        return size

    @cached_property
    def focal_length(self) -> float:
        """In frame widths, to the nearest thousandth."""
        sine, cosine = sin_cos_degrees(self.field_of_view / 2)
        return round(0.5 * cosine / sine, FOCAL_LENGTH_DECIMALS)

    @cached_property
    def pitch_sin_cos(self) -> tuple[float, float]:
        """The sine and the cosine of the pitch."""
        return sin_cos_degrees(self.pitch)

    @property
    def axis_row(self) -> float:
        """Where the optical axis meets the picture, in frame widths from the top."""
        return ASPECT / 2 - self.lens_shift

    @cached_property
    def lens(self) -> Lens:
        """All that `project_point` needs."""
        return Lens(float(self.height), *self.pitch_sin_cos, self.focal_length, self.axis_row)

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Where world points of shape (point, 3) are seen.

        Returns:
            Each one's (x, y) from the picture's top left corner, in frame widths, and its depth
            along the optical axis, in metres.
        """
        across, down, depth = project_point(self.lens, *points.T)
        return np.stack([across, down], 1), depth

    def rays(self, columns: Floats, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """The lines of sight through a grid of the picture, which is given in frame widths.

        Returns:
            The metres that a ray goes, for each metre of depth: to the right (1, column), down
            (row, 1) and along the floor away from the camera (row, 1).
        """
        sine, cosine = self.pitch_sin_cos
        right = (columns[None] - 0.5) / self.focal_length
        below_axis = (rows[:, None] - self.axis_row) / self.focal_length
        return right, below_axis * cosine + sine, cosine - below_axis * sine

    def half_width_at(self, distance: float, height: float) -> float:
        """Metres from the middle of the view to its side, this far along the floor and above it."""
        sine, cosine = self.pitch_sin_cos
        depth = distance * cosine + (self.height - height) * sine
        return depth / self.focal_length / 2

    def distances_in_view(self, stature: float) -> tuple[float, float]:
        """The nearest and furthest places on the floor where such a person is seen head to foot.

        The furthest may be infinite. If there is no such place, it is less than the nearest.
        """
        _, down, away = self.rays(np.zeros(0), np.array([0, ASPECT]))
        top_slope, bottom_slope = (float(slope) for slope in (down / away).ravel())
        if away[1] <= 0:  # the bottom edge looks under the camera
            near = 0.0
        elif bottom_slope > 0:
            near = self.height / bottom_slope
        else:
            return inf, 0.0

        # The head is in view where the top edge has fallen no further than to the head.
        drop_to_head = self.height - stature
        if top_slope > 0:
            return near, drop_to_head / top_slope
        if top_slope < 0:
            return max(near, drop_to_head / top_slope), inf
        return near, inf if drop_to_head >= 0 else 0.0
