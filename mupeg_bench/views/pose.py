"""Each person's 17 COCO joints, in the picture's own pixels."""

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.scenes import Scene
from mupeg_bench.views.in_view import body_in_view
from mupeg_bench.views.view import FRAME_FACTS, TrackView, View


def _facts(pose: NDArray[np.float32], present: NDArray[np.bool_], width: int) -> NDArray[np.void]:
    """Boxes and `in_view` follow from the joints that are given, so they tell nothing more."""
    facts = np.zeros(len(pose), FRAME_FACTS)
    facts["present"] = present
    seen = pose[..., 2].any(axis=1)
    if seen.any():
        points = np.where(pose[seen, :, 2:] > 0, np.floor(pose[seen, :, :2]), np.nan)
        corner = np.nanmin(points, axis=1)
        size = np.nanmax(points, axis=1) - corner + 1
        facts["box"][seen] = np.hstack([corner, size])
        centre = corner[:, 0] + size[:, 0] / 2
        facts["in_view"][seen] = body_in_view(centre, size[:, 1].max(), width)
    return facts


def _cut(scene: Scene) -> list[TrackView]:
    given = scene.annotations()
    people = zip(given["tracks"].tolist(), given["pose"], given["present"], strict=True)
    return [
        TrackView(scene.id, track, pose, _facts(pose, present, scene.shape[2]))
        for track, pose, present in people
    ]


POSE = View("pose", "pose", _cut)
