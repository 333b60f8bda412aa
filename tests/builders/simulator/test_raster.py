import numpy as np
import pytest
from matplotlib.path import Path as Polygon

from mupeg_builders.simulator.common.mesh import Material, Ring, tube, volume
from mupeg_builders.simulator.rendering.raster import SAMPLES, UNITS_PER_SAMPLE, raster_of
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
