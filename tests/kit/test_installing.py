"""`cutline plugins install`, in a throwaway environment that borrows this one's packages."""

import json
import subprocess
import sys
import zipfile

import pytest

from cutline import BadInput
from cutline.plugins.installing import install, read_target, uninstall
from cutline.server.app import openapi
from throwaway import Throwaway

CODE = """
from cutline import Finding, Sends, hookimpl

class Hello:
    name, sends = "hello", Sends.NOTHING

    async def score(self, claim, evidence):
        yield Finding(stance="neutral", text="Hello.")

@hookimpl
def cutline_scorers():
    return [Hello()]
"""


def wheel(folder, name, version="1.0", requires=(), plugin=None, files=None):
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    about = [
        f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}",
        *(f"Requires-Dist: {r}" for r in requires),
    ]
    files = (files or {f"{module}.py": CODE if plugin else ""}) | {
        f"{info}/METADATA": "\n".join(about) + "\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[cutline]\n{plugin} = {module}\n" if plugin else "",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    path = folder / f"{module}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for inner, text in files.items():
            archive.writestr(inner, text)
    return path


@pytest.fixture
def environment(tmp_path):
    return Throwaway(tmp_path)


@pytest.fixture
def index(environment):
    return environment.index


@pytest.fixture
def plugins(tmp_path, environment):
    def run(*arguments):
        env = environment.env | {"CUTLINE_HOME": str(tmp_path / "home"), "CUTLINE_PLUGINS": "hello"}
        command = [environment.python, "-m", "cutline", "plugins", *arguments]
        return subprocess.run(command, env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    run.installed = environment.installed
    return run


def test_a_plugin_is_installed_with_what_it_needs_and_removed_by_its_own_name(plugins, index, tmp_path, web):
    path = wheel(tmp_path, "cutline-hello", requires=["hello-helper", "numpy"], plugin="hello")
    web.reply(f"/{path.name}", path.read_bytes())
    wheel(index, "hello-helper")

    result = plugins("install", web.url(f"/{path.name}"))

    assert result.returncode == 0, result.stderr
    assert "code that runs as you" in result.stderr
    assert plugins.installed() == ["cutline_hello-1.0", "hello_helper-1.0"]
    assert [(row["name"], row["enabled"]) for row in json.loads(plugins("--json").stdout)] == [
        ("hello", True)
    ]
    assert plugins("uninstall", "hello").returncode == 0
    assert plugins.installed() == ["hello_helper-1.0"]


def test_a_plugin_is_installed_from_a_git_address(plugins, tmp_path):
    (repository := tmp_path / "repository").mkdir()
    name = wheel(repository, "cutline-hello", plugin="hello").name
    # A build backend of its own, since the index holds none.
    system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    backend = f"import shutil\ndef build_wheel(to, *_):\n    shutil.copy({name!r}, to)\n    return {name!r}\n"
    (repository / "pyproject.toml").write_text(system)
    (repository / "backend.py").write_text(backend)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.test"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "A plugin"]):
        subprocess.run([*git, *step], check=True)

    result = plugins("install", f"git+{repository.as_uri()}")

    assert (result.returncode, plugins.installed()) == (0, ["cutline_hello-1.0"]), result.stderr


@pytest.mark.parametrize(
    ("needed", "version", "files", "message"),
    [
        ("numpy", "1.0", None, "it needs numpy 1.0, but cutline 0.1.0 needs numpy>=2"),
        ("multidict", "1.0", None, "it needs multidict 1.0, but aiohttp"),
        ("other-opencv", "1.0", {"cv2/__init__.py": ""}, "would overwrite cv2/__init__.py of opencv-python"),
    ],
)
def test_what_would_break_cutline_is_refused_with_the_conflict(
    plugins, index, needed, version, files, message
):
    wheel(index, needed, version, files=files)
    result = plugins(
        "install", wheel(index, "cutline-hello", requires=[f"{needed}=={version}"], plugin="hello")
    )
    assert (result.returncode, plugins.installed()) == (2, [])
    assert message in result.stderr


def test_a_package_that_is_no_plugin_is_refused(plugins, index):
    wheel(index, "hello-helper")
    result = plugins("install", "hello-helper")
    assert (result.returncode, plugins.installed()) == (2, [])
    assert "hello-helper 1.0 is not a Cutline plugin" in result.stderr


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("http://plugins.example/a.whl", "unencrypted"),
        ("a @ git+http://plugins.example/a", "unencrypted"),
        ("./missing", "no file or folder"),
        ("--index-url=x", "no package name"),
        ("", "no package name"),
        ("Cutline>=1", "Cutline itself"),
    ],
)
def test_a_target_that_cannot_be_meant_is_refused_before_anything_runs(target, message):
    with pytest.raises(BadInput, match=message):
        read_target(target)


@pytest.mark.parametrize(
    ("name", "message"),
    [("archive", "part of Cutline"), ("cutline", "part of Cutline"), ("numpy", "no plugin")],
)
def test_only_a_plugin_from_elsewhere_can_be_removed(tmp_path, monkeypatch, name, message):
    monkeypatch.setattr("cutline.plugins.installing._pip", lambda *_: pytest.fail("pip was run"))
    with pytest.raises(BadInput, match=message):
        uninstall(name, tmp_path)


def test_a_single_file_is_copied_and_no_version_of_it_is_ever_lost(tmp_path):
    home, file = tmp_path / "home", tmp_path / "my_hello.py"
    for version in ("# one", "# two"):
        file.write_text(version)
        assert install(file, home).plugins == ["my-hello"]
    uninstall("my-hello", home)
    kept = {path.name: path.read_text() for path in (home / "plugins").iterdir()}
    assert kept == {"my_hello.py.removed": "# one", "my_hello.py.removed1": "# two"}


def test_the_server_has_no_way_to_install():
    program = "import sys, cutline.server.app; sys.exit('cutline.plugins.installing' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
    assert [path for path in openapi("")["paths"] if "install" in path] == []
