"""The page of scenes, in a real browser."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mupeg_bench
from mupeg_bench.editions import packed_masks
from mupeg_bench.media import mp4
from mupeg_bench.viewer import single_scene, site
from mupeg_bench.viewer.site import write_site
from mupeg_eval import write_submission
from mupeg_eval.editions.manifest import Manifest, StoredFile
from mupeg_eval.truth import read_people, read_truth, write_truth
from tests.evaluator.leaderboard.test_page import SCRIPT, browser  # noqa: F401
from tests.factories import mupeg


@pytest.fixture
def visit(browser):  # noqa: F811
    problems = []

    def note_if_remote(request):
        if not request.url.startswith(("file:", "data:")):
            problems.append(request)

    def open_page(index, width=1280):
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", note_if_remote)
        page.goto(index.as_uri())
        return page

    yield open_page
    assert not problems


def shown(page):
    return page.locator(".scene:not([hidden]) > b").all_text_contents()


@pytest.mark.parametrize("width", [1280, 360])
def test_scenes_are_filtered_and_played(edition, tmp_path, visit, width):
    index = Path(mupeg("show", edition, "--out", tmp_path, "--workers", 1).out.strip())
    page, people = visit(index, width), read_people(edition / "truth" / "pair")
    assert sorted(shown(page)) == sorted({person.scene for person in people})
    page.get_by_label("Direction").select_option("same")
    page.get_by_label("Scenario").select_option("bag")
    wanted = {
        person.scene for person in people if (person.direction, person.scenario) == ("same", "bag")
    }
    assert set(shown(page)) == wanted
    page.get_by_label("up to").fill("0")
    assert shown(page) == []
    assert page.get_by_text("No scene matches").is_visible()
    page.get_by_label("up to").fill("100")

    page.locator(".scene:not([hidden])").first.click()
    page.keyboard.press("ArrowRight")
    assert page.locator("#title").inner_text() == shown(page)[1]
    page.wait_for_function("document.getElementById('seek').valueAsNumber > 2")
    page.get_by_label("Frame", exact=True).fill("17")
    page.wait_for_function("document.getElementById('frame').textContent.startsWith('17 /')")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (
        page.locator(".scene:not([hidden]) img").first.evaluate("image => image.naturalWidth") > 0
    )


def test_failures_come_first_and_text_stays_text(edition, tmp_path, visit):
    people = read_people(edition / "truth" / "pair")
    rows = [
        {"scene": person.scene, "track": person.track, "subject": person.subject}
        for person in people
    ]
    rows[6]["subject"], rows[7]["subject"] = rows[7]["subject"], rows[6]["subject"]
    del rows[10:13]  # one scene unanswered, and one half answered
    run = write_submission(tmp_path / "S", rows, name=SCRIPT, inputs="masks")
    page = visit(write_site(edition, submission=run, out=tmp_path / "site", workers=1))
    page.get_by_label("Result").select_option("wrong")
    assert shown(page) == [people[at].scene for at in (10, 12, 6)]
    swapped = page.locator(".scene").nth(2).text_content()
    assert f"{people[6].subject} taken for {people[7].subject}" in swapped
    assert page.locator("#scores bdi").inner_text() == SCRIPT
    assert page.title().endswith("pair")


def test_an_open_split_shows_false_alarms_and_misses(edition, tmp_path, visit):
    opened = shutil.copytree(edition, tmp_path / "open")
    people = read_people(edition / "truth" / "pair")
    stranger = people[0]
    gallery = sorted({person.subject for person in people} - {stranger.subject})
    marked = [vars(person) | {"enrolled": person.subject in gallery} for person in people]
    write_truth(opened / "truth" / "pair", gallery, marked, None)
    manifest = Manifest.read(opened)
    tables = [
        StoredFile.describe(opened, f"truth/pair/{name}.csv") for name in ("gallery", "people")
    ]
    digest = read_truth(opened / "truth" / "pair").digest
    pair = replace(manifest.splits["pair"], truth=tables, digest=digest, is_open=True)
    replace(manifest, splits=manifest.splits | {"pair": pair}).write(opened)
    rows = [row | {"score": 2} for row in marked if row["enrolled"]]
    rows[-1]["score"] = 1
    wrong_name = next(name for name in gallery if name != people[1].subject)
    rows.append(vars(stranger) | {"subject": wrong_name, "score": 1})
    run = write_submission(tmp_path / "S", rows, inputs="masks")
    page = visit(write_site(opened, submission=run, out=tmp_path / "site", workers=1))
    page.get_by_label("Result").select_option("wrong")
    assert shown(page) == [stranger.scene, rows[-2]["scene"]]
    alarm, miss = page.locator(".scene:not([hidden])").all_text_contents()
    assert f"{stranger.subject} (stranger) taken for {wrong_name}" in alarm
    assert "false alarm at 10%" in alarm
    assert "accepted only at 10%" in miss
    assert "DIR at 1%" in page.locator("#scores").inner_text()


def test_a_trackers_lost_people_come_first(edition, tmp_path, visit):
    scenes = mupeg_bench.load(edition, inputs="boxes")
    columns = ("frame", "track", "left", "top", "width", "height")
    tracks = [
        {"scene": scene, **dict(zip(columns, box, strict=True))}
        for at, scene in enumerate(scenes.ids)
        for box in scenes.scene(at).boxes().tolist()
        if at != 5 or box[0] < 5
    ]
    run = write_submission(tmp_path / "S", None, tracks)
    page = visit(write_site(edition, submission=run, out=tmp_path / "site", workers=1))
    page.get_by_label("Result").select_option("wrong")
    assert shown(page) == [scenes.ids[5]]
    page.locator(".scene").first.click()
    assert page.locator("#people").inner_text().count("not tracked") == 2


def test_one_scene_is_drawn_alike_a_few_frames_at_a_time(edition, tmp_path, monkeypatch):
    monkeypatch.setattr(mp4, "write", lambda file, frames, *_: file.writelines(map(bytes, frames)))
    whole = single_scene.show(edition, "0", "pair", tmp_path / "whole")
    monkeypatch.setattr(packed_masks, "_FRAMES_AT_ONCE", 7)
    in_parts = single_scene.show(edition, "0", "pair", tmp_path / "parts")
    assert [path.read_bytes() for path in in_parts] == [path.read_bytes() for path in whole]


def test_clips_match_the_scene_and_are_made_once(edition, tmp_path, monkeypatch):
    item = mupeg_bench.load(edition)[0]
    write_site(edition, out=tmp_path, workers=1)
    (clip,) = tmp_path.glob(f"*/{item['scene']}.mp4")
    errors = np.abs(mp4.decode(clip.read_bytes()).astype(int) - item["video"])
    assert errors.mean() < 3
    monkeypatch.setattr(site, "write_clip", lambda *_: pytest.fail("a clip was made again"))
    write_site(edition, out=tmp_path, workers=1).write_text("my home page")
    assert clip.exists()
    assert "has been edited" in mupeg("show", edition, "--out", tmp_path).err
