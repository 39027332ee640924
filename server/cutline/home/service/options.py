"""How the service serves. It is kept in the home, so that each manager runs the same short command."""

import json
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cutline.home.files import read_versioned, write_private

VERSION = 1
PORT = 8731

_CARRIED = re.compile(r"(?i)CUTLINE_\w+|\w+_PROXY|PATH|SSL_CERT_(FILE|DIR)|TESSDATA_PREFIX|OPENAI_API_KEY")
"""A manager starts programs without the shell's variables. Without its proxy, Cutline would go round it."""


@dataclass(frozen=True)
class Options:
    port: int = PORT
    offline: bool = False
    environment: Mapping[str, str] = field(default_factory=dict)


def carried_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _CARRIED.fullmatch(name)}


def options_file(home: Path) -> Path:
    return home / "service.json"


def log_file(home: Path) -> Path:
    return home / "service.log"


def read_options(home: Path) -> Options:
    return read_versioned(options_file(home), "service", VERSION, lambda stored: Options(**stored))


def write_options(home: Path, options: Options) -> None:
    stored = {"version": VERSION, "service": asdict(options)}
    write_private(options_file(home), json.dumps(stored, indent=2).encode())


def command(home: Path) -> list[str]:
    """What the manager runs. On Windows, `pythonw` opens no console."""
    python = Path(sys.executable)
    program = python.with_name("pythonw.exe") if sys.platform == "win32" else python
    return [str(program), "-P", "-m", "cutline", "service", "run", str(home)]
