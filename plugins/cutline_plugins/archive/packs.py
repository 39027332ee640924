"""Moves entries between archives as packs, and saves what can be read of a damaged archive."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count, islice
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from cutline import BadInput, CutlineError, Picture, replacing
from cutline_plugins.archive.entries import Entry
from cutline_plugins.archive.schema import FILE, MIGRATIONS, REMEDY
from cutline_plugins.archive.store import PICTURE_KINDS, Addition, Space, Store, unpacked

_MANIFEST = "manifest.json"


class _Manifest(BaseModel):
    format: Literal["cutline-archive"]
    version: int
    entries: int = 0
    sha256: str = ""


class Copied(NamedTuple):
    new: int
    read: int
    lost: int


def pack(store: Store, target: Path, ids: Iterable[int] | None = None) -> int:
    """Write the entries, or all, to one checksummed file, whole or not at all. Returns their number."""
    if not store.facts():
        raise BadInput("The archive is empty, so there is nothing to pack.")
    with replacing(target, [store.path]) as draft, _scratch(store, f"write {target}") as scratch:
        if target.is_file() and target.stat().st_size:
            _refuse_loss(target, store)
        copied = _copy(store.path, scratch, ids=ids)
        if copied.lost or not copied.read:
            raise CutlineError(f"{store.path} is damaged, so no pack was written. {REMEDY}")
        manifest = _Manifest(
            format="cutline-archive",
            version=len(MIGRATIONS),
            entries=copied.new,
            sha256=_checksum(scratch.path),
        )
        with zipfile.ZipFile(draft, "w") as bundle:
            bundle.writestr(_MANIFEST, manifest.model_dump_json())
            bundle.write(scratch.path, FILE)
    return copied.new


def set_aside(store: Store, ids: Iterable[int]) -> Path:
    """Pack entries that are about to be removed, and return the file that brings them back."""
    target = _fresh_name(store.folder, "removed-{}.cutline-archive")
    pack(store, target, sorted(ids))
    return target


def removal(store: Store, name: str) -> Path | None:
    """Return the file that `set_aside` wrote with this stem."""
    path = store.folder / f"{name}.cutline-archive"
    return path if re.fullmatch(r"removed-[\d-]{15,24}", name) and path.is_file() else None


def install(store: Store, source: Path, advance: Callable[[int], None]) -> Copied:
    """Add a pack's entries to those already here."""
    with _scratch(store, f"install {source}") as scratch:
        _unpack(source, scratch.path)
        return _copy(scratch.path, store, advance)


def salvage(store: Store, advance: Callable[[int], None]) -> tuple[Path, Copied] | None:
    """Move a damaged database aside, fill a new one from it, and return its new path. None if it is sound."""
    # The name marks unfinished work, so a repair that was killed carries on.
    aside = store.folder / "salvaging.db"
    if not aside.exists():
        if store.database.is_sound() and all(_additions(store.path)):
            return None
        os.replace(store.path, aside)
    copied = _copy(aside, store, advance)
    return aside.replace(_fresh_name(store.folder, "damaged-{}.db")), copied


def _refuse_loss(target: Path, store: Store) -> None:
    """Raise unless the file is an earlier pack, all of whose entries the new one will hold."""
    with _scratch(store, f"read {target}") as earlier:
        try:
            _unpack(target, earlier.path)
        except BadInput as error:
            raise BadInput(f"{target} exists and is not a pack to replace. Choose another name.") from error
        if missing := len(earlier.keys() - store.keys()):
            raise BadInput(
                f"{target} holds entries that this archive lacks ({missing}), so it was not replaced."
                " Install it first, delete it, or choose another name."
            )


@contextmanager
def _scratch(store: Store, task: str) -> Iterator[Store]:
    """Yield an empty store that lasts for the block, and turn a fault of the disk into one line."""
    store.add([])
    try:
        with tempfile.TemporaryDirectory(dir=store.folder, prefix=".scratch-") as folder:
            yield Store(Path(folder))
    except OSError as error:
        raise CutlineError(f"Cannot {task}: {error.strerror}.") from error


def _unpack(source: Path, copy: Path) -> None:
    try:
        with zipfile.ZipFile(source) as bundle:
            with bundle.open(_MANIFEST) as file:
                manifest = _Manifest.model_validate_json(file.read(2**16))
            if manifest.version > len(MIGRATIONS):
                raise BadInput(f"{source} was packed by a newer Cutline. Upgrade to install it.")
            if bundle.getinfo(FILE).file_size > shutil.disk_usage(copy.parent).free / 2:
                raise CutlineError(f"The disk has too little room to unpack {source}.")
            with bundle.open(FILE) as packed, copy.open("wb") as file:
                shutil.copyfileobj(packed, file)
        if _checksum(copy) != manifest.sha256:
            raise ValueError("checksum")
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise BadInput(f"{source} is damaged, or was not made by `cutline archive pack`.") from error


def _copy(
    source: Path,
    store: Store,
    advance: Callable[[int], None] = lambda _: None,
    ids: Iterable[int] | None = None,
) -> Copied:
    new = read = lost = 0
    store.add([])
    additions = _additions(source, ids)
    while batch := list(islice(additions, 200)):
        new += store.add(readable := [addition for addition in batch if addition])
        read, lost = read + len(readable), lost + len(batch) - len(readable)
        advance(len(batch))
    return Copied(new, read, lost)


def _additions(source: Path, ids: Iterable[int] | None = None) -> Iterator[Addition | None]:
    """Yield a database's entries, with None for each that cannot be read.

    Each is read by its number, so that one bad page does not hide those after it. The connection is a bare
    one, since `Database` refuses a damaged file.
    """
    with closing(sqlite3.connect(source, timeout=60)) as db:
        with suppress(sqlite3.Error):
            db.execute("PRAGMA trusted_schema = OFF")
            db.execute("PRAGMA writable_schema = ON")  # Lets SQLite read a file that was cut short.
        last = 0
        for query in (
            "SELECT seq FROM sqlite_sequence WHERE name = 'entries'",
            "SELECT max(id) FROM entries",
        ):
            with suppress(sqlite3.Error, TypeError):
                last = max(last, db.execute(query).fetchone()[0])
        for number in range(1, min(last, 10**8) + 1) if ids is None else ids:
            try:
                if row := db.execute("SELECT entry, picture FROM entries WHERE id = ?", (number,)).fetchone():
                    yield _addition(db, number, *row)
            except (sqlite3.Error, ValueError, TypeError):
                yield None


def _addition(db: sqlite3.Connection, number: int, text: str, picture_id: int | None) -> Addition:
    picture, hashes = None, set()
    if picture_id:
        digest, jpeg = db.execute("SELECT digest, jpeg FROM pictures WHERE id = ?", (picture_id,)).fetchone()
        if (picture := Picture(jpeg)).digest != digest:
            raise ValueError("checksum")
    blobs: dict[Space, list[bytes]] = defaultdict(list)
    with suppress(sqlite3.Error):  # Both can be done without, or computed again.
        bands = db.execute("SELECT bits FROM bands WHERE picture = ?", (picture_id,))
        hashes = {int.from_bytes(bits[:8]) for (bits,) in bands}
        query = (
            "SELECT kind, model, vector FROM vectors INDEXED BY vectors_by_owner WHERE owner = ? AND kind = ?"
        )
        for owner in (*((picture_id, kind) for kind in PICTURE_KINDS), (number, "captions")):
            for kind, model, vector in db.execute(query, owner):
                blobs[Space(kind, model)].append(vector)
    vectors = {space: unpacked(rows) for space, rows in blobs.items()}
    former = []
    with suppress(sqlite3.Error):  # Version 1 has none.
        former = [key for (key,) in db.execute("SELECT key FROM former_keys WHERE entry = ?", (number,))]
    entry = Entry.loads(text)
    return Addition(entry=entry, picture=picture, hashes=list(hashes), vectors=vectors, former_keys=former)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fresh_name(folder: Path, pattern: str) -> Path:
    now = time.strftime("%Y%m%d-%H%M%S")
    paths = (folder / pattern.format(f"{now}-{number}" if number > 1 else now) for number in count(1))
    return next(path for path in paths if not path.exists())
