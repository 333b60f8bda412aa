import numpy as np
import pytest

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.places.framing import draw_framing, pixels_tall
from mupeg_builders.simulator.places.place import POOLS, nth_place
from mupeg_builders.simulator.rendering.rays import box_corners, pack
from mupeg_builders.simulator.world.floor import Polygon
from mupeg_eval.errors import InputError

NUMBERS = range(12)


@pytest.fixture(scope="module")
def pools():
    return {pool: [nth_place(pool, number) for number in NUMBERS] for pool in POOLS}


@pytest.fixture(scope="module")
def places(pools):
    return [place for pool in pools.values() for place in pool]


def test_a_cleared_place_lacks_only_the_things_to_walk_behind():
    usual, cleared = nth_place("dev", 1), nth_place("dev", 1, cleared=True)
    assert usual.floor.obstacles
    assert not cleared.floor.obstacles
    assert len(cleared.solids) < len(usual.solids)
    assert (cleared.camera, cleared.blur) == (usual.camera, usual.blur)


def in_the_world(points, height):
    return np.column_stack([points[:, 0], np.full(len(points), height), -points[:, 1]])


def in_the_picture(place, points):
    seen, depths = place.camera.project(points)
    return (depths > 0) & ((seen >= 0) & (seen <= (1, 0.75))).all(axis=1)


def test_pools_share_no_set_and_places_share_no_camera(pools, places):
    for part in (lambda place: place.set.name, lambda place: place.set.ground):
        by_pool = [set(map(part, pool)) for pool in pools.values()]
        assert len(set.union(*by_pool)) == sum(map(len, by_pool)) == 14
    assert len({place.camera for place in places}) == len(places)


@pytest.mark.parametrize("pool", POOLS)
def test_a_dozen_places_span_the_pitches_the_weathers_and_the_optics(pools, pool):
    pitches = np.sort([place.camera.pitch for place in pools[pool]])
    assert np.diff([4, *pitches, 30]).max() < 6
    assert pitches[-1] <= 30
    assert pools[pool][0].camera.height == 1.6
    assert {place.weather.name for place in pools[pool]} >= {"sunny", "indoors"}
    assert len({place.camera.noise for place in pools[pool]}) > 2
    assert np.ptp([place.blur * 384 for place in pools[pool]]) > 0.25


def test_even_the_steepest_camera_leaves_room_to_walk():
    assert {draw_framing(Draws(seed), 1).camera.pitch for seed in range(10)} == {30}


def test_people_are_whole_and_of_a_useful_size_where_the_floor_says_so(places):
    sizes = []
    for place in places:
        corners = place.floor.whole.corners
        assert in_the_picture(place, in_the_world(corners, 0)).all()
        assert in_the_picture(place, in_the_world(corners, 2)).all()
        enters, leaves = place.floor.whole.crossings(np.array(place.aim), np.eye(2))
        assert (leaves - enters).min() > 4
        sizes += [*pixels_tall(place.camera, corners[:, 1])]
    assert 60 <= min(sizes) < 65
    assert 180 < max(sizes) <= 202


def test_nobody_is_seen_outside_the_glimpsed_floor(places):
    points = np.random.default_rng(0).uniform((-15, 1), (15, 30), (500, 2))
    for place in places:
        outside = points[~place.floor.glimpsed.contains(points)]
        for reach in ((0.6, 0), (-0.6, 0), (0, 0.6), (0, -0.6)):
            for height in (0, 1, 2):
                assert not in_the_picture(place, in_the_world(outside + reach, height)).any()


def test_all_that_stands_on_the_walkable_floor_is_an_obstacle(places):
    for place in places:
        corners = box_corners(pack(place.solids))
        in_the_way = (corners[..., 1].max(axis=1) > 0.02) & (corners[..., 1].min(axis=1) < 2)
        points = corners[in_the_way].reshape(-1, 3)[:, [0, 2]] * (1, -1)
        points = points[place.floor.walkable.distance_outside(points) < 0.3]
        outside = [thing.footprint.distance_outside(points) for thing in place.floor.obstacles]
        assert len(points)
        assert np.min(outside, axis=0).max() < 1e-6


def test_a_smaller_frame_has_the_same_floor_and_things():
    small, usual = nth_place("dev", 3, (80, 60)), nth_place("dev", 3)
    assert small.solids == usual.solids
    assert np.array_equal(small.floor.whole.corners, usual.floor.whole.corners)
    assert small.camera == usual.camera.replace(size=(80, 60))


def test_a_polygon_is_clipped_along_a_line():
    clipped = Polygon.rectangle(0, 2, 0, 2).clipped(np.array([0.6, 0.8]), 1.2)
    assert sorted(clipped.corners.round(9).tolist()) == [[0, 0], [0, 1.5], [2, 0]]


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (("tuning", 0), "train, dev, test"),
        (("dev", -1), "from 0"),
        (("dev", 1.0), "whole number"),
        (("dev", 1, (320, 180)), "4:3"),
    ],
)
def test_bad_input_is_refused_with_a_hint(arguments, hint):
    with pytest.raises(InputError, match=hint):
        nth_place(*arguments)
