"""The case as one HTML file that runs no script and loads nothing."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from cutline import Case, to_json
from cutline_plugins.exports.changes import changes
from cutline_plugins.exports.sources import is_web_address

_DATES = ("taken", "published", "archived")


def case_html(case: Case) -> str:
    data = to_json(case)
    report = data["report"]
    return _template().render(
        t=case.say,
        day=lambda text: case.say("{day}", day=date.fromisoformat(text)),
        case=data,
        report=report,
        caption=_marked(report),
        timeline=_timeline(report),
        numbers={item["id"]: number for number, item in enumerate(report["evidence"], 1)},
        changes=changes(data),
    )


@cache
def _template() -> Template:
    loader = PackageLoader("cutline_plugins.exports", ".")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    pages.trim_blocks = pages.lstrip_blocks = True
    pages.filters["moment"] = _moment
    pages.tests["web_address"] = is_web_address
    return pages.get_template("case.html")


def _moment(text: str) -> str:
    return f"{datetime.fromisoformat(text).astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def _marked(report: Mapping[str, Any]) -> list[tuple[str, bool]]:
    """The caption in runs, each with whether a source disputes it."""
    spans = [
        finding["caption_span"]
        for finding in report["findings"]
        if finding["stance"] == "contradicts"
        and finding["basis"] not in ("opinion", "fit")
        and finding["caption_span"]
    ]
    runs = groupby(
        enumerate(report["claim"]["caption"]), lambda at: any(start <= at[0] < end for start, end in spans)
    )
    return [("".join(character for _, character in run), marked) for marked, run in runs]


def _timeline(report: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Where the picture has been, oldest first: each `day`, its `kind` and its `evidence`."""
    events = [
        {"day": item[kind], "kind": kind, "evidence": item}
        for item in report["evidence"]
        for kind in _DATES
        if item[kind] and item["shows_picture"] and not item["rejected"] and item["source"] != "this-page"
    ]
    confirmed = [e for e in events if e["evidence"]["same_image"] and e["evidence"]["source"] != "metadata"]
    if online := [event for event in confirmed if event["kind"] != "taken"]:
        min(online, key=itemgetter("day"))["earliest"] = True
    if events and (posted := report["claim"]["posted"]):
        events.append({"day": posted, "kind": "posted", "evidence": None})
    return sorted(events, key=itemgetter("day"))
