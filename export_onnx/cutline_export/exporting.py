"""Export one model, and check every graph against PyTorch before it may be installed."""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray

from cutline.errors import CutlineError
from cutline.models import devices
from cutline.models.defaults import DEFAULTS
from cutline.models.encoders import Encoder, Reader, open_encoder
from cutline.models.manifest import SEEING, Entry
from cutline.models.session import Feeds, session_options
from cutline_export import graphs, hub, readers, samples, towers
from cutline_export.original import Original
from cutline_export.quantising import quantise
from cutline_export.reader import SHIPPED

Rows = Sequence[NDArray[np.float32]]

LEAST_COSINE = {"fp32": 0.999, "fp16": 0.999, "int8": 0.99}
"""For every sample. A model whose int8 or fp16 graph falls short is served in fp32."""


class Report(Protocol):
    def __call__(self, step: str, share: float, again: bool = False) -> None: ...


def load(job: str, source: str, downloaded: Callable[[int], None]) -> tuple[dict[str, Original], str]:
    """The job's models in their own libraries, and their revision. Pictures come with captions."""
    torch.set_num_threads(devices.threads())
    if job == "pictures" and source.startswith(hub.OPEN_CLIP):
        return towers.from_open_clip(source)
    if job == "reader":
        return _load_reader(source, downloaded)
    folder, revision = hub.fetch(source, downloaded)
    if job == "pictures":
        return towers.from_transformers(folder), revision
    if job == "candidates":
        return {job: towers.from_dinov2(folder)}, revision
    return {job: readers.sentences(folder)}, revision


def _load_reader(source: str, downloaded: Callable[[int], None]) -> tuple[dict[str, Original], str]:
    """A folder holds a tuning of the default model, or of a DeBERTa model that lies beside it."""
    default = DEFAULTS["reader"].source
    tuning = SHIPPED if source == default else Path(source, SHIPPED.name)
    if not tuning.is_file():
        raise CutlineError(f"{source} is not a folder that holds a {SHIPPED.name}.")
    folder, revision = hub.fetch(source if Path(source, "config.json").is_file() else default, downloaded)
    return {"reader": readers.reader(folder, tuning)}, revision


def export(
    job: str, source: str, precisions: Sequence[str], scratch: Path, report: Report
) -> dict[str, Entry]:
    """Write the job's graphs and tokenizer into `scratch / job`."""
    report(f"fetching {source}", 0)
    originals, revision = load(
        job, source, lambda size: report(f"fetching {source}: {size >> 20} MB", 0, True)
    )
    entries, expected = {}, {}
    for index, (part, original) in enumerate(originals.items()):

        def step(doing: str, share: float, part: str = part, index: int = index) -> None:
            report(f"{part}: {doing}", 0.2 + 0.8 * (index + share) / len(originals))

        folder = scratch / part
        folder.mkdir()
        spec, expected[part] = original.describe(folder), original(samples.inputs(part))
        agreement = _write_graphs(part, original, expected[part], folder, spec, precisions, step)
        if "fp32" in agreement and agreement["fp32"]["least_cosine"] < LEAST_COSINE["fp32"]:
            raise CutlineError(
                f"The export of {source} for {part} does not agree with PyTorch "
                f"(cosine {agreement['fp32']['least_cosine']:.4f}), so it was not installed."
            )
        spec["width"] = expected[part][0].shape[-1]
        if part == "captions":
            spec["scales"] = _rough_scales(expected["pictures"], expected["captions"])
        entries[part] = Entry(
            source=source, revision=revision, preprocessing=spec, **_keep(folder, agreement, precisions)
        )
    return entries


def _write_graphs(
    job: str,
    original: Original,
    expected: Rows,
    folder: Path,
    spec: dict[str, Any],
    precisions: Sequence[str],
    step: Callable[[str, float], None],
) -> dict[str, dict[str, float]]:
    """Each graph's agreement with PyTorch, preprocessing included. It stops if the fp32 graph is wrong."""
    encoder, items = open_encoder(job, folder, spec), samples.inputs(job)
    step("exporting", 0)
    example = _example(job, spec)
    model = graphs.trace(original, example, folder, any_length="mask" in original.inputs)
    if "fp16" in precisions:
        graphs.save(graphs.halve(model), folder / "fp16.onnx")
    graphs.save(model, folder / "fp32.onnx")
    del model
    gc.collect()

    step("checking against PyTorch", 0.4)
    graph = _Graph(folder / "fp32.onnx")
    agreement = {"fp32": _agreement(expected, _outputs(encoder, graph, items))}
    batches = graph.batches
    del graph
    if agreement["fp32"]["least_cosine"] < LEAST_COSINE["fp32"]:
        return agreement
    if "int8" in precisions:
        step("quantising", 0.6)
        graphs.save(quantise(folder / "fp32.onnx", batches), folder / "int8.onnx")
    for precision in (each for each in precisions if each != "fp32"):
        step(f"checking {precision}", 0.85)
        agreement[precision] = _agreement(
            expected, _outputs(encoder, _Graph(folder / f"{precision}.onnx"), items)
        )
    return agreement


def _keep(folder: Path, agreement: dict[str, dict[str, float]], asked: Sequence[str]) -> dict[str, Any]:
    """Delete the graphs that fell short, and the large fp32 one unless it is asked for or needed."""
    refused = [each for each in asked if agreement[each]["least_cosine"] < LEAST_COSINE[each]]
    kept = {each for each in asked if each not in refused} | ({"fp32"} if refused else set())
    for precision in agreement.keys() - kept:
        for path in folder.glob(f"{precision}.*"):
            path.unlink()
    tables = graphs.tables(folder / "int8.onnx") if "int8" in kept else {}
    return {
        "precisions": [each for each in agreement if each in kept],
        "agreement": agreement,
        "tables": tables,
    }


def _example(job: str, spec: dict[str, Any]) -> Feeds:
    """With padding, or the trace would take the short cut for texts that have none."""
    if job in SEEING:
        return {"pixels": np.zeros((2, 3, spec["size"][1], spec["size"][0]), np.float32)}
    ids = np.full((2, spec["longest"] if spec["fixed"] else 9), 7, np.int64)
    mask = np.ones_like(ids)
    mask[1, -2:] = 0
    return {"ids": ids, "mask": mask}


class _Graph:
    """Runs a graph on the CPU, and remembers what it was fed."""

    accelerated = False

    def __init__(self, path: Path) -> None:
        self._session = onnxruntime.InferenceSession(str(path), session_options(), providers=[devices.CPU])
        self.batches: list[Feeds] = []

    def run(self, feeds: Feeds) -> NDArray[np.float32]:
        self.batches.append(feeds)
        inputs = {each.name: feeds[each.name] for each in self._session.get_inputs()}
        return np.asarray(self._session.run(None, inputs)[0], np.float32)


def _outputs(encoder: Encoder, graph: _Graph, items: Sequence[Any]) -> Rows:
    """In batches of several sizes, to show that the graph takes any."""
    rows: list[NDArray[np.float32]] = []
    for part in filter(None, (items[:1], items[1:4], items[4:7], items[7:10], items[10:])):
        rows += encoder.logits(graph, part) if isinstance(encoder, Reader) else encoder.encode(graph, part)
    return rows


def _agreement(expected: Rows, actual: Rows) -> dict[str, float]:
    cosines = [
        float(np.nan_to_num(_unit(a) @ _unit(b))) if a.shape == b.shape else 0.0
        for a, b in zip(expected, actual, strict=True)
    ]
    return {"least_cosine": round(min(cosines), 6), "mean_cosine": round(sum(cosines) / len(cosines), 6)}


def _unit(row: NDArray[np.float32]) -> NDArray[np.float64]:
    flat = row.astype(np.float64).ravel()
    return np.asarray(flat / np.linalg.norm(flat))


def _rough_scales(pictures: Rows, captions: Rows) -> dict[str, list[float]]:
    """For a model that nobody has calibrated: where the sample photos and their captions lie."""
    seen, read = (np.array([_unit(row) for row in rows[: len(pictures)]]) for rows in (pictures, captions))
    own = np.eye(len(seen), dtype=bool)
    fitting, unrelated = (seen @ read.T)[own].mean(), (seen @ read.T)[~own].mean()
    apart = (seen @ seen.T)[~own].mean()
    return {
        "fit": [float(unrelated + 0.9 * (fitting - unrelated)), float(max(fitting - unrelated, 0.01) / 6)],
        "likeness": [float(apart + 0.35 * (1 - apart)), float(max(1 - apart, 0.01) / 6)],
    }
