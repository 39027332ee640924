"""The cells of a list, whichever format it was saved in."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

_ADDRESS = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
_PICTURE = re.compile(
    r"\S\.(?:jpe?g|jpe|jfif|png|webp|avif|hei[cf]|gif|tiff?|bmp|mp4|m4v|mov|webm)(?:[?#:]\S*)?$",
    re.IGNORECASE,
)


class Cell(str):
    """A cell's text, with what a workbook or JSON holds besides: its typed `value`, and its hyperlink."""

    value: object
    link: str
    number_format: str

    def __new__(cls, text: str, value: object, link: str = "", number_format: str = "") -> Self:
        cell = super().__new__(cls, text)
        cell.value, cell.link, cell.number_format = value, link, number_format
        return cell


Record = tuple[int, list[str]]
"""A row's line number, and its cells."""


@dataclass(frozen=True)
class Grid:
    """A workbook's sheet, or a text as one `delimiter` splits it."""

    records: Callable[[], Iterator[Record]]
    head: list[Record]
    """The first records, among which the header must be."""
    sheet: str = ""
    delimiter: str = ""


def plain_name(name: str) -> str:
    """A column's name in lower case, with `_` for spaces and punctuation."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).lower()).strip("_")


def is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text))


def is_picture(text: str) -> bool:
    """Whether it ends as the name or address of a picture or video does."""
    return bool(_PICTURE.search(text))


def link_of(cell: str) -> str:
    return cell.link if isinstance(cell, Cell) else ""


def target(cell: str) -> str:
    """What a cell points to: its hyperlink, unless its own text is a whole address or a picture's name."""
    whole = is_picture(cell) or (is_address(cell) and not cell.endswith(("…", "...")))
    return str(cell) if whole else link_of(cell) or str(cell)
