"""A reasoner's view of its check, which is safe to use from the reasoner's own loop."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from cutline.check.retrieval import earliest_first
from cutline.check.state import CheckState
from cutline.plugins.loops import run_on, wait_for_call
from cutline.values import Claim, Evidence, Finding

_READING_SECONDS = 60


class CheckInquiry:
    """Reads and searches on the loop that made it, which is the one that changes the check."""

    def __init__(
        self, state: CheckState, reasoner: str, search: Callable[[str], Awaitable[Sequence[Evidence]]]
    ) -> None:
        self._state, self._reasoner, self._search = state, reasoner, search
        self._loop = asyncio.get_running_loop()

    @property
    def claim(self) -> Claim:
        return self._state.claim

    @property
    def evidence(self) -> Sequence[Evidence]:
        return earliest_first(wait_for_call(self._loop, lambda: self._state.evidence, _READING_SECONDS))

    @property
    def findings(self) -> Sequence[Finding]:
        findings = wait_for_call(self._loop, lambda: self._state.findings, _READING_SECONDS)
        return [finding for finding in findings if finding.plugin != self._reasoner]

    async def search(self, text: str) -> Sequence[Evidence]:
        return await run_on(self._loop, lambda: self._search(text))
