"""The history's list: one short entry for each check, and an index of its words."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from sqlite3 import Connection
from urllib.parse import unquote

from pydantic import TypeAdapter

from cutline.errors import BadInput
from cutline.messages import say
from cutline.values import Verdict
from cutline.values.encoding import clean_text
from cutline.values.stored import HistoryEntry, HistoryPage, StoredReport, dumped, loaded, recast

_ENTRY = TypeAdapter(HistoryEntry)
_ACCENTS = re.compile(r"[\u0300-\u036f\u064b-\u065f]")
_MOST_WORDS = 20
MOST_EARLIER = 20
_MOST_RATINGS = 100


@dataclass(frozen=True)
class Filter:
    """Which checks to list. All that is given must hold."""

    words: str = ""
    verdict: Verdict | None = None
    """Cutline's own, which only a finished check has."""
    rating: str = ""
    rated: bool | None = None
    since: date | None = None
    until: date | None = None
    """Both days count, in this machine's time zone."""


def enter(db: Connection, number: int, report: StoredReport) -> None:
    """Add or update the entry of the check with this rowid."""
    claim = report.claim
    entry = dumped(recast(HistoryEntry, report, caption=claim.caption, page_url=claim.page_url))
    verdict = report.verdict if report.state == "done" else None
    db.execute(
        "INSERT INTO entries VALUES (?1, ?2, ?3, ?4, NULL, ?5, ?6, ?7, ?8)"
        " ON CONFLICT DO UPDATE SET verdict = ?5, rating = ?6, noted = ?7, entry = ?8",
        [
            number,
            report.id,
            report.created,
            claim.picture,
            verdict,
            _folded(report.rating),
            report.note > "",
            entry,
        ],
    )
    addresses = [unquote(address) for address in (claim.page_url, claim.image_url) if address]
    words = [claim.caption, report.summary, report.note, report.verdict, report.rating, report.file_name]
    db.execute(
        "REPLACE INTO search (rowid, words) VALUES (?, ?)", [number, _folded("\n".join(words + addresses))]
    )


def search(db: Connection, wanted: Filter, limit: int, offset: int) -> HistoryPage:
    if wanted.since and wanted.until and wanted.since > wanted.until:
        raise BadInput(
            say("The first day, {since}, is after the last, {until}.", since=wanted.since, until=wanted.until)
        )
    words = _folded(wanted.words).split()[:_MOST_WORDS]
    # The index finds any part of a word from three characters up. Shorter ones need a scan.
    indexed = " ".join('"{}"'.format(word.replace('"', '""')) for word in words if len(word) >= 3)
    given: list[tuple[str, object]] = [
        ("search MATCH ?", indexed or None),
        *(("instr(words, ?)", word) for word in words if len(word) < 3),
        ("verdict = ?", wanted.verdict),
        ("rating = ?", " ".join(_folded(wanted.rating).split()) or None),
        ("(rating > '') = ?", wanted.rated),
        ("created >= ?", wanted.since and _moment(wanted.since, time.min)),
        ("created <= ?", wanted.until and _moment(wanted.until, time.max)),
    ]
    tests = [(test, value) for test, value in given if value is not None]
    tables = "search CROSS JOIN entries ON number = search.rowid" if words else "entries"
    matches = f"FROM {tables} WHERE {' AND '.join(test for test, _ in tests) or 'true'}"
    values, order = [value for _, value in tests], "search.rowid" if words else "number"
    total = db.execute(f"SELECT count(*) {matches}", values).fetchone()[0]
    page = db.execute(
        f"SELECT entry {matches} ORDER BY {order} DESC LIMIT ? OFFSET ?", [*values, limit, offset]
    )
    return HistoryPage(tuple(_entry(row[0]) for row in page), total)


def ratings(db: Connection) -> list[str]:
    """The user's ratings, the most used first, each as it was last spelt."""
    query = (
        "SELECT entry, max(number) FROM entries WHERE rating > '' GROUP BY rating"
        " ORDER BY count(*) DESC, max(number) DESC LIMIT ?"
    )
    return [_entry(row[0]).rating for row in db.execute(query, [_MOST_RATINGS])]


def checked_before(db: Connection, check_id: str) -> tuple[HistoryEntry, ...]:
    """Earlier checks of this check's file or of a copy. Rated ones lead, then those with a note."""
    query = """
        SELECT earlier.entry FROM entries AS this, entries AS earlier
        WHERE this.id = ?1 AND earlier.number < this.number AND earlier.id IN (
            SELECT id FROM entries WHERE picture = this.picture
            UNION SELECT looks.check_id FROM copies JOIN looks USING (picture) WHERE copies.check_id = ?1
        ) ORDER BY earlier.rating > '' DESC, earlier.noted DESC, earlier.number DESC LIMIT ?2
    """
    return tuple(_entry(row[0]) for row in db.execute(query, [check_id, MOST_EARLIER]))


def _entry(text: str) -> HistoryEntry:
    return loaded(_ENTRY, text)


def _folded(text: str) -> str:
    """Drop case and accents, which people leave out when they search."""
    parts = unicodedata.normalize("NFKD", clean_text(text)).casefold().replace("\0", " ")
    return unicodedata.normalize("NFC", _ACCENTS.sub("", parts))


def _moment(day: date, hour: time) -> str:
    """A local time as it is stored. Not every system can convert a day from long ago or far ahead."""
    local = datetime.combine(min(max(day, date(2000, 1, 1)), date(2999, 1, 1)), hour)
    return local.astimezone(UTC).isoformat(timespec="seconds")
