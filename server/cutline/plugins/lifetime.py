"""Opens a plugin's parts that are async context managers, and closes them once they are no longer needed."""

import asyncio
import contextvars
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, contextmanager, suppress

log = logging.getLogger("cutline")


class Lifetime:
    """What one start of a plugin has opened. Its methods may be called from any thread."""

    def __init__(self, name: str, word: Callable[[BaseException], str]) -> None:
        self._name, self._word = name, word
        self._lock = threading.RLock()
        self._held: dict[int, _Held] = {}
        self._users = 0
        self._retired = False

    async def open(self, instance: object) -> None:
        """Enter the part on the running loop, unless it is open. One that failed or closed opens anew."""
        if isinstance(instance, AbstractAsyncContextManager):
            while (held := self._held.get(id(instance))) and held.leaving and not held.task.done():
                await asyncio.wait([held.task])
            with self._lock:
                held = self._held.get(id(instance))
                if held is None or held.task.done():
                    held = self._held[id(instance)] = _Held(instance, self._failed_to_close)
            await asyncio.shield(held.opened)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep the parts open, even if the plugin is started anew meanwhile."""
        with self._lock:
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._retired:
                    self.retire()

    def retire(self) -> None:
        """Close the parts as soon as none is in use."""
        with self._lock:
            self._retired = True
            if not self._users:
                self.close()

    def close(self) -> list[Future[None]]:
        """Close the parts now, and return what to wait for."""
        with self._lock:
            for held in self._held.values():
                held.release()
            return [held.closed for held in self._held.values()]

    @property
    def is_open(self) -> bool:
        with self._lock:
            return bool(self._users) or not all(held.closed.done() for held in self._held.values())

    def _failed_to_close(self, error: BaseException) -> None:
        log.warning("The plugin %s could not close: %s", self._name, self._word(error))


class _Held:
    """Enters and leaves a context manager in one task, as some libraries demand."""

    def __init__(
        self, manager: AbstractAsyncContextManager[object], on_error: Callable[[BaseException], None]
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._released = asyncio.Event()
        self.leaving = False
        self.opened: asyncio.Future[None] = self._loop.create_future()
        self.closed: Future[None] = Future()
        self.closed.set_running_or_notify_cancel()
        # It outlives the check that opened it, so it must not inherit that check's cache scope.
        self.task = self._loop.create_task(self._hold(manager, on_error), context=contextvars.Context())
        self.task.add_done_callback(lambda _: self.closed.set_result(None))

    def release(self) -> None:
        self.leaving = True
        with suppress(RuntimeError):  # The loop has ended, and the task with it.
            self._loop.call_soon_threadsafe(self._release)

    def _release(self) -> None:
        self._released.set()
        if not self.opened.done():
            self.task.cancel()

    async def _hold(
        self, manager: AbstractAsyncContextManager[object], on_error: Callable[[BaseException], None]
    ) -> None:
        try:
            async with manager:
                self.opened.set_result(None)
                await self._released.wait()
        except (Exception, SystemExit) as error:
            if self.opened.done():
                on_error(error)
            else:
                self.opened.set_exception(error)
        finally:
            self.opened.cancel()
