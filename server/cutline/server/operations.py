"""Declares each route once: the declaration validates its requests, and describes it in OpenAPI."""

import asyncio
import inspect
import json
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from aiohttp import web
from pydantic import ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from cutline.check.check import Check
from cutline.messages.translating import translated
from cutline.server.bodies import read_json, read_query
from cutline.server.guard import CHECKER, OPEN, language_of
from cutline.server.schemas import Error
from cutline.values.encoding import to_json
from cutline.values.validation import Fields

API = 1
JSON = "application/json"
ROUTES: list["Route"] = []
_CONFIG = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)
_ABOUT = "Checks whether a picture shows what its caption says. Replies may gain fields within a version."
_TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "From pairing, or `cutline token create NAME`.",
}
_OTHER_FAULTS = "The upload stalled (408), storage failed (507), or Cutline did."


@dataclass
class Route:
    """Decorates a handler, and adds it to `ROUTES`.

    The handler names what it takes: the `request`, the `check` in the path, and a `query` or `body` of the
    annotated type. It returns a response, a check, or a value to send as JSON.
    """

    method: str
    path: str
    reply: Any
    """The reply's type, or a type for each media type."""
    status: int = 200
    form: type[Fields] | None = None
    """The multipart form, which the handler reads itself."""
    queued: bool = False
    """Whether a full queue refuses it."""

    def __call__(self, handler: Callable[..., Awaitable[Any]]) -> None:
        self.handler, self.takes = handler, handler.__annotations__
        self.replies = self.reply if isinstance(self.reply, dict) else {JSON: self.reply}
        ROUTES.append(self)

    async def handle(self, request: web.Request) -> web.StreamResponse:
        given = {"request": request, "query": read_query(request, self.takes.get("query", Fields))}
        if not self.form:
            given["body"] = await read_json(request, self.takes.get("body", Fields))
        if "check" in self.takes:
            given["check"] = await request.app[CHECKER].open(request.match_info["id"])
        work = self.handler(**{name: value for name, value in given.items() if name in self.takes})
        # A client that leaves must not leave a change half made, such as a check stored and never run.
        reply = await (work if self.method == "GET" else asyncio.shield(work))
        if isinstance(reply, web.StreamResponse):
            return reply
        data = await reply.as_json() if isinstance(reply, Check) else to_json(reply)
        return web.json_response(translated(data, language_of(request)), status=self.status)

    def describe(self, schemas: Mapping[Any, Any]) -> dict[str, Any]:
        """The OpenAPI operation, given the schema of each type of reply."""
        summary, _, details = (inspect.getdoc(self.handler) or "").partition("\n\n")
        filters = self.takes.get("query", Fields).model_json_schema()["properties"]
        body = self.form or self.takes.get("body")
        names, is_open = re.findall(r"{(\w+)}", self.path), bool(OPEN.fullmatch(self.path))
        refusals = {400: True, 401: not is_open, 403: True, 404: names, 413: body, 429: self.queued}

        def response(description: str, replies: Mapping[str, Any]) -> dict[str, Any]:
            content = {media_type: {"schema": schemas[kind]} for media_type, kind in replies.items()}
            return {"description": description} | ({"content": content} if content else {})

        described: dict[str, Any] = {
            "operationId": to_camel(self.handler.__name__),
            "summary": summary,
            "parameters": [
                *({"name": n, "in": "path", "required": True, "schema": {"type": "string"}} for n in names),
                *({"name": name, "in": "query", "schema": schema} for name, schema in filters.items()),
            ],
            "responses": {
                self.status: response(details or HTTPStatus(self.status).phrase, self.replies),
                **{n: response(HTTPStatus(n).phrase, {JSON: Error}) for n in refusals if refusals[n]},
                "default": response(_OTHER_FAULTS, {JSON: Error}),
            },
        }
        if body:
            content = {"multipart/form-data" if self.form else JSON: {"schema": _inlined(body)}}
            described["requestBody"] = {"required": True, "content": content}
        return described | ({"security": []} if is_open else {})


def _inlined(model: type[Fields]) -> dict[str, Any]:
    """A request's schema with its nested models in place, since a reference would not resolve from there."""
    schema = model.model_json_schema()
    nested = schema.pop("$defs", {})

    def resolve(node: dict[str, Any]) -> dict[str, Any]:
        return dict(nested[node["$ref"].rpartition("/")[2]]) if "$ref" in node else node

    return dict(json.loads(json.dumps(schema), object_hook=resolve))


def openapi(server: str) -> dict[str, Any]:
    """The OpenAPI document of all routes."""
    kinds = [Error, *(kind for route in ROUTES for kind in route.replies.values())]
    # Pydantic takes a configuration for plain dataclasses only from a type that holds them.
    together = TypeAdapter(tuple[*kinds], config=_CONFIG).json_schema(  # type: ignore[valid-type]
        mode="serialization", ref_template="#/components/schemas/{model}"
    )
    schemas = dict(zip(kinds, together["prefixItems"], strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.method.lower()] = route.describe(schemas)
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Cutline", "version": str(API), "description": _ABOUT},
        "servers": [{"url": server}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {"securitySchemes": {"token": _TOKEN}, "schemas": together["$defs"]},
    }
    # Clients know the stored forms of values by the values' own names.
    return dict(json.loads(re.sub(r"\bStored(?=[A-Z])", "", json.dumps(document))))
