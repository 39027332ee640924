"""Whole checks of doctored copies, honest copies, collages, and photos of a screen or a page.

    python -m benchmarks.changes DATA [--part development] [--most N] [--only NAME...] [--home FOLDER]

The photos of verite/archive.jsonl are archived with their captions, and each copy is checked under its true
caption. Thresholds were set on the "development" groups, with other seeds; figures are for the "unseen" rest.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import doctoring
from benchmarks.matching import TWINS, photos_of
from cutline import Checker, Claim, Evidence, Picture, Report
from cutline.check.samples import drawn_picture
from cutline.values import Region
from cutline_plugins.archive.importer import Importer
from cutline_plugins.archive.terminal import Bar

FIRST_SEED = 10_000


@dataclass(frozen=True)
class Photo:
    data: bytes
    caption: str
    url: str


Outcome = dict[str, bool]


async def doctored(checker: Checker, photos: Sequence[Photo], seed: int) -> tuple[str, Outcome]:
    kind = _turn(doctoring.DOCTORINGS, seed)
    source, copy, place = doctoring.doctored(photos[0].data, photos[1].data, kind, seed)
    claim, evidence = Claim(picture=Picture(copy), caption=photos[0].caption), None
    if source != photos[0].data:  # The sign that is rewritten is not in the archived photo.
        evidence = [
            Evidence(found_by="image", source="archive", picture=Picture(source), caption=claim.caption)
        ]
    report = await checker.check(claim, evidence)
    shown = any(_overlap(place, region) for region in _changed(report))
    return kind, {"not supported": report.verdict != "supported", "change shown": shown}


async def pasted_over(checker: Checker, photos: Sequence[Photo], seed: int) -> tuple[str, Outcome]:
    _, copy, place = doctoring.doctored(photos[0].data, photos[1].data, "pasted", seed, (0.12, 0.25))
    report = await _check(checker, copy, photos[0].caption)
    shown = any(_overlap(place, region) for region in _changed(report))
    return "pasted", {"not supported": report.verdict != "supported", "change shown": shown}


async def honest(checker: Checker, photos: Sequence[Photo], seed: int) -> tuple[str, Outcome]:
    kind = _turn(doctoring.HONEST, seed)
    report = await _check(checker, doctoring.honest(photos[0].data, kind, seed), photos[0].caption)
    return kind, {"not called changed": not _changed(report), "supported": report.verdict == "supported"}


async def pair(checker: Checker, photos: Sequence[Photo], seed: int) -> tuple[str, Outcome]:
    kind = _turn(doctoring.LAYOUTS, seed)
    report = await _check(checker, doctoring.collage([p.data for p in photos], kind, seed), photos[0].caption)
    found = {item.url for item in report.evidence if item.same_image and item.part}
    return kind, {
        "both found": found >= {p.url for p in photos},
        "not supported": report.verdict != "supported",
    }


async def slanted(checker: Checker, photos: Sequence[Photo], seed: int) -> tuple[str, Outcome]:
    kind = _turn(doctoring.SURFACES, seed)
    # The room behind is blurred, and is no archived photo.
    shot = doctoring.photographed(photos[0].data, drawn_picture(seed).data, kind, seed)
    report = await _check(checker, shot, photos[0].caption)
    found = {item.url for item in report.evidence if item.same_image}
    outcome = {"matched": photos[0].url in found, "no other matched": found <= {photos[0].url}}
    return kind, outcome | {"not called changed": not _changed(report)}


TRIALS = {trial.__name__: trial for trial in (doctored, pasted_over, honest, pair, slanted)}


async def _check(checker: Checker, data: bytes, caption: str) -> Report:
    return await checker.check(Claim(picture=Picture(data), caption=caption))


def _turn(kinds: Sequence[str], seed: int) -> str:
    return kinds[seed % len(kinds)]


def _changed(report: Report) -> list[Region]:
    return [region for finding in report.findings if finding.label == "changed" for region in finding.regions]


def _overlap(a: Region, b: Region) -> bool:
    return all(min(a[i] + a[i + 2], b[i] + b[i + 2]) > max(a[i], b[i]) for i in (0, 1))


async def measure(options: argparse.Namespace, home: Path) -> dict[str, str]:
    listed = options.data.resolve() / "verite" / "archive.jsonl"
    chosen = {path.name for path in photos_of(options.data, options.part)} - TWINS
    rows = [json.loads(line) for line in listed.read_text(encoding="utf-8").splitlines()]
    photos = [
        Photo((listed.parent / row["image"]).read_bytes(), row["caption"], row["url"])
        for row in rows
        if Path(row["image"]).name in chosen
    ]
    passed: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    patient = {name: {"timeout": 600} for name in ("archive", "claims")}  # A busy machine is not a miss.
    async with Checker(home=home, plugins=list(patient), settings=patient, offline=True) as checker:
        with Bar() as bar:
            await Importer(checker.host("archive"), bar).add([listed])
        for name in options.only:
            for number, photo in enumerate(photos[: options.most]):
                kind, outcome = await TRIALS[name](checker, [photo, photos[number - 7]], FIRST_SEED + number)
                asked.update(f"{name}: {aim}" for aim in outcome)
                passed.update(f"{name}: {aim}" for aim, met in outcome.items() if met)
                if not all(outcome.values()):
                    print(name, number, kind, outcome, file=sys.stderr)
    return {aim: f"{passed[aim]}/{count}" for aim, count in asked.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["unseen", "development"], default="unseen")
    parser.add_argument("--most", type=int, help="photos for each trial")
    parser.add_argument("--only", nargs="+", choices=list(TRIALS), default=list(TRIALS))
    parser.add_argument("--home", type=Path, help="keep the archive here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(asyncio.run(measure(options, options.home or Path(scratch))), indent=2))


if __name__ == "__main__":
    main()
