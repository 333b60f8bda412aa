"""Footage that is in no edition, as a scene that a tracker can read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from mupeg_bench.editions.shard import SceneHeader, StoredScene
from mupeg_bench.masks.patch import Image
from mupeg_bench.media.mot_folders import as_annotated, find_footage, is_mot_folder, stated_rate
from mupeg_bench.media.recordings import Recording, open_recording
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import at_working_size, is_long, working_size
from mupeg_eval.errors import InputError
from mupeg_eval.truth.mot_files import SequenceInfo, read_sequence_info, sequence_in

_CLIP_NAME = "clip"


@dataclass(frozen=True)
class _Clip(StoredScene):
    """Its frames are held in memory or, if they are many, read from their recording again."""

    source: Image | Callable[[], Iterator[Image]] = field(repr=False)
    shape: tuple[int, int, int]
    fps: float
    people: int

    def header(self) -> SceneHeader:
        frames, height, width = self.shape
        return SceneHeader(frames, width, height, self.fps, list(range(1, self.people + 1)))

    def video(self, start: int = 0, stop: int | None = None) -> Image:
        if isinstance(self.source, np.ndarray):
            return self.source[start:stop]
        return np.stack(list(self.stream(start, stop)))

    def stream(self, start: int = 0, stop: int | None = None) -> Iterator[Image]:
        if isinstance(self.source, np.ndarray):
            return iter(self.source[start:stop])
        return map(at_working_size, islice(self.source(), start, stop))


def clip_scene(name: str, frames: Image, fps: float, people: int = 0) -> Scene:
    """Wrap frames of your own as a scene at tier `video`, for a tracker to run on.

    Args:
        name: The scene's id.
        frames: RGB images, as uint8 of shape (frames, height, width, 3).
        fps: Frames a second.
        people: How many people are in the clip, or 0 if that is not known.

    Returns:
        A `Scene` that serves `frames` as its video, and has no masks or boxes.

    Raises:
        InputError: If `frames` is not such an array, or `fps` is not above 0.

    Example:
        >>> import mupeg_bench
        >>> from mupeg_bench.clip import clip_scene
        >>> frames = mupeg_bench.load("open-mini", "pair")[0]["video"][:30]
        >>> clip_scene("my-clip", frames, fps=25, people=2).shape
        (30, 120, 160)
    """
    frames = np.asarray(frames)
    if frames.shape[3:] != (3,) or frames.dtype != np.uint8 or not frames.size:
        raise InputError(
            "A clip's frames must be RGB, as uint8 of shape (frames, height, width, 3), not "
            f"{frames.dtype} of shape {frames.shape}."
        )
    if not fps > 0:
        raise InputError(f"fps must be above 0, not {fps}.")
    return Scene(_Clip(Path(), name, frames, frames.shape[:3], fps, people), "video")


def read_clip(
    path: Path, fps: float = 25, people: int = 0, as_stored: bool = False
) -> tuple[Scene, tuple[int, int]]:
    """A video, a folder of frames or a MOTChallenge sequence at the working size; and its own size.

    `fps` is for footage that states no rate. `as_stored` counts a video's frames as other tools
    do, and not at an even rate. A sequence is always read so, and gives the scene its name.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a video file, or a folder of frames.")
    name, recording, rate = _open_footage(path)
    decode = partial(_decoded, recording, as_stored or is_mot_folder(path))
    held: list[Image] = []
    # A container's own count of its frames cannot be trusted, so a long one is decoded too.
    for length, frame in enumerate(decode(), 1):
        size = frame.shape[1], frame.shape[0]
        width, height = working_size(*size)
        if is_long((max(length, recording.length), height, width)):
            held.clear()
        else:
            held.append(at_working_size(frame))
    source = np.stack(held) if held else decode
    clip = _Clip(Path(), name, source, (length, height, width), rate or fps, people)
    return Scene(clip, "video"), size


def _open_footage(path: Path) -> tuple[str, Recording, float | None]:
    """The scene's name, its recording, and its rate if that is stated."""
    if not is_mot_folder(path):
        recording = open_recording(path)
        return _CLIP_NAME, recording, recording.rate
    files = sequence_in(path)
    info = read_sequence_info(files.info) if files.info else SequenceInfo()
    recording = open_recording(find_footage(path, info))
    return files.name, recording, stated_rate(path, info, recording)


def _decoded(recording: Recording, as_stored: bool) -> Iterator[Image]:
    if as_stored:
        return as_annotated(recording)
    return (frame for _, frame in recording.frames("rgb"))
