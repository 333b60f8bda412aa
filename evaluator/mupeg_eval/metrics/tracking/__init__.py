"""HOTA, DetA, AssA, IDF1 and MOTA of a method's own tracks, equal to TrackEval's."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from mupeg_eval.arrays import Floats
from mupeg_eval.metrics.intervals import ClusterDesign
from mupeg_eval.metrics.metric import Metric, MetricInput
from mupeg_eval.metrics.overlaps import Overlaps
from mupeg_eval.metrics.tracking.annotated import as_annotated
from mupeg_eval.metrics.tracking.hota import hota_and_parts
from mupeg_eval.metrics.tracking.idf1 import idf1
from mupeg_eval.metrics.tracking.jackknife import (
    ROUNDING,
    margin_of_error,
    mota_interval,
    share_interval,
)
from mupeg_eval.metrics.tracking.mota import mota_and_switches
from mupeg_eval.tracks import Tracks

# Each score's heading in tables, and its field and JSON key.
SCORES = {"HOTA": "hota", "DetA": "deta", "AssA": "assa", "IDF1": "idf1", "MOTA": "mota"}
# A run that is reported and then paired needs these twice, and they are most of its time.
_REPLICATED: WeakKeyDictionary[Overlaps, tuple[dict[str, Floats], int]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Tracking:
    """How well the method's own tracks follow the people, pooled over scenes as in TrackEval.

    Each score but `switches` has a 95% interval, as `hota` has from `hota_low` to `hota_high`.
    The ends are None if there are too few scenes or subjects, or if every scene scores the same.
    A report that was stored without DetA, AssA and intervals has None for them.

    Attributes:
        hota: Higher Order Tracking Accuracy, from 0 to 1.
        idf1: The F1 score of boxes that carry the right identity, from 0 to 1.
        mota: 1 less the misses, false boxes and switches for each true box. It may be negative.
        switches: How often a person's track changes.
        deta: Detection accuracy, the part of HOTA that is about finding people, from 0 to 1.
        assa: Association accuracy, the part that is about keeping each on one track, from 0 to 1.
    """

    hota: float
    idf1: float
    mota: float
    switches: int
    deta: float | None = None
    assa: float | None = None
    hota_low: float | None = None
    hota_high: float | None = None
    deta_low: float | None = None
    deta_high: float | None = None
    assa_low: float | None = None
    assa_high: float | None = None
    idf1_low: float | None = None
    idf1_high: float | None = None
    mota_low: float | None = None
    mota_high: float | None = None


@dataclass(frozen=True)
class TrackingDifference:
    """Two methods' values of one tracking score, and their paired difference.

    Attributes:
        a: The first method's score.
        b: The second method's score.
        difference: The first less the second.
        low: The lower end of the difference's 95% interval; None for too few scenes or subjects.
        high: Its upper end.
        distinct: Whether there is an interval, and it leaves out 0.
    """

    a: float
    b: float
    difference: float
    low: float | None
    high: float | None
    distinct: bool


def tracking_scores(overlaps: Overlaps, design: ClusterDesign) -> Tracking:
    """Every score of one method's tracks, with its interval."""
    scores, switches = replicated_scores(overlaps, design.scenes)
    fields: dict[str, Any] = {"switches": switches}
    for name, replicated in scores.items():
        fields[name] = float(replicated[0])
        interval = mota_interval if name == "mota" else share_interval
        margin = margin_of_error(replicated, overlaps.true, design)
        fields[f"{name}_low"], fields[f"{name}_high"] = interval(fields[name], margin)
    return Tracking(**fields)


def paired_differences(
    a: Overlaps, b: Overlaps, design: ClusterDesign
) -> dict[str, TrackingDifference]:
    """Compare two methods' tracks on one truth, pairing them scene by scene.

    Args:
        a: The first method's overlaps with the truth, as `Outcome.overlaps` holds them.
        b: The second method's overlaps with the same truth.
        design: Which subjects share which scenes, as `Target.design` holds it.

    Returns:
        A's score less B's under the keys `hota`, `deta`, `assa`, `idf1` and `mota`, in that
        order. `SCORES` has their headings.
    """
    a_scores, _ = replicated_scores(a, design.scenes)
    b_scores, _ = replicated_scores(b, design.scenes)
    return {
        name: replicated_difference(a_scores[name], b_scores[name], a.true, design)
        for name in SCORES.values()
    }


def replicated_difference(
    a: Floats, b: Floats, true: Tracks, design: ClusterDesign
) -> TrackingDifference:
    """The paired difference in one of two methods' `replicated_scores`."""
    difference = float(a[0] - b[0])
    margin = margin_of_error(a - b, true, design)
    return TrackingDifference(
        a=float(a[0]),
        b=float(b[0]),
        difference=difference,
        low=None if margin is None else difference - margin,
        high=None if margin is None else difference + margin,
        distinct=margin is not None and abs(difference) > margin + ROUNDING,
    )


def replicated_scores(overlaps: Overlaps, scenes: int) -> tuple[dict[str, Floats], int]:
    """Each score on all the scenes and then without each scene, and the number of switches."""
    if overlaps not in _REPLICATED:
        scored = as_annotated(overlaps)
        mota, switches = mota_and_switches(scored, scenes)
        scores = hota_and_parts(scored, scenes) | {"idf1": idf1(scored, scenes), "mota": mota}
        _REPLICATED[overlaps] = scores, switches
    return _REPLICATED[overlaps]


def score_tracking(given: MetricInput) -> Tracking | None:
    """None unless both the submission and the truth have boxes."""
    return None if given.overlaps is None else tracking_scores(given.overlaps, given.design)


METRIC = Metric(
    name="tracking",
    result_type=Tracking,
    compute=score_tracking,
    title="Tracking, % [95% interval]: {board}",
    columns={**SCORES, "switches": "switches"},
    scores_tracks=True,
)
