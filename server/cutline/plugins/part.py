"""The parts that a plugin's hooks return: what each must declare, and whether it may run."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast, get_args

from cutline.errors import CutlineError
from cutline.messages import say, sentences
from cutline.plugins.hooks import PartKind
from cutline.values import Kind, Query, QueryKind, Sends

if TYPE_CHECKING:
    from cutline.plugins.plugin import Plugin, PluginState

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

    plugin: Plugin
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


def make_parts(plugin: Plugin, hooks: Any) -> tuple[PluginPart, ...]:
    """Call the plugin's hooks, and check what they return."""
    return tuple(
        _part(plugin, kind, instance)
        for kind, spec in _SPECS.items()
        for instances in getattr(hooks, spec.hook)(host=plugin.host)
        for instance in _listed(spec.hook, instances)
    )


def first_kind(hooks: Any) -> PartKind | None:
    """Return the first kind of part that has a hook, without calling any."""
    return next((kind for kind, spec in _SPECS.items() if getattr(hooks, spec.hook).get_hookimpls()), None)


def _part(plugin: Plugin, kind: PartKind, instance: Any) -> PluginPart:
    name, sends = getattr(instance, "name", None), getattr(instance, "sends", None)
    _, members, usual = _SPECS[kind]
    whole = all(hasattr(instance, m) for m in members) and callable(getattr(instance, members[-1]))
    if not (isinstance(name, str) and sends in list(Sends) and whole):
        needs = ", a ".join(("name", "sends", *members[:-1]))
        raise CutlineError(f"Its {kind} needs a {needs} and a {members[-1]} method.")
    timeout = float(plugin.values["timeout"] or getattr(instance, "timeout", None) or usual)
    answers = frozenset(getattr(instance, "answers", ("claim", "question")))
    if not answers or not answers <= set(get_args(QueryKind)):
        raise CutlineError(f"Its `answers` must be a tuple of: {', '.join(get_args(QueryKind))}.")
    local = bool(getattr(instance, "local", False))
    if kind == "reasoner" and sends == Sends.NOTHING and plugin.consent.has_destination:
        # Its endpoint gets the picture, and a server on this machine can forward it.
        sends, local = Sends.PICTURE, True
    for member, (pattern, example) in _FORMAT.items() if kind == "exporter" else ():
        value = getattr(instance, member)
        if not (isinstance(value, str) and re.fullmatch(pattern, value, re.ASCII)):
            raise CutlineError(f"Its exporter's {member} is {value!r}, and must be like {example!r}.")
    if kind == "exporter" and sends != Sends.NOTHING:
        sends = Sends.PICTURE  # A case holds the pictures.
    return PluginPart(plugin, kind, instance, name, Sends(str(sends)), timeout, answers, local)


def _listed(hook: str, returned: object) -> Iterable[Any]:
    if isinstance(returned, Iterable):
        return returned
    if inspect.iscoroutine(returned):
        returned.close()
    raise CutlineError(
        f"Its {hook} must be a plain function that returns a list. To open and close something, make the"
        " object in that list an async context manager."
    )
