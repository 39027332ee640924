import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from cutline import CutlineError
from cutline_plugins.archive.store import Store
from support import wait_for

FIXTURE = Path(__file__).parent / "version-1.cutline-archive"


def adding(newsroom, *paths, **options):
    command = [sys.executable, "-m", "cutline", "archive", "add", *paths]
    env = {**os.environ, "CUTLINE_HOME": str(newsroom.home)}
    return subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def long_list(newsroom, rows):
    """Many entries for few pictures, which keeps the image model's part small."""
    lines = (f"{name}.jpg,{name} {n}" for n in range(rows // 3) for name in newsroom.captions)
    return newsroom.write("long.csv", "\n".join(["image,caption", *lines]))


def execute(newsroom, statement):
    with closing(sqlite3.connect(newsroom.data / "archive.db", isolation_level=None)) as db:
        db.executescript(statement)


def test_an_import_that_was_killed_resumes(newsroom):
    listed = long_list(newsroom, 150)
    with adding(newsroom, listed) as process:
        saved = len(wait_for(Store(newsroom.data).entries))
        process.kill()

    outcome = newsroom.json("add", listed)

    assert outcome["unchanged"] >= saved and outcome["added"] + outcome["unchanged"] == 150
    assert len(newsroom.json("list")) == 150


def test_two_imports_at_once_add_each_entry_once(newsroom):
    listed = long_list(newsroom, 30)
    with adding(newsroom, listed, "--json") as one, adding(newsroom, listed, "--json") as other:
        outcomes = [json.loads(process.communicate()[0]) for process in (one, other)]

    assert sum(outcome["added"] for outcome in outcomes) == len(newsroom.json("list")) == 30


def test_a_full_disk_is_one_line_and_loses_nothing(filled, photos):
    resource = pytest.importorskip("resource")
    room = (filled.data / "archive.db").stat().st_size + 4096
    new = filled.write("cat.jpg", photos["cat"].data)

    with adding(
        filled, new, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    ) as process:
        error = process.communicate()[1]

    assert process.returncode == 2 and "disk is full" in error.splitlines()[-1] and "Traceback" not in error
    assert len(filled.json("list")) == 3
    assert filled.json("add", new)["added"] == 1


def test_a_damaged_picture_costs_only_its_own_entry(filled, photos):
    path, jpeg = filled.data / "archive.db", Store(filled.data).picture(2).data
    data = bytearray(path.read_bytes())
    page = data.index(jpeg[-6000:-5980]) // 4096 * 4096
    data[page : page + 4096] = b"\xff" * 4096
    path.write_bytes(data)
    with pytest.raises(CutlineError, match="cutline archive repair"):
        filled.search(photos["rocket"])

    assert "Saved 2 entries, and 1 could not be read" in filled.run("repair").stdout
    assert len(filled.search(photos["coffee"])) == 1
    assert filled.json("add", filled.list)["added"] == 1


def test_a_database_of_rubbish_is_kept_aside_and_a_new_one_started(filled):
    (filled.data / "archive.db").write_bytes(b"rubbish" * 999)
    with pytest.raises(CutlineError, match="cutline archive repair"):
        filled.run("list")

    filled.run("repair")

    assert [path.read_bytes()[:7] for path in filled.data.glob("damaged-*")] == [b"rubbish"]
    assert filled.json("add", filled.list)["added"] == 3


def test_another_image_model_is_noticed_and_repair_embeds_again(filled, photos):
    execute(filled, "UPDATE facts SET value = 'old' WHERE name = 'candidates'")
    execute(filled, "UPDATE vectors SET model = 'old', vector = x'003c' WHERE kind = 'candidates'")
    with pytest.raises(CutlineError, match="not indexed with the model now in use"):
        filled.search(photos["rocket"])

    filled.run("repair")

    assert len(filled.search(photos["rocket"])) == 1


def test_an_archive_from_a_newer_cutline_is_refused_and_left_alone(filled):
    execute(filled, "PRAGMA user_version = 3")

    for command in ("list", "repair"):
        with pytest.raises(CutlineError, match="newer Cutline"):
            filled.run(command)


def test_a_pack_does_not_replace_another_kind_of_file(filled):
    kept = filled.write("keep.csv", b"image,caption")

    with pytest.raises(CutlineError, match="not a pack"):
        filled.run("pack", kept)
    assert kept.read_bytes() == b"image,caption"


def test_a_pack_adds_to_another_archive_without_the_image_model(filled, photos, tmp_path, models):
    filled.run("pack", tmp_path / "desk.pack")
    filled.home = tmp_path / "other"
    filled.run("add", filled.write("cat.jpg", photos["cat"].data))
    shutil.rmtree(filled.folder)
    models.forget()
    before = models.usage()

    assert [filled.run("install", tmp_path / "desk.pack").stdout for _ in range(2)] == [
        "Added 3.\n",
        "Added 0.\n",
    ]
    assert models.usage() == before
    assert [len(filled.search(photos[name])) for name in ("rocket", "cat")] == [1, 1]


@pytest.mark.parametrize(
    ("harm", "cause"), [("cut", "damaged"), ("changed", "damaged"), ("newer", "newer Cutline")]
)
def test_a_bad_pack_installs_nothing(newsroom, tmp_path, harm, cause):
    with zipfile.ZipFile(FIXTURE) as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        manifest = json.loads(good.read("manifest.json")) | {"version": 3 if harm == "newer" else 1}
        bad.writestr("manifest.json", json.dumps(manifest))
        bad.writestr("archive.db", good.read("archive.db").replace(b"Triangles", b"Rectangle"))
    if harm == "cut":
        (tmp_path / "bad").write_bytes(FIXTURE.read_bytes()[:-200])

    with pytest.raises(CutlineError, match=cause):
        newsroom.run("install", tmp_path / "bad")
    assert newsroom.json("list") == []
