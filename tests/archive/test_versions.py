"""Archives and packs of every version open, and are searched while they move to the candidate model."""

import asyncio
import zipfile
from pathlib import Path

import pytest

from benchmarks.edits import edited
from cutline import Checker, Models, Picture
from cutline.testing import drawn_picture
from cutline_plugins.archive import importer, packs, vectors
from cutline_plugins.archive.manager import Manager
from cutline_plugins.archive.progress import Progress
from cutline_plugins.archive.search import Search
from cutline_plugins.archive.store import Store

FIXTURES = {version: Path(__file__).parent / f"version-{version}.cutline-archive" for version in (1, 2)}
RELEASED = Path(__file__).parent / "version-1-released.cutline-archive"
"""Packed by 0.1.0, with the default image model's vectors. `FIXTURES[1]` has another model's."""


@pytest.fixture
async def host(newsroom):
    async with Checker(home=newsroom.home, offline=True, plugins=["archive"]) as checker:
        yield checker.host("archive")


def kinds(newsroom):
    with Store(newsroom.data).database.transaction() as db:
        return {row[0] for row in db.execute("SELECT kind FROM vectors WHERE kind != 'captions'")}


def crop(picture):
    """No hash finds it."""
    return Picture(edited(picture.data, "cropped", 3))


async def found(search, picture):
    return [item.caption async for item in search.find(crop(picture), "")]


@pytest.mark.parametrize("version", FIXTURES)
@pytest.mark.parametrize("form", ["pack", "database"])
def test_every_version_still_opens_and_ends_on_the_candidate_model(newsroom, form, version):
    if form == "pack":
        newsroom.run("install", FIXTURES[version])
    else:
        with zipfile.ZipFile(FIXTURES[version]) as bundle:
            bundle.extract("archive.db", newsroom.data)
        newsroom.run("repair")

    assert [(e["caption"], e["published"]) for e in newsroom.search(drawn_picture(5))] == [
        ("Triangles", "2015-02-11")
    ]
    assert kinds(newsroom) == {"candidates"}


def test_an_archive_of_version_1_is_searched_as_it_is_and_migrates_with_the_next_addition(newsroom):
    with zipfile.ZipFile(RELEASED) as bundle:
        bundle.extract("archive.db", newsroom.data)

    assert (len(newsroom.search(crop(drawn_picture(5)))), kinds(newsroom)) == (1, {"pictures"})
    newsroom.run("add", newsroom.folder / "coffee.jpg")
    assert (len(newsroom.search(crop(drawn_picture(5)))), kinds(newsroom)) == (1, {"candidates"})
    assert len(newsroom.json("search", "--caption", "Some squares")) == 1


def test_version_2_remembers_that_it_corrected_the_released_entry(newsroom):
    assert [newsroom.run("install", pack).stdout for pack in (FIXTURES[2], RELEASED)] == [
        "Added 1.\n",
        "Added 0.\n",
    ]


async def test_a_machine_without_the_model_works_and_every_step_of_its_migration_is_searched(
    host, newsroom, photos, monkeypatch
):
    search, store, rocket, cat = Search(host), Store(host.folder), photos["rocket"], photos["cat"]
    both = [[newsroom.captions["rocket"]], ["A cat."]]
    with monkeypatch.context() as patch:
        patch.setattr(Models, "candidate_model", None)
        await importer.Importer(host, Progress()).add([newsroom.list])
        assert (await found(search, rocket), kinds(newsroom)) == (both[0], {"pictures"})

    assert await found(search, rocket) == both[0]

    for module in (importer, vectors):
        monkeypatch.setattr(module, "BATCH", 2)
    await Manager(host).add_picture(cat, caption="A cat.")
    assert kinds(newsroom) == {"pictures", "candidates"}
    assert [await found(search, picture) for picture in (rocket, cat)] == both

    class Interrupted(Progress):
        def moved(self):
            if self.position().done:
                raise InterruptedError

    with pytest.raises(InterruptedError):
        await vectors.catch_up(host, store, Interrupted())
    assert len(store.without_vectors(vectors.picture_spaces(host)[0])) == 1
    assert [await found(search, picture) for picture in (rocket, cat)] == both

    await importer.Importer(host, Progress()).add([newsroom.list])
    assert kinds(newsroom) == {"candidates"}
    assert [await found(search, picture) for picture in (rocket, cat)] == both


async def test_a_pack_of_version_1_is_searched_before_it_is_embedded_again(host, newsroom, photos):
    await Manager(host).add_picture(photos["cat"], caption="A cat.")

    await asyncio.to_thread(packs.install, Store(host.folder), RELEASED, lambda _: None)

    assert await found(Search(host), drawn_picture(5)) == ["Squares"]


def test_a_pack_of_version_2_serves_a_machine_without_the_model(newsroom, monkeypatch):
    monkeypatch.setattr(Models, "candidate_model", None)

    newsroom.run("install", FIXTURES[2])

    assert [entry["caption"] for entry in newsroom.search(crop(drawn_picture(5)))] == ["Triangles"]
    assert kinds(newsroom) == {"pictures"}
