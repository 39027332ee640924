"""`cutline plugins install` and `cutline plugins uninstall`."""

import sys

import click

from cutline.home.paths import home_folder
from cutline.reports.terminal import note, say

_WARNING = (
    "A plugin is code that runs as you. It can read your files, archive and keys, and send them anywhere."
)


@click.command()
@click.argument("target", metavar="NAME|PATH|URL")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def install(target: str, yes: bool) -> None:
    """Install or upgrade a plugin: a package by its name, a folder, a wheel, a .py file or an address.

    A plugin is code that runs as you. One that would break what Cutline depends on is refused.
    """
    from cutline.plugins import installing

    source = installing.read_target(target)
    note(f"{_WARNING} Install only what you trust.")
    if not yes and sys.stdin.isatty() and not click.confirm(f"Install {source}?", err=True):
        note("Nothing was changed.")
        return
    change = installing.install(source, home_folder())
    if change.plugins:
        say(f"Installed {change.what}, which brings: {', '.join(change.plugins)}. {change.remark}".strip())
        say("`cutline plugins` shows whether it will run. Restart `cutline serve` to use it there.")
    else:
        say(change.remark)


@click.command()
@click.argument("name")
def uninstall(name: str) -> None:
    """Remove a plugin, by its own name or its package's. Its settings and data are kept."""
    from cutline.plugins import installing

    change = installing.uninstall(name, home_folder())
    say(f"Removed {change.what}, which brought: {', '.join(change.plugins)}. {change.remark}".strip())
    say("A plugin is code that runs as you, and this one runs in `cutline serve` until you restart that.")
