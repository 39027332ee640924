"""Finds earlier copies of the picture, and similar captions, in your own archive."""

from __future__ import annotations

from collections.abc import AsyncIterator
from functools import cached_property
from typing import TYPE_CHECKING

from cutline import ArchiveReader, Evidence, Host, Query, Sends, hookimpl
from cutline_plugins.archive import readers

if TYPE_CHECKING:
    from cutline_plugins.archive.manager import Manager
    from cutline_plugins.archive.search import Search


class Archive:
    name = "archive"
    sends = Sends.NOTHING

    def __init__(self, host: Host) -> None:
        self._host = host

    @cached_property
    def _search(self) -> Search:
        from cutline_plugins.archive.search import Search

        return Search(self._host)

    @cached_property
    def archive_manager(self) -> Manager:
        from cutline_plugins.archive.manager import Manager

        return Manager(self._host)

    def retrieve(self, query: Query) -> AsyncIterator[Evidence]:
        return self._search.find(query.claim.picture if query.kind == "claim" else None, query.text)


@hookimpl
def cutline_retrievers(host: Host) -> list[Archive]:
    return [Archive(host)]


@hookimpl
def cutline_archive_readers() -> list[ArchiveReader]:
    return readers.built_in()
