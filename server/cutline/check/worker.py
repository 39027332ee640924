"""Keeps each plugin's line in the report current."""

import logging
import time
from collections.abc import Coroutine
from dataclasses import dataclass, replace
from typing import Any

from cutline.check.state import CheckState
from cutline.check.supervise import Failure
from cutline.errors import CutlineError
from cutline.plugins.calling import call
from cutline.plugins.disclosure import Disclosure
from cutline.plugins.part import PluginPart
from cutline.values import Kind, PluginRun, Query

log = logging.getLogger("cutline")


@dataclass(eq=False)
class Worker:
    """One retriever, scorer or reasoner in one run: what it may see, and how it has fared."""

    part: PluginPart
    kind: Kind
    disclosure: Disclosure
    state: CheckState
    yielded: bool = False
    failure: Failure | None = None
    _busy: int = 0

    @property
    def key(self) -> tuple[Kind, str]:
        return self.kind, self.part.name

    @property
    def timed_out(self) -> bool:
        return self.failure is not None and self.failure.status == "timed-out"

    def record(self, **changes: Any) -> None:
        key = kind, name = self.key
        run = self.state.runs.get(key) or PluginRun(name=name, kind=kind, status="running")
        self.state.runs[key] = replace(run, **changes)
        self.state.touch()

    def resume(self) -> None:
        """Take up how it fared in earlier runs, so that one more query does not wipe that from the report."""
        if run := self.state.runs.get(self.key):
            self.yielded = run.status == "ok"
            if run.status == "failed" or run.status == "timed-out":
                self.failure = Failure(run.status, run.detail)

    async def takes(self, query: Query) -> bool:
        """Whether this retriever wants the query. One that does not say in time has timed out."""
        part = self.part
        if not (part.decides_elsewhere and part.may_take(query)):
            return part.takes(query)

        async def decide() -> bool:
            return part.takes(query)

        try:
            return await call(part, decide, opened=False)
        except CutlineError as error:
            self.failure = Failure.of(error)
            self.record(status=self.failure.status, detail=self.failure.detail)
            return False

    async def attempt(self, work: Coroutine[Any, Any, Failure | None]) -> None:
        """Do one piece of work, and record the outcome once no other piece is under way."""
        started = time.monotonic()
        self._busy += 1
        self.record(status="running", detail="")
        if failure := await work:
            log.info("%s %s: %s", self.part.name, failure.status, failure.detail)
            self.failure = failure
        self._busy -= 1
        if not self._busy:
            seconds = self.state.runs[self.key].seconds + time.monotonic() - started
            status, detail = self.failure or ("ok" if self.yielded else "empty", "")
            self.record(status=status, detail=detail, seconds=round(seconds, 3))
