"""A plugin from a file runs on a loop of its own, and closes what it opened."""

import asyncio
import gc
import sys
import textwrap
import threading
from dataclasses import replace

import aiohttp
import pytest

from cutline import Checker, CutlineError, Evidence
from cutline.home.settings import Settings
from cutline.plugins import calling, loops, registry
from parts import plugin, runs, statuses
from support import Server, wait_for

HEAD = """
import asyncio, threading, time
from cutline import *
gate, blocking, events = threading.Event(), threading.Event(), []

def block():
    events.append("blocked")
    blocking.set()
    gate.wait(120)

@hookimpl
def cutline_HOOK(host):
    part = Odd()
    part.host = host
    return [part]

class Odd:
    name, sends = "odd", Sends.NOTHING
"""
OPENS = """
async def __aenter__(self):
    self.task = asyncio.current_task()
    events.append(f"open {self.host.settings.get('colour')}")
    if self.host.settings.get("colour") == "none" and len(events) == 1:
        raise SourceError("No connection.")

async def __aexit__(self, *_):
    await asyncio.sleep(0.01)
    assert self.task is asyncio.current_task()
    events.append(f"close {self.host.settings.get('colour')}")

async def retrieve(self, query):
    if "wait" in query.text:
        await asyncio.to_thread(block)
    yield Evidence(found_by="caption", title=events[-1])
"""


def write(home, body, hook="retrievers"):
    (home / "plugins").mkdir(parents=True, exist_ok=True)
    code = HEAD.replace("HOOK", hook) + textwrap.indent(textwrap.dedent(body), "    ")
    (home / "plugins" / "odd.py").write_text(code)


@pytest.fixture
def odd(pipeline, tmp_path):
    """Makes a checker with the plugin `odd`, and returns it with the plugin's module."""
    made = []

    def make(body, hook="retrievers", modules=None, **settings):
        write(tmp_path / "home", body, hook)
        checker = pipeline({"odd": settings}, modules=modules)
        made.append(sys.modules["cutline_file_plugin_odd"])
        return checker, made[-1]

    yield make
    for module in made:
        module.gate.set()


async def finds(query):
    yield Evidence(found_by="caption", title=f"About {query.text}")


BLOCKERS = {
    "its method": "async def retrieve(self, query):\n    block()\n    yield Evidence(found_by='caption')",
    "applies": "def applies(self, query): return block()\nasync def retrieve(self, query): yield",
    "opening": "async def __aenter__(self): block()\nasync def __aexit__(self, *_): pass\nretrieve = print",
}


@pytest.mark.parametrize("where", BLOCKERS)
async def test_a_blocked_plugin_meets_its_deadline_and_the_others_finish(odd, claim, where):
    checker, module = odd(BLOCKERS[where], modules=plugin("retriever", finds, name="sound"), timeout=1)

    report = await checker.check(claim)

    assert module.blocking.is_set() and not module.gate.is_set()
    assert (report.state, statuses(report)) == ("done", {"odd": "timed-out", "sound": "ok"})
    module.gate.set()


async def test_later_checks_do_not_wait_for_a_stuck_plugin_and_use_it_once_it_is_back(odd, claim):
    checker, module = odd(BLOCKERS["its method"], timeout=1)
    loop = checker.registry.get("odd").found.loop
    await asyncio.gather(checker.check(claim), checker.check(claim))
    await asyncio.to_thread(wait_for, lambda: loop.stuck)

    assert "still stuck" in runs(await checker.check(claim))["odd"].detail

    module.gate.set()
    await asyncio.to_thread(wait_for, lambda: not loop.stuck)
    assert module.events == ["blocked"], "a call that was given up ran after all"
    assert statuses(await checker.check(claim)) == {"odd": "ok"}


async def test_another_check_does_not_wait_out_a_blocked_plugins_long_deadline(odd, claim, monkeypatch):
    checker, module = odd(BLOCKERS["its method"] + "\ntimeout = 600")
    first = await checker.start(claim, keep=False)
    await asyncio.to_thread(module.blocking.wait)
    monkeypatch.setattr(calling, "BEGINNING_SECONDS", 0.05)
    monkeypatch.setattr(loops, "STUCK_SECONDS", 0.05)

    assert "still stuck" in runs(await checker.check(claim))["odd"].detail

    module.gate.set()
    assert statuses(await first.wait()) == {"odd": "ok"}
    assert module.events == ["blocked"]


async def test_a_hook_that_hangs_after_a_change_of_settings_holds_up_nothing_else(odd, claim, monkeypatch):
    body = """
        async def retrieve(self, query):
            yield Evidence(found_by="caption", title=self.host.settings["colour"])
        @property
        def answers(self):
            if self.host.settings.get("colour"):
                block()
            return ["claim"]
    """
    checker, module = odd(body, modules=plugin("retriever", finds, name="sound"))
    monkeypatch.setattr(registry, "RESTART_SECONDS", 0.05)
    Settings(checker.home, {}).store("odd", {"colour": "red"})  # As another process would.

    report = await checker.check(claim)
    assert statuses(report) == {"odd": "failed", "sound": "ok"}
    assert "still starting" in runs(report)["odd"].detail

    module.gate.set()
    assert (await asyncio.to_thread(checker.configure, "odd", {"colour": "blue"}))["ready"]
    assert "blue" in [item.title for item in (await checker.check(claim)).evidence]


async def test_a_packages_plugins_share_a_loop_and_so_what_it_keeps(pipeline, tmp_path, claim, monkeypatch):
    (package := tmp_path / "site" / "two_desks").mkdir(parents=True)
    (package / "__init__.py").write_text("import asyncio\nboth = asyncio.Barrier(2)")
    body = "    name = __name__[-3:]\n    async def retrieve(self, query):\n        await both.wait()\n"
    for name in ("one", "two"):
        code = f"from . import both{HEAD}{body}        yield Evidence(found_by='caption', title=self.name)"
        (package / f"{name}.py").write_text(code.replace("HOOK", "retrievers"))
    (info := package.with_name("two_desks-1.dist-info")).mkdir()
    (info / "METADATA").write_text("Name: two-desks\nVersion: 1")
    (info / "entry_points.txt").write_text("[cutline]\none = two_desks.one\ntwo = two_desks.two")
    monkeypatch.syspath_prepend(package.parent)

    assert statuses(await pipeline({"one": {}, "two": {}}).check(claim)) == {"one": "ok", "two": "ok"}


async def test_the_server_answers_while_a_plugin_blocks_and_still_stops(tmp_path, models, claim):
    home = tmp_path / "home"
    body = """
        async def retrieve(self, query):
            (self.host.folder.parents[1] / "blocking").touch()
            time.sleep(600)
            yield
        def applies(self, query):
            return True
        timeout = 600
    """
    write(home, body)
    with Server(home, env={"CUTLINE_PLUGINS": "odd"}) as server:
        headers = {"Authorization": f"Bearer {server.token}"}
        async with aiohttp.ClientSession(server.url, headers=headers, raise_for_status=True) as session:
            form = aiohttp.FormData({"caption": claim.caption})
            form.add_field("image", claim.picture.data, filename="a.jpg")
            check = f"/v1/checks/{(await (await session.post('/v1/checks', data=form)).json())['id']}"
            wait_for((home / "blocking").exists)

            assert "version" in await (await session.get("/v1/health")).json()
            assert (await (await session.get(check)).json())["state"] == "running"
    assert server.process.returncode == 0


async def test_what_a_plugin_keeps_is_on_one_loop_and_the_hosts_services_work_there(odd, web, claim):
    web.reply("/search", json=["Chennai"])
    body = """
        async def retrieve(self, query):
            events.append(asyncio.get_running_loop())
            (title,) = await self.host.http.get_json(self.host.settings["url"])
            await self.host.cache.set("calls", (await self.host.cache.get("calls") or 0) + 1)
            same = (await self.host.matcher.compare(query.claim.picture, query.claim.picture)).same
            yield Evidence(found_by="caption", title=f"{title} {await self.host.cache.get('calls')} {same}")
    """
    checker, module = odd(body, url=web.url("/search"))

    titles = [(await checker.check(claim)).evidence[0].title for _ in range(2)]
    check = await checker.start(claim)
    await check.wait()
    await check.delete()

    assert titles == ["Chennai 1 True", "Chennai 2 True"]
    assert len(web.requests) == 1
    assert (await checker.check(claim)).evidence[0].title == "Chennai 1 True", "deleted with the check"
    assert len(set(module.events) - {asyncio.get_running_loop()}) == 1


async def test_a_reasoner_searches_and_sees_the_results_from_its_own_loop(odd, claim):
    body = """
        async def reason(self, inquiry):
            before = len(inquiry.evidence)
            (found,) = await inquiry.search("Chennai")
            after = len(await asyncio.to_thread(lambda: inquiry.evidence))
            yield Finding(stance="neutral", text=f"{before} {found.title} {after} {inquiry.findings}")
    """
    checker, _ = odd(body, "reasoners", modules=plugin("retriever", finds, name="sound"))
    assert [finding.text for finding in (await checker.check(claim)).findings] == ["1 About Chennai 2 []"]


@pytest.mark.parametrize(
    "fault", ["raise SystemExit", "raise KeyboardInterrupt", "asyncio.get_running_loop().stop()"]
)
async def test_a_plugin_cannot_end_its_loop(odd, claim, fault):
    body = f"""
        async def retrieve(self, query):
            if not events:
                events.append(1)
                {fault}
            yield Evidence(found_by="caption", title="Still here")
    """
    checker, _ = odd(body)
    assert (await checker.check(claim)).state == "done"
    assert statuses(await checker.check(claim)) == {"odd": "ok"}


async def test_a_files_thread_ends_once_nothing_needs_it(tmp_path, claim):
    write(tmp_path, OPENS)
    before = set(threading.enumerate())
    async with Checker(home=tmp_path, plugins=["odd"]) as checker:
        await checker.check(claim)
    (thread,) = [thread for thread in set(threading.enumerate()) - before if thread.name == "plugin odd"]
    del checker, sys.modules["cutline_file_plugin_odd"]
    await asyncio.sleep(0)
    await asyncio.to_thread(wait_for, lambda: gc.collect() >= 0 and not thread.is_alive(), 30)


async def test_a_part_is_opened_once_when_first_used_and_closed_with_the_checker(odd, claim):
    checker, module = odd(OPENS, colour="red")
    assert module.events == []
    await asyncio.gather(checker.check(claim), checker.check(claim))
    await checker.close()
    assert module.events == ["open red", "close red"]


async def test_a_part_that_may_not_run_is_never_opened(odd, claim):
    checker, module = odd(OPENS + "sends = Sends.TEXT", consent=False)
    assert statuses(await checker.check(claim)) == {"odd": "skipped"}
    assert module.events == []


async def test_new_settings_close_the_old_part_after_its_check(odd, claim):
    checker, module = odd(OPENS)
    check = await checker.start(replace(claim, caption="wait"))
    await asyncio.to_thread(module.blocking.wait)

    checker.configure("odd", {"colour": "blue"})
    await checker.check(claim)
    assert module.events == ["open None", "blocked", "open blue"]

    module.gate.set()
    assert statuses(await check.wait()) == {"odd": "ok"}
    await asyncio.to_thread(wait_for, lambda: module.events[-1] == "close None")


async def test_a_part_that_is_used_after_new_settings_is_never_used_while_it_closes(odd, case):
    body = """
label, media_type, suffix = "Odd", "text/plain", "txt"
async def export(self, case):
    return events[-1]
async def __aexit__(self, *_):
    events.append("closing")
    await asyncio.sleep(0.05)
    """
    checker, _ = odd(OPENS + body, "exporters")
    (held,) = checker.registry.exporters()  # As an import holds its readers from file to file.
    checker.configure("odd", {"colour": "blue"})

    assert [await held.export(case) for _ in range(2)] == ["open None", "open None"]


async def test_a_part_that_fails_to_open_fails_and_is_tried_again(odd, claim):
    checker, _ = odd(OPENS, colour="none")
    first, second = await checker.check(claim), await checker.check(claim)
    assert (runs(first)["odd"].detail, statuses(second)) == ("No connection.", {"odd": "ok"})


async def test_a_blocked_exporter_meets_its_deadline(odd, case):
    body = """
        label, media_type, suffix = "Odd", "text/plain", "txt"
        async def export(self, case): block()
    """
    checker, _ = odd(body, "exporters", timeout=0.2)
    (exporter,) = checker.registry.exporters()
    with pytest.raises(CutlineError, match=r"odd failed. It did not finish within 0.2 seconds"):
        await exporter.export(case)


async def test_a_readers_deadline_holds_for_its_own_silence_alone(odd, archive_source, tmp_path):
    body = """
        def accepts(self, source): return True
        async def read(self, source):
            yield ArchiveEntry(caption="One")
            for _ in range(12):
                await asyncio.sleep(0.1)
                source.holds("stored")
            yield ArchiveEntry(caption="Two")
            block()
    """
    checker, _ = odd(body, "archive_readers", timeout=1)
    (reader,) = checker.host("odd").archive_readers()
    entries = reader.read(archive_source(tmp_path))

    assert (await anext(entries)).caption == "One"
    await asyncio.sleep(1.2)
    assert (await anext(entries)).caption == "Two"
    with pytest.raises(CutlineError, match="did not finish"):
        await anext(entries)
    assert not await asyncio.to_thread(reader.accepts, tmp_path)
