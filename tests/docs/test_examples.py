"""The examples in the docs run, and print what the docs show."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from manual import DOCS, ROOT, blocks
from throwaway import Throwaway

needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="the pages are written for a POSIX shell")


def follow(page, folder, home, environment=None):
    """Save each named block and run each script in one shell, then look for each line of sample output."""
    script, samples = [], []
    for number, (language, path, text) in enumerate(blocks(DOCS / page)):
        if path:
            script.append(f"cat > {path} <<'BLOCK_{number}'\n{text}BLOCK_{number}")
        elif language == "sh":
            script.append(text)
        else:
            samples += [line for line in text.splitlines() if line != "…"]
    scripts = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = environment.env if environment else os.environ | {"PATH": scripts}
    env = {key: value for key, value in env.items() if not key.startswith("PYTEST")} | {
        "CUTLINE_HOME": str(home)
    }
    result = subprocess.run(
        ["bash", "-ec", "\n".join(script)],
        stdin=subprocess.DEVNULL,
        cwd=folder,
        env=env,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert samples
    assert [line for line in samples if line not in result.stdout.splitlines()] == [], result.stdout
    return result.stdout


@needs_bash
def test_the_worked_case_gives_the_report_that_is_shown(models, tmp_path):
    follow("read-a-report.md", ROOT, tmp_path)


@needs_bash
def test_the_tutorials_plugins_run_and_pass_their_test(models, photos, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(photos["rocket"].data)
    output = follow("plugin-tutorial.md", tmp_path, tmp_path / "home", Throwaway(tmp_path))
    assert re.findall(r"\d+ passed", output) == ["2 passed", "1 passed"]


def test_the_references_program_follows_a_check_to_its_end(models, photos, tmp_path):
    ((_, _, program),) = blocks(DOCS / "plugins.md")
    (tmp_path / "photo.jpg").write_bytes(photos["rocket"].data)
    env = os.environ | {"CUTLINE_HOME": str(tmp_path / "home")}
    lines = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=env, text=True)
    assert lines.startswith("running ")
    assert lines.splitlines()[-1].startswith("done unverified ")
