"""The bundled baselines: their entries, and the generated file of scores that reports quote."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mupeg_eval.editions import bundled_editions, bundled_root
from mupeg_eval.editions.edition import Edition
from mupeg_eval.errors import InputError, quoted
from mupeg_eval.reports.report import Report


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
    descriptions = (shipped / "leaderboard" / "baselines" / origin[1]).glob("*/method.toml")
    return {path.parent.name: path.parent for path in sorted(descriptions)}


def missing_baseline(name: str, where: str, bundled: Iterable[str]) -> InputError:
    """The refusal of a baseline that has no entry on the splits that `where` names."""
    others = ", ".join(bundled)
    advice = f"Choose from {others}, or run" if others else "No baseline has one there, so run"
    return InputError(
        f"there is no entry of a baseline {quoted(name)} on {where}. "
        f"{advice} it with `mupeg baseline` and give its folder."
    )


def scores_path(edition_folder: Path) -> Path:
    """Where an edition keeps its baselines' reports."""
    return edition_folder / "leaderboard" / "baseline-scores.json"


def stored_form(report: Report) -> dict[str, Any]:
    """Without the version or the best control, so that only a new score changes the file."""
    left_out = ("version", "best_control")
    return {key: value for key, value in report.to_dict().items() if key not in left_out}


def read_scores(edition_folder: Path, digest: str | None = None) -> list[Report]:
    """The reports of an edition's baselines, best first within each board. `digest` selects."""
    path = scores_path(edition_folder)
    reports = json.loads(path.read_bytes()) if path.is_file() else []
    return [Report.from_dict(report) for report in reports if digest in (None, report["digest"])]


def baselines_beside(report: Report) -> list[Report]:
    """The bundled baselines that faced the same scenes with the same inputs."""
    same = [
        baseline
        for edition in bundled_editions()
        if report.edition in (None, edition)
        for baseline in read_scores(bundled_root() / edition, report.digest)
        if baseline.inputs == report.inputs and report.split in (None, baseline.split)
    ]
    # Editions of different footage may share their pairings, and with them the digest.
    return same if len({(baseline.edition, baseline.split) for baseline in same}) == 1 else []
