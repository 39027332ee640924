"""Finds every English text in the source, and lists what the message files lack or get wrong.

python tools/translations.py
"""

import ast
import json
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple

from babel import Locale
from babel.messages.pofile import read_po

from cutline.messages import PLACEHOLDER
from cutline.messages.translating import CATALOGUES, LANGUAGES

ROOT = Path(__file__).parents[1]
EXTENSION = ROOT / "extension"

_STRING = r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_CALL = re.compile(
    rf"(?<!\w\.)(?<!function )\b(?:t|tn|tNodes)\(\s*(?:{_STRING}(?:\s*,\s*{_STRING})?(?=\s*[,)]))?"
)
_ATTRIBUTES = ("aria-label", "alt", "placeholder", "title")
_TERMINAL_ONLY = {"cli", "cli.py", "terminal.py", "kit", "testing", "measure", "models", "service"}
_ERRORS = ("CutlineError", "BadInput", "TooLarge", "NotFound", "Busy", "SourceError", "StorageError")
# The arguments, by position or name, whose constant sentences are translated without `say`.
_SHOWN: dict[str, tuple[int | str, ...]] = {
    **dict.fromkeys(_ERRORS, (0,)),
    "Failure": (1,),
    "Finding": ("text",),
    "Setting": (1, "help"),
    "Step": ("title", "text"),
    "refusal": (2,),
}


class Text(NamedTuple):
    english: str
    plural: str = ""
    context: str = ""


Translations = dict[Text, dict[str, str]]
"""Each text's forms by plural category. One with no plural has only `other`."""


def screen_texts() -> set[Text]:
    """What the extension's scripts and pages show."""
    texts = set()
    for path in EXTENSION.rglob("*.js"):
        if path.parent.name != "messages":
            texts.update(_calls(path))
    for path in (*EXTENSION.glob("*.html"), ROOT / "server/cutline/server/pair.html"):
        page = _Page()
        page.feed(re.sub(r"\{%.*?%\}", "<br>", path.read_text("utf-8")))
        texts.update(Text(text) for text in page.texts if re.search(r"[^\W\d]", text) and text != "Cutline")
    return texts


def _calls(path: Path) -> Iterator[Text]:
    for call in _CALL.finditer(path.read_text("utf-8")):
        if not call[1]:
            raise ValueError(f"{path}: translate one literal string, in {call.string[call.start() :][:60]!r}")
        yield Text(*map(ast.literal_eval, filter(None, call.groups())))


class _Page(HTMLParser):
    """Collects the texts that `ui/translate.js` looks up."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._kept = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._kept = ("translate", "no") in attrs
        self.texts += [value for name, value in attrs if name in _ATTRIBUTES and value and not self._kept]

    def handle_endtag(self, tag: str) -> None:
        self._kept = False

    def handle_data(self, data: str) -> None:
        if not self._kept:
            self.texts.append(" ".join(data.split()))


def server_texts() -> set[Text]:
    """What the server and the built-in plugins may say to a browser."""
    texts = set()
    for path in (*ROOT.glob("server/**/*.py"), *ROOT.glob("plugins/**/*.py")):
        if _TERMINAL_ONLY.isdisjoint(path.relative_to(ROOT).parts):
            texts.update(_sentences(ast.parse(path.read_text("utf-8"))))
    for path in ROOT.glob("plugins/*/exports/*.html"):
        texts.update(_calls(path))
    plugins = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["entry-points"][
        "cutline"
    ]
    for name, module in plugins.items():
        place = ROOT / "plugins" / module.replace(".", "/")
        source = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        description = (ast.get_docstring(ast.parse(source.read_text("utf-8"))) or "").partition("\n")[0]
        texts |= {Text(name, context="plugin"), Text(description)}
    return texts | {Text("reverse-search", context="plugin")}


def _sentences(module: ast.Module) -> Iterator[Text]:
    assigned = {
        ast.unparse(node.targets[0]): node.value for node in module.body if isinstance(node, ast.Assign)
    }

    def constants(node: ast.expr | None) -> list[str]:
        if isinstance(node, ast.IfExp):
            return constants(node.body) + constants(node.orelse)
        node = assigned.get(node.id) if isinstance(node, ast.Name) else node
        return (
            [node.value]
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value
            else []
        )

    for node in ast.walk(module):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "setup":
            yield from map(Text, constants(node.value))
        if not isinstance(node, ast.Call):
            continue
        name = ast.unparse(node.func)
        if name.rpartition(".")[2] == "say" and (
            forms := [text for argument in node.args for text in constants(argument)]
        ):
            yield from [Text(*forms)] if len(node.args) == 2 else map(Text, forms)
        arguments = {
            **dict(enumerate(node.args)),
            **{keyword.arg: keyword.value for keyword in node.keywords},
        }
        for key in ("detail", *_SHOWN.get(name, ())):
            yield from map(Text, constants(arguments.get(key)))


def screen_translations(language: str, texts: set[Text]) -> Translations:
    script = f"import('./messages/{language}.js').then((file) => console.log(JSON.stringify(file.default)))"
    printed = subprocess.run(["node", "-e", script], cwd=EXTENSION, capture_output=True, check=True).stdout
    by_plural = {text.plural: text for text in texts}
    return {
        by_plural.get(key, Text(key, key)) if isinstance(forms, dict) else Text(key): (
            forms if isinstance(forms, dict) else {"other": forms}
        )
        for key, forms in json.loads(printed).items()
    }


def server_translations(language: str) -> Translations:
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        catalogue = read_po(file, abort_invalid=True)
    found: Translations = {}
    for message in (message for message in catalogue if message.id and not message.fuzzy):
        if isinstance(message.id, str):
            found[Text(message.id, context=message.context or "")] = {"other": message.string}
        else:
            found[Text(*message.id)] = dict(zip(categories(language), message.string, strict=False))
    return found


def categories(language: str) -> list[str]:
    """The plural categories of counts below a million, in gettext's order."""
    used = set(map(Locale(language).plural_form, range(200)))
    return [name for name in ("zero", "one", "two", "few", "many", "other") if name in used]


def faults(texts: set[Text], translations: Translations, language: str) -> Iterator[str]:
    """Yield each text that is missing or stale, lacks a plural form, or has other placeholders."""
    yield from (f"missing: {text.english}" for text in sorted(texts - set(translations)))
    yield from (f"stale: {text.english}" for text in sorted(set(translations) - texts))
    for text in sorted(texts & set(translations)):
        wanted = _fixed_parts(text.plural or text.english)
        for category in categories(language) if text.plural else ["other"]:
            # Only "none", "one" and "two" can be said without the number, and in Russian 21 is "one".
            spare = (
                {"count"}
                if text.plural and language == "ar" and category in ("zero", "one", "two")
                else set()
            )
            if not (form := translations[text].get(category)):
                yield f"no form for {category}: {text.english}"
            elif _fixed_parts(form) - spare != wanted - spare:
                yield f"other placeholders or commands: {text.english}"


def _fixed_parts(text: str) -> set[str]:
    return {*PLACEHOLDER.findall(text), *re.findall(r"`[^`]+`", text)}


def all_faults() -> Iterator[str]:
    screens, server = screen_texts(), server_texts()
    for language in LANGUAGES:
        # English needs only what a reader calls each plugin.
        needed = {text for text in server if text.context or language != "en"}
        yield from (
            f"{language}.po {fault}" for fault in faults(needed, server_translations(language), language)
        )
        if language != "en":
            found = screen_translations(language, screens)
            yield from (f"{language}.js {fault}" for fault in faults(screens, found, language))


if __name__ == "__main__":
    listed = list(all_faults())
    print(*listed or ["Every text is translated."], sep="\n")
    sys.exit(bool(listed))
