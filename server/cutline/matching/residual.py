"""Lays a copy on a picture, evens out tone and sharpness, and measures what still differs."""

from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from cutline.matching.alignment import ABSENT, Warp, inverse, overlap
from cutline.matching.sketch import Mask

Plane = NDArray[np.float32]

_FLOOR = 4.0
"""The least difference, in grey levels, that is more than noise."""
_OVER_NOISE = 3.5
_FILTERED, _GREYED = 1.15, 3.0
"""How many times as colourful one picture is, past which it was made vivid, or the other was made grey."""
_TO_RGB = np.array([[1, 1.403, 0], [1, -0.714, -0.344], [1, 0, 1.773]], np.float32)
_NEUTRAL = np.array([0, 128, 128], np.float32)


@dataclass(frozen=True)
class Layers:
    """Two pictures on one grid."""

    ours: MatLike
    theirs: MatLike
    valid: Mask
    """Where both have pixels."""
    to_ours: Warp
    """From the grid to shares of our picture."""
    to_theirs: Warp


def to_shares(pixels: MatLike) -> Warp:
    height, width = pixels.shape[:2]
    return np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])


def laid(ours: MatLike, theirs: MatLike, warp: Warp, area: int) -> Layers:
    """Put what both show on a grid of at most `area`, no finer than either. `warp` is between shares."""
    start, span, zoom = overlap(ours, theirs, inverse(to_shares(theirs)) @ warp @ to_shares(ours))
    scale = min(1, zoom, (area / span.prod()) ** 0.5)
    size = max(1, int(span[0] * scale)), max(1, int(span[1] * scale))
    left, top = start + 0.5 / scale - 0.5
    grid = to_shares(ours) @ np.array([[1 / scale, 0, left], [0, 1 / scale, top], [0, 0, 1]])
    first, _ = _resampled(ours, scale, grid, size)
    second, valid = _resampled(theirs, scale / zoom, warp @ grid, size)
    return Layers(first, second, valid, grid, warp @ grid)


def _resampled(pixels: MatLike, scale: float, grid: Warp, size: tuple[int, int]) -> tuple[MatLike, Mask]:
    if scale < 0.95:
        shape = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
        pixels = cv2.resize(pixels, shape, interpolation=cv2.INTER_AREA)
    where, back = inverse(to_shares(pixels)) @ grid, cv2.WARP_INVERSE_MAP
    moved = cv2.warpPerspective(
        pixels, where, size, flags=cv2.INTER_LINEAR | back, borderMode=cv2.BORDER_REPLICATE
    )
    inside = np.zeros(pixels.shape[:2], np.uint8)
    inside[2:-2, 2:-2] = 1
    return moved, cv2.warpPerspective(inside, where, size, flags=cv2.INTER_NEAREST | back) > 0


def nudge(layers: Layers) -> Warp:
    """The map within the grid that best fits how small patches have moved. An edit does not sway it."""
    ours, theirs = (_texture(pixels) for pixels in (layers.ours, layers.theirs))
    points = cv2.goodFeaturesToTrack(theirs, 200, 0.01, 12, mask=layers.valid.astype(np.uint8))
    if points is None or len(points) < 12:
        return np.eye(3)
    moved, found, error = cv2.calcOpticalFlowPyrLK(theirs, ours, points, ABSENT, winSize=(15, 15), maxLevel=1)
    good = (found.ravel() > 0) & (error.ravel() <= np.percentile(error, 80))
    if good.sum() < 12:
        return np.eye(3)
    warp, inliers = cv2.findHomography(moved[good], points[good], cv2.RANSAC, 0.7, maxIters=200)
    # Patches that lie in one corner say nothing of the rest.
    if warp is None or inliers.sum() < 12:
        return np.eye(3)
    spread = cv2.contourArea(cv2.convexHull(points[good][inliers.ravel() > 0]))
    return np.asarray(warp, np.float64) if spread > 0.1 * layers.valid.sum() else np.eye(3)


def _texture(pixels: MatLike) -> MatLike:
    """Detail at one contrast, whatever the picture's tone."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (0, 0), 1) - cv2.blur(grey, (11, 11))
    return np.asarray((128 + 40 * detail / (cv2.blur(np.abs(detail), (15, 15)) + 2)).clip(0, 255), np.uint8)


@dataclass(frozen=True)
class Residual:
    """Two pictures in one tone, as luma and chroma, and how far apart they are. Noise stays under 1."""

    ours: Plane
    theirs: Plane
    fine: Plane
    """Pixel by pixel, which keeps the shape of letters."""
    broad: Plane
    """Over a few pixels each way, which is surer."""


def residual(layers: Layers) -> Residual:
    ours, theirs = (
        cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).astype(np.float32), (0, 0), 0.7)
        for pixels in (layers.ours, layers.theirs)
    )
    extreme = (
        cv2.max(*(cv2.absdiff(cv2.extractChannel(pixels, 0), np.array([128.0])) for pixels in (ours, theirs)))
        > 105
    )
    before = ours[::6, ::6, 0] - theirs[::6, ::6, 0]
    # Colour can be turned to grey, and not back. A vivid filter clips colours, which cannot be undone either.
    vividness = (_colourfulness(ours, layers.valid) + 0.1) / (_colourfulness(theirs, layers.valid) + 0.1)
    if vividness > _GREYED or 1 / _GREYED < vividness < 1 / _FILTERED:
        ours = _toned(ours, theirs, layers.valid)
    else:
        theirs = _toned(theirs, ours, layers.valid)
    if _at_a_slant(layers):
        theirs = _with_glare(theirs, ours, layers.valid)
    retoned = np.abs(before - (ours[::6, ::6, 0] - theirs[::6, ::6, 0]))[layers.valid[::6, ::6]]
    # A change of tone clips highlights and shadows, which no smooth curve follows.
    clipped = extreme * np.float32(min(20, 0.7 * np.percentile(retoned, 90)))
    ours, theirs = _equally_sharp(ours, theirs, layers.valid)
    luma, red, blue = cv2.split(ours - theirs)
    # Compression keeps colour only coarsely.
    chroma = cv2.magnitude(cv2.blur(red, (5, 5)), cv2.blur(blue, (5, 5)))
    apart = cv2.magnitude(luma, 0.6 * chroma)
    edges = [_edges(pixels) for pixels in (ours, theirs)]
    busy = cv2.blur(cv2.min(*edges), (5, 5)) + 0.1 * cv2.blur(cv2.max(*edges), (5, 5))
    allowed = _FLOOR + clipped + _OVER_NOISE * _noise(apart, busy, layers.valid)
    fine = np.asarray(apart / allowed * layers.valid, np.float32)
    broad = cv2.GaussianBlur(np.minimum(fine, 4), (0, 0), 2)
    return Residual(np.asarray(ours), np.asarray(theirs), fine, np.asarray(broad, np.float32))


def _at_a_slant(layers: Layers) -> bool:
    warp = layers.to_theirs @ inverse(layers.to_ours)
    return bool(np.abs(warp[2, :2] / warp[2, 2]).max() > 0.03)


def _with_glare(source: MatLike, target: MatLike, valid: Mask) -> MatLike:
    """Add to `source` the soft patches of light that a camera finds on a screen or a page."""
    known = valid.astype(np.float32)[..., None]
    weight = cv2.blur(known, (51, 51))[..., None] + 1e-6
    for _ in range(3):
        source = source + cv2.blur((target - source).clip(-8, 8) * known, (51, 51)) / weight
    return source


def _colourfulness(pixels: MatLike, valid: Mask) -> float:
    chroma = pixels[::6, ::6, 1:][valid[::6, ::6]]
    return float(np.median(np.abs(chroma - np.median(chroma, axis=0)).sum(axis=1)))


def _toned(source: MatLike, target: MatLike, valid: Mask) -> Plane:
    """Give `source` the tone of `target`: a curve, a colour mix and slow shading, fitted where they agree."""
    height, width = valid.shape
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in (height, width)), indexing="ij")
    luma, red, blue = cv2.split(source / 128 - 1)
    square = luma * luma
    curve, mix = (
        (np.ones_like(luma), luma, square, square * luma, square * square),
        (red, blue, red * luma, blue * luma),
    )
    terms = np.stack([*curve, *mix, x, y, x * y, x * x, y * y, x * luma, y * luma])
    rows = terms[:, 2::7, 2::7][:, valid[2::7, 2::7]].T.astype(np.float64)
    wanted, given = (pixels[2::7, 2::7][valid[2::7, 2::7]].astype(np.float64) for pixels in (target, source))
    # The fit starts where detail agrees, since a border or a banner can hold most of the pixels.
    weights = 0.01 + _agreement(source, target)[2::7, 2::7][valid[2::7, 2::7]]
    trust = weights.copy()
    for _ in range(6):
        weighted = rows.T * weights
        fit = np.linalg.solve(
            weighted @ rows + 2e-5 * weights.sum() * np.eye(len(terms)), weighted @ (wanted - given)
        )
        errors = np.linalg.norm(given + rows @ fit - wanted, axis=1)
        usual = 1 + np.exp(np.average(np.log(errors + 0.1), weights=trust))
        weights = (0.2 + trust) / (1 + (errors / (2 * usual)) ** 2) ** 2
    change = terms.reshape(len(terms), -1).T @ fit.astype(np.float32)
    return _in_gamut(source + change.reshape(source.shape))


def _in_gamut(pixels: MatLike) -> Plane:
    """Clip luma and chroma to what red, green and blue can hold, as the program that made the copy did."""
    rgb = cv2.transform(pixels - _NEUTRAL, _TO_RGB).clip(0, 255)
    return np.asarray(cv2.transform(rgb, np.linalg.inv(_TO_RGB)) + _NEUTRAL, np.float32)


def _agreement(a: MatLike, b: MatLike) -> Plane:
    first, second = (grey - cv2.blur(grey, (7, 7)) for grey in (a[..., 0], b[..., 0]))
    both, one, other = (
        cv2.blur(p * q, (9, 9)) for p, q in ((first, second), (first, first), (second, second))
    )
    return np.asarray(np.maximum(2 * both / (one + other + 1), 0) ** 2, np.float32)


def _equally_sharp(ours: MatLike, theirs: MatLike, valid: Mask) -> tuple[MatLike, MatLike]:
    """Blur the sharper one for as long as that brings the two closer."""

    def distance(a: MatLike, b: MatLike) -> float:
        return float(np.minimum(np.abs(a[::3, ::3, 0] - b[::3, ::3, 0]), 12)[valid[::3, ::3]].mean())

    least = distance(ours, theirs)
    for swapped in (False, True):
        for _ in range(8):
            pair = (ours, _softened(theirs)) if swapped else (_softened(ours), theirs)
            if (closer := distance(*pair)) > 0.98 * least:
                break
            (ours, theirs), least = pair, closer
    return ours, theirs


def _softened(pixels: MatLike) -> MatLike:
    return cv2.GaussianBlur(pixels, (5, 5), 0.65)


def _edges(pixels: MatLike) -> MatLike:
    return cv2.morphologyEx(cv2.extractChannel(pixels, 0), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))


def _noise(apart: MatLike, busy: MatLike, valid: Mask) -> Plane:
    """The usual difference at each pixel, judging by other pixels that are as busy."""
    sample = valid[::3, ::3]
    differences, levels = apart[::3, ::3][sample], busy[::3, ::3][sample]
    bands = np.array_split(np.argsort(levels), 6)
    centres = np.array([np.median(levels[band]) for band in bands])
    usual = np.array([np.percentile(differences[band], 40) for band in bands]) * 1.25
    # A flat border differs throughout, but noise never falls as a picture gets busier.
    usual = np.minimum.accumulate(usual[::-1])[::-1]
    beyond = usual[-1] + max(0.03, 0.7 * usual[-1] / (centres[-1] + 5)) * 255
    table = np.interp(np.arange(256), [*centres, centres[-1] + 255], [*usual, beyond]).astype(np.float32)
    return np.asarray(cv2.LUT(cv2.convertScaleAbs(busy), table), np.float32)
