"""The light of a walk or a place: one lamp, ambient light, and the camera's tint and exposure."""

from dataclasses import dataclass

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats, normalise

# Ranges of uniform draws. The lamp's are in metres for each metre of its height.
LAMP_TO_THE_RIGHT = (-0.55, 0.55)
LAMP_TOWARDS_CAMERA = (0.35, 0.8)
WARMTH = (-0.05, 0.05)  # red gains what blue loses
EXPOSURE = (0.85, 1.1)
DIRECT_SHARE = (0.35, 0.55)
GRADIENT = (-0.07, 0.07)

LAMP_STRENGTH = 1.25
AMBIENT = 0.8
CEILING_LIGHT = 0.15
FILL_LIGHT = 0.35  # thrown back from behind the camera


@dataclass(frozen=True)
class Lighting:
    """The lamp is far away, as the sun is."""

    towards_lamp: Floats
    tint: Floats  # a gain for each of red, green and blue
    direct_share: float  # the lamp's share of the light
    gradient: float  # how much brighter the right edge of the picture is than the middle

    def gains(self, width: int) -> Floats:
        """For each column and colour."""
        from_middle = (2 * np.arange(width) + 1) / width - 1
        return np.asarray((1 + self.gradient * from_middle[:, None]) * self.tint)

    def shade(self, normals: Floats, sunlit: Floats | float = 1.0) -> Floats:
        """The brightness of a matt surface that faces each way, and gets this share of the lamp."""
        right, up, towards_camera = normals.T
        x, y, z = self.towards_lamp.tolist()
        lamp = np.maximum(x * right + y * up + z * towards_camera, 0) * sunlit
        ambient = AMBIENT + CEILING_LIGHT * up + FILL_LIGHT * towards_camera
        direct = self.direct_share
        return np.asarray((1 - direct) * ambient + LAMP_STRENGTH * direct * lamp)


def draw_lighting(draws: Draws) -> Lighting:
    """Drawn anew for each walk, so that it says nothing of who is walking."""
    warmth = draws.uniform(*WARMTH)
    lamp = np.array([draws.uniform(*LAMP_TO_THE_RIGHT), 1, draws.uniform(*LAMP_TOWARDS_CAMERA)])
    return Lighting(
        towards_lamp=normalise(lamp),
        tint=draws.uniform(*EXPOSURE) * np.array([1 + warmth, 1, 1 - warmth]),
        direct_share=draws.uniform(*DIRECT_SHARE),
        gradient=draws.uniform(*GRADIENT),
    )
