"""A model's saved embeddings or distances, and the table that says what their rows are."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mupeg_eval import limits
from mupeg_eval.arrays import Flags
from mupeg_eval.editions import gallery_for
from mupeg_eval.editions.edition import Edition
from mupeg_eval.editions.scene_splits import refuse_other_splits, splits_of
from mupeg_eval.errors import InputError
from mupeg_eval.matching.array_files import map_arrays, take_rows
from mupeg_eval.matching.embeddings import finite_array
from mupeg_eval.matching.identification import Identification, identify
from mupeg_eval.tables.columns import KnownIds, Table
from mupeg_eval.tables.files import File
from mupeg_eval.tables.memory import MemoryTable
from mupeg_eval.tables.reader import TableSource, read_table
from mupeg_eval.tables.rows import Row, cell
from mupeg_eval.tiers import TIER_NAMED
from mupeg_eval.truth import read_people

_REQUIRED = ("scene", "track")
_OPTIONAL = ("start", "tier")


class SavedAnswers(NamedTuple):
    """A model's answers, with the tier of the export that it ran on, if its index states one."""

    answers: Identification
    tier: str | None


class _Index(NamedTuple):
    """The flags are for all of the table's rows. Those of other splits have neither."""

    probes: list[Row]
    gallery: list[Row]
    is_probe: Flags
    is_gallery: Flags
    tier: str | None


def identify_saved(
    kind: str, path: Path, index: Path | None, edition: Edition, split: str, metric: str
) -> SavedAnswers:
    """`kind` is "embeddings" or "distances". The edition says which items are the gallery."""
    arrays = map_arrays(path, kind, (*_REQUIRED, *_OPTIONAL))
    table = File.at(index) if index else _index_within(File.at(path).name, arrays)
    items = _read_index(table, edition, split, several_splits=kind == "embeddings")
    if kind == "distances":
        return SavedAnswers(
            identify(items.probes, items.gallery, distances=arrays[kind]), items.tier
        )
    embeddings = finite_array(arrays.pop(kind), kind)
    if len(embeddings) != (rows := len(items.is_probe)):
        raise InputError(
            f"there are {len(embeddings):,} embeddings, but {table.name} has {rows:,} rows. "
            "Give one row for each embedding, in their order."
        )
    of_probes = take_rows(embeddings, np.flatnonzero(items.is_probe))
    of_gallery = take_rows(embeddings, np.flatnonzero(items.is_gallery))
    del embeddings  # or the largest input would be held twice
    answers = identify(items.probes, items.gallery, of_probes, of_gallery, metric=metric)
    return SavedAnswers(answers, items.tier)


def _index_within(name: str, arrays: Mapping[str, NDArray[Any]]) -> MemoryTable:
    columns = [column for column in (*_REQUIRED, *_OPTIONAL) if column in arrays]
    shapes = {arrays[column].shape for column in columns}
    if not set(_REQUIRED) <= set(columns) or len(shapes) > 1 or len(shapes.pop()) != 1:
        raise InputError(
            f"{name} does not say what its rows are. Give their table with --index, or save an "
            f".npz that also has the lists {' and '.join(_REQUIRED)}, of one length."
        )
    cells = {column: list(map(cell, arrays[column].tolist())) for column in columns}
    return MemoryTable(f"{name} (line 2 is the first item)", cells)


def _read_index(file: TableSource, edition: Edition, split: str, several_splits: bool) -> _Index:
    """Subjects come from the edition, so no label of a probe can slip into the gallery.

    With `several_splits`, the items of the edition's other splits are passed over.
    """
    probes = edition.scene_ids(split)
    gallery = gallery_for(split)
    if split == gallery:
        raise InputError(f"{split} is what probes are compared with. Give a split of probes.")
    enrolled = read_people(edition.truth_folder(gallery))
    subject_of = {person.scene: person.subject for person in enrolled}
    table = read_table(file, _REQUIRED, _OPTIONAL, numeric=("track", "start"))
    known = [*probes, *subject_of]
    others = splits_of(edition, set(table.texts["scene"][0]).difference(known))
    position = table.ids("scene", KnownIds([*known, *others]))
    track = table.whole("track", limits.TRACK).tolist()
    start = table.whole("start", limits.FRAME, required=False).tolist()
    table.faults.raise_any()
    is_probe = position < len(probes)
    is_gallery = ~is_probe & (position < len(known))
    if not (several_splits and is_probe.any()):
        refuse_other_splits(file.name, others.values(), [split])
    if not is_probe.any() or not is_gallery.any():
        raise InputError(
            f"{file.name} has no scene of {gallery if is_probe.any() else split}. Run the model "
            f"on both {gallery} and {split}, and list them together."
        )

    def items(chosen: Flags) -> list[Row]:
        return [
            {
                "scene": known[position[row]],
                "track": track[row],
                "start": start[row] if start[row] >= 0 else None,
                "subject": subject_of.get(known[position[row]]),
            }
            for row in np.flatnonzero(chosen).tolist()
        ]

    tier = _stated_tier(table.only(is_probe))
    return _Index(items(is_probe), items(is_gallery), is_probe, is_gallery, tier)


def _stated_tier(probes: Table) -> str | None:
    """A column of that name with other values is the user's own."""
    tiers = sorted(set(probes.text("tier")).intersection(TIER_NAMED))
    if len(tiers) > 1:
        raise InputError(
            f"{probes.name} has probes of tiers {' and '.join(tiers)}. Import one at a time."
        )
    return tiers[0] if tiers else None
