"""Compares two pictures, cheapest test first."""

import asyncio
import os
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from cutline.matching.agreement import Tally, refined, tally
from cutline.matching.alignment import (
    Keypoints,
    Warp,
    by_hash,
    by_keypoints,
    corners,
    inverse,
    is_slanted,
    mapped,
    stretches,
)
from cutline.matching.changes import IDENTICAL, align
from cutline.matching.collage import collage_regions
from cutline.matching.cropping import cropped, region_of
from cutline.matching.fingerprint import Fingerprint
from cutline.matching.sketch import Sketch
from cutline.models import Models
from cutline.pictures import Picture
from cutline.values import Alignment, Region

_COARSE = 256 * 192
_FINE = 512 * 384
_PLENTY = 25
_SKEWED = 1.04

T = TypeVar("T")

# Few, so that a dozen candidates at once do not take the cores from the models.
_workers = ThreadPoolExecutor(min(4, max(2, (os.cpu_count() or 1) // 2)), "cutline-matching")


async def _off_loop(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_workers, work)


def _key(*arguments: Hashable) -> Hashable:
    """Make a cache key that holds a picture's digest, and not its bytes."""
    return tuple(one.digest if isinstance(one, Picture) else one for one in arguments)


@dataclass(frozen=True)
class Match:
    same: bool
    similarity: float | None = None
    """The image model's cosine, where it is known without running the model."""


class Matcher:
    """Recognises copies of a picture. Every method raises `BadInput` for a file that cannot be decoded."""

    def __init__(self, models: Models) -> None:
        self._models = models
        sketches = LRUCache[Hashable, Sketch](24 * 2**20, lambda sketch: sketch.grey.nbytes + 1024)
        keypoints = LRUCache[Hashable, Keypoints](24 * 2**20, lambda found: found.descriptors.nbytes + 1024)
        self._matches = LRUCache[Hashable, Warp | None](4096)
        # With a condition, threads that want one key share one call.
        self._sketch = cached(sketches, _key, condition=threading.Condition())(Sketch.of)
        self._points = cached(keypoints, _key, condition=threading.Condition())(self._find_points)
        self._match = cached(self._matches, _key, condition=threading.Condition())(self._find_warp)
        self._alignment = cached(LRUCache(1024), _key, condition=threading.Condition())(self._align)

    async def compare(self, a: Picture, b: Picture, *, likely: bool = False) -> Match:
        """Whether one is a copy of the other, however resized, cropped, mirrored, lettered or framed.

        A pair that is `likely` for other reasons gets a closer look, which takes about five times as long.
        Later comparisons of that pair keep its answer.
        """
        return await _off_loop(lambda: self._compare(a, b, likely))

    async def align(self, picture: Picture, copy: Picture) -> Alignment | None:
        """How `copy` lies on `picture`, and where they differ. None if it is no copy."""
        return await _off_loop(lambda: self._alignment(picture, copy))

    async def collage(self, picture: Picture, found: Sequence[Region] = ()) -> list[Region]:
        """The pictures of a collage in reading order, and none for one picture. `found`: where copies lie."""
        return await _off_loop(lambda: collage_regions(self._sketch(picture).grey, found))

    async def fingerprints(self, picture: Picture) -> tuple[Fingerprint, ...]:
        """Hashes to look a picture up by: of the whole, and of the photo inside a border or screenshot."""
        return (await _off_loop(lambda: self._sketch(picture))).fingerprints

    async def embeddings(self, picture: Picture, *, urgent: bool = False) -> NDArray[np.float32]:
        """Unit rows to look a picture up by, one for each fingerprint. `urgent` is for a claim."""
        return await self._models.embed_pictures(await _off_loop(lambda: self._views(picture)), urgent=urgent)

    def forget(self) -> None:
        """Empty the caches."""
        for kept in (self._sketch, self._points, self._match, self._alignment):
            kept.cache_clear()

    def _views(self, picture: Picture) -> list[Picture]:
        sketch = self._sketch(picture)
        return [picture, *(cropped(picture, region_of(box, sketch.grey)) for box in sketch.boxes[1:])]

    def _find_points(self, picture: Picture, area: int) -> Keypoints:
        return Keypoints.of(self._sketch(picture), area)

    def _compare(self, a: Picture, b: Picture, likely: bool) -> Match:
        if a.digest == b.digest:
            self._sketch(a)
            return Match(True, 1.0)
        return Match(self._warp(a, b, likely) is not None)

    def _warp(self, a: Picture, b: Picture, likely: bool) -> Warp | None:
        if a.digest > b.digest:
            back = self._warp(b, a, likely)
            return None if back is None else inverse(back)
        return self._match(a, b, likely or _key(a, b, True) in self._matches)

    def _align(self, picture: Picture, copy: Picture) -> Alignment | None:
        if picture.digest == copy.digest:
            return IDENTICAL
        if (warp := self._warp(picture, copy, False)) is None:
            return None
        return align((picture, copy), (self._sketch(picture).grey, self._sketch(copy).grey), warp)

    def _find_warp(self, a: Picture, b: Picture, likely: bool) -> Warp | None:
        return next((warp for warp, counted in self._tallies(a, b, likely) if counted.same), None)

    def _tallies(self, a: Picture, b: Picture, likely: bool) -> Iterator[tuple[Warp, Tally]]:
        first, second = self._sketch(a), self._sketch(b)
        for warp in by_hash(first, second):
            yield _judged(first, second, warp)
        for area in (_COARSE, _FINE):
            hinted, settled = likely, False
            for warp, inliers in by_keypoints(self._points(a, area), self._points(b, area)):
                yield (judged := _judged(first, second, warp))
                hinted |= judged[1].photo + judged[1].graphic >= 6
                settled |= inliers >= _PLENTY and not judged[1].close
            # A closer look helps only where a few keypoints gave a rough alignment.
            if settled or not hinted:
                return


def _judged(a: Sketch, b: Sketch, warp: Warp) -> tuple[Warp, Tally]:
    slanted = is_slanted(warp)
    if not slanted:
        if (counted := tally(a, b, warp)).close and not counted.same:
            warp = refined(a, b, warp, slanted=False)
            counted = tally(a, b, warp)
        # Keypoints in one part of a slanted picture cannot show its slant, but they do show a skew.
        most, least = stretches(warp, (0, 0))
        if counted.same or not counted.close or most < _SKEWED * least:
            return warp, counted
    # Cells are laid on the flat picture, where none straddles the edge of the screen or page.
    if turned := _overhang(b, a, inverse(warp)) < _overhang(a, b, warp):
        a, b, warp = b, a, inverse(warp)
    if slanted:
        counted = tally(a, b, warp)
    if counted.close and not counted.same:
        warp = refined(a, b, warp, slanted=True)
        counted = tally(a, b, warp)
    return inverse(warp) if turned else warp, counted


def _overhang(a: Sketch, b: Sketch, warp: Warp) -> float:
    """How far the corners of `a` reach beyond `b`, in sides of `b`."""
    shares = mapped(warp, corners(a.grey)) / b.grey.shape[::-1]
    return float(np.abs(shares - shares.clip(0, 1)).sum())
