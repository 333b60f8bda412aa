"""Boards of a split with strangers, and the tracking figures on boards and in comparisons."""

import json

import pytest

from mupeg_eval import InputError, compare, write_submission
from mupeg_eval.leaderboard.submit import submit
from tests.evaluator.cases import answer, open_case, write_edition


def test_an_open_board_ranks_by_dir_at_1_and_then_at_10(project, mupeg):
    case = open_case(0)
    digest = write_edition(project.root / "toy-v1", {"open": case}, built=False)["open"]
    true = [answer(p["scene"], p["subject"], score=2) for p in case.people if p["enrolled"]]
    named = {(row["scene"], row["subject"]) for row in true}
    false = [answer(f"s{n}", "075", score=1) for n in range(9) if (f"s{n}", "075") not in named]
    unsure = [row | {"score": 0} for row in true[50:]]
    entries = {"third": true[:50], "first": true[:51], "second": true[:50] + false + unsure}
    stated = {"inputs": "video", "edition": "toy-v1", "training": "none", "link": "paper.pdf"}
    for name, rows in entries.items():
        run = write_submission(name, rows, name=name, split="open", digest=digest, **stated)
        submit(run, project.root)

    board = json.loads(mupeg("leaderboard", "--root", project.root, "--json")[1])
    assert [(entry["name"], entry["rank"], entry["level_with_leader"]) for entry in board] == [
        ("first", 1, False),
        ("second", 2, True),
        ("third", 3, True),
    ]
    code, text, _ = mupeg("leaderboard", "--root", project.root)
    assert (code, "DIR at 10%" in text, "unanswered" in text) == (0, True, False)


def test_entries_with_tracks_alone_are_compared(project):
    whole, half = project.submission("whole", tracks=True), project.submission("half", 0, True)
    comparison = compare(whole, half)
    assert (comparison.levels, comparison.verdict) == ({}, "A is better by HOTA.")
    assert comparison.to_dict()["tracking"]["hota"]["a"] == pytest.approx(1)
    assert "AssA" in str(comparison)
    with pytest.raises(InputError, match="no score in common"):
        compare(project.submission("rows"), half)
