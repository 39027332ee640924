"""Measures how lines of print on a flat ground are set: their size, and each word's shade and weight."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from cutline.pictures.boxes import Box

Pixels = NDArray[np.uint8]

_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)
_FLAT = 12
_COLOURED = 70
_MUTED = 0.78
_BOLD = 1.27


@dataclass(frozen=True)
class Word:
    left: int
    right: int
    contrast: float
    stroke: float
    """The thickness of its strokes, in pixels."""
    coloured: bool
    muted: bool = False
    """Whether it is grey beside the screen's main text, as times, handles and counters are."""

    @property
    def width(self) -> int:
        return self.right - self.left


@dataclass(frozen=True)
class Row:
    box: Box
    ground: tuple[int, ...]
    baseline: int
    em: float
    """The size of the type, in pixels."""
    small: int
    """The height of the small letters."""
    words: tuple[Word, ...]
    bold: bool = False


def measure_rows(pixels: Pixels, boxes: Iterable[Box]) -> list[Row]:
    """Measure the lines that lie on a flat ground, from top to bottom. Pieces of one line are joined."""
    joined: list[Box] = []
    for box in sorted(boxes):
        before = next((n for n, other in enumerate(joined) if _continues(pixels, other, box)), None)
        if before is None:
            joined.append(box)
        else:
            left, top, right, bottom = joined[before]
            joined[before] = left, min(top, box[1]), max(right, box[2]), max(bottom, box[3])
    return sorted(filter(None, (_measure(pixels, box) for box in joined)), key=lambda row: row.baseline)


def missed_lines(pixels: Pixels, rows: Sequence[Row], picture: Box | None) -> list[Box]:
    """Find by their ink the lines that the detector passed over, as it does with faint or crowded ones."""
    em = float(np.median([row.em for row in rows]))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    ink = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 2 * _FLAT).astype(np.uint8)
    _, shapes, sizes, _ = cv2.connectedComponentsWithStats(ink)
    too_large = (sizes[:, 3] > 1.5 * em) | (sizes[:, 2] > 12 * em)  # Portraits, frames and rules.
    ink[too_large[np.asarray(shapes, np.int32)]] = 0
    for left, top, right, bottom in filter(None, [picture, *(row.box for row in rows)]):
        ink[top:bottom, max(0, left) : right] = 0
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, round(0.7 * em) | 1), np.uint8))
    margin = round(0.2 * em)
    return [
        (max(0, x - margin), max(0, y - margin), x + width + margin, y + height + margin)
        for x, y, width, height, area in cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
        if width > 3 * em and 0.45 * em < height < 1.5 * em and area > 0.4 * width * height
    ]


def compare_rows(rows: Sequence[Row]) -> list[Row]:
    """Mark what is muted and what is bold, beside the rest of these rows."""
    plain = [word for row in rows for word in row.words if not word.coloured]
    full = _quantile([word.contrast for word in plain], [word.width for word in plain], 0.8)
    rows = [
        replace(
            row,
            words=tuple(replace(w, muted=not w.coloured and w.contrast < _MUTED * full) for w in row.words),
        )
        for row in rows
    ]
    weights = [
        _stroke([word for word in row.words if not word.muted] or row.words) / row.small for row in rows
    ]
    regular = _quantile(weights, [row.box[2] - row.box[0] for row in rows], 0.35)
    return [replace(row, bold=weight > _BOLD * regular) for row, weight in zip(rows, weights, strict=True)]


def bold_start(words: Sequence[Word], em: float) -> int:
    """Count the words of a bold name that opens a line of regular type."""
    for count in range(min(3, len(words) - 1), 0, -1):
        rest = words[count:]
        regular = _stroke(rest)
        # An emoji has strokes of any thickness, and is neither a name nor the text after one.
        worded = min(words[0].width, max(word.width for word in rest)) > 1.5 * em
        if worded and all(word.stroke > _BOLD * regular for word in words[:count]):
            return count
    return 0


def _stroke(words: Sequence[Word]) -> float:
    return _quantile([word.stroke for word in words], [word.width for word in words], 0.5)


def _continues(pixels: Pixels, one: Box, other: Box) -> bool:
    low, high = sorted((one[3] - one[1], other[3] - other[1]))
    level = min(one[3], other[3]) - max(one[1], other[1]) > 0.7 * low
    sized = high < (3 if other[0] < one[2] else 2) * low
    if not (level and sized and other[0] - one[2] < 1.5 * low):
        return False
    gap = pixels[max(one[1], other[1]), one[2] : other[0]]  # The edge of a column may run through it.
    return not gap.size or bool(np.ptp(gap, axis=0).max() < _FLAT)


def _measure(pixels: Pixels, box: Box) -> Row | None:
    crop = pixels[box[1] : box[3], box[0] : box[2]].astype(np.float32)
    if min(crop.shape[:2]) < 6 or crop.shape[0] > min(1.5 * crop.shape[1], 0.12 * max(pixels.shape)):
        return None
    shades = (crop // 8).reshape(-1, 3) @ np.array([1024, 32, 1])
    ground = np.median(crop.reshape(-1, 3)[shades == np.bincount(shades.astype(int)).argmax()], axis=0)
    ink = np.abs((crop - ground) @ _LUMINANCE)
    if np.mean(np.abs(crop - ground).max(axis=2) < _FLAT) < 0.35 or ink.max() < 3 * _FLAT:
        return None
    inked = ink > max(2 * _FLAT, 0.25 * ink.max())
    profile = inked.sum(axis=1)
    # The box may also hold the feet of the line above.
    top, bottom = max(_runs(profile > 0, 1), key=lambda run: int(profile[run[0] : run[1]].sum()))
    core = top + np.flatnonzero(profile[top:bottom] > 0.45 * profile[top:bottom].max())
    small, height = int(core[-1] - core[0] + 1), bottom - top
    em = max(height / 0.97, min(small / 0.53, height / 0.72))
    words = _words(crop[top:bottom], ink[top:bottom], inked[top:bottom].any(axis=0), em, box[0])
    margin = round(0.22 * em)
    snug = box[0], max(box[1], box[1] + top - margin), box[2], min(box[3], box[1] + bottom + margin)
    return Row(snug, tuple(map(int, ground)), box[1] + int(core[-1]), em, small, tuple(words))


def _words(
    colour: NDArray[np.float32],
    ink: NDArray[np.float32],
    inked: NDArray[np.bool_] | np.bool_,
    em: float,
    origin: int,
) -> list[Word]:
    """Split a line at its spaces, and at the narrower gap beside a coloured badge."""
    spans: list[tuple[int, int]] = []
    before = False
    for left, right in _runs(inked, 0.12 * em):
        marked = ink[:, left:right] >= 0.3 * ink[:, left:right].max()
        coloured = bool(np.ptp(np.median(colour[:, left:right][marked], axis=0)) > _COLOURED)
        joined = spans and coloured == before and left - spans[-1][1] <= 0.22 * em
        spans.append((spans.pop()[0] if joined else left, right))
        before = coloured
    return [_word(colour[:, left:right], ink[:, left:right], origin + left) for left, right in spans]


def _word(colour: NDArray[np.float32], ink: NDArray[np.float32], left: int) -> Word:
    contrast = float(np.percentile(ink, 99))
    cover = np.pad((ink / max(1, contrast)).clip(0, 1), 1)
    outline = np.hypot(*np.gradient(cover)).sum()
    chroma = np.ptp(colour[ink >= 0.7 * contrast].mean(axis=0))
    stroke = 2 * cover.sum() / max(1, outline)
    return Word(left, left + ink.shape[1], contrast, float(stroke), bool(chroma > _COLOURED))


def _runs(marked: NDArray[np.bool_] | np.bool_, gap: float) -> list[tuple[int, int]]:
    """Return the start and end of each stretch of marks. Stretches closer than `gap` are one."""
    places = np.flatnonzero(marked)
    return [
        (int(run[0]), int(run[-1]) + 1)
        for run in np.split(places, np.flatnonzero(np.diff(places) > gap + 1) + 1)
    ]


def _quantile(values: Sequence[float], weights: Sequence[float], share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf")) if values else 0.0
