"""The entry point for programs: load the plugins once, then check claims."""

import asyncio
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from importlib.metadata import entry_points
from pathlib import Path, PureWindowsPath
from typing import Any, Self

from cutline import limits
from cutline.check.check import Check
from cutline.check.examiner import Examiner
from cutline.check.notifying import Notifications
from cutline.check.queue import CheckQueue
from cutline.check.retrieval import Services
from cutline.check.run import Run
from cutline.check.state import CheckState
from cutline.check.trial import try_plugin
from cutline.errors import BadInput, CutlineError, NotFound
from cutline.home.history import History
from cutline.home.listing import Filter
from cutline.home.paths import home_folder
from cutline.home.settings import Settings
from cutline.inputs.claims import read_address, validate
from cutline.inputs.notes import read_organisation
from cutline.language import Language
from cutline.language.searching import Searches
from cutline.matching import Matcher
from cutline.messages import say
from cutline.models import Models, open_models
from cutline.pictures import Picture
from cutline.plugins.discovery import discover
from cutline.plugins.hooks import Exporter
from cutline.plugins.host import Host
from cutline.plugins.plugin import Plugin
from cutline.plugins.registry import Registry
from cutline.trust.sites import SiteList
from cutline.values import Claim, Evidence, PluginRun, Report, Verdict
from cutline.values.encoding import clean_text
from cutline.values.stored import HistoryPage
from cutline.values.validation import build
from cutline.web import Cache, Http

log = logging.getLogger("cutline")


class Checker:
    """Checks claims. Use it with `async with`, within one event loop.

    `plugins` limits the installed plugins to those names, `modules` adds objects that implement hooks, and
    `settings` overrides each plugin's stored settings.
    """

    def __init__(
        self,
        *,
        home: str | Path | None = None,
        offline: bool = False,
        plugins: Iterable[str] | None = None,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        modules: Mapping[str, object] | None = None,
        models: Models | None = None,
    ) -> None:
        self.home = Path(home) if home else home_folder()
        self.offline = offline
        self.models = models or open_models()
        self._cache = Cache(self.home / "cache")
        self._http = Http(self._cache, offline=offline)
        self._language = Language(self.models)
        self.matcher = Matcher(self.models)
        self._searches = Searches(self.models, self._language)
        examiner = Examiner(self.matcher, SiteList(self.home))
        local_http = Http(self._cache, offline=True)
        self._services = Services(examiner, self._searches, local_http, None if offline else self._http)
        stored, found = Settings(self.home, settings or {}), discover(self.home, plugins, modules or {})
        self._settings = stored
        self._own_formats: Registry | None = None
        self.registry = Registry(found, stored, offline=offline, make_host=self._make_host)
        """The started plugins, whose parts the conformance kit calls one by one."""
        history, notifications = History(self.home), Notifications(self.registry)
        self._queue = CheckQueue(
            history, self._cache, self._new_run, notifications, self.matcher, self.models
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Stop the checks that are still running, and close the connections."""
        await self._queue.close()
        await self.registry.close()
        if self._own_formats:
            await self._own_formats.close()
        await self._http.close()
        await self._services.local_http.close()
        self._cache.close()

    async def start(
        self,
        claim: Claim,
        evidence: Sequence[Evidence] | None = None,
        *,
        addresses: Iterable[str] = (),
        keep: bool = True,
        capture: str = "",
        caption_from: str = "",
        file_name: str = "",
    ) -> Check:
        """Start a check, which is kept in the history unless `keep` is false.

        Given `evidence` stands in for the retrievers, and nothing is fetched. `addresses` are pages or
        pictures to read as well. `capture`, `caption_from` and `file_name` are only recorded.
        """
        handed_in = [read_address(address) for address in addresses]
        given = _given(evidence)
        if handed_in and given is not None:
            raise BadInput("With given evidence nothing is fetched, so no address can be read.")
        name = PureWindowsPath(clean_text(file_name)).name[:255]  # Folders would tell of the user's machine.
        state = CheckState(await asyncio.to_thread(validate, claim), capture, caption_from, name)
        return Check(self, await self._queue.submit(state, given, handed_in, keep))

    async def check(self, claim: Claim, evidence: Sequence[Evidence] | None = None) -> Report:
        """Run one check to its end, as `start` does, but keep nothing in the history and notify nobody."""
        given, state = _given(evidence), CheckState(await asyncio.to_thread(validate, claim))
        check = Check(self, await self._queue.submit(state, given, [], keep=False, announce=False))
        try:
            return await check.wait()
        finally:
            await check.cancel()

    async def open(self, check_id: str) -> Check:
        """Get a running or past check by its id."""
        return Check(self, await self._queue.open(check_id))

    async def history(
        self,
        words: str = "",
        *,
        verdict: Verdict | None = None,
        rating: str = "",
        rated: bool | None = None,
        since: date | None = None,
        until: date | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> HistoryPage:
        """List the kept checks that pass every filter, newest first.

        The `words` must all be in the caption, summary, verdict, rating, note, file name or addresses.
        """
        wanted = Filter(words, verdict, rating, rated, since, until)
        for check_id in await self._queue.storage(History.running):
            with suppress(NotFound):
                await self.open(check_id)  # One whose process was killed is then no longer listed as running.
        return await self._queue.storage(History.search, wanted, limit, offset)

    async def ratings(self) -> list[str]:
        """The ratings that the user has given, the most used first."""
        return await self._queue.storage(History.ratings)

    async def organisation(self) -> str:
        """The name that signs the user's ratings in exports, or else empty."""
        return await self._queue.storage(History.organisation)

    async def set_organisation(self, name: str) -> None:
        await self._queue.storage(History.set_organisation, read_organisation(name))

    def formats(self) -> list[Exporter]:
        """The export formats: Cutline's own, whichever `plugins` were named, and then those of plugins."""
        if self._own_formats is None:
            own = discover(self.home, [], {p.name: p.load() for p in entry_points(group="cutline.formats")})
            self._own_formats = Registry(own, self._settings, offline=self.offline, make_host=self._make_host)
        named: dict[str, Exporter] = {}
        for exporter in (*self._own_formats.exporters(), *self.registry.exporters()):
            named.setdefault(exporter.name.casefold(), exporter)
        return list(named.values())

    def format(self, name: str) -> Exporter:
        """Find an export format by name, or raise `BadInput` with those that there are."""
        formats, wanted = self.formats(), name.strip().casefold()
        for exporter in formats:
            if exporter.name.casefold() == wanted:
                return exporter
        for part in self.registry.parts("exporter"):
            if part.name.casefold() == wanted:
                raise BadInput(
                    say("The format {name} cannot be used. {reason}", name=part.name, reason=part.obstacle())
                )
        names = ", ".join(exporter.name for exporter in formats) or "none, since `exports` is switched off"
        raise BadInput(f"There is no `format` called {name!r:.60}. The formats are: {names}.")

    def running(self) -> dict[str, Claim]:
        """The claims of this checker's unfinished checks, by the check's id."""
        return {job.id: job.state.claim for job in self._queue.active if job.state}

    async def fetch_picture(self, address: str) -> Picture:
        """Download a picture to check, from a public address."""
        reply = await self._http.get(read_address(address), expire=0, limit=limits.PICTURE_BYTES)
        return Picture(reply.body)

    async def warm_up(self) -> None:
        """Load the models and plugins now, so that the first check is quick."""
        if any(plugin.kind == "scorer" and not plugin.obstacle for plugin in self._warm_plugins()):
            await asyncio.to_thread(self.models.warm_up)
            await asyncio.to_thread(self._language.warm_up)
            log.info("The models run on %s.", " and ".join(sorted(set(self.models.providers().values()))))
        self._queue.index_pictures()

    def pages(self) -> dict[str, Path]:
        """The folders of web pages that enabled plugins bring, by the plugin's name."""
        return {p.name: p.pages for p in self.registry.current() if p.pages and p.enabled}

    def host(self, name: str) -> Host:
        """The named plugin's `Host`, for its own commands."""
        plugin = self.registry.get(name)
        if plugin.host is None:
            raise CutlineError(f"{name}: {plugin.error}")
        return plugin.host

    def plugins(self) -> list[dict[str, Any]]:
        """Each plugin, its settings and whether it would run. No secret is included."""
        return [plugin.describe() for plugin in self.registry.current()]

    def configure(self, name: str, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Store settings, all or none, and describe the plugin anew. None restores a default."""
        return self.registry.configure(name, changes)

    def validate_settings(self, name: str, values: Mapping[str, Any]) -> None:
        """Raise `BadInput` for a value that `configure` would refuse. Nothing is stored."""
        for key, value in values.items():
            self.registry.get(name).parse(key, value)

    async def try_plugin(self, name: str) -> PluginRun:
        """Put one real query to a plugin, to see whether it works."""
        return await try_plugin(self.registry.get(name), self._cache)

    def _new_run(self, state: CheckState) -> Run:
        return Run(self._services, self._warm_plugins(), state)

    def _warm_plugins(self) -> list[Plugin]:
        plugins = self.registry.current()
        for plugin in plugins:
            plugin.warm_up()
        return plugins

    def _make_host(self, plugin: Plugin) -> Host:
        return Host(
            name=plugin.name,
            settings=plugin.settings,
            folder=self.home / "data" / plugin.name,
            http=self._http.for_plugin(trusted=plugin.addresses, secrets=plugin.secrets),
            cache=self._cache.for_plugin(plugin.name),
            models=self.models,
            language=self._language,
            matcher=self.matcher,
            searches=self._searches.for_plugin(plugin.settings),
            sites=self._services.examiner.sites,
            offline=self.offline,
            log=logging.getLogger(f"cutline.plugins.{plugin.name}"),
        )


def _given(evidence: Sequence[Evidence] | None) -> list[Evidence] | None:
    return None if evidence is None else [build(Evidence, item) for item in evidence]
