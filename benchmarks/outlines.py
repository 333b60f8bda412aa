"""Sets the masks of `sam2` beside those of the bundled network, on a sample of KTH.

    python -m benchmarks.outlines KTH [--sheets DIR]

The sample is the middle frame of each recording's first pass. Simulated walks of the same size,
whose masks are exact, show how far `sam2` itself can be trusted.
"""

import argparse
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tabulate import tabulate

from benchmarks.segmenters import filmed_over, pixel_counts
from mupeg_bench.masks.background import estimate_background
from mupeg_bench.masks.patch import Patch
from mupeg_bench.media.drawing import contact_sheet, label, write_image
from mupeg_bench.media.recordings import read_frames
from mupeg_builders.segmenters.registry import SegmenterChoice
from mupeg_builders.segmenters.sam2 import redrawn
from mupeg_builders.simulator import SCENARIOS, render_walk
from mupeg_builders.sources.kth import read_passes

NETWORKS = ("network", "network-ensemble")
KTH_SIZE = (160, 120)
SIMULATED_WALKS = 16
NEIGHBOURS = 4  # frames on each side that the networks see too
ZOOM = 4
TILE_WIDTH = 56  # pixels of a frame
SHEET_COLUMNS = 9
COLOURS = {"network": (255, 60, 0), "sam2": (0, 220, 255)}


class Sample(NamedTuple):
    name: str
    frame: np.ndarray
    masks: dict[str, Patch]  # by segmenter


def middle_sample(name, frames):
    middle = len(frames) // 2
    stretch = frames[middle - NEIGHBOURS : middle + NEIGHBOURS + 1]
    background = estimate_background(frames)
    masks = {net: SegmenterChoice(net)(stretch, background)[NEIGHBOURS] for net in NETWORKS}
    return Sample(name, frames[middle], masks)


def kth_samples(folder):
    by_setting = defaultdict(list)
    for path in sorted(folder.glob("person*_walking_d[134]_uncomp.avi")):
        recording = path.stem.removesuffix("_uncomp")
        first_pass, *_ = read_passes(folder / "00sequences.txt", recording)
        frames = np.stack(list(islice(read_frames(path), first_pass.start, first_pass.stop)))
        by_setting[recording[-2:]].append(middle_sample(recording[:8], frames))
    return dict(sorted(by_setting.items()))


def simulated_samples():
    for number in range(SIMULATED_WALKS):
        name = f"outline{number}"
        walk = render_walk(9, name, "walk", SCENARIOS[number % len(SCENARIOS)], KTH_SIZE)
        sample = middle_sample(name, filmed_over(walk, None, name))
        sample.masks["exact"] = walk.masks[len(walk) // 2]
        yield sample


def add_sam2(samples):
    frames = [sample.frame for sample in samples]
    found = [sample.masks["network"] for sample in samples]
    for sample, mask in zip(samples, redrawn(frames, found), strict=True):
        sample.masks["sam2"] = mask


def agreement(samples, segmenter, reference):
    """The mean and the lowest IoU, the share of the reference that is lost, and the surplus."""
    counts = [pixel_counts(sample.masks[segmenter], sample.masks[reference]) for sample in samples]
    both, found, true = np.array(counts).T
    ious = both / (found + true - both)
    return ious.mean(), ious.min(), 1 - both.sum() / true.sum(), 1 - both.sum() / found.sum()


def outlined(sample):
    image = cv2.resize(sample.frame, None, fx=ZOOM, fy=ZOOM, interpolation=cv2.INTER_CUBIC)
    for segmenter, colour in COLOURS.items():
        mask = sample.masks[segmenter]
        enlarged = mask.data.repeat(ZOOM, 0).repeat(ZOOM, 1).view(np.uint8)
        corner = ZOOM * mask.left, ZOOM * mask.top
        outline, _ = cv2.findContours(enlarged, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE, offset=corner)
        cv2.drawContours(image, outline, -1, colour)
    left, _, width, _ = sample.masks["network"].box
    left = int(np.clip(left + (width - TILE_WIDTH) / 2, 0, KTH_SIZE[0] - TILE_WIDTH))
    tile = image[:, ZOOM * left : ZOOM * (left + TILE_WIDTH)].copy()
    label(tile, f"{sample.name} {agreement([sample], 'network', 'sam2')[0]:.2f}", 0, 0)
    return tile


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("kth", type=Path)
    parser.add_argument("--sheets", type=Path)
    given = parser.parse_args()

    simulated = list(simulated_samples())
    settings = kth_samples(given.kth)
    add_sam2([sample for samples in (simulated, *settings.values()) for sample in samples])
    comparisons = [("simulated", simulated, name, "exact") for name in (*NETWORKS, "sam2")]
    for setting, samples in settings.items():
        comparisons += [(setting, samples, name, "sam2") for name in NETWORKS]
        if given.sheets:
            sheet = contact_sheet(list(map(outlined, samples)), SHEET_COLUMNS)
            write_image(given.sheets / f"{setting}.png", sheet)
    rows = [
        (footage, len(samples), name, reference, *agreement(samples, name, reference))
        for footage, samples, name, reference in comparisons
    ]
    headers = ["footage", "frames", "masks", "against", "IoU", "lowest", "lost", "surplus"]
    print(tabulate(rows, headers, floatfmt=".3f"))
