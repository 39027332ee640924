"""Posts each finished or rated check to an address of yours, such as a team chat's."""

from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import urlsplit

from cutline import Host, Report, Sends, Setting, hookimpl, say

CAPTION_CHARACTERS = 300


@dataclass(frozen=True)
class Webhook:
    host: Host
    name: str = "webhook"
    sends: Sends = Sends.ADDRESS

    async def notify(self, event: str, report: Report) -> None:
        check = {
            **{key: getattr(report, key) for key in ("id", "verdict", "category", "summary", "rating")},
            **{key: getattr(report.claim, key) for key in ("caption", "page_url", "image_url")},
        }
        await self._post(event, _message(event, report), check)

    async def probe(self) -> None:
        await self._post("test", "Cutline can post here.", None)

    async def _post(self, event: str, text: str, check: dict[str, Any] | None) -> None:
        body = {"version": 1, "event": event, "text": text, "check": check}
        await self.host.http.post(self.host.settings["url"], body, timeout=6, retries=1)


def _message(event: str, report: Report) -> str:
    caption = " ".join(report.claim.caption.split())
    if len(caption) > CAPTION_CHARACTERS:
        caption = f"{caption[:CAPTION_CHARACTERS]}…"
    lines = [
        f"Rated: {report.rating}" if event == "rated" and report.rating else "",
        "The rating was withdrawn." if event == "rated" and not report.rating else "",
        f"Cutline: {report.verdict}. {report.summary}".strip(),
        caption and f"Caption: “{caption}”",
    ]
    return "\n".join(filter(None, [*map(_inert, lines), escape(report.claim.page_url or "", quote=False)]))


def _inert(text: str) -> str:
    """Keep a stranger's words from calling a whole channel, or from hiding a link behind a label."""
    return escape(text, quote=False).replace("@", "@\u2060").replace("](", "]\u2060(")


def _address(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in value:
        raise ValueError("write an address that starts with http:// or https://")
    return value


@hookimpl
def cutline_settings() -> list[Setting]:
    about = say(
        "The address to post to. It gets the caption, the page, the verdict, its summary and your rating."
    )
    # A chat's address is all that it takes to post there.
    return [Setting("url", about, "secret", required=True, check=_address, destination=True)]


@hookimpl
def cutline_notifiers(host: Host) -> list[Webhook]:
    return [Webhook(host)]
