"""Takes the words in a picture as its caption, when a claim has no other: a meme's, or a screenshot's."""

import asyncio
import logging
from dataclasses import replace

import regex

from cutline.check.screenshots import picture_in, read_post
from cutline.check.state import CheckState
from cutline.errors import CutlineError
from cutline.inputs.cut_off import ends_in_more
from cutline.language.searching import Searches
from cutline.models import ocr
from cutline.pictures import Picture
from cutline.values import Evidence, Finding

log = logging.getLogger("cutline")

PRINTED = "printed text"
SCREENSHOT = "screenshot"
FROM_PICTURE = (PRINTED, SCREENSHOT)
FEWEST_WORDS = 5
FEWEST_DENSE_WORDS = 3
"""In scripts whose languages write no articles, or join them to their word."""

_DENSE = regex.compile(r"[\p{Cyrillic}\p{Arabic}\p{Devanagari}\p{Hangul}]")
_UNREAD = "The picture bears text that could not be read."


async def read_printed_caption(state: CheckState) -> None:
    if state.claim.picture is None or state.claim.caption:
        return
    try:
        unread = await _read_screenshot(state, state.claim.picture)
        if not state.claim.caption:
            unread |= await _read_meme(state, state.claim.picture)
    except CutlineError as error:
        log.warning("%s", error)
        return
    if unread:
        finding = Finding(stance="neutral", text=_UNREAD, label="unread-text", plugin=PRINTED)
        state.findings_by_part[None, PRINTED] = [finding]


async def _read_screenshot(state: CheckState, picture: Picture) -> bool:
    """Fill in what the user left out from the post in a screenshot. Returns whether words were unreadable."""
    claim = state.claim
    filmed = any(part.kind == "frame" for part in claim.parts)
    if filmed or (post := await ocr.in_turn(read_post, picture)) is None:
        return False
    parts = claim.parts or await asyncio.to_thread(picture_in, picture, post.region)
    posted, cut = claim.posted or post.posted, ends_in_more(post.words)
    state.claim = replace(claim, caption=post.words, caption_cut=cut, posted=posted, parts=parts)
    state.caption_from = SCREENSHOT
    return post.unread


async def _read_meme(state: CheckState, picture: Picture) -> bool:
    claim = state.claim
    if claim.parts and claim.parts[0].kind != "collage":
        picture = claim.parts[0].picture  # The picture in a post without words, or a video's title card.
    elif state.caption_from == SCREENSHOT:
        return False
    reading = await ocr.in_turn(ocr.reading, picture)
    words = _words(reading.text)
    if len(words) >= FEWEST_WORDS or len(list(filter(_DENSE.match, words))) >= FEWEST_DENSE_WORDS:
        state.claim, state.caption_from = replace(claim, caption=reading.text), PRINTED
    return reading.unread


async def drop_scenery_caption(state: CheckState, searches: Searches, item: Evidence) -> None:
    """Drop a printed caption that a published copy also bears: it is part of the scene, like a placard."""
    published = item.same_image and item.source in ("archive", "publisher", "unlisted")
    if state.caption_from == PRINTED and published and item.picture:
        theirs, ours = _words(await _read(searches, item.picture)), _words(state.claim.caption)
        if len(ours - theirs) < len(ours) / 2:
            state.claim, state.caption_from = replace(state.claim, caption=""), ""


async def _read(searches: Searches, picture: Picture) -> str:
    try:
        return await searches.printed_text(picture)
    except CutlineError as error:
        log.warning("%s", error)
        return ""


def _words(text: str) -> set[str]:
    """Words, counting each Chinese or Japanese character as one."""
    return set(regex.findall(r"[\u3040-\u9fff]|[^\W\d\u3040-\u9fff]{2,}", text.casefold()))
