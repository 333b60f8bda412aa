import cv2
import numpy as np
import pytest

from mupeg_bench.views.flow import SIDE, UNIT, optical_flow


def texture(height, width, seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("scale", [2, 4, 6])
def test_two_movers_get_their_own_flow_and_the_rest_none(scale):
    frames = np.stack([texture(SIDE * scale, 80 * scale, 0)] * 2)
    for time, frame in enumerate(frames):
        for left in (10 + time, 60 - 2 * time):
            columns = slice(left * scale, (left + 12) * scale)
            frame[20 * scale : 44 * scale, columns] = texture(24 * scale, 12 * scale, 1)
    rightwards, downwards = optical_flow(frames)[0] * UNIT
    assert np.median(rightwards[24:40, 13:19]) == pytest.approx(1, abs=0.1)
    assert np.median(rightwards[24:40, 63:69]) == pytest.approx(-2, abs=0.1)
    assert np.median(downwards[24:40, 13:19]) == pytest.approx(0, abs=0.1)
    assert not rightwards[:, 30:50].any()


def test_noise_in_a_still_picture_is_no_flow():
    noisy = np.random.default_rng(0).normal(texture(240, 320, 0) / 8 + 100, 2, (4, 240, 320, 3))
    assert not optical_flow(noisy.astype(np.uint8)).any()


@pytest.mark.parametrize("size", [(30, 40), (241, 3), (251, 333), (300, 1700)])
def test_frames_of_any_shape_have_maps(size):
    maps = optical_flow([texture(*size, seed) for seed in range(2)])
    assert maps.shape == (2, 2, SIDE, max(1, round(SIDE * size[1] / size[0])))
    assert maps[0].any()
