"""Reads source footage: a video file, or a folder with one image a frame."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from mupeg_bench.patch import Image
from mupeg_eval.errors import InputError

IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp"}
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".wmv"}
MAX_PIXELS = 4096 * 2160
# Before version 19, which needs Python 3.12, PyAV refuses tags that are not UTF-8 unless told.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
)


def read_frames(path: Path, grey: bool = False) -> Iterator[Image]:
    """Yield RGB or grey frames. Containers' frame counts and seeking are not relied on."""
    if not _is_video(path):
        files = frame_files(path) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} holds no images. Put the walk's frames directly in it.")
        frames = (read_image(file, grey) for file in files)
    else:
        frames = (frame for frame in _read_video(path, grey))
    shape = None
    for index, frame in enumerate(frames):
        shape = shape or frame.shape
        if shape[0] * shape[1] > MAX_PIXELS:
            raise InputError(f"{path} has frames larger than 4096×2160. Scale it down.")
        if frame.shape != shape:
            raise InputError(
                f"{path}: frame {index} is {frame.shape[1]}×{frame.shape[0]}, but the first is "
                f"{shape[1]}×{shape[0]}. Give whole frames of one size, not crops."
            )
        yield frame


def frame_rate(path: Path) -> float | None:
    """None for images, which state no rate."""
    if not _is_video(path):
        return None
    with _open_video(path) as container:
        stream = container.streams.video[0]
        rate = stream.average_rate or stream.guessed_rate
    return float(rate) if rate else None


def _is_video(path: Path) -> bool:
    return not path.is_dir() and path.suffix.lower() not in IMAGE_SUFFIXES


def frame_files(folder: Path) -> list[Path]:
    """A folder's images, with `2.png` before `10.png`."""
    names = [
        name
        for name in os.listdir(folder)  # noqa: PTH208 (thousands of paths sort slowly)
        if name[name.rfind(".") :].lower() in IMAGE_SUFFIXES and not name.startswith(".")
    ]
    return [folder / name for name in sorted(names, key=lambda it: (_numbered(it.lower()), it))]


def _numbered(name: str) -> list[int | str]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name))]


def read_image(path: Path, grey: bool = False) -> Image:
    content = np.frombuffer(path.read_bytes(), np.uint8)
    mode = cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR_RGB
    image = cv2.imdecode(content, mode) if content.size else None
    if image is None:
        raise _undecodable(path, "it is not an image")
    return np.asarray(image, np.uint8)


def _open_video(path: Path) -> av.container.InputContainer:
    try:
        # The prefix keeps a name such as `take:1.avi` from being read as a protocol.
        container: av.container.InputContainer = av.open(f"file:{path}", "r", **_ANY_TAGS)
    except av.FFmpegError as error:
        raise _undecodable(path, str(error.strerror)) from error
    if not container.streams.video:
        container.close()
        raise _undecodable(path, "it holds no video")
    return container


def _read_video(path: Path, grey: bool) -> Iterator[Image]:
    with _open_video(path) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        # The same pixels on every processor, so that the boxes can agree too.
        stream.codec_context.options = {"flags": "+bitexact", "idct": "simple"}
        reformatter = av.video.reformatter.VideoReformatter()
        decoded = 0
        try:
            for packet in _all_packets(container, path):
                for frame in packet.decode():
                    if frame.is_corrupt or packet.is_corrupt:
                        raise _undecodable(path, f"frame {decoded} is damaged")
                    decoded += 1
                    converted = reformatter.reformat(
                        frame, format="gray" if grey else "rgb24", threads=1
                    )
                    upright = np.rot90(converted.to_ndarray(), round(frame.rotation / 90))
                    yield np.ascontiguousarray(upright, np.uint8)
        except av.FFmpegError as error:
            raise _undecodable(path, f"{error.strerror} at frame {decoded}") from error
        if not decoded:
            raise _undecodable(path, "it has no frames")


def _all_packets(container: av.container.InputContainer, path: Path) -> Iterator[Any]:
    """The video's packets. FFmpeg ends a cut-off file quietly, so its stated length is checked."""
    stream = container.streams.video[0]
    count, seconds = 0, 0.0
    for packet in container.demux():
        if packet.dts is not None and packet.time_base is not None:
            seconds = max(seconds, float(packet.dts * packet.time_base))
        if packet.stream is stream:
            count += bool(packet.size)
            yield packet
    if container.format.name == "avi":
        # It also counts the frames that its camera dropped, which leave only a gap in the times.
        count = max(count, round(seconds * float(stream.average_rate or 0)) + 1)
    if count < stream.frames - 1:
        raise _undecodable(path, f"it ends after {count} of {stream.frames} frames")
    stated = (container.duration or 0) / av.time_base
    if "matroska" in container.format.name and seconds < stated - 1:
        raise _undecodable(path, f"it ends after {seconds:.1f} of {stated:.1f} seconds")


def _undecodable(path: Path, reason: str) -> InputError:
    return InputError(f"{path} cannot be decoded: {reason}. Replace it with a whole copy.")
