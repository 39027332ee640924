"""Find out which models a folder lacks, and make them in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cutline.errors import CutlineError
from cutline.home.paths import models_folder
from cutline.models import devices, store
from cutline.models.defaults import DEFAULTS, parts
from cutline.models.manifest import ALL_JOBS, JOBS, PRECISIONS, Damaged, Entry

_EXPORT_NEEDS = ("torch", "transformers", "sentence_transformers", "onnx")
_LEAST_FREE = 2 * 2**30


def missing(folder: Path | None = None, jobs: Iterable[str] = JOBS) -> list[str]:
    """The jobs that the folder has no usable model for. It looks at sizes, and reads no model."""
    root = folder or models_folder()
    entries, forced = store.installed(root), devices.forced_precision()
    return [job for job in jobs if not usable(root, entries.get(job), {forced} if forced else set(), False)]


def prepare(
    folder: Path | None = None,
    *,
    sources: Mapping[str, str] | None = None,
    precisions: Iterable[str] = (),
    thorough: bool = False,
    offline: bool = False,
) -> list[str]:
    """Download and make what is missing, and return those jobs. Blocks, with progress on standard error.

    `sources` chooses other models than those in the folder, and `precisions` adds graphs. `thorough`
    also compares checksums, adds graphs for a GPU that has appeared since, and replaces a default model
    of another revision than the pinned one. Without it, a model that no check needs may stay missing.
    `offline` uses only what was downloaded before.
    """
    root = folder or models_folder()
    wanted = {*precisions, *filter(None, [devices.forced_precision()])}
    lacking = missing(root, ALL_JOBS)
    try:
        return _prepare(root, sources or {}, wanted, thorough, offline)
    except CutlineError as error:
        if thorough or sources or precisions or missing(root):
            raise
        print(f"{error} Until then, adding to the archive is slower.", file=sys.stderr)
        return [job for job in lacking if job in JOBS]


def _prepare(
    root: Path, sources: Mapping[str, str], wanted: set[str], deep: bool, offline: bool
) -> list[str]:
    if not (plan := _plan(root, sources, wanted, deep)):
        return []
    if not can_export() and (others := [each["source"] for each in plan if not _has_recipe(each)]):
        raise CutlineError(
            f'{others[0]} is not a default model, so making it needs `pip install "cutline[export]"`. '
            "Or run `cutline models install FILE` with a pack from another machine."
        )
    with store.staging(root) as scratch:
        # Another process may have done the work while we waited for the lock.
        if not (plan := _plan(root, sources, wanted, deep)):
            return []
        if (free := shutil.disk_usage(root).free) < _LEAST_FREE:
            raise CutlineError(
                f"The disk of {root} is too full: the models need 2 GB, and {free >> 20} MB are free. "
                "Make room, or set CUTLINE_MODELS to another folder."
            )
        return _make(root, scratch, plan, offline)


def can_export() -> bool:
    return all(find_spec(name) for name in _EXPORT_NEEDS)


def usable(root: Path, entry: Entry | None, precisions: set[str], deep: bool) -> bool:
    """Whether the model is whole, has these graphs, and was tuned for this release."""
    if entry is None or not all(map(entry.graph_for, precisions)):
        return False
    reader = DEFAULTS["reader"]
    if entry.source == reader.source and entry.preprocessing.get("tuning") != reader.tuning:
        return False
    try:
        entry.check(root, deep=deep)
    except Damaged:
        return False
    return True


def _plan(root: Path, sources: Mapping[str, str], wanted: set[str], deep: bool) -> list[dict[str, Any]]:
    entries, plan = store.installed(root), []
    for job, default in DEFAULTS.items():
        have = [entries.get(each) for each in parts(job)]
        source = sources.get(job) or (have[0].source if have[0] else default.source)
        pinned = source == default.source
        needed = wanted | (_for_gpu() if deep and (pinned or can_export()) else set())
        if (deep and pinned and any(part and part.revision != default.revision for part in have)) or not all(
            part and part.source == source and usable(root, part, needed, deep) for part in have
        ):
            graphs = {"int8", *wanted, *_for_gpu(), *(have[0].precisions if have[0] else ())}
            plan.append({"job": job, "source": source, "precisions": [p for p in PRECISIONS if p in graphs]})
    return plan


def _for_gpu() -> set[str]:
    return {"fp16"} if any(not each.obstacle for each in devices.accelerators()) else set()


def _has_recipe(step: Mapping[str, Any]) -> bool:
    return bool(step["source"] == DEFAULTS[step["job"]].source)


def _make(root: Path, scratch: Path, plan: list[dict[str, Any]], offline: bool) -> list[str]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    console.print(f"Preparing models in {root}. This happens once, and takes some minutes.")
    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    done: list[str] = []
    logged = 0.0
    with Progress(*columns, console=console) as progress, closing(_events(scratch, plan, offline)) as events:
        bar = progress.add_task("starting", total=1.0)
        for event in events:
            if "step" in event:
                progress.update(bar, description=event["step"], completed=event["progress"])
                # A log gets a line for each step, and for each hundredth of the work within one.
                if not console.is_terminal and (not event["again"] or event["progress"] > logged + 0.01):
                    logged = event["progress"]
                    console.print(f"{event['progress']:4.0%} {event['step']}")
            else:
                entries = {job: Entry(**fields) for job, fields in event["made"].items()}
                store.install(root, {job: (entry, scratch / job) for job, entry in entries.items()})
                done += entries
        progress.update(bar, description="ready", completed=1.0)
    return done


def _events(scratch: Path, plan: list[dict[str, Any]], offline: bool) -> Generator[dict[str, Any]]:
    """Run a `worker` and yield its JSON events. It ends when we do, since its standard input closes."""
    module = "cutline.models.recipes" if all(map(_has_recipe, plan)) else "cutline_export"
    log = scratch / "log.txt"
    variables = {"HF_HUB_DISABLE_TELEMETRY": "1", "TOKENIZERS_PARALLELISM": "false"}
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            # -P: a file in the user's working folder must not stand in for a library.
            [sys.executable, "-P", "-m", module, str(scratch), json.dumps(plan)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env={**os.environ, **variables, **({"HF_HUB_OFFLINE": "1"} if offline else {})},
        ) as worker,
    ):
        try:
            for line in worker.stdout or ():
                event = json.loads(line)
                if "error" in event:
                    raise CutlineError(event["error"])
                yield event
            if status := worker.wait():
                last = log.read_text("utf-8", "replace").strip().splitlines()[-1:]
                cause = "it was killed, perhaps for lack of memory" if status < 0 or not last else last[0]
                raise CutlineError(
                    f"Making the models stopped: {cause}. Run `cutline models prepare` to go on."
                )
        finally:
            worker.kill()
