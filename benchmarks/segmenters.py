"""How good each segmenter's masks are.

    python benchmarks/segmenters.py DATA [--segmenter NAME ...] [--weights FILE] [--sheets DIR]
        [--edition kth-v2]

DATA holds the folders `kth` and `tud-campus`. DETR's boxes are kept in the cache folder, since
finding them takes minutes.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tabulate import tabulate

from mupeg_baselines.mupeg.detectors import detr_people
from mupeg_bench.compositing.compositor import Composite, Layer
from mupeg_bench.home import home
from mupeg_bench.masks.background import estimate_background
from mupeg_bench.masks.patch import Patch
from mupeg_bench.media import mp4
from mupeg_bench.media.drawing import contact_sheet, label, write_image
from mupeg_bench.media.recordings import read_frames
from mupeg_builders.draws import Draws
from mupeg_builders.pipeline.mask_checks import mask_faults
from mupeg_builders.recipe import parse_recipe, read_recipe
from mupeg_builders.segmenters.registry import SegmenterChoice
from mupeg_builders.simulator import SCENARIOS, render_walk
from mupeg_builders.simulator.rendering.noise import with_noise
from mupeg_builders.sources.registry import open_source
from mupeg_eval.outputs.atomic import write_json
from mupeg_eval.tracks import iou

SIZE = (320, 240)
WALKS_A_BACKGROUND = 9
FRAMES_A_PASS = (0.42, 0.58)  # as shares of its length
SIDE_MARGIN = 2  # pixels
ZOOM = 3
TILE_WIDTH = 180
SHEET_COLUMNS = 13


def unseen_backgrounds(data):
    """Photographs, and the simulator's room. Training sees only generated patterns."""
    street = np.stack(list(read_frames(data / "tud-campus" / "img1")))
    pictures = {"simulated room": [None], "street": [estimate_background(street)]}
    for code, place in [("d1", "grass"), ("d4", "wall")]:
        paths = sorted(data.glob(f"kth/*_{code}_*.avi"))[::4]
        pictures[place] = [estimate_background(np.stack(list(read_frames(path)))) for path in paths]
    return pictures


def filmed_over(walk, picture, name):
    """The walk and its shadow over another picture, with noise, through the video codec."""
    frames = np.stack(list(Composite([Layer(walk)]).frames()))
    if picture is not None:
        behind = cv2.resize(picture, SIZE, interpolation=cv2.INTER_CUBIC).astype(np.float32)
        for frame, mask in zip(frames, walk.masks, strict=True):
            person = frame[mask.region][mask.data]
            shade = (frame.mean(axis=2) / walk.backdrop.mean(axis=2)).clip(0.5, 1)
            frame[:] = behind * shade[..., None]
            frame[mask.region][mask.data] = person
            if (picture[..., 0] == picture[..., 2]).all():
                frame[:] = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)[..., None]
    return mp4.decode(mp4.encode(with_noise(frames, 2.0, Draws(name)), walk.fps))


def pixel_counts(found, true):
    """The pixels in both masks, in the found one and in the true one."""
    overlap = found.under(true)
    both = np.count_nonzero(overlap & true.under(found)) if overlap.size else 0
    return both, found.data.sum(), true.data.sum()


def on_simulated_walks(data, segmenters):
    rows = []
    for place, pictures in unseen_backgrounds(data).items():
        counts = defaultdict(list)
        seconds = defaultdict(float)
        for number in range(WALKS_A_BACKGROUND):
            name = f"{place}{number}"
            walk = render_walk(9, name, "walk", SCENARIOS[number % 3], SIZE)
            frames = filmed_over(walk, pictures[number % len(pictures)], name)
            background = estimate_background(frames)
            for segmenter in segmenters:
                began = time.process_time()
                masks = segmenter(frames, background)
                seconds[segmenter] += time.process_time() - began
                counts[segmenter] += [
                    pixel_counts(found, true)
                    for found, true in zip(masks, walk.masks, strict=True)
                    if true.data.size
                ]
        for segmenter in segmenters:
            both, found, true = np.array(counts[segmenter]).T
            mask_iou = np.mean(both / (found + true - both))
            not_person = 1 - both.sum() / found.sum()
            speed = len(both) / seconds[segmenter]
            rows.append((place, segmenter.name, mask_iou, not_person, speed))
    headers = ["background", "segmenter", "mask IoU", "not person", "frames/CPU s"]
    print(tabulate(rows, headers, floatfmt=["", "", ".3f", ".3f", ".0f"]), "\n")


class Detr:
    """DETR's box of the person in a frame, remembered between runs."""

    def __init__(self):
        self.path = home() / "detr-kth.json"
        self.boxes = json.loads(self.path.read_text("utf-8")) if self.path.exists() else {}

    def person(self, key, frame):
        """Left, top, width and height, or None."""
        if key not in self.boxes:
            self.boxes[key] = self._detect(frame)
            write_json(self.path, self.boxes)
        return self.boxes[key]

    @staticmethod
    def _detect(frame):
        for left, top, right, bottom in detr_people(frame, 0.9).tolist():
            return [left, top, right - left, bottom - top]
        return None


class Sample(NamedTuple):
    box_iou: float
    frame: np.ndarray
    mask: Patch
    detr_box: list


def kth_walks(data, edition, segmenter, roles):
    """Each of the edition's walks in those roles, segmented."""
    recipe = parse_recipe({**read_recipe(edition), "segmenter": segmenter.name})
    source = open_source(recipe, 1, data / "kth", segmenter.weights)
    by_recording = defaultdict(list)
    for walk in source.walks():
        if walk.role in roles:
            by_recording[walk.recording].append(walk)
    for walks in by_recording.values():
        yield from source.read(walks)


def samples_of(walk, footage, detr):
    """The sampled frames in which DETR finds a whole person."""
    for index in (int(share * len(footage)) for share in FRAMES_A_PASS):
        frame = footage.pixels[index].data
        mask = footage.masks[index]
        box = detr.person(f"{walk.id} {index}", frame)
        if box and box[0] > SIDE_MARGIN and box[0] + box[2] < footage.size[0] - SIDE_MARGIN:
            yield Sample(iou(np.array([box]), np.array([mask.box], float))[0], frame, mask, box)


def on_kth(data, edition, segmenter, sheets, roles):
    detr = Detr()
    box_ious = defaultdict(list)
    flagged = Counter()
    by_recording = defaultdict(list)
    for walk, footage in kth_walks(data, edition, segmenter, roles):
        group = setting_of(walk.recording), walk.role
        flagged[group] += bool(mask_faults(footage)[0])
        for sample in samples_of(walk, footage, detr):
            box_ious[group].append(sample.box_iou)
            by_recording[walk.recording].append(sample)
    rows = []
    for group, ious in sorted(box_ious.items()):
        agreeing = np.mean(np.array(ious) >= 0.75)
        rows.append((segmenter.name, *group, len(ious), agreeing, np.mean(ious), flagged[group]))
    headers = ["segmenter", "setting", "role", "frames", "IoU ≥ 0.75", "box IoU", "flagged walks"]
    print(tabulate(rows, headers, floatfmt=".3f"), "\n")
    if sheets:
        write_sheets(sheets, segmenter.name, by_recording)


def setting_of(recording):
    """KTH's code for it: d1, d3 or d4."""
    return recording.rpartition("_")[2]


def write_sheets(folder, segmenter, by_recording):
    """For each setting, a typical frame and the worst frame of every recording."""
    tiles = defaultdict(list)
    for recording, samples in by_recording.items():
        ranked = sorted(samples, key=lambda sample: sample.box_iou)
        for sample in (ranked[len(ranked) // 2], ranked[0]):
            tiles[setting_of(recording)].append(outlined(recording, *sample))
    for setting, shown in tiles.items():
        write_image(folder / f"{segmenter}-{setting}.png", contact_sheet(shown, SHEET_COLUMNS))


def outlined(name, overlap, frame, mask, box):
    """The frame, enlarged and cut round the person, with the mask's outline."""
    image = frame.repeat(ZOOM, 0).repeat(ZOOM, 1)
    whole = np.zeros(frame.shape[:2], np.uint8)
    whole[mask.region] = mask.data
    outline, _ = cv2.findContours(
        whole.repeat(ZOOM, 0).repeat(ZOOM, 1), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    cv2.drawContours(image, outline, -1, (255, 60, 0))
    centre = ZOOM * (box[0] + box[2] / 2)
    left = int(np.clip(centre - TILE_WIDTH / 2, 0, image.shape[1] - TILE_WIDTH))
    tile = image[:, left : left + TILE_WIDTH].copy()
    label(tile, f"{name[:8]} {overlap:.2f}", 0, 0)
    return tile


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--segmenter", nargs="+", default=["subtraction", "network"])
    parser.add_argument("--edition", choices=["kth-v1", "kth-v2"], default="kth-v1")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--sheets", type=Path)
    parser.add_argument("--passes", nargs="+", default=["gallery", "probe"])
    given = parser.parse_args()
    chosen = [SegmenterChoice(name, given.weights) for name in given.segmenter]
    on_simulated_walks(given.data, chosen)
    for segmenter in chosen:
        on_kth(given.data, given.edition, segmenter, given.sheets, given.passes)
