"""Embeds pictures and words, and gives vectors to the entries that lack them.

Pictures go to the small candidate model, or to the image model on a machine without it. An archive that was
made with one is searched with that one until every picture has a vector from the other.
"""

from __future__ import annotations

import asyncio
from asyncio import to_thread
from collections.abc import Sequence
from functools import partial

import numpy as np

from cutline import BadInput, Host, Picture
from cutline_plugins.archive.index import Index
from cutline_plugins.archive.progress import Progress
from cutline_plugins.archive.store import Rows, Space, Store
from cutline_plugins.archive.views import lookup_of

BATCH = 96


def picture_spaces(host: Host) -> list[Space]:
    """Return the spaces in which this machine can embed a picture, the one to store in first."""
    small = host.models.candidate_model
    return [*([Space("candidates", small)] if small else []), Space("pictures", host.models.image_model)]


def caption_space(host: Host) -> Space:
    return Space("captions", host.models.sentence_model)


async def embed_passages(host: Host, groups: Sequence[list[str]]) -> list[Rows]:
    texts = [text for group in groups for text in group]
    # Texts of a length go through the model together, and need no padding.
    order = np.argsort([len(text) for text in texts])
    rows = await host.models.embed_sentences([texts[at] for at in order])
    return _split(rows[np.argsort(order)], groups)


async def embed_copies(
    host: Host, space: Space, copies: Sequence[Picture], seen_as: Sequence[list[Picture]]
) -> list[Rows]:
    """Return the rows of each stored copy. `seen_as` holds its views, for the candidate model."""
    if space.kind == "pictures":
        return await asyncio.gather(*map(host.matcher.embeddings, copies))
    return _split(await host.models.embed_candidates([view for some in seen_as for view in some]), seen_as)


async def catch_up(host: Host, store: Store, progress: Progress, *, most: int | None = None) -> None:
    """Embed what lacks a vector of the models now in use, unless that is more than `most` entries.

    It can be stopped at any point, and carries on from there the next time.
    """
    facts = await to_thread(store.facts)
    for space in (caption_space(host), picture_spaces(host)[0]):
        last, adopted = 0, facts.get(space.kind) == space.model
        while not adopted:
            owners = await to_thread(store.without_vectors, space, last)
            if most is not None and len(owners) > most:
                break
            if owners:
                progress.stage("indexing", len(owners))
                for start in range(0, len(owners), BATCH):
                    await _embed_stored(host, store, space, batch := owners[start : start + BATCH])
                    progress.advance(len(batch))
                # Before searches move to this space, so that none has to scan it whole.
                await to_thread(Index(store, space).update)
                last = owners[-1]
            adopted = await to_thread(store.adopt, space, last)


async def update_indexes(host: Host, store: Store, progress: Progress, *, anew: bool = False) -> None:
    progress.stage("finishing")
    for space in (caption_space(host), *picture_spaces(host)):
        await to_thread(partial(Index(store, space).update, progress.advance, anew=anew))


async def _embed_stored(host: Host, store: Store, space: Space, owners: list[int]) -> None:
    if space.kind == "captions":
        entries = await to_thread(store.entries, owners)
        owners = [stored.id for stored in entries]
        rows = await embed_passages(host, [stored.entry.passages for stored in entries])
    else:
        loaded = await asyncio.gather(*(_load(host, store, number) for number in owners))
        whole = {number: pair for number, pair in zip(owners, loaded, strict=True) if pair}
        owners, pairs = list(whole), whole.values()
        rows = await embed_copies(host, space, [pair[0] for pair in pairs], [pair[1] for pair in pairs])
    await to_thread(store.put_vectors, space, dict(zip(owners, rows, strict=True)))


async def _load(host: Host, store: Store, number: int) -> tuple[Picture, list[Picture]] | None:
    """Return a stored copy with its views. A damaged one could match nothing, and holds up no others."""
    if (copy := await to_thread(store.picture, number)) is None:
        return None
    try:
        return copy, (await lookup_of(host, await to_thread(copy.image))).views
    except BadInput:
        return None


def _split(rows: Rows, groups: Sequence[Sequence[object]]) -> list[Rows]:
    return np.split(rows, np.cumsum([len(group) for group in groups], dtype=int))[:-1]
