"""Shares a scene's cells among its walkers, by their votes, their layer and their colour."""

from dataclasses import dataclass

import numpy as np

from mupeg_baselines.crowdgait.bodies import smooth_path
from mupeg_baselines.crowdgait.cells import BODY_AREA, Array, Cells
from mupeg_baselines.crowdgait.finder import (
    APART,
    BOTTOM,
    CENTRE,
    CLOSE,
    RIGHT,
    SIDEWAYS_DOUBT,
    TOP,
    UPRIGHT_DOUBT,
)

_DOUBTS = [SIDEWAYS_DOUBT, UPRIGHT_DOUBT, UPRIGHT_DOUBT]
_WOBBLE = np.array([0.02, 0.012, 0.015], np.float32)  # of a true body about its path, in statures
_STRIPS, _SHADES, _HUES = 6, 12, 5
ROUNDS, LAYER_WEIGHT, COLOUR_WEIGHT = 3, 3.0, 2.0
_STRAY = 0.45  # statures from a vote to the nearest walker, beyond which the cell is nobody's


@dataclass(frozen=True)
class Walkers:
    """Arrays of (people, frames, ...)."""

    paths: Array
    about: Array  # they may be in the scene
    seen: Array  # the share of a whole body that is theirs
    votes: Array  # the mean of their cells': centre, top, bottom, left and right
    behind: Array  # how far they are behind someone, from 0 to 1

    @property
    def statures(self) -> Array:
        return np.asarray(np.maximum(self.paths[..., BOTTOM] - self.paths[..., TOP], 4))


def share_cells(
    cells: Cells, paths: Array, about: Array, rounds: int = ROUNDS
) -> tuple[Walkers, Array]:
    """Expectation–maximisation from first paths. Returns each cell's owner too: from 1, or 0."""
    blank = np.zeros(about.shape)
    walkers, shares = Walkers(paths, about, blank, blank, blank), None
    # From here on a row is a claim: a cell, and a walker near enough to own it.
    cell, who = _claims(cells, walkers)
    claims = Cells(*(column[cell] for column in cells))
    kinds, slot = _colour_kinds(claims), (who, claims.frame)
    for _ in range(rounds + 1):
        errors = _errors(claims, walkers.paths[slot])
        likely = -2 * np.log1p(errors / 3).sum(axis=1)  # Student's t: some votes are far out
        if shares is not None:
            likely -= LAYER_WEIGHT * np.square(claims.behind - walkers.behind[slot])
            likely += COLOUR_WEIGHT * _colour_evidence(claims, who, kinds, walkers, shares)
        shares = np.exp(likely.clip(-600))
        shares /= np.bincount(cell, shares)[cell]
        walkers = follow_cells(claims, who, shares, about, 1 / (1 + errors / 3))
    assert shares is not None
    owners, order = np.zeros(len(cells.frame), np.intp), np.lexsort((shares, cell))
    best = order[np.diff(cell[order], append=-1) != 0]
    owners[cell[best]] = who[best] + 1
    return walkers, owners


def _claims(cells: Cells, walkers: Walkers) -> tuple[Array, Array]:
    claimed = []
    for path, about, stature in zip(walkers.paths, walkers.about, walkers.statures, strict=True):
        near = np.arange(*np.searchsorted(cells.frame, np.flatnonzero(about)[[0, -1]] + [0, 1]))
        frame = cells.frame[near]
        off = np.abs(cells.votes[near, CENTRE] - path[frame, CENTRE])
        claimed.append(near[about[frame] & (off < _STRAY * stature[frame])])
    return np.concatenate(claimed), np.repeat(np.arange(len(claimed)), list(map(len, claimed)))


def _errors(cells: Cells, places: Array) -> Array:
    """Squared, and in units of what is to be expected."""
    stature = cells.votes[:, BOTTOM] - cells.votes[:, TOP]
    variance = 2 * np.square(cells.votes[:, _DOUBTS]) + np.square(_WOBBLE * stature[:, None])
    return np.asarray(np.square(cells.votes[:, : BOTTOM + 1] - places) / variance)


def follow_cells(cells: Cells, who: Array, shares: Array, about: Array, trust: Array) -> Walkers:
    """The walkers, given that each cell is `who`'s by `shares`."""
    people, frames = about.shape
    slots = who * frames + cells.frame

    def totals(values: Array) -> Array:
        return np.bincount(slots, values, people * frames).reshape(people, frames)

    stature = np.maximum(cells.votes[:, BOTTOM] - cells.votes[:, TOP], 4)
    body = shares * (cells.area / (BODY_AREA * stature**2))
    sureness = 1 / (1 + np.square(cells.votes[:, _DOUBTS] / (0.012 * stature[:, None])))
    votes, weights = np.zeros((2, people, frames, RIGHT + 1))
    for kind, like in enumerate([CENTRE, TOP, BOTTOM, CENTRE, CENTRE]):
        weight = body * sureness[:, like] * trust[..., like]
        weights[..., kind] = totals(weight)
        votes[..., kind] = totals(weight * cells.votes[:, kind]) / (weights[..., kind] + 1e-12)
    paths = np.array(
        [smooth_path(*it) for it in zip(votes[..., :3], 2 * weights[..., :3], strict=True)]
    )
    seen = totals(body)
    lowered = totals(body * cells.behind) / (seen + 1e-9)
    return Walkers(paths, about, seen, votes, _behind(paths, about, seen, lowered))


def _behind(paths: Array, about: Array, seen: Array, lowered: Array) -> Array:
    """Of two people, the one more often in the back layer is behind for the whole scene."""
    behind = np.zeros(about.shape)
    for person, path in enumerate(paths):
        stature = np.maximum(path[:, BOTTOM] - path[:, TOP], 4)
        gaps = np.abs(paths[..., CENTRE] - path[:, CENTRE]) / stature
        near = np.interp(gaps, [CLOSE, APART], [1, 0]) * (about & about[person])
        lead = near * np.minimum(seen, seen[person]).clip(0, 0.2) * (lowered[person] - lowered)
        behind[person] = near[lead.sum(axis=1) > 0].max(axis=0, initial=0)
    return behind


def _colour_kinds(cells: Cells) -> Array:
    red, green, blue = cells.colour.T
    light = (red + green + blue) / 3
    shade = (np.sqrt(light / 256) * _SHADES).astype(int)
    warm, leafy = (
        (6 * it / (light + 30) + _HUES / 2).clip(0, _HUES - 1).astype(int)
        for it in (red - blue, green - (red + blue) / 2)
    )
    return np.asarray((shade * _HUES + warm) * _HUES + leafy)


def _colour_evidence(
    cells: Cells, who: Array, kinds: Array, walkers: Walkers, shares: Array
) -> Array:
    """How usual each cell's colour is for the walker, at that height on their body."""
    down = cells.corner[:, 1] - walkers.paths[who, cells.frame, TOP]
    strip = (_STRIPS * down / walkers.statures[who, cells.frame]).clip(0, _STRIPS - 1).astype(int)
    strip += who * _STRIPS
    bins = strip * _SHADES * _HUES**2 + kinds
    usual = np.bincount(bins, shares)[bins] / (np.bincount(strip, shares)[strip] + 1)
    return np.asarray(np.log(usual + 0.005))
