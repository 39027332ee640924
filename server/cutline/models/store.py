"""Changes to a model folder. Each is staged beside it, and takes effect when the manifest is replaced."""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from cutline.errors import CutlineError
from cutline.models import manifest
from cutline.models.manifest import Damaged, Entry, File

_STAGING = ".staging-"
_MODEL = re.compile(r"(pictures|captions|sentences|reader|candidates|names|entailment)-[0-9a-f]{16}")


@contextmanager
def staging(root: Path) -> Iterator[Path]:
    """Hold the folder's lock, and lend a scratch folder on the same disk."""
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(root / ".lock")
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            print(f"Waiting for another process that is changing {root}.", file=sys.stderr)
            held = lock.acquire()
        with held:
            _sweep(root)
            try:
                yield Path(tempfile.mkdtemp(prefix=_STAGING, dir=root))
            finally:
                _sweep(root)
    except OSError as error:
        raise CutlineError(
            f"Cannot write the models to {root}: {error.strerror or error}. "
            "Mend that, or set CUTLINE_MODELS to another folder."
        ) from error


def downloads(root: Path, job: str) -> Path:
    """Where a job's download lies until its model is installed. It outlasts a kill, to be resumed."""
    return root / f".download-{job}"


def installed(root: Path) -> dict[str, Entry]:
    """The manifest's models. A damaged manifest counts as none, so that it can be replaced."""
    try:
        return manifest.read(root)
    except Damaged:
        return {}


def install(root: Path, staged: Mapping[str, tuple[Entry, Path]]) -> None:
    """Move finished models, each in a folder of its own, into place together. Call it within `staging`."""
    entries = installed(root)
    for job, (entry, folder) in staged.items():
        files = {}
        for path in sorted(folder.iterdir()):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
            files[path.name] = File(path.stat().st_size, manifest.checksum(path))
        name = f"{job}-{hashlib.sha256(json.dumps(files, default=asdict).encode()).hexdigest()[:16]}"
        entries[job] = replace(entry, folder=name, files=files)
        try:
            # The same files may be there already, and in use.
            entries[job].check(root, deep=True)
        except Damaged:
            shutil.rmtree(root / name, ignore_errors=True)
            folder.rename(root / name)
    manifest.write(root, entries)
    for job in staged:
        shutil.rmtree(downloads(root, job), ignore_errors=True)


def _sweep(root: Path) -> None:
    """Remove replaced models and whatever a killed process left, and nothing of the user's."""
    try:
        listed = json.loads((root / manifest.MANIFEST).read_bytes())["models"].values()
        kept = {entry["folder"] for entry in listed}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        kept = None  # Without a manifest to say so, no model is known to be replaced.
    for path in root.iterdir():
        replaced = kept is not None and _MODEL.fullmatch(path.name) and path.name not in kept
        if replaced or path.name.startswith(_STAGING):
            shutil.rmtree(path, ignore_errors=True)
