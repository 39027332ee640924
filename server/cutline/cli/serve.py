"""`cutline serve`."""

import asyncio
import errno
import logging
import os
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import AbstractContextManager, suppress
from functools import partial
from html import escape
from pathlib import Path

import click
from filelock import FileLock, Timeout

import cutline
from cutline.check.running import run
from cutline.errors import Busy, CutlineError
from cutline.home.clients import Pairing
from cutline.home.files import private_folder, write_private
from cutline.home.paths import extension_folder, home_folder
from cutline.home.service.options import PORT
from cutline.reports.terminal import say

IDLE_SECONDS = 300


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=PORT, show_default=True, help="0 takes any free port."
)
@click.option("--offline", is_flag=True, help="Let nothing leave this machine.")
@click.option(
    "--unload-after",
    metavar="SECONDS",
    type=click.IntRange(1),
    default=IDLE_SECONDS,
    show_default=True,
    help="Free the models' memory after so long without a check.",
)
def serve(port: int, offline: bool, unload_after: int) -> None:
    """Prepare missing models, then serve the extension."""
    run_server(port, offline, unload_after)


def run_server(port: int, offline: bool, unload_after: int) -> None:
    from cutline.models.ensuring import ensure_models

    with lock_home(home_folder()), bind(port) as listener, suppress(KeyboardInterrupt):
        ensure_models(offline=offline)
        if not logging.getLogger("cutline").level:
            logging.getLogger("cutline").setLevel(logging.INFO)
        run(_serve(listener, offline, unload_after), quiet=False)


def lock_home(home: Path) -> AbstractContextManager[object]:
    """Take the home for one server. Raises `Busy` if another has it."""
    try:
        return FileLock(private_folder(home) / "serve.lock").acquire(blocking=False)
    except Timeout:
        advice = "Use that server, or stop it first. `cutline service status` says whether it is the service."
        raise Busy(f"Cutline is already serving from {home}. {advice}") from None


def bind(port: int) -> socket.socket:
    """Take the port before the models are prepared, so that a clash shows at once."""
    listener = socket.socket()
    if os.name == "posix":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(("127.0.0.1", port))
    except OSError as error:
        listener.close()
        taken = error.errno == errno.EADDRINUSE
        cause = "is already in use" if taken else f"cannot be used ({error.strerror})"
        advice = "Choose another with --port, and in the extension's options."
        raise CutlineError(f"Port {port} {cause}. {advice}") from None
    return listener


async def _serve(listener: socket.socket, offline: bool, unload_after: int) -> None:
    from aiohttp import web

    from cutline.server.app import make_app
    from cutline.server.memory import keep_small

    stop = asyncio.Event()
    with suppress(NotImplementedError):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with cutline.Checker(offline=offline) as checker:
        app = make_app(checker, partial(_announce, checker.home))
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=2)
        await runner.setup()
        freeing = asyncio.create_task(keep_small(checker, unload_after))
        try:
            await web.SockSite(runner, listener).start()
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            say(f"Cutline is at {address}/ and stops with Ctrl+C.\n{first_steps(address, offline)}")
            await stop.wait()
        finally:
            freeing.cancel()
            await runner.cleanup()


def first_steps(address: str, offline: bool) -> str:
    sources = (
        "Offline: nothing leaves this machine."
        if offline
        else "Nothing leaves this machine until you agree to a source, in the extension's options."
    )
    return f"""{sources}

1. Load the extension from {extension_folder()}
   Chrome, Edge, Brave: open chrome://extensions, switch on Developer mode, choose "Load unpacked".
   Firefox: open about:debugging#/runtime/this-firefox, choose "Load Temporary Add-on", pick manifest.json.
2. Pair it when it asks.
3. Open the demo at {address}/demo/ then right-click a picture and choose "Verify image".
"""


def _announce(home: Path, pairing: Pairing, link: str) -> None:
    """Open the page that approves a pairing on the owner's desktop, which no web page can read."""
    say(f"{pairing.name} asks to pair, with the code {pairing.code}. To approve, open {link}")
    say(f"or run: cutline pair {pairing.code}")
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        # The link goes through a private file, because other users can read a command line.
        page = home / "pair.html"
        with suppress(CutlineError):
            write_private(page, f'<meta http-equiv="refresh" content="0; url={escape(link)}">'.encode())
            threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
