"""Makes a default model from its recipe and the hub's weights, and checks it against PyTorch's outputs."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cutline.errors import CutlineError
from cutline.models import agreement, recipes, store
from cutline.models.defaults import DEFAULTS, parts
from cutline.models.encoders import open_encoder
from cutline.models.manifest import PRECISIONS, Entry
from cutline.models.recipes import Recipe, download, formulas
from cutline.models.samples import checked
from cutline.models.tokenizing import sentencepiece_model
from cutline.models.worker import Report

_DOWNLOADING = 0.7
"""Its share of the progress bar."""


def make(job: str, source: str, precisions: Sequence[str], scratch: Path, report: Report) -> dict[str, Entry]:
    """Write the job's graphs and tokenizer into `scratch / job`. `scratch` lies in the model folder."""

    def progress(size: int, total: int) -> None:
        step = f"fetching {source}: {size // 10**6} of {total // 10**6} MB"
        report(step, _DOWNLOADING * size / total, again=True)

    report(f"fetching {source}", 0)
    shipped = {part: recipes.read(part) for part in parts(job)}
    pin, folder = DEFAULTS[job], store.downloads(scratch.parent, job)
    downloads = {
        each["download"]: download.fetch(pin, each["download"], folder, lambda size, total: None)
        for recipe in shipped.values()
        for each in recipe.vocabularies.values()
    }
    downloads[download.WEIGHTS] = download.fetch(pin, download.WEIGHTS, folder, progress)
    entries = {}
    for index, (part, recipe) in enumerate(shipped.items()):
        report(f"{part}: filling and checking", _DOWNLOADING + (1 - _DOWNLOADING) * index / len(shipped))
        entries[part] = fill(part, recipe, downloads, precisions, scratch / part)
    return entries


def fill(
    job: str, recipe: Recipe, downloads: Mapping[str, Path], precisions: Sequence[str], folder: Path
) -> Entry:
    """A graph that falls short on this machine's processor is replaced by the fp32 one."""
    folder.mkdir()
    for name, data in recipe.files.items():
        if Path(name).stem not in PRECISIONS:
            (folder / name).write_bytes(data)
    for name, vocabulary in recipe.vocabularies.items():
        _write_vocabulary(folder / name, downloads[vocabulary["download"]], vocabulary)
    encoder = open_encoder(job, folder, recipe.entry.preprocessing)

    def write_and_check(precision: str) -> dict[str, float]:
        graph = folder / f"{precision}.onnx"
        graph.write_bytes(recipe.files[graph.name])
        _write_weights(graph.with_suffix(".weights"), recipe, downloads[download.WEIGHTS])
        rows = agreement.outputs(encoder, agreement.CpuGraph(graph), checked.inputs(job))
        return agreement.between(recipe.expected, rows)

    found = {precision: write_and_check(precision) for precision in precisions}
    if agreement.short(found) and "fp32" not in found:
        found["fp32"] = write_and_check("fp32")
    if "fp32" in agreement.short(found):
        raise CutlineError(
            f"On this machine, {recipe.entry.source} for {job} does not agree with PyTorch "
            f"(cosine {found['fp32']['least_cosine']:.4f}), so it was not installed."
        )
    kept = agreement.keep(folder, found, precisions)
    tables = recipe.entry.tables if "int8" in kept else {}
    return replace(recipe.entry, precisions=kept, agreement=found, tables=tables)


def _write_weights(path: Path, recipe: Recipe, source: Path) -> None:
    with formulas.evaluating(source, recipe.arrays) as evaluate, path.open("wb") as file:
        for offset, formula in recipe.weights[path.stem]:
            file.seek(offset)
            file.write(np.ascontiguousarray(evaluate(formula)).data)


def _write_vocabulary(path: Path, source: Path, vocabulary: Mapping[str, Any]) -> None:
    if "unknown" not in vocabulary:
        shutil.copyfile(source, path)
        return
    pieces = json.loads(source.read_bytes())["model"]["vocab"]
    path.write_bytes(sentencepiece_model(pieces, vocabulary["unknown"], set(vocabulary["special"])))
