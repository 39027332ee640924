"""A trained network on disk: `manifest.json`, `network.onnx` and, for the published kind, its backbones."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from cutline import CutlineError, replacing

VERSION = 1
SHIPPED = Path(__file__).parent / "weights"

Arrays = dict[str, NDArray[Any]]


class Graph:
    """One ONNX file, loaded on first use. Blocks, so call it off the event loop."""

    def __init__(self, path: Path, *, small: bool = False) -> None:
        self.path = path
        self.small = small

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        if self.small:
            options.intra_op_num_threads = 1
        try:
            return onnxruntime.InferenceSession(str(self.path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise CutlineError(f"{self.path} is missing or damaged. Export the network again.") from error

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> Arrays:
        """Inputs that an ablated network does not read are left out."""
        session = self._session
        values = session.run(None, {node.name: inputs[node.name] for node in session.get_inputs()})
        return {node.name: value for node, value in zip(session.get_outputs(), values, strict=True)}


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / "manifest.json"
        try:
            self.manifest: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
            if self.manifest["version"] > VERSION:
                raise CutlineError(f"The network in {folder} needs a newer Cutline.")
            self.reads: str = self.manifest["reads"]
            self.thresholds = (
                float(self.manifest["supports_below"]),
                float(self.manifest["contradicts_above"]),
            )
        except OSError as error:
            raise CutlineError(f"Cannot read {path}: `cutline ccn export` writes it.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise CutlineError(f"{path} is damaged. Export the network again.") from error
        self.network = Graph(folder / "network.onnx", small=self.reads == "relations")


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Call it last: a folder without a manifest is no bundle."""
    text = json.dumps({"version": VERSION, **manifest}, indent=2)
    with replacing(folder / "manifest.json") as draft:
        draft.write_text(text + "\n", encoding="utf-8", newline="\n")
