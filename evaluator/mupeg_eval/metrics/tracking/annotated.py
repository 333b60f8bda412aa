"""Real scenes are scored on their annotations, as MOTChallenge scores them."""

from mupeg_eval.metrics.overlaps import Overlaps, find_overlaps
from mupeg_eval.metrics.tracking.distractors import without_distractors
from mupeg_eval.truth.annotations import AnnotatedTracks


def as_annotated(overlaps: Overlaps) -> Overlaps:
    """The overlaps with the annotators' own tracks, less the boxes that lie on distractors."""
    if not isinstance(overlaps.true, AnnotatedTracks):
        return overlaps
    annotations = overlaps.true.annotations
    own = without_distractors(overlaps.own, annotations.boxes, annotations.is_distractor)
    return find_overlaps(annotations.scored, own)
