"""The page of scenes under a plain web server: its address, its keys, its windows and labels."""

import itertools
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import mupeg_bench
from mupeg_bench.viewer.site import write_site
from mupeg_eval import write_submission
from mupeg_eval.truth import read_people
from tests.bench.viewer.test_viewer import shown
from tests.evaluator.leaderboard.test_page import browser  # noqa: F401

PHONE = 360  # pixels wide


@pytest.fixture(scope="module")
def site(edition, tmp_path_factory):
    """Everyone is named rightly but one, who is taken for someone who is not in that scene."""
    folder = tmp_path_factory.mktemp("served")
    people = read_people(edition / "truth" / "pair")
    lost = people[0]
    present = {person.subject for person in people if person.scene == lost.scene}
    other = min({person.subject for person in people} - present)
    rows = [vars(person) | {"start": None} for person in people]
    rows[0]["subject"] = other
    frames = len(mupeg_bench.load(edition)[0]["video"])
    rows += [rows[0] | {"start": start} for start in range(0, frames - 24, 5)]
    run = write_submission(folder / "run", rows, inputs="masks")
    write_site(edition, submission=run, out=folder / "site", workers=1)
    handler = partial(SimpleHTTPRequestHandler, directory=folder / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", lost.scene, other
        server.shutdown()


@pytest.fixture
def page(browser):  # noqa: F811
    page = browser.new_page(viewport={"width": PHONE, "height": 800})
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    yield page
    page.close()
    assert problems == []


def wait_for_text(page, selector, text):
    page.locator(f"{selector}:visible", has_text=text).first.wait_for()


def test_the_address_holds_the_filters_and_the_scene(page, site):
    address, scene, other = site
    page.goto(address)
    everything = shown(page)
    page.get_by_label("Find").press_sequentially(other)
    found = shown(page)
    assert (found[0], len(found) < len(everything)) == (scene, True)
    page.locator(".scene:visible").first.click()
    page.keyboard.press("ArrowRight")
    page.reload()
    wait_for_text(page, "#position", f"2 of {len(found)}")
    assert (page.locator("#title").inner_text(), shown(page)) == (found[1], found)
    page.keyboard.press("Escape")
    page.wait_for_url(f"{address}#text={other}")
    for title in (found[1], found[0]):
        page.go_back()
        wait_for_text(page, "#title", title)
    page.go_back()
    page.locator("#player").wait_for(state="hidden")
    page.go_back()  # over all the typing at once
    wait_for_text(page, "#count", f"{len(everything)} of")
    page.go_forward()
    wait_for_text(page, "#count", f"{len(found)} of")
    page.get_by_role("button", name="Clear").click()
    assert shown(page) == everything
    page.goto(f"{address}#scene=gone&direction=up")
    page.get_by_role("alert").wait_for()
    assert shown(page) == everything


def test_space_pauses_and_a_wrong_window_leads_to_its_frame_and_name(page, site):
    address, scene, other = site
    page.goto(f"{address}#scene={scene}")
    page.wait_for_function("video.currentTime > 0")
    page.locator("#close").focus()
    page.keyboard.press("Space")
    wait_for_text(page, "#play", "Play")
    wait_for_text(page, ".named", f"Wrong windows named {other}")
    mark = page.get_by_title(f"named {other}").last
    start = int(mark.get_attribute("title").split()[3].rstrip(":"))
    mark.click()
    page.keyboard.press(".")
    page.wait_for_function("!video.seeking")
    assert start > 0
    assert page.evaluate("Math.floor(video.currentTime * current.fps)") == start + 1
    wait_for_text(page, ".here", f"now: {other}")
    playhead = "getComputedStyle(mark.parentElement, '::after').left"
    ahead = mark.evaluate(f"mark => parseFloat({playhead}) - mark.offsetLeft")
    assert 0 < ahead < mark.bounding_box()["width"]


def test_the_labels_of_a_crowd_stay_in_the_picture_and_apart(page, site):
    address, scene, _ = site
    page.goto(f"{address}#scene={scene}")
    labels, width, height = page.evaluate(
        """() => {
          const person = (_, at) => ({ subject: "W".repeat(at), boxes: [0, at, 0, 9, 9] });
          const own = (_, at) => ({ track: at, answer: "x", boxes: [0, 1e3, 1e3, 9, 9] });
          const crowd = { size: [100, 100], people: Array.from({ length: 9 }, person) };
          crowd.own = Array.from({ length: 6 }, own);
          const drawn = [];
          canvas.getContext("2d").fillRect = (...label) => drawn.push(label);
          drawOverlay(canvas, crowd, 0, true);
          return [[...drawn], canvas.clientWidth, canvas.clientHeight];
        }"""
    )
    assert len(labels) == 15
    assert all(0 <= x <= width - w and 0 <= y <= height - h for x, y, w, h in labels)
    for (x, y, w, h), (x2, y2, w2, _) in itertools.combinations(labels, 2):
        assert abs(y - y2) >= h or x + w <= x2 or x2 + w2 <= x
