"""Runs a plugin's code on its loop and under its deadline, whatever that code does."""

import asyncio
import inspect
import logging
import math
import threading
import time
import traceback
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from cutline.errors import BadInput, CutlineError
from cutline.messages import say
from cutline.plugins.loops import run_on, wait_for_call
from cutline.plugins.part import PluginPart

T = TypeVar("T")
log = logging.getLogger("cutline")
BLOCKING_SECONDS = 1.0
WATCHED_SECONDS = 5.0
BEGINNING_SECONDS = 10.0
"""How long a call waits for a blocked loop to begin it, unless the user has set the plugin's `timeout`."""
_LOOK_SECONDS = 0.25


class Late(CutlineError):
    """A plugin passed its deadline."""


class _Stalls:
    """Seconds for which plugins have blocked the shared loop. They do not count against other plugins."""

    total = 0.0
    holder: tuple[str, float] | None = None
    """The plugin whose code is running there, and since when."""


class Deadline:
    """Counts down a call's seconds."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._paused = False
        self.renew()

    def renew(self) -> None:
        self.end = time.monotonic() + self.seconds - _Stalls.total

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop counting while the plugin waits for its caller, and then start over."""
        self._paused = True
        yield
        self.renew()
        self._paused = False

    @property
    def left(self) -> float:
        return self.seconds if self._paused else self.end + _Stalls.total - time.monotonic()


async def call(
    part: PluginPart,
    work: Callable[[], Awaitable[T]],
    *,
    deadline: Deadline | None = None,
    opened: bool = True,
    on_stall: Callable[[str], None] = log.warning,
) -> T:
    """Return what `work` returns, after opening the part unless `opened` is false.

    Raises `Late`, the plugin's own `BadInput`, or a `CutlineError` for anything else. None holds a secret.
    """
    plugin, own = part.plugin, part.plugin.found.loop
    deadline = deadline or Deadline(part.timeout)
    begun, begin_by = False, time.monotonic() + (plugin.values["timeout"] or BEGINNING_SECONDS)

    def give_up_if_stuck() -> None:
        if own and not begun:
            if time.monotonic() > begin_by:
                own.suspect()
            if own.stuck:
                raise Late(say("It is still stuck in an earlier call."))

    async def start() -> T:
        nonlocal begun
        begun = True
        if opened:
            await plugin.lifetime.open(part.instance)
        return await work()

    def stalled(seconds: float) -> None:
        if not own:
            _Stalls.total += seconds
            deadline.end -= seconds
        on_stall(f"The plugin {part.name} blocked the event loop for {seconds:.1f} seconds.")

    async def guarded() -> T:
        try:
            return await _timed_steps(start(), stalled, None if own else part.name)
        except (asyncio.CancelledError, GeneratorExit):
            raise
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not own:
                raise
            log.debug("%s", plugin.redact(traceback.format_exc()))
            raise (BadInput if isinstance(error, BadInput) else CutlineError)(plugin.word(error)) from None

    give_up_if_stuck()
    _start_watchdog()
    loop = own.get() if own else asyncio.get_running_loop()
    with plugin.lifetime.in_use():
        task = asyncio.create_task(run_on(loop, guarded), name=f"plugin {part.name}")
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            while not task.done() and (left := deadline.left) > 0:
                give_up_if_stuck()
                await asyncio.wait([task], timeout=left if begun else min(left, _LOOK_SECONDS))
        finally:
            # The task is not awaited, since a plugin may ignore its cancellation.
            late = task.cancel()
    if late:
        if own:
            own.suspect()
        raise Late(say("It did not finish within {seconds} seconds.", seconds=deadline.seconds))
    if task.cancelled():
        raise CutlineError("It cancelled itself.")
    return task.result()


def ask(part: PluginPart, question: Callable[[], T], otherwise: T) -> T:
    """Return what a part's plain method returns, or `otherwise` if it raises or runs late. Blocks."""
    own = part.plugin.found.loop

    def answer() -> T:
        try:
            return question()
        except (Exception, SystemExit):
            return otherwise

    if not own:
        return answer()
    try:
        return otherwise if own.stuck else wait_for_call(own.get(), answer, part.timeout)
    except TimeoutError:
        log.warning("The plugin %s did not answer within %g seconds.", part.name, part.timeout)
        own.suspect()
        return otherwise


@cache
def _start_watchdog() -> None:
    """Name a plugin that blocks the shared loop and does not come back, which the loop itself never could."""

    def watch() -> None:
        named = None
        while True:
            time.sleep(1)
            holder = _Stalls.holder
            if holder and holder != named and time.monotonic() - holder[1] > WATCHED_SECONDS:
                log.warning("The plugin %s has blocked the event loop, and still does.", holder[0])
                named = holder

    threading.Thread(target=watch, name="watchdog", daemon=True).start()


@types.coroutine
def _timed_steps(
    coroutine: Coroutine[Any, Any, T], stalled: Callable[[float], None], watched: str | None
) -> Generator[Any, Any, T]:
    """Await `coroutine`, and report each time that it holds its loop too long between two awaits."""
    resume: Callable[[Any], Any] = coroutine.send
    value: Any = None
    while True:
        started = time.monotonic()
        if watched:
            _Stalls.holder = watched, started
        try:
            waiting_for = resume(value)
        except StopIteration as end:
            result: T = end.value
            return result
        finally:
            if watched:
                _Stalls.holder = None
            if (seconds := time.monotonic() - started) > BLOCKING_SECONDS:
                stalled(seconds)
        try:
            resume, value = coroutine.send, (yield waiting_for)
        except BaseException as error:
            resume, value = coroutine.throw, error


async def each(results: Any, accept: Callable[[Any], Awaitable[None]], most: float = math.inf) -> None:
    """Hand what a plugin's async generator yields to `accept`, and close it."""
    if not hasattr(results, "__aiter__"):
        if inspect.iscoroutine(results):
            results.close()
        raise CutlineError("Its method must be an `async def` that yields its results.")
    count = 0
    try:
        async for item in results:
            await accept(item)
            count += 1
            if count >= most:
                break
    finally:
        if inspect.isasyncgen(results):
            await results.aclose()
