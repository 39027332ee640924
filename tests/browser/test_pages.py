"""The first run, the options, the popup, and the server's own page."""

import base64
import json
import re

import pytest
from playwright.sync_api import expect

from browser.harness import FALSE, TRUE, approve, call, count_checks, figure, finished, serious_problems
from browser.plugins.newsroom import MARKUP
from cutline.home.clients import Clients
from support import Server
from web.standins import TinEye


def test_pairing_takes_one_approval_and_a_revoked_token_is_not_an_outage(launch, server):
    chromium = launch()
    expect(chromium.first_run.get_by_label("Server address")).to_have_value("http://127.0.0.1:8731")
    chromium.point_at(server)
    page = chromium.visit(figure(TRUE))
    panel = chromium.verify(page)
    panel.get_by_role("button", name="Pair", exact=True).click()
    code = panel.locator(".pairing-code").inner_text()
    assert serious_problems(panel) == []

    approval = chromium.open(re.findall(r"http://\S+/pair/\S+", server.output)[-1])
    expect(approval.locator("main")).to_contain_text(code)
    approval.get_by_role("button", name="Approve").click()
    page.bring_to_front()
    assert finished(panel, server)["verdict"] == "supported"

    clients = Clients(server.home)
    clients.revoke(clients.tokens()[-1]["name"])
    expect(chromium.verify(page).locator(".problem h2")).to_have_text("Pair with the server")


def test_the_server_must_be_on_this_computer_and_be_cutline(chromium, server, site):
    page = chromium.options()
    for typed, said in (
        ("http://news.test:8731", "must be on this computer"),
        (site.port, "is not a Cutline server"),
        (server.url + "/", "Connected"),
    ):
        page.get_by_label("Server address").fill(str(typed))
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(said)
    assert not any("Authorization" in request.headers for request in site.web.requests)


def test_a_source_is_used_only_with_consent_and_its_key_is_never_shown_again(chromium, server, site):
    site.web.reply("/agency", json={})
    page = chromium.options()
    agency = page.get_by_role("group", name="agency")
    agency.get_by_text("Settings and test").click()
    agency.get_by_label("URL").fill(site.web.url("/agency"))
    agency.get_by_label("API key").fill("sesame-1234")
    agency.get_by_role("button", name="Test").click()
    expect(agency.locator(".outcome")).to_contain_text("Not run")
    assert "/agency" not in [request.path for request in site.web.requests]

    agency.get_by_role("switch", name="send the picture itself").check()
    expect(agency.locator(".mark")).to_have_text("Ready")
    agency.get_by_role("button", name="Test").click()
    expect(agency.locator(".outcome")).to_contain_text("It works")
    assert site.web.requests[-1].query["key"] == "sesame-1234"
    expect(agency.get_by_label("API key")).to_have_value("")
    assert serious_problems(page) == []

    agency.get_by_label("Timeout").fill("soon")
    agency.get_by_role("button", name="Save").click()
    expect(agency.locator(".outcome")).to_contain_text("write a number")
    agency.get_by_role("switch", name="send the picture itself").uncheck()
    expect(agency.locator(".mark")).to_have_text("Not in use")
    assert not next(plugin for plugin in call(server, "/plugins") if plugin["name"] == "agency")["consent"]


def test_the_popup_shows_the_servers_state(chromium):
    popup = chromium.open(f"{chromium.origin}/popup.html")
    expect(popup.locator("#status")).to_contain_text("Connected")
    assert serious_problems(popup) == []


def open_app(chromium, server):
    page = chromium.open(server.url)
    pair = page.get_by_role("button", name="Pair", exact=True)
    expect(pair.or_(page.get_by_role("button", name="Verify"))).to_be_visible()
    if pair.is_visible():
        pair.click()
        approve(server, page.locator(".pairing-code").inner_text())
    expect(page.get_by_role("button", name="Verify")).to_be_visible()
    return page


def submit(page, server, caption):
    page.get_by_role("textbox", name="Caption").fill(caption)
    page.get_by_role("button", name="Verify").click()
    return finished(page, server)


def choose(page, picture):
    file = {"name": "rocket.jpg", "mimeType": "image/jpeg", "buffer": picture.data}
    page.locator("#upload input[type=file]").set_input_files(file)


def test_a_report_that_arrives_as_the_user_leaves_does_not_bring_them_back(chromium, server, photos, release):
    page = open_app(chromium, server)
    page.add_init_script(
        "addEventListener('hashchange', event => self.held && event.stopImmediatePropagation())"
    )
    page.reload()
    choose(page, photos["rocket"])
    page.get_by_role("textbox", name="Caption").fill("A slow rocket.")
    page.get_by_role("button", name="Verify").click()
    expect(page.locator(".report[data-state=running]")).to_be_visible()
    # The address changes at once and its event comes later: here, never.
    page.evaluate("self.held = true")
    page.get_by_role("link", name="Check a list").click()

    release()

    finished(page, server)
    assert page.evaluate("location.hash") == "#list"


@pytest.mark.parametrize("way", ["drop", "paste"])
def test_a_picture_can_be_dropped_or_pasted_on_the_servers_page(chromium, server, photos, way):
    page = open_app(chromium, server)
    page.evaluate(
        """([way, bytes]) => {
            const data = new DataTransfer();
            data.items.add(new File([Uint8Array.fromBase64(bytes)], "rocket.jpg", {type: "image/jpeg"}));
            document.body.dispatchEvent(way === "drop"
                ? new DragEvent(way, {dataTransfer: data, bubbles: true})
                : new ClipboardEvent(way, {clipboardData: data, bubbles: true}));
        }""",
        [way, base64.b64encode(photos["rocket"].data).decode()],
    )
    assert submit(page, server, FALSE)["claim"]["picture"] == photos["rocket"].digest
    expect(page.locator(".verdict h2")).to_have_text("Misleading")


def test_a_picture_can_be_linked_on_the_servers_page(chromium, site, photos, tmp_path, models):
    env = {"CUTLINE_PLUGINS": "metadata", "CUTLINE_TRUSTED_ORIGINS": site.web.url()}
    with Server(tmp_path / "home", env=env) as server:
        page = open_app(chromium, server)
        page.get_by_role("button", name="Verify").click()
        expect(page.locator("#upload .outcome")).to_contain_text("Choose a picture")
        page.get_by_label("picture's address").fill(site.web.url("/rocket.jpg"))
        assert submit(page, server, TRUE)["claim"]["picture"] == photos["rocket"].digest


def test_a_crawl_shows_as_first_seen_and_a_refused_page_says_so(chromium, site, photos, tmp_path, models):
    tineye = TinEye(site.web, photos["rocket"])
    tineye.matches = [tineye.match(("/refusing", "2015-02-12"))]
    site.web.reply("/refusing", status=403)
    settings = tineye.settings | {"consent": "yes"}
    env = {f"CUTLINE_TINEYE_{key.upper()}": value for key, value in settings.items()}
    with Server(tmp_path / "home", env=env | {"CUTLINE_PLUGINS": "tineye"}) as server:
        page = open_app(chromium, server)
        choose(page, photos["rocket"])
        submit(page, server, FALSE)

        expect(page.locator(".evidence-item")).to_contain_text("First seen 12 Feb 2015")
        expect(page.locator(".evidence-item")).to_contain_text("refused the request (HTTP 403)")
        expect(page.locator(".summary")).to_contain_text("1 result could not be read")


def test_history_can_be_searched_reopened_and_deleted(chromium, server, photos):
    page = open_app(chromium, server)
    assert serious_problems(page) == []
    for caption in (f"{FALSE} Zanzibar, everything.", TRUE):
        choose(page, photos["rocket"])
        submit(page, server, caption)
        page.get_by_role("link", name="New check").click()
    before = count_checks(server)

    page.get_by_role("searchbox").fill("zanzibar")
    expect(page.locator(".entries li")).to_have_count(1)
    page.locator(".entries a").click()
    expect(page.locator(".caption")).to_contain_text("Zanzibar")
    assert serious_problems(page) == []

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("#history")).to_contain_text("No check matches")
    expect(page.locator(".report")).to_be_hidden()
    assert count_checks(server) == before - 1


def test_an_exported_case_opens_by_itself_and_keeps_markup_as_text(chromium, server, photos, tmp_path):
    page = open_app(chromium, server)
    choose(page, photos["rocket"])
    report = submit(page, server, f"{MARKUP} everything")
    page.get_by_text("Note and export").click()
    page.get_by_label("Your note").fill(MARKUP)
    for form in ("html", "json"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Export {form}").click()
        download.value.save_as(tmp_path / f"case.{form}")
    assert json.loads((tmp_path / "case.json").read_bytes())["report"]["id"] == report["id"]

    case, requests = chromium.context.new_page(), []
    case.on("request", lambda request: requests.append(request.url))
    case.goto((tmp_path / "case.html").as_uri())
    expect(case.locator("h1")).to_contain_text("Misleading")
    expect(case.locator(".note").first).to_have_text(MARKUP)
    expect(case.locator("body")).to_contain_text(photos["rocket"].digest)
    assert case.locator("script, [onerror], [href^=javascript]").count() == 0
    assert case.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert requests == [case.url]
    assert serious_problems(case) == []
