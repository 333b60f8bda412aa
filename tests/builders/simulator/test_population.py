"""Another day, the wardrobe, one body, and the body's joints."""

from dataclasses import replace

import numpy as np
import pytest

from mupeg_builders.draws import Draws
from mupeg_builders.simulator import EVERYDAY, SCENARIOS, Drift, Population, Wardrobe
from mupeg_builders.simulator.body.keypoints import coco_joints
from mupeg_builders.simulator.body.outfit import draw_outfit
from mupeg_builders.simulator.common.exact import norm
from mupeg_builders.simulator.common.skeleton import FORWARD, SIDEWAYS, UP
from mupeg_builders.simulator.motion.stride import CADENCE, SPEED
from mupeg_builders.simulator.subject import draw_subject
from mupeg_eval.errors import InputError

ADA = draw_subject(0, "ada", EVERYDAY)


def test_the_default_population_never_changes():
    usual = draw_subject(0, "ada")
    today = usual.on_day("friday")
    assert (today.body, today.posture, today.haircut) == (usual.body, usual.posture, usual.haircut)
    np.testing.assert_array_equal(today.gait, usual.gait)
    for scenario in SCENARIOS:
        assert Wardrobe().draw(Draws(1), scenario) == draw_outfit(Draws(1), scenario)


def test_days_change_weight_pace_and_hair_but_not_stature():
    days = [ADA.on_day(str(day)) for day in range(120)]
    assert {day.body.height for day in days} == {ADA.body.height}
    masses = np.array([day.body.mass for day in days]) / ADA.body.mass
    assert masses.std() == pytest.approx(EVERYDAY.weight_drift, rel=0.25)
    paces = np.array([day.preferred_speed for day in days]) / ADA.preferred_speed
    assert paces.mean() == pytest.approx(1, abs=0.03)
    assert paces.std() == pytest.approx(0.1, rel=0.25)
    cut = np.mean([day.haircut != ADA.haircut for day in days])
    assert cut == pytest.approx(EVERYDAY.new_haircut, abs=0.1)
    np.testing.assert_array_equal(ADA.on_day("7").gait, days[7].gait)


@pytest.mark.parametrize(
    ("drift", "changed"),
    [
        (Drift(form=0.5), [False, False]),
        (Drift(step_length=0.05), [True, False]),
        (Drift(speed=0.05), [True, True]),
    ],
    ids=["form", "step_length", "speed"],
)
def test_each_drift_holds_what_it_says(drift, changed):
    change = drift.draw(Draws(3), ADA.gait)
    assert (np.abs(change[[SPEED, CADENCE]]) > 1e-9).tolist() == changed
    assert np.abs(np.delete(change, [SPEED, CADENCE])).max() > 1e-4


def test_with_one_body_only_the_gait_differs():
    ada, ben = (draw_subject(0, name, EVERYDAY.replace(one_body=True)) for name in ("ada", "ben"))
    np.testing.assert_array_equal(ada.body.vertices, ben.body.vertices)
    assert (ada.haircut, ada.posture) == (ben.haircut, ben.posture)
    assert np.abs(ada.gait - ben.gait).max() > 0.01


def test_an_outfit_owes_nothing_to_its_wearer():
    ben = draw_subject(0, "ben", EVERYDAY)
    for walk in range(5):
        assert ADA.dress(Draws(walk), "bag").outfit == ben.dress(Draws(walk), "bag").outfit


def test_plain_walks_have_every_garment_and_never_two_on_the_head():
    outfits = [EVERYDAY.wardrobe.draw(Draws(walk), "normal") for walk in range(400)]
    for garment in ("jacket", "hood", "hat", "skirt", "bun", "shoe_bulk"):
        assert any(getattr(outfit, garment) for outfit in outfits), garment
    assert not any(outfit.hat and (outfit.hood_up or outfit.bun) for outfit in outfits)


def test_the_whole_wardrobe_stays_near_the_body():
    everything = Population(wardrobe=Wardrobe(**dict.fromkeys(Wardrobe.model_fields, 0.7)))
    for number in range(24):
        subject = replace(draw_subject(0, str(number), EVERYDAY), population=everything)
        vertices = subject.dress(Draws(number), SCENARIOS[number % 3]).mesh.vertices
        assert 0 < vertices[:, UP].max() - subject.body.height < 0.1
        assert np.abs(vertices[:, [FORWARD, SIDEWAYS]]).max() < 0.55


def test_joints_are_in_cocos_order_and_inside_the_body():
    points = coco_joints(ADA.body).points
    nose, left, right = points[0], points[1::2], points[2::2]
    np.testing.assert_allclose(left * (1, 1, -1), right, atol=1e-3)
    assert (right[:, SIDEWAYS] > 0).all()
    eye, ear, shoulder, elbow, wrist, hip, knee, ankle = right
    assert nose[FORWARD] > eye[FORWARD] > ear[FORWARD]
    for downwards in ([eye, ear, shoulder, elbow, wrist], [elbow, hip, knee, ankle]):
        assert (np.diff(np.array(downwards)[:, UP]) < 0).all()
    assert norm(points[:, None] - ADA.body.vertices).min(axis=1).max() < 0.1


def test_a_share_out_of_range_is_refused():
    with pytest.raises(InputError, match=r"hats = 25\. It must be from 0 to 1"):
        Population(wardrobe={"hats": 25})
