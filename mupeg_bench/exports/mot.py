"""MOTChallenge's layout, which counts frames and pixels from 1."""

from functools import partial
from pathlib import Path

import cv2

from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.exports.format import Format, Request, summary, write_scene_table
from mupeg_bench.exports.mot_detections import add_detections
from mupeg_bench.exports.mot_truth import write_ground_truth
from mupeg_bench.scenes import Scenes
from mupeg_eval.arrays import Floats

_SEQINFO = """\
[Sequence]
name={name}
imDir=img1
frameRate={rate}
seqLength={header.frames}
imWidth={header.width}
imHeight={header.height}
imExt=.jpg
"""
_JPEG_QUALITY = 95


def _write(request: Request, out: Path) -> str:
    splits = request.load()
    with_boxes = request.inputs == "boxes"
    on_detections = add_detections(request, {out / _name(scenes): scenes for scenes in splits})
    (out / "seqmaps").mkdir()
    for scenes in splits:
        name = _name(scenes)
        write = partial(_write_sequence, out / name, with_boxes)
        annotated = _annotations(scenes) if with_boxes else {}
        tasks = [(scene, annotated.get(scene.id)) for scene in scenes.edition.scenes(scenes.split)]
        written = request.workers.map(write, tasks, "frames")
        (out / "seqmaps" / f"{name}.txt").write_text("\n".join(["name", *written, ""]), "utf-8")
    write_scene_table(splits, out)
    on_truth = "" if with_boxes else "For gt.txt files, add --inputs boxes."
    return " ".join(filter(None, [summary(splits), on_truth, on_detections]))


def _name(scenes: Scenes) -> str:
    """TrackEval looks for BENCHMARK-SPLIT/ and seqmaps/BENCHMARK-SPLIT.txt."""
    return f"{scenes.edition.name}-{scenes.split}"


def _annotations(scenes: Scenes) -> dict[str, Floats]:
    """By scene, if the scenes are real and their truth is here."""
    split = scenes.edition.split(scenes.split)
    if not (split.real_scenes and split.truth):
        return {}
    truth = scenes.edition.truth(scenes.split)
    if truth.annotations is None:
        return {}
    return {scene: truth.annotations.of_scene(index) for index, scene in enumerate(truth.scenes)}


def _write_sequence(parent: Path, with_boxes: bool, task: tuple[StoredScene, Floats | None]) -> str:
    scene, annotated = task
    folder = parent / scene.id
    header = scene.header()
    _write_frames(folder / "img1", scene)
    # Trackers read the rate as a whole number.
    info = _SEQINFO.format(name=scene.id, rate=max(1, round(header.fps)), header=header)
    (folder / "seqinfo.ini").write_text(info, "utf-8")
    if with_boxes:
        write_ground_truth(folder / "gt", scene, annotated)
    return scene.id


def _write_frames(folder: Path, scene: StoredScene) -> None:
    folder.mkdir(parents=True)
    for number, frame in enumerate(scene.stream(), 1):
        pixels = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)
        jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
        (folder / f"{number:06}.jpg").write_bytes(jpeg.tobytes())


MOT = Format(_write, ("video", "boxes"), ("detections",))
