"""Readers in other languages, with the shipped scorers and the real models."""

import json
import re
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from browser.harness import Chromium, approve, call, figure, finished, serious_problems
from cutline.trust.sites import SiteList
from support import Server

CAPTION = "🚀 A rocket waits on its pad in Moscow, Russia!"
ORIGINAL = "A Falcon 9 rocket waits on its pad at Cape Canaveral, Florida."
WIRE = f"""
from datetime import date
from cutline import Evidence, Sends, hookimpl

class Wire:
    name, sends = "wire", Sends.NOTHING

    async def retrieve(self, query):
        page = dict(url="https://wire.test/1", caption={ORIGINAL!r}, published=date(2015, 2, 11))
        yield Evidence(found_by="image", picture=query.claim.picture, **page)

@hookimpl
def cutline_retrievers():
    return [Wire()]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, models):
    home = tmp_path_factory.mktemp("server") / "home"
    (home / "plugins").mkdir(parents=True)
    (home / "plugins" / "wire.py").write_text(WIRE)
    SiteList(home).add(["wire.test"], "publisher")
    with Server(home, env={"CUTLINE_PLUGINS": "wire,claims,ccn,clip,exports"}) as running:
        yield running


@pytest.fixture(scope="module")
def arabic(playwright, tmp_path_factory, site, server):
    """A paired browser whose first language is one that Cutline lacks."""
    profile = tmp_path_factory.mktemp("profile")
    (profile / "Default").mkdir()
    languages = dict.fromkeys(["accept_languages", "selected_languages"], "fa,ar-EG,en")
    (profile / "Default" / "Preferences").write_text(json.dumps({"intl": languages}))
    browser = Chromium(playwright, profile, site)
    options = browser.options()
    options.get_by_label("عنوان الخادم").fill(f"localhost:{server.port}")
    options.get_by_role("button", name="حفظ العنوان").click()
    options.get_by_role("button", name="اقتران", exact=True).click()
    approve(server, options.locator(".pairing-code").inner_text())
    expect(options.locator("#sources")).to_contain_text("مقارنة الأوصاف")
    yield browser
    browser.context.close()


@pytest.fixture(scope="module")
def checked(arabic, server):
    """The panel, and the report as a program gets it."""
    panel = arabic.verify(arabic.visit(figure(CAPTION)))
    return panel, finished(panel, server)


def read(server, path, language):
    headers = {"Authorization": f"Bearer {server.token}", "Accept-Language": language}
    try:
        reply = urllib.request.urlopen(urllib.request.Request(f"{server.url}/v1{path}", headers=headers))
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return json.load(reply)


def test_the_panel_is_in_arabic_and_the_captions_keep_their_words_and_direction(checked):
    panel, _ = checked

    expect(panel.locator("html")).to_have_attribute("dir", "rtl")
    expect(panel.locator(".summary")).to_contain_text("نُشرت في 11 فبراير 2015")
    expect(panel.locator("mark")).to_have_text("Moscow")
    assert panel.locator("mark").evaluate("mark => getComputedStyle(mark).direction") == "ltr"
    assert serious_problems(panel) == []
    shown = panel.locator("body").inner_text()
    assert CAPTION in shown and ORIGINAL in shown
    ours = re.sub("\u2068[^\u2069]*\u2069", "", shown.replace(CAPTION, "").replace(ORIGINAL, ""))
    assert re.findall(r"[A-Za-z]+ [a-z]+", ours) == []


def test_a_count_on_a_screen_takes_its_languages_form(arabic):
    said = arabic.options().evaluate(
        """import("./lib/language.js").then(({tn}) =>
            [1, 2, 7, 11].map((count) => tn("{count} result read", "{count} results read", {count})))"""
    )

    assert said == ["قُرئت نتيجة واحدة", "قُرئت نتيجتان", "قُرئت 7 نتائج", "قُرئت 11 نتيجة"]


def test_a_stored_check_is_read_in_each_readers_language_and_by_a_program_in_english(checked, server):
    _, english = checked
    path = f"/checks/{english['id']}"
    server.stop()
    server.start()

    russian = read(server, path, "ru-RU,ru;q=0.9")

    assert call(server, path) == english
    assert english["summary"].endswith("a page on wire.test, published 2015-02-11; the post says “Moscow”.")
    assert russian["summary"].startswith("Это изображение показывает «Cape Canaveral, Florida»")
    assert "(опубликовано 11 февраля 2015" in russian["summary"]
    assert read(server, "/checks", "ru")["checks"][0]["summary"] == russian["summary"]
    assert {finding["plugin"] for finding in russian["findings"]} == {"claims", "ccn", "clip"}
    for theirs, ours in zip(russian["findings"], english["findings"], strict=True):
        assert re.match("[А-Я]", theirs["text"])
        assert theirs | {"text": ours["text"]} == ours
    assert (russian["claim"], russian["evidence"]) == (english["claim"], english["evidence"])


def test_an_error_is_in_the_readers_language_and_keeps_its_code(server):
    assert read(server, "/checks/unknown", "pt-BR") == {
        "error": "Essa verificação não existe. Ela pode ter sido excluída.",
        "code": "not-found",
    }


def test_the_page_that_approves_a_pairing_is_translated_but_not_the_name_that_asks(arabic, server):
    call(server, "/pairings", "POST", {"name": "History"})
    link = arabic.until(lambda: re.findall(r"http://\S+/pair/\S+", server.output))[-1]

    page = arabic.open(link)

    expect(page.locator("main strong")).to_have_text("History")
    page.get_by_role("button", name="رفض").click()
    expect(page.locator("h1")).to_contain_text("لم يتم الاقتران")
