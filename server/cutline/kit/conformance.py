"""Tests a plugin against the rules. A check forgives many faults quietly, hiding them from the author."""

import ast
import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Literal

from cutline.check.checker import Checker
from cutline.errors import BadInput
from cutline.home import settings
from cutline.kit.exercises import exercise
from cutline.plugins.plugin import COMMON_SETTINGS, Plugin

_SECRET = re.compile(r"(?:^|_)(?:key|token|secret|password)$")


@dataclass(frozen=True)
class Outcome:
    plugin: str
    rule: str
    status: Literal["ok", "failed", "skipped"]
    detail: str = ""


async def conformance(checker: Checker, samples: Sequence[Path | str] = ()) -> AsyncIterator[Outcome]:
    """How each of the checker's plugins fares under each rule. Only parts that may run are run.

    Archive readers are tried on the `samples` that they accept.
    """
    for plugin in checker.registry.current():
        outcome = partial(_outcome, plugin.name)
        yield outcome("loads", [plugin.error] if plugin.error else [])
        if plugin.found.manager is None:
            continue
        yield outcome("declares sound settings", list(_unsound_settings(plugin)))
        yield outcome("imports only the public API", await asyncio.to_thread(_private_imports, plugin))
        if plugin.unset and not plugin.parts:
            yield Outcome(plugin.name, "runs", "skipped", plugin.obstacle)
        for part in plugin.parts:
            if obstacle := part.obstacle():
                yield Outcome(plugin.name, "runs", "skipped", obstacle)
                continue
            alike = sum(other.kind == part.kind for other in plugin.parts) > 1
            which = "" if len(plugin.parts) == 1 else f"{part.name if alike else part.kind} "
            async for rule, problems in exercise(part, samples):
                if problems is None:
                    yield Outcome(plugin.name, which + rule, "skipped", "Give a sample that it accepts.")
                else:
                    yield outcome(which + rule, problems)


def _outcome(plugin: str, rule: str, problems: Sequence[str]) -> Outcome:
    return Outcome(plugin, rule, "failed" if problems else "ok", " ".join(dict.fromkeys(problems)))


def _unsound_settings(plugin: Plugin) -> Iterator[str]:
    taken = {setting.key for setting in COMMON_SETTINGS}
    for setting in plugin.found.settings:
        key = setting.key
        if not re.fullmatch(r"[a-z][a-z0-9_]*", key):
            yield f"{key!r} must be lower-case letters, digits and underscores."
        if key in taken:
            yield f"{key!r} is declared twice, or is one that every plugin has."
        taken.add(key)
        if not setting.help.strip():
            yield f"{key!r} has no help."
        if _SECRET.search(key) and setting.type == "text":
            yield f'{key!r} would be shown to clients: give it type="secret".'
        try:
            if settings.parse(plugin.name, setting, setting.default) != setting.default:
                yield f"The default of {key!r} is not of its type, {setting.type}."
        except BadInput as error:
            yield str(error)


def _private_imports(plugin: Plugin) -> list[str]:
    assert plugin.found.manager
    module = plugin.found.manager.get_plugin(plugin.name)
    if not inspect.ismodule(module) or not (file := getattr(module, "__file__", None)):
        return []
    files = Path(file).parent.rglob("*.py") if hasattr(module, "__path__") else [Path(file)]
    return [
        f"{path.name} imports {name}, which may change without notice."
        for path in sorted(files)
        if not path.name.startswith(("test_", "conftest"))
        for name in _imports(path)
        if _is_private(name, module.__name__)
    ]


def _imports(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _is_private(name: str, own: str) -> bool:
    package, _, rest = name.partition(".")
    if package == "cutline":
        return rest not in ("", "*", "__version__", *import_module(package).__all__)
    return package in ("cutline_plugins", "cutline_export") and not f"{name}.".startswith(f"{own}.")
