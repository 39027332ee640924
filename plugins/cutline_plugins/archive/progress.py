"""How far an import is, how fast it goes, and what has come of it."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cutline_plugins.archive.entries import Problem
from cutline_plugins.archive.sources import Unused

Stage = Literal["looking", "adding", "indexing", "finishing", "installing", "checking"]

_WINDOW_SECONDS = 30
"""The rate is that of these last seconds, since a resumed import starts with files that cost nothing."""


@dataclass
class Outcome:
    added: int = 0
    unchanged: int = 0
    skipped: int = 0
    """The files and rows that gave nothing: those with a problem, and those in `unused`."""
    problems: list[Problem] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)


class Position(NamedTuple):
    stage: Stage
    done: int
    total: int | None
    per_second: float | None
    seconds_left: float | None


class Progress:
    """Any thread may write to it. Subclasses show it, in `moved` and `met`."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.outcome = Outcome()
        self._clock, self._lock = clock, threading.Lock()
        self._stage: Stage = "looking"
        self._done = 0
        self._total: int | None = None
        self._known = True
        self._samples = deque([(clock(), 0)])

    def stage(self, stage: Stage, total: int | None = None) -> None:
        with self._lock:
            self._stage, self._done, self._total = stage, 0, total
            self._samples = deque([(self._clock(), 0)])
        self.moved()

    def expect(self, more: int, *, known: bool = True) -> None:
        """Raise the total. It is not shown while a source gives more entries than were `known`."""
        with self._lock:
            self._total, self._known = (self._total or 0) + more, known

    def advance(self, steps: int, *, added: int = 0, unchanged: int = 0) -> None:
        with self._lock:
            self._done += steps
            self.outcome.added += added
            self.outcome.unchanged += unchanged
            if (now := self._clock()) - self._samples[-1][0] >= 1:
                self._samples.append((now, self._done))
            while len(self._samples) > 2 and now - self._samples[1][0] >= _WINDOW_SECONDS:
                self._samples.popleft()
        self.moved()

    def report(self, problem: Problem) -> None:
        with self._lock:
            self.outcome.problems.append(problem)
            self.outcome.skipped += problem.skipped
        self.met(problem)

    def position(self) -> Position:
        with self._lock:
            (then, before), done = self._samples[0], self._done
            total = self._total if self._known else None
            seconds = self._clock() - then
            rate = (done - before) / seconds if seconds >= 1 and done > before else None
            left = (total - done) / rate if rate and total and total > done else None
            return Position(self._stage, done, total, rate, left)

    def moved(self) -> None:
        """Called after each step."""

    def met(self, problem: Problem) -> None:
        """Called for each problem."""
