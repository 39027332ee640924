"""The message files against the source. `python tools/translations.py` lists the same faults."""

import json
import shutil
from datetime import date

import pytest

from cutline.home.paths import extension_folder
from cutline.messages import say
from cutline.messages.translating import LANGUAGES, translator
from tools import translations
from tools.translations import Text, faults

RESULTS = Text("{count} result", "{count} results")


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js reads the screens' message files")
def test_every_text_is_translated_with_its_placeholders_and_none_is_stale():
    assert list(translations.all_faults()) == []


def test_texts_are_found_wherever_they_are_written():
    screens, server = translations.screen_texts(), translations.server_texts()

    assert {Text("Site access"), Text("Approve"), Text("Verify image"), Text("Misleading")} <= screens
    assert Text("{count} result read", "{count} results read") in screens
    assert {
        Text("The picture file is empty."),
        Text("a page on {site}"),
        Text("ddgs", "", "plugin"),
    } <= server


@pytest.mark.parametrize(
    ("text", "translated", "fault"),
    [
        (Text("Saved."), {}, "missing"),
        (None, {Text("Saved."): {"other": "Сохранено."}}, "stale"),
        (Text("Use {name}"), {Text("Use {name}"): {"other": "Выбрать {имя}"}}, "other placeholders"),
        (
            Text("Run `cutline`"),
            {Text("Run `cutline`"): {"other": "Запустите `катлайн`"}},
            "other placeholders",
        ),
        (RESULTS, {RESULTS: {"one": "{count} ответ", "few": "{count} ответа"}}, "no form for many"),
        (RESULTS, {RESULTS: {"one": "ответ", "few": "{count} ответа", "many": "{count} ответов"}}, "other"),
    ],
)
def test_each_kind_of_fault_is_noticed(text, translated, fault):
    (found,) = faults({text} - {None}, translated, "ru")

    assert found.startswith(fault)


def test_the_manifest_is_in_every_language():
    folder = extension_folder() / "_locales"
    files = {path.parent.name: json.loads(path.read_bytes()) for path in folder.glob("*/messages.json")}

    assert {name[:2] for name in files} == set(LANGUAGES)
    assert all(messages.keys() == files["en"].keys() for messages in files.values())
    assert all(len(messages["description"]["message"]) <= 132 for messages in files.values())


@pytest.mark.parametrize(
    ("language", "count", "words"),
    [
        ("ru", 21, "21 результат"),
        ("ru", 3, "3 результата"),
        ("ru", 11, "11 результатов"),
        ("ar", 2, "نتيجتين"),
        ("ar", 7, "7 نتائج"),
        ("ar", 11, "11 نتيجة"),
        ("es", 1, "1 resultado"),
        ("pt", 12000, "12.000 resultados"),
    ],
)
def test_a_count_takes_its_languages_form(language, count, words):
    message = say("{count} result could not be read", "{count} results could not be read", count=count)

    assert translator(language).translate(message).endswith(words)


def test_a_date_takes_its_languages_form():
    message = say("taken {day}", day=date(2015, 2, 11))

    assert message == "taken 2015-02-11"
    assert translator("en").translate(message) == "taken 11 February 2015"
    assert translator("es").translate(message) == "tomada el 11 de febrero de 2015"
    assert "11 февраля 2015" in translator("ru").translate(message)
