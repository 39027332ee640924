"""A fact-checker's own work in a browser: rating, exporting, meeting a picture again, and the history."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser.harness import FALSE, TRUE, call, figure, finished, serious_problems
from browser.test_pages import open_app
from cutline.trust.sites import SiteList
from support import ROOT, Server


@pytest.fixture(scope="module")
def server(tmp_path_factory, models):
    """The usual server, with a third party's export format."""
    home = tmp_path_factory.mktemp("server") / "home"
    shutil.copytree(Path(__file__).with_name("plugins"), home / "plugins")
    shutil.copy(ROOT / "tests" / "history" / "formats.py", home / "plugins" / "cms.py")
    SiteList(home).add(["wire.test"], "publisher")
    with Server(home, env={"CUTLINE_PLUGINS": "newsroom,agency,cms"}) as running:
        yield running


@pytest.fixture(autouse=True)
def _empty_history(server):
    for entry in call(server, "/checks")["checks"]:
        call(server, f"/checks/{entry['id']}", "DELETE")


def tab_to(control):
    """Reach a control with the Tab key alone."""
    expect(control).to_be_visible()
    for _ in range(80):
        if control.evaluate("element => element === document.activeElement && document.hasFocus()"):
            return control.page.keyboard
        control.page.keyboard.press("Tab")
    raise AssertionError("the keyboard does not reach it")


def downloaded(frame, name):
    keyboard = tab_to(frame.get_by_role("button", name=name))
    with getattr(frame, "page", frame).expect_download() as download:
        keyboard.press("Enter")
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_from_a_rating_to_every_export_by_keyboard(chromium, server):
    page = chromium.visit(figure(TRUE) + "<textarea></textarea>")
    panel = chromium.verify(page)
    check = finished(panel, server)["id"]
    tab_to(panel.locator(".case > summary")).press("Enter")
    tab_to(panel.get_by_role("button", name="Export ClaimReview")).press("Enter")
    expect(panel.get_by_text("Rate this check first")).to_be_visible()

    keyboard = tab_to(panel.get_by_label("Your rating"))
    keyboard.type("FALSE\n")
    expect(panel.locator(".report h2")).to_have_text(["FALSE", "Supported"])
    expect(panel.locator(".verdict")).to_contain_text("Cutline's automatic verdict")
    tab_to(panel.get_by_label("Your organisation")).type("The Desk")

    name, data = downloaded(panel, "Export ClaimReview")
    review = json.loads(data)
    assert name == f"cutline-{check}.jsonld"
    assert (review["reviewRating"]["alternateName"], review["author"]["name"]) == ("FALSE", "The Desk")
    assert downloaded(panel, "Export for the CMS") == (f"cutline-{check}.cms", b"\xff\x00FALSE")

    tab_to(panel.get_by_role("button", name="Short reply")).press("Enter")
    tab_to(panel.get_by_role("button", name="Copy", exact=True)).press("Enter")
    expect(panel.get_by_text("Copied.")).to_be_visible()
    tab_to(page.locator("textarea")).press("Control+V")
    assert page.locator("textarea").input_value().startswith("Rating by The Desk: FALSE\nCutline's automatic")
    assert serious_problems(panel) == []
    call(server, f"/checks/{check}", "PATCH", {"note": "Doubtful."})
    panel.get_by_label("Your rating").fill("")
    panel.get_by_role("button", name="Save rating").click()
    expect(panel.locator(".report h2")).to_have_text(["Supported"])
    expect(panel.get_by_role("textbox", name="Short reply")).to_be_hidden()

    app = open_app(chromium, server)
    app.goto(f"{server.url}/app/app.html#{check}")
    expect(app.get_by_label("Your organisation")).to_have_value("The Desk")
    app.get_by_label("Your rating").fill("True")
    with app.expect_download() as download:  # A slow click, during which the rating is saved.
        app.get_by_role("button", name="Export for the CMS").click(delay=1000)
    assert download.value.path().read_bytes() == b"\xff\x00True"


def test_a_picture_that_comes_back_leads_to_its_rating_and_the_history_filters_by_it(chromium, server):
    open_app(chromium, server)
    first = finished(chromium.verify(chromium.visit(figure(FALSE))), server)["id"]
    call(server, f"/checks/{first}", "PATCH", {"rating": "<i>Wrong place</i>", "note": "Rang the agency."})
    panel = chromium.verify(chromium.visit(figure(TRUE)))
    finished(panel, server)

    before = panel.locator(".checked-before")
    expect(before).to_contain_text("<i>Wrong place</i>")
    expect(before).to_contain_text("Rang the agency.")
    expect(panel.locator(".report h2")).to_have_text(["Supported"])
    assert serious_problems(panel) == []
    with chromium.context.expect_page() as opened:
        tab_to(before.get_by_role("link")).press("Enter")
    app = opened.value
    expect(app.locator(".rating-banner h2")).to_have_text("<i>Wrong place</i>")

    captions = app.locator(".entries .entry-caption")
    expect(captions).to_have_text([TRUE, FALSE])
    tab_to(app.locator(".filters > summary")).press("Enter")
    keyboard = tab_to(app.get_by_label("Rated as"))
    keyboard.press("End")
    expect(captions).to_have_text([FALSE])
    expect(app.get_by_text("1 check matches.")).to_be_visible()
    keyboard.press("ArrowUp")
    expect(captions).to_have_text([TRUE])
    app.get_by_label("Checked until").fill("2020-01-01")
    expect(app.get_by_text("No check matches.")).to_be_visible()
    tab_to(app.get_by_role("button", name="Clear the filters")).press("Enter")
    tab_to(app.get_by_label("Search history")).type("agency rang")
    expect(captions).to_have_text([FALSE])

    app.get_by_label("Your rating").fill("Miscaptioned photo")
    keyboard.press("Enter")
    expect(app.locator(".entries .entry-rating")).to_have_text(["Miscaptioned photo"])
    assert serious_problems(app) == []
