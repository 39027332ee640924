"""Chooses the sources to name in public."""

import re
from datetime import date

from cutline import Case, Evidence


def is_web_address(text: str | None) -> bool:
    return bool(re.match(r"https?://", text or "", re.I))


def public_sources(case: Case) -> list[Evidence]:
    """The independent pages that a finding rests on, then confirmed copies, each the earliest first."""
    cited = {
        name
        for finding in case.report.findings
        if finding.stance != "neutral" and finding.basis not in ("opinion", "fit", "model")
        for name in finding.evidence
    }
    usable = (
        item
        for item in case.report.evidence
        if (item.id in cited or item.same_image) and item.independent and not item.rejected
    )
    pages: dict[str, Evidence] = {}
    for item in sorted(usable, key=lambda item: (item.id not in cited, item.first_seen or date.max)):
        if is_web_address(item.url):
            pages.setdefault(item.url, item)
    return list(pages.values())
