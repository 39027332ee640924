"""Gives each file, folder and address that the user names to a reader, and counts the files left unused."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cutline import ArchiveReader, say
from cutline_plugins.archive import sidecars
from cutline_plugins.archive.entries import Problem
from cutline_plugins.archive.folders import Role, listing, walk
from cutline_plugins.archive.readers import Lists, Pictures, Videos, unread_kind

Location = Path | str
"""A resolved path, or an address."""

_ADDRESS = re.compile(r"[a-zA-Z][\w+.-]+:")
"""One letter before the colon is a drive."""
_REASONS = {
    "list": say(
        "A list is added only when it is named, since it may hold claims that are yet to be checked."
    ),
    "camera raw file": say("Raw files are not read. Export them as JPEG."),
    "video": say("Only MP4, MOV and WebM videos are read."),
    "compressed file": say("Unpack it first."),
    "pack": say("A pack is added with `cutline archive install`."),
    "page asset": say("It belongs to a saved page, and is not one of the story's pictures."),
    "hidden file": say("Hidden and system files are added only when they are named."),
    "hidden folder": say("Hidden and system folders are searched only when they are named."),
    "special file": say("A pipe, socket or device is not read."),
    "unnamed file": say("Its kind is added only when it is named."),
} | {f"{suffix} file": say("No picture beside it was added with it.") for suffix in sidecars.SUFFIXES}


@dataclass(frozen=True)
class Unused:
    """The files of one kind that an import left alone."""

    kind: str
    reason: str
    count: int
    files: list[str]


@dataclass
class Sources:
    """What an import is to read. Its methods block."""

    readers: Sequence[ArchiveReader]
    found: dict[Location, ArchiveReader] = field(default_factory=dict)
    others: dict[Path, str] = field(default_factory=dict)
    """The kind of each file that has no reader. A page or a picture may still draw on it."""
    problems: list[Problem] = field(default_factory=list)

    def add_named(self, names: Sequence[Path | str]) -> None:
        listing.cache_clear()
        for name in names:
            if isinstance(name, str) and is_address(name):
                if not self._take(name, self._reader_of(name)):
                    reason = "No plugin reads this address. Save the page or picture, and add the file."
                    self.problems.append(Problem(name, reason))
            elif not (os.path.isdir(name) or os.path.isfile(name)):
                self.problems.append(Problem(str(name), "There is no such file or folder."))
            elif self._take(path := Path(name), self._reader_of(path)):
                continue
            elif path.is_dir():
                self._search(path, everything=False)
            elif path.suffix.lower() == ".xmp" or unread_kind(path):
                self.others[path.resolve()] = _other_kind(path, "content")
            else:  # The likeliest reader says what is wrong with it.
                wanted = Lists.name if path.suffix.lower() in (".json", ".txt") else Pictures.name
                self._take(path, next(reader for reader in reversed(self.readers) if reader.name == wanted))
        self._release_sidecars()

    def add_upload(self, folder: Path, *, everything: bool) -> None:
        """The files at its top count as named, and with `everything` so do the lists in its folders."""
        listing.cache_clear()
        self._search(folder, everything=everything, top_is_named=True)

    def in_order(self) -> list[tuple[Location, ArchiveReader]]:
        """Lists and pages come first, so that their pictures are not added again without their words."""
        return sorted(self.found.items(), key=lambda pair: is_bare(pair[1]))

    def unused(self, used: set[Path]) -> list[Unused]:
        files: dict[str, list[str]] = {}
        for path, kind in self.others.items():
            if path not in used and path not in self.found:
                files.setdefault(kind, []).append(str(path))
        usual = say("It is not a picture, a saved page or a crawl.")
        return [Unused(kind, _REASONS.get(kind, usual), len(names), names) for kind, names in files.items()]

    def _reader_of(self, location: Location) -> ArchiveReader | None:
        return next((reader for reader in self.readers if reader.accepts(location)), None)

    def _take(self, location: Location, reader: ArchiveReader | None) -> bool:
        if reader:
            self.found[location if isinstance(location, str) else Path(os.path.realpath(location))] = reader
        return reader is not None

    def _search(self, folder: Path, *, everything: bool, top_is_named: bool = False) -> None:
        def refused(error: OSError) -> None:
            self.problems.append(Problem(str(error.filename), f"Cannot read the folder: {error.strerror}."))

        empty = True
        for path, role in walk(folder, refused, lambda inner: self._reader_of(inner) is not None):
            reader = self._reader_of(path) if role == "content" else None
            named = everything or (top_is_named and path.parent == folder)
            if reader and (named or not getattr(reader, "named_only", False)):
                empty = not self._take(path, reader)
            elif reader:
                kind = "list" if reader.name == Lists.name else "unnamed file"
                self.others[Path(os.path.realpath(path))] = kind
            else:
                self.others[Path(os.path.realpath(path))] = _other_kind(path, role)
        if empty and not top_is_named:
            self.problems.append(Problem(str(folder), "Holds no pictures, pages or crawls.", skipped=False))

    def _release_sidecars(self) -> None:
        """A shell's `*` names sidecars along with their pictures, and they are then no lists."""
        files = {path: reader for path, reader in self.found.items() if isinstance(path, Path)}
        if any(path.suffix.lower() in sidecars.SUFFIXES for path in files):
            for photo in [path for path, reader in files.items() if is_bare(reader)]:
                for sidecar in filter(None, sidecars.sidecars_of(photo)):
                    if self.found.pop(sidecar, None):
                        self.others[sidecar] = _other_kind(sidecar, "content")


def is_address(name: str) -> bool:
    return bool(_ADDRESS.match(name)) and not os.path.exists(name)


def is_bare(reader: ArchiveReader) -> bool:
    """Whether it reads single pictures, which a list or a page may describe better."""
    return reader.name in (Pictures.name, Videos.name)


def _other_kind(path: Path, role: Role) -> str:
    return role if role != "content" else unread_kind(path) or f"{path.suffix.lower() or 'other'} file"
