"""Colours and patterns, drawn anew for each walk so that they say nothing of who is walking."""

from typing import NamedTuple

import cv2
import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.distributions import bernoulli
from mupeg_builders.simulator.common.exact import Floats, interpolate, smoothstep
from mupeg_builders.simulator.common.mesh import Material
from mupeg_builders.simulator.rendering.value_noise import value_noise

TEXTURE_SIZE = 64  # texels along the side of a repeating texture; a power of two
TEXELS_PER_METRE = 125.0
U = np.arange(TEXTURE_SIZE)[None] / TEXTURE_SIZE  # across the texture, from 0 to 1
V = np.arange(TEXTURE_SIZE)[:, None] / TEXTURE_SIZE  # down it

SKIN_TONES = np.array(
    [[244, 208, 184], [222, 172, 138], [176, 124, 88], [124, 82, 56], [76, 50, 38]]
)
HAIR_COLOURS = np.array(
    [[22, 20, 20], [44, 32, 26], [84, 56, 36], [140, 84, 44], [200, 168, 112], [176, 174, 170]]
)
HUES = np.array(
    [[1, 0, 0], [1, 1, 0], [0, 1, 0.2], [0, 0.7, 1], [0, 0.2, 1], [0.7, 0, 1], [1, 0, 0]]
)
NEUTRALS = np.array(
    [
        [30, 30, 34],  # black
        [36, 46, 78],  # navy
        [70, 96, 136],  # denim
        [112, 112, 116],  # grey
        [176, 156, 120],  # khaki
        [84, 62, 46],  # brown
        [228, 226, 220],  # white
    ]
)
SOLE_GREYS = (32, 70, 215)


class ClothOdds(NamedTuple):
    """The probabilities that a garment has a neutral colour, and that it has a pattern."""

    neutral: float
    patterned: float


CLOTHS = {
    Material.TROUSERS: ClothOdds(neutral=0.8, patterned=0.08),
    Material.TOP: ClothOdds(neutral=0.35, patterned=0.45),
    Material.COAT: ClothOdds(neutral=0.65, patterned=0.2),
    Material.BAG: ClothOdds(neutral=0.5, patterned=0.15),
}
NEUTRAL_SHOES_PROBABILITY = 0.85
NEUTRAL_PATTERN_PROBABILITY = 0.5

# Ranges of uniform draws.
NEUTRAL_BRIGHTNESS = (0.85, 1.08)
SATURATION = (0.1, 0.8)
BRIGHTNESS = (60, 235)
PATTERN_CONTRAST = (0.4, 1)
CREASE_CONTRAST = (0.04, 0.11)
HAIR_DARKENING = (0.4, 1)  # a factor on the place in HAIR_COLOURS, so that dark hair is commoner

PATTERN_REPEATS = (4, 6, 8)  # across a texture
STRIPE_EDGE = (0.2, 0.35)  # from the middle of a repeat
PRINT_EDGE = (0.1, 0.4)  # levels of the noise
CREASES = 6  # across a texture; they slant, and are twice as close going down
WEAVE_CELLS = 24
WEAVE_AMPLITUDE = 0.7  # against the creases
CREASE_FLOOR = 50  # grey levels, so that creases show on black
HAIR_STRAND_CELLS = (32, 8)  # across and down
HAIR_STRAND_CONTRAST = 0.2
EYE_BRIGHTNESS = 0.4  # against the skin
ALIASING_BLUR = 0.35  # a deviation, in pixels


def draw_textures(draws: Draws) -> Floats:
    """An RGB texture for each material: (material, TEXTURE_SIZE, TEXTURE_SIZE, 3)."""
    textures = np.zeros((len(Material), TEXTURE_SIZE, TEXTURE_SIZE, 3))
    textures[Material.SKIN] = _along_palette(SKIN_TONES, draws.uniform())
    textures[Material.EYES] = EYE_BRIGHTNESS * textures[Material.SKIN]
    textures[Material.HAIR] = _draw_hair(draws)
    textures[Material.SHOES] = _draw_colour(draws, NEUTRAL_SHOES_PROBABILITY)
    textures[Material.SOLES] = draws.choice(SOLE_GREYS)
    for material, odds in CLOTHS.items():
        textures[material] = _draw_cloth(draws, odds)
    return textures


def softened(textures: Floats, pixel: float) -> Floats:
    """Without the detail that would flicker in pixels this many metres wide."""
    deviation = ALIASING_BLUR * pixel * TEXELS_PER_METRE
    margin = min(int(3 * deviation) + 1, TEXTURE_SIZE)
    padding = ((0, 0), (margin, margin), (margin, margin), (0, 0))
    wrapped = np.pad(textures.astype(np.float32), padding, mode="wrap")
    in_one_column = wrapped.reshape(-1, *wrapped.shape[2:])
    blurred = cv2.GaussianBlur(in_one_column, (2 * margin + 1,) * 2, deviation)
    return blurred.reshape(wrapped.shape)[:, margin:-margin, margin:-margin].astype(np.float64)


def _along_palette(palette: Floats, share: float) -> Floats:
    stops = np.arange(len(palette)) / (len(palette) - 1)
    return np.asarray(interpolate(np.array([share]), stops, palette)[0])


def _tiling_noise(draws: Draws, cells_across: int, cells_down: int) -> Floats:
    return value_noise(draws, U * cells_across, V * cells_down, min(cells_across, cells_down))


def _draw_hair(draws: Draws) -> Floats:
    strands = 1 + HAIR_STRAND_CONTRAST * _tiling_noise(draws, *HAIR_STRAND_CELLS)[..., None]
    fairness = draws.uniform() * draws.uniform(*HAIR_DARKENING)
    return _along_palette(HAIR_COLOURS, fairness) * strands


def _draw_colour(draws: Draws, neutral_probability: float) -> Floats:
    if bernoulli(draws, neutral_probability):
        neutral = NEUTRALS[draws.below(len(NEUTRALS))]
        return np.asarray(neutral * draws.uniform(*NEUTRAL_BRIGHTNESS))
    saturation = draws.uniform(*SATURATION)
    brightness = draws.uniform(*BRIGHTNESS)
    hue = _along_palette(HUES, draws.uniform())
    return brightness * (1 - saturation + saturation * hue)


def _draw_pattern(draws: Draws) -> Floats:
    """Where the second colour lies: stripes, checks or a print."""
    repeats = draws.choice(PATTERN_REPEATS)
    rows = smoothstep(np.abs(V * repeats % 1 - 0.5), *STRIPE_EDGE)
    columns = smoothstep(np.abs(U * repeats % 1 - 0.5), *STRIPE_EDGE)
    stripes = np.broadcast_to(rows, (TEXTURE_SIZE, TEXTURE_SIZE))
    checks = (rows + columns) / 2
    printed = smoothstep(_tiling_noise(draws, 2 * repeats, 2 * repeats), *PRINT_EDGE)
    return draws.choice((stripes, checks, printed))


def _draw_cloth(draws: Draws, odds: ClothOdds) -> Floats:
    """Even plain cloth has creases and a weave, for optical flow to hold on to."""
    colour = _draw_colour(draws, odds.neutral) + np.zeros((TEXTURE_SIZE, TEXTURE_SIZE, 1))
    if bernoulli(draws, odds.patterned):
        pattern = _draw_pattern(draws)[..., None] * draws.uniform(*PATTERN_CONTRAST)
        colour += pattern * (_draw_colour(draws, NEUTRAL_PATTERN_PROBABILITY) - colour)
    creases = value_noise(draws, CREASES * (U + V), 2 * CREASES * V, CREASES)
    relief = creases + WEAVE_AMPLITUDE * _tiling_noise(draws, WEAVE_CELLS, WEAVE_CELLS)
    return colour + (colour + CREASE_FLOOR) * draws.uniform(*CREASE_CONTRAST) * relief[..., None]
