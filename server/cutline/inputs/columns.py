"""Finds the header of someone's own list, and which of its columns holds each part of a claim."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from openpyxl.utils import get_column_letter

from cutline.errors import BadInput
from cutline.inputs.cells import Grid, is_address, is_picture, link_of, plain_name, target
from cutline.inputs.column_names import LONGEST_NAME, NAMES, Role, meaning_of, meanings_in

_EXACT, _WHOLE, _WORD = 3, 2, 1
"""How well a name fits a role: it is the role's own, it is another name for it, or it holds such a name."""
_SAMPLE = 200


def _fit(name: str, role: Role) -> int:
    if len(name) > LONGEST_NAME:
        return 0
    if plain_name(name) == role:
        return _EXACT
    if meaning_of(name) in NAMES[role]:
        return _WHOLE
    return _WORD if NAMES[role] & meanings_in(name) else 0


def _points(cell: str) -> bool:
    return is_picture(cell) or is_address(cell) or bool(link_of(cell))


@dataclass(frozen=True)
class Header:
    grid: Grid
    line: int
    names: list[str]
    """All empty where the list has no header row."""
    rank: tuple[int, ...]
    """Higher is likelier. Its first number alone says how surely the grid holds a list."""


def find_header(grid: Grid, chosen: Collection[str]) -> Header | None:
    """The row that names a picture and a caption, or failing that the widest above the first picture."""
    rows = [(line, cells) for line, cells in grid.head if any(cells)]
    pointing = [any(map(_points, cells)) for _, cells in rows]
    own = {plain_name(choice) for choice in chosen if not choice.startswith("$")} - {""}
    headers = []
    for at, (line, cells) in enumerate(rows):
        if any(is_picture(cell) or is_address(cell) for cell in cells):
            continue
        fits = [
            [_WHOLE if plain_name(cell) in own else _fit(cell, role) for cell in cells]
            for role in ("image", "caption")
        ]
        named, width = sum(max(fit) >= _WHOLE for fit in fits), _filled(cells)
        below = [row for (_, row), points in zip(rows[at + 1 :], pointing[at + 1 :], strict=True) if points]
        # A note above the header may hold an address too, but it is the narrower.
        above = [row for (_, row), points in zip(rows[:at], pointing, strict=False) if points]
        leads = all(_filled(row) < width and not any(map(is_picture, row)) for row in above)
        heads = bool(below) and leads and (width > 1 or _filled(below[0]) == 1)
        if heads or named == 2 or (named and not any(pointing)):
            spans = not below or width >= _filled(below[0])  # A title may speak of photos and claims too.
            hinted = min(sum(map(any, fits)), width) == 2 and (named == 2 or spans)
            rank = (bool(below) + 2 * hinted, named == 2, width, named, any(pointing[at + 1 : at + 2]), -line)
            headers.append(Header(grid, line, cells, rank))
    if not headers and (data := [row for row, points in zip(rows, pointing, strict=True) if points]):
        width = max(len(cells) for _, cells in data)
        return Header(grid, data[0][0] - 1, [""] * width, (1, False, width, -1))
    return max(headers, key=lambda header: header.rank, default=None)


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def letter(index: int) -> str:
    return get_column_letter(index + 1)


def handle(names: Sequence[str], index: int) -> str:
    """What `column_named` takes for a column: its name if no other has it, or else its letter."""
    name = plain_name(names[index])
    return names[index] if name and list(map(plain_name, names)).count(name) == 1 else letter(index)


def column_named(names: Sequence[str], choice: str) -> int:
    """The place of the column that the user chose, by its name or its letter."""
    letters = [letter(index) for index in range(len(names))]
    if choice.startswith("$") and choice[1:] in letters:  # A letter for sure, even if it is a name too.
        return letters.index(choice[1:])
    found = [index for index, name in enumerate(names) if name and plain_name(name) == plain_name(choice)]
    if len(found) == 1:
        return found[0]
    if found:
        raise BadInput(f'Several columns are called "{choice}". Choose {" or ".join(map(letter, found))}.')
    if choice.upper() in letters:
        return letters.index(choice.upper())
    raise BadInput(f'There is no column "{choice}". The list has {labels(names, range(len(names)), ", ")}.')


def labels(names: Sequence[str], columns: Collection[int], between: str) -> str:
    return between.join(f'"{names[at]}"' if names[at] else letter(at) for at in columns)


def find_columns(
    names: Sequence[str], rows: Sequence[Sequence[str]], chosen: Mapping[Role, int | None]
) -> tuple[dict[Role, int], dict[Role, list[int]]]:
    """Each role's column, and the candidates for each role that only the user can settle."""
    cells = [[row[at] for row in rows[:_SAMPLE] if at < len(row) and row[at]] for at in range(len(names))]
    columns = {role: at for role, at in chosen.items() if at is not None}
    undecided: dict[Role, list[int]] = {}
    for role in NAMES:
        if role not in chosen:
            others = [other for other in NAMES if other != role and other not in chosen]
            free = [at for at, name in enumerate(names) if at not in columns.values()]
            free = [at for at in free if plain_name(names[at]) not in others]
            candidates, sure = _candidates(role, names, cells, free)
            if sure and len(candidates) == 1:
                columns[role] = candidates[0]
            elif candidates or role == "image":
                undecided[role] = candidates
    return columns, undecided


def _candidates(
    role: Role, names: Sequence[str], cells: Sequence[Sequence[str]], free: list[int]
) -> tuple[list[int], bool]:
    """The columns that may hold the role, and whether a lone one can be taken without asking."""

    def holding(test: Callable[[str], object]) -> list[int]:
        return [at for at in free if 2 * sum(bool(test(cell)) for cell in cells[at]) >= (len(cells[at]) or 1)]

    def named(columns: list[int]) -> list[int]:
        best = max((_fit(names[at], role) for at in columns), default=0)
        return [at for at in columns if best and _fit(names[at], role) == best]

    def of_the_post(columns: list[int]) -> tuple[list[int], bool]:
        """A "Date of the post" is taken. A "Date received" or a "Link to our article" is only offered."""
        found = named(columns)
        sure = [at for at in found if meaning_of(names[at]) or meanings_in(names[at]) & {"claim", "posted"}]
        return sure or found, bool(sure)

    if role == "language":  # A column of the posts' languages, by name, is not ours.
        codes = holding(re.compile(r"[A-Za-z]{2,3}([-_]\w+)*").fullmatch)
        return [at for at in named(codes) if meaning_of(names[at])], True
    if exact := [at for at in free if _fit(names[at], role) == _EXACT]:
        return exact, True
    if role == "posted":
        return of_the_post(holding(re.compile(r"\d\D+\d|\d{5}").search))
    addresses = holding(lambda cell: is_address(target(cell)))
    if role == "page_url":
        return of_the_post(addresses)
    if role == "image":
        pictures = holding(lambda cell: is_picture(target(cell)))
        found = named(sorted({*pictures, *addresses})) or pictures or named(free) or addresses
        return (found, True) if found else (free, False)
    words = holding(_is_words)
    blank = [at for at in free if not cells[at] and _fit(names[at], role) == _WHOLE]
    found = named(words) or blank
    if any("true" in meanings_in(names[at]) for at in found):
        # An "Original caption" may be the photo's true one, beside the claim under a name that we lack.
        found = [at for at in words if _fit(names[at], role) or any(" " in c for c in cells[at])] or found
    elif any(meaning_of(names[at]) == "description" for at in found):
        # It may be the desk's own account of the picture, which would be checked in place of the claim.
        found = [at for at in words if _fit(names[at], role)] or found
    return (found, True) if found else (words, not any(names))


def _is_words(cell: str) -> bool:
    """Whether it could be a caption, and is no address, date, number or code."""
    figures = sum(map(str.isdigit, cell))
    code = cell.isascii() and " " not in cell and figures
    return 2 * sum(map(str.isalpha, cell)) > figures and not (code or is_address(cell) or is_picture(cell))
