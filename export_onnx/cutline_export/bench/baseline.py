"""The baseline of `cutline bench`: the same models in their own libraries, in eager fp32."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cutline.models import Models, manifest
from cutline.models.defaults import DEFAULTS
from cutline.models.encoders import Reader
from cutline.models.tokenizing import Tokenizer
from cutline_export.exporting import load
from cutline_export.original import Original

_TEXTS_ON_CPU = 11
"""Two batches sorted by length are quicker on a CPU than one that is padded to the longest text."""


class EagerModels(Models):
    """Answers as `Models` does, so the same pipeline can run on it."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        super().__init__(folder)
        entries = manifest.read(folder)
        self._device = device if torch.cuda.is_available() else "cpu"
        self._originals: dict[str, Original] = {}
        for job in DEFAULTS.keys() & set(manifest.JOBS):
            self._originals |= load(job, entries[job].source, lambda size: None)[0]
        for original in self._originals.values():
            original.model.to(self._device)
        self._reader = Reader(Tokenizer(folder / entries["reader"].folder, entries["reader"].preprocessing))

    def warm_up(self) -> None:
        """They are loaded already."""

    def providers(self) -> dict[str, str]:
        return dict.fromkeys(self._originals, self._device)

    def _capacity(self, job: str) -> int:
        return 64

    def _run(self, job: str, items: Sequence[Any]) -> Sequence[Any]:
        start, order, size = time.perf_counter(), list(range(len(items))), len(items)
        if job == "reader" and self._device == "cpu":
            order, size = sorted(order, key=lambda index: len("".join(items[index]))), _TEXTS_ON_CPU
        rows: dict[int, Any] = {}
        for batch in (order[at : at + size] for at in range(0, len(order), size)):
            rows |= dict(zip(batch, self._originals[job]([items[index] for index in batch]), strict=True))
        results = [self._result(job, item, rows[index]) for index, item in enumerate(items)]
        self._count(job, len(items), time.perf_counter() - start)
        return results

    def _result(self, job: str, item: Any, row: Any) -> Any:
        return self._reader.decode(item, row) if job == "reader" else row / np.linalg.norm(row)
