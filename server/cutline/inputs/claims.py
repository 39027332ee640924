"""Makes a claim from what a person typed or a client sent."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from cutline import limits
from cutline.errors import BadInput, TooLarge
from cutline.home.settings import web_address
from cutline.inputs.cut_off import ends_in_more
from cutline.inputs.dates import parse_date
from cutline.messages import say
from cutline.pictures import Picture
from cutline.values import Claim, Part, Region
from cutline.values.encoding import clean_text
from cutline.values.validation import Fields, build, read_fields

_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u00ad\u200b\ufeff]")


def read_address(text: str) -> str:
    """An http or https address as a person pasted it."""
    if len(text) > limits.URL_CHARACTERS:
        raise TooLarge(say("The address is longer than {most} characters.", most=limits.URL_CHARACTERS))
    try:
        return web_address(clean_text(text).strip())
    except ValueError as error:
        shown = f"{text!r:.80}"
        raise BadInput(say("{text} is not a web address: {reason}.", text=shown, reason=str(error))) from None


def _posting_day(value: object) -> date | None:
    if not isinstance(value, str | None):
        raise BadInput("A date must be given as text.")
    day = parse_date(value.strip()) if value and value.strip() else None
    if day and (day - date.today()).days > 366:
        raise BadInput(say("The posting date {day} is in the future.", day=str(day)))
    return day


def _page_address(text: str | None) -> str | None:
    text = (text or "").strip()
    if re.match(r"(file|about|blob|data|[a-z]+-extension):", text):
        return text[: limits.URL_CHARACTERS]
    return read_address(text) if text else None


def _language_tag(text: str) -> str:
    tag = text.strip().replace("_", "-") or "en"
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,4}", tag):
        raise BadInput(f"{tag!r:.40} is not a language tag, such as en or pt-BR.")
    return tag


def read_region(region: Region) -> Region:
    left, top, width, height = region
    if not (
        left >= 0 and top >= 0 and min(width, height) >= 0.01 and max(left + width, top + height) <= 1.01
    ):
        raise BadInput("A region is left, top, width and height, as shares of the picture from 0 to 1.")
    return left, top, min(width, 1 - left), min(height, 1 - top)


PostingDay = Annotated[date | None, BeforeValidator(_posting_day, json_schema_input_type=str | None)]


class ClaimFields(Fields):
    """What is said about a picture, as text."""

    caption: str = ""
    caption_cut: bool = False
    """Whether the post goes on past `caption`, as behind "Show more"."""
    page_url: Annotated[str | None, AfterValidator(_page_address)] = None
    """The page that it was seen on."""
    image_url: str = ""
    posted: PostingDay = None
    """A date. ISO 8601 is safest."""
    language: Annotated[str, AfterValidator(_language_tag)] = "en"
    """A BCP 47 tag, for explanations."""

    def claim(self, picture: Picture | None) -> Claim:
        # A browser also names data: and blob: addresses, which mean nothing outside it.
        address = self.image_url.strip()
        usable = re.match("https?://", address, re.I) and len(address) <= limits.URL_CHARACTERS
        said = self.model_dump(include=set(ClaimFields.model_fields) - {"image_url"})
        return Claim(picture=picture, image_url=address if usable else None, **said)


def read_claim(picture: Picture | None, fields: Mapping[str, str | None]) -> Claim:
    """A validated claim from text fields. It decodes the picture, so call it off the event loop."""
    given = {name: text for name, text in fields.items() if text is not None}
    return validate(read_fields(ClaimFields, given).claim(picture))


def validate(claim: Claim) -> Claim:
    """The claim with a tidy caption, and a video as its scenes. Raises `BadInput` if it cannot be checked."""
    try:
        claim = build(Claim, claim)
    except TypeError as error:
        raise BadInput(f"{error}.") from None
    if (length := len(claim.caption)) > (most := limits.CAPTION_CHARACTERS):
        raise TooLarge(
            say("The caption has {length} characters, and the limit is {most}.", length=length, most=most)
        )
    if (count := len(claim.parts)) > limits.PARTS:
        raise TooLarge(f"The claim has {count} parts, and the limit is {limits.PARTS}.")
    if claim.picture and not claim.parts:
        claim = _with_scenes(claim, claim.picture.scenes(limits.CHECKED_SCENES))
    for picture in filter(None, (claim.picture, *(part.picture for part in claim.parts))):
        picture.check()
    caption = _INVISIBLE.sub("", claim.caption).replace("\r\n", "\n").replace("\u00a0", " ")
    caption = unicodedata.normalize("NFC", caption).strip()
    return replace(claim, caption=caption, caption_cut=claim.caption_cut or ends_in_more(caption))


def _with_scenes(claim: Claim, scenes: Sequence[tuple[float, Picture]]) -> Claim:
    """The most detailed frame stands for the video, and so not its title card."""
    if not scenes:
        return claim
    parts = tuple(Part(kind="frame", picture=frame, seconds=seconds) for seconds, frame in scenes)
    cover = max((part.picture for part in parts), key=lambda frame: len(frame.data))
    return replace(claim, picture=cover, parts=parts, image_url=None)
