"""Runs a retriever, scorer or reasoner, and checks what it yields."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from cutline import limits
from cutline.errors import CutlineError
from cutline.messages.storing import recipes_in, with_recipes
from cutline.plugins.calling import Late, call, each
from cutline.plugins.loops import call_on
from cutline.plugins.part import PluginPart, check_kind
from cutline.plugins.plugin import Plugin
from cutline.values import Claim, Evidence, Finding, PluginRun, Spent, Status, Step
from cutline.values.validation import build

log = logging.getLogger("cutline")
_YIELDS = {"retriever": (Evidence,), "scorer": (Finding,), "reasoner": (Finding, Step, Spent)}


class Failure(NamedTuple):
    status: Literal["failed", "timed-out"]
    detail: str

    @classmethod
    def of(cls, error: CutlineError) -> "Failure":
        return cls("timed-out" if isinstance(error, Late) else "failed", str(error))


def not_started(plugin: Plugin) -> PluginRun:
    """The report's line for a plugin that has no part to run."""
    status: Status = "failed" if plugin.state == "broken" else "skipped"
    return PluginRun(name=plugin.name, kind=check_kind(plugin.kind), status=status, detail=plugin.obstacle)


async def supervise(
    part: PluginPart,
    results: Callable[[], AsyncIterator[Any]],
    accept: Callable[[Any], None],
    most: int = limits.RESULTS_PER_PLUGIN,
    on_stall: Callable[[str], None] = log.warning,
) -> Failure | None:
    """Hand each well-typed result to `accept`, on this loop, until the part ends, fails or runs late."""
    loop, kinds, abandoned = asyncio.get_running_loop(), _YIELDS.get(part.kind, ()), False

    async def take(item: object) -> None:
        kind = next((kind for kind in kinds if isinstance(item, kind)), None)
        if kind is None:
            raise CutlineError(f"It yielded {type(item).__name__} in place of {kinds[0].__name__}.")
        checked = with_recipes(_bounded(build(kind, item)), recipes_in(item))
        await call_on(loop, lambda: None if abandoned else accept(checked))

    try:
        await call(part, lambda: each(results(), take, most), on_stall=on_stall)
    except CutlineError as error:
        return Failure.of(error)
    finally:
        abandoned = True
    return None


def vet(finding: Finding, claim: Claim, items: Mapping[str, Evidence]) -> Finding:
    """Drop a finding's citations of missing evidence, and a quotation that its sources do not hold."""
    if not finding.text.strip():
        raise CutlineError("It gave a finding with no text.")
    if finding.score is not None and not 0 <= finding.score <= 1:
        raise CutlineError(f"It gave the score {finding.score:g}, which is not between 0 and 1.")
    cited = tuple(dict.fromkeys(name for name in finding.evidence if name in items))
    passages = (" ".join(text.split()) for name in cited for text in items[name].passages)
    quoted = " ".join(finding.quote.split())
    span = finding.caption_span
    return replace(
        finding,
        evidence=cited,
        quote=finding.quote if any(quoted in passage for passage in passages) else "",
        caption_span=span if span and 0 <= span[0] < span[1] <= len(claim.caption) else None,
        attention=tuple(pair for pair in finding.attention if pair[0] in items),
    )


def _bounded(item: Any) -> Any:
    """Cut each text to the limit. The words of evidence are cut further when it is examined."""
    most = limits.PLUGIN_TEXT_CHARACTERS
    texts = {name: value for name, value in vars(item).items() if isinstance(value, str)}
    for name in ("image_url", "thumbnail_url"):  # A data: address holds the picture itself.
        texts.pop(name, None)
    return replace(item, **{name: text[:most] for name, text in texts.items()})
