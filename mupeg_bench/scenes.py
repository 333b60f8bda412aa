"""Scenes as a method may see them: only what its tier allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from mupeg_bench.editions.edition import BuiltEdition, EditionName, check_is_tier, default_split
from mupeg_bench.editions.poses import dense_poses
from mupeg_bench.editions.scene_record import dense_boxes
from mupeg_bench.editions.shard import SceneHeader, StoredScene, no_joints
from mupeg_bench.hub.fetching import obtain
from mupeg_bench.masks.patch import Image, Patch, crop_mask, full_frames
from mupeg_bench.media.memory import check_fits
from mupeg_eval.errors import InputError

_CHANNELS = 3
_READ_IN_PARTS = (
    "Open it with `scenes.scene(index)`, and go through its `frames()` one at a time, or read a "
    "part with `video(start, stop)`."
)


@dataclass(frozen=True)
class Scene:
    """One scene at one tier, from `Scenes.scene`. Nothing is decoded until it is asked for.

    Attributes:
        inputs: The tier: `video`, `masks`, `boxes` or `pose`.

    Example:
        >>> import mupeg_bench
        >>> scene = mupeg_bench.load("open-mini", "pair", inputs="masks").scene(0)
        >>> scene.video(10, 15).shape
        (5, 120, 160, 3)
        >>> list(scene.masks())
        [1, 2]
    """

    _stored: StoredScene
    inputs: str

    @cached_property
    def _header(self) -> SceneHeader:
        return self._stored.header()

    @property
    def id(self) -> str:
        """The scene's name in the truth and in submissions."""
        return self._stored.id

    @property
    def people(self) -> int:
        """How many people walk in the scene. It is 0, for "not known", in an open split.

        A clip's is 0 too, unless its maker gave the number.
        """
        return 0 if self._stored.is_open else len(self._header.tracks)

    @property
    def shape(self) -> tuple[int, int, int]:
        """Frames, height and width."""
        return self._header.frames, self._header.height, self._header.width

    @property
    def fps(self) -> float:
        """Frames a second."""
        return self._header.fps

    def video(self, start: int = 0, stop: int | None = None) -> Image:
        """Decode some or all of the frames.

        Args:
            start: The first frame, counted from 0.
            stop: The frame after the last one. By default, or if it is larger, the scene's end.

        Returns:
            RGB images, as uint8 of shape (frames, height, width, 3).

        Raises:
            InputError: If there is no such frame, the shard is damaged, or the frames would take
                more than half of the machine's memory.
        """
        self._check_range(start, stop)
        self._check_fits(len(range(self._header.frames)[start:stop]), _CHANNELS)
        return self._stored.video(start, stop)

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Image]:
        """Decode frames one at a time, so that a scene of any length takes little memory.

        Args:
            start: The first frame, counted from 0.
            stop: The frame after the last one. By default, or if it is larger, the scene's end.

        Returns:
            An iterator of RGB images, each a uint8 array of shape (height, width, 3).

        Raises:
            InputError: If there is no such frame, or the shard is damaged.

        Example:
            >>> import mupeg_bench
            >>> scene = mupeg_bench.load("open-mini", "pair").scene(0)
            >>> [frame.shape for frame in scene.frames(10, 12)]
            [(120, 160, 3), (120, 160, 3)]
        """
        self._check_range(start, stop)
        return self._stored.stream(start, stop)

    def masks(self, start: int = 0, stop: int | None = None) -> dict[int, dict[int, Patch]]:
        """Read what can be seen of each person.

        Args:
            start: The first frame, counted from 0.
            stop: The frame after the last one. By default, or if it is larger, the scene's end.

        Returns:
            Masks by track id and then by frame, for the frames in which the person is present.
            Each has `left`, `top` and the bool array `data`, cut to the visible pixels. That of
            a wholly hidden person is empty.

        Raises:
            InputError: Unless the tier is `masks`. Also if there is no such frame, or the masks
                would take more than half of the machine's memory.
        """
        self._require_tier("masks")
        self._check_range(start, stop)
        # They are stored cut to the true boxes, which this tier must not see.
        return {
            track: {
                frame: crop_mask(mask.data, mask.left, mask.top) for frame, mask in masks.items()
            }
            for track, masks in self._stored.masks("visible", start, stop).items()
        }

    def boxes(self) -> NDArray[np.int32]:
        """Read the true tracks, whose boxes cover the whole body even where it is hidden.

        Returns:
            Rows of frame, track, left, top, width and height, sorted by track and then by frame.

        Raises:
            InputError: Unless the tier is `boxes`.
        """
        self._require_tier("boxes")
        return self._stored.tracks()

    def pose(self) -> dict[int, NDArray[np.float32]]:
        """Read each person's true joints, in COCO's order.

        Returns:
            By track id, an array of (frames, 17, 3). A joint is x and y in pixels from the frame's
            top left corner, and then 1. It is three zeros while the person is absent, and where
            it lies outside the frame or behind someone or something else.

        Raises:
            InputError: Unless the tier is `pose`.
        """
        self._require_tier("pose")
        given = self.annotations()
        return dict(zip(given["tracks"].tolist(), given["pose"], strict=True))

    def mp4(self) -> bytes:
        """The video as it is stored: encoding it again would change the benchmark's pixels."""
        return self._stored.mp4()

    def annotations(self) -> dict[str, NDArray[Any]]:
        """Those of an item's `tracks`, `present`, `boxes` and `pose` that the tier allows."""
        if self.inputs == "video":
            return {}
        if self.inputs == "pose":
            if (joints := self._stored.joints()) is None:
                raise no_joints(f"Scene {self.id}")
            pose, present = dense_poses(joints, self._header.frames)
            return {"tracks": np.array(sorted(joints)), "present": present, "pose": pose}
        track_ids = self._header.tracks
        tracks = np.array(track_ids)
        if self.inputs == "boxes":
            boxes = dense_boxes(self._stored.tracks(), track_ids, self._header.frames)
            return {"tracks": tracks, "present": boxes[..., 2] > 0, "boxes": boxes}
        frame, track = self._stored.presence().T
        present = np.zeros((len(tracks), self._header.frames), np.bool_)
        present[np.searchsorted(tracks, track), frame] = True
        return {"tracks": tracks, "present": present}

    def heading(self) -> dict[str, Any]:
        """An item's `scene` and, unless the split is open, its `people`."""
        return {"scene": self.id} | ({} if self._stored.is_open else {"people": self.people})

    def as_item(self) -> dict[str, Any]:
        """Everything that the tier allows, decoded: an item of `Scenes` without `subjects`."""
        mask_planes = len(self._header.tracks) if self.inputs == "masks" else 0
        self._check_fits(self._header.frames, _CHANNELS + mask_planes)
        item = {**self.heading(), "video": self.video(), **self.annotations()}
        if self.inputs == "masks":
            item["masks"] = full_frames(self._stored.masks("visible").values(), self.shape)
        return item

    def _check_range(self, start: int, stop: int | None) -> None:
        if not 0 <= start < self._header.frames or (stop is not None and stop <= start):
            raise InputError(
                f"Scene {self.id} has frames 0 to {self._header.frames - 1}, so none from "
                f"{start} up to {stop}."
            )

    def _check_fits(self, frames: int, bytes_per_pixel: int) -> None:
        size = frames * self._header.height * self._header.width * bytes_per_pixel
        check_fits(size, f"{frames:,} frames of scene {self.id}", _READ_IN_PARTS)

    def _require_tier(self, tier: str) -> None:
        if self.inputs != tier:
            raise InputError(f"Tier {self.inputs} gets no {tier}. Load with inputs={tier!r}.")


class Scenes(Sequence[dict[str, Any]]):
    """A map-style dataset of one split, from `load`. With no open file, it forks and pickles.

    An item is a dict. For a scene of T frames and k people, it has:

    - `scene`, the id; and `video`, RGB uint8 of (T, height, width, 3);
    - unless the split is open: `people`, k;
    - at every tier but `video`: `tracks`, the k track ids; and `present`, bool of (k, T);
    - at tier `masks`: `masks`, the visible pixels, bool of (k, T, height, width);
    - at tier `boxes`: `boxes`, int32 of (k, T, 4): left, top, width and height;
    - at tier `pose`: `pose`, float32 of (k, T, 17, 3), as `Scene.pose` describes it;
    - where there are labels: `subjects`, a list in the order of the track ids.

    Attributes:
        edition: The edition that the split belongs to.
        split: The split's name.
        inputs: The tier.
        is_open: Whether the split has strangers, who are in no gallery.
        subjects: Who each person is, by scene id and track id. None where that is withheld.

    Example:
        >>> import mupeg_bench
        >>> gallery = mupeg_bench.load("open-mini", "gallery")
        >>> item = gallery[0]
        >>> sorted(item)
        ['people', 'scene', 'subjects', 'video']
        >>> item["scene"] == gallery.ids[0] == gallery.scene(0).id
        True
    """

    def __init__(self, edition: BuiltEdition, split: str, inputs: str, labels: bool) -> None:
        self.edition = edition
        self.split = split
        self.inputs = inputs
        self.is_open = edition.split(split).is_open
        self._stored = edition.scenes(split)
        edition.check_tier(split, inputs)
        self.subjects: dict[str, dict[int, str]] | None = None  # by scene and track
        if labels or edition.split(split).role != "probe":
            self.subjects = {}
            for (scene, track), subject in sorted(edition.subjects(split).items()):
                self.subjects.setdefault(scene, {})[track] = subject

    def __len__(self) -> int:
        return len(self._stored)

    @property
    def ids(self) -> list[str]:
        """The scenes' ids, in the order of the items."""
        return [stored.id for stored in self._stored]

    def at_tier(self, inputs: str) -> "Scenes":
        """The same split at the tier `inputs`. At another tier, probes come without labels."""
        return self if inputs == self.inputs else Scenes(self.edition, self.split, inputs, False)

    def scene(self, index: int) -> Scene:
        """Open a scene to read in parts, such as a few frames, or masks without video.

        Args:
            index: The scene's position in the split.

        Returns:
            The scene at this dataset's tier.
        """
        return Scene(self._stored[index], self.inputs)

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> dict[str, Any] | list[dict[str, Any]]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        item = self.scene(index).as_item()
        if self.subjects is not None:
            item["subjects"] = list(self.subjects[item["scene"]].values())
        return item


def load(
    edition: EditionName, split: str | None = None, inputs: str = "video", labels: bool = False
) -> Scenes:
    """Open one split of an edition as a dataset of scenes.

    A simulated edition that is called by name is made first, if this machine lacks the split.

    Args:
        edition: An edition's name, such as `open-mini`, or the folder of a built one.
        split: Its split, such as `gallery`, `train` or `pair`. The default is `street` in an
            edition of real scenes, and otherwise `pair`.
        inputs: The tier, which is what a method may see: `video` alone, or with it the visible
            `masks`, the true `boxes` or the true `pose`.
        labels: Whether probes come with their `subjects`. Gallery and training scenes always do.

    Returns:
        A map-style dataset. `Scenes` describes its items.

    Raises:
        InputError: If the edition, split or tier does not exist, the edition is not built or is
            damaged, or it lacks the masks, boxes, joints or labels that are asked for.

    Example:
        >>> import mupeg_bench
        >>> item = mupeg_bench.load("open-mini", "pair", inputs="masks")[0]
        >>> sorted(item)
        ['masks', 'people', 'present', 'scene', 'tracks', 'video']
        >>> item["video"].shape[1:]
        (120, 160, 3)
    """
    check_is_tier(inputs)
    split = split or default_split(edition)
    return Scenes(obtain(edition, [split]), split, inputs, labels)
