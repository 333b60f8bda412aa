"""Plain background subtraction and blob tracking: what the paper's method is set against."""

from functools import partial

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from mupeg_baselines.hofmann.figures import changed_figures, estimate_stature
from mupeg_baselines.hofmann.fragments import Fragment, join_fragments
from mupeg_bench.cache.steps import Arrays, Step
from mupeg_bench.masks.background import estimate_background
from mupeg_bench.masks.patch import Image, Mask, Patch
from mupeg_bench.scenes import Scene
from mupeg_bench.views.long_tracking import in_stretches

_THRESHOLD = 42  # grey levels, in any channel


def _track(scene: Scene) -> Arrays:
    video = scene.video()
    find_changed = partial(_subtract, estimate_background(video))
    fragments: list[Fragment] = []
    for time, frame in enumerate(video):
        figures = changed_figures(find_changed(frame))
        live = [fragment for fragment in fragments if time - 1 in fragment]
        matches = _match_by_overlap(figures, [fragment[time - 1] for fragment in live])
        for index, figure in enumerate(figures):
            if index in matches:
                live[matches[index]][time] = figure
            else:
                fragments.append({time: figure})
    return join_fragments(scene, fragments, estimate_stature(video, find_changed))


def _subtract(background: Image, frame: Image) -> Mask:
    return np.asarray(np.maximum.reduce(cv2.split(cv2.absdiff(frame, background))) > _THRESHOLD)


def _match_by_overlap(figures: list[Patch], previous: list[Patch]) -> dict[int, int]:
    """For each figure that has one, the index of the last frame's figure that it continues."""
    overlaps = np.zeros((len(figures), len(previous)))
    for row, column in np.ndindex(overlaps.shape):
        overlaps[row, column] = _intersection_area(figures[row], previous[column])
    pairs = np.transpose(linear_sum_assignment(overlaps, maximize=True)).tolist()
    return {row: column for row, column in pairs if overlaps[row, column]}


def _intersection_area(one: Patch, other: Patch) -> int:
    part = one.under(other)
    return int(np.count_nonzero(part & other.under(one))) if part.size else 0


BLOB_TRACKER = Step("blob tracks", "video", in_stretches(_track))
"""A tracker that thresholds the difference from the background, and matches blobs by overlap.

It needs a fixed camera and no training. People who touch become one blob. Give it to `Baseline` as
`tracker`, or to `mupeg_bench.windows` as `tracks`. `BLOB_TRACKER.run(scene)` tracks one clip, with
no cache, and keeps at most `scene.people` tracks unless that is 0. The result's `rows` are frame,
track, left, top, width and height.

Example:
    >>> import mupeg_bench
    >>> from mupeg_baselines.hofmann.blobs import BLOB_TRACKER
    >>> from mupeg_bench.clip import clip_scene
    >>> frames = mupeg_bench.load("open-mini", "gallery")[0]["video"]
    >>> found = BLOB_TRACKER.run(clip_scene("clip", frames, fps=25, people=1))
    >>> set(found["rows"][:, 1].tolist())
    {1}
"""
