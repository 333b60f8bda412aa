"""Reads the two motion-capture sets, and turns their markers into the angles of our bones."""

from dataclasses import dataclass
from pathlib import Path

import ezc3d
import numpy as np
from scipy.spatial.transform import Rotation

from mupeg_builders.simulator import skeleton as bones
from mupeg_builders.simulator.exact import Floats, unit
from mupeg_builders.simulator.skeleton import PITCH, ROLL, UP, YAW
from mupeg_eval.errors import InputError

# Each landmark is the mean of its markers. A * stands for L or R.
MarkerSet = dict[str, list[str]]
SCHREIBER: MarkerSet = {
    "pelvis": ["L_IAS", "R_IAS", "L_IPS", "R_IPS"],
    "neck": ["CV7", "SJN"],
    "trochanter": ["*_FTC"],
    "knee": ["*_FLE", "*_FME"],
    "ankle": ["*_FAL", "*_TAM"],
    "shank": ["*_FLE", "*_FAX", "*_TTC", "*_FAL"],
    "heel": ["*_FCC"],
    "ball": ["*_FM1", "*_FM5"],
    "acromion": ["*_SAE"],
    "elbow": ["*_HLE", "*_HME"],
    "wrist": ["*_RSP", "*_UHE"],
}
HORST: MarkerSet = {
    "pelvis": ["L ILIAC", "R ILIAC", "SACRUM"],
    "neck": ["C7"],
    "trochanter": ["* GTROCH"],
    "knee": ["* KNEE LAT", "* KNEE MED"],
    "ankle": ["* ANKLE LAT", "* ANKLE MED"],
    "shank": ["* SHANK 1", "* SHANK 2", "* SHANK 3", "* SHANK 4"],
    "heel": ["* HEEL"],
    "ball": ["* FOOT LAT", "* FOOT MED"],
    "acromion": ["* ACROMION"],
    "elbow": ["* ELBOW LAT", "* ELBOW MED"],
    "wrist": ["* WRIST LAT", "* WRIST MED"],
}
SHOULDER_BELOW_ACROMION = np.array([0, 0.04, 0])


@dataclass(frozen=True)
class Recording:
    markers: dict[str, Floats]  # (time, 3), in the skeleton's axes
    names: MarkerSet
    rate: float
    events: dict[str, list[float]]  # seconds, under names such as "Left Foot Strike"

    def cluster(self, landmark: str, side: str = "") -> Floats:
        return np.stack([self.markers[name.replace("*", side)] for name in self.names[landmark]], 1)

    def at(self, landmark: str, side: str = "") -> Floats:
        return np.asarray(self.cluster(landmark, side).mean(axis=1))


@dataclass(frozen=True)
class Trial:
    angles: Floats  # (time, bone, angle)
    times: Floats
    events: dict[str, list[float]]
    leg: float
    speed: float
    standing_lean: float


def read(path: Path, names: MarkerSet) -> Recording:
    """A walk is turned to head along x; a standing trial, to face along it."""
    if not path.is_file():
        raise InputError(f"{path} is missing. Lay out the data as docs/simulator.md describes.")
    file = ezc3d.c3d(str(path))
    parameters = file["parameters"]
    labels = [
        label.replace("WIRST", "WRIST").replace("WRITS", "WRIST")  # misspelt in Horst's files
        for label in parameters["POINT"]["LABELS"]["value"]
    ]
    points = file["data"]["points"][:3].transpose(1, 2, 0) / 1000
    left, right = (points[labels.index(names["trochanter"][0].replace("*", s))] for s in "LR")
    up = np.array([0.0, 0.0, 1.0])
    travel = (left + right)[-1] / 2 - (left + right)[0] / 2
    heading = travel if np.linalg.norm(travel) > 0.5 else np.cross(up, (right - left)[0])
    forward = unit(heading * [1, 1, 0])
    points = points @ np.stack([forward, up, np.cross(forward, up)], axis=1)

    events: dict[str, list[float]] = {}
    if "EVENT" in parameters:
        sides, kinds, times = (
            parameters["EVENT"][k]["value"] for k in ("CONTEXTS", "LABELS", "TIMES")
        )
        for side, kind, seconds in zip(sides, kinds, times[1], strict=True):
            events.setdefault(f"{side} {kind.rstrip('12')}", []).append(float(seconds))
    rate = float(file["header"]["points"]["frame_rate"])
    return Recording(dict(zip(labels, points, strict=True)), names, rate, events)


def follow(standing: Floats, moving: Floats) -> Rotation:
    """How a rigid cluster of markers has turned since standing, in each frame."""
    still = standing[0] - standing[0].mean(axis=0)
    return Rotation.concatenate(
        [Rotation.align_vectors(frame - frame.mean(axis=0), still)[0] for frame in moving]
    )


def hanging_angles(limb: Floats) -> Floats:
    forward, up, sideways = unit(limb).T
    return np.stack([np.arctan2(forward, -up), -np.arcsin(sideways), np.zeros(len(limb))], axis=1)


def lean(hips: Floats, neck: Floats) -> Floats:
    return hanging_angles(hips - neck)[:, PITCH]


def measure(standing: Recording, walk: Recording) -> Trial:
    """Joint centres are found while standing, and carried through the walk by marker clusters."""
    angles = np.zeros((len(walk.at("pelvis")), bones.BONES, 3))
    pelvis = follow(standing.cluster("pelvis"), walk.cluster("pelvis"))
    angles[:, bones.PELVIS, [YAW, PITCH, ROLL]] = pelvis.as_euler("YZX")
    left, right = (standing.at("trochanter", side)[0] for side in "LR")
    middle = (left + right) / 2
    hips = walk.at("pelvis") + pelvis.apply(middle - standing.at("pelvis")[0])

    shoulders = unit(walk.at("acromion", "R") - walk.at("acromion", "L"))
    angles[:, bones.CHEST, PITCH] = lean(hips, walk.at("neck"))
    angles[:, bones.CHEST, ROLL] = -np.arcsin(shoulders[:, UP])
    angles[:, bones.CHEST, YAW] = np.arctan2(shoulders[:, 0], shoulders[:, 2])

    legs = []
    for index, side in enumerate("LR"):
        # The hip's centre is taken to lie halfway from the middle to the trochanter.
        hip = hips + pelvis.apply([0, 0, (index - 0.5) * np.linalg.norm(right - left) / 2])
        shank = follow(standing.cluster("shank", side), walk.cluster("shank", side))
        knee, ankle = (
            walk.at("shank", side)
            + shank.apply(standing.at(joint, side)[0] - standing.at("shank", side)[0])
            for joint in ("knee", "ankle")
        )
        shoulder = walk.at("acromion", side) - SHOULDER_BELOW_ACROMION
        elbow, wrist = walk.at("elbow", side), walk.at("wrist", side)
        angles[:, bones.THIGH[index]] = hanging_angles(knee - hip)
        angles[:, bones.SHANK[index]] = hanging_angles(ankle - knee)
        angles[:, bones.ARM[index]] = hanging_angles(elbow - shoulder)
        angles[:, bones.FOREARM[index]] = hanging_angles(wrist - elbow)
        forward, up, sideways = unit(walk.at("ball", side) - walk.at("heel", side)).T
        angles[:, bones.FOOT[index], PITCH] = np.arctan2(up, forward)
        angles[:, bones.FOOT[index], YAW] = -np.arcsin(sideways)
        legs.append(np.linalg.norm(knee - hip, axis=1) + np.linalg.norm(ankle - knee, axis=1))

    times = np.arange(len(angles)) / walk.rate
    speed = float(np.polyfit(times, hips[:, 0], 1)[0])
    standing_lean = float(lean(middle[None], standing.at("neck"))[0])
    return Trial(angles, times, walk.events, float(np.mean(legs)), speed, standing_lean)


def arm_length(standing: Recording) -> float:
    """From the shoulder through the elbow to the wrist."""
    arms = [
        [standing.at("acromion", side) - SHOULDER_BELOW_ACROMION]
        + [standing.at(joint, side) for joint in ("elbow", "wrist")]
        for side in "LR"
    ]
    return float(np.linalg.norm(np.diff(arms, axis=1), axis=-1).sum(axis=1).mean())


def read_trials(standing: Path, walks: list[Path], names: MarkerSet) -> list[Trial]:
    still = read(standing, names)
    return [measure(still, read(walk, names)) for walk in walks]
