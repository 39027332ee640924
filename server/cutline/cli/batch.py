"""`cutline verify --batch`: checks each row of a list."""

import asyncio
import shlex
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from typing import Any

from rich.console import Console
from rich.progress import track

from cutline.check.checker import Checker
from cutline.check.running import run
from cutline.errors import BadInput, SourceError
from cutline.inputs.claim_lists import ClaimList, ListedClaim, find_picture, read_claim_list
from cutline.inputs.claims import read_address, read_claim
from cutline.inputs.column_names import NAMES, Role
from cutline.inputs.columns import handle, labels
from cutline.inputs.dates import Order
from cutline.inputs.tables import read_list_file
from cutline.models.ensuring import ensure_models
from cutline.pictures import Picture
from cutline.reports.results import Write, json_array_writer, results_file, row_writer
from cutline.reports.rows import Result
from cutline.reports.terminal import note
from cutline.values import Claim
from cutline.values.encoding import clean_text

CheckClaim = Callable[[Checker, Claim, str], Awaitable[dict[str, Any]]]
"""Checks a claim whose picture has the given file name, and returns its report."""


def open_claims(path: Path, choices: Sequence[str], sheet: str) -> ClaimList:
    """Read the list, and say which columns are used. Raises `BadInput` where only the user can choose."""
    listed = read_claim_list(str(path), read_list_file(path), dict(map(_choice, choices)), sheet)
    if listed.sheets:
        titles = " and ".join(f'"{title}"' for title in listed.sheets)
        raise BadInput(f"{path} has a list on {titles}. Choose, as in --sheet {shlex.quote(listed.sheet)}.")
    for role, candidates in listed.undecided.items():
        if not candidates:
            raise BadInput(f'{path} has no column for the "{role}".')
        example = shlex.quote(f"{role}={handle(listed.names, candidates[0])}")
        question = f"the {role} could be in {labels(listed.names, candidates, ' or ')}."
        if role in ("image", "caption"):
            raise BadInput(f"In {path}, {question} Choose, as in --column {example}.")
        note(f"Left out: {question} To use one, add --column {example}.")
    used = {role: labels(listed.names, [at], "") for role, at in listed.columns.items()}
    if other := [f"{role} from {label}" for role, label in used.items() if label.lower() != f'"{role}"']:
        note(f"Reading {', '.join(other)}.")
    return listed


def _choice(text: str) -> tuple[Role, str]:
    name, equals, column = text.partition("=")
    for role in NAMES:
        if equals and role == name.strip().lower():
            return role, column.strip()
    raise BadInput(f"--column takes ROLE=NAME, where ROLE is one of {', '.join(NAMES)}.")


def verify_list(
    path: Path,
    listed: ClaimList,
    order: Order | None,
    defaults: Mapping[str, str | None],
    check: CheckClaim,
    *,
    output: Path | None,
    offline: bool,
    as_json: bool,
) -> None:
    read_claim(None, defaults)
    rows, good = listed.claims(order), 0
    if not order and listed.has_ambiguous_dates():
        note("Some dates can be read in two ways. To check their lines, add --date-order dmy or mdy.")
    files = [find_picture(row.file, path.parent) for row in rows]

    async def work(writers: Sequence[Write]) -> None:
        nonlocal good
        async with Checker(offline=offline) as checker:
            lines = list(zip(listed.lines, rows, files, strict=True))
            for line, row, file in track(lines, "Checking", console=Console(stderr=True)):
                try:
                    claim = await _claim(checker, row, file, defaults)
                    result = Result(line, await check(checker, claim, PureWindowsPath(row.file).name))
                except (BadInput, SourceError) as error:
                    note(f"Line {line.number}: {error}")
                    result = Result(line, error=clean_text(str(error)))
                good += result.checked
                for write in writers:
                    write(result)

    with ExitStack() as stack:
        inputs = [path, *filter(None, files)]
        writers = [stack.enter_context(results_file(output, listed, inputs))] if output else []
        ensure_models(offline=offline)
        if as_json:
            writers.append(stack.enter_context(json_array_writer(sys.stdout, listed)))
        run(work(writers or [row_writer(sys.stdout, listed)]))
    if not good:
        raise BadInput(f"No line of {path} could be checked.")
    note(f"Checked {good} of {len(rows)} lines.")


async def _claim(
    checker: Checker, row: ListedClaim, file: Path | None, defaults: Mapping[str, str | None]
) -> Claim:
    """The row's claim, with `defaults` for its empty cells."""
    if row.error:
        raise BadInput(row.error)
    fields = {key: asdict(row)[key] or default for key, default in defaults.items()}
    if file:
        picture = await asyncio.to_thread(Picture.open, file)
    elif row.image_url:
        picture = await checker.fetch_picture(row.image_url)
        fields["image_url"] = read_address(row.image_url)
    else:
        raise BadInput(f"Cannot read {row.file:.200}: No such file or directory.")
    return await asyncio.to_thread(read_claim, picture, fields)
