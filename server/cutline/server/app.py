"""The aiohttp application, and the routes about the server itself."""

import asyncio
import logging
import mimetypes
import re
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

from aiohttp import web

from cutline import limits
from cutline._version import __version__
from cutline.check.checker import Checker
from cutline.errors import NotFound
from cutline.home.clients import Clients, Pairing
from cutline.home.paths import extension_folder
from cutline.plugins.suggestions import Suggestions, suggest
from cutline.server import archive, checks, factchecks, lists, pairing, schemas  # noqa: F401 (`checks` adds its routes)
from cutline.server.guard import ARRIVING, CHECKER, CLIENTS, add_headers, guard
from cutline.server.operations import API, ROUTES, Route, openapi
from cutline.values import PluginRun

log = logging.getLogger("cutline")
_WARM = web.AppKey("warm", asyncio.Event)


def make_app(checker: Checker, announce: Callable[[Pairing, str], None]) -> web.Application:
    """The server's application. Shutting it down closes the checker, which ends the event streams."""
    app = web.Application(middlewares=[guard], client_max_size=limits.JSON_BYTES)
    app[CHECKER], app[ARRIVING], app[CLIENTS] = checker, [], Clients(checker.home)
    app[pairing.ANNOUNCE], app[_WARM] = announce, asyncio.Event()
    app.on_response_prepare.append(add_headers)
    app.cleanup_ctx.append(_lifetime)
    app.cleanup_ctx.append(factchecks.lifetime)
    app.cleanup_ctx.append(archive.lifetime)
    app.on_shutdown.append(lambda _: checker.close())
    for route in ROUTES:
        # A HEAD request would use up a pairing's token.
        options = {"allow_head": "/pairings" not in route.path} if route.method == "GET" else {}
        app.add_routes([web.route(route.method, route.path, route.handle, **options)])
    approval = "/pair/{approval}", pairing.approve
    app.add_routes([web.get("/", _front), web.get(*approval), web.post(*approval)])
    for name, folder in (checker.pages() | {"app": extension_folder()}).items():
        if name not in ("v1", "pair") and re.fullmatch(r"[\w-]+", name) and folder.is_dir():
            _add_folder(app, name, folder)
    return app


async def _lifetime(app: web.Application) -> AsyncIterator[None]:
    # A damaged file stops the server now, and checks that were interrupted are closed or taken up again.
    await app[CHECKER].history(limit=0)
    await asyncio.to_thread(app[CLIENTS].tokens)

    async def warm_up() -> None:
        try:
            await app[CHECKER].warm_up()
            app[_WARM].set()
        except Exception as error:
            log.error("The models could not be loaded: %s", error)

    warming = asyncio.create_task(warm_up())
    yield
    warming.cancel()


def _add_folder(app: web.Application, name: str, folder: Path) -> None:
    async def index(request: web.Request) -> web.StreamResponse:
        if not request.path.endswith("/"):
            raise web.HTTPFound(f"/{name}/")
        if not (folder / "index.html").is_file():
            raise NotFound("There is no such page.")
        return web.FileResponse(folder / "index.html")

    # Windows may have scripts registered as plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.add_routes([web.get(f"/{name}", index), web.get(f"/{name}/", index), web.static(f"/{name}", folder)])


async def _front(_: web.Request) -> web.Response:
    raise web.HTTPFound("/app/app.html")


@Route("GET", "/v1/health", schemas.Health)
async def health(request: web.Request) -> schemas.Health:
    """See whether the server is up."""
    return schemas.Health(__version__, API, ready=request.app[_WARM].is_set())


@Route("GET", "/v1/openapi.json", dict[str, Any])
async def describe(request: web.Request) -> dict[str, Any]:
    """Fetch this description."""
    return openapi(f"http://{request.host}")


@Route("GET", "/v1/status", schemas.ServerStatus)
async def status(request: web.Request) -> schemas.ServerStatus:
    """See what the server is doing."""
    checker = request.app[CHECKER]
    providers = checker.models.providers() if request.app[_WARM].is_set() else {}
    return schemas.ServerStatus(__version__, checker.offline, providers, running=len(checker.running()))


@Route("GET", "/v1/plugins", list[schemas.Plugin])
async def list_plugins(request: web.Request) -> list[dict[str, Any]]:
    """List the plugins and their settings."""
    return request.app[CHECKER].plugins()


@Route("PATCH", "/v1/plugins/{name}", schemas.Plugin)
async def configure_plugin(request: web.Request, body: schemas.SettingChanges) -> dict[str, Any]:
    """Store settings, all or none."""
    checker, name = request.app[CHECKER], request.match_info["name"]
    # It runs a plugin's hooks.
    return await asyncio.to_thread(checker.configure, name, body.model_extra or {})


@Route("POST", "/v1/plugins/{name}/setup", Suggestions)
async def suggest_settings(request: web.Request) -> Suggestions:
    """Let a plugin look for settings to choose from. Nothing is stored."""
    return await suggest(request.app[CHECKER].registry.get(request.match_info["name"]))


@Route("POST", "/v1/plugins/{name}/test", PluginRun)
async def test_plugin(request: web.Request) -> PluginRun:
    """Put one real query to a plugin."""
    return await request.app[CHECKER].try_plugin(request.match_info["name"])
