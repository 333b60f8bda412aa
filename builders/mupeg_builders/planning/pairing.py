"""Selection, the paper's first step: the seeded table of who is in each scene."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

from mupeg_builders.draws import Draws
from mupeg_builders.planning.partners import Partners
from mupeg_builders.planning.scene_plan import Placement, ScenePlan
from mupeg_builders.planning.strangers import matched_walks
from mupeg_builders.recipe import PastedWalks, Recipe, SplitPlan
from mupeg_builders.sources.source import Walk
from mupeg_eval.errors import InputError

# No vowels or digits: a spreadsheet finds no number or date in an id, and a reader no word.
_ID_LETTERS = "bcdfghjklmnpqrstvwxz"
_ID_LENGTH = 12

_People = tuple[Placement, ...]


def plan_split(recipe: Recipe, split: str, walks: Sequence[Walk], seed: int) -> list[ScenePlan]:
    """The split's scenes, in the order of their ids, which is no order at all."""
    plan = recipe.splits[split]
    # The edition's name is left out, so that editions of the same walks share their pairings.
    draws = Draws(seed, "pairing", split)
    mirror_half = recipe.mirror_half and plan.people[1] > 1
    scenes = []
    for walks_in_place in _walks_by_place(split, plan, walks, draws):
        for round_ in _rounds(recipe, plan, walks_in_place, draws):
            parity = draws.below(2)
            for index, people in enumerate(draws.shuffled(round_), parity):
                scenes.append(ScenePlan("", people, mirrored=mirror_half and index % 2 == 0))
    named = [
        replace(scene, id=_scene_id(recipe.name, split, seed, index, scene))
        for index, scene in enumerate(scenes)
    ]
    return sorted(named, key=lambda scene: scene.id)


def with_fresh_walks(scenes: Sequence[ScenePlan]) -> list[ScenePlan]:
    """Give each scene simulated walks of its own, so that no scene can be linked to another."""

    def fresh(person: Placement, scene: str) -> Placement:
        name = f"{person.walk.id}-{scene}"
        return replace(person, walk=replace(person.walk, id=name, recording=name))

    return [
        replace(scene, people=tuple(fresh(person, scene.id) for person in scene.people))
        for scene in scenes
    ]


def _walks_by_place(
    split: str, plan: SplitPlan, walks: Sequence[Walk], draws: Draws
) -> list[list[Walk]]:
    """The split's walks, in the groups that may share a scene."""
    places: dict[str, list[Walk]] = defaultdict(list)
    for walk in sorted(walks, key=lambda walk: walk.id):
        if walk.belongs_in(plan):
            places[walk.place].append(walk)
    if not places:
        raise InputError(f"{split} needs {plan.role} walks, and there are none. Leave it out.")
    if plan.is_open:
        places = _open_places(split, plan, places, draws)
    for place in sorted(places):
        if len({walk.subject for walk in places[place]}) < plan.people[0]:
            where = f" in {place}" if place else ""
            raise InputError(
                f"{split} needs {plan.people[0]} subjects with probe walks{where}. "
                "Add subjects, or leave the split out."
            )
    return [places[place] for place in sorted(places)]


def _open_places(
    split: str, plan: SplitPlan, places: dict[str, list[Walk]], draws: Draws
) -> dict[str, list[Walk]]:
    """The places that both strangers and enrolled subjects walk in, with the walks to use."""
    if not any(walk.is_stranger for walks in places.values() for walk in walks):
        raise InputError(
            f"{split} needs strangers, and there are none. Give some walks the role `stranger`, "
            "or list test subjects as `strangers` in the recipe."
        )
    matched = {
        place: kept
        for place in sorted(places)
        if (kept := matched_walks(places[place], plan.stranger_share, draws))
    }
    if not matched:
        raise InputError(
            f"{split} needs strangers' walks and probe walks of one scenario and place, or those "
            "would tell who is a stranger. Add such walks, or leave the split out."
        )
    return matched


def _rounds(
    recipe: Recipe, plan: SplitPlan, walks: list[Walk], draws: Draws
) -> Iterator[list[_People]]:
    """A round is one scenario in one direction, so that each of those slices is balanced too."""
    all_backgrounds = [walk.subject for walk in walks] * len(plan.directions)
    partners = Partners(all_backgrounds, recipe.balance, draws)
    to_paste = _walks_to_paste(walks, recipe.pasted_walks, draws)
    for direction in plan.directions:
        for scenario in sorted({walk.scenario for walk in walks}):
            backgrounds = [walk for walk in walks if walk.scenario == scenario]
            sizes = partners.sizes(len(backgrounds), *plan.people)
            groups = partners.fill([walk.subject for walk in backgrounds], sizes)
            round_ = []
            for background, subjects in zip(backgrounds, groups, strict=True):
                pasted = [next(to_paste[subject]) for subject in subjects[1:]]
                round_.append(_place([background, *pasted], direction, plan, draws))
            yield round_


def _walks_to_paste(
    walks: list[Walk], allowed: PastedWalks, draws: Draws
) -> dict[str, Iterator[Walk]]:
    """Each subject's walks in turn. By default their normal ones, since coats segment worse."""
    by_subject: dict[str, list[Walk]] = defaultdict(list)
    for walk in walks:
        by_subject[walk.subject].append(walk)
    turns: dict[str, Iterator[Walk]] = {}
    for subject, own in by_subject.items():
        normal = [walk for walk in own if walk.scenario.lower() == "normal"]
        turns[subject] = cycle(draws.shuffled(normal if normal and allowed == "normal" else own))
    return turns


def _place(walks: list[Walk], direction: str, plan: SplitPlan, draws: Draws) -> _People:
    """Draw each walk's track number, its start, and which way it heads."""
    tracks = draws.shuffled(range(1, len(walks) + 1))
    starts = [draws.below(plan.max_start + 1) for _ in walks]
    opposites = [False, *(_is_opposite(direction, draws) for _ in walks[1:])]
    return tuple(
        Placement(walk, track, opposite, start - min(starts))
        for walk, track, opposite, start in zip(walks, tracks, opposites, starts, strict=True)
    )


def _is_opposite(direction: str, draws: Draws) -> bool:
    return draws.below(2) == 1 if direction == "any" else direction == "opposite"


def _scene_id(edition: str, split: str, seed: int, index: int, scene: ScenePlan) -> str:
    """Follows from all that is in the scene, so a digest of the ids covers the pairings."""
    content = [
        f"{person.walk.id} {person.track} {person.opposite:d} {person.start}"
        for person in scene.people
    ]
    return draw_scene_id(Draws(seed, "scene", edition, split, index, int(scene.mirrored), *content))


def draw_scene_id(draws: Draws) -> str:
    """A name that says nothing of its scene."""
    return "".join(draws.choice(_ID_LETTERS) for _ in range(_ID_LENGTH))
