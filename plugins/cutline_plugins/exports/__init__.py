"""Exports a check as a web page, as JSON, as ClaimReview, or as a short reply."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass

from cutline import Case, Sends, hookimpl, say, to_json
from cutline_plugins.exports.claim_review import claim_review
from cutline_plugins.exports.reply import reply


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    media_type: str
    suffix: str
    write: Callable[[Case], str]
    sends: Sends = Sends.NOTHING

    async def export(self, case: Case) -> str:
        return await asyncio.to_thread(self.write, case)


def _html(case: Case) -> str:
    from cutline_plugins.exports.page import case_html  # Its libraries would slow every start.

    return case_html(case)


@hookimpl
def cutline_exporters() -> list[Format]:
    return [
        Format("html", "HTML", "text/html", "html", _html),
        Format("claimreview", "ClaimReview", "application/ld+json", "jsonld", claim_review),
        Format("json", "JSON", "application/json", "json", lambda case: json.dumps(to_json(case))),
        Format("reply", say("Short reply"), "text/plain", "txt", reply),
    ]
