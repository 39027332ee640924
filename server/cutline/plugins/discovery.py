"""Finding and importing plugins, so that one that is broken harms no other."""

import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TypeVar

import pluggy

from cutline.errors import CutlineError
from cutline.plugins import hooks
from cutline.plugins.hooks import API_VERSION
from cutline.plugins.loops import PluginLoop
from cutline.values.setting import Setting

T = TypeVar("T")
LOAD_SECONDS = 20.0
_HOOKS = [name for name in vars(hooks) if name.startswith("cutline_")]
# An installed package is imported once, and what it keeps may be bound to a loop. So its plugins share one,
# which lasts too.
_lasting_loop = cache(PluginLoop)


@dataclass(frozen=True)
class DiscoveredPlugin:
    """An imported plugin, or the reason that it could not be."""

    name: str
    manager: pluggy.PluginManager | None = None
    settings: tuple[Setting, ...] = ()
    description: str = ""
    error: str = ""
    loop: PluginLoop | None = None
    """None for Cutline's own plugins and the program's own objects, which run on their caller's loop."""


def discover(home: Path, only: Iterable[str] | None, modules: Mapping[str, object]) -> list[DiscoveredPlugin]:
    """Load plugins from entry points, then the home's plugins folder, then `modules`. The last name wins."""
    points = entry_points(group="cutline")
    loaders: dict[str, Callable[[], object]] = {p.name: p.load for p in points}
    loops = {p.name: None if is_built_in(p) else _lasting_loop(p.module.partition(".")[0]) for p in points}
    for name, path in file_plugins(home).items():
        loaders[name], loops[name] = partial(import_file, path), PluginLoop(name)
    if only is None:
        only = os.environ.get("CUTLINE_PLUGINS", "").replace(",", " ").split() or None
    if only is not None:
        loaders = {name: loaders.get(name, _not_installed) for name in only}
    loaders |= {name: partial(modules.__getitem__, name) for name in modules}
    found = []
    for name, loader in loaders.items():
        try:
            loaded = run_isolated(partial(_load, name, loader))
            found.append(loaded if name in modules else replace(loaded, loop=loops[name]))
        except CutlineError as error:
            found.append(DiscoveredPlugin(name, error=str(error)))
    return found


def file_plugins(home: Path) -> dict[str, Path]:
    return {path.stem.replace("_", "-"): path for path in sorted((home / "plugins").glob("[!_.]*.py"))}


def is_built_in(point: EntryPoint) -> bool:
    return point.module.startswith("cutline_plugins.")


def run_isolated(work: Callable[[], T]) -> T:
    """Run a plugin's start-up code. Whatever it raises, and a hang too, becomes a `CutlineError`."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()  # An executor's thread would hold up the exit.
    if not wait([outcome], LOAD_SECONDS).done:
        raise CutlineError(f"It did not load within {LOAD_SECONDS:g} seconds.")
    if (error := outcome.exception()) and not isinstance(error, CutlineError):
        raise CutlineError(f"It could not be loaded: {describe(error)}") from error
    return outcome.result()


def describe(error: BaseException) -> str:
    """Word an error on one line."""
    try:
        text = " ".join(str(error).split())
    except Exception:
        text = ""
    return text if isinstance(error, CutlineError) else f"{type(error).__name__}: {text}".removesuffix(": ")


def _load(name: str, loader: Callable[[], object]) -> DiscoveredPlugin:
    module = loader()
    needed = getattr(module, "CUTLINE_API", API_VERSION)
    if needed > API_VERSION:
        raise CutlineError(
            f"It needs plugin API {needed}, and this Cutline has {API_VERSION}. Upgrade Cutline."
        )
    # A manager for each plugin: in a shared one, the first error would stop the other plugins' hooks.
    manager = pluggy.PluginManager("cutline")
    manager.add_hookspecs(hooks)
    manager.register(module, name)
    callers = manager.get_hookcallers(module) or []
    for caller in callers:
        if not caller.has_spec() and not all(hook.optionalhook for hook in caller.get_hookimpls()):
            meant = "".join(
                f" Did you mean {hook}?" for hook in get_close_matches(caller.name, _HOOKS, 1, 0.8)
            )
            raise CutlineError(f"{caller.name} is not a hook.{meant} The hooks are: {', '.join(_HOOKS)}.")
    if not callers:
        raise CutlineError(f"It implements no hook. Mark with @hookimpl any of: {', '.join(_HOOKS)}.")
    settings = tuple(setting for result in manager.hook.cutline_settings() for setting in result)
    if not all(isinstance(setting, Setting) for setting in settings):
        raise CutlineError("Its cutline_settings returned something that is not a Setting.")
    return DiscoveredPlugin(name, manager, settings, (module.__doc__ or "").strip().partition("\n")[0])


def import_file(path: Path) -> object:
    spec = importlib.util.spec_from_file_location(f"cutline_file_plugin_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _not_installed() -> object:
    raise CutlineError("No plugin of that name is installed.")
