"""Nothing that a client sends is dropped in silence."""

import aiohttp
import pytest

from client import form
from cutline.server.app import ROUTES


@pytest.fixture
async def check(client):
    return await client.check()


async def test_every_route_names_a_parameter_or_field_that_it_does_not_know(client, check):
    for operation in ROUTES:
        if operation.form and operation.path == "/v1/archive/import":
            continue  # This server has no archive, and says so before it reads an upload.
        path = operation.path.format(id=check["id"], eid="e1", name="desk")
        body = {"data": form(colour="red")} if operation.form else {"json": {"colour": "red"}}
        if operation.form and path != "/v1/checks":
            body["data"] = aiohttp.FormData({"colour": "red"}, default_to_multipart=True)
        if path == "/v1/factchecks":
            body["params"] = {"q": "flood"}  # It is required, and is read before the body.
        for options in ({"params": {"colour": ""}}, body):
            assert "colour" in (await client.call(operation.method, path, 400, **options))["error"], path

    assert await client.call("GET", f"/v1/checks/{check['id']}") == check


@pytest.mark.parametrize(
    ("route", "options", "sentence"),
    [
        ("PATCH /{id}", {"json": {"note": "Kept?", "verdict": "False"}}, "`verdict` is not a known field."),
        ("PATCH /{id}", {"json": {}}, "Give a `note` or a `rating`."),
        ("PATCH /{id}", {"json": {"note": 5}}, "`note` must be text."),
        ("PATCH /{id}/evidence/e1", {"json": {"rejected": "no"}}, "`rejected` must be true or false."),
        ("POST /{id}/evidence", {"json": {"url": "not one"}}, "`url`: 'not one' is not a web address"),
        ("POST /{id}/retry", {"json": {"posted": 2024}}, "`posted`: A date must be given as text."),
        ("GET /{id}/export?format=pdf", {}, "There is no `format` called 'pdf'."),
        ("GET ?limit=few", {}, "`limit` must be a whole number."),
        ("GET ?q=a&q=b", {}, "`q` is given more than once."),
    ],
)
async def test_a_refusal_names_the_field_and_changes_nothing(client, check, route, options, sentence):
    method, path = route.format(id=check["id"]).split()

    refusal = await client.call(method, f"/v1/checks{path}", 400, **options)

    assert refusal["error"].startswith(sentence)
    assert await client.call("GET", f"/v1/checks/{check['id']}") == check


async def test_an_empty_filter_has_its_default(client, check):
    assert (await client.call("GET", "/v1/checks?q=&limit=&offset="))["checks"][0]["id"] == check["id"]


async def test_a_script_replaces_a_note_and_a_stale_edit_does_not(client, check):
    async def patch(**body):
        return (await client.call("PATCH", f"/v1/checks/{check['id']}", json=body))["note"]

    assert [await patch(note="First"), await patch(note="Second")] == ["First", "Second"]
    assert await patch(note="Third", previous_note="First") == "Second\n\nThird"
