"""Reads a request's query and body, within limits on size and time."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import PureWindowsPath

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError

from cutline import limits
from cutline.errors import BadInput, TooLarge
from cutline.pictures import size_limit
from cutline.values.validation import M, read_fields

_FORM_BYTES = limits.VIDEO_BYTES + limits.JSON_BYTES
_LARGE_PICTURE = (
    f"The file is larger than {limits.PICTURE_BYTES >> 20} MB for a picture, "
    f"or {limits.VIDEO_BYTES >> 20} MB for a video."
)
_TWICE = "`{:.60}` is given more than once."


async def read_json(request: web.Request, model: type[M]) -> M:
    async with upload_deadline():
        data = await request.read()
    try:
        body = json.loads(data or b"{}")
    except (ValueError, RecursionError) as error:
        raise BadInput("The body is not valid JSON.") from error
    if not isinstance(body, dict):
        raise BadInput("The body must be a JSON object.")
    return read_fields(model, body)


def read_query(request: web.Request, model: type[M]) -> M:
    """Read the query. A known parameter that is left empty has its default."""
    for name in request.query:
        if len(request.query.getall(name)) > 1:
            raise BadInput(_TWICE.format(name))
    return read_fields(model, {k: v for k, v in request.query.items() if v or k not in model.model_fields})


def form_size(request: web.Request) -> int:
    """The form's size, or the largest picture's if it states none. One too large is refused unread."""
    if (request.content_length or 0) > _FORM_BYTES:
        raise TooLarge(_LARGE_PICTURE)
    return request.content_length or limits.PICTURE_BYTES + limits.JSON_BYTES


def _picture_limit(head: bytes) -> tuple[int, str]:
    return size_limit(head)[0], _LARGE_PICTURE


async def read_form(
    request: web.Request,
    model: type[M],
    file: str = "image",
    limit: Callable[[bytes], tuple[int, str]] = _picture_limit,
    text_limit: int = limits.JSON_BYTES,
) -> M:
    """Read a form whose field `file` is bytes, and whose other fields are text.

    `limit` gives the most bytes for a file that starts so, and the refusal. The file's own name is the
    default for `file_name`.
    """
    fields: dict[str, str | bytes] = {}
    text_bytes, file_name = 0, ""
    long_text = f"The caption and other text fields are larger than {text_limit >> 20} MB."
    async with upload_deadline():
        async for part in form_parts(request, file):
            if len(fields) > len(model.model_fields):
                raise BadInput("The form has too many parts.")
            if (name := part.name or "") in fields:
                raise BadInput(_TWICE.format(name))
            data, is_file = bytearray(), name == file
            while not part.at_eof():
                data += await part.read_chunk(2**16)
                most, refusal = limit(bytes(data[:64])) if is_file else (text_limit - text_bytes, long_text)
                if len(data) > most:
                    raise TooLarge(refusal)
            if is_file:
                fields[name], file_name = bytes(data), PureWindowsPath(part.filename or "").name
                continue
            text_bytes += len(data)
            try:
                fields[name] = data.decode(part.get_charset("utf-8"))
            except (UnicodeError, LookupError) as error:
                raise BadInput(f"The field {name!r:.40} is not UTF-8 text.") from error
    # A client gives a file that has no name one such as "blob".
    if "." in file_name and "file_name" in model.model_fields:
        fields.setdefault("file_name", file_name[-255:])
    return await asyncio.to_thread(read_fields, model, fields)  # Reading a date can load a slow library.


async def form_parts(request: web.Request, file: str) -> AsyncIterator[BodyPartReader]:
    if request.content_type != "multipart/form-data":
        raise BadInput(f"Send the form as multipart/form-data, with the file as `{file}`.")
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader):
            raise BadInput("The form has nested parts.")
        yield part


@asynccontextmanager
async def upload_deadline() -> AsyncIterator[Callable[[], None]]:
    """Limit the time for reading a body. It yields a function that starts that time anew."""
    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS) as deadline:
            yield lambda: deadline.reschedule(asyncio.get_running_loop().time() + limits.UPLOAD_SECONDS)
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    except (ValueError, AssertionError, RuntimeError, HttpProcessingError, web.RequestPayloadError) as error:
        raise BadInput("The body is malformed or cut short.") from error
