"""Reaches one verdict for a claim of several pictures, from a verdict on each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cutline.messages import clause, clauses, listed, say, sentence
from cutline.values import Claim, Decision, Evidence, Finding, Part, PartVerdict, PluginRun
from cutline.verdict.withholding import withheld

Decide = Callable[[Claim, Sequence[Evidence], Sequence[Finding], Sequence[PluginRun]], Decision]

_UNKNOWN = 0.5
_ADVICE = say("Read what was found of each picture: the caption may speak of only some of them.")


@dataclass(frozen=True)
class _Judged:
    number: int
    part: Part
    decision: Decision
    found: bool
    disputed: frozenset[int]
    """The positions in the caption of the words that its sources rule out."""

    @property
    def name(self) -> str:
        if self.part.seconds is None:
            return say("part {number}", number=self.number)
        minutes, seconds = divmod(int(self.part.seconds), 60)
        return say("the scene at {time}", time=f"{minutes}:{seconds:02}")


def by_parts(
    decide: Decide,
    claim: Claim,
    evidence: Sequence[Evidence],
    findings: Sequence[Finding],
    plugins: Sequence[PluginRun],
) -> Decision:
    """Apply `decide` to each part's evidence, and combine the answers."""
    judged = []
    for number, part in enumerate(claim.parts, 1):
        own = [item for item in evidence if item.part == number]
        said = _resting_on(own, findings)
        decision = withheld(decide(claim, own, said, plugins), said)
        judged.append(_Judged(number, part, decision, bool(own), _disputed(claim, said)))
    verdicts = (
        PartVerdict(number=j.number, verdict=j.decision.verdict, summary=j.decision.summary) for j in judged
    )
    # A video's title card is found nowhere, and that says nothing. Every part of a collage needs a source.
    counted = [one for one in judged if one.found or one.part.kind == "collage"]
    if len(counted) < 2:
        return replace(decide(claim, evidence, findings, plugins), parts=tuple(verdicts))

    rest = [item for item in evidence if item.part is None]
    whole = decide(claim, rest, [f for f in _resting_on(rest, findings) if f.basis != "model"], plugins)
    ruled_out = any(one.decision.verdict == "misleading" for one in counted)
    stands = whole.verdict == "misleading" or (whole.verdict == "supported" and not ruled_out)
    if not stands and not any(one.found for one in counted):
        whole, stands = decide(claim, evidence, findings, plugins), True
    return replace(whole if stands else _combined(counted), parts=tuple(verdicts))


def _combined(judged: Sequence[_Judged]) -> Decision:
    backed = [one for one in judged if one.decision.verdict == "supported"]
    against = [one for one in judged if one.decision.verdict == "misleading"]
    count = len(judged)
    if judged[0].part.kind == "collage":
        opening = say(
            "this is a collage of {count} picture", "this is a collage of {count} pictures", count=count
        )
    else:
        opening = say("{count} scene was found", "{count} scenes were found", count=count)
    if len(backed) == count:
        summary = sentence(
            say("{statement}, and each is in a source whose words agree with the caption", statement=opening)
        )
        return replace(max((one.decision for one in backed), key=lambda one: one.score), summary=summary)

    said = []
    if backed:
        said.append(say("sources bear out {parts}", parts=_named(backed)))
    if missing := [one for one in judged if not one.found]:
        said.append(say("no copy of {parts} was found", parts=_named(missing)))
    told = next(iter(against or [one for one in judged if one.found and one not in backed]), None)
    if others := [one for one in judged if one.found and one not in backed and one is not told]:
        said.append(say("sources do not bear out {parts}", parts=_named(others)))
    if told:
        said.append(
            say("as for {part}, {statement}", part=told.name, statement=clause(told.decision.summary))
        )
    summary = sentence(clauses(opening, *said))

    # "Before and after", or "left, Paris; right, Beirut", is true though each source rules out some of it.
    speaks_for_all = len(backed) > len(judged) / 2
    fits_none = len(against) == len(judged) and frozenset.intersection(*(one.disputed for one in against))
    if against and (speaks_for_all or fits_none):
        return replace(against[0].decision, summary=summary)
    return Decision(verdict="unverified", category=None, score=_UNKNOWN, summary=summary, advice=_ADVICE)


def _resting_on(evidence: Sequence[Evidence], findings: Sequence[Finding]) -> list[Finding]:
    """A trained model lists all that it attended to, and rests on the first."""
    ids = {item.id for item in evidence}
    return [f for f in findings if ids.intersection(f.evidence[: 1 if f.basis == "model" else None])]


def _disputed(claim: Claim, findings: Sequence[Finding]) -> frozenset[int]:
    spans = (f.caption_span or (0, len(claim.caption)) for f in findings if f.stance == "contradicts")
    return frozenset(position for span in spans for position in range(*span))


def _named(judged: Sequence[_Judged]) -> str:
    if len(judged) > 1 and judged[0].part.seconds is None:
        return say("parts {numbers}", numbers=listed(str(one.number) for one in judged))
    return listed(one.name for one in judged)
