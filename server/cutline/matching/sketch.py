"""Reduces a picture to what matching needs: grey pixels, where the photo lies in them, and hashes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from cutline.matching.fingerprint import Fingerprint
from cutline.pictures import Picture, shared_pixels

Box = tuple[int, int, int, int]
"""Left, top, width and height."""
Mask = NDArray[np.bool_]

_AREA = 640 * 480


@dataclass(frozen=True)
class Sketch:
    grey: MatLike
    boxes: tuple[Box, ...]
    """The whole picture, then the photo inside it if it has a border or is a screenshot."""
    fingerprints: tuple[Fingerprint, ...]
    """One for each box."""
    shades: tuple[int, ...]
    """The greys of its flat background, if it has one."""

    @classmethod
    def of(cls, picture: Picture) -> Self:
        full = np.asarray(shared_pixels(picture).convert("L"))
        grey = scaled(full, min(1, (_AREA / full.size) ** 0.5))
        flat = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) <= 1
        shades = _background_shades(grey, flat)
        inner = _inner_photo(_thick(grey, shades), flat) if shades else []
        boxes = ((0, 0, grey.shape[1], grey.shape[0]), *inner)
        return cls(grey, boxes, tuple(_fingerprint(grey, box) for box in boxes), shades)

    @cached_property
    def paper(self) -> Mask:
        """True at each fourth pixel that lies among flat background, as a screenshot's lettering does."""
        return cv2.blur(_near(self.grey, self.shades, 8), (15, 15))[::4, ::4] > 255 // 4

    @cached_property
    def solid(self) -> Mask:
        """True at each fourth pixel that is in or beside a shape thicker than lettering."""
        return cv2.blur(_thick(self.grey, self.shades), (15, 15))[::4, ::4] > 255 // 3


def cut(grey: MatLike, box: Box) -> MatLike:
    left, top, width, height = box
    return grey[top : top + height, left : left + width]


def scaled(grey: MatLike, scale: float) -> MatLike:
    size = max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale))
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _fingerprint(grey: MatLike, box: Box) -> Fingerprint:
    down, across = grey.shape
    return Fingerprint.of(cut(grey, box), (box[0] / across, box[1] / down, box[2] / across, box[3] / down))


def _background_shades(grey: MatLike, flat: Mask) -> tuple[int, ...]:
    counts = cv2.calcHist([grey], [0], flat.view(np.uint8), [256], [0, 256]).ravel()
    if counts.max() < 0.03 * grey.size:
        return ()
    return tuple(int(shade) for shade in np.flatnonzero(counts >= max(0.02 * grey.size, counts.max() / 8)))


def _thick(grey: MatLike, shades: tuple[int, ...]) -> MatLike:
    """The foreground, without its lettering and rules."""
    return cv2.morphologyEx(~_near(grey, shades, 3), cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))


def _near(grey: MatLike, shades: tuple[int, ...], within: int) -> NDArray[np.uint8]:
    table = np.zeros(256, np.uint8)
    for shade in shades:
        table[max(0, shade - within) : shade + within + 1] = 255
    return np.asarray(cv2.LUT(grey, table), np.uint8)


def _inner_photo(solid: MatLike, flat: Mask) -> list[Box]:
    """Find the solid block of foreground that holds the most detail."""
    mask = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    detail = np.where(flat, 0, mask).astype(bool)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2 or not detail.any():
        return []
    left, top, width, height = map(int, stats[np.bincount(labels[detail]).argmax(), :4])
    worthwhile = 0.03 < width * height / solid.size < 0.9 and min(width, height) >= 48
    return [(left, top, width, height)] if worthwhile else []
