"""Writes the results of a list of claims to a file or a stream."""

import io
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, repeat
from pathlib import Path
from typing import Literal, TextIO

from cutline.errors import BadInput
from cutline.home.files import replacing
from cutline.inputs.claim_lists import ClaimList
from cutline.reports.rows import COLUMNS, Result, header_row, result_object, result_row
from cutline.reports.sheets import csv_writer, is_own_workbook, write_workbook
from cutline.reports.terminal import note

Write = Callable[[Result], object]
Format = Literal["xlsx", "csv"]


def spreadsheet(
    listed: ClaimList, results: Iterable[list[object]], kind: Format, columns: Sequence[str] = COLUMNS
) -> bytes:
    """The rows of all the results as one file."""
    rows: list[list[object]] = [[*header_row(listed, columns)], *results]
    data, text = io.BytesIO(), io.StringIO()
    if kind == "xlsx":
        write_workbook(data, listed.sheet, rows)
        return data.getvalue()
    write = csv_writer(text)
    for row in rows:
        write(row)
    return text.getvalue().encode("utf-8-sig")


@contextmanager
def results_file(path: Path, listed: ClaimList, inputs: Iterable[Path]) -> Iterator[Write]:
    """Write results to `path`, losing neither the rows of this run nor what the file held before.

    Rows go to `NAME.partial.csv` or `.jsonl` as they come, and stay there if the run is cut short. A run that
    checks nothing replaces nothing. The earlier file is kept as `NAME.earlier.EXT`, unless it held results
    and every line was checked with no source failing.
    """
    suffix, good, bad = path.suffix.lower(), 0, 0
    if suffix not in (".xlsx", ".csv", ".jsonl"):
        raise BadInput(f"--output must end in .xlsx, .csv or .jsonl, and {path.name} does not.")
    if not path.absolute().parent.is_dir():
        raise BadInput(f"Cannot write {path}: its folder does not exist.")
    held: list[list[object]] = [[*header_row(listed)]]

    def write(result: Result) -> None:
        nonlocal good, bad
        good += result.checked
        bad += not result.checked or bool(result.failed_sources)
        write_row(result)
        if suffix == ".xlsx":
            held.append(result_row(result))

    with replacing(path, inputs) as draft:
        partial = _new_file(path, "partial", ".csv" if suffix == ".xlsx" else path.suffix)
        try:
            # The byte order mark is what makes Excel read UTF-8.
            with partial.open(
                "w", encoding="utf-8" if suffix == ".jsonl" else "utf-8-sig", newline=""
            ) as file:
                write_row = (_json_lines_writer if suffix == ".jsonl" else row_writer)(file, listed)
                yield write
            if path.is_file() and path.stat().st_size:
                if not good:
                    raise BadInput(f"No line could be checked, so {path} is left as it was.")
                if bad or not _holds_results(path):
                    earlier = shutil.copy2(path, _new_file(path, "earlier", path.suffix))
                    note(f"What {path} held before is now in {earlier}.")
            with partial.open("rb") as rows, draft.open("wb") as whole:
                if suffix == ".xlsx":
                    write_workbook(whole, listed.sheet, held)
                else:
                    shutil.copyfileobj(rows, whole)
        except BaseException:
            if good:
                note(f"The lines checked so far are in {partial}.")
            else:
                partial.unlink()
            raise
    partial.unlink()


def _new_file(path: Path, label: str, suffix: str) -> Path:
    """Create an empty file beside `path`, under a name that is not taken, and as private as `path` is."""
    names = (path.with_name(f"{path.stem}.{label}{f'-{n}' if n > 1 else ''}{suffix}") for n in count(1))
    free = next(name for name in names if not name.exists())
    free.touch(path.stat().st_mode & 0o666 | 0o600 if path.exists() else 0o666, exist_ok=False)
    return free


def _holds_results(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.readline(2**16)
    rows = (
        start.startswith(b'\xef\xbb\xbf"') and b'failed_sources","' in start and start.endswith(b'error"\r\n')
    )
    return rows or start.startswith(b'{"line": ') or is_own_workbook(path)


def row_writer(file: TextIO, listed: ClaimList) -> Write:
    write = csv_writer(file)
    write(header_row(listed))
    return lambda result: write(result_row(result))


@contextmanager
def json_array_writer(file: TextIO, listed: ClaimList) -> Iterator[Write]:
    """Write each result as it comes. The array is closed even if the run is cut short."""
    separators = chain(["\n"], repeat(",\n"))
    file.write("[")
    try:
        yield lambda result: file.write(
            next(separators) + json.dumps(result_object(listed, result), indent=2)
        )
    finally:
        print("\n]", file=file, flush=True)


def _json_lines_writer(file: TextIO, listed: ClaimList) -> Write:
    return lambda result: print(json.dumps(result_object(listed, result)), file=file, flush=True)
