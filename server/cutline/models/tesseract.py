"""Reads lines in the scripts that PP-OCR's recogniser lacks, with the system's Tesseract."""

import csv
import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import regex
from cachetools import TTLCache, cached
from numpy.typing import NDArray
from PIL import Image

from cutline.errors import CutlineError

Pixels = NDArray[np.uint8]

SCRIPTS = {
    "Cyrillic": ("rus", "ukr"),
    "Arabic": ("ara", "fas"),
    "Devanagari": ("hin",),
    "Hangul": ("kor",),
}
"""Each with the languages that stand in where the model of the whole script is not installed."""
INSTALL = "Install Tesseract and its data, as docs/formats.md says."

_SURE = 75
"""A line that is read this surely, in a script's own letters, shows which script the picture is in."""
_READABLE = 60
_HEIGHT = 48
_SECONDS = 60
_SPLIT_YEAR = regex.compile(r"\b(?:19|20)(?:\d \d| 1\d)\b")
"""The figure 1 has so much room beside it that Tesseract sees a space."""
_LOOKALIKES = "ABCEHIKMOPTXaceiopxy", "АВСЕНІКМОРТХасеіорху"


@dataclass(frozen=True)
class _Attempt:
    text: str = ""
    confidence: float = 0.0
    weakest: float = 0.0
    """The confidence in its least certain word."""


def installed() -> dict[str, str]:
    """Return Tesseract's `-l` argument for each script that it can read here."""
    have, found = _languages(), {}
    for script, languages in SCRIPTS.items():
        whole = [name for name in (script, f"script/{script}") if name in have]
        if names := whole[:1] or [name for name in languages if name in have]:
            found[script] = "+".join(names)
    return found


def read(lines: Sequence[Pixels]) -> list[str]:
    """Read RGB crops of one line each, in the first script that fits. An unread line is empty."""
    pages = [_as_print(line) for line in lines]
    for script, languages in installed().items():
        attempts = iter(_run([page for tries in pages for page in tries], languages))
        best = [
            max(((next(attempts), page) for page in tries), key=lambda pair: _worth(pair[0]))
            for tries in pages
        ]
        sure = sum(_count(script, a.text) for a, _ in best if a.confidence >= _SURE)
        if sure >= max(6, sum(_count("L", a.text) for a, _ in best) / 3):
            read = _with_latin(best, languages) if script == "Cyrillic" else [a for a, _ in best]
            return [a.text if a.confidence >= _READABLE and _count(script, a.text) else "" for a in read]
    return [""] * len(lines)


def mend_cyrillic(texts: Sequence[str], lines: Sequence[Pixels]) -> list[str]:
    """Beside Cyrillic, correct the lines that PP-OCR took for Latin: it is sure of "MOCKBA" and "6 Mpta"."""
    texts = list(texts)
    latin = [number for number, text in enumerate(texts) if not _count("Cyrillic", text)]
    if latin and len(latin) < len(texts):
        again = _run([_as_print(lines[number])[0] for number in latin], installed()["Cyrillic"])
        for number, attempt in zip(latin, again, strict=True):
            alike = _in_cyrillic(texts[number])
            if attempt.confidence >= _SURE and _count("Cyrillic", attempt.text) > _count("L", alike):
                texts[number] = attempt.text
            elif not _count("Latin", alike):
                texts[number] = alike
    return texts


def _with_latin(best: Sequence[tuple[_Attempt, Image.Image]], languages: str) -> list[_Attempt]:
    """Read lines with a doubtful word again, with Latin letters: only the Cyrillic model lacks them."""
    attempts = [attempt for attempt, _ in best]
    doubtful = [number for number, attempt in enumerate(attempts) if attempt.weakest < _READABLE]
    if doubtful and "eng" in _languages():
        for number, again in zip(
            doubtful, _run([best[n][1] for n in doubtful], f"{languages}+eng"), strict=True
        ):
            if again.confidence > attempts[number].confidence:
                attempts[number] = replace(again, text=_in_cyrillic(again.text))
    return attempts


def _count(kind: str, text: str) -> int:
    return len(regex.findall(rf"\p{{{kind}}}", text))


def _in_cyrillic(text: str) -> str:
    """Mend the words that look the same in both alphabets."""
    table = str.maketrans(*_LOOKALIKES)
    return regex.sub(rf"(?<![#@])\b[{_LOOKALIKES[0]}]+\b", lambda word: word[0].translate(table), text)


def _worth(attempt: _Attempt) -> float:
    return max(0.0, attempt.confidence - _READABLE + 10) * math.sqrt(len(attempt.text))


def _as_print(line: Pixels) -> list[Image.Image]:
    """Render a line dark on white, as Tesseract needs it. Lettering on a photo gives several tries."""
    width = max(1, round(line.shape[1] * _HEIGHT / line.shape[0]))
    colour = np.asarray(Image.fromarray(line).resize((width, _HEIGHT), Image.Resampling.LANCZOS), np.float32)
    rim = np.concatenate([colour[:3], colour[-3:]]).reshape(-1, 3)
    ground = np.median(rim, axis=0)
    ink = np.abs(colour - ground).max(axis=2)
    inks = [ink / max(1, np.percentile(ink, 98))]
    if np.mean(np.abs(rim - ground).max(axis=1) < 20) < 0.85 or np.mean(ink < 20) < 0.55:
        # A meme's letters are white, yellow or black, and are mostly outlined in the opposite.
        light, dark = colour[:, :, :2].min(axis=2), 255 - colour.max(axis=2)
        inks += [_letters(light, 110), _letters(light, 70), _letters(dark, 110)]
    pages = (255 - 255 * each.clip(0, 1) for each in inks)
    return [Image.fromarray(np.pad(page, 10, constant_values=255).astype(np.uint8)) for page in pages]


def _letters(level: NDArray[np.float32], depth: int) -> NDArray[np.float32]:
    """Keep the shapes of the highest level that stand out all round, and so not the photo behind them."""
    ink = (level - np.percentile(level, 97) + depth) / (0.8 * depth)
    solid, near = (ink > 0.55).astype(np.uint8), np.ones((3, 3), np.uint8)
    count, labels = cv2.connectedComponents(solid, connectivity=4)
    shapes = np.asarray(labels, np.int32)
    edge = solid > cv2.erode(solid, near)
    step = (level - cv2.erode(level, near, iterations=2))[edge]
    standing = np.bincount(shapes[edge], step, count) / np.bincount(shapes[edge], minlength=count).clip(1)
    rim = np.bincount(np.concatenate([shapes[0], shapes[-1], shapes[:, 0], shapes[:, -1]]), minlength=count)
    kept = (standing > 0.8 * np.percentile(step, 60) if step.size else False) & (rim < _HEIGHT / 4)
    return np.where(cv2.dilate(kept[shapes].astype(np.uint8), near), ink, 0).astype(np.float32)


def _run(pages: Sequence[Image.Image], languages: str) -> list[_Attempt]:
    with tempfile.TemporaryDirectory(prefix="cutline-") as folder:
        base = Path(folder, "lines")
        pages[0].save(base.with_suffix(".tif"), save_all=True, append_images=pages[1:])
        settings = ("tessedit_create_txt=1", "tessedit_create_tsv=1", "tessedit_do_invert=0")
        options = [word for each in (*settings, "preserve_interword_spaces=1") for word in ("-c", each)]
        _tesseract(f"{base}.tif", str(base), "-l", languages, "--psm", "7", *options)
        # The table has the confidences, but splits Korean words into syllables.
        texts = base.with_suffix(".txt").read_text("utf-8").split("\f")
        table = base.with_suffix(".tsv").read_text("utf-8").splitlines()
    words = [row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE) if row["text"]]
    attempts = [_Attempt()] * len(pages)
    for number, text in enumerate(texts[: len(pages)]):
        if own := [row for row in words if int(row["page_num"]) == number + 1]:
            confidence = np.average([float(r["conf"]) for r in own], weights=[len(r["text"]) for r in own])
            plain = " ".join(regex.sub("[\u200e\u200f]", "", text).split())
            plain = _SPLIT_YEAR.sub(lambda year: year[0].replace(" ", ""), plain)
            attempts[number] = _Attempt(plain, float(confidence), min(float(r["conf"]) for r in own))
    return attempts


@cached(TTLCache(1, 60))  # A running server notices a new install.
def _languages() -> set[str]:
    return (
        set(_tesseract("--list-langs").replace("\\", "/").splitlines())
        if shutil.which("tesseract")
        else set()
    )


def _tesseract(*arguments: str) -> str:
    try:
        return subprocess.run(
            ["tesseract", *arguments],
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # Or Windows would flash a console.
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise CutlineError(f"Tesseract failed ({type(error).__name__}). {INSTALL}") from error
