"""A split's truth folder: who is in each scene, and where."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mupeg_eval.arrays import Flags, Floats, Ints, pack
from mupeg_eval.errors import InputError, printable, quoted
from mupeg_eval.outputs.atomic import atomic_text
from mupeg_eval.scene_shapes import SHAPES_TABLE, SceneShapes, read_shapes
from mupeg_eval.tables.columns import KnownIds, composed
from mupeg_eval.tables.files import File, PathLike, list_files, pick
from mupeg_eval.tables.reader import read_table
from mupeg_eval.tables.rows import Row, write_rows
from mupeg_eval.tracks import Roster, Tracks, iou
from mupeg_eval.truth.annotations import (
    ANNOTATIONS_TABLE,
    AnnotatedTracks,
    Annotations,
    parse_annotations,
)
from mupeg_eval.truth.boxes import TRUE_TRACK_COLUMNS, parse_true_tracks
from mupeg_eval.truth.people import Person, parse_people, write_people

_DIGESTED = ("scene", "track", "subject", "direction", "scenario", "condition", "walk")


@dataclass(frozen=True, eq=False)
class Truth:
    """Everything is sorted, and a person's position in `people` is also their track's."""

    gallery: Sequence[str]
    people: Sequence[Person]
    tracks: Tracks | None = None
    shapes: SceneShapes | None = None

    @cached_property
    def scenes(self) -> list[str]:
        """The scenes' ids. Elsewhere a scene is its position in this list."""
        return sorted({person.scene for person in self.people})

    @cached_property
    def roster(self) -> Roster:
        """Each person's scene and track number."""
        scenes = KnownIds(self.scenes)
        return Roster(
            np.array([scenes.index(person.scene) for person in self.people], np.int64),
            np.array([person.track for person in self.people], np.int64),
        )

    @cached_property
    def scene_sizes(self) -> Ints:
        """How many people each scene has."""
        return np.bincount(self.roster.scene)

    @cached_property
    def enrolled(self) -> Flags:
        """Which people are not strangers."""
        return np.array([person.enrolled for person in self.people], np.bool_)

    @property
    def is_open(self) -> bool:
        """Whether the split has a stranger in it."""
        return not self.enrolled.all()

    @cached_property
    def identity(self) -> Ints:
        """A number for each person's subject. Strangers' numbers follow the gallery's."""
        outside = self.subject < 0
        names = np.array([person.subject for person in self.people], object)[outside]
        identity = self.subject.copy()
        identity[outside] = len(self.gallery) + np.unique(names, return_inverse=True)[1]
        return identity

    @cached_property
    def subject(self) -> Ints:
        """Each person's position in the gallery, or −1, as for a stranger."""
        gallery = KnownIds(self.gallery)
        return np.array([gallery.index(person.subject) for person in self.people], np.int64)

    @property
    def annotations(self) -> Annotations | None:
        """Every box as it was annotated, if the scenes are real."""
        return self.tracks.annotations if isinstance(self.tracks, AnnotatedTracks) else None

    @cached_property
    def digest(self) -> str:
        """Covers the gallery and the people, but not `layer`, which only a build can tell."""
        columns = list(_DIGESTED)
        # Only where they occur, so that a split without them has the digest of format 1.
        if self.is_open:
            columns.append("enrolled")
        if any(person.view for person in self.people):
            columns.append("view")
        people = [[getattr(person, name) for name in columns] for person in self.people]
        return hashlib.sha256(json.dumps([list(self.gallery), people]).encode()).hexdigest()

    @cached_property
    def boxes_digest(self) -> str | None:
        """Covers the boxes as well as all that `digest` does; None without boxes."""
        if self.tracks is None:
            return None
        annotated = self.annotations.boxes if self.annotations else None
        return digest_with_boxes(self.digest, self.tracks, annotated)


def digest_with_boxes(text: str, *tables: Tracks | None) -> str:
    """SHA-256 of a text, and of every row of the tables that there are."""
    digest = hashlib.sha256(text.encode())
    for tracks in tables:
        if tracks is not None:
            rows = np.column_stack([tracks.track, tracks.frame, tracks.box])
            digest.update(rows.astype("<f8").tobytes())
    return digest.hexdigest()


def write_truth(
    folder: Path,
    gallery: Iterable[str],
    people: Iterable[Row],
    tracks: Iterable[Sequence[object]] | None,
) -> None:
    """`tracks` rows are `scene, frame, track, left, top, width, height, visible`."""
    if tracks is None:
        (folder / "tracks.csv.gz").unlink(missing_ok=True)
    else:
        with atomic_text(folder / "tracks.csv.gz") as stream:
            write_rows(stream, TRUE_TRACK_COLUMNS, tracks)
    with atomic_text(folder / "gallery.csv") as stream:
        write_rows(stream, ["subject"], ([subject] for subject in sorted(set(gallery))))
    with atomic_text(folder / "people.csv") as stream:
        write_people(stream, people)


def read_truth(folder: PathLike) -> Truth:
    """All the tables of one split's truth folder."""
    files = _truth_files(folder)
    gallery_file = _required_file(folder, files, "gallery.csv")
    people = parse_people(_required_file(folder, files, "people.csv"))
    gallery = _read_gallery(gallery_file, people)
    truth = Truth(gallery, people)
    _check_strangers(truth, gallery_file)
    shapes = pick(files, SHAPES_TABLE)
    return Truth(
        gallery,
        truth.people,
        _read_tracks(files, truth),
        read_shapes(shapes, truth.scenes) if shapes else None,
    )


def _read_tracks(files: Mapping[str, File], truth: Truth) -> Tracks | None:
    if (file := pick(files, "tracks.csv")) is None:
        return None
    tracks = parse_true_tracks(file, truth.scenes, truth.roster)
    if (annotated := pick(files, ANNOTATIONS_TABLE)) is None:
        return tracks
    annotations = parse_annotations(annotated, truth.scenes)
    return AnnotatedTracks(tracks.roster, tracks.track, tracks.frame, tracks.box, annotations)


def _read_gallery(file: File, people: Sequence[Person]) -> list[str]:
    """A split of strangers alone serves for tracking, and its gallery may be empty."""
    if not any(person.enrolled for person in people) and file.read_text().strip() == "subject":
        return []
    table = read_table(file, ["subject"])
    gallery = sorted(set(map(composed, table.text("subject", required=True))))
    table.faults.raise_any()
    return gallery


def _check_strangers(truth: Truth, gallery_file: File) -> None:
    if not truth.is_open:
        return
    if (listed := ~truth.enrolled & (truth.subject >= 0)).any():
        subject = truth.people[int(listed.argmax())].subject
        raise InputError(
            f"{gallery_file.name} has subject {quoted(subject)}, whom people.csv marks as a "
            "stranger. Remove the subject from the gallery, or set enrolled to 1."
        )


def read_people(folder: PathLike) -> list[Person]:
    """Read who is in each scene of a split, without loading any boxes.

    Args:
        folder: One split's truth folder, such as `EDITION/truth/pair`.

    Returns:
        A `Person` for each row of `people.csv`, in order of scene and track. Each has a `scene`,
        `track`, `subject`, `direction`, `scenario`, `condition`, `layer`, `walk`, `enrolled` and
        `view`.

    Raises:
        InputError: The folder or its `people.csv` is missing, or a row is malformed or repeated.

    Example:
        >>> from mupeg_eval.editions import bundled_folder
        >>> from mupeg_eval.truth import read_people
        >>> people = read_people(bundled_folder("open-mini") / "truth" / "pair")
        >>> people[0].track, people[0].subject, people[0].layer
        (1, 'mini-test07', 'front')
    """
    return parse_people(_required_file(folder, _truth_files(folder), "people.csv"))


def box_agreement(first: Truth, second: Truth) -> Floats:
    """The IoU of two builds' boxes, over the rows that either has; 0 where one lacks the row."""
    if first.digest != second.digest or first.tracks is None or second.tracks is None:
        raise InputError("boxes can be compared only between truths of one digest that have them.")
    keys = [pack(tracks.track, tracks.frame) for tracks in (first.tracks, second.tracks)]
    shared, in_first, in_second = np.intersect1d(keys[0], keys[1], return_indices=True)
    either = np.union1d(keys[0], keys[1])
    agreement = np.zeros(len(either))
    overlap = iou(first.tracks.box[in_first], second.tracks.box[in_second])
    agreement[np.searchsorted(either, shared)] = overlap
    return agreement


def _truth_files(folder: PathLike) -> Mapping[str, File]:
    if not Path(folder).is_dir():
        raise InputError(f"{printable(str(folder))}: there is no such folder. Check the path.")
    return list_files(Path(folder))


def _required_file(folder: PathLike, files: Mapping[str, File], name: str) -> File:
    file = pick(files, name)
    if file is None:
        raise InputError(
            f"{printable(str(folder))}: there is no {name}. Give the truth folder of one split, "
            "such as EDITION/truth/pair."
        )
    return file
