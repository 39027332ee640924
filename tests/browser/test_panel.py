"""The overlay, on pages that the browser takes to be public."""

import json
import re
import time

from playwright.sync_api import expect

from browser.harness import (
    FALSE,
    STRICT,
    TRUE,
    call,
    count_checks,
    figure,
    finished,
    serious_problems,
    unfold,
)
from browser.plugins.newsroom import MARKUP, ORIGINAL

EVERYTHING = f"{FALSE} Show everything."
SLOW = f"{FALSE} It is slow."


def press(frame, name):
    frame.get_by_role("button", name=name).first.click()


def heading(panel):
    return panel.locator(".verdict h2")


def test_the_panel_explains_its_verdict_under_a_strict_policy(chromium, server, site):
    page = chromium.visit(
        '<article><time datetime="2024-06-18"></time>' + figure(EVERYTHING), Content_Security_Policy=STRICT
    )
    panel = chromium.verify(page)
    report = finished(panel, server)

    expect(chromium.badge(panel).get_by_role("button")).to_have_text("Misleading")
    expect(heading(panel)).to_have_text("Misleading")
    worded = call(server, f"/checks/{report['id']}", **{"Accept-Language": "en"})
    expect(panel.locator(".summary")).to_have_text(worded["summary"])
    expect(panel.locator(".verdict")).to_contain_text("1 source could not be searched.")
    unfold(panel, "evidence")
    expect(panel.locator(".caption mark")).to_have_text("Texas")
    expect(panel.locator(".versus dd")).to_have_text(["Texas", "Cape Canaveral, Florida"])
    expect(panel.locator(".finding blockquote")).to_contain_text("in February 2015")
    expect(panel.locator(".finding .mark")).to_have_text(["Contradicts", "Opinion"])
    expect(panel.locator(".timeline li")).to_contain_text(
        ["Taken (editable metadata)", "11 Feb 2015Earliest copy found", "First archived", "18 Jun 2024"]
    )
    press(panel, "Compare")
    expect(panel.locator(".comparison img:visible")).to_have_count(2)
    expect(panel.locator(".steps")).to_contain_text("3 calls, 2,140 tokens")
    expect(panel.locator(".source").first).to_contain_text("Failedwire.test answered with status 503.")
    expect(panel.locator(".limits")).to_contain_text("does not detect editing")
    assert panel.locator(".evidence-item a").first.get_attribute("href") == "https://wire.test/2015/dscovr"
    lens = panel.locator(".engines a").first.get_attribute("href")
    assert lens.endswith(f"?url=http%3A%2F%2Fnews.test%3A{site.port}%2Frocket.jpg")
    press(panel, "Show all 9 results")
    expect(panel.locator(".evidence-item")).to_have_count(9)
    assert serious_problems(panel) == serious_problems(chromium.badge(panel)) == []


def test_the_panel_shows_the_verdict_the_earliest_copy_and_the_words_and_folds_the_rest(chromium, server):
    panel = chromium.verify(chromium.visit(figure(EVERYTHING)))
    finished(panel, server)
    lead = panel.locator(".lead")

    expect(lead.locator("img:visible")).to_have_count(2)
    for words in ("Earliest copy found", "Published 11 Feb 2015", "wire.test", f"“{ORIGINAL}”"):
        expect(lead).to_contain_text(words)
    expect(lead.get_by_role("link")).to_have_attribute("href", "https://wire.test/2015/dscovr")
    parts = [panel.locator(part) for part in (".verdict h2", ".summary", ".lead", ".caption", ".provenance")]
    for part in parts:
        expect(part).to_be_in_viewport(ratio=1)
    tops = [part.bounding_box()["y"] for part in parts]
    assert tops == sorted(tops)
    assert panel.locator(".section[open]:visible").count() == 0

    unfold(panel, "findings", "timeline", "evidence")
    shown = panel.locator(".verdict, .lead, .finding, .timeline, .evidence").all_inner_texts()
    assert not re.search(r"\b(desk|wire|places|thinker)\b(?!\.test)", " ".join(shown))
    unfold(panel, "sources")
    expect(panel.locator(".source", has_text="places")).to_contain_text("The caption says Texas")

    # Without that copy, a match that was not compared is not passed off as the earliest.
    press(panel, "Reject")
    expect(lead).to_contain_text("A possible copy, not compared")


def test_results_stream_in_as_provisional_and_a_check_can_be_cancelled_and_run_again(chromium, release):
    panel = chromium.verify(chromium.visit(figure(SLOW)))
    expect(panel.locator(".verdict")).to_contain_text("MisleadingProvisional")
    expect(panel.locator(".verdict")).to_contain_text("Waiting for 1 source")
    expect(chromium.badge(panel).get_by_role("button")).to_have_text("Checking…")
    assert serious_problems(panel) == []

    press(panel, "Cancel")
    expect(heading(panel)).to_have_text("Cancelled")
    release()
    press(panel, "Run again")
    expect(chromium.badge(panel).get_by_role("button")).to_have_text("Misleading")


def test_the_verdict_follows_the_users_changes(chromium, server):
    panel = chromium.verify(chromium.visit(figure(FALSE)))
    done = panel.locator("[data-state=done] .verdict h2")
    expect(done).to_have_text("Misleading")

    unfold(panel, "evidence")
    press(panel, "Reject")
    expect(done).to_have_text("Unverified")
    expect(panel.get_by_role("button", name="Restore")).to_be_focused()

    panel.get_by_label("Add a page that you found").fill("ftp://elsewhere.test/")
    panel.page.keyboard.press("Enter")
    expect(panel.locator(".evidence .outcome")).to_contain_text("not a web address")
    panel.get_by_label("Add a page that you found").fill("paper.test/launch")
    panel.page.keyboard.press("Enter")
    expect(done).to_have_text("Misleading")
    expect(panel.locator(".evidence-item a").first).to_have_attribute("href", "https://paper.test/launch")

    unfold(panel, "case")
    panel.get_by_label("Your note").fill("Rang the photographer.")
    with panel.page.expect_download() as download:
        press(panel, "Export JSON")
    assert json.loads(download.value.path().read_bytes())["report"]["note"] == "Rang the photographer."

    panel.get_by_label("Your rating", exact=True).fill("Half true")
    panel.page.keyboard.press("Enter")
    expect(panel.locator(".report h2").first).to_have_text("Half true")
    expect(panel.locator(".verdict")).to_contain_text("Cutline's automatic verdictMisleading")
    expect(chromium.badge(panel).get_by_role("button")).to_have_text("Half true")

    press(panel, "Edit caption")
    panel.get_by_role("textbox", name="Caption").fill(TRUE)
    press(panel, "Check again")
    expect(done).to_have_text("Unverified")  # The copy that was rejected stays so.
    press(panel, "Restore")
    expect(done).to_have_text("Supported")
    assert finished(panel, server)["claim"]["caption"] == TRUE
    expect(panel.locator(".verdict .advice")).to_contain_text("does not detect edited")


def test_blurring_is_remembered_for_the_next_check(chromium):
    page = chromium.visit(figure(TRUE))
    press(chromium.verify(page), "Blur pictures")
    stored = "import('/lib/store.js').then(store => store.read('blurred'))"
    options = chromium.options()
    chromium.until(lambda: options.evaluate(stored))
    panel = chromium.verify(page)
    expect(panel.locator(".evidence-item img")).to_have_css("filter", "blur(14px) grayscale(1)")
    press(panel, "Blur pictures")
    expect(panel.locator(".evidence-item img")).to_have_css("filter", "none")


def test_the_blur_switch_takes_no_press_until_its_stored_state_is_known(chromium):
    remembered = chromium.options().evaluate(
        """async () => {
            const remembered = [];
            const blur = (await import("/ui/blur.js")).blurSwitch(blurred => remembered.push(blurred));
            blur.element.click();
            blur.set(true);
            blur.element.click();
            return remembered;
        }"""
    )
    assert remembered == [False]


def test_markup_in_captions_and_evidence_stays_text(chromium, server):
    panel = chromium.verify(chromium.visit(figure(MARKUP.replace("<", "&lt;"))))
    finished(panel, server)
    for place in (
        ".caption",
        ".lead blockquote",
        ".lead [dir=auto]:last-child",
        ".finding p",
        ".finding blockquote",
        ".evidence-item h4",
        ".excerpt",
        ".steps h4",
    ):
        expect(panel.locator(place).first).to_contain_text(MARKUP)
    assert panel.locator("b, [onerror], [href^=javascript]").count() == 0


def test_several_checks_keep_their_places_whatever_the_pages_styles(chromium, server, release):
    styles = (
        "<style>div, iframe { display: none !important } body { transform: scale(1); height: 3000px }</style>"
    )
    captions = [f"{TRUE} Number {number} is slow." for number in range(6)] + [SLOW]
    pictures = [f'<img id="p{number}" src="/rocket.jpg?{number}" width="160">' for number in range(7)]
    page = chromium.visit(styles + "".join(map(figure, captions, pictures)))
    panels = [chromium.verify(page, f"#p{number}") for number in range(7)]
    # More checks are running than the browser has connections for.
    expect(panels[-1].locator(".lead img").last).to_be_visible()
    release()
    for panel, verdict in zip(panels, ["Supported"] * 6 + ["Misleading"], strict=True):
        expect(chromium.badge(panel).locator("button")).to_have_text(verdict)
    assert [panel.frame_element().is_visible() for panel in panels] == [False] * 6 + [True]

    badge = chromium.badge(panels[4]).frame_element()
    page.evaluate("scrollTo(0, 300)")
    chromium.until(lambda: abs(badge.bounding_box()["y"] - page.locator("#p4").bounding_box()["y"] - 8) < 1)
    page.evaluate("p4.src = '/cat.jpg'")
    chromium.until(lambda: not badge.is_visible())


def test_the_overlay_works_by_keyboard_in_a_lightbox(chromium, server):
    page = chromium.visit(f"<dialog id=box>{figure(TRUE)}</dialog><script>box.showModal()</script>")
    panel = chromium.verify(page)
    finished(panel, server)
    frame = panel.frame_element()
    expect(panel.locator(".check")).to_be_focused()
    page.keyboard.press("Tab")
    expect(panel.get_by_role("button", name="Run again")).to_be_focused()
    page.keyboard.press("Escape")
    expect(chromium.badge(panel).get_by_role("button")).to_be_focused()
    assert not frame.is_visible()
    page.keyboard.press("Enter")
    chromium.until(frame.is_visible)
    panel.get_by_role("button", name="Close").focus()
    page.keyboard.press("Enter")
    chromium.until(lambda: len(page.frames) == 1)


def test_a_page_can_neither_read_a_report_nor_start_a_check(chromium, server):
    page = chromium.visit(figure(FALSE))
    finished(chromium.verify(page), server)
    before = count_checks(server)

    seen = page.evaluate(
        """() => ({
            searched: ["Misleading", "Florida"].some((word) => find(word, false, false, true, false, true)),
            frames: frames.length,
            roots: [...document.querySelectorAll("*")].some((element) => element.shadowRoot),
            markup: document.documentElement.outerHTML.includes(".html#"),
            timings: JSON.stringify(performance.getEntries()).includes(".html#"),
            channel: Boolean(window.chrome?.runtime),
        })"""
    )
    assert not any(seen.values()), seen

    # The panel is the one page of the extension that a site may embed.
    embed = "url => document.body.append(Object.assign(document.createElement('iframe'), {src: url}))"
    own = chromium.panel(page, lambda: page.evaluate(embed, f"{chromium.origin}/panel.html#guess"))
    expect(own.locator(".problem")).to_contain_text("This panel has no check")
    assert count_checks(server) == before


def test_a_content_script_has_no_way_to_the_token_or_the_report(chromium, server):
    page = chromium.visit(figure(FALSE))
    panel = chromium.verify(page)
    finished(panel, server)
    reach = chromium.worker.evaluate(
        """async key => {
            const [tab] = await chrome.tabs.query({active: true, lastFocusedWindow: true});
            const func = async (key) => ({
                storage: Boolean(chrome.storage),
                databases: (await indexedDB.databases?.() ?? []).length,
                relay: "value" in await chrome.runtime.sendMessage(
                    {key, type: "act", action: "exportCase", parameters: ["json"]}),
                port: await new Promise((resolve) => {
                    const port = chrome.runtime.connect({name: key});
                    port.onMessage.addListener(() => resolve(true));
                    port.onDisconnect.addListener(() => resolve(false));
                }),
            });
            const target = {tabId: tab.id};
            return (await chrome.scripting.executeScript({target, func, args: [key]}))[0].result;
        }""",
        panel.url.partition("#")[2],
    )
    assert reach == {"storage": False, "databases": 0, "relay": False, "port": False}


def test_a_check_that_lasts_over_a_minute_finishes(chromium, server, release):
    panel = chromium.verify(chromium.visit(figure(SLOW)))
    expect(panel.locator(".verdict")).to_contain_text("Provisional")
    panel.evaluate(
        """new MutationObserver(() => window.troubled ||= Boolean(document.querySelector(".problem")))
            .observe(document.body, {childList: true, subtree: true})"""
    )
    time.sleep(62)
    release()
    assert finished(panel, server)["verdict"] == "misleading"
    assert not panel.evaluate("window.troubled")


def test_a_check_outlives_the_server_and_can_be_run_again(chromium, server, release):
    panel = chromium.verify(chromium.visit(figure(SLOW)))
    expect(panel.locator(".verdict")).to_contain_text("Provisional")
    server.stop(kill=True)
    try:
        expect(panel.locator(".problem")).to_contain_text("not running")
        waiting = chromium.verify(chromium.visit(figure(TRUE)))
        expect(waiting.locator(".problem code")).to_have_text(
            ["cutline service install", "cutline service status", "cutline serve"]
        )
        expect(chromium.badge(waiting).get_by_role("button")).to_have_text("No server")
        assert serious_problems(waiting) == []
    finally:
        server.start()

    assert finished(waiting, server)["verdict"] == "supported"
    panel.page.bring_to_front()
    expect(heading(panel)).to_have_text("Failed")
    release()
    press(panel, "Run again")
    assert finished(panel, server)["verdict"] == "misleading"


def test_a_picture_that_the_server_refuses_is_not_blamed_on_an_outage(chromium, site):
    site.web.reply("/broken.jpg", b"\xff\xd8\xff" + bytes(200))
    panel = chromium.verify(chromium.visit('<img id="it" src="/broken.jpg" width="200" height="200">'))
    expect(panel.locator(".problem-refused")).to_contain_text("picture")


def test_a_check_outlives_the_service_worker(launch, server, release):
    """In a browser of its own, since Playwright cannot reach a worker that has been started again."""
    chromium = launch()
    chromium.pair(server)
    page = chromium.visit(figure(SLOW))
    panel = chromium.verify(page)
    expect(panel.locator(".verdict")).to_contain_text("Provisional")
    running = panel.locator(".report").get_attribute("data-id")

    session, states = chromium.context.new_cdp_session(page), []
    session.on("ServiceWorker.workerVersionUpdated", lambda event: states.extend(event["versions"]))
    session.send("ServiceWorker.enable")
    session.send("ServiceWorker.stopAllWorkers")
    chromium.until(lambda: any(version["runningStatus"] == "stopped" for version in states))
    release()

    assert finished(panel, server)["id"] == running == call(server, "/checks")["checks"][0]["id"]
    expect(chromium.badge(panel).get_by_role("button")).to_have_text("Misleading")
