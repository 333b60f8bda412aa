"""The best control that is known for a split: from its audit, or else from bundled entries."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mupeg_eval.editions.edition import Edition
from mupeg_eval.errors import printable
from mupeg_eval.metrics.counts import Count
from mupeg_eval.reports.floor import Control
from mupeg_eval.reports.report import Report

# An audit also has `one-frame`. That shows body shape, which gait methods rightly use.
_AUDIT_CONTROLS = ("background", "length", "colour", "boxes-only")
_BASELINE_CONTROLS = ("colour", "boxes-only")


def audit_path(edition_folder: Path, split: str) -> Path:
    """Where `mupeg audit` keeps a split's result."""
    return edition_folder / "audit" / f"{split}.json"


def best_control(
    edition: Edition, split: str, digest: str, baselines: Iterable[Report]
) -> tuple[Control | None, list[str]]:
    """The control that names most people, and notes on files that could not be used."""
    controls: list[Control] = []
    notes = []
    for folder in dict.fromkeys(filter(None, [edition.shipped_folder, edition.folder])):
        path = audit_path(folder, split)
        if controls or not path.is_file():
            continue
        try:
            controls = _audited_controls(path, digest, edition.footage(split))
        except ValueError as error:
            notes.append(f"{printable(str(path))} is ignored: {error}. Run `mupeg audit` again.")
    controls = controls or [
        Control(report.name, report.main_score, "baseline")
        for report in baselines
        if report.name in _BASELINE_CONTROLS and report.digest == digest and report.main_score
    ]
    return max(controls, key=lambda control: control.subject.accuracy or 0, default=None), notes


def _audited_controls(path: Path, digest: str, footage: str | None) -> list[Control]:
    """Raises a ValueError that says why, if the audit cannot be used."""
    try:
        audit = json.loads(path.read_bytes())
        made_on = audit["digest"], audit["footage"]
        controls = [
            Control(name, _count(audit["controls"][name]), "audit")
            for name in _AUDIT_CONTROLS
            if name in audit["controls"]
        ]
    except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise ValueError("it cannot be read as an audit") from None
    if made_on != (digest, footage):
        raise ValueError("it was made on other scenes or other footage")
    return controls


def _count(values: Mapping[str, Any]) -> Count:
    accuracy, low, high = (float(values[key]) for key in ("accuracy", "low", "high"))
    if not 0 <= low <= accuracy <= high <= 1:
        raise ValueError("not an accuracy within its interval")
    return Count(int(values["correct"]), int(values["total"]), accuracy, low, high)
