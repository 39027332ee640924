"""The process that makes models, which `cutline models prepare` starts with SCRATCH_FOLDER PLAN_AS_JSON.

It writes each model into the scratch folder and reports in lines of JSON. The caller installs them.
"""

from __future__ import annotations

import errno
import json
import os
import pkgutil
import sys
import threading
import traceback
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

from cutline.errors import CutlineError


class Report(Protocol):
    def __call__(self, step: str, share: float, again: bool = False) -> None: ...


def main(maker: str) -> None:
    """`maker` names the function that makes one job's models. Importing it may fail too."""
    scratch, plan = Path(sys.argv[1]), json.loads(sys.argv[2])
    # Libraries print to standard output, so the events take it over and they get standard error.
    events = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    threading.Thread(target=_end_with_caller, daemon=True).start()

    def send(**event: Any) -> None:
        events.write(json.dumps(event) + "\n")

    for index, each in enumerate(plan):

        def report(step: str, share: float, again: bool = False, index: int = index) -> None:
            send(step=step, progress=(index + share) / len(plan), again=again)

        try:
            make = pkgutil.resolve_name(maker)
            entries = make(each["job"], each["source"], each["precisions"], scratch, report)
        except Exception as error:
            traceback.print_exc()
            send(error=_explain(error, each["source"]))
            os._exit(1)
        send(made={job: asdict(entry) for job, entry in entries.items()})
    os._exit(0)


def _end_with_caller() -> None:
    if sys.platform == "win32":
        # There, a thread that is blocked on a pipe can hang the loading of libraries.
        import psutil

        psutil.Process(os.getppid()).wait()
    else:
        while os.read(0, 1):
            pass
    os._exit(1)


def _explain(error: Exception, source: str) -> str:
    if isinstance(error, CutlineError):
        return str(error)
    if getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error):
        return (
            f"The disk is full, so {source} was not installed. Make room, and run `cutline models prepare`."
        )
    if isinstance(error, ImportError):
        return f'Making {source} needs {error.name or "a library"}. Run `pip install "cutline[export]"`.'
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
    return f"Cannot make {source}: {cause[:300].rstrip('.')}."
