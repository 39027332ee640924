"""What Cutline makes of screenshots of true and false posts, with no caption given.

    python -m benchmarks.screenshots DATA FOLDER [--layouts kept-back] [--english 40] [--read-only]

Chromium renders posts from the research data into FOLDER: the Russian and Ukrainian ones, and a sample of the
English, in turn light and dark, as PNG, as JPEG, and reduced as a messenger passes them on. The layout rules
were settled without the "kept-back" layouts, and mended on them only after their first run. A source returns
the photo with its real caption, and each post is also checked as typed, with its plain photo and any date on
the screen, which shows what is lost in reading.
"""

from __future__ import annotations

import argparse
import asyncio
import io
import json
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import AsyncIterator
from datetime import date
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from benchmarks.lettering import likeness
from benchmarks.posts import Row, cases, part_of
from benchmarks.screen_apps import KEPT_BACK, TUNED
from benchmarks.screen_layouts import DEVELOPMENT, PLAIN, Screen, page
from cutline import Checker, Claim, Evidence, Picture, Query, Sends, hookimpl
from cutline.check.screenshots import read_post
from cutline.values import Region

LAYOUTS = {
    "development": (DEVELOPMENT, "development"),
    "plain": (PLAIN, "held-out"),
    "apps": (TUNED, "development"),
    "kept-back": (KEPT_BACK, "held-out"),
}
"""Each set of layouts, and the part of the posts that is shown in it."""
PASSED_ON_SIDE = 1280


class Original:
    """A source that has the photo of the post in hand."""

    name, sends = "original", Sends.NOTHING
    post: Row

    async def retrieve(self, query: Query) -> AsyncIterator[Evidence]:
        picture, caption = Picture.open(self.post["image"]), self.post["evidence"][0]["caption"]
        yield Evidence(found_by="image", source="archive", picture=picture, caption=caption)

    @hookimpl
    def cutline_retrievers(self) -> list[Original]:
        return [self]


def render(browser: Browser, screen: Screen, markup: str) -> tuple[Image.Image, Region, bool]:
    """Return the screenshot, where its photo is, and whether it shows the post's date."""
    width, height = screen.size
    with browser.new_page(
        viewport={"width": width, "height": height or 1}, device_scale_factor=screen.scale
    ) as tab:
        tab.set_content(markup)
        image = Image.open(io.BytesIO(tab.screenshot(full_page=not height))).convert("RGB")
        height = height or image.height / screen.scale
        x, y, across, down = tab.locator("img").bounding_box().values()
        dated = any(time.bounding_box()["y"] + 12 < height for time in tab.locator("time").all())
    return image, (x / width, y / height, across / width, min(down, height - y) / height), dated


def save(image: Image.Image, stem: Path, turn: int) -> Path:
    """Write it as a PNG, a JPEG or a reduced JPEG, by turns."""
    if turn % 3 == 2:
        image.thumbnail((PASSED_ON_SIDE, PASSED_ON_SIDE), Image.Resampling.LANCZOS)
    image.save(path := stem.with_suffix(".jpg" if turn % 3 else ".png"), quality=75)
    return path


def overlap(one: Region | None, other: Region) -> float:
    if one is None:
        return 0
    across, down = (
        max(0, min(one[n] + one[n + 2], other[n] + other[n + 2]) - max(one[n], other[n])) for n in (0, 1)
    )
    return across * down / (one[2] * one[3] + other[2] * other[3] - across * down)


def rendered(data: Path, folder: Path, layouts: str, english: int) -> list[Row]:
    index = folder / f"{layouts}.json"
    if index.exists():
        return json.loads(index.read_text("utf-8"))
    posts, (screens, part) = list(cases(data, "posts")), LAYOUTS[layouts]
    ours = [post for post in posts if part_of(post["group"]) == part]
    chosen = random.Random(0).sample([post for post in ours if post["language"] == "en"], english)
    chosen += [post for post in (posts if part == "held-out" else ours) if post["language"] in ("ru", "uk")]
    folder.mkdir(parents=True, exist_ok=True)
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        for number, post in enumerate(chosen):
            name, screen = list(screens.items())[number % len(screens)]
            jpeg, posted = Picture.open(post["image"]).jpeg(), date.fromisoformat(post["posted"])
            turn = number // len(screens) + number % len(screens)
            markup = page(screen, jpeg, post["caption"], posted, post["language"], dark=turn % 2 == 1)
            image, region, dated = render(browser, screen, markup)
            path = save(image, folder / f"{layouts}-{number}", turn)
            post |= {"layout": name, "file": str(path), "region": region}
            post["posted"] = post["posted"] if dated else None
    index.write_text(json.dumps(chosen), "utf-8")
    return chosen


def faults(post: Row, words: str, posted: date | None, region: Region | None) -> list[str]:
    right = {
        "words": likeness(words, post["caption"]) >= 0.95,
        "date": (posted and str(posted)) == post["posted"],
        "picture": overlap(region or (0, 0, 1, 1), post["region"]) >= 0.8,
    }
    return [name for name, good in right.items() if not good]


async def measure(posts: list[Row]) -> None:
    source, tally = Original(), Counter[str]()
    with tempfile.TemporaryDirectory() as home:
        async with Checker(home=home, plugins=["claims"], modules={"original": source}) as checker:
            for post in posts:
                source.post, posted = post, post["posted"] and date.fromisoformat(post["posted"])
                shot = await checker.check(Claim(picture=Picture.open(post["file"]), caption=""))
                plain = Claim(picture=Picture.open(post["image"]), caption=post["caption"], posted=posted)
                typed, claim = await checker.check(plain), shot.claim
                wrong = faults(
                    post, claim.caption, claim.posted, claim.parts[0].region if claim.parts else None
                )
                side = (
                    f"{'English' if post['language'] == 'en' else 'Russian and Ukrainian'}, {post['label']}"
                )
                tally.update([side, f"{side}: {shot.verdict}", f"{side}, as typed: {typed.verdict}"])
                tally.update(f"wrong {name}" for name in wrong)
                if wrong or shot.verdict != typed.verdict:
                    print(
                        post["file"], post["layout"], wrong, shot.verdict, typed.verdict, repr(claim.caption)
                    )
    print(
        f"Of {len(posts)} screenshots:",
        *(f"{count:4} {key}" for key, count in sorted(tally.items())),
        sep="\n",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--layouts", choices=LAYOUTS, default="kept-back")
    parser.add_argument("--english", type=int, default=40)
    parser.add_argument("--read-only", action="store_true", help="List what is misread, and check nothing.")
    options = parser.parse_args()
    posts = rendered(options.data, options.folder, options.layouts, options.english)
    if not options.read_only:
        asyncio.run(measure(posts))
        return
    for post in posts:
        read = read_post(Picture.open(post["file"]))
        if read is None or (wrong := faults(post, read.words, read.posted, read.region)):
            print(
                post["file"],
                post["layout"],
                read and wrong,
                read,
                post["caption"],
                post["region"],
                sep="\n  ",
            )


if __name__ == "__main__":
    main()
