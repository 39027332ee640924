"""`cutline archive`."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

import click

from cutline import BadInput, Evidence, Host, Picture, to_json

if TYPE_CHECKING:
    from cutline_plugins.archive.progress import Outcome
    from cutline_plugins.archive.store import Store

T = TypeVar("T")

_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_path = click.Path(path_type=Path, readable=False)


@click.group()
def archive() -> None:
    """Keep photos and pages as evidence that needs no network."""


@archive.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How a list writes 01/02/2024.")
@_json
@click.pass_context
def add(
    context: click.Context,
    paths: tuple[str, ...],
    date_order: Literal["dmy", "mdy", "ymd"] | None,
    as_json: bool,
) -> None:
    """Add pictures, videos, folders, saved pages, WARC and WACZ files, lists, or what a plugin reads.

    A picture's caption may lie beside it in an XMP, .txt or Google Takeout file. A list has the columns image
    and caption, and may have title, url, published, taken and credit. A list in a folder is added only if you
    name it. Run the command again to resume, or to add what has changed. Adding never removes an entry.
    """
    from cutline_plugins.archive.importer import Importer
    from cutline_plugins.archive.sources import is_address
    from cutline_plugins.archive.terminal import Bar, print_json, print_unused

    something = any(os.path.exists(name) or is_address(name) for name in paths)

    async def work(host: Host) -> Outcome:
        if something:
            host.models.prepare()
        with Bar() as bar:
            return await Importer(host, bar).add(paths, date_order)

    outcome = _with_host(work)
    nothing = not outcome.added + outcome.unchanged
    for group in outcome.unused:
        print_unused(group)
    if as_json:
        print_json(outcome)
    elif not nothing:
        click.echo(f"Added {outcome.added}, unchanged {outcome.unchanged}, skipped {outcome.skipped}.")
    if nothing:
        context.exit(2)


@archive.command()
@click.argument("image", required=False, type=_path)
@click.option("--caption", default="", help="Find entries whose words are near these.")
@_json
def search(image: Path | None, caption: str, as_json: bool) -> None:
    """Find entries that show the picture IMAGE, the earliest first, or that match a caption."""
    from cutline_plugins.archive.entries import TEXT_CHARACTERS, storable
    from cutline_plugins.archive.search import COPY_ENTRIES, Search
    from cutline_plugins.archive.terminal import print_json

    if not image and not caption.strip():
        raise BadInput("Give a picture, or --caption, or both.")
    if len(caption) > TEXT_CHARACTERS:
        raise BadInput(f"The caption is longer than the limit of {TEXT_CHARACTERS:,} characters.")
    if picture := Picture.open(image) if image else None:
        picture.check()

    async def work(host: Host) -> list[Evidence]:
        found: list[Evidence] = []
        async for item in Search(host).find(picture, storable(caption)):
            same = (
                (await host.matcher.compare(picture, item.picture)).same if picture and item.picture else None
            )
            found.append(replace(item, plugin=host.name, same_image=same))
        return found

    found = _with_host(work)
    copies = [item for item in found if item.found_by == "image"]
    if len(copies) >= COPY_ENTRIES:
        click.echo(f"A search shows {COPY_ENTRIES} copies at most, and always the earliest.", err=True)
    found[: len(copies)] = sorted(copies, key=lambda item: item.first_seen or date.max)
    found = [replace(item, id=f"e{number}") for number, item in enumerate(found, 1)]
    if as_json:
        print_json(found)
        return
    for item in found:
        how = "same picture" if item.same_image else "similar words"
        _row(f"{how:13}", item.published or item.taken or item.archived, item.caption or item.title, item.url)
    if not found:
        click.echo("Nothing in the archive matches.")


@archive.command("list")
@click.argument("words", nargs=-1)
@_json
def list_entries(words: tuple[str, ...], as_json: bool) -> None:
    """List the entries, or those whose caption, title or credit holds all the WORDS."""
    from cutline_plugins.archive.entries import storable
    from cutline_plugins.archive.terminal import print_json

    store = _store()
    entries = store.entries(store.with_words(storable(" ".join(words))) if words else None)
    if as_json:
        print_json([{"id": s.id, **to_json(s.entry), "has_picture": bool(s.picture_id)} for s in entries])
        return
    for number, entry, _ in entries:
        day = entry.published or entry.taken or entry.archived
        _row(f"{number:>6}", day, entry.caption or entry.title, entry.url or entry.file)
    click.echo(f"{len(entries)} {'entry' if len(entries) == 1 else 'entries'}.", err=True)


@archive.command()
@click.argument("targets", nargs=-1, required=True)
@click.option("--forever", is_flag=True, help="Keep no copy from which to bring the entries back.")
def remove(targets: tuple[str, ...], forever: bool) -> None:
    """Remove entries by id, by address, or by the file or folder that they were added from.

    They are first packed into a file, and `cutline archive install` on that file undoes the removal.
    """
    from cutline_plugins.archive import packs
    from cutline_plugins.archive.targets import entries_named

    store = _store()
    ids = entries_named(store, targets)
    kept = None if forever else packs.set_aside(store, ids)
    click.echo(f"Removed {store.remove(ids)}.")
    if kept:
        click.echo(f'To undo this: cutline archive install "{kept}"', err=True)


@archive.command()
@click.argument("file", type=_path)
def pack(file: Path) -> None:
    """Write the archive to one checksummed FILE, to move it or to keep a backup.

    An existing FILE is replaced only if it is a pack, and this archive has all of its entries.
    """
    from cutline_plugins.archive import packs

    click.echo(f"Packed {packs.pack(_store(), file)} entries into {file}.")


@archive.command()
@click.argument("file", type=_path)
def install(file: Path) -> None:
    """Add the entries of a packed archive to this one."""
    from cutline_plugins.archive import packs, vectors
    from cutline_plugins.archive.store import Store
    from cutline_plugins.archive.terminal import Bar

    async def work(host: Host) -> packs.Copied:
        store = Store(host.folder)
        with Bar() as bar:
            await vectors.catch_up(host, store, bar, most=0)  # Without models this fails before any change.
            bar.stage("installing")
            copied = packs.install(store, file, bar.advance)
            await vectors.catch_up(host, store, bar)
            await vectors.update_indexes(host, store, bar)
        return copied

    copied = _with_host(work)
    click.echo(f"Added {copied.new}.")
    if copied.lost:
        click.echo(f"{copied.lost} of the pack's entries could not be read.", err=True)


@archive.command()
def repair() -> None:
    """Check the archive, save what can be read if it is damaged, and index it anew."""
    from cutline_plugins.archive import packs, vectors
    from cutline_plugins.archive.store import Store
    from cutline_plugins.archive.terminal import Bar

    async def work(host: Host) -> tuple[Path, packs.Copied] | None:
        store = Store(host.folder)
        with Bar() as bar:
            bar.stage("checking")
            salvaged = packs.salvage(store, bar.advance)
            await vectors.catch_up(host, store, bar)
            await vectors.update_indexes(host, store, bar, anew=True)
        return salvaged

    if salvaged := _with_host(work):
        kept, (_, saved, lost) = salvaged
        unread = f", and {lost} could not be read" if lost else ""
        click.echo(f"The archive was damaged. Saved {saved} entries{unread}. The old file is now {kept}.")
        click.echo("Add your files again to restore any that are missing.")
    click.echo("The archive is sound and indexed.")


def _with_host(work: Callable[[Host], Awaitable[T]]) -> T:
    from cutline import Checker

    async def run() -> T:
        # Managing the archive does not depend on whether checks use it.
        async with Checker(settings={"archive": {"enabled": True}}) as checker:
            return await work(checker.host("archive"))

    return asyncio.run(run())


def _store() -> Store:
    from cutline_plugins.archive.store import Store

    async def folder(host: Host) -> Path:
        return host.folder

    return Store(_with_host(folder))


def _row(label: str, day: object, words: str, address: str) -> None:
    from cutline_plugins.archive.terminal import one_line

    short = words if len(words) <= 100 else words[:99] + "…"
    click.echo(one_line(f"{label}  {day or 'no date'!s:10}  {short or '(no caption)'}  {address}").rstrip())
