"""How well the caption fits the picture. It can add a caution, and never decides a verdict."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from cutline import Claim, Evidence, Finding, Host, Sends, hookimpl, say

POOR_FIT = 0.05
LOOSE_FIT = 0.25


@dataclass(frozen=True)
class Fit:
    host: Host
    name: str = "clip"
    sends: Sends = Sends.NOTHING

    async def score(self, claim: Claim, evidence: Sequence[Evidence]) -> AsyncIterator[Finding]:
        if not claim.caption.strip() or (fit := await self._fit(claim)) is None:
            return
        models, label = self.host.models, ""
        if fit < 0.5 and not models.reads(claim.caption):
            text = say("Cutline cannot tell whether a caption in this language describes the picture.")
            yield Finding(stance="neutral", text=text, basis="fit")
            return
        if fit >= LOOSE_FIT:
            text = say("The caption fits what the picture shows, but false captions are often chosen to fit.")
        elif fit >= POOR_FIT:
            text = say("The caption fits the picture only loosely, as many true captions do.")
        else:
            text = say("The caption does not seem to describe the picture, though many honest posts do not.")
            label = "caution"
        yield Finding(stance="neutral", text=text, score=models.suspicion(fit), basis="fit", label=label)

    async def _fit(self, claim: Claim) -> float | None:
        models = self.host.models
        if claim.caption_similarity is not None:
            return models.fit(claim.caption_similarity, claim.recorded_with)
        if claim.picture is None:
            return None
        picture, caption = await asyncio.gather(
            models.embed_pictures([claim.picture], urgent=True),
            models.embed_captions([claim.caption], urgent=True),
        )
        return models.fit(float(picture[0] @ caption[0]))


@hookimpl
def cutline_scorers(host: Host) -> list[Fit]:
    return [Fit(host)]
