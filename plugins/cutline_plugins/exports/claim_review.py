"""The user's rating as a schema.org ClaimReview.

It is for publishing under their name, so it holds neither Cutline's verdict nor their private note.
"""

import json
from datetime import datetime
from typing import Any

from cutline import BadInput, Case, to_json
from cutline_plugins.exports.sources import is_web_address, public_sources

_MOST_CITATIONS = 10


def claim_review(case: Case) -> str:
    report, claim = case.report, case.report.claim
    if not report.rating:
        raise BadInput("A ClaimReview holds your own rating, never Cutline's verdict. Rate this check first.")
    seen_at = is_web_address(claim.page_url) and _thing("CreativeWork", url=claim.page_url)
    citations = [
        _thing("CreativeWork", url=item.url, name=item.title, datePublished=item.published)
        for item in public_sources(case)[:_MOST_CITATIONS]
    ]
    review = _thing(
        "ClaimReview",
        reviewRating=_thing("Rating", alternateName=report.rating),
        author=case.organisation and _thing("Organization", name=case.organisation),
        datePublished=report.rated and datetime.fromisoformat(report.rated).astimezone().date(),
        claimReviewed=claim.caption,
        itemReviewed=_thing("Claim", datePublished=claim.posted, appearance=seen_at),
        citation=citations,
    )
    text = json.dumps({"@context": "https://schema.org", **to_json(review)}, ensure_ascii=False, indent=2)
    return text.replace("<", "\\u003c")  # It is pasted into a script element, which a caption must not end.


def _thing(kind: str, **properties: Any) -> dict[str, Any]:
    """A schema.org object, without the properties that are not known."""
    return {"@type": kind} | {name: value for name, value in properties.items() if value}
