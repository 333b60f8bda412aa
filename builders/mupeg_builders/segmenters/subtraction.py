"""Background subtraction. Quick and without torch, but it loses pale clothes and takes shadows."""

from pathlib import Path

import cv2
import numpy as np

from mupeg_bench.mask_cleaning import main_figure, morphed, without_holes
from mupeg_bench.patch import Image, Patch, crop_mask
from mupeg_builders.segmenters.registry import Segmenter
from mupeg_eval.errors import InputError

_THRESHOLD = 25  # grey levels


def load(weights: Path | None) -> Segmenter:
    if weights is not None:
        raise InputError("Subtraction has no weights. Leave out --weights.")
    return lambda frames, backdrop: [_subtract(frame, backdrop) for frame in frames]


def _subtract(frame: Image, backdrop: Image) -> Patch:
    unit = max(1, round(len(frame) / 120))
    difference = cv2.medianBlur(cv2.absdiff(frame, backdrop), 3)
    changed = crop_mask(np.maximum.reduce(cv2.split(difference)) > _THRESHOLD)
    figure = main_figure(changed, (5 * unit, 9 * unit), 30 * unit**2)
    if not figure.data.size:
        return figure
    closed = morphed(figure.data, cv2.MORPH_CLOSE, 2 * unit + 1, 2 * unit + 1)
    return figure._replace(data=without_holes(closed, 20 * unit**2))
