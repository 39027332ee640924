"""Exports the default models, and writes their recipes: `python -m cutline_export.recipes [JOB...]`."""

from __future__ import annotations

import io
import json
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors import safe_open

from cutline.home.files import replacing
from cutline.models import recipes
from cutline.models.defaults import DEFAULTS
from cutline.models.manifest import PRECISIONS
from cutline.models.recipes import TUNING, Formula, Recipe
from cutline.models.recipes.download import WEIGHTS
from cutline.models.recipes.formulas import Array, Evaluate, evaluating
from cutline_export import graphs, hub
from cutline_export.exporting import Exported, export
from cutline_export.reader.attention import position_rows
from cutline_export.reader.network import LONGEST

_POSITIONS = ("rel_embeddings.weight", "LayerNorm.weight", "LayerNorm.bias")
_MOST_KEPT = 2**18
"""Bytes of one tensor that a recipe may carry itself, since no formula makes it."""


def derive(job: str, exported: Exported, folder: Path, source: Path) -> Recipe:
    """The recipe of a model that was exported from the download `source` into `folder`, fp32 included."""
    arrays: dict[str, Array] = {}
    with evaluating(source / WEIGHTS, arrays) as evaluate:
        offered = [
            *_stored(source / WEIGHTS, "hub"),
            *(_of_reader(source, evaluate, arrays) if job == "reader" else ()),
        ]
        origins = _find(dict(graphs.weights(folder / "fp32.onnx")), offered, evaluate, arrays)
    weights = {
        precision: [
            (graphs.offset(tensor), _formula(tensor, origins, exported, arrays))
            for tensor in graphs.external(folder / f"{precision}.onnx")
        ]
        for precision in exported.entry.precisions
    }
    pieces = exported.entry.preprocessing.get("pieces")
    small = [path for path in sorted(folder.iterdir()) if path.suffix != ".weights" and path.name != pieces]
    return Recipe(
        entry=replace(exported.entry, agreement={}),
        files={path.name: path.read_bytes() for path in small},
        weights=weights,
        vocabularies={pieces: _vocabulary(folder / pieces, source)} if pieces else {},
        arrays=arrays,
        expected=list(exported.expected),
    )


def _stored(file: Path, operation: str) -> Iterator[Formula]:
    """Each tensor of the file. ONNX holds a linear layer's matrix transposed."""
    with safe_open(file, "np") as tensors:
        for name in tensors.offset_keys():
            yield [operation, name]
            if len(tensors.get_slice(name).get_shape()) == 2:
                yield ["transposed", [operation, name]]


def _of_reader(source: Path, evaluate: Evaluate, arrays: dict[str, Array]) -> Iterator[Formula]:
    """The tuning's own tensors, the layers that it updates, and the tables of `Attention`."""
    config, encoder = json.loads((source / "config.json").read_bytes()), "deberta.encoder"
    for formula in _stored(TUNING, "tuning"):
        yield formula
        if formula[0] == "tuning" and (layer := formula[1].removesuffix(".up.weight")) != formula[1]:
            base = ["hub", f"{encoder}.layer.{layer.removeprefix('layers.')}.weight"]
            yield ["transposed", ["tuned", base, formula, ["tuning", f"{layer}.down.weight"]]]
    table, *norm = (["hub", f"{encoder}.{name}"] for name in _POSITIONS)
    _, mean, inverse = torch.native_layer_norm(
        torch.tensor(evaluate(table)).float(), [config["hidden_size"]], None, None, config["layer_norm_eps"]
    )
    arrays |= {"mean": mean.numpy(), "inverse deviation": inverse.numpy()}
    positions = ["normalised", table, ["kept", "mean"], ["kept", "inverse deviation"], *norm]
    buckets, heads = config["position_buckets"], config["num_attention_heads"]
    rows = position_rows(LONGEST, buckets, config["max_position_embeddings"], buckets)
    scales = 1, (3 * config["hidden_size"] // heads) ** -0.5
    for kind, indices, scale in zip(("key", "query"), rows, scales, strict=True):
        arrays[f"{kind} rows"] = indices.numpy()
        for index in range(config["num_hidden_layers"]):
            layer = f"{encoder}.layer.{index}.attention.self.{kind}_proj"
            projection = ["hub", f"{layer}.weight"], ["hub", f"{layer}.bias"]
            yield ["distances", positions, ["kept", f"{kind} rows"], *projection, scale, heads]


def _find(
    wanted: dict[str, Array], offered: list[Formula], evaluate: Evaluate, arrays: dict[str, Array]
) -> dict[str, Formula]:
    """For each tensor of a graph, the formula that gives its values. Tracing loses most of the names."""
    found: dict[str, tuple[float, Formula]] = {}
    for formula in offered:
        made = evaluate(formula)
        for name, tensor in wanted.items():
            if tensor.shape == made.shape and np.allclose(tensor.flat[:64], made.flat[:64], atol=1e-4):
                parts = zip(np.array_split(tensor, 64), np.array_split(made, 64), strict=True)
                error = max(float(np.abs(ours - theirs).max(initial=0)) for ours, theirs in parts)
                if error < found.get(name, (1e-4,))[0]:
                    found[name] = error, formula
    for name in (name for name in wanted if name not in found):
        if wanted[name].nbytes > _MOST_KEPT:
            raise ValueError(f"No formula makes {name} from the download.")
        arrays[name], found[name] = np.array(wanted[name]), (0, ["kept", name])
    return {name: formula for name, (_, formula) in found.items()}


def _formula(
    tensor: onnx.TensorProto, origins: dict[str, Formula], exported: Exported, arrays: dict[str, Array]
) -> Formula:
    if tensor.name in origins:
        casts = {onnx.TensorProto.FLOAT: "single", onnx.TensorProto.FLOAT16: "half"}
        cast = next((name for kind, name in casts.items() if kind == tensor.data_type), None)
        return [cast, origins[tensor.name]] if cast else origins[tensor.name]
    operation, *arguments = exported.calibration.steps[tensor.name]
    arrays |= exported.calibration.evenings
    return [operation, *(origins.get(name, ["kept", name]) for name in arguments)]


def _vocabulary(pieces: Path, source: Path) -> dict[str, Any]:
    from sentencepiece import SentencePieceProcessor

    for path in source.glob("*.model"):
        if path.read_bytes() == pieces.read_bytes():
            return {"download": path.name}
    model = SentencePieceProcessor(model_file=str(pieces))
    special = [index for index in range(len(model)) if model.IsControl(index)]
    return {"download": "tokenizer.json", "unknown": model.unk_id(), "special": special}


def write(recipe: Recipe, path: Path) -> None:
    fields = {name: getattr(recipe, name) for name in ("weights", "vocabularies")}
    arrays, expected = io.BytesIO(), io.BytesIO()
    np.savez(arrays, allow_pickle=False, **recipe.arrays)
    np.savez(expected, *recipe.expected)
    members = recipe.files | {
        "recipe.json": json.dumps({"entry": asdict(recipe.entry), **fields}).encode(),
        "arrays.npz": arrays.getvalue(),
        "expected.npz": expected.getvalue(),
    }
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def main(jobs: list[str]) -> None:
    for job in jobs or DEFAULTS:
        source = DEFAULTS[job].source
        with tempfile.TemporaryDirectory() as scratch:
            made = export(
                job, source, PRECISIONS, Path(scratch), lambda step, share, again=False: print(step)
            )
            for part, exported in made.items():
                if set(exported.entry.precisions) != set(PRECISIONS):
                    sys.exit(f"A graph for {part} falls short: {exported.entry.agreement}")
                recipe = derive(part, exported, Path(scratch, part), hub.fetch(source)[0])
                write(recipe, recipes.FOLDER / f"{part}.zip")


if __name__ == "__main__":
    main(sys.argv[1:])
