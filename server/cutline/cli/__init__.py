"""The `cutline` command. Each subcommand is imported only when it is needed."""

import io
import logging
import os
import sys
import threading
from importlib.metadata import EntryPoint, entry_points

import click

from cutline._version import __version__
from cutline.check.heap import share_heaps
from cutline.errors import CutlineError
from cutline.plugins.discovery import describe
from cutline.reports.terminal import note

_CORE = {
    "bench": "bench:bench",
    "doctor": "doctor:doctor",
    "eval": "eval:evaluate",
    "extension": "extension:extension",
    "history": "history:history",
    "models": "models:models",
    "page": "page:page",
    "pair": "token:pair",
    "plugins": "plugins:plugins",
    "serve": "serve:serve",
    "service": "service:service",
    "token": "token:token",
    "trust": "trust:trust",
    "verify": "verify:verify",
}
_EXIT_PATIENCE = 5.0


class _ToStandardError(logging.Handler):
    """Follows `sys.stderr`, which the service replaces."""

    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


class _Commands(click.Group):
    def _points(self) -> dict[str, EntryPoint]:
        core = {name: EntryPoint(name, f"cutline.cli.{value}", "") for name, value in _CORE.items()}
        return {point.name: point for point in entry_points(group="cutline.commands")} | core

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._points())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        point = self._points().get(cmd_name)
        try:
            command: click.Command | None = point.load() if point else None
        except Exception as error:
            return _broken(cmd_name, f"The command could not be loaded: {describe(error)}")
        return command


def _broken(name: str, reason: str) -> click.Command:
    def fail() -> None:
        raise CutlineError(reason)

    lenient = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, lenient, fail, help=reason)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cutline")
def cutline() -> None:
    """Check whether a picture shows what its caption says."""


def main() -> None:
    share_heaps()
    # After each of numpy's small products its other threads would spin, on cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    handler = _ToStandardError()
    handler.addFilter(logging.Filter("cutline"))
    logging.basicConfig(format="%(message)s", handlers=[handler])
    if os.environ.get("CUTLINE_DEBUG"):
        logging.getLogger("cutline").setLevel(logging.DEBUG)
    status = _run()
    sys.stdout.flush()
    # A plugin may have left a thread hanging, and Python would wait for it for ever.
    watchdog = threading.Timer(_EXIT_PATIENCE, os._exit, [status])
    watchdog.daemon = True
    watchdog.start()
    sys.exit(status)


def _run() -> int:
    try:
        status = cutline.main(prog_name="cutline", standalone_mode=False, windows_expand_args=True)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        note(f"Error: {' '.join(error.format_message().split())}")
    except (CutlineError, OSError) as error:
        note(f"Error: {' '.join(str(error).split())}")
    except click.Abort:
        return 130
    else:
        return status if isinstance(status, int) else 0
    return 2
