import shutil

import pytest

from mupeg_builders.build import build
from mupeg_eval import InputError
from tests.builders.real_scenes.sequences import HALL, built, picture, track, write_mot
from tests.factories import write_table, write_video


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["yard,8,ann"], "line 2: 'yard' has no track 8.* 3, 7, 12, 22"),
        (["yard,7,anne"], "'anne' is not in the gallery"),
        (["yard,7,ann,0"], "'ann' is in the gallery, so enrolled must be 1"),
        (["yard,7,,1"], "enrolled is 1, but the subject is blank"),
        (["yard,,ann"], "the track is blank"),
        (["yard,20,ann"], "every box of track 20 .* is ignored"),
        (["yard,22,ann"], "No box of track 22 lies in the frames"),
        (["yard,7,ann", "./yard/,7,bo"], "line 3: an earlier row gives track 7 to 'ann'"),
        (["yard,7,ann", "yard,12,ann"], "tracks 7 and 12 are both in frame 1"),
        (["yard,7,", "hall,,"], "names nobody of the gallery"),
        (["yrad,7,ann", "hall,9,bo"], "(?s)yrad does not exist.*no track 9"),
        ([".,7,ann"], "not itself a sequence"),
        (["yard/gt/gt.txt,7,ann"], "is a file"),
        (["yard/img1,7,ann"], "has no gt/gt.txt"),
    ],
)
def test_a_mistake_in_the_table_is_named_before_any_work(sequences, gallery_walks, rows, message):
    with pytest.raises(InputError, match=message):
        built(sequences, rows, "sequence,track,subject,enrolled", walks=gallery_walks)
    assert not (sequences / "E").exists()


def removing(*names):
    return lambda folder: [(folder / name).unlink() for name in names]


def stating(line):
    return lambda folder: (folder / "hall/seqinfo.ini").write_text(f"[Sequence]\n{line}\n")


def annotating(rows):
    return lambda folder: write_mot(folder / "hall/gt/gt.txt", rows)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (removing("yard/img1/000009.png"), "lacks frames between '000008.png' and '000010.png'"),
        (removing("yard/img1/000030.png"), "has 29 frames, but seqinfo.ini's seqLength is 30"),
        (removing("yard/img1/000001.png", "yard/seqinfo.ini"), "numbered from 2"),
        (removing("hall/take.mp4"), "hall has no footage"),
        (lambda folder: (folder / "hall/boxes.avi").touch(), "could be 'boxes.avi' or 'take.mp4'"),
        (lambda folder: (folder / "yard/img1/000020.png").write_text("x"), "cannot be decoded"),
        (stating("imWidth=160\nimHeight=120"), "80×60, but seqinfo.ini says 160×120"),
        (stating("frameRate=fast"), "frame rate of .* is 'fast'"),
        (annotating([*HALL, *track(3, [13], 5)]), "12 frames, but gt.txt has boxes up to frame 13"),
        (annotating([*HALL, *track(3, range(1, 13), 150)]), "boxes lie beyond"),
    ],
)
def test_footage_that_does_not_fit_its_boxes_is_refused(sequences, spoil, message):
    spoil(sequences)
    with pytest.raises(InputError, match=message):
        built(sequences, ["yard", "hall"], "sequence")


def test_footage_that_would_count_twice_or_is_the_gallerys_is_refused(sequences):
    shutil.copytree(sequences / "hall", sequences / "hall-again")
    with pytest.raises(InputError, match=r"same footage.*count twice"):
        built(sequences, ["hall", "hall-again"], "sequence")
    write_video(sequences / "cy.mp4", [picture(0, (80, 60))] * 12, 30)
    rows = [
        {"subject": "bo", "role": "gallery", "video": "hall/take.mp4", "masks": "hall/take.mp4"},
        {"subject": "cy", "role": "train", "video": "cy.mp4", "masks": "cy.mp4"},
    ]
    walks = write_table(sequences / "walks.csv", rows)
    with pytest.raises(InputError, match=r"same footage.*match the copy"):
        built(sequences, ["hall-again,1,bo"], out="F", walks=walks)
    with pytest.raises(InputError, match="'cy' is a `train` subject"):
        built(sequences, ["hall,1,cy"], out="F", walks=walks)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"segmenter": "network"}, "Only the segmenter sam2"),
        ({"source": "."}, "Leave out --source"),
        ({"recipe": "open-mini"}, "is for walks"),
        ({"splits": ["pair"]}, "no split 'pair'. Choose from street"),
    ],
)
def test_options_that_do_not_go_with_scenes_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        build(scenes=tmp_path / "scenes.csv", out=tmp_path / "E", **options)
