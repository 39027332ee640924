"""`cutline service`."""

import json
import logging
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import click

from cutline.cli.serve import IDLE_SECONDS, bind, first_steps, lock_home, run_server
from cutline.errors import Busy, CutlineError
from cutline.home.paths import home_folder, models_folder
from cutline.home.service import options
from cutline.home.service.managers import manager
from cutline.reports.terminal import print_json, say

_START_SECONDS = 120
_STOP_SECONDS = 20
_LOG_BYTES = 2**20


@click.group()
def service() -> None:
    """Start the server at login, with no terminal."""


@service.command()
@click.option("--port", type=click.IntRange(1, 65535), help=f"At first {options.PORT}.")
@click.option("--offline", is_flag=True, help="Let nothing leave this machine.")
def install(port: int | None, offline: bool) -> None:
    """Prepare missing models, and start the server now and at each login.

    Installing again keeps the port and --offline. `cutline service remove` forgets them.
    """
    from cutline.models.ensuring import ensure_models

    home, system = home_folder(), manager()
    earlier, replacing = options.read_options(home), system.installed()
    port, offline = port or earlier.port, offline or earlier.offline
    ensure_models(offline=offline)
    if not replacing or port != earlier.port:
        bind(port).close()  # A clash need not stop the service that is there.
    if replacing:
        system.remove()
        _eventually(lambda: not _serving(home), _STOP_SECONDS)
    try:
        with lock_home(home), bind(port):
            folders = {"CUTLINE_HOME": str(home), "CUTLINE_MODELS": str(models_folder())}
            environment = {**options.carried_variables(), **folders, **system.environment}
            options.write_options(home, options.Options(port, offline, environment))
    except CutlineError:
        if replacing and options.options_file(home).exists():
            system.install(options.command(home))  # A refusal leaves the service as it was.
        raise
    try:
        system.install(options.command(home))
    except CutlineError as error:
        system.remove()
        options.options_file(home).unlink()
        raise CutlineError(f"{error} Nothing is installed. `cutline serve` needs no service.") from error
    if not _eventually(lambda: _answers(port), _START_SECONDS):
        raise CutlineError(f"The service is installed, but does not answer. See {options.log_file(home)}.")
    say(f"Cutline is at http://127.0.0.1:{port}/ and {system.name} starts it at each login.")
    say(first_steps(f"http://127.0.0.1:{port}", offline))


@service.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def status(as_json: bool) -> None:
    """Say whether the service is installed, and whether the server answers."""
    home, system = home_folder(), manager()
    port, log = options.read_options(home).port, options.log_file(home)
    installed, running, url = (
        system.installed(),
        _serving(home) and _answers(port),
        f"http://127.0.0.1:{port}/",
    )
    if as_json:
        print_json({"installed": installed, "running": running, "url": url, "log": str(log)})
    elif not installed:
        say("The service is not installed. `cutline service install` starts Cutline at each login.")
    elif running:
        say(f"The service is installed, and Cutline is running at {url}. Its log is {log}.")
    else:
        say("The service is installed, but Cutline is not running. `cutline service install` starts it anew.")
        with suppress(FileNotFoundError):
            say("\n  ".join([f"{log} ends:", *log.read_text("utf-8", "replace").strip().splitlines()[-3:]]))


@service.command()
def remove() -> None:
    """Stop the service and remove it. The history, the archive and the models stay."""
    system = manager()
    if installed := system.installed():
        system.remove()
    options.options_file(home_folder()).unlink(missing_ok=True)
    say(
        "Removed the service. Your history, archive and models stay."
        if installed
        else "The service is not installed."
    )


@service.command(hidden=True)
@click.argument("home", type=click.Path(path_type=Path))
def run(home: Path) -> None:
    """Serve as `install` was told to, and write to the log. The system's manager runs this."""
    log = options.log_file(home)
    # It holds the links that approve a pairing, so only its owner may read it.
    ending = os.O_TRUNC if log.exists() and log.stat().st_size > _LOG_BYTES else 0
    handle = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND | ending, 0o600)
    for number in (1, 2):
        os.dup2(handle, number)
    sys.stdout = sys.stderr = os.fdopen(handle, "w", buffering=1, encoding="utf-8", errors="replace")
    if not options.options_file(home).exists():
        raise CutlineError("The service's options are missing. Run `cutline service install`.")
    chosen = options.read_options(home)
    os.environ.update(chosen.environment)
    if os.environ.get("CUTLINE_DEBUG"):  # The command line looked before it was set.
        logging.getLogger("cutline").setLevel(logging.DEBUG)
    run_server(chosen.port, chosen.offline, IDLE_SECONDS)


def _serving(home: Path) -> bool:
    try:
        with lock_home(home):
            return False
    except Busy:
        return True


def _answers(port: int) -> bool:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as server:
            server.request("GET", "/v1/health")
            return "api" in json.load(server.getresponse())
    except (OSError, HTTPException, ValueError, TypeError):
        return False


def _eventually(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return met
