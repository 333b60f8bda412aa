import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mupeg_bench.masks.patch import NOBODY
from mupeg_bench.media.drawing import Box, annotated, place_labels

IMAGE = np.zeros((360, 480, 3), np.uint8)
BOXES = st.builds(Box, st.integers(-20, 470), st.integers(-20, 350), st.just(30), st.just(80))


@given(st.lists(st.tuples(st.text("aë W", min_size=1, max_size=20), BOXES), max_size=10))
def test_labels_lie_in_the_picture_and_cover_no_other(labels):
    strips = place_labels(IMAGE, labels)
    covered = np.zeros(IMAGE.shape[:2], int)
    for left, top, width, height in strips:
        covered[top : top + height, left : left + width] += 1
    assert covered.max(initial=0) <= 1
    assert covered.sum() == sum(strip.width * strip.height for strip in strips)


def test_no_box_is_drawn_through_a_label():
    people = [(0, "ann", NOBODY, (100, 100, 40, 90)), (1, "bo", NOBODY, (110, 40, 40, 90))]
    alone, together = annotated(IMAGE, people[:1]), annotated(IMAGE, people)
    assert np.array_equal(alone[84:100, 100:120], together[84:100, 100:120])
    assert alone[84:100, 100:120].any()
