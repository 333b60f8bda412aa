import math
import random
import shutil

import numpy as np
import pytest
from scipy import stats

from benchmarks.confidence.intervals import WORLDS, coverage, pairing_table
from mupeg_eval import InputError, compare, validate, write_submission
from mupeg_eval.editions import bundled_folder
from mupeg_eval.metrics.intervals import ClusterDesign, accuracy_interval
from mupeg_eval.scoring.validation import validate_by_running
from tests.evaluator.cases import GALLERY, Case, answer, person, side_by_side, write_edition

STRATUM = np.arange(80) % 2


def random_design(seed, sizes):
    rng = np.random.default_rng(seed)
    casts = [rng.choice(14, rng.choice(sizes), replace=False) for _ in range(80)]
    total = rng.integers(0, 9, len(casts))
    skill = rng.random(14)
    correct = rng.binomial(total, [skill[cast].mean() for cast in casts])
    scene = np.repeat(np.arange(len(casts)), [len(cast) for cast in casts])
    member = np.zeros((len(casts), 14))
    member[scene, np.concatenate(casts)] = 1
    found = ClusterDesign(scene, np.concatenate(casts), STRATUM)
    return found, member, correct.astype(float), total.astype(float)


@pytest.mark.parametrize("seed", range(5))
def test_pairs_get_the_interval_that_the_protocol_states(seed):
    design, member, correct, total = random_design(seed, [2])
    n, items, p = 14, total.sum(), correct.sum() / total.sum()
    r = correct - p * total
    p_of_kind = (np.bincount(STRATUM, correct) / np.bincount(STRATUM, total))[STRATUM]
    shared = max(it @ (member @ member.T > 0) @ it for it in (r, correct - p_of_kind * total))
    shared *= n * (n - 1) / ((n - 2) * (n - 3))
    variance, t = max(shared, r @ r) / items**2, stats.t.ppf(0.975, n - 1)
    low, high = accuracy_interval(design, correct, total)
    assert low < p < high
    for end in (low, high):  # Wilson's ends lie t of their own standard errors from p
        error = math.sqrt(end * (1 - end) * variance / (p * (1 - p)))
        assert abs(end - p) == pytest.approx(t * error)


@pytest.mark.parametrize("seed", range(5))
def test_crowds_get_the_variance_that_full_matrices_give(seed):
    design, member, correct, total = random_design(seed, [3, 4, 6])
    centre = np.eye(len(total)) - total[:, None] / total.sum()
    parts = [member * (total / member.sum(axis=1))[:, None], np.diag(np.sqrt(total))]
    expected = [[((m @ part) ** 2).sum() for m in (member.T @ centre, centre)] for part in parts]
    a, b = np.linalg.solve(expected, [(part.sum(axis=0) ** 2).sum() for part in parts])
    r = centre @ correct
    variance = max(a * ((r @ member) ** 2).sum() + (1 - 1.2 / 14**0.5) * b * (r @ r), r @ r)
    assert design.variance(correct, total)[0] == pytest.approx(variance)


@pytest.mark.parametrize(
    ("edition", "split"), [("iitkgp-v1", "pair"), ("iitkgp-v1", "original"), ("kth-v1", "crowd")]
)
def test_intervals_cover_the_true_value(edition, split):
    table = pairing_table(bundled_folder(edition) / "truth" / split)
    for share in coverage(table, WORLDS["70%"], trials=600).values():
        assert 0.91 < share < 0.985  # 600 trials leave a standard error of one point


def test_too_few_subjects_give_an_interval_that_claims_nothing(tmp_path):
    count = side_by_side(rows=[answer("a", "075"), answer("a", "076")]).score(tmp_path).subject
    assert (count.accuracy, count.low, count.high) == (1, 0, 1)


def test_more_windows_of_the_same_people_do_not_narrow_a_perfect_score():
    design = ClusterDesign(np.arange(20), np.arange(20), np.zeros(20, int))
    few, many = (accuracy_interval(design, np.full(20, n), np.full(20, n)) for n in (1.0, 50.0))
    assert few == many == (pytest.approx(20 / (20 + stats.t.ppf(0.975, 19) ** 2)), 1)


def singles(prefix, seed):
    walks = [(subject, f"{subject}-{take}") for subject in GALLERY for take in range(10)]
    random.Random(seed).shuffle(walks)
    return [person(f"{prefix}{i}", 1, subject, walk=it) for i, (subject, it) in enumerate(walks)]


def naming(people, failing_takes):
    def guess(it):
        return GALLERY[GALLERY.index(it["subject"]) - (int(it["walk"][-1]) < failing_takes)]

    return [answer(it["scene"], guess(it)) for it in people]


def test_compare_tells_a_large_lead_from_a_small_one(tmp_path):
    people = singles("s", 0)
    truth, rows = Case(people).write_truth(tmp_path), naming(people, 0)
    small = compare(rows, rows[1:], truth=truth).levels["subject"]
    assert (small.difference, small.distinct) == (1 / 80, False)
    large = compare(naming(people, 4), rows, truth=truth)
    assert large.levels["subject"].low < -0.4 < large.levels["subject"].high < 0
    assert large.verdict.startswith("B is better")


def test_methods_that_agree_everywhere_still_have_an_interval(tmp_path):
    people = singles("s", 0)
    rows = naming(people, 1)
    same = compare(rows, rows, truth=Case(people).write_truth(tmp_path)).levels["subject"]
    assert same.low < same.difference == 0 < same.high


@pytest.fixture
def validation(tmp_path):
    splits = {"original": singles("o", 1), "solo": singles("c", 2)}
    write_edition(tmp_path / "edition", {split: Case(it) for split, it in splits.items()})

    def submissions(solo_failures, inputs="video"):
        stated = {"edition": tmp_path / "edition", "inputs": inputs}
        return [
            write_submission(tmp_path / split, naming(splits[split], fails), split=split, **stated)
            for split, fails in (("original", 3), ("solo", solo_failures))
        ]

    return submissions


def test_validation_pairs_scenes_by_their_walk(tmp_path, validation):
    change = validate(*validation(3), tmp_path / "edition").levels["subject"]
    assert (change.difference, change.distinct) == (0, False)
    assert change.high < 0.05  # paired by scene order instead, it would be several times as wide


def test_validation_finds_harm(tmp_path, validation, mupeg):
    status, out, _ = mupeg("validate", *validation(6), "--edition", tmp_path / "edition")
    assert (status, "-30.0" in out, "Compositing lowers" in out) == (0, True, True)


def test_validation_refuses_masks_and_swapped_splits(tmp_path, validation, mupeg):
    with pytest.raises(InputError, match="same input"):
        validate(*validation(3, "masks"), tmp_path / "edition")
    with pytest.raises(InputError, match="original first"):
        validate(*validation(3)[::-1], tmp_path / "edition")
    status, _, error = mupeg("validate", "gei", "iitkgp-v1")
    assert (status, "same input" in error) == (2, True)


def test_validation_can_run_the_method_itself(tmp_path, validation):
    made = {path.name: path for path in validation(6)}
    result = validate_by_running(
        lambda split, out: shutil.copytree(made[split], out), str(tmp_path / "edition"), "video"
    )
    assert result.levels["subject"].difference == -0.3
