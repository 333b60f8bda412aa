"""What a view is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.cache.steps import Step
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import MAX_SHORT_FRAMES
from mupeg_bench.views.in_view import box_in_view
from mupeg_eval.tracks import WINDOW_FRAMES, WINDOW_STEP

# What is known of a person in one frame. `TrackView` describes the fields.
FRAME_FACTS = np.dtype([("present", np.bool_), ("in_view", np.bool_), ("box", np.int32, 4)])
_SECTION_FRAMES = 100 * WINDOW_STEP


@dataclass(frozen=True)
class TrackView:
    """One person through a whole scene, as a view shows them.

    In a long scene, of over 600 frames or 512 MiB, the arrays hold only the frames from the
    person's first window to their last, and `first` says where those begin.

    Attributes:
        scene: The scene's id.
        track: The track's id.
        samples: One sample for each frame of the scene, with zeros while the person is absent.
            For the views `flow`, `flow-crop` and `frames`, they show the whole scene.
        facts: A structured array with one row a frame. `present` says that the person is in the
            scene, and `in_view` that the picture's sides cut nothing off them. `box` is left,
            top, width and height; at tier `masks`, of what can be seen of them.
        first: The scene's frame at which `samples` and `facts` begin: 0, unless the scene is long.
        fps: The scene's frames a second. `windows` fills in this and `first`.

    Example:
        >>> import mupeg_bench
        >>> track = mupeg_bench.windows("open-mini", "gallery", workers=1).tracks[0]
        >>> silhouettes = track.samples[track.facts["in_view"]]
        >>> silhouettes.shape[1:]
        (64, 44)
    """

    scene: str
    track: int
    samples: NDArray[Any]
    facts: NDArray[np.void]
    first: int = 0
    fps: float = 25.0


def sections(track: TrackView) -> Iterator[TrackView]:
    """A short track itself; or the parts of a long one, so that each window lies in just one."""
    if len(track.facts) <= MAX_SHORT_FRAMES:
        yield track
        return
    for start in range(0, len(track.facts) - WINDOW_FRAMES + 1, _SECTION_FRAMES):
        frames = slice(start, start + _SECTION_FRAMES + WINDOW_FRAMES - 1)
        if (facts := track.facts[frames])["present"].any():
            samples = track.samples[frames]
            yield replace(track, samples=samples, facts=facts, first=track.first + start)


def frames_from(values: NDArray[Any], start: int) -> NDArray[Any]:
    """A copy of a window's frames, with zeros past the scene's end."""
    window = values[start : start + WINDOW_FRAMES].copy()
    if len(window) < WINDOW_FRAMES:
        window.resize((WINDOW_FRAMES, *values.shape[1:]), refcheck=False)
    return window


def _plain_window(track: TrackView, start: int) -> NDArray[Any]:
    return frames_from(track.samples, start)


@dataclass(frozen=True)
class View:
    """A way of showing each person of a scene to a recogniser.

    Attributes:
        name: The key of a window's array in the items of `windows`.
        inputs: The tier that `cut` reads: `masks`, `boxes` or `pose`.
        cut: Gives a `TrackView` for each person of a scene, with samples of one shape. It must
            be defined in a file, so that the cache sees its changes.
        window: Gives the window that starts at one of a track's samples. By default, 25 samples.
        shared: A step that gives one array, `samples`, for all of a scene's tracks.
        cached: If False, the samples are the scene's frames, decoded as they are read.
        settings: Whatever else changes the result of `cut`.
        with_boxes: Whether an item also has the window's `boxes`.
        runs_network: Whether `cut` runs a network on the chosen device, as for a `Step`.
        by_stretch: Whether `cut` is given a long scene in overlapping stretches of at most 200
            frames, whose results are joined. If False, it gets every scene whole.

    Example:
        >>> import mupeg_bench
        >>> from mupeg_bench.views.view import View, box_tracks
        >>> view = View("box", "boxes", box_tracks)
        >>> mupeg_bench.windows("open-mini", "gallery", view, workers=1)[0]["box"].shape
        (25, 4)
    """

    name: str
    inputs: str
    cut: Callable[[Scene], list[TrackView]]
    window: Callable[[TrackView, int], NDArray[Any]] = _plain_window
    shared: Step | None = None
    cached: bool = True
    settings: object = None
    with_boxes: bool = False
    runs_network: bool = False
    by_stretch: bool = True


def box_tracks(scene: Scene) -> list[TrackView]:
    """Each track, with its boxes as its samples."""
    rows = scene.boxes()
    length, _, frame_width = scene.shape
    tracks = []
    for track in np.unique(rows[:, 1]).tolist():
        track_rows = rows[rows[:, 1] == track]
        frames, boxes = track_rows[:, 0], track_rows[:, 2:]
        facts = np.zeros(length, FRAME_FACTS)
        facts["present"][frames] = True
        facts["in_view"][frames] = box_in_view(boxes, frame_width)
        facts["box"][frames] = boxes
        tracks.append(TrackView(scene.id, track, facts["box"], facts))
    return tracks
