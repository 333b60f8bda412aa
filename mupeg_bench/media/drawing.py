"""Draws masks, boxes and labels on frames, for people to look at."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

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
_MAX_LABEL_LENGTH = 32  # characters
# In pixels.
_LABEL_HEIGHT = 16
_LABEL_BASELINE = 12
_LABEL_PADDING = 3
_MIN_WIDTH = 480  # narrower frames are enlarged, so that labels fit
_MAX_SIDE = 960  # larger frames are reduced, so that labels can be read


class Box(NamedTuple):
    """In an image's pixels."""

    left: int
    top: int
    width: int
    height: int

    def overlaps(self, other: "Box") -> bool:
        """Whether the two share a pixel."""
        across = -other.width < other.left - self.left < self.width
        return across and -other.height < other.top - self.top < self.height


def tint(image: Image, mask: Patch, colour: Colour) -> None:
    """Blend a colour into the mask's pixels, in place."""
    if mask.data.size:
        region = image[mask.region]
        region[mask.data] = (1 - _TINT_OPACITY) * region[mask.data] + _TINT_OPACITY * np.array(
            colour
        )


def label(image: Image, text: str, left: int, top: int, colour: Colour = (255, 255, 255)) -> None:
    """Write on a coloured strip, moved if need be to lie inside the image."""
    strip = _strip(image, text, left, top)
    cv2.rectangle(image, strip, colour, cv2.FILLED)
    origin = strip.left + _LABEL_PADDING, strip.top + _LABEL_BASELINE
    cv2.putText(image, text, origin, _FONT, _FONT_SCALE, (0, 0, 0), 1, cv2.LINE_AA)


def _strip(image: Image, text: str, left: int, top: int) -> Box:
    width = cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)[0][0] + 2 * _LABEL_PADDING
    left = max(0, min(left, image.shape[1] - width))
    top = max(0, min(top, image.shape[0] - _LABEL_HEIGHT))
    return Box(left, top, width, _LABEL_HEIGHT)


def place_labels(image: Image, labels: Sequence[tuple[str, Box]]) -> list[Box]:
    """A strip for each text: the nearest to its box's top left that covers no earlier strip."""
    rows = image.shape[0] // _LABEL_HEIGHT
    strips: list[Box] = []
    for text, box in labels:
        # Above the box first, and then lower and higher in turn.
        steps = sorted(range(-rows, rows + 1), key=lambda step: (abs(step), -step))
        tops = (box.top + (step - 1) * _LABEL_HEIGHT for step in steps)
        wanted = _strip(image, text, box.left, box.top - _LABEL_HEIGHT)
        places = (_strip(image, text, box.left, top) for top in tops)
        free = (place for place in places if not any(map(place.overlaps, strips)))
        strips.append(next(free, wanted))
    return strips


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
    colours = [COLOURS[number % len(COLOURS)] for number, *_ in people]
    labels = [
        (_shortened(name), Box(*(round(scale * pixels) for pixels in box)))
        for _, name, _, box in people
    ]
    strips = place_labels(image, labels)
    for (_, box), strip, colour in zip(labels, strips, colours, strict=True):
        cv2.rectangle(image, box, colour)
        cv2.line(image, (box.left, box.top), (box.left, strip.top), colour)
    # Last, so that no box is drawn through a label.
    for (text, _), strip, colour in zip(labels, strips, colours, strict=True):
        label(image, text, strip.left, strip.top, colour)
    return image


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_LABEL_LENGTH else f"{text[: _MAX_LABEL_LENGTH - 3]}..."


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
