"""Measures a picture's detail in small square cells."""

from __future__ import annotations

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from cutline.matching.sketch import Mask

CELL = 12
LETTERING = 16
"""A contrast that bold lettering has, and few places in a photograph."""


class Cells:
    def __init__(self, grey: MatLike) -> None:
        pixels = grey.astype(np.float32)
        self.detail = cv2.GaussianBlur(pixels, (0, 0), 0.8) - cv2.GaussianBlur(pixels, (0, 0), 2.5)
        self.contrast = np.sqrt(cell_means(self.detail**2))
        level = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) <= 2
        flat = cell_means(level.astype(np.float32))
        # A cell in the thick of a word has no blank of its own, but its neighbours do.
        self.graphic = (flat > 0.25) | ((cv2.blur(flat, (3, 3)) > 0.3) & (self.contrast > LETTERING / 2))

    def covers(self, other: Cells) -> Mask:
        stronger = self.contrast > np.clip(1.5 * other.contrast, LETTERING / 2, LETTERING)
        return np.asarray(self.graphic | stronger)


def cell_means(values: MatLike) -> NDArray[np.float32]:
    rows, columns = max(1, values.shape[0] // CELL), max(1, values.shape[1] // CELL)
    whole = values[: rows * CELL, : columns * CELL]
    return np.asarray(cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA), np.float32)
