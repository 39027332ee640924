"""The two ways to do the benchmark's check. Each takes any `Models`, and starts with nothing cached."""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from cutline.check.checker import Checker
from cutline.errors import CutlineError
from cutline.measure.speed import Timing
from cutline.models import Models
from cutline.models.manifest import JOBS
from cutline.pictures import shared_pixels
from cutline_export.bench.case import Search, benchmark_case, warm_up_case


async def everything(models: Models) -> Timing:
    """Every picture and text through every model, and nothing else."""
    inputs = benchmark_case().inputs()
    watch = _Stopwatch(models)
    rows = {
        "pictures": await models.embed_pictures(inputs["pictures"]),
        "captions": await models.embed_captions(inputs["captions"]),
        "sentences": await models.embed_sentences(inputs["sentences"]),
        "entailment": await models.entailment(inputs["entailment"]),
    }
    names = [
        [[name.start, name.end, name.kind] for name in found] for found in await models.names(inputs["names"])
    ]
    return watch.stop({job: each.tolist() for job, each in rows.items()} | {"names": names})


async def check(models: Models) -> Timing:
    """The whole check, with every installed plugin that runs offline."""
    search = Search(warm_up_case())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        async with Checker(home=home, offline=True, models=models, modules={search.name: search}) as checker:
            for plugin in checker.plugins():
                if plugin["kind"] == "reasoner":
                    checker.configure(plugin["name"], {"enabled": False})
            await checker.check(search.case.claim)
            search.case = benchmark_case()
            watch = _Stopwatch(models)
            report = await checker.check(search.case.claim)
            timing = watch.stop(
                {
                    "verdict": report.verdict,
                    "score": report.score,
                    "evidence": len(report.evidence),
                    "copies": sum(item.same_image is True for item in report.evidence),
                    "plugins": {run.name: run.seconds for run in report.plugins if run.status != "skipped"},
                }
            )
    # A check that leaves work undone would look fast.
    faults = [f"{run.name}: {run.detail}" for run in report.plugins if run.status in ("failed", "timed-out")]
    if faults or report.state != "done":
        raise CutlineError(f"The benchmark's check did not complete. {' '.join(faults) or report.summary}")
    return timing


def peak_megabytes() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset) // 10**6
    if sys.platform == "linux":
        # There `ru_maxrss` starts at the peak of whichever process started this one.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 // 10**6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 10**6


class _Stopwatch:
    def __init__(self, models: Models) -> None:
        models.forget()
        shared_pixels.cache_clear()
        self._models, self._before, self._start = models, models.usage(), time.perf_counter()

    def stop(self, outputs: dict[str, Any]) -> Timing:
        seconds, usage = time.perf_counter() - self._start, self._models.usage()
        return Timing(
            seconds=seconds,
            stages={job: usage[job]["seconds"] - self._before[job]["seconds"] for job in JOBS},
            items={job: int(usage[job]["items"] - self._before[job]["items"]) for job in JOBS},
            outputs=outputs,
        )
