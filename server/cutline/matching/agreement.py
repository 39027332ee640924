"""Compares two aligned pictures, cell by cell.

A copy agrees wherever it has not been lettered or covered. Another frame of the same event has places where
both show a photo and differ, and two screenshots that share a frame agree only on lettering and flat colour.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike

from cutline.matching.alignment import Warp, is_slanted, mapped, overlap
from cutline.matching.cells import CELL, LETTERING, Cells, cell_means
from cutline.matching.pasting import is_pasted, replaced_block
from cutline.matching.sketch import Box, Mask, Sketch, scaled

_AREA = 400 * 300
_MIN_SIDE = 3 * CELL
_MOIRE = 6


@dataclass(frozen=True)
class Tally:
    """Counts of the cells with any detail in them."""

    photo: int = 0
    """Agree, and look like a photograph."""
    graphic: int = 0
    """Agree, and look like lettering or drawing."""
    covered: int = 0
    """Differ, within the photograph, because one picture has lettering or flat colour over it."""
    changed: int = 0
    """Differ, within the photograph, for no such reason."""
    lettered: int = 0
    """How many more cells one covers than the other. What moves between two frames does so in both."""
    rewritten: int = 0
    """Differ, anywhere, and both hold detail."""
    added: int = 0
    """Differ, anywhere, and one is blank."""
    extent: float = 0.0
    """The agreeing cells' share of all detail, in whichever picture that is greater."""
    inner: float | None = None
    """Their share of the detail in the photo inside a frame, again the greater."""
    replaced: bool = False
    """Whether a large block holds one photograph in the first picture and another in the second."""
    pasted: bool = False
    """Whether that block was pasted into a photograph that is otherwise the same."""

    @property
    def same(self) -> bool:
        agreeing = self.photo + self.graphic
        if agreeing < 6 or (self.inner is not None and self.inner < 0.2):
            return False
        if self.replaced:
            # What is left must be a photograph, and not the frame of a screenshot or a broadcast.
            return self.pasted and self.photo >= max(150, self.graphic) and self.extent >= 0.55
        # Two screenshots of one photo may be mostly frame, and their frames need not agree.
        if self.extent < 0.15 and not (self.photo >= 25 and (self.inner or 0) >= 0.35):
            return False
        if self.photo >= max(8, 0.2 * agreeing) or (self.photo >= 25 and (self.inner or 0) >= 0.8):
            excused = 0.07 * self.photo + 0.03 * self.graphic + 0.3 * self.lettered
            return self.changed <= excused and self.covered <= 1.5 * self.photo + 0.5 * self.graphic
        return self.rewritten <= 0.03 * agreeing and self.added <= 0.35 * agreeing

    @property
    def close(self) -> bool:
        """Whether a better alignment might make it the same."""
        return self.photo >= max(20, self.changed) and not self.replaced


def refined(a: Sketch, b: Sketch, warp: Warp, *, slanted: bool) -> Warp:
    """Nudge the alignment to where the pixels agree best. A few keypoints leave it a pixel or two out."""
    if (aligned := _aligned(a, b, warp)) is None:
        return warp
    first, second = aligned
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12 if slanted else 6, 1e-4)
    rows, motion = (3, cv2.MOTION_HOMOGRAPHY) if slanted else (2, cv2.MOTION_AFFINE)
    nudge = np.eye(3, dtype=np.float32)
    try:
        _, nudge[:rows] = cv2.findTransformECC(first.grey, second.grey, nudge[:rows].copy(), motion, stop)
    except cv2.error:
        return warp
    return np.asarray(second.where @ nudge @ np.linalg.inv(first.where), np.float64)


def tally(a: Sketch, b: Sketch, warp: Warp) -> Tally:
    if (aligned := _aligned(a, b, warp)) is None:
        return Tally()
    first, second = aligned
    ours, theirs = Cells(first.grey), Cells(second.grey)
    # The constant lets faint detail, which recompression wipes out, count neither way.
    likeness = (cell_means(ours.detail * theirs.detail) + 1) / (ours.contrast * theirs.contrast + 1)
    weakest, strongest = np.sort([ours.contrast, theirs.contrast], axis=0)
    detailed = first.inside & second.inside & (strongest > 1.5)
    agree = detailed & (likeness > 0.75) & (weakest > 0.25 * strongest) & (weakest > 1)
    # A screen's moiré and a page's dots put faint detail where the photo has none.
    faint = _MOIRE if is_slanted(warp) else 3
    differ = (
        detailed
        & (strongest > np.where(weakest > 3, 3, faint))
        & ((likeness < 0.55) | (weakest < 0.2 * strongest))
    )
    if not agree.any():
        return Tally()
    graphic = ours.graphic | theirs.graphic | (first.paper & second.paper) | (weakest > LETTERING)
    # A stark photograph looks like a drawing cell by cell, but its shapes are thicker than lettering.
    stark = agree & graphic & first.solid & second.solid
    photo = int((agree & ~graphic).sum() + stark.sum() // 2)
    photograph = _photograph(agree & ~graphic | stark)
    within = differ & photograph & ~(ours.graphic & theirs.graphic)
    by_us, by_them = within & ours.covers(theirs), within & theirs.covers(ours)
    detail = min(int((Cells(layer.whole).contrast > 1.5).sum()) for layer in aligned)
    framed = [cells for layer in aligned if (cells := detailed & layer.framed).sum() >= 6]
    changed, greys = within & ~by_us & ~by_them, (first.grey, second.grey)
    block = replaced_block(*greys, photograph & first.inside & second.inside & ~agree)
    pasted = block is not None and _is_alone(block, photograph, agree, changed) and is_pasted(*greys, block)
    return Tally(
        photo=photo,
        graphic=int(agree.sum()) - photo,
        covered=int((by_us | by_them).sum()),
        changed=int(changed.sum()),
        lettered=abs(int(by_us.sum()) - int(by_them.sum())),
        rewritten=int((differ & (weakest > 3)).sum()),
        added=int((differ & (weakest <= 3)).sum()),
        extent=int(agree.sum()) / max(1, detail),
        inner=max((float(agree[cells].mean()) for cells in framed), default=None),
        replaced=block is not None,
        pasted=pasted,
    )


def _photograph(agree: Mask) -> Mask:
    """Find the rectangle around the agreeing cells, since a cropped copy may be set among other things.

    A mere strip, such as a broadcaster's banner, is not taken for the photograph.
    """
    rows, columns = (np.flatnonzero(sums >= 0.1 * sums.max()) for sums in (agree.sum(1), agree.sum(0)))
    block = np.zeros_like(agree)
    block[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] = True
    height, width = rows[-1] - rows[0] + 1, columns[-1] - columns[0] + 1
    return block if max(height, width) <= 3 * min(height, width) else np.ones_like(agree)


def _is_alone(block: Mask, photograph: Mask, agree: Mask, changed: Mask) -> bool:
    """Whether the block is all that differs, and no panel of a collage, which runs from edge to edge."""
    spans = any(block.any(axis).sum() > 0.85 * photograph.any(axis).sum() for axis in (0, 1))
    around = cv2.dilate(block.astype(np.uint8), np.ones((7, 7), np.uint8)) > 0
    return bool(not spans and (changed & ~around).sum() <= 0.02 * agree.sum())


@dataclass(frozen=True)
class _Layer:
    """One picture, laid on the part that both hold."""

    where: MatLike
    """From this layer's pixels to the sketch's."""
    grey: MatLike
    whole: MatLike
    """All of the picture at the same scale."""
    inside: Mask
    framed: Mask
    """The cells well inside its inner photo."""
    paper: Mask
    solid: Mask


def _aligned(a: Sketch, b: Sketch, warp: Warp) -> tuple[_Layer, _Layer] | None:
    """Scale both to one size, no finer than either's. None if they share too little."""
    start, span, zoom = overlap(a.grey, b.grey, warp)
    if span.min() <= 0:
        return None
    scale = min(1, zoom, (_AREA / span.prod()) ** 0.5)
    width, height = (int(side * scale) for side in span)
    if min(width, height) < _MIN_SIDE:
        return None
    to_a = np.array([[1 / scale, 0, start[0]], [0, 1 / scale, start[1]], [0, 0, 1]])
    return _layer(a, scale, to_a, (width, height)), _layer(b, scale / zoom, warp @ to_a, (width, height))


def _layer(sketch: Sketch, scale: float, where: Warp, size: tuple[int, int]) -> _Layer:
    small = scaled(sketch.grey, scale)
    down, across = np.divide(small.shape, sketch.grey.shape)
    to_small = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]]) @ where
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    grey = cv2.warpPerspective(small, to_small, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    centres = (np.mgrid[: size[1] // CELL, : size[0] // CELL] + 0.5) * CELL
    x, y = np.moveaxis(mapped(where, np.dstack([centres[1], centres[0]])), 2, 0)

    def within(box: Box, margin: float) -> Mask:
        left, top, width, height = box
        across, down = np.abs(x - left - width / 2), np.abs(y - top - height / 2)
        return np.asarray((across < width / 2 - margin) & (down < height / 2 - margin))

    whole, *inner = sketch.boxes
    framed = within(inner[0], 0.7 * CELL / scale) if inner else np.zeros(x.shape, bool)
    rows, columns = sketch.paper.shape
    at = (y // 4).astype(int).clip(0, rows - 1), (x // 4).astype(int).clip(0, columns - 1)
    return _Layer(where, grey, small, within(whole, 0), framed, sketch.paper[at] & ~framed, sketch.solid[at])
