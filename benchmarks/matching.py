"""How many edited copies the archive recognises, and how often it takes another picture for the same.

    python -m benchmarks.matching ../shared/data [--part development] [--edits N] [--no-pairs] [--home FOLDER]

Every photo in verite/images is archived. Groups are split by a hash of their name: the matcher's thresholds
were set on the "development" third, and figures are reported on the "unseen" rest.
"""

from __future__ import annotations

import argparse
import asyncio
import hashlib
import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.edits import KINDS, edited, next_frame
from cutline import Checker, Picture
from cutline_plugins.archive.importer import Importer
from cutline_plugins.archive.search import Search
from cutline_plugins.archive.terminal import Bar

TWINS = {"99decced1a17.jpg", "a5a40500de79.jpg"}
"""The data holds one photograph twice, in two crops and two groups. Finding the other is counted apart."""


def photos_of(data: Path, part: str) -> list[Path]:
    groups: dict[Path, str] = {}
    for line in (data / "verite" / "cases.jsonl").read_text(encoding="utf-8").splitlines():
        if (case := json.loads(line)).get("image"):
            groups.setdefault(data / "verite" / case["image"], str(case["group"]))
    development = {
        path for path, group in groups.items() if hashlib.sha256(group.encode()).digest()[0] % 3 == 0
    }
    return sorted(
        path for path in groups if part == "all" or (path in development) == (part == "development")
    )


async def measure(data: Path, home: Path, part: str, edits: int, paired: bool) -> dict[str, Any]:
    photos = photos_of(data, part)
    listed = home / "photos.jsonl"
    rows = ({"image": str(path), "caption": "", "url": path.name} for path in photos_of(data, "all"))
    listed.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    asked: Counter[str] = Counter()
    matched: Counter[str] = Counter()
    mistaken: Counter[str] = Counter()
    misses, wrong, twins, seconds = [], [], 0, 0.0
    async with Checker(home=home, plugins=["archive"], offline=True) as checker:
        host = checker.host("archive")
        with Bar() as bar:
            outcome = await Importer(host, bar).add([listed])
        search = Search(host)
        for seed, path in enumerate(photos):
            photo = Picture.open(path)
            for turn in range(edits):
                kind = KINDS[(seed * edits + turn) % len(KINDS)]
                copy, started = Picture(edited(photo.data, kind, seed)), time.process_time()
                found = {item.url async for item in search.find(copy, "")}
                seconds += time.process_time() - started
                asked[kind] += 1
                matched[kind] += path.name in found
                misses += [] if path.name in found else [f"{path.name} {kind}"]
                if path.name in TWINS:
                    twins += bool(found & TWINS - {path.name})
                    found -= TWINS
                wrong += (
                    [f"{path.name} {kind}: {' '.join(others)}"] if (others := found - {path.name}) else []
                )
            print(f"{asked.total()} queries, missed {misses}, wrong {wrong}", file=sys.stderr)
        for seed, path in enumerate(photos if paired else []):
            photo, other = Picture.open(path), Picture.open(photos[seed - 1])
            pairs = {
                "next frame": (photo.data, next_frame(photo.data, seed)),
                "same screenshot frame": tuple(edited(p.data, "screenshot", seed) for p in (photo, other)),
                "same lettering": tuple(edited(p.data, "overlaid", seed) for p in (photo, other)),
            }
            for name, pair in pairs.items():
                mistaken[name] += (await host.matcher.compare(*map(Picture, pair))).same
            print(f"{seed + 1} pairs of each kind, {mistaken.total()} taken for copies", file=sys.stderr)
    return {
        "archived": outcome.added + outcome.unchanged,
        "photos": len(photos),
        "queries": asked.total(),
        "matched": round(matched.total() / asked.total(), 4),
        "with_a_wrong_picture": round(len(wrong) / asked.total(), 4),
        "with_the_twin_file": twins,
        "matched_by_edit": {kind: f"{matched[kind]}/{asked[kind]}" for kind in asked},
        "pairs_taken_for_copies": {name: f"{count}/{len(photos)}" for name, count in mistaken.items()},
        "cpu_seconds_a_query": round(seconds / asked.total(), 2),
        "missed": misses,
        "wrong": wrong,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["unseen", "development", "all"], default="unseen")
    parser.add_argument("--edits", type=int, default=2, help=f"copies of each photo, up to {len(KINDS)}")
    parser.add_argument("--no-pairs", action="store_true", help="leave out what tests the matcher alone")
    parser.add_argument("--home", type=Path, help="keep the archive here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch)
        home.mkdir(parents=True, exist_ok=True)
        result = asyncio.run(
            measure(options.data.resolve(), home, options.part, options.edits, not options.no_pairs)
        )
    print(json.dumps(result, indent=2))
    sys.exit(0 if result["matched"] >= 0.98 and result["with_a_wrong_picture"] <= 0.01 else 1)


if __name__ == "__main__":
    main()
