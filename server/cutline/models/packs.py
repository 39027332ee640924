"""A model folder as one file, to carry to a machine that has no network."""

import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from cutline.errors import BadInput, CutlineError
from cutline.home.files import replacing
from cutline.models import manifest, store
from cutline.models.manifest import JOBS, MANIFEST, MEND, Damaged, Entry
from cutline.models.preparing import usable

_MANIFEST_BYTES = 2**20
_CHUNK = 2**20


def pack(root: Path, target: Path) -> None:
    """Write the folder's models, after checking them, to the zip file `target`."""
    if target.is_file() and target.stat().st_size and not _is_pack(target):
        raise BadInput(f"{target} exists and is not a pack. Choose another name.")
    entries = manifest.read(root)
    if absent := [job for job in JOBS if job not in entries]:
        raise CutlineError(f"{root} has no model for {', '.join(absent)}. {MEND}")
    for entry in entries.values():
        entry.check(root, deep=True)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Weights barely compress, so they are stored as they are.
        with replacing(target) as draft, zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, manifest.encode(entries))
            for entry in entries.values():
                for name in entry.files:
                    archive.write(root / entry.folder / name, f"{entry.folder}/{name}")
    except OSError as error:
        raise CutlineError(f"Cannot write {target}: {error.strerror}.") from error


def install(source: Path, root: Path, *, replace: bool = False) -> None:
    """Install a pack, or a copy of a model folder. Nothing changes unless every checksum holds.

    A working model that differs from the pack's is replaced only with `replace`.
    """
    damaged = f"{source} is damaged or is not a model pack"
    again = "Make one with `cutline models pack`, and copy it again."
    try:
        with _reader(source) as open_member:
            with open_member(MANIFEST) as file:
                entries = manifest.parse(file.read(_MANIFEST_BYTES), str(source))
            if not entries:
                raise BadInput(f"{source} holds no model. {again}")
            with store.staging(root) as scratch:
                if not replace:
                    _refuse_to_lose(root, entries, source)
                needed = sum(entry.size for entry in entries.values())
                if shutil.disk_usage(root).free < needed:
                    raise CutlineError(f"The disk of {root} is too full: the models need {needed >> 20} MB.")
                for job, entry in entries.items():
                    (scratch / job).mkdir()
                    for name, expected in entry.files.items():
                        copy = scratch / job / name
                        with open_member(f"{entry.folder}/{name}") as file:
                            _copy(file, copy, expected.size)
                        if manifest.checksum(copy) != expected.sha256:
                            raise BadInput(f"{damaged}: the checksum of {job}/{name} is wrong. {again}")
                store.install(root, {job: (entry, scratch / job) for job, entry in entries.items()})
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError, Damaged) as error:
        raise BadInput(f"{damaged}. {again}") from error
    except OSError as error:
        raise BadInput(f"Cannot read {source}: {error.strerror}.") from error


def _refuse_to_lose(root: Path, packed: dict[str, Entry], source: Path) -> None:
    for job, ours in store.installed(root).items():
        theirs = packed.get(job, ours)
        covered = theirs.identity == ours.identity and {*ours.precisions} <= {*theirs.precisions}
        if not covered and usable(root, ours, set(), deep=True):
            have, offered = (f"{each.identity} ({'+'.join(each.precisions)})" for each in (ours, theirs))
            raise BadInput(f"{source} would replace {have} with {offered}. Add --replace if you mean that.")


def _is_pack(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as file:
            return bool(manifest.parse(file.read(_MANIFEST_BYTES), str(path)))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, OSError, CutlineError):
        return False


@contextmanager
def _reader(source: Path) -> Iterator[Callable[[str], IO[bytes]]]:
    def in_folder(name: str) -> IO[bytes]:
        if not (source / name).is_file():
            raise KeyError(name)
        return (source / name).open("rb")

    if source.is_dir():
        yield in_folder
    else:
        with zipfile.ZipFile(source) as archive:
            yield archive.open


def _copy(file: IO[bytes], target: Path, size: int) -> None:
    """Copy no more than the manifest promises, whatever the pack holds."""
    with target.open("wb") as copy:
        while size > 0 and (chunk := file.read(min(size, _CHUNK))):
            copy.write(chunk)
            size -= len(chunk)
