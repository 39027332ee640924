"""One side of `cutline bench`, in a process of its own: MODELS_FOLDER onnx|cpu|cuda.

`onnx` runs Cutline's own models and imports no torch. The others run eager PyTorch on that device. Each line
of standard input asks for `everything`, a `check` or what it is `about`, and gets a line of JSON.
"""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from cutline.check.heap import share_heaps
from cutline.check.running import run
from cutline.errors import CutlineError
from cutline.models import Models
from cutline_export.bench import timing


def main(folder: Path, side: str) -> None:
    # Libraries print to standard output, so the replies take it over and they get standard error.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    if side == "onnx":
        share_heaps()
    models = Models(folder) if side == "onnx" else _eager(folder, side)
    models.warm_up()
    for line in sys.stdin:
        if (way := line.strip()) == "about":
            peak = timing.peak_megabytes()
            reply = {"providers": models.providers(), "problems": models.problems(), "peak_megabytes": peak}
        else:
            reply = asdict(run(getattr(timing, way)(models)))
        replies.write(json.dumps(reply) + "\n")


def _eager(folder: Path, device: str) -> Models:
    from cutline_export.bench.baseline import EagerModels

    return EagerModels(folder, device)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2])
    except CutlineError as error:
        sys.exit(str(error))
