import json
import textwrap
import tomllib

import pytest

from cutline import BadInput, Checker
from cutline.kit.scaffold import write_package
from cutline.testing import broken_rules

SCORER = """
import asyncio, time
from cutline import *
{top}

class Part:
    name, sends = "odd", Sends.NOTHING

    async def score(self, claim, evidence):
{body}
        yield Finding(stance="neutral", text="Fine.")

@hookimpl
def cutline_settings():
    return [{settings}]

@hookimpl
def cutline_scorers():
    return [Part()]
"""
FINDING = "yield Finding(stance='neutral', text='So.', {})"
FAULTS = {
    "import": ({"top": "import no_such_library"}, "No module named 'no_such_library'"),
    "syntax": ({"top": "def ("}, "SyntaxError"),
    "exit": ({"top": "raise SystemExit(3)"}, "SystemExit"),
    "newer API": ({"top": "CUTLINE_API = 2"}, "needs plugin API 2, and this Cutline has 1"),
    "misspelt hook": ({"top": "@hookimpl\ndef cutline_scorer(): pass"}, "cutline_scorer"),
    "raises": ({"body": "raise KeyError('photos')"}, "KeyError: 'photos'"),
    "hangs": ({"top": "", "body": "await asyncio.sleep(600)"}, "did not finish"),
    "rubbish": ({"body": "yield {'stance': 'neutral'}"}, "dict in place of Finding"),
    "wrong value": ({"body": "yield Finding(stance='maybe', text='So.')"}, "Finding.stance"),
    "wrong score": ({"body": FINDING.format("score=80")}, "not between 0 and 1"),
}
FORGIVEN = {
    "private import": ({"top": "from cutline.values import Decision"}, "imports cutline.values.Decision"),
    "other plugin": ({"top": "import cutline_plugins"}, "imports cutline_plugins"),
    "open secret": ({"settings": "Setting('api_key', 'The key.')"}, 'type="secret"'),
    "reserved key": ({"settings": "Setting('timeout', 'Seconds.', 'number')"}, "every plugin has"),
    "wrong default": ({"settings": "Setting('most', 'How many.', 'integer', '3')"}, "not of its type"),
    "empty caption": ({"body": "claim.caption[0]"}, "takes an empty caption"),
    "no picture": ({"body": "claim.picture.data"}, "takes no picture"),
    "citation": ({"body": FINDING.format("evidence=('e9',)")}, "cites evidence that is not there"),
    "quotation": ({"body": FINDING.format("quote='Made up'")}, "not word for word"),
    "span": ({"body": FINDING.format("caption_span=(0, 999)")}, "outside the caption"),
    "blocks": ({"body": "time.sleep(0 if claim.caption else 1.1)"}, "blocked the event loop"),
}


def write(home, name="odd", top="", body="", settings=""):
    path = home / "plugins" / f"{name}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    text = SCORER.format(top=top, body=textwrap.indent(body, " " * 8), settings=settings)
    path.write_text(text.replace('"odd"', f'"{name}"'))
    return path


async def test_a_sound_plugin_breaks_no_rule(pipeline, tmp_path):
    write(tmp_path / "home", settings="Setting('api_key', 'The key.', 'secret')")
    assert await broken_rules(pipeline({"odd": {}})) == []


@pytest.mark.parametrize("fault", FAULTS | FORGIVEN)
async def test_each_broken_rule_is_named(pipeline, tmp_path, fault):
    code, message = (FAULTS | FORGIVEN)[fault]
    write(tmp_path / "home", **code)
    checker = pipeline({"odd": {"timeout": 0.1} if fault == "hangs" else {}})
    assert message in "\n".join(await broken_rules(checker))


async def test_a_plugin_that_ignores_cancellation_is_named(pipeline, tmp_path, monkeypatch):
    monkeypatch.setattr("cutline.kit.exercises._STOPPING_SECONDS", 0.01)
    write(
        tmp_path / "home", body="try: await asyncio.sleep(0)\nexcept BaseException: await asyncio.sleep(600)"
    )
    assert await broken_rules(pipeline({"odd": {}})) == [
        "odd stops when cancelled: It went on. Let CancelledError pass."
    ]


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_faulty_plugin_is_named_in_the_report_and_harms_no_other(pipeline, claim, tmp_path, fault):
    code, message = FAULTS[fault]
    write(tmp_path / "home", **code)
    write(tmp_path / "home", "sound")

    report = await pipeline({"odd": {"timeout": 0.1} if fault == "hangs" else {}, "sound": {}}).check(claim)

    runs = {run.name: run for run in report.plugins}
    assert runs["odd"].status == ("timed-out" if fault == "hangs" else "failed")
    assert message in runs["odd"].detail
    assert (report.state, [finding.plugin for finding in report.findings]) == ("done", ["sound"])


async def test_the_built_in_plugins_load_declare_sound_settings_and_import_only_the_public_api(tmp_path):
    async with Checker(home=tmp_path) as checker:
        off = {plugin["name"]: {"enabled": False} for plugin in checker.plugins()}
    async with Checker(home=tmp_path, settings=off) as checker:
        assert [rule for rule in await broken_rules(checker) if "switched off" not in rule] == []


def test_the_command_checks_a_file_anywhere_and_exits_with_1_for_a_broken_rule(cli, tmp_path):
    path = write(tmp_path / "elsewhere", top="print('hello')", body="claim.caption[0]")
    result = cli("plugins", "check", path, "--json")
    failed = [outcome["rule"] for outcome in json.loads(result.stdout) if outcome["status"] == "failed"]
    assert (result.returncode, failed) == (1, ["takes an empty caption and no evidence"])


def test_checking_a_new_package_before_it_is_installed_says_how_to_install_it(cli, tmp_path):
    assert cli("plugins", "new", "my-desk", "--kind", "scorer", cwd=tmp_path).returncode == 0
    result = cli("plugins", "check", cwd=tmp_path / "my-desk")
    assert result.returncode == 2
    assert "my-desk is not installed. Run: python -m pip install -e" in result.stderr


@pytest.mark.parametrize("name", ["photo-desk", "photo_desk", "PhotoDesk2", "class", "json"])
def test_a_new_plugin_has_the_name_given_and_needs_nothing_from_an_index(name, tmp_path):
    folder = write_package(name, "retriever", tmp_path)
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    ((declared, module),) = project["entry-points"]["cutline"].items()
    assert (folder.name, declared, project["dependencies"]) == (name, name, [])
    code = {}
    exec((folder / "src" / module / "__init__.py").read_text(), code)
    assert code["cutline_retrievers"](None)[0].name == name


@pytest.mark.parametrize(
    "name", ["", "../up", "two words", "9lives", "a-", "archive", "Google_Vision", "plugins"]
)
def test_a_name_that_cannot_work_is_refused_and_nothing_is_written(name, tmp_path):
    with pytest.raises(BadInput):
        write_package(name, "scorer", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_an_existing_package_is_never_overwritten(tmp_path):
    (write_package("desk", "scorer", tmp_path) / "README.md").write_text("Mine.")
    with pytest.raises(BadInput, match="already exists"):
        write_package("desk", "scorer", tmp_path)
    assert (tmp_path / "desk/README.md").read_text() == "Mine."
