import asyncio
import shutil
from datetime import date

import numpy as np
import pytest

from benchmarks.doctoring import collage, photographed
from benchmarks.edits import edited
from cutline import Claim, Picture, Query
from cutline.testing import drawn_picture
from cutline_plugins.archive import Archive, copies, index
from cutline_plugins.archive.entries import Entry
from cutline_plugins.archive.store import Addition, Space, Store

SPACE = Space("captions", "generated")


@pytest.mark.parametrize("kind", ["resized", "cropped", "mirrored", "screenshot"])
def test_an_edited_copy_finds_its_entry_after_the_originals_are_gone(filled, photos, kind):
    shutil.rmtree(filled.folder)

    [found] = filled.search(Picture(edited(photos["astronaut"].data, kind, 2)))

    assert (found["id"], found["found_by"], found["same_image"], found["source"]) == (
        "e1",
        "image",
        True,
        "archive",
    )
    assert (found["url"], found["published"]) == ("https://desk.example/astronaut", "2015-02-11")


@pytest.mark.parametrize("shown", ["on a page", "in a collage", "cut from a collage"])
def test_a_photo_inside_another_picture_is_the_first_candidate(filled, photos, monkeypatch, shown):
    monkeypatch.setattr(copies, "PATIENCE", 1)
    cat, pair = photos["cat"].data, collage([photos["cat"].data, drawn_picture(3).data], "with a gutter", 1)
    page = photographed(cat, drawn_picture(1).data, "newspaper", 1)
    stored, asked = {
        "on a page": (cat, page),
        "in a collage": (cat, pair),
        "cut from a collage": (pair, cat),
    }[shown]
    filled.write("cat.txt", "A cat.")
    filled.run("add", filled.write("cat.jpg", stored))

    assert [found["caption"] for found in filled.json("search", filled.write("asked.jpg", asked))] == [
        "A cat."
    ]


def test_a_picture_that_is_not_there_finds_nothing(filled, photos):
    assert filled.search(photos["cat"]) == []


def test_every_entry_and_every_crop_of_the_picture_is_found(filled, photos):
    filled.write("crop.jpg", edited(photos["rocket"].data, "cropped", 3))
    filled.run(
        "add",
        filled.write("more.csv", "image,caption,published\nrocket.jpg,Older,2014-01-01\ncrop.jpg,Crop,"),
    )

    assert [e["caption"] for e in filled.search(photos["rocket"])] == [
        "Older",
        filled.captions["rocket"],
        "Crop",
    ]


@pytest.mark.parametrize(
    "words", ["Eine Tasse Espresso auf einem Holztisch", "An espresso cup on a table", "espresso"]
)
def test_near_words_find_an_entry_whose_picture_is_another(filled, photos, words):
    found = filled.search(photos["rocket"], "--caption", words)

    assert [(e["found_by"], e["same_image"]) for e in found] == [("image", True), ("caption", False)]
    assert found[1]["caption"] == filled.captions["coffee"]


def test_far_words_find_nothing(filled):
    assert filled.json("search", "--caption", "Farmers block a motorway with tractors.") == []


async def test_an_empty_archive_runs_no_model_and_a_running_checker_sees_additions(
    newsroom, photos, pipeline, models
):
    checker, claim = (
        pipeline({"archive": {"timeout": 600}}),
        Claim(picture=photos["rocket"], caption="A launch."),
    )
    models.forget()
    before = models.usage()

    assert [run.status for run in (await checker.check(claim)).plugins] == ["empty"]
    assert models.usage() == before

    await asyncio.to_thread(newsroom.run, "add", newsroom.folder / "coffee.jpg")
    assert not (await checker.check(claim)).evidence
    await asyncio.to_thread(
        newsroom.run,
        "add",
        newsroom.write("crop.jpg", edited(claim.picture.data, "cropped", 3)),
        newsroom.list,
    )

    found = (await checker.check(claim)).evidence
    assert {(e.same_image, e.published) for e in found} == {(True, date(2015, 2, 11)), (True, None)}


async def test_a_question_searches_by_words_alone(newsroom, photos, pipeline):
    await asyncio.to_thread(newsroom.run, "add", newsroom.list)
    query = Query(claim=Claim(picture=photos["rocket"], caption=""), text="Eileen Collins", kind="question")

    found = [item async for item in Archive(pipeline({"archive": {}}).host("archive")).retrieve(query)]

    assert [item.caption for item in found] == [newsroom.captions["astronaut"]]


@pytest.fixture
def indexed(tmp_path, monkeypatch):
    """600 generated entries, of which the graph holds the first 500."""
    monkeypatch.setattr(index, "SCAN_LIMIT", 100)
    rows = np.random.default_rng(0).normal(size=(600, 32)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    store = Store(tmp_path / "a" / "b" / "archive")
    additions = [Addition(entry=Entry(title=str(n)), vectors={SPACE: rows[n : n + 1]}) for n in range(600)]
    store.add(additions[:500])
    index.Index(store, SPACE).update()
    store.add(additions[500:])
    return store, rows


def exact(rows, number, among=range(1, 601)):
    return [n for n in np.argsort(-rows @ rows[number]) + 1 if n in among][:3]


@pytest.mark.parametrize("harm", ["none", "deleted", "emptied", "cut", "flipped", "newer"])
def test_the_index_finds_what_an_exact_search_does_whatever_became_of_its_file(indexed, harm):
    store, rows = indexed
    path = store.folder / "captions.index"
    good = path.read_bytes()
    flipped, newer = good[:900] + b"\xff" * 64 + good[964:], good.replace(b'"version": 1', b'"version": 2')
    path.write_bytes({"emptied": b"", "cut": good[:9000], "flipped": flipped, "newer": newer}.get(harm, good))
    if harm == "deleted":
        path.unlink()
    searched = index.Index(store, SPACE)

    for number in range(0, 600, 37):
        assert [owner for owner, _ in searched.nearest(rows[number : number + 1], 3)] == exact(rows, number)
    assert (searched._graph is not None) == (harm == "none")

    searched.update()
    searched.nearest(rows[:1], 3)
    assert searched._graph is not None


def test_removed_entries_do_not_crowd_out_the_rest(indexed):
    store, rows = indexed
    searched = index.Index(store, SPACE)
    searched.nearest(rows[:1], 3)

    store.remove(range(11, 601))

    assert [owner for owner, _ in searched.nearest(rows[300:301], 3)] == exact(rows, 300, range(1, 11))
