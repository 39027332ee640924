"""One model in ONNX Runtime, on the best provider that really loads."""

import contextlib
import io
import logging
import mmap
import re
import sys
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from cutline.errors import CutlineError
from cutline.models import devices
from cutline.models.devices import CPU, CUDA, Accelerator
from cutline.models.manifest import MEND, Entry

log = logging.getLogger("cutline.models")

Feeds = Mapping[str, NDArray[Any]]

_ON_CPU = ("int8", "fp32", "fp16")
_ON_ACCELERATOR = ("fp16", "fp32")
_OUT_OF_MEMORY = re.compile("(?i)out ?of ?memory|failed to allocate|available memory of|alloc_failed")


class Session:
    """Runs one graph. If its accelerator fails, at the start or later, it moves to the CPU and says why."""

    def __init__(
        self, root: Path, entry: Entry, accelerators: Sequence[Accelerator] = (), precision: str | None = None
    ) -> None:
        self._root, self._entry = root, entry
        self._forced = entry.graph_for(precision) if precision else None
        self.problem = ""
        """Why an accelerator is not in use, and how to mend that."""
        self._accelerator: Accelerator | None = None
        # The warm-up has a thread of its own, and DirectML allows one run at a time.
        self._running = threading.Lock()
        self._tables: list[tuple[mmap.mmap, Any]] = []
        if precision and not self._forced:
            raise CutlineError(
                f"{entry.source} has no {precision} graph in {root}. "
                f"Run `cutline models prepare --precision {precision}`."
            )
        for accelerator in accelerators if precision != "int8" else ():
            if self._start_on(accelerator):
                return
        self._start_on_cpu()

    @property
    def provider(self) -> str:
        """As the loaded session reports it, which may not be the one asked for."""
        return str(self._session.get_providers()[0])

    @property
    def accelerated(self) -> bool:
        return self._accelerator is not None

    def run(self, feeds: Feeds) -> NDArray[np.float32]:
        # The exporter drops inputs that a model ignores.
        feeds = {each.name: feeds[each.name] for each in self._session.get_inputs()}
        with self._running:
            if accelerator := self._accelerator:
                try:
                    return self._run_bound(feeds)
                except Exception as error:  # ONNX Runtime's errors share no base class.
                    self._give_up(accelerator, error)
                    self._start_on_cpu()
            result = np.asarray(self._session.run(None, feeds)[0], np.float32)
            self._page_out()
            return result

    def distrust(self, cosine: float) -> None:
        """Move to the CPU, because the accelerator's results differ from the CPU's."""
        with self._running:
            if accelerator := self._accelerator:
                self._report(
                    f"{accelerator.name} gives other results than the CPU on this machine "
                    f"(cosine {cosine:.3f}), so Cutline uses the CPU."
                )
                self._start_on_cpu()

    def _page_out(self) -> None:
        """Leave the vocabulary rows that were read to the file cache, or memory grows with each new word."""
        if sys.platform != "win32":  # Windows trims a process's mapped pages itself.
            for mapping, _ in self._tables:
                mapping.madvise(mmap.MADV_DONTNEED)

    def _run_bound(self, feeds: Feeds) -> NDArray[np.float32]:
        """Copy each input to the device once, and only the result back."""
        rows = len(next(iter(feeds.values())))
        # Kernels and memory plans are chosen for each new shape, so keep the shapes few.
        padded = {
            name: np.concatenate([array, array[-1:].repeat(bucket(rows) - rows, axis=0)])
            for name, array in feeds.items()
        }
        binding = self._session.io_binding()
        for name, array in padded.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output(self._session.get_outputs()[0].name, "cuda" if self.provider == CUDA else "cpu")
        self._session.run_with_iobinding(binding)
        result = np.asarray(binding.copy_outputs_to_cpu()[0][:rows], np.float32)
        if not np.isfinite(result).all():
            raise ArithmeticError(f"the {self.precision} graph overflowed")
        return result

    def _start_on(self, accelerator: Accelerator) -> bool:
        if accelerator.obstacle:
            self.problem = accelerator.obstacle
            log.info("%s", self.problem)
            return False
        precision = self._forced or next((p for p in _ON_ACCELERATOR if p in self._entry.precisions), None)
        if precision is None:
            self._report(
                f"The models have no graphs for {accelerator.name}, so they run on the CPU. "
                "Run `cutline models prepare --precision fp16`."
            )
            return False
        self._entry.check(self._root, deep=True, precision=precision)
        try:
            if accelerator.provider == CUDA:
                _load_nvidia_libraries()
            session = self._open(precision, accelerator.provider, accelerator.options)
            if session.get_providers()[0] != accelerator.provider:
                raise RuntimeError("its libraries did not load")
        except Exception as error:
            self._give_up(accelerator, error)
            return False
        self._session, self.precision, self._accelerator, self.problem = session, precision, accelerator, ""
        return True

    def _start_on_cpu(self) -> None:
        self._accelerator = None
        self.precision = self._forced or next(p for p in _ON_CPU if p in self._entry.precisions)
        self._entry.check(self._root, deep=True, precision=self.precision)
        try:
            self._session = self._open(self.precision, CPU, {})
        except CutlineError:
            raise
        except Exception as error:
            raise CutlineError(f"Cannot load {self._entry.source}: {_first_line(error)}. {MEND}") from error

    def _open(self, precision: str, provider: str, options: dict[str, str]) -> Any:
        path = self._root / self._entry.folder / f"{precision}.onnx"
        providers = [(provider, options)] if provider == CPU else [(provider, options), (CPU, {})]
        settings = session_options()
        if precision == "int8":
            # Mapped here and not by the runtime, so that `_page_out` can reach them.
            for name, (offset, *shape) in self._entry.tables.items():
                table = np.memmap(path.with_suffix(".weights"), np.int8, "r", offset, tuple(shape))
                value = onnxruntime.OrtValue.ortvalue_from_numpy(table)
                self._tables.append((cast(mmap.mmap, table.base), value))
                settings.add_initializer(name, value)
        # Its own fallback would print to standard output, and leave the fp16 graph on the CPU.
        return onnxruntime.InferenceSession(str(path), settings, providers=providers, enable_fallback=False)

    def _give_up(self, accelerator: Accelerator, error: Exception) -> None:
        if _OUT_OF_MEMORY.search(str(error)):
            cause = "it ran out of memory"
            mend = "Close other programs that use the GPU, and restart Cutline."
        else:
            cause, mend = _first_line(error), accelerator.mend
        self._report(f"{accelerator.name} failed ({cause}), so Cutline falls back to the CPU. {mend}")

    def _report(self, problem: str) -> None:
        self.problem = problem
        _warn_once(problem)


def session_options() -> Any:
    onnxruntime.disable_telemetry_events()
    # Its warnings are none that a user can act on, and its errors are raised as well.
    onnxruntime.set_default_logger_severity(4)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = devices.threads()
    options.inter_op_num_threads = 1
    # Spinning threads would starve the picture matching that runs beside the models, and drain a battery.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # A plan is kept for each input shape ever seen, so memory would grow. DirectML refuses them too.
    options.enable_mem_pattern = False
    return options


def bucket(size: int) -> int:
    """The next of 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on."""
    power = 1 << (size - 1).bit_length()
    return power * 3 // 4 if power * 3 // 4 >= size else power


@cache
def _load_nvidia_libraries() -> None:
    """Load them from site-packages, where the `cuda` extra puts them and the system does not look."""
    with contextlib.redirect_stdout(io.StringIO()):
        onnxruntime.preload_dlls()


@cache
def _warn_once(problem: str) -> None:
    log.warning("%s", problem)


def _first_line(error: Exception) -> str:
    """Extract the cause from a runtime error, which starts with C++ source paths and signatures."""
    line = (str(error).strip().splitlines() or [type(error).__name__])[0]
    for sign in ("CUDA failure", "Failed to load library"):
        if sign in line:
            line = line[line.index(sign) :].split(" ; ")[0]
    return line[-200:].rstrip(". ")
