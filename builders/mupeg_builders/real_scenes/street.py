"""The split of real scenes, settled and checked before a build starts."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mupeg_builders.pipeline.packing import check_scorable
from mupeg_builders.planning.build_plan import BuildPlan
from mupeg_builders.real_scenes import masks
from mupeg_builders.real_scenes.people import Person, RealScene
from mupeg_builders.real_scenes.scenes_table import read_scenes_table
from mupeg_builders.real_scenes.sequence import ASSUMED_FPS
from mupeg_builders.recipe import Recipe
from mupeg_eval.editions import SCENES_SOURCE, STREET, gallery_for
from mupeg_eval.errors import InputError, printable, quoted

_TRACKING_KEYS = ("name", "seed", "segmenter", "about")


@dataclass(frozen=True)
class Street:
    """Real scenes, and what they are tested against.

    Attributes:
        scenes: In the order of their table.
        gallery: The subjects that an answer may name. An edition for tracking has none.
        known_footage: The recordings of the gallery and of training.
        masks_by: The segmenter that is to give the scenes masks, if any.
    """

    scenes: list[RealScene]
    gallery: list[str]
    known_footage: list[Path]
    masks_by: str | None

    @property
    def people(self) -> list[Person]:
        """Of all the scenes."""
        return [person for scene in self.scenes for person in scene.people]

    @property
    def is_open(self) -> bool:
        """Whether anyone in it is a stranger."""
        return not all(map(_is_enrolled, self.people))


def tracking_recipe(written: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in the recipe of an edition that has real scenes, and no walks."""
    if others := [key for key in written if key not in _TRACKING_KEYS]:
        raise InputError(
            f"The recipe's {quoted(others[0])} is for walks. Add --walks, or keep only "
            f"{', '.join(_TRACKING_KEYS)} in the recipe."
        )
    return {"name": "own-scenes", "source": SCENES_SOURCE, "seed": 1, "splits": [], **written}


def plan_street(table: Path, recipe: Recipe, walks: BuildPlan | None) -> Street:
    """Read `scenes.csv` and its sequences' boxes, and say what was found."""
    _check_recipe(recipe, has_walks=walks is not None)
    masks_by = recipe.segmenter if recipe.segmenter == masks.SEGMENTER else None
    listed = read_scenes_table(table.absolute(), None if walks is None else walks.walks)
    check_scorable(STREET, sum(len(sequence.boxes.frame) for sequence, _ in listed))
    scenes = [RealScene.of(sequence, labels) for sequence, labels in listed]
    if walks is None:
        street = Street(scenes, [], [], masks_by)
    else:
        known = [walk for walk in walks.walks if walk.role in ("gallery", "train")]
        footage = list(dict.fromkeys(walks.source.files(walk)[0] for walk in known))
        street = Street(scenes, walks.gallery(gallery_for(STREET)), footage, masks_by)
        if not any(map(_is_enrolled, street.people)):
            raise InputError(
                f"{printable(str(table))} names nobody of the gallery. Give their tracks a "
                "subject, or leave out --walks to build an edition for tracking alone."
            )
    if masks_by:
        masks.check()
    print(*_summary(street), sep="\n", file=sys.stderr)
    return street


def _check_recipe(recipe: Recipe, has_walks: bool) -> None:
    if STREET in recipe.splits:
        raise InputError(f"--scenes makes the split {STREET}. Give the recipe's another name.")
    if has_walks and gallery_for(STREET) not in recipe.splits:
        raise InputError(
            "--scenes needs a gallery. Give walks with the role `gallery`, and keep that split in "
            "the recipe; or leave out --walks."
        )
    if not has_walks and recipe.segmenter not in (None, masks.SEGMENTER):
        raise InputError(
            f"Only the segmenter {masks.SEGMENTER} can give masks to scenes of several people. "
            "Choose it, or leave the segmenter out."
        )
    if not has_walks and "segmenter_weights" in recipe.as_written:
        raise InputError("--weights is for the segmenter of --walks. Leave it out.")


def _summary(street: Street) -> Iterator[str]:
    people = street.people
    enrolled = sum(map(_is_enrolled, people))
    found = f"{STREET}: scenes {len(street.scenes):,}, people {len(people):,}"
    if street.gallery:
        yield f"{found}, strangers among them {len(people) - enrolled:,}."
    else:
        yield f"{found}. Without --walks nobody is named, and only tracking can be scored."
    sequences = [scene.sequence for scene in street.scenes]
    for form in dict.fromkeys(sequence.boxes.form for sequence in sequences):
        yield f"Boxes are read as {form}."
    if untimed := [sequence.name for sequence in sequences if sequence.stated_fps is None]:
        more = f" and {len(untimed) - 1:,} more" if len(untimed) > 1 else ""
        yield (
            f"{ASSUMED_FPS:g} frames a second are assumed for {quoted(untimed[0])}{more}. A "
            "seqinfo.ini can give the frameRate."
        )
    joined = [person for person in people if len(person.tracks) > 1]
    if street.is_open and joined and all(map(_is_enrolled, joined)):
        yield (
            "Only enrolled subjects have several tracks, so at tiers masks and boxes a person's "
            "return shows that they are no stranger. If strangers return too, name them, with 0 "
            "in a column called enrolled."
        )


def _is_enrolled(person: Person) -> bool:
    return person.label is not None and person.label.enrolled
