"""Windows of 25 frames, cut from a view."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.edition import EditionName
from mupeg_bench.executor import Workers
from mupeg_bench.scenes import load
from mupeg_bench.views.cache import CachedView
from mupeg_bench.views.silhouette import SILHOUETTE
from mupeg_bench.views.view import TrackView, View
from mupeg_eval.errors import InputError
from mupeg_eval.tracks import WINDOW_FRAMES, WINDOW_STEP

VIEWS = {view.name: view for view in [SILHOUETTE]}


class Windows:
    """A map-style dataset of windows. `tracks` holds the same people over their whole scenes."""

    def __init__(
        self,
        tracks: CachedView,
        name: str,
        subjects: dict[str, dict[int, str]] | None,
        partial: bool,
    ) -> None:
        self.tracks, self.subjects, self._name = tracks, subjects, name
        starts = [window_starts(track, partial) for track in tracks]
        self._track_of = np.repeat(np.arange(len(starts)), [len(each) for each in starts])
        self._starts = np.concatenate([np.zeros(0, np.intp), *starts])

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: int) -> dict[str, Any]:
        track, start = self.tracks[self._track_of[index]], int(self._starts[index])
        item = {
            "scene": track.scene,
            "track": track.track,
            "start": start,
            self._name: _window(track.samples, start),
            "present": _window(track.facts["present"], start),
            "in_view": _window(track.facts["in_view"], start),
        }
        if self.subjects is not None:
            item["subject"] = self.subjects[track.scene][track.track]
        return item


def window_starts(track: TrackView, partial: bool) -> NDArray[np.intp]:
    """Windows with the person in all their frames or, with `partial`, in any."""
    before = np.concatenate([[0], np.cumsum(track.facts["present"])])
    frames = len(track.facts)
    starts = np.arange(0, max(frames - WINDOW_FRAMES, 0) + 1, WINDOW_STEP)
    present = before[np.minimum(starts + WINDOW_FRAMES, frames)] - before[starts]
    return np.asarray(starts[present >= (1 if partial else WINDOW_FRAMES)])


def _window(values: NDArray[Any], start: int) -> NDArray[Any]:
    window = values[start : start + WINDOW_FRAMES].copy()
    if len(window) < WINDOW_FRAMES:
        window.resize((WINDOW_FRAMES, *values.shape[1:]), refcheck=False)
    return window


def windows(
    edition: EditionName,
    split: str = "pair",
    view: str | View = "silhouette",
    *,
    labels: bool = False,
    partial: bool = False,
    workers: Workers | None = None,
) -> Windows:
    """Each person's 25-frame samples, with the `scene`, `track` and `start` that an answer needs.

    These are the windows that are scored. `partial` adds those that a person enters or leaves.
    """
    if isinstance(view, str):
        if view not in VIEWS:
            raise InputError(f"There is no view {view!r}. Choose from {', '.join(VIEWS)}.")
        view = VIEWS[view]
    scenes = load(edition, split, view.inputs, labels)
    tracks = CachedView(scenes, view, workers or Workers())
    return Windows(tracks, view.name, scenes.subjects, partial)
