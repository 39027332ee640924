"""The routes under /v1/checks."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from aiohttp import web

from cutline import limits
from cutline.check.check import Check
from cutline.check.results import Results
from cutline.check.screenshots import picture_in
from cutline.errors import BadInput, Busy, CutlineError
from cutline.home.history import THUMBNAIL_PIXELS
from cutline.messages.translating import translated
from cutline.pictures import Picture
from cutline.reports.export import PICTURE_PIXELS, make_case
from cutline.server import schemas
from cutline.server.bodies import form_size, read_form
from cutline.server.guard import ARRIVING, CHECKER, language_of, paired
from cutline.server.operations import JSON, Route
from cutline.values import Evidence
from cutline.values.case import Case
from cutline.values.stored import HistoryPage, StoredReport

HEARTBEAT_SECONDS = 10
_BETWEEN_EVENTS = 0.05
_JPEG = {"image/jpeg": bytes}


@Route("POST", "/v1/checks", schemas.Accepted, 202, form=schemas.ClaimForm, queued=True)
async def create_check(request: web.Request) -> web.Response:
    """Start a check."""
    checker = request.app[CHECKER]

    async def start(picture: Picture) -> web.Response:
        details = form.model_dump(include={"capture", "caption_from", "file_name"})
        return _accepted(await checker.start(form.claim(picture), **details))

    with _place(request, form_size(request)):
        form = await read_form(request, schemas.ClaimForm)
        if form.image is not None:
            return await start(Picture(form.image))
    if not form.image_url:
        raise BadInput("The form has no `image`.")
    with _place(request, limits.PICTURE_BYTES):
        return await start(await checker.fetch_picture(form.image_url))


@Route("POST", "/v1/checks/{id}/retry", schemas.Accepted, 202, queued=True)
async def retry_check(request: web.Request, check: Check, body: schemas.ClaimChanges) -> web.Response:
    """Check the stored picture again, as a new check."""
    picture, changes = await check.picture(), body.model_dump(exclude_unset=True)
    with _place(request, len(picture.data)):
        if "region" in changes:
            changes["parts"] = await asyncio.to_thread(picture_in, picture, changes.pop("region"))
        return _accepted(await check.retry(**changes))


@Route("GET", "/v1/checks", HistoryPage)
async def list_checks(request: web.Request, query: schemas.HistoryQuery) -> HistoryPage:
    """Search past checks, newest first."""
    filters = query.model_dump(exclude={"q", "limit"})
    return await request.app[CHECKER].history(query.q, limit=min(query.limit, 200), **filters)


@Route("GET", "/v1/ratings", list[str])
async def list_ratings(request: web.Request) -> list[str]:
    """List the ratings that the user has given, the most used first."""
    return await request.app[CHECKER].ratings()


@Route("GET", "/v1/organisation", schemas.Organisation)
async def read_organisation(request: web.Request) -> dict[str, str]:
    """Read the name of the user's organisation."""
    return {"name": await request.app[CHECKER].organisation()}


@Route("PATCH", "/v1/organisation", schemas.Organisation)
async def set_organisation(request: web.Request, body: schemas.Organisation) -> dict[str, str]:
    """Set the name of the user's organisation, for all exports."""
    await request.app[CHECKER].set_organisation(body.name)
    return {"name": await request.app[CHECKER].organisation()}


@Route("GET", "/v1/checks/{id}", StoredReport)
async def read_check(check: Check) -> Check:
    """Read the report so far."""
    return check


@Route("GET", "/v1/checks/{id}/events", {"text/event-stream": str})
async def follow_check(request: web.Request, check: Check) -> web.StreamResponse:
    """Follow a check.

    Server-sent events named `report`. Each holds a whole Report, and its id is the revision, which a client
    that resumes can send as `Last-Event-ID`. The stream ends after a report that is not running.
    """
    seen = request.headers.get("Last-Event-ID", "")
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    with suppress(ConnectionError, CutlineError, TimeoutError):
        while await paired(request):
            report = await check.as_json()
            revision = str(report["revision"])
            data = json.dumps(translated(report, language_of(request)))
            event = f"id: {revision}\nevent: report\ndata: {data}\n\n"
            async with asyncio.timeout(limits.UPLOAD_SECONDS):
                await response.write((": heartbeat\n\n" if revision == seen else event).encode())
            seen = revision
            if report["state"] != "running":
                break
            await asyncio.sleep(_BETWEEN_EVENTS)
            with suppress(TimeoutError):
                await asyncio.wait_for(check.changed(report["revision"]), HEARTBEAT_SECONDS)
    return response


@Route("POST", "/v1/checks/{id}/cancel", StoredReport)
async def cancel_check(check: Check) -> Check:
    """Stop a check."""
    await check.cancel()
    return check


@Route("PATCH", "/v1/checks/{id}", StoredReport)
async def annotate_check(check: Check, body: schemas.Annotation) -> Check:
    """Set the user's rating, their note, or both."""
    if body.model_fields_set.isdisjoint({"note", "rating"}):
        raise BadInput("Give a `note` or a `rating`.")
    if "note" in body.model_fields_set:
        await check.set_note(body.note, body.previous_note)
    if body.rating is not None:
        await check.set_rating(body.rating)
    return check


@Route("DELETE", "/v1/checks/{id}", {}, 204)
async def delete_check(check: Check) -> web.Response:
    """Delete a check, its pictures and its cached evidence."""
    await check.delete()
    return web.Response(status=204)


@Route("POST", "/v1/checks/{id}/evidence", StoredReport, 202, queued=True)
async def hand_in_evidence(request: web.Request, check: Check, body: schemas.Address) -> Check:
    """Hand in a page or picture as evidence.

    The report, running again. Follow its events anew.
    """
    with _place(request):
        await check.add_address(body.url)
    return check


@Route("POST", "/v1/checks/{id}/results", StoredReport, 202, queued=True)
async def hand_in_results(request: web.Request, check: Check, body: schemas.ResultPage) -> Check:
    """Hand in up to 100 search results. Those that show the picture become evidence.

    The report, running again. Follow its events anew.
    """
    links = tuple(Evidence(found_by="image", **result.model_dump()) for result in body.results)
    with _place(request):
        await check.add_results(Results(body.source, links))
    return check


@Route("PATCH", "/v1/checks/{id}/evidence/{eid}", StoredReport, 202, queued=True)
async def reject_evidence(request: web.Request, check: Check, body: schemas.Rejection) -> Check:
    """Set evidence aside, or take it back.

    The report, running again. Follow its events anew.
    """
    with _place(request):
        await check.reject(request.match_info["eid"], body.rejected)
    return check


@Route("GET", "/v1/checks/{id}/picture", _JPEG)
async def read_picture(check: Check) -> web.Response:
    """Fetch the claim's picture."""
    return await _jpeg(await check.picture(), PICTURE_PIXELS)


@Route("GET", "/v1/checks/{id}/evidence/{eid}/thumbnail", _JPEG)
async def read_thumbnail(request: web.Request, check: Check) -> web.Response:
    """Fetch the picture of one piece of evidence."""
    return await _jpeg(await check.picture(request.match_info["eid"]), THUMBNAIL_PIXELS)


@Route("GET", "/v1/formats", list[schemas.Format])
async def list_formats(request: web.Request) -> list[schemas.Format]:
    """List the export formats, with those of plugins."""
    return [schemas.Format(f.name, f.label, f.media_type, f.suffix) for f in request.app[CHECKER].formats()]


@Route("GET", "/v1/checks/{id}/export", {JSON: Case, "text/html": str, "*/*": bytes})
async def export_check(request: web.Request, check: Check, query: schemas.ExportQuery) -> web.Response:
    """Export the check as a file.

    The file, in the format's media type.
    """
    exporter = request.app[CHECKER].format(query.format)
    written = await exporter.export(await make_case(check, language_of(request)))
    return web.Response(
        body=written.encode() if isinstance(written, str) else written,
        content_type=exporter.media_type,
        charset="utf-8" if isinstance(written, str) else None,
        headers={"Content-Disposition": f'attachment; filename="cutline-{check.id}.{exporter.suffix}"'},
    )


def _accepted(check: Check) -> web.Response:
    return web.json_response({"id": check.id}, status=202, headers={"Location": f"/v1/checks/{check.id}"})


@contextmanager
def _place(request: web.Request, size: int | None = None) -> Iterator[None]:
    """Hold a place in the queue for a claim of up to `size` bytes, or for a revision. Raises `Busy`."""
    running, arriving = request.app[CHECKER].running(), request.app[ARRIVING]
    sizes = [*arriving, *(len(claim.picture.data) if claim.picture else 0 for claim in running.values())]
    full = len(sizes) >= limits.RUNNING_CHECKS + limits.QUEUED_CHECKS
    has_place = size is None and request.match_info["id"] in running
    if not has_place and (full or sum(sizes) + (size or 0) > limits.QUEUED_BYTES):
        raise Busy("Too many checks are waiting. Try again in a moment.")
    arriving.append(size or 0)
    try:
        yield
    finally:
        arriving.remove(size or 0)


async def _jpeg(picture: Picture, longest: int) -> web.Response:
    """Encode the picture anew, so that bytes from the web are never served as they came."""
    return web.Response(body=await asyncio.to_thread(picture.jpeg, longest), content_type="image/jpeg")
