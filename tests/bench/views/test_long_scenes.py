"""Long scenes are worked through in stretches. Lower limits make a short edition pass for long."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import mupeg_bench
from mupeg_baselines.running.run import run_baseline
from mupeg_bench import stretches
from mupeg_bench.cache.steps import Step
from mupeg_bench.clip import clip_scene, read_clip
from mupeg_bench.masks.patch import crop_mask
from mupeg_bench.views import view
from mupeg_bench.views.long_tracking import in_stretches, masks_in_stretches
from mupeg_bench.views.stored_views import cut_scene, stored_tracks
from mupeg_bench.views.tracking import TrackedScene, found_tracks
from mupeg_bench.views.view import View, box_tracks, sections
from mupeg_eval import evaluate
from mupeg_eval.errors import InputError
from tests.factories import write_video


@pytest.fixture
def make_long(monkeypatch, tmp_path):
    def lower_limits():
        monkeypatch.setenv("MUPEG_HOME", str(tmp_path / "long"))
        monkeypatch.setattr(stretches, "MAX_SHORT_FRAMES", 10)
        monkeypatch.setattr(stretches, "_MAX_CORE_FRAMES", 15)
        monkeypatch.setattr(view, "MAX_SHORT_FRAMES", 30)
        monkeypatch.setattr(view, "_SECTION_FRAMES", 5)

    return lower_limits


@pytest.mark.parametrize(
    ("name", "cache"), [("crop", False), ("flow-crop", False), ("frames", False), ("frames", True)]
)
def test_windows_are_those_of_the_whole_scene(edition, make_long, name, cache):
    def items():
        dataset = mupeg_bench.windows(edition, "solo", name, partial=True, cache=cache, workers=1)
        return [dataset[index] for index in range(len(dataset))]

    whole = items()
    make_long()
    np.testing.assert_equal(items(), whole)


def track_colours(scene):
    """Each of three channels shows one person. Numbers differ from one stretch to the next."""
    order = np.random.default_rng(int(scene.video().sum()) % 1000).permutation(3) + 1
    masks = {track: {} for track in order.tolist()}
    for time, frame in enumerate(scene.frames()):
        for channel, own in enumerate(masks.values()):
            if (mask := crop_mask(frame[..., channel] > 127)).data.size:
                own[time] = mask
    rows = [(time, track, *own[time].box) for track, own in masks.items() for time in own]
    return found_tracks(scene, rows, masks)


def three_walkers(length):
    """Two cross each other again and again, and one stays for a while."""
    video = np.zeros((length, 24, 64, 3), np.uint8)
    for time, frame in enumerate(video):
        left = 2 * abs(time // 4 % 48 - 24)
        frame[2:18, left : left + 8, 0] = frame[6:22, 48 - left : 56 - left, 1] = 255
        frame[4:20, 30:36, 2] = 255 * (303 <= time < 500)
    return video


@pytest.mark.parametrize("working_height", [24, 12])
def test_tracks_and_masks_are_joined_across_stretches(monkeypatch, working_height):
    monkeypatch.setattr(stretches, "WORKING_HEIGHT", working_height)
    scene = clip_scene("s", three_walkers(700), 25)
    tracker = Step("colours", "video", in_stretches(track_colours))
    joined = TrackedScene.of(scene, tracker.run(scene))
    whole = TrackedScene.of(scene, track_colours(scene))

    def people(tracked):
        by_track = tracked.masks().values()
        return sorted([(t, mask.box, mask.data.sum()) for t, mask in it.items()] for it in by_track)

    assert people(joined) == people(whole)
    assert sorted(joined.boxes()[:, 2:].tolist()) == sorted(whole.boxes()[:, 2:].tolist())
    assert len(set(tracker.run(clip_scene("s", scene.video(), 25, 2))["rows"][:, 1])) == 2


def test_masks_along_given_boxes_leave_the_boxes_as_they_are(monkeypatch):
    def fill_boxes(scene, given):
        rows = given["rows"].tolist()
        masks = {t: crop_mask(np.ones((h, w), bool), x, y) for t, _, x, y, w, h in rows}
        return found_tracks(scene, rows, {9: masks})

    monkeypatch.setattr(stretches, "WORKING_HEIGHT", 10)
    scene = clip_scene("s", three_walkers(700), 25)
    given = found_tracks(scene, [(time, 9, 63, 3, 1, 21) for time in range(140, 650)])
    found = Step("", "video", lambda it: masks_in_stretches(fill_boxes)(it, given)).run(scene)
    assert np.array_equal(found["rows"], given["rows"])
    assert list(TrackedScene.of(scene, found).masks(300, 302)[9]) == [300, 301]


def stored(cut, scene, rows):
    found = found_tracks(scene, rows)
    arrays = Step("", "video", lambda it: cut_scene(cut, True, it, found)).run(scene)
    return list(stored_tracks("s", arrays))


def test_a_track_holds_only_its_own_windows_and_its_gaps():
    scene = clip_scene("s", np.zeros((2003, 8, 8, 3), np.uint8), 10)
    frames = {1: [*range(403, 420), *range(1500, 1520)], 2: [2002], 3: [0]}
    rows = [(time, track, 1, 1, 2, 2) for track, own in frames.items() for time in own]
    tracks = stored(box_tracks, scene, rows)
    assert [(it.first, len(it.samples), it.fps) for it in tracks] == [
        (380, 1160, 10),
        (1975, 28, 10),
        (0, 25, 10),
    ]
    for track in tracks:
        assert (track.first + np.flatnonzero(track.samples[:, 2])).tolist() == frames[track.track]
    assert [it.first for it in sections(tracks[0])] == [380, 1380]


def test_a_view_without_a_sample_for_each_frame_is_refused():
    def cut(scene):
        return [replace(it, samples=it.samples[:5]) for it in box_tracks(scene)]

    scene = clip_scene("s", np.zeros((700, 8, 8, 3), np.uint8), 10)
    with pytest.raises(InputError, match="one sample for each frame"):
        stored(View("five", "boxes", cut).cut, scene, [(3, 1, 1, 1, 2, 2)])


def test_a_long_recording_is_never_held_whole(tmp_path):
    write_video(tmp_path / "long.mp4", np.zeros((1500, 96, 128, 3), np.uint8))
    tracker = Step("nobody", "video", in_stretches(lambda scene: found_tracks(scene, [], {})))
    tracemalloc.start()
    scene, _ = read_clip(tmp_path / "long.mp4")
    found = tracker.run(scene)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (scene.shape, TrackedScene.of(scene, found).masks()) == ((1500, 96, 128), {})
    assert peak < 400 * 96 * 128 * 3


@pytest.mark.parametrize("name", ["colour", "blob-gei", "crowdgait", "one-frame"])
def test_a_baseline_scores_about_the_same_in_stretches(edition, make_long, tmp_path, name):
    def report(out):
        run_baseline(name, edition, "original", tmp_path / out, workers=1)
        return evaluate(tmp_path / out, edition=edition)

    whole = report("whole")
    make_long()
    joined = report("joined")
    assert joined.subject.accuracy >= whole.subject.accuracy - 0.15
    if whole.window:
        assert joined.window.accuracy >= whole.window.accuracy - 0.15
    if whole.tracking:
        assert joined.tracking.hota > whole.tracking.hota - 0.05
