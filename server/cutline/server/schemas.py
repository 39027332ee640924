"""What the routes take and give, beyond the values of a check."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, StrictBool

from cutline import limits
from cutline.errors import BadInput, TooLarge
from cutline.inputs.claims import ClaimFields, PostingDay, read_address, read_region
from cutline.inputs.notes import read_rating
from cutline.plugins.hooks import PartKind
from cutline.plugins.plugin import PluginState
from cutline.values import Region, Sends, Verdict
from cutline.values.validation import Fields

Scalar = str | float | bool | None
ErrorCode = Literal[
    "bad-input", "too-large", "unpaired", "forbidden", "not-found", "busy", "storage", "internal"
]
Count = Annotated[int, Field(ge=0, le=999_999_999)]
Label = Annotated[str, AfterValidator(lambda text: text[:40])]


class ClaimForm(ClaimFields):
    """A picture and what is said about it."""

    image: bytes | None = None
    """The picture or video. Without it, the server fetches `image_url`."""
    capture: Label = ""
    """How the picture was taken from the page, such as `file` or `screenshot`."""
    caption_from: Label = ""
    """Where on the page the caption was."""
    file_name: str = ""
    """By which the history can find the check."""


class ClaimChanges(Fields):
    """What to change in the claim. What is left out stays."""

    caption: str | None = None
    posted: PostingDay = None
    region: Annotated[Region, AfterValidator(read_region)] | None = None
    """Where a post's picture lies in its screenshot: left, top, width and height, as shares. Null is all."""


class Annotation(Fields):
    """What is left out stays."""

    rating: Annotated[str | None, AfterValidator(read_rating)] = None
    """The user's own verdict, in their own words. Empty or null takes it back."""
    note: str = ""
    previous_note: str | None = None
    """The note as it was before this edit. If it has changed since, both texts are kept."""


class Address(Fields):
    url: Annotated[str, AfterValidator(read_address)]


def _thumbnail(address: str) -> str:
    return address if not address or address.startswith("data:image/") else read_address(address)


def _within_limit(results: object) -> object:
    if results == []:
        raise BadInput("The list is empty.")
    if isinstance(results, list) and len(results) > limits.EVIDENCE_PER_RETRIEVER:
        raise TooLarge(f"The list holds more than {limits.EVIDENCE_PER_RETRIEVER} results.")
    return results


class Result(Address):
    """One outward link on a page of results."""

    title: str = ""
    """What the page is called, in case it cannot be read."""
    thumbnail_url: Annotated[str, AfterValidator(_thumbnail)] = ""
    """It may be a `data:` address. Without one, the page's own pictures are compared."""


class ResultPage(Fields):
    """What a reverse search in the user's browser found."""

    source: Label
    """The engine or site, as the report is to name it."""
    results: Annotated[list[Result], BeforeValidator(_within_limit)]


class Rejection(Fields):
    rejected: StrictBool


def _iso_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadInput("Write the day as YYYY-MM-DD.") from None


Day = Annotated[date | None, BeforeValidator(_iso_day)]


class HistoryQuery(Fields):
    q: str = ""
    """Words that must all be there."""
    verdict: Verdict | None = None
    """Cutline's own."""
    rating: str = ""
    """The user's own, whole. Case and accents do not count."""
    rated: bool | None = None
    since: Day = None
    until: Day = None
    """`since` and `until` both count, in the server's time zone."""
    limit: Count = 50
    """A page holds at most 200 checks."""
    offset: Count = 0


class ExportQuery(Fields):
    format: str = "json"
    """The `name` of one of `/v1/formats`."""


@dataclass(frozen=True)
class Format:
    """One way to export a check."""

    name: str
    label: str
    media_type: str
    suffix: str


class Organisation(Fields):
    name: str
    """It signs the user's ratings in exports. Empty if none is set."""


class PairingRequest(Fields):
    name: str


class SettingChanges(Fields):
    """`enabled`, `consent`, `picture_details`, `timeout` and its own settings. Null restores a default."""

    model_config = ConfigDict(extra="allow")  # The plugin knows its keys, and refuses any other.


@dataclass(frozen=True)
class Error:
    error: str
    """One line for the user."""
    code: ErrorCode


@dataclass(frozen=True)
class Health:
    version: str
    api: int
    ready: bool
    """Whether the models are warm. Checks are accepted before that."""


@dataclass(frozen=True)
class ServerStatus:
    version: str
    offline: bool
    providers: dict[str, str]
    running: int


@dataclass(frozen=True)
class Accepted:
    """The check is stored and queued."""

    id: str


@dataclass(frozen=True)
class PairingCode:
    id: str
    code: str
    """Show this to the user."""


class PairingState(Fields):
    """How the owner has answered."""

    model_config = ConfigDict(extra="ignore")
    state: Literal["pending", "approved", "denied"]
    token: str = ""
    """Given once, with the approval."""


@dataclass(frozen=True)
class Setting:
    """One setting of a plugin, as `Checker.plugins` describes it."""

    key: str
    help: str
    type: str
    default: Scalar
    choices: list[str]
    required: bool
    value: Scalar
    """Always null for a secret."""
    set: bool
    from_environment: bool


@dataclass(frozen=True)
class Plugin:
    """One plugin, as `Checker.plugins` describes it."""

    name: str
    kind: PartKind | None
    enabled: bool
    sends: Sends
    destinations: list[str]
    """The hosts or engines that it sends to. Consent holds for these alone."""
    local: bool
    """Whether its destination is a server on this machine that is not known to forward."""
    consent: bool
    picture_details: bool | None
    """Whether it may also search by what is read from the picture. Null where that is not asked."""
    state: PluginState
    ready: bool
    """Whether it would run."""
    detail: str
    """Why it would not."""
    description: str
    setup: str
    """What it offers to look for, in the words of a button. Empty if it suggests no settings."""
    timeout: float | None
    settings: list[Setting]
