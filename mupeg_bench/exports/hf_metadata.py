"""The card and the Croissant metadata of an export to Hugging Face."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from mupeg_bench.exports.hf_rows import COLUMNS
from mupeg_bench.hub.card import card_opening, describe
from mupeg_bench.scenes import Scenes
from mupeg_eval.outputs.atomic import write_json

_BODY = """\
{summaries}

{columns}

```python
import datasets

scenes = datasets.load_dataset("THIS_FOLDER_OR_REPOSITORY", split="{split}")
frames = scenes[0]["video"][:25]  # uint8 (25, height, width, 3), RGB
```

Decoding needs torchcodec and FFmpeg's shared libraries. Without them,
`scenes.cast_column("video", datasets.Video(decode=False))` gives each MP4 file's bytes.
`croissant.json` describes the same columns.
"""
# Each column's member of mlcroissant.DataType and, for an array, its shape.
_CROISSANT_TYPES = {
    "scene": ("TEXT", None),
    "people": ("INTEGER", None),
    "video": ("VIDEO_OBJECT", None),
    "tracks": ("INTEGER", "-1"),
    "present": ("BOOL", "-1,-1"),
    "masks": ("IMAGE_OBJECT", "-1"),
    "boxes": ("INTEGER", "-1,-1,4"),
    "pose": ("FLOAT", "-1,-1,17,3"),
    "subjects": ("TEXT", "-1"),
}


def hub_split(split: str) -> str:
    """Datasets allows no hyphen in a split's name."""
    return split.replace("-", "_")


def _split_summaries(splits: Sequence[Scenes]) -> str:
    return " ".join(map(_split_summary, splits))


def _split_summary(scenes: Scenes) -> str:
    digest = scenes.edition.split(scenes.split).digest
    ending = f", and its digest is `{digest}`" if digest else ""
    return f"Split `{scenes.split}` has {len(scenes):,} scenes at tier `{scenes.inputs}`{ending}."


def write_card(splits: Sequence[Scenes], columns: Sequence[str], out: Path) -> None:
    """Write README.md. It lists no files, so that it stays true as splits are added."""
    rows = [(f"`{column}`", COLUMNS[column]) for column in columns]
    table = tabulate(rows, ["column", "content"], "github")
    body = _BODY.format(
        summaries=_split_summaries(splits), columns=table, split=hub_split(splits[-1].split)
    )
    opening = card_opening(splits[0].edition.manifest, "viewer: true")
    (out / "README.md").write_text(opening + body, "utf-8")


def write_croissant(splits: Sequence[Scenes], columns: Sequence[str], out: Path) -> None:
    """Write croissant.json."""
    import mlcroissant as mlc

    fields = [_croissant_field(column) for column in columns]
    manifest = splits[0].edition.manifest
    names = [scenes.split for scenes in splits]
    about = manifest.recipe.get("about", {})
    remarks = [str(about[key]) for key in ("credit", "terms") if key in about]
    files = mlc.FileSet(
        id="parquet",
        name="parquet",
        encoding_formats=["application/x-parquet"],
        includes=[f"data/{hub_split(name)}-*.parquet" for name in names],
    )
    metadata = mlc.Metadata(
        name="-".join([manifest.edition, *names]),
        description=" ".join([describe(manifest), _split_summaries(splits), *remarks]),
        license=[str(about.get("licence", "other"))],
        conforms_to=["http://mlcommons.org/croissant/1.1"],  # the first with arrays
        distribution=[files],
        record_sets=[mlc.RecordSet(id="scenes", name="scenes", fields=fields)],
    )
    write_json(out / "croissant.json", metadata.to_json())


def _croissant_field(column: str) -> Any:
    import mlcroissant as mlc

    data_type, shape = _CROISSANT_TYPES[column]
    # Datasets keeps a file as a record of its bytes and its path.
    transforms = [mlc.Transform(json_path="bytes")] if column in ("video", "masks") else []
    return mlc.Field(
        id=f"scenes/{column}",
        name=column,
        description=COLUMNS[column],
        data_types=getattr(mlc.DataType, data_type),
        is_array=shape is not None,
        repeated=column == "masks" or None,  # or mlcroissant takes the list for one image
        array_shape=shape,
        source=mlc.Source(
            file_set="parquet", extract=mlc.Extract(column=column), transforms=transforms
        ),
    )
