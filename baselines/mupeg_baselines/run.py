"""Runs a baseline on a split, and writes its submission."""

from pathlib import Path

from mupeg_baselines.baseline import Job
from mupeg_baselines.registry import find_baseline
from mupeg_bench.edition import EditionName
from mupeg_bench.executor import open_workers
from mupeg_bench.fetching import obtain
from mupeg_eval import write_submission
from mupeg_eval.editions import gallery_for
from mupeg_eval.errors import InputError


def run_baseline(
    name: str,
    edition: EditionName,
    split: str,
    out: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    tracks: Path | None = None,
    **choices: object,
) -> None:
    """`tracks` are a user's own, for the baseline's recogniser to name."""
    baseline = find_baseline(name, **choices)
    gallery, view = gallery_for(split), baseline.recogniser.view
    opened = obtain(edition, [gallery, split])
    stored = opened.split(split)
    if stored.role == "train":
        raise InputError("Training subjects are not in the gallery. Choose a split of probes.")
    training = baseline.trained_on(opened.folder)
    gallery_tracks = baseline.tracker if baseline.tracks_gallery else None
    with open_workers(workers, scheduler, [opened.folder]) as pool:
        job = Job(opened.folder, gallery, split, pool, tracks or baseline.tracker, gallery_tracks)
        probes = job.probes(view)
        predictions = baseline.recogniser(job, probes)
    write_submission(
        out,
        predictions,
        probes.track_rows(),
        name=baseline.name if tracks is None else f"own tracks + {baseline.name}",
        inputs=probes.scenes.inputs,
        edition=opened.name,
        split=split,
        digest=stored.digest,
        training=training,
        baseline=True if tracks is None else None,
    )
