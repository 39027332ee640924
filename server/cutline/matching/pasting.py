"""Finds a large block in which two aligned pictures hold different photographs, and tells why they do."""

import cv2
import numpy as np
from cv2.typing import MatLike

from cutline.matching.alignment import ABSENT
from cutline.matching.cells import CELL, Cells, cell_means
from cutline.matching.sketch import Mask


def replaced_block(first: MatLike, second: MatLike, apart: Mask) -> Mask | None:
    """The cells that hold another photograph, if any. Lettering leaves many pixels, and a box is flat."""
    block = cv2.morphologyEx(apart.astype(np.uint8), cv2.MORPH_OPEN, _square(9), borderValue=(0,))
    if not block.any():
        return None
    rows, columns = np.nonzero(_in_pixels(block))
    ours, theirs = (grey[rows, columns].astype(int) for grey in (first, second))
    plainest = max(np.convolve(np.bincount(pixels), np.ones(7)).max() for pixels in (ours, theirs))
    return block > 0 if plainest < 0.4 * len(ours) and (np.abs(ours - theirs) < 10).mean() < 0.3 else None


def is_pasted(first: MatLike, second: MatLike, block: Mask) -> bool:
    """Whether something was pasted there. Otherwise the two are different pictures in one setting."""
    return not _is_framed(first, second, block) and not _has_moved(first, second, block)


def _is_framed(first: MatLike, second: MatLike, block: Mask) -> bool:
    """Whether both have an edge around what differs, as a screen or a page does whatever it shows."""
    apart = cv2.medianBlur(cv2.absdiff(first, second), 5) > 12
    near = _in_pixels(cv2.dilate(block.astype(np.uint8), _square(5)))
    points = np.argwhere(apart[: near.shape[0], : near.shape[1]] & (near > 0))
    if not len(points):
        return True
    hull = cv2.convexHull(points[:, ::-1].astype(np.int32))
    outline = cv2.polylines(np.zeros(first.shape, np.uint8), [hull], True, (1,)) > 0
    within = cv2.erode(cv2.fillConvexPoly(np.zeros(first.shape, np.uint8), hull, (1,)), _square(15)) > 0
    steps = (
        cv2.morphologyEx(cv2.GaussianBlur(grey, (0, 0), 1.5), cv2.MORPH_GRADIENT, _square(7))
        for grey in (first, second)
    )
    return not within.any() or all(np.median(step[outline]) > np.median(step[within]) + 2 for step in steps)


def _has_moved(first: MatLike, second: MatLike, block: Mask) -> bool:
    """Whether the block's detail is still there a little way off, as a subject's is in the next frame."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(first, second, ABSENT)
    places = flow + np.indices(first.shape, np.float32)[::-1].transpose(1, 2, 0)
    ours, theirs = Cells(first), Cells(cv2.remap(second, places, ABSENT, cv2.INTER_LINEAR))
    likeness = cell_means(ours.detail * theirs.detail) / (ours.contrast * theirs.contrast + 1)
    return bool(np.mean(likeness[block] > 0.6) > 0.4)


def _square(side: int) -> MatLike:
    return np.ones((side, side), np.uint8)


def _in_pixels(cells: MatLike) -> MatLike:
    return cells.repeat(CELL, axis=0).repeat(CELL, axis=1)
