"""The one sentence that the merge gives with a verdict."""

from dataclasses import replace

import pytest

from claims.merging import CLAIM, EARLY, LATE, copy, finding, run
from cutline.verdict import merge


def test_the_summary_gives_the_answer_and_the_pictures_age_first():
    claim = replace(CLAIM, caption="Two children in Nepal", posted=LATE)
    item = copy(url="https://wire.example/a", published=EARLY, caption="Two children in Ha Giang, Vietnam")
    conflict = finding("contradicts", "e1", aspect="where", found="Ha Giang, Vietnam", caption_span=(16, 21))

    assert merge(claim, [item], [conflict]).summary == (
        "This picture was published 2015-02-11 and shows “Ha Giang, Vietnam”, according to a page on "
        "wire.example; the post says “Nepal”."
    )
    for findings in ([], [finding("supports", "e1")]):
        assert merge(claim, [item], findings).summary.startswith("This picture was published 2015-02-11; ")
    assert item.caption in merge(claim, [item], []).summary


def test_the_summary_names_the_source_its_date_and_the_reason():
    item = copy(url="https://www.wire.example/a", published=EARLY)
    conflict = finding("contradicts", "e1", text="The source says Beirut, not Kyiv.", aspect="where")

    decision = merge(CLAIM, [item], [conflict])

    assert decision.category == "miscaptioned"
    assert decision.summary == (
        "A page on wire.example, published 2015-02-11, contradicts the caption: "
        "the source says Beirut, not Kyiv."
    )


def test_the_summary_gives_a_date_once():
    text = "The picture was published 2015-02-11, not in 2024."
    conflict = finding("contradicts", "e1", text=text, aspect="when", found="published 2015-02-11")

    assert merge(CLAIM, [copy(published=EARLY)], [conflict]).summary.count("2015-02-11") == 1


@pytest.mark.parametrize(("same", "words"), [(None, "could not be compared"), (False, "another picture")])
def test_the_advice_says_when_the_source_is_not_known_to_show_the_picture(same, words):
    assert words in merge(CLAIM, [copy(same_image=same)], [finding("contradicts", "e1")]).advice


def test_an_unverified_summary_says_what_was_searched_and_what_failed():
    runs = [
        run("archive", "empty"),
        run("ddgs", "failed"),
        run("wayback", "timed-out"),
        run("serpapi", "skipped"),
    ]
    caution = finding("neutral", basis="fit", label="caution", text="The caption fits poorly.", score=0.7)

    decision = merge(CLAIM, [], [caution], runs)

    assert "searched: archive)" in decision.summary
    assert decision.summary.endswith("ddgs failed and wayback timed out.")
    assert decision.advice.startswith("The caption fits poorly.")
    assert decision.score == 0.7
