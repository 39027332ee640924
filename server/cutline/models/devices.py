"""Which processors to try, with how many threads, and at what precision."""

import ctypes
import ctypes.util
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec

import psutil

from cutline.errors import BadInput
from cutline.models.manifest import PRECISIONS

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
DIRECTML = "DmlExecutionProvider"
COREML = "CoreMLExecutionProvider"

_MOST_THREADS = 8
_LEAST_CAPABILITY = (7, 5)
_LEAST_DRIVER = 13_000
"""ONNX Runtime is built for CUDA 13, which needs a Turing card and a driver of the 580 series."""
_INSTALL_CUDA = (
    'Install NVIDIA\'s libraries with `pip install "cutline[cuda]"`, and run `cutline models prepare`.'
)


@dataclass(frozen=True)
class Accelerator:
    """An execution provider that this machine seems to have, and what to tell the user if it fails."""

    provider: str
    mend: str
    options: dict[str, str] = field(default_factory=dict)
    obstacle: str = ""
    """Why it is known not to work, so that it is not tried."""

    @property
    def name(self) -> str:
        return self.provider.removesuffix("ExecutionProvider").replace("Dml", "DirectML")


@dataclass(frozen=True)
class Card:
    """The first NVIDIA card, and what is installed for it."""

    capability: tuple[int, int]
    driver: int
    """The newest CUDA that the driver runs, as 12040 for 12.4."""
    libraries: bool


ACCELERATORS = (
    Accelerator(
        CUDA,
        _INSTALL_CUDA,
        # The arena's default doubles on each growth, which a small card cannot afford. It has no
        # `gpu_mem_limit`: the batches bound it, and a limit could only fail a card that has room.
        {"arena_extend_strategy": "kSameAsRequested", "cudnn_conv_algo_search": "HEURISTIC"},
    ),
    Accelerator(DIRECTML, "Update the graphics driver."),
    Accelerator(COREML, "Unset CUTLINE_DEVICE.", {"ModelFormat": "MLProgram", "MLComputeUnits": "ALL"}),
)


def accelerators() -> list[Accelerator]:
    """List the accelerators that this machine seems to have, best first."""
    if (choice := _choice("CUTLINE_DEVICE", ("auto", "cpu", "coreml"))) == "cpu":
        return []
    import onnxruntime

    return offered(onnxruntime.get_available_providers(), nvidia_card(), coreml=choice == "coreml")


def offered(providers: Sequence[str], card: Card | None, *, coreml: bool = False) -> list[Accelerator]:
    """Pick the accelerators among `providers`.

    CUDA needs a card: the GPU build lists it everywhere. CoreML must be asked for: on graphs of dynamic
    shape it has aborted processes, which no comparison or fallback can catch.
    """
    cuda, directml, apple = ACCELERATORS
    found = [replace(cuda, obstacle=_obstacle(card))] if card else []
    return [each for each in (*found, directml, *([apple] if coreml else [])) if each.provider in providers]


def _obstacle(card: Card) -> str:
    if card.capability < _LEAST_CAPABILITY:
        major, minor = card.capability
        other = " On Windows, `onnxruntime-directml` may use it." if sys.platform == "win32" else ""
        return (
            f"This NVIDIA card has compute capability {major}.{minor}, and CUDA 13 needs 7.5 (a GTX 16, "
            f"an RTX or later). No driver changes that, so Cutline uses the CPU.{other}"
        )
    if card.driver < _LEAST_DRIVER:
        return "The NVIDIA driver is too old for CUDA 13, so Cutline uses the CPU. Update it to 580 or later."
    return "" if card.libraries else f"Cutline uses the CPU, and could use the NVIDIA card. {_INSTALL_CUDA}"


@cache
def nvidia_card() -> Card | None:
    count, card, major, minor, version = (ctypes.c_int() for _ in range(5))
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        # Each call returns 0 for success. Attributes 75 and 76 are the compute capability.
        failed = (
            driver.cuInit(0)
            or driver.cuDeviceGetCount(ctypes.byref(count))
            or not count
            or driver.cuDeviceGet(ctypes.byref(card), 0)
            or driver.cuDeviceGetAttribute(ctypes.byref(major), 75, card)
            or driver.cuDeviceGetAttribute(ctypes.byref(minor), 76, card)
            or driver.cuDriverGetVersion(ctypes.byref(version))
        )
    except (OSError, AttributeError):
        return None
    return None if failed else Card((major.value, minor.value), version.value, _has_cudnn())


def _has_cudnn() -> bool:
    """From the `cuda` extra, or from the system."""
    if find_spec("nvidia") and find_spec("nvidia.cudnn"):
        return True
    return bool(ctypes.util.find_library("cudnn64_9" if sys.platform == "win32" else "cudnn"))


def forced_precision() -> str | None:
    choice = _choice("CUTLINE_PRECISION", ("auto", *PRECISIONS))
    return None if choice == "auto" else choice


def threads() -> int:
    """Count one thread for each usable core: a second on the same core only slows matrix products."""
    if chosen := os.environ.get("CUTLINE_THREADS", "").strip():
        if not chosen.isdecimal() or not 1 <= int(chosen) <= 256:
            raise BadInput(f"CUTLINE_THREADS must be a whole number from 1 to 256, not {chosen!r}.")
        return int(chosen)
    cores: int = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return min(cores, _MOST_THREADS)


def _choice(variable: str, choices: Sequence[str]) -> str:
    chosen = os.environ.get(variable, "").strip().lower() or choices[0]
    if chosen not in choices:
        raise BadInput(f"{variable} must be one of {', '.join(choices)}, not {chosen!r}.")
    return chosen
