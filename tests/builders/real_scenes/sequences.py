"""Made-up MOTChallenge folders, and a tracker's faulty results on them."""

import numpy as np

from mupeg_builders.build import build
from mupeg_eval.truth import read_people
from tests.factories import write_images, write_video

COUNTS = (1, 1, 1)  # a box's flag, class and visibility
IGNORED, DISTRACTOR, CAR = (0, 1, 1), (0, 8, 1), (1, 3, 1)


def track(number, frames, left, kind=COUNTS, step=1.5, top=9.25):
    return [
        (frame, number, left + step * (frame - frames[0]), top, 14.5, 40, *kind) for frame in frames
    ]


# Tracks 7 and 3 can be one person, who leaves and comes back.
YARD = [
    *track(7, range(1, 9), -8),
    *track(3, range(14, 31), 30),
    *track(12, range(1, 31), 70, step=-1),
    *track(20, range(1, 31), 45.2, DISTRACTOR, step=0),
    *track(21, range(5, 20), 2, IGNORED),
    *track(22, range(1, 4), 200),
    *track(-1, [2], 60, CAR),
]
HALL = [*track(1, range(1, 13), 40), *track(2, range(3, 13), 5, (1, 1, 0.25))]


def picture(frame, size):
    """Its grey level says which frame it is."""
    return np.full((size[1], size[0], 3), 20 + 6 * frame, np.uint8)


def write_mot(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def write_sequences(folder):
    """`yard` has 30 frames of odd sides at 10 a second. `hall` is a video of 12, at 30."""
    write_mot(folder / "yard/gt/gt.txt", YARD)
    write_images(folder / "yard/img1", [picture(t, (97, 65)) for t in range(30)], "{:06}.png", 1)
    (folder / "yard/seqinfo.ini").write_text(
        "[Sequence]\nframeRate=10\nseqLength=30\nimWidth=97\nimHeight=65\n"
    )
    write_mot(folder / "hall/gt/gt.txt", HALL)
    write_video(folder / "hall/take.mp4", [picture(t, (80, 60)) for t in range(12)], 30)


def built(folder, rows, header="sequence,track,subject", out="E", **options):
    table = folder / "scenes.csv"
    table.write_text("\n".join([header, *rows]), "utf-8")
    return build(scenes=table, out=folder / out, workers=1, **options)


def scene_ids(edition):
    """By the name of the sequence."""
    people = read_people(edition.truth_folder("street"))
    return {person.walk.split("/")[0]: person.scene for person in people}


def faulty_results(rng, gt):
    """Misses, switches and jitter, with boxes on everything that is annotated."""
    rows = np.loadtxt(gt, delimiter=",", ndmin=2)[:, :6]
    rows = rows[rng.random(len(rows)) < 0.85]
    rows[:, 1] = 2 * (rows[:, 1] + 1) + (rows[:, 0] > rng.integers(5, 25))
    rows[:, 2:4] += rng.normal(0, 0.12, (len(rows), 2)) * rows[:, 4:5]
    return rows.round(2).tolist()


def points(report):
    scores = report.tracking
    return [scores.hota, scores.deta, scores.assa, scores.idf1, scores.mota, scores.switches]
