"""The shipped recipes against what the exporter makes today."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from cutline import CutlineError
from cutline.models import agreement, manifest, missing, recipes
from cutline.models.defaults import CANDIDATE_SIDE, DEFAULTS, parts
from cutline.models.encoders import open_encoder
from cutline.models.recipes.download import WEIGHTS
from cutline.models.recipes.filling import fill
from cutline.models.samples import checked

EXPORT = """
import sys
from pathlib import Path
from cutline.models.defaults import DEFAULTS
from cutline_export import exporting, hub, recipes

job, folder, *precisions = sys.argv[1:]
source = DEFAULTS[job].source
for part, made in exporting.export(job, source, precisions, Path(folder), lambda *_: None).items():
    recipe = recipes.derive(part, made, Path(folder, part), hub.fetch(source)[0])
    recipes.write(recipe, Path(folder, f"{part}.zip"))
"""
slow = pytest.mark.skipif(not os.environ.get("CI"), reason="exports a large model: set CI=true")


def downloads(job, recipe):
    pin, names = DEFAULTS[job], [WEIGHTS, *(each["download"] for each in recipe.vocabularies.values())]
    return {name: Path(hf_hub_download(pin.source, name, revision=pin.revision)) for name in names}


def test_each_recipe_is_for_the_pinned_model():
    for job, pin in DEFAULTS.items():
        for entry in (recipes.read(part).entry for part in parts(job)):
            assert (entry.source, entry.revision) == (pin.source, pin.revision)
            assert entry.preprocessing.get("tuning", "") == pin.tuning
            assert set(entry.precisions) == set(manifest.PRECISIONS)
    assert recipes.read("candidates").entry.preprocessing["size"] == [CANDIDATE_SIDE] * 2


@pytest.mark.parametrize(
    "job", ["candidates", *(pytest.param(job, marks=slow) for job in ("pictures", "sentences", "reader"))]
)
def test_a_recipe_makes_what_a_fresh_export_makes(job, tmp_path):
    """If this fails, run `python -m cutline_export.recipes JOB`."""
    precisions = manifest.PRECISIONS if job == "candidates" else ("int8", "fp32")
    subprocess.run([sys.executable, "-c", EXPORT, job, tmp_path, *precisions], check=True)

    for part in parts(job):
        shipped, fresh = recipes.read(part), recipes.read(part, tmp_path)
        exported, filled = tmp_path / part, tmp_path / f"filled-{part}"
        # With the fresh calibration, whose last digits depend on the processor, the weights must be the same.
        assert shipped.arrays.keys() == fresh.arrays.keys()
        for name, array in fresh.arrays.items():
            np.testing.assert_allclose(shipped.arrays[name], array, rtol=1e-3, atol=1e-6, err_msg=name)
        recalibrated = replace(shipped, arrays=fresh.arrays)
        entry = fill(part, recalibrated, downloads(job, shipped), precisions, filled)

        assert entry.precisions == list(precisions)
        assert agreement.between(fresh.expected, shipped.expected)["least_cosine"] > 0.99999
        assert entry.tables == fresh.entry.tables
        for name, value in fresh.entry.preprocessing.items():
            if name == "scales":
                value = {curve: pytest.approx(numbers, rel=1e-3) for curve, numbers in value.items()}
            assert entry.preprocessing[name] == value
        assert sorted(os.listdir(filled)) == sorted(os.listdir(exported))
        for name in os.listdir(exported):
            if name.endswith(".weights"):
                assert_same_weights(filled / name, exported / name, fresh.weights[Path(name).stem])
            elif name.endswith(".onnx"):
                assert operators(filled / name) == operators(exported / name)
            else:
                assert (filled / name).read_bytes() == (exported / name).read_bytes(), name
        encoder = open_encoder(part, filled, entry.preprocessing)
        ours, theirs = (
            agreement.outputs(encoder, agreement.CpuGraph(each / "int8.onnx"), checked.inputs(part)[:4])
            for each in (filled, exported)
        )
        assert agreement.between(theirs, ours)["least_cosine"] > 0.998
        for path in tmp_path.glob(f"*{part}/*.weights"):
            path.unlink()


def operators(path):
    """The graph without the names of its values, which differ from one release of torch to the next."""
    import onnx

    return [(node.op_type, len(node.input)) for node in onnx.load(path, load_external_data=False).graph.node]


def assert_same_weights(ours, theirs, layout):
    """Byte for byte, except the reader's position tables, whose rounding depends on the processor."""
    ours, theirs = (np.memmap(path, np.uint8, "r") for path in (ours, theirs))
    assert len(ours) == len(theirs)
    for (start, formula), (end, _) in zip(layout, [*layout[1:], (len(ours), None)], strict=True):
        if "distances" in str(formula):
            np.testing.assert_allclose(
                *(each[start:end].view(np.float32) for each in (ours, theirs)), atol=1e-4
            )
        else:
            assert np.array_equal(ours[start:end], theirs[start:end]), formula


def test_a_filled_model_that_disagrees_with_pytorch_is_refused(tmp_path):
    recipe = recipes.read("candidates")
    wrong = replace(recipe, expected=recipe.expected[::-1])

    with pytest.raises(CutlineError, match="does not agree with PyTorch"):
        fill("candidates", wrong, downloads("candidates", recipe), ["int8"], tmp_path / "model")


def test_a_graph_that_falls_short_on_this_processor_is_replaced_by_fp32(tmp_path, monkeypatch):
    monkeypatch.setitem(agreement.LEAST_COSINE, "int8", 0.99999)
    recipe = recipes.read("candidates")

    entry = fill("candidates", recipe, downloads("candidates", recipe), ["int8"], tmp_path / "model")

    assert entry.graph_for("int8") == "fp32"
    assert sorted(os.listdir(tmp_path / "model")) == ["fp32.onnx", "fp32.weights"]


@slow
def test_a_folder_of_the_first_release_gets_its_reader_offline_and_keeps_its_other_models(
    models, tmp_path, cli
):
    """That release had models for names and entailment, and left their downloads in the hub's cache."""
    downloads("reader", recipes.read("reader"))
    folder = shutil.copytree(models.folder, tmp_path / "models", ignore=shutil.ignore_patterns("reader-*"))
    document = json.loads((folder / manifest.MANIFEST).read_bytes())
    kept = {job: document["models"][job] for job in ("pictures", "captions", "sentences")}
    gone = {job: kept["sentences"] | {"folder": f"{job}-{'0' * 16}"} for job in ("names", "entailment")}
    for entry in gone.values():
        (folder / entry["folder"]).mkdir()
    (folder / manifest.MANIFEST).write_text(json.dumps({"version": 1, "models": kept | gone}))
    env = {"CUTLINE_MODELS": str(folder)}

    result = cli(
        "verify", Path(checked.__file__).with_name("cat.jpg"), "--caption", "A cat.", "--offline", env=env
    )

    assert result.returncode == 0, result.stderr
    assert missing(folder) == []
    assert json.loads((folder / manifest.MANIFEST).read_bytes())["models"].items() >= kept.items()
    assert [*folder.glob("names-*"), *folder.glob("entailment-*")] == []
    shutil.rmtree(folder)
