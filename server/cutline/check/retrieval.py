"""Asks the retrievers, examines their results, and follows up the copies that they find."""

import asyncio
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from cutline import limits
from cutline.check.examiner import Examiner
from cutline.check.printed import drop_scenery_caption
from cutline.check.results import Results, take_results
from cutline.check.state import CheckState, identity
from cutline.check.supervise import Failure, supervise
from cutline.check.worker import Worker
from cutline.language.searching import Searches
from cutline.messages import say
from cutline.pictures import Picture
from cutline.values import Evidence, Part, Query, QueryKind, Sends
from cutline.web import Http

EXAMINED_AT_ONCE = 12
EXAMINING_SECONDS = 60.0
FOLLOWED_MATCHES = 6
"""Copies that are followed up as they arrive. As many again are chosen once all have arrived."""
RESERVED_FOR_EARLIEST = 20
"""Of a retriever's places, those that are filled last, with the earliest of its remaining results."""
RESULTS_READ = 2_000


@dataclass(frozen=True)
class Services:
    examiner: Examiner
    searches: Searches
    local_http: Http
    """For the results of plugins that send nothing: it reaches their own local services and no further."""
    http: Http | None
    """For the results that the user hands in. None in offline mode."""


@dataclass
class Retrieval:
    """Gathers the evidence of one run into its state, and calls `on_evidence` for each piece."""

    services: Services
    state: CheckState
    retrievers: Sequence[Worker]
    tasks: asyncio.TaskGroup
    on_evidence: Callable[[], None]

    def __post_init__(self) -> None:
        self._examinations: dict[Hashable, asyncio.Task[Evidence | None]] = {}
        self._sought: list[Picture] = []
        self._examining = asyncio.Semaphore(EXAMINED_AT_ONCE)
        self._followed: dict[str, asyncio.Task[list[Evidence]]] = {}

    @property
    def _cover(self) -> int | None:
        """The number of the part that is the claim's own picture, as in a video."""
        claim = self.state.claim
        return next((n for n, part in enumerate(claim.parts, 1) if part.picture == claim.picture), None)

    async def search(self, kind: QueryKind, text: str, copy: Evidence | None = None) -> list[Evidence]:
        """Ask every retriever that takes this kind of query and may run."""
        claim = self.state.claim
        query = Query(claim=claim, text=text, kind=kind, evidence=copy)
        sought = copy.part if copy else self._cover
        found: list[str] = []

        async def ask(worker: Worker) -> None:
            if not await worker.takes(disclosed := worker.disclosure.query(query)):
                return
            if obstacle := worker.part.obstacle(disclosed):
                worker.record(status="skipped", detail=obstacle)
            else:
                await worker.attempt(self._retrieve(worker, disclosed, sought, found))

        await asyncio.gather(*map(ask, self.retrievers))
        return [self.state.items[name] for name in dict.fromkeys(found)]

    async def search_parts(self) -> None:
        """Search for each of the claim's parts by its picture alone. The caption has a search of its own."""
        claim = self.state.claim
        fresh = {
            n: part
            for n, part in enumerate(claim.parts, 1)
            if part.picture not in (claim.picture, *self._sought)
        }
        self._sought += [part.picture for part in fresh.values()]

        async def ask(worker: Worker, number: int, part: Part) -> None:
            alone = replace(claim, picture=part.picture, caption="", image_url=None, parts=())
            query, retriever = worker.disclosure.query(Query(claim=alone, text="")), worker.part
            by_picture = retriever.sends in (Sends.NOTHING, Sends.PICTURE) or retriever.plugin.picture_details
            if by_picture and not retriever.obstacle(query) and await worker.takes(query):
                await worker.attempt(self._retrieve(worker, query, number, []))

        async def in_turn(worker: Worker) -> None:
            # One part at a time, so that each has the retriever's whole deadline.
            for number, part in fresh.items():
                if not worker.timed_out:
                    await ask(worker, number, part)

        await asyncio.gather(*map(in_turn, self.retrievers))

    async def take(self, results: Results) -> None:
        """Examine the results of a search that the user made, and follow up the copies among them."""

        async def examine(item: Evidence) -> Evidence:
            return await self._examine_with(self.services.http, replace(item, part=self._cover))

        await take_results(self.state, results, examine if self.services.http else None, self._admit)

    async def follow_earliest(self) -> None:
        """Follow the earliest dated copies, and some undated ones, which may prove earlier still."""
        copies = earliest_first(filter(_can_be_followed, self.state.evidence))
        undated = [copy for copy in copies if not copy.first_seen and copy.id not in self._followed]
        for copy in (*copies[: FOLLOWED_MATCHES // 2], *undated[: FOLLOWED_MATCHES // 2]):
            self._follow(copy)
        await asyncio.gather(*self._followed.values())

    def _admit(self, item: Evidence) -> Evidence:
        item = self.state.admit(item)
        self.on_evidence()
        if _can_be_followed(item) and len(self._followed) < FOLLOWED_MATCHES:
            self._follow(item)
        return item

    def _follow(self, copy: Evidence) -> None:
        """Ask the retrievers for more about a copy, such as when it was first archived."""
        if copy.id not in self._followed:
            self._followed[copy.id] = self.tasks.create_task(self.search("match", copy.url, copy))

    async def _retrieve(
        self, worker: Worker, query: Query, sought: int | None, found: list[str]
    ) -> Failure | None:
        """Run one query. `sought` is the number of the part that it is about."""
        arrivals: list[asyncio.Task[None]] = []
        reserve: list[Evidence] = []

        async def arrive(item: Evidence) -> None:
            about_match = query.evidence is not None and item.id == query.evidence.id
            if examined := item if about_match else await self._examine_once(worker, item, sought):
                worker.yielded = True
                found.append(self._admit(examined).id)

        def accept(item: Evidence) -> None:
            if len(arrivals) < limits.EVIDENCE_PER_RETRIEVER - RESERVED_FOR_EARLIEST:
                arrivals.append(self.tasks.create_task(arrive(item)))
            else:
                reserve[:] = sorted([*reserve, item], key=_rank_result)[:RESERVED_FOR_EARLIEST]

        call = partial(worker.part.instance.retrieve, query)
        failure = await supervise(worker.part, call, accept, RESULTS_READ)
        await asyncio.gather(*arrivals, *(self.tasks.create_task(arrive(item)) for item in reserve))
        # A source that filled all its places has answered, even if it could not be read to its end.
        return None if len(reserve) == RESERVED_FOR_EARLIEST else failure

    async def _examine_once(self, worker: Worker, item: Evidence, sought: int | None) -> Evidence | None:
        item = replace(item, id="", plugin=worker.part.name, same_image=None, part=sought)
        key = identity(item), item.found_by, len(self.state.claim.parts)
        if key not in self._examinations:
            self._examinations[key] = self.tasks.create_task(self._examine(worker, item))
        return await asyncio.shield(self._examinations[key])

    async def _examine(self, worker: Worker, item: Evidence) -> Evidence | None:
        plugin = worker.part.plugin
        http = plugin.host.http if plugin.host else None
        if worker.part.sends is Sends.NOTHING:
            local = self.services.local_http.for_plugin(trusted=plugin.addresses, secrets=plugin.secrets)
            http = local if plugin.addresses and not item.picture else None
        try:
            return await self._examine_with(http, item)
        except TimeoutError:
            worker.failure = Failure("timed-out", say("One of its results could not be read in time."))
        except Exception as error:
            detail = say("One of its results could not be read: {reason}", reason=plugin.word(error))
            worker.failure = Failure("failed", detail)
        return None

    async def _examine_with(self, http: Http | None, item: Evidence) -> Evidence:
        async with self._examining, asyncio.timeout(EXAMINING_SECONDS):
            item = await self.services.examiner.examine(self.state.claim, item, http)
            await drop_scenery_caption(self.state, self.services.searches, item)
            return item


def earliest_first(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """Sort dated copies to the front, earliest first, so that no cap cuts them off."""
    return tuple(sorted(evidence, key=lambda item: (item.shows_picture and item.first_seen) or date.max))


def _rank_result(result: Evidence) -> tuple[bool, date]:
    """Rank a result that is not yet compared: a likely copy first, then the earlier."""
    return result.found_by != "image", result.first_seen or date.max


def _can_be_followed(item: Evidence) -> bool:
    on_the_web = item.source in ("publisher", "fact-check", "unlisted", "social")
    return bool(item.same_image and on_the_web and (item.url or item.image_url))
