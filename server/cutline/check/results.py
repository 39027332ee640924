"""Takes the results of a reverse search in the user's browser into a check."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from cutline.check.state import CheckState, PartKey
from cutline.messages import Value, say, sentences
from cutline.trust.addresses import same_page
from cutline.values import Evidence, PluginRun

log = logging.getLogger("cutline")
NAME = "reverse-search"
"""Stands where a plugin's name would, in the report and on the evidence."""
_KEY: PartKey = "retriever", NAME


@dataclass(frozen=True)
class Results:
    """The outward links of one page of results."""

    source: str
    """The engine or site whose page it was."""
    links: tuple[Evidence, ...]


async def take_results(
    state: CheckState,
    results: Results,
    examine: Callable[[Evidence], Awaitable[Evidence]] | None,
    admit: Callable[[Evidence], object],
) -> None:
    """Admit the results that prove to show the picture, and fact checks. Offline, `examine` is None.

    A page of results also links to lookalikes and advertisements, so the rest are only counted.
    """
    earlier = state.runs.get(_KEY) or PluginRun(name=NAME, kind="retriever", status="running")
    if examine is None:
        state.runs[_KEY] = replace(earlier, status="skipped", detail="Cutline is offline.")
        return
    state.runs[_KEY], started = replace(earlier, status="running"), time.monotonic()
    state.touch()
    # Each engine has its own thumbnail of a page, which would make it a new copy, even after a rejection.
    known = [item.url for item in state.items.values() if item.same_image]

    async def take(link: Evidence) -> bool | None:
        if any(same_page(link.url, url) for url in known):
            return True
        try:
            item = await examine(replace(link, plugin=NAME))
        except Exception as error:  # Results come from anywhere, and none may end a check.
            log.info("A result could not be read: %r", error)
            return None
        if item.same_image:
            admit(item)
        elif item.source == "fact-check" and item.review:
            admit(replace(item, found_by="caption"))
        return item.same_image

    same = await asyncio.gather(*map(take, results.links))
    counts: dict[str, Value] = {"source": results.source, "found": same.count(True), "total": len(same)}
    if lost := same.count(None):
        detail = say(
            "{source}: this picture is in {found} of {total} results, and {lost} could not be compared.",
            lost=lost,
            **counts,
        )
    else:
        detail = say("{source}: this picture is in {found} of {total} results.", **counts)
    found = any(item.plugin == NAME for item in state.items.values()) or any(same)
    state.runs[_KEY] = replace(
        earlier,
        status="ok" if found else "failed" if set(same) == {None} else "empty",
        detail=sentences([earlier.detail, detail]),
        seconds=round(earlier.seconds + time.monotonic() - started, 3),
    )
    state.touch()


def carry_results(old: CheckState, new: CheckState) -> None:
    """Give a new check of the same picture what the user's searches found, since it cannot repeat them."""
    for item in old.evidence:
        if item.plugin == NAME:
            new.originals[new.admit(replace(item, id="")).id] = old.originals.get(item.id)
            new.runs[_KEY] = replace(old.runs[_KEY], status="ok")
