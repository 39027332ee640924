"""From a network's outputs to a finding: its stance, the evidence it attended to, and a reason in words."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Literal

import numpy as np

from cutline import Finding, say
from cutline_plugins.ccn.bundle import Arrays
from cutline_plugins.ccn.relations import MEMORIES, Related, page_of, prior_of

Stance = Literal["supports", "contradicts", "neutral"]
Attention = tuple[tuple[str, float], ...]

CITED = 3
LEAST_SHIFT = 0.4
"""In log-odds, how far the evidence must move the score for a stance. The fit alone never takes one."""
DISPUTED = 0.5
AGREEING = 0.3
NOTHING_FOUND = say("Nothing was found that speaks for or against the caption.")
_GIVES_ANOTHER = {
    "who": say("A page with this picture gives another person"),
    "where": say("A page with this picture gives another place"),
    "when": say("A page with this picture gives another date"),
    "what": say("A page with this picture gives another story"),
}


def probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def stance_at(score: float, supports_below: float, contradicts_above: float) -> Stance:
    if score > contradicts_above:
        return "contradicts"
    return "supports" if score < supports_below else "neutral"


def shares(weights: Mapping[str, float]) -> Attention:
    """Weightiest first, summing to one."""
    total = sum(weights.values())
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    return tuple((name, round(weight / total, 4)) for name, weight in ranked if weight > 0)


def explain(
    fit: float | None,
    items: Sequence[Related],
    outputs: Arrays,
    supports_below: float,
    contradicts_above: float,
) -> Finding:
    """`outputs` are those of one example."""
    shift = float(outputs["shift"])
    score = round(probability(prior_of(fit) + shift), 6)
    weights = np.sum([outputs[f"{memory}_attention"] for memory in MEMORIES], axis=0)
    attention = shares({item.evidence.id: float(weights[slot]) for slot, item in enumerate(items)})
    by_id = {item.evidence.id: item for item in items}
    attended = [by_id[name] for name, _ in attention]
    if not attended:
        return Finding(stance="neutral", text=NOTHING_FOUND, score=score, basis="model")

    leaning: Stance = (
        "contradicts" if shift >= LEAST_SHIFT else "supports" if shift <= -LEAST_SHIFT else "neutral"
    )
    reason, grounds, miscaptioned = "", attended, False
    if leaning == "contradicts":
        reason, grounds, miscaptioned = _against(attended)
    elif leaning == "supports":
        reason, grounds = _in_favour(attended, items)
    stance = stance_at(score, supports_below, contradicts_above)
    # A declared file photo, or a mere remark, makes no claim about the scene.
    excuses = sum(item.comparison.illustrative or item.comparison.remark for item in items)
    excused = stance == "contradicts" and 2 * excuses >= len(items)
    if stance != leaning or not grounds or excused:
        stance = "neutral"
    if stance != "neutral":
        text = reason
    elif reason and leaning == "contradicts":
        text = say("{reason} That leans against the caption, without settling it.", reason=reason)
    elif reason:
        text = say("{reason} That leans towards the caption, without settling it.", reason=reason)
    else:
        text = say("Taken together, what was found leans neither for nor against the caption.")
    return Finding(
        stance=stance,
        text=text,
        evidence=tuple(item.evidence.id for item in (grounds or attended)[:CITED]),
        score=score,
        basis="model",
        category=("miscaptioned" if miscaptioned else "out-of-context") if stance == "contradicts" else None,
        attention=attention,
    )


def _holds_picture(item: Related) -> bool:
    return item.relations["holds"] >= 0.5


def _dispute(item: Related) -> float:
    return max(item.relations[name] for name in ("denial", "only_disputed"))


def _agreement(item: Related) -> float:
    """How much of the caption the page says in its own voice."""
    differs = any(point.outcome == "conflicts" for point in item.comparison.points)
    return 0 if differs else max(item.relations["own_words"], item.relations["entailment"])


def _against(attended: Sequence[Related]) -> tuple[str, list[Related], bool]:
    """The plainest thing in the attended evidence that speaks against the caption."""
    disputing = sorted(
        (item for item in attended if _dispute(item) >= DISPUTED), key=lambda item: -_dispute(item)
    )
    holding = [item for item in attended if _holds_picture(item)]
    if disputing:
        reason = say("A page questions or denies a claim close to this caption")
        return _with_words(reason, disputing[0]), disputing, True
    for item in holding:
        for point in item.comparison.points:
            if point.outcome == "conflicts":
                return _with_words(_GIVES_ANOTHER[point.aspect], item), [item], point.aspect != "what"
    compared = [item for item in attended if item.relations["compared"]]
    if compared and not any(item.relations["copy"] >= 0.5 for item in compared):
        reason = say("Pages on the caption's subject show other pictures than this one")
        return _with_words(reason, compared[0]), compared, False
    if holding:
        reason = say("Pages with this picture do not say what the caption says")
        return _with_words(reason, holding[0]), holding, False
    # Related pages that neither show a picture nor dispute anything: finding nothing is no ground.
    return "", [], False


def _in_favour(attended: Sequence[Related], items: Sequence[Related]) -> tuple[str, list[Related]]:
    holding = [item for item in attended if _holds_picture(item)]
    if not holding or max(map(_agreement, holding)) < AGREEING:
        return "", []
    best = max(holding, key=_agreement)
    # The reverse search's entry for the same page is the one that says that the picture is there.
    twins = [
        item
        for item in items
        if item is not best and item.relations["both_ways"] and item.evidence.shows_picture
        if page_of(item.evidence) == page_of(best.evidence)
    ]
    grounds = [best, *twins[:1]]
    grounds += [
        item for item in holding if item.evidence.shows_picture and all(item is not one for one in grounds)
    ]
    if best.evidence.same_image:
        reason = say("A page with this picture has words that fit the caption")
    else:
        reason = say("A page with what seems to be this picture has words that fit the caption")
    return _with_words(reason, best), grounds


def _with_words(statement: str, item: Related) -> str:
    """End the sentence, with the page's own words if it has any."""
    text = shorten(item.evidence.caption or item.evidence.title, 120, placeholder=" …")
    if text.strip(" …"):
        return say("{statement} (“{words}”).", statement=statement, words=text)
    return say("{statement}.", statement=statement)
