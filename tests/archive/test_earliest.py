"""The earliest copy of a picture is found, however many later ones the archive holds."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from benchmarks.edits import edited
from cutline import Picture, Review, limits
from cutline_plugins.archive import index
from cutline_plugins.archive.entries import Entry
from cutline_plugins.archive.search import Search
from cutline_plugins.archive.store import Addition, Space, Store
from cutline_plugins.archive.views import lookup_of

FIRST = Entry(
    caption="A rocket stands at Cape Canaveral.", url="https://desk.example", published=date(2015, 2, 11)
)


def later(number):
    day = date(2024, 1, 1) - timedelta(number)
    return Entry(caption="A missile stands in Tehran.", url=f"https://copy.example/{number}", published=day)


async def fill(host, picture, count, *, hashed=True, same_file=False, others=()):
    """Store the `others`, and then later copies.

    Embedding hundreds of copies would take minutes, so each gets the picture's embedding, slightly disturbed.
    """
    space, chance = Space("candidates", host.models.candidate_model), np.random.default_rng(0)

    async def addition(entry, shown, hashed=True):
        hashes, views = await lookup_of(host, shown.image())
        hashes, rows = hashes if hashed else [], await host.models.embed_candidates(views)
        return Addition(entry=entry, picture=shown, hashes=hashes, vectors={space: rows})

    one, store = await addition(FIRST, picture, hashed), Store(host.folder)
    store.add([await addition(*other) for other in others])
    rows = one.vectors[space]
    store.add(
        replace(
            one,
            entry=later(number),
            picture=picture if same_file else Picture(picture.data + b"%d" % number),
            vectors={space: rows + chance.normal(0, 0.002, rows.shape).astype(np.float32)},
        )
        for number in range(count)
    )
    store.adopt(space)
    index.Index(store, space).update()


@pytest.fixture
def rocket(photos):
    return Picture(photos["rocket"].jpeg(320))


@pytest.mark.parametrize(
    ("count", "options"),
    [(70, {}), (700, {"same_file": True}), (700, {}), (700, {"hashed": False}), (2_500, {})],
    ids=["70", "700 of one file", "700", "700 that no hash finds", "past the exact scan"],
)
async def test_an_earlier_crop_is_found_behind_many_later_copies(pipeline, models, rocket, count, options):
    host = pipeline({"archive": {}}).host("archive")
    crop = Picture(edited(rocket.data, "cropped", 3))
    await fill(host, rocket, count, others=[(FIRST, crop)], **options)

    found = [item.published async for item in Search(host).find(rocket, "")]

    assert FIRST.published in found[:6] and later(count - 1).published in found[:6]
    assert len(found) < limits.EVIDENCE_PER_RETRIEVER


async def test_a_late_fact_check_and_an_undated_other_caption_are_not_crowded_out(pipeline, models, rocket):
    host = pipeline({"archive": {}}).host("archive")
    debunk = replace(later(-1), review=Review(claim="A missile stands in Tehran.", rating="False"))
    await fill(
        host, rocket, 200, same_file=True, others=[(debunk, rocket), (Entry(caption="A test."), rocket)]
    )

    found = [item async for item in Search(host).find(rocket, "")]

    assert any(item.review for item in found) and "A test." in [item.caption for item in found]
