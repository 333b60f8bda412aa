"""The card and the Croissant metadata of an export to Hugging Face."""

import json
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from mupeg_bench.card import card_opening, describe
from mupeg_bench.exports.hf_rows import COLUMNS
from mupeg_bench.files import write_json
from mupeg_bench.scenes import Scenes

_FILES = "data/*.parquet"
_CONFIGS = """\
configs:
- config_name: default
  data_files:
  - split: {split}
    path: {files}"""
_BODY = """\
{facts}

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


def hub_split(split: str) -> str:
    """Datasets allows no hyphen in a split's name."""
    return split.replace("-", "_")


def _facts(scenes: Scenes) -> str:
    digest = scenes.edition.split(scenes.split).digest
    return (
        f"These are the {len(scenes):,} scenes of split `{scenes.split}`, at tier "
        f"`{scenes.inputs}`. The split's digest is `{digest}`."
    )


def write_card(scenes: Scenes, columns: Sequence[str], out: Path) -> None:
    split = hub_split(scenes.split)
    settings = _CONFIGS.format(split=json.dumps(split), files=_FILES)
    table = tabulate([(f"`{it}`", COLUMNS[it]) for it in columns], ["column", "content"], "github")
    body = _BODY.format(facts=_facts(scenes), columns=table, split=split)
    (out / "README.md").write_text(card_opening(scenes.edition.manifest, settings) + body, "utf-8")


def write_croissant(scenes: Scenes, columns: Sequence[str], out: Path) -> None:
    import mlcroissant as mlc

    kind = mlc.DataType
    types = {
        "scene": (kind.TEXT, None),
        "people": (kind.INTEGER, None),
        "video": (kind.VIDEO_OBJECT, None),
        "tracks": (kind.INTEGER, "-1"),
        "present": (kind.BOOL, "-1,-1"),
        "masks": (kind.IMAGE_OBJECT, "-1"),
        "boxes": (kind.INTEGER, "-1,-1,4"),
        "subjects": (kind.TEXT, "-1"),
    }
    fields = [
        mlc.Field(
            id=f"scenes/{name}",
            name=name,
            description=COLUMNS[name],
            data_types=types[name][0],
            is_array=types[name][1] is not None,
            repeated=name == "masks" or None,  # or mlcroissant takes the list for one image
            array_shape=types[name][1],
            source=mlc.Source(
                file_set="parquet",
                extract=mlc.Extract(column=name),
                # Datasets keeps a file as a record of its bytes and its path.
                transforms=[mlc.Transform(json_path="bytes")] if name in ("video", "masks") else [],
            ),
        )
        for name in columns
    ]
    manifest = scenes.edition.manifest
    about = manifest.recipe.get("about", {})
    remarks = [str(about[key]) for key in ("credit", "terms") if key in about]
    files = mlc.FileSet(
        id="parquet", name="parquet", encoding_formats=["application/x-parquet"], includes=_FILES
    )
    metadata = mlc.Metadata(
        name=f"{manifest.edition}-{scenes.split}",
        description=" ".join([describe(manifest), _facts(scenes), *remarks]),
        license=[str(about.get("licence", "other"))],
        conforms_to=["http://mlcommons.org/croissant/1.1"],  # the first with arrays
        distribution=[files],
        record_sets=[mlc.RecordSet(id="scenes", name="scenes", fields=fields)],
    )
    write_json(out / "croissant.json", metadata.to_json())
