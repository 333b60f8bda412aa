"""Simulated people whose walking is fitted to real motion capture.

`render_walk` films one walk. A `Camera`, a `Set` and a `Path` say where it is filmed.

Imports run one way: `filming` uses `rendering/` and `walker`; `rendering/` uses `world/`; `walker`
uses `motion/`, which uses `body/`; and all of them use `common/`.
"""

from typing import TYPE_CHECKING

from mupeg_builders.simulator.body.outfit import SCENARIOS
from mupeg_builders.simulator.body.wardrobe import Wardrobe
from mupeg_builders.simulator.motion.variation import Drift
from mupeg_builders.simulator.population import EVERYDAY, Population
from mupeg_builders.simulator.world.camera import FPS, Camera
from mupeg_builders.simulator.world.paths import Path, StraightPath
from mupeg_builders.simulator.world.sets import Set

__all__ = [
    "EVERYDAY",
    "FPS",
    "SCENARIOS",
    "Camera",
    "Drift",
    "Path",
    "Population",
    "Set",
    "StraightPath",
    "Wardrobe",
    "render_walk",
]

if TYPE_CHECKING:
    from mupeg_builders.simulator.filming import render_walk
else:

    def __getattr__(name: str) -> object:
        """Load the renderer when it is first used: checking a recipe need not wait for Numba."""
        if name != "render_walk":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from mupeg_builders.simulator.filming import render_walk

        return render_walk

    def __dir__() -> list[str]:
        return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})
