"""The arithmetic that makes a graph's tensors from a download's. The exporter quantises with it too.

Each sum is taken in a fixed order, so that every machine makes the same weights.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from cutline.models.recipes import TUNING, Formula

Array = NDArray[Any]
Floats = NDArray[np.float32]
Evaluate = Callable[[Formula], Array]

LARGEST_HALF = 3e4
_SMALLEST_HALF = 5.96e-8
_ROWS_AT_ONCE = 4096
_RUN = 192


@contextmanager
def evaluating(download: Path, arrays: Mapping[str, Array]) -> Iterator[Evaluate]:
    """Lend a function that works out formulas over a downloaded safetensors file and a recipe's arrays."""
    with safe_open(download, "np") as hub, safe_open(TUNING, "np") as tuning:
        operations = {"hub": hub.get_tensor, "tuning": tuning.get_tensor, "kept": arrays.__getitem__}
        operations |= _OPERATIONS

        def evaluate(formula: Formula) -> Array:
            name, *arguments = formula
            return np.asarray(
                operations[name](*(evaluate(a) if isinstance(a, list) else a for a in arguments))
            )

        yield evaluate


def to_int8(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """A matrix as integers, and each column's scale.

    Without VNNI, x86 adds the products of each two rows in 16 bits. So the two must not add up to more
    than 128, which costs less accuracy than the usual remedy of 7-bit weights.
    """
    largest = np.maximum(np.abs(weight).max(axis=0), np.abs(weight[0::2] + weight[1::2]).max(axis=0))
    scales = np.maximum(largest / 127, 1e-12).astype(np.float32)
    return np.rint(weight / scales).astype(np.int8), scales


def row_scales(table: Array) -> Floats:
    """The scale of each row of a vocabulary's table, as a column."""
    return _by_rows(lambda rows: np.maximum(np.abs(rows).max(axis=1, keepdims=True) / 127, 1e-12), table)


def row_integers(table: Array) -> NDArray[np.int8]:
    return _by_rows(lambda rows: np.rint(rows / row_scales(rows)).astype(np.int8), table)


def _half(values: Array) -> NDArray[np.float16]:
    """Nothing vanishes, and nothing overflows."""

    def convert(rows: Floats) -> Array:
        return np.asarray(np.sign(rows) * np.abs(rows).clip(_SMALLEST_HALF, LARGEST_HALF), np.float16)

    return _by_rows(convert, values)


def _by_rows(convert: Callable[[Floats], Array], table: Array) -> Array:
    """A whole vocabulary in single precision would take most of a gigabyte."""
    starts = range(0, len(table), _ROWS_AT_ONCE)
    parts = [convert(_single(table[start : start + _ROWS_AT_ONCE])) for start in starts]
    return np.asarray(np.concatenate(parts))


def _single(values: Array) -> Floats:
    return np.asarray(values, np.float32)


def _tuned(base: Array, up: Array, down: Array) -> Floats:
    """A layer's weights with its low-rank update folded in."""
    update = np.zeros(base.shape, np.float32)
    for column, row in zip(2 * _single(up).T, _single(down), strict=True):
        update += np.outer(column, row)
    return _single(base) + update


def _normalised(rows: Array, mean: Floats, inverse_deviation: Floats, weight: Array, bias: Array) -> Floats:
    return _single(((_single(rows) - mean) * inverse_deviation).astype(np.float64) * weight + bias)


def _distances(positions: Floats, rows: Array, weight: Array, bias: Array, scale: float, heads: int) -> Array:
    """DeBERTa's relative positions, projected once and laid out by head and by distance."""
    used, order = np.unique(rows, return_inverse=True)
    columns = np.ascontiguousarray(weight.T, np.float64)
    projected = np.concatenate([_linear(part, columns, bias) for part in np.array_split(positions[used], 8)])
    return np.asarray((projected[order] * np.float32(scale)).reshape(len(rows), heads, -1).transpose(1, 2, 0))


def _linear(rows: Floats, columns: Array, bias: Array) -> Floats:
    """A product that is rounded as it was in the export on which the reader's decision was calibrated.

    That is by fused multiply-adds, in runs. The int8 graph turns a change in a last digit into one of
    hundredths in a probability, and a library's product has another order on each processor.
    """
    result = np.tile(_single(bias), (len(rows), 1))
    for start in range(0, len(columns), _RUN):
        run = np.zeros_like(result)
        for values, column in zip(rows.T[start : start + _RUN], columns[start : start + _RUN], strict=True):
            np.add(run, np.outer(values, column), out=run)
        result += run
    return result


_OPERATIONS: dict[str, Any] = {
    "transposed": np.transpose,
    "tuned": _tuned,
    "normalised": _normalised,
    "distances": _distances,
    "single": _single,
    "half": _half,
    "inverse": lambda evening: 1 / evening,
    "integers": lambda weight, evening: to_int8(_single(weight) * evening[:, None])[0],
    "scales": lambda weight, evening: to_int8(_single(weight) * evening[:, None])[1],
    "row_integers": row_integers,
    "row_scales": row_scales,
}
