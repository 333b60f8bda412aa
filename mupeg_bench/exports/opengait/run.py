"""Runs one of OpenGait's models on this export, and saves its embeddings for `mupeg import`.

Run it from OpenGait's folder, in OpenGait's environment, in place of opengait/main.py:

    torchrun --nproc_per_node=1 EXPORT/run.py --cfgs MODEL.yaml --phase test --checkpoint FILE.pt

It needs nothing of mupeg-bench, and changes no file of OpenGait's.
"""

from __future__ import annotations  # OpenGait's environment may have an older Python

import argparse
import importlib
import json
import os
import runpy
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml  # type: ignore[import-untyped]

EXPORT = Path(__file__).resolve().parent
MAIN = Path("opengait/main.py")


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    """This program's arguments, and the others, which are OpenGait's."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("--cfgs", type=Path, required=True, help="a model's configuration")
    parser.add_argument("--phase", choices=["train", "test"], required=True)
    parser.add_argument(
        "--checkpoint", help="weights to test; by default, the last that --phase train saved"
    )
    parser.add_argument("--out", type=Path, default=EXPORT / "embeddings.npz")
    arguments, others = parser.parse_known_args()
    if not MAIN.is_file():
        parser.error(f"there is no {MAIN} here. Run this from OpenGait's folder.")
    if arguments.checkpoint and arguments.phase == "train":
        parser.error("--checkpoint goes with --phase test.")
    return arguments, others


def configuration(model: Path, checkpoint: str | None) -> dict[str, Any]:
    """The model's configuration, with config.yaml laid over it."""
    cfgs: dict[str, Any] = yaml.safe_load(model.read_bytes())
    for section, settings in yaml.safe_load((EXPORT / "config.yaml").read_bytes()).items():
        cfgs.setdefault(section, {}).update(settings)
    data, evaluator = cfgs["data_cfg"], cfgs["evaluator_cfg"]
    for key in ("dataset_root", "dataset_partition"):
        data[key] = str(EXPORT / data[key])
    # One sequence for each GPU, since some models would take a larger batch for one sequence.
    evaluator.setdefault("sampler", {})["batch_size"] = int(os.environ.get("WORLD_SIZE", "1"))
    # A hint of 0 would test random weights.
    evaluator["restore_hint"] = checkpoint or cfgs["trainer_cfg"]["total_iter"]
    if not checkpoint:
        partition = json.loads(Path(data["dataset_partition"]).read_bytes())
        if not partition["TRAIN_SET"]:
            sys.exit("This export has nobody to train on. Give --phase test and --checkpoint.")
        set_class_count(cfgs["model_cfg"], len(partition["TRAIN_SET"]))
    return cfgs


def set_class_count(settings: dict[str, Any], count: int) -> None:
    """Give each classifier of a model an output for each training subject."""
    for key, value in settings.items():
        if key == "class_num":
            settings[key] = count
        elif isinstance(value, dict):
            set_class_count(value, count)


def save_embeddings(results: dict[str, Any], tier: str, out: Path) -> None:
    """OpenGait calls a scene's folder the type, and a sequence's, TRACK[-START], the view."""
    track, _, start = zip(*(view.partition("-") for view in results["views"]))  # noqa: B905
    index = {"scene": results["types"], "track": track, "start": start, "tier": [tier] * len(track)}
    out.parent.mkdir(parents=True, exist_ok=True)
    np.savez(out, embeddings=results["embeddings"], **index)
    print(f"Wrote {out}")


def main() -> None:
    """Give OpenGait the function that config.yaml names, and then run its own program."""
    arguments, others = parse_arguments()
    cfgs = configuration(arguments.cfgs, arguments.checkpoint)

    def save_for_mupeg(data: dict[str, Any], dataset: str) -> None:
        save_embeddings(data, cfgs["mupeg_cfg"]["tier"], arguments.out)

    sys.path.insert(0, str(MAIN.parent.resolve()))
    vars(importlib.import_module("evaluation.evaluator"))["save_for_mupeg"] = save_for_mupeg
    with tempfile.TemporaryDirectory() as scratch:
        merged = Path(scratch, "merged.yaml")
        merged.write_text(yaml.safe_dump(cfgs), "utf-8")
        sys.argv = [str(MAIN), "--cfgs", str(merged), "--phase", arguments.phase, *others]
        runpy.run_path(str(MAIN), run_name="__main__")


if __name__ == "__main__":
    main()
