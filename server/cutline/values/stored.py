"""A check as the history keeps it. Its report is also the JSON that clients get."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from pydantic import TypeAdapter, computed_field

from cutline.messages.storing import recipes_in, with_recipes
from cutline.pictures import Picture
from cutline.values import Category, Claim, Decision, Evidence, Finding, Kind, Part, Report, State, Verdict
from cutline.values.encoding import to_json

T = TypeVar("T", bound="Claim | Decision | Evidence | HistoryEntry | Part")
V = TypeVar("V")
CLAIM = "claim"
"""The name of the claim's picture among a check's pictures. The others have their evidence's id."""


def part_name(number: int) -> str:
    """The name of a part's picture among a check's pictures."""
    return f"p{number}"


@dataclass(frozen=True, kw_only=True)
class StoredPart(Part):
    """One of several pictures in a claim."""

    picture: str  # type: ignore[assignment]
    """The SHA-256 of the picture."""


@dataclass(frozen=True, kw_only=True)
class StoredClaim(Claim):
    """A picture and what is said about it."""

    picture: str | None  # type: ignore[assignment]
    """The SHA-256 of the picture's file."""
    parts: tuple[StoredPart, ...] = ()


@dataclass(frozen=True, kw_only=True)
class StoredEvidence(Evidence):
    """One page or archive entry."""

    picture: str | None = None  # type: ignore[assignment]
    """The SHA-256 of the picture's file, as it was found."""
    thumbnail: bool = False
    """Whether a thumbnail can be fetched."""
    retrieved: str | None = None
    """When it was found, in ISO 8601."""
    rejected: bool = False
    """Whether the user set it aside."""

    # These describe the properties that `to_json` adds.
    independent = computed_field(vars(Evidence)["independent"])
    shows_picture = computed_field(vars(Evidence)["shows_picture"])


@dataclass(frozen=True, kw_only=True)
class HistoryEntry:
    """One line of the history."""

    id: str
    created: str
    state: State
    verdict: Verdict
    category: Category | None
    summary: str
    caption: str
    page_url: str | None
    file_name: str
    rating: str
    """The user's own verdict. `verdict` is Cutline's."""
    note: str


@dataclass(frozen=True, kw_only=True)
class StoredReport(Report):
    """A check so far. Rejected evidence is listed last."""

    claim: StoredClaim
    evidence: tuple[StoredEvidence, ...]
    shareable_image_url: str = ""
    """The picture's address as the current rules let it be named to a third party, or else empty."""
    checked_before: tuple[HistoryEntry, ...] = ()
    """Up to 20 of the user's earlier checks of this picture or of a copy, rated ones first. No evidence."""


Statements = tuple[tuple[Kind | None, str, tuple[Finding, ...]], ...]
"""Each plugin's kind, name and findings, with those that rest on rejected evidence."""


@dataclass(frozen=True)
class StoredCheck:
    """All that is needed to show a check again, or to revise it."""

    report: StoredReport
    statements: Statements
    pictures: Mapping[str, Picture]


@dataclass(frozen=True)
class HistoryPage:
    """One page of past checks, newest first."""

    checks: tuple[HistoryEntry, ...]
    total: int
    """How many checks match, on all pages."""


def dumped(value: object) -> str:
    """A value as the history's JSON, with what is needed to translate its sentences later."""
    return json.dumps(to_json(value) | {"recipes": recipes_in(value)})


def loaded(adapter: TypeAdapter[V], text: str) -> V:
    """Read what `dumped` wrote, or an older Cutline did."""
    data = json.loads(text)
    return with_recipes(adapter.validate_python(data), data.get("recipes"))


def recast(cls: type[T], value: object, **changes: Any) -> T:
    """Copy a value into its stored form, or back. `changes` gives the fields that differ."""
    same = {field.name: getattr(value, field.name) for field in fields(cls) if field.name not in changes}
    return cls(**same, **changes)
