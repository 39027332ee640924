"""Exporters and archive readers as their callers get them: under a deadline, with errors in plain words."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from cutline.errors import BadInput, CutlineError
from cutline.messages import say
from cutline.plugins.calling import Deadline, ask, call, each
from cutline.plugins.hooks import ArchiveSource
from cutline.plugins.loops import run_on
from cutline.plugins.part import PluginPart
from cutline.values.archive import ArchiveEntry
from cutline.values.case import Case
from cutline.values.validation import build

T = TypeVar("T")
log = logging.getLogger("cutline")


class _Supervised:
    def __init__(self, part: PluginPart, on_stall: Callable[[str], None] = log.warning) -> None:
        self._part, self._on_stall, self.name, self.sends = part, on_stall, part.name, part.sends

    async def _call(self, work: Callable[[], Awaitable[T]], deadline: Deadline | None = None) -> T:
        if obstacle := self._part.obstacle():
            raise BadInput(say("{name} cannot run. {reason}", name=self.name, reason=obstacle))
        try:
            return await call(self._part, work, deadline=deadline, on_stall=self._on_stall)
        except BadInput:
            raise
        except CutlineError as error:
            raise type(error)(say("{name} failed. {reason}", name=self.name, reason=str(error))) from None


class SupervisedExporter(_Supervised):
    @property
    def label(self) -> str:
        return str(self._part.instance.label)

    @property
    def media_type(self) -> str:
        return str(self._part.instance.media_type)

    @property
    def suffix(self) -> str:
        return str(self._part.instance.suffix)

    async def export(self, case: Case) -> str | bytes:
        written = await self._call(partial(self._part.instance.export, case))
        if not isinstance(written, str | bytes):
            raise CutlineError(f"{self.name} returned {type(written).__name__} in place of text or bytes.")
        return written


class SupervisedReader(_Supervised):
    @property
    def named_only(self) -> bool:
        return bool(getattr(self._part.instance, "named_only", False))

    def accepts(self, source: Path | str) -> bool:
        """A reader that fails here declines, so that it keeps no file from the others."""
        return ask(self._part, lambda: bool(self._part.instance.accepts(source)), False)

    def stamp(self, path: Path) -> str:
        """Empty if the reader gives none."""
        stamp = getattr(self._part.instance, "stamp", None)
        return ask(self._part, lambda: str(stamp(path) or ""), "") if stamp else ""

    async def read(self, source: ArchiveSource) -> AsyncIterator[ArchiveEntry]:
        """The reader runs in one task, and waits after each entry until the next is wanted."""
        loop, deadline = asyncio.get_running_loop(), Deadline(self._part.timeout)
        entries: asyncio.Queue[ArchiveEntry | None] = asyncio.Queue()

        async def hand_over(entry: ArchiveEntry) -> None:
            entries.put_nowait(entry)
            await entries.join()

        async def accept(item: object) -> None:
            if not isinstance(item, ArchiveEntry):
                raise CutlineError(f"It yielded {type(item).__name__} in place of ArchiveEntry.")
            with deadline.paused():
                await run_on(loop, partial(hand_over, build(ArchiveEntry, item)))

        async def work() -> None:
            await each(self._part.instance.read(_WatchedSource(source, deadline)), accept)

        reading = asyncio.create_task(self._call(work, deadline))
        reading.add_done_callback(lambda _: entries.put_nowait(None))
        try:
            while entry := await entries.get():
                yield entry
                entries.task_done()
            await reading
        finally:
            reading.cancel()


class _WatchedSource:
    """Takes each use of the source as a sign of life: a reader may pass over stored entries for hours."""

    def __init__(self, source: ArchiveSource, deadline: Deadline) -> None:
        self._source, self._deadline = source, deadline

    def __getattr__(self, name: str) -> Any:
        self._deadline.renew()
        return getattr(self._source, name)
