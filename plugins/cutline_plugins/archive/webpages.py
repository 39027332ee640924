"""Reads pages that a browser saved: with a folder of files, with the pictures inside, or as MHTML."""

from __future__ import annotations

import base64
import gzip
import html
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from cutline import ArchiveEntry, ArchiveSource, BadInput, Page, Picture, decode_text, read_mhtml, read_page

FILE_BYTES = 128 * 2**20
"""More than a page may have, since a saved one can hold its pictures."""

_SMALLEST_SIDE = 100
_ATTRIBUTE = re.compile(
    r"""(\s(?:src|srcset|poster|data-src|data-srcset|data-original)\s*=\s*)("[^"]*"|'[^']*'|[^\s>"']+)""",
    re.I,
)
_SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|saved with SingleFile\s+url: )(https?://[^\s<>]+)", re.I)
_CASE_FILE = re.compile(r'<meta name="generator" content="Cutline ')
_STAND_IN = "https://saved.invalid/{}.jpg"


def saved_page(path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
    data = _read(path)
    if path.suffix.lower() in (".mht", ".mhtml"):
        parts = read_mhtml(data)
        url, (content_type, body) = next(iter(parts.items()))
        page = read_page(body, url, content_type)
        return page_entries(page, lambda url: parts[url][1] if url in parts else None)
    text = decode_text(data)
    if _CASE_FILE.search(text[:4096]):
        raise BadInput("This is a case file of Cutline's. The claim in it would vouch for itself.")
    addresses: dict[Path | bytes, str] = {}

    def stand_in(attribute: re.Match[str]) -> str:
        """Give each picture that is at hand a web address, since the page reader knows no others."""
        picture = _at_hand(attribute[2].strip("\"'"), path.parent, source)
        if picture is None:
            return attribute[1] + '""' if "data:" in attribute[2][:6] else attribute[0]
        return f'{attribute[1]}"{addresses.setdefault(picture, _STAND_IN.format(len(addresses)))}"'

    def fetch(url: str) -> bytes | None:
        picture = held.get(url) or _in_own_folder(url, path, source)
        return Picture.open(source.use(picture)).data if isinstance(picture, Path) else picture

    saved_from = _SAVED_FROM.search(text[:4096])
    page = read_page(_ATTRIBUTE.sub(stand_in, text), saved_from[1] if saved_from else "")
    held = {address: picture for picture, address in addresses.items()}
    return page_entries(page, fetch)


def page_entries(
    page: Page, fetch: Callable[[str], bytes | None], archived: date | None = None
) -> Iterator[ArchiveEntry]:
    """Yield an entry for each of the story's pictures that is at hand, or else one for its words alone."""
    common = ArchiveEntry(
        url=page.url,
        title=page.title,
        text=page.text,
        language=page.language,
        published=page.published,
        archived=archived,
        review=page.reviews[0] if page.reviews else None,
        where=page.url,
    )
    pictured = False
    # The page's words and date are not a teaser's.
    for position, image in enumerate(image for image in page.images if not image.aside):
        picture = _largest(image.urls or (image.url,), fetch)
        if picture or (position == 0 and image.caption):
            pictured = True
            yield replace(common, picture=picture, caption=image.caption, credit=image.credit)
    if not pictured and (common.title or (common.review and common.review.claim)):
        yield common


def usable(data: bytes | None) -> Picture | None:
    """Return the picture, or None for an icon, a drawing in SVG or a broken file."""
    with suppress(BadInput):
        if data and min((picture := Picture(data)).image().size) >= _SMALLEST_SIDE:
            return picture
    return None


def _largest(urls: tuple[str, ...], fetch: Callable[[str], bytes | None]) -> Picture | None:
    versions = []
    for url in urls:
        with suppress(BadInput):
            versions.append(fetch(url) or b"")
    return next(filter(None, map(usable, sorted(versions, key=len, reverse=True))), None)


def _read(path: Path) -> bytes:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            data: bytes = file.read(FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"Cannot read the page: {getattr(error, 'strerror', None) or error}.") from error
    if len(data) > FILE_BYTES:
        raise BadInput(f"The page is larger than the limit of {FILE_BYTES >> 20} MB.")
    return data


def _at_hand(value: str, folder: Path, source: ArchiveSource) -> Path | bytes | None:
    if inline := re.match(r"data:image/[\w.+-]+(?:;[\w=-]+)*?(;base64)?,", value):
        body = unquote_to_bytes(value[inline.end() :])
        with suppress(ValueError):
            data = base64.b64decode(body + b"==") if inline[1] else body
            return data if len(data) > 1024 else None  # Smaller ones hold the place of a lazy picture.
        return None
    written = html.unescape(value[:4096]).strip()
    # A srcset lists several, usually the largest last.
    for name in (written, *reversed(re.findall(r"([^\s,]+)\s+[\d.]+[wx]", written))):
        if name and not re.match(r"[a-zA-Z][\w+.-]*:|//|\\\\", name):
            for spelling in (unquote(name.partition("?")[0]), unquote(name), name):
                with suppress(OSError, ValueError):
                    path = folder / spelling.replace("\\", "/").lstrip("/")
                    if source.allows(path) and path.is_file():
                        return path
    return None


def _in_own_folder(url: str, page: Path, source: ArchiveSource) -> Path | None:
    """Find a picture that a browser saved beside the page while it left the web address in it."""
    with suppress(OSError, ValueError):
        name = Path(unquote(urlsplit(url).path)).name
        if source.allows(path := page.with_name(f"{page.stem}_files") / name) and path.is_file():
            return path
    return None
