"""baseline-scores.json: each split's baseline scores, sealed to the files that they came from.

A seal is the digest of the scores, the entries and the truth. It shows that none of them has
changed. It does not show who wrote them, so only the installed package's file is ever believed.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mupeg_eval.digests import digest_of, file_digest
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.reports.comparison import Gap
from mupeg_eval.reports.floor import Floor
from mupeg_eval.reports.report import Report
from mupeg_eval.reports.styles import to_json

# A report's keys that follow from other files, so that only a new score changes this one.
_NOT_STORED = ("version", "best_control", "shared_recording")


@dataclass(frozen=True)
class Result:
    """An entry's report, and its paired gaps from the best recogniser and tracker of its tier."""

    report: Report
    gap: Gap | None
    tracking_gap: Gap | None


@dataclass(frozen=True)
class StoredScores:
    """One split's floor, and its baselines' results by name: tier by tier, best first."""

    floor: Floor
    results: dict[str, Result]

    @property
    def reports(self) -> list[Report]:
        """The reports alone, in the same order."""
        return [result.report for result in self.results.values()]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        floor = {key: value for key, value in asdict(self.floor).items() if key not in _NOT_STORED}
        return {"floor": floor, "results": list(map(_result_json, self.results.values()))}


def scores_path(edition_folder: Path) -> Path:
    """Where an edition keeps its baselines' scores."""
    return edition_folder / "leaderboard" / "baseline-scores.json"


def baselines_folder(edition_folder: Path) -> Path:
    """Where an edition keeps its baselines' entries, in a folder for each split."""
    return edition_folder / "leaderboard" / "baselines"


def stored_scores(
    edition_folder: Path, split: str, files_in: Path | None = None
) -> StoredScores | None:
    """None if the split's scores are absent, damaged or stale.

    `files_in` is another copy of the edition's folder, whose entries and truth they must fit.
    """
    try:
        stored = json.loads(scores_path(edition_folder).read_bytes())[split]
        if stored.pop("seal") != _seal(stored, files_in or edition_folder, split):
            return None
        results = {values["report"]["name"]: _read_result(values) for values in stored["results"]}
        return StoredScores(Floor(**stored["floor"]), results)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def write_scores(edition_folder: Path, by_split: Mapping[str, StoredScores]) -> None:
    """Replace the edition's file, or remove it if there are no scores."""
    if not by_split:
        scores_path(edition_folder).unlink(missing_ok=True)
        return
    sealed = {}
    for split, scores in by_split.items():
        values = scores.to_dict()
        sealed[split] = {"seal": _seal(values, edition_folder, split), **values}
    with atomic_text(scores_path(edition_folder)) as stream:
        stream.write(to_json(sealed) + "\n")


def _seal(values: Mapping[str, Any], edition_folder: Path, split: str) -> str:
    entries = (baselines_folder(edition_folder) / split).glob("*/[!.]*")
    truth = (edition_folder / "truth" / split).glob("[!.]*")
    files = {
        path.relative_to(edition_folder).as_posix(): file_digest(path)
        for path in (*entries, *truth)
        if path.is_file()
    }
    return digest_of(values, files)


def _result_json(result: Result) -> dict[str, Any]:
    report = result.report.to_dict()
    return {
        "report": {key: value for key, value in report.items() if key not in _NOT_STORED},
        "gap": result.gap and asdict(result.gap),
        "tracking_gap": result.tracking_gap and asdict(result.tracking_gap),
    }


def _read_result(values: Mapping[str, Any]) -> Result:
    gaps = (values[key] and Gap(**values[key]) for key in ("gap", "tracking_gap"))
    return Result(Report.from_dict(values["report"]), *gaps)
