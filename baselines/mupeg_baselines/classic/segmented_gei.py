"""GEI on masks that it finds for itself. It is the method for the validation experiment."""

from mupeg_baselines.baseline import Baseline
from mupeg_baselines.classic import gei
from mupeg_bench.cache.steps import Arrays, Step
from mupeg_bench.masks.background import estimate_background
from mupeg_bench.nn.devices import chosen_device, use_device
from mupeg_bench.nn.segmenter import segmenting
from mupeg_bench.scenes import Scene
from mupeg_bench.views.long_tracking import in_stretches
from mupeg_bench.views.tracking import found_tracks
from mupeg_eval.errors import InputError

_TRAINING = "simulated people, for its segmenter"
_TRACK = 1


def _segment(scene: Scene) -> Arrays:
    """An open split does not say how many walk, so there one person is followed in each scene."""
    if scene.people > 1:
        raise InputError(
            "segmented-gei has no tracker, so it takes scenes of one person. Choose the split "
            "original, solo or static."
        )
    video = scene.video()
    segment = segmenting.load()
    with use_device(chosen_device()):  # left to itself, a segmenter stays on the processor
        masks = dict(enumerate(segment(video, estimate_background(video))))
    rows = [(frame, _TRACK, *mask.box) for frame, mask in masks.items()]
    return found_tracks(scene, rows, {_TRACK: masks})


BASELINE = Baseline(
    "segmented-gei",
    gei.BASELINE.recogniser,
    frames_a_second=200,
    tracker=Step(
        "one person's masks", "video", in_stretches(_segment), training=_TRAINING, runs_network=True
    ),
)
