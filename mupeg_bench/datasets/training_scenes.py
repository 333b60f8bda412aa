"""Training scenes without end, composited from single walks as they are asked for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mupeg_bench.compositing.compositor import Composite, Layer
from mupeg_bench.compositing.segmented_walk import SegmentedWalk
from mupeg_bench.datasets.endless import Endless, scene_arrays
from mupeg_bench.editions.edition import EditionName
from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.hub.fetching import obtain
from mupeg_bench.masks.patch import NOBODY, Patch
from mupeg_eval.errors import InputError
from mupeg_eval.tracks import WINDOW_FRAMES, intersection_and_areas, share

Boxes = NDArray[np.float64]  # left, top, width and height in each frame
_OVERLAP_TOLERANCE = 0.05
_MAX_WALKS_TRIED = 8
_ABSENCE_COST = 25  # for being absent throughout; missing the overlap costs 1 at most


class _StoredWalk(NamedTuple):
    scene: StoredScene
    rows: NDArray[np.int32]


class _Placement(NamedTuple):
    """A stretch of a walk, and how far it is from what was wanted."""

    cost: float
    scene: StoredScene
    first_frame: int
    mirror: bool
    boxes: Boxes


class TrainingScenes(Endless):
    """An iterable dataset without end, which composites single walks into new scenes.

    Scene `i`, which is also `scenes[i]`, depends on `seed` and `i` alone. Iterating shares the
    scenes among a `DataLoader`'s workers and the distributed ranks. An item has the keys that
    `Scenes` has at the tiers `video`, `masks` and `boxes`, and `subjects`.

    Args:
        edition: An edition's name, or the folder of a built one.
        people: How many different subjects walk in each scene.
        overlap: The mean share of the smaller box that two people's boxes have in common, as a
            value or as a range to draw from. Each added person meets it with an earlier one, to
            within 0.05 where the walks allow.
        frames: The length of each scene.
        seed: Another seed gives other scenes.
        split: The split of single walks to draw from. Probes are refused.
        start: The number of the first scene that each new iterator gives.

    Attributes:
        subjects: The subjects that can appear, sorted.

    Raises:
        InputError: If the split holds probes or too few long walks, `overlap` is not from 0 to
            1, or the `torch` extra is not installed.

    Example:
        >>> import mupeg_bench
        >>> endless = mupeg_bench.TrainingScenes("open-mini", people=2, overlap=(0.3, 0.8))
        >>> item = next(iter(endless))
        >>> item["video"].shape, item["masks"].shape
        ((25, 120, 160, 3), (2, 25, 120, 160))
    """

    def __init__(
        self,
        edition: EditionName,
        people: int = 2,
        overlap: float | tuple[float, float] = (0.0, 0.9),
        frames: int = WINDOW_FRAMES,
        seed: int = 0,
        split: str = "train",
        start: int = 0,
    ) -> None:
        super().__init__(start)
        opened = obtain(edition, [split])
        if opened.split(split).role == "probe":
            raise InputError(f"{split} holds probes, which are never trained on. Choose train.")
        low, high = overlap if isinstance(overlap, tuple | list) else (overlap, overlap)
        if not 0 <= low <= high <= 1:
            raise InputError(f"overlap must be from 0 to 1, or a range of that, not {overlap}.")
        subjects = {scene: subject for (scene, _), subject in opened.subjects(split).items()}
        self._walks: dict[str, list[_StoredWalk]] = {}
        for stored in opened.scenes(split):
            rows = stored.tracks()
            if 0 < frames <= len(rows):
                self._walks.setdefault(subjects[stored.id], []).append(_StoredWalk(stored, rows))
        if not 1 <= people <= len(self._walks):
            raise InputError(
                f"{split} has {len(self._walks)} subjects with a walk of {frames} frames, and a "
                f"scene of {people} cannot be made of them. Ask for fewer people or frames."
            )
        self.subjects = sorted(self._walks)
        self._order = opened.manifest.recipe.get("order", "depth")
        self._width = self._walks[self.subjects[0]][0].scene.header().width
        self._people = people
        self._overlap = low, high
        self._frames = frames
        self._seed = seed

    def __getitem__(self, index: int) -> dict[str, Any]:
        rng = np.random.default_rng([self._seed, index])
        subjects = rng.choice(self.subjects, self._people, replace=False).tolist()
        overlap = rng.uniform(*self._overlap)
        placed: list[_Placement] = []
        for subject in subjects:
            partner = placed[rng.integers(len(placed))].boxes if placed else None
            placed.append(self._place(rng, subject, partner, overlap))
        layers = [_layer(placement, self._frames) for placement in placed]
        record = Composite(layers, self._order).record(range(1, self._people + 1), {})
        return {
            "scene": f"endless-{self._seed}-{index}",
            **scene_arrays(record),
            "subjects": subjects,
        }

    def _place(
        self, rng: np.random.Generator, subject: str, partner: Boxes | None, overlap: float
    ) -> _Placement:
        """A stretch of one of the subject's walks, mirrored or not, that overlaps as is wanted."""
        walks = self._walks[subject]
        tolerance = 0 if partner is None else _OVERLAP_TOLERANCE
        tried = []
        for _ in range(_MAX_WALKS_TRIED):
            walk = walks[rng.integers(len(walks))]
            stretches = self._stretches(walk.rows)
            costs = _costs(stretches, partner, overlap)
            good_enough = np.argwhere(costs <= max(costs.min(), tolerance))
            mirror, first = rng.choice(good_enough).tolist()
            cost = costs[mirror, first]
            tried.append(
                _Placement(cost, walk.scene, first, bool(mirror), stretches[mirror, first])
            )
            if cost <= tolerance:
                break
        return min(tried, key=lambda placement: placement.cost)

    def _stretches(self, rows: NDArray[np.int32]) -> Boxes:
        """The boxes of every stretch of a walk: (plain or mirrored, first frame, frames, 4)."""
        boxes = np.zeros((2, rows[-1, 0] + 1, 4))
        boxes[:, rows[:, 0]] = rows[:, 2:]
        mirrored = boxes[1]
        mirrored[:, 0] = self._width - mirrored[:, 0] - mirrored[:, 2]
        return sliding_window_view(boxes, self._frames, axis=1).swapaxes(2, 3)


def _costs(stretches: Boxes, partner: Boxes | None, overlap: float) -> NDArray[np.float64]:
    """For each stretch: how much the person is absent, and how far the overlap is missed."""
    absence: NDArray[np.float64] = (stretches[..., 2] == 0).mean(axis=2)
    if partner is None:
        return absence
    partners = np.broadcast_to(partner, stretches.shape).reshape(-1, 4)
    intersection, *areas = intersection_and_areas(stretches.reshape(-1, 4), partners)
    overlaps = share(intersection, np.minimum(*areas)).reshape(stretches.shape[:3])
    return np.asarray(_ABSENCE_COST * absence + np.abs(overlaps.mean(axis=2) - overlap))


def _layer(placement: _Placement, length: int) -> Layer:
    frames = range(placement.first_frame, placement.first_frame + length)
    video = placement.scene.video(frames.start, frames.stop)
    (masks_by_frame,) = placement.scene.masks("full").values()
    masks = [masks_by_frame.get(frame, NOBODY) for frame in frames]
    # The walk lasts as long as the scene, so its backdrop is never shown.
    walk = SegmentedWalk(video[0], masks, [Patch(0, 0, image) for image in video], fps=1)
    return Layer(walk, mirror=placement.mirror)
