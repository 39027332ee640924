"""Reverse search in the user's own browser, against stand-ins for the engines."""

import shutil
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from PIL import ImageGrab
from playwright.sync_api import expect

from browser.engines import HOSTS, ORIGINAL, Engines, stand_in_extension
from browser.firefox import Firefox
from browser.harness import (
    FALSE,
    Chromium,
    approve,
    call,
    difference,
    figure,
    finished,
    serious_problems,
    unfold,
)
from browser.test_demo import Desktop
from browser.test_pages import choose, open_app, submit
from support import Server

CAPTION = FALSE.replace("rocket", "launcher")  # The newsroom's own desk does not know this one.
FIELDS = {"Google Lens": "encoded_image", "Bing": "imageBin", "Yandex": "upfile", "TinEye": "image"}
# It lies over everything, the panel too, and lets clicks through.
DECOY = """() => {
    document.body.insertAdjacentHTML("beforeend", `<div id="decoy" popover="manual"
        style="inset: 0 0 0 660px; width: auto; height: auto; pointer-events: none">Click to go on</div>`);
    decoy.showPopover();
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, models, site):
    home = tmp_path_factory.mktemp("server") / "home"
    shutil.copytree(Path(__file__).with_name("plugins"), home / "plugins")
    env = {"CUTLINE_PLUGINS": "newsroom", "CUTLINE_TRUSTED_ORIGINS": site.web.url()}
    with Server(home, env=env) as running:
        yield running


@pytest.fixture(scope="module")
def extension(tmp_path_factory, site):
    return stand_in_extension(tmp_path_factory.mktemp("extension") / "folder", site.port)


@pytest.fixture(autouse=True)
def engines(site, photos):
    site.web.requests.clear()
    return Engines(site, photos)


@pytest.fixture(scope="module")
def paired(playwright, tmp_path_factory, site, server, extension):
    """The engines are allowed in the browser's own settings, since its prompt needs a screen."""
    browser = Chromium(playwright, tmp_path_factory.mktemp("profile"), site, extension=extension)
    browser.pair(server)
    browser.open("chrome://extensions").evaluate(
        """async ([id, hosts]) => {
            for (const host of hosts) await chrome.developerPrivate.addHostPermission(id, `http://${host}/*`);
        }""",
        [urlsplit(browser.origin).netloc, [host for hosts in HOSTS.values() for host in hosts]],
    )
    yield browser
    browser.context.close()


def unverified(chromium, server):
    panel = chromium.verify(chromium.visit(figure(CAPTION)))
    assert finished(panel, server)["verdict"] == "unverified"
    unfold(panel, "elsewhere")
    return panel


def press(chromium, frame, name):
    """Returns the tab that an engine's button opens."""
    with chromium.context.expect_page() as opened:
        frame.get_by_role("button", name=f"Send picture to {name}").click()
    return opened.value


def send(chromium, panel, name):
    """Presses an engine's button, in a panel that is in plain sight. Returns the engine's tab."""
    in_sight(panel)
    return press(chromium, panel, name)


def in_sight(panel, seen=True):
    panel.page.bring_to_front()
    expect(panel.locator("html[data-in-sight]")).to_have_count(int(seen))


def misleading(frame, server):
    expect(frame.locator("[data-state=done] .verdict h2")).to_have_text("Misleading")
    return finished(frame, server)


def assert_found(report, engines, name, photos):
    ((_, field, kind, data),) = engines.uploads
    assert (field, kind) == (FIELDS[name], "image/jpeg") and difference(data, photos["rocket"].data) < 2
    found = [(e["url"], e["same_image"], e["caption"], e["published"]) for e in report["evidence"]]
    assert found == [(engines.url("/2015/rocket"), True, ORIGINAL, "2015-02-11")]
    assert report["plugins"][-1]["detail"].startswith(f"{name}: this picture is in 1 of 3 results")
    assert not {"/careers", "/2015/cat"} & {request.path for request in engines.site.web.requests}


@pytest.mark.parametrize("name", ["Bing", "Yandex", "TinEye"])  # The next test has Google Lens.
def test_one_click_brings_an_engines_results_into_the_check(chromium, server, engines, photos, name):
    panel = unverified(chromium, server)
    before = finished(panel, server)["id"]
    assert engines.visits() == []

    send(chromium, panel, name)

    report = misleading(panel, server)
    assert report["id"] == before
    assert_found(report, engines, name, photos)
    expect(panel.locator(".search")).to_have_text(f"{name}3 results read")
    expect(panel.locator(".compared")).to_contain_text("this picture is in 1 of 3 results")


@pytest.mark.parametrize("trick", ["decoy", "fade"])
def test_a_click_that_the_page_wins_by_a_trick_sends_nothing(chromium, server, engines, photos, trick):
    granted = {"origins": [f"http://{host}/*" for host in HOSTS["Bing"]]}
    assert chromium.options().evaluate("access => chrome.permissions.request(access)", granted)
    panel = unverified(chromium, server)
    panel.get_by_role("button", name="Send picture to Bing").hover()
    in_sight(panel)
    if trick == "decoy":
        panel.page.evaluate(DECOY)
    else:
        panel.frame_element().evaluate("frame => frame.style.setProperty('opacity', 0.02, 'important')")
    in_sight(panel, seen=False)

    with chromium.context.expect_page() as opened:
        panel.page.mouse.down()
        panel.page.mouse.up()

    tab = opened.value
    expect(tab.get_by_role("button", name="Send picture to Bing")).to_be_enabled()
    assert difference(tab.get_by_alt_text("being checked").screenshot(), photos["rocket"].data) < 10
    assert serious_problems(tab) == []
    assert (engines.visits(), len(engines.uploads)) == ([], 0)

    # Nor is it agreement to go on to the engine in that tab, or to send the question's answer from the panel.
    answer = "chrome.runtime.sendMessage({key: location.hash.slice(1), type: 'send', engine: 'bing'})"
    assert "error" in panel.evaluate(answer)
    tab.goto(tab.evaluate("import('./lib/engines.js').then(it => it.engineNamed('bing').start)"))
    press(chromium, panel, "TinEye").get_by_role("button", name="picture to TinEye").click()
    expect(panel.locator(".search")).to_have_text("TinEye3 results read")
    assert [field for _, field, *_ in engines.uploads] == [FIELDS["TinEye"]]


def test_the_question_takes_no_answer_in_its_first_moments(chromium, server, engines):
    panel = unverified(chromium, server)
    in_sight(panel)
    panel.page.evaluate(DECOY)
    in_sight(panel, seen=False)
    tab = press(chromium, panel, "Bing")
    agree = tab.get_by_role("button", name="picture to Bing")
    agree.wait_for()
    tab.add_init_script(
        """new MutationObserver(() => window.locked ??= document.querySelector("button")?.disabled)
            .observe(document, {subtree: true, childList: true})"""
    )

    tab.reload()

    expect(agree).to_be_enabled()
    assert tab.evaluate("locked") is True


@pytest.mark.parametrize(
    ("obstacle", "uploads", "answer"),
    [("dialog", 0, "Reject all"), ("redirect", 0, "I am not"), ("challenge", 1, "I am not")],
)
def test_a_consent_dialog_or_challenge_is_left_to_the_user(
    chromium, server, engines, photos, obstacle, uploads, answer
):
    engines.obstacle = obstacle
    panel = unverified(chromium, server)
    tab = send(chromium, panel, "Google Lens")
    expect(tab.get_by_role("button", name=answer)).to_be_visible()
    expect(panel.locator(".search")).to_contain_text("Needs you")
    assert serious_problems(panel) == []
    assert (len(engines.uploads), tab.locator("#box input").count()) == (uploads, 0)

    tab.get_by_role("button", name=answer).click()

    assert_found(misleading(panel, server), engines, "Google Lens", photos)


def test_a_search_that_stops_says_why_and_the_picture_is_not_sent_again(chromium, server, engines):
    engines.obstacle = "refusal"
    panel = unverified(chromium, server)
    send(chromium, panel, "Yandex")
    expect(panel.locator(".search")).to_contain_text("StoppedIt did not take the picture.")

    engines.obstacle = "dialog"
    panel.page.bring_to_front()
    send(chromium, panel, "Bing").close()
    expect(panel.locator(".search").last).to_contain_text("Its tab was closed")
    assert len(engines.uploads) == 1


def test_results_follow_a_check_that_was_run_again_meanwhile(chromium, server, engines):
    engines.obstacle = "dialog"
    panel = unverified(chromium, server)
    first = finished(panel, server)["id"]
    tab = send(chromium, panel, "TinEye")
    panel.page.bring_to_front()
    panel.get_by_role("button", name="Run again").click()
    expect(panel.locator(".report")).not_to_have_attribute("data-id", first)

    tab.bring_to_front()
    tab.get_by_role("button", name="Reject all").click()

    assert misleading(panel, server)["id"] != first


def test_any_pages_results_can_be_added_by_hand_but_not_its_words(chromium, server, engines, site):
    panel = unverified(chromium, server)
    links = [(engines.url("/2015/rocket"), "Launch"), (engines.url("/gone"), "A launcher in Texas")]
    cards = "".join(
        f'<p><a href="{url}"><img src="{engines.inline("rocket")}">{text}</a>' for url, text in links
    )
    page = chromium.visit(f'{cards}<a href="/about">About us</a>', host="other.test")
    popup = chromium.context.new_page()
    chromium.press_toolbar_button(page)
    popup.goto(f"{chromium.origin}/popup.html")
    expect(popup.get_by_label("Check")).to_have_value(finished(panel, server)["id"])
    assert serious_problems(popup) == []

    popup.get_by_role("button", name="Add this page's results to the check").dispatch_event("click")

    expect(popup.locator(".outcome")).to_contain_text("comparing 2 links")
    report = misleading(panel, server)
    assert {item["url"]: item["title"] for item in report["evidence"]} == {
        links[0][0]: "The rocket",
        links[1][0]: "",
    }
    assert report["plugins"][-1]["detail"] == "other.test: this picture is in 2 of 2 results."


def test_a_picture_pasted_on_the_servers_page_can_be_searched(chromium, server, engines, photos):
    page = open_app(chromium, server)
    choose(page, photos["rocket"])
    assert submit(page, server, CAPTION)["verdict"] == "unverified"

    tab = press(chromium, page, "Bing")
    allow = tab.get_by_role("button", name="Allow")
    expect(allow.or_(tab.get_by_text("Telescopes"))).to_be_visible()
    if allow.is_visible():  # Unless an earlier test has asked for Bing.
        allow.click()

    assert_found(misleading(page, server), engines, "Bing", photos)


def test_the_browser_asks_for_that_engine_alone_and_a_refusal_sends_nothing(
    launch, display, extension, server, engines
):
    chromium = launch(display=display, extension=extension)
    chromium.pair(server)
    desktop, panel = Desktop(display, chromium), unverified(chromium, server)

    def dimmed():
        """The prompt darkens the window behind it."""
        return ImageGrab.grab((100, 900, 101, 901), xdisplay=display).getpixel((0, 0))[0] < 200

    def answer(*keys):
        chromium.until(lambda: not dimmed())
        in_sight(panel)
        panel.get_by_role("button", name="Send picture to TinEye").click()
        chromium.until(dimmed)
        # The prompt takes no answer in its first moments.
        desktop.do("mousemove", 640, 200, "sleep", 2, "key", *keys)

    answer("Escape")
    expect(panel.locator(".elsewhere .outcome")).to_contain_text("Nothing was sent.")
    assert engines.visits() == []

    answer("Tab", "Return")
    misleading(panel, server)
    granted = chromium.worker.evaluate("chrome.permissions.getAll()")["origins"]
    assert {urlsplit(origin).hostname for origin in granted} == {"127.0.0.1", *HOSTS["TinEye"]}


def test_offline_nothing_is_offered_and_nothing_runs(launch, extension, tmp_path, models, engines):
    with Server(tmp_path / "home", "--offline", env={"CUTLINE_PLUGINS": "metadata"}) as server:
        chromium = launch(extension=extension)
        chromium.pair(server)
        panel = unverified(chromium, server)
        expect(panel.locator(".elsewhere")).to_contain_text("In offline mode")
        expect(panel.locator(".elsewhere").locator("a, button")).to_have_count(0)

        # As from a panel that was drawn before the server was restarted offline.
        asked = "chrome.runtime.sendMessage({key: location.hash.slice(1), type: 'search', engine: 'bing'})"
        assert "offline mode" in panel.evaluate(asked)["error"]
        assert engines.visits() == []


@pytest.fixture(scope="module")
def firefox(site, server, extension):
    browser = Firefox(site, extension, [host for hosts in HOSTS.values() for host in hosts])
    try:
        browser.pair(server)
        yield browser
    finally:
        browser.driver.quit()


def send_in_firefox(firefox, name):
    """Presses the button, then accepts Cutline's question and the browser's. Returns the browser's."""
    driver = firefox.driver
    home, known = driver.current_window_handle, set(driver.window_handles)
    firefox.unfold("elsewhere")
    firefox.find("button", f"Send picture to {name}").click()
    driver.switch_to.window(firefox.until(lambda: set(driver.window_handles) - known).pop())
    firefox.find("button:enabled", f"Allow, and send the picture to {name}").click()
    with driver.context(driver.CONTEXT_CHROME):
        prompt = firefox.find("#addon-webext-permissions-notification", "test")
        said = prompt.text
        driver.execute_script("arguments[0].button.click()", prompt)
    return home, said


def test_firefox_asks_for_the_engine_and_leaves_its_dialog_alone(firefox, site, server, engines, photos):
    engines.obstacle, driver = "dialog", firefox.driver
    firefox.verify(site.page(figure(CAPTION)))
    check = firefox.finished(server)["id"]
    assert engines.visits() == []

    home, said = send_in_firefox(firefox, "Google Lens")

    assert [name for name, hosts in HOSTS.items() if hosts[0] in said] == ["Google Lens"]
    firefox.find("button", "Reject all")
    time.sleep(3 * 0.7)  # Three looks at the tab, in which nothing may happen.
    assert driver.execute_script("return box.innerHTML") == ""
    firefox.find("button", "Reject all").click()
    firefox.until(lambda: call(server, f"/checks/{check}")["evidence"])
    driver.switch_to.window(home)
    firefox.enter_panel()
    firefox.find("[data-state=done] .verdict h2", "Misleading")
    assert_found(firefox.finished(server), engines, "Google Lens", photos)


def test_firefox_searches_from_the_servers_page(firefox, server, engines, photos, tmp_path):
    firefox.driver.get(server.url)
    firefox.find("button", "Pair").click()
    approve(server, firefox.find(".pairing-code").text)
    verify = firefox.find("button", "Verify")
    (tmp_path / "rocket.jpg").write_bytes(photos["rocket"].data)
    firefox.find("input[type=file]").send_keys(str(tmp_path / "rocket.jpg"))
    firefox.find("#upload textarea").send_keys(CAPTION.removeprefix("🚀 "))
    verify.click()
    check = firefox.finished(server)["id"]

    home, _ = send_in_firefox(firefox, "Yandex")

    firefox.until(lambda: call(server, f"/checks/{check}")["evidence"])
    firefox.driver.switch_to.window(home)
    firefox.find("[data-state=done] .verdict h2", "Misleading")
    assert_found(firefox.finished(server), engines, "Yandex", photos)
