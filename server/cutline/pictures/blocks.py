"""Groups a screen's lines into the texts that they are set as, leaving out names and grey labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cutline.pictures.boxes import Box, around, in_column
from cutline.pictures.typeset import Row, Word, bold_start

NAME_WORDS = 4
_NEXT_LINE = 1.75
_NEXT_PARAGRAPH = 3.1
"""From baseline to baseline, in ems."""


@dataclass(frozen=True)
class Line:
    row: Row
    box: Box
    """The row without a bold name before its words, or a grey time after them."""
    opens_paragraph: bool
    after_name: bool


@dataclass(eq=False)
class Block:
    lines: list[Line] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return [line.row for line in self.lines]

    @property
    def box(self) -> Box:
        return around(row.box for row in self.rows)

    @property
    def em(self) -> float:
        return float(np.median([row.em for row in self.rows]))

    @property
    def is_short(self) -> bool:
        """Whether it could be a name or a label. Some scripts have no spaces, so length counts too."""
        words = [word for row in self.rows for word in row.words if not word.muted]
        return len(words) <= NAME_WORDS and sum(word.width for word in words) < 15 * self.em


def find_blocks(rows: Sequence[Row]) -> list[Block]:
    """Group rows that run from top to bottom."""
    blocks: list[Block] = []
    closed: set[Block] = set()
    for row in rows:
        above = [block for block in blocks if block not in closed and in_column(row.box, block.box)]
        words = _own_words(row)
        name = bold_start(words, row.em)
        block = next((b for b in reversed(above) if words and not name and _follows(b.rows[-1], row)), None)
        next_line = block and row.baseline - block.rows[-1].baseline < _NEXT_LINE * block.rows[-1].em
        ends_title = block and next_line and any(r.bold for r in block.rows) and row.em > 0.78 * block.em
        if is_name(row, words) and not (name or ends_title or _opens_title(row, rows)):
            words, block = (), None
        if not next_line and _has_byline(row, words):
            words, block = (), None
        closed.update(other for other in above if other is not block)
        if not words:
            continue
        if block is None:
            blocks.append(block := Block())
        margin = round(0.15 * row.em)
        left = words[name].left - margin if name else row.box[0]
        right = row.box[2] if len(words) == len(row.words) else words[-1].right + margin
        block.lines.append(Line(row, (left, row.box[1], right, row.box[3]), not next_line, bool(name)))
        if row.box[2] - right > 2 * row.em:
            closed.add(block)
    return blocks


def has_grey(row: Row) -> bool:
    return any(word.muted and word.width > 0.8 * row.em for word in row.words)


def is_name(row: Row, words: Sequence[Word]) -> bool:
    return row.bold and len(words) <= NAME_WORDS and sum(word.width for word in words) < 11 * row.em


def alike(one: Row, other: Row) -> bool:
    return bool(
        1 / 1.45 < one.em / other.em < 1.45 and np.abs(np.subtract(one.ground, other.ground)).max() < 12
    )


def _opens_title(row: Row, rows: Sequence[Row]) -> bool:
    """Whether a line as bold and as large comes next, and this one is about as long."""
    return any(
        other.bold
        and 0.5 < (other.baseline - row.baseline) / row.em < _NEXT_LINE
        and _follows(row, other)
        and row.box[2] - row.box[0] > max(9 * row.em, 0.7 * (other.box[2] - other.box[0]))
        for other in rows
    )


def _has_byline(row: Row, words: Sequence[Word]) -> bool:
    """Whether a grey handle or time runs on from a few words, which are then a name."""
    tail = row.words[len(words) :]
    return 0 < len(words) <= NAME_WORDS and bool(tail) and tail[0].left - words[-1].right < 1.5 * row.em


def _own_words(row: Row) -> tuple[Word, ...]:
    """Return a line's words without the grey time at its end, and none if grey is mixed in."""
    words = row.words
    while words and words[-1].muted:
        words = words[:-1]
    if words and row.words[-1].right - words[-1].right < 1.5 * row.em:
        words = row.words  # Thin marks never reach full strength.
    muted = sum(word.width for word in words if word.muted and word.width > 0.6 * row.em)
    return () if muted > 0.2 * sum(word.width for word in words) else words


def _follows(above: Row, row: Row) -> bool:
    left, right = above.words[0].left - row.words[0].left, above.box[2] - row.box[2]
    aligned = min(abs(left), abs(right), abs(left + right) / 2) < 0.6 * above.em
    return aligned and alike(above, row) and row.baseline - above.baseline < _NEXT_PARAGRAPH * above.em
