"""Words, sentences and spelling-blind keys, in any script."""

from __future__ import annotations

import unicodedata
from datetime import date
from functools import cache
from typing import Any

import regex

WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_HASHTAG_PART = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{N}+|[\p{L}\p{M}]+")
_ADDRESS = regex.compile(r"\bhttps?://\S+|\bwww\.\S+|(?<!\w)@\w+")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}])\p{Mn}+|['’ʻʼ‘`]")
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"})
_SENTENCE_END = regex.compile(
    r"(?<!\b\p{Lu}\p{Ll}{0,3}|\b\p{L}|\b\d{1,2}|\.\.)\.[\"”’)]?\s+(?=[^\p{Ll}])"
    r"|[!?…][\"”’)]?\s+|\.\.\.\s+|[。！？]|\n+"
)

# The languages that are told apart. Each one more makes a short text likelier to be mistaken.
LANGUAGES = regex.findall(
    "[a-z]+",
    "ar bg bn cs da de el en es fa fi fr he hi hr hu id it ja ko mr nl no pl pt ro ru sk sr sv sw ta te th "
    "tl tr uk ur vi zh",
)


def fold(text: str) -> str:
    """A key that is the same for "Hawai'i" and "HAWAII", or "St. Étienne" and "Saint-Etienne"."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)
    return " ".join("saint" if word == "st" else word for word in WORD.findall(plain))


def without_addresses(text: str) -> str:
    """Links and handles are blanked, so every other word keeps its position."""
    return _ADDRESS.sub(lambda found: " " * len(found[0]), text)


def unrun(text: str) -> str:
    """Part the words that a hashtag runs together: "NepalQuake2015" gives "Nepal Quake 2015"."""
    return " ".join(_HASHTAG_PART.findall(text))


def stems(text: str) -> set[str]:
    """The starts of the longer words: crude, and enough to tell whether two texts share a word."""
    return {word[:5] for word in fold(without_addresses(text)).split() if len(word) > 3}


def sentences(text: str) -> list[str]:
    """Each is a word-for-word part of the text."""
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    parts = (text[start:end].strip() for start, end in zip(cuts, cuts[1:], strict=False))  # noqa: RUF007
    return [part for part in parts if WORD.search(part)]


def for_judge(text: str, written: date | None = None) -> str:
    """A text as the judge reads it, in training too: its month first, and no links, handles or emoji."""
    text = regex.sub(r"#(\w+)", lambda tag: "#" + unrun(tag[1]), text[:2_000])
    text = regex.sub(r"[\p{Extended_Pictographic}\p{So}\p{Cf}\ufe0f]", " ", without_addresses(text))
    return " ".join([*([written.isoformat()[:7] + ":"] if written else []), *text.split()])


def languages(text: str) -> list[str]:
    """The ISO 639-1 codes of the three likeliest languages, best first. The first call is slow."""
    return [code for code, _ in language_detector().rank(without_addresses(text[:1_000]).lower())[:3]]


@cache
def language_detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(LANGUAGES)
    return identifier
