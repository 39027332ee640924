"""What a reasoner may and may not decide in the merge."""

from dataclasses import replace

import pytest
from hypothesis import given

from claims.merging import CAPTION, CLAIM, EARLY, LATE, OTHER_WORDS, checks, copy, finding, many, outcome, run
from cutline import Review
from cutline.verdict import merge


@pytest.mark.parametrize(
    ("quote", "verdict"), [("over Beirut's", "misleading"), ("", "unverified"), ("Kyiv", "unverified")]
)
def test_a_reasoner_counts_only_with_a_real_quotation(quote, verdict):
    assert (
        merge(CLAIM, [copy()], [finding("contradicts", "e1", basis="reasoning", quote=quote)]).verdict
        == verdict
    )


def reasoner(stance, *evidence, **fields):
    return finding(stance, *evidence, **{"basis": "reasoning", "quote": "over Beirut's", **fields})


RATED = {"source": "fact-check", "review": Review(claim=CAPTION, rating="False")}


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({}, "misleading"),
        ({"same_image": None}, "misleading"),
        ({"same_image": False}, "unverified"),
        ({"same_image": None, "found_by": "caption"}, "unverified"),
        ({"same_image": False, **RATED}, "misleading"),
        ({"same_image": False, **RATED, "review": Review(claim=CAPTION, rating="True")}, "unverified"),
        ({"source": "social", "published": EARLY}, "unverified"),
    ],
)
def test_a_reasoner_convicts_alone_on_a_copy_or_a_fact_check(fields, verdict):
    others = [finding("neutral", "e1"), finding("supports", "e1", basis="model")]

    for findings in ([], others):
        assert merge(CLAIM, [copy(**fields)], [*findings, reasoner("contradicts", "e1")]).verdict == verdict


@pytest.mark.parametrize("fields", [{}, {"caption": f"{CAPTION} {OTHER_WORDS}", "published": LATE}])
@pytest.mark.parametrize("read", ["e1", "e2"])
def test_a_reasoner_does_not_convict_on_words_that_the_reader_finds_to_agree(fields, read):
    twins, claim = [copy("e1", **fields), copy("e2", **fields)], replace(CLAIM, posted=EARLY)

    assert (
        merge(claim, twins, [finding("supports", read), reasoner("contradicts", "e1")]).verdict
        == "unverified"
    )


@pytest.mark.parametrize("basis", ["comparison", "model"])
def test_a_reasoners_true_withdraws_an_accusation_if_it_quotes_the_source(basis):
    accusation = finding("contradicts", "e1", basis=basis, score=0.97)

    decision = merge(CLAIM, [copy()], [accusation, reasoner("supports", "e1", text="It is a throwback.")])

    assert outcome(decision) == ("unverified", None, 0.5)
    assert decision.summary.endswith("the AI model finds the post true: it is a throwback.")
    for idle in (reasoner("supports", "e1", quote="invented"), reasoner("supports", "e1", basis="opinion")):
        assert merge(CLAIM, [copy()], [accusation, idle]).verdict == "misleading"


@pytest.mark.parametrize(
    ("quoted", "read", "verdict"),
    [
        ({"published": LATE}, ("e2",), "misleading"),
        ({"published": LATE}, ("e2", "e1"), "unverified"),
        ({"published": EARLY}, ("e2",), "unverified"),
        ({"source": "social"}, ("e2", "e1"), "misleading"),
        ({"same_image": False}, ("e2",), "misleading"),
    ],
)
def test_an_accusation_stands_on_a_weightier_source_that_the_reasoner_did_not_read(quoted, read, verdict):
    evidence = [copy("e1", caption="A fire in Tianjin.", published=EARLY), copy("e2", **quoted)]

    assert (
        merge(CLAIM, evidence, [finding("contradicts", "e1"), reasoner("supports", *read)]).verdict == verdict
    )


def test_a_reasoner_overrules_no_rating_and_no_signed_declaration():
    evidence = [copy("e1", **RATED, published=LATE), copy("e2", source="credentials", published=EARLY)]
    false, true = (finding(stance, "e1", basis="rating") for stance in ("contradicts", "supports"))
    declared = finding("contradicts", "e2", category="manipulated")

    assert merge(CLAIM, evidence, [false, reasoner("supports", "e2", "e1")]).verdict == "misleading"
    assert merge(CLAIM, evidence, [declared, reasoner("supports", "e2", "e1")]).category == "manipulated"
    assert merge(CLAIM, evidence, [true, reasoner("contradicts", "e2")]).verdict == "supported"
    assert (
        merge(CLAIM, evidence, [false, reasoner("contradicts", "e1", category="satire")]).category != "satire"
    )


def test_a_reasoner_names_the_category_that_the_reader_cannot():
    findings = [
        finding("contradicts", "e1", aspect="where"),
        reasoner("contradicts", "e1", category="satire"),
    ]

    assert merge(CLAIM, [copy()], findings).category == "satire"


@many
@given(checks())
def test_a_reasoner_never_brings_about_support_nor_turns_it_into_an_accusation(check):
    claim, evidence, findings = check
    read = [f for f in findings if f.basis not in ("reasoning", "model")]
    swayed = [replace(f, basis="reasoning", quote="Beirut") for f in findings]

    before, after = (merge(claim, evidence, said).verdict for said in (read, read + swayed))

    assert after in (before, "unverified") or (before, after) == ("unverified", "misleading")


def test_an_opinion_is_the_first_thing_said_only_where_nothing_else_is_known():
    opinion = finding("contradicts", basis="opinion", text="The signs are in Chinese.")

    assert merge(CLAIM, [], [opinion], [run("archive", "empty")]).summary.startswith(
        "In the AI model's opinion, which no source establishes, the post looks misleading (the signs are in "
        "Chinese); no copy of this picture was found"
    )
    assert "opinion" not in merge(CLAIM, [copy()], [opinion]).summary
