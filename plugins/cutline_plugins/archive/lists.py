"""Reads lists of pictures and captions."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from cutline import ArchiveEntry, ArchiveSource, BadInput, Picture, parse_date, read_rows, say
from cutline_plugins.archive.entries import TEXT_CHARACTERS, Entry, storable
from cutline_plugins.archive.folders import file_named, stamp, state_of
from cutline_plugins.archive.photos import read_photo, used_sidecars
from cutline_plugins.archive.reading import Order

_TEXTS = ("caption", "title", "url", "credit", "text", "language")
_DATES = ("published", "taken", "archived")
_OTHER_NAMES = {
    "image": "image_path image_file picture photo file filename file_name path",
    "caption": "cutline description",
    "title": "headline",
    "url": "link page_url source_url",
    "published": "date_published published_date publication_date published_at date",
    "taken": "date_taken",
    "credit": "photographer byline",
}
_ALIASES = {alias: name for name, aliases in _OTHER_NAMES.items() for alias in aliases.split()}
_NOTHING = re.compile(r"|[-–—?]+|#?n/?a|nan|nat|null|none|unknown|undated|n\.d\.|\\n", re.IGNORECASE)


def list_entries(path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
    """Yield an entry for each row that is not stored yet, and report those that cannot be used."""
    rows = list(read_rows(path, ["image", "caption"], _ALIASES))
    source.expect(len(rows))
    orders = {name: source.date_order or _order_of([row.values.get(name) for row in rows]) for name in _DATES}
    for row in rows:
        where = say("line {number}", number=str(row.line))
        try:
            if row.error:
                raise BadInput(row.error)
            image = source.use(_locate(_text(row.values, "image"), path.parent, source))
            fields: dict[str, Any] = {name: _text(row.values, name) for name in _TEXTS}
            for name in _DATES:
                typed = _text(row.values, name)
                if re.fullmatch(r"(18|19|20)\d\d([-/.]\d\d?|\.0)?|\d\d?[-/.]\d{4}|[^\W\d]+\.? \d{4}", typed):
                    remark = say(
                        "{date} names no day, so {column} is left empty.", date=repr(typed), column=name
                    )
                    source.report(remark, where, skipped=False)
                elif typed:
                    fields[name] = _day(typed, orders[name])
            if entry := _unless_stored(image, fields, source):
                yield replace(entry, where=where)
        except BadInput as error:
            source.report(str(error), where)


def _unless_stored(image: Path, fields: dict[str, Any], source: ArchiveSource) -> ArchiveEntry | None:
    # The picture's own metadata is used only where the list has no caption.
    sidecars = None if fields["caption"] else used_sidecars(image, source)
    mark = stamp(Entry(**fields).dumps(), image, *map(state_of, (image, *filter(None, sidecars or ()))))
    if source.holds(mark):
        return None
    own = ArchiveEntry(picture=Picture.open(image)) if sidecars is None else read_photo(image, sidecars)
    return replace(own, file=image, stamp=mark, **{name: value for name, value in fields.items() if value})


def _day(typed: str, order: Order | None) -> date:
    try:
        return parse_date(typed, order=order)
    except BadInput as error:
        if order:
            raise
        try:
            parse_date(typed, order="dmy")
        except BadInput:
            raise error from None
        advice = say("{reason} Or choose the order of dates (in a command, --date-order).", reason=str(error))
        raise BadInput(advice) from error


def _text(values: dict[str, Any], name: str) -> str:
    value = values.get(name)
    if isinstance(value, dict | list | bool):
        raise BadInput(f'"{name}" must be text.')
    text = unicodedata.normalize("NFC", storable("" if value is None else value)).strip()
    if len(text) > TEXT_CHARACTERS and name != "text":
        raise BadInput(f'"{name}" is longer than the limit of {TEXT_CHARACTERS:,} characters.')
    return "" if _NOTHING.fullmatch(text) else text[:TEXT_CHARACTERS]


def _locate(name: str, folder: Path, source: ArchiveSource) -> Path:
    """Find a picture as its name may have been written on another system."""
    if not name:
        raise BadInput('"image" is empty.')
    if re.match("https?://", name):
        raise BadInput(
            say(
                "{name} is a web address. The archive fetches nothing: save the picture and name the file.",
                name=name,
            )
        )
    plain = url2pathname(urlsplit(name).path) if re.match("file:/(?!/)|file:///", name) else name
    slashed = plain.replace("\\", "/")
    if not source.allows(folder / os.path.expanduser(slashed)):
        raise BadInput(
            say("{name} is not in the upload. Name each picture by its path from the list.", name=name)
        )
    for spelling in (plain, slashed, unquote(slashed), unicodedata.normalize("NFD", slashed)):
        with suppress(OSError, ValueError, RuntimeError):
            if source.allows(path := folder / Path(spelling).expanduser()) and path.is_file():
                return path
    if alike := file_named((folder / slashed).parent, (folder / slashed).name):
        return alike
    raise BadInput(say("There is no picture {name}. Name each picture by its path from the list.", name=name))


def _order_of(column: list[Any]) -> Order | None:
    """Return the order that a date such as 25/12/2020 shows, unless another row contradicts it."""
    found = [
        re.match(r"\s*(?!\d\d-\d\d-\d\d\b)(\d\d?)[-/](\d\d?)[-/]\d{2,4}\b", str(value)) for value in column
    ]
    pairs = [(int(match[1]), int(match[2])) for match in found if match]
    day_first, month_first = any(a > 12 for a, _ in pairs), any(b > 12 for _, b in pairs)
    if day_first == month_first:
        return None
    return "dmy" if day_first else "mdy"
