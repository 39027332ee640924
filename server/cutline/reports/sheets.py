"""Writes rows as CSV or XLSX, so that a spreadsheet runs none of their text as a formula."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import BinaryIO, TextIO, cast
from zipfile import BadZipFile, ZipFile

from openpyxl import Workbook
from openpyxl.cell import Cell as SheetCell
from openpyxl.styles import Alignment, Font
from openpyxl.xml.constants import ARC_CORE

from cutline.inputs.cells import Cell, is_picture, link_of
from cutline.inputs.columns import letter

_FORMULA = re.compile(r"(?![+-]\d+(?:[.,]\d+)?\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LINKABLE = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)
_NEARBY = re.compile(r"[^\\/:#?][^:#?]{0,2000}")
"""A relative path. A link to a program or to another machine is not passed on."""
_AUTHOR = "Cutline"
_WIDTHS = 12, 50
_TOP, _WRAPPED = Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)
_BOLD, _LINK = (
    Font(name="Calibri", size=11, bold=True),
    Font(name="Calibri", size=11, color="0563C1", u="single"),
)


def csv_writer(file: TextIO) -> Callable[[Iterable[object]], None]:
    # Quoting all text keeps it in one cell where a spreadsheet splits on semicolons or tabs.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)

    def write(row: Iterable[object]) -> None:
        writer.writerow(
            f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value for value in row
        )
        file.flush()

    return write


def write_workbook(file: BinaryIO, title: str, rows: Sequence[Sequence[object]]) -> None:
    """Write one sheet, whose first row is its header. Dates, numbers and links stay what they were."""
    book = Workbook()
    book.properties.creator = _AUTHOR
    sheet = book.worksheets[0]
    sheet.title = re.sub(r"[\\/*?:\[\]']", " ", _NOT_XML.sub("", title))[:31].strip() or "Results"
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if value not in (None, ""):
                _fill(cast(SheetCell, sheet.cell(line, column)), value)
    for at, cells in enumerate(zip(*rows, strict=True)):
        sheet.cell(1, at + 1).font = _BOLD
        longest = max(len(str(cell or "")) for cell in cells)
        sheet.column_dimensions[letter(at)].width = min(max(longest + 4, _WIDTHS[0]), _WIDTHS[1])
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    book.save(file)


def _fill(cell: SheetCell, value: object) -> None:
    typed = value.value if isinstance(value, Cell) else value
    # A spreadsheet keeps 15 figures, and the number of a post has more.
    if isinstance(typed, date | time | timedelta) or (isinstance(typed, int | float) and abs(typed) < 1e15):
        cell.value, cell.alignment = typed, _TOP
        if isinstance(value, Cell) and value.number_format:
            cell.number_format = value.number_format
        return
    text = str(value)
    cell.value = _NOT_XML.sub(" ", text)
    cell.data_type = "s"
    cell.alignment = _WRAPPED if " " in text else _TOP
    if _FORMULA.match(text):
        cell.quotePrefix = True  # It stays text even when the cell is edited.
    own = link_of(value) if isinstance(value, str) else ""
    if _LINKABLE.fullmatch(link := _NOT_XML.sub("", own or text)) or (
        is_picture(own) and _NEARBY.fullmatch(link)
    ):
        cell.hyperlink, cell.font = link, _LINK


def is_own_workbook(path: Path) -> bool:
    """Whether `write_workbook` wrote it, and no spreadsheet has saved it since."""
    try:
        with ZipFile(path) as archive, archive.open(ARC_CORE) as part:
            properties = part.read(2**16)
    except (BadZipFile, KeyError):
        return False
    return f">{_AUTHOR}</dc:creator>".encode() in properties and b"lastModifiedBy" not in properties
