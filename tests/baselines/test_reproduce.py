from dataclasses import replace

from mupeg_baselines import boxes_only, gei
from mupeg_baselines.registry import BASELINES
from tests.factories import mupeg


def test_the_quick_baselines_reproduce_on_the_bundled_edition():
    result = mupeg("reproduce", "--workers", 1)
    assert result.code == 0
    assert "roughly" in result.err
    names = {line.split()[0] for line in result.out.splitlines()[2:]}
    assert names == {name for name in BASELINES if not name.startswith(("mupeg", "segmented"))}


def test_a_baseline_that_has_drifted_fails(monkeypatch):
    monkeypatch.setattr(gei, "BASELINE", replace(boxes_only.BASELINE, name="gei"))
    result = mupeg("reproduce", "gei", "--workers", 1)
    assert result.code == 1
    assert "DIFFERS" in result.out


def test_a_result_that_is_not_bundled_names_those_that_are():
    result = mupeg("reproduce", "segmented-gei")
    assert result.code == 2
    assert "gei on pair" in result.err
