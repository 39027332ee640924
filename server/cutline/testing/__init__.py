"""Pytest fixtures for plugin authors. They load wherever Cutline is installed."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from cutline.check.samples import drawn_picture, earlier_copy, sample_claim
from cutline.values import Claim, Evidence, Report

if TYPE_CHECKING:
    from cutline.check.checker import Checker
    from cutline.kit.samples import SampleSource
    from cutline.testing.web import Web
    from cutline.values.case import Case
else:
    # Every pytest run loads this module, so the web server is imported only when it is asked for.
    def __getattr__(name):
        if name != "Web":
            raise AttributeError(f"module 'cutline.testing' has no attribute {name!r}")
        from cutline.testing.web import Web

        return Web


__all__ = ["Pipeline", "Web", "broken_rules", "drawn_picture"]


class Pipeline:
    """Makes a real checker with only the named plugins and their settings, consent given, in a new home."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._made: list[Checker] = []

    def __call__(
        self,
        plugins: Mapping[str, Mapping[str, Any]] | None = None,
        *,
        modules: Mapping[str, object] | None = None,
        offline: bool = False,
    ) -> Checker:
        from cutline.check.checker import Checker

        names = [*(plugins or {}), *(modules or {})]
        settings = {name: {"consent": True, **(plugins or {}).get(name, {})} for name in names}
        checker = Checker(home=self._home, offline=offline, plugins=names, settings=settings, modules=modules)
        self._made.append(checker)
        return checker

    async def _close(self) -> None:
        for checker in self._made:
            await checker.close()


async def broken_rules(checker: Checker, samples: Iterable[Path | str] = ()) -> list[str]:
    """What `cutline plugins check` would say against this checker's plugins. Not running counts too.

    Archive readers are tried on `samples`: paths of files or folders, or addresses.
    """
    from cutline.kit.conformance import conformance

    outcomes = conformance(checker, list(samples))
    return [f"{o.plugin} {o.rule}: {o.detail}" async for o in outcomes if o.status != "ok"]


# Registered under another name, because `web` is also the submodule.
@pytest.fixture(name="web")
def web_fixture(monkeypatch: pytest.MonkeyPatch) -> Iterator[Web]:
    """A stand-in web server that Cutline may fetch from."""
    from cutline.testing.web import Web

    server = Web()
    monkeypatch.setenv("CUTLINE_TRUSTED_ORIGINS", server.url())
    yield server
    server.close()


try:
    import pytest_asyncio
except ImportError:
    # With pytest alone, async tests that use `pipeline` are run here.

    @pytest.fixture(name="pipeline")
    def plain_pipeline(tmp_path: Path, web: Web) -> Pipeline:
        """Makes a real checker with only the named plugins."""
        return Pipeline(tmp_path / "home")

    def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
        made = pyfuncitem.funcargs.get("pipeline")
        if not (isinstance(made, Pipeline) and inspect.iscoroutinefunction(test := pyfuncitem.obj)):
            return None
        wanted = inspect.signature(test).parameters
        with asyncio.Runner() as runner:
            try:
                runner.run(test(**{k: v for k, v in pyfuncitem.funcargs.items() if k in wanted}))
            finally:
                runner.run(made._close())
        return True

else:

    @pytest_asyncio.fixture
    async def pipeline(tmp_path: Path, web: Web) -> AsyncIterator[Pipeline]:
        """Makes a real checker with only the named plugins."""
        made = Pipeline(tmp_path / "home")
        yield made
        await made._close()


@pytest.fixture
def claim() -> Claim:
    """A drawn picture with a caption that names a place and a date."""
    return sample_claim()


@pytest.fixture
def evidence(claim: Claim) -> Evidence:
    """An earlier copy of the claim's picture, from another place and year."""
    return earlier_copy(claim)


@pytest.fixture
def report(claim: Claim, evidence: Evidence) -> Report:
    """The claim's finished check, in which the evidence shows it to be misleading. For notifiers."""
    from cutline.kit.samples import finished_check

    return finished_check(claim, [evidence]).report()


@pytest.fixture
def case(claim: Claim, evidence: Evidence) -> Case:
    """That check, rated "False" by the user, as an exporter gets it."""
    from cutline.kit.samples import case_of, finished_check

    return case_of(finished_check(claim, [evidence], "False"))


@pytest.fixture
def archive_source() -> Callable[..., SampleSource]:
    """Makes a source for an archive reader, of a location and the stamps that count as `held`."""
    from cutline.kit.samples import SampleSource

    return SampleSource
