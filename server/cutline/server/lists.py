"""The routes under /v1/lists. They keep nothing and open no file: the client checks each claim itself."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from aiohttp import web
from pydantic import Json

from cutline import limits
from cutline.errors import BadInput, NotFound, TooLarge
from cutline.inputs.claim_lists import ClaimList, Line, ListedClaim, read_claim_list
from cutline.inputs.column_names import NAMES
from cutline.inputs.columns import letter
from cutline.messages import say
from cutline.messages.translating import translated
from cutline.reports.results import Format, spreadsheet
from cutline.reports.rows import RATED_COLUMNS, Result, result_row
from cutline.server.bodies import read_form
from cutline.server.guard import CHECKER, language_of
from cutline.server.operations import Route
from cutline.values.validation import Fields

_MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
}


class ListForm(Fields):
    """A list of claims, and how to read it. A column is a name, a letter as in `$B`, or empty for none."""

    file: bytes
    """XLSX, CSV, TSV or JSON Lines."""
    file_name: str = "list"
    image_column: str | None = None
    caption_column: str | None = None
    posted_column: str | None = None
    page_url_column: str | None = None
    language_column: str | None = None
    sheet: str = ""
    date_order: Literal["dmy", "mdy"] | None = None

    def read(self) -> ClaimList:
        chosen = {role: name for role in NAMES if (name := getattr(self, f"{role}_column")) is not None}
        listed = read_claim_list(self.file_name, self.file, chosen, self.sheet)
        if len(listed.lines) > (most := limits.UPLOADED_LIST_ROWS):
            raise TooLarge(say("The page takes a list of up to {most} rows. Split it.", most=most))
        return listed


class Outcome(Fields):
    check: str = ""
    """The id of the claim's check."""
    error: str = ""
    """Why it has none."""


class ResultsForm(ListForm):
    """The same list and choices again, with what became of each claim."""

    outcomes: Json[list[Outcome]]
    """A JSON list of `{check}` or `{error}`, one for each claim."""
    format: Format = "xlsx"


@dataclass(frozen=True)
class ListColumn:
    letter: str
    name: str
    role: str | None
    """What it is read as: `image`, `caption`, `posted`, `page_url` or `language`."""


@dataclass(frozen=True)
class ListReading:
    columns: list[ListColumn]
    undecided: list[str]
    """The roles whose column the user must choose."""
    sheets: list[str]
    """The sheets that hold a list, if several do and none was chosen. The first was read."""
    ambiguous_dates: bool
    """Whether some dates need a `date_order`."""
    claims: list[ListedClaim]


def _size_limit(_: bytes) -> tuple[int, str]:
    most = limits.UPLOADED_LIST_BYTES
    return most, say("The page takes a list of up to {size} MB. Split it.", size=most >> 20)


@Route("POST", "/v1/lists/claims", ListReading, form=ListForm)
async def read_list(request: web.Request) -> ListReading:
    """Read the claims in a list. Nothing is checked or fetched."""
    return await asyncio.to_thread(_reading, await read_form(request, ListForm, "file", _size_limit))


def _reading(form: ListForm) -> ListReading:
    listed = form.read()
    roles = {at: role for role, at in listed.columns.items()}
    claims = listed.claims(form.date_order)
    ambiguous = not form.date_order and listed.has_ambiguous_dates()
    columns = [ListColumn(letter(at), name, roles.get(at)) for at, name in enumerate(listed.names)]
    return ListReading(columns, list(listed.undecided), listed.sheets, ambiguous, claims)


@Route("POST", "/v1/lists/results", dict.fromkeys(_MEDIA_TYPES.values(), bytes), form=ResultsForm)
async def export_list(request: web.Request) -> web.Response:
    """Fetch a list with the results of its checks beside its own columns."""
    form = await read_form(request, ResultsForm, "file", _size_limit, limits.UPLOADED_LIST_BYTES)
    listed = await asyncio.to_thread(form.read)
    if len(form.outcomes) != len(listed.lines):
        raise BadInput(f"`outcomes` must hold one for each of the list's {len(listed.lines)} claims.")
    pairs = zip(listed.lines, form.outcomes, strict=True)
    rows = [result_row(await _result(request, *pair), RATED_COLUMNS) for pair in pairs]
    return web.Response(
        body=await asyncio.to_thread(spreadsheet, listed, rows, form.format, RATED_COLUMNS),
        content_type=_MEDIA_TYPES[form.format],
        headers={"Content-Disposition": f'attachment; filename="results.{form.format}"'},
    )


async def _result(request: web.Request, line: Line, outcome: Outcome) -> Result:
    language, error = language_of(request), outcome.error or say("It was not checked.")
    if outcome.check:
        try:
            check = await request.app[CHECKER].open(outcome.check)
            return Result(line, translated(await check.as_json(), language))
        except NotFound:
            error = say("Its check has been deleted.")
    return Result(line, error=translated(error, language))
