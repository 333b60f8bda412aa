"""Refuses arrays of frames that would not fit in memory."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from mupeg_eval.errors import InputError

_MAX_SHARE = 0.5  # of the memory: whoever asks for frames needs room to work on them too
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ASSUMED_BYTES = 32 * 2**30  # where the system does not say, as on Windows
_GIGABYTE = 10**9


def check_fits(size: int, what: str, advice: str) -> None:
    """Refuse `size` bytes if that is too much. The kernel would grant them, and kill us later."""
    if size > _MAX_SHARE * memory_size():
        raise InputError(
            f"{what} would take {size / _GIGABYTE:.1f} GB, which is more than half of this "
            f"machine's {memory_size() / _GIGABYTE:.1f} GB of memory. {advice}"
        )


@cache
def memory_size() -> int:
    """In bytes: the machine's, or its container's if that is less."""
    sizes = []
    with suppress(AttributeError, ValueError, OSError):
        sizes.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for limit in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):  # it may say "max"
            sizes.append(int(Path(limit).read_bytes()))
    return min(sizes, default=_ASSUMED_BYTES)
