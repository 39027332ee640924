"""`cutline doctor`: what works on this machine, and what to do about the rest."""

import asyncio
import shutil
import tempfile
from pathlib import Path
from typing import Any

import click

import cutline
from cutline.check.running import run
from cutline.errors import CutlineError
from cutline.home.paths import models_folder
from cutline.reports.terminal import note, print_json, say

LOW_DISK = 200 * 2**20
_WORKING = ("ok", "empty", "skipped")


@click.command()
@click.option("--offline", is_flag=True, help="Ask no source that sends anything off this machine.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.pass_context
def doctor(context: click.Context, offline: bool, as_json: bool) -> None:
    """Test the models, the home folder and each source. Exits with 1 if any has a fault.

    Each source that you have agreed to gets one real query, about a test picture and never about yours.
    """
    results = run(_diagnose(offline))
    (print_json if as_json else _show)(results)
    context.exit(0 if results["ok"] else 1)


def _show(results: dict[str, Any]) -> None:
    say(f"Cutline {cutline.__version__}")
    lines = [("home", results["home"]), ("models", results["models"])]
    lines += [(source["name"], source) for source in results["sources"]]
    width = max(len(name) for name, _ in lines)
    for name, result in lines:
        say(f"{name:<{width}}  {result['status']:<9}  {result['detail']}".rstrip())
        more = [f"{job}: {provider}" for job, provider in result.get("providers", {}).items()]
        for text in filter(None, [*more, result["advice"]]):
            say(f"{'':<{width + 13}}{text}")
    broken = [name for name, result in lines if result["status"] not in _WORKING]
    say(f"\nNot working: {', '.join(broken)}." if broken else "\nEverything that was tried works.")


async def _diagnose(offline: bool) -> dict[str, Any]:
    async with cutline.Checker(offline=offline) as checker:
        home = await asyncio.to_thread(_test_home, checker.home)
        note("Loading the models...")
        models = await asyncio.to_thread(_test_models, checker.models)
        note("Trying the sources...")
        plugins = [plugin for plugin in checker.plugins() if _needs_trying(plugin)]
        sources = await asyncio.gather(*(_test_source(checker, plugin) for plugin in plugins))
    return {
        "version": cutline.__version__,
        "ok": all(result["status"] in _WORKING for result in (home, models, *sources)),
        "offline": offline,
        "home": home,
        "models": models,
        "sources": sources,
    }


def _needs_trying(plugin: dict[str, Any]) -> bool:
    """Whether to try a plugin. A scorer that loads and has its defaults depends only on the models."""
    customised = any(setting["set"] for setting in plugin["settings"])
    return plugin["kind"] != "scorer" or plugin["state"] == "broken" or customised


def _test_home(folder: Path) -> dict[str, Any]:
    result = {"folder": str(folder), "status": "failed", "advice": "Mend that, or set CUTLINE_HOME."}
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"cutline")
        free = shutil.disk_usage(folder).free
    except OSError as error:
        return result | {"detail": f"{folder} cannot be written: {error.strerror}."}
    advice = "Free some space, or checks will soon not be saved." if free < LOW_DISK else ""
    return result | {"status": "ok", "detail": f"{folder}, {free / 2**30:.1f} GB free", "advice": advice}


def _test_models(models: "cutline.Models") -> dict[str, Any]:
    from cutline.models import missing, tesseract

    folder = str(models_folder())
    result = {"folder": folder, "status": "failed", "providers": {}, "advice": "Run: cutline models prepare"}
    try:
        if absent := missing():
            return result | {"detail": f"Missing or damaged in {folder}: {', '.join(absent)}."}
        models.warm_up()
        lacking = [script for script in tesseract.SCRIPTS if script not in tesseract.installed()]
    except CutlineError as error:
        return result | {"detail": str(error)}
    unread = [f"Text printed in {', '.join(lacking)} cannot be read. {tesseract.INSTALL}"] if lacking else []
    slower = [] if models.candidate_model else ["The archive is quicker after: cutline models prepare"]
    advice = " ".join([*models.problems(), *unread, *slower])
    return result | {"status": "ok", "detail": folder, "providers": models.providers(), "advice": advice}


async def _test_source(checker: "cutline.Checker", plugin: dict[str, Any]) -> dict[str, Any]:
    trial = await checker.try_plugin(plugin["name"])
    return {key: plugin[key] for key in ("name", "kind", "sends")} | {
        "status": trial.status,
        "seconds": trial.seconds,
        "detail": trial.detail or f"It answered in {trial.seconds:.1f} seconds.",
        "advice": _advice(plugin, trial.status),
    }


def _advice(plugin: dict[str, Any], status: str) -> str:
    name, required = plugin["name"], [setting for setting in plugin["settings"] if setting["required"]]
    if not plugin["enabled"]:
        return f"To use it, run: cutline plugins enable {name}"
    if unset := [setting["key"] for setting in required if not setting["set"]]:
        return f"To use it, run: cutline plugins set {name} {unset[0]} VALUE"
    if status in _WORKING:
        return ""
    if status == "timed-out":
        return f"Try again later, or allow more time: cutline plugins set {name} timeout SECONDS"
    if keys := [setting["key"] for setting in required if setting["type"] == "secret"]:
        return f"Try again later. If the key is wrong, run: cutline plugins set {name} {keys[0]} VALUE"
    if plugin["sends"] == "nothing":
        return ""
    return f"Try again later, or check the connection and its settings: cutline plugins show {name}"
