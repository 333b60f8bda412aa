"""What the page knows of each scene."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mupeg_bench.editions.shard import StoredScene
from mupeg_eval.arrays import Floats, Ints
from mupeg_eval.metrics.windows import box_overlaps
from mupeg_eval.tracks import Roster, Tracks
from mupeg_eval.truth.people import Person, unnamed_stranger

PageScene = dict[str, Any]  # as the page's scripts read it
_KEY_FRAME_INTERVAL = 10


def page_scenes(
    scenes: Sequence[StoredScene], people: Sequence[Person], are_real: bool = False
) -> list[PageScene]:
    """These come from the shards, so a copy without labels, and so without `people`, has them."""
    anyone_enrolled = any(person.enrolled for person in people)
    labels = {(person.scene, person.track): _labels(person, anyone_enrolled) for person in people}
    page = [_page_scene(scene, labels) for scene in scenes]
    if are_real and people:
        sequence_of = {person.scene: person.walk.rpartition("/")[0] for person in people}
        for scene in page:
            scene["sequence"] = sequence_of[scene["id"]]
    return page


def _labels(person: Person, anyone_enrolled: bool) -> dict[str, object]:
    is_named = person.subject != unnamed_stranger(person.scene, person.track)
    is_marked = not person.enrolled and (is_named or anyone_enrolled)
    return {"subject": person.subject if is_named else None, "stranger": is_marked}


def _page_scene(scene: StoredScene, labels: dict[tuple[str, int], dict[str, object]]) -> PageScene:
    header = scene.header()
    rows = scene.tracks().astype(np.int64)
    frame, track_id, box = rows[:, 0], rows[:, 1], rows[:, 2:].astype(np.float64)
    # Rows go by track.
    starts, ends = (np.searchsorted(track_id, header.tracks, side) for side in ("left", "right"))
    return {
        "id": scene.id,
        "direction": header.direction,
        "scenario": header.scenario,
        "overlap": _mean_overlap_percent(frame, track_id, box),
        "frames": header.frames,
        "fps": header.fps,
        "size": [header.width, header.height],
        # A third of the way in, people who will cross are both in view and still apart.
        "poster": header.frames // 3 // _KEY_FRAME_INTERVAL * _KEY_FRAME_INTERVAL,
        "people": [
            {
                "track": track,
                **labels.get((scene.id, track), {"subject": None}),
                "boxes": flat_boxes(frame[start:end], box[start:end]),
            }
            for track, start, end in zip(header.tracks, starts, ends, strict=True)
        ],
    }


def _mean_overlap_percent(frame: Ints, track_id: Ints, box: Floats) -> int:
    scene = np.zeros(len(frame), np.int64)
    roster = Roster.of(scene, track_id)
    overlaps = box_overlaps(Tracks.ordered(roster, roster.index(scene, track_id), frame, box))
    return round(100 * float(overlaps.sum()) / max(len(overlaps), 1))


def flat_boxes(frame: Ints, box: Floats) -> list[int]:
    """Frame, left, top, width and height, box after box."""
    return list(np.column_stack([frame, box.round()]).astype(np.int64).ravel().tolist())
