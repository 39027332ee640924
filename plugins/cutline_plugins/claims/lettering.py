"""Reads the words that were added to a picture, and compares them with its source as a claim of their own."""

from __future__ import annotations

import asyncio
import io
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from datetime import date

from cutline import Claim, CutlineError, Evidence, Finding, Host, Picture, say
from cutline_plugins.claims.wording import quoted

Region = tuple[float, float, float, float]

_MEME = 0.55, 0.94
"""The share of a meme that its photo fills, between bars of words. Less makes it a screenshot."""
_MARGIN = 0.012


async def added_words(host: Host, claim: Claim, evidence: Sequence[Evidence]) -> AsyncIterator[Finding]:
    """Yield a finding for the words on each part that its earliest source rules out."""
    sources = [e for e in evidence if e.alignment and e.independent and not e.review and e.passages]
    earliest = {e.part: e for e in sorted(sources, key=lambda e: e.first_seen or date.max, reverse=True)}
    for source in earliest.values():
        if not (claim.picture and (regions := _lettered(source))):
            continue
        try:
            words = await host.searches.printed_text(await asyncio.to_thread(_only, claim.picture, regions))
        except CutlineError as error:
            host.log.warning("%s", error)
            return
        if not _words(words) - _words(claim.caption):
            continue
        (comparison,) = await host.language.compare(replace(claim, caption=words), [source])
        conflict = next((point for point in comparison.points if point.outcome == "conflicts"), None)
        # It withholds support and accuses nobody: the post may show these words in order to correct them.
        finding = Finding(stance="neutral", text="", evidence=(source.id,), regions=regions)
        if conflict:
            text = say(
                "The words added to the picture, {words}, conflict with the source.", words=quoted(words)
            )
            yield replace(
                finding, text=text, label="added-words", aspect=conflict.aspect, quote=conflict.quote
            )
        else:
            text = say("Words were added to the picture: {words}.", words=quoted(words))
            yield replace(finding, text=text, label="lettering")


def _lettered(source: Evidence) -> tuple[Region, ...]:
    if source.alignment is None:
        return ()
    _, top, width, height = source.alignment.shared
    bars = (0, 0, 1, top), (0, top + height, 1, round(1 - top - height, 4))
    framed = source.part is None and _MEME[0] < width * height < _MEME[1]
    return *source.alignment.lettered, *(bar for bar in bars if framed and bar[3] > 0.04)


def _only(picture: Picture, regions: Sequence[Region]) -> Picture:
    """The picture with all but the regions blanked, so that a placard in the scene is not read."""
    from PIL import Image

    image, buffer = picture.image(), io.BytesIO()
    blank = Image.new("RGB", image.size, "grey")
    for left, top, width, height in regions:
        start, end = (left - _MARGIN, top - _MARGIN), (left + width + _MARGIN, top + height + _MARGIN)
        x, y, right, bottom = (
            round(share * side) for share, side in zip(start + end, image.size * 2, strict=True)
        )
        blank.paste(image.crop((x, y, right, bottom)), (x, y))
    blank.save(buffer, "BMP")
    return Picture(buffer.getvalue())


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{2,}", text.casefold()))
