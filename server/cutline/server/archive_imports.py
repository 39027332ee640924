"""Hands uploaded files to the plugin that holds the archive, and follows its progress."""

import asyncio
import logging
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal, Protocol

from aiohttp import web

from cutline.errors import Busy
from cutline.home.files import private_folder
from cutline.inputs.dates import Order
from cutline.pictures import Picture
from cutline.plugins.discovery import describe
from cutline.server.uploads import receive_files
from cutline.values.validation import Fields

log = logging.getLogger("cutline")

Json = dict[str, Any]
_LEFT_OVER_SECONDS = 24 * 3_600
"""The age at which an upload's folder must be that of a server that was killed."""


class ArchiveManager(Protocol):
    """What a retriever offers as its `archive_manager`."""

    async def add_files(
        self, folder: Path, progress: Callable[[Json], None], *, lists: bool, date_order: Order | None
    ) -> Json: ...

    async def add_picture(
        self, picture: Picture, *, caption: str, url: str, credit: str, published: date | None
    ) -> Json: ...

    async def browse(self, words: str, *, offset: int, limit: int) -> Json: ...

    async def thumbnail(self, id: int, longest: int) -> bytes | None: ...

    async def correct(self, id: int, caption: str) -> Json | None: ...

    async def remove(self, ids: Sequence[int]) -> Json: ...

    async def restore(self, undo: str) -> int: ...


@dataclass(frozen=True)
class ImportProblem:
    where: str
    reason: str
    skipped: bool
    """False for a remark on something that was added."""


@dataclass(frozen=True)
class ImportStatus:
    """How the latest import stands."""

    state: Literal["idle", "running", "done", "cancelled", "failed"] = "idle"
    stage: Literal["receiving", "looking", "indexing", "adding", "finishing"] = "receiving"
    done: int = 0
    """How far the stage has come, out of `total` where that is known."""
    total: int | None = None
    per_second: float | None = None
    seconds_left: float | None = None
    added: int = 0
    unchanged: int = 0
    skipped: int = 0
    problems: list[ImportProblem] = field(default_factory=list)
    """The first 500."""
    error: str | None = None


class ImportQuery(Fields):
    lists: bool = False
    """Whether to read the lists inside a folder too. They may hold claims that are yet to be checked."""
    date_order: Order | None = None


class Imports:
    """Runs one import at a time, from a private copy of the files that is deleted afterwards."""

    def __init__(self, home: Path) -> None:
        self.status = ImportStatus()
        self._folder = home / "uploads"
        self._task: asyncio.Task[None] | None = None

    async def start(self, request: web.Request, manager: ArchiveManager, query: ImportQuery) -> None:
        """Return once the files have come. Raises what kept them from coming."""
        if self.status.state == "running":
            raise Busy("Other files are being added to the archive. Try again when they are done.")
        self.status = ImportStatus("running")
        received = asyncio.get_running_loop().create_future()
        self._task = asyncio.create_task(self._run(request, manager, query, received))
        await received

    async def stop(self) -> None:
        if self._task and not self._task.done():
            if not self._task.cancelling():
                self._task.cancel()
            await asyncio.wait([self._task], timeout=10)

    def clear_left_overs(self) -> None:
        for folder in self._folder.glob("*"):
            if folder.stat().st_mtime < time.time() - _LEFT_OVER_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)

    async def _run(
        self,
        request: web.Request,
        manager: ArchiveManager,
        query: ImportQuery,
        received: asyncio.Future[None],
    ) -> None:
        def advance(changes: Json) -> None:
            self.status = replace(self.status, **changes)

        ending: Json = {"state": "cancelled"}
        folder, refusal = None, None
        try:
            folder = Path(tempfile.mkdtemp(dir=private_folder(self._folder)))
            await receive_files(request, folder, lambda files: advance({"done": files}))
            received.set_result(None)
            advance({"stage": "looking", "done": 0})
            outcome = await manager.add_files(folder, advance, lists=query.lists, date_order=query.date_order)
            ending = outcome | {"state": "done"}
        except Exception as error:
            if received.done():
                ending = {"state": "failed", "error": describe(error)}
                log.error("The files could not be added to the archive: %s", ending["error"])
            else:
                ending, refusal = {"state": "idle"}, error
        finally:
            try:
                if folder:
                    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
            finally:
                advance(ending)
                if not received.done():
                    received.set_exception(refusal) if refusal else received.set_result(None)
