"""A few lines to paste under a post: the user's rating, Cutline's verdict as a machine's, and the sources."""

from cutline import BadInput, Case
from cutline_plugins.exports.sources import public_sources

_MOST_SOURCES = 3


def reply(case: Case) -> str:
    report, lines = case.report, []
    if report.rating and case.organisation:
        lines.append(case.say("Rating by {name}: {rating}", name=case.organisation, rating=report.rating))
    elif report.rating:
        lines.append(case.say("My rating: {rating}", rating=report.rating))
    if report.state == "done":
        verdicts = {
            "supported": case.say("Cutline's automatic verdict: supported."),
            "misleading": case.say("Cutline's automatic verdict: misleading."),
            "unverified": case.say("Cutline's automatic verdict: unverified."),
        }
        lines.append(f"{verdicts[report.verdict]} {report.summary}")
    if not lines:
        raise BadInput("This check has no verdict and no rating, so there is nothing to reply with yet.")
    if sources := public_sources(case)[:_MOST_SOURCES]:
        lines += ["", case.say("Sources:"), *(source.url for source in sources)]
    return "\n".join(lines) + "\n"
