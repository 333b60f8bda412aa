"""The tier `pose`, on scenes whose joints are known."""

from dataclasses import replace

import h5py
import numpy as np
import pytest

import mupeg_bench
from mupeg_bench.editions.edition import open_edition
from mupeg_bench.editions.scene_record import SceneRecord
from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.editions.shard_writer import write_scene
from mupeg_bench.hub.contest import withhold
from mupeg_eval.editions.manifest import Manifest, StoredFile, StoredSplit
from mupeg_eval.errors import InputError

SHARD = "shards/pair-000.h5"
WIDTH, HEIGHT = 64, 48
HIDDEN_FRAME, HIDDEN_JOINT = 12, 5


def two_people(length=40):
    """Track 3 stands in the middle throughout. Track 8 comes at frame 10, at the left edge."""
    rng = np.random.default_rng(0)
    boxes = {
        8: dict.fromkeys(range(10, length), (0, 4, 6, 40)),
        3: dict.fromkeys(range(length), (26, 4, 12, 40)),
    }
    joints = {
        track: {t: np.float32(box[:2] + rng.random((17, 2)) * box[2:]) for t, box in own.items()}
        for track, own in boxes.items()
    }
    joints[3][0][HIDDEN_JOINT] = joints[3][HIDDEN_FRAME][:] = np.nan
    frames = np.zeros((length, HEIGHT, WIDTH, 3), np.uint8)
    return SceneRecord(frames, length, (WIDTH, HEIGHT), 25.0, boxes, joints=joints)


def edition_of(record, folder):
    (folder / "shards").mkdir(parents=True)
    write_scene(folder / SHARD, "street", record)
    shards = [StoredFile.describe(folder, SHARD, ["street"])]
    split = StoredSplit("probe", False, record.length, "0" * 64, None, None, None, shards, [])
    Manifest("posed", {"name": "posed"}, 1, {"pair": split}).write(folder)
    return folder


def contest_copy(folder, tier, out):
    edition = open_edition(folder)
    replace(edition.manifest, splits={"pair": withhold(edition, "pair", tier, out)}).write(out)
    return out


@pytest.fixture
def posed(tmp_path):
    return edition_of(two_people(), tmp_path / "posed")


def test_seen_joints_come_back_and_the_rest_are_zeros(posed):
    scenes = mupeg_bench.load(posed, inputs="pose")
    item, given = scenes[0], two_people().joints
    assert sorted(item) == ["people", "pose", "present", "scene", "tracks", "video"]
    assert (item["tracks"].tolist(), item["pose"].shape) == ([3, 8], (2, 40, 17, 3))
    pose = scenes.scene(0).pose()
    np.testing.assert_array_equal(pose[8][20], np.column_stack([given[8][20], np.ones(17)]))
    assert np.flatnonzero(~pose[3][0].any(axis=1)).tolist() == [HIDDEN_JOINT]
    assert not pose[3][HIDDEN_FRAME].any()
    assert not pose[8][:10].any()
    assert item["present"].sum(axis=1).tolist() == [40, 30]


def test_each_tier_keeps_to_its_own(posed):
    for tier in ("video", "boxes"):
        scenes = mupeg_bench.load(posed, inputs=tier)
        assert "pose" not in scenes[0]
        with pytest.raises(InputError, match=f"Tier {tier} gets no pose"):
            scenes.scene(0).pose()
    with pytest.raises(InputError, match="Tier pose gets no boxes"):
        mupeg_bench.load(posed, inputs="pose").scene(0).boxes()
    with pytest.raises(InputError, match="finds no joints"):
        mupeg_bench.windows(posed, view="pose", tracks="crowdgait")


def test_an_edition_without_joints_says_so(tmp_path):
    folder = edition_of(replace(two_people(), joints=None), tmp_path / "plain")
    with pytest.raises(InputError, match="Split pair of posed has no joints"):
        mupeg_bench.load(folder, inputs="pose")


@pytest.mark.parametrize("length", [40, 620], ids=["short", "long"])
def test_windows_are_slices_of_the_scenes_poses(tmp_path, length):
    folder = edition_of(two_people(length), tmp_path / "posed")
    pose = mupeg_bench.load(folder, inputs="pose").scene(0).pose()
    items = list(mupeg_bench.windows(folder, view="pose", workers=1))
    assert len(items) == (length - 20) // 5 + (length - 30) // 5
    for item in items:
        frames = np.arange(item["start"], item["start"] + 25)
        np.testing.assert_array_equal(item["pose"], pose[item["track"]][frames])
        np.testing.assert_array_equal(
            item["in_view"], (frames != HIDDEN_FRAME) & (item["track"] == 3)
        )


@pytest.mark.parametrize("tier", ["video", "boxes"])
def test_a_contest_of_another_tier_has_no_joints(posed, tmp_path, tier):
    copy = contest_copy(posed, tier, tmp_path / "copy")
    with h5py.File(copy / SHARD) as shard:
        assert "joints" not in shard["street"]
    with pytest.raises(InputError, match=f"contest at tier {tier}"):
        mupeg_bench.load(copy, inputs="pose")


def test_a_contest_of_poses_has_no_boxes(posed, tmp_path):
    copy = contest_copy(posed, "pose", tmp_path / "copy")
    with h5py.File(copy / SHARD) as shard:
        assert sorted(shard["street"]) == ["joints", "mask_rows", "video"]
        assert not shard["street/mask_rows"][:, 2:].any()
    np.testing.assert_equal(*(mupeg_bench.load(at, inputs="pose")[0] for at in (copy, posed)))


def test_a_moved_joint_changes_the_digest(posed, tmp_path):
    moved = two_people()
    moved.joints[8][20][0, 0] += 0.01
    other = edition_of(moved, tmp_path / "moved")
    assert len({StoredScene(at / SHARD, "street").masks_digest() for at in (posed, other)}) == 2
