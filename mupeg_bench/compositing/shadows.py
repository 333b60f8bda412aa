"""Shadows, kept as darkness: 0 leaves a pixel as it is, and 255 makes it black."""

from typing import Any

import cv2
from numpy.typing import NDArray

from mupeg_bench.masks.patch import Image


def darken(pixels: Image, darkness: NDArray[Any]) -> None:
    """Darken RGB pixels in place."""
    brightness = cv2.cvtColor(cv2.bitwise_not(darkness), cv2.COLOR_GRAY2RGB)
    cv2.multiply(pixels, brightness, dst=pixels, scale=1 / 255)
