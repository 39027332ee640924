"""An environment for tests that install plugins, made in a moment."""

import os
import site
import subprocess
import sys
import sysconfig
from pathlib import Path


class Throwaway:
    """Borrows this environment's packages. With `env`, pip writes only here, and finds only `index`."""

    def __init__(self, folder):
        venv, self.index = folder / "venv", folder / "index"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        self.index.mkdir()
        paths = sysconfig.get_paths("venv", {"base": venv, "platbase": venv})
        self.python, self._packages = Path(paths["scripts"], "python"), Path(paths["purelib"])
        lines = [f"import site; site.addsitedir({path!r})" for path in site.getsitepackages()]
        (self._packages / "borrowed.pth").write_text("\n".join(lines))
        (script := self.python.with_name("cutline")).write_text('#!/bin/sh\nexec python -m cutline "$@"\n')
        script.chmod(0o755)
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("PIP_")} | {
            "PATH": os.pathsep.join([paths["scripts"], os.environ["PATH"]]),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self.index.as_uri(),
            "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this backwards: it builds with what is borrowed.
        }

    def installed(self):
        return sorted(path.stem for path in self._packages.glob("*.dist-info"))
