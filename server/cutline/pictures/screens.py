"""Tells a post's words and picture from the app around them, by layout alone.

Apps differ in their words, and agree in how they set them: the post is the run of regular, full-strength
lines next to the picture, while names are bold, and times and counters are grey or stand apart.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from cutline.pictures.typeset import Box, Pixels, Row, Word, bold_start, compare_rows, measure_rows

_WORKING_SIDE = 480
_SAME_COLOUR = 7
_LEAST_GROUND = 0.1
"""The share of a screenshot that is its app's background."""
_LEAST_PICTURE = 0.03
_NAME_WORDS = 4
_NEXT_LINE = 1.75
_NEXT_PARAGRAPH = 3.1
"""From baseline to baseline, in ems."""


@dataclass(frozen=True)
class Layout:
    picture: Box | None
    paragraphs: list[list[Box]]
    """The lines of the post's own words."""
    around: list[Box]
    """The app's lines in the post's column, the nearest first."""


@dataclass
class _Block:
    """Lines that are set as one text."""

    rows: list[Row] = field(default_factory=list)
    paragraphs: list[list[Box]] = field(default_factory=list)
    closed: bool = False

    @property
    def box(self) -> Box:
        return _around(box for paragraph in self.paragraphs for box in paragraph)


def may_be_screen(pixels: Pixels, lines: Iterable[Box]) -> bool:
    """Whether several lines lie on flat colours that fill much of the picture. It is quick."""
    rows = measure_rows(pixels, lines)
    return len(rows) >= 2 and float(_painted(_reduced(pixels), rows).mean()) >= _LEAST_GROUND


def find_layout(pixels: Pixels, lines: Iterable[Box]) -> Layout | None:
    """Return the parts of a post, or None if no app surrounds the words, as in a meme."""
    rows = measure_rows(pixels, lines)
    picture = _find_picture(pixels, rows) if rows else None
    rows = compare_rows([row for row in rows if not (picture and _inside(row.box, picture))])
    if picture and rows and not any(_in_column(row.box, picture) for row in rows):
        return _side_by_side(pixels, picture, rows)
    blocks = [block for block in _blocks(rows) if not picture or _belongs_to(block.box, picture, rows)]
    body = max(blocks, key=lambda block: _prominence(block, picture), default=_Block())
    if picture:
        body = _with_other_side(body, blocks, picture)
    others = [row for row in rows if row not in body.rows]
    set_apart = [row for row in others if _has_grey(row)]
    if len(others) < (1 if set_apart and picture else 3) or not (picture or (set_apart and body.rows)):
        return None
    post = _around(filter(None, [picture, body.box if body.rows else None]))
    around = sorted(
        (row.box for row in others if _in_column(row.box, post)), key=lambda b: _distance(b, post)
    )
    return Layout(picture, body.paragraphs, around)


def _side_by_side(pixels: Pixels, picture: Box, rows: Sequence[Row]) -> Layout | None:
    """Read a lightbox. The post heads a column beside the picture, under a name and one grey line."""
    if len(rows) < 3 or not any(_has_grey(row) or bold_start(row.words, row.em) for row in rows):
        return None
    named = len(rows[0].words) <= _NAME_WORDS
    body = next(iter(_blocks(rows[named:])), _Block())
    if body.rows and sum(map(_has_grey, rows[: rows.index(body.rows[0])])) > 1:
        body = _Block()  # The counters have come, so this is a reply.
    around = [row.box for row in rows if row not in body.rows]
    return Layout(_without_mat(pixels, picture), body.paragraphs, around)


def _without_mat(pixels: Pixels, box: Box) -> Box:
    """Take off the one shade on which a lightbox lays its picture."""
    left, top, right, bottom = box
    inset = round(2 * max(pixels.shape) / _WORKING_SIDE)
    inner = pixels[top + inset : bottom - inset, left + inset : right - inset].astype(np.int16)
    other = np.abs(inner - inner[0, 0]).max(axis=2) > _SAME_COLOUR
    columns, lines = (np.flatnonzero(other.mean(axis=axis) > 0.05).tolist() for axis in (0, 1))
    if not columns or not lines:
        return box
    x, y = left + inset, top + inset
    return x + columns[0], y + lines[0], x + columns[-1] + 1, y + lines[-1] + 1


def _belongs_to(words: Box, picture: Box, rows: Sequence[Row]) -> bool:
    """Whether no grey line parts them: counters and times end a post, and a reply comes after those."""
    gap = picture[0], min(words[3], picture[3]), picture[2], max(words[1], picture[1])
    return _in_column(words, picture) and not any(_inside(row.box, gap) and _has_grey(row) for row in rows)


def _has_grey(row: Row) -> bool:
    return any(word.muted and word.width > 0.8 * row.em for word in row.words)


def _with_other_side(body: _Block, blocks: Sequence[_Block], picture: Box) -> _Block:
    """Join the words above and below a picture, where both touch it and are set alike."""
    own = [
        block
        for block in blocks
        for first in block.rows[:1]
        if block is body
        or (
            len(first.words) > _NAME_WORDS
            and _alike(first, body.rows[0])
            and _distance(block.box, picture) < first.em
        )
    ]
    return _Block(
        [row for block in own for row in block.rows], [each for block in own for each in block.paragraphs]
    )


def _blocks(rows: Sequence[Row]) -> list[_Block]:
    blocks: list[_Block] = []
    for row in rows:
        above = [block for block in blocks if not block.closed and _in_column(row.box, block.box)]
        words = _own_words(row)
        name = bold_start(words, row.em)
        block = next((b for b in reversed(above) if words and not name and _follows(b.rows[-1], row)), None)
        next_line = block and row.baseline - block.rows[-1].baseline < _NEXT_LINE * block.rows[-1].em
        if _is_name(row, words) and not name and not (next_line and above[-1].rows[-1].bold):
            words, block = (), None
        for other in above:
            other.closed = other is not block
        if not words:
            continue
        if block is None:
            blocks.append(block := _Block())
        if not next_line:
            block.paragraphs.append([])
        margin = round(0.15 * row.em)
        left = words[name].left - margin if name else row.box[0]
        right = row.box[2] if len(words) == len(row.words) else words[-1].right + margin
        block.rows.append(row)
        block.paragraphs[-1].append((left, row.box[1], right, row.box[3]))
        block.closed = row.box[2] - right > 2 * row.em
    return blocks


def _is_name(row: Row, words: Sequence[Word]) -> bool:
    return row.bold and len(words) <= _NAME_WORDS and sum(word.width for word in words) < 11 * row.em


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
    aligned = (
        min(abs(above.words[0].left - row.words[0].left), abs(above.box[2] - row.box[2])) < 0.6 * above.em
    )
    return aligned and _alike(above, row) and row.baseline - above.baseline < _NEXT_PARAGRAPH * above.em


def _alike(one: Row, other: Row) -> bool:
    return bool(
        1 / 1.45 < one.em / other.em < 1.45 and np.abs(np.subtract(one.ground, other.ground)).max() < 12
    )


def _prominence(block: _Block, picture: Box | None) -> float:
    em = float(np.median([row.em for row in block.rows]))
    area = em * sum(box[2] - box[0] for paragraph in block.paragraphs for box in paragraph)
    return area / (1 + (_distance(block.box, picture) / (4 * em)) ** 2) if picture else area


def _find_picture(pixels: Pixels, rows: Sequence[Row]) -> Box | None:
    small = _reduced(pixels)
    app, scale = _painted(small, rows), pixels.shape[1] / small.shape[1]
    patch = _largest_patch(small, app, rows, scale)
    if patch and any(_inside(row.box, patch) for row in rows):
        # It may be a chat's wallpaper, which runs smoothly from the screen's sides and around the post.
        _, areas = cv2.connectedComponents((_detail(small) <= 8).astype(np.uint8), connectivity=4)
        around = np.intersect1d(areas[:, 0], areas[:, -1])
        inner = _largest_patch(small, app | np.isin(areas, around[around > 0]), rows, scale)
        return inner if inner and inner[2] - inner[0] < 0.97 * (patch[2] - patch[0]) else patch
    return patch


def _largest_patch(small: Pixels, app: NDArray[np.bool_], rows: Sequence[Row], scale: float) -> Box | None:
    """Return the solid patch with the most detail that is not the app's."""
    solid = cv2.morphologyEx((~app).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    for row in rows:
        left, top, right, bottom = (round(side / scale) for side in row.box)
        solid[top:bottom, left:right] = 0
    count, patches = cv2.connectedComponents(cv2.dilate(solid, np.ones((3, 3), np.uint8)))
    sizes = np.bincount(np.asarray(patches, np.int32)[(solid > 0) & (_detail(small) > 4)], minlength=count)
    x, y, width, height = cv2.boundingRect(solid * (patches == sizes.argmax()).astype(np.uint8))
    if width * height < _LEAST_PICTURE * solid.size or min(width, height) < 0.1 * min(solid.shape):
        return None
    return round(x * scale), round(y * scale), round((x + width) * scale), round((y + height) * scale)


def _reduced(pixels: Pixels) -> Pixels:
    scale = min(1, _WORKING_SIDE / max(pixels.shape[:2]))
    return np.asarray(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)


def _detail(small: Pixels) -> Pixels:
    """How much each pixel's neighbours differ."""
    return np.asarray(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2))


def _painted(small: Pixels, rows: Sequence[Row]) -> NDArray[np.bool_]:
    """Mark the flat stretches of the colours that text is set on."""
    flat = _detail(small) <= 2
    app = np.zeros(small.shape[:2], bool)
    for ground in {row.ground for row in rows}:
        near = np.abs(small - np.array(ground, np.int16)).max(axis=2) <= _SAME_COLOUR
        if (near & flat).mean() > 0.02:
            app |= near
    return app


def _around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _inside(box: Box, outer: Box) -> bool:
    return outer[0] < (box[0] + box[2]) / 2 < outer[2] and outer[1] < (box[1] + box[3]) / 2 < outer[3]


def _in_column(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2]


def _distance(one: Box, other: Box) -> int:
    return max(0, one[1] - other[3], other[1] - one[3])
