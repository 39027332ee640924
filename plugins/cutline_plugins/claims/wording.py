"""Makes each finding's sentence from its values."""

from __future__ import annotations

from datetime import date
from enum import Enum
from typing import Any

from cutline import say

_LONGEST_QUOTATION = 200


class Excuse(Enum):
    """Why a difference does not count, as a clause."""

    FILE_PHOTO = say("the caption calls it a file or stock photo")
    UNCOMPARED = say("the page's picture could not be compared with this one")
    EDITABLE = say("anyone can edit a file's metadata")
    ANOTHER_POST = say("this is only another post")
    IN_VIEW = say("the caption may still describe something that the picture shows")
    OTHER_PICTURE = say("of another picture")


def recorded(kind: str, day: date, *, crawled: bool = False) -> str:
    """A picture's date, with what it is the date of."""
    if kind == "archived":
        return say("first seen {day}", day=day) if crawled else say("first archived {day}", day=day)
    return say("published {day}", day=day) if kind == "published" else say("taken {day}", day=day)


def of_point(caption: str, point: Any, excuse: Excuse | None, *, crawled: bool = False) -> str:
    """The sentence for one of a comparison's points."""
    claimed = quoted(caption[slice(*point.span)]) if point.span else ""
    if point.outcome == "agrees":
        return say("The source's words bear the caption out.")
    if point.outcome == "unknown" and not point.doubt:
        if claimed:
            return say("The source does not confirm {words}.", words=claimed)
        return say("The source does not confirm that the picture is new.")
    says = (
        say("the caption says {words}", words=claimed) if claimed else say("the caption presents it as new")
    )
    if point.recorded:
        dated = recorded(*point.recorded, crawled=crawled)
        text = say("The picture was already {dated}, but {says}", dated=dated, says=says)
    elif point.position:
        position = "{:.2f}, {:.2f}".format(*point.position)
        text = say(
            "The position recorded with the picture (GPS {position}) is far from {words}",
            position=position,
            words=claimed,
        )
    elif point.found:
        text = _instead(point.aspect, quoted(point.found), says)
    else:
        text = say("The source tells another story of this picture")
    return _ended(text, excuse)


def _instead(aspect: str, words: str, says: str) -> str:
    match aspect:
        case "who":
            return say("The source names {words}, but {says}", words=words, says=says)
        case "where":
            return say("The source gives the place as {words}, but {says}", words=words, says=says)
        case "when":
            return say("The source dates it {words}, but {says}", words=words, says=says)
    return say("The source says {words}, but {says}", words=words, says=says)


def of_open(*, remark: bool) -> str:
    if remark:
        return say("The caption is a remark, and asserts nothing that the source could rule out.")
    return say("The source's words neither bear the caption out nor rule it out.")


def of_rating(label: str, quote: str, excuse: Excuse | None) -> str:
    if label:
        return _ended(say("It rates this claim {rating}", rating=quoted(label)), excuse)
    return _ended(say("The source denies this: {words}", words=quoted(quote)), excuse)


def of_related(label: str) -> str:
    if label:
        return say(
            "A fact check of a related claim, rated {rating}, does not settle this caption.",
            rating=quoted(label),
        )
    return say("A fact check of a related claim does not settle this caption.")


def _ended(text: str, excuse: Excuse | None) -> str:
    if excuse:
        return say("{statement} ({excuse}).", statement=text, excuse=excuse.value)
    return say("{statement}.", statement=text)


def quoted(words: str) -> str:
    words = " ".join(words.split())
    return say(
        "“{words}”", words=words if len(words) <= _LONGEST_QUOTATION else f"{words[:_LONGEST_QUOTATION]}…"
    )
