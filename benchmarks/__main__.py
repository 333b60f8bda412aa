"""Times everything that users wait for, small and at ten times the size, and then the peers.

    python -m benchmarks FOLDER [--data DATA] [--only TEXT] [--no-peers]

Each case is a process of its own with one worker and an empty cache, so its time includes
start-up. DATA, with the real recordings, adds real footage to the comparison of readers.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

SUBJECTS = {"small": 2, "large": 20}
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)


def measured(*arguments):
    """A case's processor seconds and peak megabytes. This process stays small, for its sake."""
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w+") as log:
        command = [sys.executable, "-m", "benchmarks.cases", *map(str, arguments), scratch]
        settings = os.environ | ONE_THREAD | {"MUPEG_HOME": str(Path(scratch, "home"))}
        with subprocess.Popen(command, env=settings, stdout=log, stderr=log) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{arguments[0]} failed:\n{Path(log.name).read_text()[-2000:]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def script(name, *arguments):
    command = [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--no-peers", action="store_true")
    given, rows = parser.parse_args(), []
    for size, subjects in SUBJECTS.items():
        if not (given.folder / size / "ready").exists():
            shutil.rmtree(given.folder / size, ignore_errors=True)
            measured(f"prepare {subjects}", given.folder / size)
    for case in filter(lambda it: given.only in it, script("cases").splitlines()):
        small, large = (measured(case, given.folder / size) for size in SUBJECTS)
        rows.append((case, small[0], large[0], small[1], large[1]))
        print(case, f"{large[0]:.1f} s", file=sys.stderr, flush=True)
    headers = ["", "small, s", "large, s", "small, MB", "large, MB"]
    print(tabulate(rows, headers, "github", floatfmt=["", ".1f", ".1f", ".0f", ".0f"]), flush=True)
    if not given.no_peers:
        data = ["--data", given.data] if given.data else []
        print("\n" + script("reading", given.folder / "reading", *data))
        print(script("building", given.folder / "building", "--runs", 1))
        print(script("evaluator", "--rounds", 1))


if __name__ == "__main__":
    main()
