"""Runs SAM 2.1 on close-ups of people, each prompted with a box.

The model sees 1024×1024 pixels and draws its masks at 256×256, which would leave a distant person
a few cells wide. So each person is cut out and scaled into a tile of one sheet. Outlines are then
equally fine at any size, and one pass of the slow image encoder serves a whole sheet.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mupeg_bench.extras import require
from mupeg_bench.masks.patch import Image, Patch
from mupeg_bench.nn.devices import segmenter_device

MODEL = "facebook/sam2.1-hiera-tiny"
_SHEET_SIDE = 1024
_COLUMNS, _ROWS = 4, 2
TILES = _COLUMNS * _ROWS
_FILL = 0.8  # of a tile's width or height, by the box. The rest shows its surroundings.

PixelBox = tuple[int, int, int, int]  # left, top, width and height


class Prompt(NamedTuple):
    """A person's box in an RGB frame."""

    frame: Image
    box: PixelBox


class _Tile(NamedTuple):
    source: Patch  # the part of the frame that it shows
    place: Patch  # the same, scaled, where it lies on the sheet
    corners: list[float]  # of the box on the sheet: left, top, right and bottom


@cache
def load_model(device: str) -> tuple[Any, Any]:
    """The preprocessor and the model, which is downloaded at first use."""
    require("torch", "torch", "transformers", "torchvision")
    from transformers import Sam2Config, Sam2Model, Sam2Processor

    from mupeg_bench.nn.networks import downloading

    with downloading(MODEL):
        # The checkpoint is for video. Reading its settings by hand avoids a warning about that.
        config = Sam2Config.from_dict(Sam2Config.get_config_dict(MODEL)[0])
        model = Sam2Model.from_pretrained(MODEL, config=config, use_safetensors=True)
        return Sam2Processor.from_pretrained(MODEL), model.to(device).eval()


def mask_logits(prompts: Iterable[Prompt]) -> Iterator[Patch]:
    """For each prompt, the logits of its box and surroundings, in the frame's own pixels."""
    remaining = iter(prompts)
    while tiles := [_tile(prompt, slot) for slot, prompt in enumerate(islice(remaining, TILES))]:
        sheet = np.zeros((_SHEET_SIDE, _SHEET_SIDE, 3), np.uint8)
        for tile in tiles:
            sheet[tile.place.region] = tile.place.data
        for tile, logits in zip(tiles, _predict(sheet, tiles), strict=True):
            on_sheet = cv2.resize(logits, (_SHEET_SIDE, _SHEET_SIDE))[tile.place.region]
            yield tile.source._replace(
                data=_resized(on_sheet, tile.source.width, tile.source.height)
            )


def _tile(prompt: Prompt, slot: int) -> _Tile:
    left, top, width, height = prompt.box
    tile_width, tile_height = _SHEET_SIDE // _COLUMNS, _SHEET_SIDE // _ROWS
    scale = _FILL * min(tile_width / width, tile_height / height)
    margin_x = int((tile_width / scale - width) / 2)
    margin_y = int((tile_height / scale - height) / 2)
    source_left, source_top = max(left - margin_x, 0), max(top - margin_y, 0)
    pixels = prompt.frame[
        source_top : top + height + margin_y, source_left : left + width + margin_x
    ]
    source = Patch(source_left, source_top, pixels)

    scaled = _resized(pixels, max(int(scale * source.width), 1), max(int(scale * source.height), 1))
    row, column = divmod(slot, _COLUMNS)
    place = Patch(column * tile_width, row * tile_height, scaled)
    box_left = place.left + scale * (left - source.left)
    box_top = place.top + scale * (top - source.top)
    corners = [box_left, box_top, box_left + scale * width, box_top + scale * height]
    return _Tile(source, place, corners)


def _resized(image: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    shrinks = height < len(image)
    return cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    )


def _predict(sheet: Image, tiles: list[_Tile]) -> NDArray[np.float32]:
    """Each tile's logits over the whole sheet, at the model's 256×256."""
    import torch

    from mupeg_bench.nn.networks import autocast_dtype

    device = torch.device(segmenter_device())
    processor, model = load_model(str(device))
    boxes = [[tile.corners for tile in tiles]]
    inputs = processor(images=sheet, input_boxes=boxes, return_tensors="pt").to(device)
    dtype = autocast_dtype(device)
    with torch.inference_mode(), torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
        outputs = model(**inputs, multimask_output=False)
    logits: NDArray[np.float32] = outputs.pred_masks[0, :, 0].float().cpu().numpy()
    return logits
