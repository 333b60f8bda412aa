"""What the static pages share."""

from pathlib import Path

import jinja2

from mupeg_eval.errors import InputError, printable


def page_in(folder: Path, generator: str) -> Path:
    """The path of the folder's index.html, unless something other than `generator` wrote it."""
    page = folder / "index.html"
    mark = f'<meta name="generator" content="{generator}">'.encode()
    if page.exists() and mark not in page.read_bytes():
        raise InputError(f"{printable(str(page))} is some other page. Choose another folder.")
    return page


def templates_in(folder: Path) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
