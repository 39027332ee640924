"""`cutline verify`. What needs heavy libraries is imported on use, so that `--help` stays quick."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

import cutline
from cutline.check.running import run
from cutline.errors import BadInput
from cutline.home.files import StorageError
from cutline.inputs.dates import Order
from cutline.pictures import Picture
from cutline.reports.terminal import note, print_json, say
from cutline.reports.text import report_text
from cutline.values import Claim, Region

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("image", required=False, type=_PATH)
@click.option("--caption", help="What is said about the picture. Without one, see where it has been.")
@click.option("--posted", metavar="DATE", help="When it was posted, which dates words like 'yesterday'.")
@click.option(
    "--region", type=float, nargs=4, metavar="L T W H", help="A screenshot's picture, in shares of 1."
)
@click.option("--page-url", metavar="URL", help="The page it was on, which cannot then vouch for itself.")
@click.option("--evidence", metavar="URL", multiple=True, help="A page or picture that you found.")
@click.option("--language", metavar="TAG", help="The language for a reasoner's explanation.  [default: en]")
@click.option("--batch", type=_PATH, help="An XLSX, CSV or JSON Lines list of pictures and captions.")
@click.option("--column", "columns", metavar="ROLE=NAME", multiple=True, help="The list's column for a role.")
@click.option("--sheet", metavar="NAME", default="", help="The sheet that holds the list.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How the list means 01/02/2024.")
@click.option("--output", "-o", type=_PATH, help="With --batch, the .xlsx, .csv or .jsonl file to write.")
@click.option("--offline", is_flag=True, help="Let nothing leave this machine.")
@click.option("--history/--no-history", default=True, help="Whether to keep the check in the history.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def verify(
    image: Path | None,
    region: Region | None,
    evidence: tuple[str, ...],
    batch: Path | None,
    columns: tuple[str, ...],
    sheet: str,
    date_order: Order | None,
    output: Path | None,
    offline: bool,
    history: bool,
    as_json: bool,
    **fields: str | None,
) -> None:
    """Check a picture or a video against its caption. No server is needed."""
    from cutline.check.screenshots import picture_in
    from cutline.inputs.claims import read_address, read_claim, read_region, validate
    from cutline.models.ensuring import ensure_models

    if batch:
        if image or fields["caption"] is not None or evidence or region:
            raise BadInput(
                "--batch takes the claims from its list: no IMAGE, --caption, --region or --evidence."
            )
        from cutline.cli.batch import open_claims, verify_list

        listed, check = open_claims(batch, columns, sheet), partial(_check, keep=history)
        verify_list(batch, listed, date_order, fields, check, output=output, offline=offline, as_json=as_json)
        return
    if image is None:
        raise BadInput("Give an IMAGE to check, or a list with --batch.")
    if output or columns or sheet or date_order:
        raise BadInput("--output, --column, --sheet and --date-order go with --batch.")
    picture, claim = Picture.open(image), read_claim(None, fields)
    handed_in = [read_address(address) for address in evidence]
    try:
        claim = validate(replace(claim, picture=picture))
    except BadInput as error:
        raise type(error)(f"{image}: {error}") from error
    if region and claim.parts:
        raise BadInput("--region is for a screenshot, not for a video.")
    if region:
        claim = replace(claim, parts=picture_in(claim.picture, read_region(region)))
    ensure_models(offline=offline)

    async def work() -> dict[str, Any]:
        async with cutline.Checker(offline=offline) as checker:
            return await _check(checker, claim, image.name, addresses=handed_in, keep=history)

    report = run(work())
    if as_json:
        print_json(report)
    else:
        say(report_text(report))


async def _check(
    checker: "cutline.Checker", claim: Claim, file_name: str, *, addresses: Sequence[str] = (), keep: bool
) -> dict[str, Any]:
    start = partial(checker.start, claim, addresses=addresses, file_name=file_name)
    try:
        check = await start(keep=keep)
    except StorageError as error:
        note(f"The check is not kept in the history. {error}")
        check = await start(keep=False)
    await check.wait()
    return await check.as_json()
