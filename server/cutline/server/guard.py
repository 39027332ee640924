"""Checks who is asking, and turns errors into JSON refusals."""

import asyncio
import logging
import re
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web
from aiohttp.typedefs import Handler

from cutline.check.checker import Checker
from cutline.errors import Busy, CutlineError, NotFound, TooLarge
from cutline.home.clients import Clients
from cutline.home.files import StorageError
from cutline.messages.translating import language_for, translated
from cutline.server.schemas import Error, ErrorCode
from cutline.values.encoding import to_json

log = logging.getLogger("cutline")

CHECKER = web.AppKey("checker", Checker)
ARRIVING = web.AppKey("arriving", list[int])
"""The sizes of the claims that are on their way into the queue."""
CLIENTS = web.AppKey("clients", Clients)

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.I)
_EXTENSION = re.compile(r"(chrome|moz|safari-web)-extension://[\w-]+")
OPEN = re.compile(r"/v1/(health|openapi\.json|pairings(/[^/]+)?)")
_STATUSES = {TooLarge: 413, NotFound: 404, Busy: 429, StorageError: 507, CutlineError: 400}
_CODES: dict[int, ErrorCode] = {
    401: "unpaired", 403: "forbidden", 404: "not-found", 413: "too-large", 429: "busy", 500: "internal",
    507: "storage",
}  # fmt: skip
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none';"
    " base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_UNPAIRED = "The token is missing or revoked. Pair, or run `cutline token create NAME`."
_token_thread = ThreadPoolExecutor(1, thread_name_prefix="tokens")


def language_of(request: web.Request) -> str | None:
    """The language to answer a browser in. None for a program, which names none."""
    return language_for(request.headers.get("Accept-Language", ""))


def refusal(request: web.Request, status: int, message: str) -> web.Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}}.get(status)
    error = Error(message, _CODES.get(status, "bad-input"))
    return web.json_response(translated(to_json(error), language_of(request)), status=status, headers=headers)


async def paired(request: web.Request) -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return False
    return await asyncio.wrap_future(_token_thread.submit(request.app[CLIENTS].accepts, token.strip()))


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    if not _OWN_HOST.fullmatch(host):
        return refusal(request, 403, "Cutline answers only as 127.0.0.1 or localhost.")
    if origin is not None and origin != f"http://{host}" and not _EXTENSION.fullmatch(origin):
        return refusal(request, 403, "A web page may not call Cutline.")
    try:
        if request.path.startswith("/v1/") and not OPEN.fullmatch(request.path) and not await paired(request):
            return refusal(request, 401, _UNPAIRED)
        return await handler(request)
    except CutlineError as error:
        return refusal(
            request, next(n for kind, n in _STATUSES.items() if isinstance(error, kind)), str(error)
        )
    except web.HTTPClientError as error:
        return refusal(request, error.status, f"{error.reason}.")
    except (web.HTTPException, ConnectionError):
        raise
    except Exception:
        log.exception("A request to %s failed.", request.path)
        return refusal(request, 500, "Cutline failed on this request. Its terminal shows why.")


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
