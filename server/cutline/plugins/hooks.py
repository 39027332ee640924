"""The hooks that a plugin implements, and the protocols of what they return."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

import pluggy

from cutline.plugins.host import Host
from cutline.values import Claim, Evidence, Finding, Kind, Query, Report, Sends, Spent, Step
from cutline.values.archive import ArchiveEntry
from cutline.values.setting import Setting

if TYPE_CHECKING:
    from cutline.values.case import Case  # It needs pydantic, which is slow to load.

API_VERSION = 1
"""A plugin that needs a later API says so in a module-level `CUTLINE_API`."""

PartKind = Literal[Kind, "exporter", "archive-reader", "notifier"]
Event = Literal["finished", "rated"]

hookspec = pluggy.HookspecMarker("cutline")
hookimpl = pluggy.HookimplMarker("cutline")


class Part(Protocol):
    """What all that a hook returns have in common.

    One that is an async context manager is entered before its first call, and left when its plugin's settings
    change or the checker closes.

    Optional: `timeout` sets the default deadline, a blocking `warm_up()` is run once on a thread, and
    `async probe()` tests the connection for `cutline doctor` by raising if it is bad. `local = True` says
    that what is sent goes to a server on this machine and stays there: it needs consent, and runs offline.
    `async suggest()` returns settings to choose from, by label, when the user presses a button named `setup`.
    """

    @property
    def name(self) -> str: ...

    @property
    def sends(self) -> Sends: ...


class Retriever(Part, Protocol):
    """Finds evidence.

    An optional `answers` lists the query kinds it takes, by default claim and question. An optional, quick
    `applies(query) -> bool` declines a query, and the report then does not say that this source was searched.
    An optional `fact_checks` is the `Library` that the server offers at `/v1/factchecks`.
    """

    def retrieve(self, query: Query) -> AsyncIterator[Evidence]:
        """Yield evidence as it is found. Raise if the search failed: yielding nothing means nothing found.

        To add to the evidence of a `match` query, yield `dataclasses.replace(query.evidence, ...)`.
        """


class Scorer(Part, Protocol):
    """Weighs the claim against the evidence."""

    def score(self, claim: Claim, evidence: Sequence[Evidence]) -> AsyncIterator[Finding]:
        """Yield findings. Called again as evidence arrives, and each call's findings replace the last's."""


class Inquiry(Protocol):
    """A reasoner's view of its check. `evidence` and the other plugins' `findings` are always current."""

    @property
    def claim(self) -> Claim: ...

    @property
    def evidence(self) -> Sequence[Evidence]: ...

    @property
    def findings(self) -> Sequence[Finding]: ...

    async def search(self, text: str) -> Sequence[Evidence]:
        """Ask the allowed retrievers a question. The results, old or new, are part of the report."""


class Reasoner(Part, Protocol):
    """Reasons after the retrievers and scorers are done, and once more when the user changes the evidence."""

    def reason(self, inquiry: Inquiry) -> AsyncIterator[Finding | Step | Spent]:
        """Yield steps, findings and running costs. Raise rather than guess."""


class Exporter(Part, Protocol):
    """Writes a check in one format, which users ask for by its `name`."""

    @property
    def label(self) -> str:
        """What a menu calls the format."""

    @property
    def media_type(self) -> str: ...

    @property
    def suffix(self) -> str:
        """How its files' names end, without the dot."""

    async def export(self, case: "Case") -> str | bytes:
        """Return the file. Raise `BadInput` if this case cannot be written in the format."""


class ArchiveSource(Protocol):
    """An archive reader's view of what it reads. Its methods may be called from any thread."""

    @property
    def location(self) -> Path | str:
        """What `accepts` took."""

    @property
    def date_order(self) -> Literal["dmy", "mdy", "ymd"] | None:
        """How the user says that it writes 01/02/2024."""

    def use(self, path: Path) -> Path:
        """Declare another file before reading it, and get it resolved. It is then not added again alone.

        Raises `BadInput` for a file outside an upload.
        """

    def allows(self, path: Path) -> bool:
        """Whether `use` would take the path. It marks nothing, so ask before looking for a file."""

    def holds(self, stamp: str) -> bool:
        """Whether the entry with this stamp is stored already, and so need not be loaded or yielded."""

    def expect(self, count: int) -> None:
        """Say how many entries there are, for the progress bar."""

    def report(self, reason: str, where: str = "", *, skipped: bool = True) -> None:
        """Tell the user of an entry that was skipped, or remark on one that was not."""


class ArchiveReader(Part, Protocol):
    """Reads one kind of file, folder or address into the archive.

    Optional: `named_only = True` keeps it from what is only met in a folder. A quick `stamp(path) -> str`
    spares a file that was read whole from being read again, until the stamp changes.
    """

    def accepts(self, source: Path | str) -> bool:
        """Whether this file, folder or address (a `str`) is of its kind. Asked of every file, so be quick."""

    def read(self, source: ArchiveSource) -> AsyncIterator[ArchiveEntry]:
        """Yield entries. Raise `BadInput` if it cannot be read further: what was yielded is kept."""


class Notifier(Part, Protocol):
    """Tells someone of the user's checks. What it raises is logged."""

    async def notify(self, event: Event, report: Report) -> None:
        """Called when a check is done, when a revision changes its verdict, and when it is rated."""


class Library(Protocol):
    """Fact checks on this machine. Its plugin's boolean setting `refresh` has the server update it weekly."""

    async def search(self, text: str) -> Sequence[Evidence]:
        """Return the fact checks nearest to the text, best first."""

    async def status(self) -> dict[str, Any]:
        """Return its `count`, when it was last `updated` (ISO 8601 or None), and its `download_bytes`."""

    async def update(self, progress: Callable[[float], None]) -> object:
        """Download and take in its feed, and report the share that is done."""

    def index(self) -> AsyncIterator[object]:
        """Do the slow work that improves searches. Yield often: the server pauses it there for checks."""


@hookspec
def cutline_settings() -> Iterable[Setting]:
    """Return this plugin's settings. Every plugin also has `enabled`, `timeout` and the two consents."""
    return ()


@hookspec
def cutline_retrievers(host: Host) -> Iterable[Retriever]:
    """Return this plugin's retrievers. Called at start and when its settings change, so do no slow work."""
    return ()


@hookspec
def cutline_scorers(host: Host) -> Iterable[Scorer]:
    """Return this plugin's scorers."""
    return ()


@hookspec
def cutline_reasoners(host: Host) -> Iterable[Reasoner]:
    """Return this plugin's reasoners."""
    return ()


@hookspec
def cutline_exporters(host: Host) -> Iterable[Exporter]:
    """Return this plugin's export formats."""
    return ()


@hookspec
def cutline_archive_readers(host: Host) -> Iterable[ArchiveReader]:
    """Return this plugin's archive readers."""
    return ()


@hookspec
def cutline_notifiers(host: Host) -> Iterable[Notifier]:
    """Return this plugin's notifiers."""
    return ()


@hookspec
def cutline_pages() -> Path | None:
    """Return a folder of static files, which the server offers to anyone on this machine at `/<plugin>/`."""
    return None
