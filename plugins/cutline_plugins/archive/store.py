"""Reads and writes entries. Every method blocks, and is one transaction."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline import CutlineError, Database, Picture
from cutline_plugins.archive.entries import Entry
from cutline_plugins.archive.schema import FILE, MIGRATIONS, REMEDY

Rows = NDArray[np.float32]
Kind = Literal["candidates", "pictures", "captions"]
"""The candidate model's vectors, the image model's, and the sentence model's."""

_CLOSE_BITS = 10
_LIST = "(SELECT value FROM json_each(?))"
_HELD = "SELECT 1 FROM vectors INDEXED BY vectors_by_owner WHERE owner = ? AND kind = ?"
_FORGET = "DELETE FROM vectors INDEXED BY vectors_by_owner WHERE owner = ? AND kind = ?"
_WITH_KEY = "SELECT id FROM entries WHERE key = ?1 UNION ALL SELECT entry FROM former_keys WHERE key = ?1"

PICTURE_KINDS: tuple[Kind, ...] = ("candidates", "pictures")


class Space(NamedTuple):
    """Vectors that can be compared. An entry owns those of `captions`, and a picture the others."""

    kind: Kind
    model: str


@dataclass(frozen=True, kw_only=True)
class Addition:
    entry: Entry
    picture: Picture | None = None
    """The reduced copy."""
    hashes: Sequence[int] = ()
    vectors: Mapping[Space, Rows] = field(default_factory=dict)
    origin: str = ""
    stamp: str = ""
    former_keys: Sequence[str] = ()

    @property
    def key(self) -> str:
        return self.entry.key(self.picture.digest if self.picture else "")


class Stored(NamedTuple):
    id: int
    entry: Entry
    picture_id: int | None


class Outline(NamedTuple):
    """The little of an entry that decides its place among a picture's copies."""

    id: int
    picture: int
    day: str | None
    words: str
    reviewed: bool


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / FILE
        self.database = Database(self.path, MIGRATIONS, remedy=REMEDY)

    def facts(self) -> dict[str, str]:
        """Return the archive's `identity`, and for each kind the model that has a vector for everything.

        Empty for an archive without entries, which this does not create.
        """
        if not self.path.exists():
            return {}
        with self.database.transaction() as db:
            filled = db.execute("SELECT 1 FROM entries LIMIT 1").fetchone()
            return dict(db.execute("SELECT name, value FROM facts")) if filled else {}

    def add(self, additions: Iterable[Addition]) -> int:
        """Store all or none, and count those that were new."""
        with self.database.transaction(write=True) as db:
            return sum(_add(db, addition) for addition in additions)

    def remove(self, ids: Iterable[int]) -> int:
        with self.database.transaction(write=True) as db:
            return sum(_remove(db, number) for number in ids)

    def rewrite(self, number: int, entry: Entry, space: Space, rows: Rows) -> bool:
        """Give an entry other words, with their vectors. It takes the place of any that it now equals."""
        with self.database.transaction(write=True) as db:
            query = "SELECT key, digest FROM entries e LEFT JOIN pictures p ON p.id = picture WHERE e.id = ?"
            if (row := db.execute(query, (number,)).fetchone()) is None:
                return False
            key = entry.key(row["digest"] or "")
            twins = db.execute("SELECT id FROM entries WHERE key = ? AND id != ?", (key, number)).fetchall()
            for (twin,) in twins:
                for table in ("seen", "former_keys"):
                    db.execute(f"UPDATE {table} SET entry = ? WHERE entry = ?", (number, twin))
                _remove(db, twin)
            db.execute("INSERT OR REPLACE INTO former_keys VALUES (?, ?)", (row["key"], number))
            db.execute("DELETE FROM former_keys WHERE key = ?", (key,))
            db.execute("UPDATE entries SET key = ?, entry = ? WHERE id = ?", (key, entry.dumps(), number))
            db.execute("UPDATE words SET text = ? WHERE rowid = ?", (_words(entry), number))
            db.execute(_FORGET, (number, "captions"))
            _put_vectors(db, space, number, rows)
            _doubt(db, "captions", number)
        return True

    def digests_among(self, digests: Sequence[str]) -> set[str]:
        """Return those of the digests whose pictures are stored."""
        with self.database.transaction() as db:
            query = f"SELECT digest FROM pictures WHERE digest IN {_LIST}"
            return {row[0] for row in db.execute(query, (json.dumps(digests),))}

    def picture(self, number: int | None) -> Picture | None:
        with self.database.transaction() as db:
            row = db.execute("SELECT jpeg FROM pictures WHERE id = ?", (number,)).fetchone()
        return Picture(row[0]) if row else None

    def entries(self, ids: Sequence[int] | None = None) -> list[Stored]:
        """Return the entries with the given ids, in that order, or all."""
        if ids is None:
            return self._select("1") if self.path.exists() else []
        found = {stored.id: stored for stored in self._select(f"id IN {_LIST}", json.dumps(ids))}
        return [found[number] for number in ids if number in found]

    def entry_with_key(self, key: str) -> Stored:
        return self._select(f"id IN ({_WITH_KEY})", key)[0]

    def page(self, words: str, offset: int, limit: int) -> tuple[int, list[int]]:
        """Count the entries that hold the words, and return some of their ids, the newest first.

        The last word may be unfinished. The whole text is also looked for within captions and file names,
        which serves scripts that put no spaces between words.
        """
        if not self.path.exists():
            return 0, []
        query = "SELECT id FROM entries"
        if words:
            text = "json_extract(entry, '$.caption') || char(10) || json_extract(entry, '$.file')"
            query += f""" WHERE id IN (SELECT rowid FROM words WHERE words MATCH :match)
                          OR instr(lower({text}), lower(:text))"""
        with self.database.transaction() as db:
            values = {"match": f"{_match(words) or chr(34) * 2}*", "text": words}
            ids = [row[0] for row in db.execute(f"{query} ORDER BY id DESC", values)]
        return len(ids), ids[offset : offset + limit]

    def outlines(self, pictures: Sequence[int]) -> list[Outline]:
        """Outline the entries that have these pictures.

        The day a picture was taken comes last, since every later copy may carry it too.
        """
        published, archived, taken, caption, title, review = (
            f"json_extract(entry, '$.{name}')"
            for name in ("published", "archived", "taken", "caption", "title", "review")
        )
        day = f"coalesce(min({published}, {archived}), {published}, {archived}, {taken})"
        query = f"""SELECT id, picture, {day}, coalesce(nullif({caption}, ''), {title}), {review} IS NOT NULL
                    FROM entries WHERE picture IN {_LIST}"""
        with self.database.transaction() as db:
            return [Outline(*row) for row in db.execute(query, (json.dumps(pictures),))]

    def keys(self) -> set[str]:
        """Return what identifies each entry, in this archive and in any other."""
        with self.database.transaction() as db:
            return {row[0] for row in db.execute("SELECT key FROM entries UNION SELECT key FROM former_keys")}

    def _select(self, condition: str, *values: object) -> list[Stored]:
        with self.database.transaction() as db:
            query = f"SELECT id, entry, picture FROM entries WHERE {condition} ORDER BY id"
            rows = db.execute(query, values).fetchall()
        try:
            return [Stored(number, Entry.loads(text), picture) for number, text, picture in rows]
        except ValueError as error:
            raise CutlineError(f"An entry in {self.path} is damaged. {REMEDY}") from error

    def with_words(self, text: str, limit: int = -1) -> list[int]:
        """Return the entries that hold every word."""
        query = _match(text)
        with self.database.transaction() as db:
            found = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
            return [row[0] for row in db.execute(found, (query, limit))] if query else []

    def with_hash_near(self, hashes: Sequence[int]) -> list[int]:
        """Return the pictures that share a quarter of a hash and are close in the rest, the closest first."""
        distances: dict[int, int] = {}
        with self.database.transaction() as db:
            for bits in hashes:
                query = "SELECT picture, bits FROM bands WHERE band IN (?, ?, ?, ?)"
                for picture, other in db.execute(query, _bands(bits)):
                    distance = (bits ^ int.from_bytes(other)).bit_count()
                    if distance <= distances.get(picture, _CLOSE_BITS):
                        distances[picture] = distance
        return sorted(distances, key=distances.__getitem__)

    def seen(self, origin: str) -> tuple[dict[str, int], str]:
        """Return the entry for each stored stamp of a file, and the file's own if it was read to the end."""
        with self.database.transaction() as db:
            stamps = dict(db.execute("SELECT stamp, entry FROM seen WHERE origin = ?", (origin,)))
            whole = db.execute("SELECT stamp FROM finished WHERE origin = ?", (origin,)).fetchone()
        return stamps, whole[0] if whole else ""

    def origins(self) -> list[tuple[int, str]]:
        """Return each entry's id with each list, page or picture file that gave it."""
        with self.database.transaction() as db:
            return [(entry, origin) for entry, origin in db.execute("SELECT entry, origin FROM seen")]

    def files_used_by(self, origin: str) -> list[Path]:
        with self.database.transaction() as db:
            row = db.execute("SELECT used FROM finished WHERE origin = ?", (origin,)).fetchone()
        return [Path(name) for name in json.loads(row[0])] if row else []

    def finish(self, origin: str, whole: str, used: Iterable[Path]) -> None:
        """Record that a file was read to its end, and which other files it drew on."""
        with self.database.transaction(write=True) as db:
            names = json.dumps(list(map(str, used)))
            db.execute("INSERT OR REPLACE INTO finished VALUES (?, ?, ?)", (origin, whole, names))

    def vectors_after(self, space: Space, last: int, limit: int = -1) -> tuple[list[int], Rows]:
        return self._vectors(
            "id", "kind = ? AND model = ? AND id > ? ORDER BY id LIMIT ?", *space, last, limit
        )

    def last_vector(self) -> int:
        with self.database.transaction() as db:
            row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'vectors'").fetchone()
        return int(row[0]) if row else 0

    def owners_of(self, ids: Sequence[int]) -> tuple[list[int], Rows]:
        """Return the owner and row of each of these vectors that still exists."""
        return self._vectors("owner", f"id IN {_LIST}", json.dumps(ids))

    def _vectors(self, column: str, condition: str, *values: object) -> tuple[list[int], Rows]:
        with self.database.transaction() as db:
            rows = db.execute(f"SELECT {column}, vector FROM vectors WHERE {condition}", values).fetchall()
        return [row[0] for row in rows], unpacked([row[1] for row in rows])

    def without_vectors(self, space: Space, after: int = 0) -> list[int]:
        with self.database.transaction() as db:
            return _without_vectors(db, [space], after)

    def covers(self, spaces: Sequence[Space]) -> bool:
        """Whether every picture has a vector in one of the spaces at least."""
        with self.database.transaction() as db:
            return not _without_vectors(db, spaces, 0)

    def put_vectors(self, space: Space, vectors: Mapping[int, Rows]) -> None:
        with self.database.transaction(write=True) as db:
            for owner, rows in vectors.items():
                _put_vectors(db, space, owner, rows)

    def adopt(self, space: Space, after: int = 0) -> bool:
        """Record that everything has a vector in this space, and drop those of other models.

        Returns False, and does nothing, if an owner past `after` has none: another process has added it.
        """
        kinds = json.dumps(PICTURE_KINDS if space.kind in PICTURE_KINDS else [space.kind])
        with self.database.transaction(write=True) as db:
            if _without_vectors(db, [space], after):
                return False
            db.execute(
                f"DELETE FROM vectors WHERE kind IN {_LIST} AND (kind, model) != (?, ?)", (kinds, *space)
            )
            db.execute(f"DELETE FROM facts WHERE name IN {_LIST}", (kinds,))
            db.execute("INSERT INTO facts VALUES (?, ?)", space)
        return True


def unpacked(blobs: Sequence[bytes]) -> Rows:
    if not blobs:
        return np.empty((0, 0), np.float32)
    return np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)


def _match(text: str) -> str:
    return " ".join(f'"{word}"' for word in re.findall(r"\w+", text)[:64])


def _words(entry: Entry) -> str:
    return " ".join([*entry.passages, entry.credit])


def _without_vectors(db: sqlite3.Connection, spaces: Sequence[Space], after: int) -> list[int]:
    lacks = """ AND NOT EXISTS (SELECT 1 FROM vectors INDEXED BY vectors_by_owner
                WHERE owner = o.id AND kind = ? AND model = ?)"""
    owners = "pictures" if spaces[0].kind in PICTURE_KINDS else "entries"
    query = f"SELECT id FROM {owners} o WHERE id > ?{lacks * len(spaces)} ORDER BY id"
    return [row[0] for row in db.execute(query, (after, *(part for space in spaces for part in space)))]


def _bands(bits: int) -> list[int]:
    return [place << 16 | bits >> 16 * place & 0xFFFF for place in range(4)]


def _add(db: sqlite3.Connection, addition: Addition) -> bool:
    entry, picture, picture_id = addition.entry, addition.picture, None
    if picture:
        db.execute(
            "INSERT OR IGNORE INTO pictures (digest, jpeg) VALUES (?, ?)", (picture.digest, picture.data)
        )
        picture_id = db.execute("SELECT id FROM pictures WHERE digest = ?", (picture.digest,)).fetchone()[0]
        bands = [(band, picture_id, bits.to_bytes(8)) for bits in addition.hashes for band in _bands(bits)]
        db.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?, ?)", bands)
    key = addition.key
    known = db.execute(_WITH_KEY, (key,)).fetchone()
    # A bare photo adds nothing to an archive that already describes it.
    bare = not known and addition.origin and entry == Entry(file=entry.file)
    if bare and db.execute("SELECT 1 FROM entries WHERE picture = ?", (picture_id,)).fetchone():
        return False
    if known:
        number = known[0]
    else:
        insert = "INSERT INTO entries (key, picture, entry) VALUES (?, ?, ?)"
        number = db.execute(insert, (key, picture_id, entry.dumps())).lastrowid
        db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (number, _words(entry)))
    db.executemany(
        "INSERT OR IGNORE INTO former_keys VALUES (?, ?)", [(k, number) for k in addition.former_keys]
    )
    # Under a former key, the words that were embedded are no longer the entry's.
    worded = (
        db.execute("SELECT key = ? FROM entries WHERE id = ?", (key, number)).fetchone()[0] and entry.passages
    )
    owners = dict.fromkeys(PICTURE_KINDS, picture_id) | {"captions": number if worded else None}
    for space, rows in addition.vectors.items():
        if owner := owners.get(space.kind):
            _put_vectors(db, space, owner, rows)
    for kind, owner in owners.items():
        if owner:
            _doubt(db, kind, owner)
    if addition.origin:
        db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", (addition.origin, addition.stamp, number))
    return not known


def _doubt(db: sqlite3.Connection, kind: str, owner: int) -> None:
    """A model counts as the archive's only while it has a vector for everything."""
    db.execute(
        f"DELETE FROM facts WHERE name = ? AND NOT EXISTS ({_HELD} AND model = value)", (kind, owner, kind)
    )


def _put_vectors(db: sqlite3.Connection, space: Space, owner: int, rows: Rows) -> None:
    if not db.execute(f"{_HELD} AND model = ?", (owner, *space)).fetchone():
        db.executemany(
            "INSERT INTO vectors (kind, model, owner, vector) VALUES (?, ?, ?, ?)",
            [(*space, owner, row.astype("<f2").tobytes()) for row in rows],
        )


def _remove(db: sqlite3.Connection, number: int) -> bool:
    row = db.execute("SELECT picture FROM entries WHERE id = ?", (number,)).fetchone()
    if row is None:
        return False
    db.execute("DELETE FROM finished WHERE origin IN (SELECT origin FROM seen WHERE entry = ?)", (number,))
    db.execute("DELETE FROM entries WHERE id = ?", (number,))
    db.execute("DELETE FROM words WHERE rowid = ?", (number,))
    db.execute(_FORGET, (number, "captions"))
    if not db.execute("SELECT 1 FROM entries WHERE picture = ?", row).fetchone():
        db.execute("DELETE FROM pictures WHERE id = ?", row)
        db.executemany(_FORGET, [(row[0], kind) for kind in PICTURE_KINDS])
    return True
