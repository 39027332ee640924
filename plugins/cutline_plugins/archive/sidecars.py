"""Finds and reads the files that describe a picture from beside it: XMP, plain text and Google Takeout."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.alias_generators import to_camel

from cutline import ArchiveEntry, BadInput, decode_text, say
from cutline_plugins.archive.entries import TEXT_CHARACTERS, storable
from cutline_plugins.archive.folders import file_named, folded

SUFFIXES = (".xmp", ".txt", ".json")

_MOST_BYTES = 16 * 2**20
_TAKEOUT_TAIL = ".supplemental-metadata"
_TAKEOUT_LENGTH = 46
"""Takeout cuts a sidecar's name to about this length, before it adds a copy's number and `.json`."""
_EDITED = re.compile(
    "-(?:edited|effects|bearbeitet|modifié|modificato|editad[oa]|ha editado|editat|bewerkt|edytowane|redigert"
    r"|redigerad|redigeret|muokattu|upraveno|szerkesztett|düzenlendi|изменен[оа]?|編集済み|已修改|수정됨)"
    r"(?=(?:\(\d+\))?$)"
)


class Sidecars(NamedTuple):
    xmp: Path | None
    text: Path | None
    takeout: Path | None


class _Moment(BaseModel):
    timestamp: Annotated[int, Field(gt=-(2**33), lt=2**33)] = 0


class _Position(BaseModel):
    latitude: Annotated[float, Field(ge=-90, le=90)] = 0
    longitude: Annotated[float, Field(ge=-180, le=180)] = 0


class _Takeout(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    title: str = ""
    """The picture's whole file name."""
    description: str | None = None
    photo_taken_time: _Moment | None = None
    geo_data: _Position | None = None
    geo_data_exif: _Position | None = None

    @field_validator("photo_taken_time", "geo_data", "geo_data_exif", mode="wrap")
    @classmethod
    def _absent_if_invalid(cls, value: object, validate: Callable[[object], object]) -> object:
        try:
            return validate(value)
        except ValidationError:
            return None


def sidecars_of(picture: Path) -> Sidecars:
    def beside(suffix: str) -> Path | None:
        """Some programs write `photo.jpg.xmp`, and others `photo.xmp`."""
        names = (picture.name + suffix, picture.stem + suffix)
        return next(filter(None, (file_named(picture.parent, name) for name in names)), None)

    return Sidecars(beside(".xmp"), beside(".txt"), _takeout_of(picture))


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MOST_BYTES)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error


def with_text(entry: ArchiveEntry, path: Path) -> ArchiveEntry:
    """Return the entry with the caption in a text file."""
    data = read_bytes(path)
    try:
        return _with_caption(entry, decode_text(data.removesuffix(b"\x1a")))
    except BadInput as error:
        raise BadInput(
            say("Cannot use {name} beside it. {reason}", name=path.name, reason=str(error))
        ) from error


def with_takeout(entry: ArchiveEntry, path: Path) -> ArchiveEntry:
    """Return the entry with the description, day and position that Google Photos had for it."""
    if (takeout := _read_takeout(path)) is None:
        raise BadInput(say("{name} beside it is damaged. Mend it or move it away.", name=path.name))
    if takeout.photo_taken_time and (seconds := takeout.photo_taken_time.timestamp):
        day = datetime.fromtimestamp(seconds, UTC).date()
        # Takeout's day is in UTC, and the camera's is the local one. A wider gap is a user's correction.
        if not entry.taken or abs(entry.taken - day).days > 1:
            entry = replace(entry, taken=day)
    for position in (takeout.geo_data_exif, takeout.geo_data):
        if position and (position.latitude or position.longitude):
            entry = replace(entry, location=(round(position.latitude, 6), round(position.longitude, 6)))
    return _with_caption(entry, takeout.description or "")


def _with_caption(entry: ArchiveEntry, text: str) -> ArchiveEntry:
    """Make `text` the caption. One that the entry had is kept in its text."""
    caption = unicodedata.normalize("NFC", " ".join(storable(text).replace("\ufeff", "").split()))
    if len(caption) > TEXT_CHARACTERS:
        raise BadInput(f"Its caption is longer than the limit of {TEXT_CHARACTERS:,} characters.")
    # Labelling tools write rows of figures to files of the same name.
    if caption == entry.caption or not any(map(str.isalpha, caption)):
        return entry
    return replace(entry, caption=caption, text="\n".join(filter(None, (entry.caption, entry.text))))


def _takeout_of(picture: Path) -> Path | None:
    for name, stem, cut in _takeout_names(picture):
        if path := file_named(picture.parent, name):
            takeout = _read_takeout(path)
            if takeout is None and not cut and name != folded(f"{picture.stem}.json"):
                return path  # Nothing else has such a name, so the damage is reported.
            # A name that was cut may fit several pictures, and other programs write JSON too.
            known = takeout and takeout.model_fields_set - {"title"}
            if takeout and known and (not cut or folded(takeout.title).startswith(stem)):
                return path
    return None


def _takeout_names(picture: Path) -> Iterator[tuple[str, str, bool]]:
    """Yield each name that Takeout may have given the sidecar, the stem in it, and whether that was cut.

    An edited copy shares the original's sidecar. That of `a(1).jpg` is `a.jpg(1).json`.
    """
    own, suffix = folded(picture.stem), folded(picture.suffix)
    for stem in dict.fromkeys((own, _EDITED.sub("", own))):
        numbered = re.fullmatch(r"(.+)(\(\d+\))", stem)
        for base, number in [(stem, ""), *([numbered.groups()] if numbered else [])]:
            whole = base + suffix + _TAKEOUT_TAIL
            for length in range(len(whole), 0, -1):
                cut = length < len(base + suffix)
                if cut and len(whole[:length].encode(errors="replace")) < _TAKEOUT_LENGTH - 3:
                    break
                yield f"{whole[:length]}{number}.json", base, cut
            yield f"{base}{number}.json", base, False


def _read_takeout(path: Path) -> _Takeout | None:
    try:
        return _Takeout.model_validate(json.loads(decode_text(read_bytes(path)), strict=False))
    except (BadInput, ValueError, RecursionError):
        return None
