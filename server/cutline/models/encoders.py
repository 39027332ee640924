"""For each job: turn its inputs into arrays, run the graph, and read the result."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cutline.models import devices
from cutline.models.manifest import SEEING
from cutline.models.reader import Judgement, Tags, read_judgement, read_tags, windows
from cutline.models.session import Feeds, bucket
from cutline.models.tokenizing import Tokenizer
from cutline.pictures import Picture, shared_pixels

Row = NDArray[np.float32]

_TOKENS_ON_CPU = 512
_TOKENS_ON_ACCELERATOR = 2048
_PASS_COST = 12
"""A further pass through a model on the CPU costs about as much as this many tokens of padding."""


class Graph(Protocol):
    @property
    def accelerated(self) -> bool: ...

    def run(self, feeds: Feeds) -> Row: ...


class Encoder(Protocol):
    def encode(self, graph: Graph, items: Sequence[Any]) -> Sequence[Any]:
        """One result for each item. An item that cannot be used has its error as its result."""


def open_encoder(job: str, folder: Path, spec: Mapping[str, Any]) -> Encoder:
    if job in SEEING:
        return Pictures(spec)
    tokenizer = Tokenizer(folder, spec)
    return Reader(tokenizer) if job == "reader" else Texts(tokenizer)


class Pictures:
    def __init__(self, spec: Mapping[str, Any]) -> None:
        self._spec = spec
        self._mean = np.array(spec["mean"], np.float32) * 255
        self._scale = 1 / (np.array(spec["std"], np.float32) * 255)

    def encode(self, graph: Graph, items: Sequence[Picture]) -> list[Row | Exception]:
        with ThreadPoolExecutor(devices.threads(), "cutline-decode") as pool:
            decoded = list(pool.map(self._pixels, items))
        good = [pixels for pixels in decoded if not isinstance(pixels, Exception)]
        rows = iter(_unit(graph.run({"pixels": np.stack(good)})) if good else ())
        return [each if isinstance(each, Exception) else next(rows) for each in decoded]

    def _pixels(self, picture: Picture) -> Row | Exception:
        width, height = self._spec["size"]
        try:
            image = shared_pixels(picture)
        except Exception as error:
            return error
        pixels = (np.asarray(self._fit(image, width, height), np.float32) - self._mean) * self._scale
        return np.ascontiguousarray(pixels.transpose(2, 0, 1), np.float32)

    def _fit(self, image: Image.Image, width: int, height: int) -> Image.Image:
        resample = Image.Resampling[self._spec["resample"].upper()]
        if self._spec["resize"] == "squash":
            return image.resize((width, height), resample)
        ratios = (width / image.width, height / image.height)
        if self._spec["resize"] == "shortest":
            size = (max(width, int(image.width * max(ratios))), max(height, int(image.height * max(ratios))))
            left, top = round((size[0] - width) / 2), round((size[1] - height) / 2)
            # Only the part that is kept is resized: a thin strip would otherwise grow to gigabytes.
            x, y = image.width / size[0], image.height / size[1]
            box = (
                left * x,
                top * y,
                min((left + width) * x, image.width),
                min((top + height) * y, image.height),
            )
            return image.resize((width, height), resample, box)
        size = (max(1, round(image.width * min(ratios))), max(1, round(image.height * min(ratios))))
        canvas = Image.new("RGB", (width, height))
        canvas.paste(image.resize(size, resample), ((width - size[0]) // 2, (height - size[1]) // 2))
        return canvas


class Texts:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def encode(self, graph: Graph, items: Sequence[str]) -> list[Row]:
        return [
            _unit(row) for row in _run(graph, self._tokenizer, [self._tokenizer.single(t) for t in items])
        ]


class Reader:
    """Tags a text, and judges a pair of texts."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def encode(self, graph: Graph, items: Sequence[str | tuple[str, str]]) -> list[Tags | Judgement]:
        return [self.decode(item, rows) for item, rows in zip(items, self.logits(graph, items), strict=True)]

    def decode(self, item: str | tuple[str, str], logits: Row) -> Tags | Judgement:
        if isinstance(item, str):
            return read_tags(item, [token[1:] for token in self._tokenizer.located(item)], logits)
        return read_judgement(logits[0])

    def logits(self, graph: Graph, items: Sequence[str | tuple[str, str]]) -> list[Row]:
        """A row for each token of a text, however long, and one row for a pair."""
        tokenizer, before = self._tokenizer, len(self._tokenizer.spec["before"])
        parts: list[tuple[int, list[int], int, slice]] = []
        for index, item in enumerate(items):
            if not isinstance(item, str):
                parts.append((index, tokenizer.pair(*item), 0, slice(1)))
                continue
            ids = [token[0] for token in tokenizer.located(item)]
            for start, end, keep in windows(len(ids), tokenizer.longest - len(tokenizer.framed([]))):
                kept = slice(before + keep - start, before + end - start)
                parts.append((index, tokenizer.framed(ids[start:end]), keep, kept))
        rows: list[list[Row]] = [[] for _ in items]
        for (index, _, keep, kept), output in zip(
            parts, _run(graph, tokenizer, [p[1] for p in parts]), strict=True
        ):
            rows[index][keep:] = output[kept]
        return [np.array(each, np.float32) for each in rows]


def _run(graph: Graph, tokenizer: Tokenizer, texts: Sequence[list[int]]) -> list[Row]:
    fixed = tokenizer.spec["fixed"]
    lengths = [tokenizer.longest if fixed else max(1, len(text)) for text in texts]
    if graph.accelerated:
        lengths = [min(tokenizer.longest, bucket(max(32, length))) for length in lengths]
    results: dict[int, Row] = {}
    for batch in batches(lengths, accelerated=graph.accelerated):
        shape = (len(batch), lengths[batch[-1]])
        ids = np.full(shape, tokenizer.spec["pad"], np.int64)
        mask = np.zeros(shape, np.int64)
        for row, index in enumerate(batch):
            ids[row, : len(texts[index])] = texts[index]
            mask[row, : len(texts[index])] = 1
        results.update(zip(batch, graph.run({"ids": ids, "mask": mask}), strict=True))
    return [results[index] for index in range(len(texts))]


def batches(lengths: Sequence[int], *, accelerated: bool) -> Iterator[list[int]]:
    """Group the indices by length, shortest first. Padding is nearly free on a GPU, and not on a CPU."""
    budget = _TOKENS_ON_ACCELERATOR if accelerated else _TOKENS_ON_CPU
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch:
            padding = (lengths[index] - lengths[batch[-1]]) * len(batch)
            if lengths[index] * (len(batch) + 1) > budget or (padding > _PASS_COST and not accelerated):
                yield batch
                batch = []
        batch.append(index)
    if batch:
        yield batch


def _unit(rows: Row) -> Row:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12), np.float32)
