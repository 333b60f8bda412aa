"""A split as a Hugging Face dataset: in Python, or as a folder of Parquet files."""

import math
import os
from itertools import islice
from pathlib import Path
from typing import Any

from mupeg_bench.cache.admin import claim_entry
from mupeg_bench.cache.steps import Step, entry_folder
from mupeg_bench.editions.edition import EditionName
from mupeg_bench.exports.format import Format, Request, summary
from mupeg_bench.exports.hf_metadata import hub_split, write_card, write_croissant
from mupeg_bench.exports.hf_rows import batches, features, rows, scenes_per_batch, unread_rows
from mupeg_bench.extras import require
from mupeg_bench.hub.card import write_git_attributes
from mupeg_bench.scenes import Scenes, load
from mupeg_bench.workers import Workers, open_workers
from mupeg_eval.outputs.atomic import atomic_write
from mupeg_eval.submissions.method import TIERS

_BATCHES_PER_FILE = 32


def to_hf(
    edition: EditionName,
    split: str | None = None,
    inputs: str = "video",
    labels: bool = False,
    *,
    streaming: bool = False,
    workers: int | None = None,
) -> Any:
    """Open one split as a Hugging Face dataset, with the columns that `load` gives as keys.

    `video` is a torchcodec decoder. `masks` is one grey image a frame, in which a person's visible
    pixels hold their track id.

    Args:
        edition: An edition's name, such as `open-mini`, or the folder of a built one.
        split: As for `load`. The dataset's own split name has underscores for hyphens.
        inputs: The tier: `video`, `masks`, `boxes` or `pose`.
        labels: Whether probes come with their `subjects`. Gallery and training scenes always do.
        streaming: Whether to read rows from the shards as they are asked for, instead of writing
            an Arrow table to the cache first.
        workers: The number of processes that write the table's masks. By default, one a core.

    Returns:
        A `datasets.Dataset` or, with `streaming`, a `datasets.IterableDataset`.

    Raises:
        InputError: As `load` does, and if the `hf` extra is not installed.

    Example:
        >>> import mupeg_bench
        >>> mupeg_bench.to_hf("open-mini", "pair", inputs="boxes", workers=1).column_names
        ['scene', 'people', 'video', 'tracks', 'present', 'boxes']
    """
    require("hf", "datasets")
    from datasets import Dataset, IterableDataset, NamedSplit

    scenes = load(edition, split, inputs, labels)
    name = NamedSplit(hub_split(scenes.split))
    if streaming:
        # A list is what Datasets deals out among a DataLoader's workers.
        shards = {"unread": unread_rows(scenes)}
        return IterableDataset.from_generator(rows, features(scenes), shards, name)
    # The key covers the shards' content, the labels and the code, so that no row can be stale.
    step = Step("hf", inputs, batches, settings=scenes.subjects)
    table = entry_folder(step, scenes) / "rows.arrow"
    if not table.exists():
        with claim_entry(table.parent, f"hf {inputs}", scenes.edition.name, scenes.split):
            if not table.exists():  # another process may have been first
                with open_workers(workers) as pool:
                    _write_arrow(scenes, table, pool)
    return Dataset.from_file(os.fspath(table), split=name)


def _write_arrow(scenes: Scenes, path: Path, workers: Workers) -> None:
    import pyarrow as pa

    schema = features(scenes).arrow_schema
    with (
        atomic_write(path) as draft,
        draft.open("wb") as file,
        pa.ipc.new_stream(file, schema) as writer,
    ):
        for batch in batches(scenes, schema, workers):
            writer.write_batch(batch)


def _write(request: Request, out: Path) -> str:
    require("hf", "datasets", "mlcroissant")
    splits = request.load()
    # One repository has one set of columns, so `subjects` and `people` are null where withheld.
    columns = features(*splits)
    (out / "data").mkdir()
    for scenes in splits:
        _write_parquet(scenes, columns.arrow_schema, out / "data", request.workers)
    write_card(splits, list(columns), out)
    write_croissant(splits, list(columns), out)
    write_git_attributes(out)
    return summary(splits)


def _write_parquet(scenes: Scenes, schema: Any, folder: Path, workers: Workers) -> None:
    from pyarrow.parquet import ParquetWriter

    files = math.ceil(len(scenes) / (scenes_per_batch(scenes) * _BATCHES_PER_FILE))
    remaining = batches(scenes, schema, workers)
    for number in range(files):
        # Datasets finds splits by this pattern, so exports can be copied into one repository.
        path = folder / f"{hub_split(scenes.split)}-{number:05}-of-{files:05}.parquet"
        # Statistics and dictionaries of videos would only copy them.
        with ParquetWriter(path, schema, use_dictionary=False, write_statistics=["scene"]) as file:
            for batch in islice(remaining, _BATCHES_PER_FILE):
                file.write_batch(batch)


HF = Format(_write, TIERS)
