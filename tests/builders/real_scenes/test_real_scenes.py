import shutil

import numpy as np
import pytest

import mupeg_bench
from mupeg_baselines.audit.run import audit
from mupeg_baselines.running.run import run_baseline
from mupeg_bench.editions.verify import verify
from mupeg_bench.exports.exporting import export
from mupeg_bench.hub.publishing import publish
from mupeg_eval import InputError, compare, evaluate
from mupeg_eval.truth import read_people
from tests.builders.real_scenes.sequences import (
    HALL,
    YARD,
    built,
    faulty_results,
    picture,
    points,
    scene_ids,
    track,
    write_mot,
)
from tests.factories import content, mupeg
from tests.media import encode


def scene_of(edition, name, inputs="boxes", folder=None):
    scenes = mupeg_bench.load(folder or edition.folder, inputs=inputs)
    return scenes.scene(scenes.ids.index(scene_ids(edition)[name]))


def write_results(folder, sequences, edition, seed=0):
    """The same tracks, named by sequence and by scene."""
    rng = np.random.default_rng(seed)
    for name, scene in scene_ids(edition).items():
        rows = faulty_results(rng, sequences / name / "gt/gt.txt")
        write_mot(folder / "by-name" / f"{name}.txt", rows)
        write_mot(folder / "by-scene" / f"{scene}.txt", rows)
    return folder / "by-name", folder / "by-scene"


def test_scenes_keep_their_frames_size_and_rate(street):
    yard, hall = scene_of(street, "yard"), scene_of(street, "hall")
    assert (yard.shape, yard.fps, hall.shape, hall.fps) == ((30, 66, 98), 10, (12, 60, 80), 30)
    for scene in (yard, hall):
        greys = scene.video().mean(axis=(1, 2, 3))
        assert greys == pytest.approx(20 + 6 * np.arange(len(greys)), abs=2.5)
    assert "98×66 at 10 frames" in mupeg("info", street.folder).out
    assert "every file is whole" in str(verify(street))


def test_one_subjects_tracks_are_one_person_and_unlisted_tracks_are_strangers(street):
    people = {person.walk: person for person in read_people(street.truth_folder("street"))}
    assert {walk: person.enrolled for walk, person in people.items()} == {
        "yard/7+3": True,
        "yard/12": False,
        "hall/1": False,
        "hall/2": True,
    }
    yard = scene_of(street, "yard")
    own = yard.boxes()[yard.boxes()[:, 1] == people["yard/7+3"].track]
    assert own[:, 0].tolist() == [*range(8), *range(13, 30)]
    assert own[0, 2:].tolist() == [0, 8, 6, 40]  # from 0, in whole pixels, cut to the frame
    assert yard.people == 0

    rows = [
        {"scene": person.scene, "track": person.track, "subject": person.subject, "score": 1}
        for person in people.values()
        if person.enrolled
    ]
    report = evaluate(rows, street.folder, inputs="boxes")
    assert (report.split, report.open_set.dir_1.correct, report.located.total) == ("street", 2, 2)


def test_visibility_is_the_annotators_or_else_follows_from_the_boxes(sequences):
    write_mot(sequences / "yard/gt/gt.txt", [(1, 1, 11, 1, 20, 40), (1, 2, 26, 1, 20, 50)])
    edition = built(sequences, ["yard", "hall"], "sequence")
    stored = {scene.id: scene.visible() for scene in edition.scenes("street")}
    assert stored[scene_ids(edition)["yard"]].tolist() == [0.75, 1]
    assert set(stored[scene_ids(edition)["hall"]]) == {1, 0.25}


def test_no_name_or_number_that_the_lab_chose_reaches_a_method(street, sequences, gallery_walks):
    renumbered = {7: 50, 3: 1, 12: 2, 20: 3}
    rows = [(frame, renumbered.get(number, number), *rest) for frame, number, *rest in YARD[::-1]]
    write_mot(sequences / "yard/gt/gt.txt", rows)
    (sequences / "yard").rename(sequences / "cy-at-noon")
    table = ["hall,1,di", "cy-at-noon,1,cy", "cy-at-noon,50,cy"]
    other = built(sequences, table, walks=gallery_walks, seed=street.manifest.seed)
    assert other.split("street").shards == street.split("street").shards
    for name, edition in (("a", street), ("b", other)):
        export(edition.folder, [], "mot", sequences / name, "boxes", workers=1, detections=False)
    exported = [
        [path.read_bytes() for path in sorted((sequences / name).rglob("gt.txt"))] for name in "ab"
    ]
    assert len(exported[0]) == 2
    assert exported[0] == exported[1]


@pytest.mark.parametrize("seed", range(4))
def test_tracking_scores_are_those_of_the_sequences_and_of_their_export(street, tmp_path, seed):
    sequences = street.folder.parent
    by_name, by_scene = write_results(tmp_path, sequences, street, seed)
    expected = evaluate(by_name, truth=sequences)
    assert any("match distractors" in note for note in expected.notes)
    assert points(evaluate(by_scene, street.folder)) == pytest.approx(points(expected), abs=1e-12)
    assert compare(by_scene, by_scene, street.folder).tracking["mota"].a == expected.tracking.mota
    export(street.folder, [], "mot", tmp_path / "mot", "boxes", workers=1, detections=False)
    assert points(evaluate(by_scene, truth=tmp_path / "mot")) == pytest.approx(points(expected))


def test_a_simulated_split_that_is_exported_and_built_again_scores_alike(tmp_path):
    export("open-mini", ["pair"], "mot", tmp_path / "mot", "boxes", workers=1, detections=False)
    sequences = tmp_path / "mot/open-mini-pair"
    again = built(sequences, sorted(path.name for path in sequences.iterdir()), "sequence")
    by_name, by_scene = write_results(tmp_path, sequences, again)
    expected = points(evaluate(by_name, "open-mini"))
    assert 0.2 < expected[0] < 0.9
    assert points(evaluate(by_scene, again.folder)) == pytest.approx(expected, abs=1e-12)


def test_a_video_is_counted_by_its_stored_frames_though_the_camera_dropped_some(sequences):
    frames = [picture(t, (80, 60)) for t in range(12)]
    encode(sequences / "hall/take.mp4", frames, slots=[0, 1, 2, 3, 7, 8, 9, 10, 11, 15, 16, 17])
    greys = scene_of(built(sequences, ["hall"], "sequence"), "hall").video().mean(axis=(1, 2, 3))
    assert greys == pytest.approx(20 + 6 * np.arange(12), abs=2.9)


def test_an_edition_without_walks_is_for_tracking_alone(sequences):
    (sequences / "scenes.csv").write_text("sequence,track,subject\nyard,7,ann\nhall,,\n")
    out = sequences / "E"
    done = mupeg("build", "--scenes", sequences / "scenes.csv", "--out", out, "--workers", 1)
    assert "only tracking can be scored" in done.err
    scenes = mupeg_bench.load(out)
    assert (list(scenes.edition.manifest.splits), len(scenes)) == (["street"], 2)
    _, by_scene = write_results(sequences / "results", sequences, scenes.edition)
    assert "HOTA" in mupeg("evaluate", by_scene, "--edition", out).out
    with pytest.raises(InputError, match="no gallery"):
        evaluate([{"scene": scenes.ids[0], "subject": "ann", "score": 1}], out)
    with pytest.raises(InputError, match="no gallery"):
        audit(out, workers=1)
    with pytest.raises(InputError, match=r"without masks.*--segmenter sam2"):
        mupeg_bench.load(out, inputs="masks")


def test_scenes_are_added_repaired_and_never_silently_replaced(sequences, gallery_walks):
    first = built(sequences, ["hall,2,bo"], walks=gallery_walks, splits=["gallery"])
    assert list(first.manifest.splits) == ["gallery"]
    whole = content(built(sequences, ["hall,2,bo"], walks=gallery_walks).folder)
    (first.folder / "shards/street-000.h5").unlink()
    assert content(built(sequences, ["hall,2,bo"], walks=gallery_walks).folder) == whole
    with pytest.raises(InputError, match="street that was built from other source files"):
        built(sequences, ["hall,2,cy"], walks=gallery_walks)
    write_mot(sequences / "hall/gt/gt.txt", [*HALL, *track(3, [1], 9, (0, 8, 1))])
    with pytest.raises(InputError, match="other source files"):
        built(sequences, ["hall,2,bo"], walks=gallery_walks)


def test_strangers_may_be_named_so_that_their_tracks_are_joined(sequences, gallery_walks, capsys):
    built(sequences, ["yard,7,ann", "yard,3,ann"], out="F", walks=gallery_walks)
    assert "Only enrolled subjects have several tracks" in capsys.readouterr().err
    rows = ["yard,7,postman,0", "yard,3,postman,0", "yard,12,ann,"]
    edition = built(sequences, rows, "sequence,track,subject,enrolled", walks=gallery_walks)
    people = read_people(edition.truth_folder("street"))
    assert [(person.subject, person.enrolled) for person in people] == [
        ("postman", False),
        ("ann", True),
    ]


def test_scenes_without_a_stranger_are_a_closed_split_that_can_be_audited(sequences, gallery_walks):
    edition = built(sequences, ["hall,1,cy", "hall,2,bo"], walks=gallery_walks)
    assert mupeg_bench.load(edition.folder)[0]["people"] == 2
    result = audit(edition.folder, workers=1)
    assert result.controls["boxes-only"].total == 2
    assert "no masks" in result.left_out["colour"]


@pytest.mark.parametrize("to", ["mp4", "truth", "hf"])
def test_every_export_takes_real_scenes(street, tmp_path, to):
    if to == "hf":
        pytest.importorskip("mlcroissant")
    out = tmp_path / "out"
    export(street.folder, [], to, out, "boxes" if to == "hf" else None, workers=1)
    if to == "mp4":
        yard = scene_of(street, "yard")
        assert (out / f"{yard.id}.mp4").read_bytes() == yard.mp4()
    elif to == "truth":
        _, results = write_results(tmp_path, street.folder.parent, street)
        assert points(evaluate(results, truth=out)) == points(evaluate(results, street.folder))
    else:
        (table,) = out.glob("data/*.parquet")
        rows = pytest.importorskip("pyarrow.parquet").read_table(table).to_pylist()
        assert sorted(np.shape(row["boxes"]) for row in rows) == [(2, 12, 4), (2, 30, 4)]


def test_a_contests_copy_holds_no_annotations(street, tmp_path):
    publish(street.folder, tmp_path / "all", permitted=True)
    assert content(tmp_path / "all/truth") == content(street.folder / "truth")
    publish(street.folder, tmp_path / "contest", True, True, inputs="boxes")
    assert not (tmp_path / "contest/truth/street").exists()
    assert not any(b"yard" in data for data in content(tmp_path / "contest").values())
    public = scene_of(street, "yard", folder=tmp_path / "contest")
    assert (public.boxes() == scene_of(street, "yard").boxes()).all()


def test_the_tud_clips_are_built_tracked_scored_and_shown(real_data, tmp_path):
    names = ["tud-campus", "tud-stadtmitte"]
    edition = built(tmp_path, [str(real_data / name) for name in names], "sequence")
    assert [scene_of(edition, name).shape[0] for name in names] == [71, 179]
    run = tmp_path / "run"
    run_baseline("blob-gei", edition.folder, "street", run, workers=1)
    report = evaluate(run, edition.folder)
    assert report.tracking.hota > 0.05

    rows = np.genfromtxt(next(run.glob("tracks.csv*")), delimiter=",", dtype=str, skip_header=1)
    for name, scene in scene_ids(edition).items():
        own = rows[rows[:, 0] == scene, 1:7].astype(float) + np.array([1, 0, 1, 1, 0, 0])
        write_mot(tmp_path / "results" / f"{name}.txt", own.tolist())
        shutil.copytree(real_data / name / "gt", tmp_path / "truth" / name / "gt")
    as_mot = evaluate(tmp_path / "results", truth=tmp_path / "truth")
    assert points(report) == pytest.approx(points(as_mot), abs=1e-9)
    page = tmp_path / "page"
    shown = mupeg("show", edition.folder, "--submission", run, "--out", page, "--workers", 1)
    assert shown.code == 0
    assert len(list(page.glob("*/*.mp4"))) == 2
    assert "tud-stadtmitte" in (page / "index.html").read_text("utf-8")
