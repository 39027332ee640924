"""The cases of `benchmarks.scale` for the history and for a list of claims."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Callable
from contextlib import redirect_stderr, redirect_stdout
from datetime import date
from functools import partial
from pathlib import Path

from benchmarks.history import fill
from cutline import Checker, Evidence, Query, Sends, hookimpl
from cutline.check.samples import drawn_picture
from cutline.cli import cutline

REPEATS = 20
"""Requests in one measurement of the history, since one alone is too quick to time."""
PLUGIN = "from benchmarks.scale_checks import cutline_retrievers\n"


class TwelvePages:
    """Gives a report its usual weight, without a model or the web."""

    name, sends = "twelve-pages", Sends.NOTHING

    async def retrieve(self, query: Query) -> AsyncIterator[Evidence]:
        for number in range(12):
            url, text = f"https://news.example/{number}", "The river rose overnight. " * 40
            yield Evidence(
                found_by="caption", url=url, title="Floods", text=text, published=date(2015, 2, 11)
            )


@hookimpl
def cutline_retrievers() -> list[TwelvePages]:
    return [TwelvePages()]


def install_plugin(folder: Path) -> Path:
    (folder / "home" / "plugins").mkdir(parents=True, exist_ok=True)
    (folder / "home" / "plugins" / "pages.py").write_text(PLUGIN)
    os.environ["CUTLINE_PLUGINS"] = "pages"
    return folder / "home"


def history(words: str, size: int, folder: Path) -> Callable[[], object]:
    """Fifty of the checks, spread evenly, have the word "harbourmaster"."""

    async def prepare() -> None:
        async with Checker(home=folder / "home", plugins=[]) as checker:
            await fill(checker, size)

    asyncio.run(prepare())
    checker = Checker(home=folder / "home", plugins=[])

    async def work() -> None:
        async with checker:
            for _ in range(REPEATS):
                assert (await checker.history(words)).checks

    return work


def batch(options: list[str], size: int, folder: Path) -> Callable[[], object]:
    install_plugin(folder)
    (folder / "photo.jpg").write_bytes(drawn_picture().jpeg(320))
    rows = (json.dumps({"image": "photo.jpg", "caption": f"Floods, part {number}"}) for number in range(size))
    (folder / "list.jsonl").write_text("\n".join(rows))

    def work() -> None:
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
            arguments = ["verify", "--offline", "--batch", str(folder / "list.jsonl"), *options]
            cutline.main([*arguments, "--output", str(folder / "results.csv")], standalone_mode=False)

    return work


CASES = {
    "history: list": (1_000, partial(history, "")),
    "history: search": (1_000, partial(history, "floods harbourmaster")),
    "batch: list of claims": (40, partial(batch, [])),
    "batch: list of claims, with --json": (40, partial(batch, ["--json"])),
}
