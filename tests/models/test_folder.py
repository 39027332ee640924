import json
import shutil
import subprocess
import sys
import weakref
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from cutline import CutlineError
from cutline.models import Models, manifest, missing, packs, prepare, preparing
from cutline.models.defaults import DEFAULTS


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


def last_line(result):
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


async def test_a_missing_model_names_the_command_to_run(tmp_path):
    with pytest.raises(CutlineError, match="cutline models prepare"):
        await Models(tmp_path).embed_sentences(["a text"])


def test_another_model_without_the_export_extra_names_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(preparing, "find_spec", lambda name: None)

    with pytest.raises(CutlineError, match=r"my/own.*pip install .cutline\[export\].*cutline models install"):
        prepare(tmp_path, sources={"sentences": "my/own"})


async def test_unloaded_models_are_freed_and_load_again_on_use(tiny, photos):
    pictures = list(photos.values())
    before = await tiny.embed_candidates(pictures)
    assert list(tiny.providers()) == ["candidates"]
    session = weakref.ref(tiny._loaded["candidates"][0])

    tiny.unload()

    assert (session(), tiny.providers()) == (None, {})
    assert (await tiny.embed_candidates(pictures) == before).all()
    assert tiny.usage()["candidates"]["items"] == 2 * len(pictures)


async def test_a_corrupt_file_is_named_and_prepare_mends_it(folder, tiny, cli):
    graph = next(folder.glob("reader-*/int8.weights"))
    flip_a_byte(graph)
    (folder / "notes.txt").write_text("the user's own")

    with pytest.raises(CutlineError, match=r"int8\.weights is damaged.*cutline models prepare"):
        await tiny.names(["Paris"])
    assert "int8.weights is damaged" in last_line(cli("models", "pack", folder.parent / "pack.zip"))
    result = cli("models", "prepare")

    assert "reader: exporting" in result.stderr
    assert "pictures: exporting" not in result.stderr
    assert len(await tiny.names(["Paris"])) == 1
    assert (folder / "notes.txt").exists()


def test_a_file_that_is_cut_short_counts_as_missing(folder, cli):
    next(folder.glob("captions-*/tokenizer.json")).write_text("{")

    assert missing() == ["captions"]
    assert [row["job"] for row in json.loads(cli("models", "list", "--json").stdout) if not row["ready"]] == [
        "captions"
    ]


@pytest.mark.parametrize(
    "text", ["", "[]", '{"version": 1, "models": {"reader": {}}}', "[" * 100_000], ids=range(4)
)
def test_a_damaged_manifest_says_what_to_do(tmp_path, text):
    (tmp_path / "manifest.json").write_text(text)

    assert missing(tmp_path) == list(manifest.JOBS)
    with pytest.raises(CutlineError, match=r"manifest\.json is damaged.*cutline models prepare"):
        Models(tmp_path).image_model  # noqa: B018


def test_a_newer_format_is_refused_and_left_alone(folder, cli):
    (folder / "manifest.json").write_text('{"version": 2}')
    before = sorted(folder.rglob("*"))

    assert "newer Cutline" in last_line(cli("models", "prepare"))
    assert sorted(folder.rglob("*")) == before


async def test_a_folder_of_format_1_still_serves(tmp_path, monkeypatch):
    """Never regenerate this fixture: add the next version's."""
    monkeypatch.delenv("CUTLINE_PRECISION", raising=False)
    folder = shutil.copytree(Path(__file__).with_name("folder-1"), tmp_path / "models")
    expected = json.loads((folder / "expected.json").read_text())

    rows = await Models(folder).embed_sentences(list(expected))

    assert (rows * list(expected.values())).sum(axis=1).min() > 0.9999


@pytest.mark.parametrize("as_folder", [False, True])
async def test_a_pack_gives_the_same_results_on_another_machine(folder, tiny, tmp_path, cli, as_folder):
    source = folder if as_folder else cli("models", "pack", tmp_path / "my pack.zip").stdout.strip()

    result = cli("models", "install", source, env={"CUTLINE_MODELS": str(tmp_path / "other")})

    assert result.returncode == 0, result.stderr
    assert missing(tmp_path / "other") == []
    pairs = [("A flood in Spain.", "It rained.")]
    assert (await Models(tmp_path / "other").entailment(pairs) == await tiny.entailment(pairs)).all()


def test_a_pack_replaces_only_a_pack(folder, tmp_path, cli):
    with zipfile.ZipFile(photos := tmp_path / "photos.zip", "w") as archive:
        archive.writestr("manifest.json", "{}")
    before = photos.read_bytes()

    assert "is not a pack" in last_line(cli("models", "pack", photos))
    assert photos.read_bytes() == before


def test_a_pack_replaces_another_sound_model_only_when_told_to(folder, tmp_path, cli):
    packs.pack(folder, pack := tmp_path / "pack.zip")
    entries = manifest.read(folder)
    manifest.write(folder, entries | {"sentences": replace(entries["sentences"], source="my/own")})

    assert "would replace my/own" in last_line(cli("models", "install", pack))
    assert manifest.read(folder)["sentences"].source == "my/own"
    assert cli("models", "install", pack, "--replace").returncode == 0
    assert manifest.read(folder) == entries


def test_a_failed_install_beside_a_damaged_manifest_deletes_no_model(folder, tmp_path, cli):
    packs.pack(folder, pack := tmp_path / "pack.zip")
    other_weights(pack)
    (folder / "manifest.json").write_text("{")
    before = sorted(folder.rglob("*"))

    assert "checksum" in last_line(cli("models", "install", pack))
    assert sorted(folder.rglob("*")) == before


def test_a_pack_of_format_1_installs_and_names_the_model_that_it_lacks(tmp_path, cli):
    result = cli(
        "models", "install", Path(__file__).with_name("folder-1"), env={"CUTLINE_MODELS": str(tmp_path)}
    )

    assert "is installed, but has no usable model for" in last_line(result)
    assert "sentences" not in missing(tmp_path)


def test_a_reader_that_another_release_tuned_counts_as_missing(folder):
    entries = manifest.read(folder)
    manifest.write(folder, entries | {"reader": replace(entries["reader"], source=DEFAULTS["reader"].source)})

    assert missing() == ["reader"]


def cut_short(pack):
    pack.write_bytes(pack.read_bytes()[:-5000])


def rewrite(pack, change):
    with zipfile.ZipFile(pack) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(pack, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def other_weights(pack):
    rewrite(pack, lambda name, data: data[::-1] if name.startswith("reader") else data)


def path_out_of_the_folder(pack):
    rewrite(pack, lambda name, data: data.replace(b'"tokenizer.json": {', b'"../../out.json": {'))


@pytest.mark.parametrize(
    "spoil", [cut_short, flip_a_byte, other_weights, path_out_of_the_folder, Path.unlink]
)
def test_a_bad_pack_is_refused_and_changes_nothing(folder, tmp_path, cli, spoil):
    packs.pack(folder, pack := tmp_path / "pack.zip")
    spoil(pack)
    before = sorted(tmp_path.rglob("*"))

    assert "pack.zip" in last_line(cli("models", "install", pack))
    assert sorted(tmp_path.rglob("*")) == before
    assert missing() == []


@pytest.mark.parametrize("command", ["pack", "install"])
def test_a_disk_that_fills_up_loses_nothing(folder, tmp_path, cli, command):
    resource = pytest.importorskip("resource")
    packs.pack(folder, pack := tmp_path / "pack.zip")
    before = sorted(tmp_path.rglob("*")), manifest.checksum(pack)

    result = cli(
        "models", command, pack, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2)
    )

    assert "Cannot write" in last_line(result)
    assert (sorted(tmp_path.rglob("*")), manifest.checksum(pack)) == before
    assert missing() == []


def test_serving_imports_no_torch_and_turns_the_runtimes_telemetry_off(folder, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    script = """
import os, sys
from cutline.models import open_models, missing
models = open_models()
assert not missing() and models.image_model and "onnxruntime" not in sys.modules
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
models.warm_up()
assert len(models.providers()) == 4 and not {"torch", "transformers", "onnx"} & set(sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
