"""Finds the pictures of a collage, by cutting along straight seams and gutters."""

from collections.abc import Sequence

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from cutline.matching.cropping import region_of
from cutline.matching.sketch import Box, cut
from cutline.values import Region

MOST_PARTS = 12
_SEAM = 0.53
"""The share of a line along which the picture must break off."""
_SEAM_BESIDE_A_COPY = 0.3
_FAINT, _UNBROKEN = 0.7, 0.15
"""A faint seam is the edge of something upright if one shade runs across this much of it."""
_DRIFT = 0.0009
"""Of its length. A horizon or a door frame wanders further than this, and a seam does not."""
_SMALLEST = 0.035
"""Of the whole area. Anything smaller is a logo or an avatar."""
_THINNEST = 0.12


def collage_regions(grey: MatLike, found: Sequence[Region] = ()) -> list[Region]:
    """The photos in reading order, if there are several. A fainter seam will do where a `found` copy ends."""
    height, width = grey.shape
    copies = np.reshape(found, (-1, 2, 2)).cumsum(axis=1) * (width, height)
    pieces = _pieces(grey, (0, 0, width, height), copies.round().astype(int))
    if len(pieces) < 2:
        return []
    photos = [box for box in pieces if _is_photo(grey, box)]
    photos.sort(key=lambda box: (round(8 * box[1] / height), box[0]))
    return [region_of(box, grey) for box in photos] if 2 <= len(photos) <= MOST_PARTS else []


def _pieces(grey: MatLike, box: Box, copies: NDArray[np.int_]) -> list[Box]:
    """Cut at the clearest seam, and then each side again. `copies` holds two corners of each known copy."""
    left, top, width, height = box = _trimmed(grey, box)
    if width * height < _SMALLEST * grey.size or min(width, height) < 32:
        return []
    pixels, ends = cut(grey, box), copies - (left, top)
    if (np.diff(ends.clip(0, (width, height)), axis=1).prod(axis=2) > 0.9 * pixels.size).any():
        return [box]
    upright, x = _clearest_seam(pixels, ends[..., 0].ravel().tolist())
    level, y = _clearest_seam(cv2.transpose(pixels), ends[..., 1].ravel().tolist())
    if not upright and not level:
        return [box]
    if upright > level:
        sides = (left, top, x - 1, height), (left + x + 1, top, width - x - 1, height)
    else:
        sides = (left, top, width, y - 1), (left, top + y + 1, width, height - y - 1)
    return [piece for side in sides for piece in _pieces(grey, side, copies)]


def _clearest_seam(pixels: MatLike, ends: list[int]) -> tuple[float, int]:
    """How clear the clearest upright seam is, and its column. Zeros if there is none."""
    shares = _seams(pixels, ends)
    for column in map(int, np.argsort(-shares)[:12]):
        if shares[column] < _SEAM:
            break
        beside_a_copy = any(abs(end - column) <= 4 for end in ends)
        unbroken = np.mean(cv2.absdiff(pixels[:, column - 2], pixels[:, column + 2]) <= 2)
        if not beside_a_copy and shares[column] < _FAINT and unbroken > _UNBROKEN:
            continue
        allowed = _DRIFT * len(pixels) + (0.6 if beside_a_copy else 0.05)
        if (beside_a_copy and shares[column] > 1) or _drift(pixels[:, column - 2 : column + 3]) < allowed:
            return float(shares[column]), column
    return 0, 0


def _drift(strip: MatLike) -> float:
    """How far the step across a narrow strip moves sideways along its length."""
    steps = np.diff(strip.astype(np.float32), axis=1)
    steps = steps[np.abs(steps.sum(axis=1)) > 12]
    if len(steps) < 16:
        return np.inf
    weights = np.maximum(steps * np.sign(steps.sum(axis=1, keepdims=True)), 0) ** 2
    places = weights @ np.arange(weights.shape[1]) / weights.sum(axis=1)
    return float(np.ptp([np.median(stretch) for stretch in np.array_split(places, 4)]))


def _seams(pixels: MatLike, ends: list[int]) -> NDArray[np.float64]:
    """For each column, the share of its length along which the picture steps more than it does beside it."""
    step = cv2.absdiff(pixels[:, 2:], pixels[:, :-2])
    beside = cv2.addWeighted(step[:, :-4], 1, step[:, 4:], 1, 4)
    calmer = cv2.addWeighted(cv2.min(step[:, :-4], step[:, 4:]), 2, beside, 0, 24)
    shares = np.pad(_column_means(cv2.compare(step[:, 2:-2], cv2.min(beside, calmer), cv2.CMP_GT)) / 255, 3)
    # The edge of a gutter is a seam however faint, since a column of one shade lies beside it.
    plain = _plain_columns(pixels)
    gutter = np.convolve(plain, np.ones(5), "same") > 0
    shares = np.where(gutter & (shares > _SEAM_BESIDE_A_COPY), shares + _SEAM, shares)
    beside_a_copy = np.zeros(len(shares), bool)
    for end in ends:
        beside_a_copy[max(0, end - 4) : max(0, end + 5)] = True
    shares[beside_a_copy] *= _SEAM / _SEAM_BESIDE_A_COPY
    shares[:6] = shares[-6:] = 0
    return shares


def _column_means(pixels: MatLike) -> NDArray[np.float32]:
    return np.asarray(cv2.reduce(pixels, 0, cv2.REDUCE_AVG, dtype=cv2.CV_32F)[0], np.float32)


def _plain_columns(pixels: MatLike) -> NDArray[np.bool_]:
    sample = pixels[2:-2:4].astype(np.float32)
    return np.asarray(np.abs(sample - sample.mean(axis=0)).mean(axis=0) < 3)


def _trimmed(grey: MatLike, box: Box) -> Box:
    """Take off a border of one shade. Plain sky is no border: it does not end in a straight line."""
    left, top, width, height = box
    if min(width, height) < 32:
        return box
    pixels = cut(grey, box)
    west, east = _border(pixels), _border(pixels[:, ::-1])
    north, south = _border(pixels.T), _border(pixels.T[:, ::-1])
    return left + west, top + north, max(0, width - west - east), max(0, height - north - south)


def _border(pixels: MatLike) -> int:
    sample = pixels[2:-2:8].astype(np.int16)
    off = (np.abs(sample - np.median(sample[:, 1])) > 10).mean(axis=0)
    off[0] = 0
    end = int((off > 0.15).argmax())
    return end if end > 1 and off[end : end + 3].max() > 0.5 else 0


def _is_photo(grey: MatLike, box: Box) -> bool:
    """Tell a photo from a strip, a blurred filling, or thin lettering on a ground of one shade."""
    pixels = cut(grey, box)
    if np.divide(pixels.shape, grey.shape).min() < _THINNEST or max(pixels.shape) > 4 * min(pixels.shape):
        return False
    if (cv2.absdiff(pixels[2:-4, 2:-4], pixels[4:-2, 4:-2]) > 12).mean() < 0.005:
        return False
    ground = np.convolve(np.bincount(pixels[::2, ::2].ravel(), minlength=256), np.ones(5), "same").argmax()
    marks = (np.abs(pixels.astype(np.int16) - ground) > 4).astype(np.uint8)
    if marks.mean() > 0.45:
        return True
    inked = np.abs(pixels[marks > 0].astype(np.int16) - ground) > 100
    thick = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((15, 15), np.uint8))
    return bool(thick.mean() > 0.08 or (marks.mean() > 0.1 and inked.mean() < 0.08))
