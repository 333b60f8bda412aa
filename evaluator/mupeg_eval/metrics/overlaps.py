"""Pairs of boxes that touch in a frame. Every score that needs boxes starts from these."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mupeg_eval import limits
from mupeg_eval.arrays import KEY_BITS, Floats, Ints, find, pack, spans, unpack
from mupeg_eval.errors import InputError
from mupeg_eval.metrics.assignment import distinct
from mupeg_eval.tracks import Tracks, iou

_PAIRS_AT_ONCE = 1 << 15  # small enough for the processor's cache
_CROWDED = 16  # own boxes in a true box's frame, on average, from which sorting them pays
_NEIGHBOURS = 100  # own boxes that may pass above or below each true box, however many these are


@dataclass(frozen=True, eq=False)
class Overlaps:
    """One entry for each true box and own box that intersect, in order of the true row."""

    true: Tracks
    own: Tracks
    true_row: Ints
    own_row: Ints
    iou: Floats

    @property
    def person(self) -> Ints:
        """The person of each entry's true box."""
        return self.true.track[self.true_row]

    @property
    def track(self) -> Ints:
        """The submitted track of each entry's own box."""
        return self.own.track[self.own_row]


def _batches(begin: Ints, count: Ints, limit: int) -> Iterator[tuple[Ints, Ints]]:
    """Pairs each row with `count` others, from its `begin` on."""
    pairs_before = np.concatenate([[0], np.cumsum(count)])
    if pairs_before[-1] > limit:
        raise InputError(
            f"the tracks make {pairs_before[-1]:,} pairs of boxes that share a frame, past the "
            f"limit of {limit:,}. Leave out stray tracks."
        )
    cuts = np.searchsorted(
        pairs_before, np.arange(_PAIRS_AT_ONCE, pairs_before[-1], _PAIRS_AT_ONCE)
    )
    for rows in np.split(np.arange(len(count)), cuts):
        first_row = np.repeat(rows, count[rows])
        pair = np.arange(len(first_row)) + pairs_before[first_row[:1]].sum()
        yield first_row, begin[first_row] + pair - pairs_before[first_row]


def pairs_that_may_touch(true: Tracks, own: Tracks) -> Iterator[tuple[Ints, Ints]]:
    """In a crowd, sweeps each frame from left to right, to pass over boxes that are far apart."""
    begin, count = spans(own.frame_key, true.frame_key)
    if count.sum() <= _CROWDED * len(true):
        yield from _batches(begin, count, limits.BOX_PAIRS)
        return
    frame_keys = distinct(own.frame_key)
    own_left, own_right = _edge_keys(own, frame_keys)
    true_left, true_right = _edge_keys(true, frame_keys)
    order = np.argsort(own_left, kind="stable")
    begin = np.searchsorted(np.maximum.accumulate(own_right[order]), true_left)
    end = np.searchsorted(own_left[order], true_right, side="right")
    limit = max(limits.BOX_PAIRS, _NEIGHBOURS * len(true))
    for true_row, place in _batches(begin, np.maximum(end - begin, 0), limit):
        yield unpack(np.sort(pack(true_row, order[place])))


def _edge_keys(tracks: Tracks, frame_keys: Ints) -> tuple[Ints, Ints]:
    """Keys that sort by frame and then by pixel column, for each box's left and right edge."""
    frame = find(frame_keys, tracks.frame_key)
    half_range = 1 << (KEY_BITS - 1)
    left, right = (
        np.floor(edge).clip(-half_range, half_range - 1).astype(np.int64) + half_range
        for edge in (tracks.box[:, 0], tracks.box[:, 0] + tracks.box[:, 2])
    )
    return pack(frame, left), pack(frame, right)


def find_overlaps(true: Tracks, own: Tracks) -> Overlaps:
    """The IoU of every true and submitted box that intersect."""
    batches = []
    for true_row, own_row in pairs_that_may_touch(true, own):
        overlap = iou(true.box.take(true_row, axis=0), own.box.take(own_row, axis=0))
        touch = overlap > 0
        batches.append((true_row[touch], own_row[touch], overlap[touch]))
    true_rows, own_rows, overlaps = zip(*batches, strict=True)
    return Overlaps(
        true, own, np.concatenate(true_rows), np.concatenate(own_rows), np.concatenate(overlaps)
    )
