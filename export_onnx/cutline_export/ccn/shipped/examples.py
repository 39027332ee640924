"""Training examples: the case files as they are, and as a live check would meet them."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from cutline import BadInput, Checker, Claim, CutlineError, Evidence, Report, read_rows
from cutline.measure.accuracy.cases import Case
from cutline_plugins.ccn.relations import Related, relate, with_likenesses
from cutline_plugins.ccn.scorer import weighable

Rewordings = dict[str, list[tuple[str, str]]]


@dataclass(frozen=True, kw_only=True)
class Example:
    group: str
    false: bool
    kind: str
    """`recorded`, `live`, `no-fact-checks` or `archive`. A live one has its fit from the model that ships."""
    label: str
    fit: float | None
    related: Sequence[Related]
    report: Report
    """Of the other scorers, so that thresholds can be chosen on merged verdicts."""


def read_rewordings(path: Path) -> Rewordings:
    """By group: further captions of its true photo, each with its label."""
    found: Rewordings = {}
    for row in read_rows(path, ["group", "label", "caption"]):
        if row.error:
            raise BadInput(f"{path.name}, line {row.line}: {row.error}")
        group, label, caption = (str(row.values[key]) for key in ("group", "label", "caption"))
        found.setdefault(group, []).append((caption, label.lower()))
    return found


async def gather(checker: Checker, cases: Sequence[Case], rewordings: Rewordings) -> list[Example]:
    """Run each case through the other scorers, to get its evidence just as the network will be handed it."""
    examples, host = [], checker.host("ccn")
    checker.configure("ccn", {"enabled": False})

    async def add(case: Case, kind: str, claim: Claim, evidence: Sequence[Evidence], label: str) -> Report:
        report = await checker.check(claim, evidence)
        for run in report.plugins:
            if run.status in ("failed", "timed-out"):
                raise CutlineError(f"Case {case.id}: {run.name} {run.status}. {run.detail}")
        fit, related = await relate(host, report.claim, weighable(report.evidence))
        related = await with_likenesses(host.models, report.claim, related)
        report = replace(report, claim=replace(report.claim, picture=None))
        examples.append(
            Example(
                group=case.group,
                false=label != "true",
                kind=kind,
                label=label,
                fit=fit,
                related=related,
                report=report,
            )
        )
        return report

    for case in tqdm(cases, "Comparing evidence", leave=False, disable=None):
        if case.label is None or case.evidence is None:
            raise BadInput(f"Case {case.id} needs a label and recorded evidence to be trained on.")
        claim = case.claim(photo=case.words.caption_similarity is None)
        report = await add(case, "recorded", claim, case.evidence, case.label)
        if case.image and case.words.caption_similarity is not None:
            await add(case, "live", as_live(case).claim(), case.evidence, case.label)
        others = [item for item in report.evidence if item.source != "fact-check"]
        await add(case, "no-fact-checks", claim, others, case.label)
        if case.label == "true":
            for variant, entry, label in _archive_checks(case, claim, cases, rewordings.get(case.group, [])):
                await add(case, "archive", variant, [entry], label)
    return examples


def as_live(case: Case) -> Case:
    """The case without its recorded picture-caption similarity, if its photo is there to embed."""
    return replace(case, words=replace(case.words, caption_similarity=None)) if case.image else case


def _archive_checks(
    case: Case, claim: Claim, cases: Sequence[Case], rewordings: Sequence[tuple[str, str]]
) -> Iterator[tuple[Claim, Evidence, str]]:
    """Captions of this photo, each against a confirmed copy that carries the true caption."""
    entry = Evidence(found_by="image", same_image=True, source="archive", caption=claim.caption)
    yield claim, entry, "true"
    for other in cases:
        if other.group == case.group and other.label == "miscaptioned":
            yield other.claim(photo=other.words.caption_similarity is None), entry, "miscaptioned"
    # The true caption's fit stands in for a rewording's, so that only the words tell the labels apart.
    for caption, label in rewordings:
        yield replace(claim, caption=caption), entry, label
    # Only the entry's unrelatedness reaches the network, so borrowing a caption leaks nothing across groups.
    if strangers := [other for other in cases if other.group != case.group]:
        stranger = random.Random(case.id).choice(strangers)
        yield claim, replace(entry, caption=stranger.words.caption), "out-of-context"
