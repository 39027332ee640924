"""Lists in XLSX, CSV, TSV or JSON Lines, as spreadsheets and scripts really save them."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from cutline.errors import BadInput, TooLarge
from cutline.inputs.cells import Grid, Record, plain_name, target
from cutline.inputs.column_names import LONGEST_NAME, meaning_of
from cutline.limits import LIST_BYTES
from cutline.messages import say
from cutline.pictures.charsets import decode_text

_HEADER_WITHIN = 50
_DELIMITERS = ",;\t|"
_STARTS_AS_JSON = re.compile(r'(?:\s*(?:#|//|```).*\n)*\s*(?:\{\s*["}]|\[\s*[{\]])')
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]\x1e]+|(?:#|//|```).*)*")


@dataclass(frozen=True)
class Row:
    """One record. Names are in lower case with `_` for spaces. A row with an `error` is not to be used."""

    line: int
    values: dict[str, Any] = field(default_factory=dict)
    error: str = ""


def read_rows(
    path: str | Path, required: Sequence[str], aliases: Mapping[str, str] | None = None
) -> Iterator[Row]:
    """Yield each record, good or bad. Raises `BadInput` if the file as a whole cannot be used.

    Every name in `required` must be a column or a key, though its value may be empty. `aliases` maps other
    names that people use to ours. Where those do not suffice, common names in other languages are read as
    the English ones. A name that ends in `image` or `url` gets its cell's hyperlink.
    """
    content = open_list(str(path), read_list_file(Path(path)))
    if isinstance(content, list):
        return _table_rows(str(path), content, required, aliases or {})
    return (_named(row, required, aliases or {}) for row in content)


def read_list_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > LIST_BYTES:
            raise TooLarge(f"{path} is larger than the limit of {LIST_BYTES >> 20} MB for a list.")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error


def open_list(name: str, data: bytes) -> list[Grid] | Iterator[Row]:
    """Each grid that the list may be, or else its JSON objects with their keys as written."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(
            say("{name} is an XLS workbook, or has a password. Save it as plain XLSX or CSV.", name=name)
        )
    if data.startswith(b"PK\x03\x04"):
        from cutline.inputs.workbooks import read_sheets

        sheets = read_sheets(name, data).items()
        return [Grid(rows.__iter__, rows[:_HEADER_WITHIN], sheet=title) for title, rows in sheets]
    try:
        text = decode_text(data.removesuffix(b"\x1a"))
    except BadInput:
        raise BadInput(say("{name} is not a text file.", name=name)) from None
    text = re.sub(r"\r\r?\n|\r", "\n", text.replace("\ufeff", "").replace("\0", ""))
    if not text.strip():
        raise BadInput(say("{name} is empty.", name=name))
    if _STARTS_AS_JSON.match(text[:65536]) or name.lower().endswith((".jsonl", ".ndjson", ".json")):
        return _json_rows(text)
    csv.field_size_limit(max(csv.field_size_limit(), LIST_BYTES))
    heads = {mark: list(islice(_records(text[: 2**20], mark), _HEADER_WITHIN)) for mark in _DELIMITERS}
    return [Grid(partial(_records, text, mark), head, delimiter=mark) for mark, head in heads.items()]


def lacking_header(name: str) -> BadInput:
    return BadInput(say("{name} needs a header row that names the columns “image” and “caption”.", name=name))


def rows_under(
    grid: Grid, line: int, header: Sequence[str], aliases: Mapping[str, str]
) -> Iterator[tuple[int, list[str], str]]:
    """The line, cells and error of each row after the header's `line`. Blanks and comments are left out."""
    names = _names(header, aliases)
    for at, cells in grid.records():
        comment = cells and cells[0].startswith(("#", "```")) and not any(cells[1:])
        repeated = len(cells) == len(names) and _names(cells, aliases) == names
        if at <= line or not any(cells) or comment or repeated:
            continue
        error = ""
        if grid.delimiter and any(cells[len(names) :]):
            error = say(
                "{cells} cells under {columns} columns; quote text that holds {mark}",
                cells=len(cells),
                columns=len(names),
                mark=repr(grid.delimiter),
            )
        yield at, cells, error


def _names(cells: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    names = list(map(plain_name, cells))
    for alias, name in aliases.items():
        if alias in names and name not in names:
            names[names.index(alias)] = name
    return names


def _aliases_for(
    cells: Sequence[str], required: Sequence[str], aliases: Mapping[str, str]
) -> Mapping[str, str]:
    """The aliases, and if they leave a required name missing, those of the cells' English meanings too."""
    if set(required) <= set(_names(cells, aliases)):
        return aliases
    ours = {**{name: name for name in required}, **aliases}
    meanings = {plain_name(cell): meaning_of(cell) for cell in cells if len(cell) <= LONGEST_NAME}
    return {
        **{name: ours[word] for word in ours for name, meaning in meanings.items() if meaning == word},
        **aliases,
    }


def _named(row: Row, required: Sequence[str], aliases: Mapping[str, str]) -> Row:
    aliases = _aliases_for(list(row.values), required, aliases)
    values = dict(zip(_names(list(row.values), aliases), row.values.values(), strict=True))
    missing = [name for name in required if name not in values]
    return Row(row.line, values, row.error or (f'no "{missing[0]}" field' if missing else ""))


def _json_rows(text: str) -> Iterator[Row]:
    # A JSON error counts the lines before it, so a long list of bad rows is quick only in pieces.
    line = 1
    for piece in re.split(r"(?<=\}\n)(?=\{)", text):
        yield from _json_objects(piece, line)
        line += piece.count("\n")


def _json_objects(text: str, line: int) -> Iterator[Row]:
    """Read objects one after another, however they are spread over lines, in an array or not."""
    decoder = json.JSONDecoder(strict=False)
    at = counted = 0
    while (gap := _BETWEEN_OBJECTS.match(text, at)) and (at := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        try:
            record, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            reason = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long"
            yield Row(line, error=f"not valid JSON ({reason})")
            following = re.compile(r"\n[ \t]*\{").search(text, at)
            at = following.start() if following else len(text)
            continue
        if not isinstance(record, dict):
            yield Row(line, error="not a JSON object")
            at = end if (end := text.find("\n", at)) >= 0 else len(text)
            continue
        yield Row(line, record)


def _table_rows(
    name: str, grids: list[Grid], required: Sequence[str], aliases: Mapping[str, str]
) -> Iterator[Row]:
    def is_header(cells: list[str], known: Mapping[str, str]) -> bool:
        return any(names := _names(cells, known)) and set(required) <= set(names)

    heads = [(grid, line, cells) for grid in grids for line, cells in grid.head]
    headers = [head for head in heads if is_header(head[2], aliases)] or [
        head for head in heads if is_header(head[2], _aliases_for(head[2], required, aliases))
    ]
    if not headers:
        if list(required) == ["image", "caption"]:
            raise lacking_header(Path(name).name)
        wanted = " and ".join(f'"{column}"' for column in required)
        raise BadInput(f"{name} needs a header row that names the columns {wanted}.")
    if len(sheets := dict.fromkeys(f'"{grid.sheet}"' for grid, _, _ in headers)) > 1:
        raise BadInput(f"{name} has a list on the sheets {' and '.join(sheets)}. Save one as its own file.")
    grid, line, header = max(headers, key=lambda found: (sum(map(bool, _names(found[2], {}))), -found[1]))
    aliases = _aliases_for(header, required, aliases)
    names = _names(header, aliases)
    if twice := [column for column in required if names.count(column) > 1]:
        raise BadInput(f'{name} has two columns called "{twice[0]}". Rename one.')
    return (
        Row(at, error=error) if error else Row(at, _values(names, cells))
        for at, cells, error in rows_under(grid, line, header, aliases)
    )


def _values(names: list[str], cells: list[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, cell in zip(names, cells + [""] * len(names), strict=False):
        if name and not values.get(name):
            values[name] = target(cell) if name.endswith(("image", "url")) else str(cell)
    return values


def _records(text: str, delimiter: str) -> Iterator[Record]:
    lines = io.StringIO(text).readlines()
    at = 0
    while at < len(lines):
        rest = (lines[number] for number in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, used = next(reader), reader.line_num
        except csv.Error:
            # A stray quotation mark must not swallow the rows after it.
            cells, used = _loose_cells(lines[at].rstrip("\n"), delimiter), 1
        yield at + 1, [cell.strip() for cell in cells]
        at += used


def _loose_cells(line: str, delimiter: str) -> list[str]:
    """Split a line whose quotation marks were typed by hand, or escaped with backslashes."""
    stop = re.escape(delimiter)
    cell = re.compile(rf' *"(.*?)(?<!\\)" *(?:{stop}|$)|([^{stop}]*)(?:{stop}|$)')
    found = [match for match in cell.finditer(line) if match[0]]
    return [re.sub(r'["\\]"', '"', match[1]) if match[2] is None else match[2] for match in found]
