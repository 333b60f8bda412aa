"""Draws masks, boxes and labels on frames, for people to look at."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mupeg_bench.masks.patch import Image, Patch
from mupeg_eval.outputs.atomic import atomic_write

Colour = tuple[int, int, int]
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS: Sequence[Colour] = [
    (230, 159, 0),
    (86, 180, 233),
    (0, 158, 115),
    (240, 228, 66),
    (204, 121, 167),
    (213, 94, 0),
]
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_FONT_SCALE = 0.42
_TINT_OPACITY = 0.45
# In pixels.
_LABEL_HEIGHT = 16
_LABEL_BASELINE = 12
_LABEL_PADDING = 3
_MIN_WIDTH = 480  # narrower frames are enlarged, so that labels fit
_MAX_SIDE = 960  # larger frames are reduced, so that labels can be read


def tint(image: Image, mask: Patch, colour: Colour) -> None:
    """Blend a colour into the mask's pixels, in place."""
    if mask.data.size:
        region = image[mask.region]
        region[mask.data] = (1 - _TINT_OPACITY) * region[mask.data] + _TINT_OPACITY * np.array(
            colour
        )


def label(image: Image, text: str, left: int, top: int, colour: Colour = (255, 255, 255)) -> None:
    """Write on a coloured strip, moved if need be to lie inside the image."""
    width = cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)[0][0] + 2 * _LABEL_PADDING
    left = max(0, min(left, image.shape[1] - width))
    top = max(0, min(top, image.shape[0] - _LABEL_HEIGHT))
    cv2.rectangle(image, (left, top, width, _LABEL_HEIGHT), colour, cv2.FILLED)
    origin = left + _LABEL_PADDING, top + _LABEL_BASELINE
    cv2.putText(image, text, origin, _FONT, _FONT_SCALE, (0, 0, 0), 1, cv2.LINE_AA)


def shown_size(width: int, height: int) -> tuple[int, int]:
    """The size at which a scene is looked at. It stays even, as the codecs need."""
    if (scale := _MAX_SIDE / max(width, height)) >= 1:
        return width, height
    return max(2, round(width * scale / 2) * 2), max(2, round(height * scale / 2) * 2)


def at_shown_size(frame: Image) -> Image:
    """A copy of the frame, reduced if it is large."""
    size = shown_size(frame.shape[1], frame.shape[0])
    return np.asarray(cv2.resize(frame, size, interpolation=cv2.INTER_AREA), np.uint8)


def annotated(frame: Image, people: Sequence[tuple[int, str, Patch, Sequence[int]]]) -> Image:
    """Each person is a number that picks their colour, a name, a mask and a box."""
    zoom = math.ceil(_MIN_WIDTH / frame.shape[1])
    frame = frame.copy()
    for number, _, mask, _ in people:
        tint(frame, mask, COLOURS[number % len(COLOURS)])
    image = at_shown_size(frame if zoom == 1 else frame.repeat(zoom, axis=0).repeat(zoom, axis=1))
    scale = image.shape[1] / frame.shape[1]
    for number, name, _, box in people:
        left, top, width, height = (round(scale * pixels) for pixels in box)
        colour = COLOURS[number % len(COLOURS)]
        cv2.rectangle(image, (left, top, width, height), colour)
        # Above and below in turn, so that people who overlap keep both labels.
        label(image, name, left, top + height if number % 2 else top - _LABEL_HEIGHT, colour)
    return image


def contact_sheet(tiles: Sequence[Image], columns: int) -> Image:
    """Tiles of one size, in rows, with a grey line between them."""
    height, width = (side + 2 for side in tiles[0].shape[:2])
    columns = min(columns, len(tiles))
    rows = math.ceil(len(tiles) / columns)
    sheet = np.full((rows * height, columns * width, 3), 128, np.uint8)
    for index, tile in enumerate(tiles):
        row, column = divmod(index, columns)
        sheet[Patch(column * width + 1, row * height + 1, tile).region] = tile
    return sheet


def write_image(path: Path, image: Image) -> None:
    """Write an RGB image in the format that the path's suffix names."""
    with atomic_write(path) as partial:
        encoded = cv2.imencode(path.suffix, cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1]
        partial.write_bytes(encoded.tobytes())
