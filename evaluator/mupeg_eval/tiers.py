"""The tiers, which say what a method was given. Tables and pages describe them from here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tier:
    """What the methods of one tier are given.

    Attributes:
        name: The value of `inputs`.
        given: What its methods get, in a few words.
        description: The same in whole sentences, for a reader who is new to the benchmark.
        is_oracle: It gives true facts about hidden people, which no real system could have.
    """

    name: str
    given: str
    description: str
    is_oracle: bool = False

    @property
    def label(self) -> str:
        """The name, marked if the tier is an oracle."""
        return f"{self.name} (an oracle)" if self.is_oracle else self.name


_TIERS = (
    Tier(
        "video",
        "the frames alone",
        "Methods see only the frames, and must find and follow the people themselves.",
    ),
    Tier(
        "masks",
        "true visible masks too",
        "Methods also get each person's visible pixels, as a perfect segmenter would give them.",
    ),
    Tier(
        "boxes",
        "true boxes too",
        "Methods also get the true full-body boxes. That is an oracle, which no real system has, "
        "because a box gives away a hidden person's height, speed and stride.",
        is_oracle=True,
    ),
    Tier(
        "pose",
        "true joints too",
        "Methods also get the true places of each person's 17 joints, unless someone or something "
        "else hides them. That is an oracle, because the joints are exact, even under a coat or on "
        "the far side of the body.",
        is_oracle=True,
    ),
)
TIER_NAMED = {tier.name: tier for tier in _TIERS}
