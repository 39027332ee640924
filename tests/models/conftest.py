"""A folder of tiny seeded models, exported by the real command, for the tests that change or break one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cutline.models import Models

SEEDED = Path(__file__).with_name("seeded.py")


@pytest.fixture(scope="session")
def tiny_sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    subprocess.run([sys.executable, SEEDED, folder], check=True)
    return folder


@pytest.fixture(scope="session")
def prepare_tiny(tiny_sources):
    """Starts `cutline models prepare` for the tiny models, in every precision."""

    def start(folder):
        options = [f"--{job}={tiny_sources / job}" for job in ("sentences", "reader", "candidates")]
        options += [f"--pictures=open_clip:local-dir:{tiny_sources / 'pictures'}"]
        return subprocess.Popen(
            [
                sys.executable,
                "-m",
                "cutline",
                "models",
                "prepare",
                *options,
                "--precision=fp16",
                "--precision=fp32",
            ],
            env={**os.environ, "CUTLINE_MODELS": str(folder)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    return start


@pytest.fixture(scope="session")
def twice_prepared(tmp_path_factory, prepare_tiny):
    """A folder that two processes prepared at once, and what each printed."""
    folder = tmp_path_factory.mktemp("tiny")
    processes = [prepare_tiny(folder), prepare_tiny(folder)]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], outputs
    return folder, outputs


@pytest.fixture
def folder(twice_prepared, tmp_path, monkeypatch):
    """The test's own copy, which is also the default folder for its commands."""
    copy = shutil.copytree(twice_prepared[0], tmp_path / "models")
    monkeypatch.setenv("CUTLINE_MODELS", str(copy))
    monkeypatch.delenv("CUTLINE_PRECISION", raising=False)
    return copy


@pytest.fixture
def tiny(folder):
    models = Models(folder)
    yield models
    models.close()
