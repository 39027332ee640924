"""Real browsers with the extension as it ships, and the sites that they visit."""

import asyncio
import io
import json
import os
import re
import shutil
import sys
import threading
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from aiohttp.web import Response
from PIL import Image
from playwright.sync_api import expect

from cutline.cli.serve import PORT
from cutline.home.clients import Clients
from cutline.home.paths import extension_folder
from support import ROOT, wait_for

# Only a broken test waits this long.
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)

FALSE = "🚀 A rocket waits on its pad in Texas."
TRUE = "A rocket on its pad in Florida."
STRICT = (
    "default-src 'none'; img-src 'self'; frame-src 'none'; script-src 'none'; style-src 'none';"
    " require-trusted-types-for 'script'"
)


def missing(what):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is missing: see .ci/browser.sh")


def program(*names):
    path = os.pathsep.join([os.environ["PATH"], str(Path(sys.executable).parent)])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None) or missing(names[0])


def node_file(path):
    file = ROOT / "node_modules" / path
    return file if file.exists() else missing(f"node_modules/{path}")


def figure(caption, picture='<img id="it" src="/rocket.jpg" alt="">'):
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"


def call(server, path, method="GET", body=None, **headers):
    request = urllib.request.Request(
        f"{server.url}/v1{path}",
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {server.token}", "Content-Type": "application/json", **headers},
        method=method,
    )
    with urllib.request.urlopen(request) as reply:
        return json.load(reply) if "json" in reply.headers.get("Content-Type", "") else reply.read()


def count_checks(server):
    return call(server, "/checks")["total"]


def approve(server, shown):
    assert Clients(server.home).pending_pairing(code=re.sub(r"\s", "", shown), answer=True)


def difference(first, second):
    """The mean difference between two pictures' pixels, out of 255, whatever their sizes."""
    small = [Image.open(io.BytesIO(data)).convert("RGB").resize((48, 48)) for data in (first, second)]
    return np.abs(np.asarray(small[0], float) - np.asarray(small[1], float)).mean()


class Site:
    """One local server under any name that ends in .test, where the extension has no standing permission."""

    def __init__(self, web):
        self.web, self.port, self.pages = web, urlsplit(web.url()).port, 0

    def url(self, path, host="news.test"):
        return f"http://{host}:{self.port}{path}"

    def page(self, body, host="news.test", **headers):
        self.pages += 1
        html = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>News</title><body>{body}'
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.web.reply(f"/page/{self.pages}", html, headers=headers)
        return self.url(f"/page/{self.pages}", host)

    @contextmanager
    def held(self, path, data):
        """Keep a file waiting until the block ends."""
        ready = threading.Event()

        async def answer(_):
            await asyncio.to_thread(ready.wait)
            return Response(body=data)

        self.web.route(path, answer)
        try:
            yield
        finally:
            ready.set()


class Chromium:
    """It reaches the tests' servers only: not the web, nor the developer's own Cutline."""

    def __init__(self, playwright, profile, site, *, display=None, extension=None):
        folder = extension or extension_folder()
        self.site = site
        self.context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=program("chromium", "chromium-browser"),
            headless=display is None,
            env={**os.environ, "DISPLAY": display or ""},
            # A screenshot by the extension is of the real window, so the page must fill that.
            no_viewport=True,
            args=[
                f"--load-extension={folder}",
                f"--disable-extensions-except={folder}",
                "--enable-unsafe-extension-debugging",
                "--window-size=1280,960",
                "--window-position=0,0",
                "--disable-background-networking",
                "--no-proxy-server",
                f"--host-resolver-rules=MAP 127.0.0.1:{PORT} ~NOTFOUND, MAP 127.0.0.1 127.0.0.1,"
                " MAP *.test 127.0.0.1, MAP * ~NOTFOUND",
                f"--ip-address-space-overrides=127.0.0.1:{site.port}=public",
            ],
        )
        self.context.set_default_timeout(PATIENCE)
        self.blank = self.context.pages[0]
        self.origin = self.worker.url.removesuffix("/background/main.js")
        self.first_run = self.until(
            lambda: next((page for page in self.context.pages if page.url.endswith("/options.html")), None)
        )

    @property
    def worker(self):
        return self.until(lambda: self.context.service_workers)[-1]

    def until(self, condition):
        """Wait while Playwright takes in events."""
        return wait_for(lambda: condition() or self.blank.wait_for_timeout(20), PATIENCE / 1000)

    def options(self):
        return self.open(f"{self.origin}/options.html")

    def point_at(self, server):
        page = self.options()
        page.get_by_label("Server address").fill(f"localhost:{server.port}")
        page.get_by_role("button", name="Save address").click()
        expect(page.locator("#address")).to_contain_text("Saved.")
        return page

    def pair(self, server):
        page = self.point_at(server)
        page.get_by_role("button", name="Pair", exact=True).click()
        approve(server, page.locator(".pairing-code").inner_text())
        expect(page.locator("#status")).to_contain_text("Connected")
        self.tidy()

    def tidy(self):
        for page in self.context.pages:
            if page is not self.blank:
                page.close()

    def open(self, url):
        page = self.context.new_page()
        page.goto(url)
        return page

    def visit(self, body, **options):
        return self.open(self.site.page(body, **options))

    def press_toolbar_button(self, page):
        """Give the extension the access to a tab that a real gesture brings."""
        page.bring_to_front()
        session = self.context.browser.new_browser_cdp_session()
        targets = session.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        target = next(target["targetId"] for target in targets if target["url"] == page.url)
        # The button's popup would be in the way.
        self.worker.evaluate("chrome.action.setPopup({popup: ''})")
        session.send("Extensions.triggerAction", {"id": urlsplit(self.origin).netloc, "targetId": target})
        session.detach()

    def send(self, page, event, detail):
        """Fire one of the extension's events, as after a real gesture."""
        self.press_toolbar_button(page)
        self.worker.evaluate(
            f"""async detail => {{
                const [tab] = await chrome.tabs.query({{active: true, lastFocusedWindow: true}});
                if (detail.frameUrl) {{
                    const target = {{tabId: tab.id, allFrames: true}};
                    const func = () => location.href;
                    const frames = await chrome.scripting.executeScript({{target, func}});
                    const frame = frames.find(({{result}}) => result === detail.frameUrl);
                    // A frame that the extension may not enter does not tell its number.
                    detail.frameId = frame?.frameId ?? 9999;
                }}
                chrome.{event}.dispatch(detail, tab);
            }}""",
            detail,
        )

    def menu(self, page, element=None, **info):
        """Choose "Verify image", telling the extension what the browser would."""
        if element:
            element = page.locator(element) if isinstance(element, str) else element
            element.scroll_into_view_if_needed()
            info = {"srcUrl": element.evaluate("element => element.currentSrc || undefined"), **info}
        info = {name: value for name, value in info.items() if value}
        self.send(page, "contextMenus.onClicked", {"menuItemId": "verify-image", "frameId": 0, **info})

    def frames(self, page, name):
        return [frame for frame in page.frames if frame.url.startswith(f"{self.origin}/{name}.html#")]

    def panel(self, page, act=lambda: None):
        """The panel that appears on `act`."""
        known = self.frames(page, "panel")
        act()
        return self.until(lambda: [frame for frame in self.frames(page, "panel") if frame not in known])[0]

    def badge(self, panel):
        url = panel.url.replace("/panel.html", "/badge.html")
        return self.until(lambda: panel.page.frame(url=url))

    def verify(self, page, element="#it", **info):
        return self.panel(page, lambda: self.menu(page, element, **info))

    def picking(self, page):
        """Wait for the picker, which covers the page."""
        self.until(lambda: page.evaluate("document.activeElement.style.display === 'contents'"))

    def point(self, page, x, y):
        """Move the pointer onto the picker. Until that is drawn, a frame beneath it gets the pointer."""

        def arrived():
            page.mouse.move(x, y)
            return page.evaluate("window.pointed")

        self.picking(page)
        page.evaluate("addEventListener('mousemove', () => { window.pointed = true; })")
        self.until(arrived)


def finished(panel, server):
    """Wait for the check that a panel shows to be done, and return the server's report of it."""
    report = panel.locator(".report[data-state=done]")
    return call(server, f"/checks/{report.get_attribute('data-id')}")


def unfold(frame, *names):
    """Open a report's sections, by their classes, as a user does. The panel starts with them folded."""
    for name in names:
        section = frame.locator(f"details.section.{name}")
        if section.get_attribute("open") is None:
            section.locator("> summary").click()


def serious_problems(frame):
    """What axe-core finds, in light and in dark, with everything unfolded."""
    page = getattr(frame, "page", frame)
    frame.evaluate(node_file("axe-core/axe.min.js").read_text(encoding="utf-8") + "; null")
    frame.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    found = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        frame.evaluate(f"document.documentElement.style.colorScheme = '{scheme}'")
        result = frame.evaluate("axe.run(document, {preload: false, iframes: false})")
        assert result["passes"]
        found += [
            (scheme, violation["id"], [node["html"] for node in violation["nodes"]])
            for violation in result["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    return found
