"""Finds the user's earlier checks of a picture, or of a copy. They are shown, and are never evidence.

Hashes and embeddings rank the pictures in the history, and the matcher confirms them. Embeddings find
crops and lettered copies. They are used only by a checker whose other work has loaded the image model.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from cutline.check.state import CheckState
from cutline.errors import BadInput, CutlineError, NotFound
from cutline.home import looks
from cutline.home.history import History
from cutline.home.listing import MOST_EARLIER
from cutline.home.looks import Look
from cutline.matching import Matcher
from cutline.models import Models
from cutline.pictures import Picture

log = logging.getLogger("cutline")
_CLOSE_BITS = 14
_CLOSE_COSINE = 0.6
_LIKELY_COSINE = 0.66
"""From here the best candidates get the matcher's closer look."""
_PATIENCE = 4
"""The copies end where this many candidates in a row are not copies."""
_CANDIDATES = 40
_AT_ONCE = 12
"""So many checks that the index lacks are added before a search. `index_all` does the rest."""

Ranking = list[tuple[Look, float]]


class Recall:
    """Keeps the history's index of pictures, and searches it. `storage` runs a function on the history."""

    def __init__(self, storage: Callable[..., Awaitable[Any]], matcher: Matcher, models: Models) -> None:
        self._storage, self._matcher, self._models = storage, matcher, models
        self._indexing = asyncio.Lock()
        self._model_in_use = False

    async def search(self, state: CheckState) -> None:
        """Index a stored check's pictures, and record which earlier ones are copies. Faults are logged."""
        pictures = state.own_pictures
        try:
            model = self._model()
            if state.recalled == (sought := (model, *(picture.digest for picture in pictures.values()))):
                return
            await self._index(state.id, pictures, model)
            await self._index_some(_AT_ONCE)
            earlier = await self._storage(looks.before, state.id, model)
            remarked = await self._storage(looks.remarked)
            copies: set[str] = set()
            for picture in dict.fromkeys(pictures.values()) if earlier else ():
                for ranking in await self._rankings(picture, earlier, model):
                    await self._confirm(picture, ranking, remarked, copies)
            if copies:
                await self._storage(looks.add_copies, state.id, copies)
                state.touch()
            state.recalled = sought
        except CutlineError as error:
            log.warning("Earlier checks of the picture could not be looked up. %s", error)

    async def index_all(self, busy: Callable[[], object]) -> None:
        """Index the checks of an older Cutline or another model, pausing while the checker is `busy`."""
        try:
            while busy() or await self._index_some(1):
                if busy():
                    await asyncio.sleep(1)
        except CutlineError as error:
            log.warning("Past checks could not all be indexed by picture. %s", error)

    def _model(self) -> str:
        self._model_in_use |= "pictures" in self._models.providers()  # An idle server unloads it again.
        return self._models.image_model if self._model_in_use else ""

    async def _index_some(self, most: int) -> bool:
        async with self._indexing:
            model = self._model()
            lacking = await self._storage(looks.lacking, model, most)
            for check_id in lacking:
                with suppress(NotFound):
                    stored = CheckState.reopen(await self._storage(History.load, check_id))
                    await self._index(check_id, stored.own_pictures, model)
            return bool(lacking)

    async def _index(self, check_id: str, pictures: Mapping[str, Picture], model: str) -> None:
        found = []
        for name, picture in pictures.items():
            with suppress(BadInput):  # One damaged picture does not hide the others.
                prints = await self._matcher.fingerprints(picture)
                rows = await self._embeddings(picture) if model else [b""] * len(prints)
                for view, row in zip(prints, rows, strict=True):
                    found.append(Look(check_id, name, picture.digest, view.bits.to_bytes(8), row))
        await self._storage(looks.store, check_id, model, found)

    async def _embeddings(self, picture: Picture) -> list[bytes]:
        """A cosine ignores length, so each row is stretched to fill eight bits."""
        rows = await self._matcher.embeddings(picture, urgent=True)
        return [np.rint(row * 127 / np.abs(row).max()).astype(np.int8).tobytes() for row in rows]

    async def _rankings(self, picture: Picture, earlier: Sequence[Look], model: str) -> list[Ranking]:
        prints = await self._matcher.fingerprints(picture)
        hashes = [bits for view in prints for bits in (view.bits, view.mirrored)]
        rankings = [await asyncio.to_thread(_by_hash, earlier, hashes)]
        if model:
            rankings.append(await asyncio.to_thread(_by_embedding, earlier, await self._embeddings(picture)))
        return rankings

    async def _confirm(
        self, picture: Picture, ranking: Ranking, remarked: set[str], copies: set[str]
    ) -> None:
        """Add the digests of the ranking's copies to `copies`.

        Once there are as many as a report lists, only the `remarked` pictures, which lead it, are compared.
        """
        misses = compared = 0
        for look, cosine in ranking:
            if len(copies) >= MOST_EARLIER and look.picture not in remarked:
                continue
            if (compared := compared + 1) > _CANDIDATES:
                return
            likely = misses < 2 and cosine >= _LIKELY_COSINE
            if look.picture in copies or await self._is_copy(picture, look, likely):
                copies.add(look.picture)
                misses = 0
            elif (misses := misses + 1) == _PATIENCE:
                return

    async def _is_copy(self, picture: Picture, look: Look, likely: bool) -> bool:
        if look.picture == picture.digest:
            return True
        held = await self._storage(History.pictures, look.check_id, look.name)
        with suppress(BadInput):
            return bool(held) and (await self._matcher.compare(picture, held[look.name], likely=likely)).same
        return False


def _by_hash(earlier: Sequence[Look], hashes: Sequence[int]) -> Ranking:
    theirs = np.frombuffer(b"".join(look.hash for look in earlier), ">u8")
    distances = np.bitwise_count(theirs[:, None] ^ np.array(hashes, np.uint64)).min(axis=1)
    near = np.argsort(distances, kind="stable")[: (distances <= _CLOSE_BITS).sum()]
    return _distinct([(earlier[at], 0.0) for at in near])


def _by_embedding(earlier: Sequence[Look], embeddings: Sequence[bytes]) -> Ranking:
    if not (embedded := [look for look in earlier if look.embedding]):
        return []
    theirs, ours = (
        np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1).astype(np.float32)
        for rows in ([look.embedding for look in embedded], embeddings)
    )
    lengths = np.outer(*(np.sqrt(np.einsum("ij,ij->i", rows, rows)) for rows in (theirs, ours)))
    cosines = (theirs @ ours.T / lengths).max(axis=1)
    near = np.argsort(-cosines, kind="stable")[: (cosines >= _CLOSE_COSINE).sum()]
    return _distinct([(embedded[at], float(cosines[at])) for at in near])


def _distinct(ranking: Ranking) -> Ranking:
    """Keep each file once, however often it was checked."""
    first: dict[str, tuple[Look, float]] = {}
    for look, cosine in ranking:
        first.setdefault(look.picture, (look, cosine))
    return list(first.values())
