"""A baseline behind a user's tracker is the user's method."""

import tomllib

import pytest

import mupeg_bench
from mupeg_bench.views.tracking import box_rows
from mupeg_eval import write_submission
from tests.factories import mupeg


@pytest.fixture
def run(edition, tmp_path):
    def baseline(*options):
        out = ["--out", tmp_path / "run", "--workers", 1]
        return mupeg("baseline", "boxes-only", edition, *out, *options)

    return baseline


def test_the_method_takes_a_name_and_a_link(edition, tmp_path, run):
    scenes = mupeg_bench.load(edition, inputs="boxes")
    boxes = {scene: scenes.scene(index).boxes() for index, scene in enumerate(scenes.ids)}
    rows = [row for scene in boxes for row in box_rows(scene, {"rows": boxes[scene]})]
    tracks = write_submission(tmp_path / "tracks", None, rows, training="COCO")
    name, link = 'My "tracker" + boxes', "https://example.org/code"
    assert run("--tracks", tracks, "--name", name, "--link", link).code == 0
    method = tomllib.loads((tmp_path / "run/method.toml").read_text("utf-8"))
    assert (method["name"], method["link"], method["inputs"]) == (name, link, "video")
    assert "baseline" not in method
    assert "too long" in run("--tracks", tracks, "--name", "x" * 81).err


@pytest.mark.parametrize("option", ["--name", "--link"])
def test_a_bundled_baseline_cannot_be_renamed(run, option):
    assert f"{option} is for your own tracker" in run(option, "mine").err
