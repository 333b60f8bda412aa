"""Seeded draws that no library upgrade or processor can change: SHA-256 of a key and a counter."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Draws:
    """A stream named by its key, such as `Draws(seed, "walk", walk_id)`."""

    def __init__(self, *key: int | str) -> None:
        self._key = json.dumps(key).encode()
        self._drawn = 0

    def bits(self) -> int:
        """256 random bits."""
        self._drawn += 1
        return int.from_bytes(hashlib.sha256(self._key + self._drawn.to_bytes(8)).digest())

    def below(self, limit: int) -> int:
        return self.bits() % limit

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * (self.below(2**53) / 2**53)

    def normal(self, mean: float = 0.0, deviation: float = 1.0) -> float:
        """The sum of twelve uniform draws: near enough to normal, and needs no `log` or `cos`."""
        bits = self.bits()
        total = sum((bits >> (20 * i)) % 2**20 for i in range(12)) + 6
        return mean + deviation * (total / 2**20 - 6)

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self.bits())
