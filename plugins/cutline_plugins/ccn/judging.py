"""The two kinds of network behind the one scorer."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from cutline import Claim, CutlineError, Evidence, Finding, Host, say
from cutline_plugins.ccn.batching import batch
from cutline_plugins.ccn.bundle import SHIPPED, Bundle
from cutline_plugins.ccn.embeddings import Embedder, Pair, with_domains
from cutline_plugins.ccn.explaining import CITED, NOTHING_FOUND, explain, probability, shares, stance_at
from cutline_plugins.ccn.relations import MEMORIES, NEAR_COPY, Related, inputs, relate, with_likenesses

Judge = Callable[[Claim, Sequence[Evidence]], Awaitable[Finding]]

_WORTH_A_LOOK = 0.05
"""How far the score must be able to move for other pictures to be embedded, when nothing else could."""


def open_judge(folder: Path | None, host: Host) -> Judge:
    bundle = Bundle(folder or SHIPPED)
    if bundle.reads == "embeddings":
        return _OnEmbeddings(bundle, host)
    memories = bundle.manifest.get("relations", {})
    if memories.keys() != MEMORIES.keys() or any(
        set(memories[name]) - set(MEMORIES[name]) for name in MEMORIES
    ):
        raise CutlineError(f"The network in {bundle.folder} was trained for another version of Cutline.")
    return partial(_on_relations, bundle, host)


async def _on_relations(bundle: Bundle, host: Host, claim: Claim, evidence: Sequence[Evidence]) -> Finding:
    """Embedding other pictures costs more than all the rest, so it waits until it could change the finding.

    The score only falls as a likeness rises, so the least and the most that they could be bound it.
    """
    fit, items = await relate(host, claim, evidence)
    if any(item.unseen for item in items):
        guesses = [[item.assuming(NEAR_COPY[0] * share) for item in items] for share in (0, 0.5, 1)]
        least, middle, most = await asyncio.to_thread(_findings, bundle, fit, guesses)
        agree = len({(one.stance, one.category, one.text) for one in (least, middle, most)}) == 1
        if agree and abs((least.score or 0) - (most.score or 0)) < _WORTH_A_LOOK:
            return middle
        items = await with_likenesses(host.models, claim, items)
    return (await asyncio.to_thread(_findings, bundle, fit, [items]))[0]


def _findings(bundle: Bundle, fit: float | None, examples: Sequence[Sequence[Related]]) -> list[Finding]:
    outputs = bundle.network(batch([inputs(fit, items, bundle.manifest["relations"]) for items in examples]))
    return [
        explain(fit, items, {name: value[row] for name, value in outputs.items()}, *bundle.thresholds)
        for row, items in enumerate(examples)
    ]


class _OnEmbeddings:
    def __init__(self, bundle: Bundle, host: Host) -> None:
        self._bundle = bundle
        self._embed = Embedder.open(bundle, host.models)
        self._domains = {domain: number for number, domain in enumerate(bundle.manifest["domains"], 1)}

    async def __call__(self, claim: Claim, evidence: Sequence[Evidence]) -> Finding:
        arrays, slots = await self._embed(await asyncio.to_thread(Pair.of, claim, evidence))
        domains = {memory: [item.domain for item in items] for memory, items in slots.items()}
        arrays = batch([with_domains(arrays, domains, self._domains)])
        outputs = await asyncio.to_thread(self._bundle.network, arrays)
        weights: dict[str, float] = {}
        for memory, items in slots.items():
            # An empty memory has one padded slot, and an ablated one has no attention.
            for item, weight in zip(items, outputs.get(f"{memory}_attention", [()])[0], strict=False):
                weights[item.evidence] = weights.get(item.evidence, 0) + float(weight)
        attention = shares(weights)
        score = probability(float(outputs["logit"][0]))
        stance = stance_at(score, *self._bundle.thresholds) if attention else "neutral"
        text = {
            "supports": say("What was found for the caption fits the picture, and the other way round."),
            "contradicts": say("What was found for the picture and for the caption tells two stories."),
            "neutral": say(
                "What was found does not settle whether the picture and the caption belong together."
            ),
        }[stance]
        return Finding(
            stance=stance,
            text=text if attention else NOTHING_FOUND,
            evidence=tuple(name for name, _ in attention[:CITED]),
            score=score,
            basis="model",
            category="out-of-context" if stance == "contradicts" else None,
            attention=attention,
        )
