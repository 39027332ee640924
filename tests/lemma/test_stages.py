import base64
import io
import json
from dataclasses import replace
from datetime import date

import pytest
from PIL import Image

from cutline import Picture
from lemma.stand_in import Shelf, finding_of, findings_of, pages, refined, run_of


async def test_every_stage_runs_and_is_shown_in_order(checker, endpoint, claim, evidence):
    shelf = Shelf([evidence], pages(2))

    report = await checker(shelf).check(claim)

    assert [step.title for step in report.steps] == [
        "Initial inference",
        "Outside knowledge",
        "Search queries",
        "Text retrieval",
        "Image context",
        "Topic filter",
        "Evidence extraction",
        "Refined prediction",
    ]
    assert shelf.questions == ["fake news Valencia flood", "Where is the square?", "When did it flood?"]
    copy, *read = endpoint.asked("refined_prediction")[0].data["sources"].values()
    assert (copy["its_caption"], copy["picture"]) == (evidence.caption, "the same")
    assert [(page["title"], page["published"], page["segments"]) for page in read] == [
        ("Flood report 0", "2024-10-29", ["Rain fell on Valencia for 2 hours."]),
        ("Flood report 1", "2024-10-29", ["Rain fell on Valencia for 3 hours."]),
    ]
    spent = run_of(report).spent
    assert (spent.calls, spent.tokens, spent.dropped) == (7, 700, 0)
    assert len(report.evidence) == 3


async def test_the_fake_news_prefix_can_be_turned_off(checker, claim):
    shelf = Shelf()
    await checker(shelf, fake_news_prefix=False).check(claim)
    assert shelf.questions[0] == "Valencia flood"


async def test_nothing_is_searched_when_the_model_needs_nothing(checker, endpoint, claim):
    endpoint.answers["need_for_outside_knowledge"] = {"reason": "Plain.", "needs_outside_knowledge": False}
    endpoint.answers["query_generation"] = "not even JSON"
    shelf = Shelf(later=pages(2))

    report = await checker(shelf).check(claim)

    assert shelf.questions == []
    assert (finding_of(report).label, finding_of(report).basis) == ("true", "opinion")
    assert report.verdict == "unverified"


async def test_the_decision_to_search_sees_the_copies_and_a_no_still_reads_them(
    checker, endpoint, claim, evidence, models
):
    capture = replace(evidence, url="https://old.example/", title="", caption="", published=date(2014, 1, 1))
    endpoint.answers["need_for_outside_knowledge"] = lambda call: {
        "reason": "The copy settles it.",
        "needs_outside_knowledge": not call.data["found"],
    }
    endpoint.answers["refined_prediction"] = refined("misleading-content", (None, evidence.caption))
    shelf = Shelf([evidence, capture], pages(2))

    report = await checker(shelf).check(claim)

    shown = endpoint.asked("need_for_outside_knowledge")[0].data
    assert shown["posted"] == "2024-10-30"
    assert [(copy["picture"], copy["published"], copy.get("its_caption")) for copy in shown["found"]] == [
        ("the same", "2014-01-01", None),
        ("the same", "2015-12-02", evidence.caption),
    ]
    assert (shelf.questions, report.verdict) == ([], "misleading")
    assert not any("Chennai" in call.text for call in endpoint.asked("query_generation"))


@pytest.mark.parametrize(("first", "label"), [("real", "true"), ("fake", "false")])
async def test_unverified_falls_back_to_the_initial_inference(checker, endpoint, claim, first, label):
    endpoint.answers["initial_inference"] = {"explanation": "A hunch.", "label": first}

    report = await checker(Shelf(later=pages(1))).check(claim)

    finding = finding_of(report)
    assert (finding.label, finding.basis, finding.score > 0.5) == (label, "opinion", first == "fake")
    assert report.summary.startswith("In the AI model's opinion") and "a hunch" in report.summary
    assert report.verdict == "unverified"


async def test_only_pages_that_pass_the_filter_are_read(checker, endpoint, claim):
    endpoint.answers["topic_filter"] = lambda call: {
        name: result["title"].endswith(" 17") for name, result in call.data["results"].items()
    }

    await checker(Shelf(later=pages(20))).check(claim)

    assert sorted(len(call.data["results"]) for call in endpoint.asked("topic_filter")) == [8, 12]
    assert [call.data["page"]["title"] for call in endpoint.asked("evidence_extraction")] == [
        "Flood report 17"
    ]


async def test_evidence_that_the_check_already_has_is_read(checker, endpoint, claim):
    await checker(Shelf(first=pages(2))).check(claim)
    assert len(endpoint.asked("evidence_extraction")) == 2


@pytest.mark.parametrize(("method", "stage"), [("direct", "direct_prediction"), ("cot", "chain_of_thought")])
async def test_a_baseline_is_one_call_and_an_opinion(checker, endpoint, claim, method, stage):
    report = await checker(Shelf(later=pages(2)), method=method).check(claim)

    assert endpoint.stages == [stage]
    assert (finding_of(report).label, finding_of(report).basis) == ("false", "opinion")
    assert report.verdict == "unverified"


async def test_forced_retrieval_skips_the_decision(checker, endpoint, claim):
    await checker(always_retrieve=True).check(claim)
    assert endpoint.stages == ["initial_inference", "query_generation", "refined_prediction"]


async def test_without_an_initial_inference_unverified_stays_unverified(checker, endpoint, claim):
    report = await checker(initial_inference=False).check(claim)

    assert endpoint.stages == ["query_generation", "refined_prediction"]
    assert (finding_of(report).label, finding_of(report).stance) == ("unverified", "neutral")


async def test_without_image_context_no_copy_of_the_picture_is_shown(checker, endpoint, claim, evidence):
    await checker(Shelf([evidence], pages(1)), image_context=False).check(claim)

    assert len(endpoint.asked("refined_prediction")[0].data["sources"]) == 1
    assert not any("Chennai" in call.text for call in endpoint.calls)


async def test_the_archive_serves_a_local_model_offline(
    pipeline, endpoint, cli, claim, evidence, tmp_path, models
):
    (tmp_path / "flood.jpg").write_bytes(claim.picture.data)
    entry = {"image": "flood.jpg", "caption": evidence.caption, "published": "2015-12-02"}
    (tmp_path / "list.jsonl").write_text(json.dumps(entry))
    assert cli("archive", "add", tmp_path / "list.jsonl").returncode == 0
    endpoint.answers["refined_prediction"] = refined("misleading-content", (None, evidence.caption))
    lemma = {"base_url": endpoint.url, "model": "seer"}

    report = await pipeline({"archive": {"timeout": 600}, "lemma": lemma}, offline=True).check(claim)

    assert finding_of(report).quote == evidence.caption
    assert (report.verdict, report.category) == ("misleading", "miscaptioned")


async def test_explanations_are_asked_in_the_users_language_and_queries_in_english(checker, endpoint, claim):
    await checker().check(replace(claim, language="de-AT"))

    for stage in ("initial_inference", "need_for_outside_knowledge", "refined_prediction"):
        assert "in German" in endpoint.asked(stage)[0].text
    assert "in English" in endpoint.asked("query_generation")[0].text


@pytest.mark.parametrize("filler", ['The council said "no" again. ', "市议会再次开会讨论预算。"])
async def test_pictures_and_text_are_cut_to_fit_the_context(checker, endpoint, claim, filler):
    buffer = io.BytesIO()
    Image.new("RGB", (3000, 2000), "navy").save(buffer, "WEBP")
    needle = "Floodwater filled the market square in Valencia."
    long = [
        replace(page, title=filler * 40, text=f"{filler * 900} {needle} {filler * 900}") for page in pages(9)
    ]
    endpoint.answers["evidence_extraction"] = {"quotes": [needle]}
    big = replace(claim, picture=Picture(buffer.getvalue()))
    big = replace(big, caption=f"{claim.caption} {'Look! ' * 3000}")

    report = await checker().check(big, long)

    assert run_of(report).status == "ok"
    for call in endpoint.calls:
        picture = 1024 if call.picture else 0
        assert len(call.text.encode()) / 3.5 + picture + call.body["max_tokens"] < 4096
    assert [needle in call.text for call in endpoint.asked("evidence_extraction")] == [True] * 8
    assert needle in endpoint.asked("refined_prediction")[0].text
    sent = Image.open(io.BytesIO(base64.b64decode(endpoint.calls[0].picture.partition(",")[2])))
    assert (sent.format, sent.size) == ("JPEG", (672, 448))


async def test_a_reply_as_long_as_the_context_is_a_named_mistake(checker, endpoint, claim):
    report = await checker(reply_tokens=4096).check(claim)
    assert "raise context_tokens" in run_of(report).detail
    assert endpoint.calls == []


async def test_no_caption_means_no_call(checker, endpoint, claim):
    report = await checker().check(replace(claim, caption=""))
    assert (run_of(report).status, findings_of(report), endpoint.calls) == ("empty", [], [])


async def test_a_recorded_case_without_its_photo_is_judged_on_words(checker, endpoint, claim):
    report = await checker().check(replace(claim, picture=None), pages(1))

    assert finding_of(report).label == "true"
    assert not any(call.picture for call in endpoint.calls)
