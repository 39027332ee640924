"""Merges findings into a verdict, a score and a summary. docs/verdicts.md states the rules."""

from __future__ import annotations

from collections.abc import Sequence

from cutline.values import Category, Claim, Decision, Evidence, Finding, PluginRun
from cutline.verdict import reasoning, wording
from cutline.verdict.advice import when_decided
from cutline.verdict.citations import Citation, outranks, rank_citations
from cutline.verdict.parts import by_parts
from cutline.verdict.withholding import cut_off, withheld

__all__ = ["merge"]

UNKNOWN = 0.5
# For a deciding finding that gives no score of its own, such as a fact check's rating.
NAMED_CONFLICT = 0.95
NAMED_AGREEMENT = 0.05
# However a plugin scores it, a decided verdict's score stays on its own side of even odds.
LEAST_MISLEADING = 0.6
MOST_SUPPORTED = 0.4


def merge(
    claim: Claim,
    evidence: Sequence[Evidence],
    findings: Sequence[Finding],
    plugins: Sequence[PluginRun] = (),
) -> Decision:
    """Return the verdict. Findings are ranked and never counted, so order and repeats cannot matter."""
    decision = withheld(by_parts(_decide, claim, evidence, findings, plugins), findings)
    return cut_off(decision) if claim.caption_cut else decision


def _decide(
    claim: Claim, evidence: Sequence[Evidence], findings: Sequence[Finding], plugins: Sequence[PluginRun]
) -> Decision:
    citations = rank_citations(claim, evidence, findings)
    named = [citation for citation in citations if citation.finding.basis != "model"]
    learned = [citation for citation in citations if citation.finding.basis == "model"]
    readings = _readings(evidence, findings)
    estimate = _estimate(evidence, findings, readings)
    if readings or any(citation.confirmed and citation.decisive for citation in named):
        # The model weighs noisy search results. It does not overrule a reading of a confirmed copy's caption.
        learned = []
    weighed, withdrawal = reasoning.weigh([*named, *learned], evidence, findings)
    against = [citation for citation in weighed if citation.finding.stance == "contradicts"]
    supporting = [citation for citation in weighed if citation.finding.stance == "supports"]

    if winner := reasoning.most_telling(_prevailing(against, supporting)):
        score = max(LEAST_MISLEADING, _score(winner, estimate, NAMED_CONFLICT))
        summary = wording.misleading(claim, evidence, winner)
        advice = when_decided(winner, bool(supporting), plugins)
        return Decision(
            verdict="misleading", category=_category(winner), score=score, summary=summary, advice=advice
        )
    if winner := next(iter(_prevailing(supporting, against)), None):
        score = min(MOST_SUPPORTED, _score(winner, estimate, NAMED_AGREEMENT))
        summary = wording.supported(claim, evidence, winner)
        advice = when_decided(winner, bool(against), plugins)
        return Decision(verdict="supported", category=None, score=score, summary=summary, advice=advice)

    score = UNKNOWN if estimate is None else estimate
    # A post's words and a repeat of the caption settle nothing, so between them there is no dispute to tell.
    weighty = (c.decisive or c.finding.basis == "reasoning" for c in (*against, *supporting))
    if withdrawal and not any(citation.decisive for citation in against):
        summary, advice = wording.withdrawn(claim, evidence, withdrawal, plugins)
        score = min(score, UNKNOWN)
    elif against and supporting and any(weighty):
        summary, advice = wording.disputed(claim, evidence, supporting[0], against[0], plugins)
    else:
        summary, advice = wording.undecided(claim, evidence, findings, plugins)
    return Decision(verdict="unverified", category=None, score=score, summary=summary, advice=advice)


def _prevailing(side: Sequence[Citation], other: Sequence[Citation]) -> list[Citation]:
    """Return the decisive citations that outrank everything on the other side, weightiest first."""
    return [mine for mine in side if mine.decisive and all(outranks(mine, theirs) for theirs in other)]


def _readings(evidence: Sequence[Evidence], findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings that compare the caption with that of a confirmed, independent copy."""
    copies = {item.id for item in evidence if item.same_image and item.independent and item.caption}
    return [f for f in findings if f.basis == "comparison" and copies.intersection(f.evidence)]


def _estimate(
    evidence: Sequence[Evidence], findings: Sequence[Finding], readings: Sequence[Finding]
) -> float | None:
    """Return the reader's calibrated score, or else the trained model's, or the picture-caption fit's."""
    hearsay = {item.id for item in evidence if not item.independent}
    learned = [f for f in findings if f.basis == "model" and not hearsay.intersection(f.evidence[:1])]
    for scoring in (readings, learned, [f for f in findings if f.basis == "fit"]):
        if scores := [f.score for f in scoring if f.score is not None and 0 <= f.score <= 1]:
            return (min(scores) + max(scores)) / 2
    return None


def _score(winner: Citation, estimate: float | None, usual: float) -> float:
    stated = winner.finding.score
    own = stated if stated is not None and 0 <= stated <= 1 else usual
    if estimate is None or winner.confirmed or winner.finding.basis == "model":
        return own
    return (own + estimate) / 2


def _category(citation: Citation) -> Category:
    finding = citation.finding
    reviewed = citation.evidence.source in ("fact-check", "credentials")
    if finding.category in ("manipulated", "satire"):
        if finding.basis != "model" and (reviewed or finding.basis == "reasoning"):
            return finding.category
    elif finding.category:
        return finding.category
    return "miscaptioned" if finding.aspect in ("who", "where", "when") else "out-of-context"
