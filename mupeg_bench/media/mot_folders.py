"""The footage in a MOTChallenge sequence's folder."""

import math
from collections.abc import Iterator
from pathlib import Path

from mupeg_bench.masks.patch import Image
from mupeg_bench.media.recordings import VIDEO_SUFFIXES, FrameFolder, Recording, frame_files
from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.tables.files import is_hidden
from mupeg_eval.truth.mot_files import SequenceInfo

_USUAL_FRAMES = "img1"
_MIN_FPS, _MAX_FPS = 1, 500


def is_mot_folder(path: Path) -> bool:
    """Whether it has any of a sequence's parts. A test sequence has no truth."""
    return any((path / part).exists() for part in ("seqinfo.ini", "gt/gt.txt", _USUAL_FRAMES))


def find_footage(folder: Path, info: SequenceInfo) -> Path:
    """The sequence's folder of frames, or its one video."""
    for name in filter(None, (info.images, _USUAL_FRAMES)):
        if (folder / name).is_dir() and frame_files(folder / name):
            return folder / name
    inside = sorted(path for path in folder.iterdir() if not is_hidden(path.name))
    videos = [path for path in inside if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()]
    found = videos or [path for path in (folder, *inside) if path.is_dir() and frame_files(path)]
    if not found:
        raise InputError(
            f"{printable(str(folder))} has no footage. Put its frames in {_USUAL_FRAMES}/, or "
            "one video beside gt/."
        )
    if len(found) > 1:
        raise InputError(
            f"the footage of {printable(str(folder))} could be {quoted(found[0].name)} or "
            f"{quoted(found[1].name)}. Keep only the one that was annotated there."
        )
    return found[0]


def as_annotated(recording: Recording) -> Iterator[Image]:
    """Annotators count the frames that are stored, however unevenly they were filmed."""
    if isinstance(recording, FrameFolder):
        return (frame for _, frame in recording.frames("rgb"))
    return (frame for _, frame in recording.frames("rgb", as_stored=True))


def stated_rate(folder: Path, info: SequenceInfo, recording: Recording) -> float | None:
    """Frames a second, by seqinfo.ini or else by the recording. None if neither says."""
    try:
        rate = float(info.rate) if info.rate else recording.rate
    except ValueError:
        rate = math.nan
    if rate is not None and not _MIN_FPS <= rate <= _MAX_FPS:
        raise InputError(
            f"the frame rate of {printable(str(folder))} is {quoted(info.rate or f'{rate:g}')}. "
            f"In its seqinfo.ini, give a frameRate from {_MIN_FPS} to {_MAX_FPS}, such as 29.97."
        )
    return rate
