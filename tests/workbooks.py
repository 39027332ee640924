"""Workbooks for tests: as openpyxl writes them, and with their XML altered."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook, load_workbook

SHEET = "xl/worksheets/sheet1.xml"


def workbook(rows, *, links=None, merged=(), others=None):
    book = Workbook()
    book.active.title = "Tips"
    for sheet, lines in [
        (book.active, rows),
        *((book.create_sheet(t), r) for t, r in (others or {}).items()),
    ]:
        for row in lines:
            sheet.append(row)
    for place, address in (links or {}).items():
        book.active[place].hyperlink = address
    for span in merged:
        book.active.merge_cells(span)
    book.save(data := io.BytesIO())
    return data.getvalue()


def altered(data, old, new, part=SHEET):
    with ZipFile(io.BytesIO(data)) as source, ZipFile(copy := io.BytesIO(), "w", ZIP_DEFLATED) as target:
        assert old in source.read(part)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if name == part else source.read(name))
    return copy.getvalue()


def sheet_of(data):
    return load_workbook(io.BytesIO(data)).active


def records(data):
    header, *rows = sheet_of(data).values
    return [dict(zip(header, row, strict=True)) for row in rows]
