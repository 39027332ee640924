"""Reads the text printed in a picture: with the PP-OCR models in RapidOCR's wheel, then with Tesseract."""

import asyncio
import logging
import os
import unicodedata
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import regex
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from cutline.errors import CutlineError
from cutline.pictures import Picture

T = TypeVar("T")
Pixels = NDArray[np.uint8]

LONGEST_SIDE = 1280
DETECTION_SIDE = 640
CONFIDENCE = 0.8
LINES = 24
"""Of a page of small print, only the largest lines are read."""

_LEAST_HEIGHT = 14
_LEAST_LENGTH = 5
"""In line heights: about two words. Less than that is a sign or a logo, and not worth another engine."""

_log = logging.getLogger(__name__)
_thread = ThreadPoolExecutor(1, thread_name_prefix="cutline-ocr")


@dataclass(frozen=True)
class Reading:
    lines: tuple[str, ...] = ()
    """A line that could not be read is empty."""
    unread: bool = False
    """Whether some words, about as large as the rest, could not be read."""

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.lines).split())


async def read(picture: Picture) -> str:
    """The lines from top to bottom, joined by spaces. Several sources that ask share one reading."""
    return (await in_turn(reading, picture)).text


async def in_turn(work: Callable[..., T], *arguments: object) -> T:
    """Run one of the blocking functions below, on the one thread that may."""
    return await asyncio.wrap_future(_thread.submit(work, *arguments))


@cached(LRUCache(64), key=lambda picture: picture.digest)
def reading(picture: Picture) -> Reading:
    _engine()
    from rapidocr.utils.process_img import get_rotate_crop_image

    # Lines are found in a small copy, which is most of the cost, and read in the large one.
    image = picture.image(LONGEST_SIDE)
    boxes = find_lines(picture) * np.array(image.size, np.float32)
    heights = np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=1)
    pixels = np.asarray(image)
    crops = [get_rotate_crop_image(pixels, boxes[n].copy()) for n in sorted(np.argsort(-heights)[:LINES])]
    return recognise(crops)


@cached(LRUCache(8), key=lambda picture, side=DETECTION_SIDE: (picture.digest, side))
def find_lines(picture: Picture, side: int = DETECTION_SIDE) -> NDArray[np.float32]:
    """Return each line's four corners, clockwise from the top left, as shares of the picture."""
    small = picture.image(side)
    found = _engine()(small, use_det=True, use_rec=False) if min(small.size) >= 32 else None
    boxes = getattr(found, "boxes", None)
    corners = np.asarray([] if boxes is None else boxes).reshape(-1, 4, 2)
    return np.asarray(corners / small.size, np.float32)


def recognise(crops: Sequence[Pixels]) -> Reading:
    """Read RGB crops of one line each."""
    from cutline.models import tesseract

    texts, doubtful = [], []
    for number, crop in enumerate(crops):
        line = _engine().recognize_txt([np.ascontiguousarray(crop[:, :, ::-1])])
        texts.append(line.txts[0] if line.txts and line.scores[0] >= CONFIDENCE else "")
        if crop.shape[0] >= _LEAST_HEIGHT and (_has_gaps(texts[-1], crop) or line.scores[0] < 0.9):
            doubtful.append(number)
    if sum(_length(crops[number]) for number in doubtful) >= _LEAST_LENGTH:
        try:
            for number, text in zip(doubtful, tesseract.read([crops[n] for n in doubtful]), strict=True):
                texts[number] = text or texts[number]
            texts = tesseract.mend_cyrillic(texts, crops)
        except CutlineError as error:
            _log.warning("%s", error)
    lost = [number for number in doubtful if _filled(texts[number], crops[number]) < 0.8]
    texts = ["" if number in lost else " ".join(text.split()) for number, text in enumerate(texts)]
    usual = np.median([crop.shape[0] for crop, text in zip(crops, texts, strict=True) if text] or [0])
    missed = sum(_length(crops[number]) for number in lost if crops[number].shape[0] > 0.6 * usual)
    return Reading(tuple(texts), unread=missed >= _LEAST_LENGTH)


def unload() -> None:
    """Free the engine. It loads again when it is next used."""
    _engine.cache_clear()


def _has_gaps(text: str, crop: Pixels) -> bool:
    """PP-OCR passes over letters that it does not know, and is sure of the spaces between them."""
    return _filled(text, crop) < 1.3 or bool(regex.search(r"\s\s|^\s|\s[.,]|\s$", text))


def _filled(text: str, crop: Pixels) -> float:
    """Characters for each line height of length. Latin print has two or more."""
    widths = (2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if not c.isspace())
    return sum(widths) / _length(crop)


def _length(crop: Pixels) -> float:
    return float(crop.shape[1] / crop.shape[0])


@cache
def _engine() -> Any:
    try:
        import rapidocr
    except ImportError as error:
        raise CutlineError("Printed text cannot be read: run `pip install rapidocr`.") from error

    threads = os.environ.get("CUTLINE_THREADS", "")
    params: dict[str, Any] = {
        "Global.log_level": "critical",
        "Global.use_cls": False,
        "Det.limit_type": "max",
        "Det.limit_side_len": DETECTION_SIDE,
        "EngineConfig.onnxruntime.intra_op_num_threads": int(threads) if threads.isdecimal() else -1,
    }
    # Given no path, RapidOCR would download a model that it misses.
    folder = Path(rapidocr.__file__).parent / "models"
    for stage in ("Det", "Rec"):
        files = sorted(folder.glob(f"*_{stage.lower()}_*.onnx"))
        if not files:
            raise CutlineError("RapidOCR's models are missing: run `pip install --force-reinstall rapidocr`.")
        params[f"{stage}.model_path"] = str(files[0])
    return rapidocr.RapidOCR(params=params)
