"""Tells lettering, banners and logos, which are laid over a photo, from changes to what it shows."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from cv2.typing import MatLike

from cutline.matching.residual import Plane
from cutline.matching.sketch import Mask

Owner = Literal["ours", "theirs"]
Margins = tuple[float, float, float, float]
"""The room to the left of a patch, above it, to its right and below it, as shares of a picture."""


@dataclass(frozen=True)
class Patch:
    """One place where two pictures differ, with a little of what lies around it."""

    ours: Plane
    theirs: Plane
    differs: Mask
    """The pixels of this patch that differ."""
    agrees: Mask
    """Those that differ in no patch."""
    margins: tuple[Margins, ...]
    """Within the photo, and within each file, since a crop or a border moves the edges."""


def overlay_owner(patch: Patch) -> Owner | None:
    """Say which picture has something laid over it here. None if the content differs."""
    ours, theirs = patch.ours[patch.differs], patch.theirs[patch.differs]
    around = _surroundings(patch)[patch.differs]
    # What is laid on a picture stands out from its surroundings more than what it hides.
    mine, other = (np.linalg.norm(pixels - around, axis=1) for pixels in (ours, theirs))
    gained, lost = (mine - other)[other < 0.4 * mine].sum(), (other - mine)[mine < 0.4 * other].sum()
    added = float((gained + 1) / (gained + lost + 2))
    outline = cv2.minAreaRect(np.argwhere(patch.differs).astype(np.float32))
    short, long = sorted(side + 1 for side in outline[1])
    filled = float(patch.differs.sum() / (short * long))
    sides: tuple[tuple[Owner, Plane, Plane, float], ...] = (
        ("ours", patch.ours, patch.theirs, added),
        ("theirs", patch.theirs, patch.ours, 1 - added),
    )
    for owner, top, under, share in sorted(sides, key=lambda side: -side[3]):
        inks = _Inks.of(top, patch.differs)
        tinted = _shows_through(top, under, patch.differs)
        drawn = inks.share > 0.6 or tinted
        if share > 0.3 and any(_is_furniture(margins, drawn, filled, inks) for margins in patch.margins):
            return owner
        # An object that was painted out also stands out, so more is asked of the copy's lettering.
        line = long > 3 * short
        strokes = filled < 0.8 and _stroke(patch.differs) < min((0.7 if line else 0.45) * short, long / 6)
        # A pasted photo that partly blends in leaves strokes too, but in many colours.
        if strokes and share > 0.85 and ((line or drawn) if owner == "ours" else (line and drawn)):
            return owner
        if owner == "ours" and strokes and line and (top - under)[patch.differs][:, 0].min() > 0:
            return owner  # A white watermark on a busy photo hardly stands out, but it only ever brightens.
        if share > 0.75 and long > 6 * short and filled < 0.9 and inks.ground < 0.2:
            return owner
        if share > 0.8 and long > 1.8 * short and inks.are_letters:
            return owner
    return None


def is_drawn(ours: Plane, theirs: Plane, where: Mask) -> bool:
    """Whether either picture holds a border, a page or a tint there, and so no other scene."""
    return _shows_through(ours, theirs, where) or any(_Inks.of(p, where).share > 0.75 for p in (ours, theirs))


def _is_furniture(margins: Margins, drawn: bool, filled: float, inks: "_Inks") -> bool:
    """Whether it has the place and the look of a banner, a border, a label or a logo."""
    left, top, right, bottom = margins
    width, height = 1 - left - right, 1 - top - bottom
    sideways, upright = min(left, right), min(top, bottom)
    if (width > 0.85 and height < 0.35) or (height > 0.9 and width < 0.2):
        return drawn or filled > 0.8
    if sideways < 0.07 and upright < 0.09 and height < 0.3 and width * height < 0.08:
        return drawn or inks.share > 0.45
    # A story's words lie on a plate, as a sign's do, but it is broad and is set in the middle.
    if width > 0.45 and abs(left - right) < 0.04 and inks.share > 0.9 and inks.sharp > 0.2:
        return True
    return drawn and upright < 0.08 and height < 0.25 and width > 0.35


def _surroundings(patch: Patch) -> Plane:
    """What the pixels that agree suggest for those that do not."""
    known = patch.agrees.astype(np.float32)
    both = (patch.ours + patch.theirs) / 2 * known[..., None]
    total, weight = np.zeros_like(both), np.full_like(known, 1e-9)
    for size, say in ((7, 1), (21, 0.05), (101, 0.001)):
        total += say * cv2.blur(both, (size, size))
        weight += say * cv2.blur(known, (size, size))
    return np.asarray(total / weight[..., None], np.float32)


def _stroke(mask: Mask) -> float:
    """The width of the thicker strokes of a shape."""
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)
    return 2 * float(np.percentile(depth[depth > 0], 95)) if mask.any() else 0.0


def _shows_through(top: Plane, under: Plane, differs: Mask) -> bool:
    """Whether the detail of one is still there in the other, as under a watermark or a tinted bar."""
    inner = cv2.erode(differs.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    if inner.sum() < 30:
        return False
    first, second = (np.tanh(_detail(pixels)[inner] / 2) for pixels in (top, under))
    return bool(first @ second > 0.55 * np.linalg.norm(first) * np.linalg.norm(second))


def _detail(pixels: Plane) -> MatLike:
    luma = cv2.extractChannel(pixels, 0)
    return luma - cv2.blur(luma, (3, 3))


@dataclass(frozen=True)
class _Inks:
    """The two commonest colours of a patch."""

    share: float
    """Of its pixels, those that are of either colour, or on a sharp edge between them."""
    sharp: float
    """Those that lie on a sharp edge."""
    ground: float
    """Those in the largest connected area of one colour, as the board of a sign is."""

    @classmethod
    def of(cls, pixels: Plane, differs: Mask) -> "_Inks":
        sharp = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2) > 60
        left, ground = differs.copy(), 0
        for _ in range(2):
            if len(colours := pixels[left & ~sharp]) < 8:
                break
            sample = colours[:: 1 + len(colours) // 150]
            near = np.abs(sample[:, None] - sample).max(axis=2) < 6
            inked = left & (np.abs(pixels - sample[near.sum(axis=1).argmax()]).max(axis=2) < 9)
            areas = cv2.connectedComponentsWithStats(inked.astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
            left, ground = left & ~inked, max(ground, int(areas.max()))
        count = differs.sum()
        return cls(1 - (left & ~sharp).sum() / count, (sharp & differs).sum() / count, ground / count)

    @property
    def are_letters(self) -> bool:
        return self.share > 0.7 and self.sharp > 0.4 and self.ground < 0.2
