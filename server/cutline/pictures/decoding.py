"""Every picture format to the same upright sRGB pixels, within the limits. Use it through `Picture`."""

import io
import threading
import warnings
from contextlib import nullcontext, suppress

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps
from PIL.ImageFile import ImageFile

from cutline.errors import BadInput, TooLarge
from cutline.limits import PICTURE_BYTES, PICTURE_PIXELS, WHOLE_PIXELS
from cutline.messages import say

_LARGE_PIXELS = 8_000_000
_one_large_picture = threading.Lock()

# Pillow's own guard is below today's phone cameras, and it warns on stderr about faults that we handle.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, PICTURE_PIXELS)
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_header(data: bytes, media_type: str) -> ImageFile:
    """Open a picture that is within the limits, without decoding its pixels."""
    if not data:
        raise BadInput("The picture file is empty.")
    if media_type.startswith("video/"):
        raise BadInput("The file is a video, and a still picture is needed here.")
    if len(data) > PICTURE_BYTES:
        raise TooLarge(say("The picture is larger than the limit of {size} MB.", size=PICTURE_BYTES >> 20))
    if not media_type.startswith("image/"):
        raise BadInput(
            "The file is not a picture in JPEG, PNG, WebP, AVIF, HEIC, GIF, TIFF or BMP format, "
            "or an MP4, MOV or WebM video."
        )
    if media_type == "image/heic":
        import pillow_heif

        pillow_heif.register_heif_opener()
    try:
        image = Image.open(io.BytesIO(data), formats=[_format(media_type).replace("HEIC", "HEIF")])
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise TooLarge(
            say("The picture is past the limit of {size} megapixels.", size=PICTURE_PIXELS // 10**6)
        ) from error
    except Exception as error:  # Decoders raise nearly anything on a damaged file.
        raise _damaged(media_type) from error
    streams = media_type == "image/jpeg" and not image.info.get("progressive")
    limit = PICTURE_PIXELS if streams else WHOLE_PIXELS
    if media_type == "image/webp":
        limit //= 2  # Its decoder holds the pixels four times over.
    if image.width * image.height > limit:
        raise TooLarge(
            say(
                "The picture has {pixels} pixels, past the limit of {size} megapixels for its format.",
                pixels=f"{image.width} × {image.height}",
                size=limit // 10**6,
            )
        )
    return image


def is_animated(data: bytes, media_type: str) -> bool:
    image = read_header(data, media_type)
    with suppress(Exception):  # Damage after the first frame leaves a still picture.
        return bool(getattr(image, "is_animated", False))
    return False


def decode(data: bytes, media_type: str, least: int) -> Image.Image:
    """The first frame, reduced by a whole factor as far as its longer side stays at `least` or above."""
    image: Image.Image = read_header(data, media_type)
    pixels = image.width * image.height
    try:
        if media_type == "image/jpeg":
            factor = max(1, max(image.size) // least)
            image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
            if not image.info.get("progressive"):  # It streams, so only the reduced pixels are held.
                pixels = image.width * image.height
        with _one_large_picture if pixels > _LARGE_PIXELS else nullcontext():
            image.load()
            # Read only now: the TIFF and HEIC decoders turn the picture themselves and clear the tag.
            orientation, profile = _orientation(image), image.info.get("icc_profile")
            image = _reduced(image, max(1, max(image.size) // least))
        image = _in_srgb(image, profile)
    except MemoryError as error:
        raise TooLarge("There is not enough memory to decode the picture.") from error
    except Exception as error:
        raise _damaged(media_type) from error
    image.info = {}
    image.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _format(media_type: str) -> str:
    return media_type.removeprefix("image/").upper()


def _damaged(media_type: str) -> BadInput:
    return BadInput(say("The {format} picture is damaged or cut short.", format=_format(media_type)))


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken metadata does not spoil good pixels.
        return 1


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    """Convert and reduce in strips, so that a huge picture is never held twice."""
    white = _white_level(image)
    if factor == 1:
        return plain(image, white)
    rows = factor * max(1, 2**21 // (image.width * factor))
    mode = plain(image.crop((0, 0, 1, 1)), white).mode
    small = Image.new(mode, (-(-image.width // factor), -(-image.height // factor)))
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        small.paste(plain(strip, white).reduce(factor), (0, top // factor))
    return small


def _white_level(image: Image.Image) -> int:
    """Deep grey pictures do not say how many of their bits they use."""
    if not image.mode.startswith(("I", "F")):
        return 255
    brightest = np.asarray(image).max()
    levels = (1, 255, 65535) if image.mode == "F" else (255, 4095, 65535)
    return next((level for level in levels if brightest <= level), 2**31 - 1)


def plain(image: Image.Image, white: int) -> Image.Image:
    """Eight bits of L, RGB or CMYK, with white behind what is transparent, as a browser shows it."""
    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32)) * (255 / white)
        return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
        return image
    return image.copy() if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError, OSError, TypeError, ValueError):  # A bad profile is ignored.
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "srgb" not in (source.profile.profile_description or "").lower():
                srgb = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")
