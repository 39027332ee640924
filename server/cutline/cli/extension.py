"""`cutline extension`."""

import json
import re
import zipfile
from pathlib import Path
from typing import Any

import click

from cutline.errors import BadInput, CutlineError
from cutline.home.files import replacing
from cutline.home.paths import extension_folder
from cutline.reports.terminal import say

_FIREFOX_ID = re.compile(r"(?=.{,80}$)[\w.-]*@[\w.-]+", re.ASCII)
_SHIPPED = (".html", ".css", ".js", ".json", ".png", ".svg")
# A fixed date makes the same source give the same bytes, which a store's reviewer can check.
_DATE = (2000, 1, 1, 0, 0, 0)


@click.command()
@click.option(
    "--zip",
    "target",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write packages for the Chromium and Firefox stores here.",
)
@click.option(
    "--firefox-id",
    metavar="ID",
    help="With --zip: an id of your own, such as cutline@example.org, for Mozilla to sign.",
)
def extension(target: Path | None, firefox_id: str | None) -> None:
    """Print the folder to load as an unpacked extension."""
    folder = extension_folder()
    if not (folder / "manifest.json").is_file():
        raise CutlineError(f"The extension is missing from {folder}. Install Cutline again.")
    if firefox_id is not None and not (target and _FIREFOX_ID.fullmatch(firefox_id)):
        raise BadInput("--firefox-id needs --zip, and an id that is written like cutline@example.org.")
    if target is None:
        say(str(folder))
        return
    target = target.expanduser()
    target.mkdir(parents=True, exist_ok=True)
    for browser in ("chromium", "firefox"):
        say(str(_package(folder, browser, _manifest(folder, browser, firefox_id), target)))


def _manifest(folder: Path, browser: str, firefox_id: str | None) -> dict[str, Any]:
    """The one manifest serves both browsers. Each store wants it without the other's keys."""
    manifest: dict[str, Any] = json.loads((folder / "manifest.json").read_bytes())
    if browser == "chromium":
        del manifest["browser_specific_settings"], manifest["background"]["scripts"]
        manifest["permissions"].remove("menus")
    else:
        del manifest["minimum_chrome_version"], manifest["background"]["service_worker"]
        if firefox_id:  # Mozilla signs each id for one account only.
            manifest["browser_specific_settings"]["gecko"]["id"] = firefox_id
    return manifest


def _package(folder: Path, browser: str, manifest: dict[str, Any], target: Path) -> Path:
    files = {"manifest.json": json.dumps(manifest, indent=2).encode()} | {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.suffix in _SHIPPED and not path.name.startswith(".") and path != folder / "manifest.json"
    }
    package = target / f"cutline-{browser}-{manifest['version']}.zip"
    with replacing(package) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, _DATE)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return package
