"""Other tools read the exports, and their results come back with the right scores."""

import contextlib
import io
import json
import random

import cv2
import numpy as np
import pytest

import mupeg_bench
from mupeg_bench.editions.edition import open_edition
from mupeg_bench.media import mp4
from mupeg_eval import evaluate
from mupeg_eval.tables.reader import read_rows
from tests.factories import mupeg

NO_DETECTOR = "--no-detections"


def export(edition, to, out, *more):
    result = mupeg("export", edition, "--to", to, "--out", out, "--workers", 1, *more)
    assert result.code == 0, result.err
    return out


def test_mp4_files_hold_the_loaders_pixels(edition, tmp_path):
    out, scenes = export(edition, "mp4", tmp_path / "M"), mupeg_bench.load(edition, labels=True)
    item = scenes[3]
    assert (mp4.decode((out / f"{item['scene']}.mp4").read_bytes()) == item["video"]).all()
    names = {path.name for path in out.glob("[!.]*")}
    assert names == {
        "scenes.csv",
        *(f"{s}.mp4" for s in scenes.ids),
    }
    named = export(edition, "mp4", tmp_path / "L", "--labels") / "subjects.csv"
    rows = [row for _, row in read_rows(named, ["scene", "subject"])]
    assert [row["subject"] for row in rows if row["scene"] == item["scene"]] == item["subjects"]


def test_mot_has_the_frames_and_by_default_no_truth(edition, tmp_path):
    out, item = export(edition, "mot", tmp_path / "M", NO_DETECTOR), mupeg_bench.load(edition)[0]
    assert not [*out.rglob("gt.txt"), *out.rglob("det.txt"), *out.rglob("subjects*")]
    frames = sorted(out.glob(f"*/{item['scene']}/img1/*.jpg"))
    assert (frames[0].name, len(frames)) == ("000001.jpg", len(item["video"]))
    errors = np.abs(item["video"].astype(int) - cv2.imread(str(frames[20]))[..., ::-1])
    assert errors.mean(axis=(1, 2, 3)).argmin() == 20
    assert errors[20].mean() < 3


def test_trackeval_reads_mot_and_gives_our_scores(edition, tmp_path):
    import trackeval

    out = export(edition, "mot", tmp_path / "M", "--inputs", "boxes", NO_DETECTOR)
    rng = random.Random(0)
    name = open_edition(edition).name
    results = tmp_path / "trackers" / f"{name}-pair" / "own" / "data"
    results.mkdir(parents=True)
    for truth in out.glob("*/*/gt/gt.txt"):
        lines = [
            f"{frame:.0f},{track + 2 * (frame > 20):.0f},{left + rng.uniform(-2, 2):.2f},"
            f"{top},{width},{height},1,-1,-1,-1\n"
            for frame, track, left, top, width, height, *_ in np.loadtxt(truth, delimiter=",")
            if rng.random() > 0.1
        ]
        (results / f"{truth.parents[1].name}.txt").write_text("".join(lines))

    folders = {"GT_FOLDER": str(out), "TRACKERS_FOLDER": str(tmp_path / "trackers")}
    metrics = trackeval.metrics
    with contextlib.redirect_stdout(io.StringIO()):
        dataset = trackeval.datasets.MotChallenge2DBox(
            {**folders, "BENCHMARK": name, "SPLIT_TO_EVAL": "pair"}
        )
        scores, _ = trackeval.Evaluator({"PLOT_CURVES": False, "LOG_ON_ERROR": None}).evaluate(
            [dataset], [metrics.HOTA(), metrics.CLEAR(), metrics.Identity()]
        )
    theirs = scores["MotChallenge2DBox"]["own"]["COMBINED_SEQ"]["pedestrian"]
    expected = {
        "hota": theirs["HOTA"]["HOTA"].mean(),
        "idf1": theirs["Identity"]["IDF1"],
        "mota": theirs["CLEAR"]["MOTA"],
        "switches": theirs["CLEAR"]["IDSW"],
    }
    assert 0.2 < expected["hota"] < 0.9
    printed = mupeg("import", edition, "--tracks", results, "--out", tmp_path / "S", "--json").out
    for ours in (json.loads(printed)["tracking"], vars(evaluate(tmp_path / "S", edition).tracking)):
        assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_a_format_refuses_a_tier_that_it_cannot_hold(edition, tmp_path):
    result = mupeg("export", edition, "--to", "opengait", "--inputs", "video", "--out", tmp_path)
    assert (result.code, "Give --inputs masks" in result.err) == (2, True)
