"""One person's walk, segmented and ready to be composited."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mupeg_bench.compositing.joints import Joints, mirrored_joints
from mupeg_bench.masks.patch import Image, Patch

NO_PIXELS = Patch(0, 0, np.zeros((0, 0, 3), np.uint8))


@dataclass(frozen=True)
class SegmentedWalk:
    """One person's walk. Frame `t` is `backdrop` with `pixels[t]` laid over it.

    Attributes:
        backdrop: The empty set: RGB, (height, width, 3).
        masks: One a frame, cut to its box. It is empty while the person is out of view.
        pixels: One patch a frame, which covers at least that frame's mask. A camera's are whole
            frames, and a simulated walk's cover only the person and their shadow. A source of
            silhouettes has none: its people are drawn white. For a scene with `Scenery`, they have
            a fourth channel, the opacity, by which the colours are already multiplied.
        fps: Frames a second.
        noise: Sensor noise still to be added to scenes, as a standard deviation in grey levels.
        doubts: Suspected faults of the masks, each with its frame, for the quality report.
        shadows: One patch a frame, if they are not in `pixels`: how much light is kept from the
            floor, from 0 to 255.
        distances: Metres along the floor from the camera in each frame, if they are known.
        joints: COCO's 17 in each frame, hidden ones included, if they are known.
    """

    backdrop: Image
    masks: Sequence[Patch]
    pixels: Sequence[Patch] | None
    fps: float
    noise: float = 0.0
    doubts: Sequence[tuple[str, int]] = ()
    shadows: Sequence[Patch] | None = None
    distances: Sequence[float] | None = None
    joints: Joints | None = None

    def __len__(self) -> int:
        return len(self.masks)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.backdrop.shape[1], self.backdrop.shape[0]

    @property
    def heads_right(self) -> bool:
        """Whether the walk's second half lies to the right of its first."""
        centres = [2 * mask.left + mask.width for mask in self.masks if mask.width]  # doubled
        half = len(centres) // 2
        return sum(centres[len(centres) - half :]) >= sum(centres[:half])

    @property
    def feet(self) -> float:
        """The row that the person walks on. The larger it is, the nearer they are."""
        return float(np.median([mask.top + mask.height for mask in self.masks if mask.width]))

    def cut_out(self) -> "SegmentedWalk":
        """Without the pixels outside the person's box."""
        if self.pixels is None:
            return self
        pairs = zip(self.pixels, self.masks, strict=True)
        cutouts = [Patch(mask.left, mask.top, pixels.under(mask)) for pixels, mask in pairs]
        return replace(self, pixels=cutouts)

    def mirrored(self) -> "SegmentedWalk":
        """Flipped from left to right."""
        width = self.size[0]

        def flipped(patches: Sequence[Patch] | None) -> list[Patch] | None:
            return None if patches is None else [patch.mirrored(width) for patch in patches]

        return replace(
            self,
            backdrop=Patch(0, 0, self.backdrop).mirrored(width).data,
            masks=[mask.mirrored(width) for mask in self.masks],
            pixels=flipped(self.pixels),
            shadows=flipped(self.shadows),
            joints=None if self.joints is None else mirrored_joints(self.joints, width),
        )
