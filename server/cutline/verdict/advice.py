"""Words the advice of a report: what to try next, and what to be wary of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cutline.messages import listed, plugin_name, say, sentence, sentences
from cutline.values import Evidence, Finding, PluginRun, Status
from cutline.verdict.citations import Citation

LOOK_FURTHER = say(
    "Try a reverse image search and hand in any page that you find, turn on more sources, or ask whoever "
    "posted the picture where it came from."
)


def when_decided(citation: Citation, opposed: bool, plugins: Sequence[PluginRun]) -> str:
    item, notes = citation.evidence, []
    if opposed:
        notes.append(say("A later or less trusted source says otherwise: read them side by side."))
    if item.same_image is False:
        notes.append(say("The source shows another picture: open the page and look."))
    elif not citation.confirmed:
        notes.append(say("The source's picture could not be compared with this one: open the page and look."))
    if item.same_image and item.fetch_error:
        notes.append(say("The source's page could not be read, so this rests on what the search said of it."))
    if item.source == "unlisted":
        notes.append(say("The site is on no list of publishers: see who runs it."))
    if failed := failures(plugins):
        notes.append(sentence(say("note that {failures}", failures=failed)))
    if citation.finding.stance == "supports":
        notes.append(say("Cutline does not detect edited or generated pictures, except by comparing copies."))
    return sentences(notes) or say("Read the source before you cite it.")


def when_undecided(
    own: Sequence[str],
    evidence: Sequence[Evidence],
    findings: Sequence[Finding],
    plugins: Sequence[PluginRun],
) -> str:
    """Put the cautions around the advice that a summary has of its `own`."""
    notes = sorted({f.text for f in findings if f.basis == "fit" and f.label == "caution"})
    if names(plugins, "failed", "timed-out"):
        notes.append(say("Check again when the sources that failed are back; `cutline doctor` tests them."))
    if any(finding.basis == "reasoning" and finding.stance == "supports" for finding in findings):
        notes.append(say("The AI model finds the post true, which alone does not make it supported."))
    notes += own
    if any(item.fetch_error for item in evidence):
        notes.append(say("Your browser may open what Cutline could not read."))
    if any(item.review and item.source == "unlisted" for item in evidence):
        notes.append(say("A rating from a site that is not a listed fact-checker was not counted."))
    return sentences(notes)


def failures(plugins: Sequence[PluginRun]) -> str:
    """Say, as a clause, which plugins failed or timed out. Empty if none did."""
    failed, late = names(plugins, "failed"), names(plugins, "timed-out")
    if failed and late:
        return say("{failed} failed and {late} timed out", failed=failed, late=late)
    if late:
        return say("{names} timed out", names=late)
    return say("{names} failed", names=failed) if failed else ""


def names(plugins: Iterable[PluginRun], *statuses: Status, retrievers: bool = False) -> str:
    """List the plugins that have one of the statuses. Empty if none has."""
    chosen = (run for run in plugins if run.kind == "retriever" or not retrievers)
    return listed(map(plugin_name, sorted({run.name for run in chosen if run.status in statuses})))
