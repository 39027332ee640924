"""What adding a photo to the archive costs, against Pillow's decoding and encoding it, in CPU time.

    python -m benchmarks.importing ../shared/data/verite/archive.jsonl

The list's photos are added with their captions to an empty archive. Pillow does the same files before and
after. The models' loading is paid once for any number of photos, and is counted apart.
"""

from __future__ import annotations

import argparse
import asyncio
import io
import json
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from cutline import Checker, read_rows
from cutline.testing import drawn_picture
from cutline_plugins.archive.importer import Importer
from cutline_plugins.archive.progress import Progress

TARGET = 11


def pillow_seconds(photos: list[Path]) -> float:
    started = time.process_time()
    for path in photos:
        with Image.open(path) as image:
            image.convert("RGB").save(io.BytesIO(), "JPEG", quality=85)
    return time.process_time() - started


async def measure(listed: Path, home: Path) -> dict[str, float]:
    photos = [listed.parent / row.values["image"] for row in read_rows(listed, ["image"])]
    (first := home / "first.jpg").write_bytes(drawn_picture(0).jpeg())
    first.with_suffix(".txt").write_text("A drawing.")
    before = pillow_seconds(photos)
    async with Checker(home=home, plugins=["archive"], offline=True) as checker:
        host, started = checker.host("archive"), time.process_time()
        await Importer(host, Progress()).add([first])
        loading = time.process_time() - started
        started, wall = time.process_time(), time.perf_counter()
        outcome = await Importer(host, Progress()).add([listed])
        seconds, wall = time.process_time() - started, time.perf_counter() - wall
    pillow = (before + pillow_seconds(photos)) / 2
    return {
        "photos": len(photos),
        "added": outcome.added,
        "pillow_ms_a_photo": round(1000 * pillow / len(photos), 1),
        "import_ms_a_photo": round(1000 * seconds / len(photos), 1),
        "times_pillow": round(seconds / pillow, 1),
        "loading_seconds": round(loading, 1),
        "cores_busy": round(seconds / wall, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("list", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        result = asyncio.run(measure(options.list, Path(home)))
    print(json.dumps(result, indent=2))
    sys.exit(0 if result["times_pillow"] <= TARGET and result["added"] == result["photos"] else 1)


if __name__ == "__main__":
    main()
