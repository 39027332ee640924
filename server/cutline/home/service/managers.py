"""systemd's user units, launchd and the Windows task scheduler. None needs an administrator."""

import getpass
import os
import plistlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol
from xml.sax.saxutils import escape

import platformdirs

from cutline.errors import CutlineError
from cutline.home.files import write_private

_ABOUT = "Cutline checks whether a picture shows what its caption says."
_RESTART_SECONDS = 60
_PATIENCE = 60


class Manager(Protocol):
    name: str
    environment: Mapping[str, str]
    """Variables that the server needs under this manager."""

    def installed(self) -> bool: ...

    def install(self, command: Sequence[str]) -> None:
        """Run the command now, at each login, and again if it fails."""

    def remove(self) -> None:
        """Stop the command and forget it. It may take a moment to end."""


def manager() -> Manager:
    managers: dict[str, type[Manager]] = {"darwin": Launchd, "win32": TaskScheduler}
    return managers.get(sys.platform, Systemd)()


class Systemd:
    name = "systemd"
    # The unit starts before the desktop does. A new one gets the desktop's variables, and outlives Cutline.
    environment: Mapping[str, str] = {
        "BROWSER": "systemd-run --user --quiet --collect --property=KillMode=process xdg-open %s"
    }

    def __init__(self) -> None:
        self.file = platformdirs.user_config_path("systemd") / "user" / "cutline.service"

    def installed(self) -> bool:
        return self.file.exists()

    def install(self, command: Sequence[str]) -> None:
        program, *arguments = map(_unit_word, command)
        unit = f"""[Unit]
Description={_ABOUT}

[Service]
ExecStart={program} {" ".join(arguments).replace("$", "$$")}
Restart=on-failure
RestartSec={_RESTART_SECONDS}

[Install]
WantedBy=default.target
"""
        write_private(self.file, os.fsencode(unit))
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", "--now", self.file.name)

    def remove(self) -> None:
        _succeeds("systemctl", "--user", "disable", "--now", self.file.name)
        self.file.unlink(missing_ok=True)
        _succeeds("systemctl", "--user", "daemon-reload")


def _unit_word(word: str) -> str:
    return '"' + word.translate({ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n", ord("%"): "%%"}) + '"'


class Launchd:
    name = "launchd"
    environment: Mapping[str, str] = {}
    _LABEL = "local.cutline"

    def __init__(self) -> None:
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"

    def installed(self) -> bool:
        return self.file.exists()

    def install(self, command: Sequence[str]) -> None:
        agent = {
            "Label": self._LABEL,
            "ProgramArguments": list(command),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": _RESTART_SECONDS,
            "ProcessType": "Interactive",  # Others are given less of the processor.
        }
        write_private(self.file, plistlib.dumps(agent))
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def remove(self) -> None:
        agent, deadline = f"{self._domain}/{self._LABEL}", time.monotonic() + _PATIENCE
        _succeeds("launchctl", "bootout", agent)
        # That returns at once, and the label cannot be used again until the agent has gone.
        while _succeeds("launchctl", "print", agent) and time.monotonic() < deadline:
            time.sleep(0.2)
        self.file.unlink(missing_ok=True)


class TaskScheduler:
    name = "the task scheduler"
    environment: Mapping[str, str] = {}

    def __init__(self) -> None:
        self._user = "\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()]))
        self._task = ("/TN", f"Cutline for {getpass.getuser()}")  # All users' tasks share one list.

    def installed(self) -> bool:
        return _succeeds("schtasks", "/Query", *self._task)

    def install(self, command: Sequence[str]) -> None:
        # By default a task runs slowly, not on a battery, and for three days at most.
        task = f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{_ABOUT}</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>{escape(self._user)}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="User">
      <UserId>{escape(self._user)}</UserId><LogonType>InteractiveToken</LogonType>
    </Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
    <RestartOnFailure><Interval>PT{_RESTART_SECONDS}S</Interval><Count>10</Count></RestartOnFailure>
  </Settings>
  <Actions Context="User">
    <Exec>
      <Command>{escape(command[0])}</Command>
      <Arguments>{escape(subprocess.list2cmdline(command[1:]))}</Arguments>
    </Exec>
  </Actions>
</Task>
"""
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "task.xml")).write_text(task, "utf-16")
            _run("schtasks", "/Create", *self._task, "/XML", str(file), "/F")
        _run("schtasks", "/Run", *self._task)

    def remove(self) -> None:
        _succeeds("schtasks", "/End", *self._task)
        if self.installed():
            _run("schtasks", "/Delete", *self._task, "/F")


def _run(*command: str) -> None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_PATIENCE
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CutlineError(f"{command[0]} could not be run ({type(error).__name__}).") from error
    if done.returncode:
        raise CutlineError(f"{command[0]} failed: {(done.stderr or done.stdout).strip().rstrip('.')}.")


def _succeeds(*command: str) -> bool:
    try:
        _run(*command)
    except CutlineError:
        return False
    return True
