"""The routes under /v1/archive. A plugin holds the archive."""

import asyncio
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from aiohttp import web
from pydantic import AfterValidator

from cutline import limits
from cutline.check.check import Check
from cutline.errors import NotFound, TooLarge
from cutline.inputs.claims import PostingDay, read_address
from cutline.messages import say
from cutline.server.archive_imports import ArchiveManager, ImportQuery, Imports, ImportStatus, Json
from cutline.server.guard import CHECKER
from cutline.server.operations import Route
from cutline.server.schemas import Count
from cutline.server.uploads import FilesForm
from cutline.values.validation import Fields


@dataclass(frozen=True)
class ArchiveEntry:
    id: int
    caption: str
    title: str
    url: str
    credit: str
    text: str
    file: str
    """The name of the file that it came from, without its folder."""
    published: date | None
    archived: date | None
    taken: date | None
    has_picture: bool


@dataclass(frozen=True)
class ArchivePage:
    total: int
    """How many entries match, on all pages."""
    entries: list[ArchiveEntry]


@dataclass(frozen=True)
class Removal:
    removed: int
    undo: str | None
    """What to send to bring it back."""


def _caption(text: str) -> str:
    if len(text) > limits.CAPTION_CHARACTERS:
        raise TooLarge(f"The caption is longer than {limits.CAPTION_CHARACTERS:,} characters.")
    return text.strip()


class ArchiveQuery(Fields):
    q: str = ""
    """Words that must all be there."""
    limit: Count = 60
    """A page holds at most 200 entries."""
    offset: Count = 0


class Correction(Fields):
    caption: Annotated[str, AfterValidator(_caption)]


class Story(Correction):
    """What a checked picture really shows, and who says so."""

    url: Annotated[str, AfterValidator(lambda text: text.strip() and read_address(text))] = ""
    published: PostingDay = None
    credit: str = ""


class Undo(Fields):
    undo: str


_IMPORTS = web.AppKey("imports", Imports)
_THUMBNAIL_PIXELS = 480
_NO_ENTRY = say("The archive has no such entry.")


async def lifetime(app: web.Application) -> AsyncIterator[None]:
    app[_IMPORTS] = Imports(app[CHECKER].home)
    await asyncio.to_thread(app[_IMPORTS].clear_left_overs)
    yield
    await app[_IMPORTS].stop()


def _manager(request: web.Request) -> ArchiveManager:
    for plugin in request.app[CHECKER].registry.current():
        for part in plugin.parts:
            if hasattr(part.instance, "archive_manager") and not part.obstacle():
                manager: ArchiveManager = part.instance.archive_manager
                return manager
    raise NotFound("The archive is switched off. Switch it on under Sources.")


def _entry_id(request: web.Request) -> int:
    if not re.fullmatch("[0-9]{1,15}", request.match_info["id"]):
        raise NotFound(_NO_ENTRY)
    return int(request.match_info["id"])


@Route("GET", "/v1/archive/entries", ArchivePage)
async def list_archive(request: web.Request, query: ArchiveQuery) -> Json:
    """Search the archive, newest first."""
    return await _manager(request).browse(query.q, offset=query.offset, limit=min(query.limit, 200))


@Route("GET", "/v1/archive/entries/{id}/thumbnail", {"image/jpeg": bytes})
async def read_entry_thumbnail(request: web.Request) -> web.Response:
    """Fetch an entry's picture."""
    if (jpeg := await _manager(request).thumbnail(_entry_id(request), _THUMBNAIL_PIXELS)) is None:
        raise NotFound("There is no such picture.")
    return web.Response(body=jpeg, content_type="image/jpeg")


@Route("PATCH", "/v1/archive/entries/{id}", ArchiveEntry)
async def correct_entry(request: web.Request, body: Correction) -> Json:
    """Correct an entry's caption."""
    if (entry := await _manager(request).correct(_entry_id(request), body.caption)) is None:
        raise NotFound(_NO_ENTRY)
    return entry


@Route("DELETE", "/v1/archive/entries/{id}", Removal)
async def remove_entry(request: web.Request) -> Json:
    """Remove an entry."""
    if not (removal := await _manager(request).remove([_entry_id(request)]))["removed"]:
        raise NotFound(_NO_ENTRY)
    return removal


@Route("POST", "/v1/archive/restore", {}, 204)
async def restore_entry(request: web.Request, body: Undo) -> web.Response:
    """Bring back what was removed, under a new id."""
    await _manager(request).restore(body.undo)
    return web.Response(status=204)


@Route("POST", "/v1/archive/import", ImportStatus, 202, form=FilesForm, queued=True)
async def start_import(request: web.Request, query: ImportQuery) -> ImportStatus:
    """Add pictures, saved pages, crawls and lists. A list can name only what is sent with it."""
    await request.app[_IMPORTS].start(request, _manager(request), query)
    return request.app[_IMPORTS].status


@Route("GET", "/v1/archive/import", ImportStatus)
async def read_import(request: web.Request) -> ImportStatus:
    """See how the latest import stands."""
    return request.app[_IMPORTS].status


@Route("DELETE", "/v1/archive/import", ImportStatus)
async def stop_import(request: web.Request) -> ImportStatus:
    """Stop the import. What it has added stays."""
    await request.app[_IMPORTS].stop()
    return request.app[_IMPORTS].status


@Route("POST", "/v1/checks/{id}/archive", list[ArchiveEntry], 201)
async def archive_check(request: web.Request, check: Check, body: Story) -> list[Json]:
    """Add the checked picture to the archive, with its true story.

    One entry, or one for each scene of a video. Of a screenshot, only the post's picture is added.
    """
    manager, claim = _manager(request), (await check.report()).claim
    pictures = [part.picture for part in claim.parts if part.kind != "collage"] or [await check.picture()]
    return [await manager.add_picture(picture, **body.model_dump()) for picture in pictures]
