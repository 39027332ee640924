"""What a check has gathered so far, and the report that follows from it."""

import asyncio
import secrets
from collections.abc import Hashable, Iterable
from dataclasses import fields, replace
from datetime import date

from cutline.check.picture_findings import picture_findings
from cutline.messages import say
from cutline.pictures import Picture
from cutline.trust import TRUST
from cutline.values import Claim, Decision, Evidence, Finding, Kind, Part, PluginRun, Report, State, Step
from cutline.values.encoding import now, to_json
from cutline.values.stored import (
    CLAIM,
    StoredCheck,
    StoredClaim,
    StoredEvidence,
    StoredPart,
    StoredReport,
    part_name,
    recast,
)
from cutline.verdict import merge
from cutline.verdict.citations import contains

PartKey = tuple[Kind | None, str]
_DETAILS = (
    *("id", "state", "revision", "created", "finished"),
    *("note", "rating", "rated", "capture", "caption_from", "file_name"),
)


def identity(item: Evidence, original: str | None = None) -> Hashable:
    """A key that is equal for two results with the same page, picture and words, whoever found them.

    `original` is the digest of the picture as it was found, where the item holds only its thumbnail.
    """
    picture = original or (item.picture.digest if item.picture else item.image_url)
    words = item.caption, item.title, "" if item.url else item.text
    return item.url, picture, words, item.published, item.taken, item.source, item.review, item.part


class CheckState:
    """The mutable state of one check. Call `touch` after a change, to wake those who watch it."""

    def __init__(self, claim: Claim, capture: str = "", caption_from: str = "", file_name: str = "") -> None:
        self.id = secrets.token_hex(10)
        self.claim, self.capture, self.caption_from, self.file_name = claim, capture, caption_from, file_name
        self.state: State = "running"
        self.decision: Decision | None = None
        """The verdict of a finished check. Until then it follows from the findings so far."""
        self.created = now()
        self.finished: str | None = None
        self.note = self.rating = ""
        self.rated: str | None = None
        self.items: dict[str, Evidence] = {}
        self.retrieved: dict[str, str | None] = {}
        self.rejected: set[str] = set()
        self.originals: dict[str, str | None] = {}
        """In a reopened check, which holds only thumbnails, the digests of the pictures as found."""
        self.findings_by_part: dict[PartKey, list[Finding]] = {}
        self.steps: list[Step] = []
        self.runs: dict[PartKey, PluginRun] = {}
        self.revision = 0
        self.recalled: Hashable = None
        """What the history was last searched for."""
        self._ids: dict[Hashable, str] = {}
        self._changed = asyncio.Event()

    @classmethod
    def reopen(cls, stored: StoredCheck) -> "CheckState":
        """Rebuild the state of a stored check, with the verdict that it had then."""
        report = stored.report
        numbered = list(enumerate(report.claim.parts, 1))
        parts = tuple(recast(Part, part, picture=stored.pictures[part_name(n)]) for n, part in numbered)
        state = cls(recast(Claim, report.claim, picture=stored.pictures.get(CLAIM), parts=parts))
        state.originals = {part_name(n): part.picture for n, part in numbered}
        state.decision = recast(Decision, report)
        for name in _DETAILS:
            setattr(state, name, getattr(report, name))
        for item in sorted(report.evidence, key=lambda item: int(item.id[1:])):
            state.retrieved[item.id], state.originals[item.id] = item.retrieved, item.picture
            state.restore(recast(Evidence, item, picture=stored.pictures.get(item.id)))
        state.rejected = {item.id for item in report.evidence if item.rejected}
        state.findings_by_part = {(kind, name): list(found) for kind, name, found in stored.statements}
        state.steps = list(report.steps)
        state.runs = {(run.kind, run.name): run for run in report.plugins}
        return state

    def touch(self) -> None:
        self.revision += 1
        self._changed.set()
        self._changed = asyncio.Event()

    async def changed(self, since: int) -> None:
        while self.revision <= since:
            await self._changed.wait()

    def finish(self, state: State, failure: str = "") -> None:
        self.state, self.finished = state, now()
        for key, run in self.runs.items():
            if run.status == "running":
                self.runs[key] = replace(run, status="skipped", detail="The check ended before it finished.")
        self.decision = self._merge()
        if state != "done":
            # Evidence that was still to come could have overturned a provisional verdict.
            summary = failure or say("The check was cancelled before it reached a verdict.")
            withheld = replace(self.decision, verdict="unverified", category=None)
            self.decision = replace(withheld, summary=summary, advice=say("Run the check again."))
        self.touch()

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple(item for item in self.items.values() if item.id not in self.rejected)

    @property
    def findings(self) -> tuple[Finding, ...]:
        everything = (finding for findings in self.findings_by_part.values() for finding in findings)
        standing = filter(None, map(self._without_rejected, everything))
        return *picture_findings(self.claim, self.evidence), *standing

    def _without_rejected(self, finding: Finding) -> Finding | None:
        """A finding goes with its evidence, but a reasoner's stays while the source that it quotes does."""
        if self.rejected.isdisjoint(finding.evidence):
            return finding
        left = tuple(name for name in finding.evidence if name not in self.rejected)
        stands = finding.basis == "reasoning" and any(contains(self.items[n], finding.quote) for n in left)
        return replace(finding, evidence=left) if stands else None

    def admit(self, item: Evidence) -> Evidence:
        """Add evidence, or fill the blanks of the entry that it repeats."""
        known = self.items.get(item.id) or self.items.get(self._ids.get(identity(item), ""))
        if known is None:
            item = replace(item, id=f"e{len(self.items) + 1}")
            self.retrieved[item.id] = now()
        else:
            blanks = [f.name for f in fields(known) if getattr(known, f.name) in (None, "", ())]
            found_by = "image" if item.found_by == "image" else known.found_by
            first = min(known, item, key=lambda one: one.archived or date.max)
            item = replace(known, found_by=found_by, **{name: getattr(item, name) for name in blanks})
            item = replace(item, archived=first.archived, crawled=first.crawled)
        self.restore(item)
        self.touch()
        return item

    def restore(self, item: Evidence) -> None:
        self.items[item.id] = item
        self._ids[identity(item, self.originals.get(item.id))] = item.id

    def keep_rejected(self, earlier: "CheckState") -> None:
        """Start with what the user rejected in an earlier check of the picture, so that it stays rejected."""
        for item in (item for item in earlier.items.values() if item.id in earlier.rejected):
            name = f"e{len(self.items) + 1}"
            self.retrieved[name] = earlier.retrieved.get(item.id)
            self.originals[name] = earlier.originals.get(item.id)
            self.restore(replace(item, id=name))
            self.rejected.add(name)

    def report(self) -> Report:
        decision = self.decision if self.decision and self.state != "running" else self._merge()
        return Report(
            claim=self.claim,
            findings=self.findings,
            evidence=_in_display_order(self.evidence, self.findings),
            steps=tuple(self.steps),
            plugins=tuple(self.runs.values()),
            **vars(decision),
            **{name: getattr(self, name) for name in _DETAILS},
        )

    def _merge(self) -> Decision:
        return merge(self.claim, self.evidence, self.findings, tuple(self.runs.values()))

    @property
    def _parts(self) -> dict[str, Part]:
        return {part_name(number): part for number, part in enumerate(self.claim.parts, 1)}

    @property
    def own_pictures(self) -> dict[str, Picture]:
        """The claim's picture and those of its parts, by name."""
        holders: dict[str, Claim | Part] = {CLAIM: self.claim, **self._parts}
        return {name: holder.picture for name, holder in holders.items() if holder.picture}

    @property
    def pictures(self) -> dict[str, Picture]:
        return self.own_pictures | {name: item.picture for name, item in self.items.items() if item.picture}

    def stored(self) -> StoredCheck:
        """The check at this moment, as the history keeps it. It is safe to hand to another thread."""
        report = self.report()
        evidence = tuple(
            recast(
                StoredEvidence,
                item,
                picture=self.originals.get(item.id) or to_json(item.picture),
                thumbnail=item.picture is not None,
                retrieved=self.retrieved.get(item.id),
                rejected=item.id in self.rejected,
            )
            for item in (*report.evidence, *(i for i in self.items.values() if i.id in self.rejected))
        )
        parts = tuple(
            recast(StoredPart, part, picture=self.originals.get(name) or part.picture.digest)
            for name, part in self._parts.items()
        )
        claim = recast(StoredClaim, self.claim, picture=to_json(self.claim.picture), parts=parts)
        statements = tuple((*key, tuple(findings)) for key, findings in self.findings_by_part.items())
        stored = recast(
            StoredReport, report, claim=claim, evidence=evidence, shareable_image_url="", checked_before=()
        )
        return StoredCheck(stored, statements, self.pictures)


def _in_display_order(evidence: Iterable[Evidence], findings: tuple[Finding, ...]) -> tuple[Evidence, ...]:
    """Copies of the picture come first, and among them a model's attention sets the order."""
    weight = dict(pair for finding in findings for pair in finding.attention)
    cited = {name for finding in findings if finding.stance != "neutral" for name in finding.evidence}

    def rank(item: Evidence) -> tuple[bool, float, bool, int]:
        return not item.shows_picture, -weight.get(item.id, 0), item.id not in cited, -TRUST[item.source]

    return tuple(sorted(evidence, key=rank))
