"""Compares a graph's outputs with those that it should give."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from cutline.models.devices import CPU
from cutline.models.encoders import Encoder, Graph, Reader
from cutline.models.manifest import Entry
from cutline.models.samples import checked
from cutline.models.session import Feeds, Session, session_options

Rows = Sequence[NDArray[np.float32]]
Agreements = Mapping[str, Mapping[str, float]]

LEAST_COSINE = {"fp32": 0.999, "fp16": 0.999, "int8": 0.99}
"""With PyTorch, for every sample. A model whose int8 or fp16 graph falls short is served in fp32."""
LEAST_WITH_CPU = 0.985
"""For an accelerator. It is lower, since the CPU's int8 graph and the fp16 one each depart from PyTorch."""


class CpuGraph:
    """Runs a graph that is not installed yet, and remembers what it was fed."""

    accelerated = False

    def __init__(self, path: Path) -> None:
        self._session = onnxruntime.InferenceSession(str(path), session_options(), providers=[CPU])
        self.batches: list[Feeds] = []

    def run(self, feeds: Feeds) -> NDArray[np.float32]:
        self.batches.append(feeds)
        inputs = {each.name: feeds[each.name] for each in self._session.get_inputs()}
        return np.asarray(self._session.run(None, inputs)[0], np.float32)


def outputs(encoder: Encoder, graph: Graph, items: Sequence[Any]) -> Rows:
    """Each item's raw output. In batches of several sizes, to show that the graph takes any."""
    rows: list[NDArray[np.float32]] = []
    for part in filter(None, (items[:1], items[1:4], items[4:7], items[7:10], items[10:])):
        rows += encoder.logits(graph, part) if isinstance(encoder, Reader) else encoder.encode(graph, part)
    return rows


def between(expected: Rows, actual: Rows) -> dict[str, float]:
    cosines = [
        float(np.nan_to_num(unit(a) @ unit(b))) if a.shape == b.shape else 0.0
        for a, b in zip(expected, actual, strict=True)
    ]
    return {"least_cosine": round(min(cosines), 6), "mean_cosine": round(sum(cosines) / len(cosines), 6)}


def with_cpu(job: str, encoder: Encoder, session: Session, root: Path, entry: Entry) -> float:
    """The least cosine between an accelerated session's outputs and the CPU's, on this machine."""
    items = checked.inputs(job)
    expected = outputs(encoder, Session(root, entry), items)
    return between(expected, outputs(encoder, session, items))["least_cosine"]


def unit(row: NDArray[np.float32]) -> NDArray[np.float64]:
    flat = row.astype(np.float64).ravel()
    return np.asarray(flat / np.linalg.norm(flat))


def short(found: Agreements) -> list[str]:
    """The precisions whose graphs do not agree well enough."""
    return [precision for precision in found if found[precision]["least_cosine"] < LEAST_COSINE[precision]]


def keep(folder: Path, found: Agreements, asked: Sequence[str]) -> list[str]:
    """Delete the graphs that fell short, and the large fp32 one unless it is asked for or needed."""
    refused = short(found)
    kept = {each for each in asked if each not in refused} | ({"fp32"} if refused else set())
    for precision in found.keys() - kept:
        for path in folder.glob(f"{precision}.*"):
            path.unlink()
    return [each for each in found if each in kept]
