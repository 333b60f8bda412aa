"""Training without end: simulated subjects and walks, drawn as they are asked for."""

from mupeg_builders.endless.datasets import EndlessScenes, EndlessSilhouettes

__all__ = ["EndlessScenes", "EndlessSilhouettes"]
