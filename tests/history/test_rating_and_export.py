"""From a rating to each export, over HTTP and from the command line."""

import json
import shutil
from datetime import date
from pathlib import Path

import lxml.html
import pytest

from client import Client
from cutline import BadInput, Evidence, export_case, read_review
from parts import install_desk
from support import Server

PAGE = "https://social.example/post/1"


@pytest.fixture(scope="module")
def running(tmp_path_factory, models):
    home = tmp_path_factory.mktemp("desk") / "home"
    install_desk(home)
    shutil.copy(Path(__file__).with_name("formats.py"), home / "plugins" / "cms.py")
    with Server(home, env={"CUTLINE_PLUGINS": "desk,cms"}) as server:
        yield server


@pytest.fixture
async def client(running):
    async with Client(running) as connected:
        await connected.call("PATCH", "/v1/organisation", json={"name": ""})
        yield connected


@pytest.fixture
async def path(client):
    report = await client.check("Floods in Valencia.</script>", page_url=PAGE, posted="2024-10-30")
    assert report["verdict"] == "misleading"
    return f"/v1/checks/{report['id']}"


async def exported(client, path, format, status=200, **options):
    return await client.call("GET", f"{path}/export", status, params={"format": format}, **options)


async def test_a_rating_and_a_note_change_apart_and_never_the_verdict(client, path):
    await client.call("PATCH", path, json={"note": "Asked the agency."})
    rated = await client.call("PATCH", path, json={"rating": " Mostly\n true "})
    assert (rated["rating"], rated["note"], rated["verdict"]) == (
        "Mostly true",
        "Asked the agency.",
        "misleading",
    )

    await client.call("PATCH", f"{path}/evidence/e1", 202, json={"rejected": True})
    assert (await client.finished(rated["id"]))["rating"] == "Mostly true"
    listed = await client.call("GET", "/v1/checks", params={"rating": "mostly true", "since": "2020-05-01"})
    assert [entry["id"] for entry in listed["checks"]] == [rated["id"]]
    assert "Mostly true" in await client.call("GET", "/v1/ratings")

    cleared = await client.call("PATCH", path, json={"rating": None})
    assert (cleared["rating"], cleared["rated"], cleared["note"]) == ("", None, "Asked the agency.")


async def test_a_refused_change_changes_nothing(client, path):
    for body, status in [
        ({"rating": "x" * 201, "note": "New"}, 413),
        ({"rating": "New", "note": "x" * 20_001}, 413),
        ({"rating": 5}, 400),
        ({}, 400),
    ]:
        await client.call("PATCH", path, status, json=body)
    for name, value in {"verdict": "false", "since": "soon", "rated": "maybe"}.items():
        assert name in (await client.call("GET", "/v1/checks", 400, params={name: value}))["error"]

    report = await client.call("GET", path)
    assert (report["rating"], report["note"]) == ("", "")


@pytest.mark.parametrize("blank", ["", " \n", "\u200b"])
async def test_there_is_no_claim_review_without_a_persons_rating(client, path, blank):
    await client.call("PATCH", path, json={"rating": blank})

    assert "Rate this check first" in (await exported(client, path, "claimreview", 400))["error"]


async def test_a_claim_review_holds_the_persons_rating_and_nothing_private(client, path):
    await client.call("PATCH", path, json={"rating": "Vrai", "note": "My source is Zanzibar."})
    assert "author" not in json.loads(await exported(client, path, "claimreview"))
    await client.call("PATCH", "/v1/organisation", json={"name": "Le Bureau"})

    text = (await exported(client, path, "claimreview")).decode()

    assert json.loads(text) == {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "reviewRating": {"@type": "Rating", "alternateName": "Vrai"},
        "author": {"@type": "Organization", "name": "Le Bureau"},
        "datePublished": date.today().isoformat(),
        "claimReviewed": "Floods in Valencia.</script>",
        "itemReviewed": {
            "@type": "Claim",
            "datePublished": "2024-10-30",
            "appearance": {"@type": "CreativeWork", "url": PAGE},
        },
        "citation": [
            {"@type": "CreativeWork", "url": "https://desk.example/1", "datePublished": "2015-12-02"}
        ],
    }
    assert "</script" not in text


async def test_the_rating_leads_the_page_and_the_reply(client, path):
    assert (await exported(client, path, "reply")).startswith(b"Cutline's automatic verdict: misleading.")
    await client.call("PATCH", path, json={"rating": "<b>True</b>"})
    await client.call("PATCH", "/v1/organisation", json={"name": "The Desk"})

    page = lxml.html.fromstring(await exported(client, path, "html"))
    lines = (await exported(client, path, "reply")).decode().splitlines()

    assert [heading.text for heading in page.iter("h1")] == ["<b>True</b>"]
    assert page.findtext(".//title").startswith("<b>True</b>: ")
    assert "Rated by The Desk · " in page.text_content()
    machine = " ".join(page.find_class("verdict")[0].text_content().split())
    assert machine.startswith("Cutline's automatic verdict Misleading")
    assert lines[0] == "Rating by The Desk: <b>True</b>"
    assert lines[1].startswith("Cutline's automatic verdict: misleading.")
    assert lines[2:] == ["", "Sources:", "https://desk.example/1"]


async def test_a_stored_check_is_listed_and_exported_in_its_readers_language(client, path):
    spanish = {"headers": {"Accept-Language": "es"}}
    await client.call("PATCH", path, json={"rating": "Supported"})
    english, report = await client.call("GET", path), await client.call("GET", path, **spanish)

    page = lxml.html.fromstring(await exported(client, path, "html", **spanish))

    assert report["summary"] != english["summary"]
    assert (await client.call("GET", "/v1/checks", **spanish))["checks"][0]["summary"] == report["summary"]
    assert report["summary"] in (await exported(client, path, "reply", **spanish)).decode()
    assert (page.get("lang"), page.findtext(".//h1")) == ("es", "Supported")  # The user's words stay theirs.


async def test_a_plugins_format_is_listed_and_served_and_its_fault_is_named(client, path):
    await client.call("PATCH", path, json={"rating": "Faux"})

    formats = await client.call("GET", "/v1/formats")
    async with client.session.get(f"{path}/export?format=cms") as reply:
        assert (await reply.read(), reply.content_type) == (b"\xff\x00Faux", "application/x-cms")
        assert reply.content_disposition.filename.endswith(".cms")

    assert [format["name"] for format in formats] == ["html", "claimreview", "json", "reply", "cms"]
    assert "json, reply, cms" in (await exported(client, path, "pdf", 400))["error"]
    await client.call("PATCH", path, json={"note": "break"})
    assert "cms failed. KeyError" in (await exported(client, path, "cms", 400))["error"]


async def test_a_reply_names_no_rejected_social_or_other_picture(pipeline, claim, photos):
    def copy(url, picture=claim.picture, **fields):
        return Evidence(found_by="image", url=url, picture=picture, **{"source": "archive", **fields})

    evidence = [
        copy("https://rejected.example/"),
        copy("https://x.com/someone/status/1", source="social"),
        copy("https://other.example/", photos["rocket"]),
        copy("file:///home/me/photo.jpg"),
        copy("https://later.example/", published=date(2020, 1, 1)),
        copy("https://earlier.example/a?token=s3cr3t", published=date(2015, 1, 1)),
    ]
    check = await pipeline().start(claim, evidence)
    await check.wait()
    await check.reject("e1")
    await check.wait()

    sources = (await export_case(check, "reply")).partition("Sources:\n")[2].split()

    assert sources == ["https://earlier.example/a", "https://later.example/"]


async def test_a_cancelled_check_gives_a_reply_no_verdict(pipeline, claim):
    check = await pipeline().start(claim, [])
    await check.cancel()
    with pytest.raises(BadInput, match="nothing to reply with"):
        await export_case(check, "reply")

    await check.set_rating("False")

    assert await export_case(check, "reply") == "My rating: False\n"
    review = read_review(json.loads(await export_case(check, "claimreview")))
    assert (review.review.claim, review.review.rating) == (claim.caption, "False")


async def test_the_commands_work_with_no_server(pipeline, claim, cli, tmp_path):
    checker = pipeline()
    checks = [await checker.start(claim, [], file_name=name) for name in ("tip.jpg", "other.jpg")]
    for check in checks:
        await check.wait()
    first, second = (check.id for check in checks)
    await checks[0].set_rating("False")
    (checker.home / "plugins").mkdir()
    shutil.copy(Path(__file__).with_name("formats.py"), checker.home / "plugins" / "cms.py")
    only = {"CUTLINE_PLUGINS": "cms"}

    listed = cli("history", "TIP", "--verdict", "unverified", "--since", "2020-01-31").stdout
    assert listed.startswith(first) and second not in listed
    assert "Your rating: False. Cutline's automatic verdict: UNVERIFIED" in listed
    assert [entry["id"] for entry in json.loads(cli("history", "--json").stdout)] == [second, first]
    shown = cli("history", "show", second).stdout
    assert f"Checked before: {first}" in shown and claim.caption in shown

    review = cli("history", "export", first, "--format", "claimreview", "--organisation", "Ré", env=only)
    assert json.loads(review.stdout)["author"]["name"] == await checker.organisation() == "Ré"
    cli("history", "export", first, "--format", "cms", "-o", tmp_path / "out.cms", env=only, check=True)
    assert (tmp_path / "out.cms").read_bytes() == b"\xff\x00False"

    for arguments, said in [
        (["show", "nothing"], "no such check"),
        (["export", first, "-o", checker.home / "history.sqlite"], "would be overwritten"),
    ]:
        refused = cli("history", *arguments)
        assert (refused.returncode, said in refused.stderr, refused.stdout) == (2, True, "")
