"""Fetches a result's page and picture, compares that with the claim's, and classifies the source."""

import asyncio
import base64
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from urllib.parse import unquote

from cutline.check.interstitials import leads_to_front_page, may_be_interstitial
from cutline.check.likeness import Likeness, compare, find_collage
from cutline.errors import BadInput, CutlineError
from cutline.matching import Matcher
from cutline.messages import say, sentences
from cutline.pictures import Picture
from cutline.trust.addresses import is_listing, split
from cutline.trust.classifying import classify
from cutline.trust.sites import SiteList
from cutline.values import Claim, Evidence, Part, Review
from cutline.web import Http
from cutline.web.guard import Offline
from cutline.web.pages import Page, PageImage, read_page

TEXT_CHARACTERS = 6_000
CAPTION_CHARACTERS = 2_000
DOWNLOAD_BYTES = 24 * 2**20
DOWNLOAD_SECONDS = 10.0
SMALLEST_SIDE = 40
"""Anything smaller is a placeholder or a tracking pixel, and refutes nothing."""
PICTURES_TRIED = 3
"""How many pictures are compared on a page that was found by words."""
PICTURES_SOUGHT = 12
"""How many are compared on a page that is said to hold the picture."""

_MOVED = say("Its page could not be read: its address now leads to the front page or an index.")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Compared:
    """A picture that was fetched and compared."""

    picture: Picture
    url: str
    likeness: Likeness | None
    """None if the claim has no picture."""
    image: PageImage | None = None
    thumbnail: bool = False
    """Whether a search engine's small copy stood in for the picture at `url`."""

    @property
    def same(self) -> bool:
        return self.likeness is not None and self.likeness.same


@dataclass(frozen=True)
class _Sought:
    """The claim, and the number of the part that was searched for."""

    claim: Claim
    part: int | None


class Examiner:
    """Completes results from their pages. A page's date and words go only to a picture of its story."""

    def __init__(self, matcher: Matcher, sites: SiteList) -> None:
        self._matcher = matcher
        self.sites = sites

    async def examine(self, claim: Claim, evidence: Evidence, http: Http | None) -> Evidence:
        """Set `same_image`, `part` and `source`, and with `http` fill in blanks, or else say why not.

        `evidence.part` arrives as the part that was searched for.
        """
        sought = _Sought(claim, evidence.part)
        evidence, failure = replace(evidence, same_image=None, alignment=None, fetch_error=""), ""
        if evidence.picture:
            http = None if evidence.source in ("archive", "metadata", "credentials") else http
            seen = await self._compare(sought, evidence.picture, evidence.image_url)
        else:
            seen, failure = await self._fetch_own(sought, evidence, http)
        if not (seen and seen.thumbnail):  # From here on, it marks a picture that the page may better.
            evidence = replace(evidence, thumbnail_url="")
        evidence = classify(self.sites, claim, _with_picture(evidence, seen))
        if http and _worth_reading(evidence):
            evidence = await self._read(sought, evidence, http)
        if http and evidence.same_image is False and evidence.picture:
            evidence = replace(evidence, picture=await asyncio.to_thread(_downsized, evidence.picture))
        failure = evidence.fetch_error or ("" if evidence.picture else failure)
        part = evidence.part if evidence.shows_picture else None
        return _bounded(replace(evidence, part=part, thumbnail_url="", fetch_error=failure))

    async def examine_recorded(self, claim: Claim, evidence: Evidence) -> Evidence:
        """Classify evidence from a program or case file, and compare its picture. Nothing is fetched."""
        evidence = replace(evidence, thumbnail_url="", alignment=None)
        if evidence.picture and claim.picture:
            seen = await self._compare(_Sought(claim, evidence.part), evidence.picture, evidence.image_url)
            evidence = _with_picture(replace(evidence, same_image=None), seen)
        classified = classify(self.sites, claim, evidence)
        # To call it a fact check is the user's own word, which stands in for the list.
        return evidence if evidence.source == "fact-check" and classified.independent else classified

    async def _fetch_own(
        self, sought: _Sought, evidence: Evidence, http: Http | None
    ) -> tuple[_Compared | None, str]:
        """Compare the result's picture, or else its thumbnail. Also return why the picture failed."""
        url, thumbnail_url = evidence.image_url or evidence.thumbnail_url, evidence.thumbnail_url
        try:
            seen, failure = await self._download(sought, url, http), ""
        except CutlineError as error:
            seen, failure = None, _explain(say("Its picture could not be fetched."), error)
        doubted = seen is None or (not seen.same and evidence.found_by == "image")
        small = await self._fetch(sought, thumbnail_url, http) if doubted and url != thumbnail_url else None
        if small is None:
            return seen, failure
        if seen is None:
            # The page and the Wayback Machine know the picture by its own address.
            return replace(small, url=small.url if url.startswith("data:") else url, thumbnail=True), ""
        # An old address often holds a placeholder by now. If it still holds the engine's picture, the
        # full size decides, since a thumbnail hides small changes.
        if small.same and not (await self._matcher.compare(seen.picture, small.picture)).same:
            return small, ""
        return seen, ""

    async def collage_parts(self, claim: Claim, evidence: Sequence[Evidence]) -> tuple[Part, ...]:
        """The pictures that the claim's is put together from, unless a source has it as it is."""
        return await find_collage(self._matcher, claim, evidence)

    async def compare_again(self, claim: Claim, evidence: Evidence) -> Evidence:
        """Compare the picture of examined evidence with a claim whose parts have since been found."""
        seen = evidence.picture and await self._compare(
            _Sought(claim, None), evidence.picture, evidence.image_url
        )
        return _with_picture(evidence, seen) if seen else evidence

    async def _read(self, sought: _Sought, evidence: Evidence, http: Http) -> Evidence:
        try:
            reply = await http.get(evidence.url, timeout=DOWNLOAD_SECONDS, retries=1)
            evidence = classify(self.sites, sought.claim, evidence, led_to=reply.url)
            if (picture := Picture(reply.body)).media_type.startswith("image/"):
                seen = None if evidence.picture else await self._compare(sought, picture, evidence.url)
                return _with_picture(evidence, seen)
            page = await asyncio.to_thread(read_page, reply.body, reply.url, reply.content_type)
        except Exception as error:  # Pages come from anywhere, and none may end a check.
            _log.info("A page could not be read: %s", http.redact(str(error)))
            return _unread(evidence, _explain(say("Its page could not be read."), error))
        if leads_to_front_page(evidence, page):
            return _unread(evidence, _MOVED)
        if may_be_interstitial(evidence, page):
            own = [image for image in page.images if not image.aside][:PICTURES_SOUGHT]
            if not any(seen.same for seen in await self._seek(sought, own, http)):
                return _unread(
                    evidence,
                    say(
                        "Its page could not be read: {site} showed another page in its place, "
                        "such as a consent dialog or a login.",
                        site=split(page.url).hostname or "",
                    ),
                )
        return await self._locate(sought, evidence, page, _names_file(reply.body, evidence.image_url), http)

    async def _locate(
        self, sought: _Sought, evidence: Evidence, page: Page, hinted: bool, http: Http
    ) -> Evidence:
        """Find the picture in the page, by its address or else by matching. `hinted`: the markup names it."""
        claim = sought.claim
        named = page.find(evidence.image_url) if evidence.image_url else None
        wanted = evidence.thumbnail_url or not evidence.picture
        if named and wanted and named.url != evidence.image_url:
            seen = await self._fetch(sought, named.url, http)
            evidence = _with_picture(evidence, seen) if seen else evidence
        own = [image for image in page.images if not image.aside]
        if named in own and evidence.shows_picture:
            return _with_page(claim, evidence, page, named)

        expected = evidence.shows_picture or not (evidence.title or evidence.text)
        tried = await self._seek(sought, own[: PICTURES_SOUGHT if expected else PICTURES_TRIED], http)
        if match := next((seen for seen in tried if seen.same), None):
            return _with_page(claim, _with_picture(evidence, match), page, match.image)

        # A page that scripts fill in shows us nothing, which does not prove that the picture is not its own.
        ruled_out = len(tried) == len(own) and (bool(own) or len(page.text) > 300)
        if evidence.shows_picture and (evidence.picture or evidence.image_url):
            if named or hinted or ruled_out:
                return _without_words(evidence)
            beside = await self._seek(sought, [i for i in page.images if i.aside][:PICTURES_SOUGHT], http)
            return _without_words(evidence) if any(seen.same for seen in beside) else evidence
        if evidence.shows_picture and not (tried and ruled_out):
            return evidence
        if evidence.picture or not tried:
            return _with_page(claim, evidence, page, named if named in own else None)
        return _with_page(claim, _with_picture(evidence, tried[0]), page, tried[0].image)

    async def _seek(self, sought: _Sought, images: list[PageImage], http: Http) -> list[_Compared]:
        """Compare the first, then a few at a time until one matches. What cannot be fetched is left out."""
        tried: list[_Compared] = []
        for batch in (images[:1], images[1:5], images[5:]):
            results = await asyncio.gather(*(self._fetch(sought, image.url, http) for image in batch))
            tried += [replace(seen, image=image) for seen, image in zip(results, batch, strict=True) if seen]
            if any(seen.same for seen in tried):
                break
        return tried

    async def _fetch(self, sought: _Sought, url: str, http: Http | None) -> _Compared | None:
        try:
            return await self._download(sought, url, http)
        except CutlineError as error:
            _log.info("A picture could not be fetched: %s", error)
            return None

    async def _download(self, sought: _Sought, url: str, http: Http | None) -> _Compared | None:
        if url.startswith("data:image/"):
            try:
                data, url = base64.b64decode(unquote(url.partition(",")[2])), ""
            except ValueError:
                raise BadInput("It is damaged.") from None
        elif url and http:
            headers = {"Accept": "image/jpeg,image/png,image/webp,image/*;q=0.8,*/*;q=0.5"}
            reply = await http.get(
                url, headers=headers, limit=DOWNLOAD_BYTES, timeout=DOWNLOAD_SECONDS, retries=0
            )
            data = reply.body
        else:
            return None
        if not await asyncio.to_thread(_usable, picture := Picture(data)):
            raise BadInput("Its address holds no picture, or only a placeholder.")
        return await self._compare(sought, picture, url)

    async def _compare(self, sought: _Sought, picture: Picture, url: str) -> _Compared | None:
        if sought.claim.picture is None:
            return _Compared(picture, url, None)
        try:
            likeness = await compare(self._matcher, sought.claim, picture, sought.part)
        except CutlineError:
            return None
        return _Compared(picture, url, likeness)


def _explain(what: str, error: Exception) -> str:
    """Word a failure. A plugin that sends nothing has no outside page fetched, and that is no fault."""
    if isinstance(error, Offline):
        return ""
    return sentences([what, str(error)]) if isinstance(error, CutlineError) else what


def _unread(evidence: Evidence, why: str) -> Evidence:
    """Keep what the source said of a page, unless it is a listing, whose words are about other pictures."""
    listed = evidence.shows_picture and is_listing(evidence.url)
    return replace(_without_words(evidence) if listed else evidence, fetch_error=why)


def _usable(picture: Picture) -> bool:
    try:
        return min(picture.image().size) >= SMALLEST_SIDE
    except CutlineError:
        return False


def _downsized(picture: Picture) -> Picture:
    """Shrink a picture that is not the claim's, since a check may hold hundreds."""
    return Picture(picture.jpeg(640)) if len(picture.data) > 2**19 else picture


def _worth_reading(evidence: Evidence) -> bool:
    if not evidence.url or evidence.url == evidence.image_url:
        return False
    if evidence.source == "fact-check":
        return True
    described = evidence.picture and evidence.caption and (evidence.published or evidence.taken)
    return evidence.same_image is not False and not described


def _names_file(body: bytes, image_url: str) -> bool:
    """Whether the markup names the file, though it is none of the story's pictures."""
    name = image_url.partition("?")[0].rpartition("/")[2]
    return len(name) > 8 and name.encode(errors="replace") in body


def _with_picture(evidence: Evidence, seen: _Compared | None) -> Evidence:
    if seen is None:
        inline = evidence.image_url.startswith("data:")
        return replace(evidence, picture=None, image_url="" if inline else evidence.image_url)
    similarity = evidence.image_similarity if seen.picture == evidence.picture else None
    evidence = replace(evidence, picture=seen.picture, image_url=seen.url, image_similarity=similarity)
    return seen.likeness.applied(evidence) if seen.likeness else replace(evidence, same_image=None)


def _with_page(claim: Claim, evidence: Evidence, page: Page, image: PageImage | None) -> Evidence:
    """Take the page's words and date, which are surer than a search engine's."""
    if image:
        caption, credit = evidence.caption or image.caption, evidence.credit or image.credit
        evidence = replace(evidence, caption=caption, credit=credit)
    if is_listing(page.url) and not (page.published and len(page.images) <= PICTURES_TRIED):
        return _without_words(evidence) if evidence.shows_picture else evidence
    published = page.published or evidence.published
    if published and evidence.shows_picture and _added_later(evidence.image_url, page.url, published):
        published = None
    return replace(
        evidence,
        title=page.title or evidence.title,
        text=page.text if len(page.text) > len(evidence.text) else evidence.text,
        language=evidence.language or page.language,
        published=published,
        review=evidence.review or _nearest_review(page.reviews, claim.caption),
    )


def _added_later(image_url: str, page_url: str, published: date) -> bool:
    """Whether the page's date may be older than the picture, which would make a true caption look false."""
    if re.search(r"^https?://[^/]+/wiki/", page_url):
        return True
    uploaded = re.search(r"/(20\d\d)[/-](0[1-9]|1[0-2])[/-]", image_url)
    # A month's grace, for a story and its upload on either side of midnight.
    return bool(
        uploaded and int(uploaded[1]) * 12 + int(uploaded[2]) > published.year * 12 + published.month + 1
    )


def _without_words(evidence: Evidence) -> Evidence:
    """Drop the page's words and date, which are about something other than the picture."""
    return replace(evidence, title="", text="", published=None, review=None)


def _nearest_review(reviews: tuple[Review, ...], caption: str) -> Review | None:
    words = set(re.findall(r"\w+", caption.casefold()))
    return max(reviews, key=lambda r: len(words & set(re.findall(r"\w+", r.claim.casefold()))), default=None)


def _bounded(evidence: Evidence) -> Evidence:
    return replace(
        evidence,
        title=_cut(evidence.title, CAPTION_CHARACTERS),
        caption=_cut(evidence.caption, CAPTION_CHARACTERS),
        credit=_cut(evidence.credit, CAPTION_CHARACTERS),
        text=_cut(evidence.text, TEXT_CHARACTERS),
    )


def _cut(text: str, most: int) -> str:
    """Cut at the end of a sentence if possible, since half a sentence can say the opposite."""
    if len(text) <= most:
        return text
    end = max(text.rfind(mark, most // 2, most) for mark in (". ", "\n", "。", "? ", "! "))
    return text[: end + 1 if end > 0 else most].rstrip()
