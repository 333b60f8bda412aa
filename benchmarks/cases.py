"""The cases of `python -m benchmarks`. With no arguments, it lists them.

Each takes a prepared folder and an empty one, and imports only what a user's program would.
"""

import sys
from functools import partial
from itertools import islice
from pathlib import Path

import mupeg_bench

BASELINES = [
    *["gei", "gei-reconstructed", "colour", "boxes-only", "crowdgait", "crowdgait-masks"],
    *(f"mupeg-{tracks}{crop}" for tracks in ("true", "l2") for crop in ("", "-crop")),
    *(f"{tracks}-{feature}" for tracks in ("hofmann", "blob") for feature in ("gei", "colour")),
]
_WALKS = {"gallery": ["normal1"], "probes": ["normal2", "normal3"], "width": 320, "height": 240}


def prepare(subjects, folder):
    """Build the edition, mirror, submission and weights that the cases read."""
    from mupeg_baselines.running.run import run_baseline
    from mupeg_baselines.train import train
    from mupeg_bench.hub.publishing import publish

    folder.mkdir(parents=True)
    (folder / "subjects").write_text(subjects, "utf-8")
    _build(folder, folder / "edition")
    publish(folder / "edition", folder / "mirror", permitted=True)
    run_baseline("gei", folder / "edition", "pair", folder / "submission", workers=1)
    # The flow network's speed does not depend on what it has learnt.
    train("mupeg", "open-mini", folder / "weights", share=1e-4, workers=1)
    (folder / "ready").touch()


def _build(folder, out):
    from mupeg_builders.build import build

    options = {"test": int((folder / "subjects").read_text("utf-8")), **_WALKS}
    recipe = {"name": "timed", "source": "simulator", "seed": 17, "options": options}
    build(recipe | {"splits": ["gallery", "pair"]}, out=out, workers=1)


def _fetch(folder, out):
    mupeg_bench.fetch("timed", source=str(folder / "mirror"), out=out)


def _read(items):
    for _ in items:
        pass


def _load(inputs, folder, _):
    _read(mupeg_bench.load(folder / "edition", inputs=inputs))


def _windows(view, choices, folder, _):
    _read(mupeg_bench.windows(folder / "edition", "pair", view, workers=1, **choices))


def _endless(folder, _):
    scenes = mupeg_bench.TrainingScenes(folder / "edition", split="gallery")
    _read(islice(scenes, 20 * len(scenes.subjects)))


def _to_hf(streaming, folder, _):
    """Reads every row, and leaves the decoding to the loaders' cases."""
    from datasets import Video

    scenes = mupeg_bench.to_hf(folder / "edition", "pair", streaming=streaming, workers=1)
    _read(scenes.cast_column("video", Video(decode=False)))


def _export(to, inputs, folder, out, **choices):
    from mupeg_bench.exports.exporting import export

    export(folder / "edition", ["pair"], to, out, inputs, workers=1, **choices)


def _page(folder, out):
    from mupeg_bench.viewer.site import write_site

    write_site(folder / "edition", "pair", out=out, workers=1)


def _baseline(name, folder, out):
    from mupeg_baselines.running.run import run_baseline

    weights = folder / "weights" if name.startswith("mupeg") else None
    run_baseline(name, folder / "edition", "pair", out, workers=1, weights=weights)


def _evaluate(folder, _):
    from mupeg_eval import evaluate

    print(evaluate(folder / "submission", edition=folder / "edition"))


CASES = {
    "simulate and build": _build,
    "fetch from a folder": _fetch,
    **{f"load, {tier}": partial(_load, tier) for tier in ("video", "masks", "boxes")},
    **{
        f"windows, {view}": partial(_windows, view, {})
        for view in ("silhouette", "flow", "crop", "frames")
    },
    "windows, frames, cached": partial(_windows, "frames", {"cache": True}),
    "windows, crowdgait's silhouettes": partial(_windows, "silhouette", {"tracks": "crowdgait"}),
    "endless scenes, 20 a subject": _endless,
    "to_hf": partial(_to_hf, False),
    "to_hf, streaming": partial(_to_hf, True),
    **{f"export {to}": partial(_export, to, None) for to in ("truth", "mp4", "opengait", "hf")},
    "export mot, no detections": partial(_export, "mot", None, detections=False),
    "export hf, masks": partial(_export, "hf", "masks"),
    "show": _page,
    **{f"baseline {name}": partial(_baseline, name) for name in BASELINES},
    "evaluate": _evaluate,
}

if __name__ == "__main__":
    if len(sys.argv) == 1:
        print(*CASES, sep="\n")
    elif sys.argv[1].startswith("prepare"):
        prepare(sys.argv[1].split()[1], Path(sys.argv[2]))
    else:
        CASES[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3], "out"))
