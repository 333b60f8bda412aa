"""GEI on masks that it finds for itself. It is the method for the validation experiment."""

from mupeg_baselines.baseline import Baseline
from mupeg_baselines.templates import NearestTemplate
from mupeg_bench.background import estimate_backdrop
from mupeg_bench.person_masks import segmenter
from mupeg_bench.scenes import Scene
from mupeg_bench.views.silhouette import HEIGHT, WIDTH, align_track
from mupeg_bench.views.view import TrackView, View
from mupeg_eval.errors import InputError


def _cut(scene: Scene) -> list[TrackView]:
    if scene.people > 1:
        raise InputError(
            "segmented-gei has no tracker, so it takes scenes of one person. Choose the split "
            "original, solo or static."
        )
    video = scene.video()
    masks = segmenter.load()(video, estimate_backdrop(video))
    return [align_track(scene, 1, {t: mask for t, mask in enumerate(masks) if mask.data.size})]


BASELINE = Baseline(
    "segmented-gei",
    "video",
    NearestTemplate(View("segmented", "video", _cut, (HEIGHT, WIDTH))),
    frames_a_second=200,
    training="simulated people, for its segmenter",
)
