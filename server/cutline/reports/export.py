"""Makes a check into a case, and hands that to an export format."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from pydantic import TypeAdapter

from cutline.check.check import Check
from cutline.errors import BadInput
from cutline.home.history import THUMBNAIL_PIXELS
from cutline.messages.translating import translated
from cutline.values.case import Case, Copy
from cutline.values.encoding import now, to_json
from cutline.values.stored import StoredClaim, StoredEvidence, StoredReport, part_name
from cutline.web.sharing import site_only

T = TypeVar("T", StoredClaim, StoredEvidence)
PICTURE_PIXELS = 1280
_REPORT = TypeAdapter(StoredReport)
_USER = re.compile(r"(?<=://)[^/?#]*@")
_PLAIN_PARAMETER = re.compile(
    r"(?![^=]*(?:token|sig|key|auth(?!or)|cred|sess|pass|secret|code))(?:[^=]*=)?(?:\d{,20}|[^=]{,12})", re.I
)


async def export_case(check: Check, format: str = "json") -> str | bytes:
    """Write the check as it stands in one of `Checker.formats`. Cutline's own formats are all text."""
    return await check.checker.format(format).export(await make_case(check))


async def make_case(check: Check, language: str | None = None) -> Case:
    """The check's report with copies of its pictures, for a reader of `language` or else for a program.

    A case is for handing on, so its addresses lose what may be a credential, and it tells of no other check.
    """

    async def copy(evidence_id: str | None, longest: int) -> Copy:
        return Copy.of(await asyncio.to_thread((await check.picture(evidence_id)).jpeg, longest))

    report, thumbnails = await check.stored_report(), {}
    if language:
        report = _REPORT.validate_python(translated(to_json(report), language))
    for item in report.evidence:
        with suppress(BadInput):
            thumbnails[item.id] = await copy(item.id, THUMBNAIL_PIXELS)
    for number, part in enumerate(report.claim.parts, 1):
        if part.kind == "frame":
            thumbnails[part_name(number)] = await copy(part_name(number), THUMBNAIL_PIXELS)
    own = report.claim.image_url
    evidence = tuple(_cleaned(item, own) for item in report.evidence)
    return Case(
        exported=now(),
        report=replace(report, claim=_cleaned(report.claim, own), evidence=evidence),
        picture=await copy(None, PICTURE_PIXELS) if report.claim.picture else None,
        thumbnails=thumbnails,
        organisation=await check.checker.organisation() if report.rating else "",
        language=language or "en",
    )


def _cleaned(holder: T, own: str | None) -> T:
    """The case holds the claim's picture, so its `own` address can lose a path too, where a token may sit."""
    for key in ("url", "page_url", "image_url"):
        if address := getattr(holder, key, None):
            clean = site_only(address) if address == own else _without_secrets(address)
            holder = replace(holder, **{key: clean})  # type: ignore[arg-type]
    return holder


def _without_secrets(address: str) -> str:
    """Drop a link's user and password, its fragment, and each parameter that is long or named as a secret."""
    page, _, query = _USER.sub("", address, 1).partition("#")[0].partition("?")
    kept = "&".join(pair for pair in query.split("&") if _PLAIN_PARAMETER.fullmatch(pair))
    return f"{page}?{kept}" if kept else page
