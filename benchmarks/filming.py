"""Measures filming, for docs/reference/places.md.

    python benchmarks/filming.py speed [--against PYTHON]

`--against` names another Python, with another version of this project. The two film the same walks
in turns, so that a busy machine slows both alike, and their pixels are compared.
"""

import subprocess
import sys
from contextlib import ExitStack

import typer
from tabulate import tabulate

SIZES = ((160, 120), (320, 240), (640, 480))
# It uses only `render_walk`, which every version has.
TIMER = """
import hashlib, sys, time
from mupeg_builders.simulator import SCENARIOS, render_walk
for line in sys.stdin:
    number, *size = map(int, line.split())
    start = time.process_time()
    walk = render_walk(1, f"spare{number}", "timed", SCENARIOS[number % 3], tuple(size))
    seconds = time.process_time() - start
    digest = hashlib.sha256(walk.backdrop.tobytes())
    for patch in (*walk.masks, *walk.pixels):
        digest.update(repr(patch.box).encode() + patch.data.tobytes())
    print(seconds, digest.hexdigest(), flush=True)
"""

app = typer.Typer(add_completion=False, help=__doc__)


def timed_walk(timer, number, size):
    """CPU seconds, and a digest of the masks and the pixels."""
    print(number, *size, file=timer.stdin, flush=True)
    seconds, digest = timer.stdout.readline().split()
    return float(seconds), digest


@app.command()
def speed(against: str = sys.executable, walks: int = 30) -> None:
    """CPU time for a walk in the hall, once the compiled code is loaded."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    rows = []
    with ExitStack() as stack:
        timers = [
            stack.enter_context(subprocess.Popen([python, "-c", TIMER], **pipes))
            for python in (sys.executable, against)
        ]
        for size in SIZES:
            _, *turns = (
                [timed_walk(timer, number, size) for timer in timers] for number in range(walks + 1)
            )
            ours, theirs = (sum(turn[side][0] for turn in turns) / walks for side in (0, 1))
            same = sum(one[1] == other[1] for one, other in turns)
            rows.append(("{}×{}".format(*size), ours, theirs, ours / theirs, f"{same} of {walks}"))
    headers = ("size", "CPU seconds a walk", "the other's", "ratio", "same pixels")
    print(tabulate(rows, headers, "github", floatfmt=".3f"))


if __name__ == "__main__":
    app()
