import hashlib
import json
import os
import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__
from scipy.spatial import KDTree

from mupeg_builders.draws import Draws
from mupeg_builders.simulator import EVERYDAY, SCENARIOS
from mupeg_builders.simulator.assets import ASSETS
from mupeg_builders.simulator.authoring.fit_paths import fit_paths
from mupeg_builders.simulator.common.skeleton import FOOT, PITCH, SHANK, THIGH
from mupeg_builders.simulator.gait_parameters import sole_contact
from mupeg_builders.simulator.motion.stride import metres_a_second
from mupeg_builders.simulator.routes.courses import draw_curved_routes, draw_speeds
from mupeg_builders.simulator.routes.planner import Party, plan_alone, plan_pair, plan_street
from mupeg_builders.simulator.routes.route import VIEWS
from mupeg_builders.simulator.subject import draw_subject
from mupeg_builders.simulator.walker import follow_route
from mupeg_builders.simulator.world.floor import Floor, Obstacle, Polygon
from mupeg_eval.errors import InputError

PILLAR = Obstacle(Polygon.rectangle(0.8, 1.3, 9, 9.5), height=3)
FLOOR = Floor(
    whole=Polygon([(-2, 6), (2, 6), (4, 13), (-4, 13)]),
    glimpsed=Polygon([(-1.5, 1), (1.5, 1), (7, 16), (-7, 16)]),
    walkable=Polygon.rectangle(-20, 20, 3, 14),
    camera_height=2.5,
    obstacles=(PILLAR,),
)


def someone(number):
    subject = draw_subject(0, f"person{number}", EVERYDAY).on_day("today")
    stride = subject.draw_stride(Draws("stride", number))
    return subject, stride, metres_a_second(stride, subject.body.leg_length)


def degrees_off_the_line_of_sight(route):
    points = route.positions[route.scene]
    moves = np.gradient(points, axis=0)
    angles = np.angle((moves @ [1, 1j]) / (points @ [1, 1j]), deg=True)
    return np.median(90 - abs(90 - abs(angles))[FLOOR.whole.contains(points)])


@pytest.mark.parametrize("seed", range(2))
def test_bodies_in_a_full_street_never_pass_through_one_another_or_a_pillar(seed):
    people = [someone(8 * seed + number) for number in range(8)]
    speeds = [speed for _, _, speed in people]
    parties = [Party(speeds[:1], "side"), Party(speeds[1:4], "oblique")]
    parties += [Party(speeds[4:6], "frontal"), Party(speeds[6:7], "side")]
    routes = plan_street(Draws(seed), FLOOR, [*parties, Party(speeds[7:], "frontal")])
    bodies = []
    for number, ((subject, stride, _), route) in enumerate(zip(people, routes, strict=True)):
        walker = follow_route(Draws(number), subject, SCENARIOS[number % 3], stride, route)
        poses = zip(*walker.at_frame_rate(5).bone_transforms(), strict=True)
        bodies.append(np.stack([walker.mesh.posed(*pose)[::3] for pose in poses]))
        assert not PILLAR.footprint.contains(bodies[-1][..., ::2] * (1, -1)).any()
        points = route.positions[route.scene]
        assert FLOOR.walkable.distance_outside(points[FLOOR.glimpsed.contains(points)]).max() < 0.1
    near_passes = 0
    for one, other in combinations(bodies, 2):
        for first, second in zip(one, other, strict=True):
            middle = first.mean(axis=0)
            is_near = np.linalg.norm(middle - second.mean(axis=0)) < 1.2
            if is_near and FLOOR.glimpsed.contains(middle[::2] * (1, -1)):
                near_passes += 1
                assert KDTree(first).query(second, distance_upper_bound=0.05)[0].min() > 0.02
    assert near_passes > 20


@pytest.mark.parametrize("seed", range(5))
def test_a_group_keeps_together_at_one_pace(seed):
    slow, quick = plan_street(Draws(seed), FLOOR, [Party([0.9, 1.5], "side")])
    assert np.linalg.norm(slow.positions - quick.positions, axis=1).max() < 1.8
    assert slow.speeds.mean() == pytest.approx(quick.speeds.mean(), rel=0.2)  # bends differ


def test_some_people_overtake_others():
    overtakings = 0
    for seed in range(12):
        parties = [Party([0.9], "side"), Party([1.5], "side")]
        slow, quick = plan_street(Draws(seed), FLOOR, parties)
        gap = (quick.positions - slow.positions)[slow.scene] @ [1, 1j]
        ahead = (gap / np.exp(1j * slow.headings[slow.scene])).real
        overtakings += ahead[0] < 0 < ahead[-1] and abs(gap).min() < 2
    assert overtakings >= 2


@pytest.mark.parametrize(("index", "view"), list(enumerate(VIEWS)))
def test_a_walk_has_the_view_that_was_asked_for_at_its_own_speed(index, view):
    for seed in range(10):
        route = plan_alone(Draws(seed), FLOOR, 1.3, view)
        assert degrees_off_the_line_of_sight(route) == pytest.approx(75 - 30 * index, abs=17)
        assert route.speeds == pytest.approx(1.3)


@pytest.mark.parametrize("view", VIEWS)
def test_a_controlled_walk_is_seen_whole_throughout(view):
    for seed in range(5):
        route = plan_alone(Draws(seed), replace(FLOOR, obstacles=()), 1.1, view, controlled=True)
        assert FLOOR.whole.contains(route.positions[route.checked_ticks]).all()


def test_a_controlled_side_view_is_square_on_and_heads_either_way():
    floor = replace(FLOOR, obstacles=())
    pairs = [plan_pair(Draws(n), floor, [1.0, 1.4], "side", False, True) for n in range(8)]
    headings = np.array([[route.headings[0] for route in pair] for pair in pairs])
    assert np.abs(np.sin(headings)).max() < np.sin(np.radians(11))
    assert set(np.sign(np.cos(headings[:, 0]))) == {-1, 1}


@pytest.mark.parametrize("opposite", [False, True])
@pytest.mark.parametrize("view", VIEWS)
def test_a_pair_lines_up_before_the_camera_without_touching(view, opposite):
    for seed in range(5):
        routes = plan_pair(Draws(seed), FLOOR, [1.0, 1.4], view, opposite)
        near, far = (route.positions[route.scene] @ [1, 1j] for route in routes)
        assert abs(near - far).min() > 0.7
        assert (abs(np.angle(far / near)) * abs(near)).min() < 0.25
        assert np.cos(routes[0].headings - routes[1].headings) == pytest.approx(
            -1 if opposite else 1, abs=0.01
        )


@pytest.mark.parametrize("seed", range(8))
def test_feet_stay_planted_through_curves_stops_and_starts(seed):
    subject, stride, speed = someone(seed)
    draws = Draws(seed)
    speeds = draw_speeds(draws, speed * draws.uniform(0.7, 1.2), stops=True, seconds=6)
    (shape,) = draw_curved_routes(draws, 500, speeds, np.array([[0.0, 0.7]]))
    route = shape.moved(np.array([0.0, 8.0]), heading=seed)
    walker = follow_route(draws, subject, "normal", stride, route)
    slips, lowest = sole_contact(walker.at_frame_rate(25))
    assert slips.mean() < 0.0006
    assert np.abs(lowest).max() < 0.012
    assert walker.pelvis[:, ::2] * (1, -1) == pytest.approx(route.positions[route.scene], abs=0.07)
    assert np.degrees(walker.angles[:, THIGH, PITCH] - walker.angles[:, SHANK, PITCH]).min() > -8
    standing = route.speeds[route.scene] == 0
    assert standing.sum() > 30
    assert np.degrees(np.abs(walker.angles[standing][:, FOOT, PITCH])).max() < 5


def routes_digest():
    parties = [Party([1.0, 1.2, 1.1], "side"), Party([1.4], "side"), Party([1.3], "frontal")]
    routes = plan_street(Draws(0), FLOOR, parties)
    routes += plan_pair(Draws(0), FLOOR, [1.0, 1.3], "oblique", opposite=True)
    return hashlib.sha256(b"".join(route.positions.tobytes() for route in routes)).hexdigest()


def test_routes_are_the_same_without_vector_instructions():
    plain = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
    run = subprocess.run([sys.executable, __file__], env=plain, capture_output=True, check=True)
    assert run.stdout.decode().strip() == routes_digest()


def test_a_place_with_no_room_is_refused():
    cupboard = Polygon.rectangle(-0.5, 0.5, 5, 6)
    with pytest.raises(InputError, match="no room for one person in the side view"):
        plan_alone(Draws(0), Floor(cupboard, FLOOR.glimpsed, cupboard, 2.0), 1.2, "side")


def test_the_shipped_habits_are_what_the_recordings_give(real_data, tmp_path):
    fit_paths(real_data / "ucy", tmp_path)
    fitted, shipped = (folder / "pedestrians.json" for folder in (tmp_path, ASSETS))
    assert json.loads(fitted.read_bytes()) == json.loads(shipped.read_bytes())


if __name__ == "__main__":
    print(routes_digest())
