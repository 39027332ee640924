"""How often the extension reads the right words, day and address off imitations of feeds, in Chromium.

    python -m benchmarks.feeds [--misses]

The pages in `feed_pages` are model-written. Each picture's `data-expect` is `words | day | address`, and
then `| cut` if the rest of the words is not in the page, or `| ask` if the page leaves them unclear. The
reading was developed on `sites`, which have rules, and on `others` and `layouts`, which have none. The misses
on `held_out` and `unseen` are never printed, so that it cannot be fitted to them.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Route, sync_playwright

from benchmarks.captions import launch_options
from cutline.home.paths import extension_folder

PAGES = Path(__file__).with_name("feed_pages")
DEVELOPED = ("sites", "others", "layouts")
KEPT_BACK = ("held_out", "unseen")
ORIGIN = "https://feed.invalid"
NOW = datetime(2025, 7, 10, 12, tzinfo=UTC)
"""A Thursday noon, from which the pages' stamps count back."""
_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="320" height="200"/>'
_READ = """async (rules) => {
    const {readClaim} = await import("/extension/content/caption.js");
    if (!rules) (await import("/extension/content/sites.js")).SITES.length = 0;
    const {descendants} = await import("/extension/content/dom.js");
    const pictures = [...descendants(document)].filter((it) => it.matches("[data-expect]"));
    const expected = pictures.map((picture) => picture.dataset.expect);
    for (const picture of pictures) delete picture.dataset.expect;
    return pictures.map((picture, index) => {
        picture.scrollIntoView();
        return [expected[index], readClaim(picture, "")];
    });
}"""


@dataclass(frozen=True)
class Reading:
    page: str
    words: str
    day: str
    address: str
    mark: str
    fields: dict[str, Any]

    @property
    def outcome(self) -> str:
        """`right`, `asked` with the right answer on offer, `missed` if it gave no words, or `wrong`."""
        if choices := self.fields.get("choices"):
            offered = not self.words or any(choice["caption"] == self.words for choice in choices)
            return "asked" if offered else "missed"
        if self.fields["caption"] == self.words:
            return "right"
        return "wrong" if self.fields["caption"] else "missed"

    @property
    def answer(self) -> dict[str, Any]:
        """The fields that are sent once the user has picked the right words."""
        choices = self.fields.get("choices") or []
        return next((choice for choice in choices if choice["caption"] == self.words), self.fields)

    @property
    def faults(self) -> dict[str, str]:
        """Each of the day, the address and the cut that is `missing` or `wrong`."""
        address = self.answer["page_url"].removeprefix(ORIGIN)
        found = {
            "day": (self.answer.get("posted") or "", self.day),
            "address": ("" if address.startswith("/feed/") else address, self.address),
            "cut": (bool(self.answer.get("caption_cut")), self.mark == "cut"),
        }
        return {
            name: "wrong" if ours else "missing" for name, (ours, right) in found.items() if ours != right
        }


def open_context(browser: Browser) -> BrowserContext:
    """A context whose clock stands at `NOW`, and in which every request is answered here."""

    def answer(route: Route) -> None:
        folder, _, rest = route.request.url.removeprefix(f"{ORIGIN}/").partition("/")
        if folder == "extension":
            route.fulfill(body=(extension_folder() / rest).read_bytes(), content_type="text/javascript")
        elif folder == "feed":
            route.fulfill(body=(PAGES / rest).read_bytes(), content_type="text/html; charset=utf-8")
        else:
            route.fulfill(body=_PICTURE, content_type="image/svg+xml")

    context = browser.new_context(timezone_id="UTC")
    context.route("**/*", answer)
    context.clock.set_fixed_time(NOW)
    return context


def read_pages(context: BrowserContext, folder: str, *, rules: bool) -> Iterator[Reading]:
    with context.new_page() as page:
        for file in sorted((PAGES / folder).glob("*.html")):
            page.goto(f"{ORIGIN}/feed/{folder}/{file.name}")
            for expected, fields in page.evaluate(_READ, rules):
                words, day, address, mark, *_ = [part.strip() for part in f"{expected}|||".split("|")]
                yield Reading(file.stem, words, day, address, mark, fields)


def summarise(readings: list[Reading]) -> dict[str, int]:
    faults = (f"{name}_{fault}" for reading in readings for name, fault in reading.faults.items())
    return {"pictures": len(readings), **Counter(reading.outcome for reading in readings), **Counter(faults)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="print the misses, but not the held-out ones")
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        context = open_context(playwright.chromium.launch(**launch_options()))
        for folder, rules in [("sites", True), *((folder, False) for folder in (*DEVELOPED, *KEPT_BACK))]:
            readings = list(read_pages(context, folder, rules=rules))
            for reading in readings if arguments.misses and folder in DEVELOPED else ():
                if reading.faults or reading.outcome != ("asked" if reading.mark == "ask" else "right"):
                    print(reading.page, reading.faults)
                    print(f"  wanted {reading.words!r}\n  read   {reading.fields}")
            print(json.dumps({"pages": folder, "rules": rules, **summarise(readings)}))


if __name__ == "__main__":
    main()
