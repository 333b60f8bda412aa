"""The bundled baselines: their entries, and the stored scores that reports quote."""

import os
from collections.abc import Iterable
from pathlib import Path

from mupeg_eval.editions import bundled_editions, bundled_root
from mupeg_eval.editions.edition import Edition
from mupeg_eval.errors import InputError, quoted
from mupeg_eval.reports.report import Report
from mupeg_eval.scoring.stored_scores import baselines_folder, scores_path, stored_scores


def names_baseline(source: object) -> bool:
    """Whether it is the name of a baseline that has an entry. A file of that name wins."""
    if not isinstance(source, str | os.PathLike) or os.path.lexists(source):
        return False
    entries = bundled_root().glob("*/leaderboard/baselines/*/*")
    return str(source).lower() in {folder.name for folder in entries}


def baseline_folders(origin: tuple[Edition, str] | None) -> dict[str, Path]:
    """The baselines' entries on an edition's split, by name. A user's own edition has none."""
    if origin is None or (shipped := origin[0].shipped_folder) is None:
        return {}
    descriptions = (baselines_folder(shipped) / origin[1]).glob("*/method.toml")
    return {path.parent.name: path.parent for path in sorted(descriptions)}


def missing_baseline(name: str, where: str, bundled: Iterable[str]) -> InputError:
    """The refusal of a baseline that has no entry on the splits that `where` names."""
    others = ", ".join(bundled)
    advice = f"Choose from {others}, or run" if others else "No baseline has one there, so run"
    return InputError(
        f"there is no entry of a baseline {quoted(name)} on {where}. "
        f"{advice} it with `mupeg baseline` and give its folder."
    )


def read_scores(edition_folder: Path) -> list[Report]:
    """The reports of an edition's baselines, best first within each board."""
    reports = []
    for split in _entered_splits(edition_folder):
        if (stored := stored_scores(edition_folder, split)) is None:
            raise InputError(_stale(edition_folder))
        reports += stored.reports
    return reports


def split_scores(edition_folder: Path, split: str) -> tuple[list[Report], list[str]]:
    """The reports of a split's baselines, or none and a note if the stored ones do not hold."""
    if stored := stored_scores(edition_folder, split):
        return stored.reports, []
    return [], [_stale(edition_folder)] if split in _entered_splits(edition_folder) else []


def _entered_splits(edition_folder: Path) -> list[str]:
    entries = baselines_folder(edition_folder).glob("*/*/method.toml")
    return sorted({path.parents[1].name for path in entries})


def _stale(edition_folder: Path) -> str:
    return (
        f"{scores_path(edition_folder)} is damaged or out of date, so its scores are not used. "
        "Run `mupeg leaderboard --write-scores`."
    )


def baselines_beside(report: Report) -> list[Report]:
    """The bundled baselines that faced the same scenes with the same inputs."""
    same = [
        baseline
        for edition in bundled_editions()
        if report.edition in (None, edition)
        for baseline in _with_digest(bundled_root() / edition, report.digest, report.split)
        if baseline.inputs == report.inputs
    ]
    # Editions of different footage may share their pairings, and with them the digest.
    return same if len({(baseline.edition, baseline.split) for baseline in same}) == 1 else []


def _with_digest(edition_folder: Path, digest: str, split: str | None) -> list[Report]:
    """Each method.toml states the digest, which spares checking the seals of other splits."""
    entries = baselines_folder(edition_folder)
    return [
        report
        for name in _entered_splits(edition_folder)
        if split in (None, name)
        and digest.encode() in next((entries / name).glob("*/method.toml")).read_bytes().lower()
        for report in split_scores(edition_folder, name)[0]
        if report.digest == digest
    ]
