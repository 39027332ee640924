"""The rules of docs/verdicts.md, by example and as properties."""

from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claims.merging import CAPTION, CLAIM, EARLY, LATE, checks, copy, finding, many, outcome, run
from cutline import Review
from cutline.verdict import merge


@many
@given(checks(), st.randoms(use_true_random=False))
def test_order_does_not_matter(check, chance):
    claim, evidence, findings = check
    runs = [run("a", "failed"), run("b", "empty"), run("c", "ok")]
    shuffled = (chance.sample(items, len(items)) for items in (evidence, findings, runs))

    assert merge(claim, *shuffled) == merge(claim, evidence, findings, runs)


@many
@given(checks())
def test_duplicates_add_nothing(check):
    claim, evidence, findings = check
    twins = [replace(item, id=item.id + "'") for item in evidence]
    echoes = [replace(f, evidence=tuple(key + "'" for key in f.evidence), plugin="echo") for f in findings]

    assert merge(claim, evidence + twins, findings * 2 + echoes) == merge(claim, evidence, findings)


@many
@given(checks(), st.sampled_from(["empty", "failed", "timed-out", "skipped"]))
def test_a_source_that_is_empty_or_failed_moves_nothing(check, status):
    assert outcome(merge(*check, [run("wire", status)])) == outcome(merge(*check, []))


@many
@given(checks())
def test_with_no_evidence_the_verdict_is_unverified(check):
    claim, _, findings = check

    assert merge(claim, [], findings).verdict == "unverified"


@many
@given(checks())
def test_fit_and_opinion_never_change_a_verdict(check):
    claim, evidence, findings = check
    deciding = [f for f in findings if f.basis not in ("fit", "opinion")]

    assert merge(claim, evidence, findings).verdict == merge(claim, evidence, deciding).verdict


@many
@given(checks())
def test_a_verdict_always_has_its_grounds(check):
    _, evidence, findings = check
    decision = merge(*check)

    def cited(stance):
        return [(f, e) for f in findings for e in evidence if f.stance == stance and e.id in f.evidence]

    assert 0 <= decision.score <= 1
    assert decision.summary[0].isupper()
    assert (decision.category is not None) == (decision.verdict == "misleading")
    if decision.verdict == "supported":
        assert decision.score < 0.5
        assert any(e.independent and e.same_image for _, e in cited("supports"))
    if decision.verdict == "misleading":
        assert decision.score > 0.5
        assert any(e.independent for _, e in cited("contradicts"))
    if decision.category in ("manipulated", "satire"):
        assert any(
            f.basis == "reasoning" or e.source in ("fact-check", "credentials")
            for f, e in cited("contradicts")
        )


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"source": "archive"}, "supported"),
        ({"source": "credentials"}, "supported"),
        ({"source": "publisher"}, "supported"),
        ({"source": "social"}, "unverified"),
        ({"source": "this-page"}, "unverified"),
        ({"source": "metadata"}, "unverified"),
        ({"same_image": False}, "unverified"),
        ({"same_image": None, "found_by": "caption"}, "unverified"),
        ({"caption": CAPTION, "published": LATE}, "unverified"),
        ({"caption": CAPTION.upper() + " #breaking", "published": LATE}, "unverified"),
        ({"caption": "", "title": CAPTION, "same_image": None}, "unverified"),
        ({"caption": CAPTION, "published": EARLY}, "supported"),
        ({"caption": CAPTION, "published": LATE, "archived": EARLY}, "supported"),
        ({"caption": CAPTION, "published": date(2020, 8, 5)}, "supported"),
        ({"caption": "", "title": CAPTION, "published": date(2020, 8, 5)}, "unverified"),
        ({"caption": CAPTION, "published": LATE, "source": "archive"}, "unverified"),
        ({"caption": CAPTION, "source": "archive"}, "supported"),
        ({"caption": CAPTION}, "unverified"),
        ({"same_image": None, "published": EARLY}, "unverified"),
        ({"source": "unlisted"}, "unverified"),
        ({"source": "unlisted", "taken": EARLY}, "unverified"),
        ({"source": "unlisted", "published": LATE}, "unverified"),
        ({"source": "unlisted", "published": date(2020, 8, 5)}, "unverified"),
        ({"source": "unlisted", "archived": EARLY}, "supported"),
        ({"source": "unlisted", "published": EARLY, "caption": CAPTION}, "supported"),
        ({"published": LATE}, "supported"),
    ],
)
def test_only_an_independent_copy_of_the_picture_supports(fields, verdict):
    claim = replace(CLAIM, posted=date(2020, 8, 5))

    assert merge(claim, [copy(**fields)], [finding("supports", "e1")]).verdict == verdict


@pytest.mark.parametrize("dated", ["published", "archived"])
def test_a_publisher_that_repeats_an_earlier_post_supports_nothing(dated):
    post, page = (
        copy("e1", source="social", caption=CAPTION, **{dated: EARLY}),
        copy("e2", caption=CAPTION, published=LATE),
    )

    claim = replace(CLAIM, posted=date(2025, 1, 1))

    assert merge(claim, [page], [finding("supports", "e2")]).verdict == "supported"
    assert merge(claim, [post, page], [finding("supports", "e2")]).verdict == "unverified"


@pytest.mark.parametrize(
    ("agreeing", "opposing", "verdict"),
    [
        ({"published": EARLY}, {"published": LATE}, "supported"),
        ({"published": LATE}, {"published": EARLY}, "misleading"),
        ({"source": "archive"}, {}, "supported"),
        ({}, {"source": "archive"}, "misleading"),
        ({}, {}, "unverified"),
        ({"source": "archive", "published": LATE}, {"published": EARLY}, "unverified"),
        ({"published": LATE}, {"source": "social", "published": EARLY}, "unverified"),
        ({}, {"source": "social", "published": EARLY}, "unverified"),
        ({}, {"source": "metadata", "taken": EARLY}, "supported"),
        # A source that cannot support a caption can still stand in the way of an accusation.
        ({"source": "unlisted"}, {"source": "unlisted"}, "unverified"),
        ({"caption": CAPTION, "published": EARLY}, {"source": "unlisted", "published": LATE}, "unverified"),
        (
            {"source": "unlisted", "caption": CAPTION},
            {"source": "unlisted", "published": EARLY},
            "misleading",
        ),
        ({}, {"same_image": None}, "supported"),
        ({}, {"source": "this-page"}, "supported"),
    ],
)
def test_the_earlier_or_more_trusted_source_prevails(agreeing, opposing, verdict):
    evidence = [copy("e1", **agreeing), copy("e2", **opposing)]

    decision = merge(CLAIM, evidence, [finding("supports", "e1"), finding("contradicts", "e2")])

    assert decision.verdict == verdict
    assert decision.summary.startswith("Sources disagree") == (verdict == "unverified")


DECIDING = ["comparison", "rating", "reasoning", "model"]


@pytest.mark.parametrize("basis", DECIDING)
@pytest.mark.parametrize(
    ("stance", "fields"),
    [
        ("supports", {"same_image": None, "source": "archive"}),
        ("supports", {"same_image": None, "source": "fact-check"}),
        ("supports", {"caption": CAPTION}),
        ("supports", {"caption": CAPTION, "published": EARLY}),
        ("supports", {"source": "unlisted", "published": EARLY}),
        ("contradicts", {"source": "social", "published": EARLY}),
        ("contradicts", {"source": "metadata", "taken": EARLY}),
        (
            "contradicts",
            {"source": "unlisted", "caption": "", "review": Review(claim=CAPTION, rating="False")},
        ),
    ],
)
def test_the_rules_hold_for_every_kind_of_finding(stance, fields, basis):
    said = finding(stance, "e1", basis=basis, quote="Beirut", aspect="when")

    assert merge(CLAIM, [copy(**fields)], [said]).verdict == "unverified"


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"published": EARLY}, "misleading"),
        ({"archived": EARLY}, "misleading"),
        ({"published": LATE}, "unverified"),
        ({"taken": EARLY}, "unverified"),
        ({"published": EARLY, "same_image": None}, "unverified"),
    ],
)
def test_a_social_post_convicts_only_by_the_date_of_an_earlier_compared_copy(fields, verdict):
    claim, too_old = replace(CLAIM, posted=date(2020, 8, 5)), finding("contradicts", "e1", aspect="when")

    assert merge(claim, [copy(source="social", **fields)], [too_old]).verdict == verdict


def test_a_model_does_not_convict_on_a_post_by_also_citing_a_page():
    evidence = [copy("e1", source="social"), copy("e2", same_image=None)]

    assert merge(CLAIM, evidence, [finding("contradicts", "e1", "e2", basis="model")]).verdict == "unverified"


def test_a_page_that_repeats_the_caption_later_does_not_shield_it():
    evidence = [copy("e1", caption=CAPTION, published=LATE), copy("e2", source="unlisted", published=EARLY)]
    findings = [finding("supports", "e1"), finding("contradicts", "e2")]

    assert merge(replace(CLAIM, posted=date(2020, 8, 5)), evidence, findings).verdict == "misleading"


def test_the_page_being_checked_gives_the_post_its_date():
    page = copy("e2", source="this-page", caption=CAPTION, published=LATE)
    evidence = [copy(source="unlisted", published=EARLY), page]

    assert merge(CLAIM, evidence, [finding("supports", "e1")]).verdict == "supported"


def test_the_model_decides_on_search_results_and_yields_to_the_pictures_own_record():
    model = finding("contradicts", "e1", basis="model", score=0.83)
    read = finding("neutral", "e1")

    assert outcome(merge(CLAIM, [copy(same_image=None)], [model, read])) == (
        "misleading",
        "out-of-context",
        0.83,
    )
    assert merge(CLAIM, [copy()], [model]).verdict == "misleading"
    assert outcome(merge(CLAIM, [copy()], [model, read])) == ("unverified", None, 0.83)
    assert merge(CLAIM, [copy()], [model, finding("supports", "e1")]).verdict == "supported"


def test_one_page_on_both_sides_is_not_called_two_sources():
    evidence = [copy(id, url="https://wire.example/a") for id in ("e1", "e2")]

    decision = merge(CLAIM, evidence, [finding("supports", "e1"), finding("contradicts", "e2")])

    assert (
        decision.summary == "What a page on wire.example says can be read both for and against the caption."
    )


def test_an_open_case_has_the_readers_score_and_never_one_that_rests_on_a_social_post():
    model = finding("neutral", "e1", basis="model", score=0.99)

    assert merge(CLAIM, [copy()], [model, finding("neutral", "e1", score=0.7)]).score == 0.7
    assert merge(CLAIM, [copy(source="social")], [model]).score == 0.5


def test_an_empty_caption_is_never_judged():
    decision = merge(replace(CLAIM, caption=" "), [copy(published=EARLY)], [finding("contradicts", "e1")])

    assert decision.verdict == "unverified"
    assert "earliest copy found" in decision.summary


@many
@given(checks())
def test_a_caption_that_is_cut_off_is_never_supported_and_the_report_says_why(check):
    claim, evidence, findings = check
    whole, cut = merge(claim, evidence, findings), merge(replace(claim, caption_cut=True), evidence, findings)

    assert cut.verdict == ("unverified" if whole.verdict == "supported" else whole.verdict)
    assert cut.summary.endswith("the post is cut off, so only its beginning was checked.")
    assert cut.advice.startswith("Open the whole post")
