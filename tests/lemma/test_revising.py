"""After the user changes the evidence or the caption, the reasoner runs once more."""

import asyncio
import threading
from collections import Counter
from dataclasses import replace

import pytest

from cutline.home.history import History
from lemma.stand_in import STAGES, Shelf, finding_of, never, pages, refined, run_of
from parts import plugin, statuses
from support import wait_for

pytestmark = pytest.mark.usefixtures("models")

HANDED_IN = "https://found.example/page"


def convicts_on_chennai(call):
    sources = call.data["sources"].items()
    cited = [
        (name, entry["its_caption"]) for name, entry in sources if "Chennai" in entry.get("its_caption", "")
    ]
    return refined("misleading-content" if cited else "unverified", *cited[:2])(call)


@pytest.fixture
def copies(evidence):
    other = replace(
        evidence, url="https://wire.example/1", caption="A square in Chennai is under water in 2015."
    )
    return [replace(item, text="Shops were closed. It rained.") for item in (evidence, other)]


@pytest.fixture
def make(pipeline, endpoint, evidence):
    async def read(query):
        yield replace(evidence, url=query.text)

    def checker(shelf, **settings):
        endpoint.answers["refined_prediction"] = convicts_on_chennai
        lemma = {"base_url": endpoint.url, "model": "seer", "max_seconds": 600, **settings}
        modules = {"shelf": shelf} | plugin("retriever", read, name="reader", answers=("address",))
        return pipeline({"lemma": lemma}, modules=modules)

    return checker


async def finished(checker, claim):
    check = await checker.start(claim)
    return check, await check.wait()


async def test_rejecting_one_cited_source_leaves_the_other_and_asks_only_what_changed(
    make, endpoint, claim, copies
):
    shelf = Shelf(copies, pages(3))
    check, before = await finished(make(shelf), claim)
    quoted, other = finding_of(before).evidence
    endpoint.calls.clear()

    await check.reject(quoted)
    after = await check.wait()

    assert (after.verdict, finding_of(after).evidence) == ("misleading", (other,))
    assert endpoint.stages == ["need_for_outside_knowledge", "refined_prediction"]
    assert len(shelf.questions) == 3 and [step.title for step in after.steps] == [
        s.title for s in before.steps
    ]
    await check.reject(other)
    assert (await check.wait()).verdict == "unverified"
    endpoint.calls.clear()
    for name in (quoted, other):
        await check.reject(name, False)
    assert (finding_of(await check.wait()), endpoint.stages.count("initial_inference")) == (
        finding_of(before),
        0,
    )


async def test_a_page_that_is_handed_in_reaches_the_reasoner_even_in_a_later_program(make, endpoint, claim):
    first = make(Shelf())
    check, before = await finished(first, claim)
    await first.close()
    endpoint.calls.clear()

    shelf = Shelf()
    check = await make(shelf).open(check.id)
    await check.add_address(HANDED_IN)
    after = await check.wait()

    assert (before.verdict, after.verdict, shelf.questions) == ("unverified", "misleading", [])
    assert endpoint.stages == ["need_for_outside_knowledge", "refined_prediction"]


async def test_rejecting_the_only_copy_leads_to_the_search_that_was_not_needed(make, endpoint, claim, copies):
    endpoint.answers["need_for_outside_knowledge"] = lambda call: {
        "reason": "So.",
        "needs_outside_knowledge": not call.data["found"],
    }
    shelf = Shelf(copies[:1], copies[:1])
    check, _ = await finished(make(shelf), claim)
    assert shelf.questions == []

    await check.reject("e1")
    report = await check.wait()

    assert (report.verdict, report.evidence, len(shelf.questions)) == ("unverified", (), 3)
    assert run_of(report).questions == tuple(shelf.questions) and statuses(report)["shelf"] == "ok"


async def test_changes_in_quick_succession_are_reasoned_about_once_however_slow_the_disk(
    make, endpoint, claim, copies, monkeypatch
):
    check, _ = await finished(make(Shelf(copies)), claim)
    endpoint.calls.clear()
    endpoint.answers["need_for_outside_knowledge"] = never
    await check.reject("e1")
    await asyncio.to_thread(wait_for, lambda: endpoint.calls)
    endpoint.answers["need_for_outside_knowledge"] = STAGES["need_for_outside_knowledge"]
    written, save = threading.Event(), History.save
    monkeypatch.setattr(History, "save", lambda *asked: written.wait(120) and save(*asked))

    changes = asyncio.gather(check.reject("e2"), check.add_address(HANDED_IN))
    await asyncio.to_thread(wait_for, lambda: endpoint.asked("refined_prediction"))
    written.set()
    await changes
    report = await check.wait()

    assert Counter(endpoint.stages)["refined_prediction"] == 1
    assert (finding_of(report).evidence, report.verdict) == (("e3",), "misleading")


async def test_a_revision_that_is_cancelled_keeps_the_finding_whose_quotation_stands(
    make, endpoint, claim, copies
):
    check, before = await finished(make(Shelf(copies)), claim)
    quoted, other = finding_of(before).evidence
    endpoint.answers["refined_prediction"] = never
    await check.reject(other)
    await asyncio.to_thread(wait_for, lambda: len(endpoint.asked("refined_prediction")) == 2)

    await check.cancel()
    report = await check.wait()

    assert (report.verdict, finding_of(report).evidence, report.steps) == (
        "misleading",
        (quoted,),
        before.steps,
    )


async def test_a_new_caption_keeps_what_was_handed_in_and_what_was_rejected(make, endpoint, claim, copies):
    check, _ = await finished(make(Shelf(copies[1:])), claim)
    await check.reject("e1")
    await check.add_address(HANDED_IN)
    await check.wait()
    endpoint.calls.clear()

    report = await (await check.retry(caption="A market square in Valencia is flooded today.")).wait()

    assert ([item.url for item in report.evidence], report.verdict) == ([HANDED_IN], "misleading")
    assert set(Counter(endpoint.stages).values()) == {1}
