"""Doctored copies, more honest ones, collages, and photos of a screen or a page. All are seeded."""

import math
import random
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from benchmarks import edits
from benchmarks.edits import _jpeg, _words
from cutline import Picture
from cutline.values import Region

DOCTORINGS = ("pasted", "painted out", "sign covered", "cloned", "sign rewritten")
HONEST = (*edits.KINDS, "greyscale", "vivid", "logo", "watermark", "bold lettering", "boxed words")
LAYOUTS = ("side by side", "stacked", "cropped to fit", "with a gutter", "labelled")
SURFACES = ("screen", "newspaper")


def doctored(
    data: bytes, donor: bytes, kind: str, seed: int, shares: tuple[float, float] = (0.01, 0.08)
) -> tuple[bytes, bytes, Region]:
    """The source, a copy with `shares` of its area changed and saved as a post would be, and that place."""
    chance, image = random.Random(f"{kind} {seed}"), Picture(data).image(1600)
    share, aspect = math.exp(chance.uniform(*map(math.log, shares))), chance.uniform(0.6, 1.6)
    aspect *= 2.2 if kind.startswith("sign") else 1
    area = share * image.width * image.height
    size = (
        min(round((area * aspect) ** 0.5), image.width // 2),
        min(round((area / aspect) ** 0.5), image.height // 2),
    )
    places = [_place(image, size, chance) for _ in range(5)]
    # Nobody paints out an empty sky.
    box = places[0] if kind == "pasted" else max(places, key=lambda box: _variety(image.crop(box)))
    shape = _blob(size, chance)
    if kind == "pasted":
        other = ImageOps.fit(Picture(donor).image(), (size[0] * 2, size[1] * 2))
        image.paste(other.crop(_place(other, size, chance)), box, shape)
    elif kind == "cloned":
        image.paste(image.crop(places[places.index(box) - 1]), box, shape)
    elif kind == "painted out":
        around = image.crop((box[0] - 6, box[1] - 6, box[2] + 6, box[3] + 6))
        hole = np.pad(np.asarray(shape) > 60, 6).astype(np.uint8)
        painted = Image.fromarray(cv2.inpaint(np.asarray(around), hole, 3, cv2.INPAINT_TELEA))
        image.paste(painted, (box[0] - 6, box[1] - 6))
    else:
        own = tuple(int(shade) for shade in np.median(np.asarray(image.crop(box)), axis=(0, 1)))
        board = chance.choice([own, own, (240, 238, 230), (20, 70, 40), (230, 200, 40)])
        old, new = chance.sample(["PEACE", "NO WAR", "GO HOME", "OPEN", "CLOSED", "VOTE NO", "2019"], 2)
        if kind == "sign rewritten":
            image.paste(_sign(size, board, old), box)
            data = _jpeg(image, 92)
        image.paste(_sign(size, board, new), box)
    region = box[0] / image.width, box[1] / image.height, size[0] / image.width, size[1] / image.height
    scale = chance.choice([1, chance.uniform(0.6, 1)])
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
    return data, _jpeg(image, chance.randint(60, 92)), region


def honest(data: bytes, kind: str, seed: int) -> bytes:
    """A copy with the same content."""
    if kind in edits.KINDS:
        return edits.edited(data, kind, seed)
    chance, image = random.Random(f"{kind} {seed}"), Picture(data).image(1600)
    draw, (width, height) = ImageDraw.Draw(image, "RGBA"), image.size
    if kind == "greyscale":
        image = image.convert("L")
    elif kind == "vivid":
        image = ImageEnhance.Contrast(image).enhance(chance.uniform(1, 1.4))
        image = ImageEnhance.Color(image).enhance(chance.uniform(1.3, 1.9))
    elif kind == "logo":
        high = round(min(image.size) * chance.uniform(0.07, 0.16))
        wide, gap = round(high * chance.choice([1, 2.2])), round(min(image.size) * chance.uniform(0.01, 0.05))
        left, top = chance.choice([gap, width - wide - gap]), chance.choice([gap, height - high - gap])
        fill = (
            *chance.choice([(200, 0, 0), (0, 60, 160), (0, 0, 0), (250, 160, 0)]),
            chance.choice([255, 170]),
        )
        chance.choice([draw.ellipse, draw.rectangle])((left, top, left + wide, top + high), fill)
        draw.text(
            (left + wide / 2, top + high / 2), "TV7", "white", ImageFont.load_default(high * 0.45), "mm"
        )
    elif kind == "watermark":
        layer, font = Image.new("L", image.size), ImageFont.load_default(height * chance.uniform(0.04, 0.12))
        at = width * chance.uniform(0.3, 0.7), height * chance.uniform(0.3, 0.9)
        ImageDraw.Draw(layer).text(at, f"@{_words(chance, 1)}_news", chance.randint(90, 200), font, "mm")
        image.paste("white", mask=layer.rotate(chance.choice([0, 0, 25]), Image.Resampling.BICUBIC))
    elif kind == "boxed words":  # As short videos and stories set them.
        font, ground = (
            ImageFont.load_default(width * chance.uniform(0.045, 0.06)),
            chance.choice(["white", "black"]),
        )
        top, step = height * chance.uniform(0.15, 0.55), 1.4 * font.size
        for line in range(chance.randint(2, 3)):
            text, at = _words(chance, chance.randint(3, 5)), (width / 2, top + line * step)
            reach = (font.getlength(text) + step) / 2
            draw.rounded_rectangle(
                (at[0] - reach, at[1] - step / 2, at[0] + reach, at[1] + step / 2), step / 6, ground
            )
            draw.text(at, text, "black" if ground == "white" else "white", font, "mm")
    else:
        size = round(min(image.size) * chance.uniform(0.06, 0.13))
        at, font = (width / 2, height * chance.choice([0.12, 0.5, 0.86])), ImageFont.load_default(size)
        text, ink = _words(chance, chance.randint(2, 3)).upper(), chance.choice(["white", "white", "yellow"])
        for colour, stroke in (("black", size // chance.choice([8, 30])), (ink, size // 24)):
            draw.text(at, text, colour, font, "mm", stroke_width=stroke, stroke_fill=colour)
    return _jpeg(image, chance.randint(60, 90))


def collage(photos: Sequence[bytes], layout: str, seed: int) -> bytes:
    """Two photos in one of `LAYOUTS`, or four in a grid."""
    chance, images = random.Random(f"{layout} {seed}"), [Picture(data).image() for data in photos]
    side, columns = chance.randint(360, 600), 1 if layout == "stacked" else 2
    if layout == "stacked":
        images = [ImageOps.contain(image, (side, 9 * side)) for image in images]
    elif layout == "side by side":
        images = [ImageOps.contain(image, (9 * side, side)) for image in images]
    else:
        size = round(side * chance.uniform(0.85, 1.4)), side
        images = [ImageOps.fit(image, size) for image in images]
    gap = chance.randint(3, 20) if layout == "with a gutter" else 0
    rim = chance.choice([0, gap])
    rows = [images[start : start + columns] for start in range(0, len(images), columns)]
    width = sum(image.width + gap for image in rows[0]) - gap + 2 * rim
    height = sum(row[0].height + gap for row in rows) - gap + 2 * rim
    sheet, top = Image.new("RGB", (width, height), chance.choice(["white", "black"])), rim
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(side // 11)
    for row in rows:
        left = rim
        for image in row:
            sheet.paste(image, (left, top))
            if layout == "labelled":
                at = left + image.width / 2, top + side * 0.9
                draw.text(
                    at, _words(chance, 1).upper(), "white", font, "mm", stroke_width=2, stroke_fill="black"
                )
            left += image.width + gap
        top += row[0].height + gap
    return _jpeg(sheet, chance.randint(65, 90))


def photographed(data: bytes, room: bytes, surface: str, seed: int) -> bytes:
    """The photo on a screen or a page, seen from 15° to 40° aside, with uneven light, blur and noise."""
    chance = random.Random(f"{surface} {seed}")
    image = ImageOps.contain(Picture(data).image(), (800, 800))
    y, x = np.mgrid[: image.height, : image.width].astype(np.float32)
    if surface == "screen":
        bands = 1 + chance.uniform(0.02, 0.07) * np.sin(
            x * chance.uniform(0.2, 0.8) + y * 0.3 + (y / 90) ** 2
        )
        image = Image.fromarray(
            (np.asarray(image) * bands[..., None] * 0.85 + 18).clip(0, 255).astype(np.uint8)
        )
        sheet = ImageOps.expand(ImageOps.expand(image, chance.choice([0, 50]), "#e8eaf0"), 26, "#111")
    else:
        inked = np.asarray(image.convert("L").convert("RGB") if chance.random() < 0.6 else image, np.float32)
        dots = 22 * np.sin((x + y) * 1.2) * np.sin((x - y) * 1.2)
        printed = (inked + dots[..., None]).clip(0, 255) * (0.72, 0.7, 0.62) + 42
        sheet = Image.new("RGB", (image.width + 200, image.height + 240), (226, 220, 200))
        for top in range(8, sheet.height, 22):
            ImageDraw.Draw(sheet).text((12, top), _words(chance, 24), "#333", ImageFont.load_default(15))
        sheet.paste(Image.fromarray(printed.astype(np.uint8)), (100, 120))
    tilt, axis = math.radians(chance.uniform(15, 40)), chance.uniform(0, 2 * math.pi)
    turn = cv2.Rodrigues(np.array([tilt * math.cos(axis), tilt * math.sin(axis), chance.uniform(-0.2, 0.2)]))[
        0
    ]
    flat = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * sheet.size
    points = np.pad(flat - flat.mean(axis=0), ((0, 0), (0, 1))) @ turn.T
    seen = points[:, :2] / (points[:, 2:] + 1.5 * max(sheet.size))
    size = (1200, 900) if sheet.width > sheet.height else (900, 1200)
    seen = (seen - seen.mean(axis=0)) * (size / np.ptp(seen, axis=0)).min() * chance.uniform(0.7, 1.05)
    warp = cv2.getPerspectiveTransform(np.float32(flat), np.float32(seen + np.divide(size, 2)))
    scene = np.array(ImageOps.fit(Picture(room).image(), size).filter(ImageFilter.BoxBlur(4))) // 2
    cv2.warpPerspective(np.asarray(sheet), warp, size, scene, borderMode=cv2.BORDER_TRANSPARENT)
    y, x = np.mgrid[: size[1], : size[0]].astype(np.float32) / 1000
    glare = chance.uniform(0, 60) * np.exp(-((x - chance.random()) ** 2 + (y - chance.random()) ** 2) / 0.06)
    lit = scene * (1 + chance.uniform(-0.3, 0.3) * (x - 0.5))[..., None] + glare[..., None]
    noise = 3 * np.random.default_rng(seed).standard_normal((*lit.shape[:2], 1), np.float32)
    shot = cv2.GaussianBlur(lit, (0, 0), chance.uniform(0.6, 1.5)) + noise
    return _jpeg(Image.fromarray(shot.clip(0, 255).astype(np.uint8)), chance.randint(70, 90))


def _place(image: Image.Image, size: tuple[int, int], chance: random.Random) -> tuple[int, int, int, int]:
    left, top = (
        round((whole - side) * chance.uniform(0.05, 0.95))
        for whole, side in zip(image.size, size, strict=True)
    )
    return left, top, left + size[0], top + size[1]


def _sign(size: tuple[int, int], board: tuple[int, ...], text: str) -> Image.Image:
    sign, font = Image.new("RGB", size, board), ImageFont.load_default(max(8, size[1] * 0.55))
    ImageDraw.Draw(sign).text(
        (size[0] / 2, size[1] / 2), text, "black" if sum(board) > 380 else "white", font, "mm"
    )
    return sign


def _variety(image: Image.Image) -> float:
    return float(np.asarray(image.convert("L")).std())


def _blob(size: tuple[int, int], chance: random.Random) -> Image.Image:
    """An uneven outline with a soft edge."""
    reaches = [(chance.uniform(0.36, 0.5), step * math.pi / 6) for step in range(12)]
    outline = [(size[0] * (0.5 + r * math.cos(a)), size[1] * (0.5 + r * math.sin(a))) for r, a in reaches]
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).polygon(outline, 255)
    return mask.filter(ImageFilter.GaussianBlur(chance.uniform(0.5, 2.5)))
