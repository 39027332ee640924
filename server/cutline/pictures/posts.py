"""Tells a post's words and picture from the app around them.

Apps differ in their words, and agree in their order: an author, the words and the picture either way round,
then counters, then replies that each have an author. So the post's words are the nearest text to the picture
that no author, counter or edge of a card parts from it. No rule here knows one app or one language.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
import regex

from cutline.pictures.blocks import NAME_WORDS, Block, Line, alike, find_blocks, has_grey, is_name
from cutline.pictures.boxes import Box, around, distance, gap, in_column, inside, is_above
from cutline.pictures.screens import find_picture, has_edge, without_mat
from cutline.pictures.typeset import Pixels, Row, bold_start, compare_rows, measure_rows, missed_lines

Reader = Callable[[Sequence[Box]], Sequence[str]]
"""Returns the text in each box, which is empty where it cannot be read."""

MOST_LINES = 48
_COUNT = regex.compile(r"(?<![\d:./@_-]|\p{L}{2})\d[\d.,]*(?![\d:/-])")
_USER = regex.compile(r"([a-z][a-z\d._]{2,}[a-z\d_])(?:\W+\w+){0,2}\W*")
_TIME = regex.compile(r"\d:\d\d|(?<!\d)(?:19|20)\d\d(?!\d)|\d([./])\d\d?\1\d\d")


@dataclass(frozen=True)
class Layout:
    picture: Box | None
    paragraphs: list[str]
    """The post's own words."""
    labels: list[str]
    """The app's lines that may date this post and no other, the nearest first."""
    unread: bool


def read_layout(pixels: Pixels, lines: Iterable[Box], read: Reader) -> Layout | None:
    """Return the parts of a post, or None if no app surrounds the words, as in a meme."""
    rows = measure_rows(pixels, lines)
    picture = find_picture(pixels, rows) if rows else None
    rows = [row for row in rows if not (picture and inside(row.box, picture))]
    beside = bool(picture and _side_panel(picture, rows))
    if not rows or not _has_app(compare_rows(rows), picture, beside):
        return None
    if missed := missed_lines(pixels, rows, picture):
        rows = measure_rows(pixels, [*(row.box for row in rows), *missed])
    if picture and (panel := _side_panel(picture, rows)):
        column = _Column(pixels, compare_rows(panel), panel[0].box, read)
        return column.layout(without_mat(pixels, picture), column.at_head())
    rows = compare_rows(rows)
    largest = _most_prominent(find_blocks(rows), picture)
    if not (anchor := picture or (largest and largest.box)):
        return None
    column = _Column(pixels, [row for row in rows if in_column(row.box, anchor)], anchor, read)
    if picture:
        return column.layout(picture, column.next_to(picture))
    return column.layout(None, [block for block in column.blocks if inside(block.box, anchor)])


def _has_app(rows: Sequence[Row], picture: Box | None, beside: bool) -> bool:
    """Whether there is more than a meme has: grey labels, or several lines apart from its text."""
    if beside:
        return len(rows) >= 3 and any(has_grey(row) or bold_start(row.words, row.em) for row in rows)
    blocks = find_blocks(rows)
    largest = _most_prominent(blocks, picture)
    texts = [
        block
        for block in blocks
        if block is largest or (picture and not block.is_short and distance(block.box, picture) < block.em)
    ]
    others = [row for row in rows if not any(row in block.rows for block in texts)]
    grey = any(map(has_grey, others))
    return len(others) >= (1 if grey and picture else 3) and bool(picture or (grey and texts))


def _most_prominent(blocks: Sequence[Block], picture: Box | None) -> Block | None:
    def prominence(block: Block) -> float:
        area = block.em * sum(line.box[2] - line.box[0] for line in block.lines)
        return area / (1 + (distance(block.box, picture) / (4 * block.em)) ** 2) if picture else area

    return max(blocks, key=prominence, default=None)


def _side_panel(picture: Box, rows: Sequence[Row]) -> list[Row]:
    """Return the rows beside a lightbox's picture. Its own column has little but icons and counters."""
    if sum(row.box[2] - row.box[0] > 5 * row.em for row in rows if in_column(row.box, picture)) > 1:
        return []
    left, right = [r for r in rows if r.box[2] <= picture[0]], [r for r in rows if r.box[0] >= picture[2]]
    panel = max(right, left, key=len)
    return panel if 2 * len(panel) > len(rows) else []


class _Column:
    """The rows that are stacked with a post, and what they say."""

    def __init__(self, pixels: Pixels, rows: Sequence[Row], anchor: Box, read: Reader) -> None:
        self._pixels, self._rows = pixels, rows
        blocks = find_blocks(rows)
        near = sorted(rows, key=lambda row: distance(row.box, anchor))[:MOST_LINES]
        own = [line.box for block in blocks for line in block.lines if line.row in near]
        boxes = list(dict.fromkeys([*own, *(row.box for row in near)]))
        self._texts = dict(zip(boxes, read(boxes), strict=True))
        self.blocks = [part for block in blocks for part in self._without_labels(block)]

    def next_to(self, picture: Box) -> list[Block]:
        """Return the post's words above and below its picture."""
        upper = [block for block in reversed(self.blocks) if is_above(block.box, picture)]
        lower = [block for block in self.blocks if block not in upper]
        signed = [block for block in lower[:3] if self._is_signed(block, picture)]
        above, below = ([b for b in side if self._touches(b, picture)][:1] for side in (upper, lower))
        if signed and not (above and not above[0].is_short):
            return signed[:1]
        both = [block for block in above + below if not block.is_short]
        if len(both) == 2:
            tight = all(distance(block.box, picture) < block.em for block in both)
            return both if tight and alike(above[0].rows[0], below[0].rows[0]) else above
        headlines = [block for block in (*upper, *lower) if self._is_headline(block, picture)]
        if headlines and not (above and both == above and headlines[0].em < 1.25 * above[0].em):
            return headlines[:1]
        return both or below or above or [b for b in lower[:1] if self._follows_counters(b, picture)]

    def at_head(self) -> list[Block]:
        """Return the first text under an author in a side panel, unless the counters come before it."""
        for block in self.blocks:
            before = [row for row in self._rows if row.baseline < block.box[1]]
            names = list(filter(self._is_name, before))
            later = [row for row in before if names and distance(names[0].box, row.box) > 0.5 * row.em]
            loose = [r for r in later if not any(distance(name.box, r.box) < 0.5 * r.em for name in names)]
            if any(self._is_count(row) and is_above(names[0].box, row.box) for row in loose):
                break
            under_author = names and distance(names[-1].box, block.box) < 3.5 * block.em
            if not block.is_short or block.lines[0].after_name or (under_author and self._is_plain(block)):
                return [block]
        return []

    def layout(self, picture: Box | None, body: Sequence[Block]) -> Layout:
        lines = [line for block in body for line in block.lines]
        paragraphs: list[str] = []
        for line in lines:
            text = self._texts.get(line.box, "")
            if not paragraphs and not line.after_name:
                text = " ".join(text.split()[self._author_in(line.row, line.row.box) :])
            if line.opens_paragraph or not paragraphs:
                paragraphs.append("")
            paragraphs[-1] = f"{paragraphs[-1]} {text}".strip()
        unread = not all(self._texts.get(line.box) for line in lines)
        return Layout(picture, paragraphs, self._labels(picture, body), unread)

    def _labels(self, picture: Box | None, body: Sequence[Block]) -> list[str]:
        """Return the app's lines from the post outwards, without those of a reply or another post."""
        own = picture and any(in_column(row.box, picture) for row in self._rows)
        parts = [*(block.box for block in body), *([picture] if picture and own else [])]
        names = [row for row in self._rows if self._is_name(row) and not self._is_tag(row)]
        if not (parts := parts or [row.box for row in names[:1]]):
            return []
        post, texts = around(parts), [block for block in self.blocks if not block.is_short]
        others = [block for block in texts if block not in body]
        labels = []
        for row in sorted(self._rows, key=lambda row: distance(row.box, post)):
            if any(row in block.rows for block in (*texts, *body)):
                continue
            strip = gap(row.box, post)
            past_text = any(inside(block.box, strip) for block in others)
            past_name = any(inside(name.box, strip) for name in names)
            if inside(row.box, post):
                ours = True
            elif is_above(row.box, post):
                ours = not (past_text or past_name) or self._is_divider(row, post)
            else:
                signed = past_name or any(distance(name.box, row.box) == 0 for name in names)
                flush = row.box[0] < post[0] + 1.5 * row.em
                ours = not signed and (flush or not (past_text or self._is_divider(row, post)))
                ours |= not body and self._is_credit(row, post)
            if ours:
                labels.append(self._text(row))
        return labels

    def _without_labels(self, block: Block) -> list[Block]:
        """Split a block at rules, and at the counters, links and signatures that are set like its words."""
        parts = [Block()]
        for line in block.lines:
            figures = line.opens_paragraph and _is_figures(self._text(line.row))
            ruled = line.opens_paragraph and parts[-1].lines and self._is_parted(parts[-1].box, line.box)
            if figures or ruled or self._is_link(line) or self._author_in(line.row, line.row.box):
                parts.append(Block())
            if not (figures or self._is_link(line)):
                parts[-1].lines.append(line)
        return [part for part in parts if part.lines and not (part.is_short and self._is_icon(part.rows[0]))]

    def _touches(self, block: Block, picture: Box) -> bool:
        """Whether nothing but a label or two, such as an offer to translate, lies between."""
        between = self._between(block, picture)
        if len(between) > 2 or self._is_parted(block.box, picture) or any(map(self._ends_words, between)):
            return False
        if distance(block.box, picture) > (3 + 2 * len(between)) * block.em:
            return False
        if not is_above(block.box, picture) and (block.lines[0].after_name or any(map(has_grey, between))):
            return False
        # An author's name and place are set in from the edge, beside a portrait.
        return not block.is_short or (self._is_plain(block) and block.box[0] - picture[0] < 2 * block.em)

    def _is_headline(self, block: Block, picture: Box) -> bool:
        """Whether it is bold or large, so that a byline and a summary may part it from the picture."""
        rest = [row.em for row in self._rows if row not in block.rows and not self._is_count(row)]
        bold = 2 * sum(row.bold for row in block.rows) > len(block.rows)
        large = bool(rest) and block.em > 1.25 * float(np.median(rest))
        between = self._between(block, picture)
        counted = any(self._is_count(row) and not self._is_prose(row) for row in between)
        parted = self._is_parted(block.box, picture) and not (bold and large)
        if is_above(block.box, picture):
            near = len(between) <= 10 and not counted
        else:
            near = len(between) <= 5 and (large or not counted) and not any(map(self._is_prose, between))
        return not block.is_short and (bold or large) and near and not parted

    def _is_signed(self, block: Block, picture: Box) -> bool:
        """Whether it opens with the name above the picture, or with any name where that is cropped off."""
        if self._author_in(block.rows[0], picture):
            return True
        cropped = not any(is_above(row.box, picture) for row in self._rows)
        return cropped and block.lines[0].after_name and not block.is_short

    def _follows_counters(self, block: Block, picture: Box) -> bool:
        """Whether only counters lie between, and no author, whom a reply would have."""
        between = self._between(block, picture)
        counters = all(self._is_count(row) or len(self._text(row)) < 3 for row in between)
        flush = abs(block.box[0] - picture[0]) < 2 * block.em and not self._is_parted(block.box, picture)
        liked = len(block.rows) == 1 and self._is_count(block.rows[0])
        return counters and flush and not (block.is_short or block.lines[0].after_name or liked)

    def _author_in(self, row: Row, below: Box) -> int:
        """Count the opening words that repeat a user name from further up. Reading may split one in two."""
        words = self._text(row).split()
        names = [
            found[1]
            for other in self._rows
            if other.baseline < below[1] and (found := _USER.fullmatch(self._text(other)))
            if not found[1].isalpha()
            or (other.bold and sum(not (w.muted or w.coloured) for w in other.words) == 1)
        ]
        likeness, count = max(
            (
                (SequenceMatcher(None, "".join(words[:count]), name).ratio(), count)
                for name in names
                for count in range(1, min(3, len(words)))
            ),
            default=(0, 0),
        )
        return count if likeness > 0.7 else 0

    def _between(self, block: Block, picture: Box) -> list[Row]:
        strip = gap(block.box, picture)
        return [row for row in self._rows if inside(row.box, strip) and row not in block.rows]

    def _is_parted(self, one: Box, other: Box) -> bool:
        return has_edge(self._pixels, one, other, [row.box for row in self._rows])

    def _ends_words(self, row: Row) -> bool:
        author = self._is_name(row) and not self._is_tag(row)
        return author or self._is_prose(row) or bool(regex.search(r"[\d@]", self._text(row)))

    def _is_name(self, row: Row) -> bool:
        """Whether a few strong words are bold, or have a grey handle or time after or right under them."""
        strong = [word for word in row.words if not word.muted]
        if row.words[0].muted or not regex.match(r"\W*\p{L}{2}", self._text(row)) or self._is_prose(row):
            return False
        under = (o for o in self._rows if 0.5 < (o.baseline - row.baseline) / row.em < 1.6)
        grey = has_grey(row) or any(o.words[0].muted and abs(o.box[0] - row.box[0]) < row.em for o in under)
        return is_name(row, strong) or (grey and len(strong) <= NAME_WORDS)

    def _is_icon(self, row: Row) -> bool:
        return row.box[2] - row.box[0] < 2.5 * row.em and not regex.search(r"\p{L}{2}", self._text(row))

    def _is_tag(self, row: Row) -> bool:
        """Whether it lies on a colour that no other row has, as a topic or a button does."""
        return sum(np.abs(np.subtract(row.ground, other.ground)).max() < 12 for other in self._rows) == 1

    def _is_count(self, row: Row) -> bool:
        text = self._text(row)
        return bool(_COUNT.search(text)) and not _TIME.search(text)

    def _is_prose(self, row: Row) -> bool:
        return any(row in block.rows and not block.is_short for block in self.blocks)

    def _is_plain(self, block: Block) -> bool:
        named = block.rows[0].bold or (self._is_name(block.rows[0]) and len(block.rows[0].words) < 3)
        return not named and bool(regex.search(r"\p{L}{3}", self._text(block.rows[0])))

    def _is_link(self, line: Line) -> bool:
        coloured = sum(word.width for word in line.row.words if word.coloured)
        mostly = coloured > 0.8 * sum(word.width for word in line.row.words)
        return mostly and len(line.row.words) <= 6 and "#" not in self._text(line.row)

    def _is_credit(self, row: Row, picture: Box) -> bool:
        """Whether an author comes first under a picture, and is no reply's.

        One who heads a text is, unless the counters run down the side, as they do in a short video.
        """
        between = [other for other in self._rows if inside(other.box, gap(row.box, picture))]
        first = not any(in_column(other.box, row.box) for other in between)
        heads = any(self._is_prose(o) and distance(o.box, row.box) < row.em for o in self._rows)
        counts = [other.box for other in between if self._is_count(other)]
        railed = any(in_column(*pair) for pair in pairwise(counts))
        return (
            first and self._is_name(row) and (railed or not heads) and not self._is_parted(row.box, picture)
        )

    def _is_divider(self, row: Row, post: Box) -> bool:
        """Whether it is centred between a chat's messages, as is the day of those that follow it."""
        middles = self._pixels.shape[1], post[0] + post[2]
        centred = any(abs(row.box[0] + row.box[2] - middle) < 4 * row.em for middle in middles)
        return centred and row.box[0] > post[0] + 2 * row.em

    def _text(self, row: Row) -> str:
        return self._texts.get(row.box, "")


def _is_figures(text: str) -> bool:
    """Whether a line is counters or a time, with icons that were read as letters."""
    return len(regex.findall(r"\d", text)) > len("".join(regex.findall(r"\p{L}{2,}", text)))
