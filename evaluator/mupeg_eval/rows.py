"""Rows in memory as CSV text."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO

from mupeg_eval.errors import InputError, quoted

Row = Mapping[str, object]


def write_rows(stream: IO[str], columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(cell, row) for row in rows)


def cell(value: object) -> object:
    if type(value) is int or type(value) is str:
        return value
    if hasattr(value, "item"):  # a NumPy scalar or a tensor
        try:
            value = value.item()
        except (ValueError, RuntimeError):
            raise InputError(
                f"{quoted(str(value))} holds several values. Give one value for each column."
            ) from None
    return int(value) if isinstance(value, float) and value.is_integer() else value


def complete_rows(name: str, required: Iterable[str], rows: Iterable[Row]) -> Iterator[Row]:
    """The rows with their keys spelt as the reader spells columns. Each must fill `required`."""
    for number, given in enumerate(rows, 1):
        if not isinstance(given, Mapping):
            raise InputError(
                f"{name}, row {number}: {quoted(repr(given))} is not a dict from column to value. "
                "Give a list of dicts; for a DataFrame, frame.to_dict('records')."
            )
        row = {str(key).strip().lower(): value for key, value in given.items()}
        if missing := [column for column in required if row.get(column) is None]:
            raise InputError(f"{name}, row {number}: missing {', '.join(missing)}. Add a value.")
        yield row


def write_mappings(
    stream: IO[str], required: Sequence[str], optional: Sequence[str], rows: Iterable[Row]
) -> None:
    """Write the required columns, and those optional ones that any row fills."""
    columns = list(required)
    if optional:
        rows = list(rows)
        columns += [name for name in optional if any(row.get(name) is not None for row in rows)]
    write_rows(stream, columns, ([row.get(name) for name in columns] for row in rows))
