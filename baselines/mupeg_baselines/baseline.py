"""What a baseline is: a recogniser and, at tier `video`, the tracker that feeds it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from mupeg_bench.cache.steps import Step
from mupeg_bench.datasets.windows import Windows, windows
from mupeg_bench.editions.edition import EditionName
from mupeg_bench.views.view import TrackView, View
from mupeg_bench.workers import Workers
from mupeg_eval.errors import InputError
from mupeg_eval.submissions.method import joined_training

Row = dict[str, object]
Answers = Iterable[Mapping[str, object]]  # rows, which may carry a ranking of the gallery
# An open split's threshold cannot part equal scores, so its scores keep this many decimals.
OPEN_SCORE_DIGITS = 6
CLOSED_SCORE_DIGITS = 2


@dataclass(frozen=True)
class Job:
    """One run of a baseline: on what, and with which workers and tracks."""

    edition: EditionName
    gallery: str  # the split that enrols the subjects
    split: str
    workers: Workers
    tracks: Any = None  # as `windows` takes them; None for the true ones
    gallery_tracks: Step | None = None

    def probes(self, view: View) -> Windows:
        """The windows to be named, with those that a person enters or leaves."""
        return windows(
            self.edition, self.split, view, tracks=self.tracks, partial=True, workers=self.workers
        )

    def enrolled(self, view: View) -> Windows:
        """The gallery's windows, which know their subjects."""
        tracks = self.gallery_tracks
        return windows(self.edition, self.gallery, view, tracks=tracks, workers=self.workers)


class Recogniser(Protocol):
    """Given the probes in its `view`, it returns the rows of predictions.csv.

    Rows that went through `with_ranking` have retrieval scores too.
    """

    @property
    def view(self) -> View: ...

    def __call__(self, job: Job, probes: Windows) -> Answers: ...


@dataclass(frozen=True)
class Baseline:
    """A method that `mupeg baseline` can run, once `registry.py` has a line for it.

    Args:
        name: The name in its submissions.
        recogniser: Enrols the gallery, and names the subject of each probe.
        frames_a_second: Its rough speed on one core, to say how long a run will take.
        tracker: Finds the people in the video, which puts the method at tier `video`. With none,
            the recogniser is given the true tracks.
        tracks_gallery: Whether the gallery goes through the tracker too, so that it has the same
            faults as the probes. Otherwise it is enrolled on its true tracks.
        training: What the recogniser was trained on, or a function from the edition to that.
        tolerance: How far `mupeg reproduce` lets an accuracy move, from 0 to 1. Video bytes can
            differ between machines, and turn a close call.
        trains: The `mupeg train` family whose weights do not ship, and are trained on first use.

    Example:
        >>> from mupeg_baselines import colour
        >>> from mupeg_baselines.baseline import Baseline
        >>> from mupeg_baselines.hofmann.blobs import BLOB_TRACKER
        >>> baseline = Baseline("my-colour", colour.BASELINE.recogniser, 1200, BLOB_TRACKER)
        >>> baseline.inputs, baseline.trained_on("open-mini")
        ('video', 'none')
    """

    name: str
    recogniser: Recogniser
    frames_a_second: float
    tracker: Step | None = None
    tracks_gallery: bool = True
    training: Callable[[EditionName], str] | str = "none"
    tolerance: float = 0.01
    trains: str | None = None

    @property
    def inputs(self) -> str:
        """The tier that the method reads: `video` with a tracker, and otherwise its view's."""
        return "video" if self.tracker else self.recogniser.view.inputs

    def trained_on(self, edition: EditionName) -> str:
        """Say what the recogniser and the tracker were trained on.

        Args:
            edition: The name or folder of the edition that the method is run on.

        Returns:
            The `training` of its submission.
        """
        own = self.training if isinstance(self.training, str) else self.training(edition)
        return joined_training(own, self.tracker.all_training() if self.tracker else None)


def score_digits(probes: Windows) -> int:
    """The decimals to which the scores of these probes are rounded."""
    return OPEN_SCORE_DIGITS if probes.scenes.is_open else CLOSED_SCORE_DIGITS


def gallery_walks(enrolled: Windows) -> list[TrackView]:
    """The gallery's tracks in which someone was found."""
    if not (walks := [walk for walk in enrolled.tracks if walk.facts["present"].any()]):
        raise InputError("Nobody was found in the gallery. Look at it with `mupeg show`.")
    return walks


def answer_rows(
    track: TrackView, starts: Iterable[int | None], answers: Iterable[tuple[str, float]]
) -> list[Row]:
    """A row for each start in the track, with its subject and score. None answers for the scene."""
    key = {"scene": track.scene, "track": track.track}
    in_scene = (None if start is None else track.first + start for start in starts)
    return [
        {**key, "start": start, "subject": subject, "score": score}
        for start, (subject, score) in zip(in_scene, answers, strict=True)
    ]
