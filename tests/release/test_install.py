"""Cutline as people install it: outside the checkout, in environments of its own."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from support import ROOT, wait_for

PHOTO = ROOT / "plugins" / "cutline_plugins" / "demo" / "pages" / "rocket.jpg"
TRUE = "A Falcon 9 rocket stands on its launch pad at Cape Canaveral in February 2015."
FALSE = "A Falcon 9 rocket stands on its launch pad at Cape Canaveral in June 2024."
NO_WAY_OUT = ("unshare", "--net", "--map-root-user")


in_ci = pytest.mark.skipif(not os.environ.get("CI"), reason="installs the last commit anew: set CI=true")


def has(python, module):
    script = f"import importlib.util; print(bool(importlib.util.find_spec({module!r})))"
    return subprocess.check_output([python, "-c", script], text=True).strip() == "True"


class User:
    def __init__(self, command, folder, **env):
        self.command, self.folder = command, folder
        # A new environment compiles its modules on first use, which a busy machine does slowly.
        env = {"CUTLINE_HOME": folder / "home", "CUTLINE_ARCHIVE_TIMEOUT": 300, **env}
        self.env = os.environ | {name: str(value) for name, value in env.items()}

    def run(self, *arguments, within=(), status=0):
        command = [*within, self.command, *map(str, arguments)]
        result = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return result

    def archive_and_verify(self, within=()):
        entry = {"image": str(PHOTO), "caption": TRUE, "published": "2015-02-11"}
        (self.folder / "list.jsonl").write_text(json.dumps(entry))
        self.run("archive", "add", "list.jsonl", within=within)
        for caption, verdict in ((TRUE, "supported"), (FALSE, "misleading")):
            result = self.run("verify", PHOTO, "--caption", caption, "--offline", "--json", within=within)
            report = json.loads(result.stdout)
            assert [p for p in report["plugins"] if p["status"] in ("failed", "timed-out")] == []
            assert report["verdict"] == verdict


def test_the_base_wheel_verifies_from_a_pack_with_no_torch_and_no_network(wheel_env, models, cli, tmp_path):
    try:
        subprocess.run([*NO_WAY_OUT, "true"], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this machine cannot make a network namespace")
    assert cli("models", "pack", tmp_path / "models.zip").returncode == 0
    user = User(wheel_env.bin("cutline"), tmp_path, CUTLINE_MODELS=tmp_path / "models")
    assert not has(wheel_env.python, "torch")

    user.run("models", "install", "models.zip", within=NO_WAY_OUT)
    (tmp_path / "models.zip").unlink()

    user.archive_and_verify(within=NO_WAY_OUT)


def test_a_first_start_offline_says_what_to_run(wheel_env, tmp_path):
    user = User(wheel_env.bin("cutline"), tmp_path, CUTLINE_MODELS=tmp_path / "models")

    error = user.run("verify", PHOTO, "--caption", TRUE, "--offline", status=2).stderr

    assert error.count("\n") == 1
    assert "cutline models prepare" in error


def test_the_wheel_holds_the_extension_and_every_command(wheel_env, tmp_path):
    user = User(wheel_env.bin("cutline"), tmp_path)

    folder = Path(user.run("extension").stdout.strip())

    assert folder.is_relative_to(wheel_env.folder.resolve())
    assert (folder / "manifest.json").read_bytes() == (ROOT / "extension" / "manifest.json").read_bytes()
    assert "could not be loaded" not in user.run("--help").stdout + user.run("plugins").stdout


@pytest.fixture
def scratch(tmp_path):
    """Gigabytes go here, which pytest would keep for three runs."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@in_ci
def test_make_run_in_a_fresh_clone_serves_with_no_torch_and_leaves_at_most_2_5_gb(scratch):
    clone, log = scratch / "cutline", scratch / "make.log"
    subprocess.run(["git", "clone", "--quiet", "--no-hardlinks", ROOT, clone], check=True)
    # Everything that it writes, caches included, must land under `scratch`.
    moved = ("XDG_", "CUTLINE_", "HF_HOME", "HF_HUB_CACHE", "PIP_CACHE_DIR", "MAKE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(moved)}
    for name in ("HOME", "TMPDIR"):
        (scratch / name).mkdir()
        env[name] = str(scratch / name)
    command = ["make", "run", f"PYTHON={sys.executable}", "ARGS=--port 0"]

    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, cwd=clone, env=env, stdout=output, stderr=output, start_new_session=True
        ) as make,
    ):

        def address():
            assert make.poll() is None, log.read_text()
            return re.search(r"(http://127\.0\.0\.1:\d+)\D", log.read_text())

        def ready():
            with urllib.request.urlopen(f"{address()[1]}/v1/health") as reply:
                return json.load(reply)["ready"]

        try:
            wait_for(address, 3000)
            wait_for(ready)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(make.pid, signal.SIGTERM)

    sizes = {
        each.name: sum(path.lstat().st_blocks * 512 for path in each.rglob("*")) for each in scratch.iterdir()
    }
    print(f"The first start leaves {sum(sizes.values()) // 10**6} MB: {sizes}")
    assert 10**9 < sum(sizes.values()) <= 2.5e9
    assert not has(clone / ".venv/bin/python", "torch")
    assert re.search(r"fetching google/siglip\S+: \d+ of 812 MB", log.read_text())
    assert not list(scratch.rglob(".download*"))
    User(
        clone / ".venv/bin/cutline", scratch, CUTLINE_MODELS=scratch / "HOME/.cache/cutline/models"
    ).archive_and_verify()


@in_ci
@pytest.mark.parametrize("source", ["git", "wheel"])
@pytest.mark.parametrize("installer", ["uv", "pipx"])
def test_one_line_installs_a_working_product(installer, source, wheel, models, scratch):
    """The four share the installers' caches and the model folder."""
    tools, commands = scratch / "tools", scratch / "bin"
    places = {"UV_TOOL_DIR": tools, "UV_TOOL_BIN_DIR": commands, "PIPX_HOME": tools, "PIPX_BIN_DIR": commands}
    env = os.environ | places | {"PIPX_MAN_DIR": scratch / "man", "PIP_COMPILE": "false"}
    install = {"uv": ["uv", "tool", "install"], "pipx": ["pipx", "install", "--backend", "pip"]}[installer]
    target = f"git+{ROOT.as_uri()}" if source == "git" else wheel

    subprocess.run(
        [sys.executable, "-m", *install, "--python", sys.executable, target], env=env, cwd=scratch, check=True
    )

    user = User(commands / "cutline", scratch, CUTLINE_MODELS=models.folder)
    assert not has((commands / "cutline").resolve().with_name("python"), "torch")
    extension = Path(user.run("extension").stdout.strip())
    assert extension.is_relative_to(tools.resolve())
    assert (extension / "manifest.json").is_file()
    user.archive_and_verify()
    # The recipes are in the package, and can be filled there.
    newcomer = User(commands / "cutline", scratch, CUTLINE_MODELS=scratch / "models")
    shutil.copytree(models.folder, scratch / "models", ignore=shutil.ignore_patterns("candidates-*"))
    assert "candidates: filling" in newcomer.run("models", "prepare").stderr
