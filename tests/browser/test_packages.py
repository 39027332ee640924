"""`cutline extension`."""

import json
import os
import subprocess
import zipfile
from pathlib import Path

from browser.harness import TRUE, figure, finished, node_file, program
from cutline import __version__
from cutline.home.paths import extension_folder
from support import ROOT


def unpack(cli, tmp_path, browser):
    assert cli("extension", "--zip", tmp_path / "new folder").returncode == 0
    (package,) = (tmp_path / "new folder").glob(f"*{browser}*")
    with zipfile.ZipFile(package) as archive:
        archive.extractall(tmp_path / browser)
    return tmp_path / browser


def test_the_command_prints_only_the_folder_to_load(cli):
    manifest = json.loads((Path(cli("extension").stdout.strip()) / "manifest.json").read_bytes())
    assert manifest["version"] == __version__


def test_a_file_in_place_of_the_folder_is_refused_in_one_line(cli, tmp_path):
    (tmp_path / "file").write_text("kept")
    result = cli("extension", "--zip", tmp_path / "file")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert (tmp_path / "file").read_text() == "kept"


def test_the_firefox_package_takes_an_id_of_the_signers_own(cli, tmp_path):
    made = cli("extension", "--zip", tmp_path, "--firefox-id", "cutline@example.org")
    with zipfile.ZipFile(made.stdout.splitlines()[1]) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        assert len(archive.namelist()) == len(set(archive.namelist()))
        assert "_locales/en/messages.json" in archive.namelist()

    assert manifest["browser_specific_settings"]["gecko"]["id"] == "cutline@example.org"
    assert cli("extension", "--zip", tmp_path, "--firefox-id", "my cutline").returncode == 2


def test_the_chromium_package_runs_a_check(cli, tmp_path, launch, server):
    chromium = launch(extension=unpack(cli, tmp_path, "chromium"))
    chromium.pair(server)
    assert finished(chromium.verify(chromium.visit(figure(TRUE))), server)["verdict"] == "supported"


def test_the_firefox_package_passes_the_stores_linter(cli, tmp_path):
    command = [
        program("node"),
        node_file("web-ext/bin/web-ext.js"),
        "lint",
        "--output",
        "json",
        "--source-dir",
    ]
    result = subprocess.run(
        [*command, unpack(cli, tmp_path, "firefox")],
        capture_output=True,
        env={**os.environ, "NO_UPDATE_NOTIFIER": "1"},
        check=True,
    )
    assert json.loads(result.stdout)["errors"] == []


def test_the_manual_gives_a_reason_for_each_permission():
    manifest = json.loads((extension_folder() / "manifest.json").read_bytes())
    manual = (ROOT / "docs" / "privacy.md").read_text(encoding="utf-8")
    asked = [name for key, names in manifest.items() if key.endswith("permissions") for name in names]
    assert asked
    assert [name for name in asked if f" `{name}`" not in manual.partition("| permission |")[2]] == []
