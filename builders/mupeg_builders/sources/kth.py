"""KTH's walking videos, with four passes in each.

Each person was filmed outdoors (d1), outdoors in other clothes (d3) and indoors (d4).
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from mupeg_bench.compositing.segmented_walk import SegmentedWalk
from mupeg_bench.media.recordings import read_frames
from mupeg_builders.sources.camera import collect_frames, segment_walk
from mupeg_builders.sources.source import Source, Walk
from mupeg_builders.validation import Table
from mupeg_eval.errors import InputError

_SUBJECTS = [f"person{number:02}" for number in range(1, 26)]
_FPS = 25.0
_EARLY_PASSES, _LATE_PASSES = (1, 2), (3, 4)
_PASSES = (*_EARLY_PASSES, *_LATE_PASSES)
_PLACES = {"d1": "outdoors", "d3": "outdoors", "d4": "indoors"}
_LACKS_D3 = "person03"  # in some copies. It is left out of all, so that all give the same scenes.


class KthOptions(Table):
    """Whether the gallery is cut from the probes' own recordings, or is a recording of its own."""

    protocol: Literal["within-recordings", "across-recordings"] = Field(
        default="within-recordings", description='"within-recordings" or "across-recordings"'
    )


class Kth(Source):
    """One video for each subject and setting, and a list of the frames of its passes."""

    layout = (
        "Give --source the folder that holds 00sequences.txt and files such as "
        "person01_walking_d1_uncomp.avi, from the publisher's walking.zip."
    )
    needs_segmenter = True
    options: KthOptions

    def walks(self) -> list[Walk]:
        is_across = self.options.protocol == "across-recordings"
        walks_of = _across_recordings if is_across else _within_recordings
        return [walk for subject in _SUBJECTS for walk in walks_of(subject)]

    def files(self, walk: Walk) -> list[Path]:
        return [self.location / f"{walk.recording}_uncomp.avi", self.location / "00sequences.txt"]

    def read(self, walks: Sequence[Walk]) -> Iterator[tuple[Walk, SegmentedWalk]]:
        video, listing = self.files(walks[0])
        passes = read_passes(listing, walks[0].recording)
        frames = collect_frames(read_frames(video), video)
        if len(frames) < passes[-1].stop:
            raise InputError(
                f"{video} has {len(frames)} frames, but {listing.name} puts a pass at up to "
                f"{passes[-1].stop}. Replace it with a whole copy."
            )
        for walk in walks:
            pass_number = int(walk.id[-1])
            # The camera drifts, so each pass gets a background of its own.
            yield walk, segment_walk(frames[passes[pass_number - 1]], _FPS, self.segmenter)


def _within_recordings(subject: str) -> Iterator[Walk]:
    for code in ("d1", "d4"):
        yield from _walks(subject, code, _EARLY_PASSES, "gallery", _PLACES[code])
        yield from _walks(subject, code, _LATE_PASSES, "probe", _PLACES[code])


def _across_recordings(subject: str) -> Iterator[Walk]:
    yield from _walks(subject, "d4", _PASSES, "gallery", "normal", also_tuning=True)
    yield from _walks(subject, "d1", _EARLY_PASSES, "probe", "normal", tuning=True)
    yield from _walks(subject, "d1", _LATE_PASSES, "probe", "normal")
    if subject != _LACKS_D3:
        yield from _walks(subject, "d3", _PASSES, "probe", "clothes")


def _walks(
    subject: str, code: str, passes: Sequence[int], role: str, scenario: str, **uses: bool
) -> Iterator[Walk]:
    recording = f"{subject}_walking_{code}"
    for number in passes:
        name = f"{subject}-{code}-pass{number}"
        yield Walk(name, subject, role, scenario, recording, _PLACES[code], **uses)


def read_passes(listing: Path, recording: str) -> list[slice]:
    """The frames of a recording's four passes, from the publisher's listing."""
    line = re.search(rf"^{recording}\s+frames(.*)", listing.read_text("latin-1"), re.MULTILINE)
    spans = re.findall(r"(\d+)-(\d+)", line[1]) if line else []
    if len(spans) != len(_PASSES):
        raise InputError(f"{listing} lacks the four passes of {recording}. Get the publisher's.")
    return [slice(int(first) - 1, int(last)) for first, last in spans]  # it counts from 1
