"""Tells the notifiers of finished and rated checks, without holding up or harming any."""

import asyncio
import contextvars
import logging

from cachetools import LRUCache

from cutline.check.printed import FROM_PICTURE
from cutline.errors import CutlineError
from cutline.plugins.calling import call
from cutline.plugins.disclosure import Disclosure
from cutline.plugins.hooks import Event
from cutline.plugins.part import PluginPart
from cutline.plugins.registry import Registry
from cutline.values import Report
from cutline.web import cache_scope

log = logging.getLogger("cutline")


class Notifications:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._sending: dict[tuple[str, str], asyncio.Task[None]] = {}
        """The last event for each notifier and check, while it is under way."""
        self._verdicts = LRUCache[str, tuple[str, str | None]](4_096)

    def send(self, event: Event, report: Report) -> None:
        """Start telling each notifier that may run. A verdict that was told already is no news."""
        if event == "finished":
            if self._verdicts.get(report.id) == (verdict := (report.verdict, report.category)):
                return
            self._verdicts[report.id] = verdict
        try:
            parts = [part for part in self._registry.parts("notifier") if not part.obstacle()]
        except CutlineError as error:
            log.warning("No notifier was told of the check %s. %s", report.id, error)
            return
        self._sending = {key: task for key, task in self._sending.items() if not task.done()}
        for part in parts:
            key = part.name, report.id
            telling = _tell(part, event, report, after=self._sending.get(key))
            self._sending[key] = asyncio.create_task(telling, context=contextvars.Context())

    async def sent(self) -> None:
        """Wait for what is under way, which the notifiers' deadlines bound."""
        if self._sending:
            await asyncio.wait(self._sending.values())


async def _tell(part: PluginPart, event: Event, report: Report, after: asyncio.Task[None] | None) -> None:
    if after:
        await asyncio.wait([after])
    cache_scope.set(report.claim.picture.digest if report.claim.picture else "")
    disclosure = Disclosure(part, "" if report.caption_from in FROM_PICTURE else report.claim.caption)
    try:
        await call(part, lambda: part.instance.notify(event, disclosure.report(report)))
    except CutlineError as error:
        log.warning("%s was not told that the check %s was %s. %s", part.name, report.id, event, error)
