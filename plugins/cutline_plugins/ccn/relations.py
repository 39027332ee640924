"""The inputs of the network that ships: how each piece of evidence relates to the claim.

Training and serving both make them here. No relation reads a domain, a count or the caption's own style.
"""

from __future__ import annotations

import asyncio
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cutline import Claim, Comparison, Evidence, Host, Models, Picture
from cutline_plugins.ccn.bundle import Arrays

_DISPUTES = ("denial", "title_asserted", "review_asserted", "only_disputed")
MEMORIES = {
    "pictures": ("compared", "copy", "both_ways", "likeness", "closeness"),
    "scenes": ("confirmed", "where_agrees", "where_differs", "when_agrees", "when_differs"),
    "entities": ("confirmed", "shared_names", "who_agrees", "who_differs"),
    "sentences": (
        "confirmed",
        "similarity",
        "own_words",
        "entailment",
        "contradiction",
        "what_agrees",
        "what_differs",
        "ruled_out",
    ),
    "disputes": (*_DISPUTES, "own_words"),
}
"""What each memory reads of an item, after its gate."""
AGAINST = {
    "contradiction",
    "ruled_out",
    "who_differs",
    "where_differs",
    "when_differs",
    "what_differs",
    *_DISPUTES,
}
"""More of these can never lower the score."""
IN_FAVOUR = {"copy", "both_ways", "likeness", "similarity", "own_words", "shared_names", "entailment"}
IN_FAVOUR |= {"who_agrees", "where_agrees", "when_agrees", "what_agrees"}
"""More of these can never raise it. The rest say how much an item matters, either way."""

RELATED = (0.33, 0.48)
RELATED_IN_OTHER_WORDS = (0.5, 0.6)
"""The sentence cosines between which an item's gate opens, with and without a word of the caption's."""
NEAR_COPY = (0.93, 0.975)
"""The likenesses between which a recorded picture counts as a copy. A live check compares pixels."""
COMPARED = 4
"""Of the results that show another picture, only so many, the nearest in meaning, have it compared."""
_TITLE_CHARACTERS = 30
_SITE_NAME = re.compile(r" \| .*| [-–—] (?:\S+ ?){1,3}$")
_FILLER = re.compile(
    r"photo|image|pictu|video|shows?|does|doesn|this|these|that|with|from|were|real|reall|fact|check"
)


@dataclass(frozen=True)
class Related:
    evidence: Evidence
    comparison: Comparison
    relations: dict[str, float]
    unseen: Picture | None = None
    """A picture that is no copy, and whose `likeness` is not known until `with_likenesses` embeds it."""

    def assuming(self, likeness: float) -> Related:
        """The item as it would be if its unseen picture had that likeness."""
        if self.unseen is None:
            return self
        relations = self.relations | {"likeness": min(likeness, NEAR_COPY[0])}
        return replace(self, relations=relations, unseen=None)


async def relate(
    host: Host, claim: Claim, evidence: Sequence[Evidence]
) -> tuple[float | None, list[Related]]:
    """The picture-caption fit, if there is one, and each item's relations."""
    # The page being checked and the file's own metadata are the claim's own voice, not evidence about it.
    evidence = [item for item in evidence if item.source not in ("this-page", "metadata")]
    # These two kinds of source are told by their domain, so they are read as any other page.
    plain = [
        replace(item, source="publisher") if item.source in ("fact-check", "social") else item
        for item in evidence
    ]
    fit, comparisons = await asyncio.gather(_fit(host.models, claim), host.language.compare(claim, plain))
    if fit is not None and fit < 0.5 and not host.models.reads(claim.caption):
        fit = None  # A loose fit says nothing of a script that the picture model cannot read.
    likenesses, unseen = _likenesses(host.models, claim, evidence, comparisons)
    by_image = {page_of(item) for item in evidence if item.found_by == "image" and item.shows_picture}
    by_caption = {page_of(item) for item in evidence if item.found_by == "caption"}
    both_ways = (by_image & by_caption) - {""}
    return fit, [
        Related(
            item,
            comparison,
            _relations(claim, item, comparison, likenesses[index], page_of(item) in both_ways),
            item.picture if index in unseen else None,
        )
        for index, (item, comparison) in enumerate(zip(evidence, comparisons, strict=True))
    ]


async def with_likenesses(models: Models, claim: Claim, items: Sequence[Related]) -> list[Related]:
    """The items, once their unseen pictures have been embedded and compared with the claim's."""
    unseen = [item.unseen for item in items if item.unseen]
    if not unseen or claim.picture is None:
        return list(items)
    ours, *theirs = await models.embed_pictures([claim.picture, *unseen])
    likenesses = (models.likeness(float(ours @ row)) for row in theirs)
    return [item.assuming(next(likenesses)) if item.unseen else item for item in items]


async def _fit(models: Models, claim: Claim) -> float | None:
    if claim.caption_similarity is not None:
        return models.fit(claim.caption_similarity, claim.recorded_with)
    if claim.picture is None:
        return None
    pictures, captions = await asyncio.gather(
        models.embed_pictures([claim.picture], urgent=True),
        models.embed_captions([claim.caption], urgent=True),
    )
    return models.fit(float(pictures[0] @ captions[0]))


def _likenesses(
    models: Models, claim: Claim, evidence: Sequence[Evidence], comparisons: Sequence[Comparison]
) -> tuple[list[float | None], set[int]]:
    """How like the claim's each result's picture is, and the indices of those at 0 for want of a look."""
    found: list[float | None] = [None] * len(evidence)
    others = []
    for index, item in enumerate(evidence):
        if item.image_similarity is not None:
            found[index] = models.likeness(item.image_similarity, claim.recorded_with)
        if item.same_image:
            found[index] = 1.0
        elif (found[index] or 0) <= NEAR_COPY[0] and (
            found[index] is not None or (item.picture and claim.picture)
        ):
            others.append(index)
    others.sort(key=lambda index: -_closeness(comparisons[index]))
    unseen = set()
    for rank, index in enumerate(others):
        if rank >= COMPARED or not _bears(evidence[index], comparisons[index]):
            found[index] = None
        elif found[index] is None:
            found[index] = 0.0
            unseen.add(index)
    return found, unseen


def _closeness(comparison: Comparison) -> float:
    return max(comparison.similarity, comparison.title_similarity, comparison.review_similarity)


def _bears(item: Evidence, comparison: Comparison) -> float:
    """A confirmed copy bears on the claim whatever its own caption says."""
    opening = RELATED if comparison.shared_words else RELATED_IN_OTHER_WORDS
    return 1 if item.same_image and item.caption else _ramp(_closeness(comparison), opening)


def page_of(item: Evidence) -> str:
    """Tells a page by the start of its title, since search engines cut titles short."""
    title = " ".join(item.title.casefold().split())
    return title[:_TITLE_CHARACTERS] if len(title.split()) > 3 else ""


def _relations(
    claim: Claim, item: Evidence, comparison: Comparison, likeness: float | None, both_ways: bool
) -> dict[str, float]:
    disputes = comparison.question or comparison.debunks
    copy = _ramp(likeness or 0, NEAR_COPY) if item.same_image is None else item.same_image
    relations = {
        "bears": _bears(item, comparison),
        "holds": max(item.shows_picture, copy, both_ways),
        "disputes": disputes,
        "confirmed": bool(item.same_image and item.caption),
        "compared": likeness is not None,
        "likeness": max(likeness or 0, copy),
        "copy": copy,
        "both_ways": both_ways,
        "closeness": _closeness(comparison),
        "similarity": comparison.similarity * (not disputes),
        "shared_names": comparison.shared_names * (not disputes),
        "entailment": comparison.entailment,
        "contradiction": comparison.contradiction,
        "denial": comparison.denial,
        "ruled_out": comparison.score or 0,
        **_wording(claim.caption, item, disputes),
    }
    for point in comparison.points:
        relations[f"{point.aspect}_agrees"] = point.outcome == "agrees"
        relations[f"{point.aspect}_differs"] = 1 if point.outcome == "conflicts" else 0.5 * point.doubt
    return {name: float(value) for name, value in relations.items()}


def _wording(caption: str, item: Evidence, disputes: bool) -> dict[str, float]:
    """A true caption and the false one that a page disputes share their subject, so an encoder finds them
    alike. They differ in single words: those that only the disputed claim has, and those that it lacks."""
    words = _stems(caption)
    title = _stems(_SITE_NAME.sub("", item.title)) if disputes else set()
    review = _stems(_reviewed(item))
    page = _stems(f"{item.caption} {item.title} {item.text[:2_000]}")
    return {
        "title_asserted": _share(title, words),
        "review_asserted": _share(review, words),
        "only_disputed": _share(words, title | review),
        "own_words": _share(words, page - title - review),
    }


def _reviewed(item: Evidence) -> str:
    """The claim under review. Where the markup cuts it short, the page's text may have the rest."""
    claim = item.review.claim if item.review else ""
    rest = item.text.partition(claim)[2][:300] if claim[-1:].isalnum() else ""
    return claim + re.split(r"[.?!](?:\s|$)|\n", rest)[0]


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text.casefold()) if not _FILLER.fullmatch(word[:5])}


def _share(these: set[str], among: set[str]) -> float:
    return len(these & among) / max(2, len(these))


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(1.0, max(0.0, (value - ends[0]) / (ends[1] - ends[0])))


def prior_of(fit: float | None) -> float:
    """The log-odds that the caption misleads, from the picture-caption fit alone."""
    suspicion = 0.5 if fit is None else min(1 - 1e-6, max(1e-6, Models.suspicion(fit)))
    return math.log(suspicion / (1 - suspicion))


def inputs(
    fit: float | None, items: Sequence[Related], memories: Mapping[str, Sequence[str]] = MEMORIES
) -> Arrays:
    """One example. Each memory has a slot for each item, in order, and a shut gate where it has nothing."""
    arrays: Arrays = {"prior": np.array(prior_of(fit), np.float32)}
    for memory, names in memories.items():
        rows = [[_gate(memory, item.relations), *(item.relations[name] for name in names)] for item in items]
        arrays[memory] = np.array(rows, np.float32).reshape(len(items), 1 + len(names))
    return arrays


def _gate(memory: str, relations: Mapping[str, float]) -> float:
    """As in the paper, words are read where the picture was found, and pictures where the words were."""
    if memory == "pictures":
        return relations["bears"] * max(relations["compared"], relations["both_ways"])
    return relations["bears"] * relations["disputes" if memory == "disputes" else "holds"]
