"""Writes messages in a reader's language, from the gettext catalogues beside this file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path
from typing import Any

from babel.dates import format_date
from babel.lists import format_list
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal

from cutline.messages import Message, Recipe, Value, Writer

CATALOGUES = Path(__file__).parent / "catalogues"
LANGUAGES = ("en", "es", "fr", "pt", "ru", "ar")

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u202a-\u202e]")
_ISOLATES = re.compile("[\u2066-\u2069]")
# The fields of a reply that hold Cutline's own sentences, and never a user's or a source's words.
_OURS = {"summary", "advice", "error", "detail", "fetch_error", "reason", "help", "setup"}
_OURS_WITHIN = {("findings", "text"), ("steps", "title"), ("steps", "text"), ("", "description")}


class Translator(Writer):
    """Writes for a reader, with local dates and numbers, and others' words isolated by their direction."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._locale = "en_GB" if language == "en" else language  # The day comes first, as on the screens.
        compiled = BytesIO()
        with (CATALOGUES / f"{language}.po").open("rb") as file:
            write_mo(compiled, read_po(file))
        self._catalogue = GNUTranslations(BytesIO(compiled.getvalue()))

    def translate(self, text: str) -> str:
        """Translate a message, or a sentence that the catalogue holds whole. Any other stays as it is."""
        return (
            self.write(text.recipe) if isinstance(text, Message) else text and self._catalogue.gettext(text)
        )

    def template(self, recipe: Recipe) -> str:
        if recipe.plural and isinstance(count := recipe.values["count"], int):
            return self._catalogue.ngettext(recipe.template, recipe.plural, count)
        return self.translate(super().template(recipe))

    def value(self, value: Value) -> str:
        if isinstance(value, Message):
            return self.translate(value)
        if isinstance(value, date):
            return format_date(value, "long", self._locale)
        if isinstance(value, int | float):
            return format_decimal(value, locale=self._locale)
        return self._isolated(str(value))

    def knows(self, text: str) -> bool:
        return isinstance(text, Message) or self.translate(text) != text

    def part(self, text: str) -> str:
        return self.translate(text) if self.knows(text) else self._isolated(text)

    def enumeration(self, texts: Sequence[str]) -> str:
        return format_list(texts, locale=self._locale)

    def plugin(self, name: str) -> str:
        title = self._catalogue.pgettext("plugin", name)
        return self._isolated(name) if title == name else title

    def _isolated(self, text: str) -> str:
        text = _ISOLATES.sub("", text)  # One of its own would end ours early.
        return f"\u2068{text}\u2069" if self.language == "ar" or _RIGHT_TO_LEFT.search(text) else text


translator = cache(Translator)


def language_for(accepted: str) -> str | None:
    """The best of `LANGUAGES` for an Accept-Language header. None if it names no language at all."""
    weights: dict[str, float] = {}
    for tag, weight in re.findall(
        r"(?:^|,)\s*([a-z]{2,3})(?:-[\w-]+)?\s*(?:;\s*q=([\d.]+))?\s*(?=,|$)", accepted.lower()
    ):
        with suppress(ValueError):
            weights[tag] = max(weights.get(tag, 0), float(weight or 1))
    spoken = [tag for tag in weights if tag in LANGUAGES and weights[tag] > 0]
    return max(spoken, key=weights.__getitem__, default="en" if weights else None)


def translated(data: Any, language: str | None) -> Any:
    """A copy of the plain data of a reply, with Cutline's own sentences in `language`."""

    def walk(value: Any, holder: str, key: str) -> Any:
        if isinstance(value, dict):
            return {name: walk(item, key, name) for name, item in value.items()}
        if isinstance(value, list):
            return [walk(item, holder, key) for item in value]
        ours = isinstance(value, Message) or key in _OURS or (holder, key) in _OURS_WITHIN
        return translator(language).translate(value) if ours and isinstance(value, str) else value

    return walk(data, "", "") if language else data
