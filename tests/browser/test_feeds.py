"""A post's own words, day and address, on pages that behave as feeds do, in both browsers."""

from datetime import datetime, timedelta

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from browser.harness import FALSE, TRUE, count_checks, finished

# A site that no rule knows. It draws every post in the same two rows, and loads a picture when it is shown.
FEED = """<style>.h { display: flex; gap: 8px } .m img { width: 300px; height: 180px }</style>
<div id="rows" lang="de"></div><script>
const posts = [
  {name: "Ann", when: "Gestern um 09:14", words: "Die Rakete steht in Florida.", file: "one"},
  {name: "Bo", when: "3 Tage", words: "Eine Rakete wartet in Texas.", file: "two"},
  {name: "Cy", when: "18. Juni 2024", words: "Der Start wurde wieder verschoben.", file: "three"},
];
function bind(row, number) {
  const {name, when, words, file} = posts[number];
  row.querySelector("b").textContent = name;
  Object.assign(row.querySelector("a"), {href: `/n/${number}`, textContent: when});
  row.querySelector(".w").textContent = words;
  row.querySelector("img").dataset.src = `/rocket.jpg?id=${file}&size=small`;
}
function show(...numbers) {
  rows.innerHTML ||= `<div class="r"><div class="h"><b></b><a></a></div><div class="w"></div>
    <div class="m"><img src="data:,"></div>
    <div class="h"><span>Teilen</span><span>Melden</span></div></div>`.repeat(2);
  numbers.forEach((number, row) => bind(rows.children[row], number));
}
function load() {
  const arrive = (image) => new Promise((onload) => Object.assign(image, {onload, src: image.dataset.src}));
  return Promise.all([...document.images].map(arrive)).then(() => null);
}
function enlarge(file) {
  const dialog = `<dialog id="box"><img src="/rocket.jpg?id=${file}&size=large">`;
  document.body.insertAdjacentHTML("beforeend", dialog);
  box.showModal();
  return new Promise((done) => (box.firstChild.onload = () => done()));
}
show(0, 1);
</script>"""
UNCLEAR = f"""<div><div><b>Ann</b> <a href="/n/1">18 June 2024</a></div><div class="a">{TRUE}</div>
<img id="it" src="/rocket.jpg" width="300"><div class="b">{FALSE}</div></div>"""


class ChromiumReader:
    def __init__(self, chromium, server):
        self.chromium, self.server = chromium, server

    def visit(self, body):
        self.page = self.chromium.visit(body)

    def run(self, script):
        return self.page.evaluate(script)

    def menu(self, selector):
        self.page.hover(selector)
        self.chromium.menu(self.page, selector)

    def press(self, keys):
        self.chromium.picking(self.page)
        for key in keys:
            self.page.keyboard.press(key)

    def verify(self, selector, *keys):
        """The report, and what the panel says was checked. `keys` answer a question."""
        panel = self.chromium.panel(self.page, lambda: (self.menu(selector), keys and self.press(keys)))
        return finished(panel, self.server), panel.locator(".claim").inner_text()


class FirefoxReader:
    def __init__(self, firefox, site, server):
        self.firefox, self.site, self.server, self.menu = firefox, site, server, firefox.menu

    def visit(self, body):
        self.firefox.driver.get(self.site.page(body))

    def run(self, script):
        return self.firefox.driver.execute_script(f"return {script}")

    def press(self, keys):
        self.firefox.until(lambda: self.run("document.activeElement.style.display === 'contents'"))
        names = {"ArrowDown": Keys.ARROW_DOWN, "Enter": Keys.ENTER, "Escape": Keys.ESCAPE}
        webdriver.ActionChains(self.firefox.driver).send_keys(*map(names.get, keys)).perform()

    def panels(self):
        hosts = self.firefox.driver.find_elements(By.CSS_SELECTOR, "html > div, dialog > div")
        return [
            it for host in hosts for it in host.shadow_root.find_elements(By.CSS_SELECTOR, "[src*=panel]")
        ]

    def verify(self, selector, *keys):
        self.menu(selector)
        if keys:
            self.press(keys)
        self.firefox.driver.switch_to.frame(self.firefox.until(self.panels)[0])
        try:
            return self.firefox.finished(self.server), self.firefox.find(".claim").text
        finally:
            self.firefox.driver.switch_to.default_content()


@pytest.fixture(params=["chromium", "firefox"])
def reader(request, site, server):
    browser = request.getfixturevalue(request.param)
    if request.param == "chromium":
        return ChromiumReader(browser, server)
    return FirefoxReader(browser, site, server)


def read(report):
    claim = report["claim"]
    return claim["caption"], claim["posted"], claim["page_url"].split("/", 3)[3]


def days_ago(days):
    return str((datetime.now() - timedelta(days=days)).date())


def test_a_row_that_was_reused_gives_the_words_of_the_post_it_shows_now(reader):
    reader.visit(FEED)
    reader.run("load()")
    reader.run("(history.pushState(null, '', '/search'), show(2, 0), load())")
    report, shown = reader.verify(".r:last-child img")
    assert read(report) == ("Die Rakete steht in Florida.", days_ago(1), "n/0")
    assert "Die Rakete steht in Florida." in shown
    assert "Caption from the post." in shown


def test_a_picture_that_has_not_loaded_yet_has_its_posts_words(reader):
    reader.visit(FEED)
    report, _ = reader.verify(".r:last-child img")
    assert read(report) == ("Eine Rakete wartet in Texas.", days_ago(3), "n/1")


def test_a_lightbox_gives_the_words_of_the_post_it_was_opened_from(reader):
    reader.visit(FEED)
    reader.run("(show(0, 2), load())")
    reader.run("enlarge('three')")
    report, _ = reader.verify("#box img")
    assert read(report) == ("Der Start wurde wieder verschoben.", "2024-06-18", "n/2")


def test_a_lightbox_that_cannot_be_traced_asks_which_post_it_came_from(reader):
    reader.visit(FEED)
    reader.run("load()")
    reader.run("enlarge('another')")
    report, shown = reader.verify("#box img", "ArrowDown", "Enter")
    assert read(report) == ("Eine Rakete wartet in Texas.", days_ago(3), "n/1")
    assert "picked by you" in shown
    assert reader.run("box.open")


def test_nothing_is_checked_until_the_user_has_picked_the_words(reader, server):
    reader.visit(UNCLEAR)
    before = count_checks(server)
    reader.menu("#it")
    reader.press(["Escape"])
    report, _ = reader.verify("#it", "ArrowDown", "ArrowDown", "Enter")  # None of these.
    assert read(report) == ("", "2024-06-18", "n/1")
    assert count_checks(server) == before + 1


def test_a_post_that_is_cut_off_says_so_and_is_not_supported(reader):
    post = f"""<article data-testid="tweet"><div data-testid="tweetText">{TRUE}</div>{{}}
        <img id="it" src="/rocket.jpg" width="300"></article>""".format
    reader.visit(post('<button data-testid="tweet-text-show-more-link">Show more</button>'))
    report, shown = reader.verify("#it")
    assert (report["claim"]["caption"], report["claim"]["caption_cut"]) == (TRUE, True)
    assert "The post goes on past these words." in shown
    assert report["verdict"] == "unverified"
    reader.visit(post(""))
    assert reader.verify("#it")[0]["verdict"] == "supported"


def test_after_navigation_in_the_page_the_first_storys_date_is_not_used(chromium, server):
    page = chromium.visit(
        '<meta property="article:published_time" content="2020-02-03">'
        '<img id="it" src="/rocket.jpg" alt="A pad">'
    )
    assert finished(chromium.verify(page), server)["claim"]["posted"] == "2020-02-03"
    page.evaluate("history.pushState(null, '', '/another-story')")
    assert finished(chromium.verify(page), server)["claim"]["posted"] is None


def test_a_selection_left_on_a_post_that_has_scrolled_away_is_only_a_candidate(chromium, server):
    reader = ChromiumReader(chromium, server)
    reader.visit(f"<style>.r {{ height: 1500px }}</style>{FEED}")
    reader.run("load()")
    reader.page.locator(".w").first.select_text()
    report, _ = reader.verify(".r:last-child img", "Enter")
    assert report["claim"]["caption"] == "Eine Rakete wartet in Texas."
