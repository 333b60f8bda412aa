"""Reads `walks.csv`, a lab's list of its own recordings."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mupeg_builders.sources.own_footage import table_checks
from mupeg_builders.sources.own_footage.column_names import misnamed_columns
from mupeg_builders.sources.own_footage.entry import NAME_COLUMNS, Entry
from mupeg_eval.errors import Faults, InputError, quoted
from mupeg_eval.tables.columns import composed
from mupeg_eval.tables.files import File
from mupeg_eval.tables.reader import read_table

MAX_WALKS = 1_000_000
_FRAME_NUMBER = re.compile(r"\d{1,9}(\.0{1,2}|(\.\d+)?[eE]\+?0*\d)?")
_ROLES = ("train", "gallery", "probe", "stranger")
_REQUIRED = ("subject", "role")
_OPTIONAL = ("video", "masks", "scenario", "first", "last", "background", "place")


def read_walks_table(path: Path) -> list[Entry]:
    """The rows, in an order that does not depend on the table's."""
    entries = _read_entries(path)
    overlapping = table_checks.overlaps(entries, table_checks.file_identities)
    faults = Faults()
    for line, message in [
        *table_checks.clashing_names(entries),
        *table_checks.trained_and_tested(entries),
        *table_checks.enrolled_strangers(entries),
        *table_checks.shared_frames(overlapping),
        *table_checks.unenrolled_probes(entries),
        *table_checks.missing_videos(entries),
    ]:
        faults.add(str(path), line, message)
    faults.raise_any()
    # A boundary frame between two roles stays with the earlier walk.
    late = {later for earlier, later in overlapping if earlier.role != later.role}
    entries = [
        replace(entry, first=entry.first + 1) if entry in late else entry for entry in entries
    ]
    return sorted(
        entries, key=lambda entry: (entry.subject, entry.role, entry.recording.parts, entry.first)
    )


def _read_entries(path: Path) -> list[Entry]:
    faults = Faults()
    entries = []
    for line, row in _read_rows(path):
        try:
            entries.append(_parse_entry(line, row, path.parent))
        except InputError as error:
            faults.add(str(path), line, str(error))
    faults.raise_any()
    return entries


def _read_rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    table = read_table(File.at(path), _REQUIRED, _OPTIONAL)
    table.faults.raise_any()
    if misnamed := misnamed_columns(table.header):
        raise InputError("\n".join(f"{path}: {message}" for message in misnamed))
    if len(table.lines) > MAX_WALKS:
        raise InputError(f"{path} has more than {MAX_WALKS:,} walks. Divide it among editions.")
    columns = {name: table.text(name) for name in (*_REQUIRED, *_OPTIONAL)}
    columns |= {name: _in_one_form(columns[name]) for name in NAME_COLUMNS}
    return [
        (line, {name: cells[row] for name, cells in columns.items()})
        for row, line in enumerate(table.lines.tolist())
    ]


def _in_one_form(names: list[str]) -> list[str]:
    """A name that comes in several Unicode forms is composed. Others stay as they were typed."""
    forms = Counter(map(composed, set(names)))
    return [composed(name) if forms[composed(name)] > 1 else name for name in names]


def _parse_entry(line: int, row: dict[str, str], folder: Path) -> Entry:
    if not row["subject"]:
        raise InputError("the subject is blank. Name who walks.")
    role = row["role"].lower()
    if role not in _ROLES:
        raise InputError(f"the role is {quoted(row['role'])}. Give one of {', '.join(_ROLES)}.")
    if not row["video"] and not row["masks"]:
        raise InputError("there is neither `video` nor `masks`. Give a file or a folder of frames.")
    first = _parse_frame(row, "first", default=0)
    last = _parse_frame(row, "last", default=math.inf)
    if last < first:
        raise InputError("`last` comes before `first`. Swap them.")
    return Entry(
        line=line,
        subject=row["subject"],
        role=role,
        scenario=row["scenario"] or "normal",
        place=row["place"],
        video=parse_path(folder, row["video"]),
        masks=parse_path(folder, row["masks"]),
        background=parse_path(folder, row["background"]),
        first=int(first),
        last=last,
    )


def parse_path(folder: Path, text: str) -> Path | None:
    """Files copied from macOS may spell their accents in another form than the table does."""
    if not text:
        return None
    forms = [text] if text.isascii() else [text, composed(text), unicodedata.normalize("NFD", text)]
    paths = [folder / Path(form.replace("\\", "/")).expanduser() for form in forms]
    return next((path for path in paths if path.exists()), paths[0])


def _parse_frame(row: dict[str, str], column: str, default: float) -> float:
    if not row[column]:
        return default
    # A spreadsheet may write 5 as 5.0, 5,00 or 5E+00. But 1.000 may mean a thousand.
    text = row[column].replace(",", ".")
    if not _FRAME_NUMBER.fullmatch(text) or not float(text).is_integer():
        raise InputError(
            f"`{column}` is {quoted(row[column])}. Give a frame number from 0, in plain digits."
        )
    return int(float(text))
