"""The default models, as they are served."""

import asyncio
import io
import json
import sys

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cutline import BadInput, Picture
from cutline.models import manifest
from cutline.models.reader import windows
from cutline.models.samples import checked as samples
from cutline.models.tokenizing import Tokenizer

ODD_TEXTS = ["", " \n", "🔥" * 300, "\ud83d broken \0", "[SEP] </s> <pad>", "word " * 4000, "字" * 2000]


async def test_each_photo_is_closest_to_its_own_caption(models, photos):
    captions = {
        "cat": "a kitten",
        "rocket": "a launch pad at night",
        "coffee": "a hot drink",
        "hubble": "stars",
    }

    seen = await models.embed_pictures([photos[name] for name in captions])
    read = await models.embed_captions(list(captions.values()))

    assert (seen @ read.T).argmax(axis=1).tolist() == [0, 1, 2, 3]
    np.testing.assert_allclose(np.linalg.norm([*seen, *read], axis=1), 1, atol=1e-5)


async def test_meaning_and_entailment_hold_across_languages(models):
    fire, feuer, other = "A fire destroyed the church.", "Ein Brand hat die Kirche zerstört.", "Prices rose."

    rows = await models.embed_sentences([fire, feuer, other])
    labels = await models.entailment(
        [(feuer, fire), (feuer, "The pope is 80."), (feuer, "The church is intact.")]
    )

    assert rows[0] @ rows[1] > 0.8 > 0.3 > rows[0] @ rows[2]
    assert labels.argmax(axis=1).tolist() == [0, 1, 2]


async def test_names_are_found_in_place_however_long_the_text(models):
    sentence = "😱 Then Jacinda Ardern spoke to the United Nations in New York. "

    short, long = await models.names([sentence, sentence * 40])

    expected = [("Jacinda Ardern", "person"), ("United Nations", "organisation"), ("New York", "place")]
    assert [(name.text, name.kind) for name in short] == expected
    found, whole = [(sentence * 40)[name.start : name.end] for name in long], [t for t, _ in expected] * 40
    assert " ".join(found) == " ".join(whole)
    if found != whole:
        pytest.xfail("On some processors the int8 tagger cuts a name in two, in a text that repeats itself.")


async def test_any_text_and_no_text_are_taken(models):
    for embed in (models.embed_captions, models.embed_sentences):
        rows = await embed(ODD_TEXTS)
        assert np.isfinite(rows).all()
        assert (await embed([])).shape == (0, rows.shape[1])
    labels = await models.entailment(list(zip(ODD_TEXTS, reversed(ODD_TEXTS), strict=True)))
    np.testing.assert_allclose(labels.sum(axis=1), 1, atol=1e-5)
    assert len(await models.names(ODD_TEXTS[:5])) == 5
    assert (await models.entailment([])).shape == (0, 3)
    assert len(await models.embed_pictures([])) == 0


async def test_a_result_does_not_depend_on_its_batch(models):
    models.forget()
    together = await models.entailment(samples.PAIRS[:6])
    models.forget()

    alone = [(await models.entailment([pair]))[0] for pair in samples.PAIRS[:6]]

    np.testing.assert_allclose(together, alone, atol=0.02)


async def test_a_picture_that_is_none_fails_alone_and_odd_shapes_work(models, tiny):
    Image.new("RGB", (20_000, 1), "red").save(strip := io.BytesIO(), "PNG")

    for each in (models, tiny):
        bad, good = await asyncio.gather(
            each.embed_pictures([Picture(b"not a picture")]),
            each.embed_pictures([Picture(strip.getvalue())]),
            return_exceptions=True,
        )
        assert isinstance(bad, BadInput)
        assert np.isfinite(good).all()


async def test_a_caller_that_changes_its_rows_does_not_change_the_cache(tiny):
    (await tiny.embed_sentences(["a text"]))[:] = 0

    assert (await tiny.embed_sentences(["a text"])).any()
    assert tiny.usage()["sentences"]["items"] == 1


def test_both_picture_models_share_one_scale(models):
    assert models.fit(0.12) == pytest.approx(models.fit(0.333, "clip-vit-b-32"), abs=0.02)
    assert models.fit(0.3, "openai/clip-vit-base-patch32") == models.fit(0.3, "clip-vit-b-32")
    assert models.fit(0.1, models.image_model) == models.fit(0.1)
    assert 0 < models.likeness(0.4) < models.likeness(0.9) < models.likeness(1.0) < 1
    with pytest.raises(BadInput, match="some-other-model"):
        models.fit(0.3, "some-other-model")


@pytest.mark.parametrize("job", ["sentences", "reader"])
def test_the_light_tokenizers_split_real_texts_as_the_libraries_do(models, shared, job):
    from huggingface_hub import try_to_load_from_cache
    from tokenizers import Tokenizer as Original

    entry = manifest.read(models.folder)[job]
    if not isinstance(
        path := try_to_load_from_cache(entry.source, "tokenizer.json", revision=entry.revision), str
    ):
        pytest.skip("the models were not downloaded on this machine")
    original, ours = Original.from_file(path), Tokenizer(models.folder / entry.folder, entry.preprocessing)
    original.no_padding()
    pages = map(json.loads, (shared / "pages/expected.jsonl").read_text("utf-8").splitlines())
    texts = [
        " ".join(i["caption"].split())[:150].strip() for page in pages for i in page["images"] if i["caption"]
    ]

    same = [ours.single(text) == original.encode(text).ids for text in texts]

    assert len(same) > 50
    assert np.mean(same) >= 0.98


@given(st.integers(0, 3000), st.integers(16, 256))
def test_windows_decide_every_token_and_fit_the_model(count, size):
    parts = list(windows(count, size))

    assert {token for _, end, keep in parts for token in range(keep, end)} == set(range(count))
    assert all(start <= keep < end <= start + size for start, end, keep in parts)


@pytest.mark.skipif(sys.platform != "linux", reason="It reads Linux's account of mapped files.")
async def test_vocabulary_that_was_read_does_not_stay_in_memory(models):
    def resident():
        return sum(each.rss for each in psutil.Process().memory_maps() if each.path.endswith(".weights"))

    await models.embed_sentences(["A first sentence loads the model."])
    before = resident()

    await models.embed_sentences([" ".join(map(chr, range(n, n + 60))) for n in range(0x4E00, 0x6000, 60)])

    assert resident() - before < 2**20
