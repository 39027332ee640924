"""A finished check and an archive source, for trying exporters, notifiers and archive readers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cutline.check.state import CheckState
from cutline.values import Claim, Evidence, Finding
from cutline.values.case import Case, Copy
from cutline.values.encoding import now


def finished_check(claim: Claim, evidence: Sequence[Evidence], rating: str = "") -> CheckState:
    """Return a check in which each copy of the picture contradicts the caption. No model is needed."""
    state = CheckState(claim)
    for item in evidence:
        state.restore(item)
    state.findings_by_part["scorer", "sample"] = [
        Finding(
            plugin="sample",
            stance="contradicts",
            text="An earlier copy shows another place and year.",
            evidence=(item.id,),
            quote=item.caption,
            category="out-of-context",
        )
        for item in evidence
        if item.same_image
    ]
    state.rating, state.rated = rating, now() if rating else None
    state.finish("done")
    return state


def case_of(state: CheckState) -> Case:
    picture = state.claim.picture
    return Case(
        exported=now(),
        report=state.stored().report,
        picture=Copy.of(picture.jpeg(640)) if picture else None,
        thumbnails={item.id: Copy.of(item.picture.jpeg(320)) for item in state.evidence if item.picture},
        organisation="The Example Desk" if state.rating else "",
    )


@dataclass
class SampleSource:
    """Stands in for the archive, and records what a reader tells it."""

    location: Path | str
    held: Collection[str] = ()
    """The stamps of the entries that count as stored."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    used: list[Path] = field(default_factory=list)
    reported: list[str] = field(default_factory=list)

    def use(self, path: Path) -> Path:
        self.used.append(resolved := path.resolve())
        return resolved

    def allows(self, path: Path) -> bool:
        return True

    def holds(self, stamp: str) -> bool:
        return stamp in self.held

    def expect(self, count: int) -> None:
        pass

    def report(self, reason: str, where: str = "", *, skipped: bool = True) -> None:
        self.reported.append(f"{where}: {reason}" if where else reason)
