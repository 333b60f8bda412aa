"""The gait energy image of silhouettes that were first mended from other gait cycles."""

from dataclasses import replace

import numpy as np

from mupeg_baselines.baseline import Baseline
from mupeg_baselines.reconstruction import reconstruct
from mupeg_baselines.templates import NearestTemplate, Templates, mean_samples
from mupeg_bench.patch import Mask
from mupeg_bench.views.silhouette import SILHOUETTE
from mupeg_bench.views.view import TrackView


def _describe(track: TrackView, used: Mask, fps: float) -> Templates:
    frames = np.flatnonzero(used[0])
    span, mended = slice(frames[0], frames[-1] + 1), track.samples.copy()
    mended[span] = reconstruct(track.samples[span], fps)
    # A window must be answered from its own frames, so only the scene's answer gains.
    whole = mean_samples(replace(track, samples=mended), used[:1], fps)
    return np.vstack([whole, mean_samples(track, used[1:], fps)])


BASELINE = Baseline(
    "gei-reconstructed", NearestTemplate(SILHOUETTE, _describe), frames_a_second=3000
)
