"""A report as plain text, for the terminal."""

from datetime import datetime
from typing import Any

_STANCES = {"contradicts": "Against", "supports": "For", "neutral": "Note"}
_MATCHES = {True: "the same picture", False: "another picture", None: "no picture to compare"}
_DATES = {"published": "published", "archived": "first archived", "taken": "taken"}
_MOST_EARLIER = 5


def entry_text(entry: dict[str, Any]) -> str:
    """One check of the history, in a few lines."""
    day = datetime.fromisoformat(entry["created"]).astimezone().date()
    details = [
        entry["caption"],
        entry["file_name"],
        entry["page_url"],
        entry["note"] and f"Note: {entry['note']}",
    ]
    lines = [f"{entry['id']}  {day}  {'. '.join(_verdicts(entry))}"]
    return "\n    ".join(lines + [_clipped(text) for text in details if text])


def _clipped(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 200 else f"{line[:200]}…"


def _verdicts(check: dict[str, Any]) -> list[str]:
    """Cutline's verdict, beneath the user's rating if there is one."""
    category = f" ({check['category']})" if check["category"] else ""
    verdict = f"{check['verdict'].upper()}{category}" + (", not finished" if check["state"] != "done" else "")
    if not check["rating"]:
        return [verdict]
    return [f"Your rating: {check['rating']}", f"Cutline's automatic verdict: {verdict}"]


def report_text(report: dict[str, Any]) -> str:
    lines = [*_verdicts(report), report["summary"], report["advice"]]
    if len(report["parts"]) > 1:
        for part, judged in zip(report["claim"]["parts"], report["parts"], strict=True):
            at = "" if part["seconds"] is None else ", at {}:{:02}".format(*divmod(int(part["seconds"]), 60))
            lines.append(f"Part {judged['number']}{at}: {judged['summary']}")
    if report["caption_from"] in ("printed text", "screenshot"):
        lines.append(f"Caption, read from the picture: {report['claim']['caption']}")
    if report["claim"]["caption_cut"]:
        lines.append("The post goes on past the words that were checked.")
    if report["note"]:
        lines.append(f"Your note: {report['note']}")
    for earlier in report["checked_before"][:_MOST_EARLIER]:
        lines.append(f"Checked before: {entry_text(earlier)}")
    lines, quoted = [line for line in lines if line] + [""], set[str]()
    for finding in sorted(report["findings"], key=lambda finding: list(_STANCES).index(finding["stance"])):
        stance = "Opinion" if finding["basis"] == "opinion" else _STANCES[finding["stance"]]
        sources = ", ".join([finding["plugin"], *finding["evidence"]])
        lines.append(f"{stance + ':':9}{finding['text']} [{sources}]")
        if finding["quote"] and finding["quote"] not in quoted:
            quoted.add(finding["quote"])
            lines.append(f'{"":9}"{" ".join(finding["quote"].split())}"')
    for item in report["evidence"]:
        kinds = _DATES | {"archived": "first seen"} if item["crawled"] else _DATES
        dates = (f"{word} {item[key]}" for key, word in kinds.items() if item[key])
        words = " ".join((item["caption"] or item["title"] or item["text"]).split())[:200]
        match = _MATCHES[item["same_image"]] + (f" (part {item['part']})" if item["part"] else "")
        lines += ["", f"{item['id']:4}{', '.join([match, item['source'], *dates])}"]
        lines += [f"    {text}" for text in (words, item["url"], item["fetch_error"]) if text]
    lines.append("")
    for status in ("ok", "empty", "skipped", "failed", "timed-out"):
        names: dict[str, dict[str, None]] = {}  # Plugins with one outcome and one reason share a line.
        for plugin in (plugin for plugin in report["plugins"] if plugin["status"] == status):
            names.setdefault(plugin["detail"] and f". {plugin['detail']}", {})[plugin["name"]] = None
        lines += [f"{status.capitalize()}: {', '.join(same)}{reason}" for reason, same in names.items()]
    for plugin in report["plugins"]:
        if spent := plugin["spent"]:
            lines.append(
                f"Spent: {plugin['name']}, {spent['calls']} calls and {spent['tokens']:,} tokens"
                f" in {spent['seconds']:.0f} s. Invented quotations or citations dropped: {spent['dropped']}."
            )
    return "\n".join(
        [*lines, "Cutline does not detect edited or generated pictures, except by comparing copies."]
    )
