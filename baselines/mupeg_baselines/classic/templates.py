"""Nearest-neighbour recognition on one template for each track, and for each window."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mupeg_baselines.baseline import (
    CLOSED_SCORE_DIGITS,
    Answers,
    Job,
    Row,
    answer_rows,
    gallery_walks,
    score_digits,
)
from mupeg_baselines.classic.ranking import with_ranking
from mupeg_bench.datasets.windows import Windows, window_starts
from mupeg_bench.masks.patch import Mask
from mupeg_bench.views.view import TrackView, View, sections
from mupeg_eval.matching.embeddings import distance_function
from mupeg_eval.tracks import WINDOW_FRAMES

Templates = NDArray[np.float64]  # (templates, features)

NO_WINDOWS = np.zeros(0, np.intp)
_BATCH_SIZE = 64  # tracks, or sections of long ones
_TIE_DECIMALS = 3  # of squared distances, so that no library's rounding decides a tie
_COVARIANCE_RIDGE = 0.02


def frames_used(track: TrackView, starts: NDArray[np.intp]) -> Mask:
    """A row for the whole track, and then one for each window.

    Frames in which the picture's side cuts the person count only where there are no others.
    """
    times = np.arange(len(track.facts))
    in_window = (times >= starts[:, None]) & (times < starts[:, None] + WINDOW_FRAMES)
    spans = np.vstack([np.ones(len(times), np.bool_), in_window])
    used = spans & track.facts["in_view"]
    empty = ~used.any(axis=1)
    used[empty] = spans[empty] & track.facts["present"]
    return np.asarray(used)


def mean_samples(track: TrackView, used: Mask, fps: float) -> Templates:
    """For each row of `used`, the mean of those frames' samples."""
    # Sums of bytes are exact in float32, so answers do not depend on the linear-algebra library.
    samples = track.samples.reshape(used.shape[1], -1).astype(np.float32)
    sums = used.astype(np.float32) @ samples
    counts = np.maximum(used.sum(axis=1, keepdims=True), 1)
    return np.asarray(sums / counts, np.float64)


class Gallery:
    """Each gallery walk's subject and template. Distances are measured after `whitening`."""

    def __init__(
        self, subjects: list[str], templates: Templates, whitening: Templates | None
    ) -> None:
        self._subjects = subjects
        self._whitening = whitening
        self._templates = self._whitened(templates)

    def nearest(
        self, probes: Templates, digits: int = CLOSED_SCORE_DIGITS
    ) -> Iterator[tuple[str, float]]:
        """Each probe's subject, and minus its root-mean-square distance as a score."""
        probes = self._whitened(probes)
        distances = distance_function(probes, self._templates, "euclidean")(np.arange(len(probes)))
        for squared in np.square(distances).round(_TIE_DECIMALS):
            best = int(squared.argmin())
            yield self._subjects[best], -round((squared[best] / probes.shape[1]) ** 0.5, digits)

    def ranked(self, rows: list[Row], probes: dict[tuple[str, int], Templates]) -> Answers:
        """The rows, with a ranking of the walks for each scene and track's template."""
        whitened = {track: self._whitened(template) for track, template in probes.items()}
        return with_ranking(rows, whitened, self._subjects, self._templates)

    def _whitened(self, templates: Templates) -> Templates:
        return templates if self._whitening is None else templates @ self._whitening


class _Questions(NamedTuple):
    """A template for each start in a track. A start of None stands for the whole track."""

    track: TrackView
    starts: list[int | None]
    templates: Templates


@dataclass(frozen=True)
class NearestTemplate:
    """A recogniser. `describe` makes a track's templates, from `frames_used` and the frame rate."""

    view: View
    describe: Callable[[TrackView, Mask, float], Templates] = mean_samples
    whiten: bool = False  # for a few features in unlike units

    def __call__(self, job: Job, probes: Windows) -> Answers:
        gallery = self._enrol(job.enrolled(self.view))
        tracks = (track for track in probes.tracks if track.facts["present"].any())
        questions = (part for track in tracks for part in self._questions(track))
        rows, whole_tracks = [], {}
        while batch := list(islice(questions, _BATCH_SIZE)):
            rows += _answer(gallery, batch, score_digits(probes))
            for track, starts, templates in batch:
                if starts[:1] == [None]:  # a copy, so that the windows' templates are freed
                    whole_tracks[track.scene, track.track] = templates[0].copy()
        return gallery.ranked(rows, whole_tracks)

    def _enrol(self, enrolled: Windows) -> Gallery:
        walks = gallery_walks(enrolled)
        templates = np.vstack([self._whole_template(walk) for walk in walks])
        subjects = list(map(enrolled.subject_of, walks))
        whitening = _within_class_whitening(subjects, templates) if self.whiten else None
        return Gallery(subjects, templates, whitening)

    def _questions(self, track: TrackView) -> Iterator[_Questions]:
        for section in sections(track):
            starts = window_starts(section, partial=True)
            templates = self._templates(section, starts)
            if section is track:
                yield _Questions(track, [None, *starts.tolist()], templates)
                return
            yield _Questions(section, starts.tolist(), templates[1:])
        yield _Questions(track, [None], self._whole_template(track))

    def _whole_template(self, track: TrackView) -> Templates:
        """A long track's is the mean of its sections', each counting by the frames that it uses."""
        parts = list(sections(track))
        templates = [self._templates(part, NO_WINDOWS) for part in parts]
        if len(parts) == 1:
            return templates[0]
        fact = "in_view" if any(part.facts["in_view"].any() for part in parts) else "present"
        frames = [part.facts[fact].sum() for part in parts]
        return np.asarray(np.average(templates, axis=0, weights=frames))

    def _templates(self, track: TrackView, starts: NDArray[np.intp]) -> Templates:
        return self.describe(track, frames_used(track, starts), track.fps)


def _answer(gallery: Gallery, batch: Sequence[_Questions], digits: int) -> list[Row]:
    answers = gallery.nearest(np.vstack([questions.templates for questions in batch]), digits)
    rows = []
    for track, starts, _ in batch:
        rows += answer_rows(track, starts, islice(answers, len(starts)))
    return rows


def _within_class_whitening(subjects: list[str], templates: Templates) -> Templates:
    """The map under which one subject's walks vary alike in every direction."""
    scales = np.maximum(templates.std(axis=0), 1e-9)
    _, labels, walk_counts = np.unique(subjects, return_inverse=True, return_counts=True)
    sums = np.zeros((len(walk_counts), len(scales)))
    np.add.at(sums, labels, templates)
    means = sums / walk_counts[:, None]
    residuals = (templates - means[labels]) / scales
    degrees_of_freedom = max(len(labels) - len(means), 1)
    covariance = residuals.T @ residuals / degrees_of_freedom
    covariance += _COVARIANCE_RIDGE * np.eye(len(scales))
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariance)).T / scales[:, None])
