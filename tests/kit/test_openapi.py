import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from cutline.server.app import make_app
from cutline.server.operations import openapi
from cutline.testing import drawn_picture
from manual import DOCS, blocks
from support import Server

DESCRIPTION = openapi("http://127.0.0.1:8731")
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in DESCRIPTION["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}
# It fills in every optional field, so that their types are tested too.
PLUGIN = """
import asyncio
from datetime import date
from cutline import *

class Full:
    name, sends = "full", Sends.NOTHING

    async def retrieve(self, query):
        await asyncio.sleep(600 if query.text == "slow" else 0)
        day = date(2015, 2, 11)
        yield Evidence(found_by="image", picture=query.claim.picture, caption="Floods", published=day,
                       archived=day, taken=day, review=Review(claim="Floods", rating="False"),
                       entities=("flood",), location=(13.0, 80.2))

    async def suggest(self):
        return {"Few": {"most": 1}}

    async def reason(self, inquiry):
        yield Step(title="Reading")
        yield Spent(calls=1)
        yield Finding(stance="contradicts", text="No.", evidence=("e1",), quote="Floods", caption_span=(0, 3),
                      score=0.9, aspect="where", category="miscaptioned", attention=(("e1", 1.0),))

@hookimpl
def cutline_settings():
    return [Setting("key", "A key.", "secret"), Setting("most", "How many.", "integer", 3)]

@hookimpl
def cutline_retrievers():
    return [Full()]

@hookimpl
def cutline_reasoners():
    return [Full()]
"""


@pytest.fixture
def served(tmp_path, models, web):
    folder = tmp_path / "home" / "plugins"
    folder.mkdir(parents=True)
    (folder / "full.py").write_text(PLUGIN)
    (folder / "broken.py").write_text("raise ImportError")
    env = {"CUTLINE_PLUGINS": "full,broken,factchecks,archive", "CUTLINE_FACTCHECKS_URL": web.url("/feed")}
    with Server(folder.parent, env=env) as server:
        yield server


def closed(schema):
    """The schema with no room for fields that it does not name. Clients get the open one."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return extra | {key: closed(value) for key, value in schema.items()}


def conform(data, schema):
    whole = closed(schema | {"components": DESCRIPTION["components"]})
    Draft202012Validator(whole, format_checker=Draft202012Validator.FORMAT_CHECKER).validate(data)


class Client:
    """Holds each request and reply to the description, and remembers which operations have succeeded."""

    def __init__(self, session, token):
        self.session, self.token, self.succeeded = session, token, set()

    async def __call__(self, route, status, *, headers=None, ids=None, **options):
        method, path = route.split()
        operation = OPERATIONS[method, path]
        if status < 400 and "json" in options:
            conform(options["json"], operation["requestBody"]["content"]["application/json"]["schema"])
        assert set(options.get("params", ())) <= {item["name"] for item in operation.get("parameters", ())}
        if headers is None:
            headers = {"Authorization": f"Bearer {self.token}"} if "security" not in operation else {}
        url = path.format(**{"id": "none", "eid": "e1", "name": "none"} | (ids or {}))
        async with self.session.request(method, url, headers=headers, **options) as reply:
            body = await reply.read()
        assert reply.status == status, (route, body)
        described = operation["responses"][str(status)]
        if status < 400:
            self.succeeded.add((method, path))
        if not body:
            assert "content" not in described
            return None
        content = described["content"][reply.content_type]
        if reply.content_type == "application/json":
            body = json.loads(body)
            conform(body, content["schema"])
        return body


def form(**fields):
    data = aiohttp.FormData(fields)
    data.add_field("image", drawn_picture().data, filename="photo.jpg")
    described = OPERATIONS["POST", "/v1/checks"]["requestBody"]["content"]["multipart/form-data"]
    assert set(fields) < set(described["schema"]["properties"])
    return data


async def lists_and_archive(call, check):
    def upload(**fields):
        data = aiohttp.FormData(fields)
        data.add_field("file", b"image,caption\na.jpg,Floods", filename="list.csv")
        return data

    await call("POST /v1/lists/claims", 200, data=upload())
    await call("POST /v1/lists/results", 200, data=upload(outcomes=json.dumps([{"check": check["id"]}])))
    story = {"caption": "Floods", "published": "2015-02-11"}
    [entry] = await call("POST /v1/checks/{id}/archive", 201, ids=check, json=story)
    await call("GET /v1/archive/entries", 200, params={"q": "floods", "limit": 5, "offset": 0})
    await call("GET /v1/archive/entries/{id}/thumbnail", 200, ids=entry)
    await call("PATCH /v1/archive/entries/{id}", 200, ids=entry, json={"caption": "Rain"})
    removal = await call("DELETE /v1/archive/entries/{id}", 200, ids=entry)
    await call("POST /v1/archive/restore", 204, json={"undo": removal["undo"]})
    await call("POST /v1/archive/import", 202, data=upload(), params={"lists": "true"})
    await call("GET /v1/archive/import", 200)
    await call("DELETE /v1/archive/import", 200)


def test_the_description_is_valid_openapi():
    validate(DESCRIPTION)


async def test_every_route_is_described_and_documented_and_no_other(pipeline):
    routes = make_app(pipeline(), print).router.routes()
    real = {(r.method, r.resource.canonical) for r in routes if r.method != "HEAD"}
    documented = re.findall(r"([A-Z]+) (/v1/\S+)", (DOCS / "http.md").read_text("utf-8"))
    assert {route for route in real if route[1].startswith("/v1/")} == set(OPERATIONS) == set(documented)


async def test_every_operation_answers_as_described(served, cli, tmp_path):
    async with aiohttp.ClientSession(served.url) as session:
        call = Client(session, served.token)

        async def follow(ids):
            stream = await call("GET /v1/checks/{id}/events", 200, ids=ids)
            reports = [json.loads(data) for data in re.findall(r"(?m)^data: (.*)$", stream.decode())]
            for report in reports:
                conform(report, {"$ref": "#/components/schemas/Report"})
            return reports[-1]

        await call("GET /v1/health", 200)
        await call("GET /v1/status", 200)
        assert await call("GET /v1/openapi.json", 200) == DESCRIPTION | {"servers": [{"url": served.url}]}
        pairing = await call("POST /v1/pairings", 201, json={"name": "script"})
        await call("GET /v1/pairings/{id}", 200, ids=pairing)
        cli("pair", pairing["code"])
        assert "token" in await call("GET /v1/pairings/{id}", 200, ids=pairing)

        await call("GET /v1/plugins", 200)
        full = {"name": "full"}
        await call(
            "PATCH /v1/plugins/{name}", 200, ids=full, json={"key": "k3y", "most": None, "timeout": 900}
        )
        await call("PATCH /v1/plugins/{name}", 400, ids=full, json={"most": "many"})
        await call("POST /v1/plugins/{name}/test", 200, ids=full)
        assert (await call("POST /v1/plugins/{name}/setup", 200, ids=full))["choices"]

        claim = form(caption="Floods", posted="2024-10-30", page_url="https://news.example/a", capture="file")
        check = await call("POST /v1/checks", 202, data=claim)
        report = await follow(check)
        assert report["evidence"][0]["location"] and report["findings"][0]["attention"] and report["steps"]
        for part in ("", "/picture", "/evidence/{eid}/thumbnail", "/export"):
            await call("GET /v1/checks/{id}" + part, 200, ids=check)
        await call("GET /v1/checks/{id}/export", 200, ids=check, params={"format": "html"})
        await call("GET /v1/checks/{id}/export", 400, ids=check, params={"format": "pdf"})
        await call("PATCH /v1/checks/{id}", 200, ids=check, json={"note": "Asked the desk."})
        await call("PATCH /v1/checks/{id}", 200, ids=check, json={"rating": "False"})
        await call("PATCH /v1/organisation", 200, json={"name": "The Desk"})
        for listing in ("organisation", "ratings", "formats"):
            assert await call(f"GET /v1/{listing}", 200)
        await call("PATCH /v1/checks/{id}", 413, ids=check, json={"note": "a" * 100_000})
        await call("PATCH /v1/checks/{id}/evidence/{eid}", 202, ids=check, json={"rejected": True})
        await call("POST /v1/checks/{id}/evidence", 202, ids=check, json={"url": served.url + "/v1/health"})
        page = {"source": "Bing", "results": [{"url": served.url + "/v1/health", "title": "Floods"}]}
        await call("POST /v1/checks/{id}/results", 202, ids=check, json=page)
        await follow(check)
        slow = await call("POST /v1/checks/{id}/retry", 202, ids=check, json={"caption": "slow"})
        await call("POST /v1/checks/{id}/cancel", 200, ids=slow)
        assert (await call("GET /v1/checks", 200, params={"q": "floods", "limit": 5, "offset": 0}))["checks"]
        await call("POST /v1/checks", 400, data=form(posted="someday"))
        await lists_and_archive(call, check)
        await call("DELETE /v1/checks/{id}", 204, ids=check)

        (tmp_path / "checks.jsonl").write_text('{"url": "https://snopes.com/a", "claim": "It floods."}')
        cli("factchecks", "add", tmp_path / "checks.jsonl")
        assert await call("GET /v1/factchecks", 200, params={"q": "floods"})
        await call("POST /v1/factchecks/update", 202, json={"refresh": False})
        await call("GET /v1/factchecks/status", 200)
        assert call.succeeded == set(OPERATIONS)

        for (method, path), operation in OPERATIONS.items():
            await call(f"{method} {path}", 403, headers={"Origin": "https://news.example"})
            if "security" not in operation:
                await call(f"{method} {path}", 401, headers={})
            if "{" in path and "requestBody" not in operation:
                await call(f"{method} {path}", 404)


@pytest.mark.skipif(not (shutil.which("bash") and shutil.which("curl")), reason="needs bash and curl")
def test_the_docs_script_gets_a_finished_report(served, tmp_path):
    ((_, _, script),) = blocks(DOCS / "http.md")
    (tmp_path / "photo.jpg").write_bytes(drawn_picture().data)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"server": served.url, "CUTLINE_HOME": str(served.home), "PATH": path}
    output = subprocess.check_output(["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, env=env)
    assert json.loads(output)["state"] == "done"
