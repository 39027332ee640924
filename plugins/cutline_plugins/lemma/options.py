"""The plugin's settings."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from cutline import BadInput, Setting, say

THINKING_TOKENS = 2000
_SMALLEST_QUESTION_TOKENS = 400


def checked_key(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise BadInput("The api_key holds a character that no key has: paste it again.")
    return key


def read_ports(ports: str) -> list[int]:
    numbers = ports.replace(",", " ").split()
    if not 0 < len(numbers) <= 8 or not all(
        re.fullmatch("[0-9]{1,5}", n) and 0 < int(n) < 2**16 for n in numbers
    ):
        raise BadInput("setup_ports takes one to eight port numbers, such as 11434, 1234.")
    return list(dict.fromkeys(map(int, numbers)))


SETTINGS = (
    Setting(
        "base_url",
        "An OpenAI-compatible endpoint, such as http://localhost:11434/v1 or https://api.openai.com/v1.",
        "url",
        required=True,
    ),
    Setting("model", "A model of that endpoint that takes pictures.", required=True),
    Setting("api_key", "The endpoint's key, if it needs one.", "secret", check=checked_key),
    Setting(
        "forwards",
        "A local endpoint passes requests on, as a gateway does. It is then not run offline.",
        "boolean",
        False,
    ),
    Setting(
        "method",
        "LEMMA, or one of the paper's baselines, which search nothing: direct, or chain of thought.",
        default="lemma",
        choices=("lemma", "direct", "cot"),
    ),
    Setting("always_retrieve", "Search without asking the model whether it needs to.", "boolean", False),
    Setting(
        "initial_inference", "Have the model judge alone first. Off, it always searches.", "boolean", True
    ),
    Setting("image_context", "Tell the model where the picture has appeared.", "boolean", True),
    Setting("fake_news_prefix", "Put “fake news” before the title that is searched.", "boolean", True),
    Setting("pages", "The most pages that the model reads in a check.", "integer", 8, minimum=0),
    Setting("max_calls", "A check's budget of calls, retries included.", "integer", 24, minimum=1),
    Setting("max_tokens", "A check's budget of tokens, sent and received.", "integer", 60_000, minimum=1),
    Setting("max_seconds", "A check's budget of seconds.", "number", 180, minimum=0.1),
    Setting("parallel_calls", "The most calls that a check makes at once.", "integer", 8, minimum=1),
    Setting("context_tokens", "The model's context. Text is cut to fit it.", "integer", 4096, minimum=2048),
    Setting(
        "reply_tokens",
        say("The longest reply. Under {tokens}, a model is asked not to think.", tokens=THINKING_TOKENS),
        "integer",
        800,
        minimum=128,
    ),
    Setting("picture_pixels", "The longest side of the picture that is sent.", "integer", 672, minimum=64),
    Setting(
        "setup_ports",
        "The ports of this machine on which set-up looks for Ollama and LM Studio.",
        default="11434, 1234",
        check=lambda ports: ", ".join(map(str, read_ports(ports))),
    ),
)


@dataclass(frozen=True, kw_only=True)
class Options:
    base_url: str
    model: str
    api_key: str = field(repr=False)
    forwards: bool
    method: str
    always_retrieve: bool
    initial_inference: bool
    image_context: bool
    fake_news_prefix: bool
    pages: int
    max_calls: int
    max_tokens: int
    max_seconds: float
    parallel_calls: int
    context_tokens: int
    reply_tokens: int
    picture_pixels: int
    setup_ports: str

    @classmethod
    def read(cls, settings: Mapping[str, Any]) -> Options:
        values = {setting.key: settings[setting.key] for setting in SETTINGS}
        for key in ("base_url", "model", "api_key"):
            values[key] = (values[key] or "").strip()
        values["base_url"] = values["base_url"].rstrip("/").removesuffix("/chat/completions")
        if values["context_tokens"] - values["reply_tokens"] < _SMALLEST_QUESTION_TOKENS:
            raise BadInput("reply_tokens leaves no room for the question: raise context_tokens first.")
        return cls(**values)

    @property
    def hostname(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def local(self) -> bool:
        """Whether requests stay on this machine, as far as the settings tell.

        Ollama forwards them for a model whose tag is `cloud` or ends in `-cloud`.
        """
        return self.loopback and not self.forwards and not re.search("[:-]cloud$", self.model, re.IGNORECASE)

    @property
    def loopback(self) -> bool:
        """Whether the endpoint is on this machine. Any name but `localhost` may resolve elsewhere."""
        try:
            address = ip_address(self.hostname)
        except ValueError:
            return self.hostname == "localhost"
        return address.is_loopback or address.is_unspecified
