"""The path that a GPU takes, run on the CPU."""

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import BadInput, CutlineError
from cutline.models import Models, agreement, devices, manifest, prepare, session
from cutline.models.devices import COREML, CPU, CUDA, DIRECTML, Accelerator, Card
from cutline.models.encoders import batches
from cutline.models.samples import checked as samples

STAND_IN = Accelerator(CPU, "Mend the stand-in.")
"""Gets the fp16 graphs, bound inputs and bucketed shapes."""
RTX = Card((8, 6), 13_000, libraries=True)


@pytest.fixture
def offer(monkeypatch):
    session._warn_once.cache_clear()
    return lambda *accelerators: monkeypatch.setattr(devices, "accelerators", lambda: list(accelerators))


async def outputs(models):
    return [
        await models.embed_pictures(samples.inputs("pictures")[:5]),
        await models.embed_captions(samples.inputs("captions")),
        await models.embed_sentences(samples.inputs("sentences")),
        await models.entailment(samples.PAIRS),
    ]


@pytest.mark.parametrize(
    ("installed", "nvidia", "tried"),
    [
        (["TensorrtExecutionProvider", CUDA, CPU], True, [CUDA]),
        ([CUDA, CPU], False, []),
        ([CPU], True, []),
        ([DIRECTML, CUDA, CPU], True, [CUDA, DIRECTML]),
        ([DIRECTML, CPU], False, [DIRECTML]),
        ([COREML, "AzureExecutionProvider", CPU], False, []),
    ],
)
def test_the_best_provider_that_the_machine_has_is_tried_first(installed, nvidia, tried):
    offered = devices.offered(installed, RTX if nvidia else None)

    assert [(each.provider, each.obstacle) for each in offered] == [(provider, "") for provider in tried]


def test_coreml_is_tried_only_when_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [COREML, CPU])
    monkeypatch.setenv("CUTLINE_DEVICE", "coreml")

    assert [each.provider for each in devices.accelerators()] == [COREML]


@pytest.mark.parametrize(
    ("card", "said", "unsaid"),
    [
        (Card((6, 1), 12_040, libraries=False), "compute capability 6.1", ["Update", "pip install"]),
        (Card((7, 0), 13_000, libraries=True), "No driver changes that", ["Update", "pip install"]),
        (Card((7, 5), 12_080, libraries=True), "Update it to 580", ["capability"]),
        (Card((7, 5), 13_000, libraries=False), "cutline[cuda]", ["Update", "capability"]),
    ],
)
async def test_a_card_that_cannot_work_is_not_tried_and_gets_the_advice_that_fits(
    folder, tiny, offer, card, said, unsaid
):
    offer(*devices.offered([CUDA, CPU], card))
    entries = manifest.read(folder)
    entries["sentences"].precisions[:] = ["int8"]
    manifest.write(folder, entries)

    await tiny.embed_sentences(["A flood."])

    [problem] = tiny.problems()
    assert said in problem
    assert not [words for words in unsaid if words in problem]
    assert prepare(folder, thorough=True) == []  # The fp16 graphs would triple the folder for nothing.


@pytest.mark.parametrize("least_rows", [1, 3], ids=["always", "only in batches"])
async def test_a_provider_that_gives_wrong_finite_numbers_never_answers(
    folder, tiny, offer, monkeypatch, least_rows
):
    offer()
    expected, copy = await outputs(Models(folder)), onnxruntime.IOBinding.copy_outputs_to_cpu

    def wrong(binding):
        [rows] = copy(binding)
        return [np.roll(rows, 1, axis=-1) if len(rows) >= least_rows else rows]

    monkeypatch.setattr(onnxruntime.IOBinding, "copy_outputs_to_cpu", wrong)
    offer(STAND_IN)

    for _ in ("loaded", "loaded again"):
        tiny.unload()
        for rows, wanted in zip(await outputs(tiny), expected, strict=True):
            np.testing.assert_array_equal(rows, wanted)
        assert set(tiny.providers().values()) == {f"{CPU} (int8)"}
        assert all("gives other results than the CPU" in problem for problem in tiny.problems())


async def test_a_provider_is_compared_once_however_often_the_model_is_unloaded(tiny, offer, monkeypatch):
    offer(STAND_IN)
    await tiny.embed_sentences(["A flood."])
    tiny.unload()
    monkeypatch.delattr(agreement, "with_cpu")

    await tiny.embed_sentences(["A flood."])

    assert tiny.providers() == {"sentences": f"{CPU} (fp16)"}


async def test_the_fp16_graphs_agree_with_fp32_in_bucketed_shapes(folder, tiny, offer, monkeypatch):
    offer()
    with monkeypatch.context() as patch:
        patch.setenv("CUTLINE_PRECISION", "fp32")
        expected = await outputs(Models(folder))
    shapes, bind = set(), onnxruntime.IOBinding.bind_cpu_input

    def watch(binding, name, array):
        shapes.add((name, *array.shape[:2]))
        bind(binding, name, array)

    monkeypatch.setattr(onnxruntime.IOBinding, "bind_cpu_input", watch)
    offer(STAND_IN)

    tiny.warm_up()

    for rows, wanted in zip(await outputs(tiny), expected, strict=True):
        np.testing.assert_allclose(rows, wanted, atol=0.01)
    assert set(tiny.providers().values()) == {f"{CPU} (fp16)"}
    assert ("pixels", 6, 3) in shapes
    assert all(size == session.bucket(size) for name, *sizes in shapes if name == "mask" for size in sizes)


@pytest.mark.skipif(devices.nvidia_card() is not None, reason="CUDA may really load here")
async def test_cuda_that_does_not_load_falls_back_and_says_how_to_mend_it(tiny, offer, caplog, capfd):
    offer(devices.ACCELERATORS[0])

    tiny.warm_up()

    assert set(tiny.providers().values()) == {f"{CPU} (int8)"}
    [problem] = tiny.problems()
    assert "falls back to the CPU" in problem
    assert "cutline[cuda]" in problem
    assert [record.message for record in caplog.records] == [problem]
    assert capfd.readouterr().out == ""


async def test_running_out_of_gpu_memory_loses_no_work(folder, tiny, offer, monkeypatch):
    def full(*_):
        raise RuntimeError("BFCArena::AllocateRawInternal Available memory of 0 is smaller than requested")

    offer()
    expected = await Models(folder).embed_sentences(["A flood."])
    offer(STAND_IN)
    await tiny.embed_sentences(["Still on the GPU."])
    monkeypatch.setattr(onnxruntime.InferenceSession, "run_with_iobinding", full)

    assert (await tiny.embed_sentences(["A flood."]) == expected).all()
    assert tiny.providers() == {"sentences": f"{CPU} (int8)"}
    assert "ran out of memory" in tiny.problems()[0]


async def test_a_gpu_without_graphs_for_it_says_how_to_get_them(folder, tiny, offer, monkeypatch):
    entries = manifest.read(folder)
    entries["reader"].precisions[:] = ["int8"]
    manifest.write(folder, entries)
    offer(STAND_IN)

    await tiny.names(["Paris"])

    assert "cutline models prepare --precision fp16" in tiny.problems()[0]
    monkeypatch.setenv("CUTLINE_PRECISION", "fp32")
    with pytest.raises(CutlineError, match="cutline models prepare --precision fp32"):
        await Models(folder).names(["Paris"])


@pytest.mark.parametrize(
    ("variable", "value"),
    [("CUTLINE_THREADS", "two"), ("CUTLINE_PRECISION", "fp8"), ("CUTLINE_DEVICE", "tpu")],
)
async def test_a_setting_that_makes_no_sense_is_named(tiny, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)

    with pytest.raises(BadInput, match=variable):
        await tiny.embed_sentences(["a text"])


@given(st.lists(st.integers(1, 256), max_size=60), st.booleans())
def test_batches_hold_each_text_once_and_end_with_their_longest(lengths, accelerated):
    groups = list(batches(lengths, accelerated=accelerated))

    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(lengths[group[-1]] == max(lengths[index] for index in group) for group in groups)
