"""How upright rectangles in a picture lie to one another."""

from collections.abc import Iterable

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def inside(box: Box, outer: Box) -> bool:
    """Whether the middle of `box` lies in `outer`."""
    return outer[0] < (box[0] + box[2]) / 2 < outer[2] and outer[1] < (box[1] + box[3]) / 2 < outer[3]


def in_column(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2]


def is_above(one: Box, other: Box) -> bool:
    return one[1] + one[3] < other[1] + other[3]


def distance(one: Box, other: Box) -> int:
    """Return the height of the gap between them."""
    return max(0, one[1] - other[3], other[1] - one[3])


def gap(one: Box, other: Box) -> Box:
    """Return the strip that lies between them, as wide as both together."""
    return min(one[0], other[0]), min(one[3], other[3]), max(one[2], other[2]), max(one[1], other[1])
