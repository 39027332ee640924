"""`cutline plugins new` and `cutline plugins check`."""

import os
import re
import tomllib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

import cutline
from cutline.check.running import run
from cutline.errors import BadInput, CutlineError
from cutline.plugins.discovery import import_file, run_isolated
from cutline.plugins.hooks import PartKind
from cutline.reports.terminal import note, print_json, say

if TYPE_CHECKING:
    from cutline.kit.conformance import Outcome


@click.command()
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(get_args(PartKind), case_sensitive=False),
    default="retriever",
    show_default=True,
)
def new(name: str, kind: PartKind) -> None:
    """Write a working plugin package, with tests, in ./NAME."""
    from cutline.kit.scaffold import write_package

    write_package(name, kind, Path())
    say(f"Wrote the {kind} {name}. With Cutline's Python environment active, run:\n")
    for command in (f"cd {name}", 'python -m pip install -e ".[test]"', "python -m pytest"):
        say(f"    {command}")


@click.command()
@click.argument("targets", nargs=-1, metavar="[NAME|FILE|FOLDER]...")
@click.option(
    "--sample", "samples", metavar="PATH|URL", multiple=True, help="What an archive reader is to read."
)
@click.option("--offline", is_flag=True, help="Run no plugin that sends anything off this machine.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_context
def check(
    context: click.Context, targets: tuple[str, ...], samples: tuple[str, ...], offline: bool, as_json: bool
) -> None:
    """Try plugins on sample claims, and say which rules they break. Exits with 1 if any.

    With no argument it checks the package in this folder, or else every plugin but the notifiers. A plugin
    runs with your settings, and only if you have agreed to what it sends.
    """
    outcomes = run(_outcomes(targets, [_location(sample) for sample in samples], offline))
    if as_json:
        print_json(outcomes)
    else:
        for outcome in outcomes:
            detail = f": {outcome.detail}" if outcome.detail else ""
            say(f"{outcome.status:7}  {outcome.plugin} {outcome.rule}{detail}")
    if failed := sum(outcome.status == "failed" for outcome in outcomes):
        note(f"Rules broken: {failed}. Set CUTLINE_DEBUG=1 for tracebacks.")
        context.exit(1)


def _location(sample: str) -> Path | str:
    if os.path.exists(sample):
        return Path(sample).resolve()
    if not re.match(r"[a-z][a-z\d+.-]+:", sample, re.I):
        raise BadInput(f"There is no file or folder {sample}.")
    return sample


async def _outcomes(targets: tuple[str, ...], samples: list[Path | str], offline: bool) -> list["Outcome"]:
    from cutline.kit.conformance import Outcome, conformance

    async with cutline.Checker() as checker:
        installed = {plugin["name"]: plugin["kind"] for plugin in checker.plugins()}
    outcomes: list[Outcome] = []
    for target in _expand(targets, installed):
        name, modules = str(target), {}
        if isinstance(target, Path):
            name = target.stem.replace("_", "-")
            try:
                modules[name] = run_isolated(partial(import_file, target))
            except CutlineError as error:
                outcomes.append(Outcome(name, "loads", "failed", str(error)))
                continue
        make = partial(cutline.Checker, plugins=[name], modules=modules)
        async with make() as checker:
            # A plugin that says it sends nothing has to work offline.
            local = checker.plugins()[0]["sends"] == "nothing"
        async with make(offline=offline or local) as checker:
            outcomes += [outcome async for outcome in conformance(checker, samples)]
    return outcomes


def _expand(targets: tuple[str, ...], installed: dict[str, PartKind | None]) -> list[str | Path]:
    """The names of installed plugins, and single files."""
    if not targets and _declared(Path()):
        return _expand((".",), installed)
    if not targets:  # A notifier would post the sample checks to the user's team.
        return [name for name, kind in installed.items() if kind != "notifier"]
    found: list[str | Path] = []
    for target in targets:
        path = Path(target)
        if target in installed:
            found.append(target)
        elif path.suffix == ".py" and path.is_file():
            found.append(path)
        elif not (names := _declared(path)):
            raise BadInput(f"{target} is no installed plugin, .py file or plugin package.")
        elif set(names) <= set(installed):
            found += names
        else:
            raise BadInput(f"{names[0]} is not installed. Run: python -m pip install -e {path.resolve()}")
    return found


def _declared(folder: Path) -> list[str]:
    path = folder / "pyproject.toml"
    try:
        project = tomllib.loads(path.read_text("utf-8-sig")).get("project", {})
    except OSError:
        return []
    except ValueError as error:
        raise BadInput(f"Cannot read {path}: {error}") from error
    return list(project.get("entry-points", {}).get("cutline", {}))
