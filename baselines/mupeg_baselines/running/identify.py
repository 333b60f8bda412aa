"""Tracks and names the people in a user's own clip."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from tabulate import tabulate

from mupeg_baselines.crowdgait import parts
from mupeg_baselines.crowdgait.gallery import Gallery
from mupeg_baselines.crowdgait.recogniser import gait_of
from mupeg_bench.clip import read_clip
from mupeg_bench.masks.patch import Image
from mupeg_bench.media import mp4
from mupeg_bench.media.drawing import annotated
from mupeg_bench.media.recordings import IMAGE_SUFFIXES, VIDEO_SUFFIXES, frame_files
from mupeg_bench.nn.devices import chosen_device, map_on_device
from mupeg_bench.views.tracking import TrackedScene, box_rows
from mupeg_bench.views.view import TrackView
from mupeg_bench.workers import open_workers
from mupeg_eval.errors import InputError
from mupeg_eval.outputs.destination import Destination
from mupeg_eval.submissions.writing import submission_texts, write_texts

Answers = Mapping[int, tuple[str, float]]  # the subject and score, by track

_MIN_SECONDS = 0.5  # of a gallery walk
_PACE_ONLY = (0, 0.5)  # clips may come from any camera, so stature in pixels says nothing
_HIDDEN_PREFIXES = (".", "__MACOSX")
_NO_ANSWER = ("?", "")


def identify(
    clip: Path,
    gallery: Path,
    out: Path | None = None,
    fps: float = 25,
    weights: Path | None = None,
    workers: int | None = None,
    force: bool = False,
) -> str:
    """Write tracks.csv, predictions.csv and annotated.mp4, and return a table of the people."""
    out = out or Path(f"{clip.resolve().stem}-identified")
    clips = gallery_clips(gallery)
    recogniser = replace(parts.recogniser(weights), measure_weights=_PACE_ONLY)
    with Destination(out, f"mupeg identify {clip.name}", force, exclusive=True).draft() as folder:
        scene, to_clip_pixels = read_clip(clip, fps)
        with open_workers(workers) as pool:
            enrol = partial(_gallery_walk, weights, fps)
            walks = list(map_on_device(chosen_device(), pool, enrol, clips, "enrolling"))
        tracked = TrackedScene.of(scene, parts.tracker(weights).run(scene))
        if not (tracks := recogniser.view.cut(tracked)):
            raise InputError(f"Nobody was found walking in {clip}. The camera must stand still.")
        gaits = [gait_of(recogniser.embedder, replace(walk, fps=rate)) for _, walk, rate in walks]
        people = Gallery([name for name, _, _ in walks], [gait for gait in gaits if gait])
        answers = recogniser.identify(people, [replace(t, fps=scene.fps) for t in tracks], 2)
        _write_tables(folder, tracked, answers, to_clip_pixels)
        video = mp4.encode(_annotated(tracked, answers), scene.fps, mp4.PLAYBACK)
        (folder / "annotated.mp4").write_bytes(video)
    return f"{_summary(tracks, answers)}\n\nWritten to {out}"


def _write_tables(
    folder: Path, tracked: TrackedScene, answers: Answers, to_clip_pixels: ArrayLike
) -> None:
    boxes = tracked.boxes().copy()
    boxes[:, 2:] = (boxes[:, 2:] * np.tile(to_clip_pixels, 2)).round()
    predictions = [
        {"scene": tracked.id, "track": track, "subject": subject, "score": score}
        for track, (subject, score) in answers.items()
    ]
    write_texts(folder, submission_texts(predictions, box_rows(tracked.id, {"rows": boxes}), {}))


def _summary(tracks: list[TrackView], answers: Answers) -> str:
    rows = []
    for track in tracks:
        first, last = np.flatnonzero(track.facts["present"])[[0, -1]]
        rows.append((track.track, first, last, *answers.get(track.track, _NO_ANSWER)))
    headers = ["track", "first frame", "last frame", "nearest subject", "similarity"]
    return tabulate(rows, headers, disable_numparse=True)


def gallery_clips(gallery: Path) -> list[tuple[str, Path]]:
    """A person is a clip named after them, or a folder of their clips or of one clip's frames."""
    if not gallery.is_dir():
        raise InputError(f"{gallery} is not a folder. Give one with a folder for each person.")
    clips = []
    for entry in _clips_in(gallery):
        if entry.is_file():
            clips.append((entry.stem, entry))
        elif walks := _clips_in(entry):
            clips += [(entry.name, walk) for walk in walks]
        elif frame_files(entry):
            clips.append((entry.name, entry))
        else:
            kinds = ", ".join(sorted(VIDEO_SUFFIXES | IMAGE_SUFFIXES))
            raise InputError(f"{entry} holds no clip of that person. Give files of: {kinds}.")
    if not clips:
        raise InputError(f"{gallery} holds no clips. Give it a folder of them for each person.")
    return clips


def _clips_in(folder: Path) -> list[Path]:
    shown = (
        path for path in sorted(folder.iterdir()) if not path.name.startswith(_HIDDEN_PREFIXES)
    )
    return [path for path in shown if path.is_dir() or path.suffix.lower() in VIDEO_SUFFIXES]


def _gallery_walk(
    weights: Path | None, fps: float, clip: tuple[str, Path]
) -> tuple[str, TrackView, float]:
    subject, path = clip
    scene, _ = read_clip(path, fps, people=1)
    tracked = TrackedScene.of(scene, parts.tracker(weights).run(scene))
    for track in parts.recogniser(weights).view.cut(tracked):
        if track.facts["in_view"].sum() >= _MIN_SECONDS * scene.fps:
            return subject, track, scene.fps
    raise InputError(
        f"{path} shows nobody walking for half a second. Give a clip from a fixed camera, in "
        "which one person crosses the picture."
    )


def _annotated(tracked: TrackedScene, answers: Answers) -> Iterator[Image]:
    masks, rows = tracked.masks(), tracked.boxes()
    for time, frame in enumerate(tracked.video()):
        people = [
            (track, f"{track} {answers.get(track, _NO_ANSWER)[0]}", masks[track][time], tuple(box))
            for _, track, *box in rows[rows[:, 0] == time].tolist()
        ]
        yield annotated(frame, people)
