"""Reads `walks.csv`, a lab's list of its own recordings."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from mupeg_eval.errors import Faults, InputError, quoted
from mupeg_eval.tables import read_rows

MAX_WALKS = 1_000_000
_FRAME_NUMBER = re.compile(r"\d{1,9}(\.0{1,2}|(\.\d+)?[eE]\+?0*\d)?")
_ROLES = ("train", "gallery", "probe")
_OPTIONAL = ("video", "masks", "scenario", "first", "last", "background", "place")


@dataclass(frozen=True)
class Entry:
    line: int
    subject: str
    role: str
    scenario: str
    place: str
    video: Path | None
    masks: Path | None
    background: Path | None
    first: int
    last: float  # infinity for the recording's end

    @property
    def recording(self) -> Path:
        path = self.video or self.masks
        assert path is not None
        return path


def read_walks_table(path: Path) -> list[Entry]:
    """The rows, in an order that does not depend on the table's."""
    rows = read_rows(path, ("subject", "role"), _OPTIONAL)
    if len(rows) > MAX_WALKS:
        raise InputError(f"{path} has more than {MAX_WALKS:,} walks. Divide it among editions.")
    faults, entries = Faults(), []
    for line, row in rows:
        try:
            entries.append(_entry(line, row, path.parent))
        except InputError as error:
            faults.add(str(path), line, str(error))
    faults.raise_any()
    for line, message in [*_clashing_names(entries), *_shared_frames(entries), *_gaps(entries)]:
        faults.add(str(path), line, message)
    faults.raise_any()
    return sorted(entries, key=lambda it: (it.subject, it.role, it.recording.parts, it.first))


def _entry(line: int, row: dict[str, str], folder: Path) -> Entry:
    if not row["subject"]:
        raise InputError("the subject is blank. Name who walks.")
    if (role := row["role"].lower()) not in _ROLES:
        raise InputError(f"the role is {quoted(row['role'])}. Give one of {', '.join(_ROLES)}.")
    if not row["video"] and not row["masks"]:
        raise InputError("there is neither `video` nor `masks`. Give a file or a folder of frames.")
    first, last = _frame(row, "first", 0), _frame(row, "last", math.inf)
    if last < first:
        raise InputError("`last` comes before `first`. Swap them.")
    video, masks, background = (
        folder / Path(row[name].replace("\\", "/")).expanduser() if row[name] else None
        for name in ("video", "masks", "background")
    )
    scenario, place = row["scenario"] or "normal", row["place"]
    return Entry(
        line, row["subject"], role, scenario, place, video, masks, background, int(first), last
    )


def _frame(row: dict[str, str], column: str, default: float) -> float:
    if not row[column]:
        return default
    # A spreadsheet may write 5 as 5.0, 5,00 or 5E+00. But 1.000 may mean a thousand.
    text = row[column].replace(",", ".")
    if not _FRAME_NUMBER.fullmatch(text) or not float(text).is_integer():
        raise InputError(
            f"`{column}` is {quoted(row[column])}. Give a frame number from 0, in plain digits."
        )
    return int(float(text))


def _clashing_names(entries: list[Entry]) -> list[tuple[int, str]]:
    """`Anna` and `anna`, or `7` and `007`, may be one name or two."""
    faults = []
    for column in ("subject", "scenario", "place"):
        spellings: dict[str, str] = {}
        for entry in entries:
            name = getattr(entry, column)
            earlier = spellings.setdefault(name.casefold().lstrip("0"), name)
            if earlier != name and earlier and name:
                message = f"the {column} {quoted(name)} is also spelt {quoted(earlier)}."
                faults.append((entry.line, f"{message} Spell it one way, or rename one."))
    return faults


def _shared_frames(entries: list[Entry]) -> list[tuple[int, str]]:
    """Frames in both the gallery and a probe would hand over the answer."""
    by_file: dict[Path, list[Entry]] = defaultdict(list)
    for entry in entries:
        for path in {it.resolve() for it in (entry.video, entry.masks) if it}:
            by_file[path].append(entry)
    return sorted(
        {
            (later.line, f"it shares frames with line {earlier.line}. Use `first` and `last`.")
            for walks in by_file.values()
            for earlier, later in pairwise(sorted(walks, key=lambda it: (it.first, it.line)))
            if later.first <= earlier.last
        }
    )


def _gaps(entries: list[Entry]) -> list[tuple[int, str]]:
    enrolled = {entry.subject for entry in entries if entry.role == "gallery"}
    faults = [
        (entry.line, f"{quoted(entry.subject)} has a probe but no gallery walk. Add one.")
        for entry in entries
        if entry.role == "probe" and entry.subject not in enrolled
    ]
    if any(entry.video for entry in entries):
        mend = "Give every walk a video, or none: silhouettes cannot share a scene with footage."
        faults += [
            (entry.line, f"there is no `video`. {mend}") for entry in entries if not entry.video
        ]
    return faults
