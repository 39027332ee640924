"""One source as it is being read: the `ArchiveSource` that its reader is given."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cutline import ArchiveEntry, BadInput, say
from cutline_plugins.archive.entries import Entry, Problem, storable
from cutline_plugins.archive.progress import Progress
from cutline_plugins.archive.sources import Location

Order = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Scope:
    """The files that an import may touch: all, or those of an upload, whose folder is soon gone."""

    upload: Path | None = None

    def allows(self, path: Path) -> bool:
        if self.upload is None:
            return True
        # By its spelling first: to resolve a network share is to call it.
        forms = (os.path.abspath, os.path.realpath)
        return "\0" not in str(path) and all(Path(form(path)).is_relative_to(self.upload) for form in forms)

    def shown(self, text: object) -> str:
        """Return a path or a message without the upload's folder in it."""
        plain = storable(text)
        if self.upload:
            plain = plain.replace(f"{self.upload}{os.sep}", "").replace(str(self.upload), "the upload")
        # A message that is left as it was can still be translated.
        return text if isinstance(text, str) and text == plain else plain


@dataclass
class Reading:
    location: Location
    date_order: Order | None
    scope: Scope
    progress: Progress
    seen: dict[str, int] = field(default_factory=dict)
    """The entry for each stamp that it gave before."""
    whole: str = ""
    """The stamp of the whole file, if its reader gives one."""
    current: set[str] = field(default_factory=set)
    """The stamps that it has given this time."""
    used: set[Path] = field(default_factory=set)
    failed: bool = False
    _expected: int = 1
    _counted: int = 0

    @property
    def origin(self) -> str:
        return self.scope.shown(self.location)

    def allows(self, path: Path) -> bool:
        return self.scope.allows(path)

    def use(self, path: Path) -> Path:
        if not self.allows(path):
            raise BadInput("It names a file that is not in the upload.")
        self.used.add(real := Path(os.path.realpath(path)))
        return real

    def holds(self, stamp: str) -> bool:
        # A reader's stamps speak of paths and times, which are new in each upload.
        return self.scope.upload is None and self.knows(stamp)

    def knows(self, stamp: str) -> bool:
        """Count the entry as unchanged if its stamp is stored, or is on its way."""
        if known := stamp in self.seen or stamp in self.current:
            self.current.add(stamp)
            self.count()
            self.progress.advance(1, unchanged=1)
        return known

    def expect(self, count: int) -> None:
        count = max(count, self._counted)
        self.progress.expect(count - self._expected)
        self._expected = count

    def count(self) -> None:
        """Make room in the total for one more entry, if the reader did not announce it."""
        self._counted += 1
        if self._counted > self._expected:
            self._expected += 1
            self.progress.expect(1, known=False)

    def report(self, reason: str, where: str = "", *, skipped: bool = True) -> None:
        if skipped:
            self.count()
            self.fail(reason, where)
        else:
            self.progress.report(self._problem(reason, where, skipped=False))

    def fail(self, reason: str, where: str) -> None:
        """Report an entry that has been counted."""
        self.failed = True
        self.progress.report(self._problem(reason, where, skipped=True))
        self.progress.advance(1)

    def entry_of(self, given: ArchiveEntry) -> Entry:
        return Entry.of(given, self.scope.shown(given.file or self.location))

    def _problem(self, reason: str, where: str, *, skipped: bool) -> Problem:
        place = self.origin
        if where:
            place = say("{file}, {place}", file=place, place=self.scope.shown(where))
        return Problem(place, self.scope.shown(reason), skipped)
