"""The service. The system's managers are stood in for by a script, which really starts the command."""

import json
import os
import plistlib
import re
import shutil
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from lxml import etree

from cutline.home.service import managers, options
from support import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are scripts for Linux")

STAND_IN = f"""#!{sys.executable}
import json, os, pathlib, shlex, shutil, signal, subprocess, sys
here, words = pathlib.Path(__file__).parent, sys.argv[1:]
with (here / "calls").open("a") as calls:
    print(json.dumps([pathlib.Path(__file__).name, *words]), file=calls)
if (here / "broken").exists():
    sys.exit("Failed to connect to bus: No medium found")
if "/XML" in words:
    shutil.copy(words[words.index("/XML") + 1], here / "task.xml")
if "/Delete" in words:
    (here / "task.xml").unlink()
if "print" in words or ("/Query" in words and not (here / "task.xml").exists()):
    sys.exit(1)
if "enable" in words:
    unit = pathlib.Path(os.environ["XDG_CONFIG_HOME"], "systemd/user", words[-1]).read_text()
    line = unit.partition("ExecStart=")[2].splitlines()[0].replace("%%", "%").replace("$$", "$")
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    (here / "pid").write_text(str(subprocess.Popen(shlex.split(line), env={{}}, cwd="/", **quiet).pid))
if "disable" in words and (here / "pid").exists():
    os.kill(int((here / "pid").read_text()), signal.SIGTERM)
    (here / "pid").unlink()
"""
AWKWARD = 'Zoë\'s "100%" $HOME & <co>'


@pytest.fixture
def system(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("systemctl", "systemd-run", "launchctl", "schtasks"):
        (folder / name).write_text(STAND_IN)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    yield folder
    if (folder / "pid").exists():
        with suppress(psutil.NoSuchProcess):
            psutil.Process(int((folder / "pid").read_text())).kill()


def calls(system):
    return [json.loads(line) for line in (system / "calls").read_text().splitlines()]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def fetch(url, data=None):
    headers = {"Content-Type": "application/json"} if data and data.startswith(b"{") else {}
    with urllib.request.urlopen(urllib.request.Request(url, data, headers)) as reply:
        return reply.read().decode()


def test_it_serves_and_pairs_with_no_terminal_until_it_is_removed(cli, system, tmp_path, models):
    home, port = tmp_path / AWKWARD, free_port()
    url, env = f"http://127.0.0.1:{port}", {"CUTLINE_HOME": str(home), "CUTLINE_PLUGINS": "metadata"}

    def status():
        found = json.loads(cli("service", "status", "--json", env=env).stdout)
        return found["installed"], found["running"]

    assert status() == (False, False)
    for chosen in (["--port", port, "--offline"], []):  # Installing again keeps them.
        installed = cli("service", "install", *chosen, env=env)
        assert installed.returncode == 0, installed.stderr
    assert status() == (True, True)

    asked = json.loads(fetch(f"{url}/v1/pairings", b'{"name": "A browser"}'))
    opened = wait_for(lambda: [call for call in calls(system) if "xdg-open" in call])[0][-1]
    assert opened == (home / "pair.html").as_uri()
    link = re.search(r"url=([^\"]+)", (home / "pair.html").read_text())[1]
    assert link.rpartition("/")[2] not in json.dumps(asked)
    fetch(link, b"approve=yes")
    token = json.loads(fetch(f"{url}/v1/pairings/{asked['id']}"))["token"]
    request = urllib.request.Request(f"{url}/v1/status", headers={"Authorization": f"Bearer {token}"})
    assert json.load(urllib.request.urlopen(request))["offline"] is True
    assert {(home / name).stat().st_mode & 0o077 for name in ("service.log", "service.json")} == {0}

    assert cli("service", "remove", env=env).returncode == 0
    wait_for(lambda: status() == (False, False))
    assert (home / "clients.sqlite").exists()


def test_a_system_without_a_manager_is_left_as_it_was(cli, system, tmp_path, models):
    (system / "broken").touch()

    refused = cli("service", "install", "--port", free_port())

    assert refused.returncode == 2 and "No medium found. Nothing is installed" in refused.stderr
    assert not list(tmp_path.rglob("cutline.service")) and not list(tmp_path.rglob("service.json"))


def test_a_port_that_is_taken_is_named_before_anything_is_installed(cli, system, models):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("service", "install", "--port", taken.getsockname()[1])

    assert refused.returncode == 2 and "already in use" in refused.stderr
    assert not (system / "calls").exists()


def test_a_service_that_failed_gives_the_cause_and_outlasts_a_refused_install(cli, system, tmp_path, models):
    home = tmp_path / "home"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options.write_options(
            home, options.Options(taken.getsockname()[1], True, {"CUTLINE_HOME": str(home)})
        )
        managers.Systemd().install(options.command(home))
        wait_for(lambda: options.log_file(home).exists() and options.log_file(home).stat().st_size)
        (system / "pid").unlink()

        refused = cli("service", "install")
        said = cli("service", "status").stdout

    assert refused.returncode == 2 and "already in use" in refused.stderr
    assert "is installed, but Cutline is not running" in said and "already in use" in said


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_reads_the_unit_as_it_was_meant(system, tmp_path):
    systemd = managers.Systemd()
    systemd.install([shutil.which("true"), AWKWARD])
    (system / "pid").unlink()

    env = {**os.environ, "SYSTEMD_LOG_LEVEL": "debug"}
    read = subprocess.run(
        ["systemd-analyze", "verify", systemd.file], env=env, capture_output=True, text=True
    )

    assert read.returncode == 0 and f"{systemd.file}:" not in read.stderr
    assert r'''"Zoë's \"100%\" \$\$HOME & <co>"''' in read.stdout


def test_launchd_is_given_an_agent(system, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    launchd, command = managers.Launchd(), options.command(tmp_path / AWKWARD)

    launchd.install(command)
    agent = plistlib.loads((tmp_path / "Library/LaunchAgents/local.cutline.plist").read_bytes())
    launchd.remove()

    assert (agent["ProgramArguments"], agent["RunAtLoad"], launchd.installed()) == (command, True, False)
    assert [call[1:] for call in calls(system)[:2]] == [
        ["bootstrap", f"gui/{os.getuid()}", str(launchd.file)],
        ["bootout", f"gui/{os.getuid()}/{agent['Label']}"],
    ]


def test_the_task_scheduler_is_given_a_task_that_runs_on_a_battery_and_never_expires(system):
    scheduler = managers.TaskScheduler()

    scheduler.install([r"C:\Zoë & co\pythonw.exe", "run", r"C:\Zoë & co\home"])
    task = {etree.QName(node).localname: node.text for node in etree.parse(system / "task.xml").iter()}
    assert scheduler.installed()
    scheduler.remove()

    assert (task["Command"], task["Arguments"]) == (r"C:\Zoë & co\pythonw.exe", r'run "C:\Zoë & co\home"')
    assert (task["ExecutionTimeLimit"], task["DisallowStartIfOnBatteries"]) == ("PT0S", "false")
    assert "LogonTrigger" in task and not scheduler.installed()


def test_the_shells_proxy_and_settings_are_carried_and_nothing_else(monkeypatch):
    needed = {"https_proxy", "CUTLINE_LEMMA_MODEL", "OPENAI_API_KEY"}
    for name in (*needed, "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "x")

    carried = options.carried_variables()

    assert needed <= set(carried) and "AWS_SECRET_ACCESS_KEY" not in carried


def test_version_1_of_the_options_opens():
    stored = options.read_options(Path(__file__).with_name("service-1"))

    assert stored == options.Options(9000, True, {"CUTLINE_THREADS": "2"})
