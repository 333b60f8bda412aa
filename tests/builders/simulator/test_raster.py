import numpy as np
import pytest
from matplotlib.path import Path as Polygon

from mupeg_builders.simulator.common.mesh import Material, Ring, tube, volume
from mupeg_builders.simulator.places.solids import Spot, ball, box, post
from mupeg_builders.simulator.places.surfaces import WOOD
from mupeg_builders.simulator.rendering.outline import Outline
from mupeg_builders.simulator.rendering.raster import SAMPLES, UNITS_PER_SAMPLE, raster_of
from mupeg_builders.simulator.rendering.rays import box_corners, cast, pack
from mupeg_builders.simulator.rendering.window import Window

FACING, AWAY = [0, 1, 2], [0, 2, 1]


def draw(corners, depths, triangles):
    """The triangle at each of 21×30 samples, the first of which is at (0, 0)."""
    screen = np.array(corners) + UNITS_PER_SAMPLE // 2
    raster = raster_of(screen, np.array(depths, float), np.array(triangles), Window(0, 0, 10, 7))
    return raster.faces.reshape(7, 10, SAMPLES, SAMPLES).transpose(0, 3, 1, 2).reshape(21, 30)


def test_a_triangle_covers_the_samples_inside_it_even_past_the_edges():
    corners = [(-71, -37), (133, 401), (563, 90)]
    rows, columns = np.indices((21, 30)).reshape(2, -1) * UNITS_PER_SAMPLE
    inside = Polygon(corners).contains_points(np.column_stack([columns, rows])).reshape(21, 30)
    assert 0 < inside.mean() < 1
    assert np.array_equal(draw(corners, [1] * 3, [FACING]) == 0, inside)
    assert (draw(corners, [1] * 3, [AWAY]) == -1).all()


def test_where_triangles_cross_the_nearer_part_of_each_is_seen():
    corners = [(0, 0), (0, 2000), (2000, 0)] * 2
    seen = draw(corners, [100, 100, 100, 0, 0, 2000], [FACING, [3, 4, 5]])
    assert (seen[:, :7] == 1).all()  # nearer than 100 up to x = 100
    assert (seen[:, 7:] == 0).all()


def test_a_tube_is_closed_and_faces_outwards():
    cylinder = tube([Ring(3, 2, 1, 0.5, 0.5), Ring(3, 0, 1, 0.5, 0.5)], 0, Material.BAG)
    assert volume(cylinder.vertices, cylinder.triangles) == pytest.approx(np.pi / 2, rel=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_an_outline_covers_what_its_triangles_cover_even_past_the_edges(seed):
    random = np.random.default_rng(seed)
    screen = random.integers(-300, 1500, (30, 2))
    triangles = np.array([random.choice(30, 3, replace=False) for _ in range(20)])
    window = Window(2, 3, 24, 20)
    expected = raster_of(screen, np.ones(30), triangles, window).coverage().astype(int)
    assert 0 < expected.mean() < 9
    # They differ only in a sample that lies exactly on an edge.
    assert np.abs(Outline(triangles).coverage(screen, window) - expected).sum() <= 2


@pytest.mark.parametrize(
    ("solid", "cubic_metres"),
    [
        (box(WOOD, (2, 1, 0.5)), 1),
        (post(WOOD, 2, 1), np.pi),
        (ball(WOOD, (2, 1, 0.5)), np.pi / 6),
    ],
)
def test_rays_from_both_sides_measure_a_turned_solid(solid, cubic_metres):
    solids = pack(Spot.at(0.3, 5, heading=35).put([solid]))
    step = 0.02
    keys = np.mgrid[-2:2:step, -1:2:step].reshape(2, -1).T + step / 2
    reaches = []
    for z, direction in ((0, -1), (-10, 1)):
        origins = np.column_stack([keys, np.full(len(keys), z)])
        directions = np.array([[0.0, 0.0, direction]])
        reaches.append(cast(solids, origins, directions, keys, box_corners(solids)[..., :2]).reach)
    thickness = np.maximum(10 - reaches[0] - reaches[1], 0)
    assert thickness.sum() * step**2 == pytest.approx(cubic_metres, rel=0.01)
