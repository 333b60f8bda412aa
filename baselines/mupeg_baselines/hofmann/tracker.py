"""Segments and tracks people by a graph cut in each frame (section 2 of the paper)."""

import numpy as np

from mupeg_baselines.hofmann.change import BackgroundModel
from mupeg_baselines.hofmann.figures import bounds, changed_figures, estimate_stature
from mupeg_baselines.hofmann.fragments import Fragment, join_fragments
from mupeg_baselines.hofmann.labelling import Labeller, propagate_labels
from mupeg_baselines.hofmann.motion import Flow, find_clusters, optical_flow
from mupeg_baselines.hofmann.segmentation import MIN_CHANGE, segment
from mupeg_bench.cache.steps import Arrays, Step
from mupeg_bench.masks.patch import Image, Patch, crop_mask
from mupeg_bench.scenes import Scene
from mupeg_bench.views.long_tracking import in_stretches

_FAINT_CHANGE = 0.4  # to measure people's stature
_CLEAR_CHANGE = 0.5  # to find where they are
_MARGIN = 0.1  # statures round the clear change; nothing beyond is cut


def _track(scene: Scene) -> Arrays:
    video = scene.video()
    background = BackgroundModel(video)
    stature = estimate_stature(video, lambda frame: background.change(frame) > _FAINT_CHANGE)
    labeller = Labeller(stature)
    fragments: dict[int, Fragment] = {}
    next_labels = np.zeros(video.shape[1:3], np.int32)
    for time, frame in enumerate(video):
        propagated = next_labels
        next_labels = np.zeros_like(propagated)
        change = background.change(frame)
        if not (figures := changed_figures(change > _CLEAR_CHANGE)):
            continue
        region = _region_round(figures, margin=round(_MARGIN * stature))
        change, propagated = change[region], propagated[region]
        top, left = region[0].start, region[1].start

        flow = _forward_flow(video, time, region, stature)
        clusters = find_clusters(flow, change > MIN_CHANGE, stature, scene.fps)
        cluster_labels = labeller.label(clusters, propagated)
        labels = segment(frame[region], change, clusters, cluster_labels, propagated, stature)
        propagate_labels(labels, flow, (left, top), next_labels)
        for label in sorted(set(cluster_labels)):
            if (mask := crop_mask(labels == label, left, top)).data.size:
                fragments.setdefault(label, {})[time] = mask
    return join_fragments(scene, list(fragments.values()), stature)


def _region_round(figures: list[Patch], margin: int) -> tuple[slice, slice]:
    left, top, right, bottom = bounds(figures)
    return slice(max(top - margin, 0), bottom + margin), slice(
        max(left - margin, 0), right + margin
    )


def _forward_flow(video: Image, time: int, region: tuple[slice, slice], stature: float) -> Flow:
    step = 1 if time + 1 < len(video) else -1  # the last frame can only look back
    return step * optical_flow(video[time][region], video[time + step][region], stature)


GRAPH_CUT_TRACKER = Step("graph-cut tracks", "video", in_stretches(_track))
"""The tracker of Hofmann, Wolf and Rigoll (2011), which cuts apart people who touch.

It clusters changed pixels by position and optical flow, and labels each frame by a graph cut. It
needs a fixed camera and no training. Give it to `Baseline` as `tracker`, or to
`mupeg_bench.windows` as `tracks`. `GRAPH_CUT_TRACKER.run(scene)` tracks one clip, with no cache,
and keeps at most `scene.people` tracks unless that is 0. The result's `rows` are frame, track,
left, top, width and height.

Example:
    >>> import mupeg_bench
    >>> from mupeg_baselines.hofmann.tracker import GRAPH_CUT_TRACKER
    >>> from mupeg_bench.clip import clip_scene
    >>> frames = mupeg_bench.load("open-mini", "gallery")[0]["video"]
    >>> found = GRAPH_CUT_TRACKER.run(clip_scene("clip", frames, fps=25, people=1))
    >>> set(found["rows"][:, 1].tolist())
    {1}
"""
