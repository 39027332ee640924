"""Walks folders, tells when files change, and finds files by names that another system has respelled."""

from __future__ import annotations

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

Role = Literal["content", "page asset", "hidden file", "hidden folder", "special file"]

PAGE_SUFFIX = re.compile(r"\.(x?html?(\.gz)?|mht(ml)?)$")
_PAGE_FOLDER = re.compile(r"(.+)[_.-](?:files|Dateien|fichiers|archivos|arquivos|bestanden|file|pliki)")
_HOUSEKEEPING = ("@eaDir", "__MACOSX", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")


def walk(
    top: Path, refused: Callable[[OSError], None], is_whole: Callable[[Path], bool]
) -> Iterator[tuple[Path, Role]]:
    """Yield everything under `top` with its role. A hidden folder is not entered, nor one that `is_whole`."""
    visited: set[str] = set()
    of_pages: set[Path] = set()
    for name, folders, files in os.walk(top, onerror=refused, followlinks=True):
        if (real := os.path.realpath(folder := Path(name))) in visited:
            folders.clear()
            continue
        visited.add(real)
        yield from ((folder / inner, "hidden folder") for inner in sorted(filter(_is_hidden, folders)))
        folders[:] = sorted(inner for inner in folders if not _is_hidden(inner))
        whole = [inner for inner in folders if is_whole(folder / inner)]
        yield from ((folder / inner, "content") for inner in whole)
        folders[:] = [inner for inner in folders if inner not in whole]
        pages = {Path(file).stem for file in files if PAGE_SUFFIX.search(file.lower())}
        for inner in folders:
            if folder in of_pages or ((match := _PAGE_FOLDER.fullmatch(inner)) and match[1] in pages):
                of_pages.add(folder / inner)
        for path in (folder / file for file in sorted(files)):
            if _is_hidden(path.name):
                yield path, "hidden file"
            # A broken link is content, so that it is reported. Reading a pipe or a device would never end.
            elif os.path.exists(path) and not path.is_file():
                yield path, "special file"
            else:
                yield path, "page asset" if folder in of_pages else "content"


def stamp(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


def state_of(path: Path | None) -> tuple[int, int] | None:
    """Return a file's size and time, which tell that it has changed without reading it."""
    try:
        status = path.stat() if path else None
    except (OSError, ValueError):
        return None
    return status and (status.st_size, status.st_mtime_ns)


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def file_named(folder: Path, name: str) -> Path | None:
    """Return the file with this name, or else the only one that differs from it in case alone."""
    alike = listing(folder).get(folded(name), [])
    found = [name] if name in alike else alike
    return folder / found[0] if len(found) == 1 and os.path.isfile(folder / found[0]) else None


@lru_cache(maxsize=64)
def listing(folder: Path) -> dict[str, list[str]]:
    """Return a folder's names by their folded forms. An import clears the cache when it starts."""
    names: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        for name in os.listdir(folder):
            names.setdefault(folded(name), []).append(name)
    return names


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _HOUSEKEEPING
