"""`mupeg table`: its figures, its marks, and its formats."""

import csv
import io
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from mupeg_eval import (
    InputError,
    cite,
    compare,
    evaluate,
    identify,
    results_table,
    write_submission,
)
from tests.evaluator.cases import AWKWARD_NAME, GALLERY, open_case, write_edition

HOSTILE_NAMES = [
    "[1] 5% & $x^2$ #~_{",
    r"\input{/etc/passwd}\end{table}",
    "*Müller--Łódź β 歩容 😀",
    "w" * 80,
]


def marks(table, score):
    return {row["method"]: row["mark"] for row in table.records() if row["score"] == score}


def test_figures_are_those_of_evaluate_and_marks_those_of_compare(project):
    answered = {"best": 60, "close": 59, "far": 20}
    runs = [project.submission(name, scenes) for name, scenes in answered.items()]
    table = results_table(runs)
    records = {(row["method"], row["score"]): row for row in table.records()}
    for run in runs:
        report = evaluate(run)
        for score in ("subject", "group"):
            count, row = getattr(report, score), records[report.name, score]
            shares = [100 * share for share in (count.accuracy, count.low, count.high)]
            assert [row["value"], row["low"], row["high"]] == pytest.approx(shares, abs=1e-4)
            assert (row["mark"] is None) == compare(runs[0], run).levels[score].distinct
    assert marks(table, "subject") == {
        "best": "best",
        "close": "level",
        "far": None,
        "chance": None,
    }
    assert records["chance", "group"]["value"] == pytest.approx(100 * report.group_chance, abs=1e-4)


def test_tiers_are_never_ranked_against_one_another(project):
    runs = [
        project.submission("oracle", 60, inputs="boxes"),
        project.submission("weak", 10),
        project.submission("weaker", 9),
    ]
    table = results_table(runs, scores="subject")
    expected = {"weak": "best", "weaker": "level", "oracle": None, "chance": None}
    assert list(marks(table, "subject").items()) == list(expected.items())
    for style in ("terminal", "markdown", "latex"):
        text = " ".join(table.render(style).split())
        assert ("not comparable" in text, "an oracle" in text) == (True, True)


def test_runs_of_one_name_share_a_row_and_a_shared_recording_keeps_its_mark(project):
    write_edition(project.root / "zoo-v1", {"pair": project.case}, built=False)
    (project.root / "zoo-v1/recipe.toml").write_text("seed = 1\n[about]\nshared_recording = true")
    project.enter("gei", 30, baseline=True)
    runs = [project.submission("mine"), project.submission("mine", 40, edition="zoo-v1")]
    table = results_table([*runs, "GEI"], scores="group")
    lines = table.render("markdown").splitlines()
    rows = {cells[1]: cells[3:5] for line in lines[2:7] if (cells := cells_of(line))}
    assert rows["method"] == ["group (toy-v1, pair)", "group (zoo-v1†, pair)"]
    assert [cell.split()[0] for cell in rows["mine"]] == ["**100.0**", "66.7"]
    assert [cell.split()[0] for cell in rows["gei (baseline)"]] == ["50.0", "-"]
    assert r"zoo-v1$\dagger$" in table.render("latex")
    assert all(row["shared_recording"] == (row["edition"] == "zoo-v1") for row in table.records())
    assert "mine leaves 20 of the 60 scenes of zoo-v1 pair unanswered" in "\n".join(lines)


def cells_of(line):
    return [cell.strip() for cell in line.split("|")]


def test_two_runs_of_one_name_on_one_split_are_both_shown(project):
    table = results_table([project.submission("mine", 30), project.submission("mine", 60)])
    assert sorted(marks(table, "group").values(), key=str) == [None, None, "best"]


def test_an_open_split_has_the_dir_and_its_curve(tmp_path):
    case = open_case(0)
    write_edition(tmp_path / "toy", {"pair": case})
    whole = case.write_submission(tmp_path / "whole", name="whole")
    case.rows = case.rows[:40]
    part = case.write_submission(tmp_path / "part", name="part")
    table = results_table([whole, part], editions=tmp_path / "toy")
    assert {row["score"] for row in table.records()} == {"dir_1", "dir_10"}
    assert marks(table, "dir_10") == {"whole": "best", "part": None, "chance": None}
    assert table.records()[0]["correct"] == evaluate(whole, tmp_path / "toy").main_score.correct
    (plot,) = table.plot(tmp_path / "dir.svg")
    assert {"whole", "part"} <= set(ElementTree.parse(plot).getroot().itertext())


def test_trackers_on_motchallenge_truth_have_tracking_scores_and_no_chance(tmp_path, mupeg):
    rows = [f"{frame},1,100,50,40,100,1,1,1\n" for frame in range(1, 31)]
    for file, kept in {
        "street/gt/gt.txt": 30,
        "whole/street.txt": 30,
        "half/street.txt": 15,
    }.items():
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text("".join(rows[:kept]))
    runs = [tmp_path / "whole", tmp_path / "half"]
    records = json.loads(mupeg("table", *runs, "--truth", tmp_path / "street", "--json")[1])
    mota = [(row["value"], row["mark"]) for row in records if row["score"] == "mota"]
    assert mota == [(100, "best"), (50, None)]
    assert [row["score"] for row in records[::2]] == ["hota", "idf1", "mota"]
    assert "tested for HOTA" in results_table(runs, truth=tmp_path / "street").render("latex")


def test_retrieval_among_galleries_of_other_sizes_marks_no_best(project):
    people, stated = project.case.people, {"edition": "toy-v1", "inputs": "masks"}
    runs = []
    for name, sign, copies in [("right", -1, 1), ("wrong", 1, 1), ("longer", 1, 2)]:
        walks = GALLERY * copies
        distances = [[sign * (row["subject"] == walk) for walk in walks] for row in people]
        answers = identify(people, [{"subject": walk} for walk in walks], distances=distances)
        runs.append(write_submission(name, answers, name=name, **stated))
    assert marks(results_table(runs[:2], scores="rank-1"), "rank1")["right"] == "best"
    mixed = results_table(runs, scores="mAP")
    assert (any(marks(mixed, "map").values()), "8 to 16" in str(mixed)) == (False, True)


def test_names_stay_text_in_markdown_and_csv(project):
    table = results_table([project.submission(AWKWARD_NAME), project.submission('=1+1,"x')])
    assert r"&lt;b&gt;=1+1\|x\_y" in table.render("markdown")
    rows = list(csv.DictReader(io.StringIO(table.render("csv"))))
    assert [row["method"] for row in rows[:2]] == [AWKWARD_NAME, "'=1+1,\"x"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
def test_the_latex_and_the_references_compile_and_fit_the_page(project, tmp_path):
    runs = [project.submission(name, 60 - 9 * at, True) for at, name in enumerate(HOSTILE_NAMES)]
    results_table(runs, scores=["subject", "scenario", "behind", "mota", "switches"]).save("t.tex")
    (tmp_path / "cited.bib").write_text(cite("toy-v1"))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\textwidth=16cm\begin{document}\input{t}"
        r"\nocite{*}\bibliographystyle{plain}\bibliography{cited}\end{document}"
    )
    for command in (["pdflatex", "-halt-on-error", "paper"], ["bibtex", "paper"]):
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout
        assert not any(word in done.stdout for word in ("Overfull", "Warning--", "passwd"))


def test_the_command_writes_each_file_and_keeps_one_that_was_edited(project, mupeg, tmp_path):
    project.enter("gei", 30, baseline=True)
    command = ["table", project.submission("mine"), "--baseline", "all", "--out", "t.tex"]
    assert mupeg(*command, "--out", "t.csv", "--plot", "p.svg")[0] == 0
    assert {"mine", "gei (baseline)"} <= set(ElementTree.parse("p.svg").getroot().itertext())
    assert (tmp_path / "t.csv").read_text().startswith("method,kind,tier,edition,split,score")
    (tmp_path / "t.tex").write_text("mine")
    assert (mupeg(*command)[0], (tmp_path / "t.tex").read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"baselines": "gie"}, "no entry of a baseline 'gie'.*Choose from gei"),
        ({"scores": "speed"}, "no score 'speed'"),
        ({"scores": "hota"}, "none of the runs has the score hota"),
        ({"splits": "pairs"}, "no split 'pairs'"),
    ],
)
def test_a_table_that_cannot_be_made_is_refused_with_the_cause(project, options, cause):
    with pytest.raises(InputError, match=cause):
        results_table(project.enter("gei", baseline=True), **options)


def test_compare_takes_a_baseline_by_name_unless_a_file_has_that_name(project, tmp_path):
    entry, mine = project.enter("gei", 30, baseline=True), project.submission("mine")
    assert compare(mine, "gei").levels == compare(mine, entry).levels
    assert compare("gei", mine).a == "gei (baseline)"
    shutil.copytree(mine, tmp_path / "gei")
    assert compare(mine, "gei").levels["subject"].difference == 0


def test_commands_find_this_machines_build_of_the_edition_that_a_run_states(
    tmp_path, monkeypatch, mupeg
):
    monkeypatch.setenv("MUPEG_HOME", str(tmp_path))
    case, edition = open_case(0, scenes=9), tmp_path / "editions" / "lab"
    write_edition(edition, {"pair": case}, name="lab")
    run = case.write_submission(tmp_path / "run", edition=edition)
    for command in (["table", run], ["evaluate", run], ["compare", run, run]):
        assert mupeg(*command, "--json")[:2] == mupeg(*command, "--json", "--edition", edition)[:2]
        assert mupeg(*command)[0] == 0
