"""Accuracy of single windows, with each one's overlap and visibility."""

from dataclasses import dataclass

import numpy as np

from mupeg_eval.arrays import Flags, Floats, Ints, find, locate, pack, sum_by, unpack
from mupeg_eval.metrics.assignment import match
from mupeg_eval.metrics.overlaps import Overlaps, pairs_that_may_touch
from mupeg_eval.submissions.predictions import Predictions
from mupeg_eval.tracks import WINDOW_FRAMES, WINDOW_STEP, Tracks, intersection_and_areas, share

BINS = 10
_BIN_TOLERANCE = 1e-9  # so that a mean on a bin's edge is not rounded into the bin below
_VISIBLE = 4  # the column of a true box that holds its visible share


@dataclass(frozen=True, eq=False)
class Windows:
    """One entry for each window of an enrolled person, in order of scene, start and person."""

    person: Ints
    start: Ints
    right: Flags
    named: Ints  # the answer's position in the gallery, or −1 where there is none
    overlap_bin: Ints
    visibility_bin: Ints


def score_windows(
    rows: Predictions, true: Tracks, true_subject: Ints, overlaps: Overlaps | None
) -> Windows:
    """`overlaps` is None where the rows name the truth's own tracks."""
    on_grid = np.flatnonzero(true.frame % WINDOW_STEP == 0)
    is_full = true.frames_in_window(true.track[on_grid], true.frame[on_grid]) == WINDOW_FRAMES
    first_box = on_grid[is_full]
    person, start = true.track[first_box], true.frame[first_box]
    window_keys = pack(person, start)

    row = _answering_rows(rows, window_keys, true.frame_key[first_box], overlaps)
    named = np.where(row >= 0, rows.subject[row], -1)
    right = named == true_subject[person]
    overlap_bin = _bin_of_mean(true, window_keys, box_overlaps(true))
    visibility_bin = _bin_of_mean(true, window_keys, true.box[:, _VISIBLE])
    # Strangers take part in the matching, so that a track on one is nobody else's.
    enrolled = true_subject[person] >= 0
    columns = person, start, right, named, overlap_bin, visibility_bin
    return Windows(*(column[enrolled] for column in columns))


def _answering_rows(
    rows: Predictions, window_keys: Ints, window_frame_keys: Ints, overlaps: Overlaps | None
) -> Ints:
    """The row of the predictions that answers each window, or −1."""
    answer = np.flatnonzero(rows.start >= 0)
    answer = answer[np.lexsort((rows.track[answer], rows.start[answer], rows.scene[answer]))]
    answer_keys = pack(rows.track, rows.start)[answer]
    if overlaps is None:
        matched = locate(answer_keys, window_keys)
    else:
        answer_frame_keys = pack(rows.scene, rows.start)[answer]
        pairs = _mean_ious(overlaps, window_keys, answer_keys)
        window, matched_answer = match(*pairs, window_frame_keys, answer_frame_keys)
        matched = np.full(len(window_keys), -1)
        matched[window] = matched_answer
    return np.where(matched >= 0, answer[matched], -1)


def _bin_of_mean(true: Tracks, window_keys: Ints, shares: Floats) -> Ints:
    """The bin of each window's mean share. `shares` has one for each true box."""
    in_track_order, keys = true.by_track
    first = find(keys, window_keys)
    along_track = shares[in_track_order]
    mean = sum(along_track[first + step] for step in range(WINDOW_FRAMES)) / WINDOW_FRAMES
    return np.minimum(BINS - 1, np.floor(BINS * mean + _BIN_TOLERANCE)).astype(np.int64)


def _mean_ious(
    overlaps: Overlaps, window_keys: Ints, answer_keys: Ints
) -> tuple[Ints, Ints, Floats]:
    """The mean IoU of each scored window with each answer of its start that touches it."""
    # A window is five whole steps, so frames are summed by step first.
    pairs, pair_of = np.unique(pack(overlaps.person, overlaps.track), return_inverse=True)
    step_start = overlaps.true.frame[overlaps.true_row] // WINDOW_STEP * WINDOW_STEP
    steps, step_iou = sum_by(pack(pair_of, step_start), overlaps.iou)
    pair, step_start = unpack(steps)
    offsets = np.arange(0, WINDOW_FRAMES, WINDOW_STEP)
    containing_windows = pack(pair[:, None], step_start[:, None] - offsets).ravel()
    exists = containing_windows >= 0
    keys, iou_sum = sum_by(containing_windows[exists], np.repeat(step_iou, len(offsets))[exists])

    pair, start = unpack(keys)
    person, track = unpack(pairs[pair])
    window = locate(window_keys, pack(person, start))
    answer = locate(answer_keys, pack(track, start))
    both = np.flatnonzero((window >= 0) & (answer >= 0))
    both = both[np.argsort(window[both], kind="stable")]
    return window[both], answer[both], iou_sum[both] / WINDOW_FRAMES


def box_overlaps(true: Tracks) -> Floats:
    """For each box, its largest intersection with another person's, over the smaller area."""
    largest = np.zeros(len(true))
    for row, other in pairs_that_may_touch(true, true):
        row, other = row[row != other], other[row != other]
        intersection, area, other_area = intersection_and_areas(true.box[row], true.box[other])
        np.maximum.at(largest, row, share(intersection, np.minimum(area, other_area)))
    return largest
