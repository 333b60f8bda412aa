"""Marks the page's scenes with what a submission got right, as the evaluator scored it."""

from collections.abc import Sequence

import numpy as np

from mupeg_bench.viewer.page_scenes import PageScene, flat_boxes
from mupeg_eval.arrays import Flags, Ints, unpack
from mupeg_eval.metrics.answers import answers
from mupeg_eval.metrics.located import matched_tracks
from mupeg_eval.metrics.open_set.claims import FALSE_ALARM_PERCENT, Claims
from mupeg_eval.metrics.windows import Windows
from mupeg_eval.scoring.outcome import Outcome
from mupeg_eval.submissions.reading import Submission
from mupeg_eval.tracks import Tracks
from mupeg_eval.truth import Truth

_STRANGER = "stranger"
_MISSED = ("not named", "below the threshold")


def failures_first(
    page: Sequence[PageScene], submission: Submission, outcome: Outcome, truth: Truth
) -> list[PageScene]:
    """Give people `verdict`, `answer` and `windows`, and scenes `answers`, `alarms` and `own`."""
    by_id = {scene["id"]: scene for scene in page}
    scenes = [by_id[scene] for scene in truth.scenes]
    people = [person for scene in scenes for person in scene["people"]]

    names = _add_answers(scenes, submission, truth)
    if submission.tracks is not None:
        _add_submitted_tracks(scenes, submission.tracks, names)
    if outcome.claims is not None:
        _add_false_alarms(scenes, outcome.claims, truth)
    tracks = _track_of_each_person(submission, outcome, truth).tolist()
    verdicts = _verdicts(outcome, truth, followed=np.array(tracks) >= 0)
    for person, scene, track, verdict in zip(
        people, truth.roster.scene, tracks, verdicts, strict=True
    ):
        person["answer"] = names[track] if track >= 0 else None
        if verdict == _STRANGER:
            alarms = dict(scenes[scene].get("alarms", ()))
            verdict = "false alarm" if person["answer"] in alarms else "right"
        person["verdict"] = verdict
    if windows := outcome.windows:
        _add_windows(people, windows, truth)
    return sorted(scenes, key=_severity, reverse=True)


def _add_windows(people: list[PageScene], windows: Windows, truth: Truth) -> None:
    """Each is its start, 1 if it is right, and for a wrong one the name that it gave, if any."""
    columns = windows.person, windows.start, windows.right, windows.named
    for index, start, right, named in zip(*(column.tolist() for column in columns), strict=True):
        name = [] if right or named < 0 else [truth.gallery[named]]
        people[index].setdefault("windows", []).append([start, int(right), *name])


def _add_answers(scenes: list[PageScene], submission: Submission, truth: Truth) -> list[str | None]:
    """List in each scene the answers that count. Returns the name that each track was given."""
    if submission.predictions is None:
        return [None] * (0 if submission.tracks is None else len(submission.tracks.roster))
    given = answers(submission.predictions, truth)
    if not truth.is_open:
        for scene, subject in zip(*unpack(given.counted), strict=True):
            scenes[scene].setdefault("answers", []).append(truth.gallery[subject])
    return [truth.gallery[subject] if subject >= 0 else None for subject in given.of_track.tolist()]


def _add_false_alarms(scenes: list[PageScene], claims: Claims, truth: Truth) -> None:
    """List in each scene its accepted false claims, each with the lowest rate that accepts it."""
    accepted = claims.false_cost <= claims.allowed("dir_10")
    columns = claims.false_scene, claims.false_subject, claims.false_cost
    for scene, subject, cost in zip(*(column[accepted] for column in columns), strict=True):
        level = "dir_1" if cost <= claims.allowed("dir_1") else "dir_10"
        alarm = [truth.gallery[subject], FALSE_ALARM_PERCENT[level]]
        scenes[scene].setdefault("alarms", []).append(alarm)


def _add_submitted_tracks(scenes: list[PageScene], tracks: Tracks, names: list[str | None]) -> None:
    ends = np.cumsum(tracks.lengths)[:-1]
    for track, rows in enumerate(np.split(tracks.by_track[0], ends)):
        drawn = {
            "track": int(tracks.roster.number[track]),
            "answer": names[track],
            "boxes": flat_boxes(tracks.frame[rows], tracks.box[rows]),
        }
        scenes[tracks.roster.scene[track]].setdefault("own", []).append(drawn)


def _track_of_each_person(submission: Submission, outcome: Outcome, truth: Truth) -> Ints:
    """The index of the submission's track that follows each true person, or -1."""
    people = len(truth.roster)
    if submission.predictions is not None and submission.predictions.track_means == "truth":
        return np.arange(people)
    if outcome.overlaps is not None:
        return matched_tracks(truth, outcome.overlaps)
    return np.full(people, -1)


def _verdicts(outcome: Outcome, truth: Truth, followed: Flags) -> list[str]:
    """For each person, the first failure that applies."""
    if not outcome.names_people:
        failures = {"not tracked": ~followed}
    elif (claims := outcome.claims) is None:
        failures = {"not named": ~outcome.levels["subject"].right}
    else:
        failures = {
            _STRANGER: ~truth.enrolled,
            "not named": np.isinf(claims.person_cost),
            "below the threshold": ~claims.identified("dir_10"),
            "accepted only at 10%": ~claims.identified("dir_1"),
        }
    if located := outcome.levels.get("located"):
        failures["not located"] = np.zeros(len(truth.people), np.bool_)
        failures["not located"][truth.enrolled] = ~located.right
    return list(np.select(list(failures.values()), list(failures), "right").tolist())


def _severity(scene: PageScene) -> tuple[int, int, float]:
    verdicts = [person["verdict"] for person in scene["people"]]
    windows = [window[1] for person in scene["people"] for window in person.get("windows", ())]
    wrong_windows = windows.count(0) / max(len(windows), 1)
    errors = sum(verdict in _MISSED for verdict in verdicts) + len(scene.get("alarms", ()))
    return errors, len(verdicts) - verdicts.count("right"), wrong_windows
