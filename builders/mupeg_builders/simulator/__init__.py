"""Simulated people whose walking is fitted to real motion capture."""

from mupeg_builders.simulator.filming import FPS, render_walk
from mupeg_builders.simulator.outfit import SCENARIOS

__all__ = ["FPS", "SCENARIOS", "render_walk"]
