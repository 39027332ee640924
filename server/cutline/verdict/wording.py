"""Words the summary of a report."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from cutline.messages import clauses, listed, say, sentence
from cutline.values import Claim, Evidence, Finding, PluginRun
from cutline.verdict import advice
from cutline.verdict.advice import LOOK_FURTHER, failures, names
from cutline.verdict.citations import Citation, rests_on_date
from cutline.verdict.naming import age, quoted, reason, source
from cutline.verdict.reasoning import Withdrawal
from cutline.verdict.repeats import Post
from cutline.verdict.withholding import LABELS

_CLEARLY_OLDER_DAYS = 30


def misleading(claim: Claim, evidence: Sequence[Evidence], citation: Citation) -> str:
    finding, item = citation.finding, citation.evidence
    older = _older_copy(claim, evidence)
    subject, cited = (source(item, dated=item is not older, last=last) for last in (False, True))
    if finding.basis == "model":
        state = say(
            "what was found, taken together, fits the caption poorly, above all {source}", source=cited
        )
        return _summary(older, state)
    state = say("{source} contradicts the caption: {reason}", source=subject, reason=reason(finding))
    if finding.basis == "reasoning":
        return _summary(older, say("as the AI model reads it, {statement}", statement=state))
    if finding.basis != "comparison" or not (citation.confirmed and finding.aspect):
        return _summary(older, state)

    claimed = quoted(claim.caption[slice(*finding.caption_span)]) if finding.caption_span else ""
    says = say("the post says {words}", words=claimed) if claimed else say("the post presents it as new")
    if rests_on_date(finding) and item.first_seen:
        return _according_to(source(item, dated=False), age(item), says)
    if finding.found and finding.aspect == "when":
        shows = say("dates from {words}", words=quoted(finding.found))
    elif finding.found and claimed:
        shows = say("shows {words}", words=quoted(finding.found))
    elif finding.quote and finding.aspect == "what":
        shows = say("is described as {words}", words=quoted(finding.quote))
        says = say("the post tells another story")
    else:
        return _summary(older, state)
    if older:
        return _according_to(cited, say("{age} and {shows}", age=age(older), shows=shows), says)
    return _according_to(cited, say("this picture {shows}", shows=shows), says)


def _according_to(cited: str, statement: str, says: str) -> str:
    return _summary(None, say("{statement}, according to {source}", statement=statement, source=cited), says)


def supported(claim: Claim, evidence: Sequence[Evidence], citation: Citation) -> str:
    older = _older_copy(claim, evidence)
    subject = source(citation.evidence, dated=citation.evidence is not older)
    return _summary(
        older, say("{source} shows this same picture with words that agree with the caption", source=subject)
    )


def disputed(
    claim: Claim,
    evidence: Sequence[Evidence],
    supporting: Citation,
    against: Citation,
    plugins: Sequence[PluginRun],
) -> tuple[str, str]:
    if "model" in (supporting.finding.basis, against.finding.basis):
        state = say("a source's own words point one way, and all that was found, taken together, the other")
    elif supporting.evidence is against.evidence or supporting.evidence.url == against.evidence.url != "":
        state = say(
            "what {source} says can be read both for and against the caption", source=source(against.evidence)
        )
    else:
        state = say(
            "sources disagree: {supporting} agrees with the caption, while {against} contradicts it",
            supporting=source(supporting.evidence),
            against=source(against.evidence),
        )
    summary = _summary(_older_copy(claim, evidence), state, failures(plugins))
    return summary, say(
        "Read the sources side by side, and look for the photographer's or agency's own caption."
    )


def withdrawn(
    claim: Claim, evidence: Sequence[Evidence], withdrawal: Withdrawal, plugins: Sequence[PluginRun]
) -> tuple[str, str]:
    older, item = _older_copy(claim, evidence), withdrawal.accusation.evidence
    state = say(
        "{source} can be read against the caption, but the AI model finds the post true: {reason}",
        source=source(item, dated=item is not older),
        reason=reason(withdrawal.answer),
    )
    summary = _summary(older, state, failures(plugins))
    return summary, say("Read the source yourself: Cutline and the AI model disagree about it.")


def undecided(
    claim: Claim, evidence: Sequence[Evidence], findings: Sequence[Finding], plugins: Sequence[PluginRun]
) -> tuple[str, str]:
    copies = sorted((item for item in evidence if item.shows_picture), key=_earliest)
    older = _older_copy(claim, evidence)
    searched = names(plugins, "ok", "empty", retrievers=True)
    if not claim.caption.strip():
        state, own = _uncaptioned(copies, findings)
    elif evidence:
        state, own = _unsettled(claim, evidence, copies, findings, older)
    elif names(plugins, "running"):
        state, own, searched = say("nothing has been found yet"), [LOOK_FURTHER], ""
    elif searched:
        state = say(
            "no copy of this picture was found (searched: {names}), which counts neither for nor against the "
            "caption",
            names=searched,
        )
        own, searched = [LOOK_FURTHER], ""
    else:
        state = say("no source was searched")
        own = [say("Add pictures to the archive or turn on a web source, and check again.")]
    if searched:
        state = say("{statement} (searched: {names})", statement=state, names=searched)

    count = sum(bool(item.fetch_error) for item in evidence)
    unread = say("{count} result could not be read", "{count} results could not be read", count=count)
    known = any(item.source not in ("this-page", "metadata") for item in copies)
    opinion = "" if known or not claim.caption.strip() else _opinion(findings)
    summary = _summary(older, opinion, state, unread if count else "", failures(plugins))
    return summary, advice.when_undecided(own, evidence, findings, plugins)


def _uncaptioned(copies: Sequence[Evidence], findings: Sequence[Finding]) -> tuple[str, list[str]]:
    """Say where a picture with no caption has been, and what to try."""
    found = say("no copy was found")
    if copies:
        found = say("{source} is the earliest copy found", source=source(copies[0]))
    if any(finding.label == "unread-text" for finding in findings):
        state = say("the picture bears text that could not be read, and {statement}", statement=found)
        return state, [LABELS["unread-text"]]
    state = say("there is no caption to check, and {statement}", statement=found)
    return state, [say("Add the caption to have it compared with the evidence.")]


def _unsettled(
    claim: Claim,
    evidence: Sequence[Evidence],
    copies: Sequence[Evidence],
    findings: Sequence[Finding],
    older: Evidence | None,
) -> tuple[str, list[str]]:
    """Say why the evidence does not settle the caption, and what to try."""
    post = Post.of(claim, evidence)
    independent = [item for item in copies if item.independent]
    confirmed = [item for item in independent if item.same_image]
    agreeing = {key for finding in findings if finding.stance == "supports" for key in finding.evidence}
    if unproven := [item for item in confirmed if item.id in agreeing and not post.may_be_supported_by(item)]:
        state = say(
            "{source} shows this same picture and agrees with the caption, but is not known to be older than "
            "the post, and may only repeat it",
            source=source(unproven[0]),
        )
        own = [LOOK_FURTHER if post.day else say("Give the date of the post, and check again.")]
        if unproven[0].source == "unlisted":
            own.append(say("If you know the site as a publisher, list it with `cutline trust add`."))
        return state, own
    if confirmed:
        item = next((item for item in confirmed if item.caption), confirmed[0])
        state = _left_open(_shown_in(item, dated=item is not older), claim, confirmed, findings)
        return state, [say("Read the source, and look for another that gives what it leaves out.")]
    if independent:
        state = say("pages that may show this picture were found, but none settles the caption")
    elif copies:
        state = say("the picture was found only in places that cannot vouch for a caption")
    else:
        state = say("related pages were found, but no copy of this picture")
    return state, [LOOK_FURTHER]


def _shown_in(item: Evidence, *, dated: bool) -> str:
    subject = source(item, dated=dated)
    if item.caption:
        words = quoted(item.caption)
        return say("{source} shows this same picture under the words {words}", source=subject, words=words)
    if item.fetch_error:
        return say("{source} shows this same picture with a caption that is not known", source=subject)
    return say("{source} shows this same picture with no caption", source=subject)


def _left_open(shown: str, claim: Claim, copies: Sequence[Evidence], findings: Sequence[Finding]) -> str:
    """Add which of the caption's dates, places and names the sources do not give."""
    ids = {item.id for item in copies}
    open_ = [f for f in findings if f.stance == "neutral" and ids.intersection(f.evidence)]
    spans = {f.caption_span for f in open_ if f.label in ("unknown", "differs") and f.caption_span}
    if gaps := [
        quoted(claim.caption[slice(*span)]) for span in sorted(spans - {(0, len(claim.caption))})[:3]
    ]:
        return say("{statement}, and does not confirm {words}", statement=shown, words=listed(gaps))
    if any(finding.label == "remark" for finding in open_):
        return say("{statement}, and the post is a remark with nothing in it to check", statement=shown)
    return say("{statement}, which neither confirms nor contradicts the caption", statement=shown)


def _opinion(findings: Sequence[Finding]) -> str:
    """Say, as an opening clause, what a reasoner thinks where nothing else is known."""
    opinions = [f for f in findings if f.basis == "opinion" and f.stance != "neutral"]
    if not opinions:
        return ""
    opinion = min(opinions, key=lambda finding: (finding.stance, finding.text))
    if opinion.stance == "supports":
        return say(
            "in the AI model's opinion, which no source establishes, the post looks true ({reason})",
            reason=reason(opinion),
        )
    return say(
        "in the AI model's opinion, which no source establishes, the post looks misleading ({reason})",
        reason=reason(opinion),
    )


def _older_copy(claim: Claim, evidence: Sequence[Evidence]) -> Evidence | None:
    """Return the earliest compared copy, if it is clearly older than the post."""
    posted = Post.of(claim, evidence).day
    copies = [
        e for e in evidence if e.same_image and e.first_seen and e.source not in ("metadata", "this-page")
    ]
    earliest = min(copies, key=_earliest, default=None)
    day = earliest and earliest.first_seen
    return earliest if posted and day and (posted - day).days > _CLEARLY_OLDER_DAYS else None


def _summary(older: Evidence | None, *statements: str) -> str:
    """Make the sentence. A picture's age is a fact, and comes first whatever the verdict."""
    return sentence(clauses(*filter(None, [age(older) if older else "", *statements])))


def _earliest(item: Evidence) -> tuple[date, str, str]:
    return item.first_seen or date.max, source(item), item.source
