"""Writes the page, its posters and its clips."""

import shutil
from functools import partial
from pathlib import Path

from mupeg_bench.editions.edition import BuiltEdition, EditionName, default_split
from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.hub.fetching import obtain
from mupeg_bench.media.drawing import COLOURS
from mupeg_bench.viewer.clips import write_clip, write_poster
from mupeg_bench.viewer.page_scenes import PageScene, page_scenes
from mupeg_bench.viewer.verdicts import failures_first
from mupeg_bench.workers import Workers, open_workers
from mupeg_eval.digests import digest_of
from mupeg_eval.editions import SHARED_RECORDING
from mupeg_eval.editions.official import is_simulated
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.outputs.destination import Destination
from mupeg_eval.reports.pages import templates_in
from mupeg_eval.reports.report import Report
from mupeg_eval.reports.styles import percent
from mupeg_eval.scoring.evaluation import find_target, make_report
from mupeg_eval.scoring.outcome import score_submission
from mupeg_eval.submissions.reading import SubmissionFiles, open_submission
from mupeg_eval.tracks import WINDOW_STEP
from mupeg_eval.truth import read_people


def write_site(
    edition: EditionName,
    split: str | None = None,
    submission: Path | None = None,
    inputs: str | None = None,
    out: Path | None = None,
    workers: int | None = None,
    force: bool = False,
) -> Path:
    """Write the page, and return its path. Clips from an earlier run into `out` are kept."""
    if submission is None and inputs is not None:
        raise InputError("--inputs is a submission's tier. Add --submission, or leave it out.")
    submitted = None if submission is None else open_submission(submission, inputs=inputs)
    split = split or (submitted.method.split if submitted else None) or default_split(edition)
    opened = obtain(edition, [split])
    stored = {scene.id: scene for scene in opened.scenes(split)}
    folder = out or Path(f"{opened.name}-{split}")
    destination = Destination(folder, "mupeg show", force, ["index.html"])
    scenes, report = _contents(opened, split, submitted)
    # Named by the shards' content, so that a rebuilt edition never plays old clips.
    shards = [shard.sha256 for shard in opened.split(split).shards]
    media = f"clips-{digest_of(shards)[:12]}"
    with destination.draft() as draft, open_workers(workers) as pool:
        with atomic_text(draft / "index.html") as stream:
            stream.write(_render(opened, split, scenes, report, media))
        (draft / media).mkdir()
        for name in destination.unedited():
            if name.startswith(f"{media}/"):
                shutil.copyfile(folder / name, draft / name)
        _write_missing_media(draft / media, scenes, stored, pool)
    return folder / "index.html"


def _render(
    opened: BuiltEdition, split: str, scenes: list[PageScene], report: Report | None, media: str
) -> str:
    templates = templates_in(Path(__file__).parent)
    templates.filters["percent"] = percent
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    data = {"scenes": scenes, "media": media, "colours": COLOURS, "windowStep": WINDOW_STEP}
    return templates.get_template("page.html").render(
        edition=opened.name,
        split=split,
        simulated=is_simulated(opened.manifest.recipe),
        warning=SHARED_RECORDING if opened.shares_recording else None,
        report=report,
        data=data | {"judged": bool(report)},
    )


def _write_missing_media(
    folder: Path, scenes: list[PageScene], stored: dict[str, StoredScene], workers: Workers
) -> None:
    def lacking(suffix: str) -> list[PageScene]:
        return [scene for scene in scenes if not (folder / f"{scene['id']}{suffix}").exists()]

    posters = [(stored[scene["id"]], scene["poster"]) for scene in lacking(".jpg")]
    clips = [stored[scene["id"]] for scene in lacking(".mp4")]
    list(workers.map(partial(write_poster, folder), posters, "posters"))
    list(workers.map(partial(write_clip, folder), clips, "clips"))


def _contents(
    edition: BuiltEdition, split: str, submitted: SubmissionFiles | None
) -> tuple[list[PageScene], Report | None]:
    people = read_people(edition.folder / "truth" / split) if edition.split(split).truth else []
    scenes = page_scenes(edition.scenes(split), people, edition.split(split).real_scenes)
    if submitted is None:
        return scenes, None
    target = find_target(submitted.method, edition.folder, split, None)
    submission = target.read(submitted)
    truth = target.truth
    outcome = score_submission(submission, truth)
    report = make_report(submission, outcome, target)
    return failures_first(scenes, submission, outcome, truth), report
