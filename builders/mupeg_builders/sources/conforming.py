"""Brings recordings of unequal size or frame rate into line, or refuses them by name."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from mupeg_eval.errors import InputError

Size = tuple[int, int]
_TOLERANCE = 0.02  # passes 29.97 for 30, and 854×480 for 1280×720


def common_size(sizes: Mapping[Path, Size], max_height: int) -> Size:
    """The commonest size, made no taller than `max_height`, and even, as the codec needs."""
    counts = Counter(sizes.values())
    width, height = max(counts, key=lambda size: (counts[size], -size[1], -size[0]))
    _refuse(
        [
            f"{path} is {size[0]}×{size[1]}"
            for path, size in sizes.items()
            if abs(size[0] * height / (size[1] * width) - 1) > _TOLERANCE
        ],
        f"Scaling to the others' {width}×{height} would distort the walker. Crop to that shape.",
    )
    scale = min(1.0, max_height / height)
    return max(2, round(width * scale) // 2 * 2), max(2, round(height * scale) // 2 * 2)


def common_rate(rates: Mapping[Path, float], wanted: float | None) -> float:
    """The lowest rate; the others must be multiples, since dropping frames unevenly alters gait."""
    rate = wanted or min(rates.values(), default=25.0)
    _refuse(
        [
            f"{path} has {found:.4g} frames a second"
            for path, found in rates.items()
            if abs(found / (frame_step(found, rate) * rate) - 1) > _TOLERANCE
        ],
        f"That is no multiple of {rate:.4g}, the rate of "
        f"{'the recipe' if wanted else min(rates, key=rates.__getitem__, default='')}. "
        "Convert them to one rate, or leave some out.",
    )
    return rate


def frame_step(found: float | None, rate: float) -> int:
    return max(1, round((found or rate) / rate))


def _refuse(faults: list[str], mend: str) -> None:
    if faults:
        raise InputError("\n".join([*sorted(faults), mend]))
