"""A set that has depth: its things hide people, and its floor takes their shadows."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mupeg_bench.compositing.shadows import darken
from mupeg_bench.masks.patch import NOBODY, Image, Patch

EDGE_BLUR = 0.6  # pixels: a thing's edge is no sharper against a person than against the set


class Scenery(NamedTuple):
    """What is known of each pixel of a scene's backdrop, besides its colour."""

    distances: NDArray[np.floating[Any]]  # as a walk's; infinite where nobody can be hidden
    shade: Image | None = None  # the darkness of a full shadow there

    def in_front(self, patch: Patch, distance: float) -> Patch:
        """The mask of the things that are nearer than `distance`, in the patch's box."""
        nearer = self.distances[patch.region] < np.float32(distance)
        return Patch(patch.left, patch.top, nearer) if nearer.any() else NOBODY

    def cast_shadow(self, image: Image, backdrop: Image, shadow: Patch) -> None:
        """Darken `image` in place. Two shadows in one spot are no darker than the darker."""
        if self.shade is None or not shadow.data.size:
            return
        region = shadow.region
        shaded = backdrop[region].copy()
        darken(shaded, cv2.multiply(shadow.data, self.shade[region], scale=1 / 255))
        cv2.min(image[region], shaded, dst=image[region])

    def blend(self, image: Image, cutout: Patch, distance: float) -> None:
        """Lay a person over `image`, behind nearer things. Their pixels have an opacity."""
        if not cutout.data.size:
            return
        colours = cv2.cvtColor(cutout.data, cv2.COLOR_RGBA2RGB)
        opacity = cv2.extractChannel(cutout.data, 3)
        things = self.in_front(cutout, distance).data
        if things.size:
            hidden = cv2.GaussianBlur(things * np.uint8(255), (3, 3), EDGE_BLUR)
            darken(np.asarray(colours, np.uint8), hidden)
            opacity = cv2.multiply(opacity, cv2.bitwise_not(hidden), scale=1 / 255)
        behind = image[cutout.region]
        darken(behind, opacity)
        cv2.add(behind, colours, dst=behind)
