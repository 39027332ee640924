"""Reads the sheets of an XLSX workbook, in time and memory that its size bounds.

openpyxl's whole-sheet reader builds every cell of a merged or linked range, however vast, and its streaming
reader gives no hyperlinks. So its parser is used directly.
"""

import io
import json
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import accumulate
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import coordinate_to_tuple
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from cutline import limits
from cutline.errors import BadInput, TooLarge
from cutline.inputs.cells import Cell, Record
from cutline.messages import say
from cutline.values.encoding import clean_text

warnings.filterwarnings("ignore", module="openpyxl")  # They name the styles and extensions that it skips.

_LINKING = re.compile(
    r'(?:_xl\w+\.)?(?:HYPERLINK|IMAGE)\(\s*(?:"(?P<address>[^"]+)"|\$?(?P<column>[A-Z]{1,3})\$?(?P<row>\d+))'
    r'\s*(?:[,;]\s*"(?P<label>[^"]*)"\s*\)|[,;)])',
    re.IGNORECASE,
)
_MOST_COMPRESSED = 200
"""Sheets pack to about a twentieth of their size."""
_SMALL_BYTES = 8 * 2**20
_MOST_TAGS = 5_000_000

_Place = tuple[int, int]


def read_sheets(name: str, data: bytes) -> dict[str, list[Record]]:
    """The rows of each visible sheet, by its title. A formula gives the value that was saved with it."""
    try:
        reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
        _refuse_bomb(name, reader.archive, len(data))
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)
        titles = {
            part.target: sheet.name
            for sheet, part in reader.parser.find_sheets()
            if sheet.state == "visible" and part.Type.endswith("/worksheet")
        }
        budget = _Budget(name)
        return {title: _Sheet(reader, path, budget).records() for path, title in titles.items()}
    except BadInput:
        raise
    except Exception as error:  # openpyxl has no error of its own for a malformed file.
        raise BadInput(
            say("{name} is damaged, or is not an XLSX workbook. Save the sheet as CSV.", name=name)
        ) from error


def _refuse_bomb(name: str, archive: ZipFile, size: int) -> None:
    """Python reads no more of a member than its stated size, so that can be trusted."""
    members = archive.infolist()
    dense = any(m.file_size > max(_SMALL_BYTES, _MOST_COMPRESSED * m.compress_size) for m in members)
    if dense or sum(member.file_size for member in members) > size + limits.WORKBOOK_BYTES:
        raise TooLarge(_too_large(name))
    # Counting tags is quick, and parsing them is not.
    if any(tags > _MOST_TAGS for tags in accumulate(archive.read(m).count(b"<") for m in members)):
        raise TooLarge(_too_large(name))


def _too_large(name: str) -> str:
    return say("{name} unpacks to more cells or text than a workbook may. Save the sheet as CSV.", name=name)


class _Budget:
    """Counts cells and characters, since a few bytes can name a vast range, or repeat a long text."""

    def __init__(self, name: str) -> None:
        self._name, self._cells, self._characters = name, 0, 0

    def spend(self, cells: int, characters: int = 0) -> None:
        self._cells += cells
        self._characters += characters
        if self._cells > limits.LIST_CELLS or self._characters > limits.WORKBOOK_BYTES:
            raise TooLarge(_too_large(self._name))


class _Sheet(WorkSheetParser):
    def __init__(self, reader: ExcelReader, path: str, budget: _Budget) -> None:
        book: Any = reader.wb
        formats = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        super().__init__(reader.archive.open(path), reader.shared_strings, True, book.epoch, **formats)
        self._archive, self._path, self._budget, self._styles = reader.archive, path, budget, Worksheet(book)
        self._cells: dict[_Place, Cell] = {}
        self._references: dict[_Place, _Place] = {}
        """The cells whose formula links to the address in another."""

    def parse_cell(self, element: Element) -> dict[str, Any]:
        parsed = super().parse_cell(element)
        place, value = (parsed["row"], parsed["column"]), parsed["value"]
        formula = element.findtext(FORMULA_TAG) or ""
        if linking := _LINKING.match(formula):
            if linking["row"]:
                self._references[place] = coordinate_to_tuple(linking["column"] + linking["row"])
            if not isinstance(value, str) or parsed["data_type"] == "e":
                value = linking["label"] or linking["address"] or ""
        elif formula and value is None and parsed["data_type"] == "n":
            value = f"={formula}"  # A program wrote it, and no spreadsheet has worked it out.
        if value is not None:
            text, link = _text(value), (linking and linking["address"]) or ""
            self._budget.spend(0, len(text))
            if isinstance(value, str):
                self._cells[place] = Cell(text, text, link)
            else:
                self._cells[place] = Cell(
                    text, value, link, ReadOnlyCell(self._styles, **parsed).number_format or ""
                )
        return parsed

    def records(self) -> list[Record]:
        for _ in self.parse():
            pass
        self._add_links()
        self._fill_merged()
        rows: dict[int, list[str]] = {}
        for (line, column), cell in sorted(self._cells.items()):
            if cell:
                row = rows.setdefault(line, [])
                self._budget.spend(column - len(row))
                row += [*[""] * (column - len(row) - 1), cell]
        return list(rows.items())

    def _add_links(self) -> None:
        links = {place: str(self._cells.get(other, "")) for place, other in self._references.items()}
        rels = get_rels_path(self._path)  # type: ignore[no-untyped-call]
        if rels in self._archive.namelist():
            targets = {rel.Id: rel.Target for rel in get_dependents(self._archive, rels)}
            for link in self.hyperlinks.hyperlink:
                if address := targets.get(link.id):
                    address += f"#{link.location}" if link.location else ""
                    links |= dict.fromkeys(self._places(CellRange(link.ref)), address)
        for place, address in links.items():
            if (cell := self._cells.get(place)) is not None:
                self._budget.spend(0, len(address))
                self._cells[place] = Cell(cell or address, cell.value or address, address, cell.number_format)

    def _fill_merged(self) -> None:
        """Give a merged cell to each of its rows, as one caption for several pictures."""
        lines = {line for line, _ in self._cells}
        for merged in self.merged_cells.mergeCell if self.merged_cells else ():
            if cell := self._cells.get((merged.min_row, merged.min_col)):
                column = CellRange(None, merged.min_col, merged.min_row, merged.min_col, merged.max_row)
                places = [place for place in self._places(column) if place[0] in lines]
                self._budget.spend(0, len(cell) * len(places))
                self._cells |= dict.fromkeys(places, cell)

    def _places(self, span: CellRange) -> Iterator[_Place]:
        self._budget.spend(span.size["rows"] * span.size["columns"])
        return iter(span.cells)


def _text(value: object) -> str:
    if isinstance(value, str):
        return re.sub(r"\r\n?", "\n", clean_text(unescape(value))).replace("\0", "").strip()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return json.dumps(value) if isinstance(value, bool) else str(value)
