"""Anything that is worked out for each scene of a split: computed once, then memory-mapped."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from mupeg_bench.executor import Workers
from mupeg_bench.files import digest_of, file_digest, write_json
from mupeg_bench.scenes import Scene, Scenes
from mupeg_bench.views.shelf import ABOUT, cache_folder, lock_of
from mupeg_eval.errors import InputError

Arrays = Mapping[str, NDArray[Any]]
_SCENES_A_TASK, _ALIGNMENT = 4, 64
_SPARE_BYTES = 2**29  # left free on the disk


@dataclass(frozen=True)
class Given:
    """Arrays that come from outside, by scene id."""

    key: str
    arrays: Mapping[str, Arrays]


@dataclass(frozen=True)
class Step:
    """`compute` takes a scene at tier `inputs`, and that scene's result of each of `needs`."""

    name: str
    inputs: str
    compute: Callable[..., Arrays]
    needs: tuple["Step | Given", ...] = ()
    settings: object = None  # whatever else changes the result, as JSON can hold it

    def key(self, shards: list[str]) -> str:
        needs = [it.key(shards) if isinstance(it, Step) else it.key for it in self.needs]
        functions = list(_functions(self.compute))
        packages = {"mupeg_bench", *(it.__module__.partition(".")[0] for it in functions)}
        code = [*(it.__qualname__ for it in functions), *map(_code_digest, sorted(packages))]
        return digest_of(shards, self.name, self.inputs, self.settings, needs, code)

    def run(self, scene: Scene) -> Arrays:
        """For one scene that is in no split, with no cache."""
        needs = (
            it.run(scene) if isinstance(it, Step) else it.arrays[scene.id] for it in self.needs
        )
        return self.compute(scene, *needs)


class Cached:
    """A step's arrays by scene id. It pickles without them, and maps them again when read."""

    def __init__(self, scenes: Scenes, step: Step, workers: Workers) -> None:
        key = step.key([shard.sha256 for shard in scenes.edition.split(scenes.split).shards])
        self._folder = cache_folder() / key[:24]
        self._bytes: NDArray[np.uint8] | None = None
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock_of(self._folder)):
            self._index = self._read_index()
            if len(self._index) < len(scenes):
                self._compute(scenes.at_tier(step.inputs), step, workers)
            # Mapped at once, so that clearing the cache does not disturb this reader.
            self._map()

    def __getitem__(self, scene: str) -> Arrays:
        content = self._map() if self._bytes is None else self._bytes
        return {
            name: np.ndarray(shape, dtype, content, offset)
            for name, (dtype, shape, offset) in self._index[scene]["arrays"].items()
        }

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_bytes": None}

    def _map(self) -> NDArray[np.uint8]:
        self._bytes = np.asarray(np.memmap(self._folder / "arrays", np.uint8, "r"))
        return self._bytes

    def _read_index(self) -> dict[str, Any]:
        """The scenes that are whole. A run that was killed leaves the first few."""
        index = {}
        try:
            size = (self._folder / "arrays").stat().st_size
            for line in (self._folder / "index").read_bytes().splitlines():
                if (entry := json.loads(line))["end"] > size:
                    break
                index[entry["scene"]] = entry
        except (FileNotFoundError, ValueError):
            pass
        return index

    def _compute(self, scenes: Scenes, step: Step, workers: Workers) -> None:
        needs = [
            Cached(scenes, it, workers) if isinstance(it, Step) else it.arrays for it in step.needs
        ]
        left = [scenes.scene(index) for index in range(len(self._index), len(scenes))]
        tasks = [
            [(scene, [need[scene.id] for need in needs]) for scene in batch]
            for first in range(0, len(left), _SCENES_A_TASK)
            for batch in [left[first : first + _SCENES_A_TASK]]
        ]
        self._folder.mkdir(exist_ok=True)
        about = {"name": step.name, "edition": scenes.edition.name, "split": scenes.split}
        write_json(self._folder / ABOUT, about)
        results = workers.map(partial(_run, step.compute), tasks, f"{step.name} of {scenes.split}")
        with (
            (self._folder / "arrays").open("ab") as file,
            (self._folder / "index").open("w", buffering=1) as index,
        ):
            index.writelines(json.dumps(entry) + "\n" for entry in self._index.values())
            file.seek(file.truncate(max((it["end"] for it in self._index.values()), default=0)))
            for scene, arrays in zip(left, (it for task in results for it in task), strict=True):
                self._check_room(arrays, step.name)
                self._index[scene.id] = {"scene": scene.id, **_append(file, arrays)}
                index.write(json.dumps(self._index[scene.id]) + "\n")

    def _check_room(self, arrays: Arrays, name: str) -> None:
        needed = _SPARE_BYTES + sum(array.nbytes for array in arrays.values())
        if shutil.disk_usage(self._folder).free < needed:
            raise InputError(
                f"The disk is too full to cache {name} in {self._folder.parent}. Make room with "
                "`mupeg cache --clear`, or set MUPEG_HOME to a larger disk."
            )


def _append(file: BinaryIO, arrays: Arrays) -> dict[str, Any]:
    places = {}
    for name, array in arrays.items():
        places[name] = array.dtype.str, array.shape, file.tell()
        file.write(np.ascontiguousarray(array).ravel().data)
        file.write(bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT))
    file.flush()
    return {"arrays": places, "end": file.tell()}


def _run(
    compute: Callable[..., Arrays], task: Sequence[tuple[Scene, list[Arrays]]]
) -> list[Arrays]:
    return [compute(scene, *needs) for scene, needs in task]


def _functions(function: Any) -> Iterator[Any]:
    if isinstance(function, partial):
        for part in filter(callable, [function.func, *function.args]):
            yield from _functions(part)
    else:
        yield function


@cache
def _code_digest(package: str) -> str:
    """Covers a package's code and weights, so that no change to them leaves a stale result."""
    module = sys.modules[package]
    if hasattr(module, "__path__"):
        files = [file for folder in module.__path__ for file in Path(folder).rglob("*")]
    elif source := getattr(module, "__file__", None):
        files = [Path(source)]
    else:
        raise InputError("A view or step must be defined in a file, so that its changes are seen.")
    return digest_of([file_digest(f) for f in sorted(files) if f.suffix in {".py", ".safetensors"}])
