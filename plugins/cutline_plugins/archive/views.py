"""Cuts the small views of a picture that the candidate model is shown."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cutline import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

Region = tuple[float, float, float, float]

_SIDE = 128
"""A little more than the model sees, so that it has nothing large to decode or resize."""


def views(image: Image, regions: Iterable[Region]) -> list[Picture]:
    """Return each region (left, top, width and height, as shares) as a small picture. It blocks."""
    return [_view(image, region) for region in regions]


def _view(image: Image, region: Region) -> Picture:
    left, top = int(region[0] * image.width), int(region[1] * image.height)
    width, height = max(1, int(region[2] * image.width)), max(1, int(region[3] * image.height))
    box = left, top, min(left + width, image.width), min(top + height, image.height)
    buffer = io.BytesIO()
    image.reduce((max(1, width // _SIDE), max(1, height // _SIDE)), box).save(buffer, "BMP")
    return Picture(buffer.getvalue())
