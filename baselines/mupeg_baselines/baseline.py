"""What a baseline is."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mupeg_bench.edition import EditionName
from mupeg_bench.executor import Workers

Row = dict[str, object]


@dataclass(frozen=True)
class Job:
    edition: EditionName
    gallery: str  # the split that enrols the subjects
    split: str
    workers: Workers


@dataclass(frozen=True)
class Answers:
    predictions: list[Row] = field(default_factory=list)
    tracks: list[Row] | None = None  # at tier `video`, the method's own


@dataclass(frozen=True)
class Baseline:
    name: str
    inputs: str
    answer: Callable[[Job], Answers]
    frames_a_second: float  # roughly, on one core, to say how long a run will take
    training: str = "none"
