"""An int8 graph that keeps a transformer's accuracy, and gives each item the same result in any batch.

ONNX Runtime's own quantiser takes one scale for a whole batch, so a few huge activations drown the rest,
and an item's result depends on its neighbours. Here each token has its own scale, and channels that are
always large are evened out first (SmoothQuant: Xiao and others, 2022).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from cutline.models.devices import CPU
from cutline.models.recipes.formulas import Floats, row_integers, row_scales, to_int8
from cutline.models.session import Feeds, session_options
from cutline_export import graphs

_SMALLEST_MATRIX = 64 * 64
_SMALLEST_TABLE = 2048
_ROWS_PER_BATCH = 192


@dataclass(frozen=True)
class Calibration:
    """What a recipe needs to quantise the same weights again, with no samples."""

    evenings: dict[str, Floats] = field(default_factory=dict)
    steps: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each new tensor, an operation of a formula, and the fp32 tensors and evenings that it takes."""


def quantise(fp32: Path, batches: Iterable[Feeds]) -> tuple[onnx.ModelProto, Calibration]:
    """`batches` are sample inputs, from which it learns which channels are large."""
    model = onnx.load(fp32, load_external_data=False)
    graph = _Graph(model, fp32.parent)
    products: dict[str, list[onnx.NodeProto]] = defaultdict(list)
    for node in model.graph.node:
        shape = graph.shape(node.input[1]) if node.op_type == "MatMul" else ()
        if len(shape) == 2 and shape[0] * shape[1] >= _SMALLEST_MATRIX and shape[0] % 2 == 0:
            products[node.input[0]].append(node)
    seen = _observe(fp32, list(products), batches)
    for node in model.graph.node:
        shape = graph.shape(node.input[0]) if node.op_type == "Gather" else ()
        if node.op_type == "MatMul" and node.input[0] in seen and node in products[node.input[0]]:
            if node == products[node.input[0]][0]:
                _quantise_products(graph, products[node.input[0]], seen[node.input[0]])
        elif len(shape) == 2 and shape[0] >= _SMALLEST_TABLE and not any(a.i for a in node.attribute):
            _quantise_table(graph, node)
        else:
            graph.nodes.append(node)
    return graph.finish(), graph.calibration


def _observe(fp32: Path, names: Sequence[str], batches: Iterable[Feeds]) -> dict[str, Floats]:
    """Sample rows of each activation. One with a single row for each item is not worth any error."""
    model = onnx.load(fp32, load_external_data=False)
    model.graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names)
    probe = fp32.with_name("probe.onnx")
    probe.write_bytes(model.SerializeToString())
    session = onnxruntime.InferenceSession(str(probe), session_options(), providers=[CPU])
    probe.unlink()
    random, rows = np.random.default_rng(0), defaultdict(list)
    for feeds in batches:
        inputs = {each.name: feeds[each.name] for each in session.get_inputs()}
        for name, values in zip(names, session.run(names, inputs) if names else (), strict=True):
            flat = values.reshape(-1, values.shape[-1])
            if len(flat) > len(next(iter(inputs.values()))):
                rows[name].append(flat[random.permutation(len(flat))[:_ROWS_PER_BATCH]])
    return {name: np.concatenate(parts) for name, parts in rows.items()}


def _quantise_products(graph: _Graph, nodes: Sequence[onnx.NodeProto], sample: Floats) -> None:
    """Replace the products of one activation with each of its weight matrices."""
    weights = [graph.array(node.input[1]) for node in nodes]
    evening = _evening(sample, weights)
    key = f"evening {len(graph.calibration.evenings)}"
    graph.calibration.evenings[key] = evening
    evened = sample / evening
    # After a GELU there is little below zero, so zero goes where it leaves the most levels in use.
    above, below = np.maximum(evened.max(axis=1), 0).mean(), np.maximum(-evened.min(axis=1), 0).mean()
    zero = int(np.clip(np.round(255 * below / (above + below + 1e-12)), 1, 254))

    one, last, zero_point = (
        graph.constant(np.float32(1)),
        graph.constant([-1]),
        graph.constant(np.uint8(zero)),
    )
    values = graph.add("Mul", nodes[0].input[0], graph.constant(1 / evening, "inverse", key))
    step = graph.add(
        "Max",
        graph.add("Mul", graph.add("ReduceMax", values, last), graph.constant(np.float32(1 / (255 - zero)))),
        graph.add("Mul", graph.add("ReduceMin", values, last), graph.constant(np.float32(-1 / zero))),
        graph.constant(np.float32(1e-12)),
    )
    levels = graph.add(
        "QuantizeLinear", graph.add("Mul", values, graph.add("Reciprocal", step)), one, zero_point
    )
    for node, weight in zip(nodes, weights, strict=True):
        integers, scales = to_int8(weight * evening[:, None])
        matrix = graph.constant(integers, "integers", node.input[1], key)
        inputs = levels, matrix, one, graph.constant(scales, "scales", node.input[1], key), zero_point
        product = graph.add("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
        graph.add("Mul", product, step, output=node.output[0])


def _evening(sample: Floats, weights: Sequence[Floats]) -> Floats:
    """What to divide each channel by, so that activations and weights share the difficulty."""
    tokens = sample / np.maximum(np.sqrt(np.mean(sample**2, axis=1, keepdims=True)), 1e-12)
    activation = np.mean(tokens**4, axis=0) ** 0.25
    weight = np.sqrt(sum(np.mean(matrix**2, axis=1) for matrix in weights))
    # A channel that the samples hardly use may be busy on other inputs, and must not be blown up.
    activation = np.maximum(activation, np.median(activation) + 1e-6)
    weight = np.maximum(weight, np.median(weight) / 8 + 1e-9)
    evening = np.sqrt(activation / weight)
    return np.asarray(evening / np.median(evening), np.float32)


def _quantise_table(graph: _Graph, node: onnx.NodeProto) -> None:
    name, table = node.input[0], graph.array(node.input[0])
    integers = graph.constant(row_integers(table), "row_integers", name)
    rows = graph.add("Cast", graph.add("Gather", integers, node.input[1]), to=TensorProto.FLOAT)
    scales = graph.constant(row_scales(table), "row_scales", name)
    graph.add("Mul", rows, graph.add("Gather", scales, node.input[1]), output=node.output[0])


class _Graph:
    """A graph that is being written anew from a saved one, whose weights are read only as needed."""

    def __init__(self, model: onnx.ModelProto, folder: Path) -> None:
        self._model, self._folder = model, folder
        self._old = {tensor.name: tensor for tensor in model.graph.initializer}
        self._new: dict[str, Any] = {}
        self.nodes: list[onnx.NodeProto] = []
        self.calibration = Calibration()

    def shape(self, name: str) -> tuple[int, ...]:
        tensor = self._old.get(name)
        return tuple(tensor.dims) if tensor is not None and tensor.data_type == TensorProto.FLOAT else ()

    def array(self, name: str) -> NDArray[Any]:
        return graphs.array(self._old[name], self._folder)

    def constant(self, value: Any, *step: str) -> str:
        name = f"int8.constant{len(self._new)}"
        self._new[name] = np.asarray(value)
        if step:
            self.calibration.steps[name] = step
        return name

    def add(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        name = f"int8.{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output or name], name, **attributes))
        return output or name

    def finish(self) -> onnx.ModelProto:
        old, used = self._model.graph, {name for node in self.nodes for name in node.input}
        model = helper.make_model(
            helper.make_graph(self.nodes, old.name, old.input, old.output),
            opset_imports=[*self._model.opset_import, helper.make_opsetid("com.microsoft", 1)],
            ir_version=self._model.ir_version,
        )
        for name, array in (
            {name: self.array(name) for name in self._old if name in used} | self._new
        ).items():
            model.graph.initializer.append(numpy_helper.from_array(array, name))
        return model
