"""A dry resolution of the dependencies, to wheels alone, for each laptop and each admitted Python."""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from packaging.specifiers import SpecifierSet

from support import ROOT

PROJECT = ROOT / "pyproject.toml"
ADMITTED = SpecifierSet(tomllib.loads(PROJECT.read_text("utf-8"))["project"]["requires-python"])
PYTHONS = list(ADMITTED.filter(f"3.{minor}" for minor in range(20)))
PLATFORMS = {
    "Linux": "x86_64-manylinux_2_28",
    "Linux on Arm": "aarch64-manylinux_2_28",
    "Windows": "x86_64-pc-windows-msvc",
    "Windows on Arm": "aarch64-pc-windows-msvc",
    "Intel Mac": "x86_64-apple-darwin",
    "Apple silicon": "aarch64-apple-darwin",
}
NO_WHEELS = {
    ("Intel Mac", "3.14"): "ONNX Runtime's last wheels for Intel Macs are for Python 3.13",
    ("Windows on Arm", "3.11"): "PyYAML's wheels for Windows on Arm begin at Python 3.12",
}
CASES = [(platform, python) for platform in PLATFORMS for python in PYTHONS]

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="asks the package index: set CI=true")


def resolve(case):
    """Once to wheels alone, and once as pip does it: to the newest release, even one that must be built."""
    platform, python = case
    command = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "compile",
        PROJECT,
        "--quiet",
        "--no-header",
        "--no-annotate",
    ]
    command += [
        "--python",
        sys.executable,
        "--python-version",
        python,
        "--python-platform",
        PLATFORMS[platform],
    ]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0" if platform == "Intel Mac" else "14.0"}
    return [
        subprocess.run([*command, *options], env=env, capture_output=True, text=True)
        for options in (["--only-binary", ":all:"], [])
    ]


@pytest.fixture(scope="module")
def resolved():
    with ThreadPoolExecutor(6) as pool:
        return dict(zip(CASES, pool.map(resolve, CASES), strict=True))


@pytest.mark.parametrize(("platform", "python"), CASES)
def test_every_dependency_has_a_wheel(resolved, platform, python, request):
    if reason := NO_WHEELS.get((platform, python)):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    wheels, newest = resolved[platform, python]

    assert (wheels.returncode, newest.returncode) == (0, 0), wheels.stderr + newest.stderr
    assert set(newest.stdout.split()) - set(wheels.stdout.split()) == set()
    names = {line.partition("==")[0] for line in wheels.stdout.split()}
    assert len(names & {"onnxruntime", "onnxruntime-gpu"}) == 1
    assert not [name for name in names if name.startswith(("torch", "nvidia"))]
