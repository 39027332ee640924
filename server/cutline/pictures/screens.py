"""Finds the painted parts of a screenshot: the app's flat ground, its cards' edges, and the picture."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from cutline.pictures.boxes import Box, gap, inside
from cutline.pictures.typeset import Pixels, Row, measure_rows

_WORKING_SIDE = 480
_SAME_COLOUR = 7
_LEAST_GROUND = 0.1
"""The share of a screenshot that is its app's background."""
_LEAST_PICTURE = 0.03


def may_be_screen(pixels: Pixels, lines: Iterable[Box]) -> bool:
    """Whether several lines lie on flat colours that fill much of the picture. It is quick."""
    rows = measure_rows(pixels, lines)
    return len(rows) >= 2 and float(_painted(_reduced(pixels), rows).mean()) >= _LEAST_GROUND


def without_mat(pixels: Pixels, box: Box) -> Box:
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


def has_edge(pixels: Pixels, one: Box, other: Box, lines: Iterable[Box]) -> bool:
    """Whether a rule, or the edge of a card or a bubble, runs across the gap between two boxes."""
    left, top, right, bottom = gap(one, other)
    slack = round(2 * max(pixels.shape) / _WORKING_SIDE)
    top, bottom, inset = top + slack, bottom - slack, (right - left) // 10
    if bottom - top < 3:
        return False
    strip = pixels[top:bottom, left + inset : right - inset].astype(np.int16)
    steps = np.abs(strip[2:] - strip[:-2]).max(axis=2) > _SAME_COLOUR
    for box in lines:
        steps[max(0, box[1] - top - 2) : max(0, box[3] - top)] = False
    return bool((steps.mean(axis=1) > 0.8).any())


def find_picture(pixels: Pixels, rows: Sequence[Row]) -> Box | None:
    small = _reduced(pixels)
    app, scale = _painted(small, rows), pixels.shape[1] / small.shape[1]
    patch = _largest_patch(small, app, rows, scale)
    covered = [row for row in rows if patch and inside(row.box, patch)]
    if not (patch and covered):
        return patch
    # It may be a chat's wallpaper or a page's margin, which runs smoothly around the post.
    inner = _largest_patch(small, app | _wallpaper(small, patch, scale), rows, scale, least_filled=0.6)
    if inner is None or inner[2] - inner[0] > 0.985 * (patch[2] - patch[0]):
        return patch
    freed = sum(not inside(row.box, inner) for row in covered)
    return inner if freed >= (1 if patch[2] - patch[0] > 0.97 * pixels.shape[1] else 2) else patch


def _wallpaper(small: Pixels, patch: Box, scale: float) -> NDArray[np.bool_]:
    """Mark what runs smoothly from one side of a patch to the other, once its doodles are wiped off."""
    left, top, right, bottom = (round(side / scale) for side in patch)
    smooth = _detail(np.asarray(cv2.medianBlur(small[top:bottom, left:right], 5), np.uint8)) <= 8
    _, areas = cv2.connectedComponents(smooth.astype(np.uint8), connectivity=4)
    across = np.intersect1d(areas[:, :4], areas[:, -4:])
    marked = np.zeros(small.shape[:2], bool)
    marked[top:bottom, left:right] = np.isin(areas, across[across > 0])
    return marked


def _largest_patch(
    small: Pixels, app: NDArray[np.bool_], rows: Sequence[Row], scale: float, least_filled: float = 0
) -> Box | None:
    """Return the solid patch with the most detail that is not the app's.

    Its top and bottom are cut off where they are narrower than `least_filled` of its width.
    """
    solid = cv2.morphologyEx((~app).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    for row in rows:
        left, top, right, bottom = (round(side / scale) for side in row.box)
        solid[top:bottom, left:right] = 0
    count, patches = cv2.connectedComponents(cv2.dilate(solid, np.ones((3, 3), np.uint8)))
    sizes = np.bincount(np.asarray(patches, np.int32)[(solid > 0) & (_detail(small) > 4)], minlength=count)
    solid = solid * (patches == sizes.argmax()).astype(np.uint8)
    filled = solid.sum(axis=1)
    solid[filled < least_filled * filled.max()] = 0
    x, y, width, height = cv2.boundingRect(solid)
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
