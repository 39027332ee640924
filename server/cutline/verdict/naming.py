"""Names a source, its date and its words, for use within a sentence."""

from __future__ import annotations

from datetime import date
from urllib.parse import urlsplit

from cutline.messages import Message, clause, say
from cutline.values import Evidence, Finding

_LONGEST_REASON = 300
_LONGEST_DESCRIPTION = 160


def source(item: Evidence, *, dated: bool = True, last: bool = False) -> str:
    """Name the source, with its date between commas. The `last` words of a clause need no closing comma."""
    name, day = _name(item), item.first_seen
    if day is None or not dated:
        return name
    if day not in (item.published, item.archived):
        name = say("{source}, with a picture taken {day}", source=name, day=day)
    elif day == item.published:
        name = say("{source}, published {day}", source=name, day=day)
    elif item.crawled:
        name = say("{source}, first seen {day}", source=name, day=day)
    else:
        name = say("{source}, first archived {day}", source=name, day=day)
    return name if last else say("{source},", source=name)


def _name(item: Evidence) -> str:
    site = site_of(item.url)
    match item.source:
        case "archive":
            return say("an archive entry from {site}", site=site) if site else say("an archive entry")
        case "fact-check":
            return say("a fact check on {site}", site=site) if site else say("a fact check")
        case "publisher" | "unlisted" if site:
            return say("a page on {site}", site=site)
        case "social":
            return say("a post on {site}", site=site) if site else say("a social post")
    return {
        "publisher": say("a published page"),
        "unlisted": say("a page"),
        "credentials": say("the file's signed record"),
        "metadata": say("the file's own metadata"),
        "this-page": say("the page being checked"),
    }[item.source]


def age(item: Evidence) -> str:
    """Say how old the picture is, by a copy that has a date."""
    day = item.first_seen or date.max
    if day == item.published:
        return say("this picture was published {day}", day=day)
    if day != item.archived:
        return say("this picture was taken {day}", day=day)
    if item.crawled:
        return say("this picture was first seen {day}", day=day)
    return say("this picture was first archived {day}", day=day)


def site_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def quoted(words: str) -> str:
    return say("“{words}”", words=shortened(words))


def shortened(words: str, most: int = _LONGEST_DESCRIPTION) -> str:
    """Cut another's words at a space. A message is left whole, to be translated."""
    if isinstance(words, Message):
        return words
    text = " ".join(words.split())
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"


def reason(finding: Finding) -> str:
    """A finding's sentence, as a clause."""
    text = shortened(finding.text, _LONGEST_REASON)
    return clause(text) if text else say("no reason was given")
