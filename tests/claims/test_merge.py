"""The rules of docs/verdicts.md, by example and as properties."""

from dataclasses import replace
from datetime import date
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline import Claim, Evidence, Finding, PluginRun, Review
from cutline.values import Basis, Category, Source, Stance
from cutline.verdict import merge

CAPTION = "Smoke rises over the port of Beirut after an explosion in a warehouse."
OTHER_WORDS = "A blast sends a cloud over Beirut's harbour."
CLAIM = Claim(picture=None, caption=CAPTION)
EARLY, LATE = date(2015, 2, 11), date(2024, 5, 2)


def copy(id="e1", **fields):
    return Evidence(**{"id": id, "found_by": "image", "same_image": True, "caption": OTHER_WORDS, **fields})


def finding(stance, *evidence, **fields):
    return Finding(**{"stance": stance, "text": "The source says so.", "evidence": evidence, **fields})


def run(name, status):
    return PluginRun(name=name, kind="retriever", status=status)


@st.composite
def checks(draw):
    evidence = [
        copy(
            f"e{number}",
            url=draw(st.sampled_from(["", "https://a.example/1", "https://b.example/2", "http://[bad"])),
            found_by=draw(st.sampled_from(["image", "image", "caption"])),
            same_image=draw(st.sampled_from([True, True, None, False])),
            source=draw(st.sampled_from(get_args(Source))),
            caption=draw(st.sampled_from([CAPTION, OTHER_WORDS, ""])),
            published=draw(st.sampled_from([None, EARLY, LATE])),
        )
        for number in range(draw(st.integers(0, 4)))
    ]
    ids = [item.id for item in evidence] + ["missing"]
    findings = st.builds(
        Finding,
        stance=st.sampled_from(get_args(Stance)),
        text=st.sampled_from(["The source differs.", "It fits.", ""]),
        evidence=st.lists(st.sampled_from(ids), max_size=2).map(tuple),
        quote=st.sampled_from(["", "Beirut", "invented"]),
        score=st.sampled_from([None, 0.02, 0.5, 0.97, 7.0, float("nan")]),
        basis=st.sampled_from(["comparison", *get_args(Basis)]),
        category=st.sampled_from([None, *get_args(Category)]),
    )
    claim = replace(CLAIM, posted=draw(st.sampled_from([None, date(2020, 8, 5)])))
    return claim, evidence, draw(st.lists(findings, max_size=6))


many = settings(max_examples=300)


def outcome(decision):
    return decision.verdict, decision.category, decision.score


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


def test_an_open_case_has_the_readers_score_and_never_one_that_rests_on_a_social_post():
    model = finding("neutral", "e1", basis="model", score=0.99)

    assert merge(CLAIM, [copy()], [model, finding("neutral", "e1", score=0.7)]).score == 0.7
    assert merge(CLAIM, [copy(source="social")], [model]).score == 0.5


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
