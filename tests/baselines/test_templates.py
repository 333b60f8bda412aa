import numpy as np
import pytest

import mupeg_bench
from mupeg_baselines.run import run_baseline
from mupeg_baselines.templates import mean_templates
from mupeg_bench.views.view import FRAME_FACTS, TrackView
from mupeg_eval import evaluate
from mupeg_eval.errors import InputError


def test_a_window_is_answered_from_its_own_frames():
    facts = np.zeros(60, FRAME_FACTS)
    facts["present"][:50], facts["in_view"][:30] = True, True
    track = TrackView("s", 1, np.arange(60, dtype=np.uint8)[:, None], facts)
    templates = mean_templates(track, np.array([0, 20, 35]))
    assert templates.ravel().tolist() == [14.5, 12, 24.5, 42]


@pytest.mark.parametrize("name", ["gei", "colour"])
def test_distinct_figures_are_told_apart_in_every_window(edition, tmp_path, name):
    run_baseline(name, edition, "original", tmp_path, workers=1)
    report = evaluate(tmp_path, edition=edition, split="original")
    assert report.subject.correct == report.located.correct == 8
    assert report.overlap[0].correct == len(mupeg_bench.windows(edition, "original"))


def test_the_video_baseline_finds_its_own_tracks(tmp_path):
    run_baseline("segmented-gei", "open-mini", "original", tmp_path, workers=1)
    report = evaluate(tmp_path, edition="open-mini", split="original")
    assert report.tracking.hota > 0.85
    assert report.located.accuracy > 0.5
    with pytest.raises(InputError, match="one person"):
        run_baseline("segmented-gei", "open-mini", "pair", tmp_path, workers=1)
