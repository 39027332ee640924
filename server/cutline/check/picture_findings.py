"""The core's own findings, which follow from comparing pictures and so need no plugin."""

from collections.abc import Iterator, Sequence
from datetime import date

from cutline.messages import say, sentence
from cutline.values import Claim, Evidence, Finding
from cutline.verdict.naming import quoted, site_of

NAME = "matching"
MOST_CHANGED = 3
"""Of many copies that differ, the report names the earliest."""


def picture_findings(claim: Claim, evidence: Sequence[Evidence]) -> Iterator[Finding]:
    """Yield where the picture differs from its copies, and where each part of a collage is from."""
    copies = sorted(
        (item for item in evidence if item.same_image and item.source != "this-page"), key=_weight
    )
    for part in dict.fromkeys(item.part for item in copies):
        yield from _changes([item for item in copies if item.part == part])
    for number, piece in enumerate(claim.parts, 1):
        if piece.kind == "collage" and piece.region:
            own = [item for item in copies if item.part == number][:1]
            text = _origin(number, own[0] if own else None)
            ids = tuple(item.id for item in own)
            yield Finding(
                stance="neutral", text=text, evidence=ids, label="part", regions=(piece.region,), plugin=NAME
            )


def _changes(copies: Sequence[Evidence]) -> list[Finding]:
    alike = [item for item in copies if item.independent and item.alignment and not item.alignment.changed]
    findings = []
    for item in copies:
        regions = item.alignment.changed if item.alignment else ()
        if regions and not any(_is_edit_of(item, source) for source in alike):
            text = say(
                "The picture differs in content from a copy that was found, in {count} place.",
                "The picture differs in content from a copy that was found, in {count} places.",
                count=len(regions),
            )
            findings.append(
                Finding(
                    stance="neutral",
                    text=text,
                    evidence=(item.id,),
                    label="changed",
                    regions=regions,
                    plugin=NAME,
                )
            )
    return findings[:MOST_CHANGED]


def _is_edit_of(copy: Evidence, source: Evidence) -> bool:
    """Whether a copy that differs is someone else's later edit, which casts no doubt on this picture."""
    if copy.first_seen and source.first_seen and copy.first_seen != source.first_seen:
        return copy.first_seen > source.first_seen
    return not copy.independent


def _weight(item: Evidence) -> tuple[bool, date, str]:
    return not item.independent, item.first_seen or date.max, item.url


def _origin(number: int, item: Evidence | None) -> str:
    if item is None:
        return say("No copy of part {number} was found.", number=number)
    if site := site_of(item.url):
        found = say("Part {number} is on {site}", number=number, site=site)
    elif item.source == "archive":
        found = say("Part {number} is in the archive", number=number)
    else:
        found = say("Part {number} is in a source", number=number)
    if words := (item.caption or item.title).strip().removesuffix("."):
        found = say("{statement}, under the words {words}", statement=found, words=quoted(words))
    return sentence(found)
