"""A plugin started with its settings: its parts, and whether each may run."""

import inspect
import re
import threading
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, cast, get_args

from cutline.errors import BadInput, CutlineError
from cutline.home import settings
from cutline.messages import Message, listed, say, sentences
from cutline.plugins.consent import CONSENT, PICTURE_DETAILS, Consent
from cutline.plugins.discovery import DiscoveredPlugin, describe, run_isolated
from cutline.plugins.hooks import PartKind
from cutline.plugins.host import Host
from cutline.plugins.lifetime import Lifetime
from cutline.values import Kind, Query, QueryKind, Sends
from cutline.values.encoding import clean_text
from cutline.values.setting import Setting
from cutline.web import guard, sharing

PluginState = Literal["ready", "off", "broken", "needs-setting", "needs-consent", "offline"]
COMMON_SETTINGS = (settings.ENABLED, settings.TIMEOUT, CONSENT, PICTURE_DETAILS)
_SENT = {
    Sends.TEXT: say("text"),
    Sends.ADDRESS: say("the picture's address"),
    Sends.PICTURE: say("the picture"),
}


class _Spec(NamedTuple):
    hook: str
    members: tuple[str, ...]
    timeout: float


_SPECS: dict[PartKind, _Spec] = {
    "retriever": _Spec("cutline_retrievers", ("retrieve",), 30),
    "scorer": _Spec("cutline_scorers", ("score",), 60),
    "reasoner": _Spec("cutline_reasoners", ("reason",), 180),
    "exporter": _Spec("cutline_exporters", ("label", "media_type", "suffix", "export"), 60),
    "archive-reader": _Spec("cutline_archive_readers", ("accepts", "read"), 120),
    "notifier": _Spec("cutline_notifiers", ("notify",), 15),
}


# These go into addresses, HTTP headers and file names.
_FORMAT = {
    "name": (r"[a-z0-9][a-z0-9_-]*", "pdf"),
    "label": (r".*\S.*", "PDF"),
    "media_type": (r"[\w+.-]+/[\w+.-]+", "application/pdf"),
    "suffix": (r"\w+(\.\w+)*", "pdf"),
}


def check_kind(kind: PartKind | None) -> Kind | None:
    """Return the kind if such a part works within a check, and so has a line in the report."""
    return cast(Kind, kind) if kind in get_args(Kind) else None


@dataclass(frozen=True, eq=False)
class PluginPart:
    """One thing that a hook returned, with what it declared read once."""

    plugin: "Plugin"
    kind: PartKind
    instance: Any
    name: str
    sends: Sends
    timeout: float
    answers: frozenset[str]
    local: bool
    """Whether what it sends stays with a server on this machine."""

    @property
    def key(self) -> tuple[str, str]:
        """What no other plugin's part may share. All that work within a check have one set of names."""
        return "check" if check_kind(self.kind) else self.kind, self.name

    @property
    def setup(self) -> str:
        """What its optional `suggest` does, in the words of a button."""
        return (
            str(getattr(self.instance, "setup", "Look for settings"))
            if hasattr(self.instance, "suggest")
            else ""
        )

    @property
    def only_fetches(self) -> bool:
        """Whether it only fetches addresses that the user hands in, which is agreement enough."""
        fetches = self.answers == {"address"} and self.sends is Sends.TEXT
        return fetches and not self.plugin.consent.has_destination

    @property
    def state(self) -> PluginState:
        if self.plugin.state != "ready" or self.sends is Sends.NOTHING:
            return self.plugin.state
        if self.plugin.offline and not self.local:
            return "offline"
        return "ready" if self.only_fetches or self.plugin.consent.covers(self.sends) else "needs-consent"

    @property
    def decides_elsewhere(self) -> bool:
        """Whether `takes` runs the plugin's code, and has to be called on the plugin's own loop."""
        return self.plugin.found.loop is not None and hasattr(self.instance, "applies")

    def may_take(self, query: Query) -> bool:
        """Whether the query is of a kind that this retriever answers, and holds something to send."""
        empty = query.kind != "claim" and not query.text and self.sends is not Sends.NOTHING
        return query.kind in self.answers and not empty

    def takes(self, query: Query) -> bool:
        """Whether this retriever wants the query. One whose `applies` raises is asked all the same."""
        try:
            return self.may_take(query) and bool(getattr(self.instance, "applies", bool)(query))
        except Exception:
            return True

    def obstacle(self, query: Query | None = None) -> str:
        """Say why it may not run, or not for this query. Empty if it may."""
        plugin = self.plugin
        command = f"cutline plugins allow {plugin.name}"
        if self.state == "offline":
            return say("Cutline is offline.")
        if self.state == "needs-consent":
            return sentences([self._what_it_sends(), say("To agree, run: {command}", command=command)])
        wordless = query and not (query.text or query.claim.image_url or plugin.picture_details)
        if wordless and self.state == "ready" and self.sends is not Sends.NOTHING:
            agree = say("To agree, run: {command}", command=f"{command} --picture-details")
            return sentences([say("With no caption of yours, it needs words from the picture."), agree])
        return plugin.obstacle

    def _what_it_sends(self) -> str:
        what, names = _SENT[self.sends], ", ".join(self.plugin.consent.destinations)
        if not names:
            return say("It sends {what} off this machine.", what=what)
        if self.local:
            return say("It sends {what} to {names}, which could pass it on.", what=what, names=names)
        return say("It sends {what} to {names}.", what=what, names=names)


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
        hooked = (k for k in _SPECS if manager and getattr(manager.hook, _SPECS[k].hook).get_hookimpls())
        return self.parts[0].kind if self.parts else next(hooked, None)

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
        parts = tuple(
            self._part(kind, instance)
            for kind, spec in _SPECS.items()
            for instances in getattr(hook, spec.hook)(host=self.host)
            for instance in _listed(spec.hook, instances)
        )
        return parts, next(map(Path, hook.cutline_pages()), None)

    def _part(self, kind: PartKind, instance: Any) -> PluginPart:
        name, sends = getattr(instance, "name", None), getattr(instance, "sends", None)
        _, members, usual = _SPECS[kind]
        whole = all(hasattr(instance, m) for m in members) and callable(getattr(instance, members[-1]))
        if not (isinstance(name, str) and sends in list(Sends) and whole):
            needs = ", a ".join(("name", "sends", *members[:-1]))
            raise CutlineError(f"Its {kind} needs a {needs} and a {members[-1]} method.")
        timeout = float(self.values["timeout"] or getattr(instance, "timeout", None) or usual)
        answers = frozenset(getattr(instance, "answers", ("claim", "question")))
        if not answers or not answers <= set(get_args(QueryKind)):
            raise CutlineError(f"Its `answers` must be a tuple of: {', '.join(get_args(QueryKind))}.")
        local = bool(getattr(instance, "local", False))
        if kind == "reasoner" and sends == Sends.NOTHING and self.consent.has_destination:
            # Its endpoint gets the picture, and a server on this machine can forward it.
            sends, local = Sends.PICTURE, True
        for member, (pattern, example) in _FORMAT.items() if kind == "exporter" else ():
            value = getattr(instance, member)
            if not (isinstance(value, str) and re.fullmatch(pattern, value, re.ASCII)):
                raise CutlineError(f"Its exporter's {member} is {value!r}, and must be like {example!r}.")
        if kind == "exporter" and sends != Sends.NOTHING:
            sends = Sends.PICTURE  # A case holds the pictures.
        return PluginPart(self, kind, instance, name, Sends(str(sends)), timeout, answers, local)


def _listed(hook: str, returned: object) -> Iterable[Any]:
    if isinstance(returned, Iterable):
        return returned
    if inspect.iscoroutine(returned):
        returned.close()
    raise CutlineError(
        f"Its {hook} must be a plain function that returns a list. To open and close something, make the"
        " object in that list an async context manager."
    )
