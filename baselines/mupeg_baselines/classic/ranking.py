"""Joins a recogniser's answers to each track's ranking of the gallery, for rank-k and mAP."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mupeg_baselines.baseline import Answers, Row
from mupeg_eval.matching.identification import identify

TrackEmbeddings = Mapping[tuple[str, int], ArrayLike]  # by scene and track


def with_ranking(
    rows: list[Row], probes: TrackEmbeddings, subjects: Sequence[str], walks: ArrayLike
) -> Answers:
    """The same rows, with the Euclidean distance from each probe to each gallery walk."""
    if not probes:
        return rows
    tracks = [{"scene": scene, "track": track} for scene, track in probes]
    gallery = [{"subject": subject} for subject in subjects]
    return replace(identify(tracks, gallery, np.array(list(probes.values())), walks), rows=rows)
