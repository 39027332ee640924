"""The built-in archive readers, on the hook that anyone's use. Each imports its parser on first use."""

from __future__ import annotations

import os
import re
from asyncio import to_thread
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from cutline import ArchiveEntry, ArchiveReader, ArchiveSource, Picture, Sends
from cutline_plugins.archive.folders import PAGE_SUFFIX, stamp, state_of

_SUFFIXES = {
    "lists": re.compile(r"\.(csv|tsv|jsonl|ndjson|xlsx?|ods)$"),
    "pages": PAGE_SUFFIX,
    "crawls": re.compile(r"\.(warc(\.gz)?|wacz(\.zip)?)$"),
    "pictures": re.compile(r"\.(jpe?g|jpe|jfif|png|webp|avif|hei[cf]|gif|tiff?|bmp)$"),
    "videos": re.compile(r"\.(mp4|m4v|mov|webm)$"),
}
_UNREAD = {
    "camera raw file": re.compile(r"\.(cr[23]|nef|nrw|arw|dng|pef|srw|orf|rw2|raf)$"),
    "video": re.compile(r"\.(mp|avi|mkv|wmv|3gp|mts|mpe?g)$"),
    "compressed file": re.compile(r"\.(zip|tar|tgz|tar\.gz|7z|rar)$"),
    "pack": re.compile(r"\.cutline-archive$"),
}


class _FileReader:
    """Takes files by their names, or else by their first bytes, and parses them off the event loop."""

    name: str
    sends = Sends.NOTHING
    timeout = 86_400
    """A crawl is read to its end before it gives an entry, and may be as large as a disk."""

    def accepts(self, source: Path | str) -> bool:
        return isinstance(source, Path) and _reader_name(source) == self.name and not os.path.isdir(source)

    async def read(self, source: ArchiveSource) -> AsyncIterator[ArchiveEntry]:
        entries = self._entries(Path(source.location), source)
        while entry := await to_thread(next, entries, None):
            yield entry

    def _entries(self, path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
        raise NotImplementedError


class Pictures(_FileReader):
    name = "pictures"

    def _entries(self, path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
        from cutline_plugins.archive.photos import photo_entries

        yield from photo_entries(path, source)


class Videos(Pictures):
    name = "videos"


class Lists(_FileReader):
    name = "lists"
    named_only = True

    def _entries(self, path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
        from cutline_plugins.archive.lists import list_entries

        yield from list_entries(path, source)


class Pages(_FileReader):
    name = "pages"

    def stamp(self, path: Path) -> str:
        return stamp(state_of(path), state_of(path.with_name(f"{path.stem}_files")))

    def _entries(self, path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
        from cutline_plugins.archive.webpages import saved_page

        yield from saved_page(path, source)


class Crawls(Pages):
    name = "crawls"

    def _entries(self, path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
        from cutline_plugins.archive.warcs import crawl_entries

        yield from crawl_entries(path, source)


def built_in() -> list[ArchiveReader]:
    return [Pictures(), Videos(), Lists(), Pages(), Crawls()]


def unread_kind(path: Path) -> str | None:
    """Name the kind of a file that is known, and that no built-in reader takes."""
    return next((kind for kind, suffix in _UNREAD.items() if suffix.search(path.name.lower())), None)


def _reader_name(path: Path) -> str | None:
    named = next((name for name, suffix in _SUFFIXES.items() if suffix.search(path.name.lower())), None)
    if named or unread_kind(path):
        return named
    try:
        with path.open("rb") as file:
            head = file.read(64)
    except OSError:
        return None
    if head.startswith(b"WARC/"):
        return "crawls"
    # Two letters are all that marks a BMP, which any text may start with.
    if Picture(head).media_type in ("application/octet-stream", "image/bmp"):
        return None
    return "videos" if Picture(head).is_video else "pictures"
