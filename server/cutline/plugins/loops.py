"""An event loop and thread for each outside plugin, so that one that blocks stalls only itself."""

import asyncio
import threading
import time
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
STUCK_SECONDS = 1.0


class PluginLoop:
    """Starts when it is first used, and ends when nothing refers to it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._asked: float | None = None

    def get(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                loop = self._loop = asyncio.new_event_loop()
                ended = loop.create_future()
                weakref.finalize(self, lambda: loop.call_soon_threadsafe(ended.cancel)).atexit = False
                # A daemon, since a plugin that never comes back must not hold up the exit.
                thread = threading.Thread(target=_serve, args=[loop, ended], daemon=True)
                thread.name = f"plugin {self._name}"
                thread.start()
            return self._loop

    def suspect(self) -> None:
        """Note that a call is overdue. Unless the loop soon shows life, it is `stuck`."""
        if self._asked is None:
            self._asked = time.monotonic()
            self.get().call_soon_threadsafe(setattr, self, "_asked", None)

    @property
    def stuck(self) -> bool:
        """Whether the loop has been blocked ever since a call was overdue."""
        asked = self._asked
        return asked is not None and time.monotonic() - asked > STUCK_SECONDS


def _serve(loop: asyncio.AbstractEventLoop, ended: asyncio.Future[None]) -> None:
    asyncio.set_event_loop(loop)
    with asyncio.Runner(loop_factory=lambda: loop):
        while not ended.done():
            with suppress(BaseException):  # A plugin's own task may exit, or stop the loop.
                loop.run_until_complete(ended)


async def run_on(loop: asyncio.AbstractEventLoop, work: Callable[[], Awaitable[T]]) -> T:
    """Await `work` on a loop, which may be another thread's. Cancelling this cancels it."""
    if loop is asyncio.get_running_loop():
        return await work()
    wanted = True

    async def start() -> T:
        if not wanted:  # It was given up while the loop was blocked, and must not block it anew.
            raise asyncio.CancelledError
        return await work()

    try:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(start(), loop))
    finally:
        wanted = False


async def call_on(loop: asyncio.AbstractEventLoop, function: Callable[[], T]) -> T:
    """Call a plain function on a loop, and await its result."""

    async def work() -> T:
        return function()

    return await run_on(loop, work)


def wait_for_call(loop: asyncio.AbstractEventLoop, function: Callable[[], T], timeout: float) -> T:
    """Call a plain function on a loop, and block until it returns. Raises `TimeoutError`."""
    if loop is running_loop():
        return function()
    outcome: Future[T] = asyncio.run_coroutine_threadsafe(call_on(loop, function), loop)
    return outcome.result(timeout)


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
