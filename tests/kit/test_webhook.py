import asyncio
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from cutline import BadInput, Checker, Evidence, Finding, Sends, hookimpl
from cutline.check.printed import PRINTED
from parts import plugin

PATH = "/hooks/T0KEN-of-the-team"


async def objects(claim, evidence):
    for item in evidence:
        text = f"It shows {item.title}."
        yield Finding(stance="contradicts", text=text, evidence=(item.id,), category="out-of-context")


@pytest.fixture
def hooked(pipeline, web):
    web.reply(PATH, "ok")

    def make(offline=False, others=None, **settings):
        modules = plugin("scorer", objects, name="objector") | (others or {})
        return pipeline({"webhook": {"url": web.url(PATH), **settings}}, modules=modules, offline=offline)

    return make


async def finish(checker, claim, *evidence):
    check = await checker.start(claim, evidence)
    await check.wait()
    return check


def posted(web):
    return [request.json() for request in web.requests]


async def test_it_posts_a_finished_check_a_new_verdict_and_a_rating_in_order(hooked, web, claim, evidence):
    checker = hooked()
    check = await finish(checker, replace(claim, page_url="https://news.example.com/floods"), evidence)
    report = await check.report()
    for _ in range(2):
        await check.reject("e1")
        await check.wait()
        await check.set_rating("False")
    await check.set_note("Private")
    await checker.close()

    assert [(body["event"], body["check"]["verdict"], body["check"]["rating"]) for body in posted(web)] == [
        ("finished", "misleading", ""),
        ("finished", "unverified", ""),
        ("rated", "unverified", "False"),
    ]
    assert posted(web)[0]["check"] == {
        "id": check.id,
        "verdict": "misleading",
        "category": "out-of-context",
        "summary": report.summary,
        "rating": "",
        "caption": claim.caption,
        "page_url": report.claim.page_url,
        "image_url": None,
    }
    assert [run.name for run in report.plugins] == ["objector"]


@pytest.mark.parametrize(
    "obstacle", [{"url": None}, {"consent": False}, {"enabled": False}, {"offline": True}]
)
async def test_it_needs_an_address_consent_and_a_network(hooked, web, claim, obstacle):
    checker = hooked(**obstacle)
    report = await (await finish(checker, claim)).report()
    await checker.close()
    assert (web.requests, [run.name for run in report.plugins]) == ([], ["objector"])


async def test_another_address_needs_new_consent_and_only_its_host_is_shown(tmp_path, web, claim):
    async with Checker(home=tmp_path, plugins=["webhook"]) as checker:
        with pytest.raises(BadInput, match="starts with http"):
            checker.configure("webhook", {"url": "our team chat"})
        checker.configure("webhook", {"url": web.url("/old"), "consent": True})
        described = checker.configure("webhook", {"url": web.url(PATH)})
        await finish(checker, claim)
    assert (described["state"], web.requests) == ("needs-consent", [])
    assert described["destinations"] == [web.url().removeprefix("http://")]
    assert PATH not in json.dumps(described)


async def test_a_check_that_is_deleted_during_a_revision_is_not_posted(hooked, web, claim, evidence):
    async def ponders(inquiry):
        await asyncio.sleep(0 if inquiry.evidence else 600)
        yield Finding(stance="neutral", text="Nothing to add.")

    checker = hooked(others=plugin("reasoner", ponders, name="slow"))
    check = await finish(checker, claim, evidence)
    await check.reject("e1")
    await check.delete()
    await checker.close()

    assert [body["check"]["verdict"] for body in posted(web)] == ["misleading"]


async def test_a_check_that_only_measures_is_not_posted(hooked, web, claim, evidence):
    checker = hooked()
    await checker.check(claim, [evidence])
    await checker.close()
    assert web.requests == []


@pytest.mark.parametrize("fault", [{"status": 404}, {"delay": 600}])
async def test_a_failure_is_logged_and_leaves_the_check_whole(hooked, web, claim, evidence, caplog, fault):
    checker = hooked(timeout=0.5)
    web.reply(PATH, **fault)
    report = await (await finish(checker, claim, evidence)).report()
    await checker.close()
    assert (report.state, report.verdict) == ("done", "misleading")
    assert "webhook was not told" in caplog.text and "T0KEN" not in caplog.text


async def test_a_caption_cannot_call_the_channel_or_pass_on_a_credential(hooked, web, claim):
    checker, private = hooked(), "https://cms.example.com/draft?token=s3cr3t"
    caption = f"<!channel> @here [news](https://example.com/) {private}"
    await finish(checker, replace(claim, caption=caption, page_url=private))
    await checker.close()
    (body,) = posted(web)
    assert "s3cr3t" not in json.dumps(body)
    assert [word for word in ("<!channel>", "@here", "](") if word in body["text"]] == []


async def test_a_notifier_that_sends_gets_no_note_and_nothing_read_from_the_picture(pipeline, claim):
    told = []

    async def notify(event, report):
        told.append(report)

    part = SimpleNamespace(name="chat", sends=Sends.TEXT, notify=notify)
    modules = {"chat": SimpleNamespace(cutline_notifiers=hookimpl(lambda: [part]))}
    checker = pipeline(modules=modules | plugin("scorer", objects, name="objector"))
    own = Evidence(found_by="image", source="credentials", title="Harbour Street", picture=claim.picture)
    check = await checker.start(claim, [own], caption_from=PRINTED, file_name="whistleblower.jpg")
    whole = await check.wait()
    await check.set_note("Ask Ana")
    await check.set_rating("False")
    await checker.close()

    assert "Harbour Street" in whole.summary and len(told) == 2
    assert [word for word in ("Harbour", "Valencia", "Ask Ana", "whistleblower") if word in repr(told)] == []


def test_verify_posts_before_it_exits(cli, models, web, claim, tmp_path):
    web.reply(PATH, status=204, delay=0.3)
    (tmp_path / "a.jpg").write_bytes(claim.picture.data)
    env = {
        "CUTLINE_PLUGINS": "webhook",
        "CUTLINE_WEBHOOK_URL": web.url(PATH),
        "CUTLINE_WEBHOOK_CONSENT": "yes",
    }
    result = cli("verify", tmp_path / "a.jpg", "--caption", "A square", "--no-history", "--json", env=env)
    assert [body["check"]["id"] for body in posted(web)] == [json.loads(result.stdout)["id"]]
    assert "webhook" not in result.stderr
