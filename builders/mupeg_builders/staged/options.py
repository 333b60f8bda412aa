"""A recipe's `[staging]` table."""

from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from mupeg_builders.simulator import EVERYDAY, Camera, Population
from mupeg_builders.simulator.world.value import Value
from mupeg_builders.validation import Table

MOST_SUBJECTS = 100_000
MOST_WALKS = 1_000_000
MOST_CAMERAS = 1000
WIDEST = 1920


def _count(default: int, least: int, most: int) -> Any:
    description = f"a whole number from {least} to {most:,}"
    return Field(default=default, ge=least, le=most, description=description)


class StagingOptions(Table):
    """How many subjects, scenes and cameras there are. docs/reference/open-v2.md has each key."""

    train: int = _count(500, 2, MOST_SUBJECTS)
    dev: int = _count(100, 2, MOST_SUBJECTS)
    test: int = _count(300, 2, MOST_SUBJECTS)
    pair_scenes: int = _count(600, 1, MOST_WALKS)
    street_people: int = _count(2000, 2, MOST_WALKS)
    gallery_cameras: int = _count(12, 1, MOST_CAMERAS)
    probe_cameras: int = _count(24, 1, MOST_CAMERAS)
    width: int = _count(384, 40, WIDEST)
    height: int = _count(288, 30, WIDEST)
    prefix: str = Field(
        default="", pattern=r"^[A-Za-z0-9_-]{0,32}$", description="up to 32 letters, digits, - or _"
    )
    population: dict[str, Any] = Field(
        default_factory=dict, description="a table, [staging.population]"
    )

    @property
    def size(self) -> tuple[int, int]:
        """Of a frame."""
        return self.width, self.height

    @cached_property
    def people(self) -> Population:
        """`EVERYDAY`, with the changes that `population` asks for."""
        return EVERYDAY.replace(**_changes(EVERYDAY, self.population))

    @model_validator(mode="after")
    def _check(self) -> Self:
        Camera(size=self.size)
        _ = self.people
        return self


def _changes(value: Value, table: dict[str, Any]) -> dict[str, Any]:
    """A table within the table changes only the keys that it has."""
    changes = dict(table)
    for key, change in table.items():
        held = getattr(value, key) if key in type(value).model_fields else None
        if isinstance(held, Value) and isinstance(change, dict):
            changes[key] = held.replace(**change)
    return changes
