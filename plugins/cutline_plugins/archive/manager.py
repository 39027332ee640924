"""What the server does with the archive for the page: add, browse, correct and remove."""

from __future__ import annotations

import asyncio
import re
import unicodedata
from asyncio import to_thread
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import Any

from cutline import BadInput, Host, Picture, say, to_json
from cutline_plugins.archive import packs, vectors
from cutline_plugins.archive.entries import TEXT_CHARACTERS, Entry, Problem, storable
from cutline_plugins.archive.importer import COPY_SIZE, Importer
from cutline_plugins.archive.progress import Progress
from cutline_plugins.archive.reading import Order
from cutline_plugins.archive.store import Store, Stored

PAGE_ENTRIES = 200
SHOWN_PROBLEMS = 500
_REPORT_SECONDS = 0.25
_SHOWN = ("caption", "title", "url", "credit", "text", "published", "archived", "taken")

Json = dict[str, Any]


class Manager:
    """Nothing here blocks the event loop. An id that no entry has gives None."""

    def __init__(self, host: Host) -> None:
        self._host, self._store = host, Store(host.folder)
        self._importing = asyncio.Lock()

    async def add_files(
        self,
        folder: Path,
        progress: Callable[[Json], None],
        *,
        lists: bool = False,
        date_order: Order | None = None,
    ) -> Json:
        """Add an upload, and return its last status. No file outside `folder` is read, and none needed later.

        Files at its top count as named. With `lists`, so do the lists in its folders.
        """
        state = Progress()

        async def report() -> None:
            while True:
                progress(_status(state))
                await asyncio.sleep(_REPORT_SECONDS)

        reporting = asyncio.create_task(report())
        try:
            async with self._importing:
                await Importer(self._host, state).add_upload(folder, date_order, lists=lists)
        finally:
            reporting.cancel()
            progress(_status(state))
        return _status(state)

    async def add_picture(
        self,
        picture: Picture,
        *,
        caption: str,
        title: str = "",
        url: str = "",
        credit: str = "",
        published: date | None = None,
        taken: date | None = None,
    ) -> Json:
        """Add one picture with its story, and return its entry."""
        entry = Entry(
            caption=_caption(caption),
            title=_typed(title),
            url=_typed(url),
            credit=_typed(credit),
            published=published,
            taken=taken,
        )
        key = await Importer(self._host, Progress()).add_one(entry, picture)
        return _shown(await to_thread(self._store.entry_with_key, key))

    async def browse(self, words: str = "", *, offset: int = 0, limit: int = 60) -> Json:
        """Return the `total` of entries that hold all the words, and a page of them, the newest first."""
        if not (0 <= offset < 2**31 and 1 <= limit <= PAGE_ENTRIES):
            raise BadInput(f"A page starts at 0 or later, and holds from 1 to {PAGE_ENTRIES} entries.")
        total, ids = await to_thread(self._store.page, _typed(words), offset, limit)
        return {"total": total, "entries": list(map(_shown, await self._entries(ids)))}

    async def thumbnail(self, id: int, longest: int = 320) -> bytes | None:
        for stored in await self._entries([id]):
            if copy := await to_thread(self._store.picture, stored.picture_id):
                return copy.data if longest >= COPY_SIZE else await to_thread(copy.jpeg, max(1, longest), 80)
        return None

    async def correct(self, id: int, caption: str) -> Json | None:
        """Replace an entry's caption. Adding its file again does not bring the old one back."""
        caption = _caption(caption)
        for stored in await self._entries([id]):
            entry = replace(stored.entry, caption=caption)
            [rows] = await vectors.embed_passages(self._host, [entry.passages])
            if await to_thread(self._store.rewrite, id, entry, vectors.caption_space(self._host), rows):
                return _shown(stored._replace(entry=entry))
        return None

    async def remove(self, ids: Sequence[int]) -> Json:
        """Return how many were `removed`, and the `undo` with which `restore` brings them back."""
        if not (held := [stored.id for stored in await self._entries(sorted(set(ids)))]):
            return {"removed": 0, "undo": None}
        kept = await to_thread(packs.set_aside, self._store, held)
        return {"removed": await to_thread(self._store.remove, held), "undo": kept.stem}

    async def restore(self, undo: str) -> int:
        if (kept := await to_thread(packs.removal, self._store, undo)) is None:
            raise BadInput("There is no such removal to undo.")
        copied = await to_thread(packs.install, self._store, kept, lambda _: None)
        await vectors.catch_up(self._host, self._store, Progress(), most=max(copied.read, vectors.BATCH))
        await to_thread(kept.unlink, missing_ok=True)
        return copied.new

    async def _entries(self, ids: Sequence[int]) -> list[Stored]:
        return await to_thread(self._store.entries, ids) if ids else []


def _typed(text: str) -> str:
    if len(text) > TEXT_CHARACTERS:
        raise BadInput(say("The text is longer than the limit of {limit} characters.", limit=TEXT_CHARACTERS))
    return unicodedata.normalize("NFC", storable(text)).strip()


def _caption(text: str) -> str:
    if not (caption := _typed(text)):
        raise BadInput("The caption is empty.")
    return caption


def _shown(stored: Stored) -> Json:
    fields = {name: to_json(getattr(stored.entry, name)) for name in _SHOWN}
    file = re.split(r"[/\\]", stored.entry.file)[-1]
    return {"id": stored.id, **fields, "file": file, "has_picture": stored.picture_id is not None}


def _status(state: Progress) -> Json:
    outcome = state.outcome
    unused = (Problem(file, group.reason) for group in outcome.unused for file in group.files)
    problems = islice(chain(outcome.problems[:SHOWN_PROBLEMS], unused), SHOWN_PROBLEMS)
    counts = {"added": outcome.added, "unchanged": outcome.unchanged, "skipped": outcome.skipped}
    return state.position()._asdict() | counts | {"problems": [vars(problem) for problem in problems]}
