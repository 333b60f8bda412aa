"""Public detections: a detector's boxes, from the frames alone, as each scene's det.txt."""

from collections.abc import Mapping
from pathlib import Path

from mupeg_bench.cache.steps import Cached
from mupeg_bench.exports.format import Request
from mupeg_bench.plugins import load_detector
from mupeg_bench.scenes import Scenes
from mupeg_eval.arrays import Floats
from mupeg_eval.errors import InputError


def add_detections(request: Request, splits: Mapping[Path, Scenes]) -> str:
    """Write SCENE/det/det.txt in each split's folder, and return a sentence on what was done."""
    if request.options.detections is False:
        return ""
    try:
        detector = load_detector()
    except InputError as lack:
        if request.options.detections:
            raise
        return f"There are no det.txt files. {lack}"
    for folder, scenes in splits.items():
        found = Cached(scenes, detector, request.workers)  # at tier video, whatever the export's
        for scene in scenes.ids:
            _write_file(folder / scene / "det", found[scene]["detections"])
    return (
        f"A tracker that reads det.txt must declare its detector's training: {detector.training}."
    )


def _write_file(folder: Path, detections: Floats) -> None:
    folder.mkdir(parents=True)
    with (folder / "det.txt").open("w", encoding="utf-8") as file:
        for frame, left, top, width, height, confidence in detections.tolist():
            box = ",".join(f"{value:.2f}" for value in (left + 1, top + 1, width, height))
            file.write(f"{frame + 1:.0f},-1,{box},{confidence:.3f},-1,-1,-1\n")
