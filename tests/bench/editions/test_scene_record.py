"""Scenes that no compositor made, such as a recording annotated with boxes."""

from dataclasses import replace

import numpy as np
import pytest

import mupeg_bench
from mupeg_bench.editions.scene_record import SceneMasks, SceneRecord
from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.editions.shard_writer import write_scene
from mupeg_bench.masks.patch import Patch
from mupeg_eval.digests import digest_of
from mupeg_eval.editions.manifest import Manifest, StoredFile, StoredSplit
from mupeg_eval.errors import InputError
from tests.factories import SIZE, figure_walk, mupeg

LENGTH = 36
TRACKS = {
    40: {frame: (frame, 4, 10, 30) for frame in range(LENGTH)},
    7: dict.fromkeys((9, 3, 4), (50, 20, 12, 40)),
}


def annotated(**changes):
    record = SceneRecord(figure_walk(0)[0], LENGTH, SIZE, 25.0, TRACKS, {"camera": "north"})
    return replace(record, **changes)


def for_each_box(make):
    return {track: {t: make(box) for t, box in boxes.items()} for track, boxes in TRACKS.items()}


def stored(record, folder):
    write_scene(folder / "scene.h5", "street", record)
    return StoredScene(folder / "scene.h5", "street")


@pytest.fixture
def recording(tmp_path):
    """An edition of one such scene, with its labels withheld."""
    folder, path = tmp_path / "recording", "shards/pair-000.h5"
    (folder / "shards").mkdir(parents=True)
    write_scene(folder / path, "street", annotated())
    masks_digest = digest_of([StoredScene(folder / path, "street").masks_digest()])
    shards = [StoredFile.describe(folder, path, ["street"])]
    split = StoredSplit("probe", False, LENGTH, "0" * 64, None, masks_digest, None, shards, [])
    Manifest("recording", {"name": "recording"}, 1, {"pair": split}).write(folder)
    return folder


def test_boxes_and_labels_come_back_without_masks_or_depth_order(tmp_path):
    scene = stored(annotated(), tmp_path)
    header = scene.header()
    assert (header.tracks, header.front_to_back) == ([7, 40], None)
    assert (header.labels, header.direction) == ({"camera": "north"}, "")
    assert scene.tracks()[:4, :2].tolist() == [[3, 7], [4, 7], [9, 7], [0, 40]]
    assert np.isnan(scene.visible()).all()
    assert scene.joints() is None
    with pytest.raises(InputError, match="street was annotated without masks"):
        scene.masks("visible")


def test_a_recording_serves_video_and_boxes_and_refuses_masks(recording):
    item = mupeg_bench.load(recording)[0]
    assert item["people"] == 2
    assert np.abs(item["video"].astype(int) - figure_walk(0)[0]).mean() < 2
    item = mupeg_bench.load(recording, inputs="boxes")[0]
    assert item["tracks"].tolist() == [7, 40]
    assert np.flatnonzero(item["present"][0]).tolist() == [3, 4, 9]
    assert item["boxes"][1, 5].tolist() == [5, 4, 10, 30]
    assert {item["track"] for item in mupeg_bench.windows(recording, view="crop", workers=1)} == {
        40
    }
    for ask in (
        lambda: mupeg_bench.load(recording, inputs="masks"),
        lambda: mupeg_bench.windows(recording),
    ):
        with pytest.raises(
            InputError, match=r"pair of recording .* without masks.* video or boxes"
        ):
            ask()


def test_a_recording_is_verified_drawn_and_exported(recording, tmp_path):
    assert mupeg("verify", recording).code == 0
    assert mupeg("show", recording, "street", "--out", tmp_path / "drawn").code == 0
    mupeg(
        "export",
        recording,
        "--to",
        "mot",
        "--no-detections",
        "--inputs",
        "boxes",
        "--out",
        tmp_path / "mot",
        "--workers",
        1,
    )
    (truth,) = tmp_path.glob("mot/*/street/gt/gt.txt")
    assert truth.read_text().startswith("4,7,51,21,12,40,1,1,-1.0")


def test_joints_and_annotated_visibility_come_back(tmp_path):
    rng = np.random.default_rng(0)
    joints = for_each_box(lambda _: rng.random((17, 3), np.float32))
    joints[7][4][5] = np.nan
    visibility = for_each_box(lambda box: box[2] / 20)
    scene = stored(annotated(joints=joints, visibility=visibility), tmp_path)
    np.testing.assert_equal(scene.joints(), joints)
    assert scene.visible().tolist() == [0.6] * 3 + [0.5] * LENGTH


def test_masks_need_no_depth_order(tmp_path):
    masks = for_each_box(lambda box: Patch(box[0], box[1], np.ones((box[3], box[2]), bool)))
    scene = stored(annotated(masks=SceneMasks(masks, masks)), tmp_path)
    assert scene.masks("visible")[7][9].box == TRACKS[7][9]
    assert (scene.visible() == 1).all()


_SPECKS = for_each_box(lambda _: Patch(0, 0, np.ones((1, 1), bool)))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tracks": {0: {0: (1, 1, 5, 5)}}}, "from 1"),
        ({"tracks": {1: {0: (-1, 1, 5, 5)}}}, "cut boxes to 96×64"),
        ({"tracks": {1: {LENGTH: (1, 1, 5, 5)}}}, "from 0 to 35"),
        ({"front_to_back": (7,)}, "depth order"),
        ({"masks": SceneMasks(_SPECKS, _SPECKS)}, "not cut to its box"),
        ({"joints": {7: {}}}, "joints in just the frames with a box"),
        ({"joints": for_each_box(lambda box: np.zeros((box[2], 2)))}, "one shape"),
        ({"visibility": for_each_box(lambda _: 50)}, "from 0 to 1"),
        ({"labels": {"fps": "high"}}, "cannot be called 'fps'"),
        ({"length": LENGTH + 1}, "has 36 frames"),
        ({"size": (97, 64)}, "even sides"),
        ({"size": (98, 64)}, "not a 98×64 RGB image"),
        ({"fps": 0}, "above 0"),
    ],
)
def test_a_record_that_cannot_be_right_is_refused(changes, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        stored(annotated(**changes), tmp_path)
    assert not any(tmp_path.iterdir())
