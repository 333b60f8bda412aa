"""Splits with strangers: the DIR, and everything that shows it."""

import json
import math
import random
from itertools import product

import numpy as np
import pytest

from benchmarks.confidence import open_set as simulation
from mupeg_eval import InputError, Report, compare, evaluate, identify
from mupeg_eval.truth import read_truth, write_truth
from tests.evaluator.cases import GALLERY, answer, as_dicts, counts, open_case, person, walk

SEEDS = range(10)


def claimed(case):
    """A row for each enrolled person."""
    return [
        answer(row["scene"], row["subject"], row["track"], score=1)
        for row in case.people
        if row["enrolled"]
    ]


def literal_counts(case, rows, percent, among=lambda person: True):
    """Every threshold is tried, as the protocol words it."""
    claims = {}
    for row in rows:
        key = row["scene"], row["subject"]
        claims[key] = max(row["score"], claims.get(key, -math.inf))
    people = {(row["scene"], row["subject"]): row for row in case.people}
    best = 0
    for threshold in set(claims.values()):
        accepted = [key for key, score in claims.items() if score >= threshold]
        if sum(key not in people for key in accepted) <= len(people) * percent // 100:
            best = max(best, sum(key in people and among(people[key]) for key in accepted))
    total = sum(row["enrolled"] and among(row) for row in case.people)
    return {"correct": best, "total": total}


def test_the_worked_example_gets_its_counts(real_data):
    example = real_data.parent / "examples" / "open-set"
    expected = json.loads((example / "expected.json").read_text())
    found = counts(evaluate(example / "submission", truth=example / "truth").to_dict())
    del found["open_set"]["curve"]
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_slices_and_curve_equal_a_literal_reading(tmp_path, seed):
    case = open_case(seed)
    report = case.score(tmp_path)
    found = counts(report.to_dict())
    for percent in (1, 10):
        level = f"dir_{percent}"
        assert found["open_set"][level] == literal_counts(case, case.rows, percent)
        in_view = literal_counts(case, case.rows, percent, lambda row: row["view"] == "90")
        assert found["view"]["90"][level] == in_view
        on_curve = max(share for rate, share in report.open_set.curve if rate <= percent / 100)
        assert on_curve == getattr(report.open_set, level).accuracy
    assert found["subject"] is found["group"] is found["view"]["90"]["subject"] is None
    assert found["direction"] == {"same": {"subject": None, "group": None}}
    assert Report.from_dict(json.loads(report.render("json"))) == report


@pytest.mark.parametrize("seed", SEEDS)
def test_the_truth_scores_100(tmp_path, seed):
    case = open_case(seed)
    case.rows = claimed(case)
    report = case.score(tmp_path)
    shares = report.open_set.dir_1, report.open_set.dir_10, report.located
    assert [count.accuracy for count in shares] == [1, 1, 1]
    assert not report.cautions


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rising_function_of_the_scores_changes_nothing(tmp_path, seed):
    case = open_case(seed)
    before = case.score(tmp_path)
    case.rows = [row | {"score": math.exp(3 * row["score"]) - 50} for row in reversed(case.rows)]
    assert case.score(tmp_path) == before


def test_naming_everyone_scores_chance(tmp_path):
    case, rng = open_case(0), random.Random(0)
    truth = case.write_truth(tmp_path)
    everyone = list(product(sorted({row["scene"] for row in case.people}), GALLERY))
    reports = [
        evaluate([answer(*claim, score=rng.random()) for claim in everyone], truth=truth)
        for _ in range(100)
    ]
    mean = np.mean([report.open_set.dir_1.accuracy for report in reports])
    assert mean == pytest.approx(reports[0].chance, rel=0.35)
    assert sum(report.main_score.beats(report.chance) for report in reports) <= 5
    level = evaluate([answer(*claim, score=1) for claim in everyone], truth=truth)
    assert level.open_set.dir_10.correct == 0
    assert "one score" in level.cautions[1]


@pytest.mark.parametrize("seed", SEEDS)
def test_copying_tracks_under_every_name_does_no_better_than_chance(tmp_path, seed):
    case, rng = open_case(seed), random.Random(seed)
    case.inputs = "video"
    copies = list(enumerate(GALLERY))
    case.own = [
        (scene, frame, 10 * track + copy, *box)
        for scene, frame, track, *box in case.boxes
        for copy, _ in copies
    ]
    case.rows = [
        answer(row["scene"], subject, 10 * row["track"] + copy, score=rng.random())
        for row in case.people
        for copy, subject in copies
    ]
    report = case.score(tmp_path)
    assert not report.open_set.dir_1.beats(report.chance)
    assert not report.located.beats(1 / len(GALLERY))


def test_copies_of_a_methods_rows_change_no_dir(tmp_path):
    case = open_case(0)
    before = case.score(tmp_path).open_set
    case.rows += [row | {"track": None, "score": row["score"] - 1} for row in case.rows]
    assert case.score(tmp_path).open_set == before


@pytest.fixture
def with_stranger(tmp_path):
    people = [person("a", 1, "075", enrolled=True), person("a", 2, "passer-by", enrolled=False)]
    boxes = walk("a", 1, range(30)) + walk("a", 2, range(30), left=100)
    write_truth(tmp_path, GALLERY, people, boxes)
    return tmp_path, boxes


def test_only_tracking_counts_strangers_and_windows_make_no_claims(with_stranger):
    truth, boxes = with_stranger
    rows = [answer("a", "075", 1, start) for start in (0, 5)]
    report = evaluate(rows, truth=truth, tracks=as_dicts(boxes[:30]))
    assert (report.window.correct, report.window.total, report.located.total) == (2, 2, 1)
    assert (report.open_set.dir_10.correct, report.tracking.mota) == (0, 0.5)
    assert any("make no claims" in note for note in report.notes)


def test_embeddings_give_scores_that_turn_strangers_away(tmp_path):
    case, rng = open_case(0), np.random.default_rng(0)
    centres = {row["subject"]: rng.normal(size=32) for row in case.people}
    probes = [centres[row["subject"]] + 0.1 * rng.normal(size=32) for row in case.people]
    gallery = [{"subject": subject} for subject in GALLERY]
    answers = identify(case.people, gallery, probes, [centres[subject] for subject in GALLERY])
    report = evaluate(answers, truth=case.write_truth(tmp_path), inputs="boxes")
    assert report.open_set.dir_1.accuracy == 1
    assert report.retrieval.rank1 == report.located


def test_a_scene_row_needs_a_score_and_the_refusal_tells_no_size(with_stranger):
    with pytest.raises(InputError, match="needs a score") as refusal:
        evaluate([answer("a", subject) for subject in GALLERY], truth=with_stranger[0])
    assert "2 people" not in str(refusal.value)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("normal,0", "normal,1", "not in gallery.csv"),
        ("normal,1", "normal,0", "marks as a stranger"),
        ("normal,0", "normal,no", "Write 1, or 0"),
    ],
)
def test_a_wrong_mark_is_refused(with_stranger, old, new, cause):
    table = with_stranger[0] / "people.csv"
    table.write_text(table.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        evaluate([answer("a", "075", score=1)], truth=table.parent)


def test_the_digest_covers_strangers_and_views_only_where_they_occur(tmp_path):
    def digest(**more):
        write_truth(tmp_path, GALLERY, [person("a", 1, "075"), person("a", 2, "x", **more)], None)
        return read_truth(tmp_path).digest

    assert digest() == digest(enrolled=1, view="")
    assert len({digest(), digest(enrolled=0), digest(view="0"), digest(view="90")}) == 4


def test_a_split_of_strangers_alone_scores_tracks(tmp_path):
    boxes = walk("a", 1, range(30))
    write_truth(tmp_path, [], [person("a", 1, "x", enrolled=0)], boxes)
    report = evaluate([], truth=tmp_path, tracks=as_dicts(boxes))
    assert (report.tracking.hota, report.open_set, report.cautions) == (1, None, [])
    with pytest.raises(InputError, match="no gallery"):
        evaluate([answer("a", "075", score=1)], truth=tmp_path)


def test_a_gallery_so_small_that_naming_everyone_wins_is_flagged(tmp_path):
    people = [person(f"s{n}", 1, "075" if n else "x", enrolled=n > 0) for n in range(10)]
    write_truth(tmp_path, ["075"], people, None)
    report = evaluate([answer(f"s{n}", "075", score=1) for n in range(10)], truth=tmp_path)
    assert report.open_set.dir_10.accuracy == 1
    assert "naming everyone wins the DIR at 10%" in report.cautions[0]


def test_compare_uses_both_dirs(tmp_path):
    case = open_case(0)
    truth = case.write_truth(tmp_path)
    comparison = compare(claimed(case), case.rows, truth=truth, inputs="boxes")
    assert list(comparison.levels) == ["dir_1", "dir_10", "located"]
    assert comparison.levels["dir_1"].b == case.score(tmp_path).open_set.dir_1
    assert comparison.verdict.startswith("A is better by DIR at 1%.")
    assert "cannot be told apart" in compare(case.rows, case.rows, truth=truth).verdict


@pytest.mark.parametrize("style", ["terminal", "markdown", "latex"])
def test_the_command_prints_and_plots_the_dir(tmp_path, mupeg, style):
    case = open_case(0)
    run, truth = case.write_submission(tmp_path / "run"), case.write_truth(tmp_path / "truth")
    plot = tmp_path / "dir.svg"
    code, out, _ = mupeg("evaluate", run, "--truth", truth, "--format", style, "--plot", plot)
    assert code == 0
    assert f"{100 * evaluate(run, truth=truth).open_set.dir_10.accuracy:.1f}" in out
    assert "False alarms" in plot.read_text()


def test_intervals_cover_the_true_value_in_simulation():
    rng = np.random.default_rng(0)
    truth = simulation.make_truth(simulation.LAYOUTS[1], rng)
    shares = simulation.coverage(truth, simulation.WORLDS["recurring"], 400, rng)
    covered = [share for name, share in shares.items() if not name.startswith("true")]
    assert covered == pytest.approx([0.95] * 4, abs=0.035)
