"""Measures and pictures filming, for docs/reference/places.md.

    python -m benchmarks.filming speed [--against PYTHON]
    python -m benchmarks.filming picture

`--against` names another Python, with another version of this project. The two film walks in
turns, so that a busy machine slows both alike.
"""

import subprocess
import sys
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import typer
from tabulate import tabulate

from mupeg_builders.draws import Draws
from mupeg_builders.simulator import EVERYDAY, SCENARIOS
from mupeg_builders.simulator.places.framing import SIZE
from mupeg_builders.simulator.places.place import nth_place
from mupeg_builders.simulator.scene_filming import film_scene
from mupeg_builders.simulator.staging import Role, scene_frames, stage
from mupeg_builders.simulator.subject import draw_subject

PICTURE = Path(__file__).parents[1] / "docs/images/places.jpg"
VIEWS = ("side", "oblique", "frontal")
PLACES = 12

# Each script defines `scene(number)`, and is followed by `TIMER`. Every version can run this one.
IN_THE_HALL = f"""
from dataclasses import replace
from mupeg_bench.compositing.compositor import Composite, Layer
from mupeg_builders.draws import Draws
from mupeg_builders.pipeline.tasks import with_noise
from mupeg_builders.simulator import SCENARIOS, render_walk
def scene(number):
    walk = render_walk(1, f"spare{{number}}", "timed", SCENARIOS[number % 3], {SIZE})
    record = Composite([Layer(walk)]).record([1], {{}})
    return replace(record, frames=with_noise(record.frames, walk.noise, Draws(number)))
"""
IN_A_PLACE = f"""
import runpy
spare_scene = runpy.run_path({__file__!r})["spare_scene"]
def scene(number):
    return spare_scene("dev", number % {PLACES}, number, KIND, PEOPLE)
"""
TIMER = """
import pathlib, sys, tempfile, time
from mupeg_bench.editions.shard_writer import write_scene
with tempfile.TemporaryDirectory() as folder:
    path = pathlib.Path(folder, "scene.h5")
    for line in sys.stdin:
        start = time.process_time()
        record = scene(int(line))
        write_scene(path, "timed", record)
        print(time.process_time() - start, record.length, path.stat().st_size, flush=True)
"""

app = typer.Typer(add_completion=False, help=__doc__)


def spare_scene(pool, place_number, number, kind, people):
    """A scene of subjects who are in no edition. They walk in twos."""
    place = nth_place(pool, place_number)
    roles = [
        Role(
            draw_subject(1, f"spare{number}-{person}", EVERYDAY).on_day("any"),
            Draws("spare", number, person),
            SCENARIOS[(number + person) % 3],
            VIEWS[(number // 3 + person // 2) % 3],
            party=person // 2,
        )
        for person in range(people)
    ]
    actors = stage(Draws("routes", number), place.floor, roles, kind)
    return film_scene(place, dict(enumerate(actors, 1)), Draws(number), length=scene_frames(kind))


def timed_walk(timer, number):
    """CPU seconds, frames and bytes."""
    print(number, file=timer.stdin, flush=True)
    return [float(word) for word in timer.stdout.readline().split()]


@app.command()
def speed(against: str = sys.executable, walks: int = 36) -> None:
    """CPU time from drawing a subject to their stored scene, once code and places are loaded."""
    runs = {
        "the other's hall": (against, IN_THE_HALL),
        "the hall": (sys.executable, IN_THE_HALL),
        "a place": (sys.executable, "KIND, PEOPLE = 'single', 1" + IN_A_PLACE),
        "a pair in a place": (sys.executable, "KIND, PEOPLE = 'opposite', 2" + IN_A_PLACE),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        timers = [
            stack.enter_context(subprocess.Popen([python, "-c", script + TIMER], **pipes))
            for python, script in runs.values()
        ]
        turns = [[timed_walk(timer, n) for timer in timers] for n in range(PLACES + walks)]
    seconds, frames, sizes = np.mean(turns[PLACES:], axis=0).T
    per_frame = seconds / frames
    columns = (runs, seconds, seconds / seconds[0], frames, per_frame / per_frame[0], sizes / 1e6)
    headers = ("scene", "CPU seconds", "ratio", "frames", "ratio for a frame", "MB")
    print(tabulate(zip(*columns, strict=True), headers, "github", floatfmt=".3f"))


def fullest_frame(record):
    """The frame in which the people's boxes are widest, with most weight on their number."""
    rows = record.rows()
    frame = np.bincount(rows[:, 0], np.sqrt(rows[:, 4])).argmax()
    return next(islice(record.frames, frame, None))


@app.command()
def picture(pool: str = "train", first: int = 0, rows: int = 2, out: Path = PICTURE) -> None:
    """Four people in each of some places, three places to a row."""
    numbers = range(first, first + 3 * rows)
    frames = [fullest_frame(spare_scene(pool, n, n, "street", 4)) for n in numbers]
    sheet = np.vstack([np.hstack(frames[row : row + 3]) for row in range(0, len(frames), 3)])
    cv2.imwrite(str(out), sheet[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 85))


if __name__ == "__main__":
    app()
