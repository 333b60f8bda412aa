"""Shows that a long real scene is built, read, exported and shown in flat memory.

    python -m benchmarks.real_scenes FOLDER [--frames 300 1500] [--only build]

The footage is generated: stick figures cross a 1080p picture, of which a band is noise, so that
the stored video is large too. Each case is a process of its own, with one worker.
"""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tabulate import tabulate

WIDTH, HEIGHT, FPS = 1920, 1080, 25
NOISE_ROWS = 48
CROSSING_FRAMES = 150
FRAMES_BETWEEN_WALKERS = 50
READ_A_PART = (
    "import sys, mupeg_bench; scene = mupeg_bench.load(sys.argv[1], inputs='boxes').scene(0); "
    "scene.video(scene.shape[0] - 25); scene.boxes()"
)
READ_WINDOWS = (
    "import sys, mupeg_bench; windows = mupeg_bench.windows(sys.argv[1], view='crop', workers=1); "
    "windows[0], windows[len(windows) - 1]"
)
# Each is the arguments of Python, in a folder that holds scenes.csv.
CASES = {
    "build": ["-m", "mupeg_cli", "build", "--scenes", "scenes.csv", "--out", "edition"],
    "read 25 frames": ["-c", READ_A_PART, "edition"],
    "export --to mp4": ["-m", "mupeg_cli", "export", "edition", "--to", "mp4", "--out", "out"],
    "export --to mot --no-detections": [
        "-m",
        "mupeg_cli",
        "export",
        "edition",
        "--to",
        "mot",
        "--no-detections",
        "--out",
        "out",
    ],
    "show": ["-m", "mupeg_cli", "show", "edition", "--out", "out"],
    "show one scene": ["-m", "mupeg_cli", "show", "edition", "0", "--out", "out"],
    "publish": ["-m", "mupeg_cli", "publish", "edition", "--permitted", "--out", "out"],
    "views: crop": ["-c", READ_WINDOWS, "edition"],
    "tracks: blob-gei": ["-m", "mupeg_cli", "baseline", "blob-gei", "edition", "--out", "out"],
    "tracks: crowdgait": ["-m", "mupeg_cli", "baseline", "crowdgait", "edition", "--out", "out"],
}
WITHOUT_WORKERS = ("read 25 frames", "publish", "views: crop")


def draw_walker(image, track, age):
    """Draw someone who entered `age` frames ago, and return their box."""
    import cv2
    import numpy as np

    stature, feet = 420 + 40 * (track % 3), 820 + 60 * (track % 4)
    progress = age / CROSSING_FRAMES
    x = round(WIDTH * (progress if track % 2 else 1 - progress))
    swing, limb = round(0.2 * stature * np.sin(0.25 * age)), stature // 12
    colour = (30 + 50 * (track % 4), 40, 120 - 40 * (track % 3))
    hip = x, feet - stature // 2
    cv2.circle(image, (x, feet - stature + limb), limb, colour, cv2.FILLED)
    cv2.line(image, hip, (x, feet - stature + 3 * limb), colour, 2 * limb)
    for foot in (x - swing, x + swing):
        cv2.line(image, hip, (foot, feet - limb // 2), colour, limb)
    half_width = abs(swing) + limb
    return x - half_width, feet - stature, 2 * half_width, stature


def write_sequence(folder, length):
    import numpy as np

    from mupeg_bench.media import mp4

    rng = np.random.default_rng(0)
    rows = []

    def frames():
        for index in range(length):
            image = np.full((HEIGHT, WIDTH, 3), 170, np.uint8)
            image[:NOISE_ROWS] = rng.integers(0, 256, (NOISE_ROWS, WIDTH, 1), np.uint8)
            for track, start in enumerate(range(0, index + 1, FRAMES_BETWEEN_WALKERS), 1):
                if index - start < CROSSING_FRAMES:
                    left, top, width, height = draw_walker(image, track, index - start)
                    rows.append(f"{index + 1},{track},{left + 1},{top + 1},{width},{height}\n")
            yield image

    (folder / "sequence" / "gt").mkdir(parents=True, exist_ok=True)
    with (folder / "sequence" / "video.mp4").open("wb") as file:
        mp4.write(file, frames(), FPS)
    (folder / "sequence" / "gt" / "gt.txt").write_text("".join(rows), "utf-8")
    (folder / "scenes.csv").write_text("sequence\nsequence\n", "utf-8")


def measure(case, folder):
    """Peak megabytes and processor seconds."""
    shutil.rmtree(folder / ("edition" if case == "build" else "out"), ignore_errors=True)
    workers = [] if case in WITHOUT_WORKERS else ["--workers", "1"]
    command = [sys.executable, *CASES[case], *workers]
    log = folder / "log"
    empty_cache = os.environ | {"MUPEG_HOME": str(folder.absolute() / "home")}
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, cwd=folder, env=empty_cache, stdout=output, stderr=output
        ) as process,
    ):
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{case} failed:\n{log.read_text('utf-8', errors='replace')[-2000:]}")
    for name in ("out", "home"):
        shutil.rmtree(folder / name, ignore_errors=True)
    return usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--frames", type=int, nargs="+", default=[300, 1500])
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    folders = {length: arguments.folder / str(length) for length in arguments.frames}
    # A child's peak memory starts from its parent's, so this process must stay small.
    with ProcessPoolExecutor(1) as pool:
        for length, folder in folders.items():
            if not (folder / "scenes.csv").exists():
                pool.submit(write_sequence, folder, length).result()
    rows = [
        [case, *(figure for folder in folders.values() for figure in measure(case, folder))]
        for case in CASES
        if arguments.only in case
    ]
    headers = [f"{length:,} frames, {unit}" for length in folders for unit in ("MB", "s")]
    print(tabulate(rows, ["", *headers], "github", floatfmt=".0f"))


if __name__ == "__main__":
    main()
