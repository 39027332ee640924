"""Runs a check: retrieves and scores together, then reasons."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from cutline.check.inquiry import CheckInquiry
from cutline.check.printed import FROM_PICTURE, read_printed_caption
from cutline.check.results import Results
from cutline.check.retrieval import Retrieval, Services, earliest_first
from cutline.check.state import CheckState
from cutline.check.supervise import Failure, not_started, supervise, vet
from cutline.check.worker import Worker
from cutline.messages import say
from cutline.plugins.disclosure import Disclosure
from cutline.plugins.discovery import describe
from cutline.plugins.part import check_kind
from cutline.plugins.plugin import Plugin
from cutline.values import Claim, Evidence, Finding, Kind, Query, Spent, Step
from cutline.values.encoding import clean_text
from cutline.web import cache_scope

log = logging.getLogger("cutline")
COLLAGE_ROUNDS = 3
"""A copy of one part shows where that part ends, which may reveal a seam that was too faint at first."""


class Run:
    """Runs the plugins once, in a task of its own, and leaves the state finished."""

    def __init__(self, services: Services, plugins: Sequence[Plugin], state: CheckState) -> None:
        self._services, self._plugins, self._state = services, plugins, state
        given_caption = "" if state.caption_from in FROM_PICTURE else state.claim.caption
        self._workers = {
            part: Worker(part, kind, Disclosure(part, given_caption), state)
            for plugin in plugins
            for part in plugin.parts
            if (kind := check_kind(part.kind))
        }
        self._tasks = asyncio.TaskGroup()
        retrievers = [worker for part, worker in self._workers.items() if part.kind == "retriever"]
        self._retrieval = Retrieval(services, state, retrievers, self._tasks, self._rescore)
        self._scored: dict[Worker, tuple[Claim, tuple[Evidence, ...]]] = {}
        self._scoring: dict[Worker, asyncio.Task[None]] = {}

    async def check(
        self, recorded: Sequence[Evidence] | None, addresses: Sequence[str], revised: asyncio.Event
    ) -> None:
        """Check the claim, with the `recorded` evidence if given and the retrievers if not.

        Once `revised` is set another run is due, and the reasoning is left to that one.
        """
        state, search = self._state, self._retrieval.search
        async with self._running():
            self._list_plugins(retrieving=recorded is None)
            if recorded is None:
                await read_printed_caption(state)
                self._rescore()
                handed_in = (search("address", address) for address in addresses)
                await asyncio.gather(
                    search("claim", state.claim.caption), self._retrieval.search_parts(), *handed_in
                )
                for _ in range(COLLAGE_ROUNDS):
                    if not await self._split_collage():
                        break
                    await self._retrieval.search_parts()
                await self._retrieval.follow_earliest()
            for number, item in enumerate(recorded or (), 1):
                examined = await self._services.examiner.examine_recorded(state.claim, item)
                state.restore(replace(examined, id=f"e{number}"))
            if recorded:
                await self._split_collage()
            await self._conclude(revised, recorded=recorded is not None)

    async def revise(
        self, handed_in: str | Results | None, revised: asyncio.Event, *, recorded: bool
    ) -> None:
        """Score and reason again, after the user rejected evidence or handed in an address or results."""
        async with self._running():
            if isinstance(handed_in, Results):
                await self._retrieval.take(handed_in)
                await self._retrieval.follow_earliest()
            elif handed_in:
                await self._retrieval.search("address", handed_in)
            if handed_in:
                await self._split_collage()
            for worker in self._retrieval.retrievers:
                worker.resume()
            await self._conclude(revised, recorded=recorded)

    async def rescore(self) -> None:
        """Score again, and ask nothing of any source or reasoner."""
        async with self._running():
            pass

    def handed_in(self) -> list[str]:
        """The addresses of the evidence that the user handed in and has not rejected."""
        readers = {part.name for part in self._workers if part.answers == {"address"}}
        urls = (item.url for item in self._state.evidence if item.plugin in readers)
        return list(dict.fromkeys(filter(None, urls)))

    async def _conclude(self, revised: asyncio.Event, *, recorded: bool) -> None:
        """Let the scorers finish, then run the reasoners until they end or the user changes the evidence."""
        await self._score()
        if revised.is_set() or not (workers := self._allowed("reasoner")):
            return
        reasoning = [self._tasks.create_task(self._reason(worker, recorded)) for worker in workers]
        interrupted = self._tasks.create_task(revised.wait())
        for task in reasoning:
            await asyncio.wait([task, interrupted], return_when=asyncio.FIRST_COMPLETED)
        for task in reasoning:
            task.cancel()
        interrupted.cancel()

    async def _split_collage(self) -> bool:
        """If the picture is a collage, give the claim its parts, and each copy the part that it shows."""
        state, examiner = self._state, self._services.examiner
        parts = await examiner.collage_parts(state.claim, state.evidence)
        if len(parts) <= len(state.claim.parts):
            return False
        state.claim = replace(state.claim, parts=parts)
        for item in state.evidence:
            compared = await examiner.compare_again(state.claim, replace(item, part=None))
            known = {name: getattr(compared, name) for name in ("same_image", "part", "alignment")}
            state.restore(replace(state.items[item.id], **known))  # It may have gained a date meanwhile.
        state.touch()
        return True

    @asynccontextmanager
    async def _running(self) -> AsyncIterator[None]:
        picture = self._state.claim.picture
        cache_scope.set(picture.digest if picture else "")
        self._state.state = "running"
        try:
            self._services.examiner.sites.refresh()
            with ExitStack() as plugins:
                for plugin in self._plugins:
                    plugins.enter_context(plugin.lifetime.in_use())
                async with self._tasks:
                    yield
                    self._rescore()
        except Exception as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            log.error("A check failed.", exc_info=cause)
            self._state.finish("failed", say("The check failed: {reason}", reason=describe(cause)))
        else:
            self._state.finish("done")

    def _allowed(self, kind: Kind) -> list[Worker]:
        return [worker for part, worker in self._workers.items() if part.kind == kind and not part.obstacle()]

    def _list_plugins(self, *, retrieving: bool) -> None:
        query = Query(claim=self._state.claim, text=self._state.claim.caption)
        for plugin in self._plugins:
            kind = check_kind(plugin.kind)
            if not plugin.parts and plugin.obstacle and kind == plugin.kind:
                self._state.runs[kind, plugin.name] = not_started(plugin)
            for part in filter(self._workers.__contains__, plugin.parts):
                worker, obstacle = self._workers[part], part.obstacle()
                known = retrieving and not part.decides_elsewhere  # If not, it is listed once it is asked.
                if part.kind != "retriever" or (known and part.takes(worker.disclosure.query(query))):
                    worker.record(status="skipped" if obstacle else "running", detail=obstacle)

    def _rescore(self) -> None:
        for worker in self._allowed("scorer"):
            if worker not in self._scoring:
                self._scoring[worker] = self._tasks.create_task(self._keep_scoring(worker))

    async def _score(self) -> None:
        self._rescore()
        while self._scoring:
            await asyncio.wait(self._scoring.values())

    async def _keep_scoring(self, worker: Worker) -> None:
        """Score until the scorer has seen the latest evidence. What arrives meanwhile is taken in one go."""
        state, disclosure = self._state, worker.disclosure
        while self._scored.get(worker) != (current := (state.claim, earliest_first(state.evidence))):
            if worker.timed_out:
                break
            worker.failure, worker.yielded = None, False
            self._scored[worker] = claim, evidence = current
            call = partial(worker.part.instance.score, disclosure.claim(claim), disclosure.evidence(evidence))
            await worker.attempt(self._collect_findings(worker, call))
        del self._scoring[worker]

    async def _reason(self, worker: Worker, recorded: bool) -> None:
        state, key = self._state, worker.key
        earlier = [step for step in state.steps if step.plugin == worker.part.name]
        state.steps = [step for step in state.steps if step not in earlier]
        run = state.runs.get(key)

        async def search(text: str) -> Sequence[Evidence]:
            # A record stands in for every search, and the check holds what an earlier run's searches found.
            if recorded or (run and text in run.questions):
                return [item for item in earliest_first(state.evidence) if item.found_by == "caption"]
            # The search belongs to the check, and ends in good order even if the reasoner is stopped.
            return await asyncio.shield(self._tasks.create_task(self._search_for(worker, text)))

        inquiry = CheckInquiry(state, worker.part.name, search)
        call = partial(worker.part.instance.reason, worker.disclosure.inquiry(inquiry))
        try:
            await worker.attempt(self._collect_findings(worker, call))
        except asyncio.CancelledError:
            if run and earlier and run.status == "ok":  # Its earlier findings stand, and so do their steps.
                state.steps = [step for step in state.steps if step.plugin != worker.part.name] + earlier
                worker.record(status=run.status, spent=run.spent)
            raise

    async def _search_for(self, reasoner: Worker, text: str) -> Sequence[Evidence]:
        found = await self._retrieval.search("question", text)
        asked = self._state.runs[reasoner.key].questions
        reasoner.record(questions=tuple(dict.fromkeys([*asked, clean_text(text)])))
        await self._score()
        return [item for item in found if item.id not in self._state.rejected]

    async def _collect_findings(self, worker: Worker, call: Callable[[], Any]) -> Failure | None:
        """Collect a scorer's or reasoner's findings. Those of one that fails are withdrawn."""
        state, part = self._state, worker.part
        findings: list[Finding] = []
        if not state.findings_by_part.get(worker.key):
            state.findings_by_part[worker.key] = findings

        def accept(item: Finding | Step | Spent) -> None:
            if isinstance(item, Finding):
                findings.append(vet(replace(item, plugin=part.name), state.claim, state.items))
                worker.yielded = True
            elif isinstance(item, Step):
                state.steps.append(replace(item, plugin=part.name))
            else:
                worker.record(spent=item)
            state.touch()

        failure = await supervise(part, call, accept)
        state.findings_by_part[worker.key] = [] if failure else findings
        return failure
