"""Writes a new plugin package from the templates."""

import re
from importlib.metadata import entry_points
from pathlib import Path
from string import Template

from cutline.errors import BadInput
from cutline.home.settings import variable
from cutline.plugins.hooks import API_VERSION, PartKind

_TEMPLATES = Path(__file__).with_name("templates")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*")
_OWN_PACKAGES = ("plugins", "export")


def write_package(name: str, kind: PartKind, parent: Path) -> Path:
    """Write the package into `parent/name`, which must be new or empty, and return that folder."""
    if not _NAME.fullmatch(name) or len(name) > 40:
        raise BadInput(
            f"{name!r} cannot name a plugin. Use up to 40 letters, digits and hyphens, as in photo-desk."
        )
    built_in = (p.name for p in entry_points(group="cutline") if p.dist and p.dist.name == "cutline")
    if variable(name, "") in {variable(taken, "") for taken in (*built_in, *_OWN_PACKAGES)}:
        raise BadInput(f"Cutline already uses the name {name}. Choose another.")
    folder = parent / name
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} already exists. Choose another name, or move it aside.")

    words = re.split("[-_]", name.lower())
    module = "_".join(["cutline", *words])
    values = {
        "name": name,
        "A_kind": f"{'An' if kind[0] in 'ae' else 'A'} {kind.replace('-', ' ')}",
        "format": name.lower(),
        "api": API_VERSION,
        "module": module,
        "distribution": module.replace("_", "-"),
        "Class": "".join(map(str.capitalize, [*words, kind.rpartition("-")[2]])),
    }
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"src/{module}/__init__.py": f"{kind}.py",
        "tests/test_plugin.py": f"test_{kind}.py",
    }
    for path, template in files.items():
        text = Template((_TEMPLATES / f"{template}.tmpl").read_text("utf-8")).substitute(values)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    (folder / "src" / module / "py.typed").touch()
    return folder
