"""The badge and the panel on a page that moves as a feed does, in both browsers."""

from pathlib import Path

import pytest
from playwright.sync_api import Error
from selenium.webdriver.common.by import By

from browser.harness import FALSE, figure

FEED = (Path(__file__).with_name("fixtures") / "feed.html").read_text(encoding="utf-8")
BOX = """element => element?.checkVisibility({visibilityProperty: true})
    ? element.getBoundingClientRect().toJSON() : null"""
# Twice the time between two searches for a picture, and then a frame.
SETTLED = "new Promise(done => setTimeout(() => requestAnimationFrame(() => done()), 500))"


class Tab:
    """What the tests do in either browser. A check is known by the key in its frames' addresses."""

    def box(self, selector):
        """None where it is hidden, or the feed has not drawn it yet."""
        return self.run(f"({BOX})(document.querySelector({selector!r}))")

    def verify(self, selector):
        self.until(lambda: self.run(f"document.querySelector({selector!r})?.complete"))
        known = self.keys()
        self.menu(selector)
        key = self.until(lambda: self.keys() - known).pop()
        self.says(key, "panel", "Run again")
        return key

    def on(self, key, selector, down=8):
        """Wait for the badge to lie in a picture's corner."""

        def placed():
            badge, picture = self.frame(key, "badge"), self.box(selector)
            offset = badge and picture and (badge["x"] - picture["x"], badge["y"] - picture["y"])
            return offset == pytest.approx((8, down), abs=1)

        self.until(placed)

    def gone(self, key):
        self.until(lambda: not self.frame(key, "badge"))
        self.run(SETTLED)
        assert (self.frame(key, "badge"), self.frame(key, "panel")) == (None, None)


class ChromiumTab(Tab):
    def __init__(self, chromium):
        self.chromium, self.until = chromium, chromium.until

    def visit(self, body):
        self.page = self.chromium.visit(body)

    def run(self, script):
        return self.page.evaluate(script)

    def menu(self, selector):
        box = self.box(selector)
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.chromium.menu(self.page, selector)
        self.page.mouse.move(0, 0)

    def keys(self):
        return {frame.url.partition("#")[2] for frame in self.chromium.frames(self.page, "panel")}

    def find(self, key, name):
        return self.page.frame(url=f"{self.chromium.origin}/{name}.html#{key}")

    def frame(self, key, name):
        frame = self.find(key, name)
        try:
            return frame and frame.frame_element().evaluate(BOX)
        except Error as error:  # It is loaded anew when it moves into a dialog.
            assert "detached" in error.message
            return self.frame(key, name)

    def says(self, key, name, text):
        self.until(lambda: self.find(key, name)).get_by_text(text).first.wait_for()

    def click(self, key, name):
        self.find(key, name).locator("body").click(position={"x": 60, "y": 16})


class FirefoxTab(Tab):
    def __init__(self, firefox, site):
        self.firefox, self.driver, self.site, self.until = firefox, firefox.driver, site, firefox.until

    def visit(self, body):
        self.driver.get(self.site.page(body))

    def run(self, script):
        return self.driver.execute_script("return window.eval(arguments[0])", script)

    def menu(self, selector):
        self.firefox.menu(selector)

    def frames(self):
        hosts = self.driver.find_elements(By.CSS_SELECTOR, "div[style*=contents]")
        frames = [
            frame for host in hosts for frame in host.shadow_root.find_elements(By.CSS_SELECTOR, "iframe")
        ]
        return {frame.get_dom_attribute("src").rpartition("/")[2]: frame for frame in frames}

    def keys(self):
        return {name.partition("#")[2] for name in self.frames()}

    def frame(self, key, name):
        frame = self.frames().get(f"{name}.html#{key}")
        return frame and self.driver.execute_script(f"return ({BOX})(arguments[0])", frame)

    def says(self, key, name, text):
        self.driver.switch_to.frame(self.until(lambda: self.frames().get(f"{name}.html#{key}")))
        self.firefox.find("body", text)
        self.driver.switch_to.default_content()

    def click(self, key, name):
        box = self.frame(key, name)
        self.firefox.click_at(box["x"] + 60, box["y"] + 16)


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, site):
    browser = request.getfixturevalue(request.param)
    return ChromiumTab(browser) if request.param == "chromium" else FirefoxTab(browser, site)


def overlap(first, second):
    across = min(first["right"], second["right"]) - max(first["left"], second["left"])
    return across > 0 and min(first["bottom"], second["bottom"]) > max(first["top"], second["top"])


def test_each_badge_stays_with_its_own_post_as_rows_are_reused_and_rebuilt(tab):
    tab.visit(FEED)
    second, false = tab.verify("#p1"), tab.verify("#p0")
    tab.on(false, "#p0")
    tab.on(second, "#p1")

    # The same element now shows the same picture, under true words.
    tab.run("window.reused = p0; scrollTo(0, 2000)")
    tab.until(lambda: tab.run("reused.id === 'p5'"))
    tab.gone(false)
    tab.gone(second)
    true = tab.verify("#p5")
    tab.says(true, "badge", "Supported")

    tab.run("scrollTo(0, 0)")
    tab.on(false, "#p0")
    tab.on(second, "#p1")
    tab.says(false, "badge", "Misleading")
    tab.gone(true)

    tab.click(false, "badge")
    tab.until(lambda: tab.frame(false, "panel"))
    tab.run("navigate('/profile')")
    tab.gone(false)
    tab.run("history.back()")
    tab.on(false, "#p0")
    tab.on(second, "#p1")
    assert tab.frame(false, "panel") and not tab.frame(second, "panel")
    assert tab.keys() == {false, second, true}


def test_the_badge_goes_behind_what_covers_its_picture_and_into_its_lightbox(tab):
    tab.visit(FEED)
    key = tab.verify("#p0")
    top = tab.box("#p0")["y"]

    tab.run(f"scrollTo(0, {top - 20})")
    tab.on(key, "#p0", down=40 + 8)  # Below the sticky header.
    tab.run(f"scrollTo(0, {top + 300 - 70})")
    tab.gone(key)

    tab.run(
        "scrollTo(0, 0); document.body.className = 'boxed'; document.querySelector('main').scrollTop = 160"
    )
    tab.on(key, "#p0", down=100 + 8)  # At the edge of the box that scrolls it.
    tab.run("document.querySelector('main').scrollTop = 370")
    tab.gone(key)
    tab.run("document.querySelector('main').scrollTop = 0; rows.style.marginLeft = '200px'")
    tab.on(key, "#p0")

    for kind in ("div", "dialog"):
        tab.run(f"enlarge(5, '{kind}')")  # Another post's, with the same picture.
        tab.gone(key)
        tab.run(f"box.remove(); enlarge(0, '{kind}', {int(kind == 'dialog')})")
        tab.on(key, "#large")
        tab.says(key, "badge", "Misleading")
        tab.click(key, "badge")
        tab.until(lambda: not tab.frame(key, "panel"))
        tab.run("box.remove()")
        tab.on(key, "#p0")
        tab.says(key, "badge", "Misleading")
        tab.click(key, "badge")
        tab.until(lambda: tab.frame(key, "panel"))

    tab.run("p0.nextSibling.style.backdropFilter = 'blur(20px)'")  # As over a sensitive picture.
    tab.gone(key)


SCREEN = "position: fixed; inset: 0"
DIM = "background: rgb(0 0 0 / 50%)"
# Each is put first in the page, so that it is on top only by its style.
CLICK_THROUGH_COVERS = [
    f'<div style="{SCREEN}; z-index: 5; {DIM}"></div>',
    f'<div style="{SCREEN}; z-index: 5; background: linear-gradient(#0008, #000c)"></div>',
    f'<div style="{SCREEN}; z-index: 5"><div style="height: 100%; backdrop-filter: blur(4px)"></div></div>',
    f'<div inert style="pointer-events: auto; {SCREEN}; z-index: 5; {DIM}"></div>',
    f"<style>body::after {{ content: ''; pointer-events: none; {SCREEN}; {DIM} }}</style>",
]
# These all lie at the picture's corner at once.
CLEAR_LAYERS = f"""
    <div style="{SCREEN}; z-index: 5"></div>
    <canvas style="{SCREEN}; z-index: 5; width: 100%; height: 100%"></canvas>
    <div style="{SCREEN}; z-index: 5; background: url(/clear.png)"></div>
    <div style="{SCREEN}; z-index: 5; background: linear-gradient(transparent 90%, black)"></div>
    <div style="{SCREEN}; z-index: 5; {DIM}; opacity: 0"></div>
    <div style="{SCREEN}; z-index: 5; {DIM}; visibility: hidden"></div>
    <div style="{SCREEN}; background: white"></div>
    <div style="{SCREEN}; z-index: -1"><div style="{SCREEN}; z-index: 9; background: white"></div></div>
    <div style="position: absolute; z-index: 5; width: 900px; height: 9px; overflow: hidden">
        <div style="height: 900px; background: white"></div></div>
    <style>.media img, .shade {{ pointer-events: none }} .shade {{ {DIM} }}</style>"""


def test_the_badge_goes_behind_covers_that_let_clicks_through_but_not_behind_clear_layers(tab):
    tab.visit(f'<div id="layers" style="pointer-events: none"></div>{FEED}')
    key = tab.verify("#p0")
    top = tab.box("#p0")["y"]

    for cover in CLICK_THROUGH_COVERS:
        tab.run(f"layers.innerHTML = {cover!r}")
        tab.until(lambda: not tab.frame(key, "badge"))
        tab.run("layers.innerHTML = ''")
        tab.on(key, "#p0")

    # The badge moves only once the bar has been noticed, and the clear layers with it.
    bar = f'<div style="{SCREEN}; z-index: 5; height: {top + 30}px; background: white"></div>'
    tab.run(f"layers.innerHTML = {CLEAR_LAYERS + bar!r}")
    tab.on(key, "#p0", down=30 + 8)

    tab.run("layers.lastChild.remove(); document.querySelector('header').style.pointerEvents = 'none'")
    tab.on(key, "#p0")
    tab.run(f"scrollTo(0, {top - 20})")
    tab.on(key, "#p0", down=40 + 8)  # Below the sticky header.


def test_the_badge_waits_for_a_late_picture_and_leaves_a_slideshow(tab, site, photos):
    dot = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
    tab.visit(figure(FALSE, f'<img id="it" src="{dot}" data-src="/rocket.jpg" width="480" height="320">'))
    key = tab.verify("#it")
    tab.run("it.src = it.dataset.src; delete it.dataset.src; it.decode()")
    tab.run(SETTLED)
    tab.on(key, "#it")

    tab.run("it.src = '/cat.jpg'; it.decode()")
    tab.gone(key)
    with site.held("/rocket.jpg", photos["rocket"].data):
        tab.run("it.src = '/rocket.jpg?w=960'; 0")  # Until it arrives, the cat stays on the screen.
        tab.gone(key)
    tab.on(key, "#it")

    tab.click(key, "panel")  # Whoever is using the panel keeps it.
    tab.run(SETTLED)
    tab.run("it.src = '/cat.jpg'; it.decode()")
    tab.until(lambda: not tab.frame(key, "badge"))
    assert tab.frame(key, "panel")


def test_the_badge_keeps_to_pictures_as_social_sites_draw_them(chromium):
    size = "position: absolute; width: 400px; height: 260px"
    twins = f"""<article><p id=words>A rocket waits on its…</p><div style="height: 260px">
        <div style="{size}; background: url(/rocket.jpg?1)"></div>
        <img id="twin" src="/rocket.jpg?1" style="{size}; opacity: 0"></div></article>"""
    inner = figure(FALSE, "<img id=deep src=/rocket.jpg?2 width=400>")
    shadowed = f"""<x-post id=post><template shadowrootmode=open>
        <div id=scroller style="height: 200px; overflow: auto">{inner}</div></template></x-post>"""
    tab = ChromiumTab(chromium)
    tab.visit(twins + shadowed)
    key = tab.verify("#twin")
    deep = chromium.verify(tab.page, "#deep").url.partition("#")[2]

    tab.run("words.textContent = 'A rocket waits on its pad.'")  # "Show more"
    tab.run(SETTLED)
    tab.on(key, "#twin")
    tab.run("twin.previousElementSibling.style.background = 'url(/cat.jpg)'")
    tab.gone(key)

    tab.run("post.shadowRoot.getElementById('scroller').scrollTop = 100")
    tab.until(lambda: (badge := tab.frame(deep, "badge")) and badge["y"] == tab.box("#post")["y"] + 8)
    tab.run("window.markup = post.shadowRoot.innerHTML; post.shadowRoot.innerHTML = ''")
    tab.gone(deep)
    tab.run("post.shadowRoot.innerHTML = markup")
    tab.until(lambda: tab.frame(deep, "badge"))


def test_the_panel_covers_neither_the_picture_nor_its_words_where_there_is_room(tab):
    tab.visit(figure(f"<span id=words>{FALSE}</span>", '<img id="it" src="/rocket.jpg">'))
    key = tab.verify("#it")
    # The picture's left, top, width and height, and its words' left and top.
    layouts = {
        "words on the right": (480, 20, 400, 300, 900, 20),
        "a narrow margin on each side": (330, 20, 600, 700, 330, 730),
        "room only below": (10, 10, 1200, 300, 900, 320),
        "room only above": (10, 500, 1200, 300, 900, 470),
        "words in the only margin": (10, 10, 800, 800, 830, 20),
    }
    for name, (left, top, width, height, words_left, words_top) in layouts.items():
        tab.run(
            f"""it.style = "position: fixed; left: {left}px; top: {top}px";
            [it.width, it.height] = [{width}, {height}];
            words.style = "position: fixed; left: {words_left}px; top: {words_top}px"; 0"""
        )
        tab.on(key, "#it")
        panel, (across, down) = tab.frame(key, "panel"), tab.run("[innerWidth, innerHeight]")
        assert not overlap(panel, tab.box("#it")) and not overlap(panel, tab.box("#words")), name
        assert 0 < panel["left"] < panel["right"] - 280 < across - 280, name
        assert 0 < panel["top"] < panel["bottom"] - 220 < down - 220, name
