"""Reads what the picture file says about itself: EXIF, IPTC, XMP and C2PA Content Credentials."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cutline import Claim, Evidence, Finding, Host, Picture, Query, Sends, Setting, SourceError, hookimpl, say
from cutline_plugins.metadata import trust_list
from cutline_plugins.metadata.credentials import may_have_credentials, paragraph, read_credentials
from cutline_plugins.metadata.generation import Generation

# Errs towards finding an admission: a caption that calls the picture made up is not misleading.
_ADMITS = re.compile(
    r"\b(?:a\.?i|k\.?i|i\.?a|ии|ші|cgi|3d|art|artwork|fake|fictional)\b|(?<![a-z])ai(?![a-z])|g[eé]n[eé]r[aeéi]|gerad[ao]"
    r"|artifici|künstlich|s[iy]nth?[eé]t|il?lustra|render|imagin|concept|drawing|cartoon|painting|symbol|prompt"
    r"|midjourney|dall.?e|firefly|diffusion|chatgpt|gemini|grok|нейросет|генер|生成|人工知能|人工智能|생성|اصطناعي",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class FileMetadata:
    host: Host
    name: str = "metadata"
    sends: Sends = Sends.NOTHING
    answers: tuple[str, ...] = ("claim",)

    async def retrieve(self, query: Query) -> AsyncIterator[Evidence]:
        if (picture := query.claim.picture) is None:
            return
        if editable := await asyncio.to_thread(_read_editable, picture):
            yield editable[0]
        if may_have_credentials(picture):
            failure = None
            try:
                await trust_list.refresh(self.host)
            except SourceError as error:
                failure = error
            if signed := await asyncio.to_thread(self._read_signed, picture):
                yield signed[0]
            if failure:
                raise failure

    async def probe(self) -> None:
        await trust_list.refresh(self.host)
        await asyncio.to_thread(trust_list.anchors, self.host)

    async def score(self, claim: Claim, evidence: Sequence[Evidence]) -> AsyncIterator[Finding]:
        declaring = [item for item in evidence if item.declared_generated and item.shows_picture]
        own = await asyncio.to_thread(self._statements, claim.picture) if declaring and claim.picture else {}
        for item in declaring:
            said = own.get(item.text) or Generation(trusted=item.source == "credentials")
            misleads = said.convicts and bool(claim.caption.strip()) and not _ADMITS.search(claim.caption)
            yield Finding(
                stance="contradicts" if misleads else "neutral",
                text=said.sentence,
                evidence=(item.id,),
                label="declared-generated",
                category="manipulated" if misleads else None,
            )

    def _read_signed(self, picture: Picture) -> tuple[Evidence, Generation | None] | None:
        return read_credentials(picture, trust_list.anchors(self.host))

    def _statements(self, picture: Picture) -> dict[str, Generation | None]:
        """Read the file again, for the details that evidence has no field for."""
        records = [_read_editable(picture)]
        if may_have_credentials(picture):
            with suppress(SourceError):  # The retriever has reported it.
                records.append(self._read_signed(picture))
        return {item.text: said for item, said in filter(None, records)}


def _read_editable(picture: Picture) -> tuple[Evidence, Generation | None] | None:
    embedded = picture.embedded()
    if not any(vars(embedded).values()):
        return None
    said = Generation(embedded.generated.extent, mark=embedded.generated.mark) if embedded.generated else None
    place = say("Taken in {place}.", place=embedded.place) if embedded.place else ""
    found = Evidence(
        found_by="image",
        source="metadata",
        picture=picture,
        caption=embedded.caption,
        title=embedded.title,
        text=paragraph(place, said.sentence if said else ""),
        credit=embedded.credit,
        taken=embedded.taken,
        location=embedded.location,
        declared_generated=said is not None,
    )
    return found, said


@hookimpl
def cutline_settings() -> list[Setting]:
    return [
        Setting(
            "trust_list",
            "A PEM file of the certificate authorities whose Content Credentials you trust.",
            check=trust_list.check_trust_list,
        ),
        Setting(
            "download_trust_list",
            "Whether to download the C2PA's list of authorities from GitHub, at most weekly, and trust them.",
            "boolean",
            False,
        ),
        Setting("trust_list_url", "Where that list is downloaded from.", "url", trust_list.C2PA_LIST),
    ]


@hookimpl
def cutline_retrievers(host: Host) -> list[FileMetadata]:
    return [FileMetadata(host)]


@hookimpl
def cutline_scorers(host: Host) -> list[FileMetadata]:
    return [FileMetadata(host)]
