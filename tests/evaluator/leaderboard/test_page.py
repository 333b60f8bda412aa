"""The leaderboard page, in a real browser."""

import shutil

import pytest

from mupeg_eval import InputError
from mupeg_eval.editions import bundled_root
from mupeg_eval.leaderboard.boards import score_boards
from mupeg_eval.leaderboard.page import write_page
from mupeg_eval.leaderboard.page.terms import describe_baseline, describe_split
from mupeg_eval.leaderboard.submit import submit
from tests.evaluator.cases import AWKWARD_NAME, open_case, write_edition
from tests.evaluator.conftest import Project

PHONE = 360  # pixels wide
SCRIPT = '"><script>document.title=1</script>'


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("no chromium or google-chrome on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mupeg_splits.__file__", str(project.root / "__init__.py"))
        project.enter(AWKWARD_NAME, 59, link="javascript:alert(1)", training=SCRIPT)
        project.enter("W" * 80, 5)
        project.enter("leader", link="https://localhost/paper")
        project.enter("tracker", 0, tracks=True)
        project.enter("boxes-only", 30, inputs="boxes", baseline=True)
        case, edition = open_case(0), project.root / "open-v1"
        digest = write_edition(edition, {"open": case}, built=False)["open"]
        (edition / "recipe.toml").write_text('seed = 1\nsource = "simulator"')
        stated = {"edition": "open-v1", "split": "open", "training": "none", "link": "paper.pdf"}
        submit(
            case.write_submission(project.folder / "open", name="a", digest=digest, **stated),
            project.root,
        )
        return write_page(score_boards(project.root), project.folder / "site")


@pytest.fixture
def page(browser, index):
    page = browser.new_page(viewport={"width": PHONE, "height": 800}, offline=True)
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("requestfailed", lambda request: problems.append(request))
    page.goto(index.as_uri())
    yield page
    assert problems == []
    page.close()


def texts(page, selector):
    return page.locator(f".view:visible {selector}").all_inner_texts()


def wait_for(page, view):
    page.locator(f"#{view}").wait_for()
    assert page.locator(".view:visible").count() == 1


def test_it_opens_on_an_overview_and_the_chooser_leads_to_one_board(page):
    assert texts(page, "h2") == ["open-v1 simulated", "toy-v1 real"]
    page.get_by_label("Edition").select_option("toy-v1")
    wait_for(page, "toy-v1-pair-video")
    assert (texts(page, "tbody bdi")[0], texts(page, "img")) == ("tracker", [])
    page.get_by_label("Tier").select_option("boxes (an oracle)")
    wait_for(page, "toy-v1-pair-boxes")
    page.get_by_role("link", name="boxes-only").click()
    wait_for(page, "baselines")
    assert "sees no pixel" in texts(page, ":target")[0]
    page.go_back()
    wait_for(page, "toy-v1-pair-boxes")
    page.get_by_label("Edition").select_option("open-v1")
    wait_for(page, "open-v1-open-boxes")
    assert texts(page, "thead button")[2] == "DIR at 1%"
    page.goto(page.url + "-gone")
    page.get_by_role("alert").wait_for()
    wait_for(page, "overview")


def test_a_board_gives_verdicts_keeps_names_as_text_and_its_order_in_the_address(page, index):
    page.goto(f"{index.as_uri()}#toy-v1-pair-masks")
    wait_for(page, "toy-v1-pair-masks")
    ranked = ["leader", AWKWARD_NAME, "W" * 80]
    assert texts(page, "tbody th bdi") == ranked
    assert texts(page, "td.verdict span") == ["the leader", "cannot be told apart", "worse"]
    assert (texts(page, "td.training")[1], texts(page, "a")) == (SCRIPT, ["leader"])
    chances = texts(page, "tfoot tr:last-child > *")
    filled = [name for name, text in zip(texts(page, "thead button"), chances, strict=True) if text]
    assert filled == ["method", "subject", "group"]

    for order in ("descending", "ascending"):
        page.get_by_role("button", name="located").click()
        page.locator(f"[aria-sort={order}]").wait_for()
    page.reload()
    assert texts(page, "tbody th bdi") == ranked[::-1]
    page.go_back()
    page.locator("[aria-sort=descending]").wait_for()
    assert texts(page, "tbody th bdi") == ranked


def test_every_view_fits_a_phone_and_explains_its_terms(page, index):
    for view in page.locator(".view").evaluate_all("views => views.map(view => view.id)"):
        page.goto(f"{index.as_uri()}#{view}")
        wait_for(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE, view
        explained = {term for terms in texts(page, "dt") for term in terms.split(", ")}
        used = texts(page, "thead button") + texts(page, "tbody .tag")
        assert {term.lstrip("0123456789 ") for term in used} - explained <= {"method"}
    assert page.title().endswith("MuPeG-Bench leaderboard")


def test_only_plots_that_have_a_line_are_drawn(index):
    drawn = sorted(path.name for path in index.parent.glob("*.svg"))
    boards = ["dir-open-v1-open-boxes", "overlap-toy-v1-pair-boxes", "overlap-toy-v1-pair-masks"]
    assert drawn == [f"{board}.svg" for board in boards]
    assert all(f'src="{file}"' in index.read_text() for file in drawn)


def test_every_bundled_baseline_and_split_is_described():
    entries = list(bundled_root().glob("*/leaderboard/baselines/*/*/"))
    assert entries
    for entry in entries:
        assert describe_baseline(entry.name), entry
        assert describe_split(entry.parent.name), entry


def test_only_an_earlier_leaderboard_is_overwritten(tmp_path):
    index = write_page([], tmp_path)
    assert "no entries yet" in write_page([], tmp_path).read_text()
    index.write_text("my home page")
    with pytest.raises(InputError, match="has been edited"):
        write_page([], tmp_path)
    assert index.read_text() == "my home page"
