"""Reads picture files, described by their own metadata and by the sidecars beside them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cutline import ArchiveEntry, ArchiveSource, Picture
from cutline_plugins.archive.folders import stamp, state_of
from cutline_plugins.archive.sidecars import Sidecars, read_bytes, sidecars_of, with_takeout, with_text


def photo_entries(path: Path, source: ArchiveSource) -> Iterator[ArchiveEntry]:
    """Yield the picture's one entry, unless it is stored."""
    sidecars = used_sidecars(path, source)
    # Absent sidecars other than XMP add nothing, which keeps the stamps that are already stored valid.
    mark = stamp(*map(state_of, (path, sidecars.xmp, *filter(None, sidecars[1:]))))
    if not source.holds(mark):
        yield replace(read_photo(path, sidecars), stamp=mark)


def used_sidecars(path: Path, source: ArchiveSource) -> Sidecars:
    sidecars = sidecars_of(path)
    for sidecar in filter(None, sidecars):
        source.use(sidecar)
    return sidecars


def read_photo(path: Path, sidecars: Sidecars) -> ArchiveEntry:
    picture = Picture.open(path)
    own = picture.embedded(read_bytes(sidecars.xmp) if sidecars.xmp else b"")
    entry = ArchiveEntry(
        picture=picture,
        caption=own.caption,
        title=own.title,
        credit=own.credit,
        text=f"Taken in {own.place}." if own.place else "",
        taken=own.taken,
        location=own.location,
    )
    if sidecars.takeout:
        entry = with_takeout(entry, sidecars.takeout)
    if sidecars.text:
        entry = with_text(entry, sidecars.text)
    return entry
