"""Receives many files into one folder. No name that a client sends can lead out of it."""

import asyncio
import shutil
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from aiohttp import BodyPartReader, web

from cutline import limits
from cutline.errors import BadInput, TooLarge
from cutline.home.files import StorageError
from cutline.messages import say
from cutline.server.bodies import form_parts, upload_deadline
from cutline.values.validation import Fields

_PATH_BYTES = 4_096
_CHUNK_BYTES = 2**20
_SPARE_BYTES = 256 * 2**20
"""The room to leave on the disk."""


class FilesForm(Fields):
    """Any number of files."""

    path: list[str] = []  # noqa: RUF012
    """Sent before a `file`: its place in a folder, as in `trip/day 1/a.jpg`. By default its name."""
    file: list[bytes]


async def receive_files(request: web.Request, folder: Path, received: Callable[[int], object]) -> None:
    """Save a `FilesForm` in `folder`, and tell `received` how many files have come."""
    room = (await asyncio.to_thread(shutil.disk_usage, folder)).free - _SPARE_BYTES
    no_room = TooLarge(say("The disk has no room for a passing copy of these files. Add fewer at a time."))
    if (request.content_length or 0) > room:
        raise no_room
    files, path = 0, ""
    async with upload_deadline() as extend:
        async for part in form_parts(request, "file"):
            if part.name == "path" and not path:
                path = await _read_path(part)
                continue
            if part.name != "file":
                raise BadInput(f"`{part.name!s:.60}` is out of place. This takes `path`, then `file`.")
            if (files := files + 1) > (most := limits.UPLOADED_FILES):
                raise TooLarge(say("The page takes up to {most} files at a time.", most=most))
            with await asyncio.to_thread(_create, folder, path or part.filename or "", files) as file:
                while not part.at_eof():
                    extend()
                    chunk = await part.read_chunk(_CHUNK_BYTES)
                    if (room := room - len(chunk)) < 0:
                        raise no_room
                    await asyncio.to_thread(file.write, chunk)
            path = ""
            received(files)
    if not files:
        raise BadInput("The form has no `file`.")


async def _read_path(part: BodyPartReader) -> str:
    data = b""
    while not part.at_eof():
        if len(data := data + await part.read_chunk()) > _PATH_BYTES:
            raise TooLarge(f"A `path` is longer than {_PATH_BYTES:,} bytes.")
    return data.decode(errors="replace")


def _create(folder: Path, name: str, number: int) -> BinaryIO:
    """Open a new file under `folder`. A name that is taken gets the file's `number`."""
    spelled, path = PureWindowsPath(name), folder / name
    plain = spelled.name and not spelled.root and ".." not in spelled.parts and "\0" not in name
    try:
        if not plain or folder.resolve() not in path.resolve().parents:
            raise BadInput(f"{name!r:.80} is not a name within the upload.")
        path.parent.mkdir(parents=True, exist_ok=True)
        return (path.with_stem(f"{path.stem} ({number})") if path.exists() else path).open("xb")
    except OSError as error:
        raise StorageError(f"Cannot keep {name!r:.80}: {error.strerror}.") from error
