"""How far simulated gait drifts between days and between walks, beside real people's.

    python -m benchmarks.simulation.drift

Each figure is a standard deviation, as a share of that between people. One stride of the left leg
is measured in each walk, after the feet are planted. Only tuning subjects are drawn.
"""

import numpy as np
import typer
from tabulate import tabulate

from mupeg_builders.draws import Draws
from mupeg_builders.simulator.common.exact import Floats
from mupeg_builders.simulator.common.skeleton import FORWARD, LEFT, PITCH, THIGH
from mupeg_builders.simulator.motion.gait import TICKS_PER_SECOND
from mupeg_builders.simulator.population import EVERYDAY, Population
from mupeg_builders.simulator.subject import draw_subject
from mupeg_builders.simulator.walker import Walker, draw_walker

SEED = 1
DAYS, WALKS = 3, 2  # for each subject, and on each day
WALK_METRES = 3.8  # room for a whole stride, wherever in its cycle a walk starts
WAVEFORM_POINTS = 50
# Between days, and between walks of one day, for left and right legs. They are rough estimates from
# the recordings of Santos, Wanderley, Tavares and Rocha (Scientific Data, 2022).
REAL = {
    "stride time": ("0.62, 0.66", "0.37, 0.41"),
    "stride length": ("0.51, 0.77", "0.54, 0.55"),
    "speed": ("0.70, 0.87", "0.47, 0.49"),
    "thigh waveform, centred": ("0.33, 0.38", "0.65, 0.66"),
}


def measure_stride(walker: Walker) -> Floats:
    """The first whole stride's time, length and speed, and then the thigh's centred waveform."""
    phases = np.ceil(walker.phase[0]) + np.linspace(0, 1, WAVEFORM_POINTS)
    seconds = np.arange(len(walker.phase)) / TICKS_PER_SECOND
    time, length = (
        np.ptp(np.interp(phases, walker.phase, series))
        for series in (seconds, walker.pelvis[:, FORWARD])
    )
    thigh = np.interp(phases, walker.phase, walker.angles[:, THIGH[LEFT], PITCH])
    return np.array([time, length, length / time, *(thigh - thigh.mean())])


def measure_strides(population: Population, subjects: int) -> Floats:
    """The measures of each walk: (subject, day, walk, measure)."""
    strides = []
    for number in range(1, subjects + 1):
        usual = draw_subject(SEED, f"dev{number:02}", population)
        for day in range(DAYS):
            subject = usual.on_day(str(day))
            for walk in range(WALKS):
                draws = Draws("drift", number, day, walk)
                strides.append(measure_stride(draw_walker(draws, subject, "normal", WALK_METRES)))
    return np.reshape(strides, (subjects, DAYS, WALKS, -1))


def variance_components(strides: Floats) -> Floats:
    """Between people, days and walks, by nested analysis of variance: (3, row of `REAL`)."""
    _, days, walks, _ = strides.shape
    of_walks = strides.var(axis=2, ddof=1).mean(axis=(0, 1))
    of_day_means = strides.mean(axis=2).var(axis=1, ddof=1).mean(axis=0)
    of_subject_means = strides.mean(axis=(1, 2)).var(axis=0, ddof=1)
    components = [of_subject_means - of_day_means / days, of_day_means - of_walks / walks, of_walks]
    return np.add.reduceat(np.array(components), np.arange(len(REAL)), axis=1)  # pools the waveform


def drift_ratios(strides: Floats) -> Floats:
    """Between days and between walks, against between people: (2, row of `REAL`)."""
    components = variance_components(strides)
    return np.asarray(np.sqrt(np.maximum(components[1:], 0) / components[0]))


def main(subjects: int = 300) -> None:
    """Print the drift of `EVERYDAY`."""
    ratios = drift_ratios(measure_strides(EVERYDAY, subjects))
    rows = [
        (name, real_days, days, real_walks, walks)
        for (name, (real_days, real_walks)), days, walks in zip(REAL.items(), *ratios, strict=True)
    ]
    headers = ("", "days, real", "simulated", "walks, real", "simulated")
    print(tabulate(rows, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    typer.run(main)
