"""The export to OpenGait in each of its forms, and the way back. OpenGait itself is not run."""

import csv
import json
import pickle
import shutil
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mupeg_bench
from mupeg_bench.compositing.joints import mirrored_joints
from mupeg_bench.exports.opengait.sequences import sequences_of
from mupeg_eval import evaluate, identify
from tests.bench.test_pose import HIDDEN_FRAME, WIDTH, edition_of, two_people
from tests.factories import mupeg

BOTH = "--split", "pair", "--split", "crowd"
MODEL = """
data_cfg: {dataset_name: CASIA-B, dataset_root: elsewhere, data_in_use: [false, true]}
evaluator_cfg: {restore_hint: 0, sampler: {batch_size: 16, sample_type: all_ordered}}
model_cfg: {model: Mine, Head: {class_num: 74}}
trainer_cfg: {total_iter: 600}
"""


def export(edition, out, *more):
    result = mupeg("export", edition, "--to", "opengait", "--out", out, "--workers", 1, *more)
    assert result.code == 0, result.err
    return out


def run_script(export, *options):
    """Run the export's run.py in a stand-in for OpenGait. Returns what that was configured with."""
    clone = export.parent / "OpenGait"
    (clone / "opengait/evaluation").mkdir(parents=True, exist_ok=True)
    (clone / "opengait/evaluation/evaluator.py").touch()
    shutil.copyfile(Path(__file__).with_name("opengait_stand_in.py"), clone / "opengait/main.py")
    (clone / "model.yaml").write_text(MODEL)
    command = [sys.executable, export / "run.py", "--local-rank=0", "--cfgs", "model.yaml"]
    subprocess.run([*command, *options], cwd=clone, check=True, capture_output=True)
    return json.loads((clone / "seen.json").read_text())


def embed(export):
    run_script(export, "--phase", "test", "--checkpoint", "weights.pt")
    return export / "embeddings.npz"


def write_results(edition, folder, splits):
    """The true boxes as a tracker's files, under other ids."""
    folder.mkdir()
    for split in splits:
        scenes = mupeg_bench.load(edition, split, "boxes")
        for index, scene in enumerate(scenes.ids):
            rows = scenes.scene(index).boxes() + np.array([1, 40, 1, 1, 0, 0])
            np.savetxt(folder / f"{scene}.txt", rows, "%d", ",")
    return folder


@pytest.fixture(scope="module")
def windowed(edition, tmp_path_factory):
    """Two splits with their windows, moved since they were exported, and embedded."""
    folder = tmp_path_factory.mktemp("windowed")
    out = export(edition, folder / "first", *BOTH, "--windows").rename(folder / "moved")
    embed(out)
    return out


def test_there_and_back(edition, tmp_path):
    out = export(edition, tmp_path / "O")
    partition = json.loads((out / "partition.json").read_text())
    assert sorted(partition["TEST_SET"]) == sorted(path.name for path in (out / "data").iterdir())
    paths = [
        path
        for label in partition["TEST_SET"]
        for path in sorted((out / "data" / label).glob("*/*/*.pkl"))
    ]
    assert b"_core" not in paths[0].read_bytes()[:200]  # which older NumPy lacks
    sequences = [pickle.loads(path.read_bytes()) for path in paths]
    assert {(frames.dtype.name, frames.shape[1:], frames.max()) for frames in sequences} == {
        ("uint8", (64, 64), 255)
    }
    assert not any(frames[..., :10].any() or frames[..., -10:].any() for frames in sequences)
    items = [
        dict(zip(("subject", "scene", "track"), path.parts[-4:-1], strict=True)) for path in paths
    ]
    probe = np.isin([item["scene"] for item in items], mupeg_bench.load(edition).ids)
    assert {item["subject"] for item in np.array(items)[probe]} == {"_probe"}

    means = np.stack([frames.mean(axis=0).ravel() for frames in sequences])
    answers = identify(np.array(items)[probe], np.array(items)[~probe], means[probe], means[~probe])
    expected = evaluate(answers, edition, inputs="masks").to_dict()
    assert expected["direction"]["opposite"]["group"]["accuracy"] == 1
    np.save(tmp_path / "e.npy", means)
    given = ["--embeddings", tmp_path / "e.npy", "--index", out / "index.csv", "--inputs", "masks"]
    printed = mupeg("import", edition, *given, "--out", tmp_path / "S", "--json").out
    assert json.loads(printed) == expected


def test_sequences_face_left_and_keep_their_frame_numbers(edition, windowed):
    numbers = json.loads((windowed / "frames.json").read_text())
    assert len(numbers) == len([*windowed.rglob("*.pkl")])
    dataset = mupeg_bench.windows(edition, workers=1)
    for track, positions in zip(dataset.tracks, dataset.positions(), strict=True):
        starts = [dataset[position]["start"] for position in positions]
        folder = windowed / "data/_probe" / track.scene
        names = {str(track.track): 0, **{f"{track.track}-{start}": start for start in starts}}
        assert {path.name for path in folder.glob(f"{track.track}*")} == set(names)
        for name, start in names.items():
            frames = numbers[f"{track.scene}/{name}"]
            saved = pickle.loads((folder / name / f"{name}.pkl").read_bytes())
            # The view faces right.
            np.testing.assert_array_equal(saved[..., 10:-10], track.samples[frames][..., ::-1])
            assert "-" not in name or start <= min(frames) <= max(frames) < start + 25


@pytest.mark.parametrize("split", ["pair", "crowd"])
def test_each_split_comes_back_from_one_run_with_its_windows(edition, windowed, tmp_path, split):
    saved = windowed / "embeddings.npz"
    np.save(tmp_path / "e.npy", np.load(saved)["embeddings"])
    reports = [
        json.loads(
            mupeg(
                "import", edition, "--split", split, *given, "--out", tmp_path / "S", "--json"
            ).out
        )
        for given in (
            ["--embeddings", saved],
            ["--embeddings", tmp_path / "e.npy", "--index", windowed / "index.csv"],
        )
    ]
    assert reports[0] == reports[1]
    assert reports[0]["inputs"] == "masks"
    with (tmp_path / "S/predictions.csv").open() as file:
        answered = {(row["scene"], row["track"], row["start"]) for row in csv.DictReader(file)}
    items = mupeg_bench.windows(edition, split, workers=1)
    scored = {(item["scene"], str(item["track"]), str(item["start"])) for item in items}
    assert {key for key in answered if key[2]} == scored
    assert reports[0]["subject"]["accuracy"] > reports[0]["chance"]


def test_no_name_or_order_tells_who_a_probe_is(edition, windowed):
    with (windowed / "index.csv").open() as file:
        rows = list(csv.DictReader(file))
    probes = [row for row in rows if row["split"] != "gallery"]
    assert [row["scene"] for row in probes] == sorted(row["scene"] for row in probes)
    assert {path.name for path in windowed.glob("data/_probe/*")} == {r["scene"] for r in probes}
    assert list(rows[0]) == ["scene", "track", "split", "start", "tier"]


def test_a_tracker_and_a_silhouette_model_enter_at_tier_video(edition, tmp_path):
    results = write_results(edition, tmp_path / "results", ["pair", "crowd"])
    out = export(edition, tmp_path / "O", *BOTH, "--tracks", results, "--windows")
    assert min(int(path.name.split("-")[0]) for path in out.glob("data/_probe/*/*")) > 40
    given = ["import", edition, "--embeddings", embed(out), "--out", tmp_path / "S"]
    assert "Give --tracks" in mupeg(*given).err
    assert "belong to crowd, not to pair" in mupeg(*given, "--tracks", out / "tracks/crowd").err
    for split in ("crowd", "pair"):
        own = ["--split", split, "--tracks", out / "tracks" / split, "--training", "COCO"]
        assert mupeg(*given, *own).code == 0
        report = evaluate(tmp_path / "S", edition)
        assert (report.inputs, report.split, report.tracking.hota) == ("video", split, 1)
        assert report.unanswered == 0
    method = tomllib.loads((tmp_path / "S/method.toml").read_text())
    assert method["training"] == "COCO; open-v1"  # the network that found the masks
    exported = tomllib.loads((out / "tracks/pair/method.toml").read_text())
    assert exported["training"] == "own tracker: not declared; open-v1"


def test_true_masks_cannot_be_imported_at_tier_video(edition, windowed, tmp_path):
    results = write_results(edition, tmp_path / "results", ["pair"])
    given = [
        "import",
        edition,
        "--embeddings",
        windowed / "embeddings.npz",
        "--out",
        tmp_path / "S",
    ]
    for claim in (["--inputs", "video"], ["--tracks", results]):
        result = mupeg(*given, *claim)
        assert (result.code, "an export at tier masks" in result.err) == (2, True)


def test_a_wrong_split_says_which_the_scenes_belong_to(edition, windowed, tmp_path):
    out = ["--out", tmp_path / "S"]
    saved = ["--embeddings", windowed / "embeddings.npz"]
    error = mupeg("import", edition, *saved, "--split", "solo", *out).err
    assert "belong to crowd and pair, not to solo" in error
    tracks = ["--tracks", write_results(edition, tmp_path / "results", ["crowd"])]
    for command in (["import", edition], ["export", edition, "--to", "opengait"]):
        assert (
            "belong to crowd, not to pair. Give --split crowd" in mupeg(*command, *tracks, *out).err
        )
    np.save(tmp_path / "d.npy", np.ones((2, 2)))
    distances = ["--distances", tmp_path / "d.npy", "--index", windowed / "index.csv"]
    assert "belong to crowd" in mupeg("import", edition, *distances, *out).err
    assert not (tmp_path / "S").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--inputs", "pose"], "is at tier video"),
        (["--split", "gallery"], "--tracks is for probes"),
        (BOTH, "no tracks in crowd"),
    ],
)
def test_tracks_that_do_not_fit_the_export_are_refused(edition, tmp_path, options, cause):
    tracks = ["--tracks", write_results(edition, tmp_path / "results", ["pair"])]
    result = mupeg(
        "export", edition, "--to", "opengait", *tracks, *options, "--out", tmp_path / "O"
    )
    assert (result.code, cause in result.err) == (2, True)


def test_a_walk_and_its_mirror_image_give_the_same_poses(tmp_path):
    record = two_people()
    rightward = {
        frame: pose + np.float32([frame / 2, 0]) for frame, pose in record.joints[3].items()
    }
    leftward = {frame: mirrored_joints(pose, WIDTH) for frame, pose in rightward.items()}
    exported = []
    for name, walk in (("right", rightward), ("left", leftward)):
        folder = edition_of(replace(record, joints=record.joints | {3: walk}), tmp_path / name)
        dataset = mupeg_bench.windows(folder, "pair", "pose", workers=1)
        _, sequence, poses = next(sequences_of(dataset, with_windows=False))
        assert HIDDEN_FRAME not in sequence.frames
        exported.append(poses)
    np.testing.assert_allclose(*exported, atol=1e-4)
    assert (poses.shape[1:], poses.dtype) == ((17, 3), np.float32)
    assert poses[-1, :, 0].mean() < poses[1, :, 0].mean()
    assert (poses[0] == 0).all(axis=1).sum() == 1  # the hidden joint


def test_the_script_fits_a_models_configuration_to_the_export(windowed, tmp_path):
    out = tmp_path / "O"
    shutil.copytree(windowed, out, ignore=shutil.ignore_patterns("*.pkl", "*.npz"))
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        run_script(out, "--phase", "train")
    assert b"nobody to train on" in refusal.value.stderr
    (out / "partition.json").write_text('{"TRAIN_SET": ["a", "b", "c"], "TEST_SET": []}')
    trained = run_script(out, "--phase", "train")
    assert trained["model_cfg"] == {"model": "Mine", "Head": {"class_num": 3}}
    assert trained["evaluator_cfg"]["restore_hint"] == 600
    assert trained["data_cfg"]["dataset_name"] == "own-footage"  # so CASIA-B's weights are kept

    pretrained = json.loads((windowed.parent / "OpenGait/seen.json").read_text())
    assert pretrained["model_cfg"]["Head"] == {"class_num": 74}
    assert pretrained["evaluator_cfg"]["restore_hint"] == "weights.pt"
    assert pretrained["evaluator_cfg"]["sampler"] == {"batch_size": 1, "sample_type": "all_ordered"}
    assert pretrained["data_cfg"]["data_in_use"] is None
