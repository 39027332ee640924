"""Choosing a local model on the options page."""

import pytest
from playwright.sync_api import expect

from browser.harness import call, serious_problems
from cutline.testing.web import Web
from lemma.servers import list_as_ollama
from support import Server


@pytest.fixture(scope="module")
def ollama():
    stand_in = Web()
    yield stand_in
    stand_in.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory, models, ollama):
    env = {"CUTLINE_PLUGINS": "lemma", "CUTLINE_LEMMA_SETUP_PORTS": ollama.url().rpartition(":")[2]}
    with Server(tmp_path_factory.mktemp("server") / "home", env=env) as running:
        yield running


def test_a_model_is_looked_for_on_request_and_chosen_from_a_list(chromium, server, ollama):
    page = chromium.options()
    lemma = page.get_by_role("group", name="Your AI model")
    look = lemma.get_by_role("button", name="Look for Ollama or LM Studio")
    expect(look).to_be_visible()
    assert ollama.requests == []

    look.click()
    expect(lemma).to_contain_text("Neither Ollama nor LM Studio answers")
    list_as_ollama(ollama)
    look.click()
    expect(lemma.get_by_role("button", name="Use ")).to_have_count(2)
    assert serious_problems(page) == []
    lemma.get_by_role("button", name="Use qwen2.5vl:7b").click()

    expect(lemma.get_by_role("switch", name=f"to {ollama.url().removeprefix('http://')}")).not_to_be_checked()
    (plugin,) = call(server, "/plugins")
    assert (plugin["state"], plugin["settings"][1]["value"]) == ("needs-consent", "qwen2.5vl:7b")
