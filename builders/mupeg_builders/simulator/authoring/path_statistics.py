"""Measures how people move about a place, for real and planned tracks alike.

Nothing that is computed here at run time reaches a picture, so it need not be exact.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mupeg_builders.simulator.common.exact import Floats, Ints, interpolate, norm
from mupeg_builders.simulator.routes.habits import LARGEST_GROUP, PACE_SECONDS, TURN_METRES

SAMPLE_SECONDS = 0.4  # as the recordings have it
WALKING_SPEED = 0.5  # metres a second, at least
STANDING_SPEED = 0.2  # at most
PACE_SAMPLES = round(PACE_SECONDS / SAMPLE_SECONDS)
STAND_SAMPLES = 2  # the shortest stand that counts
STOP_WINDOW = 12  # samples: about as long as a planned person is in view


class Track(NamedTuple):
    """One person's places on the ground, every `SAMPLE_SECONDS`."""

    first: int  # sample
    points: Floats  # (sample, 2)

    @property
    def speeds(self) -> Floats:
        """From each sample to the next."""
        return norm(np.diff(self.points, axis=0)) / SAMPLE_SECONDS

    @property
    def walking_speed(self) -> float:
        """The median while they walk, or 0 for someone who hardly does."""
        walking = self.speeds[self.speeds > WALKING_SPEED]
        return float(np.median(walking)) if len(walking) >= PACE_SAMPLES else 0.0


def measure_parties(parties: Iterable[Sequence[Track]]) -> dict[str, Floats]:
    """Every observation of each statistic. A party is a group, or one person who is alone."""
    walking = [[track for track in party if track.walking_speed] for party in parties]
    walking = [party for party in walking if party]
    groups = [party for party in walking if len(party) > 1]
    tracks = [track for party in walking for track in party]
    gaps = np.array([gap for group in groups for gap in _neighbours_gaps(group)]).reshape(-1, 2)
    return {
        "party_size": np.minimum([len(party) for party in walking], LARGEST_GROUP).astype(float),
        "speed_alone": np.array([party[0].walking_speed for party in walking if len(party) == 1]),
        "speed_in_group": np.array([track.walking_speed for group in groups for track in group]),
        "spacing": gaps[:, 0],
        "stagger": gaps[:, 1],
        "pace_change": np.concatenate([_pace_changes(track) for track in tracks]),
        "turn": np.concatenate([_turns(track) for track in tracks]),
        "stands": np.concatenate([_stands(track) for track in tracks]),
    }


def _neighbours_gaps(group: Sequence[Track]) -> Iterator[tuple[float, float]]:
    """How far apart those side by side are, across the way and along it: medians over time."""
    first = max(track.first for track in group)
    end = min(track.first + len(track.points) for track in group)
    if end - first <= PACE_SAMPLES:
        return
    points = np.stack([track.points[first - track.first : end - track.first] for track in group])
    moves = np.diff(points.mean(axis=0), axis=0)
    walking = norm(moves) > WALKING_SPEED * SAMPLE_SECONDS
    if not walking.any():
        return
    # Dividing complex numbers turns the plane, so that the group heads along the real axis.
    heading = _complex(moves[walking]) / norm(moves[walking])
    turned = _complex(points[:, :-1][:, walking]) / heading
    from_right_to_left = np.take_along_axis(turned, turned.imag.argsort(axis=0), axis=0)
    for one, other in pairwise(from_right_to_left):
        gap = other - one
        yield float(np.median(gap.imag)), float(np.median(np.abs(gap.real)))


def _complex(points: Floats) -> np.ndarray:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def _windows(values: np.ndarray, length: int) -> np.ndarray:
    """Consecutive windows, without any remainder."""
    return values[: len(values) // length * length].reshape(-1, length)


def _pace_changes(track: Track) -> Floats:
    """The logarithm of each window's speed over the last one's, while they walk."""
    windows = _windows(track.speeds, PACE_SAMPLES)
    walking = windows.min(axis=1) > WALKING_SPEED
    speeds = np.where(walking, windows.mean(axis=1), 1)
    return np.asarray(np.abs(np.diff(np.log(speeds)))[walking[1:] & walking[:-1]])


def _turns(track: Track) -> Floats:
    """The degrees between one chord of `TURN_METRES` and the next, leaving out stands."""
    moves = np.diff(track.points, axis=0)[track.speeds > STANDING_SPEED]
    points = np.cumsum(np.concatenate([np.zeros((1, 2)), moves]), axis=0)
    distances = np.cumsum([0, *norm(moves)])
    corners = interpolate(np.arange(0, distances[-1], TURN_METRES), distances, points)
    chords = np.diff(_complex(corners))
    return np.asarray(np.abs(np.angle(chords[1:] / chords[:-1], deg=True)))


def _stands(track: Track) -> Ints:
    """Whether they stand, in each window in which they also walk."""
    windows = _windows(track.speeds, STOP_WINDOW)
    windows = windows[windows.max(axis=1) > WALKING_SPEED]
    return np.asarray((windows < STANDING_SPEED).sum(axis=1) >= STAND_SAMPLES, np.int64)
