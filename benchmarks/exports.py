"""The exports, `to_hf` and the page, as cases for the benchmark runner.

Each takes a built edition's folder and an empty folder, and works on split `pair` in one process.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path


def _export(to: str, inputs: str | None, edition: Path, out: Path) -> object:
    from mupeg_bench.exports.registry import export

    return export(edition, "pair", to, out, inputs, workers=1)


def _to_hf(streaming: bool, edition: Path, _: Path) -> object:
    """Reads every row, and leaves the decoding to the loaders' cases."""
    from datasets import Video

    from mupeg_bench import to_hf

    scenes = to_hf(edition, "pair", streaming=streaming, workers=1)
    return sum(len(it["video"]["bytes"]) for it in scenes.cast_column("video", Video(decode=False)))


def _page(edition: Path, out: Path) -> object:
    from mupeg_bench.viewer.site import write_site

    return write_site(edition, "pair", out=out, workers=1)


CASES: dict[str, Callable[[Path, Path], object]] = {
    **{f"export {to}": partial(_export, to, None) for to in ("truth", "mp4", "opengait", "hf")},
    "export hf, masks": partial(_export, "hf", "masks"),
    "export mot": partial(_export, "mot", "boxes"),
    "to_hf": partial(_to_hf, False),
    "to_hf, streaming": partial(_to_hf, True),
    "page": _page,
}
