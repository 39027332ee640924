import csv
import json
import re
import subprocess
import sys

import pytest

from client import PICTURE
from parts import install_desk


@pytest.fixture
def photo(tmp_path):
    (tmp_path / "photo é.jpg").write_bytes(PICTURE)
    return tmp_path / "photo é.jpg"


@pytest.fixture
def desk(tmp_path, models):
    return install_desk(tmp_path / "home")


@pytest.mark.skipif(sys.platform == "darwin", reason="numpy uses Accelerate there")
def test_a_command_leaves_numpy_one_thread(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    monkeypatch.setenv("CUTLINE_HOME", str(tmp_path))
    program = """if True:
        import contextlib, threadpoolctl, cutline.cli
        with contextlib.suppress(SystemExit):
            cutline.cli.main()
        import numpy
        print([pool["num_threads"] for pool in threadpoolctl.threadpool_info()], flush=True)"""

    printed = subprocess.check_output([sys.executable, "-c", program, "history"], text=True)

    assert printed.splitlines()[-1] == "[1]"


def test_help_lists_every_command_and_loads_no_model_runtime():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cutline", "--help"], capture_output=True, text=True
    )

    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"onnxruntime", "torch", "cv2", "tokenizers", "openai", "pydantic", "aiohttp"}
    assert "could not be loaded" not in result.stdout
    for command in (
        "serve",
        "verify",
        "archive",
        "page",
        "eval",
        "models",
        "plugins",
        "extension",
        "token",
        "bench",
    ):
        assert f"\n  {command} " in result.stdout


def test_the_built_in_plugins_load_and_none_that_sends_is_on(cli):
    plugins = {plugin["name"]: plugin for plugin in json.loads(cli("plugins", "--json").stdout)}

    kinds = {plugin["kind"] for plugin in plugins.values()}
    assert kinds == {"retriever", "scorer", "reasoner", "exporter", "notifier"}
    on = {name for name, plugin in plugins.items() if plugin["enabled"]}
    # `address` fetches only what the user hands in.
    assert on == {"archive", "factchecks", "metadata", "demo", "address", "clip", "claims", "ccn", "exports"}
    assert {plugins[name]["sends"] for name in on - {"address"}} == {"nothing"}


def test_json_stays_clean_and_the_command_ends_whatever_a_plugin_does(cli, photo, desk, tmp_path):
    (tmp_path / "home" / "plugins" / "noisy.py").write_text(
        "import asyncio, threading\nfrom cutline import hookimpl\nprint('hello')\n"
        "class Stuck:\n    name, sends, timeout = 'noisy', 'nothing', 0.3\n"
        "    async def retrieve(self, query):\n"
        "        yield await asyncio.to_thread(threading.Event().wait)\n"
        "@hookimpl\ndef cutline_retrievers(): return [Stuck()]\n"
    )

    result = cli("verify", photo, "--caption", "Floods", "--json", env={"CUTLINE_PLUGINS": "desk,noisy"})

    report = json.loads(result.stdout)
    assert (result.returncode, report["verdict"]) == (0, "misleading")
    assert ("noisy", "timed-out") in [(plugin["name"], plugin["status"]) for plugin in report["plugins"]]


def test_the_readable_report_gives_verdict_quotation_date_and_link(cli, photo, desk):
    output = cli("verify", photo, "--caption", "Floods \x1b[2J", env=desk).stdout

    assert output.startswith("MISLEADING (miscaptioned)\n")
    for expected in ('"Chennai"', "published 2015-12-02", "https://desk.example/1"):
        assert expected in output
    assert "\x1b" not in output


def test_the_readable_report_says_why_a_source_was_skipped(cli, photo, models):
    output = cli("verify", photo, "--caption", "Floods", env={"CUTLINE_PLUGINS": "commons"}).stdout

    assert re.search(r"(?m)^Skipped: commons\. .*cutline plugins allow commons$", output)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["verify", "missing.jpg", "--caption", "x"], "missing.jpg"),
        (["verify", ".", "--caption", "x"], "Cannot read"),
        (["verify", __file__, "--caption", "x"], "picture"),
        (["verify", "PHOTO", "--caption", "x", "--posted", "04/05/2024"], "04/05/2024"),
        (["verify", "PHOTO", "--captoin", "x"], "--captoin"),
        (["verify"], "IMAGE"),
        (["serve", "--port", "http"], "--port"),
        (["token", "revoke", "nobody"], "nobody"),
        (["plugins", "allow", "nothing-here"], "nothing-here"),
        (["plugins", "set", "clip", "timeout", "soon"], "clip.timeout"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(cli, photo, arguments, cause):
    result = cli(*(photo if argument == "PHOTO" else argument for argument in arguments))

    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_offline_without_models_names_the_command(cli, photo, tmp_path):
    result = cli(
        "verify", photo, "--caption", "x", "--offline", env={"CUTLINE_MODELS": str(tmp_path / "none")}
    )

    assert result.returncode == 2
    assert "cutline models prepare" in result.stderr


def test_a_batch_goes_on_past_bad_lines_and_opens_safely_in_a_spreadsheet(cli, photo, desk, tmp_path):
    lines = [
        "Image;Caption;Posted",
        f"{photo.name};=SUM(1,2) café;2 May 2024",
        "gone.jpg;@lost;",
        f"{photo.name};ok;1/2/24",
    ]
    (tmp_path / "list.csv").write_bytes("\r\n".join(lines).encode("cp1252"))

    result = cli("verify", "--batch", tmp_path / "list.csv", "-o", tmp_path / "out.csv", env=desk)

    assert result.returncode == 0
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        good, gone, ambiguous = csv.DictReader(file)
    assert (good["Caption"], good["verdict"], good["quote"]) == ("'=SUM(1,2) café", "misleading", "Chennai")
    assert (good["evidence_url"], good["evidence_published"]) == ("https://desk.example/1", "2015-12-02")
    assert (gone["line"], gone["Caption"], gone["verdict"]) == ("3", "'@lost", "")
    assert "gone.jpg" in gone["error"]
    assert "1/2/24" in ambiguous["error"]


def test_no_name_or_caption_stops_a_batch(cli, photo, desk, tmp_path):
    rows = [("x" * 300, "long name"), ("a\0b", "null"), (photo.name, "half an emoji \ud83d")]
    lines = [json.dumps({"image": image, "caption": caption}) for image, caption in rows]
    (tmp_path / "list.jsonl").write_text("\n".join(lines))

    result = cli("verify", "--batch", tmp_path / "list.jsonl", "-o", tmp_path / "out.csv", env=desk)

    assert result.returncode == 0
    assert "Checked 1 of 3 lines." in result.stderr


def test_a_batch_does_not_overwrite_its_own_list(cli, photo, tmp_path):
    line = json.dumps({"image": photo.name, "caption": "x"})
    (tmp_path / "list.jsonl").write_text(line)

    assert cli("verify", "--batch", tmp_path / "list.jsonl", "-o", tmp_path / "list.jsonl").returncode == 2
    assert (tmp_path / "list.jsonl").read_text() == line


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ("", [], "no lines"),
        ("gone.jpg,x", [], "No line"),
        ("photo é.jpg,x", ["--posted", "soon"], "Cannot read 'soon'"),
        ("photo é.jpg,x", ["-o", "nowhere/out.csv"], "folder does not exist"),
    ],
)
def test_a_batch_that_can_check_nothing_is_bad_input(cli, desk, photo, tmp_path, rows, options, cause):
    (tmp_path / "list.csv").write_text(f"image,caption\n{rows}", encoding="utf-8")

    result = cli("verify", "--batch", "list.csv", *options, env=desk, cwd=tmp_path)

    assert (result.returncode, cause in result.stderr.splitlines()[-1]) == (2, True)


@pytest.mark.parametrize("change", ["claims.enable=no", "lemma.nope=1", "ccn.enabled=maybe", "nope.a=1"])
def test_a_mistyped_setting_is_refused_before_anything_is_written(cli, models, tmp_path, change):
    (tmp_path / "cases.jsonl").write_text('{"caption": "x", "evidence": []}')
    (tmp_path / "kept.jsonl").write_text("keep")

    result = cli("eval", "cases.jsonl", "--predictions", "kept.jsonl", "--set", change, cwd=tmp_path)

    assert (result.returncode, (tmp_path / "kept.jsonl").read_text()) == (2, "keep")
    assert cli("plugins", "set", *re.split("[.=]", change)).returncode == 2
