"""Export one model, and check every graph against PyTorch before it may be installed."""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cutline.errors import CutlineError
from cutline.models import agreement, devices
from cutline.models.agreement import CpuGraph, Rows
from cutline.models.defaults import DEFAULTS
from cutline.models.encoders import open_encoder
from cutline.models.manifest import SEEING, Entry
from cutline.models.recipes import TUNING, filling
from cutline.models.samples import checked
from cutline.models.session import Feeds
from cutline.models.worker import Report
from cutline_export import graphs, hub, readers, towers
from cutline_export.original import Original
from cutline_export.quantising import Calibration, quantise


@dataclass(frozen=True)
class Exported:
    entry: Entry
    expected: Rows
    """PyTorch's outputs for the samples."""
    calibration: Calibration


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
    tuning = TUNING if source == default else Path(source, TUNING.name)
    if not tuning.is_file():
        raise CutlineError(f"{source} is not a folder that holds a {TUNING.name}.")
    folder, revision = hub.fetch(source if Path(source, "config.json").is_file() else default, downloaded)
    return {"reader": readers.reader(folder, tuning)}, revision


def make(job: str, source: str, precisions: Sequence[str], scratch: Path, report: Report) -> dict[str, Entry]:
    """Export a model, unless it is a default: those always come from their recipes."""
    if source == DEFAULTS[job].source:
        return filling.make(job, source, precisions, scratch, report)
    return {part: each.entry for part, each in export(job, source, precisions, scratch, report).items()}


def export(
    job: str, source: str, precisions: Sequence[str], scratch: Path, report: Report
) -> dict[str, Exported]:
    """Write the job's graphs and tokenizer into `scratch / job`."""
    report(f"fetching {source}", 0)
    originals, revision = load(
        job, source, lambda size: report(f"fetching {source}: {size >> 20} MB", 0, True)
    )
    made: dict[str, Exported] = {}
    for index, (part, original) in enumerate(originals.items()):

        def step(doing: str, share: float, part: str = part, index: int = index) -> None:
            report(f"{part}: {doing}", 0.2 + 0.8 * (index + share) / len(originals))

        folder = scratch / part
        folder.mkdir()
        spec, expected = original.describe(folder), original(checked.inputs(part))
        found, calibration = _write_graphs(part, original, expected, folder, spec, precisions, step)
        if "fp32" in agreement.short(found):
            raise CutlineError(
                f"The export of {source} for {part} does not agree with PyTorch "
                f"(cosine {found['fp32']['least_cosine']:.4f}), so it was not installed."
            )
        spec["width"] = expected[0].shape[-1]
        if part == "captions":
            spec["scales"] = _rough_scales(made["pictures"].expected, expected)
        kept = agreement.keep(folder, found, precisions)
        entry = Entry(
            source=source,
            revision=revision,
            preprocessing=spec,
            precisions=kept,
            agreement=found,
            tables=graphs.tables(folder / "int8.onnx") if "int8" in kept else {},
        )
        made[part] = Exported(entry, expected, calibration)
    return made


def _write_graphs(
    job: str,
    original: Original,
    expected: Rows,
    folder: Path,
    spec: dict[str, Any],
    precisions: Sequence[str],
    step: Callable[[str, float], None],
) -> tuple[dict[str, dict[str, float]], Calibration]:
    """Each graph's agreement with PyTorch, preprocessing included. It stops if the fp32 graph is wrong."""
    encoder, items = open_encoder(job, folder, spec), checked.inputs(job)
    step("exporting", 0)
    example = _example(job, spec)
    model = graphs.trace(original, example, folder, any_length="mask" in original.inputs)
    if "fp16" in precisions:
        graphs.save(graphs.halve(model), folder / "fp16.onnx")
    graphs.save(model, folder / "fp32.onnx")
    del model
    gc.collect()

    step("checking against PyTorch", 0.4)
    graph = CpuGraph(folder / "fp32.onnx")
    found = {"fp32": agreement.between(expected, agreement.outputs(encoder, graph, items))}
    batches, calibration = graph.batches, Calibration()
    del graph
    if agreement.short(found):
        return found, calibration
    if "int8" in precisions:
        step("quantising", 0.6)
        model, calibration = quantise(folder / "fp32.onnx", batches)
        graphs.save(model, folder / "int8.onnx")
        del model
    for precision in (each for each in precisions if each != "fp32"):
        step(f"checking {precision}", 0.85)
        rows = agreement.outputs(encoder, CpuGraph(folder / f"{precision}.onnx"), items)
        found[precision] = agreement.between(expected, rows)
    return found, calibration


def _example(job: str, spec: dict[str, Any]) -> Feeds:
    """With padding, or the trace would take the short cut for texts that have none."""
    if job in SEEING:
        return {"pixels": np.zeros((2, 3, spec["size"][1], spec["size"][0]), np.float32)}
    ids = np.full((2, spec["longest"] if spec["fixed"] else 9), 7, np.int64)
    mask = np.ones_like(ids)
    mask[1, -2:] = 0
    return {"ids": ids, "mask": mask}


def _rough_scales(pictures: Rows, captions: Rows) -> dict[str, list[float]]:
    """For a model that nobody has calibrated: where the sample photos and their captions lie."""
    seen, read = (
        np.array([agreement.unit(row) for row in rows[: len(pictures)]]) for rows in (pictures, captions)
    )
    own = np.eye(len(seen), dtype=bool)
    fitting, unrelated = (seen @ read.T)[own].mean(), (seen @ read.T)[~own].mean()
    apart = (seen @ seen.T)[~own].mean()
    return {
        "fit": [float(unrelated + 0.9 * (fitting - unrelated)), float(max(fitting - unrelated, 0.01) / 6)],
        "likeness": [float(apart + 0.35 * (1 - apart)), float(max(1 - apart, 0.01) / 6)],
    }
