"""Every Python block of the manual runs, unless it is marked with the reason why not."""

import csv
import tomllib
from pathlib import Path

import pytest

import mupeg_bench
from mupeg_bench.editions.edition import open_edition
from mupeg_bench.media.recordings import read_frames
from mupeg_builders.build import build
from tests.docs.pages import NAMES, code

EVALUATE = "docs/how-to/evaluate.md"
EXPORT = "docs/how-to/export.md"
FORMAT = "docs/reference/format.md"
LOAD = "docs/how-to/load.md"
SIMULATOR = "docs/reference/simulator.md"
WITH_OWN_TEST = {"docs/tutorial.md", EVALUATE, EXPORT, FORMAT, LOAD, SIMULATOR}


def run(page):
    """Run a page's blocks in one session, and return the names that they define."""
    names = {}
    for block in code(page, "python"):
        exec(compile(block, page, "exec"), names)
    return names


@pytest.mark.parametrize(
    "page", [page for page in NAMES if code(page, "python") and page not in WITH_OWN_TEST]
)
def test_a_pages_examples_print_a_result(page, capsys):
    run(page)
    assert capsys.readouterr().out.strip()


def test_the_loading_examples():
    names = run(LOAD)
    assert len(names["batch"]["scene"]) == 4
    assert names["silhouettes"].shape == (32, 25, 64, 44)
    assert len(names["triplets"]["subject"]) == 8
    assert names["boxes"][0]["track"] == names["probes"][0]["track"]
    assert names["mixed"]["masks"].shape[:3] == (2, 2, 25)
    assert names["fresh"]["silhouette"].shape == (2, 4, 30, 64, 44)


def test_the_scoring_examples():
    names = run(EVALUATE)
    assert names["report"].subject.accuracy == 2 / 8  # two of eight subjects, named everywhere
    assert Path("run/predictions.csv").is_file()
    assert len(names["answers"].tracks) == 64


def test_the_hugging_face_example():
    names = run(EXPORT)
    assert names["frames"].shape == (25, 120, 160, 3)
    assert names["first_person"].any()


def test_the_simulator_example():
    assert run(SIMULATOR)["walk"].backdrop.shape == (240, 320, 3)


def test_plain_h5py_reads_a_shard(spare_edition, monkeypatch):
    monkeypatch.chdir(spare_edition)
    found = run(FORMAT)["masks"]
    scene = open_edition(spare_edition).scenes("pair")[0]
    expected = {
        (frame, track): mask
        for track, masks in scene.masks("visible").items()
        for frame, mask in masks.items()
    }
    assert set(found) == set(expected)
    assert all((found[key] == mask.data).all() for key, mask in expected.items())
    assert len(list(read_frames(Path("scene.mp4")))) == scene.header().frames


def test_the_example_recipe_builds(lab, tmp_path):
    (text,) = code("docs/reference/footage.md", "toml")
    recipe = tomllib.loads(text)
    recipe["options"]["fps"] = 25  # as the lab films
    build(recipe, walks=lab.table, out=tmp_path / "E", workers=1)
    assert [item["people"] for item in mupeg_bench.load(tmp_path / "E", "trio")] == [3] * 16


def test_the_example_table_takes_gallery_and_probes_from_different_files():
    tables = code("docs/how-to/own-footage.md", "csv")
    walks = [walk for table in tables for walk in csv.DictReader(table.splitlines())]
    gallery = {walk["video"] for walk in walks if walk["role"] == "gallery"}
    probes = {walk["video"] for walk in walks if walk["role"] == "probe"}
    assert gallery
    assert probes
    assert gallery.isdisjoint(probes)
