"""DETR takes seconds a frame, so a stand-in finds the people. ByteTrack is the real one."""

import numpy as np
import pytest

from mupeg_baselines.running.run import run_baseline
from mupeg_bench.clip import clip_scene
from mupeg_bench.masks.patch import crop_mask
from mupeg_eval import evaluate

pytest.importorskip("trackers")
from mupeg_baselines import bytetrack


def dark_figures(frames, confidence, rows):
    """Whatever is dark in the first channel, and in the second, is a person."""
    assert (confidence, rows) == (0.9, 480)
    people = []
    for frame in frames:
        masks = {crop_mask(frame[..., channel] < 100).box for channel in (0, 1)}
        boxes = [(x, y, x + w, y + h, 0.95) for x, y, w, h in sorted(masks) if w]
        people.append(np.array(boxes, np.float32).reshape(-1, 5))
    return people


def test_people_who_cross_keep_their_tracks_through_empty_frames(monkeypatch):
    monkeypatch.setattr(bytetrack, "detr", dark_figures)
    video = np.full((44, 60, 100, 3), 200, np.uint8)
    for time in (*range(2, 10), *range(13, 40)):
        video[time, 5:35, 2 * time : 2 * time + 12, 0] = 0
        video[time, 20:55, 85 - 2 * time : 97 - 2 * time, 1] = 0
    rows = bytetrack.TRACKER.run(clip_scene("s", video, 25))["rows"]
    assert {(track, top) for _, track, _, top, _, _ in rows.tolist()} == {(1, 5), (2, 20)}
    assert rows[0].tolist() == [3, 1, 6, 5, 12, 30]  # a track is confirmed in its second frame
    nobody = bytetrack.TRACKER.run(clip_scene("s", video[:2], 25))["rows"]
    assert nobody.shape == (0, 6)


def test_its_boxes_get_masks_and_names(monkeypatch, edition, tmp_path):
    def one_figure(frames, **choices):
        return dark_figures([frame[..., [1, 1]] for frame in frames], **choices)

    monkeypatch.setattr(bytetrack, "detr", one_figure)
    monkeypatch.setenv("MUPEG_HOME", str(tmp_path / "home"))  # the cache cannot see a stand-in
    run_baseline("detr-bytetrack", edition, "original", tmp_path / "run", workers=1)
    report = evaluate(tmp_path / "run", edition=edition)
    assert (report.inputs, report.unanswered) == ("video", 0)
    assert report.tracking.hota > 0.7
    assert "COCO" in (tmp_path / "run" / "method.toml").read_text()
