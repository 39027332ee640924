"""Reads who, where, when and what from a caption, and compares it with evidence."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from cutline.language import dates, reading
from cutline.language.comparing import Comparer
from cutline.language.gazetteer import gazetteer
from cutline.language.text import language_detector, without_addresses
from cutline.language.values import Comparison, DateMention, Mention, Mentions, Point, Rating
from cutline.values import Claim, Evidence

if TYPE_CHECKING:
    from cutline.models import Models

__all__ = ["Comparison", "Language", "Mention", "Mentions", "Point", "Rating"]


class Language:
    """Everything that Cutline reads out of words. The models remember their results."""

    def __init__(self, models: Models) -> None:
        self._models = models

    def warm_up(self) -> None:
        """Load the gazetteer, the language detector and the date parser. Blocks."""
        gazetteer()
        dates.resolve(DateMention(text="hier", start=0, end=4), "hier à Paris", None)

    @staticmethod
    def unload() -> None:
        """Free the gazetteer and the language detector. They load again when they are next used."""
        gazetteer.cache_clear()
        language_detector.cache_clear()

    async def mentions(self, text: str, written: date | None = None) -> Mentions:
        """The dates, places and names in a text. "Yesterday" is read against `written`."""
        (tags,) = await self._models.tag([without_addresses(text)])
        return await asyncio.to_thread(reading.read, text, tags, written)

    async def without_dates_and_places(self, text: str) -> str:
        """The words that may still lead to the picture if its date and place are false."""
        found = await self.mentions(text)
        return reading.without(text, [*found.dates, *found.places])

    async def compare(self, claim: Claim, evidence: Sequence[Evidence]) -> list[Comparison]:
        """One comparison for each piece of evidence. Each depends on that piece and the claim alone."""
        if not evidence:
            return []
        caption = await self.mentions(claim.caption, claim.posted)
        return await asyncio.gather(
            *map(Comparer(self._models, self.mentions, caption, claim.posted).compare, evidence)
        )
