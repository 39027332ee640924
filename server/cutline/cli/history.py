"""`cutline history`. It reads the home's file, so no server need be running."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

import cutline
from cutline.check.running import run
from cutline.errors import BadInput
from cutline.home.files import replacing
from cutline.home.paths import home_folder
from cutline.reports.terminal import note, print_json, say
from cutline.reports.text import entry_text, report_text
from cutline.values import Verdict
from cutline.values.encoding import to_json

if TYPE_CHECKING:
    from cutline.home.history import History

_SCREENFUL = 20
_ALL = -1
_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class _ListByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = bool(args) and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["list", *args])


@click.group(cls=_ListByDefault)
def history() -> None:
    """Find, show and export past checks. `cutline history WORDS` is short for `list WORDS`."""


def _day(_: click.Context, __: click.Parameter, typed: str | None) -> date | None:
    return cutline.parse_date(typed) if typed else None


@history.command("list")
@click.argument("words", nargs=-1)
@click.option("--verdict", type=click.Choice(get_args(Verdict), case_sensitive=False), help="Cutline's own.")
@click.option("--rating", default="", help="Your own, whole.")
@click.option("--rated/--unrated", default=None, help="Only those with, or without, your rating.")
@click.option("--since", metavar="DATE", callback=_day, help="Checked on this day or later.")
@click.option("--until", metavar="DATE", callback=_day, help="Checked on this day or earlier.")
@click.option(
    "--limit", type=click.IntRange(1, 10**9), metavar="N", help=f"[default: {_SCREENFUL}; with --json, all]"
)
@_JSON
def list_checks(words: tuple[str, ...], limit: int | None, as_json: bool, **filters: Any) -> None:
    """List checks, newest first. WORDS are sought in captions, notes, ratings, file names and sites."""
    from cutline.home.listing import Filter

    wanted = Filter(" ".join(words), **filters)
    page = _history().search(wanted, limit or (_ALL if as_json else _SCREENFUL), 0)
    if as_json:
        print_json(page.checks)
    else:
        none = "There are no checks yet." if wanted == Filter() else "No check matches."
        say("\n\n".join(entry_text(to_json(entry)) for entry in page.checks) or none)
    if len(page.checks) < page.total:
        note(f"These are the newest {len(page.checks):,} of {page.total:,}. --limit shows more.")


@history.command()
@click.argument("check_id", metavar="ID")
@_JSON
def show(check_id: str, as_json: bool) -> None:
    """Print a check's report, with your rating and note."""
    past, check_id = _history(), check_id.strip()
    report = to_json(past.report(check_id)) | {"checked_before": to_json(past.checked_before(check_id))}
    if as_json:
        print_json(report)
    else:
        claim = report["claim"]
        known = {
            "Checked": report["created"],
            "Caption": claim["caption"],
            "File": report["file_name"],
            "Page": claim["page_url"],
            "Posted": claim["posted"],
        }
        say("\n".join(f"{name}: {value}" for name, value in known.items() if value))
        say(f"\n{report_text(report)}")


def _history() -> History:
    from cutline.home.history import History

    return History(home_folder())


@history.command()
@click.argument("check_id", metavar="ID")
@click.option(
    "--format",
    "name",
    default="json",
    show_default=True,
    help="html, json, claimreview, reply, or a plugin's.",
)
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), help="The file to write, in place of printing."
)
@click.option("--organisation", metavar="NAME", help="Signs your ratings. It is remembered.")
@click.option("--offline", is_flag=True, help="Let nothing leave this machine.")
def export(check_id: str, name: str, output: Path | None, organisation: str | None, offline: bool) -> None:
    """Write a check in one of the export formats."""

    async def work() -> str | bytes:
        async with cutline.Checker(offline=offline) as checker:
            check = await checker.open(check_id.strip())
            if organisation is not None:
                await checker.set_organisation(organisation)
            return await cutline.export_case(check, name)

    with ExitStack() as stack:
        draft = output and stack.enter_context(replacing(output, home_folder().glob("*.*")))
        written = run(work())
        data = written.encode() if isinstance(written, str) else written
        if draft:
            draft.write_bytes(data)
        elif not sys.stdout.isatty():
            sys.stdout.buffer.write(data)
        elif isinstance(written, str):
            say(written)
        else:
            raise BadInput(f"The format {name} is not text. Name a file with --output.")
