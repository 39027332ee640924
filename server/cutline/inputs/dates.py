"""Reads dates as people type them and as pages print them."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from cutline.errors import BadInput
from cutline.messages import say

Order = Literal["dmy", "mdy", "ymd"]

_TIME = r"(?:(?:[t_]|,? (?:at )?)\d{1,2}[:.h]?\d\d.*|z|[+-]\d\d:\d\d)?"
_NUMBERS = re.compile(r"(\d{1,4}) ?([-/.: 年년]) ?(\d{1,2}) ?[-/.: 月월] ?(\d{1,4}) ?[.日일]?" + _TIME)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:\d{6})?" + _TIME)
_PARTIAL = re.compile(r"\d{4}(?:[-/.]\d\d?)?|\d\d?[-/.]\d{4}")
_SERIAL = re.compile(r"[1-6]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3})?(?:\.\d+)?")
_TIME_BEFORE_YEAR = re.compile(r" \d\d:\d\d:\d\d(?: [+-]\d{4}| [a-z]{3,4})?(?= \d{4}$)")
_IN_TEXT = re.compile(
    r"(?<!\d)\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?(?!\d)|^1\d{9}(?:\d{3})?$|^\d{8}"
    r"|(?<![\d.])\d\d?([-/.]) ?\d\d?\1 ?\d{4}(?!\d)"
    r"|(?<![\d:])\d\d?(?:st|nd|rd|th|er|\.)? (?:de |of )?[^\s\d]{3,12},? (?:de |del )?\d{4}"
    r"|[^\W\d]{3,12}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
)
_EARLIEST_YEAR = 1800


def parse_date(text: str, *, order: Order | None = None) -> date:
    """Read a day in figures or in words of any common language. A time of day is ignored.

    A spreadsheet's serial number and a Unix time are read too.

    `order` settles figures such as 01/02/2024. Without it they raise `BadInput`, which names both readings.
    """
    typed = " ".join(text.split())
    shown = repr(typed if len(typed) <= 60 else typed[:60] + "…")
    plain = _plain(typed) if len(typed) <= 100 else ""
    if _PARTIAL.fullmatch(plain):
        raise BadInput(say("The date {text} names no day. Write it as YYYY-MM-DD.", text=shown))
    readings = _readings(plain, order)
    if len(readings) > 1:
        first, second = readings[:2]
        raise BadInput(
            say(
                "The date {text} is ambiguous: it could be {first} or {second}. "
                "Write it as {first_iso} or {second_iso}.",
                text=shown,
                first=f"{first.day} {first:%B %Y}",
                second=f"{second.day} {second:%B %Y}",
                first_iso=str(first),
                second_iso=str(second),
            )
        )
    if not readings:
        raise BadInput(
            say(
                "Cannot read {text} as a date with a day, month and year. Write it as YYYY-MM-DD.", text=shown
            )
        )
    return readings[0]


def find_dates(text: str, language: str = "") -> Iterator[date]:
    """Yield each whole date in a text of the given language, leaving out any that is ambiguous."""
    language = language.lower()
    # Themes call a site American English by default, so that label does not settle the order.
    day_first = language not in ("", "en", "en-us")
    code = language.partition("-")[0]
    languages = [{"no": "nb"}.get(code, code), "en"] if code else ["en", "de", "fr", "es", "pt", "it", "ru"]
    for found in _IN_TEXT.finditer(text):
        readings = _readings(_plain(found[0]), None, languages)
        if len(readings) == 1 or (readings and day_first):
            yield readings[0]


def _readings(plain: str, order: Order | None, languages: list[str] | None = None) -> list[date]:
    """Return every day that the text could mean, with the day-first reading first."""
    if _SERIAL.fullmatch(plain):
        return [_SPREADSHEET_EPOCH + timedelta(days=int(plain[:5]))]
    if _UNIX_TIME.fullmatch(plain):
        return [datetime.fromtimestamp(int(plain[:10]), UTC).date()]
    if found := _COMPACT.fullmatch(plain):
        return _days(found.groups(), ["ymd"])
    if found := _NUMBERS.fullmatch(plain):
        return _days(found.group(1, 3, 4), _orders(found[1], found[2], found[4], order))
    return _in_words(_TIME_BEFORE_YEAR.sub("", plain), order, languages)


def _plain(text: str) -> str:
    text = re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", text))
    letters = (str(unicodedata.decimal(c, c)) for c in text if unicodedata.category(c) != "Cf")
    return "".join(letters).lower().strip("'\"‘’“” ")


def _orders(first: str, separator: str, last: str, order: Order | None) -> list[Order]:
    if len(first) == 4 or separator in "年년":
        return ["ymd"]
    if order and not (order == "ymd" and len(last) == 4):
        return [order]
    if separator == "-" and len(first) == len(last) == 2:
        return ["dmy", "mdy", "ymd"]
    # Wherever dates are written with dots, the day comes first.
    return ["dmy"] if separator == "." else ["dmy", "mdy"]


def _days(figures: tuple[str, ...], orders: list[Order]) -> list[date]:
    days: list[date] = []
    for order in orders:
        year, month, day = (figures[order.index(part)] for part in "ymd")
        if len(year) in (2, 4) and len(day) <= 2:
            with suppress(ValueError):
                reading = date(_full_year(year), int(month), int(day))
                if reading.year >= _EARLIEST_YEAR and reading not in days:
                    days.append(reading)
    return days


def _full_year(year: str) -> int:
    if len(year) == 4:
        return int(year)
    return int(year) + (2000 if 2000 + int(year) <= date.today().year + 1 else 1900)


def _in_words(text: str, order: Order | None, languages: list[str] | None) -> list[date]:
    if not any(letter.isalpha() for letter in text):
        return []
    # Figures after a weekday are as ambiguous as they are alone.
    if found := re.search(r"(?<![\d:])\d{1,4}([-/.])\d{1,2}\1\d{2,4}(?!\d)", text):
        first, middle, last = found[0].split(found[1])
        return _days((first, middle, last), _orders(first, found[1], last, order))
    import dateparser
    from dateparser.data.languages_info import language_order

    # Only a person types "yesterday". On a page it would be read against the wrong day.
    parsers = ["absolute-time"] if languages else ["relative-time", "absolute-time"]
    settings = {"STRICT_PARSING": True, "DATE_ORDER": "DMY", "PARSERS": parsers}
    for tried in [[code for code in languages if code in language_order]] if languages else [["en"], None]:
        with suppress(ValueError, OverflowError, RecursionError):
            moment = dateparser.parse(text, languages=tried, settings=settings)
            if moment and moment.year >= _EARLIEST_YEAR:
                return [moment.date()]
    return []
