"""Fits the gait model: `python -m mupeg_builders.simulator.authoring.fit_gait MOCAP OUT`."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from mupeg_builders.simulator.authoring.c3d import HORST, SCHREIBER
from mupeg_builders.simulator.authoring.mocap import Trial, read_trials
from mupeg_builders.simulator.authoring.people import read_people
from mupeg_builders.simulator.authoring.strides import (
    fit_stride,
    timing_from_events,
    timing_from_legs,
)
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.gait_parameters import gait_parameters
from mupeg_builders.simulator.motion.stride import SPEED, STANCE, fourier_coefficients, mirrored
from mupeg_builders.simulator.motion.variation import regressors

CREDIT = (
    "Fitted to motion capture by Schreiber and Moissenet (Scientific Data 6:111, 2019) and by"
    " Horst et al. (2019, doi 10.17632/svx74xcrjr.3), both CC BY 4.0."
)
PREFERRED_PACE, FAST_PACE = "C4", "C5"  # in the names of Schreiber's files


class Participant(NamedTuple):
    """One of Schreiber's people, walking at their own speed and fast."""

    female: bool
    preferred: Trial
    fast: Trial


def read_participants(data: Path) -> list[Participant]:
    """All of Schreiber's people whose recordings are in `data`."""
    female = {person.name: person.female for person in read_people(data)}
    participants = []
    for folder in sorted(path for path in (data / "schreiber2019").iterdir() if path.is_dir()):
        walks = [min(folder.glob(f"*_{pace}_*.c3d")) for pace in (PREFERRED_PACE, FAST_PACE)]
        preferred, fast = read_trials(folder / f"{folder.name}_ST.c3d", walks, SCHREIBER)
        participants.append(Participant(female[folder.name], preferred, fast))
    return participants


def principal_components(residuals: Floats, degrees_of_freedom: int) -> Floats:
    """Scaled so that unit normal weights give the residuals' covariance."""
    _, singular_values, directions = np.linalg.svd(residuals, full_matrices=False)
    kept = slice(degrees_of_freedom)
    scaled = singular_values[kept, None] * directions[kept] / np.sqrt(degrees_of_freedom)
    largest_entries = scaled[np.arange(degrees_of_freedom), np.abs(scaled).argmax(axis=1)]
    return np.asarray(scaled * np.sign(largest_entries)[:, None])


def symmetrised(strides: Floats) -> Floats:
    """With left and right made alike."""
    return (strides + mirrored(strides)) / 2


def fit_between_people(preferred: Floats, fast: Floats, design: Floats) -> dict[str, Floats]:
    """From each person's two strides, and their `regressors`."""
    people = len(preferred)
    symmetric = symmetrised(preferred)
    with_build = np.linalg.lstsq(design, symmetric)[0]
    speeding_up = symmetrised(fast - preferred).mean(axis=0)
    return {
        "with_build": with_build,
        "people": principal_components(symmetric - design @ with_build, people - len(with_build)),
        "asymmetry": principal_components(preferred - symmetric, people),
        "with_speed": speeding_up / speeding_up[SPEED],
        "speed_range": np.array([preferred[:, SPEED].min(), preferred[:, SPEED].max()]),
    }


def fit_within_person(strides: Floats, with_speed: Floats) -> dict[str, Floats]:
    """From one person's repeated walks."""
    residuals = strides - strides.mean(axis=0)
    speeds = residuals[:, SPEED]
    residuals = residuals - speeds[:, None] * with_speed
    residuals[:, STANCE] = 0  # not measured in these walks
    # A stride holds two steps. What differs between them is half of the steps' own variance.
    asymmetric = residuals - symmetrised(residuals)
    step_share = 2 * _sum_of_squares(asymmetric) / _sum_of_squares(residuals)
    return {
        "strides": principal_components(residuals, len(strides) - 1),
        "step_share": np.array(step_share),
        "speed_spread": np.array(speeds.std(ddof=1) / strides[:, SPEED].mean()),
    }


def _sum_of_squares(strides: Floats) -> float:
    return float(np.square(fourier_coefficients(strides)).sum())


def _strides_with_events(trials: list[Trial], upright: float) -> Floats:
    return np.stack([fit_stride(trial, timing_from_events(trial), upright) for trial in trials])


def _repeated_strides(folder: Path, typical_stride: Floats) -> Floats:
    """Of Horst's first person, whose walks have no events."""
    trials = read_trials(
        folder / "S01_0001_Static.c3d", sorted(folder.glob("S01_*_Gait.c3d")), HORST
    )
    strides = [
        fit_stride(trial, timing_from_legs(trial, typical_stride), trial.standing_lean)
        for trial in trials
    ]
    return np.stack(strides)


def summarise(trials: list[Trial]) -> dict[str, dict[str, float]]:
    """The spread of the recordings themselves, before any fitting."""
    walks = []
    for trial in trials:
        seconds = timing_from_events(trial).seconds
        walks.append(gait_parameters(trial.angles[trial.times < seconds], seconds, trial.speed))
    columns = {name: np.array([walk[name] for walk in walks]) for name in walks[0]}
    return {
        name: {
            "mean": round(values.mean(), 3),
            "deviation": round(values.std(ddof=1), 3),
            "least": round(values.min(), 3),
            "most": round(values.max(), 3),
        }
        for name, values in columns.items()
    }


def fit_gait(data: Path, out: Path) -> None:
    """Write gait.npz and real_walks.json into OUT, from the motion capture in DATA."""
    people = read_participants(data)
    preferred_trials = [person.preferred for person in people]
    upright = float(np.mean([trial.standing_lean for trial in preferred_trials]))
    preferred = _strides_with_events(preferred_trials, upright)
    fast = _strides_with_events([person.fast for person in people], upright)
    design = [regressors(person.female, person.preferred.leg_length) for person in people]
    model = fit_between_people(preferred, fast, np.array(design))
    repeats = _repeated_strides(data / "horst2019", preferred.mean(axis=0))
    model |= fit_within_person(repeats, model["with_speed"])

    out.mkdir(parents=True, exist_ok=True)
    arrays = {name: array.astype(np.float32) for name, array in model.items()}
    np.savez_compressed(out / "gait.npz", allow_pickle=False, **arrays)
    summary = {"credit": CREDIT, "people": len(people), "walks": summarise(preferred_trials)}
    (out / "real_walks.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(fit_gait)
