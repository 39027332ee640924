"""How quickly a long history answers, and how often an edited copy finds its earlier check.

    python -m benchmarks.history speed
    python -m benchmarks.history copies ../shared/data [--photos N]

`speed` fills one history with 1,000 checks and one with 10,000, and gives each request's median CPU time.
`copies` checks the first N photos of the "unseen" part of verite/images, then one edited copy of each.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.edits import KINDS, WORDS, edited
from benchmarks.matching import TWINS, photos_of
from cutline import Checker, Claim, Evidence, Picture
from cutline.check.samples import drawn_picture
from cutline.home import listing
from cutline.home.history import History
from cutline.values.stored import CLAIM, dumped

SIZES = (1_000, 10_000)
REPEATS = 9
FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)
PAGES = [
    Evidence(found_by="caption", url=f"https://news.example/{n}", text="The river rose overnight. " * 40)
    for n in range(12)
]
"""They give a report its usual weight."""


async def fill(checker: Checker, size: int) -> None:
    """Store `size` variations of one real check, each with a picture's random hash and embedding."""
    first = await checker.start(Claim(picture=drawn_picture(), caption="Floods"), PAGES)
    await first.wait()
    report, chance, noise = await first.stored_report(), random.Random(1), np.random.default_rng(1)
    with History(checker.home).transaction(write=True) as db:
        model, width = db.execute("SELECT looked, length(embedding) FROM entries, looks").fetchone()
        for number in range(2, size + 1):
            name, picture = f"{number:020x}", chance.randbytes(32).hex()
            words = " ".join(chance.choices(WORDS, k=20))
            caption = f"Floods {words}" + " harbourmaster" * (number % (size // 50) == 0)
            page = f"https://site{number % 200}.example/{number}"
            one = replace(
                report,
                id=name,
                claim=replace(report.claim, caption=caption, picture=picture, page_url=page),
                created=(FIRST_DAY + timedelta(days=700 * number / size)).isoformat(timespec="seconds"),
                verdict=chance.choice(["supported", "misleading", "unverified"]),
                rating=chance.choice(["", "", "False", "Missing context", "True"]),
                file_name=f"IMG_{number:05}.jpg",
            )
            copy = "INSERT INTO checks SELECT ?, state, ?, ?, statements FROM checks LIMIT 1"
            listing.enter(db, db.execute(copy, [name, picture, dumped(one)]).lastrowid or 0, one)
            look = name, CLAIM, picture, noise.bytes(8), noise.bytes(width)
            db.execute("INSERT INTO looks VALUES (?, ?, ?, ?, ?)", look)
        db.execute("UPDATE entries SET looked = ?", [model])


def requests(checker: Checker) -> dict[str, Callable[[], Awaitable[object]]]:
    async def recall() -> None:
        check = await checker.start(Claim(picture=drawn_picture(), caption="Again"), [])
        await check.wait()
        assert (await check.as_json())["checked_before"]

    async def delete() -> None:
        await (await checker.open((await checker.history(limit=1)).checks[0].id)).delete()

    month = {"since": date(2024, 6, 1), "until": date(2024, 6, 30)}
    return {
        "list": checker.history,
        "a word in 50 checks": lambda: checker.history("harbourmaster"),
        "a word in every check": lambda: checker.history("floods"),
        "two letters": lambda: checker.history("fl"),
        "a file name": lambda: checker.history("img_00500"),
        "verdict, rating and month": lambda: checker.history(verdict="misleading", rating="false", **month),
        "a word in every check, and a rating": lambda: checker.history("floods", rating="false"),
        "the ratings in use": checker.ratings,
        "a check with no plugins, with its earlier checks": recall,
        "delete": delete,
    }


async def speed(folder: Path) -> None:
    rows: dict[str, list[float]] = {}
    for size in SIZES:
        async with Checker(home=folder / str(size), plugins=[]) as checker:
            await checker.models.embed_pictures([drawn_picture()])
            await fill(checker, size)
            for name, request in requests(checker).items():
                times = []
                for _ in range(REPEATS):
                    started = time.process_time()
                    answer = await request()
                    times.append(time.process_time() - started)
                    assert getattr(answer, "total", 1), f"{name} found nothing"
                rows.setdefault(name, []).append(1000 * statistics.median(times))
    print("| request | CPU ms at 1,000 | at 10,000 | ratio |\n" + "| --- " * 4 + "|")
    for name, (few, many) in rows.items():
        print(f"| {name} | {few:.1f} | {many:.1f} | {many / few:.1f} |")


async def copies(folder: Path, data: Path, count: int) -> None:
    asked: Counter[str] = Counter()
    found: Counter[str] = Counter()
    wrong = []
    async with Checker(home=folder, plugins=[], offline=True) as checker:
        await checker.models.embed_pictures([drawn_picture()])

        async def check(picture: Picture, name: str) -> dict[str, Any]:
            started = await checker.start(Claim(picture=picture, caption=""), [], file_name=name)
            await started.wait()
            return await started.as_json()

        def note_strangers(report: dict[str, Any], name: str) -> set[str]:
            names = {earlier["file_name"] for earlier in report["checked_before"]}
            if others := names - (TWINS if name in TWINS else {name}):
                wrong.append(f"{name}: {' '.join(others)}")
            return names

        for path in (photos := photos_of(data, "unseen")[:count]):
            note_strangers(await check(Picture.open(path), path.name), path.name)
        for seed, path in enumerate(photos):
            kind = KINDS[seed % len(KINDS)]
            report = await check(Picture(edited(path.read_bytes(), kind, seed)), path.name)
            asked[kind] += 1
            found[kind] += path.name in note_strangers(report, path.name)
    result = {
        "photos": len(photos),
        "found": f"{found.total()}/{asked.total()}",
        "by_edit": {kind: f"{found[kind]}/{asked[kind]}" for kind in asked},
        "checks_with_a_wrong_picture": wrong,
    }
    print(json.dumps(result, indent=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("speed")
    finding = commands.add_parser("copies")
    finding.add_argument("data", type=Path)
    finding.add_argument("--photos", type=int, default=96)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        speeding = options.command == "speed"
        asyncio.run(speed(folder) if speeding else copies(folder, options.data.resolve(), options.photos))


if __name__ == "__main__":
    main()
