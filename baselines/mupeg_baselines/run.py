"""Runs a baseline on a split, and writes its submission."""

from pathlib import Path

from mupeg_baselines.baseline import Job
from mupeg_baselines.registry import find_baseline
from mupeg_bench.edition import EditionName
from mupeg_bench.executor import open_workers
from mupeg_bench.fetching import obtain
from mupeg_eval import write_submission
from mupeg_eval.errors import InputError


def gallery_for(split: str) -> str:
    return "dev_gallery" if split.startswith("dev_") else "gallery"


def run_baseline(
    name: str,
    edition: EditionName,
    split: str,
    out: Path,
    workers: int | None = None,
    scheduler: str | None = None,
) -> None:
    baseline = find_baseline(name)
    gallery = gallery_for(split)
    opened = obtain(edition, [gallery, split])
    stored = opened.split(split)
    if stored.role == "train":
        raise InputError("Training subjects are not in the gallery. Choose a split of probes.")
    with open_workers(workers, scheduler, [opened.folder]) as pool:
        answers = baseline.answer(Job(opened.folder, gallery, split, pool))
    write_submission(
        out,
        answers.predictions,
        answers.tracks,
        name=baseline.name,
        inputs=baseline.inputs,
        edition=opened.name,
        split=split,
        digest=stored.digest,
        training=baseline.training,
        baseline=True,
    )
