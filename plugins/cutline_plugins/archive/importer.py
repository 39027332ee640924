"""Adds to the archive, a batch of entries a transaction, so that a kill loses only those.

Three steps overlap: readers yield entries, a thread for each core reduces and hashes their pictures, and the
models embed them in batches. Entries are stored in the order in which they were read.
"""

from __future__ import annotations

import asyncio
import io
import os
from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from PIL.Image import Image

from cutline import ArchiveEntry, ArchiveReader, BadInput, CutlineError, Host, Picture, say
from cutline_plugins.archive import vectors
from cutline_plugins.archive.entries import Entry, Problem
from cutline_plugins.archive.folders import stamp
from cutline_plugins.archive.progress import Outcome, Progress
from cutline_plugins.archive.reading import Order, Reading, Scope
from cutline_plugins.archive.sources import Sources, is_bare
from cutline_plugins.archive.store import Addition, Rows, Space, Store
from cutline_plugins.archive.vectors import BATCH
from cutline_plugins.archive.views import lookup_of

COPY_SIZE = 1024
_STEP = 24
_LARGE_BYTES = 32 * 2**20
"""No further file is read while one of this size is in memory."""


@dataclass(frozen=True)
class _Reduced:
    addition: Addition
    views: list[Picture] = field(default_factory=list)
    last: bool = True
    """False for a video's scenes but the last."""


_Step = asyncio.Task[list[_Reduced]] | Reading
"""An entry whose picture is being reduced, or the end of a source."""


class Importer:
    """One import. Nothing in it blocks the event loop, and cancelling it keeps what has been stored."""

    def __init__(self, host: Host, progress: Progress) -> None:
        self._host, self._progress = host, progress
        self._store = Store(host.folder)
        self._used: set[Path] = set()
        self._cores = asyncio.Semaphore(os.cpu_count() or 1)
        self._steps: asyncio.Queue[_Step | None] = asyncio.Queue(BATCH)
        self._reducing: set[asyncio.Task[list[_Reduced]]] = set()

    async def add(self, names: Sequence[Path | str], order: Order | None = None) -> Outcome:
        sources = Sources(await to_thread(self._host.archive_readers))
        await to_thread(sources.add_named, names)
        return await self._add(sources, Scope(), order)

    async def add_upload(self, folder: Path, order: Order | None, *, lists: bool) -> Outcome:
        sources, folder = (
            Sources(await to_thread(self._host.archive_readers)),
            await to_thread(folder.resolve),
        )
        await to_thread(partial(sources.add_upload, folder, everything=lists))
        return await self._add(sources, Scope(folder), order)

    async def add_one(self, entry: Entry, picture: Picture) -> str:
        """Add a picture without waiting for a long migration, and return its entry's key."""
        reduced = await self._reduce(entry, picture, "", "")
        await self._put(reduced)
        await vectors.catch_up(self._host, self._store, self._progress, most=BATCH)
        return reduced[0].addition.key

    async def _add(self, sources: Sources, scope: Scope, order: Order | None) -> Outcome:
        for problem in sources.problems:
            self._progress.report(replace(problem, where=scope.shown(problem.where)))
        if sources.found:
            await vectors.catch_up(self._host, self._store, self._progress, most=0)
            self._progress.stage("adding", len(sources.found))
            steps = [asyncio.create_task(self._read_all(sources, scope, order))]
            steps.append(asyncio.create_task(self._store_all()))
            try:
                await asyncio.gather(*steps)
            finally:
                for task in (running := [*steps, *self._reducing]):
                    task.cancel()
                await asyncio.gather(*running, return_exceptions=True)
            await vectors.catch_up(self._host, self._store, self._progress)
            await vectors.update_indexes(self._host, self._store, self._progress)
        outcome = self._progress.outcome
        for group in await to_thread(sources.unused, self._used):
            outcome.unused.append(replace(group, files=list(map(scope.shown, group.files))))
            outcome.skipped += group.count
        return outcome

    async def _read_all(self, sources: Sources, scope: Scope, order: Order | None) -> None:
        for location, reader in sources.in_order():
            if is_bare(reader) and location in self._used:
                continue
            reading = Reading(location, order, scope, self._progress)
            await self._read(reading, reader)
            reading.expect(0)
            # A picture that this source has described is no longer to be added alone.
            described = sum(
                path in sources.found and is_bare(sources.found[path]) and path != location
                for path in reading.used - self._used
            )
            self._progress.expect(-described)
            self._used |= reading.used
        await self._steps.put(None)

    async def _read(self, reading: Reading, reader: ArchiveReader) -> None:
        if not await to_thread(self._recall, reading, reader):
            return
        try:
            async for given in reader.read(reading):
                await self._take(reading, given)
        except CutlineError as error:  # One odd file must not end an import of thousands.
            reading.report(str(error))
        await self._steps.put(reading)

    def _recall(self, reading: Reading, reader: ArchiveReader) -> bool:
        """Look up what the source gave before, and return whether it has to be read."""
        location = reading.location
        if isinstance(location, Path) and not reading.allows(location):
            self._progress.report(Problem(location.name, "It is a link to a file outside the upload."))
            return False
        reading.seen, finished = self._store.seen(reading.origin)
        if isinstance(location, Path) and not reading.scope.upload and hasattr(reader, "stamp"):
            reading.whole = reader.stamp(location)
        if reading.whole and reading.whole == finished:
            self._progress.advance(0, unchanged=len(set(reading.seen.values())))
            reading.used.update(self._store.files_used_by(reading.origin))
            return False
        return True

    async def _take(self, reading: Reading, given: ArchiveEntry) -> None:
        entry, picture = reading.entry_of(given), given.picture
        if not picture and not entry.passages:
            reading.report(say("It has no picture, caption or title by which to find it."), given.where)
            return
        mark = given.stamp
        if not mark or reading.scope.upload:
            mark = await to_thread(lambda: stamp(entry.dumps(), picture and picture.digest))
        if reading.knows(mark):
            return
        reading.current.add(mark)
        reading.count()
        await self._cores.acquire()
        task = asyncio.create_task(self._reduce_or_report(reading, entry, picture, mark, given.where))
        self._reducing.add(task)
        task.add_done_callback(self._reducing.discard)
        await self._steps.put(task)
        if picture and len(picture.data) > _LARGE_BYTES:
            await asyncio.wait([task])

    async def _reduce_or_report(
        self, reading: Reading, entry: Entry, picture: Picture | None, mark: str, where: str
    ) -> list[_Reduced]:
        try:
            return await self._reduce(entry, picture, reading.origin, mark)
        except BadInput as error:
            reading.fail(str(error), where)
            return []
        finally:
            self._cores.release()

    async def _reduce(self, entry: Entry, original: Picture | None, origin: str, mark: str) -> list[_Reduced]:
        """Return what is stored of an entry: one addition, or one for each scene of a video."""
        addition = Addition(entry=entry, origin=origin, stamp=mark)
        if original is None:
            return [_Reduced(addition)]
        frames, reduced = await to_thread(_frames, original), []
        for number, (image, copy) in enumerate(frames):
            hashes, seen_as = await lookup_of(self._host, image)
            # A video's last scene bears the stamp, so that an import that is cut off takes it up again.
            last = number == len(frames) - 1
            own = replace(addition, picture=copy, hashes=hashes, stamp=mark if last else f"{mark}-{number}")
            reduced.append(_Reduced(own, seen_as, last))
        return reduced

    async def _store_all(self) -> None:
        batch: list[_Reduced] = []
        ended: list[Reading] = []
        while True:
            if isinstance(step := await self._steps.get(), Reading):
                ended.append(step)
            elif step:
                batch += await step
            if step is None or max(len(batch), len(ended)) >= BATCH:
                added = await self._put(batch)
                self._progress.advance(0, added=added, unchanged=len(batch) - added)
                await to_thread(self._conclude, ended)
                batch, ended = [], []
            if step is None:
                return

    async def _put(self, batch: list[_Reduced]) -> int:
        """Embed and store a batch, and count the entries that were new."""
        if not batch:
            return 0
        pictures, captions = vectors.picture_spaces(self._host)[0], vectors.caption_space(self._host)
        embedded = await self._embed_new(batch, pictures)
        passages = await vectors.embed_passages(self._host, [one.addition.entry.passages for one in batch])
        ready = []
        for addition, words in zip((one.addition for one in batch), passages, strict=True):
            seen = {pictures: embedded[addition.picture]} if addition.picture in embedded else {}
            ready.append(replace(addition, vectors={captions: words} | seen))
        return await to_thread(self._store.add, ready)

    async def _embed_new(self, batch: list[_Reduced], space: Space) -> dict[Picture, Rows]:
        """Embed the pictures that are not stored yet. It is the slowest step, so progress is counted here."""
        embedded: dict[Picture, Rows] = {}
        for start in range(0, len(batch), _STEP):
            some = batch[start : start + _STEP]
            new = {one.addition.picture: one.views for one in some if one.addition.picture}
            stored = await to_thread(self._store.digests_among, [copy.digest for copy in new])
            new = {copy: seen_as for copy, seen_as in new.items() if copy.digest not in stored}
            rows = await vectors.embed_copies(self._host, space, list(new), list(new.values()))
            embedded.update(zip(new, rows, strict=True))
            self._progress.advance(sum(one.last for one in some))
        return embedded

    def _conclude(self, ended: list[Reading]) -> None:
        """Close the books on sources whose entries are all stored."""
        for reading in ended:
            if not reading.current and not reading.failed:
                self._progress.report(Problem(reading.origin, say("It holds nothing to add.")))
            elif reading.whole and not reading.failed:
                self._store.finish(reading.origin, reading.whole, reading.used)
            if reading.current - reading.seen.keys() and reading.seen.keys() - reading.current:
                self._note_earlier_versions(reading)

    def _note_earlier_versions(self, reading: Reading) -> None:
        """Name the entries that a file gave before, for a picture and address that it now describes anew."""
        seen, _ = self._store.seen(reading.origin)
        now = {seen[mark] for mark in reading.current & seen.keys()}
        entries = self._store.entries(sorted(set(seen.values())))
        described = {(stored.picture_id, stored.entry.url) for stored in entries if stored.id in now}
        if ids := [s.id for s in entries if s.id not in now and (s.picture_id, s.entry.url) in described]:
            reason = say("What it said before of the same picture is kept too.")
            if not reading.scope.upload:
                reason += f" If that was a mistake: cutline archive remove {' '.join(map(str, ids))}"
            reading.report(reason, skipped=False)


def _frames(original: Picture) -> list[tuple[Image, Picture]]:
    """Return the reduced pixels and their file, of the picture or of each scene of a video."""
    return [_copy_of(scene) for _, scene in original.scenes()] or [_copy_of(original)]


def _copy_of(picture: Picture) -> tuple[Image, Picture]:
    """An entry's key rests on the copy's bytes, so they must not change."""
    image, buffer = picture.image(COPY_SIZE), io.BytesIO()
    image.save(buffer, "JPEG", quality=85)
    return image, Picture(buffer.getvalue())
