"""A scene's video as MP4, in a byte string or as a stream."""

import io
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import chain, islice
from typing import IO, NamedTuple

import av
import cv2
import numpy as np

from mupeg_bench.masks.patch import Image


class Codec(NamedTuple):
    """An FFmpeg encoder and its options."""

    name: str
    options: Mapping[str, str]


# Every tenth frame is a key frame, so a window that starts on the grid wastes at most five.
STORAGE = Codec("mpeg4", {"g": "10", "qmin": "2", "qmax": "2", "sc_threshold": "1000000000"})
COMPACT = Codec("libx264", {"g": "10", "bf": "0", "qp": "24"})  # for what ships in the package
PLAYBACK = Codec("libx264", {"crf": "18", "preset": "veryfast"})  # what browsers play


def encode(frames: Iterable[Image], fps: float, codec: Codec = STORAGE) -> bytes:
    """Encode RGB frames of even width and height."""
    buffer = io.BytesIO()
    write(buffer, frames, fps, codec)
    return buffer.getvalue()


def write(file: IO[bytes], frames: Iterable[Image], fps: float, codec: Codec = STORAGE) -> None:
    """Encode RGB frames into an open file, one at a time."""
    with av.open(file, "w", format="mp4", options={"fflags": "+bitexact"}) as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream(codec.name, rate, options=dict(codec.options))
        assert isinstance(stream, av.VideoStream)
        # Threads would make the bytes depend on the number of cores.
        stream.codec_context.thread_count = 1
        for index, pixels in enumerate(frames):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
            planes = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420), np.uint8)
            frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
            frame.pts = index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def decode(video: bytes | IO[bytes], start: int = 0, stop: int | None = None) -> Image:
    """Frames `start` up to `stop` as RGB, (frames, height, width, 3)."""
    from mupeg_bench.media.yuv import write_rgb  # Numba is slow to import, and encoding needs none

    file = io.BytesIO(video) if isinstance(video, bytes) else video
    with av.open(file, "r", format="mp4") as container:
        stream = container.streams.video[0]
        wanted = range(stream.frames)[start:stop]
        height, width = stream.codec_context.height, stream.codec_context.width
        frames = np.empty((len(wanted), height, width, 3), np.uint8)
        for frame, pixels in zip(_decoded(container, wanted), frames, strict=True):
            write_rgb(frame, pixels)
    return frames


def read(file: IO[bytes], start: int = 0, stop: int | None = None) -> Iterator[Image]:
    """The frames that `decode` gives, one at a time. Each is a new array."""
    from mupeg_bench.media.yuv import write_rgb

    with av.open(file, "r", format="mp4") as container:
        for frame in _decoded(container, range(container.streams.video[0].frames)[start:stop]):
            pixels = np.empty((frame.height, frame.width, 3), np.uint8)
            write_rgb(frame, pixels)
            yield pixels


def _decoded(container: av.container.InputContainer, wanted: range) -> Iterator[av.VideoFrame]:
    """Reads only the packets from the last key frame before `wanted` up to its end."""
    stream = container.streams.video[0]
    stream.codec_context.thread_count = 1
    index = stream.index_entries
    if not wanted or len(index) < wanted.stop:
        raise ValueError("the video lacks frames")
    key_frame = next((i for i in range(wanted.start, 0, -1) if index[i].is_keyframe), 0)
    first_byte = index[key_frame].pos
    if key_frame:
        container.seek(index[key_frame].timestamp, stream=stream)
    packets = (packet for packet in container.demux(stream) if (packet.pos or 0) >= first_byte)
    needed = chain(islice(packets, wanted.stop - key_frame), [None])  # None flushes the decoder
    decoded = (frame for packet in needed for frame in stream.decode(packet))
    for number, frame in zip(range(key_frame, wanted.stop), decoded, strict=True):
        if number >= wanted.start:
            yield frame
