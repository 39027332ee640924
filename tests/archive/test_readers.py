"""Another plugin's reader serves the command and the page, and progress tells the rate and the time left."""

import pytest

from cutline import Checker
from cutline_plugins.archive.importer import Importer
from cutline_plugins.archive.manager import Manager
from cutline_plugins.archive.progress import Progress
from cutline_plugins.archive.terminal import described

PLUGIN = """
from pathlib import Path

from cutline import ArchiveEntry, Picture, Sends, hookimpl
from cutline.testing import drawn_picture


class Library:
    name, sends = "library", Sends.NOTHING

    def accepts(self, source):
        return isinstance(source, Path) and source.suffix == ".library"

    async def read(self, source):
        for line in (source.location / "index").read_text().splitlines():
            name, caption = line.split("=")
            yield ArchiveEntry(picture=Picture.open(source.use(source.location / name)), caption=caption)


class Wire:
    name, sends = "wire", Sends.NOTHING

    def accepts(self, source):
        return str(source).startswith("wire:")

    async def read(self, source):
        if not source.holds("first"):
            yield ArchiveEntry(picture=drawn_picture(1), caption="Shapes\\0", stamp="first")
        yield ArchiveEntry(picture=Picture(b"no picture"), caption="Broken", where="item 2")
        yield ArchiveEntry(credit="Nobody", where="item 3")
        raise ConnectionError("The line dropped")


@hookimpl
def cutline_archive_readers():
    return [Library(), Wire()]
"""


@pytest.fixture
def desk(newsroom, photos):
    (newsroom.home / "plugins").mkdir(parents=True)
    (newsroom.home / "plugins" / "desk.py").write_text(PLUGIN)
    newsroom.write("drop/My.library/0001", photos["cat"].jpeg(200))
    newsroom.write("drop/My.library/index", "0001=A cat.\n../../rocket.jpg=A rocket.")
    return newsroom


def test_a_library_folder_is_left_to_its_reader(desk, photos):
    assert desk.run("add", desk.folder / "drop").stdout == "Added 2, unchanged 0, skipped 0.\n"
    assert [entry["caption"] for entry in desk.search(photos["cat"])] == ["A cat."]


async def test_an_uploaded_library_is_read_within_the_upload(desk):
    async with Checker(home=desk.home, offline=True) as checker:
        manager = Manager(checker.host("archive"))
        status = await manager.add_files(desk.folder / "drop", lambda _: None)

        assert [entry["caption"] for entry in (await manager.browse())["entries"]] == ["A cat."]
    assert [(p["where"], p["reason"]) for p in status["problems"]] == [
        ("My.library", "It names a file that is not in the upload.")
    ]


def test_a_feed_that_fails_keeps_what_it_gave_resumes_and_is_removed_by_its_address(desk):
    first, again = desk.json("add", "wire://today", "other://x"), desk.json("add", "wire://today")

    assert [(one["added"], one["unchanged"]) for one in (first, again)] == [(1, 0), (0, 1)]
    reasons = {problem["where"]: problem["reason"] for problem in first["problems"]}
    for where, words in [
        ("other://x", "No plugin reads"),
        ("wire://today, item 2", "not a picture"),
        ("wire://today, item 3", "no picture, caption or title"),
        ("wire://today", "The line dropped"),
    ]:
        assert words in reasons[where]
    assert [entry["caption"] for entry in desk.json("list")] == ["Shapes"]
    assert desk.run("remove", "wire://today").stdout == "Removed 1.\n"


async def test_the_total_counts_each_row_and_each_picture_that_no_row_describes(newsroom, photos):
    newsroom.write("cat.jpg", photos["cat"].jpeg(200))
    newsroom.write("list.csv", newsroom.list.read_text() + "\ngone.jpg,Gone,,")
    seen = []

    class Watching(Progress):
        def moved(self):
            seen.append(self.position()[:3])

    async with Checker(home=newsroom.home, offline=True, plugins=["archive"]) as checker:
        await Importer(checker.host("archive"), Watching()).add([newsroom.folder, newsroom.list])

    assert [position for position in seen if position[0] == "adding"][-1] == ("adding", 5, 5)


def test_the_rate_forgets_the_files_that_a_resumed_import_passed_over():
    now = [0.0]
    progress = Progress(lambda: now[0])
    progress.stage("adding", 100_000)
    for steps in [50_000] + [20] * 60:
        now[0] += 1
        progress.advance(steps)

    assert described(progress.position()) == "Adding: 51,200 of 100,000, 20.0 a second, 0:40:40 left"

    progress.expect(1, known=False)
    assert described(progress.position()) == "Adding: 51,200, 20.0 a second"
