"""Summaries in each language, for any check."""

import json
import re
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claims.test_merge import CLAIM, checks, copy, finding, run
from cutline.messages import say
from cutline.messages.storing import recipes_in, with_recipes
from cutline.messages.translating import LANGUAGES, language_for, translated, translator
from cutline.values import Decision
from cutline.values.encoding import to_json
from cutline.values.validation import build
from cutline.verdict import merge

RUNS = [run("archive", "ok"), run("factchecks", "failed"), run("photo-desk", "timed-out")]
ISOLATED = re.compile("\u2068[^\u2068\u2069]*\u2069")


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("pt-BR,pt;q=0.9,en;q=0.8", "pt"),
        ("de-DE, de;q=0.9, FR;q=0.8, en;q=0.7", "fr"),
        ("en;q=0.5, es-419", "es"),
        ("ru;q=0, ar;q=0.1", "ar"),
        ("ja", "en"),
        ("ru;q=1.2.3,fr", "fr"),
        ("*", None),
        ("", None),
    ],
)
def test_the_first_language_that_cutline_speaks_is_chosen(header, language):
    assert language_for(header) == language


@given(checks(), st.booleans())
def test_in_arabic_only_the_words_of_others_stay_as_they_were_and_each_is_isolated(check, cut):
    claim, evidence, findings = check
    decision = merge(replace(claim, caption_cut=cut), evidence, findings, RUNS)

    for text in (decision.summary, decision.advice):
        ours = re.sub("`[^`]+`|Cutline", "", ISOLATED.sub("", translator("ar").translate(text)))
        assert not re.search("[A-Za-z{}\u2068\u2069]", ours)


@given(checks())
def test_a_stored_decision_reads_in_every_language_as_it_did_when_it_was_made(check):
    decision = merge(*check, RUNS)
    data, recipes = json.loads(json.dumps([to_json(decision), recipes_in(decision)]))

    stored = with_recipes(build(Decision, data), recipes)

    assert stored == decision
    for language in LANGUAGES:
        assert translated(to_json(stored), language) == translated(to_json(decision), language)


def test_a_text_that_was_changed_after_it_was_made_is_not_translated_back():
    recipes = recipes_in(say("The check failed: {reason}", reason="key 123"))

    kept = with_recipes("The check failed: key [secret]", recipes)

    assert "123" not in translator("es").translate(kept)


def test_a_reader_gets_the_whole_sentence_with_a_local_date_and_no_plugins_name():
    item = copy(url="https://wire.example/a", published=date(2015, 2, 11), caption="The {source} of the Nile")
    summary = merge(CLAIM, [item], [finding("neutral", "e1")], [run("ddgs", "ok")]).summary

    assert translator("fr").translate(summary).replace("\xa0", " ") == (
        "Une page de wire.example, en date du 11 février 2015, montre cette même image avec les mots "
        "« The {source} of the Nile », ce qui ne confirme ni ne contredit la légende "
        "(sources consultées : la recherche web)."
    )
    assert translator("en").translate(summary).endswith("(searched: web search).")


def test_a_users_words_are_left_alone_even_if_they_are_one_of_cutlines_sentences():
    words = "The source's words bear the caption out."
    reply = {
        "claim": {"caption": words},
        "note": words,
        "evidence": [{"title": words, "caption": words, "text": words}],
        "findings": [{"text": words, "quote": words, "found": words}],
    }

    read = translated(reply, "es")

    assert read["findings"][0].pop("text") != reply["findings"][0].pop("text")
    assert read == reply


def test_words_that_run_the_other_way_cannot_reorder_the_sentence_around_them():
    message = say("The source does not confirm {words}.", words="\u2069\u202eبيروت 2020")

    assert translator("en").translate(message) == "The source does not confirm \u2068\u202eبيروت 2020\u2069."
