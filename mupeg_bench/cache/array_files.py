"""Named arrays, laid end to end in a file. Those too large for memory arrive in pieces."""

import math
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]
# Each piece holds some rows of some arrays. Rows of one name are joined in their order.
Pieces = Iterator[Arrays]
Places = dict[str, tuple[str, tuple[int, ...], int]]  # each array's dtype, shape and offset

_ALIGNMENT = 64  # bytes, to which each array's offset is rounded up


@dataclass
class _SpooledArray:
    dtype: np.dtype[Any]
    row_shape: tuple[int, ...]
    rows: int = 0
    runs: list[tuple[int | None, int]] = field(default_factory=list)  # offset (None: zeros), bytes


@dataclass(frozen=True)
class Spool:
    """Pieces in a scratch file, in the order that they came. A worker can hand it back cheaply."""

    path: Path
    arrays: dict[str, _SpooledArray]

    @classmethod
    def of(cls, pieces: Iterable[Arrays], folder: Path) -> "Spool":
        """Write the pieces to a new file in `folder`."""
        arrays: dict[str, _SpooledArray] = {}
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            for piece in pieces:
                for name, rows in piece.items():
                    array = arrays.setdefault(name, _SpooledArray(rows.dtype, rows.shape[1:]))
                    if (rows.dtype, rows.shape[1:]) != (array.dtype, array.row_shape):
                        raise ValueError(f"The pieces of {name!r} differ in their type or shape.")
                    is_zeros = not rows.any()
                    array.rows += len(rows)
                    array.runs.append((None if is_zeros else file.tell(), rows.nbytes))
                    if not is_zeros:
                        _write(file, rows)
        return cls(Path(file.name), arrays)


def stored_bytes(result: Arrays | Spool) -> int:
    """About how much of the disk `append_arrays` will take."""
    if isinstance(result, Spool):
        return result.path.stat().st_size
    return sum(array.nbytes for array in result.values())


def append_arrays(file: IO[bytes], result: Arrays | Spool) -> Places:
    """Write the arrays at the file's end, each in one run. A spool is used up."""
    places = _append_spool(file, result) if isinstance(result, Spool) else _append(file, result)
    file.flush()
    return places


def read_arrays(content: NDArray[np.uint8], places: Places) -> Arrays:
    """The arrays as views of a mapped file."""
    return {
        name: np.ndarray(shape, dtype, content, offset)
        for name, (dtype, shape, offset) in places.items()
    }


def whole_arrays(result: Arrays | Pieces) -> Arrays:
    """Arrays as they are, or pieces joined in a temporary file that lasts as long as they do."""
    if isinstance(result, Mapping):
        return result
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        places = append_arrays(file, Spool.of(result, Path(folder)))
        return read_arrays(np.asarray(np.memmap(file, np.uint8, "r")), places) if places else {}


def _append(file: IO[bytes], arrays: Arrays) -> Places:
    places = {}
    for name, array in arrays.items():
        places[name] = array.dtype.str, array.shape, file.tell()
        _write(file, array)
        _align(file, array.nbytes)
    return places


def _append_spool(file: IO[bytes], spool: Spool) -> Places:
    places = {}
    with spool.path.open("rb") as source:
        for name, array in spool.arrays.items():
            shape = (array.rows, *array.row_shape)
            places[name] = array.dtype.str, shape, file.tell()
            for offset, size in array.runs:
                if offset is None:  # a hole, which most file systems do not store
                    file.truncate(file.tell() + size)
                    file.seek(0, os.SEEK_END)
                else:
                    source.seek(offset)
                    file.write(source.read(size))
            _align(file, array.dtype.itemsize * math.prod(shape))
    spool.path.unlink()
    return places


def _write(file: IO[bytes], array: NDArray[Any]) -> None:
    file.write(np.ascontiguousarray(array).ravel().data)


def _align(file: IO[bytes], written: int) -> None:
    file.write(bytes(_ALIGNMENT - written % _ALIGNMENT))
