"""A split's view, computed once and then memory-mapped."""

import json
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from mupeg_bench.executor import Workers
from mupeg_bench.files import digest_of, file_digest, home, write_json
from mupeg_bench.scenes import Scene, Scenes
from mupeg_bench.views.view import FRAME_FACTS, TrackView, View
from mupeg_eval.files import whole_file

_SCENES_A_TASK = 8


class CachedView:
    """The tracks of a split. It pickles without its arrays, and maps them again when read."""

    def __init__(self, scenes: Scenes, view: View, workers: Workers) -> None:
        shards = [shard.sha256 for shard in scenes.edition.split(scenes.split).shards]
        packages = {"mupeg_bench", view.cut.__module__.partition(".")[0]}
        key = digest_of(shards, view.name, [_code_digest(name) for name in sorted(packages)])
        self._folder = home().absolute() / "views" / f"{view.name}-{key[:20]}"
        self._view = view
        self._arrays: tuple[NDArray[Any], NDArray[np.void]] | None = None
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            if not self._is_whole():
                self._compute(scenes, workers)
        self._index: list[tuple[str, int, int, int]] = self._read_index()["tracks"]

    def __len__(self) -> int:
        return len(self._index)

    def __getitem__(self, index: int) -> TrackView:
        if self._arrays is None:
            samples = np.memmap(self._folder / "samples", self._view.dtype, "r")
            facts = np.memmap(self._folder / "facts", FRAME_FACTS, "r")
            self._arrays = np.asarray(samples).reshape(-1, *self._view.shape), np.asarray(facts)
        scene, track, first, stop = self._index[index]
        return TrackView(scene, track, self._arrays[0][first:stop], self._arrays[1][first:stop])

    def __iter__(self) -> Iterator[TrackView]:
        return (self[index] for index in range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_arrays": None}

    def _read_index(self) -> Any:
        return json.loads((self._folder / "index.json").read_bytes())

    def _sizes(self) -> list[int]:
        return [(self._folder / name).stat().st_size for name in ("samples", "facts")]

    def _is_whole(self) -> bool:
        try:
            return bool(self._read_index()["sizes"] == self._sizes())
        except (FileNotFoundError, ValueError):
            return False

    def _compute(self, scenes: Scenes, workers: Workers) -> None:
        tasks = [
            [scenes.scene(index) for index in range(len(scenes))[first : first + _SCENES_A_TASK]]
            for first in range(0, len(scenes), _SCENES_A_TASK)
        ]
        index, frames = [], 0
        for leftover in self._folder.glob(".*.partial"):
            leftover.unlink()
        with (
            whole_file(self._folder / "samples") as samples_path,
            whole_file(self._folder / "facts") as facts_path,
            samples_path.open("wb") as samples,
            facts_path.open("wb") as facts,
        ):
            label = f"{self._view.name} of {scenes.split}"
            for tracks in workers.map(partial(_cut, self._view), tasks, label):
                for track in tracks:
                    samples.write(track.samples.astype(self._view.dtype, copy=False).tobytes())
                    facts.write(track.facts.tobytes())
                    index.append((track.scene, track.track, frames, frames + len(track.facts)))
                    frames += len(track.facts)
        write_json(self._folder / "index.json", {"sizes": self._sizes(), "tracks": index})


def _cut(view: View, scenes: list[Scene]) -> list[TrackView]:
    return [track for scene in scenes for track in view.cut(scene)]


@cache
def _code_digest(package: str) -> str:
    """Covers a package's code and weights, so that no change to them leaves a stale view."""
    module = Path(str(sys.modules[package].__file__))
    files = module.parent.rglob("*") if module.stem == "__init__" else [module]
    return digest_of([file_digest(f) for f in sorted(files) if f.suffix in {".py", ".safetensors"}])
