"""Time a real server: the first finding, eight checks at once, health under load, and memory, busy and idle.

python -m benchmarks.server_load [--checks 500]

The archive holds the sample photos. Each check is of a new crop of one, with a new caption.
"""

from __future__ import annotations

import argparse
import asyncio
import io
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import aiohttp
import psutil

from cutline import Picture
from cutline.models import open_models, samples

PLACES = ("Lagos", "Lima", "Oslo", "Manila", "Toronto", "Nairobi", "Naples", "Karachi", "Sydney")
ROUNDS = 5
IDLE_SECONDS = 20

_numbers = itertools.count()


def new_claim() -> tuple[bytes, str]:
    number = next(_numbers)
    chance, name = random.Random(number), list(samples.CAPTIONS)[number % 4]
    image = samples.photo(name).image()
    image = image.resize((1200, image.height * 1200 // image.width))
    box = chance.randrange(80), chance.randrange(80), 1200 - chance.randrange(80), image.height
    image.crop(box).save(buffer := io.BytesIO(), "JPEG", quality=85)
    seen = f"seen by {number + 2} visitors in {chance.choice(PLACES)} in {chance.randrange(1990, 2025)}"
    return buffer.getvalue(), f"{samples.CAPTIONS[name].rstrip('.')}, {seen}."


async def check(client: aiohttp.ClientSession, picture: bytes, caption: str) -> tuple[float, float]:
    """The seconds until the first finding, and until the end."""
    form = aiohttp.FormData({"caption": caption})
    form.add_field("image", picture, filename="photo.jpg")
    start, first = time.perf_counter(), None
    async with client.post("/v1/checks", data=form) as reply:
        name = (await reply.json())["id"]
    async with client.get(f"/v1/checks/{name}/events") as reply:
        async for line in reply.content:
            if line.startswith(b"data: ") and (report := json.loads(line[6:]))["findings"] and first is None:
                first = time.perf_counter() - start
    if first is None or any(run["status"] in ("failed", "timed-out") for run in report["plugins"]):
        raise SystemExit(f"A check did not complete: {report['plugins']}")
    return first, time.perf_counter() - start


async def bare_pass() -> float:
    """The two towers alone, as Cutline runs them, in this process."""
    models, (picture, caption) = open_models(), new_claim()
    start = time.perf_counter()
    await asyncio.gather(models.embed_pictures([Picture(picture)]), models.embed_captions([caption]))
    return time.perf_counter() - start


async def eight_at_once(client: aiohttp.ClientSession, health: list[float]) -> float:
    claims, start = [new_claim() for _ in range(8)], time.perf_counter()
    work = asyncio.gather(*(check(client, *claim) for claim in claims))
    while not (await asyncio.wait([work], timeout=0.05))[0]:
        asked = time.perf_counter()
        async with client.get("/v1/health") as reply:
            await reply.read()
        health.append(time.perf_counter() - asked)
    await work
    return time.perf_counter() - start


async def measure(client: aiohttp.ClientSession, server: psutil.Process, checks: int) -> None:
    while not (await (await client.get("/v1/health")).json())["ready"]:  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    await bare_pass()
    await eight_at_once(client, [])

    bare, first, alone, edited, together = [], [], [], [], []
    health: list[float] = []
    for _ in range(ROUNDS):
        bare.append(await bare_pass())
        claims = [new_claim() for _ in range(8)]
        times = [await check(client, *claim) for claim in claims]
        first += [each for each, _ in times]
        alone.append(sum(each for _, each in times) / 8)
        edited.append((await check(client, claims[0][0], f"Archive photo: {claims[0][1]}"))[1])
        together.append(await eight_at_once(client, health) / 8)
    print(f"bare pass of the two towers: {median(bare):.3f} s")
    print(f"first finding: {median(first):.3f} s, {median(first) / median(bare):.2f} times the bare pass")
    print(f"a check alone: {median(alone):.3f} s; again with an edited caption: {median(edited):.3f} s")
    print(
        f"each of eight at once: {median(together):.3f} s, {median(together) / median(alone):.2f} times that"
    )
    print(f"health meanwhile: median {median(health) * 1000:.0f} ms, slowest {max(health) * 1000:.0f} ms")

    resident = []
    for done in range(0, checks, 4):
        await asyncio.gather(*(check(client, *new_claim()) for _ in range(4)))
        resident.append(server.memory_info().rss // 10**6)
        if (done + 4) % 100 == 0 or done + 4 >= checks:
            print(
                f"resident after {done + 4} more checks: {resident[-1]} MB, most {max(resident)} MB",
                flush=True,
            )
    print(f"peak: {peak_megabytes(server.pid)} MB")
    await asyncio.sleep(2 * IDLE_SECONDS)
    print(f"resident when idle: {server.memory_info().rss // 10**6} MB")
    print(f"the first check after that: {(await check(client, *new_claim()))[1]:.1f} s")


def peak_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 // 10**6


async def connect(url: str, token: str, server: psutil.Process, checks: int) -> None:
    headers, patience = {"Authorization": f"Bearer {token}"}, aiohttp.ClientTimeout(total=900)
    async with aiohttp.ClientSession(url, headers=headers, timeout=patience, read_bufsize=2**20) as client:
        await measure(client, server, checks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", type=int, default=500, help="how many to run while watching memory")
    checks = parser.parse_args().checks
    cutline = [sys.executable, "-m", "cutline"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUTLINE_HOME"] = str(Path(scratch, "home"))
        listing, log = Path(scratch, "photos.jsonl"), Path(scratch, "server.log")
        for name, caption in samples.CAPTIONS.items():
            Path(scratch, f"{name}.jpg").write_bytes(samples.photo(name).data)
            with listing.open("a") as file:
                print(json.dumps({"image": f"{name}.jpg", "caption": caption}), file=file)
        subprocess.run([*cutline, "archive", "add", listing], check=True, stdout=sys.stderr)
        token = subprocess.check_output([*cutline, "token", "create", "benchmark"], text=True).strip()
        serve = [*cutline, "serve", "--offline", "--port", "0", "--unload-after", str(IDLE_SECONDS)]
        with log.open("wb") as output, subprocess.Popen(serve, stdout=output, stderr=output) as server:
            try:
                while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\D", log.read_text("utf-8"))):
                    if server.poll() is not None:
                        raise SystemExit(log.read_text("utf-8"))
                    time.sleep(0.2)
                asyncio.run(connect(found[1], token, psutil.Process(server.pid), checks))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
