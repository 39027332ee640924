"""From PyTorch to an ONNX graph, and that graph in half precision."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from cutline.models.recipes.formulas import LARGEST_HALF, Array
from cutline.models.session import Feeds
from cutline_export.original import Original

OPSET = 20
_LEAST_EXTERNAL = 1024


class _Wrapped(torch.nn.Module):
    def __init__(self, original: Original) -> None:
        super().__init__()
        self.model, self.call = original.model, original.forward

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.call(*inputs)


def trace(original: Original, example: Feeds, scratch: Path, *, any_length: bool) -> onnx.ModelProto:
    """The fp32 graph, for any number of items."""
    axes = {0: "batch", 1: "tokens"} if any_length else {0: "batch"}
    # The fused path has no ONNX form.
    torch.backends.mha.set_fastpath_enabled(False)
    with tempfile.TemporaryDirectory(dir=scratch) as folder, torch.no_grad():
        path = str(Path(folder) / "traced.onnx")
        torch.onnx.export(
            _Wrapped(original).eval(),
            tuple(torch.from_numpy(example[name]) for name in original.inputs),
            path,
            input_names=list(original.inputs),
            output_names=["output"],
            dynamic_axes={**dict.fromkeys(original.inputs, axes), "output": {0: "batch"}},
            opset_version=OPSET,
            dynamo=False,
        )
        model = onnx.load(path)
    _hoist_constants(model.graph)
    return model


def _hoist_constants(graph: onnx.GraphProto) -> None:
    """Make weights of the large constants, so that they are saved beside the graph as well."""
    for index in reversed(range(len(graph.node))):
        node = graph.node[index]
        if node.op_type == "Constant":
            tensor = node.attribute[0].t
            if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.raw_data) >= _LEAST_EXTERNAL:
                tensor.name = node.output[0]
                graph.initializer.append(tensor)
                del graph.node[index]


def halve(model: onnx.ModelProto) -> onnx.ModelProto:
    """The graph in fp16, which still takes and gives fp32."""
    from onnxruntime.transformers.onnx_model import OnnxModel

    half = OnnxModel(copy(model))
    half.convert_float_to_float16(
        use_symbolic_shape_infer=False, keep_io_types=True, max_finite_val=LARGEST_HALF
    )
    half.topological_sort(is_deterministic=True)
    result: onnx.ModelProto = half.model
    return result


def copy(model: onnx.ModelProto) -> onnx.ModelProto:
    result = onnx.ModelProto()
    result.CopyFrom(model)
    return result


def save(model: onnx.ModelProto, path: Path) -> None:
    """Save it with the weights beside it, which empties `model` of them.

    The runtime maps such a file, so of a vocabulary's table only the rows in use take up memory.
    """
    weights = path.with_suffix(".weights")
    with weights.open("wb") as file:
        for tensor in model.graph.initializer:
            if len(data := tensor.raw_data) >= _LEAST_EXTERNAL:
                file.write(bytes(-file.tell() % 64))
                onnx.external_data_helper.set_external_data(tensor, weights.name, file.tell(), len(data))
                file.write(data)
                tensor.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())


def external(path: Path) -> list[onnx.TensorProto]:
    """The tensors of a saved graph that lie in its weights file."""
    return [
        each for each in onnx.load(path, load_external_data=False).graph.initializer if each.external_data
    ]


def offset(tensor: onnx.TensorProto) -> int:
    return int(onnx.external_data_helper.ExternalDataInfo(tensor).offset or 0)


def array(tensor: onnx.TensorProto, folder: Path) -> Array:
    """The values of a tensor of a graph that is saved in `folder`, read only as needed."""
    if not tensor.external_data:
        return onnx.numpy_helper.to_array(tensor)
    path = folder / onnx.external_data_helper.ExternalDataInfo(tensor).location
    kind = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
    return np.asarray(np.memmap(path, kind, "r", offset(tensor), tuple(tensor.dims)))


def weights(path: Path) -> Iterator[tuple[str, Array]]:
    return ((tensor.name, array(tensor, path.parent)) for tensor in external(path))


def tables(path: Path) -> dict[str, list[int]]:
    """Where a saved graph's int8 vocabulary tables lie in its weights, and their shapes."""
    graph = onnx.load(path, load_external_data=False).graph
    gathered = {node.input[0] for node in graph.node if node.op_type == "Gather"}
    return {
        tensor.name: [offset(tensor), *tensor.dims]
        for tensor in graph.initializer
        if tensor.name in gathered and tensor.data_type == onnx.TensorProto.INT8
    }
