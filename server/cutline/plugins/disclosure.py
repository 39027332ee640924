"""Removes from a check what a part may not send, before the part sees it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cutline.plugins.hooks import Inquiry
from cutline.plugins.part import PluginPart
from cutline.values import Claim, Evidence, Finding, Query, Report, Sends
from cutline.verdict import merge
from cutline.web.sharing import site_only, without_credentials

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Disclosure:
    """One part's view of a check. A part that sends nothing sees all of it.

    The picture itself stays, since a part may compare it on this machine.
    """

    part: PluginPart
    given_caption: str
    """The words that the user gave: none if the caption was read from the picture."""

    def claim(self, claim: Claim) -> Claim:
        if self.part.sends is Sends.NOTHING:
            return claim
        return replace(
            claim,
            caption=without_credentials(claim.caption if self._details else self.given_caption),
            page_url=self._address(claim.page_url) or None,
            image_url=self._address(claim.image_url) or None,
        )

    def query(self, query: Query) -> Query:
        """Return the query as it may be sent. Its text is empty if nothing of it may."""
        if self.part.sends is Sends.NOTHING:
            return query
        claim, match, text = self.claim(query.claim), query.evidence, query.text
        if match:
            match = self._item(match, self._address(match.url))
            text = match.url or match.image_url
        elif query.kind == "claim":
            text = claim.caption
        elif query.kind == "address":
            text = text if self.part.only_fetches else self.part.plugin.shareable(text)
        elif self._details:
            text = without_credentials(text)
        else:
            # A reasoner has seen the picture, so only those of its words pass that the user also wrote.
            given = set(_WORD.findall(claim.caption.casefold()))
            text = " ".join(word for word in _WORD.findall(text) if word.casefold() in given)
        return replace(query, claim=claim, text=text.strip(), evidence=match)

    def evidence(self, items: Sequence[Evidence]) -> tuple[Evidence, ...]:
        if self.part.sends is Sends.NOTHING:
            return tuple(items)
        addresses = self.part.sends.covers(Sends.ADDRESS)
        return tuple(
            self._item(item, site_only(item.url) if addresses or not item.shows_picture else "")
            for item in items
            if self._details or item.source not in ("metadata", "credentials")
        )

    def findings(self, findings: Sequence[Finding], disclosed: Sequence[Evidence]) -> list[Finding]:
        if not self._details:
            # Any other finding may repeat what was read from the picture.
            shown = {item.id for item in disclosed} if self.given_caption else set()
            findings = [f for f in findings if f.evidence and shown.issuperset(f.evidence) and not f.regions]
        clean = without_credentials
        return [replace(f, text=clean(f.text), quote=clean(f.quote), found=clean(f.found)) for f in findings]

    def report(self, report: Report) -> Report:
        """Return the report without the user's note, and with a summary of only what it may see.

        The summary is empty if the verdict rests on anything else.
        """
        if self.part.sends is Sends.NOTHING:
            return report
        claim, evidence = self.claim(report.claim), self.evidence(report.evidence)
        findings = tuple(self.findings(report.findings, evidence))
        seen = merge(claim, evidence, findings, report.plugins)
        kept = ("id", "state", "verdict", "category", "score", "revision", "created", "finished", "rated")
        return Report(
            claim=claim,
            evidence=evidence,
            findings=findings,
            summary=without_credentials(seen.summary) if seen.verdict == report.verdict else "",
            rating=without_credentials(report.rating),
            steps=(),
            plugins=tuple(replace(run, detail="", questions=()) for run in report.plugins),
            **{name: getattr(report, name) for name in kept},
        )

    def inquiry(self, inquiry: Inquiry) -> Inquiry:
        return inquiry if self.part.sends is Sends.NOTHING else _DisclosedInquiry(self, inquiry)

    @property
    def _details(self) -> bool:
        return self.part.plugin.picture_details

    def _address(self, address: str | None) -> str:
        return self.part.plugin.shareable(address or "") if self.part.sends.covers(Sends.ADDRESS) else ""

    def _item(self, item: Evidence, url: str) -> Evidence:
        clean = without_credentials
        return replace(
            item,
            url=url,
            image_url=self._address(item.image_url),
            fetch_error="",
            entities=item.entities if self._details else (),
            title=clean(item.title),
            caption=clean(item.caption),
            text=clean(item.text),
            credit=clean(item.credit),
            review=item.review and replace(item.review, claim=clean(item.review.claim)),
        )


@dataclass(frozen=True)
class _DisclosedInquiry:
    _disclosure: Disclosure
    _inquiry: Inquiry

    @property
    def claim(self) -> Claim:
        return self._disclosure.claim(self._inquiry.claim)

    @property
    def evidence(self) -> Sequence[Evidence]:
        return self._disclosure.evidence(self._inquiry.evidence)

    @property
    def findings(self) -> Sequence[Finding]:
        return self._disclosure.findings(self._inquiry.findings, self.evidence)

    async def search(self, text: str) -> Sequence[Evidence]:
        return self._disclosure.evidence(await self._inquiry.search(text))
