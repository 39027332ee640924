import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from cutline import Picture
from cutline.models import Models, manifest, missing
from cutline.models.defaults import DEFAULTS
from cutline.models.recipes import TUNING
from support import wait_for


def test_every_default_model_agreed_with_pytorch_before_it_was_installed(models):
    entries = manifest.read(models.folder)

    assert list(entries) == list(manifest.ALL_JOBS)
    for entry in entries.values():
        assert entry.agreement["int8"]["least_cosine"] >= 0.99
        assert "int8" in entry.precisions
    assert {job: entries[job].revision for job in DEFAULTS} == {
        job: pin.revision for job, pin in DEFAULTS.items()
    }
    assert entries["reader"].preprocessing["tuning"] == DEFAULTS["reader"].tuning == manifest.checksum(TUNING)


def test_of_two_processes_at_once_one_exports_and_the_other_waits(twice_prepared):
    folder, outputs = twice_prepared

    assert sorted("reader: exporting" in output for output in outputs) == [False, True]
    assert missing(folder) == []
    assert not list(folder.glob(".staging*"))


def test_preparing_again_changes_nothing_and_keeps_the_chosen_models(folder, cli):
    before = (folder / "manifest.json").read_bytes()

    result = cli("models", "prepare")

    assert (result.returncode, result.stderr) == (0, "")
    assert (folder / "manifest.json").read_bytes() == before


async def test_vit_b_32_gives_what_open_clip_gives(folder, tmp_path, photos, cli, monkeypatch):
    paths = []
    for name, size in [("rocket", (1500, 700)), ("cat", (301, 640)), ("astronaut", (100, 90))]:
        paths.append(str(tmp_path / f"{name}.jpg"))
        photos[name].image().resize(size, Image.Resampling.LANCZOS).save(paths[-1])
    captions = ["", "It’s 2024 &amp;amp; ＷＩＤＥ cafÃ©!", "Пожар в Москве 🔥", "a very long caption " * 40]
    script = Path(__file__).with_name("seeded.py")
    subprocess.run([sys.executable, script, tmp_path, json.dumps([paths, captions])], check=True)
    seen, read = json.loads((tmp_path / "expected.json").read_text())
    # With no model there before, only the graphs that are asked for are made.
    manifest.write(
        folder, {j: e for j, e in manifest.read(folder).items() if j not in ("pictures", "captions")}
    )

    source = f"open_clip:ViT-B-32/{tmp_path / 'weights.safetensors'}"
    result = cli("models", "prepare", "--pictures", source, "--precision", "fp32")

    assert result.returncode == 0, result.stderr
    for precision, least in [("fp32", 0.999), ("int8", 0.99)]:
        monkeypatch.setenv("CUTLINE_PRECISION", precision)
        models = Models(folder)
        assert (await models.embed_pictures([*map(Picture.open, paths)]) * seen).sum(axis=1).min() >= least
        assert (await models.embed_captions(captions) * read).sum(axis=1).min() >= least
        assert 0 <= models.fit(0.0) < models.fit(0.001) <= 1
        models.close()
    shutil.rmtree(tmp_path)


def test_a_killed_export_installs_nothing_half_written_and_the_next_goes_on(tmp_path, prepare_tiny):
    folder = tmp_path / "models"
    with prepare_tiny(folder) as first:
        wait_for(lambda: list(folder.glob(".staging*/pictures/*.onnx")) or first.poll() is not None, 600)
        exporters = psutil.Process(first.pid).children()
        first.kill()

    def ended():
        with suppress(psutil.NoSuchProcess):
            return all(each.status() == psutil.STATUS_ZOMBIE for each in exporters)
        return True

    wait_for(ended)
    assert exporters
    assert "reader" in missing(folder)
    for entry in manifest.read(folder).values():
        entry.check(folder, deep=True)

    with prepare_tiny(folder) as second:
        output = second.communicate()[0]
    assert second.returncode == 0, output
    assert missing(folder) == []
    assert not list(folder.glob(".staging*"))


def test_an_export_that_disagrees_with_pytorch_is_refused(folder, tiny_sources, tmp_path, cli):
    # The library puts this prompt before each text, and the exported tokenizer does not.
    source = shutil.copytree(tiny_sources / "sentences", tmp_path / "prompted")
    modules = [{"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"}]
    modules += [{"idx": 1, "name": "1", "path": "pool", "type": "sentence_transformers.models.Pooling"}]
    (source / "modules.json").write_text(json.dumps(modules))
    (source / "pool").mkdir()
    (source / "pool/config.json").write_text('{"word_embedding_dimension": 64}')
    settings = {"prompts": {"query": "Represent this: "}, "default_prompt_name": "query"}
    (source / "config_sentence_transformers.json").write_text(json.dumps(settings))
    before = (folder / "manifest.json").read_bytes()

    result = cli("models", "prepare", "--sentences", source)

    assert result.returncode == 2
    assert "does not agree with PyTorch" in result.stderr.splitlines()[-1]
    assert (folder / "manifest.json").read_bytes() == before
    assert not list(folder.glob(".staging*"))


@pytest.mark.parametrize("seed", range(5))
def test_int8_weights_cannot_overflow_a_processor_without_vnni(seed):
    from cutline.models.recipes.formulas import to_int8

    weight = np.random.default_rng(seed).normal(0.5, 1, (64, 200)).astype(np.float32)

    integers, scales = to_int8(weight)

    assert np.abs(integers[0::2].astype(int) + integers[1::2]).max() * 255 < 2**15
    assert (np.abs(integers * scales - weight) <= scales * 0.501).all()
