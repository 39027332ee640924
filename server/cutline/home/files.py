"""Writes files and SQLite databases so that a crash or a mistake loses nothing."""

import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from cutline.errors import BadInput, CutlineError
from cutline.messages import say

T = TypeVar("T")
_NEWER = "{} was written by a newer Cutline. Upgrade to open it."
_REMEDY = "Restore it from a backup, or move it aside to start a new one."


class StorageError(CutlineError):
    """A file in Cutline's home cannot be read or written."""


class _Damaged(StorageError):
    """A database file is not what SQLite wrote."""


def private_folder(folder: Path) -> Path:
    try:
        for missing in reversed([path for path in (folder, *folder.parents) if not path.is_dir()]):
            missing.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise StorageError(
            f"Cannot create {folder}: {error.strerror}. Set CUTLINE_HOME to a folder."
        ) from error
    return folder


def write_private(path: Path, data: bytes) -> None:
    """Replace `path` whole or not at all, readable by its owner alone."""
    try:
        handle, name = tempfile.mkstemp(dir=private_folder(path.parent), prefix=f".{path.name}.")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            os.replace(name, path)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error


def read_versioned(path: Path, key: str, version: int, validate: Callable[[Any], T]) -> T:
    """Validate what a JSON file of at most this `version` holds under `key`. A missing file is empty."""
    try:
        data = json.loads(path.read_bytes())
        if data["version"] > version:
            raise StorageError(_NEWER.format(path))
        return validate(data[key])
    except (FileNotFoundError, NotADirectoryError):
        return validate({})
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise StorageError(f"Cannot read {path} ({reason}). Mend it, or move it aside.") from error


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block succeeds.

    Raises `BadInput` at once if `path` is one of the `inputs`, or cannot be written.
    """
    target = path.resolve()
    if target.is_dir():
        raise BadInput(f"{path} is a folder. Name a file to write.")
    if target.exists() and any(source.exists() and source.samefile(target) for source in inputs):
        raise BadInput(f"{path} is also an input, and would be overwritten. Name another file to write.")
    if path.exists() and not path.is_file():  # A device or a pipe, such as /dev/stdout.
        yield path
        return
    try:
        drafts = tempfile.TemporaryDirectory(dir=target.parent, prefix=".cutline-")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from error
    with drafts:
        draft = Path(drafts.name, target.name)
        yield draft
        try:
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        except OSError as error:
            raise BadInput(f"Cannot write {path}: {error.strerror}.") from error


class Database:
    """A SQLite file whose format version is the number of `migrations` applied to it.

    Each use opens its own connection, so threads and processes can share the file. `remedy` tells the user
    what to do if the file is damaged.
    """

    def __init__(self, path: Path, migrations: Sequence[Sequence[str]], *, remedy: str = _REMEDY) -> None:
        self.path = path
        self._migrations, self._remedy = migrations, remedy

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                private_folder(self.path.parent)
                self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA secure_delete = ON")
                db.execute("PRAGMA trusted_schema = OFF")
                if self._version(db) < len(self._migrations):
                    self._migrate(db)
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise self._explained(error) from error

    def is_sound(self) -> bool:
        """Check the whole file for damage. Any other fault is raised."""
        try:
            with self.transaction() as db:
                return bool(db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
        except _Damaged:
            return False

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise StorageError(_NEWER.format(self.path))
        return version

    def _migrate(self, db: sqlite3.Connection) -> None:
        db.execute("BEGIN IMMEDIATE")
        for migration in self._migrations[self._version(db) :]:
            for statement in migration:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(self._migrations)}")
        db.execute("COMMIT")

    def _explained(self, error: Exception) -> StorageError:
        code = getattr(error, "sqlite_errorname", "")
        # Python's driver raises this one without a code, for text that is not UTF-8.
        garbled = isinstance(error, sqlite3.OperationalError) and not code
        if garbled or code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return _Damaged(f"{self.path} is damaged. {self._remedy}")
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return StorageError(
                say(
                    "Cannot write {path}: the disk is full or failing. Free some space and try again.",
                    path=str(self.path),
                )
            )
        return StorageError(f"Cannot use {self.path}: {error}.")
