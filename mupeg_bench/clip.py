"""Footage that is in no edition, as a scene that a tracker can read."""

from dataclasses import dataclass, field
from pathlib import Path

from mupeg_bench.patch import Image
from mupeg_bench.scenes import Scene
from mupeg_bench.store.shard import SceneHeader, StoredScene


@dataclass(frozen=True)
class _InMemory(StoredScene):
    frames: Image = field(repr=False)
    fps: float
    people: int

    def header(self) -> SceneHeader:
        frames, height, width = self.frames.shape[:3]
        return SceneHeader(frames, width, height, self.fps, "", "", tuple(range(self.people)))

    def video(self, start: int = 0, stop: int | None = None) -> Image:
        return self.frames[start:stop]


def clip_scene(name: str, frames: Image, fps: float, people: int = 0) -> Scene:
    """A scene at tier `video`. With `people` at 0, their number is not known."""
    return Scene(_InMemory(Path(), name, frames, fps, people), "video")
