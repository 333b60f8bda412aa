"""Decodes a video file as a player shows it."""

import heapq
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from mupeg_bench.masks.patch import Image
from mupeg_bench.media.image_files import Pixels, check_size, mask_plane, undecodable
from mupeg_bench.media.video_filters import (
    FIRST_FIELD,
    filtered,
    progressive,
    square_pixels,
    upright,
)
from mupeg_bench.media.video_timing import Timeline, scan_packets
from mupeg_eval.errors import InputError

_MAX_REORDERED = 16  # frames, in H.264 and HEVC
_MAX_PAUSE = 3600  # seconds between two frames
# Before version 19, which needs Python 3.12, PyAV refuses tags that are not UTF-8 unless told.
_LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
)


class VideoFile:
    """A video whose packets have been scanned, so that its length and its `rate` are known."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as container:
            stream = container.streams.video[0]
            self.pixel_aspect = stream.sample_aspect_ratio or Fraction(1)
            self._scan = scan_packets(container)
            times = self._scan.times
            self.count = self._scan.count
            if times and stream.codec_context.field_order in FIRST_FIELD:
                times = self._frame_times()  # each field may be a packet of its own
                self.count = len(times)
            self._timeline = Timeline.of(times, stream)
        self.rate = float(self._timeline.rate)

    @property
    def length(self) -> int:
        """The number of frames at the even rate. `count` is the number that the file holds."""
        timeline = self._timeline
        return self.count if timeline.even else timeline.slot(timeline.times[-1]) + 1

    def frames(self, pixels: Pixels, as_stored: bool = False) -> Iterator[tuple[int, Image]]:
        """Frames at the even rate, each with the index of the stored frame that it shows.

        `as_stored` gives what annotation tools show: each stored frame once, however the camera's
        rate has varied, and with its pixels unstretched.
        """
        slots: list[int] = []
        with self._opened() as container:
            stream = container.streams.video[0]
            frames = self._in_slots(self._decoded(container), slots)
            if (first := next(frames, None)) is None:
                raise undecodable(self.path, "it has no frames")
            filters = upright(first)
            if not as_stored:
                even_rate = ("fps", str(self._timeline.rate))
                filters = [*square_pixels(first, self.pixel_aspect), *filters, even_rate]
            deinterlaced = progressive(chain([first], frames), stream.codec_context.field_order)
            converted = _converted(deinterlaced, _pixel_format(first, pixels))
            for number, frame in enumerate(filtered(converted, filters)):
                image: NDArray[Any] = np.ascontiguousarray(frame.to_ndarray())
                index = number if as_stored else bisect_right(slots, frame.pts or 0) - 1
                yield index, mask_plane(image) if pixels == "mask" else image
        if self._scan.truncation:
            raise undecodable(self.path, self._scan.truncation)

    @contextmanager
    def _opened(self) -> Iterator[av.container.InputContainer]:
        try:
            # The prefix keeps a name such as `take:1.avi` from being read as a protocol.
            with av.open(f"file:{self.path}", "r", **_LENIENT_TAGS) as container:
                if not container.streams.video or not container.streams.video[0].codec_context:
                    raise undecodable(self.path, "it holds no video")
                yield container
        except av.FFmpegError as error:
            raise undecodable(self.path, str(error.strerror)) from error

    def _frame_times(self) -> list[int]:
        with self._opened() as container:
            return [frame.pts for frame in self._decoded(container) if frame.pts is not None]

    def _decoded(self, container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
        """The stored frames, in the order and with the timestamps at which they are shown."""
        codec = container.streams.video[0].codec_context
        codec.thread_count = 1
        # The same pixels on every processor, so that the boxes can agree too.
        codec.options = {"flags": "+bitexact", "idct": "simple"}
        frames = self._checked(container)
        reorders = self._scan.in_decoding_order and codec.has_b_frames
        return _with_times_sorted(frames) if reorders else frames

    def _checked(self, container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
        index = 0
        first_size = None
        try:
            for packet in container.demux(container.streams.video[0]):
                if self._scan.in_decoding_order:
                    packet.pts = packet.dts
                for frame in packet.decode():
                    if frame.is_corrupt or packet.is_corrupt:
                        raise undecodable(self.path, f"frame {index} is damaged")
                    first_size = first_size or (frame.width, frame.height)
                    check_size(self.path, f"frame {index}", (frame.width, frame.height), first_size)
                    index += 1
                    yield frame
        except av.FFmpegError as error:
            raise undecodable(self.path, f"{error.strerror} at frame {index}") from error

    def _in_slots(
        self, frames: Iterator[av.VideoFrame], slots: list[int]
    ) -> Iterator[av.VideoFrame]:
        """Time each frame by its slot, counted from the first frame's, and note it in `slots`."""
        timeline = self._timeline
        start = None
        for frame in frames:
            next_slot = slots[-1] + 1 if slots else 0
            slot = next_slot
            if timeline.times and frame.pts is not None:
                start = timeline.slot(frame.pts) if start is None else start
                slot = timeline.slot(frame.pts) - start
            if timeline.even:
                slot = max(slot, next_slot)
            if not -1 <= slot - next_slot <= _MAX_PAUSE * self.rate:
                raise InputError(
                    f"{self.path}: its clock jumps at frame {len(slots)}, as in recordings that "
                    "were joined. Give each as a file of its own."
                )
            slots.append(slot)
            frame.time_base = 1 / timeline.rate
            frame.pts, frame.duration = slot, 1
            yield frame


def _with_times_sorted(frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """Decoding times belong to other frames once these are reordered, so deal them out in order."""
    waiting: deque[av.VideoFrame] = deque()
    times: list[int] = []
    for frame in chain(frames, [None]):
        if frame is not None:
            waiting.append(frame)
            heapq.heappush(times, max(times, default=0) if frame.pts is None else frame.pts)
        while len(waiting) > (0 if frame is None else _MAX_REORDERED):
            waiting[0].pts = heapq.heappop(times)
            yield waiting.popleft()


def _pixel_format(frame: av.VideoFrame, pixels: Pixels) -> str:
    components = frame.format.components
    if pixels == "mask" and any(component.is_alpha for component in components):
        return "bgra"
    if pixels == "mask" and len(components) == 1 and components[0].bits > 8:
        return "gray16le"
    return "rgb24" if pixels == "rgb" else "gray"


def _converted(frames: Iterator[av.VideoFrame], pixel_format: str) -> Iterator[av.VideoFrame]:
    reformatter = av.video.reformatter.VideoReformatter()
    return (reformatter.reformat(frame, format=pixel_format, threads=1) for frame in frames)
