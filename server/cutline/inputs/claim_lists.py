"""Reads the claims in someone's own list, and keeps all its columns."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from cutline import limits
from cutline.errors import BadInput, TooLarge
from cutline.inputs.cells import Cell, Grid, is_address, link_of, plain_name, target
from cutline.inputs.column_names import Role
from cutline.inputs.columns import Header, column_named, find_columns, find_header
from cutline.inputs.dates import Order, parse_date
from cutline.inputs.tables import Row, lacking_header, open_list, rows_under
from cutline.messages import say
from cutline.values.encoding import clean_text

_NOTHING = re.compile(r"[-–—?]*|#?n/?a|nan|nat|null|none|unknown", re.IGNORECASE)
_FIGURES = re.compile(r"(?!\d\d-\d\d-\d\d\b)(\d\d?)[-/](\d\d?)[-/]\d{2,4}\b")


@dataclass(frozen=True)
class Line:
    """One row of the list, as it was written."""

    number: int
    cells: list[str]
    error: str = ""


@dataclass(frozen=True, kw_only=True)
class ListedClaim:
    """What one row of a list asks to have checked."""

    line: int
    file: str = ""
    """The picture's file, as the list names it."""
    image_url: str = ""
    """The picture's address, for when there is no such file."""
    caption: str = ""
    posted: str = ""
    page_url: str = ""
    language: str = ""
    error: str = ""
    """Why the row cannot be checked."""


@dataclass(frozen=True)
class ClaimList:
    names: list[str]
    lines: list[Line]
    columns: dict[Role, int]
    undecided: dict[Role, list[int]]
    """The candidates for each role whose column the user must choose."""
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    """The sheets that hold a list, if several do and the user chose none. The first was read."""

    def cell(self, line: Line, role: Role) -> str:
        return line.cells[self.columns[role]] if role in self.columns else ""

    def _is_named(self, role: Role) -> bool:
        return role in self.columns and plain_name(self.names[self.columns[role]]) == role

    def claims(self, order: Order | None = None) -> list[ListedClaim]:
        """A claim for each line. Unless an `order` is given, one 25/12/2020 settles it for the column."""
        order = order or _order_of(self.cell(line, "posted") for line in self.lines)
        return [self._claim(line, order) for line in self.lines]

    def has_ambiguous_dates(self) -> bool:
        claims = self.claims()
        return any(claim.error for claim in claims) and claims not in (self.claims("dmy"), self.claims("mdy"))

    def _claim(self, line: Line, order: Order | None) -> ListedClaim:
        def filled(role: Role) -> str:
            return "" if _NOTHING.fullmatch(cell := self.cell(line, role)) else cell

        image, posted, error = filled("image"), str(filled("posted")), line.error
        spellings = [target(image), link_of(image)]
        address = next((text for text in spellings if is_address(text.replace(" ", "%20"))), "")
        file = "" if address == spellings[0] else spellings[0]
        if not (file or address):
            error = error or say("The line names no image.")
        page = target(filled("page_url"))  # A column of links may also say where there was none: "WhatsApp".
        try:
            posted = posted and parse_date(posted, order=order).isoformat()
        except BadInput as fault:
            error = error or str(fault)
        return ListedClaim(
            line=line.number,
            file=file,
            image_url=address,
            caption=str(self.cell(line, "caption")),
            posted=posted,
            page_url=page if re.match(r"[^\s.:]+[.:]\S", page) or self._is_named("page_url") else "",
            language=str(filled("language")),
            error=error,
        )


def read_claim_list(name: str, data: bytes, chosen: Mapping[Role, str], sheet: str = "") -> ClaimList:
    """Read a list. `chosen` gives a role's column by name or letter, or as empty if it has none."""
    content = open_list(name, data)
    sheets: list[str] = []
    if isinstance(content, list):
        header, sheets = _best_header(name, content, chosen, sheet)
        names, sheet = header.names, header.grid.sheet
        lines = [Line(*row) for row in rows_under(header.grid, header.line, names, {})]
    else:
        names, lines = _object_lines(name, list(content))
    if not lines:
        raise BadInput(say("{name} has no lines to check.", name=name))
    width = max(len(names), *(len(line.cells) for line in lines if sheet), 0)
    _refuse_size(name, width, len(lines))
    names = _padded(names, width)
    lines = [Line(line.number, _padded(line.cells, width), line.error) for line in lines]
    given = {role: column_named(names, choice) if choice else None for role, choice in chosen.items()}
    columns, undecided = find_columns(names, [line.cells for line in lines], given)
    return ClaimList(list(map(str, names)), lines, columns, undecided, sheet, sheets)


def _best_header(
    name: str, grids: list[Grid], chosen: Mapping[Role, str], sheet: str
) -> tuple[Header, list[str]]:
    titles = ", ".join(f'"{grid.sheet}"' for grid in grids if grid.sheet)
    if sheet and not (grids := [grid for grid in grids if grid.sheet.casefold() == sheet.casefold()]):
        raise BadInput(f'{name} has no sheet "{sheet}". It has {titles or "no sheets"}.')
    if not (headers := [header for grid in grids if (header := find_header(grid, chosen.values()))]):
        raise lacking_header(name)
    best = max(headers, key=lambda header: header.rank)
    rivals = [header for header in headers if header.grid.sheet and header.rank[0] == best.rank[0]]
    return (rivals[0], [header.grid.sheet for header in rivals]) if len(rivals) > 1 else (best, [])


def _object_lines(name: str, rows: list[Row]) -> tuple[list[str], list[Line]]:
    def cell(value: object) -> Cell:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return Cell("" if value is None else clean_text(text).strip(), value)

    # One key may be spelled in several ways, unless an object holds both spellings.
    apart = {
        key for row in rows if len(set(map(plain_name, row.values))) < len(row.values) for key in row.values
    }
    objects = [
        {key if key in apart else plain_name(key): (key, value) for key, value in row.values.items()}
        for row in rows
    ]
    keys: dict[str, str] = {}
    for values in objects:
        keys |= {column: key for column, (key, _) in values.items() if column not in keys}
    if rows and not keys:
        raise BadInput(f"{name}, line {rows[0].line}: {rows[0].error or 'no fields'}.")
    _refuse_size(name, len(keys), len(rows))
    lines = []
    for row, values in zip(rows, objects, strict=True):
        lacking = 'no "caption" field' if "caption" in keys and "caption" not in values else ""
        cells: list[str] = [cell(values[column][1] if column in values else None) for column in keys]
        lines.append(Line(row.line, cells, row.error or lacking))
    return list(map(clean_text, keys.values())), lines


def _refuse_size(name: str, columns: int, lines: int) -> None:
    if columns > limits.LIST_COLUMNS or columns * lines > limits.LIST_CELLS:
        raise TooLarge(
            say(
                "{name} has more than {columns} columns or {cells} cells. Split it.",
                name=name,
                columns=limits.LIST_COLUMNS,
                cells=limits.LIST_CELLS,
            )
        )


def _padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _order_of(column: Iterable[str]) -> Order | None:
    pairs = [(int(found[1]), int(found[2])) for found in map(_FIGURES.match, column) if found]
    day_first, month_first = any(first > 12 for first, _ in pairs), any(second > 12 for _, second in pairs)
    return None if day_first == month_first else "dmy" if day_first else "mdy"


def find_picture(name: str, folder: Path) -> Path | None:
    """The file that a list in `folder` names, as another system or a hyperlink may have spelled it."""
    plain = url2pathname(urlsplit(name).path) if re.match("file:/(?!/)|file:///", name) else name
    slashed = plain.replace("\\", "/")
    spellings = (
        name,
        slashed,
        unquote(slashed),
        *(unicodedata.normalize(f, slashed) for f in ("NFC", "NFD")),
    )
    return next((path for text in spellings if text and os.path.exists(path := folder / text)), None)
