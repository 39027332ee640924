"""The offer of the keyless sources and the library, after pairing and in a check that had no source."""

import asyncio
import threading

import pytest
from aiohttp import web
from playwright.sync_api import expect

from browser.firefox import Firefox
from browser.harness import TRUE, approve, call, figure, finished, serious_problems
from browser.test_pages import open_app
from support import Server
from web.standins import Commons, Wayback

REVIEW = {
    "@type": "ClaimReview",
    "url": "https://www.snopes.com/fact-check/rocket/",
    "claimReviewed": TRUE,
    "datePublished": "2020-01-02",
    "reviewRating": {"alternateName": "True"},
}
FEED = {"@type": "DataFeed", "dataFeedElement": [{"@type": "DataFeedItem", "item": [REVIEW]}]}
KEYLESS = {"ddgs", "commons", "wayback"}


@pytest.fixture
def feed(site):
    """The download ends once this is set."""
    ready = threading.Event()

    async def answer(_):
        await asyncio.to_thread(ready.wait, 300)
        return web.json_response(FEED)

    site.web.requests.clear()
    site.web.route("/feed.json", answer)
    yield ready
    ready.set()


@pytest.fixture
def new_install(tmp_path, models, site, photos, feed):
    """Starts a server with the shipped sources, each pointed at a stand-in."""
    env = {
        "CUTLINE_FACTCHECKS_URL": site.web.url("/feed.json"),
        "CUTLINE_COMMONS_URL": Commons(site.web, photos["rocket"]).settings["url"],
        "CUTLINE_WAYBACK_URL": Wayback(site.web, photos["rocket"]).settings["url"],
        "CUTLINE_DDGS_PROXY": site.web.url(),
    }
    return lambda plugins, *flags: Server(tmp_path / "home", *flags, env=env | {"CUTLINE_PLUGINS": plugins})


def allowed(server):
    plugins = call(server, "/plugins")
    return {p["name"]: p["picture_details"] for p in plugins if p["consent"] and p["sends"] != "nothing"}


def paths(site):
    return {request.path for request in site.web.requests}


def test_one_click_after_pairing_turns_on_the_keyless_sources_and_the_library(
    launch, new_install, site, feed
):
    with new_install("ddgs,commons,wayback,searxng,serpapi,tineye,address,lemma,factchecks") as server:
        chromium = launch()
        page = chromium.point_at(server)
        page.get_by_role("button", name="Pair", exact=True).click()
        approve(server, page.locator(".pairing-code").inner_text())

        offer = page.locator(".offer")
        expect(offer.locator(".choice:has(:checked)")).to_contain_text(
            ["Web search sends your captions to duckduckgo", "Commons sends your captions to 127.0.0.1",
             "Wayback Machine sends your captions and the addresses", " MB. It is searched here"]
        )  # fmt: skip
        expect(offer.get_by_role("button", name="Turn these on")).to_be_in_viewport()
        assert serious_problems(page) == []
        assert (allowed(server), paths(site)) == ({}, set())

        offer.get_by_role("button", name="Turn these on").click()

        expect(offer.get_by_role("progressbar")).to_be_visible()
        feed.set()
        expect(offer).to_contain_text("The library holds 1 fact check,")
        assert set(allowed(server)) == KEYLESS and not any(allowed(server).values())
        assert not call(server, "/factchecks/status")["refresh"]
        expect(page.get_by_role("group", name="Web search").locator(".mark")).to_have_text("Ready")
        page.reload()
        expect(offer.get_by_role("button")).to_contain_text(["Update the fact checks"])


def test_only_what_is_ticked_is_turned_on_and_a_failed_download_says_why(launch, new_install, site):
    site.web.reply("/feed.json", status=404)
    with new_install("ddgs,commons,wayback,factchecks") as server:
        offer = open_app(launch(), server).locator(".offer")
        offer.get_by_label("Web search").uncheck()
        offer.get_by_label("read from the picture").check()
        offer.get_by_label("each week").check()
        offer.get_by_role("button", name="Turn these on").click()

        expect(offer).to_contain_text("HTTP 404")
        assert set(allowed(server)) == {"commons", "wayback"} and allowed(server)["commons"]
        site.web.reply("/feed.json", json=FEED)
        offer.get_by_role("button", name="Download the fact checks").click()
        expect(offer).to_contain_text("The library holds 1 fact check,")
        assert call(server, "/factchecks/status")["refresh"]


def test_a_check_with_no_source_leads_to_the_offer_and_takes_no_consent_itself(
    launch, new_install, site, feed
):
    with new_install("commons,wayback,address,factchecks") as server:
        chromium = launch()
        chromium.pair(server)
        panel = chromium.verify(chromium.visit(figure(TRUE)))
        assert finished(panel, server)["evidence"] == []
        expect(panel.locator(".offer summary")).to_have_text("No web source is allowed")
        assert serious_problems(panel) == []
        assert not {"/w/api.php", "/feed.json"} & paths(site)

        # The page could lay a decoy over the panel, so nothing in it may count as consent.
        asked = """chrome.runtime.sendMessage({key: location.hash.slice(1), type: "act",
            action: "acceptOffer", parameters: [{sources: ["commons"], library: true}]})"""
        assert "options page" in panel.evaluate(asked)["error"]
        panel.get_by_role("button", name="Choose where Cutline looks").click()
        options = chromium.until(lambda: [p for p in chromium.context.pages if "/options.html" in p.url])[0]
        turn_on = options.get_by_role("button", name="Turn these on")
        expect(turn_on).to_be_visible()
        assert allowed(server) == {} and not {"/w/api.php", "/feed.json"} & paths(site)

        turn_on.click()
        expect(options.get_by_role("progressbar")).to_be_visible()
        panel.page.bring_to_front()
        # Playwright tells every tab that it is in front, so the browser does not announce the return.
        panel.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))")

        expect(panel.locator(".evidence-item").first).to_contain_text("Same picture")
        expect(panel.get_by_role("progressbar")).to_be_visible()
        expect(panel.locator(".offer")).to_be_hidden()
        feed.set()
        panel.get_by_role("button", name="Check again with them").click()
        expect(panel.locator("[data-state=done] .evidence")).to_contain_text("Rated “True”")
        expect(panel.locator(".library-news")).to_be_hidden()


def test_firefox_checks_again_when_the_user_comes_back_from_the_offer(new_install, site):
    with new_install("commons") as server:
        firefox = Firefox(site)
        try:
            firefox.pair(server)
            firefox.verify(site.page(figure(TRUE)))
            driver, home = firefox.driver, firefox.driver.current_window_handle
            options = driver.window_handles[driver.window_handles.index(home) - 1]
            firefox.find("button", "Choose where Cutline looks").click()
            driver.switch_to.window(options)
            assert "library" not in firefox.find(".offer", "sends your captions").text
            firefox.find("button", "Turn these on").click()
            firefox.find(".offer", "Cutline is ready")
            driver.switch_to.window(home)
            firefox.enter_panel()
            firefox.find(".lead", "Earliest copy found")
        finally:
            firefox.driver.quit()
