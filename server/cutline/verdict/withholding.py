"""Withholds `supported` for a doubt about the picture or a caption that is cut off, and says so."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from cutline.messages import clause, clauses, say, sentence, sentences, unstopped
from cutline.values import Decision, Finding, PartVerdict

LABELS = {
    "declared-generated": say(
        "Look for where the picture first appeared, and for what its maker says of it."
    ),
    "changed": say("Compare the marked places. Either copy may be the edited one, or another frame."),
    "added-words": say("Check the words on the picture as a caption of their own."),
    "unread-text": say(
        "Type the words on the picture as its caption. `cutline doctor` names what is missing."
    ),
}
"""Each with its advice. The first leads the summary, and the others end it."""
_UNKNOWN = 0.5
_CUT_OFF = say("the post is cut off, so only its beginning was checked")
_OPEN_THE_POST = say("Open the whole post, and check it again.")


def withheld(decision: Decision, findings: Sequence[Finding]) -> Decision:
    """Return the decision, as the findings with one of `LABELS` leave it."""
    for label, advice in LABELS.items():
        texts = (f.text for f in findings if f.label == label)
        if not (text := min(texts, default="")):
            continue
        summary = decision.summary
        if label == "declared-generated":
            convicted = any(f.label == label and f.stance == "contradicts" for f in findings)
            told = convicted and decision.category == "manipulated"
            rest = say("the caption does not say so") if told else clause(summary)
            summary = summary if text in summary else sentence(clauses(unstopped(text), rest))
        elif text[1:].removesuffix(".") not in summary:
            summary = _with_caveat(decision, clause(text))
        decision = replace(decision, summary=summary)
        if decision.verdict == "supported":
            decision = replace(decision, verdict="unverified", score=_UNKNOWN, advice=advice)
    return decision


def cut_off(decision: Decision) -> Decision:
    """Return the decision on a post whose end was not read. The rest may claim more, or take it all back."""
    parts = tuple(
        replace(part, verdict="unverified", summary=_with_caveat(part, _CUT_OFF))
        if part.verdict == "supported"
        else part
        for part in decision.parts
    )
    decision = replace(decision, summary=_with_caveat(decision, _CUT_OFF), parts=parts)
    if decision.verdict == "supported":
        return replace(decision, verdict="unverified", score=_UNKNOWN, advice=_OPEN_THE_POST)
    return replace(decision, advice=sentences([_OPEN_THE_POST, decision.advice]))


def _with_caveat(judged: Decision | PartVerdict, caveat: str) -> str:
    summary = unstopped(judged.summary)
    if judged.verdict == "supported":
        return sentence(say("{statement}; but {caveat}", statement=summary, caveat=caveat))
    return sentence(say("{statement}; and {caveat}", statement=summary, caveat=caveat))
