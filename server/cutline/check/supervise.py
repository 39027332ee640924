"""Runs a plugin's code under a deadline, whatever that code does, and checks what it yields."""

import asyncio
import inspect
import logging
import threading
import time
import traceback
import types
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

from cutline import limits
from cutline.errors import CutlineError
from cutline.plugins.discovery import describe
from cutline.plugins.plugin import Plugin, PluginPart, check_kind
from cutline.values import Claim, Evidence, Finding, PluginRun, Spent, Status, Step
from cutline.values.encoding import clean_text
from cutline.values.validation import build

log = logging.getLogger("cutline")
BLOCKING_SECONDS = 1.0
STUCK_SECONDS = 5.0
_YIELDS = {"retriever": (Evidence,), "scorer": (Finding,), "reasoner": (Finding, Step, Spent)}


class Failure(NamedTuple):
    status: Literal["failed", "timed-out"]
    detail: str


class _Stalls:
    """Seconds for which plugins have blocked the event loop. They do not count against other plugins."""

    total = 0.0
    holder: tuple[str, float] | None = None
    """The plugin whose code is running, and since when."""


@cache
def _start_watchdog() -> None:
    """Name a plugin that blocks the loop and does not come back, which the loop itself never could."""

    def watch() -> None:
        named = None
        while True:
            time.sleep(1)
            holder = _Stalls.holder
            if holder and holder != named and time.monotonic() - holder[1] > STUCK_SECONDS:
                log.warning("The plugin %s has blocked the event loop, and still does.", holder[0])
                named = holder

    threading.Thread(target=watch, name="watchdog", daemon=True).start()


def not_started(plugin: Plugin) -> PluginRun:
    """The report's line for a plugin that has no part to run."""
    status: Status = "failed" if plugin.state == "broken" else "skipped"
    return PluginRun(name=plugin.name, kind=check_kind(plugin.kind), status=status, detail=plugin.obstacle)


async def supervise(
    part: PluginPart,
    call: Callable[[], AsyncIterator[Any]],
    accept: Callable[[Any], None],
    most: int = limits.RESULTS_PER_PLUGIN,
    on_stall: Callable[[str], None] = log.warning,
) -> Failure | None:
    """Hand each well-typed result of `call` to `accept`, until it ends, fails or passes its deadline."""
    abandoned = False
    own_stalls = 0.0

    async def consume() -> Failure | None:
        draining = _drain(
            call, _YIELDS.get(part.kind, ()), lambda item: None if abandoned else accept(item), most
        )
        try:
            await _timed_steps(part.name, draining, stalled)
        except (asyncio.CancelledError, KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException as error:
            log.debug("%s", part.plugin.redact(traceback.format_exc()))
            return Failure("failed", clean_text(part.plugin.redact(describe(error))[:500]))
        return None

    def stalled(seconds: float) -> None:
        nonlocal own_stalls
        own_stalls += seconds
        _Stalls.total += seconds
        on_stall(f"The plugin {part.name} blocked the event loop for {seconds:.1f} seconds.")

    _start_watchdog()
    deadline = time.monotonic() + part.timeout - _Stalls.total
    task = asyncio.create_task(consume(), name=f"plugin {part.name}")
    try:
        while not task.done() and (left := deadline + _Stalls.total - own_stalls - time.monotonic()) > 0:
            await asyncio.wait([task], timeout=left)
        if not task.done():
            return Failure("timed-out", f"It did not finish within {part.timeout:g} seconds.")
        return Failure("failed", "It cancelled itself.") if task.cancelled() else task.result()
    finally:
        # The task is not awaited, since a plugin may ignore its cancellation.
        abandoned = True
        task.cancel()


async def _drain(call: Any, kinds: Sequence[type], accept: Callable[[Any], None], most: int) -> None:
    results = call()
    if not hasattr(results, "__aiter__"):
        if inspect.iscoroutine(results):
            results.close()
        raise CutlineError("Its method must be an `async def` that yields its results.")
    count = 0
    try:
        async for item in results:
            kind = next((kind for kind in kinds if isinstance(item, kind)), None)
            if kind is None:
                raise CutlineError(f"It yielded {type(item).__name__} in place of {kinds[0].__name__}.")
            accept(_bounded(build(kind, item)))
            count += 1
            if count >= most:
                break
    finally:
        if inspect.isasyncgen(results):
            await results.aclose()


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


@types.coroutine
def _timed_steps(
    name: str, coroutine: Coroutine[Any, Any, None], stalled: Callable[[float], None]
) -> Generator[Any, Any, None]:
    """Await `coroutine`, and report each time that it holds the loop too long between two awaits."""
    resume: Callable[[Any], Any] = coroutine.send
    value: Any = None
    while True:
        started = time.monotonic()
        _Stalls.holder = name, started
        try:
            waiting_for = resume(value)
        except StopIteration:
            return
        finally:
            _Stalls.holder = None
            if (seconds := time.monotonic() - started) > BLOCKING_SECONDS:
                stalled(seconds)
        try:
            resume, value = coroutine.send, (yield waiting_for)
        except BaseException as error:
            resume, value = coroutine.throw, error
