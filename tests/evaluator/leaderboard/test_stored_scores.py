"""Stored scores spare the baselines' scoring, and are never shown when they may be untrue."""

import json
import shutil
from dataclasses import replace

import pytest

from mupeg_eval import evaluate
from mupeg_eval.scoring.stored_scores import scores_path, stored_scores, write_scores


@pytest.fixture
def edition(project):
    project.enter("gei", 40, baseline=True)
    project.enter("colour", 39, baseline=True)
    project.enter("blobs", 20, tracks=True, baseline=True)
    return project.root / "toy-v1"


@pytest.fixture
def listed(mupeg):
    def run(*options):
        status, out, error = mupeg("leaderboard", "--json", *options)
        assert status == 0, error
        entries = json.loads(out)
        return {entry["name"] for entry in entries if entry.pop("stored")}, entries

    return run


def test_stored_boards_equal_fresh_ones_and_an_outsiders_board_is_scored(project, edition, listed):
    assert listed() == ({"gei", "colour", "blobs"}, listed("--fresh")[1])
    project.enter("outsider", 60)
    assert listed() == ({"blobs"}, listed("--fresh")[1])


def edit_a_score(edition):
    path = scores_path(edition)
    path.write_text(path.read_text().replace('"correct": 40', '"correct": 60'))


def swap_predictions(edition):
    entries = edition / "leaderboard/baselines/pair"
    shutil.copy(entries / "colour/predictions.csv.gz", entries / "gei")


def remove_the_leader(edition):
    shutil.rmtree(edition / "leaderboard/baselines/pair/gei")


def remove_the_true_boxes(edition):
    next(edition.glob("truth/pair/tracks.csv*")).unlink()


@pytest.mark.parametrize(
    "change", [edit_a_score, swap_predictions, remove_the_leader, remove_the_true_boxes]
)
def test_after_a_change_no_stored_score_is_used(project, edition, listed, change):
    mine = project.submission("mine")
    change(edition)
    stored, entries = listed()
    assert (stored, entries[0]["best_control"]["name"]) == (set(), "colour")
    report = evaluate(mine)
    assert (report.baselines, report.best_control) == ([], None)
    assert "--write-scores" in report.notes[-1]


def forge(edition):
    """Gives `gei` the score of `colour`, under a seal that is in order."""
    stored = stored_scores(edition, "pair")
    gei, colour = stored.results["gei"], stored.results["colour"]
    stored.results["gei"] = replace(gei, report=replace(colour.report, name="gei"))
    write_scores(edition, {"pair": stored})


def test_another_clones_scores_are_never_read(project, edition, listed, tmp_path):
    honest = listed()
    forge(shutil.copytree(project.root, tmp_path / "clone") / "toy-v1")
    assert listed("--root", tmp_path / "clone") == honest


def test_the_page_and_the_check_of_a_request_score_every_entry(project, edition, listed, tmp_path):
    honest = listed("--fresh")
    forge(edition)
    assert listed("--added-since", project.root) == honest
    assert listed("--html", tmp_path / "site") == honest
