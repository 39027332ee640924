"""The archive as the page manages it."""

import asyncio
import json
import shutil
from datetime import date

import pytest

from cutline import BadInput, Checker, Picture
from cutline.testing import drawn_picture
from cutline_plugins.archive.manager import Manager
from cutline_plugins.archive.search import Search
from cutline_plugins.archive.store import Store


@pytest.fixture
async def host(newsroom):
    async with Checker(home=newsroom.home, offline=True, plugins=["archive"]) as checker:
        yield checker.host("archive")


@pytest.fixture
def manager(host):
    return Manager(host)


async def upload(manager, folder, **options):
    return await manager.add_files(folder, lambda _: None, **options)


async def captions(manager, words="", **options):
    return [entry["caption"] for entry in (await manager.browse(words, **options))["entries"]]


async def found(host, picture=None, text=""):
    return [item.caption async for item in Search(host).find(picture, text)]


async def test_an_upload_reports_its_progress_and_leaves_no_trace_of_its_folder(
    manager, host, newsroom, photos
):
    newsroom.write("album/cat.jpg", photos["cat"].jpeg(300))
    newsroom.write("album/broken.jpg", b"\xff\xd8\xff nonsense")
    newsroom.write("album/notes.pdf", "x")
    newsroom.write("more.csv", "image,caption\ngone.jpg,Gone")
    statuses = []

    status = await manager.add_files(newsroom.folder, statuses.append)
    shutil.rmtree(newsroom.folder)

    assert (status["added"], status["skipped"], statuses[-1]) == (4, 3, status)
    assert statuses[0]["stage"] == "looking"
    assert [p["where"] for p in status["problems"]] == [
        "more.csv, line 2",
        "album/broken.jpg",
        "album/notes.pdf",
    ]
    assert str(newsroom.folder) not in json.dumps(statuses)
    assert str(newsroom.folder).encode() not in Store(host.folder).path.read_bytes()
    assert await found(host, photos["rocket"]) == [newsroom.captions["rocket"]]
    assert [item.url async for item in Search(host).find(photos["cat"], "")] == [""]


async def test_the_same_upload_again_is_unchanged(manager, newsroom):
    await upload(manager, newsroom.folder)

    status = await upload(manager, shutil.copytree(newsroom.folder, newsroom.folder.with_name("again")))

    assert (status["added"], status["unchanged"], status["problems"]) == (0, 3, [])


@pytest.mark.parametrize(("lists", "described"), [(False, 0), (True, 3)])
async def test_a_list_in_an_uploaded_folder_is_read_only_when_asked(manager, newsroom, lists, described):
    staged = newsroom.folder.with_name("staged")
    shutil.copytree(newsroom.folder, staged / "desk")

    status = await upload(manager, staged, lists=lists)

    assert (status["added"], status["skipped"]) == (3, int(not lists))
    assert sum(map(bool, await captions(manager))) == described


async def test_an_upload_cannot_name_a_file_outside_it(manager, newsroom, monkeypatch):
    staged, private = newsroom.folder / "staged", newsroom.folder / "rocket.jpg"
    monkeypatch.setenv("HOME", str(newsroom.folder))
    names = [
        private,
        private.as_uri(),
        "../rocket.jpg",
        "..\\ROCKET.JPG",
        "%2e%2e/rocket.jpg",
        "~/rocket.jpg",
    ]
    names += ["link/rocket.jpg", "a\0b"]
    newsroom.write("staged/a.jsonl", "\n".join(json.dumps({"image": str(n), "caption": "x"}) for n in names))
    sources = ["../rocket.jpg", "%2e%2e/rocket.jpg", "link/rocket.jpg"]
    newsroom.write("staged/page.html", "".join(f'<figure><img src="{name}"></figure>' for name in sources))
    (private.parent / "elsewhere").mkdir()
    shutil.copy(private, private.parent / "elsewhere")
    (staged / "link").symlink_to(private.parent / "elsewhere")

    status = await upload(manager, staged)

    assert not any(entry["has_picture"] for entry in (await manager.browse())["entries"])
    assert sum("a.jsonl" in problem["where"] for problem in status["problems"]) == len(names)


async def test_a_cancelled_upload_keeps_what_was_added_and_frees_the_next(manager, newsroom):
    rows = (f"{name}.jpg,{name} {n}" for n in range(100) for name in newsroom.captions)
    newsroom.write("list.csv", "\n".join(["image,caption", *rows]))
    adding = asyncio.create_task(manager.add_files(newsroom.folder, lambda s: s["added"] and adding.cancel()))
    await asyncio.wait([adding])

    status = await upload(manager, newsroom.folder)

    assert adding.cancelled() and status["unchanged"] and (await manager.browse())["total"] == 300


async def test_a_picture_is_added_with_its_story_once(manager, host, photos):
    story = {"caption": " A cat looks up. ", "url": "https://desk.example/cat", "published": date(2020, 1, 2)}

    entry, again = [await manager.add_picture(photos["cat"], **story) for _ in range(2)]

    assert entry == again and (entry["published"], entry["has_picture"]) == ("2020-01-02", True)
    assert (
        await found(host, photos["cat"]) == await found(host, text="A cat looking up") == ["A cat looks up."]
    )
    assert max(Picture(await manager.thumbnail(entry["id"], 100)).image().size) == 100
    for picture, caption, cause in [(photos["cat"], " ", "empty"), (Picture(b"text"), "x", "not a picture")]:
        with pytest.raises(BadInput, match=cause):
            await manager.add_picture(picture, caption=caption)


async def test_entries_are_browsed_in_pages_and_by_words(manager, newsroom):
    assert await manager.browse("any") == {"total": 0, "entries": []}
    await upload(manager, newsroom.folder)
    await manager.add_picture(drawn_picture(1), caption="東京の洪水 à Nîmes")
    astronaut, rocket, coffee = newsroom.captions.values()

    assert await captions(manager, offset=1, limit=2) == [coffee, rocket]
    assert (await manager.browse("launch", limit=1))["total"] == 2
    assert await captions(manager, "LAUNCH eil") == [astronaut]
    assert await captions(manager, "coffee.jpg") == [coffee]
    assert await captions(manager, "洪水") == await captions(manager, "nimes") == ["東京の洪水 à Nîmes"]
    assert await captions(manager, '"*') == await captions(manager, "x\0' OR 1 --") == []
    with pytest.raises(BadInput, match="from 1 to 200"):
        await manager.browse(limit=201)


async def test_a_corrected_caption_is_the_one_found_and_the_old_does_not_come_back(
    manager, host, newsroom, photos, tmp_path
):
    await upload(manager, newsroom.folder)
    await asyncio.to_thread(newsroom.run, "pack", backup := tmp_path / "backup")
    right = "Tea is served in a harbour."

    assert (await manager.correct(3, right))["id"] == 3
    await manager.restore((await manager.remove([3]))["undo"])
    await upload(manager, newsroom.folder)
    for command in (("add", newsroom.list), ("install", backup), ("pack", backup)):
        await asyncio.to_thread(newsroom.run, *command)

    assert await found(host, photos["coffee"]) == await found(host, text="Tea by the port") == [right]
    assert await found(host, text=newsroom.captions["coffee"]) == await captions(manager, "espresso") == []


async def test_a_caption_corrected_to_its_twins_leaves_one_entry(manager):
    wrong, _ = [await manager.add_picture(drawn_picture(1), caption=text) for text in ("Wrong", "Right")]

    await manager.correct(wrong["id"], "Right")
    assert await captions(manager) == ["Right"]
    await manager.correct(wrong["id"], "Wrong")
    assert await captions(manager) == ["Wrong"]


async def test_a_removal_is_undone_once_and_unknown_ids_change_nothing(manager, host, newsroom, photos):
    await upload(manager, newsroom.folder)
    assert await manager.remove([9, 2**70]) == {"removed": 0, "undo": None}
    assert await manager.correct(2**70, "x") is await manager.thumbnail(9) is None

    removal = await manager.remove([1, 2, 2, 9])
    assert (removal["removed"], await found(host, photos["rocket"])) == (2, [])

    assert await manager.restore(removal["undo"]) == 2
    assert await found(host, photos["rocket"]) == [newsroom.captions["rocket"]]
    for token in (removal["undo"], "../archive", "\0"):
        with pytest.raises(BadInput, match="no such removal"):
            await manager.restore(token)
