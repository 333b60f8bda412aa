"""A user's tracks, read without the truth."""

from collections.abc import Sequence

import numpy as np

from mupeg_eval.arrays import Floats
from mupeg_eval.columns import Names
from mupeg_eval.errors import Faults, InputError
from mupeg_eval.submission import Source, open_bundle, read_bundle_tracks


def read_user_tracks(source: Source, scenes: Sequence[str]) -> dict[str, Floats]:
    """Each scene's rows of frame, track, left, top, width, height, by track and then frame.

    `source` is a table of tracks, a submission's folder or zip, MOTChallenge result files, or rows
    in memory. Frames and pixels count from 0. A scene without tracks gets no rows.
    """
    bundle = open_bundle((), tracks=source)
    faults = Faults()
    tracks, _ = read_bundle_tracks(bundle, Names(scenes), faults)
    faults.raise_any()
    if tracks is None:
        raise InputError(f"{bundle.name} holds no tracks. Give a tracks.csv or SCENE.txt files.")
    order = tracks.by_track[0]
    track = tracks.track[order]
    rows = np.column_stack([tracks.frame[order], tracks.roster.number[track], tracks.box[order]])
    ends = np.searchsorted(tracks.roster.scene[track], np.arange(1, len(scenes)))
    return dict(zip(scenes, np.split(rows, ends), strict=True))
