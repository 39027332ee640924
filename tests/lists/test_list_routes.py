"""The routes for lists and for the archive. Nothing that a client sends can name a file on the machine."""

import asyncio
import json

import aiohttp
import pytest

from client import PICTURE, Client
from cutline import limits
from support import Server
from workbooks import records, workbook


@pytest.fixture(scope="module")
def running(tmp_path_factory, models):
    with Server(tmp_path_factory.mktemp("archive") / "home", env={"CUTLINE_PLUGINS": "archive"}) as server:
        yield server


@pytest.fixture
async def client(running):
    async with Client(running) as connected:
        yield connected


def list_form(data, **fields):
    form = aiohttp.FormData(fields)
    form.add_field("file", data, filename="tips.xlsx")
    return form


def files_form(files):
    form = aiohttp.FormData()
    for path, data in files:
        form.add_field("path", path)
        form.add_field("file", data.encode() if isinstance(data, str) else data, filename="file")
    return form


async def add(client, *files, **params):
    status = await client.call("POST", "/v1/archive/import", 202, data=files_form(files), params=params)
    while status["state"] == "running":
        await asyncio.sleep(0.1)
        status = await client.call("GET", "/v1/archive/import")
    assert (status["state"], list(client.server.home.glob("uploads/*"))) == ("done", [])
    return status


async def entries(client, words):
    return (await client.call("GET", "/v1/archive/entries", params={"q": words}))["entries"]


async def test_a_list_is_read_asked_about_and_given_back(client):
    data = workbook([["Kuva", "Väite", "date"], ["a.jpg", "A flood", "1/2/2024"], ["b.jpg", "Snow"]])

    asked = await client.call("POST", "/v1/lists/claims", data=list_form(data))
    assert (asked["undecided"], asked["ambiguous_dates"]) == (["caption"], True)
    choices = {"caption_column": "$B", "date_order": "dmy"}
    first, _ = (await client.call("POST", "/v1/lists/claims", data=list_form(data, **choices)))["claims"]
    assert (first["file"], first["caption"], first["posted"]) == ("a.jpg", "A flood", "2024-02-01")

    report = await client.check(first["caption"])
    assert report["file_name"] == "photo.jpg"
    await client.call("PATCH", f"/v1/checks/{report['id']}", json={"rating": "=False"})
    outcomes = json.dumps([{"check": report["id"]}, {"error": "No picture."}])
    done, left = records(
        await client.call("POST", "/v1/lists/results", data=list_form(data, outcomes=outcomes, **choices))
    )
    assert (done["Väite"], done["verdict"], done["summary"]) == ("A flood", "unverified", report["summary"])
    assert (list(done)[3:5], done["your_rating"]) == (["your_rating", "verdict"], "=False")
    assert (left["verdict"], left["error"]) == (None, "No picture.")
    await client.call("POST", "/v1/lists/results", 400, data=list_form(data, outcomes="[]"))


async def test_a_list_past_the_limits_is_refused(client):
    for data in (b"image,caption\n" + b"a.jpg,x\n" * 5_001, b"x" * (limits.UPLOADED_LIST_BYTES + 1)):
        assert (
            "Split it" in (await client.call("POST", "/v1/lists/claims", 413, data=list_form(data)))["error"]
        )


async def test_a_folder_is_added_corrected_removed_and_restored(client, photos):
    listed = workbook([["image", "caption"], ["cat.jpg", "A claim about a lynx"]])
    files = [
        ("d/cat.jpg", photos["cat"].data),
        ("d/cat.txt", "A tabby"),
        ("d/tips.xlsx", listed),
        ("d/x.jpg", "?"),
    ]

    status = await add(client, *files)

    assert (status["added"], {problem["where"] for problem in status["problems"]}) == (
        1,
        {"d/tips.xlsx", "d/x.jpg"},
    )
    [entry] = await entries(client, "tabby")
    path = f"/v1/archive/entries/{entry['id']}"
    assert (await client.call("GET", f"{path}/thumbnail")).startswith(b"\xff\xd8")
    await client.call("PATCH", path, json={"caption": "A ginger tom"})
    removal = await client.call("DELETE", path)
    assert await entries(client, "ginger") == []
    await client.call("DELETE", path, 404)
    await client.call("POST", "/v1/archive/restore", 204, json={"undo": removal["undo"]})
    assert len(await entries(client, "ginger")) == 1
    await add(client, *files, lists="true")
    assert len(await entries(client, "lynx")) == 1


async def test_a_list_of_claims_is_kept_out_of_the_archive_in_the_readers_language(client):
    assert (await add(client, ("pistas.csv", "Foto,Afirmación\na.jpg,Un tiburón")))["added"] == 0

    status = await client.call("GET", "/v1/archive/import", headers={"Accept-Language": "es"})

    assert "pistas.csv necesita una fila de encabezado" in status["problems"][0]["reason"]


async def test_two_files_of_one_name_are_both_added(client, photos):
    assert (await add(client, ("1.jpg", photos["coffee"].data), ("1.jpg", photos["hubble"].data)))[
        "added"
    ] == 2


async def test_an_unknown_field_in_an_upload_is_named(client):
    form = aiohttp.FormData({"colour": "red"}, default_to_multipart=True)

    assert "colour" in (await client.call("POST", "/v1/archive/import", 400, data=form))["error"]


async def test_no_upload_is_written_outside_its_folder(client, tmp_path):
    for path in (
        "../x.jpg",
        "a/../../x.jpg",
        "..\\x.jpg",
        str(tmp_path / "x.jpg"),
        "C:\\x.jpg",
        ".",
        "a\0.jpg",
    ):
        refusal = await client.call("POST", "/v1/archive/import", 400, data=files_form([(path, PICTURE)]))
        assert "not a name within the upload" in refusal["error"]

    assert [*tmp_path.iterdir(), *client.server.home.glob("uploads/*")] == []


async def test_no_list_or_page_reads_a_file_on_the_machine(client, web, tmp_path):
    (private := tmp_path / "private.jpg").write_bytes(PICTURE)
    names = [str(private), private.as_uri(), "../" * 20 + str(private)[1:], web.url("/picture")]
    text = "image,caption\n" + "".join(f"{name},Leaked\n" for name in names)
    page = "".join(
        f'<figure><img src="{name}"><figcaption>Leaked again</figcaption></figure>' for name in names
    )
    linked = workbook([["image", "caption"], ["open", "Leaked"]], links={"A2": private.as_uri()})

    status = await add(client, ("list.csv", text), ("page.html", page), ("list.xlsx", linked))
    await client.call("POST", "/v1/lists/claims", data=list_form(text.encode()))

    assert not any(entry["has_picture"] for entry in await entries(client, "Leaked"))
    assert status["skipped"] >= len(names) + 1
    assert (str(client.server.home) in json.dumps(status), web.requests) == (False, [])


async def test_an_upload_that_stalls_can_be_stopped_and_leaves_nothing(client):
    async def stalling():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n' + PICTURE
        await stopped.wait()

    stopped, headers = asyncio.Event(), {"Content-Type": "multipart/form-data; boundary=b"}
    sending = asyncio.create_task(
        client.call("POST", "/v1/archive/import", 202, data=stalling(), headers=headers)
    )
    while (await client.call("GET", "/v1/archive/import"))["state"] != "running":
        await asyncio.sleep(0.05)
    await client.call("POST", "/v1/archive/import", 429, data=files_form([("b.jpg", PICTURE)]))

    assert (await client.call("DELETE", "/v1/archive/import"))["state"] == "cancelled"
    stopped.set()
    assert ((await sending)["state"], list(client.server.home.glob("uploads/*"))) == ("cancelled", [])


async def test_a_checked_picture_is_found_with_its_true_story_next_time(client, photos):
    first = await client.check("A launch in Texas", photos["rocket"].data)
    path, story = f"/v1/checks/{first['id']}/archive", "A rocket on its pad in Florida"

    await client.call("POST", path, 400, json={"caption": " "})
    await client.call(
        "POST", path, 201, json={"caption": story, "url": "wire.example/1", "published": "2015-02-11"}
    )

    [copy] = [
        e for e in (await client.check("Again", photos["rocket"].jpeg(400)))["evidence"] if e["same_image"]
    ]
    assert (copy["caption"], copy["published"], copy["source"]) == (story, "2015-02-11", "archive")
