import numpy as np
import pytest

from mupeg_bench.masks.patch import NOBODY, crop_mask
from mupeg_builders.segmenters import sam2, sam2_model
from mupeg_builders.segmenters.registry import SegmenterChoice
from mupeg_eval.errors import InputError
from tests.factories import dense

SIZE = (200, 150)


@pytest.fixture
def sheets(monkeypatch):
    """A mock of the model that takes whatever is bright for a person. It keeps what it is shown."""
    shown = []

    def predict(sheet, tiles):
        shown.append(len(tiles))
        return np.stack([sheet[2::4, 2::4, 0] - np.float32(128)] * len(tiles))

    monkeypatch.setattr(sam2_model, "_predict", predict)
    monkeypatch.setattr(sam2, "check", lambda: None)
    return shown


def frame_with(*boxes):
    frame = np.zeros((*SIZE[::-1], 3), np.uint8)
    for left, top, width, height in boxes:
        frame[top : top + height, left : left + width] = 255
    return frame


def test_masks_come_back_where_people_are_and_frames_share_a_sheet(sheets):
    rng = np.random.default_rng(0)
    boxes = np.hstack([rng.integers(0, 70, (11, 2)), rng.integers(4, 80, (11, 2))])
    loose = boxes + np.array([-2, -2, 4, 4])
    found = sam2.masks_in_boxes(zip(map(frame_with, boxes), loose[:, None], strict=True))
    for box, (mask,) in zip(boxes, found, strict=True):
        assert np.abs(np.subtract(mask.box, box)).max() <= 1
    assert sheets == [8, 3]


@pytest.mark.parametrize("seed", range(4))
def test_no_pixel_is_in_two_masks_or_outside_its_box(sheets, seed):
    rng = np.random.default_rng(seed)
    boxes = np.hstack([rng.integers(0, 50, (4, 2)), rng.integers(20, 90, (4, 2))])
    (masks,) = sam2.masks_in_boxes([(frame_with((0, 0, *SIZE)), boxes)])
    found = np.array([dense(mask, SIZE) for mask in masks])
    allowed = np.array([frame_with(box)[..., 0] > 0 for box in boxes])
    assert not (found & ~allowed).any()
    assert np.array_equal(found.sum(axis=0), allowed.any(axis=0))


def test_empty_frames_and_boxes_outside_the_frame_keep_their_places(sheets):
    frame = frame_with((180, 10, 20, 60))
    boxes = [[-50, 0, 30, 30], [180, 10, 45, 60]]
    nobody, (outside, cut) = sam2.masks_in_boxes([(frame, []), (frame, boxes)])
    assert (nobody, outside.data.size, cut.box) == ([], 0, (180, 10, 20, 60))


def test_a_walkers_mask_may_grow_a_little_past_the_box_that_was_found(sheets):
    frame = frame_with((50, 20, 30, 100))
    headless = crop_mask(frame_with((50, 23, 30, 97))[..., 0] > 0)
    absent, whole = sam2.redrawn([frame, frame], [NOBODY, headless])
    assert not absent.data.size
    assert np.abs(np.subtract(whole.box, (50, 20, 30, 100))).max() <= 1


def test_it_says_how_long_it_will_take(sheets, monkeypatch, capsys):
    clock = iter([0, 12])
    monkeypatch.setattr(sam2, "perf_counter", lambda: next(clock))
    SegmenterChoice("sam2").announce(walks=60)
    assert "about 2.5 hours on cpu, for about 6,000 masks" in capsys.readouterr().err


def test_weights_are_refused(tmp_path):
    with pytest.raises(InputError, match="takes no --weights"):
        SegmenterChoice("sam2", tmp_path / "own.safetensors").check()
