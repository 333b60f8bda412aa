"""A split as a Hugging Face dataset: in Python, or as a folder of Parquet files."""

import os
from itertools import groupby
from pathlib import Path
from typing import Any

from filelock import FileLock

from mupeg_bench.edition import EditionName
from mupeg_bench.executor import Workers, open_workers
from mupeg_bench.exports.format import Format, Request, summary
from mupeg_bench.exports.hf_metadata import hub_split, write_card, write_croissant
from mupeg_bench.exports.hf_rows import batches, features, pending_rows, rows
from mupeg_bench.extras import require
from mupeg_bench.files import write_json
from mupeg_bench.scenes import Scene, Scenes, load
from mupeg_bench.views.cache import Step
from mupeg_bench.views.shelf import ABOUT, cache_folder, lock_of
from mupeg_eval.files import whole_file
from mupeg_eval.method import TIERS

_BATCHES_A_FILE = 32


def to_hf(
    edition: EditionName,
    split: str = "pair",
    inputs: str = "video",
    labels: bool = False,
    *,
    streaming: bool = False,
    workers: int | None = None,
) -> Any:
    """What `load` gives, as a `datasets.Dataset` or, with `streaming`, an `IterableDataset`.

    `video` is a torchcodec decoder, and `masks` one image of track numbers a frame.
    """
    require("hf", "datasets")
    from datasets import Dataset, IterableDataset, NamedSplit

    scenes = load(edition, split, inputs, labels)
    name = NamedSplit(hub_split(split))
    if streaming:
        # A list is what Datasets deals out among a DataLoader's workers.
        shards = {"pending": pending_rows(scenes)}
        return IterableDataset.from_generator(rows, features(scenes), shards, name)
    # The key covers the shards' content, the labels and the code, so that no row can be stale.
    step = Step("hf", inputs, Scene.as_item, settings=scenes.subjects)
    key = step.key([shard.sha256 for shard in scenes.edition.split(split).shards])
    table = cache_folder() / key[:24] / "rows.arrow"
    cache_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(lock_of(table.parent)):
        if not table.exists():
            about = {"name": f"hf {inputs}", "edition": scenes.edition.name, "split": split}
            write_json(table.parent / ABOUT, about)
            with open_workers(workers) as pool:
                _write_arrow(scenes, table, pool)
        return Dataset.from_file(os.fspath(table), split=name)


def _write_arrow(scenes: Scenes, path: Path, workers: Workers) -> None:
    import pyarrow as pa

    with (
        whole_file(path) as draft,
        draft.open("wb") as file,
        pa.ipc.new_stream(file, features(scenes).arrow_schema) as writer,
    ):
        for batch in batches(scenes, workers):
            writer.write_batch(batch)


def _write(request: Request, out: Path) -> str:
    require("hf", "datasets", "mlcroissant")
    from pyarrow.parquet import ParquetWriter

    scenes = request.scenes()
    columns = features(scenes)
    (out / "data").mkdir()
    numbered = enumerate(batches(scenes, request.workers))
    for part, its in groupby(numbered, key=lambda it: it[0] // _BATCHES_A_FILE):
        path = out / "data" / f"{hub_split(scenes.split)}-{part:05}.parquet"
        # Statistics and dictionaries of videos would only copy them.
        with ParquetWriter(
            path, columns.arrow_schema, use_dictionary=False, write_statistics=["scene"]
        ) as writer:
            for _, batch in its:
                writer.write_batch(batch)
    write_card(scenes, list(columns), out)
    write_croissant(scenes, list(columns), out)
    return summary(scenes)


HF = Format(_write, TIERS)
