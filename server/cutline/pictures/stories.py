"""Finds the words laid over a picture that fills a phone's screen, as in a story."""

from collections.abc import Sequence

from cutline.pictures.boxes import Box

_LEAST_TALLNESS = 1.7
_STATUS_BAR = 0.06
_HEADER, _FOOTER = 0.14, 0.91
"""As shares of the screen's height."""
_LEAST_LENGTH = 6
"""In line heights."""


def status_bar(size: tuple[int, int], lines: Sequence[Box]) -> list[Box]:
    """Return the lines that lie where a phone shows its clock."""
    width, height = size
    tall = height >= _LEAST_TALLNESS * width
    return [box for box in lines if tall and box[3] < _STATUS_BAR * height and box[3] - box[1] < 0.1 * width]


def overlaid(size: tuple[int, int], lines: Sequence[Box]) -> list[Box]:
    """Return the largest long line and those of its size, without the app's bars and its side buttons."""
    width, height = size
    middle = [b for b in lines if b[1] > _HEADER * height and b[3] < _FOOTER * height and b[0] < 0.8 * width]
    long = [box for box in middle if box[2] - box[0] > _LEAST_LENGTH * _height(box)]
    if not long:
        return []
    usual = _height(max(long, key=lambda box: (box[2] - box[0]) * _height(box)))
    sized = [box for box in middle if 0.65 * usual < _height(box) < 1.5 * usual]
    own = [box for box in sized if box in long]
    for _ in sized:
        own = [box for box in sized if any(abs(box[1] - other[1]) < 1.6 * usual for other in own)]
    return _in_reading_order(own)


def _in_reading_order(lines: Sequence[Box]) -> list[Box]:
    def level(box: Box) -> int:
        return min(other[1] for other in lines if abs(other[1] - box[1]) < _height(box) / 2)

    return sorted(lines, key=lambda box: (level(box), box[0]))


def _height(box: Box) -> int:
    return box[3] - box[1]
