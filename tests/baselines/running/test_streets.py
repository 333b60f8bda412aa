"""Baselines on annotated scenes, whose size and frame rate are not the gallery's."""

import numpy as np
import pytest

import mupeg_bench
from mupeg_bench.masks.patch import crop_mask
from mupeg_eval import evaluate
from tests.builders.real_scenes.sequences import built, write_mot
from tests.factories import SUBJECTS, empty_set, figure_walk, mupeg, write_table, write_video


def write_sequence(folder, people, size, fps):
    """The people cross in turn, with a pause between them."""
    frames, rows = [], []
    for track, person in enumerate(people, 1):
        for frame, mask in zip(*figure_walk(person, 0, 40, size), strict=True):
            frames.append(frame)
            left, top, width, height = crop_mask(mask).box
            rows.append((len(frames), track, left + 1, top + 1, width, height))
        frames += [empty_set(size)] * 5
    write_video(folder / "take.mp4", np.array(frames), fps)
    write_mot(folder / "gt" / "gt.txt", rows)


@pytest.fixture(scope="module")
def editions(shared_lab, tmp_path_factory):
    """With a gallery of ann and bo, who each share a scene with a stranger; and with no gallery."""
    folder = tmp_path_factory.mktemp("real")
    write_sequence(folder / "yard", [0, 2], (192, 128), 15)
    write_sequence(folder / "hall", [3, 1], (144, 96), 30)
    gallery = [
        row | {name: shared_lab.folder / row[name] for name in ("video", "masks")}
        for row in shared_lab.rows
        if row["role"] == "gallery" and row["subject"] in SUBJECTS[:2]
    ]
    walks = write_table(folder / "walks.csv", gallery)
    named = built(folder, ["yard,1,ann", "hall,2,bo"], walks=walks)
    return named.folder, built(folder, ["yard", "hall"], "sequence", out="T").folder


def run(name, edition, out, *options):
    return mupeg("baseline", name, edition, "--out", out, "--workers", 1, *options)


@pytest.mark.parametrize("name", ["blob-gei", "blob-colour", "crowdgait"])
def test_a_baseline_finds_everyone_and_makes_a_true_claim(editions, tmp_path, name):
    assert run(name, editions[0], tmp_path).code == 0
    report = evaluate(tmp_path, edition=editions[0])
    assert (report.split, report.open_set.people) == ("street", 4)
    assert report.open_set.curve[-1][1] >= 0.5
    assert report.tracking.hota > 0.6


def test_each_track_has_its_own_scenes_rate(editions):
    tracks = mupeg_bench.windows(editions[0], view="crop", workers=1).tracks
    assert sorted(track.fps for track in tracks) == [15, 15, 30, 30]


def test_without_a_gallery_a_baseline_writes_its_tracks_alone(editions, tmp_path):
    assert run("blob-gei", editions[1], tmp_path / "run").code == 0
    assert not (tmp_path / "run" / "predictions.csv").exists()
    assert evaluate(tmp_path / "run", edition=editions[1]).tracking.hota > 0.7
    untracked = run("gei", editions[1], tmp_path / "gei")
    assert (untracked.code, "gei has no tracker" in untracked.err) == (2, True)
