"""Starts the installed plugins, and changes their settings."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from cutline.errors import BadInput, NotFound
from cutline.home import settings
from cutline.plugins.discovery import DiscoveredPlugin
from cutline.plugins.hooks import ArchiveReader, Exporter, PartKind
from cutline.plugins.host import Host
from cutline.plugins.part import PluginPart
from cutline.plugins.plugin import COMMON_SETTINGS, Plugin
from cutline.plugins.supervised import SupervisedExporter, SupervisedReader

log = logging.getLogger("cutline")
CLOSING_SECONDS = 5.0
RESTART_SECONDS = 2.0
"""How long others wait for an outside plugin's hooks after its settings change."""
_STARTING = "It is still starting with its new settings."


class Registry:
    """The installed plugins, kept in step with their settings."""

    def __init__(
        self,
        found: Sequence[DiscoveredPlugin],
        stored: settings.Settings,
        *,
        offline: bool,
        make_host: Callable[[Plugin], Host],
    ) -> None:
        self._found, self._settings, self._offline, self._make_host = found, stored, offline, make_host
        self._plugins: dict[str, Plugin] = {}
        self._retired: list[Plugin] = []
        self._restarts: dict[str, tuple[threading.Thread, float]] = {}
        self._lock = threading.RLock()
        self.current()

    def current(self) -> list[Plugin]:
        """Return the plugins, each started again if its settings changed. A slow one has no parts yet."""
        with self._lock:
            self._settings.refresh()
            for found in self._found:
                layers = self._settings.layers(found.name)
                old = self._plugins.get(found.name)
                if old and old.layers == layers:
                    continue
                if old and found.loop and found.manager:
                    self._restart(found, layers)
                else:
                    self._plugins[found.name] = self._start(found, layers)
                if old:
                    old.lifetime.retire()
                    self._retired = [plugin for plugin in (*self._retired, old) if plugin.lifetime.is_open]
            restarts = list(self._restarts.values())
        for thread, began in restarts:
            thread.join(began + RESTART_SECONDS - time.monotonic())
        with self._lock:
            return list(self._plugins.values())

    async def close(self) -> None:
        """Close the parts that were opened, and wait a few seconds for that."""
        closing = {
            asyncio.wrap_future(closed): plugin.name
            for plugin in (*self._retired, *self._plugins.values())
            for closed in plugin.lifetime.close()
            if not (plugin.found.loop and plugin.found.loop.stuck)
        }
        if closing:
            _, pending = await asyncio.wait(closing, timeout=CLOSING_SECONDS)
            for future in pending:
                future.cancel()
                log.warning(
                    "The plugin %s did not close within %g seconds.", closing[future], CLOSING_SECONDS
                )

    def get(self, name: str) -> Plugin:
        for plugin in self.current():
            if plugin.name == name:
                return plugin
        raise NotFound(f"There is no plugin called {name!r}. `cutline plugins` lists them.")

    def parts(self, kind: PartKind) -> list[PluginPart]:
        """List the parts of one kind whose plugins are on and set up. One may still need consent."""
        ready = (plugin for plugin in self.current() if plugin.state == "ready")
        return [part for plugin in ready for part in plugin.parts if part.kind == kind]

    def exporters(self) -> list[Exporter]:
        """List the export formats that may run. All that they raise is a `CutlineError`."""
        return [SupervisedExporter(part) for part in self.parts("exporter") if not part.obstacle()]

    def configure(self, name: str, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Store settings, all or none, and describe the plugin anew. Blocks while its hooks run."""
        plugin = self._started(name)
        values = plugin.consent.pinned() | {key: plugin.parse(key, value) for key, value in changes.items()}
        stored, *others = plugin.layers
        found = next(found for found in self._found if found.name == name)
        changed = self._start(found, [{**stored, **values}, *others])
        # Switching a plugin off or withdrawing consent is never refused.
        if changed.error and not plugin.error and changes.keys() - {s.key for s in COMMON_SETTINGS}:
            raise BadInput(f"{name} cannot start with that setting. {changed.error}")
        if "consent" in changes:
            values |= changed.consent.record("consent", values["consent"] and changed.sends.value)
            if not values["consent"]:
                values["picture_details"] = None
        if "picture_details" in values:
            values |= changed.consent.record("picture_details", values["picture_details"])
        with self._lock:
            self._settings.store(name, values)
        return self._started(name).describe()

    def _started(self, name: str) -> Plugin:
        """Get a plugin once its hooks have returned or run late."""
        self.current()
        if name in self._restarts:
            self._restarts[name][0].join()
        return self.get(name)

    def _restart(self, found: DiscoveredPlugin, layers: Sequence[Mapping[str, Any]]) -> None:
        """Start a plugin again on a thread, since the caller may be the server's loop and a hook may hang."""
        waiting = self._plugins[found.name] = self._start(
            replace(found, manager=None, error=_STARTING), layers
        )

        def start() -> None:
            started = self._start(found, layers)
            with self._lock:
                if self._plugins[found.name] is waiting:
                    self._plugins[found.name] = started

        thread = threading.Thread(target=start, daemon=True)
        self._restarts[found.name] = thread, time.monotonic()
        thread.start()

    def _start(self, found: DiscoveredPlugin, layers: Sequence[Mapping[str, Any]]) -> Plugin:
        others = [plugin for plugin in self._plugins.values() if plugin.name != found.name]
        taken = {("check", other.name) for other in self._found if other.name != found.name}
        taken |= {part.key for plugin in others for part in plugin.parts}
        return Plugin(found, layers, offline=self._offline, make_host=self._host, taken=taken)

    def _host(self, plugin: Plugin) -> Host:
        return replace(self._make_host(plugin), archive_readers=partial(self._archive_readers, plugin.name))

    def _archive_readers(self, asking: str) -> list[ArchiveReader]:
        parts = sorted(self.parts("archive-reader"), key=lambda part: part.plugin.name == asking)
        return [SupervisedReader(part) for part in parts]
