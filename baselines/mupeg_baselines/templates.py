"""Nearest-neighbour recognition on the mean of a view over time, for scenes and for windows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mupeg_baselines.baseline import Answers, Baseline, Job, Row
from mupeg_bench import windows
from mupeg_bench.views.dataset import WINDOW, window_starts
from mupeg_bench.views.view import TrackView, View

Templates = NDArray[np.float64]


def template_baseline(name: str, view: View, training: str = "none") -> Baseline:
    return Baseline(name, view.inputs, training, lambda job: _answer(job, view))


def mean_templates(track: TrackView, starts: NDArray[np.intp]) -> Templates:
    """The mean sample of the whole track, and then of each window.

    Frames in which the picture's side cuts the person count only where there are no others.
    """
    times = np.arange(len(track.facts))
    spans = np.vstack([times >= 0, (times >= starts[:, None]) & (times < starts[:, None] + WINDOW)])
    weights = spans & track.facts["in_view"]
    empty = ~weights.any(axis=1)
    weights[empty] = spans[empty] & track.facts["present"]
    # Sums of bytes are exact in float32, so answers do not depend on the linear-algebra library.
    sums = weights.astype(np.float32) @ track.samples.reshape(len(times), -1).astype(np.float32)
    return np.asarray(sums / np.maximum(weights.sum(axis=1, keepdims=True), 1), np.float64)


class Gallery:
    def __init__(self, subjects: list[str], templates: Templates) -> None:
        self._subjects, self._templates = subjects, templates
        self._norms = (templates**2).sum(axis=1)

    def nearest(self, probes: Templates) -> Iterator[tuple[str, float]]:
        """Each probe's subject, and minus its root-mean-square distance as a score."""
        squared = (probes**2).sum(axis=1)[:, None] + self._norms - 2 * probes @ self._templates.T
        for row in squared.round(3):
            best = int(row.argmin())
            yield self._subjects[best], -round((max(row[best], 0) / probes.shape[1]) ** 0.5, 2)


def _answer(job: Job, view: View) -> Answers:
    enrolled = windows(job.edition, job.gallery, view, workers=job.workers)
    assert enrolled.subjects is not None
    walks = [walk for walk in enrolled.tracks if walk.facts["present"].any()]
    gallery = Gallery(
        [enrolled.subjects[walk.scene][walk.track] for walk in walks],
        np.vstack([mean_templates(walk, np.zeros(0, np.intp)) for walk in walks]),
    )
    answers = Answers(tracks=[] if view.inputs == "video" else None)
    for track in windows(job.edition, job.split, view, workers=job.workers).tracks:
        if not track.facts["present"].any():
            continue
        starts = window_starts(track, partial=True)
        nearest = gallery.nearest(mean_templates(track, starts))
        who = {"scene": track.scene, "track": track.track}
        for start, (subject, score) in zip([None, *starts.tolist()], nearest, strict=True):
            answers.predictions.append({**who, "start": start, "subject": subject, "score": score})
        if answers.tracks is not None:
            answers.tracks.extend(_box_rows(who, track))
    return answers


def _box_rows(who: dict[str, Any], track: TrackView) -> Iterator[Row]:
    for frame in np.flatnonzero(track.facts["present"]).tolist():
        box = zip(("left", "top", "width", "height"), track.facts["box"][frame], strict=True)
        yield {**who, "frame": frame, **dict(box)}
