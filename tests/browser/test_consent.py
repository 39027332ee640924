"""The consent screen with the shipped sources, and the links to reverse searches."""

import pytest
from playwright.sync_api import expect

from browser.harness import TRUE, call, figure, finished, serious_problems
from support import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory, models):
    home = tmp_path_factory.mktemp("server") / "home"
    with Server(home, env={"CUTLINE_PLUGINS": "ddgs,searxng,wayback,lemma,address"}) as running:
        yield running


def test_consent_names_its_destination_and_details_of_the_picture_are_asked_apart(chromium, server):
    def listed():
        return next(plugin for plugin in call(server, "/plugins") if plugin["name"] == "searxng")

    call(server, "/plugins/searxng", "PATCH", {"url": "one.test"})
    call(server, "/plugins/lemma", "PATCH", {"base_url": "localhost:11434/v1", "model": "seer"})
    page = chromium.options()
    searxng, lemma = (page.get_by_role("group", name=name) for name in ("SearXNG", "Your AI model"))
    expect(lemma.get_by_role("switch", name="to localhost:11434")).not_to_be_checked()
    expect(lemma).to_contain_text("could pass them on")

    searxng.get_by_role("switch", name="your captions to one.test").check()
    details = searxng.get_by_role("switch", name="read from the picture")
    expect(details).not_to_be_checked()
    with page.expect_response("**/plugins/searxng"):
        details.check()
    assert (listed()["state"], listed()["picture_details"]) == ("ready", True)
    assert serious_problems(page) == []

    searxng.get_by_label("URL").fill("two.test")
    searxng.get_by_role("button", name="Save").click()
    expect(searxng.get_by_role("switch", name="your captions to two.test")).not_to_be_checked()
    expect(searxng.get_by_role("switch")).to_have_count(1)
    assert (listed()["state"], listed()["picture_details"]) == ("needs-consent", False)


@pytest.mark.parametrize(("query", "linked"), [("", True), ("?token=sesame", False)])
def test_a_reverse_search_is_linked_only_with_an_address_that_is_safe(chromium, server, query, linked):
    panel = chromium.verify(chromium.visit(figure(TRUE, f'<img id="it" src="/rocket.jpg{query}" alt="">')))

    assert finished(panel, server)["claim"]["image_url"].endswith(f"rocket.jpg{query}")
    links = [link.get_attribute("href") for link in panel.locator(".engines a").all()]
    assert ["rocket.jpg" in link for link in links] == [linked] * 4
