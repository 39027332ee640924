"""Reads WARC and WACZ files, and joins each page with the pictures that were captured for it."""

from __future__ import annotations

import gzip
import re
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urljoin

from warcio.archiveiterator import ArchiveIterator

from cutline import ArchiveEntry, ArchiveSource, BadInput, Picture, read_page
from cutline_plugins.archive.webpages import page_entries, usable

_RECORD_BYTES = 64 * 2**20
_ZSTD = b"\x28\xb5\x2f\xfd"
_CRAWL = re.compile(r"(?i)\.(warc(\.gz)?|wacz)$")


@dataclass(frozen=True)
class _Capture:
    url: str
    day: date | None
    content_type: str
    start: int
    length: int


class _Captures:
    """A crawl's pages and pictures, copied to a scratch file, since either may come first."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self.pages: list[_Capture] = []
        self.pictures: dict[str, _Capture] = {}
        self.redirects: dict[str, str] = {}
        self.shown: set[str] = set()
        self.unused: Counter[str] = Counter()

    def keep(self, url: str, day: date | None, content_type: str, body: bytes) -> None:
        is_picture = Picture(body).media_type.startswith("image/")
        if is_picture or "html" in content_type.lower():
            capture = _Capture(url, day, content_type, self._scratch.seek(0, 2), len(body))
            self._scratch.write(body)
            if is_picture:
                self.pictures.setdefault(_key(url), capture)
            else:
                self.pages.append(capture)
        else:
            self.unused["neither a page nor a picture"] += 1

    def body(self, capture: _Capture) -> bytes:
        self._scratch.seek(capture.start)
        return self._scratch.read(capture.length)

    def picture(self, url: str) -> bytes | None:
        key = _key(url)
        for _ in range(5):
            key = key if key in self.pictures else self.redirects.get(key, key)
        self.shown.add(key)
        return self.body(self.pictures[key]) if key in self.pictures else None


def crawl_entries(path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
    with tempfile.TemporaryFile() as scratch:
        captures = _Captures(scratch)
        try:
            with path.open("rb") as file:
                _collect(file, "", captures, source)
        except OSError as error:
            raise BadInput(f"Cannot read the file: {error.strerror}.") from error
        source.expect(len(captures.pictures))
        for capture in captures.pages:
            try:
                page = read_page(captures.body(capture), capture.url, capture.content_type)
            except BadInput as error:
                source.report(str(error), capture.url)
                continue
            yield from page_entries(page, captures.picture, capture.day)
        # A picture that no page describes still shows that it existed on that day.
        for key, capture in captures.pictures.items():
            if key in captures.shown:
                continue
            if picture := usable(captures.body(capture)):
                yield ArchiveEntry(picture=picture, url=capture.url, archived=capture.day, where=capture.url)
            else:
                captures.unused["an icon or a broken picture"] += 1
        if captures.unused:
            counts = "; ".join(f"{reason}: {count}" for reason, count in captures.unused.items())
            source.report(f"Some captures were not used ({counts}).", skipped=False)


def _collect(file: IO[bytes], where: str, captures: _Captures, source: ArchiveSource, depth: int = 0) -> None:
    """Read a WARC file, or each one in a WACZ file, which is a zip and may hold other WACZ files."""
    try:
        head = file.read(2)
        file.seek(0)
        if head != b"PK" or depth > 1:
            # warcio refuses a file that was compressed whole, and gzip reads both kinds.
            _collect_warc(gzip.GzipFile(fileobj=file) if head == b"\x1f\x8b" else file, captures)
            return
        with zipfile.ZipFile(file) as bundle:
            names = [name for name in bundle.namelist() if _CRAWL.search(name) and "__MACOSX/" not in name]
            if not names:
                source.report("It holds no WARC file.", where)
            for name in sorted(names):
                with bundle.open(name) as inner:
                    _collect(inner, f"{where}/{name}" if where else name, captures, source, depth + 1)
    except Exception as error:  # warcio raises nearly anything on a damaged file.
        reason = getattr(error, "strerror", None) or "it is damaged, cut short, or no WARC or WACZ file"
        source.report(f"Could not be read to its end: {reason}.", where)


def _collect_warc(stream: object, captures: _Captures) -> None:
    for item in ArchiveIterator(stream):
        if item.rec_type not in ("response", "resource", "revisit"):
            continue
        url, http = (item.rec_headers.get_header("WARC-Target-URI") or "").strip("<>"), item.http_headers
        status = http.get_statuscode() if http else "200"
        # A revisit stands for a body that the crawl already holds, perhaps under another address.
        target = http.get_header("Location") if status.startswith("3") else None
        if target := target or item.rec_headers.get_header("WARC-Refers-To-Target-URI"):
            with suppress(ValueError):
                captures.redirects[_key(url)] = _key(urljoin(url, target.strip("<>")))
        if target or item.rec_type == "revisit" or not url.startswith(("http://", "https://")):
            continue
        if status != "200":
            captures.unused["a failed or partial response"] += 1
            continue
        body = _body(item)
        if len(body) > _RECORD_BYTES:
            captures.unused[f"larger than {_RECORD_BYTES >> 20} MB"] += 1
            continue
        item.raw_stream.read(2**20)
        if getattr(item.raw_stream, "limit", 0) > 0 and not item.raw_stream.read(1):
            raise EOFError
        if body.startswith(_ZSTD):
            captures.unused["compressed with zstd"] += 1
            continue
        day = None
        with suppress(ValueError):
            day = date.fromisoformat((item.rec_headers.get_header("WARC-Date") or "")[:10])
        captures.keep(url, day, (http or item.rec_headers).get_header("Content-Type") or "", body)


def _body(item: Any) -> bytes:
    """Return a record's decoded body, cut off past the limit."""
    http = item.http_headers
    packed = http and (http.get_header("Content-Encoding") or "").lower() == "br"
    if packed:
        # warcio would unpack each block whole, and a few kilobytes of Brotli can fill the memory.
        http.remove_header("Content-Encoding")
    body: bytes = item.content_stream().read(_RECORD_BYTES + 1)
    if packed and len(body) <= _RECORD_BYTES:
        import brotli

        with suppress(brotli.error):  # Some crawlers store the decoded body under the old header.
            body = brotli.Decompressor().process(body, output_buffer_limit=_RECORD_BYTES + 1) or body
    return body


def _key(url: str) -> str:
    return unquote(url.partition("://")[2].partition("#")[0])
