"""The cases of `benchmarks.scale` that add to and search the archive.

Decoding, hashing, matching, storing and indexing are real. The models cost the same for every entry, and
would hide all that, so pictures are embedded as their thumbnails and captions as seeded noise.
"""

from __future__ import annotations

import asyncio
import base64
import io
import zlib
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.index import unit
from cutline import Picture
from cutline.matching import Matcher
from cutline_plugins.archive.entries import Entry
from cutline_plugins.archive.importer import Importer
from cutline_plugins.archive.progress import Progress
from cutline_plugins.archive.readers import built_in
from cutline_plugins.archive.search import Search
from cutline_plugins.archive.store import Addition, Rows, Space, Store

Work = Callable[[], object]


class CheapModels:
    image_model = candidate_model = sentence_model = "cheap"

    async def embed_candidates(self, pictures: Sequence[Picture], urgent: bool = False) -> Rows:
        small = [np.asarray(picture.image().resize((4, 4)), np.float32).ravel() for picture in pictures]
        return unit(np.array([row - row.mean() + 0.01 for row in small]).reshape(-1, 48))

    async def embed_sentences(self, texts: Sequence[str]) -> Rows:
        rows = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=48) for text in texts]
        return unit(np.array(rows).reshape(-1, 48))


def host(folder: Path) -> Any:
    models: Any = CheapModels()
    return SimpleNamespace(
        folder=folder / "archive", models=models, matcher=Matcher(models), archive_readers=built_in
    )


def photo(seed: int, copy: int = 0) -> bytes:
    """A small picture. Each `copy` of it has one other pixel darkened."""
    pixels = np.random.default_rng(seed).integers(40, 256, (12, 16, 3), np.uint8)
    image, buffer = Image.fromarray(pixels).resize((160, 120), Image.Resampling.BICUBIC), io.BytesIO()
    image.putpixel((copy % 160, copy // 160), (0, 0, 0))
    image.save(buffer, "JPEG")
    return buffer.getvalue()


def listed(make: Callable[[int], bytes | None], size: int, folder: Path) -> Path:
    rows = ["image,caption,url,published"]
    for number in range(size):
        if data := make(number):
            (folder / f"{number}.jpg").write_bytes(data)
        day = date(2024, 1, 1) - timedelta(number)
        rows.append(f"{number}.jpg,Boat number {number},https://desk.example/{number},{day}")
    (folder / "list.csv").write_text("\n".join(rows))
    return folder / "list.csv"


def photo_folder(size: int, folder: Path) -> Path:
    listed(photo, size, folder).unlink()
    for number in range(size):
        (folder / f"{number}.txt").write_text(f"Boat number {number}")
    return folder


def saved_page(size: int, folder: Path) -> Path:
    sources = (base64.b64encode(photo(number)).decode() for number in range(size))
    figures = (f'<figure><img src="data:image/jpeg;base64,{source}"></figure>' for source in sources)
    (folder / "page.html").write_text("<title>Boats</title><h1>Boats</h1>" + "".join(figures))
    return folder / "page.html"


async def add(folder: Path, path: Path) -> None:
    await Importer(host(folder), Progress()).add([path])


def adding(write: Callable[[int, Path], Path], size: int, folder: Path) -> Work:
    for name in ("first", "files"):
        (folder / name).mkdir()
    asyncio.run(add(folder / "first", write(2, folder / "first")))  # Loads the libraries.
    return partial(add, folder, write(size, folder / "files"))


def searching(copies: int, others: int, folder: Path) -> Work:
    """Search among `copies` of the picture and generated entries, which share one other picture's pixels."""
    chance, other = np.random.default_rng(0), photo(1)
    spaces = Space("candidates", "cheap"), Space("captions", "cheap")
    Store(folder / "archive").add(
        Addition(
            entry=Entry(caption=f"Harbour number {number}"),
            picture=Picture(other + b"%d" % number),
            hashes=[int(chance.integers(2**63))],
            vectors={space: unit(chance.normal(size=(1, 48))) for space in spaces},
        )
        for number in range(others)
    )
    asyncio.run(add(folder, listed(partial(photo, 0), copies, folder)))
    search = Search(host(folder))

    async def find(seed: int) -> list[object]:
        return [item async for item in search.find(Picture(photo(seed, 9_999)), "Boats in the harbour")]

    asyncio.run(find(2))  # Loads the index, as a server's first check does.
    return partial(find, 0)


CASES = {
    "archive: add photos with caption files": (50, partial(adding, photo_folder)),
    "archive: add copies of one photo": (70, partial(adding, partial(listed, partial(photo, 0)))),
    "archive: add a list that lacks half its files": (
        200,
        partial(adding, partial(listed, lambda number: None if number % 2 else b"no picture")),
    ),
    "archive: add a saved page's pictures": (50, partial(adding, saved_page)),
    "archive: search among photos": (2_500, partial(searching, 3)),
    "archive: search among copies": (70, lambda size, folder: searching(size, 100, folder)),
}
