"""A subject's unclothed body, from a linear model of Anny's shapes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.assets import load_asset
from mupeg_builders.simulator.common.distributions import truncated_normal, z_scores
from mupeg_builders.simulator.common.exact import Floats, Ints, weighted_sum
from mupeg_builders.simulator.common.mesh import vertex_normals
from mupeg_builders.simulator.common.skeleton import (
    ARM,
    BONES,
    FOOT,
    FOREARM,
    HAND,
    LEFT,
    THIGH,
    UP,
)

SIZE_TERMS = 7  # of `shape_terms`, before the traits

# The model's terms are centred on this body.
REFERENCE_HEIGHT = 1.75
REFERENCE_PONDERAL_INDEX = 13  # mass / height³
REFERENCE_LEG_SHARE = 0.47  # of the height
REFERENCE_ARM_SHARE = 0.31


@dataclass(frozen=True)
class Build:
    """The measures that decide a body's shape."""

    female: bool
    height: float
    bmi: float
    leg_share: float  # of the height
    arm_share: float
    traits: Floats


@dataclass(frozen=True)
class Body:
    """In the rest pose, barefoot on the floor."""

    build: Build
    vertices: Floats
    slack: Floats  # each vertex's offset to loosely hanging cloth
    joints: Floats
    triangles: Ints
    weights: Floats  # (vertex, bone)

    @property
    def height(self) -> float:
        """In metres."""
        return self.build.height

    @property
    def mass(self) -> float:
        """In kilograms."""
        return self.build.bmi * self.height * self.height

    @property
    def leg_length(self) -> float:
        """From the hip to the ankle."""
        return float(self.joints[THIGH[LEFT], UP] - self.joints[FOOT[LEFT], UP])

    def bone_weight(self, *bones: int) -> Floats:
        """Each vertex's skinning weight on these bones together."""
        return weighted_sum([1.0] * len(bones), self.weights.T[list(bones)])

    @cached_property
    def arm_weight(self) -> Floats:
        """Each vertex's skinning weight on the arms and hands."""
        return self.bone_weight(*ARM, *FOREARM, *HAND)

    @cached_property
    def normals(self) -> Floats:
        """Of the skin, at each vertex."""
        return vertex_normals(self.vertices, self.triangles)

    def with_mass_times(self, factor: float) -> "Body":
        """The same person, heavier or lighter."""
        if factor == 1:
            return self
        return _shape_body(replace(self.build, bmi=factor * self.build.bmi))


def shape_terms(
    height: float, bmi: float, leg_share: float, arm_share: float, traits: Floats
) -> Floats:
    """What a shape is linear in. Girth goes with mass / height³, since shapes are scaled to 1.

    `traits` are z-scores for the smaller features of build, such as muscle and waist.
    """
    tallness = height - REFERENCE_HEIGHT
    girth = bmi / height / REFERENCE_PONDERAL_INDEX - 1
    legs = leg_share - REFERENCE_LEG_SHARE
    arms = arm_share - REFERENCE_ARM_SHARE
    return np.array([1, tallness, girth, girth * girth, legs, legs * girth, arms, *traits])


def draw_body(draws: Draws, female: bool) -> Body:
    """A body whose sizes follow the measured people of that sex."""
    model = load_asset("bodies")
    height, bmi, leg_share, arm_share = (
        truncated_normal(draws, mean, deviation) for mean, deviation in model["sizes"][int(female)]
    )
    traits = z_scores(draws, model["shapes"].shape[1] - SIZE_TERMS)
    return _shape_body(Build(female, height, bmi, leg_share, arm_share, traits))


def _shape_body(build: Build) -> Body:
    model = load_asset("bodies")
    terms = shape_terms(build.height, build.bmi, build.leg_share, build.arm_share, build.traits)
    points = build.height * weighted_sum(terms, model["shapes"][int(build.female)])
    vertices, slack = np.split(points[:-BONES], 2)
    return Body(
        build=build,
        vertices=vertices,
        slack=slack,
        joints=points[-BONES:],
        triangles=model["triangles"].astype(np.int64),
        weights=model["weights"],
    )
