"""Finds MOTChallenge sequences behind a path: in a folder, a zip, or a folder of either."""

import configparser
import os
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mupeg_eval import limits
from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.tables.columns import composed
from mupeg_eval.tables.files import File, is_hidden, zip_members

_BOXES, _LABELS, _INFO = "gt/gt.txt", "gt/labels.txt", "seqinfo.ini"
_DEPTHS = ("", "*/", "*/*/")  # a sequence, a folder of them, and a data set with train/ and test/
_SHAPE_KEYS = ("seqLength", "imWidth", "imHeight")


@dataclass(frozen=True)
class SequenceFiles:
    """One sequence's files. `boxes` is None where the truth is withheld, as in a test set."""

    name: str
    boxes: File | None
    labels: File | None
    info: File | None


@dataclass(frozen=True)
class SequenceInfo:
    """What seqinfo.ini says. Whatever it leaves out is empty, or 0."""

    name: str = ""
    frames: int = 0
    width: int = 0
    height: int = 0
    rate: str = ""  # as written, since only a build needs it to be a number
    images: str = ""  # the folder of frames


def find_sequences(path: Path) -> list[SequenceFiles]:
    """The sequences at `path`, by name. There are none in a split's own truth folder."""
    if path.is_dir() and any(path.glob("people.csv*")):
        return []
    found: dict[str, SequenceFiles] = {}
    for sequence in _sequences_at(path):
        if found.setdefault(sequence.name, sequence) is not sequence:
            raise InputError(
                f"{printable(str(path))} holds two sequences called {quoted(sequence.name)}. "
                "Rename one, or give a folder that holds only one of them."
            )
    return [found[name] for name in sorted(found)]


def sequence_in(folder: Path) -> SequenceFiles:
    """The files of the one sequence whose folder this is."""
    paths = (folder / part for part in (_BOXES, _LABELS, _INFO))
    files = (File.at(path) if path.is_file() else None for path in paths)
    return SequenceFiles(composed(Path(os.path.normpath(folder.absolute())).name), *files)


def _sequences_at(path: Path) -> Iterator[SequenceFiles]:
    whole = path.absolute() if path.name not in ("", "..") else path.resolve()
    if path.is_dir():
        if (path / "gt.txt").is_file():
            yield _lone_file(path / "gt.txt", whole / "gt.txt")
            return
        files = _folder_files(path)
        yield from _grouped(files, whole.name)
        unpacked = {PurePosixPath(name).parts[0] for name in files}
        if _BOXES not in files:
            for archive in sorted(path.glob("*.zip")):
                if archive.stem not in unpacked and not is_hidden(archive.name):
                    yield from _sequences_at(archive)
    elif path.suffix.lower() == ".zip":
        yield from _grouped(dict(zip_members(_open_zip(path), File.at(path).name)), path.stem)
    elif path.suffix.lower() == ".txt":
        yield _lone_file(path, whole)


def _folder_files(folder: Path) -> dict[str, File]:
    """Only the files that are wanted, since a sequence may have many thousands of frames."""
    return {
        path.relative_to(folder).as_posix(): File.at(path)
        for depth in _DEPTHS
        for name in (_BOXES, _LABELS, _INFO)
        for path in folder.glob(depth + name)
        if not any(map(is_hidden, path.relative_to(folder).parts))
    }


def _open_zip(path: Path) -> zipfile.ZipFile:
    """The zip may be of any size, since its frames are never read."""
    name = File.at(path).name
    try:
        return zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{name}: not a whole zip file ({error}). Zip it again.") from None


def _grouped(files: Mapping[str, File], top_name: str) -> Iterator[SequenceFiles]:
    """A sequence is named after its folder, which at the top is `top_name`."""
    folders = {
        name.removesuffix(mark)
        for name in files
        for mark in (_BOXES, _INFO)
        if name == mark or name.endswith(f"/{mark}")
    }
    for folder in sorted(folders):
        name = composed(PurePosixPath(folder).name or top_name)
        yield SequenceFiles(name, *(files.get(folder + part) for part in (_BOXES, _LABELS, _INFO)))


def _lone_file(path: Path, absolute: Path) -> SequenceFiles:
    """A gt.txt that was given itself, with the files that belong to it."""

    def optional(other: Path) -> File | None:
        return File.at(other) if other.is_file() else None

    labels = optional(path.with_name("labels.txt"))
    if absolute.parent.name == "gt" and path.name.startswith("gt"):
        folder = absolute.parents[1]
        return SequenceFiles(composed(folder.name), File.at(path), labels, optional(folder / _INFO))
    name = absolute.parent.name if path.name == "gt.txt" else path.stem
    return SequenceFiles(composed(name), File.at(path), labels, None)


def read_sequence_info(file: File) -> SequenceInfo:
    """What a seqinfo.ini says of its sequence."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    text = file.read_text(limits.METHOD_BYTES)
    try:
        parser.read_string(text)
        section = parser["Sequence"]
        shape = [int(section.get(key) or 0) for key in _SHAPE_KEYS]
    except (configparser.Error, KeyError, ValueError):
        shape = None
    if shape is None or not all(0 <= value <= limits.FRAME for value in shape):
        raise InputError(
            f"{file.name}: this needs a [Sequence] section in which {', '.join(_SHAPE_KEYS)} are "
            "whole numbers. Correct the file, or remove it."
        )
    frames, width, height = shape
    rate, images = section.get("frameRate", ""), section.get("imDir", "")
    return SequenceInfo(section.get("name", ""), frames, width, height, rate, images)
