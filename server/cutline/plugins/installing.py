"""Installs and removes plugins. Only the command line may use this: installing is running code."""

import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import PathDistribution
from itertools import count
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from yarl import URL

from cutline.errors import BadInput, CutlineError
from cutline.home.files import private_folder, write_private
from cutline.plugins import packages
from cutline.plugins.discovery import file_plugins
from cutline.plugins.packages import GROUPS, Need, Package
from cutline.web import guard

_UNCHANGED = "Nothing was changed."


@dataclass(frozen=True)
class Change:
    what: str
    """The package and its version, or the file."""
    plugins: Sequence[str]
    remark: str = ""


def read_target(text: str) -> Path | str:
    """Return the path that the text names, or else the requirement or address. Nothing is fetched or run."""
    text = text.strip()
    if text and os.path.exists(os.path.expanduser(text)):
        return Path(text).expanduser().resolve()
    if address := re.search(r"([a-z][a-z+]*)://\S+", text, re.I):
        scheme = address[1].lower().rpartition("+")[2]
        if scheme not in ("https", "ssh", "file") and not _is_local(address[0]):
            raise BadInput(
                "Anyone on the way could change code that comes unencrypted. Use an https address."
            )
        if address.start() == 0:
            return text
    elif re.search(r"[/\\]|\.(py|whl|zip|gz)$", text):
        raise BadInput(f"There is no file or folder {text}.")
    try:
        name = Requirement(text).name
    except InvalidRequirement:
        raise BadInput(f"{text!r} is no package name, path or address.") from None
    if canonicalize_name(name) == "cutline":
        raise BadInput("That is Cutline itself, and not a plugin.")
    return text


def _is_local(address: str) -> bool:
    try:
        return guard.is_loopback(URL(address))
    except ValueError:
        return False


def install(target: Path | str, home: Path) -> Change:
    """Install a package in Cutline's environment, or copy a single file to the home's plugins folder."""
    if isinstance(target, Path) and target.suffix == ".py" and target.is_file():
        return _copy_file(target, home)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        plan = _safe_plan(str(target), folder)
        if not (requested := next((name for name, item in plan.items() if item["requested"]), None)):
            return Change(str(target), (), "It is installed already.")
        # What is looked into here is exactly what is then installed.
        _pip("wheel", "--no-deps", "--wheel-dir", folder, *(_source(item, target) for item in plan.values()))
        planned = _packages(plan)
        plugins = _inspect(list(folder.glob("*.whl")), requested, planned)
        pins = (f"{package.name}=={package.version}" for package in planned.values())
        _pip("install", "--no-deps", "--force-reinstall", "--no-index", "--find-links", folder, *pins)
    others = ", ".join(str(package) for name, package in planned.items() if name != requested)
    return Change(str(planned[requested]), plugins, others and f"With it came: {others}.")


def uninstall(name: str, home: Path) -> Change:
    """Remove the plugin of this name, or the package. What it needed, its settings and its data stay."""
    if file := file_plugins(home).get(name.removesuffix(".py").replace("_", "-")):
        return Change(str(file), [name], f"The file is now {_set_aside(file)}.")
    known = packages.plugin_packages()
    owners = [
        package for package, names in known.items() if name in names or package == canonicalize_name(name)
    ]
    if not owners:
        raise BadInput(f"There is no plugin called {name!r}. `cutline plugins` lists them.")
    if not (owner := next((owner for owner in owners if owner != "cutline"), None)):
        raise BadInput(
            f"{name} is part of Cutline. To switch a plugin off, run: cutline plugins disable NAME"
        )
    if need := next((n for n in packages.needs({}) if n.met_by.name == owner != n.of.name), None):
        raise BadInput(f"{need.of} needs {owner}. {_UNCHANGED}")
    package = packages.installed(owner)
    _pip("uninstall", "--yes", owner)
    if packages.installed(owner):  # pip passes over a package outside the environment, and reports success.
        raise CutlineError(f"{package} lies outside Cutline's environment. Remove it as it was installed.")
    return Change(str(package), known[owner])


def _safe_plan(target: str, folder: Path) -> dict[str, Any]:
    """Return what pip would install. Where that breaks a need, pip is asked for versions that do not."""
    broken: list[Need] = []
    while True:
        limits = [f"{need.met_by.name}{need.requirement.specifier}" for need in broken]
        try:
            plan = _plan(target, limits, folder)
        except BadInput:
            if not broken:
                raise
            break
        if "cutline" in plan:
            raise BadInput(f"It would replace Cutline itself. {_UNCHANGED}")
        if not (found := packages.conflicts(_packages(plan))):
            return plan
        if not (new := [need for need in found if need not in broken]):
            break
        broken += new
    clashes = dict.fromkeys(f"it needs {n.met_by}, but {n.of} needs {n.requirement}" for n in broken)
    raise BadInput(f"Refused, since {'; and '.join(list(clashes)[:3])}. {_UNCHANGED}")


def _plan(target: str, limits: Sequence[str], folder: Path) -> dict[str, Any]:
    report, constraints = folder / "report.json", folder / "constraints.txt"
    own = packages.installed("cutline")
    # Whatever an index holds under Cutline's name is not Cutline.
    constraints.write_text("\n".join([f"cutline=={own.version}" if own else "", *limits]), "utf-8")
    _pip("install", "--dry-run", "--upgrade", "--report", report, "--constraint", constraints, target)
    items = json.loads(report.read_text("utf-8"))["install"]
    return {canonicalize_name(item["metadata"]["name"]): item for item in items}


def _packages(plan: Mapping[str, Any]) -> dict[str, Package]:
    return {
        name: Package(name, item["metadata"]["version"], item["metadata"].get("requires_dist", ()))
        for name, item in plan.items()
    }


def _source(item: Mapping[str, Any], target: Path | str) -> str:
    """Name one package of pip's plan so that pip fetches that same one."""
    if not item["is_direct"]:
        return f"{item['metadata']['name']}=={item['metadata']['version']}"
    if item["requested"]:
        return str(target)
    place = item["download_info"]
    vcs, inner = place.get("vcs_info"), place.get("subdirectory")
    address = f"{vcs['vcs']}+{place['url']}@{vcs['commit_id']}" if vcs else place["url"]
    return f"{address}#subdirectory={inner}" if inner else str(address)


def _inspect(wheels: Sequence[Path], requested: str, planned: Mapping[str, Package]) -> list[str]:
    """Return the plugins that the wheels bring. Refuses a package with none, or one that overwrites code."""
    files: dict[str, str] = {}
    plugins: list[str] = []
    for path in wheels:
        with zipfile.ZipFile(path) as wheel:
            info = next(entry for entry in zipfile.Path(wheel).iterdir() if entry.name.endswith(".dist-info"))
            distribution = PathDistribution(info)
            files |= dict.fromkeys(wheel.namelist(), canonicalize_name(distribution.name))
            plugins += [point.name for point in distribution.entry_points if point.group in GROUPS]
    if not plugins:
        reason = "it has no entry point in the group `cutline`"
        raise BadInput(f"{planned[requested]} is not a Cutline plugin: {reason}. {_UNCHANGED}")
    if clash := packages.overwritten(files, planned):
        newcomer, needed, file = clash
        raise BadInput(f"Refused, since {planned[newcomer]} would overwrite {file} of {needed}. {_UNCHANGED}")
    return list(dict.fromkeys(plugins))


def _pip(*arguments: str | Path) -> None:
    """Run pip, which Cutline depends on: pipx and uv make environments without one."""
    command = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-color", *arguments]
    result = subprocess.run(
        command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL
    )
    if result.returncode:
        conflict = re.search(r"The conflict is caused by:\n(.*?)\n\n", result.stdout, re.S)
        lines = conflict[1].splitlines() if conflict else result.stderr.splitlines()[-12:]
        raise BadInput(f"pip failed: {'; '.join(filter(None, map(str.strip, lines)))}")


def _copy_file(file: Path, home: Path) -> Change:
    if file.name.startswith(("_", ".")):
        raise BadInput(f"A file whose name starts with {file.name[0]} is not loaded. Rename {file}.")
    name, code, remark = file.stem.replace("_", "-"), file.read_bytes(), ""
    if (old := file_plugins(home).get(name)) and old.read_bytes() == code:
        return Change(str(old), [name], "It is installed already.")
    if old:
        remark = f"The file that was there is now {_set_aside(old)}."
    write_private(copy := private_folder(home / "plugins") / file.name, code)
    return Change(str(copy), [name], remark)


def _set_aside(file: Path) -> Path:
    """Rename a plugin's file so that it is not loaded. It may be the author's only copy."""
    names = (file.with_name(f"{file.name}.removed{number or ''}") for number in count())
    return file.rename(next(name for name in names if not os.path.lexists(name)))
