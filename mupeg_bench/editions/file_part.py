"""A run of bytes inside a file, read as if it were a file of its own."""

import io
import os
from pathlib import Path
from typing import Any


class FilePart(io.RawIOBase):
    """`size` bytes of `path`, from `offset`. A stored video is read so, without loading it."""

    def __init__(self, path: Path, offset: int, size: int) -> None:
        self._offset = offset
        self._size = size
        self._position = 0
        self._file = path.open("rb", buffering=0)

    def readable(self) -> bool:
        """Always."""
        return True

    def seekable(self) -> bool:
        """Always."""
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Move to a position, which is counted within the part."""
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        self._position = max(0, origin + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        """Fill `buffer`, but never from past the part's end."""
        left = max(0, self._size - self._position)
        self._file.seek(self._offset + self._position)
        count = self._file.readinto(memoryview(buffer)[:left]) or 0
        self._position += count
        return count

    def close(self) -> None:
        """Close the file too."""
        if file := getattr(self, "_file", None):  # it may have failed to open
            file.close()
        super().close()
