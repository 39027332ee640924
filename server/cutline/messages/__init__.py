"""Sentences that can be translated long after they were made.

A `Message` is an English string that remembers its template and values. Code, the history and the command
line use it as any string, so nothing is decided on a translation. The server translates it as it replies.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

Shape = Literal["template", "sentence", "clause", "unstopped", "sentences", "list", "plugin"]
Value = str | int | float | date

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_ENDED = re.compile(r"([.!?…؟]|\.\u2069?\s?[”»])\u2069*$")
_FULL_STOP = re.compile(r"\.(?=\u2069*$)")
_ARTICLE = re.compile(r"^(\u2068?)(The|This|It|Its|An?)(?= )")


@dataclass(frozen=True)
class Recipe:
    """How a message is made: from a `template` and `values`, or by giving other texts a `shape`."""

    shape: Shape = "template"
    template: str = ""
    plural: str = ""
    values: Mapping[str, Value] = field(default_factory=dict)
    texts: tuple[str, ...] = ()


class Message(str):
    """English text, with the recipe from which it can be made in another language."""

    recipe: Recipe

    def __new__(cls, recipe: Recipe) -> Message:
        message = super().__new__(cls, Writer().write(recipe))
        message.recipe = recipe
        return message

    def __str__(self) -> str:
        return self  # So `str(error)` is still a message.

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.recipe,)


class Writer:
    """Writes a recipe in the English that programs get: dates in ISO form, and plugins by name."""

    def write(self, recipe: Recipe) -> str:
        texts = [self.part(text) for text in recipe.texts]
        match recipe.shape:
            case "template":
                values = {name: self.value(value) for name, value in recipe.values.items()}
                return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), self.template(recipe))
            case "sentence":
                return texts[0][:1].upper() + texts[0][1:] + ("" if _ENDED.search(texts[0]) else ".")
            case "clause":
                return _FULL_STOP.sub("", _lowered(texts[0], ours=self.knows(recipe.texts[0])))
            case "unstopped":
                return _FULL_STOP.sub("", texts[0])
            case "sentences":
                return " ".join(texts)
            case "list":
                return self.enumeration(texts)
            case "plugin":
                return self.plugin(recipe.texts[0])

    def template(self, recipe: Recipe) -> str:
        return recipe.plural if recipe.plural and recipe.values["count"] != 1 else recipe.template

    def value(self, value: Value) -> str:
        return (
            f"{value:,}"
            if isinstance(value, int)
            else f"{value:g}"
            if isinstance(value, float)
            else f"{value}"
        )

    def knows(self, text: str) -> bool:
        """Whether the text is one of Cutline's own."""
        return isinstance(text, Message)

    def part(self, text: str) -> str:
        return text

    def enumeration(self, texts: Sequence[str]) -> str:
        return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))

    def plugin(self, name: str) -> str:
        return name


def _lowered(text: str, *, ours: bool) -> str:
    """Lower the first letter, except in an abbreviation. Another's text may well begin with a name."""
    if ours:
        return text[:1].lower() + text[1:] if not text[1:2].isupper() else text
    return _ARTICLE.sub(lambda found: found[1] + found[2].lower(), text)


def say(text: str, plural: str = "", /, **values: Value) -> str:
    """Fill in an English sentence's `{placeholders}`, so that a browser can be given it in its own language.

    Pass dates and numbers as they are. A value that is text is never translated, unless `say` made it.
    With a `plural`, the value `count` chooses between the two.
    """
    return Message(Recipe(template=text, plural=plural, values=values))


def sentence(clause: str) -> str:
    """Give a clause its capital and its full stop."""
    return Message(Recipe("sentence", texts=(clause,)))


def clause(sentence: str) -> str:
    """Take a sentence's capital and full stop away, to place it within another."""
    return Message(Recipe("clause", texts=(sentence,)))


def unstopped(sentence: str) -> str:
    """Take a sentence's full stop away, to go on after it."""
    return Message(Recipe("unstopped", texts=(sentence,)))


def sentences(texts: Iterable[str]) -> str:
    """Join sentences into a paragraph."""
    return Message(Recipe("sentences", texts=tuple(filter(None, texts))))


def clauses(first: str, *others: str) -> str:
    """Join clauses with semicolons, leaving out empty ones."""
    for second in filter(None, others):
        first = say("{first}; {second}", first=first, second=second)
    return first


def listed(texts: Iterable[str]) -> str:
    """Join words as in "a, b and c"."""
    return Message(Recipe("list", texts=tuple(texts)))


def plugin_name(name: str) -> str:
    """A plugin's name, in whose place a browser is given what the plugin is, if a catalogue says so."""
    return Message(Recipe("plugin", texts=(name,)))
