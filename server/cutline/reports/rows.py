"""Makes a row or a JSON object of each result, around the list's own columns."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date
from itertools import count
from typing import Any

from cutline.inputs.cells import Cell, link_of, plain_name, target
from cutline.inputs.claim_lists import ClaimList, Line
from cutline.inputs.columns import letter
from cutline.values.stored import StoredReport

COLUMNS = (
    *("verdict", "category", "summary", "caption_checked"),
    *("earliest_url", "earliest_date", "earliest_date_kind", "earliest_words"),
    *("score", "evidence_url", "evidence_published", "quote", "failed_sources", "check", "line", "error"),
)
RATED_COLUMNS = ("your_rating", *COLUMNS)
"""For the page, where a check can be rated before its list is saved."""
_JSON_KEYS = {
    "line",
    "image",
    "caption",
    "earliest",
    "error",
    *(field.name for field in fields(StoredReport)),
}


@dataclass(frozen=True)
class Result:
    """A line of the list, with its report as JSON or the reason that it has none."""

    line: Line
    report: dict[str, Any] | None = None
    error: str = ""

    @property
    def checked(self) -> bool:
        return self.report is not None and self.report["state"] == "done"

    @property
    def failed_sources(self) -> list[str]:
        plugins = self.report["plugins"] if self.report else ()
        return [plugin["name"] for plugin in plugins if plugin["status"] in ("failed", "timed-out")]


def header_row(listed: ClaimList, columns: Sequence[str] = COLUMNS) -> list[str]:
    """The list's own names, then ours. One of ours that the list has too starts with `cutline_`."""
    return [*listed.names, *_apart(columns, set(map(plain_name, listed.names)), "cutline_")]


def result_row(result: Result, columns: Sequence[str] = COLUMNS) -> list[object]:
    ours: dict[str, object] = {"line": result.line.number, "error": result.error}
    if report := result.report:
        ours |= {"check": report["id"], "failed_sources": " ".join(result.failed_sources)}
        ours |= {"your_rating": report["rating"]}
        ours |= _report_columns(report) if result.checked else {"error": "The check did not finish."}
    return [*result.line.cells, *(ours.get(name) for name in columns)]


def result_object(listed: ClaimList, result: Result) -> dict[str, Any]:
    """The list's own values, then the whole report. A name that a report has too starts with `list_`."""
    line, report = result.line, result.report
    claim = {"image": target(listed.cell(line, "image")), "caption": str(listed.cell(line, "caption"))}
    shown = {at for role, at in listed.columns.items() if role in claim and listed.names[at] == role}
    names = {at: name or letter(at) for at, name in enumerate(listed.names) if at not in shown}
    keys = dict(zip(names, _apart(list(names.values()), _JSON_KEYS, "list_"), strict=True))
    own = {keys.get(at, name): _json_value(line.cells[at]) for at, name in enumerate(listed.names)}
    ours = {"earliest": _earliest(report), **report} if report else {"error": result.error}
    return {"line": line.number, **own, **claim, **ours}


def _json_value(cell: str) -> object:
    if link_of(cell) not in ("", cell):
        return {"text": cell, "link": link_of(cell)}
    return (
        cell.value
        if isinstance(cell, Cell) and isinstance(cell.value, int | float | list | dict | None)
        else cell
    )


def _apart(names: Sequence[str], taken: Collection[str], prefix: str) -> Iterable[str]:
    """The names, with a prefix or a number where that keeps them apart from each other and from `taken`."""
    used: set[str] = set()
    for name in names:
        if name in taken or name in used:
            stem = prefix + name if name in taken else name
            spellings = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
            name = next(free for free in spellings if not (free in taken or free in used or free in names))
        used.add(name)
        yield name


def _report_columns(report: dict[str, Any]) -> dict[str, object]:
    stance = {"supported": "supports", "misleading": "contradicts"}.get(report["verdict"])
    cited = [finding for finding in report["findings"] if finding["stance"] == stance and finding["evidence"]]
    finding = max(cited, key=lambda finding: bool(finding["quote"]), default={"evidence": [], "quote": ""})
    item: dict[str, Any] = next((e for e in report["evidence"] if e["id"] in finding["evidence"][:1]), {})
    return {
        **{key: report[key] for key in ("verdict", "category", "summary")},
        **{f"earliest_{key}": value for key, value in (_earliest(report) or {}).items()},
        "caption_checked": report["claim"]["caption"],
        "score": round(report["score"], 3),
        "evidence_url": item.get("url"),
        "evidence_published": item.get("published"),
        "quote": finding["quote"],
    }


def _earliest(report: dict[str, Any]) -> dict[str, str | None] | None:
    """The earliest copy that was compared with the picture, other than the post and the file itself."""
    copies = [
        item
        for item in report["evidence"]
        if item["same_image"] and not item["rejected"] and item["source"] not in ("metadata", "this-page")
    ]
    if not copies:
        return None
    item = min(copies, key=lambda e: (_first_seen(e)[0] or str(date.max), not e["caption"], e["url"]))
    day, kind = _first_seen(item)
    return {"url": item["url"], "date": day, "date_kind": kind, "words": item["caption"] or item["title"]}


def _first_seen(item: dict[str, Any]) -> tuple[str | None, str | None]:
    """The day that `Evidence.first_seen` gives, and what it is the day of."""
    online = {
        "published": item["published"],
        "first seen" if item["crawled"] else "archived": item["archived"],
    }
    days = [(day, kind) for kind, day in online.items() if day]
    return min(days, key=lambda pair: pair[0], default=(item["taken"], item["taken"] and "taken"))
