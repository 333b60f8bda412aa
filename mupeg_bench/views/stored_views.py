"""A scene's `TrackView`s as the cache stores them.

A short scene has an array of (tracks, frames, ...). A long one is cut a stretch at a time, and each
track has arrays of its own, which hold only the frames of the windows that the person is in.
"""

from collections.abc import Callable, Iterator

import numpy as np

from mupeg_bench.cache.array_files import Arrays, Pieces
from mupeg_bench.scenes import Scene
from mupeg_bench.stretches import Stretch, is_long, stretch_scene, stretches
from mupeg_bench.views.tracking import TrackedScene
from mupeg_bench.views.view import FRAME_FACTS, TrackView
from mupeg_eval.errors import InputError
from mupeg_eval.tracks import WINDOW_FRAMES, WINDOW_STEP

Cut = Callable[[Scene], list[TrackView]]


def cut_scene(
    cut: Cut, by_stretch: bool, scene: Scene, found: Arrays | None = None
) -> Arrays | Pieces:
    """Along the true tracks, or along those that a tracker `found`."""
    if found is not None:
        scene = TrackedScene.of(scene, found)
    if by_stretch and is_long(scene.shape):
        return _cut_long_scene(cut, scene)
    tracks = cut(scene)
    return {
        "tracks": np.array([track.track for track in tracks], np.int32),
        "fps": np.array([scene.fps]),
        "samples": np.array([track.samples for track in tracks]),
        "facts": np.array([track.facts.view(np.uint8) for track in tracks]),
    }


def stored_tracks(scene: str, arrays: Arrays) -> Iterator[TrackView]:
    """The tracks that `cut_scene` stored."""
    fps = float(arrays["fps"][0])
    for row, track in enumerate(arrays["tracks"].tolist()):
        if "first" in arrays:
            samples, facts = arrays[f"samples {track}"], arrays[f"facts {track}"].reshape(-1)
            first = int(arrays["first"][row])
        else:
            samples, facts, first = arrays["samples"][row], arrays["facts"][row], 0
        yield TrackView(scene, track, samples, facts.view(FRAME_FACTS), first, fps)


def short_parts(scene: Scene) -> list[Scene]:
    """A short scene itself, or each stretch of a long one."""
    if not is_long(scene.shape):
        return [scene]
    return [_part_of(scene, stretch) for stretch in stretches(scene.shape[0])]


def _part_of(scene: Scene, stretch: Stretch) -> Scene:
    if isinstance(scene, TrackedScene):
        return scene.during(stretch)
    return stretch_scene(scene, stretch)


def _cut_long_scene(cut: Cut, scene: Scene) -> Pieces:
    spans: dict[int, range] = {}  # by track: the frames that are stored so far
    for stretch in stretches(scene.shape[0]):
        for track in cut(_part_of(scene, stretch)):
            if not (frames := _frames_to_keep(track, stretch)):
                continue
            stored = spans.get(track.track, range(frames.start, frames.start))
            spans[track.track] = range(stored.start, frames.stop)
            offset = stretch.frames.start
            piece = _piece(track, slice(frames.start - offset, frames.stop - offset))
            if absent := frames.start - stored.stop:
                yield _zeros_like(piece, absent)
            yield piece
    tracks = sorted(spans)
    yield {
        "tracks": np.array(tracks, np.int32),
        "fps": np.array([scene.fps]),
        "first": np.array([spans[track].start for track in tracks], np.int64),
    }


def _frames_to_keep(track: TrackView, stretch: Stretch) -> range:
    """Those of the core that lie in a window with the person."""
    if not len(track.samples) == len(track.facts) == len(stretch.frames):
        raise InputError(
            f"Scene {track.scene} is long, so it is cut in stretches. For that, a view must give "
            "one sample for each frame of the scene that it is given."
        )
    if not len(present := np.flatnonzero(track.facts["present"]) + stretch.frames.start):
        return range(0)
    # The scene's last few frames may be in no window. They are kept with the last one.
    earliest = min(present[0] - WINDOW_FRAMES + WINDOW_STEP, stretch.frames.stop - WINDOW_FRAMES)
    start = earliest // WINDOW_STEP * WINDOW_STEP
    stop = present[-1] // WINDOW_STEP * WINDOW_STEP + WINDOW_FRAMES
    return range(max(start, stretch.core.start), min(stop, stretch.core.stop))


def _piece(track: TrackView, frames: slice) -> Arrays:
    facts = np.ascontiguousarray(track.facts[frames])
    return {
        f"samples {track.track}": track.samples[frames],
        f"facts {track.track}": facts.view(np.uint8).reshape(len(facts), -1),
    }


def _zeros_like(piece: Arrays, frames: int) -> Arrays:
    return {
        name: np.broadcast_to(np.zeros((), rows.dtype), (frames, *rows.shape[1:]))
        for name, rows in piece.items()
    }
