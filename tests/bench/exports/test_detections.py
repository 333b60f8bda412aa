"""The MOT export's public detections come from a detector, and from the frames alone."""

import sys

import numpy as np
import pytest

import mupeg_bench
from mupeg_baselines.detection.people import DETECTOR
from mupeg_bench import extras
from mupeg_bench.clip import clip_scene
from mupeg_eval.tracks import iou
from tests.factories import mupeg


def export(edition, out, *more):
    options = ["--split", "gallery", "--out", out, "--workers", 1]
    return mupeg("export", edition, "--to", "mot", *options, *more)


def test_detections_are_those_of_the_frames_alone_and_fit_the_truth(tmp_path):
    result = export("open-mini", tmp_path, "--inputs", "boxes")
    assert "training: open-v1" in result.err
    item = mupeg_bench.load("open-mini", "gallery")[0]
    folder = tmp_path / "open-mini-gallery" / item["scene"]
    written = np.loadtxt(folder / "det/det.txt", delimiter=",")
    found = DETECTOR.run(clip_scene("clip", item["video"], fps=25))["detections"]
    assert written[:, [0, 2, 3, 4, 5, 6]] == pytest.approx(found + np.repeat([1, 0], 3), abs=0.006)
    assert (written[:, [1, 7, 8, 9]] == -1).all()
    assert 0 < written[:, 6].min() <= written[:, 6].max() <= 1

    truth = {row[0]: row[2:6] for row in np.loadtxt(folder / "gt/gt.txt", delimiter=",")}
    sure = written[written[:, 6] > 0.5]
    assert len(sure) > 0.8 * len(truth)
    assert iou(sure[:, 2:6], np.array([truth[frame] for frame in sure[:, 0]])).mean() > 0.85


def test_without_torch_the_export_says_what_it_lacks(edition, tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    for module in ("mupeg_baselines.detection", "mupeg_baselines.detection.people"):
        monkeypatch.delitem(sys.modules, module)
    result = export(edition, tmp_path / "plain")
    assert (result.code, "no det.txt" in result.err, "[torch]" in result.err) == (0, True, True)
    assert [*tmp_path.rglob("000001.jpg")]
    assert not [*tmp_path.rglob("det")]
    result = export(edition, tmp_path / "asked", "--detections")
    assert (result.code, "[torch]" in result.err) == (2, True)
    assert not (tmp_path / "asked").exists()


def test_another_format_refuses_the_option(edition, tmp_path):
    result = mupeg("export", edition, "--to", "mp4", "--detections", "--out", tmp_path)
    assert (result.code, "goes with --to mot" in result.err) == (2, True)
