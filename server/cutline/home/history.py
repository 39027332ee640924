"""Past checks, with their pictures, in SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from cutline.errors import BadInput, Busy, NotFound
from cutline.home import listing
from cutline.home.files import Database, StorageError, private_folder
from cutline.pictures import Picture
from cutline.values.encoding import clean_text
from cutline.values.stored import (
    CLAIM,
    HistoryEntry,
    HistoryPage,
    Statements,
    StoredCheck,
    StoredReport,
    dumped,
    loaded,
)

THUMBNAIL_PIXELS = 640


@dataclass(frozen=True)
class _Findings:
    statements: Statements


_REPORT, _FINDINGS = TypeAdapter(StoredReport), TypeAdapter(_Findings)

_VERSION_1 = (
    "CREATE TABLE checks (id TEXT PRIMARY KEY, state TEXT NOT NULL, picture TEXT NOT NULL,"
    " words TEXT NOT NULL, report TEXT NOT NULL, statements TEXT NOT NULL)",
    "CREATE TABLE pictures (check_id TEXT NOT NULL REFERENCES checks ON DELETE CASCADE,"
    " name TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (check_id, name))",
    "CREATE INDEX running ON checks (state) WHERE state = 'running'",
)
_VERSION_2 = (
    "CREATE VIRTUAL TABLE search USING fts5(words, tokenize='trigram case_sensitive 1')",
    "INSERT INTO search (rowid, words) SELECT rowid, words FROM checks",
    "ALTER TABLE checks DROP COLUMN words",
)
_OF_A_CHECK = "TEXT NOT NULL REFERENCES checks ON DELETE CASCADE"
# Python fills these for older checks: `entries` on first use, and `looks` in the background.
_VERSION_3 = (
    f"CREATE TABLE entries (number INTEGER PRIMARY KEY, id {_OF_A_CHECK} UNIQUE, created TEXT NOT NULL,"
    " picture TEXT, looked TEXT, verdict TEXT, rating TEXT NOT NULL, noted INTEGER NOT NULL,"
    " entry TEXT NOT NULL)",
    "CREATE INDEX entries_by_picture ON entries (picture)",
    f"CREATE TABLE looks (check_id {_OF_A_CHECK}, name TEXT NOT NULL, picture TEXT NOT NULL,"
    " hash BLOB NOT NULL, embedding BLOB NOT NULL)",
    "CREATE INDEX looks_by_check ON looks (check_id)",
    "CREATE INDEX looks_by_picture ON looks (picture)",
    f"CREATE TABLE copies (check_id {_OF_A_CHECK}, picture TEXT NOT NULL, PRIMARY KEY (check_id, picture))",
    "CREATE TABLE organisation (name TEXT NOT NULL)",
    "INSERT INTO organisation VALUES ('')",
    """UPDATE checks SET statements = '{"statements": ' || statements || '}'""",
)


class History:
    """Reads and writes past checks. Every method blocks."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._database = Database(home / "history.sqlite", [_VERSION_1, _VERSION_2, _VERSION_3])
        self._all_listed = False

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        """Open the file, in which every check then has its entry."""
        while not self._all_listed:
            self._all_listed = not self._list_older_checks()
        with self._database.transaction(write=write) as db:
            yield db

    def _list_older_checks(self) -> bool:
        """Give entries to checks from before format 3: a few at a time, so that other programs can write."""
        unlisted = "FROM checks WHERE id IN (SELECT id FROM checks EXCEPT SELECT id FROM entries) LIMIT 500"
        with self._database.transaction() as db:
            if not db.execute(f"SELECT 1 {unlisted}").fetchone():
                return False
        with self._database.transaction(write=True) as db:
            for number, name, report in db.execute(f"SELECT rowid, id, report {unlisted}").fetchall():
                listing.enter(db, number, replace(loaded(_REPORT, report), id=name))
        return True

    @contextmanager
    def lock(self, check_id: str) -> Iterator[None]:
        """Keep other processes from changing a check. A running check that nobody holds was interrupted."""
        path = private_folder(self._home / "running") / check_id
        try:
            lock = FileLock(path, thread_local=False).acquire(blocking=False)
        except Timeout:
            raise Busy("Another program is working on this check. Try again when it is done.") from None
        except OSError as error:
            raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
        with lock:
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()

    def save(self, check: StoredCheck) -> None:
        """Keep the claim's picture as it came, to be checked again, and thumbnails of the rest."""
        report, claim = check.report, check.report.claim
        with self.transaction() as db:
            held = {row[0] for row in db.execute("SELECT name FROM pictures WHERE check_id = ?", [report.id])}
        pictures = [
            (report.id, name, data)
            for name, picture in check.pictures.items()
            if name not in held and (data := picture.data if name == CLAIM else _thumbnail(picture))
        ]
        row = report.id, report.state, claim.picture or ""
        with self.transaction(write=True) as db:
            (rowid,) = db.execute(
                "INSERT INTO checks VALUES (?1, ?2, ?3, ?4, ?5)"
                " ON CONFLICT (id) DO UPDATE SET state = ?2, report = ?4, statements = ?5 RETURNING rowid",
                [*row, dumped(report), dumped(_Findings(check.statements))],
            ).fetchone()
            listing.enter(db, rowid, report)
            db.executemany("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?)", pictures)

    def state(self, check_id: str) -> str:
        return self._columns(check_id, "state")[0]

    def report(self, check_id: str) -> StoredReport:
        return loaded(_REPORT, self._columns(check_id, "report")[0])

    def pictures(self, check_id: str, name: str | None = None) -> dict[str, Picture]:
        """The check's pictures by evidence id, or only the one named."""
        with self.transaction() as db:
            query = "SELECT name, data FROM pictures WHERE check_id = ? AND name = coalesce(?, name)"
            return {row["name"]: Picture(row["data"]) for row in db.execute(query, [check_id, name])}

    def load(self, check_id: str) -> StoredCheck:
        report, statements = self._columns(check_id, "report, statements")
        pictures = self.pictures(check_id)
        return StoredCheck(loaded(_REPORT, report), loaded(_FINDINGS, statements).statements, pictures)

    def search(self, wanted: listing.Filter, limit: int, offset: int) -> HistoryPage:
        """The checks that match, newest first."""
        with self.transaction() as db:
            return listing.search(db, wanted, limit, offset)

    def ratings(self) -> list[str]:
        with self.transaction() as db:
            return listing.ratings(db)

    def checked_before(self, check_id: str) -> tuple[HistoryEntry, ...]:
        with self.transaction() as db:
            return listing.checked_before(db, check_id)

    def organisation(self) -> str:
        """The name that signs the user's ratings, or else empty."""
        with self.transaction() as db:
            return str(db.execute("SELECT name FROM organisation").fetchone()[0])

    def set_organisation(self, name: str) -> None:
        with self.transaction(write=True) as db:
            db.execute("UPDATE organisation SET name = ?", [name])

    def running(self) -> list[str]:
        """The ids of the checks that were running when they were last stored."""
        with self.transaction() as db:
            return [row[0] for row in db.execute("SELECT id FROM checks WHERE state = 'running'")]

    def delete(self, check_id: str) -> None:
        """Remove a check and its pictures from the file."""
        with self.transaction(write=True) as db:
            db.execute("DELETE FROM search WHERE rowid = (SELECT rowid FROM checks WHERE id = ?)", [check_id])
            db.execute("DELETE FROM checks WHERE id = ?", [check_id])
            db.execute("DELETE FROM copies WHERE picture NOT IN (SELECT picture FROM looks)")
            # The index only marks words as deleted, until it is rewritten.
            db.execute("INSERT INTO search (search) VALUES ('optimize')")

    def _columns(self, check_id: str, names: str) -> list[str]:
        with self.transaction() as db:
            row = db.execute(f"SELECT {names} FROM checks WHERE id = ?", [clean_text(check_id)]).fetchone()
        if row is None:
            raise NotFound("There is no such check. It may have been deleted.")
        return list(row)


def _thumbnail(picture: Picture) -> bytes | None:
    try:
        return picture.jpeg(THUMBNAIL_PIXELS, 80)
    except BadInput:
        return None
