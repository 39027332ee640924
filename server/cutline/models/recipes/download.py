"""Downloads a default model's pinned files from the Hugging Face hub, and resumes where it was cut off."""

import time
from collections.abc import Callable
from pathlib import Path

import httpx2
from huggingface_hub import constants, hf_hub_url, try_to_load_from_cache

from cutline.errors import CutlineError
from cutline.models.defaults import Pin
from cutline.models.manifest import checksum

WEIGHTS = "model.safetensors"

_LARGEST = 2**30
_TIMEOUT = httpx2.Timeout(60, connect=10)
_OTHER_WAY = "or run `cutline models install FILE` with a pack from another machine"

Progress = Callable[[int, int], None]
"""Hears how many bytes of a file are here, and of how many."""


def fetch(pin: Pin, name: str, folder: Path, progress: Progress) -> Path:
    """The file, with the pinned checksum. Unless a copy is at hand, it is downloaded into `folder`."""
    target, expected = folder / pin.files[name], pin.files[name]
    for path in (_in_hub_cache(pin, name), target):
        if path and path.is_file() and checksum(path) == expected:
            return path
    if constants.HF_HUB_OFFLINE:
        raise CutlineError(
            f"{pin.source} cannot be downloaded offline. Run `cutline models prepare` online, {_OTHER_WAY}."
        )
    folder.mkdir(parents=True, exist_ok=True)
    target.touch()
    try:
        _download(hf_hub_url(pin.source, name, revision=pin.revision), target, progress)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:160].rstrip(".")
        raise CutlineError(
            f"Cannot download {pin.source}: {cause}. What has come is kept. "
            f"Check the network and run `cutline models prepare` to go on, {_OTHER_WAY}."
        ) from error
    if checksum(target) != expected:
        target.unlink()
        raise CutlineError(
            f"Cannot download {pin.source}: {name} has not the pinned checksum, and is deleted. "
            f"Run `cutline models prepare` to fetch it again, {_OTHER_WAY}."
        )
    return target


def at_hand(pin: Pin) -> bool:
    """Whether the hub's own client has left the weights on this machine."""
    return _in_hub_cache(pin, WEIGHTS) is not None


def _in_hub_cache(pin: Pin, name: str) -> Path | None:
    cached = try_to_load_from_cache(pin.source, name, revision=pin.revision)
    return Path(cached) if isinstance(cached, str) else None


def _download(url: str, target: Path, progress: Progress) -> None:
    """Go on through broken connections for as long as each gets further."""
    with httpx2.Client(follow_redirects=True, timeout=_TIMEOUT) as client:
        while True:
            before = target.stat().st_size
            try:
                return _append(client, url, target, progress)
            except httpx2.TransportError:
                if target.stat().st_size <= before:
                    raise
                time.sleep(1)


def _append(client: httpx2.Client, url: str, target: Path, progress: Progress) -> None:
    start = target.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with client.stream("GET", url, headers=headers) as reply:
        if reply.status_code == httpx2.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # There is no more to come, so the checksum decides.
        if not reply.is_success:
            raise httpx2.HTTPError(f"the hub answered {reply.status_code} {reply.reason_phrase}")
        with target.open("ab" if reply.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as file:
            total, told = file.tell() + int(reply.headers.get("Content-Length", 0)), 0.0
            for chunk in reply.iter_bytes():
                file.write(chunk)
                if file.tell() > _LARGEST:
                    return
                if time.monotonic() > told + 0.5:
                    file.flush()
                    progress(file.tell(), max(total, file.tell()))
                    told = time.monotonic()
