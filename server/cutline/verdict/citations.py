"""Decides which findings may count towards a verdict, and which of two prevails."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from cutline.language.ratings import looked_up
from cutline.trust import TRUST
from cutline.values import Basis, Claim, Evidence, Finding
from cutline.verdict.repeats import Post, Repeat, first_online

_DECIDING: tuple[Basis, ...] = ("rating", "comparison", "reasoning", "model")
_LARGE_CHANGE = 0.12
"""As a share of what both pictures show."""


@dataclass(frozen=True)
class Citation:
    """A finding that takes a side, with one piece of evidence that it cites."""

    finding: Finding
    evidence: Evidence
    decisive: bool
    """Whether it can give a verdict. One that cannot may still stand in the way of the opposite verdict."""
    repeat: Repeat | None

    @property
    def confirmed(self) -> bool:
        return self.evidence.same_image is True

    @property
    def trust(self) -> int:
        return TRUST[self.evidence.source]


def rank_citations(claim: Claim, evidence: Sequence[Evidence], findings: Sequence[Finding]) -> list[Citation]:
    """Pair each finding that counts with the evidence that it may rest on, weightiest first."""
    if not claim.caption.strip():
        return []
    by_id = {item.id: item for item in evidence}
    post = Post.of(claim, evidence)
    citations = []
    for finding in findings:
        if finding.stance == "neutral" or finding.basis not in _DECIDING:
            continue
        cited = [by_id[key] for key in finding.evidence if key in by_id]
        if finding.basis == "model":  # It lists all that it attended to, and rests on the first.
            cited = cited[:1]
        citations += [_cite(post, finding, item) for item in cited if _counts(finding, item)]
    return sorted(citations, key=_rank)


def _counts(finding: Finding, item: Evidence) -> bool:
    if item.source in ("this-page", "metadata"):
        return False
    if finding.basis == "reasoning" and not _may_convict(finding, item):
        return False
    if item.source in ("unlisted", "social"):
        # Anyone can publish a rating. Such a page counts only for what it says of a compared copy.
        own_words = item.same_image and finding.basis != "model" and not _quotes_review(finding, item)
        if finding.basis == "rating" or (item.review and not own_words):
            return False
    return finding.stance == "contradicts" or (item.independent and item.shows_picture)


def _may_convict(finding: Finding, item: Evidence) -> bool:
    """Whether a reasoner quotes independent evidence that shows the picture or reviews the claim."""
    if finding.stance != "contradicts" or not (item.independent and contains(item, finding.quote)):
        return False
    rated_true = item.review is not None and looked_up(item.review.rating) == "true"
    return item.shows_picture or (item.source == "fact-check" and not rated_true)


def _cite(post: Post, finding: Finding, item: Evidence) -> Citation:
    if finding.stance == "contradicts":
        decisive = item.independent or _predates(post, finding, item)
        doubtful = finding.basis != "rating" and _largely_changed(item)
        return Citation(finding, item, decisive and not doubtful, None)
    if finding.basis == "rating" and item.source == "fact-check":  # It repeats the claim in order to rate it.
        return Citation(finding, item, item.same_image is True, None)
    return Citation(finding, item, post.may_be_supported_by(item), post.repeat_in(item))


def _largely_changed(item: Evidence) -> bool:
    """Whether the copy's words may be about what differs, as with another story on one studio's screen."""
    if item.alignment is None:
        return False
    *_, width, height = item.alignment.shared
    return any(region[2] * region[3] > _LARGE_CHANGE * width * height for region in item.alignment.changed)


def rests_on_date(finding: Finding) -> bool:
    """Whether the finding is about when, and quotes none of the source's words."""
    return finding.aspect == "when" and not finding.quote


def _predates(post: Post, finding: Finding, item: Evidence) -> bool:
    """Whether the finding rests on the date of a compared copy that was online before the post."""
    day = first_online(item)
    return bool(rests_on_date(finding) and item.same_image and day and day < (post.day or date.max))


def outranks(mine: Citation, theirs: Citation) -> bool:
    """Whether `mine` is earlier or more trusted, and neither later nor less trusted."""
    if theirs.repeat is Repeat.LATER and (mine.trust >= theirs.trust or _earlier(mine, theirs)):
        return True
    if "model" in (mine.finding.basis, theirs.finding.basis):
        return mine.finding.basis == "reasoning"
    if (
        mine.finding.basis == "rating"
        and not mine.evidence.shows_picture
        and theirs.decisive
        and theirs.confirmed
    ):
        return False  # The fact check may be of another picture that was posted with these words.
    if mine.confirmed != theirs.confirmed and "rating" not in (mine.finding.basis, theirs.finding.basis):
        return mine.confirmed and mine.trust >= theirs.trust and not _earlier(theirs, mine)
    dated = mine.evidence.first_seen is not None
    if theirs.repeat is Repeat.UNDATED and not theirs.decisive and dated and mine.trust >= theirs.trust:
        return True
    corrects = mine.finding.stance == "contradicts" and mine.finding.basis == "rating"
    if corrects and mine.trust > theirs.trust and theirs.evidence.source in ("publisher", "unlisted"):
        # A fact check always comes after the reports that it corrects.
        return True
    backs = mine.finding.stance == "supports" and mine.evidence.source == "publisher"
    if backs and not dated and theirs.evidence.first_seen:
        # The other side may well be the earlier, and this page only a rewording of the lie.
        return False
    ahead = mine.trust > theirs.trust or _earlier(mine, theirs)
    behind = theirs.trust > mine.trust or _earlier(theirs, mine)
    return ahead and not behind


def _earlier(one: Citation, other: Citation) -> bool:
    first, second = one.evidence.first_seen, other.evidence.first_seen
    return first is not None and second is not None and first < second


def _quotes_review(finding: Finding, item: Evidence) -> bool:
    return bool(finding.quote) and not contains(replace(item, review=None), finding.quote)


def _rank(citation: Citation) -> tuple[object, ...]:
    """Return a sort key that ignores evidence ids, which follow the order of arrival."""
    finding, item = citation.finding, citation.evidence
    sureness = abs(finding.score - 0.5) if finding.score is not None and 0 <= finding.score <= 1 else 0.0
    return (
        _DECIDING.index(finding.basis),
        not citation.decisive,
        not citation.confirmed,
        -citation.trust,
        item.first_seen or date.max,
        -sureness,
        (item.url, item.source, str(item.published), str(item.archived), str(item.same_image)),
        (finding.text, finding.category or "", finding.aspect or "", str(finding.score), item.review is None),
    )


def contains(item: Evidence, quote: str) -> bool:
    """Whether the evidence holds the quotation, word for word."""
    wanted = " ".join(quote.split())
    return bool(wanted) and any(wanted in " ".join(passage.split()) for passage in item.passages)
