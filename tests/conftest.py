import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import cutline_plugins
from cutline import Picture
from support import ROOT, Environment, Server

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_users_own(tmp_path_factory):
    """No test sees the developer's home, keys or consents."""
    kept = ("CUTLINE_MODELS", "CUTLINE_THREADS", "CUTLINE_PRECISION")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CUTLINE_") and name not in kept]:
            patch.delenv(name)
        patch.setenv("CUTLINE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("BROWSER", "true")  # A pairing opens no tab on the developer's desktop.
        yield


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the research data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def models():
    from cutline.models import open_models, prepare

    prepare()
    return open_models()


@pytest.fixture(scope="session")
def photos():
    folder = Path(cutline_plugins.__file__).parent / "demo" / "pages"
    return {path.stem: Picture.open(path) for path in sorted(folder.glob("*.jpg"))}


@pytest.fixture
def cli(tmp_path):
    """Runs the real command, in the same home as the `pipeline` and `server` fixtures."""

    def run(*arguments, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "cutline", *map(str, arguments)],
            env={**os.environ, "CUTLINE_HOME": str(tmp_path / "home"), **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=options.pop("timeout", 600),
            **options,
        )

    return run


@pytest.fixture
def server(tmp_path, models):
    with Server(tmp_path / "home") as running:
        yield running


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT], check=True
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def wheel_env(tmp_path_factory, wheel):
    """A clean environment that holds the base wheel, and so no torch."""
    environment = Environment(tmp_path_factory.mktemp("base"), wheel)
    environment.install(wheel)
    yield environment
    environment.remove()
