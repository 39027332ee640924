"""A perceptual hash: the signs of a picture's lowest frequencies."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from cv2.typing import MatLike

from cutline.values import Region

_WHOLE = (0.0, 0.0, 1.0, 1.0)
_FREQUENCIES = np.cos(np.pi / 64 * np.outer(np.arange(1, 9), 2 * np.arange(32) + 1))


@dataclass(frozen=True)
class Fingerprint:
    """64 bits that survive resizing and recompression. Close ones propose a match and never prove it."""

    bits: int
    mirrored: int
    """The bits of the mirror image."""
    region: Region = _WHOLE
    """The part of the picture that was hashed: left, top, width and height, as shares."""

    @classmethod
    def of(cls, grey: MatLike, region: Region = _WHOLE) -> Self:
        small = cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA)
        return cls(_bits(small), _bits(small[:, ::-1]), region)


def _bits(small: MatLike) -> int:
    spectrum = _FREQUENCIES @ small.astype(np.float64) @ _FREQUENCIES.T
    return int.from_bytes(np.packbits(spectrum > np.median(spectrum)).tobytes())
