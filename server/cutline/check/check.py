"""What a program can do with one check."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cutline.check.queue import INTERRUPTED, Job
from cutline.check.results import Results, carry_results
from cutline.check.state import CheckState
from cutline.errors import CutlineError, NotFound
from cutline.home.files import StorageError
from cutline.home.history import History
from cutline.inputs.claims import read_address, validate
from cutline.inputs.cut_off import stays_cut
from cutline.inputs.notes import edited_note, read_rating
from cutline.pictures import Picture
from cutline.values import Part, Region, Report
from cutline.values.encoding import now, to_json
from cutline.values.stored import CLAIM, StoredReport
from cutline.web.sharing import shareable

if TYPE_CHECKING:
    from cutline.check.checker import Checker

_POLL_SECONDS = 0.5


class Check:
    """One run from claim to report. `Checker.start` and `Checker.open` make it.

    `async for report in check` yields the report as it stands and after each change, until it is finished.
    """

    def __init__(self, checker: "Checker", job: Job) -> None:
        self.checker = checker
        self.id, self._job, self._queue = job.id, job, job.queue

    async def __aiter__(self) -> AsyncIterator[Report]:
        while (report := await self.report()).state == "running":
            yield report
            await self.changed(report.revision)
        yield report

    async def report(self) -> Report:
        """The report as it stands. From the history, evidence comes with thumbnails as its pictures."""
        return (await self._job.load()).report()

    async def stored_report(self) -> StoredReport:
        """The report with rejected evidence, and with digests in place of pictures."""
        state = await self._job.settled()
        report = state.stored().report if state else await self._job.stored_report()
        return replace(report, shareable_image_url=shareable(report.claim.image_url or ""))

    async def as_json(self) -> dict[str, Any]:
        """The report as the HTTP API gives it, with rejected evidence and without the pictures."""
        report = await self.stored_report()
        if self._job.keep:
            with suppress(StorageError):  # A check that is served from memory needs no history.
                report = replace(
                    report, checked_before=await self._queue.storage(History.checked_before, self.id)
                )
        return dict(to_json(report))

    async def wait(self) -> Report:
        """Wait until the check is finished, and return its report."""
        await self._job.wait()
        return [report async for report in self][-1]

    async def changed(self, since: int) -> None:
        """Wait until the report's `revision` is past `since`."""
        while self._job.state is None and (await self._job.stored_report()).revision <= since:
            if self._queue.closed:
                raise CutlineError(INTERRUPTED)
            await asyncio.sleep(_POLL_SECONDS)  # Only another process can be changing it.
        if self._job.state:
            await self._job.state.changed(since)

    async def picture(self, evidence_id: str | None = None) -> Picture:
        """The claim's picture, or that of one piece of evidence, or of a part (`p1`, `p2`…)."""
        name, state = evidence_id or CLAIM, self._job.state
        held = state.pictures if state else await self._queue.storage(History.pictures, self.id, name)
        if name not in held:
            raise NotFound("There is no such picture.")
        return held[name]

    async def cancel(self) -> None:
        """Stop the check. One that had reached a verdict, and was being revised, keeps a verdict."""
        await self._job.cancel()

    async def retry(self, **changes: Any) -> "Check":
        """Start a new check of the claim, with `changes` such as `caption`. This check stays as it is.

        For the same picture, the pages that were handed in are read again, and what was rejected stays so.
        """
        old = await self._job.load()
        # A collage's parts are found anew, and no part belongs to another picture.
        parts = tuple(part for part in old.claim.parts if part.kind != "collage" and "picture" not in changes)
        changes.setdefault(
            "caption_cut", stays_cut(old.claim, changes.get("caption", old.claim.caption) or "")
        )
        claim = await asyncio.to_thread(validate, replace(old.claim, **{"parts": parts, **changes}))
        caption_from = old.caption_from if claim.caption == old.claim.caption else "edited"
        state = CheckState(claim, old.capture, caption_from, "" if "picture" in changes else old.file_name)
        given, addresses = self._job.evidence, []
        same_picture = "picture" not in changes and _places(changes.get("parts", parts)) == _places(parts)
        if same_picture and given is not None:
            state.rejected = old.rejected & {f"e{number + 1}" for number in range(len(given))}
        elif same_picture:
            state.keep_rejected(old)
            carry_results(old, state)
            addresses = self._queue.new_run(old).handed_in()
        return Check(self.checker, await self._queue.submit(state, given, addresses, self._job.keep))

    async def add_address(self, address: str) -> None:
        """Hand in a page or picture as evidence. The check runs again, to read and weigh it."""
        await self._job.hand_in(read_address(address))

    async def add_results(self, results: Results) -> None:
        """Hand in a page of search results. The check runs again, and keeps those that show the picture."""
        await self._job.hand_in(results)

    async def reject(self, evidence_id: str, rejected: bool = True) -> None:
        """Set evidence aside, or take it back. The check runs again, to weigh what is left."""
        async with self._job.revising() as state:
            if evidence_id not in state.items:
                raise NotFound("This check has no such evidence.")
            (state.rejected.add if rejected else state.rejected.discard)(evidence_id)

    async def set_note(self, note: str, previous: str | None = None) -> None:
        """Replace the note. If it is no longer the `previous` one that was edited, both texts are kept."""
        async with self._job.editing() as state:
            state.note = edited_note(state.note, note, previous)
            state.touch()
            await self._job.save(state)

    async def set_rating(self, rating: str) -> None:
        """Give the user's own verdict, in their own words. An empty one takes it back."""
        rating = read_rating(rating)
        async with self._job.editing() as state:
            if changed := rating != state.rating:
                state.rating, state.rated = rating, now() if rating else None
                state.touch()
            await self._job.save(state)
            if changed:
                self._queue.notifications.send("rated", state.report())

    async def delete(self) -> None:
        """Remove the check from the history, with its note, its pictures and its cached evidence."""
        async with self._job.editing() as state:
            self._job.announce = False  # Cutting a revision short ends the check as done.
            await self.cancel()
            if self._job.keep:
                await self._queue.storage(History.delete, self.id)
            self._job.release()
        if picture := state.claim.picture:
            await asyncio.to_thread(self._queue.cache.forget, picture.digest)


def _places(parts: Sequence[Part]) -> list[tuple[Region | None, float | None]]:
    return [(part.region, part.seconds) for part in parts]
