import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mupeg_baselines.reconstruction import find_occlusions, gait_period, reconstruct
from mupeg_eval.errors import InputError


def stepping(period, frames=110):
    """Two legs that swing, one a little thicker so that the two steps differ."""
    swing = 14 * np.sin(2 * np.pi * np.arange(frames) / period)[:, None, None]
    rows, columns = np.indices((64, 44))
    reach = swing * np.maximum(rows - 32, 0) / 32
    legs = [
        (half - np.abs(columns - 22 - way * reach)).clip(0, 1) for way, half in [(1, 5), (-1, 4)]
    ]
    return (255 * np.maximum(*legs)).astype(np.uint8)


@given(st.floats(0.8, 1.6), st.sampled_from([25, 30, 60]))
def test_the_period_is_a_whole_cycle(seconds, fps):
    period = seconds * fps
    assert gait_period(stepping(period, 4 * fps), fps) == pytest.approx(period, abs=0.5)


def test_an_occlusion_is_widened_until_the_area_recovers():
    area = np.array([100, 100, 90, 100, 94, 70, 40, 80, 96, 100, 100, 100, 100])
    assert np.flatnonzero(find_occlusions(area[:, None, None])).tolist() == [4, 5, 6, 7]


@given(st.integers(0, 90), st.integers(1, 20), st.integers(24, 34))
def test_hidden_frames_come_from_another_cycle(start, length, period):
    true = stepping(period)
    hidden = true.copy()
    hidden[start : start + length, 20:] = 0
    mended = reconstruct(hidden)
    assert np.abs(mended.astype(int) - true).sum() < 0.1 * np.abs(hidden.astype(int) - true).sum()
    assert (hidden[start : start + length, 20:] == 0).all()


@pytest.mark.parametrize("silhouettes", [stepping(28), stepping(28)[:3], stepping(28) * 0])
def test_what_needs_or_allows_no_mending_is_unchanged(silhouettes):
    assert (reconstruct(silhouettes) == silhouettes).all()


def test_a_single_picture_is_refused():
    with pytest.raises(InputError, match="frames, height, width"):
        reconstruct(np.zeros((64, 44)))
