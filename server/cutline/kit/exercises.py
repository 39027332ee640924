"""Runs each kind of part on awkward input, and names the rules that it breaks."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from cutline.check.samples import earlier_copy, sample_claim
from cutline.check.supervise import supervise, vet
from cutline.errors import BadInput, CutlineError
from cutline.kit.samples import SampleSource, case_of, finished_check
from cutline.plugins.calling import Deadline, Late, call
from cutline.plugins.disclosure import Disclosure
from cutline.plugins.part import PluginPart
from cutline.plugins.supervised import SupervisedExporter, SupervisedReader
from cutline.values import Claim, Evidence, Finding, Query, QueryKind
from cutline.values.archive import ArchiveEntry

Rules = AsyncIterator[tuple[str, list[str] | None]]
"""Each rule with what breaks it, or with None if it could not be tried."""
Work = Callable[[], Awaitable[object]]

_STOPPING_SECONDS = 5.0
_MARKUP = "<b>'%"
_OTHER_SCRIPTS = f"洪水 🌊 فيضان «Валенсия» {_MARKUP}"


@dataclass
class _Trial:
    """What is learnt of one part on the way."""

    part: PluginPart
    stalls: list[str] = field(default_factory=list)
    late: bool = False
    ordinary: Work | None = None
    """Its work on ordinary input, which is run once more to be cancelled."""

    async def problems(self, work: Awaitable[object], *, may_refuse: bool = False) -> list[str]:
        try:
            await work
        except CutlineError as error:
            self.late = isinstance(error, Late)
            return [] if may_refuse and isinstance(error, BadInput) else [str(error)]
        return []

    def call(self, work: Work) -> Awaitable[object]:
        return call(self.part, work, on_stall=self.stalls.append)


async def exercise(part: PluginPart, samples: Sequence[Path | str]) -> Rules:
    trial = _Trial(part)
    rules = _on_sources(trial, samples) if part.kind == "archive-reader" else _on_claims(trial)
    async for rule in rules:
        yield rule
        if trial.late:
            return
    yield "leaves the event loop free", [f"{stall} Use asyncio.to_thread." for stall in trial.stalls[:1]]
    if trial.ordinary:
        stopping = call(
            part, partial(_stop, trial.ordinary), deadline=Deadline(part.timeout + _STOPPING_SECONDS)
        )
        yield "stops when cancelled", await trial.problems(stopping)


async def _on_claims(trial: _Trial) -> Rules:
    claim = await asyncio.to_thread(sample_claim)
    copy, bare = earlier_copy(claim), Evidence(id="e2", found_by="caption")
    cases: dict[str, tuple[Claim, tuple[Evidence, ...]]] = {
        "an ordinary claim": (claim, (copy,)),
        "an empty caption and no evidence": (replace(claim, caption="", posted=None), ()),
        "no picture and bare evidence": (replace(claim, picture=None), (bare,)),
        "a caption in other scripts": (replace(claim, caption=_OTHER_SCRIPTS), (copy, bare)),
    }
    attempt = {"exporter": _export, "notifier": _notify}.get(trial.part.kind, _work_in_check)
    for name, (case, evidence) in cases.items():
        yield f"takes {name}", await attempt(trial, case, evidence)


async def _export(trial: _Trial, claim: Claim, evidence: tuple[Evidence, ...]) -> list[str]:
    """A format may refuse a check that lacks something, but not an ordinary one, which is rated too."""
    case = await asyncio.to_thread(case_of, finished_check(claim, evidence, "False" if evidence else ""))
    exporter, ordinary = SupervisedExporter(trial.part, trial.stalls.append), trial.ordinary is None
    trial.ordinary = trial.ordinary or partial(trial.part.instance.export, case)

    async def export() -> None:
        written = await exporter.export(case)
        data = written.encode() if isinstance(written, str) else written
        if ordinary and not data:
            raise CutlineError("The file is empty.")
        if exporter.media_type.endswith(("html", "xml")) and _MARKUP.encode() in data:
            raise CutlineError("The caption's markup is in the file as markup. Escape it.")

    return await trial.problems(export(), may_refuse=not ordinary)


async def _notify(trial: _Trial, claim: Claim, evidence: tuple[Evidence, ...]) -> list[str]:
    ordinary, disclosure = trial.ordinary is None, Disclosure(trial.part, claim.caption)
    problems: list[str] = []
    for event, rating in [("finished", ""), *[("rated", "False")] * ordinary]:
        report = disclosure.report(finished_check(claim, evidence, rating).report())
        notify = partial(trial.part.instance.notify, event, report)
        trial.ordinary = trial.ordinary or notify
        problems += await trial.problems(trial.call(notify))
    return problems


async def _work_in_check(trial: _Trial, claim: Claim, evidence: tuple[Evidence, ...]) -> list[str]:
    problems: list[str] = []
    accept = partial(_vet, problems, claim, evidence)

    async def calls() -> list[Callable[[], Any]]:
        return _calls(trial.part, claim, evidence)

    try:
        wanted = await call(trial.part, calls, opened=False, on_stall=trial.stalls.append)
    except CutlineError as error:
        trial.late = True
        return [str(error)]
    for results in wanted:
        trial.ordinary = trial.ordinary or partial(_drain, results)
        if failure := await supervise(trial.part, results, accept, on_stall=trial.stalls.append):
            problems.append(failure.detail)
            if failure.status == "timed-out":
                trial.late = True
                break
    return problems


def _calls(part: PluginPart, claim: Claim, evidence: tuple[Evidence, ...]) -> list[Callable[[], Any]]:
    if part.kind == "scorer":
        return [partial(part.instance.score, claim, evidence)]
    if part.kind == "reasoner":
        return [partial(part.instance.reason, _Inquiry(claim, evidence))]
    # Queries about an address are left out, since no address is safe to make up and have fetched.
    texts = {"claim": claim.caption, "question": claim.caption or "Where was this taken?"}
    queries = [Query(claim=claim, text=text, kind=cast(QueryKind, kind)) for kind, text in texts.items()]
    return [partial(part.instance.retrieve, query) for query in queries if part.takes(query)]


def _vet(problems: list[str], claim: Claim, evidence: Sequence[Evidence], result: object) -> None:
    """Add to `problems` what the core would strike from a finding. Raises where it would fail the plugin."""
    if isinstance(result, Finding):
        kept = vet(result, claim, {item.id: item for item in evidence})
        if set(kept.evidence) != set(result.evidence):
            problems.append("A finding cites evidence that is not there.")
        if kept.quote != result.quote:
            problems.append("A quotation is not word for word in the evidence that it cites.")
        if kept.caption_span != result.caption_span:
            problems.append("A caption_span lies outside the caption.")


async def _on_sources(trial: _Trial, samples: Sequence[Path | str]) -> Rules:
    instance, reader = trial.part.instance, SupervisedReader(trial.part, trial.stalls.append)
    entries: list[ArchiveEntry] = []

    async def read(location: Path | str, held: Collection[str] = ()) -> None:
        entries[:] = [entry async for entry in reader.read(SampleSource(location, held))]

    async def decline(strangers: Sequence[Path | str]) -> None:
        if taken := [str(getattr(each, "name", each)) for each in strangers if instance.accepts(each)]:
            raise CutlineError(f"It accepts {taken[0]}, which it would take from the other readers.")

    with tempfile.TemporaryDirectory() as temporary:
        strangers = await asyncio.to_thread(_strangers, Path(temporary))
        yield "declines what is not its own", await trial.problems(trial.call(partial(decline, strangers)))
        accepted = [sample for sample in samples if await asyncio.to_thread(reader.accepts, sample)]
        if not accepted:
            yield "reads a sample", None
        for sample in accepted:
            name = sample.name if isinstance(sample, Path) else sample
            trial.ordinary = partial(_drain, partial(instance.read, SampleSource(sample)))
            problems = await trial.problems(read(sample))
            yield f"reads {name}", problems or ([] if entries else ["It gave no entry."])
            if stamps := {entry.stamp for entry in entries} - {""}:
                problems = await trial.problems(read(sample, stamps))
                again = ["It gave stored entries again. Ask source.holds, and keep each stamp the same."]
                yield "passes over what is stored", problems or again * any(entry.stamp for entry in entries)
            if damaged := await asyncio.to_thread(_cut_short, sample, Path(temporary)):
                yield (
                    f"refuses {name} cut short with BadInput",
                    await trial.problems(read(damaged), may_refuse=True),
                )


def _strangers(folder: Path) -> list[Path | str]:
    (unknown := folder / "notes.unknown-kind").write_bytes(bytes(range(256)))
    (empty := folder / "an empty folder").mkdir()
    return [unknown, empty, folder / "missing.unknown-kind", "unknown-scheme:feed"]


def _cut_short(sample: Path | str, folder: Path) -> Path | None:
    if not (isinstance(sample, Path) and sample.is_file()):
        return None
    data = sample.read_bytes()
    (damaged := folder / sample.name).write_bytes(data[: len(data) // 2])
    return damaged


async def _drain(results: Callable[[], Any]) -> None:
    async for _ in results():
        pass


async def _stop(work: Work) -> None:
    async def run() -> None:
        await work()

    task = asyncio.create_task(run())
    # Its errors have been reported already.
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task], timeout=_STOPPING_SECONDS)
    if not task.done():
        raise CutlineError("It went on. Let CancelledError pass.")


@dataclass(frozen=True)
class _Inquiry:
    claim: Claim
    evidence: Sequence[Evidence]
    findings: Sequence[Finding] = ()

    async def search(self, text: str) -> Sequence[Evidence]:
        return self.evidence
