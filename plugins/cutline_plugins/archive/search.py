"""Searches the archive by picture and by words."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace

from cutline import Evidence, Host, Picture, SourceError, say
from cutline_plugins.archive.copies import CopyFinder
from cutline_plugins.archive.index import Index
from cutline_plugins.archive.store import Space, Store
from cutline_plugins.archive.vectors import caption_space, picture_spaces

COPY_ENTRIES = 90
"""The most entries with the picture that one search gives. A check takes 100 results from a retriever."""
FIRST_ENTRIES = 5
"""So many of those that the hashes find are given at once, before the image model runs."""
CAPTION_HITS = 5
NEAR_CAPTION = 0.58
_NOT_INDEXED = say("The archive is not indexed with the model now in use. Run `cutline archive repair`.")


class Search:
    def __init__(self, host: Host) -> None:
        self._host, self._store = host, Store(host.folder)
        self._indexes: dict[Space, Index] = {}

    async def find(self, picture: Picture | None, text: str) -> AsyncIterator[Evidence]:
        """Yield the entries that show the picture, then those whose words are near `text`."""
        facts = await to_thread(self._store.facts)
        if not facts:
            return
        given: set[int] = set()
        if picture:
            async for number in self._with_picture(picture):
                given.add(number)
                for item in await to_thread(self._evidence, [number]):
                    yield replace(item, found_by="image", same_image=True)
        if text.strip():
            near = [number for number in await self._near_words(text, facts) if number not in given]
            for item in await to_thread(self._evidence, near):
                yield item

    async def _with_picture(self, picture: Picture) -> AsyncIterator[int]:
        finder = CopyFinder(self._host, self._store, picture)
        await finder.look_by_hash()
        async for number in finder.entries(FIRST_ENTRIES):
            yield number
        # Even after a hit: the earliest copy may be another crop, which no hash finds.
        searched: set[Space] = set()
        # Asked again afterwards, since a migration that has just ended takes the old vectors away.
        while spaces := [space for space in await to_thread(self._spaces) if space not in searched]:
            for space in spaces:
                await finder.look_by_embedding(space, self._index(space))
                searched.add(space)
        async for number in finder.entries(COPY_ENTRIES):
            yield number

    def _spaces(self) -> list[Space]:
        """Return the spaces that between them hold every picture: one, or two during a migration."""
        facts, usable = self._store.facts(), picture_spaces(self._host)
        if whole := [space for space in usable if facts.get(space.kind) == space.model]:
            for other in usable:
                if other != whole[0]:  # A migration has ended, and the old index would only take up memory.
                    self._indexes.pop(other, None)
            return whole[:1]
        if not self._store.covers(usable):
            raise SourceError(_NOT_INDEXED)
        return usable

    def _evidence(self, ids: Iterable[int]) -> list[Evidence]:
        found = self._store.entries(list(ids))
        return [entry.evidence("caption", self._store.picture(picture)) for _, entry, picture in found]

    async def _near_words(self, text: str, facts: dict[str, str]) -> list[int]:
        if facts.get("captions") != (space := caption_space(self._host)).model:
            raise SourceError(_NOT_INDEXED)
        index = self._index(space)
        near = await to_thread(index.nearest, await self._host.models.embed_sentences([text]), CAPTION_HITS)
        found = [number for number, cosine in near if cosine >= NEAR_CAPTION]
        # A name or a few keywords mean little to a sentence model. Words that many entries hold say nothing.
        exact = await to_thread(self._store.with_words, text, CAPTION_HITS + 1)
        return list(dict.fromkeys(found + exact if len(exact) <= CAPTION_HITS else found))[:CAPTION_HITS]

    def _index(self, space: Space) -> Index:
        return self._indexes.setdefault(space, Index(self._store, space))
