"""The scaffolds and the conformance rules of exporters, archive readers and notifiers."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from cutline import ArchiveEntry, BadInput, Sends, hookimpl
from cutline.kit.scaffold import write_package
from cutline.testing import broken_rules


def test_each_new_package_passes_its_own_tests(tmp_path):
    folders = [
        write_package(f"my-{kind}", kind, tmp_path) for kind in ("exporter", "archive-reader", "notifier")
    ]
    for folder in folders:  # This much of an installation makes the entry point known.
        module = f"cutline_{folder.name.replace('-', '_')}"
        (info := folder / "src" / f"{module}-0.1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 0.1.0\n")
        (info / "entry_points.txt").write_text(f"[cutline]\n{folder.name} = {module}\n")
    env = os.environ | {"PYTHONPATH": os.pathsep.join(str(folder / "src") for folder in folders)}
    options = ["-c", folders[0] / "pyproject.toml", "--rootdir", tmp_path, "--basetemp", tmp_path / "temp"]
    command = [sys.executable, "-m", "pytest", *options, *folders]
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "6 passed" in result.stdout, result.stdout


def having(hook, **members):
    part = SimpleNamespace(**{"name": "odd", "sends": Sends.NOTHING, **members})
    return {"odd": SimpleNamespace(**{f"cutline_{hook}": hookimpl(lambda: [part])})}


def exporter(write=lambda case: "Fine", **members):
    async def export(case):
        return write(case)

    usual = {"label": "Odd", "media_type": "text/html", "suffix": "html", "export": export}
    return having("exporters", **usual | members)


def reader(
    entry=lambda text: ArchiveEntry(caption=text), accepts=lambda source: str(source).endswith(".odd")
):
    async def read(source):
        yield entry(source.location.read_text())

    return having("archive_readers", accepts=accepts, read=read)


def notifier(tell):
    async def notify(event, report):
        tell(event, report)

    return having("notifiers", notify=notify)


def refuse(case):
    raise BadInput("Rate it first.")


@hookimpl
async def cutline_scorers():
    return []


FAULTS = {
    "no text": (exporter(lambda case: {}), "dict in place of text or bytes"),
    "empty": (exporter(lambda case: b""), "The file is empty"),
    "markup": (exporter(lambda case: f"<p>{case.report.claim.caption}"), "Escape it"),
    "no picture": (exporter(lambda case: case.picture.data), "takes no picture"),
    "refuses all": (exporter(refuse), "takes an ordinary claim: Rate it first."),
    "header": (exporter(media_type="text/html\r\nX: y"), "must be like 'application/pdf'"),
    "suffix": (exporter(suffix="../html"), "suffix is '../html'"),
    "no method": (having("notifiers", notify=None), "needs a name, a sends and a notify method"),
    "greedy": (reader(accepts=lambda source: True), "would take from the other readers"),
    "address": (reader(accepts=lambda source: source.suffix == ".odd"), "has no attribute 'suffix'"),
    "no sample": (reader(accepts=lambda source: False), "Give a sample that it accepts"),
    "no entry": (reader(str), "str in place of ArchiveEntry"),
    "bad date": (reader(lambda text: ArchiveEntry(taken="May")), "ArchiveEntry.taken cannot be 'May'"),
    "repeats": (reader(lambda text: ArchiveEntry(stamp=text)), "gave stored entries again"),
    "damaged": (reader(lambda text: ArchiveEntry(caption=text.split(",")[1])), "cut short with BadInput"),
    "rated": (notifier(lambda event, report: {"finished": 1}[event]), "KeyError: 'rated'"),
    "no evidence": (notifier(lambda event, report: report.evidence[0]), "takes an empty caption"),
    "async hook": (
        {"odd": SimpleNamespace(cutline_scorers=cutline_scorers)},
        "plain function that returns a list",
    ),
    "misspelt": (
        having("exporter"),
        "Did you mean cutline_exporters? The hooks are: cutline_settings, cutline_retr",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
async def test_each_broken_rule_is_named(pipeline, tmp_path, fault):
    modules, message = FAULTS[fault]
    (sample := tmp_path / "sample.odd").write_text("a-long-name.jpg,Floods")
    assert message in "\n".join(await broken_rules(pipeline(modules=modules), [sample]))


async def test_a_format_may_refuse_a_check_that_lacks_something(pipeline):
    modules = exporter(lambda case: case.report.rating or refuse(case))
    assert await broken_rules(pipeline(modules=modules)) == []


async def test_a_format_that_sends_needs_consent_for_the_picture(pipeline):
    checker = pipeline({"odd": {"consent": False}}, modules=exporter(sends=Sends.TEXT))
    assert (checker.plugins()[0]["sends"], checker.registry.exporters()) == ("picture", [])
