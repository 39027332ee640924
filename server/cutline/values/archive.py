"""What an archive reader yields."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from cutline.pictures import Picture
from cutline.values import Review


@dataclass(frozen=True, kw_only=True)
class ArchiveEntry:
    """A picture or a story, with what is known of it. The fields mean what they do in `Evidence`."""

    picture: Picture | None = None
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
    file: Path | None = None
    """The picture's own file, if that is not the source itself."""
    where: str = ""
    """Its place in the source, for messages, such as "line 3"."""
    stamp: str = ""
    """Changes whenever the entry would, so that `ArchiveSource.holds` knows it next time."""
