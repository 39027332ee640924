"""A picture's bytes, and the one way to decode them."""

from __future__ import annotations

import hashlib
import io
import os
import re
import threading
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached

from cutline.errors import BadInput, TooLarge
from cutline.limits import ARCHIVED_SCENES, PICTURE_BYTES, VIDEO_BYTES

if TYPE_CHECKING:
    from PIL.Image import Image

    from cutline.pictures.embedded import Embedded

_USUAL_SIZE = 1024
_SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/gif": rb"GIF8[79]a",
    "image/tiff": rb"II[*+]\0|MM\0[*+]",
    "image/bmp": rb"BM",
    "image/webp": rb"RIFF....WEBP",
    # The first box lists brands of four letters each.
    "image/avif": rb"....ftyp(?:....){,13}?avi[fs]",
    "image/heic": rb"....ftyp(?:....){,13}?(?:hei[cxms]|hev[cx]|m[is]f1)",
    "video/quicktime": rb"....(?:ftypqt|moov|mdat|wide)",
    # Canon's raw files and sound files have the same box.
    "video/mp4": rb"....ftyp(?!crx|M4[ABP])",
    "video/webm": rb"\x1a\x45\xdf\xa3",
}

# OpenCV reads this as it loads. It would write each damaged video's faults to standard error.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")

_ANIMATIONS = ("image/gif", "image/webp", "image/png", "image/avif")


def size_limit(head: bytes) -> tuple[int, str]:
    """The most bytes that a file with these first bytes may have, and what it is."""
    return (VIDEO_BYTES, "video") if Picture(head).is_video else (PICTURE_BYTES, "picture")


@dataclass(frozen=True)
class Picture:
    """An encoded picture or video file. Decoding is slow, so do it off the event loop."""

    data: bytes = field(repr=False)

    @classmethod
    def open(cls, path: str | Path) -> Picture:
        """Read a file without decoding it."""
        try:
            with Path(path).open("rb") as file:
                limit, kind = size_limit(file.peek(64))
                too_large = os.fstat(file.fileno()).st_size > limit
                data = b"" if too_large else file.read(limit + 1)
        except OSError as error:
            raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
        if too_large or len(data) > limit:
            raise TooLarge(f"{path} is larger than the limit of {limit >> 20} MB for a {kind}.")
        return cls(data)

    @cached_property
    def digest(self) -> str:
        """The file's SHA-256."""
        return hashlib.sha256(self.data).hexdigest()

    @property
    def media_type(self) -> str:
        """What the first bytes say that it is; `application/octet-stream` if no picture format."""
        known = (kind for kind, start in _SIGNATURES.items() if re.match(start, self.data, re.DOTALL))
        return next(known, "application/octet-stream")

    @property
    def is_video(self) -> bool:
        """A video has `scenes`, and no pixels of its own."""
        return self.media_type.startswith("video/")

    def scenes(self, most: int = ARCHIVED_SCENES) -> list[tuple[float, Picture]]:
        """The sharpest frame of each scene of a video or animation, with its time in seconds.

        A still picture has none, and nor has an animation that shows no more than its first frame does.
        """
        from cutline.pictures.decoding import is_animated

        if not (
            self.is_video or (self.media_type in _ANIMATIONS and is_animated(self.data, self.media_type))
        ):
            return []
        from cutline.pictures.scenes import pick_scenes
        from cutline.pictures.videos import samples

        scenes = pick_scenes(samples(self.data, self.media_type), most)
        if len(scenes) == 1 and not self.is_video and scenes[0].opens:
            return []
        return [(scene.seconds, Picture(scene.jpeg)) for scene in scenes]

    def check(self) -> None:
        """Raise `BadInput` or `TooLarge` unless it can be decoded. The decoding is kept for later use."""
        shared_pixels(self)

    def image(self, longest: int = 1024) -> Image:
        """Upright 8-bit sRGB, scaled down to fit `longest`: the caller's own copy. Raises as `check` does."""
        from PIL.Image import Resampling

        shared = shared_pixels(self, max(longest, _USUAL_SIZE))
        scale = longest / max(shared.size)
        if scale >= 1:
            return shared.copy()
        size = max(1, round(shared.width * scale)), max(1, round(shared.height * scale))
        return shared.resize(size, Resampling.BICUBIC, reducing_gap=2)

    def jpeg(self, longest: int = 1024, quality: int = 85) -> bytes:
        """A plain JPEG without metadata."""
        buffer = io.BytesIO()
        self.image(longest).save(buffer, "JPEG", quality=quality)
        return buffer.getvalue()

    def embedded(self, sidecar: bytes = b"") -> Embedded:
        """The file's own `caption`, `title`, `credit`, `place`, `taken` and `location`, all editable.

        `sidecar` is an XMP file that was kept beside it, and comes first.
        """
        from cutline.pictures.embedded import read_embedded

        return read_embedded(self.data, self.media_type, sidecar)


@cached(
    LRUCache(64 * 2**20, getsizeof=lambda image: 4 * image.width * image.height),
    key=lambda picture, least=_USUAL_SIZE: (picture.digest, least),
    condition=threading.Condition(),  # Threads that want one picture share one decoding.
)
def shared_pixels(picture: Picture, least: int = _USUAL_SIZE) -> Image:
    """The one decoding that serves every caller, under twice `least` in size. For the core, to read only."""
    from cutline.pictures.decoding import decode

    return decode(picture.data, picture.media_type, least)
