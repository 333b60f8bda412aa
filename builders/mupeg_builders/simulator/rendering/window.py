"""A rectangle of the picture."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from mupeg_bench.masks.patch import Patch


class Window(NamedTuple):
    """A rectangle of pixels. `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def empty(self) -> bool:
        """Whether it has no pixel."""
        return self.left >= self.right or self.top >= self.bottom

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self.bottom - self.top, self.right - self.left

    @property
    def region(self) -> tuple[slice, slice]:
        """Indexes its place in a frame."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def part_of(self, patch: Patch) -> NDArray[Any]:
        """A view of its pixels in a patch that holds it."""
        rows = slice(self.top - patch.top, self.bottom - patch.top)
        return patch.data[rows, self.left - patch.left : self.right - patch.left]

    def joined(self, other: "Window") -> "Window":
        """The least window that holds both."""
        return Window(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def grown(self, margin: int) -> "Window":
        """Wider by this many pixels on every side."""
        left, top, right, bottom = self
        return Window(left - margin, top - margin, right + margin, bottom + margin)

    def clipped(self, size: tuple[int, int]) -> "Window":
        """Its part in a frame of this width and height."""
        left, top, right, bottom = self
        return Window(max(left, 0), max(top, 0), min(right, size[0]), min(bottom, size[1]))
