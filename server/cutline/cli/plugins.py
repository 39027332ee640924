"""`cutline plugins`: list and configure."""

import asyncio
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

import click

import cutline
from cutline.cli.installing import install, uninstall
from cutline.cli.kit import check, new
from cutline.errors import BadInput
from cutline.reports.terminal import note, print_json, say


@click.group(invoke_without_command=True, commands=[install, uninstall, new, check])
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_context
def plugins(context: click.Context, as_json: bool) -> None:
    """List, install, configure and write plugins."""
    if context.invoked_subcommand:
        return
    # Here `enabled` answers "would it run?", which also takes its settings and consent.
    rows = [
        {key: plugin[key] for key in ("name", "kind", "sends", "description", "detail")}
        | {"enabled": plugin["ready"]}
        for plugin in _checker().plugins()
    ]
    if as_json:
        print_json(rows)
        return
    width = max((len(row["name"]) for row in rows), default=0)
    for row in rows:
        state = "on " if row["enabled"] else "off"
        about = row["detail"] or row["description"]
        say(f"{row['name']:{width}}  {state}  {row['kind'] or '':14}  sends {row['sends']:7}  {about}")


@plugins.command()
@click.argument("name")
def show(name: str) -> None:
    """Show a plugin's settings."""
    plugin = next((plugin for plugin in _checker().plugins() if plugin["name"] == name), None)
    if plugin is None:
        raise BadInput(f"There is no plugin called {name!r}. `cutline plugins` lists them.")
    say(f"{name}: {plugin['description']}\n{_status(plugin)}")
    for setting in plugin["settings"]:
        value = "(set)" if setting["type"] == "secret" and setting["set"] else setting["value"]
        say(f"\n{setting['key']} = {'(not set)' if value is None else value}\n    {setting['help']}")


@plugins.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("key")
@click.argument("value", required=False)
def set_value(name: str, key: str, value: str | None) -> None:
    """Store a setting. Without VALUE it is asked for unseen, which suits a key; "" restores the default."""
    key = key.replace("-", "_")
    _change(name, {key: click.prompt(key, hide_input=True, err=True) if value is None else value})


@plugins.command()
@click.argument("name")
@click.argument("number", required=False, type=click.IntRange(min=1))
def setup(name: str, number: int | None) -> None:
    """Let a plugin look for its settings, such as the models on this machine, and store choice NUMBER."""
    from cutline.plugins.suggestions import Suggestions, suggest

    async def look() -> Suggestions:
        async with _checker() as checker:
            return await suggest(checker.registry.get(name))

    found = asyncio.run(look())
    if not (choices := found.choices):
        raise BadInput(found.detail)
    if number is None:
        for place, choice in enumerate(choices, 1):
            say(f"{place:2}  {choice.label}")
        if not sys.stdin.isatty():
            say(f"To choose one, run: cutline plugins setup {name} NUMBER")
            return
        number = int(click.prompt("Which one", type=click.IntRange(1, len(choices)), err=True))
    if number > len(choices):
        raise BadInput(f"There is no choice {number}. `cutline plugins setup {name}` lists them.")
    say(f"Chose {choices[number - 1].label}.")
    _change(name, choices[number - 1].settings)


@plugins.command()
@click.argument("names", nargs=-1, required=True)
@click.option(
    "--picture-details",
    is_flag=True,
    help="Also agree to searches by what is read from the picture: printed words, labels, a hash.",
)
def allow(names: tuple[str, ...], picture_details: bool) -> None:
    """Agree that these plugins send what they declare, to their present destinations."""
    details = {"picture_details": True} if picture_details else {}
    for name in names:
        _change(name, {"consent": True, "enabled": True, **details})


@plugins.command()
@click.argument("names", nargs=-1, required=True)
def enable(names: tuple[str, ...]) -> None:
    """Switch plugins on."""
    for name in names:
        _change(name, {"enabled": True})


@plugins.command()
@click.argument("names", nargs=-1, required=True)
def disable(names: tuple[str, ...]) -> None:
    """Switch plugins off, and withdraw agreement to what they send."""
    for name in names:
        _change(name, {"enabled": False, "consent": False})


def _status(plugin: dict[str, Any]) -> str:
    name = plugin["name"]
    if not plugin["ready"]:
        return f"{name} will not run. {plugin['detail']}"
    details = ", and details read from the picture" if plugin["picture_details"] else ""
    where = f" It sends to: {', '.join(plugin['destinations'])}." if plugin["destinations"] else ""
    status = f"{name} is on, and sends: {plugin['sends']}{details}.{where}"
    if plugin["picture_details"] is False:
        command = f"cutline plugins allow {name} --picture-details"
        status += f"\nTo let it also search by what is read from the picture, run: {command}"
    return status


def _checker() -> "cutline.Checker":
    """Load the plugins, without what they print. No check is run, so there is nothing to close."""
    with redirect_stdout(sys.stderr):
        return cutline.Checker()


def _change(name: str, changes: Mapping[str, Any]) -> None:
    from cutline.home.settings import variable

    plugin = _checker().configure(name, changes)
    say(_status(plugin))
    for setting in plugin["settings"]:
        if setting["from_environment"] and setting["key"] in changes:
            note(f"{variable(name, setting['key'])} is set, and takes precedence.")
