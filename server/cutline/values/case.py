"""A check as it is handed to an export format."""

import hashlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Literal, Self

from cutline._version import __version__
from cutline.messages import Value, say
from cutline.values.stored import StoredReport


@dataclass(frozen=True, kw_only=True)
class Copy:
    """A copy of a picture. The report's own hashes are those of the original files."""

    media_type: str = "image/jpeg"
    sha256: str
    base64: str

    @classmethod
    def of(cls, jpeg: bytes) -> Self:
        return cls(sha256=hashlib.sha256(jpeg).hexdigest(), base64=b64encode(jpeg).decode("ascii"))

    @property
    def data(self) -> bytes:
        return b64decode(self.base64)


@dataclass(frozen=True, kw_only=True)
class Case:
    """A report with copies of its pictures. Its addresses have lost whatever may be a credential."""

    format: Literal["cutline-case"] = "cutline-case"
    version: int = 1
    cutline: str = __version__
    exported: str
    report: StoredReport
    picture: Copy | None
    thumbnails: dict[str, Copy]
    """By the id of the evidence, or of a video's scene (`p1`)."""
    organisation: str = ""
    """The user's, which signs their rating."""
    language: str = "en"
    """The reader's, in which the report's own sentences are."""

    def say(self, text: str, plural: str = "", /, **values: Value) -> str:
        """Fill in an English sentence's `{placeholders}`, in `language` if Cutline has a translation."""
        from cutline.messages.translating import translator

        return translator(self.language).translate(say(text, plural, **values))
