"""Prints for the archive's commands. Text from files cannot move the cursor or change colours."""

from __future__ import annotations

import json
import re
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import Self

import click
import rich.progress
from rich.console import Console

from cutline import to_json
from cutline_plugins.archive.entries import Problem, storable
from cutline_plugins.archive.progress import Position, Progress, Stage
from cutline_plugins.archive.sources import Unused

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_LINE_EVERY = 5.0
_STAGES: dict[Stage, str] = {
    "looking": "Looking for files",
    "adding": "Adding",
    "indexing": "Indexing with the model now in use",
    "finishing": "Updating the index",
    "installing": "Installing",
    "checking": "Checking the archive",
}


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", storable(text))


def print_json(value: object) -> None:
    click.echo(json.dumps(to_json(value), indent=2))


class Bar(Progress):
    """Progress on standard error: a bar in a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        super().__init__()
        self._bar = rich.progress.Progress(
            rich.progress.BarColumn(),
            rich.progress.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self._task = self._bar.add_task(_STAGES["looking"], total=None)
        self._printed = -_LINE_EVERY

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def moved(self) -> None:
        position = self.position()
        if not self._bar.disable:
            self._bar.tasks[0].total = position.total  # `update` cannot take a total away.
            self._bar.update(self._task, completed=position.done, description=described(position))
        elif position.done and time.monotonic() - self._printed >= _LINE_EVERY:
            self._printed = time.monotonic()
            click.echo(described(position), err=True)

    def met(self, problem: Problem) -> None:
        line = f"{'Skipped' if problem.skipped else 'Note on'} {problem.where}: {problem.reason}"
        self._bar.console.out(one_line(line), highlight=False)


def described(position: Position) -> str:
    stage, done, total, rate, left = position
    parts = [f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""]
    parts += [f"{rate:,.1f} a second"] if rate else []
    parts += [f"{timedelta(seconds=round(left))} left"] if left else []
    return ": ".join(filter(None, [_STAGES[stage], ", ".join(parts)]))


def print_unused(group: Unused) -> None:
    names = ", ".join(Path(file).name for file in group.files[:3]) + (", …" if group.count > 3 else "")
    kind = group.kind + ("s" if group.count > 1 else "")
    click.echo(one_line(f"Skipped {group.count} {kind} ({names}): {group.reason}"), err=True)
