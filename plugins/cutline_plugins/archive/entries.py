"""An entry as the archive stores it, and a problem with one that it could not store."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from cutline import ArchiveEntry, Evidence, Picture, Review, clean_text, to_json
from cutline_plugins.archive.folders import stamp

TEXT_CHARACTERS = 20_000


@dataclass(frozen=True, kw_only=True)
class Entry:
    url: str = ""
    title: str = ""
    caption: str = ""
    text: str = ""
    credit: str = ""
    language: str = ""
    published: date | None = None
    archived: date | None = None
    taken: date | None = None
    location: tuple[float, float] | None = None
    review: Review | None = None
    file: str = ""
    """Where it was added from. Not part of its identity, so a folder that has moved adds nothing new."""

    @classmethod
    def of(cls, given: ArchiveEntry, file: str = "") -> Entry:
        """Return what a reader gave, as text that can be stored."""
        fields: dict[str, Any] = {name: getattr(given, name) for name in vars(cls())} | {"file": file}
        for name, value in fields.items():
            if isinstance(value, str):
                fields[name] = storable(value[:TEXT_CHARACTERS])
        return cls(**fields)

    @classmethod
    def loads(cls, text: str) -> Entry:
        return _ENTRY.validate_json(text)

    def dumps(self) -> str:
        return json.dumps(to_json(self))

    def key(self, picture_digest: str) -> str:
        return stamp(picture_digest, replace(self, file="").dumps())

    @property
    def passages(self) -> list[str]:
        """The texts that a search by caption compares with."""
        claim = self.review.claim if self.review else ""
        return list(dict.fromkeys(filter(None, (self.caption, self.title, claim))))

    def evidence(self, found_by: Literal["image", "caption"], picture: Picture | None) -> Evidence:
        fields = {name: value for name, value in vars(self).items() if name != "file"}
        if not self.url and not self.passages and Path(self.file).is_absolute():
            fields["url"] = Path(self.file).as_uri()
        # A crawl, a list or MHTML records where a page came from. Plain HTML can claim any address.
        fields["url_unconfirmed"] = bool(self.url and re.search(r"(?i)\.x?html?(\.gz)?$", self.file))
        return Evidence(found_by=found_by, source="archive", picture=picture, **fields)


_ENTRY = TypeAdapter(Entry)


@dataclass(frozen=True)
class Problem:
    where: str
    reason: str
    skipped: bool = True
    """False for a remark on an entry that is added all the same."""


def storable(text: object) -> str:
    """Return text that SQLite accepts. JSON and file names can hold NUL, or half a surrogate pair."""
    return clean_text(str(text)).replace("\0", "")
