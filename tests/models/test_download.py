"""Downloading from a stand-in for the Hugging Face hub."""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from huggingface_hub import hf_hub_download

from cutline.models import Models, manifest, missing
from cutline.models.defaults import DEFAULTS
from cutline.models.ensuring import ensure_models
from support import wait_for

COMMIT = "1" * 40


@pytest.fixture
def hub(tiny_sources):
    """It has one model, and stalls halfway through the first download of its weights."""
    files = {path.name: path.read_bytes() for path in (tiny_sources / "sentences").iterdir()}
    halfway, over = threading.Event(), threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = urlsplit(self.path).path
            name = path.rpartition("/")[2]
            if "/tree/" in path:
                listed = [
                    {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
                    for name, data in files.items()
                ]
                data = json.dumps(listed).encode()
            elif path.startswith("/api/"):
                siblings = [{"rfilename": name} for name in files]
                data = json.dumps({"id": "desk/sentences", "sha": COMMIT, "siblings": siblings}).encode()
            else:
                data = files[name]
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.send_header("ETag", f'"{hashlib.sha1(data).hexdigest()}"')
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            if self.command == "GET" and name.endswith(".safetensors") and not halfway.is_set():
                self.wfile.write(data[: len(data) // 2])
                halfway.set()
                over.wait()
            elif self.command == "GET":
                self.wfile.write(data)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", halfway
        over.set()
        server.shutdown()


def test_a_killed_download_keeps_the_earlier_models_and_the_next_run_finishes(hub, folder, cli, tmp_path):
    address, halfway = hub
    env = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hub")}
    arguments = ["models", "prepare", "--sentences", "desk/sentences"]
    before = (folder / "manifest.json").read_bytes()

    with subprocess.Popen([sys.executable, "-m", "cutline", *arguments], env=os.environ | env) as first:
        reached = halfway.wait(300)
        for process in (*psutil.Process(first.pid).children(), first):
            process.kill()

    assert reached
    assert ((folder / "manifest.json").read_bytes(), missing(folder)) == (before, [])

    second = cli(*arguments, env=env)

    assert second.returncode == 0, second.stderr
    assert "100%" in second.stderr
    entry = manifest.read(folder)["sentences"]
    assert (entry.source, entry.revision) == ("desk/sentences", COMMIT)


def test_a_model_that_cannot_be_downloaded_is_named_in_one_line(folder, cli, web, tmp_path):
    hub = {"HF_ENDPOINT": web.url(), "HF_HOME": str(tmp_path / "hub")}

    result = cli("models", "prepare", "--sentences", "nobody/nothing", env=hub)

    assert result.returncode == 2
    assert "Cannot download nobody/nothing" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert missing(folder) == []


@pytest.fixture
def mirror(folder, tmp_path):
    """Serves the smallest default model by its pin, and lists nothing. The folder lacks that model."""
    pin = DEFAULTS["candidates"]
    weights = Path(hf_hub_download(pin.source, "model.safetensors", revision=pin.revision)).read_bytes()
    manifest.write(
        folder, {job: entry for job, entry in manifest.read(folder).items() if job in manifest.JOBS}
    )
    state = SimpleNamespace(weights=weights, starts=[], faults=[], over=threading.Event())

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == f"/{pin.source}/resolve/{pin.revision}/model.safetensors":
                return self.answer(302, {"Location": "/cdn/weights", "Content-Length": 0})
            fault = state.faults.pop(0) if state.faults else None
            if self.path != "/cdn/weights" or fault == "down":
                return self.answer(503, {"Content-Length": 0})
            start = 0 if fault == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
            state.starts.append(start)
            body = state.weights[start:]
            self.answer(416 if not body else 206 if start else 200, {"Content-Length": len(body)})
            self.wfile.write(body[: len(body) // 2] if fault in ("drop", "stall") else body)
            return fault == "stall" and state.over.wait()

        def answer(self, status, headers):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        state.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
        }
        yield state
        state.over.set()
        server.shutdown()


def downloaded(folder):
    return sum(path.stat().st_size for path in folder.glob(".download-*/*"))


def test_a_default_model_resumes_after_a_kill_and_a_broken_connection_and_leaves_no_download(
    mirror, folder, cli, tmp_path
):
    mirror.faults += ["stall", "drop"]
    command = [sys.executable, "-m", "cutline", "models", "prepare"]
    with subprocess.Popen(command, env=os.environ | mirror.env) as first:
        wait_for(lambda: downloaded(folder) > 40e6)
        workers = psutil.Process(first.pid).children()
        first.kill()
    wait_for(lambda: not any(map(running, workers)))
    kept = downloaded(folder)

    second = cli("models", "prepare", env=mirror.env)

    assert second.returncode == 0, second.stderr
    assert mirror.starts[:2] == [0, kept]
    assert kept < mirror.starts[2] < len(mirror.weights)
    assert re.search(r"fetching facebook/dinov2-small: \d+ of 88 MB", second.stderr)
    assert Models(folder).candidate_model.startswith("facebook/dinov2-small@")
    assert [*folder.glob(".download*"), *tmp_path.glob("hub/*")] == []


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_server_that_cannot_resume_is_read_from_the_start(mirror, folder, cli):
    mirror.faults += ["drop", "no ranges"]

    result = cli("models", "prepare", env=mirror.env)

    assert result.returncode == 0, result.stderr
    assert mirror.starts == [0, 0]


def test_other_weights_than_the_pinned_ones_are_refused(mirror, folder, cli):
    mirror.weights, before = mirror.weights[:-1] + b"?", (folder / "manifest.json").read_bytes()

    result = cli("models", "prepare", env=mirror.env)

    assert result.returncode == 2
    assert "model.safetensors has not the pinned checksum" in result.stderr.splitlines()[-1]
    assert (downloaded(folder), (folder / "manifest.json").read_bytes()) == (0, before)


@pytest.mark.parametrize("offline", [True, False])
def test_a_folder_without_the_model_for_candidates_works_where_it_cannot_be_fetched(
    mirror, folder, monkeypatch, capsys, offline
):
    mirror.faults += ["down"]
    for name, value in mirror.env.items():
        monkeypatch.setenv(name, value)

    ensure_models(offline=offline)

    assert Models(folder).candidate_model is None
    assert mirror.faults == (["down"] if offline else [])
    assert ("the hub answered 503" in capsys.readouterr().err) != offline
