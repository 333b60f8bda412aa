"""Names tracks by their embedding, stature and pace."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import torch
from scipy.sparse import csr_array

from mupeg_baselines.baseline import (
    Answers,
    Job,
    Row,
    answer_rows,
    gallery_walks,
    score_digits,
)
from mupeg_baselines.classic.ranking import with_ranking
from mupeg_baselines.classic.templates import frames_used
from mupeg_baselines.crowdgait.embedder import STRIPS, load_pooler
from mupeg_baselines.crowdgait.features import FEATURES, HAS_FEATURES, PATH, pair_gap
from mupeg_baselines.crowdgait.gallery import Gait, Gallery
from mupeg_baselines.detection.cells import Array
from mupeg_baselines.weights import Weights
from mupeg_bench.datasets.windows import Windows, window_starts
from mupeg_bench.views.view import TrackView, View, sections
from mupeg_eval.tracks import WINDOW_FRAMES

_PADDING = -1  # in a row of frames
_MASKED_ATTENTION = -1e4
_MIN_PACE = 0.01  # statures a second, so that standing still has a logarithm
_MAX_WINDOW_PAIRS = WINDOW_FRAMES // 2 + 1


def gait_of(embedder: Weights, track: TrackView) -> Gait | None:
    """None for someone who was hardly seen."""
    has_features = track.samples[:, HAS_FEATURES] > 0
    if not has_features.any():
        return None
    in_view = has_features & track.facts["in_view"]
    frames = np.flatnonzero(in_view if in_view.any() else has_features)
    centre, top, bottom = track.samples[frames, PATH].T.astype(np.float64)
    stature = max(float(np.median(bottom - top)), 1)
    pace = track.fps * abs(centre[-1] - centre[0]) / max(frames[-1] - frames[0], 1) / stature
    return Gait(
        embedding=_embed(embedder, track, frames[None])[0],
        measures=np.log([stature, pace + _MIN_PACE]),
        foot_row=float(np.median(bottom)) / 100,
    )


def _embed(embedder: Weights, track: TrackView, frames: Array) -> Array:
    """An embedding for each row of `frames`."""
    encoded = torch.from_numpy(track.samples[frames, FEATURES]).float().unflatten(2, (STRIPS, -1))
    attention = encoded[..., -1]
    attention[torch.from_numpy(frames == _PADDING)] = _MASKED_ATTENTION
    return load_pooler(embedder).pool(encoded).numpy()


def simultaneous_tracks(tracks: Sequence[TrackView]) -> Array:
    """Whether each two tracks share a frame."""
    frames = [track.first + np.flatnonzero(track.facts["present"]) for track in tracks]
    ends = np.cumsum([0, *map(len, frames)])
    present = csr_array((np.ones(ends[-1], np.bool_), np.concatenate(frames), ends))
    return np.asarray((present @ present.T).toarray())


def assign_subjects(log_posteriors: Array, simultaneous: Array) -> list[int]:
    """Each track's subject, or −1. The surest go first, and nobody is in two places at once."""
    chosen = np.full(len(log_posteriors), -1)
    for index in np.argsort(-log_posteriors, axis=None, kind="stable").tolist():
        track, subject = divmod(index, log_posteriors.shape[1])
        if chosen[track] < 0 and subject not in chosen[simultaneous[track]]:
            chosen[track] = subject
            if chosen.min() >= 0:
                break
    return list(map(int, chosen))


@dataclass(frozen=True)
class GaitRecogniser:
    """crowdgait's recogniser."""

    view: View
    embedder: Weights
    measure_weights: tuple[float, float] = (0.5, 0.5)  # of stature and pace
    exclusive: bool = True  # two tracks that share a frame are not given one subject

    def __call__(self, job: Job, probes: Windows) -> Answers:
        """The gallery's walks are ranked by the embedding alone, since the rest is by subject."""
        names, gaits = self._enrol(job.enrolled(self.view))
        gallery = Gallery(names, gaits)
        digits = score_digits(probes)
        is_real = probes.scenes.edition.split(job.split).real_scenes
        namer = self._without_stature() if is_real else self
        rows, embeddings = [], {}
        for _, scene_tracks in groupby(probes.tracks, lambda track: track.scene):
            tracks = list(scene_tracks)
            answers = namer.identify(gallery, tracks, digits)
            for track in tracks:
                if track.track in answers and (gait := gait_of(self.embedder, track)):
                    embeddings[track.scene, track.track] = gait.embedding
                    rows += answer_rows(track, [None], [answers[track.track]])
                    for section in sections(track):
                        rows += self._window_rows(gallery, section, digits)
        return with_ranking(rows, embeddings, names, [gait.embedding for gait in gaits])

    def _without_stature(self) -> "GaitRecogniser":
        """A real scene may be from any camera, so a stature in its pixels says nothing."""
        return replace(self, measure_weights=(0, self.measure_weights[1]))

    def _enrol(self, enrolled: Windows) -> tuple[list[str], list[Gait]]:
        names, gaits = [], []
        for walk in gallery_walks(enrolled):
            if gait := gait_of(self.embedder, walk):
                names.append(enrolled.subject_of(walk))
                gaits.append(gait)
        return names, gaits

    def identify(
        self, gallery: Gallery, tracks: Sequence[TrackView], digits: int
    ) -> dict[int, tuple[str, float]]:
        """One scene's answers by track: the subject, and the embedding's similarity to them."""
        seen = [(track, gait) for track in tracks if (gait := gait_of(self.embedder, track))]
        if not seen:
            return {}
        log_posteriors = [gallery.log_posterior(gait, self.measure_weights) for _, gait in seen]
        simultaneous = simultaneous_tracks([track for track, _ in seen]) & self.exclusive
        subjects = assign_subjects(np.array(log_posteriors), simultaneous)
        answers = {}
        for (track, gait), subject in zip(seen, subjects, strict=True):
            if subject >= 0:
                similarity = float(gallery.similarity(gait.embedding)[subject])
                answers[track.track] = gallery.subjects[subject], round(similarity, digits)
        return answers

    def _window_rows(self, gallery: Gallery, track: TrackView, digits: int) -> list[Row]:
        """By the embedding alone: stature and pace are measured over the whole scene."""
        starts = window_starts(track, partial=True)
        frames = _window_pairs(track, starts)
        answered = frames[:, -1] != _PADDING
        similarities = gallery.similarity(_embed(self.embedder, track, frames[answered]))
        answers = [
            (gallery.subjects[by_subject.argmax()], round(float(by_subject.max()), digits))
            for by_subject in similarities
        ]
        return answer_rows(track, starts[answered].tolist(), answers)


def _window_pairs(track: TrackView, starts: Array) -> Array:
    """A row a window: the first frames of the pairs that lie wholly in it, after the padding."""
    offsets = np.arange(WINDOW_FRAMES - pair_gap(track.fps))
    frames = np.minimum(starts[:, None] + offsets, len(track.facts) - 1)
    used = np.take_along_axis(frames_used(track, starts)[1:], frames, 1)
    frames = np.where(used & (track.samples[frames, HAS_FEATURES] > 0), frames, _PADDING)
    return np.sort(frames, axis=1)[:, -_MAX_WINDOW_PAIRS:]
