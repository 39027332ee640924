import asyncio
import sys
from dataclasses import replace
from datetime import date

import pytest

from cutline import Checker, Evidence, Finding, Sends, Setting, Spent, Step
from cutline.plugins import calling
from cutline.testing import drawn_picture
from parts import plugin, runs, statuses
from support import wait_for


def source(*items, name="source", **extras):
    async def retrieve(query):
        for item in items:
            yield item

    return plugin("retriever", retrieve, name=name, **extras)


def objector(**changes):
    async def score(claim, evidence):
        for item in evidence:
            finding = Finding(
                stance="contradicts", text="It is Chennai.", evidence=(item.id,), quote="Chennai"
            )
            yield replace(finding, **changes)

    return plugin("scorer", score, name="objector")


async def test_a_slow_source_does_not_hold_back_a_fast_one(pipeline, claim, evidence):
    release = asyncio.Event()

    async def slow(query):
        await release.wait()
        yield Evidence(found_by="caption", title="Late")

    checker = pipeline(modules=plugin("retriever", slow, name="slow") | source(evidence) | objector())
    check = await checker.start(claim)

    early = await anext(report async for report in check if report.findings)
    assert (early.state, early.verdict, statuses(early)["slow"]) == ("running", "misleading", "running")
    release.set()
    report = await check.wait()
    assert [item.title for item in report.evidence] == [evidence.title, "Late"]
    assert set(statuses(report).values()) == {"ok"}


async def raises(query):
    raise KeyError("photos")
    yield


async def exits(query):
    sys.exit(3)
    yield


class Unspeakable(BaseException):
    def __str__(self):
        raise ValueError


async def raises_oddly(query):
    raise Unspeakable
    yield


async def hangs(query):
    await asyncio.Event().wait()
    yield


async def ignores_its_cancellation(query):
    with pytest.raises(asyncio.CancelledError):
        await asyncio.Event().wait()
    yield Evidence(found_by="caption", title="Too late")


async def cancels_itself(query):
    raise asyncio.CancelledError
    yield


async def yields_a_dict(query):
    yield {"url": "https://example.org"}


async def yields_a_bad_field(query):
    yield Evidence(found_by="caption", published="last spring")


async def returns_a_list(query):
    return []


@pytest.mark.parametrize(
    ("work", "status", "detail"),
    [
        (raises, "failed", "KeyError"),
        (raises_oddly, "failed", "Unspeakable"),
        (exits, "failed", "SystemExit"),
        (hangs, "timed-out", "0.2 seconds"),
        (ignores_its_cancellation, "timed-out", "0.2 seconds"),
        (cancels_itself, "failed", "cancelled"),
        (yields_a_dict, "failed", "dict"),
        (yields_a_bad_field, "failed", "Evidence.published"),
        (returns_a_list, "failed", "yields"),
    ],
)
async def test_a_faulty_plugin_is_named_and_harms_no_other(pipeline, claim, evidence, work, status, detail):
    modules = plugin("retriever", work, name="faulty") | source(evidence) | objector()

    report = await pipeline({"faulty": {"timeout": 0.2}}, modules=modules).check(claim)

    assert statuses(report) == {"faulty": status, "source": "ok", "objector": "ok"}
    assert detail in runs(report)["faulty"].detail
    assert (report.state, report.verdict, len(report.evidence)) == ("done", "misleading", 1)


async def test_a_plugin_cannot_take_anothers_name(pipeline, claim, evidence):
    copied = {"copy": objector(stance="neutral")["objector"]}

    report = await pipeline(modules=copied | source(evidence) | objector()).check(claim)

    assert statuses(report) == {"copy": "failed", "source": "ok", "objector": "ok"}
    assert report.verdict == "misleading"


async def test_a_finding_of_any_length_is_cut_to_the_limit(pipeline, claim, evidence):
    report = await pipeline(modules=source(evidence) | objector(text="No. " * 10**6)).check(claim)

    assert len(report.findings[0].text) == 20_000


async def test_a_source_without_end_is_cut_off(pipeline, claim):
    async def endless(query):
        for number in range(10**9):
            yield Evidence(found_by="caption", title=str(number))

    report = await pipeline(modules=plugin("retriever", endless, name="endless")).check(claim)

    assert (len(report.evidence), statuses(report)) == (100, {"endless": "ok"})


async def test_a_plugin_that_blocks_the_loop_is_logged_and_costs_others_no_time(
    pipeline, claim, caplog, monkeypatch
):
    monkeypatch.setattr(calling, "BLOCKING_SECONDS", 0.3)
    monkeypatch.setattr(calling, "WATCHED_SECONDS", 1.5)

    async def blocks(query):
        wait_for(lambda: "blocker has blocked the event loop, and still does" in caplog.text)
        yield Evidence(found_by="caption", title="Blocked")

    async def waits(query):
        for _ in range(5):
            await asyncio.sleep(0)
        yield Evidence(found_by="caption", title="Waited")

    modules = plugin("retriever", waits, name="patient") | plugin("retriever", blocks, name="blocker")
    report = await pipeline({"patient": {"timeout": 1}}, modules=modules).check(claim)

    assert "blocker blocked the event loop" in caplog.text
    assert statuses(report)["patient"] == "ok"


async def test_the_core_alone_decides_whether_it_is_the_same_picture(pipeline, claim, evidence):
    other = replace(evidence, picture=drawn_picture(1), url="https://news.example/other", same_image=True)
    unseen = Evidence(found_by="caption", title="No picture", same_image=True)

    report = await pipeline(modules=source(replace(evidence, same_image=False), other, unseen)).check(claim)

    assert {item.url: item.same_image for item in report.evidence} == {
        evidence.url: True,
        other.url: False,
        "": None,
    }


async def test_the_same_result_from_two_sources_is_listed_once(pipeline, claim, evidence):
    twin = replace(evidence, found_by="caption", credit="A. Lens")

    report = await pipeline(modules=source(twin, name="one") | source(evidence, name="two")).check(claim)

    assert [(item.found_by, item.credit) for item in report.evidence] == [("image", "A. Lens")]
    assert statuses(report) == {"one": "ok", "two": "ok"}


async def test_a_match_is_followed_up_and_gains_its_date(pipeline, claim, evidence):
    async def first_capture(query):
        yield replace(query.evidence, archived=date(2015, 12, 3))

    modules = source(evidence) | plugin("retriever", first_capture, name="captures", answers=("match",))
    report = await pipeline(modules=modules).check(claim)

    assert [(item.archived, item.same_image) for item in report.evidence] == [(date(2015, 12, 3), True)]


async def test_invented_quotations_citations_and_spans_are_removed(pipeline, claim, evidence):
    inventor = objector(quote="Never said", evidence=("e1", "e9"), caption_span=(5, 5000))

    report = await pipeline(modules=source(evidence) | inventor).check(claim)

    assert [(f.quote, f.evidence, f.caption_span) for f in report.findings] == [("", ("e1",), None)]


async def test_a_scorer_that_fails_halfway_moves_nothing(pipeline, claim, evidence):
    async def score(claim, evidence):
        yield Finding(stance="contradicts", text="No.", evidence=("e1",))
        raise RuntimeError("out of memory")

    report = await pipeline(modules=source(evidence) | plugin("scorer", score, name="half")).check(claim)

    assert (report.verdict, report.findings, statuses(report)["half"]) == ("unverified", (), "failed")


async def test_attention_orders_the_evidence(pipeline, claim):
    items = [Evidence(found_by="caption", title=title) for title in "abc"]
    weights = objector(stance="neutral", attention=(("e1", 0.1), ("e2", 0.2), ("e3", 0.7)))

    report = await pipeline(modules=weights).check(claim, items)

    assert [item.title for item in report.evidence] == ["c", "b", "a"]


async def test_a_reasoner_searches_through_the_retrievers_and_its_finds_are_scored(pipeline, claim, evidence):
    async def retrieve(query):
        if query.text == "where is it?":
            yield evidence

    async def reason(inquiry):
        found = await inquiry.search("where is it?")
        yield Step(title="Searched", text=found[0].id)
        yield Spent(calls=1)

    modules = plugin("retriever", retrieve, name="source") | plugin("reasoner", reason, name="thinker")
    report = await pipeline(modules=modules | objector()).check(claim)

    assert report.steps == (Step(title="Searched", text="e1", plugin="thinker"),)
    assert (report.verdict, runs(report)["thinker"].spent.calls) == ("misleading", 1)


async def test_cancelling_a_check_stops_its_plugins_and_gives_no_verdict(pipeline, claim, evidence):
    stopped = asyncio.Event()

    async def retrieve(query):
        yield evidence
        try:
            await asyncio.Event().wait()
        finally:
            stopped.set()

    checker = pipeline(modules=plugin("retriever", retrieve, name="source") | objector())
    check = await checker.start(claim)
    await anext(report async for report in check if report.findings)
    await check.cancel()

    await asyncio.wait_for(stopped.wait(), 30)
    report = await check.report()
    assert (report.state, report.verdict) == ("cancelled", "unverified")


@pytest.mark.parametrize(
    ("consent", "offline", "status"),
    [
        (None, False, "skipped"),
        ("text", False, "skipped"),
        ("picture", False, "empty"),
        (True, True, "skipped"),
    ],
)
async def test_nothing_is_sent_without_agreement_or_offline(tmp_path, claim, consent, offline, status):
    asked = []

    async def retrieve(query):
        asked.append(query)
        return
        yield

    modules = plugin("retriever", retrieve, name="lens", sends=Sends.PICTURE, answers=("claim", "address"))
    settings = {"lens": {"consent": consent}}
    async with Checker(
        home=tmp_path, plugins=[], modules=modules, settings=settings, offline=offline
    ) as checker:
        report = await (await checker.start(claim, addresses=["https://found.example/"])).wait()

    assert statuses(report) == {"lens": status}
    assert bool(asked) == (status != "skipped")


async def test_a_plugin_that_sends_nothing_has_nothing_fetched_for_it(pipeline, web, claim):
    web.reply("/photo.jpg", claim.picture.data)
    local = source(Evidence(found_by="caption", url=web.url("/page"), image_url=web.url("/photo.jpg")))

    report = await pipeline(modules=local).check(claim)

    assert (report.evidence[0].same_image, web.requests) == (None, [])


async def test_a_secret_in_an_error_stays_out_of_the_report_and_log(pipeline, claim, caplog):
    caplog.set_level("DEBUG", "cutline")
    secret = "s3cr" + "et/key"

    async def leaks(query):
        raise ValueError(f"bad key {secret}")
        yield

    modules = plugin("retriever", leaks, name="leaky", settings=[Setting("pin", "A pin.", "secret")])
    report = await pipeline({"leaky": {"pin": secret}}, modules=modules).check(claim)

    assert runs(report)["leaky"].detail == "ValueError: bad key [secret]"
    assert "bad key" in caplog.text
    assert secret not in caplog.text
