"""Gives back the memory that the server is not using."""

import asyncio
import gc
import logging

import psutil

from cutline.check.checker import Checker
from cutline.check.heap import trim_heap
from cutline.language import Language
from cutline.models import ocr
from cutline.pictures import shared_pixels

log = logging.getLogger("cutline")

_LOOKS = 10
_GROWTH = 20 * 2**20
"""An idle server also grows without its models, as when it shows pictures from the history."""
_TRIM_SECONDS = 2


async def keep_small(checker: Checker, idle_seconds: float) -> None:
    """Trim the heap as it grows, and unload when idle. Runs until it is cancelled."""
    await asyncio.gather(trim_as_it_grows(), _unload_when_idle(checker, idle_seconds))


async def trim_as_it_grows() -> None:
    """Pictures of many sizes leave gaps in the heap, which stay resident until it is trimmed."""
    process, smallest = psutil.Process(), 0
    while True:
        await asyncio.sleep(_TRIM_SECONDS)
        if process.memory_info().rss > smallest + _GROWTH:
            await asyncio.to_thread(trim_heap)
            smallest = process.memory_info().rss
        smallest = min(smallest, process.memory_info().rss)


async def _unload_when_idle(checker: Checker, seconds: float) -> None:
    """Unload whenever no check or model has run for so long."""
    process, usage, quiet, smallest = psutil.Process(), checker.models.usage(), 0, 0
    while True:
        await asyncio.sleep(seconds / _LOOKS)
        before, usage = usage, checker.models.usage()
        quiet = 0 if checker.running() or usage != before else quiet + 1
        if quiet >= _LOOKS and (checker.models.providers() or process.memory_info().rss > smallest + _GROWTH):
            await asyncio.to_thread(_unload, checker)
            quiet, smallest = 0, process.memory_info().rss
            log.info("Cutline is idle, and has unloaded its models.")


def _unload(checker: Checker) -> None:
    """Free the models, tables, decoded pictures and keypoints. Each loads again when it is next used."""
    checker.models.unload()
    checker.matcher.forget()
    ocr.unload()
    Language.unload()
    shared_pixels.cache_clear()
    gc.collect()
    trim_heap()
