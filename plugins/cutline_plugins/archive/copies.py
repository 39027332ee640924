"""Finds a picture's copies in the archive, and the earliest of them however many there are.

Hashes and embeddings rank the stored pictures, and the core's matcher confirms them. Comparing a thousand
copies would take minutes, so the search only finds how far down each ranking the copies reach. It then
takes the entries within that reach by date, and confirms each as it gives it.
"""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from cutline import BadInput, Host, Picture
from cutline_plugins.archive.index import Index
from cutline_plugins.archive.store import Outline, Rows, Space, Store
from cutline_plugins.archive.views import query_views

CANDIDATES = 40
"""How much of a ranking is fetched at first."""
PATIENCE = 6
"""The copies end where this many candidates in a row are not copies."""
LIKELY_COPY = {"pictures": 0.66, "candidates": 0.5}
"""For each model, the cosine from which a candidate gets the matcher's closer look."""
EARLIEST = 10
"""So many of the earliest entries come before all others."""
_ONE_BY_ONE = 8
"""After this many copies in a row, the search goes down the ranking in growing strides."""

Ranking = list[tuple[int, bool]]
"""Pictures, the nearest first, and whether each is likely to be a copy."""


class CopyFinder:
    """One search for one picture."""

    def __init__(self, host: Host, store: Store, picture: Picture) -> None:
        self._matcher, self._store, self._picture = host.matcher, store, picture
        self._host = host
        self._within_reach: dict[int, bool] = {}
        self._compared: dict[int, bool] = {}
        self._given: set[int] = set()

    async def look_by_hash(self) -> None:
        prints = await self._matcher.fingerprints(self._picture)
        hashes = [bits for found in prints for bits in (found.bits, found.mirrored)]
        near = await to_thread(self._store.with_hash_near, hashes)

        async def ranking(count: int) -> Ranking:
            return [(number, False) for number in near[:count]]

        await self._reach(ranking)

    async def look_by_embedding(self, space: Space, index: Index) -> None:
        queries, least = await self._queries(space), LIKELY_COPY[space.kind]
        known = self._within_reach.keys() | self._compared.keys()

        async def ranking(count: int) -> Ranking:
            near = await to_thread(index.nearest, queries, count + len(known))
            return [(number, cosine >= least) for number, cosine in near if number not in known][:count]

        await self._reach(ranking)

    async def entries(self, most: int) -> AsyncIterator[int]:
        """Yield the ids of entries that show the picture, until `most` have been given in all."""
        for outline in _by_weight(await to_thread(self._store.outlines, list(self._within_reach))):
            if len(self._given) >= most:
                return
            likely = self._within_reach[outline.picture]
            if outline.id not in self._given and await self._is_copy(outline.picture, likely):
                self._given.add(outline.id)
                yield outline.id

    async def _queries(self, space: Space) -> Rows:
        if space.kind == "pictures":
            return await self._matcher.embeddings(self._picture, urgent=True)
        seen_as = await query_views(self._host, self._picture)
        return await self._host.models.embed_candidates(seen_as, urgent=True)

    async def _reach(self, fetch: Callable[[int], Awaitable[Ranking]]) -> None:
        """Take in the candidates of a ranking down to its last copy."""
        wanted = CANDIDATES
        ranking = await fetch(wanted)
        last, stride, hits, misses = -1, 1, 0, 0
        while misses < PATIENCE:
            at = last + misses + stride
            while at >= len(ranking) == wanted:
                # What has been passed keeps its place, since an approximate index may reorder a longer list.
                wanted *= 4
                ranking = list((dict(ranking) | dict(await fetch(wanted))).items())[:wanted]
            number, likely = ranking[at] if at < len(ranking) else (None, False)
            if number and await self._is_copy(number, misses < 2 and likely):
                last, hits, misses = at, hits + 1, 0
                stride = 2 * stride if hits >= _ONE_BY_ONE else 1
            elif stride > 1:
                stride = max(1, stride // 4)
            else:
                hits, misses = 0, misses + 1
        self._within_reach.update(ranking[: last + 1])

    async def _is_copy(self, number: int, likely: bool) -> bool:
        if number not in self._compared:
            self._compared[number] = False
            if copy := await to_thread(self._store.picture, number):
                with suppress(BadInput):  # One damaged copy does not hide the others.
                    match = await self._matcher.compare(self._picture, copy, likely=likely)
                    self._compared[number] = match.same
        return self._compared[number]


def _by_weight(outlines: list[Outline]) -> list[Outline]:
    """Order entries so that a cap cuts the ones that matter least.

    The earliest come first, then fact checks, then the first with each wording, and then its repeats. Within
    each group they go by date.
    """
    outlines = sorted(outlines, key=lambda outline: (outline.day is None, outline.day or "", outline.id))
    first_with = {outline.words: outline.id for outline in reversed(outlines)}
    later = sorted(outlines[EARLIEST:], key=lambda one: (not one.reviewed, first_with[one.words] != one.id))
    return outlines[:EARLIEST] + later
