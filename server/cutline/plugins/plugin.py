"""A plugin started with its settings: whether it may run, and how users see it."""

import re
import threading
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal

from cutline.errors import BadInput, CutlineError
from cutline.home import settings
from cutline.messages import Message, listed, say
from cutline.plugins.consent import CONSENT, PICTURE_DETAILS, Consent
from cutline.plugins.discovery import DiscoveredPlugin, describe, run_isolated
from cutline.plugins.hooks import PartKind
from cutline.plugins.host import Host
from cutline.plugins.lifetime import Lifetime
from cutline.plugins.part import PluginPart, check_kind, first_kind, make_parts
from cutline.values import Sends
from cutline.values.encoding import clean_text
from cutline.values.setting import Setting
from cutline.web import guard, sharing

PluginState = Literal["ready", "off", "broken", "needs-setting", "needs-consent", "offline"]
COMMON_SETTINGS = (settings.ENABLED, settings.TIMEOUT, CONSENT, PICTURE_DETAILS)


class Plugin:
    """One plugin, started with its settings. What goes wrong is kept in `error`, and never raised."""

    def __init__(
        self,
        found: DiscoveredPlugin,
        layers: Sequence[Mapping[str, Any]],
        *,
        offline: bool,
        make_host: Callable[["Plugin"], Host],
        taken: Container[tuple[str, str]],
    ) -> None:
        self.found, self.layers, self.offline = found, layers, offline
        self.name = found.name
        self.given = {key: value for layer in layers for key, value in layer.items()}
        self.values = self.given | {"enabled": True, "picture_details": False}
        self.settings: Mapping[str, Any] = MappingProxyType(self.values)
        self.consent = Consent(self.name, found.settings, layers, local=False)
        self.host: Host | None = None
        self.parts: tuple[PluginPart, ...] = ()
        self.pages: Path | None = None
        self.error = found.error
        self.lifetime = Lifetime(self.name, self.word)
        self._warmed = False
        try:
            self._start(make_host, taken)
        except CutlineError as error:
            # A hook may well trip over a required setting that is still None.
            self.error = "" if self.host and self.unset else self.redact(str(error))

    @property
    def kind(self) -> PartKind | None:
        manager = self.found.manager
        return self.parts[0].kind if self.parts else first_kind(manager.hook) if manager else None

    @property
    def sends(self) -> Sends:
        return max((part.sends for part in self.parts), key=list(Sends).index, default=Sends.NOTHING)

    @property
    def unset(self) -> list[str]:
        return [s.key for s in self.found.settings if s.required and self.values.get(s.key) is None]

    @property
    def enabled(self) -> bool:
        return bool(self.values["enabled"])

    @property
    def picture_details(self) -> bool:
        """Whether it may use what is read or computed from the picture."""
        return bool(self.values["picture_details"])

    @property
    def state(self) -> PluginState:
        if not self.enabled:
            return "off"
        return "broken" if self.error else "needs-setting" if self.unset else "ready"

    @property
    def obstacle(self) -> str:
        match self.state:
            case "off":
                return say("It is switched off.")
            case "needs-setting":
                return say("It needs the setting {name}.", name=listed(self.unset))
        return self.error

    @property
    def secrets(self) -> list[str]:
        declared = {setting.key: setting.type == "secret" for setting in self.found.settings}
        return [
            str(value)
            for key, value in self.values.items()
            if value and declared.get(key, bool(re.search("key|token|secret|password", key)))
        ]

    @property
    def addresses(self) -> list[str]:
        """The services that the user chose, which may therefore be local."""
        chosen = (self.values.get(key) for key in self.given)
        return [value for value in chosen if isinstance(value, str) and re.match("https?://", value, re.I)]

    def shareable(self, address: str) -> str:
        """Return the address as this plugin's service may be told it, or nothing."""
        return sharing.shareable(address, guard.origins(self.addresses))

    def warm_up(self) -> None:
        """Start the optional `warm_up` of the parts that may run, once, and wait for none."""

        def warm(part: PluginPart) -> None:
            # Whatever fails here fails again in the check, where it is reported.
            with suppress(Exception):
                part.instance.warm_up()

        for part in () if self._warmed else self.parts:
            if hasattr(part.instance, "warm_up") and not part.obstacle():
                threading.Thread(target=warm, args=[part], daemon=True).start()
        self._warmed = True

    def redact(self, text: str) -> str:
        return sharing.redact(text, self.secrets)

    def word(self, error: BaseException) -> str:
        """Word one of its errors on a short line that holds no secret."""
        text = clean_text(self.redact(describe(error))[:500])
        return next((said for said in error.args if isinstance(said, Message) and said == text), text)

    def parse(self, key: str, value: object) -> Any:
        """Check a new value, and return what to store. None stands for the default."""
        known = {s.key: s for s in (*COMMON_SETTINGS, *self.found.settings)}
        # A plugin that declares no settings may read any, so there only a likely typo is refused.
        if key not in known and (self.found.settings or get_close_matches(key, known, cutoff=0.8)):
            raise BadInput(f"{self.name} has no setting {key!r}. It has: {', '.join(known)}.")
        if value is None or value == "":
            return None
        setting = known.get(key, Setting(key, ""))
        parsed = settings.parse(self.name, setting, value)
        try:
            return setting.check(parsed) if setting.check and parsed is not None else parsed
        except (ValueError, OSError, CutlineError) as error:
            raise settings.refusal(self.name, setting, str(parsed), error) from None

    def describe(self) -> dict[str, Any]:
        # The plugin is ready if any part is.
        part = min(self.parts, key=lambda part: part.state != "ready", default=None)
        state = part.state if part else self.state
        searching = (part for part in self.parts if check_kind(part.kind) and not part.only_fetches)
        by_words = any(part.sends is Sends.TEXT or "question" in part.answers for part in searching)
        asked = by_words and self.sends in (Sends.TEXT, Sends.ADDRESS)
        return {
            "name": self.name,
            "kind": self.kind,
            "enabled": self.enabled,
            "sends": self.sends.value,
            "destinations": [] if self.sends is Sends.NOTHING else self.consent.destinations,
            "local": any(part.local for part in self.parts),
            "consent": not self.error and self.consent.covers(self.sends),
            "picture_details": self.picture_details if asked else None,
            "state": state,
            "ready": bool(part) and state == "ready",
            "detail": part.obstacle() if part else self.obstacle,
            "description": self.found.description,
            "setup": next((part.setup for part in self.parts if part.setup), ""),
            "timeout": max((p.timeout for p in self.parts if p.key[0] == self.parts[0].key[0]), default=None),
            "settings": [self._describe_setting(setting) for setting in self.found.settings],
        }

    def _describe_setting(self, setting: Setting) -> dict[str, Any]:
        hidden = setting.type == "secret"
        return {
            **{name: getattr(setting, name) for name in ("key", "help", "type", "required")},
            "default": None if hidden else setting.default,
            "choices": list(setting.choices),
            "value": None if hidden else self.values.get(setting.key),
            "set": setting.key in self.given,
            "from_environment": setting.key in settings.from_environment(self.name),
        }

    def _start(self, make_host: Callable[["Plugin"], Host], taken: Container[tuple[str, str]]) -> None:
        for setting in (settings.ENABLED, settings.TIMEOUT, *self.found.settings):
            self.values[setting.key] = settings.parse(self.name, setting, self.given.get(setting.key))
        for setting in (CONSENT, PICTURE_DETAILS):
            self.consent.agreed(setting)
        if not self.found.manager:
            return
        self.host, hook = make_host(self), self.found.manager.hook
        parts, self.pages = run_isolated(lambda: self._call_hooks(hook))
        names = [(part.kind, part.name) for part in parts]
        for part in parts:
            if part.key in taken or names.count((part.kind, part.name)) > 1:
                raise CutlineError(f"Its {part.kind} is called {part.name!r}, and that name is taken.")
        local = any(part.local for part in parts)
        self.consent = Consent(self.name, self.found.settings, self.layers, local=local)
        self.parts = parts
        implied = self.sends in (Sends.NOTHING, Sends.PICTURE)
        self.values["picture_details"] = implied or self.consent.agreed(PICTURE_DETAILS) is True

    def _call_hooks(self, hook: Any) -> tuple[tuple[PluginPart, ...], Path | None]:
        return make_parts(self, hook), next(map(Path, hook.cutline_pages()), None)
