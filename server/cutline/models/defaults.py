"""The default models, each pinned to one revision and to its files' checksums in `defaults.json`."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Pin:
    source: str
    revision: str
    files: dict[str, str]
    """Each file's SHA-256."""
    tuning: str = ""
    """For the reader, the SHA-256 of the shipped weights that are added to the download."""


CANDIDATE_SIDE = 98
"""In pixels, a multiple of 14: the square to which a picture is squashed to find candidates for it."""

FILE = Path(__file__).with_name("defaults.json")
DEFAULTS = {job: Pin(**fields) for job, fields in json.loads(FILE.read_bytes()).items()}


def parts(job: str) -> tuple[str, ...]:
    """The jobs that are done by one job's download."""
    return (job, "captions") if job == "pictures" else (job,)
