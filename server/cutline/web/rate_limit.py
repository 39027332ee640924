"""A rate limit for each host, and the pauses that hosts ask for."""

import asyncio
import math
import threading
import time
from collections.abc import Hashable
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from weakref import WeakValueDictionary

from cachetools import LRUCache

from cutline.errors import SourceError
from cutline.messages import say

LONGEST_WAIT = 10.0
"""Asked to pause for longer than this, a request fails at once."""
LONGEST_PAUSE = 3_600.0
# Any source's results lead to these hosts, so their published rules hold whichever plugin calls.
AT_ONCE = {"upload.wikimedia.org": 2}
COOL_DOWN = {"web.archive.org": 60.0}


class RateLimiter:
    """Lets a sixth of a minute's calls through at once, and spaces the rest evenly."""

    def __init__(self) -> None:
        self._booked = LRUCache[str, float](4_096)
        self._paused = LRUCache[str, float](4_096)
        self._slots: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._lock = threading.RLock()

    def slot(self, host: str, at_once: int | None) -> AbstractAsyncContextManager[None]:
        """Hold this during a call, so that this loop has no more than `at_once` under way at the host."""
        if most := at_once or AT_ONCE.get(host):
            return self._slots.setdefault((asyncio.get_running_loop(), host, most), asyncio.Semaphore(most))
        return nullcontext()

    async def wait(self, host: str, per_minute: float) -> None:
        """Return when it is this call's turn. No minute ever holds more than `per_minute` calls."""
        while True:
            with self._lock:
                delay = self.take(host, per_minute, time.monotonic())
            if delay <= 0:
                return
            await asyncio.sleep(delay)

    def take(self, host: str, per_minute: float, now: float) -> float:
        """Take a turn and return 0, or return how long to wait before asking again."""
        pause = self._paused.get(host, now) - now
        if pause > LONGEST_WAIT:
            seconds = str(math.ceil(pause))
            raise SourceError(
                say(
                    "{host} is limiting requests: try again in {seconds} seconds.", host=host, seconds=seconds
                ),
                429,
            )
        if pause > 0 or math.isinf(per_minute):
            return max(pause, 0)
        spare = per_minute // 6
        interval = 60 / (per_minute - spare)
        booked = max(self._booked.get(host, now), now)
        if (early := booked - spare * interval - now) > 1e-6:
            return early
        self._booked[host] = booked + interval
        return 0

    def pause(self, host: str, seconds: float) -> None:
        now = time.monotonic()
        with self._lock:
            self._paused[host] = max(self._paused.get(host, now), now + min(seconds, LONGEST_PAUSE))


def retry_after(header: str) -> float | None:
    """The seconds in a Retry-After header, which holds either a number or a date."""
    try:
        if header.strip().isdigit():
            return float(header)
        when = parsedate_to_datetime(header)
        return max((when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, OverflowError):
        return None
