"""A tracker from stock parts, as the peer for real footage: DETR's people, linked by ByteTrack.

ByteTrack (Zhang et al., 2022) is that of the `trackers` package, with all of its defaults.
"""

from functools import partial

import numpy as np

from mupeg_baselines.baseline import Baseline
from mupeg_baselines.crowdgait.parts import CROWDGAIT_MASKS
from mupeg_baselines.detection.stock import detr, people_in_frames
from mupeg_bench.cache.steps import Arrays, Step
from mupeg_bench.extras import require
from mupeg_bench.scenes import Scene
from mupeg_bench.views.tracking import found_tracks, rows_by_frame

require("bytetrack", "trackers", "supervision")

from supervision import Detections  # noqa: E402
from trackers import ByteTrackTracker  # noqa: E402

_ROWS = 480
_MIN_CONFIDENCE = 0.9
_UNCONFIRMED = -1  # ByteTrack's id for a box that has no track yet. Its tracks count from 0.


def _detect(scene: Scene) -> Arrays:
    detector = partial(detr, confidence=_MIN_CONFIDENCE, rows=_ROWS)
    return {"people": np.column_stack(people_in_frames(detector, scene))}


def _track(scene: Scene, detections: Arrays) -> Arrays:
    """It follows whoever it sees, even in a split that says how many people there are."""
    tracker = ByteTrackTracker()
    rows = []
    for frame, people in enumerate(rows_by_frame(detections["people"], scene.shape[0])):
        tracked = tracker.update(Detections(people[:, 1:5], confidence=people[:, 5]))
        assert tracked.tracker_id is not None
        for track, (left, top, right, bottom) in zip(tracked.tracker_id, tracked.xyxy, strict=True):
            if track != _UNCONFIRMED:
                rows.append((frame, track + 1, left, top, right - left, bottom - top))
    return found_tracks(scene, rows)


_DETECTOR = Step("DETR's people at 480 rows", "video", _detect, training="COCO", runs_network=True)

TRACKER = Step("ByteTrack's tracks", "video", _track, needs=(_DETECTOR,), boxes_only=True)
"""DETR and ByteTrack. It finds boxes but no masks, and the camera may move.

Give it to `Baseline` as `tracker`, or to `mupeg_bench.windows` as `tracks` (where its name,
`"detr-bytetrack"`, does the same).
"""

_NAMER = CROWDGAIT_MASKS()
BASELINE = Baseline(
    "detr-bytetrack",
    _NAMER.recogniser,
    frames_a_second=0.9,
    tracker=TRACKER,
    tracks_gallery=False,
    training=_NAMER.training,
    tolerance=_NAMER.tolerance,
)
