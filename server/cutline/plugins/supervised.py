"""Exporters and archive readers as their callers get them: under a deadline, with errors in plain words."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from cutline.errors import BadInput, CutlineError
from cutline.plugins.discovery import describe
from cutline.plugins.hooks import ArchiveSource
from cutline.plugins.plugin import PluginPart
from cutline.values.archive import ArchiveEntry
from cutline.values.case import Case
from cutline.values.validation import build

T = TypeVar("T")


async def call(part: PluginPart, work: Callable[[], Awaitable[T]]) -> T:
    """Run a part's code if it may run, within its deadline. Whatever goes wrong is a `CutlineError`."""
    if obstacle := part.obstacle():
        raise BadInput(f"{part.name} cannot run. {obstacle}")
    try:
        async with asyncio.timeout(part.timeout):
            return await work()
    except TimeoutError:
        raise CutlineError(f"{part.name} did not finish within {part.timeout:g} seconds.") from None
    except BadInput as error:
        raise BadInput(part.plugin.redact(describe(error))) from None
    except Exception as error:
        raise CutlineError(f"{part.name} failed: {part.plugin.redact(describe(error))}") from None


class SupervisedExporter:
    def __init__(self, part: PluginPart) -> None:
        self._part, self.name, self.sends = part, part.name, part.sends
        own = part.instance
        self.label, self.media_type, self.suffix = own.label, own.media_type, own.suffix

    async def export(self, case: Case) -> str | bytes:
        written = await call(self._part, partial(self._part.instance.export, case))
        if not isinstance(written, str | bytes):
            raise CutlineError(f"{self.name} returned {type(written).__name__} in place of text or bytes.")
        return written


class SupervisedReader:
    def __init__(self, part: PluginPart) -> None:
        self._part, self.name, self.sends = part, part.name, part.sends
        self.named_only = bool(getattr(part.instance, "named_only", False))

    def accepts(self, source: Path | str) -> bool:
        """A reader that raises here declines, so that it keeps no file from the others."""
        try:
            return bool(self._part.instance.accepts(source))
        except Exception:
            return False

    def stamp(self, path: Path) -> str:
        """Empty if the reader gives none."""
        try:
            return str(self._part.instance.stamp(path) or "")
        except Exception:
            return ""

    async def read(self, source: ArchiveSource) -> AsyncIterator[ArchiveEntry]:
        async def entries() -> AsyncIterator[ArchiveEntry]:
            async for item in self._part.instance.read(source):
                if not isinstance(item, ArchiveEntry):
                    raise CutlineError(f"It yielded {type(item).__name__} in place of ArchiveEntry.")
                yield build(ArchiveEntry, item)

        results = entries()
        while entry := await call(self._part, lambda: anext(results, None)):
            yield entry
