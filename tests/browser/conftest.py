"""Each module shares one server and one browser. Playwright holds the thread's event loop, so no longer."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import Error, sync_playwright

from browser.firefox import Firefox
from browser.harness import Chromium, Site, program
from cutline.testing.web import Web
from cutline.trust.sites import SiteList
from support import Server


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Report what each of Chromium's frames showed when a test failed."""
    report = yield
    if report.failed and report.when == "call" and (chromium := item.funcargs.get("chromium")):
        with suppress(Error):
            for frame in [frame for page in chromium.context.pages for frame in page.frames]:
                report.sections.append((frame.url, frame.locator(":root").inner_text(timeout=5000)[:600]))
    return report


@pytest.fixture(scope="module")
def site(photos):
    web = Web()
    for name, picture in photos.items():
        web.reply(f"/{name}.jpg", picture.data, headers={"Content-Type": "image/jpeg"})
    yield Site(web)
    web.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory, models):
    """The real server, with the plugins in ./plugins in place of the shipped ones."""
    home = tmp_path_factory.mktemp("server") / "home"
    shutil.copytree(Path(__file__).with_name("plugins"), home / "plugins")
    SiteList(home).add(["wire.test"], "publisher")
    SiteList(home).add(["facts.test"], "fact-check")
    with Server(home, env={"CUTLINE_PLUGINS": "newsroom,agency"}) as running:
        yield running


@pytest.fixture
def release(server):
    """Lets checks whose caption says "slow" finish."""
    file = server.home / "data" / "newsroom" / "release"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    yield file.touch
    file.touch()


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def paired(playwright, tmp_path_factory, site, server):
    browser = Chromium(playwright, tmp_path_factory.mktemp("profile"), site)
    browser.pair(server)
    yield browser
    browser.context.close()


@pytest.fixture
def chromium(paired):
    yield paired
    paired.tidy()


@pytest.fixture
def display():
    with subprocess.Popen(
        [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x960x24", "-nolisten", "tcp"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as xvfb:
        yield f":{xvfb.stdout.readline().strip()}"
        xvfb.terminate()


@pytest.fixture
def launch(playwright, tmp_path, site):
    """Starts a browser with a new profile."""
    started = []

    def start(**options):
        started.append(Chromium(playwright, tmp_path / f"profile{len(started)}", site, **options))
        return started[-1]

    yield start
    for browser in started:
        browser.context.close()


@pytest.fixture(scope="module")
def firefox(site, server):
    browser = Firefox(site)
    try:
        browser.pair(server)
        yield browser
    finally:
        browser.driver.quit()
