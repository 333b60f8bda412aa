from dataclasses import replace

import cv2
import numpy as np
import pytest

from mupeg_bench.masks.patch import full_frames
from mupeg_builders.draws import Draws
from mupeg_builders.simulator.actor import Actor
from mupeg_builders.simulator.common.skeleton import BONES
from mupeg_builders.simulator.places.place import nth_place
from mupeg_builders.simulator.places.solids import Spot, box
from mupeg_builders.simulator.places.surfaces import WHITE
from mupeg_builders.simulator.rendering.textures import draw_textures
from mupeg_builders.simulator.scene_filming import film_scene
from mupeg_builders.simulator.subject import draw_subject
from mupeg_eval.errors import InputError

RED, BLUE = (200, 0, 0), (0, 0, 200)
HEAD, ANKLE = 0, 15


def place_with(*things):
    """An open floor in the sun, seen from eye level, without noise."""
    place = nth_place("test", 0, (192, 144))
    return replace(
        place,
        camera=place.camera.replace(noise=0.0),
        solids=(place.solids[0], *things),
        lighting=replace(place.lighting, towards_lamp=np.array([0.6, 0.8, 0])),
    )


OPEN = place_with()
LOW_WALL = place_with(*Spot.at(0, 7, 0).put([box(WHITE, (3, 1, 0.2))]))


def standing(points, colour=RED, start=0, name="ada"):
    """Someone who stands at each (right, away) in turn."""
    figure = draw_subject(0, name).dress(Draws(name), "normal")
    rotations = np.tile(np.eye(3), (len(points), BONES, 1, 1))
    lift = -figure.mesh.vertices[:, 1].min()
    translations = np.array([[(right, lift, -away)] * BONES for right, away in points])
    textures = np.zeros_like(draw_textures(Draws())) + colour
    return Actor(figure.mesh, figure.keypoints, rotations, translations, textures, start)


def film(place, *actors, **options):
    return film_scene(place, dict(enumerate(actors, 1)), Draws("scene"), **options)


def as_arrays(scene, masks):
    return full_frames(list(masks.values()), (scene.length, *scene.size[::-1]))


def inner(mask):
    return cv2.erode(mask.view(np.uint8), np.ones((3, 3))) > 0


def test_whoever_is_nearer_in_a_frame_hides_the_other_in_its_masks_and_its_pixels():
    scene = film(OPEN, standing([(0, 6), (0, 9)], RED), standing([(0.1, 7.5)] * 2, BLUE))
    full, visible = as_arrays(scene, scene.masks.full), as_arrays(scene, scene.masks.visible)
    for frame, (image, near, far) in enumerate(zip(scene.frames, (0, 1), (1, 0), strict=True)):
        overlap = inner(full[near, frame] & full[far, frame])
        assert overlap.sum() > 20
        assert np.array_equal(visible[near, frame], full[near, frame])
        assert np.array_equal(visible[far, frame], full[far, frame] & ~full[near, frame])
        assert (image[overlap].argmax(axis=1) == np.argmax((RED, BLUE)[near])).all()


def test_a_thing_hides_only_those_behind_it_with_their_joints():
    scene = film(LOW_WALL, standing([(0, 6), (0, 8)]))
    (full,), (visible,) = as_arrays(scene, scene.masks.full), as_arrays(scene, scene.masks.visible)
    assert np.array_equal(visible[0], full[0])
    assert np.isfinite(scene.joints[1][0]).all()

    (top_of_wall,), _ = LOW_WALL.camera.project(np.array([[0, 1, -7.1]]))
    row = round(192 * top_of_wall[1])
    assert np.array_equal(visible[1, :row], full[1, :row])
    assert not visible[1, row:].any()
    assert np.isfinite(scene.joints[1][1][HEAD]).all()
    assert np.isnan(scene.joints[1][1][ANKLE]).all()
    red, green, _ = np.moveaxis(list(scene.frames)[1].astype(int), -1, 0)
    assert (red - green)[inner(visible[1])].min() > 50
    assert (red - green)[inner(full[1] & ~visible[1])].max() < 50


def test_joints_lie_on_the_person():
    scene = film(OPEN, standing([(-1, 6)]), masks_only=True)
    mask = as_arrays(scene, scene.masks.full)[0, 0]
    columns, rows = scene.joints[1][0].astype(int).T
    assert cv2.dilate(mask.view(np.uint8), np.ones((3, 3)))[rows, columns].all()


def test_masks_alone_are_the_masks_of_the_coloured_scene():
    actors = standing([(0, 6), (-1, 8)]), standing([(0.1, 9)], start=1, name="ben")
    coloured, plain = film(LOW_WALL, *actors), film(LOW_WALL, *actors, masks_only=True)
    assert coloured.tracks == plain.tracks
    visible = as_arrays(plain, plain.masks.visible)
    assert np.array_equal(as_arrays(coloured, coloured.masks.visible), visible)
    assert np.array_equal(np.array(list(plain.frames))[..., 0], 255 * visible.any(axis=0))


def test_a_shadow_falls_away_from_the_sun_and_the_rest_says_nothing_of_who_is_there():
    scenes = [film(OPEN, standing([(0, 6)], name=name), length=2) for name in ("ada", "ben")]
    (peopled, empty), (_, other_empty) = (scene.frames for scene in scenes)
    assert np.array_equal(empty, other_empty)
    left, top, width, height = scenes[0].tracks[1][0]
    change = peopled.astype(int) - empty
    change[top - 2 : top + height + 2, left - 2 : left + width + 2] = 0
    assert change.max() == 0
    assert (change[:, :left].min(axis=2) < -20).sum() > 20
    assert not change[:, left + width :].any()


def test_a_person_is_darker_in_the_shade_of_a_thing():
    shaded = place_with(*Spot.at(1, 6, 0).put([box(WHITE, (0.2, 6, 3))]))
    reds = []
    for place in (OPEN, shaded):
        scene = film(place, standing([(0, 6)]))
        reds.append(next(scene.frames)[as_arrays(scene, scene.masks.full)[0, 0], 0].mean())
    assert reds[1] < 0.95 * reds[0]


def test_the_shadow_of_someone_who_arrives_out_of_view_fades_in():
    scene = film(OPEN, standing([(2.8, 6)] * 10 + [(0, 6)], start=1))
    brightness = [frame.mean() for frame in scene.frames][:11]
    assert brightness[0] == brightness[1] > brightness[5] > brightness[10]


def test_noise_is_the_cameras():
    noisy = replace(OPEN, camera=OPEN.camera.replace(noise=2.0))
    _, first, second = film(noisy, standing([(0, 6)]), length=3).frames
    assert (first.astype(int) - second).std() / np.sqrt(2) == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize(
    ("points", "start", "hint"),
    [
        (None, 0, "at least one actor"),
        ([(30, 6)], 0, "never sees track 1"),
        ([(0, 6), (0, -1)], 0, "into the camera"),
        ([(0, 6)], 2, "outside the scene's frames"),
        ([(0, 6)], -1, "outside the scene's frames"),
    ],
)
def test_bad_input_is_refused_with_a_hint(points, start, hint):
    actors = [standing(points, start=start)] if points else []
    with pytest.raises(InputError, match=hint):
        film(OPEN, *actors, length=2, masks_only=True)
