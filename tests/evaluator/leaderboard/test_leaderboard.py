import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from mupeg_eval import InputError, evaluate, identify, write_submission
from mupeg_eval.editions import bundled_editions, bundled_root
from mupeg_eval.leaderboard.boards import score_baselines, score_boards
from mupeg_eval.leaderboard.entries import check_only_additions, folder_name
from mupeg_eval.leaderboard.submit import submit
from mupeg_eval.scoring.stored_scores import scores_path, stored_scores
from tests.evaluator.cases import GALLERY, random_case, write_edition


@pytest.mark.parametrize("edition", bundled_editions())
def test_shipped_scores_are_those_of_the_shipped_entries(edition):
    for split, fresh in score_baselines(bundled_root(), edition).items():
        text = json.dumps(fresh.to_dict())
        expected = json.loads(text, parse_float=lambda it: pytest.approx(float(it), abs=1e-9))
        stored = stored_scores(bundled_root() / edition, split)
        assert (stored and stored.to_dict()) == expected, "run `mupeg leaderboard --write-scores`"


def test_an_entry_scores_as_the_submission_that_it_came_from(project, tmp_path):
    case = random_case(5)
    write_edition(project.root / "toy-v1", {"crowd": case}, built=False)
    stated = {"name": "mine", "edition": "toy-v1", "training": "none", "link": "paper.pdf"}
    source = case.write_submission(tmp_path / "run", split="crowd", **stated)
    folder, report = submit(source)
    assert report == evaluate(source) == score_boards(project.root)[0].recognisers[0].report
    names = sorted(path.name for path in folder.iterdir())
    assert names == ["method.toml", "predictions.csv.gz", "tracks.csv.gz"]


def test_an_entry_keeps_its_retrieval_scores_unless_its_ranking_is_large(project, monkeypatch):
    people = project.case.people
    distances = np.random.default_rng(0).random((len(people), 2 * len(GALLERY)))
    answers = identify(people, [{"subject": name} for name in 2 * GALLERY], distances=distances)
    stated = {"edition": "toy-v1", "inputs": "masks", "training": "none", "link": "paper.pdf"}
    run = write_submission("run", answers, name="mine", **stated)
    assert evaluate(submit(run)[0]).retrieval.map == evaluate(run).retrieval.map
    monkeypatch.setattr("mupeg_eval.leaderboard.submit._LARGEST_RANKING", distances.size - 1)
    folder, report = submit(run, overwrite=True)
    assert (evaluate(folder).retrieval, "too large" in report.notes[-1]) == (None, True)


def test_boards_rank_within_a_tier_and_mark_who_is_level_with_the_leader(project, mupeg):
    for name, answered in [("far", 20), ("best", 60), ("close", 59), ("twin", 59)]:
        project.enter(name, answered, training="COCO" if name == "far" else "toy-v1")
    project.enter("tracker", 0, tracks=True)
    project.enter("system", 40, tracks=True)
    listed = json.loads(mupeg("leaderboard", "--json")[1])
    assert [(it["inputs"], it["name"], it["rank"], it["level_with_leader"]) for it in listed] == [
        ("video", "system", 1, False),
        ("video", "tracker", 2, True),
        ("masks", "best", 1, False),
        ("masks", "close", 2, True),
        ("masks", "twin", 2, True),
        ("masks", "far", 4, False),
    ]
    assert [it["name"] for it in listed if it["outside_data"]] == ["far"]
    assert listed[-1]["report"]["group"]["correct"] == 20
    assert mupeg("leaderboard", "--split", "pairs")[0] == 2


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"digest": "0" * 64}, "digest"),
        ({"training": None, "link": None}, "training .* link"),
        ({"edition": "../toy-v1"}, "no edition called"),
        ({"split": "../truth/pair"}, "no truth for split"),
    ],
)
def test_a_bad_entry_is_refused_and_nothing_is_written(project, method, message):
    with pytest.raises(InputError, match=message):
        project.enter("mine", **method)
    assert not (project.root / "toy-v1" / "leaderboard").exists()


def test_an_entry_is_replaced_only_on_request(project, mupeg):
    folder = project.enter("My method", tracks=True)
    again = project.submission("my_METHOD", 10)
    status, _, error = mupeg("submit", again)
    assert (status, "--replace" in error, evaluate(folder).group.correct) == (2, True, 60)
    assert mupeg("submit", again, "--replace")[0] == 0
    assert (evaluate(folder).group.correct, evaluate(folder).tracking) == (10, None)


def test_an_outside_entry_cannot_pass_as_a_baseline(project):
    project.enter("gei", baseline=True)
    for name in ("GEI", "mine (baseline)"):
        with pytest.raises(InputError, match="belongs to the bundled baselines"):
            project.enter(name)
    folder, _ = submit(project.submission("mine", baseline=True))
    assert [it.entry.baseline for it in score_boards(project.root)[0].recognisers] == [True, False]
    with (folder / "method.toml").open("a") as stream:
        stream.write("baseline = true\n")
    with pytest.raises(InputError, match="does not go with"):
        score_boards(project.root)


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [("method.toml", "accuracy = 1.0\n", "no scores"), ("scores.json", "{}", "does not belong")],
)
def test_an_entry_that_states_a_score_is_refused(project, file, line, message):
    with (project.enter("mine") / file).open("a") as stream:
        stream.write(line)
    with pytest.raises(InputError, match=message):
        score_boards(project.root)


def test_entries_are_refused_once_the_truth_has_changed(project):
    project.enter("mine")
    people = [{**it, "scenario": "other"} for it in project.case.people]
    replace(project.case, people=people).write_truth(project.root / "toy-v1/truth/pair")
    with pytest.raises(InputError, match="digest"):
        score_boards(project.root)


def test_only_new_outside_entries_pass_as_additions(project, tmp_path):
    theirs = project.enter("theirs")
    earlier = shutil.copytree(project.root, tmp_path / "earlier")
    project.enter("mine")
    check_only_additions(project.root, earlier)
    shutil.copy(project.enter("other", tracks=True) / "tracks.csv.gz", theirs)
    (theirs / "predictions.csv.gz").unlink()
    project.enter("gei", baseline=True)
    with pytest.raises(InputError) as refusal:
        check_only_additions(project.root, earlier)
    for part in ("theirs/tracks", "theirs/predictions", "baselines/pair/gei", "baseline-scores"):
        assert part in str(refusal.value)


def test_the_scores_file_can_be_regenerated(project, mupeg):
    project.enter("gei", 30, baseline=True)
    path = scores_path(project.root / "toy-v1")
    written = path.read_bytes()
    for damaged in ("[]", "<<<<<<< a merge conflict"):
        path.write_text(damaged)
        assert mupeg("leaderboard", "--write-scores")[0] == 0
        assert path.read_bytes() == written


def test_any_name_gives_a_plain_folder_of_its_own():
    names = ["../../x", "x", "x+", "x++", "歩容", "步态", "CON", "-rf", "y" * 80, "y" * 79]
    folders = [folder_name(name) for name in names]
    assert len(set(folders)) == len(names)
    assert all(it.replace("-", "").isalnum() and it.isascii() and it[0] != "-" for it in folders)
    assert "con" not in folders
