"""Segmenters by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from mupeg_bench.masks.following import Segmentation
from mupeg_bench.masks.patch import Frames, Image, Patch
from mupeg_eval.errors import InputError

# From a walk's RGB frames and its empty background, to the walker's mask in each frame.
Segmenter = Callable[[Frames, Image], Segmentation]

DEFAULT = "network"
# Each entry makes a `Segmenter`, from a weights file or None.
SEGMENTERS = {
    "network": "mupeg_bench.nn.segmenter.segmenting:load_following",
    "network-ensemble": "mupeg_bench.nn.segmenter.segmenting:load_ensemble",
    "subtraction": "mupeg_builders.segmenters.subtraction:load",
    "deeplabv3": "mupeg_builders.segmenters.deeplab:load",
    "sam2": "mupeg_builders.segmenters.sam2:load",
}
# A slow one says how long some number of walks will take.
_ANNOUNCERS = {"sam2": "mupeg_builders.segmenters.sam2:announce_walks"}


@dataclass(frozen=True)
class SegmenterChoice:
    """Travels to the workers, which each load the segmenter once."""

    name: str | None = None
    weights: Path | None = None

    def check(self) -> None:
        """Load it now, so that a missing extra or bad weights stop a build before it starts."""
        _load(self.name or DEFAULT, self.weights)

    def announce(self, walks: int) -> None:
        """If it is slow, say how long it will take to segment that many walks."""
        if walks and self.name in _ANNOUNCERS:
            resolve_name(_ANNOUNCERS[self.name])(walks)

    def __call__(self, frames: Frames, background: Image) -> list[Patch]:
        return self.segment(frames, background).masks

    def segment(self, frames: Frames, background: Image) -> Segmentation:
        """The walker's masks, and the frames in which someone else shows."""
        return _load(self.name or DEFAULT, self.weights)(frames, background)


@cache
def _load(name: str, weights: Path | None) -> Segmenter:
    if name not in SEGMENTERS:
        cause = (
            "These walks have no masks" if name == "given" else f"There is no segmenter {name!r}"
        )
        raise InputError(f"{cause}. Choose from {', '.join(SEGMENTERS)}.")
    segmenter: Segmenter = resolve_name(SEGMENTERS[name])(weights)
    return segmenter
