"""Writes a submission folder from rows in memory."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from mupeg_eval.editions import DEFAULT_SPLIT, bundled_editions, find_edition
from mupeg_eval.errors import InputError
from mupeg_eval.files import File, PathLike, writing
from mupeg_eval.method import make_method
from mupeg_eval.rows import Row
from mupeg_eval.table_texts import TABLES, table_texts
from mupeg_eval.track_files import read_user_tracks
from mupeg_eval.tracks import TRACK_COLUMNS
from mupeg_eval.truth import read_truth

_WRITTEN_MARK = "# Written by mupeg_eval.write_submission.\n"


def write_submission(
    folder: PathLike,
    predictions: Iterable[Row] | None,
    tracks: Iterable[Row] | PathLike | None = None,
    *,
    name: str | None = None,
    inputs: str | None = None,
    edition: PathLike | None = None,
    split: str | None = None,
    digest: str | None = None,
    training: str | None = None,
    link: str | None = None,
    outside_data: bool | None = None,
    baseline: bool | None = None,
) -> Path:
    """Write predictions.csv, tracks.csv and method.toml, and return the folder.

    Rows are dicts from column to value, or what `identify` returns. `tracks` may also be the path
    of a tracker's files. `edition` is a name or a built folder, and supplies the digest if none is
    given. An earlier table that this call does not replace is renamed to `*.previous`, so that it
    is neither scored nor lost.
    """
    folder = Path(folder)
    if any(folder.glob("people.csv*")):
        raise InputError(f"{folder} is a truth folder. Write the submission somewhere else.")
    if edition is not None:
        split = split or DEFAULT_SPLIT
    if isinstance(tracks, str | os.PathLike):
        if Path(tracks).resolve().is_relative_to(folder.resolve()) and Path(tracks).is_dir():
            raise InputError(f"{folder} holds the tracker's files. Write somewhere else.")
        tracks = _track_rows(tracks, edition, split)
    if edition is not None and split is not None:
        edition, digest = _identify(edition, split, digest)
    stated = {"name": name, "inputs": inputs, "edition": edition, "split": split, "digest": digest}
    declared = {"training": training, "link": link, "outside_data": outside_data}
    method = make_method({**stated, **declared, "baseline": baseline}, "write_submission")

    # The rows are used up before the folder is touched, since making them may still fail.
    texts = table_texts(predictions, tracks)
    method_path = folder / "method.toml"
    if method.to_toml():
        texts[method_path.name] = _WRITTEN_MARK + method.to_toml()
    elif method_path.is_file() and File.at(method_path).read_text().startswith(_WRITTEN_MARK):
        _set_aside(method_path)
    for table in (*TABLES, *(f"{table}.gz" for table in TABLES)):
        if table not in texts and (folder / table).is_file():
            _set_aside(folder / table)
    for file_name, text in texts.items():
        with writing(folder / file_name) as stream:
            stream.write(text)
    return folder


def _track_rows(source: PathLike, edition: PathLike | None, split: str | None) -> Iterator[Row]:
    if edition is None or split is None:
        raise InputError("tracks in files are read against a split's scenes. Give the edition.")
    for scene, rows in read_user_tracks(source, find_edition(edition).scenes(split)).items():
        for row in rows.tolist():
            yield dict(zip(TRACK_COLUMNS, (scene, *row), strict=True))


def _identify(edition: PathLike, split: str, digest: str | None) -> tuple[str, str | None]:
    if edition not in bundled_editions() and not Path(edition, "manifest.json").is_file():
        return str(edition), digest
    found = find_edition(edition)
    digest = digest or found.built_digests.get(split)
    return found.name, digest or read_truth(found.truth_folder(split)).digest


def _set_aside(path: Path) -> None:
    path.replace(path.with_name(path.name + ".previous"))
