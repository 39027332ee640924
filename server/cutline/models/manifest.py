"""The manifest of a model folder: what each model is, how to feed it, and its files' checksums."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import StringConstraints, TypeAdapter

from cutline.errors import CutlineError
from cutline.home.files import replacing

VERSION = 1
MANIFEST = "manifest.json"
JOBS = ("pictures", "captions", "sentences", "reader")
"""Those that a check needs."""
ALL_JOBS = (*JOBS, "candidates")
"""The archive is quicker with its model for candidates, and works without it."""
SEEING = ("pictures", "candidates")
PRECISIONS = ("int8", "fp16", "fp32")
MEND = "Run `cutline models prepare`, or `cutline models install FILE` with a pack from another machine."

# A pack comes from elsewhere, so its names must not lead out of the folder.
PlainName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")]


class Damaged(CutlineError):
    """A file of the model folder is not as it was written."""


@dataclass(frozen=True)
class File:
    size: int
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One model. Its files lie in a subfolder that is named after their content, and never change."""

    source: str
    revision: str
    folder: PlainName = ""
    preprocessing: dict[str, Any]
    precisions: list[str]
    """The graphs that are there."""
    agreement: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each graph that was made, kept or not, how far it agreed with PyTorch."""
    tables: dict[str, list[int]] = field(default_factory=dict)
    """Each vocabulary table of the int8 graph: its offset in the weights, its rows and its columns."""
    files: dict[PlainName, File] = field(default_factory=dict)

    @property
    def identity(self) -> str:
        tuning = self.preprocessing.get("tuning")
        return f"{self.source}@{self.revision[:12]}" + (f"+{tuning[:8]}" if tuning else "")

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    def graph_for(self, precision: str) -> str | None:
        """That precision if it is there, or fp32 in place of one that fell short when it was exported."""
        if precision in self.precisions:
            return precision
        return "fp32" if precision in self.agreement and "fp32" in self.precisions else None

    def check(self, root: Path, *, deep: bool, precision: str | None = None) -> None:
        """Raise `Damaged` for the first bad file. `deep` reads them; `precision` skips the other graphs."""
        for name, expected in self.files.items():
            if precision and Path(name).stem in PRECISIONS and Path(name).stem != precision:
                continue
            path = root / self.folder / name
            try:
                if path.stat().st_size != expected.size or (deep and checksum(path) != expected.sha256):
                    raise Damaged(f"The model file {path} is damaged. {MEND}")
            except OSError as error:
                raise Damaged(f"Cannot read the model file {path}: {error.strerror}. {MEND}") from error


_ENTRY = TypeAdapter(Entry)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read(root: Path) -> dict[str, Entry]:
    """The folder's models by job: none if it has no manifest."""
    path = root / MANIFEST
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise CutlineError(f"Cannot read {path}: {error.strerror}.") from error
    return parse(data, str(path))


def parse(data: bytes, name: str) -> dict[str, Entry]:
    try:
        document = json.loads(data)
        if document["version"] > VERSION:
            raise CutlineError(
                f"{name} has format {document['version']}, from a newer Cutline. Upgrade Cutline to use it."
            )
        return {job: _entry(document["models"][job]) for job in ALL_JOBS if job in document["models"]}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Damaged(f"The model manifest {name} is damaged. {MEND}") from error


def _entry(fields: object) -> Entry:
    entry = _ENTRY.validate_python(fields)
    if not entry.precisions or any(f"{precision}.onnx" not in entry.files for precision in entry.precisions):
        raise ValueError("a graph without a checksum")
    return entry


def encode(entries: Mapping[str, Entry]) -> bytes:
    models = {job: asdict(entries[job]) for job in ALL_JOBS if job in entries}
    return json.dumps({"version": VERSION, "models": models}, indent=2).encode() + b"\n"


def write(root: Path, entries: Mapping[str, Entry]) -> None:
    """Replace the manifest in one step. This is the moment at which a model counts as installed."""
    with replacing(root / MANIFEST) as draft:
        draft.write_bytes(encode(entries))
