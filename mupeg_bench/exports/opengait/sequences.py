"""Each person's samples as OpenGait's models expect them: facing left, as in CASIA-B."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.compositing.joints import mirrored_joints
from mupeg_bench.datasets.windows import Windows, window_starts
from mupeg_bench.masks.patch import Image
from mupeg_bench.views.view import TrackView
from mupeg_eval.tracks import WINDOW_FRAMES

Poses = NDArray[np.float32]  # (frames, 17, 3)


class Sequence(NamedTuple):
    """A whole track, or its window at `start`. `frames` are the scene's frames that it holds."""

    scene: str
    track: int
    start: int | None
    frames: list[int]

    @property
    def name(self) -> str:
        """Its folder's name, which OpenGait calls the view, and `run.py` reads back."""
        return str(self.track) if self.start is None else f"{self.track}-{self.start}"


def sequences_of(
    dataset: Windows, with_windows: bool
) -> Iterator[tuple[TrackView, Sequence, NDArray[Any]]]:
    """Each track whole and, `with_windows`, each window that `dataset` has of it."""
    scenes = dataset.scenes
    position = {scene: index for index, scene in enumerate(scenes.ids)}
    for track in dataset.tracks:
        samples: NDArray[Any]
        if scenes.inputs == "pose":
            samples = _poses_facing_left(track, scenes.scene(position[track.scene]).shape[2])
        else:
            samples = _square_and_facing_left(track.samples)
        seen = np.asarray(samples.any(axis=(1, 2)))
        spans: dict[int | None, range] = {None: range(len(samples))}
        if with_windows:
            for start in window_starts(track, partial=scenes.inputs == "video").tolist():
                spans[track.first + start] = range(len(samples))[start : start + WINDOW_FRAMES]
        for first, span in spans.items():
            kept = _useful_frames(span, seen, track.facts["in_view"])
            sequence = Sequence(track.scene, track.track, first, (track.first + kept).tolist())
            yield track, sequence, samples[kept]


def _useful_frames(
    span: range, seen: NDArray[np.bool_], in_view: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """Those that show something, and if possible are not cut by the picture's side."""
    frames = np.array(span)
    for wanted in (seen[frames] & in_view[frames], seen[frames]):
        if wanted.any():
            return np.asarray(frames[wanted])
    return frames[:1]  # one blank frame, since OpenGait refuses an empty sequence


def _square_and_facing_left(silhouettes: Image) -> Image:
    """The view's silhouettes all face right. OpenGait's transform cuts the margins off again."""
    margin = (silhouettes.shape[1] - silhouettes.shape[2]) // 2
    return np.pad(silhouettes[:, :, ::-1], [(0, 0), (0, 0), (margin, margin)])


def _poses_facing_left(track: TrackView, frame_width: int) -> Poses:
    """Someone who moves to the right is mirrored. Hidden joints stay three zeros."""
    poses: Poses = np.asarray(track.samples)
    seen = poses[..., 2] > 0
    frames, _ = np.nonzero(seen)
    if not len(frames) or (frames - frames.mean()) @ poses[seen][:, 0] <= 0:
        return poses
    mirrored = mirrored_joints(poses, frame_width)
    mirrored[mirrored[..., 2] == 0] = 0
    return mirrored
