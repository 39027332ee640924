"""Runs checks a few at a time, and keeps the history in step with them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cutline import limits
from cutline.check.notifying import Notifications
from cutline.check.recall import Recall
from cutline.check.results import Results
from cutline.check.run import Run
from cutline.check.state import CheckState
from cutline.errors import BadInput, Busy, CutlineError
from cutline.home.history import History
from cutline.matching import Matcher
from cutline.messages import say
from cutline.models import Models
from cutline.values import Evidence
from cutline.values.stored import StoredReport
from cutline.web import Cache

T = TypeVar("T")
log = logging.getLogger("cutline")
INTERRUPTED = say("The program or server stopped before this check was done.")
_RETRY_SECONDS = 2


class CheckQueue:
    """Holds one job for each check in use, and limits how many run at once."""

    def __init__(
        self,
        history: History,
        cache: Cache,
        new_run: Callable[[CheckState], Run],
        notifications: Notifications,
        matcher: Matcher,
        models: Models,
    ) -> None:
        self.history, self.cache, self.new_run = history, cache, new_run
        self.notifications = notifications
        self.recall = Recall(self.storage, matcher, models)
        self._indexing: asyncio.Task[None] | None = None
        self.turns = asyncio.Semaphore(limits.RUNNING_CHECKS)
        self.active: set[Job] = set()
        """The jobs that are running, or that a full disk has kept out of the history."""
        self.closed = False
        self._jobs: WeakValueDictionary[str, Job] = WeakValueDictionary()
        # One thread keeps writes in order, and apart from the pool that pictures keep busy.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="history")

    async def storage(self, method: Callable[..., T], *arguments: Any) -> T:
        """Call a method of `History`, off the event loop."""
        return await asyncio.wrap_future(self._thread.submit(method, self.history, *arguments))

    async def submit(
        self,
        state: CheckState,
        evidence: Sequence[Evidence] | None,
        addresses: Sequence[str],
        keep: bool,
        announce: bool = True,
    ) -> "Job":
        """Store a new check, then queue it. `announce` is whether notifiers hear of its end."""
        job = self._jobs[state.id] = Job(self, state.id, evidence, keep)
        job.state, job.announce = state, announce
        with ExitStack() as lock:
            if keep:
                lock.enter_context(self.history.lock(state.id))
            await job.save(state)
            job.lock = lock.pop_all()
        job.start(state, addresses)
        return job

    async def open(self, check_id: str) -> "Job":
        job = self._jobs.setdefault(check_id, Job(self, check_id))
        if job.state is None and await self.storage(History.state, check_id) == "running":
            await job.stored_report()
        return job

    def index_pictures(self) -> None:
        """Start to index the past checks that cannot be found by picture yet, between checks."""
        if self._indexing is None and not self.closed:
            self._indexing = asyncio.create_task(self.recall.index_all(lambda: self.active))

    async def close(self) -> None:
        self.closed = True
        if self._indexing:
            self._indexing.cancel()
        await asyncio.gather(*(job.close() for job in self.active))
        await self.notifications.sent()


class Job:
    """Runs one check and its revisions, and holds the state until the history has it.

    A kept check is in the history before it is handed out, and again before it is shown as finished.
    """

    def __init__(
        self, queue: CheckQueue, check_id: str, evidence: Sequence[Evidence] | None = None, keep: bool = True
    ) -> None:
        self.queue, self.id, self.evidence, self.keep = queue, check_id, evidence, keep
        self.state: CheckState | None = None
        """None while the history holds the only copy."""
        self.announce = True
        self.lock = ExitStack()
        self._revisions: list[str | Results | None] = []
        """Addresses and results still to be read. None asks only for a new score."""
        self._revised = asyncio.Event()
        """Set while a revision waits, which makes the reasoning of the present run needless."""
        self._has_verdict = False
        self._one_edit = asyncio.Lock()
        self._work: asyncio.Task[None] | None = None
        self._ending: asyncio.Task[None] | None = None
        self._retrying: asyncio.Task[None] | None = None

    def start(self, state: CheckState, addresses: Sequence[str] = ()) -> None:
        """Queue the first run of a new check, or the revisions of one that has finished before."""
        if self._retrying:
            self._retrying.cancel()
        self._has_verdict = state.finished is not None
        state.state, self.state = "running", state
        self.queue.active.add(self)
        self._work = asyncio.create_task(self._run(state, addresses))
        self._ending = asyncio.create_task(self._end(state, self._work))

    def _revise(self, state: CheckState, handed_in: str | Results | None = None) -> None:
        """Queue a new score, with an address or a page of results to read first."""
        self._revisions.append(handed_in)
        self._revised.set()
        if self._ending is None or self._ending.done():
            self.start(state)
        state.touch()

    async def wait(self) -> None:
        if self._ending:
            await asyncio.wait([self._ending])

    async def cancel(self) -> None:
        if self._work:
            self._work.cancel()
        await self.wait()

    async def settled(self) -> CheckState | None:
        """The state in memory, once a run that has ended is stored."""
        if self.state and self._work and (self.state.state != "running" or self._work.done()):
            await self.wait()
        return self.state

    async def load(self) -> CheckState:
        """The state in memory, or else a copy from the history."""
        return await self.settled() or CheckState.reopen(await self.queue.storage(History.load, self.id))

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[CheckState]:
        """Yield the state to change and save, with other edits and other processes kept out."""
        async with self._one_edit:
            if await self.settled() is None:
                self.lock.enter_context(self.queue.history.lock(self.id))
            try:
                yield await self.load()
            finally:
                if self.state is None:
                    self.lock.close()

    @asynccontextmanager
    async def revising(self, handed_in: str | Results | None = None) -> AsyncIterator[CheckState]:
        """Yield the state to change, then queue its revision.

        The next edit does not wait for the disk, so changes made together are reasoned about once.
        """
        async with self.editing() as state:
            if state.state in ("cancelled", "failed"):
                raise BadInput(
                    "This check did not finish, so its evidence is incomplete. Run it again first."
                )
            yield state
            self._revise(state, handed_in)
        await self.save(state)

    async def hand_in(self, handed_in: str | Results) -> None:
        """Queue a revision that reads an address or a page of results."""
        async with self.revising(handed_in):
            pass

    async def save(self, state: CheckState) -> None:
        if self.keep:
            await self.queue.storage(History.save, state.stored())

    async def stored_report(self) -> StoredReport:
        """Read the report from the history, first ending a run whose process was killed."""
        report = await self.queue.storage(History.report, self.id)
        if report.state != "running" or self.queue.closed:
            return report
        with suppress(Busy):
            async with self.editing() as state:
                if self.state is None and state.state == "running":
                    # A client may have seen revisions that were never stored, and must take this as newer.
                    state.revision += 1_000_000
                    if state.finished is None:
                        state.finish("failed", INTERRUPTED)
                    else:
                        self._revise(state)
                    await self.save(state)
        return await self.queue.storage(History.report, self.id)

    def release(self) -> None:
        """Leave the check to the history."""
        self.queue.active.discard(self)
        self.lock.close()
        if self.keep:
            self.state = None

    async def close(self) -> None:
        await self.cancel()
        if self._retrying and self.state:
            self._retrying.cancel()
            await self._store(self.state)
        self.lock.close()

    async def _run(self, state: CheckState, addresses: Sequence[str]) -> None:
        async with self.queue.turns:
            if not self._has_verdict:
                await self._first_run(state, addresses)
            while self._revisions and self._has_verdict:
                handed_in = self._revisions.pop(0)
                if not self._revisions:
                    self._revised.clear()
                await self.queue.new_run(state).revise(
                    handed_in, self._revised, recorded=self.evidence is not None
                )

    async def _first_run(self, state: CheckState, addresses: Sequence[str]) -> None:
        """Check the claim, and meanwhile look for earlier checks of its picture."""
        recalling = asyncio.create_task(self._recall(state))
        try:
            await self.queue.new_run(state).check(self.evidence, addresses, self._revised)
            self._has_verdict = state.state == "done"
            await recalling
        finally:
            recalling.cancel()
        await self._recall(state)  # The run may have found a collage's parts, or loaded the image model.

    async def _recall(self, state: CheckState) -> None:
        if self.keep:
            await self.queue.recall.search(state)

    async def _end(self, state: CheckState, work: asyncio.Task[None]) -> None:
        await asyncio.wait([work])
        self._revisions.clear()
        if not work.cancelled() and (error := work.exception()):
            state.finish("failed", say("The check failed: {reason}", reason=str(error)))
        if self._has_verdict and (work.cancelled() or state.state != "done"):
            # A revision that is cut short gives up its address, and never the verdict.
            state.finish("done")
            if not self.queue.closed:
                with suppress(CutlineError):
                    await self.queue.new_run(state).rescore()
            elif self.keep:
                state.state = "running"  # Whoever opens it next scores it again.
        elif work.cancelled():
            state.finish(*(("failed", INTERRUPTED) if self.queue.closed else ("cancelled", "")))
        if error := await self._store(state):
            log.error("The check is not in the history yet. %s", error)
            self._retrying = asyncio.create_task(self._keep_storing(state))
        if self.announce and state.state == "done":
            self.queue.notifications.send("finished", state.report())

    async def _store(self, state: CheckState) -> CutlineError | None:
        """Move a finished check to the history. Until that succeeds it is served from memory."""
        try:
            await self.save(state)
        except CutlineError as error:
            return error
        self.release()
        return None

    async def _keep_storing(self, state: CheckState) -> None:
        while self in self.queue.active:
            await asyncio.sleep(_RETRY_SECONDS)
            async with self._one_edit:
                if self.state:
                    await self._store(state)
