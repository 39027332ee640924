"""The whole path: a real right-click, the shipped plugins and the real models."""

import os
import subprocess

import pytest
from playwright.sync_api import expect

from browser.harness import figure, finished, program
from support import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory, models):
    patient = {f"CUTLINE_{name}_TIMEOUT": "600" for name in ("DEMO", "CLAIMS", "CLIP", "CCN")}
    with Server(tmp_path_factory.mktemp("demo") / "home", "--offline", env=patient) as running:
        yield running


@pytest.fixture
def chromium(display, launch, server):
    browser = launch(display=display)
    browser.pair(server)
    return browser


class Desktop:
    """A real mouse and keyboard."""

    def __init__(self, display, chromium):
        self.display, self.chromium = display, chromium

    def do(self, *words):
        command = [program("xdotool"), *map(str, words)]
        env = {**os.environ, "DISPLAY": self.display}
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout

    def windows(self):
        return set(self.do("search", "--onlyvisible", "--name", "").split())

    def point(self, page, selector):
        x, y = page.locator(selector).evaluate(
            """element => {
                element.scrollIntoView({block: "center"});
                const {x, y, height} = element.getBoundingClientRect();
                const side = (outerWidth - innerWidth) / 2;
                return [screenX + side + x + 60, screenY + outerHeight - innerHeight - side + y + height / 2];
            }"""
        )
        self.do("mousemove", round(x), round(y))
        self.chromium.until(
            lambda: page.evaluate("s => document.querySelector(s).matches(':hover')", selector)
        )

    def verify(self, page, selector, below=("Inspect",)):
        """`below` are the browser's own items that end the menu."""

        def choose_from_menu():
            self.point(page, selector)
            before = self.windows()
            self.do("click", 3)
            self.chromium.until(lambda: self.windows() - before)
            self.do("sleep", 0.8, "key", *["Up"] * (len(below) + 1), "Return")

        return self.chromium.panel(page, choose_from_menu)


def test_a_right_click_on_the_demo_page_gives_the_right_verdicts(chromium, display, server):
    server.wait_until_ready()
    desktop = Desktop(display, chromium)
    page = chromium.open(f"{server.url}/demo/")
    for post, verdict in (("true", "Supported"), ("wrong-date", "Misleading"), ("swapped", "Misleading")):
        panel = desktop.verify(page, f"#{post}")
        report = finished(panel, server)
        assert report["claim"]["caption"] == page.locator(f"#{post} + figcaption").inner_text()
        expect(panel.locator(".verdict h2")).to_have_text(verdict, timeout=1000)
        expect(chromium.badge(panel).get_by_role("button")).to_have_text(verdict)
        expect(panel.locator(".lead img").last).to_be_visible()


def test_the_real_menu_and_shortcut_reach_a_covered_picture_on_a_public_site(chromium, display, server):
    layer = '<div id="it" style="position:absolute;inset:0" oncontextmenu="void 0"></div>'
    covered = f'<div style="position:relative;width:451px"><img src="/cat.jpg">{layer}</div>'
    desktop = Desktop(display, chromium)

    page = chromium.visit(figure("By the menu.", covered))
    panel = desktop.verify(page, "#it", below=("View page source", "Inspect"))
    assert finished(panel, server)["claim"]["caption"] == "By the menu."

    page = chromium.visit(figure("By the shortcut.", covered))
    desktop.point(page, "#it")
    panel = chromium.panel(page, lambda: desktop.do("key", "alt+shift+v"))
    assert finished(panel, server)["claim"]["caption"] == "By the shortcut."
