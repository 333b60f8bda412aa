"""A MOTChallenge folder: its footage and its boxes, checked against each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mupeg_bench.masks.patch import Image
from mupeg_bench.media.mot_folders import as_annotated, find_footage, stated_rate
from mupeg_bench.media.recordings import (
    FrameFolder,
    Recording,
    open_recording,
)
from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.truth.mot_files import SequenceInfo, find_sequences, sequence_in
from mupeg_eval.truth.mot_sequence import MotSequence, read_sequence

ASSUMED_FPS = 25.0
_FPS_DIGITS = 2  # the codec's time base can hold every such rate
_MAX_SHARE_OUTSIDE = 0.25  # of the boxes; MOT17's pedestrians have a few per cent wholly outside


@dataclass(frozen=True, eq=False)
class Sequence:
    """An annotated recording, of which only the first frame has been decoded.

    Attributes:
        boxes: What its gt.txt says.
        footage: Its video, or its folder of frames.
        length: The number of frames.
        size: Width and height as filmed.
        stated_fps: Frames a second; None if nothing says.
    """

    boxes: MotSequence
    footage: Path
    length: int
    size: tuple[int, int]
    stated_fps: float | None

    @property
    def name(self) -> str:
        """That of its folder."""
        return self.boxes.name

    @property
    def fps(self) -> float:
        """Frames a second."""
        return round(self.stated_fps or ASSUMED_FPS, _FPS_DIGITS)

    @property
    def stored_size(self) -> tuple[int, int]:
        """The codec needs even sides. Padding, unlike scaling, leaves the boxes as they are."""
        width, height = self.size
        return width + width % 2, height + height % 2

    def frames(self) -> Iterator[Image]:
        """RGB frames of the stored size, one at a time."""
        width, height = self.size
        padding = (0, height % 2), (0, width % 2), (0, 0)
        count = 0
        for frame in as_annotated(open_recording(self.footage)):
            count += 1
            yield frame if self.size == self.stored_size else np.pad(frame, padding, "edge")
        if count != self.length:
            raise InputError(
                f"{_shown(self.footage)} lists {self.length:,} frames, but {count:,} can be "
                "decoded, so its boxes may be out of step. Give its frames as images."
            )


def open_sequence(folder: Path) -> Sequence:
    """Read a sequence's truth, and find its footage."""
    files = sequence_in(folder)
    if files.boxes is None:
        raise InputError(_why_no_truth(folder))
    boxes = read_sequence(files, files.boxes)
    recording = open_recording(find_footage(folder, boxes.info))
    if isinstance(recording, FrameFolder):
        _check_numbering(recording, boxes.info)
    _check_length(recording, boxes)
    height, width = next(as_annotated(recording)).shape[:2]
    _check_size(recording.path, (width, height), boxes)
    fps = stated_rate(folder, boxes.info, recording)
    return Sequence(boxes, recording.path, recording.count, (width, height), fps)


def _why_no_truth(folder: Path) -> str:
    if not folder.exists():
        return f"{_shown(folder)} does not exist. Paths are relative to the table's own folder."
    if not folder.is_dir():
        return f"{_shown(folder)} is a file. Give the folder that holds gt/gt.txt, unzipped."
    if inside := [found for found in find_sequences(folder) if found.boxes]:
        return (
            f"{_shown(folder)} is not itself a sequence. Give each folder that holds a gt/gt.txt "
            f"its own rows, such as that of {quoted(inside[0].name)}."
        )
    return f"{_shown(folder)} has no gt/gt.txt. Add its boxes, or leave the sequence out."


def _check_numbering(frames: FrameFolder, info: SequenceInfo) -> None:
    """One missing frame would put every later box on the wrong picture."""
    numbering = frames.numbering
    if frames.length != frames.count:
        gap = int(np.argmax(np.diff(numbering.slots) > 1))
        before, after = numbering.names[gap : gap + 2]
        raise InputError(
            f"{_shown(frames.path)} lacks frames between {quoted(before)} and {quoted(after)}. "
            "Restore them."
        )
    first, step = numbering.numbers[0], numbering.stride
    if not info.frames and step is not None and (first > 1 or step > 1):
        raise InputError(
            f"the frames in {_shown(frames.path)} are numbered from {first} in steps of {step}, "
            "so some may be missing. Restore them or, if gt.txt counts just these frames from 1, "
            f"add a seqinfo.ini with seqLength={frames.count} under [Sequence]."
        )


def _check_length(recording: Recording, boxes: MotSequence) -> None:
    has = f"{_shown(recording.path)} has {recording.count:,} frames"
    if boxes.info.frames not in (0, recording.count):
        raise InputError(
            f"{has}, but seqinfo.ini's seqLength is {boxes.info.frames}. Give just the frames "
            "that were annotated, or correct seqinfo.ini."
        )
    if (last := int(boxes.frame.max()) + 1) > recording.count:
        raise InputError(f"{has}, but gt.txt has boxes up to frame {last}. Restore the others.")


def _check_size(footage: Path, size: tuple[int, int], boxes: MotSequence) -> None:
    has = f"{_shown(footage)} has frames of {size[0]}×{size[1]}"
    hint = "Give the footage at the size at which it was annotated."
    stated = boxes.info.width, boxes.info.height
    if all(stated) and stated != size:
        raise InputError(f"{has}, but seqinfo.ini says {stated[0]}×{stated[1]}. {hint}")
    outside = (boxes.box[boxes.scored, :2] >= size).any(axis=1).mean()
    if not all(stated) and outside > _MAX_SHARE_OUTSIDE:
        raise InputError(f"{has}, and {outside:.0%} of gt.txt's boxes lie beyond them. {hint}")


def _shown(path: Path) -> str:
    return printable(str(path))
