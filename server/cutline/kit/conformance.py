"""Tests a plugin against the rules. A check forgives many faults quietly, hiding them from the author."""

import ast
import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, cast

from cutline.check.checker import Checker
from cutline.check.samples import earlier_copy, sample_claim
from cutline.check.supervise import supervise, vet
from cutline.errors import BadInput
from cutline.home import settings
from cutline.plugins.plugin import COMMON_SETTINGS, Plugin, PluginPart
from cutline.values import Claim, Evidence, Finding, Query, QueryKind

_SECRET = re.compile(r"(?:^|_)(?:key|token|secret|password)$")
_STOPPING_SECONDS = 5.0
_OTHER_SCRIPTS = "洪水 🌊 فيضان «Валенсия» <b>'%"


@dataclass(frozen=True)
class Outcome:
    plugin: str
    rule: str
    status: Literal["ok", "failed", "skipped"]
    detail: str = ""


async def conformance(checker: Checker) -> AsyncIterator[Outcome]:
    """How each of the checker's plugins fares under each rule. Only parts that may run are run."""
    for plugin in checker.registry.current():
        outcome = partial(_outcome, plugin.name)
        yield outcome("loads", [plugin.error] if plugin.error else [])
        if plugin.found.manager is None:
            continue
        yield outcome("declares sound settings", list(_unsound_settings(plugin)))
        yield outcome("imports only the public API", await asyncio.to_thread(_private_imports, plugin))
        if plugin.unset and not plugin.parts:
            yield Outcome(plugin.name, "runs", "skipped", plugin.obstacle)
        for part in (part for part in plugin.parts if part.key[0] == "check"):
            if obstacle := part.obstacle():
                yield Outcome(plugin.name, "runs", "skipped", obstacle)
                continue
            async for rule, problems in _exercise(part):
                yield outcome(rule if len(plugin.parts) == 1 else f"{part.kind} {rule}", problems)


def _outcome(plugin: str, rule: str, problems: Sequence[str]) -> Outcome:
    return Outcome(plugin, rule, "failed" if problems else "ok", " ".join(dict.fromkeys(problems)))


def _unsound_settings(plugin: Plugin) -> Iterator[str]:
    taken = {setting.key for setting in COMMON_SETTINGS}
    for setting in plugin.found.settings:
        key = setting.key
        if not re.fullmatch(r"[a-z][a-z0-9_]*", key):
            yield f"{key!r} must be lower-case letters, digits and underscores."
        if key in taken:
            yield f"{key!r} is declared twice, or is one that every plugin has."
        taken.add(key)
        if not setting.help.strip():
            yield f"{key!r} has no help."
        if _SECRET.search(key) and setting.type == "text":
            yield f'{key!r} would be shown to clients: give it type="secret".'
        try:
            if settings.parse(plugin.name, setting, setting.default) != setting.default:
                yield f"The default of {key!r} is not of its type, {setting.type}."
        except BadInput as error:
            yield str(error)


def _private_imports(plugin: Plugin) -> list[str]:
    assert plugin.found.manager
    module = plugin.found.manager.get_plugin(plugin.name)
    if not inspect.ismodule(module) or not (file := getattr(module, "__file__", None)):
        return []
    files = Path(file).parent.rglob("*.py") if hasattr(module, "__path__") else [Path(file)]
    return [
        f"{path.name} imports {name}, which may change without notice."
        for path in sorted(files)
        if not path.name.startswith(("test_", "conftest"))
        for name in _imports(path)
        if _is_private(name, module.__name__)
    ]


def _imports(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _is_private(name: str, own: str) -> bool:
    package, _, rest = name.partition(".")
    if package == "cutline":
        return rest not in ("", "*", "__version__", *import_module(package).__all__)
    return package in ("cutline_plugins", "cutline_export") and not f"{name}.".startswith(f"{own}.")


async def _exercise(part: PluginPart) -> AsyncIterator[tuple[str, list[str]]]:
    claim = await asyncio.to_thread(sample_claim)
    copy, bare = earlier_copy(claim), Evidence(id="e2", found_by="caption")
    cases: dict[str, tuple[Claim, tuple[Evidence, ...]]] = {
        "an ordinary claim": (claim, (copy,)),
        "an empty caption and no evidence": (replace(claim, caption="", posted=None), ()),
        "no picture and bare evidence": (replace(claim, picture=None), (bare,)),
        "a caption in other scripts": (replace(claim, caption=_OTHER_SCRIPTS), (copy, bare)),
    }
    stalls: list[str] = []
    for name, (case, evidence) in cases.items():
        problems: list[str] = []
        for call in _calls(part, case, evidence):
            accept = partial(_vet, problems, case, evidence)
            if failure := await supervise(part, call, accept, on_stall=stalls.append):
                problems.append(failure.detail)
                if failure.status == "timed-out":
                    yield f"takes {name}", problems
                    return
        yield f"takes {name}", problems
    yield "leaves the event loop free", [f"{stall} Use asyncio.to_thread." for stall in stalls[:1]]
    stopped = [await _stops(call) for call in _calls(part, claim, (copy,))[:1]]
    yield "stops when cancelled", [] if all(stopped) else ["It went on. Let CancelledError pass."]


def _calls(part: PluginPart, claim: Claim, evidence: tuple[Evidence, ...]) -> list[Callable[[], Any]]:
    if part.kind == "scorer":
        return [partial(part.instance.score, claim, evidence)]
    if part.kind == "reasoner":
        return [partial(part.instance.reason, _Inquiry(claim, evidence))]
    # Queries about an address are left out, since no address is safe to make up and have fetched.
    texts = {"claim": claim.caption, "question": claim.caption or "Where was this taken?"}
    queries = [Query(claim=claim, text=text, kind=cast(QueryKind, kind)) for kind, text in texts.items()]
    return [partial(part.instance.retrieve, query) for query in queries if part.takes(query)]


def _vet(problems: list[str], claim: Claim, evidence: Sequence[Evidence], result: object) -> None:
    """Add to `problems` what the core would strike from a finding. Raises where it would fail the plugin."""
    if isinstance(result, Finding):
        kept = vet(result, claim, {item.id: item for item in evidence})
        if set(kept.evidence) != set(result.evidence):
            problems.append("A finding cites evidence that is not there.")
        if kept.quote != result.quote:
            problems.append("A quotation is not word for word in the evidence that it cites.")
        if kept.caption_span != result.caption_span:
            problems.append("A caption_span lies outside the caption.")


async def _stops(call: Callable[[], Any]) -> bool:
    async def drain() -> None:
        async for _ in call():
            pass

    task = asyncio.create_task(drain())
    # Its errors have been reported already.
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task], timeout=_STOPPING_SECONDS)
    return task.done()


@dataclass(frozen=True)
class _Inquiry:
    claim: Claim
    evidence: Sequence[Evidence]
    findings: Sequence[Finding] = ()

    async def search(self, text: str) -> Sequence[Evidence]:
        return self.evidence
