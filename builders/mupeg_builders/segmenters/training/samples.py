"""Training samples: a simulated person before a background, as a poor camera would see them."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from mupeg_bench.patch import Image
from mupeg_builders.segmenters.training.backgrounds import Picture, clouds, colour
from mupeg_builders.simulator import SCENARIOS, render_walk

HEIGHT, WIDTH = 128, 96
_SEED = 5  # no edition's
_MARGIN = 16


def sprites_of_walk(number: int) -> list[Image]:
    """A few frames of one walk, as RGBA pictures cut to the person."""
    scenario = ("normal", *SCENARIOS)[number % 4]
    walk = render_walk(_SEED, f"sprite{number}", "walk", scenario, (480, 360))
    assert walk.pixels is not None
    whole = [t for t, it in enumerate(walk.masks) if 0 < it.left < walk.size[0] - it.width]
    return [
        np.dstack([walk.pixels[t].under(mask), np.full(mask.data.shape, 255, np.uint8)])
        * mask.data[..., None]
        for t in whole[number % 7 :: 7]
        for mask in [walk.masks[t]]
    ]


def draw_sample(
    rng: Generator, sprites: Sequence[Image], backgrounds: Sequence[Image]
) -> tuple[Image, Image, Picture]:
    """A frame, an imperfect estimate of its background, and the person's share of each pixel."""
    setting = backgrounds[int(rng.integers(len(backgrounds)))]
    top, left = (rng.integers(_MARGIN, len(setting) - side - _MARGIN) for side in (HEIGHT, WIDTH))
    tint = (rng.uniform(0.7, 1.25) * rng.normal(1, 0.06, 3)).astype(np.float32)
    frame = setting[top : top + HEIGHT, left : left + WIDTH] * tint
    backdrop = _drifted(rng, setting, int(left), int(top)) * tint
    # Mostly at the size of the fine pass; otherwise as small as when the frame is searched.
    stature = rng.uniform(88, 122) if rng.random() < 0.7 else rng.uniform(26, 100)
    pixels, cover, feet = _posed(rng, sprites[int(rng.integers(len(sprites)))], stature)
    person = _redressed(rng, pixels, cover, frame, stature)
    frame *= _shadows(rng, cover, feet, stature)[..., None]
    if rng.random() < 0.15:  # a shiny floor
        mirror = np.array([[1, 0, 0], [0, -1, 2 * feet - 2]])
        sheen = _blur(_warp(cover, mirror), rng.uniform(0.5, 2)) * np.float32(rng.uniform(0.1, 0.4))
        frame += sheen[..., None] * (_warp(person, mirror) - frame)
    if rng.random() < 0.25:  # a slow walker, or their shadow, stains the median
        stain = _blur(np.roll(cover, rng.integers(-40, 40), 1), rng.uniform(1, 6))
        backdrop += (stain * np.float32(rng.uniform(0.05, 0.6)))[..., None] * (
            colour(rng) - backdrop
        )
    if rng.random() < 0.06:  # they are out of view, and their shadow is not
        cover = cover * 0
    frame += cover[..., None] * (person - frame)
    return *_filmed(rng, frame, backdrop), cover


def _warp(picture: Picture, matrix: Picture) -> Picture:
    return cv2.warpAffine(picture, matrix.astype(np.float64), (WIDTH, HEIGHT))


def _blur(picture: Picture, sigma: float) -> Picture:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


def _drifted(rng: Generator, setting: Image, left: int, top: int) -> Picture:
    drift = rng.choice([0.0, 0.4, 1.5, 6.0], p=[0.35, 0.25, 0.27, 0.13])
    centre = left + WIDTH / 2, top + HEIGHT / 2
    matrix: Picture = cv2.getRotationMatrix2D(centre, 0, 1 + drift * rng.normal(0, 0.01))
    matrix[:, 2] += rng.normal(0, drift, 2) - (left, top)
    moved = cv2.warpAffine(setting, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
    # The median of a drifting view is blurred.
    return _blur(moved.astype(np.float32), 0.1 + drift * rng.uniform(0, 0.7))


def _posed(rng: Generator, sprite: Image, stature: float) -> tuple[Picture, Picture, float]:
    """The person's colours, their cover of each pixel, and the row of their feet."""
    scale = stature / len(sprite)
    size = max(2, round(2 * sprite.shape[1] * scale * rng.uniform(0.85, 1.35))), round(2 * stature)
    doubled = cv2.resize(sprite, size, interpolation=cv2.INTER_LINEAR)[:, :: rng.choice([1, -1])]
    middle = WIDTH / 2 + rng.normal(0, 7) if rng.random() < 0.75 else rng.uniform(-8, WIDTH + 8)
    top = rng.uniform(0, HEIGHT - stature) + (rng.normal(0, 12) if rng.random() < 0.15 else 0)
    lean = rng.normal(0, 0.04)
    matrix = np.array([[1, lean, 2 * middle - size[0] / 2 - lean * stature], [0, 1, 2 * top]])
    placed = cv2.warpAffine(np.ascontiguousarray(doubled), matrix, (2 * WIDTH, 2 * HEIGHT))
    rgba: Picture = cv2.resize(placed, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA).astype(
        np.float32
    )
    # Real clothes fold and bulge more than simulated ones.
    rows, columns = np.indices((HEIGHT, WIDTH), np.float32)
    columns += clouds(rng, HEIGHT, WIDTH, stature / 9) * np.float32(stature * rng.uniform(0, 0.009))
    rgba = cv2.remap(rgba, columns, rows, cv2.INTER_LINEAR)
    cover = np.ascontiguousarray(rgba[..., 3]) / 255
    return rgba[..., :3] / np.maximum(cover, 0.02)[..., None], cover, top + stature


def _redressed(
    rng: Generator, pixels: Picture, cover: Picture, behind: Picture, stature: float
) -> Picture:
    """Repaint the head, top, trousers and shoes, often in the very shade of what is behind."""
    rows = np.flatnonzero(cover.any(axis=1))
    if not len(rows) or rng.random() < 0.15:
        return pixels
    cuts = rows[0] + stature * (np.array([0.14, 0.5, 0.93]) + rng.normal(0, [0.01, 0.05, 0.01]))
    edges = [0, *cuts.clip(0, HEIGHT).astype(int).tolist(), HEIGHT]
    for start, stop in pairwise(edges):
        part, weight = pixels[start:stop], cover[start:stop].ravel()
        if weight.sum() < 1 or rng.random() < 0.3:
            continue
        own, around = (
            weight @ it.reshape(-1, 3) / weight.sum() for it in (part, behind[start:stop])
        )
        wanted = [
            around + rng.normal(0, 14),
            colour(rng),
            colour(rng) * 0.2,
            around * rng.uniform(0.4, 0.9),
        ]
        part[:] = (part - own) * rng.uniform(0.25, 1.2) + wanted[
            rng.choice(4, p=[0.4, 0.25, 0.2, 0.15])
        ]
    folds = clouds(rng, HEIGHT, WIDTH, rng.uniform(2, 14), rng.uniform(0.4, 2))
    return np.asarray(pixels * (1 + np.float32(rng.uniform(0, 0.1)) * folds[..., None]))


def _shadows(rng: Generator, cover: Picture, feet: float, stature: float) -> Picture:
    """The share of light that is left, after shadows on the wall and on the floor."""
    light = np.ones_like(cover)
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        if rng.random() < 0.55:
            wide, tall = rng.uniform(0.9, 1.7), rng.uniform(0.7, 1.1)
            shift = WIDTH / 2 * (1 - wide) + stature * rng.normal(0, 0.2)
            matrix = [
                [wide, 0, shift],
                [0, tall, feet * (1 - tall) - stature * rng.uniform(0, 0.15)],
            ]
            softness, depth = stature * rng.uniform(0.008, 0.06), rng.uniform(0.08, 0.55)
        else:
            slant, flat = rng.normal(0, 0.9), rng.normal(0.03, 0.15)
            flat = np.copysign(max(abs(flat), 0.04), flat)
            matrix = [[1, slant, -slant * feet], [0, flat, (feet - 0.02 * stature) * (1 - flat)]]
            softness, depth = rng.uniform(0.4, 2.5), rng.uniform(0.15, 0.85)
        light *= 1 - np.float32(depth) * _blur(_warp(cover, np.array(matrix)), softness)
    return light


def _filmed(rng: Generator, frame: Picture, backdrop: Picture) -> tuple[Image, Image]:
    """The same lens and sensor for both; but exposure moves, and a median has less noise."""
    if rng.random() < 0.6:
        swell = rng.normal(1, 0.05) + rng.uniform(0, 0.03) * clouds(rng, HEIGHT, WIDTH, 50)
        backdrop *= swell.astype(np.float32)[..., None]
    if rng.random() < 0.3:  # motion blur
        frame = cv2.GaussianBlur(frame, (5, 1), rng.uniform(0.3, 1.0))
    grey, softness = rng.random() < 0.55, rng.uniform(0.2, 1.1)
    sharpening = rng.uniform(0, 1.2) if rng.random() < 0.4 else 0
    contrast = rng.uniform(0.35, 1.3) if rng.random() < 0.5 else 1
    pivot, noise, grain = rng.uniform(20, 200), np.exp(rng.uniform(-1, 1.8)), rng.uniform(1, 1.8)
    quality = int(rng.integers(35, 95)) if rng.random() < 0.5 else None
    pictures: list[Picture] = []
    for picture, share in [(frame, 1.0), (backdrop, rng.uniform(0.1, 0.8))]:
        picture = _blur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if grey else picture, softness)
        if sharpening:
            picture = cv2.addWeighted(picture, 1 + sharpening, _blur(picture, 1.5), -sharpening, 0)
        speckle = clouds(rng, HEIGHT, WIDTH, grain) * np.float32(noise * share)
        picture = picture * np.float32(contrast) + np.float32(pivot * (1 - contrast))
        image = (picture + (speckle if grey else speckle[..., None])).clip(0, 255).astype(np.uint8)
        if quality is not None:
            settings = [cv2.IMWRITE_JPEG_QUALITY, quality if share == 1 else 90]
            jpeg = cv2.imencode(".jpg", image, settings)[1]
            image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))
        pictures.append(np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if grey else image))
    return pictures[0], pictures[1]
