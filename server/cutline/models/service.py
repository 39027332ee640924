"""The models as the core and plugins use them."""

from __future__ import annotations

import asyncio
import atexit
import hashlib
import threading
import time
import unicodedata
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from cutline.errors import BadInput, CutlineError
from cutline.home.paths import models_folder
from cutline.models import calibration, devices, manifest, preparing
from cutline.models.batching import Batcher, Lane
from cutline.models.calibration import Curve, Scales
from cutline.models.manifest import ALL_JOBS, JOBS, MEND, Entry
from cutline.models.reader import Judgement, Name, Tags
from cutline.pictures import Picture

if TYPE_CHECKING:
    from cutline.models.encoders import Encoder
    from cutline.models.session import Session

Rows = NDArray[np.float32]

_CACHED = {"pictures": 2048, "captions": 2048, "sentences": 8192, "reader": 4096, "candidates": 256}
_BATCH_ON_CPU = {"pictures": 2, "captions": 6, "sentences": 48, "reader": 12, "candidates": 8}
_BATCH_ON_ACCELERATOR = {"pictures": 16, "captions": 32, "sentences": 128, "reader": 64, "candidates": 32}

_opened: dict[Path, Models] = {}
_opening = threading.Lock()


def open_models(folder: Path | None = None) -> Models:
    """This process's models for a folder. Each loads when it is first used."""
    root = Path(folder or models_folder()).resolve()
    with _opening:
        if root not in _opened:
            _opened[root] = Models(root)
        return _opened[root]


class Models:
    """The local models. Work runs off the event loop, in shared batches, and is cached by content.

    A result does not depend on what else was in its batch.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._entries: dict[str, Entry] = {}
        self._loaded: dict[str, tuple[Session, Encoder]] = {}
        self._loading = threading.Lock()
        self._compared: dict[tuple[str, str, str], float] = {}
        self._usage = {job: {"items": 0.0, "batches": 0.0, "seconds": 0.0} for job in ALL_JOBS}
        self._lanes = {
            job: Lane(partial(self._run, job), partial(self._capacity, job), LRUCache(_CACHED[job]))
            for job in ALL_JOBS
        }
        self._batcher = Batcher(list(self._lanes.values()))
        # Python must not shut down under a running model.
        atexit.register(self._batcher.abandon)

    async def embed_pictures(self, pictures: Sequence[Picture], *, urgent: bool = False) -> Rows:
        """A unit row for each picture. `urgent` goes ahead of other work: use it for a claim's own."""
        return await self._see("pictures", pictures, urgent)

    async def embed_candidates(self, pictures: Sequence[Picture], *, urgent: bool = False) -> Rows:
        """Unit rows from a small model, in which copies of a picture lie close. See `candidate_model`."""
        return await self._see("candidates", pictures, urgent)

    async def embed_captions(self, captions: Sequence[str], *, urgent: bool = False) -> Rows:
        """Unit rows in the pictures' space. The model reads the first 40 to 60 words, and English best."""
        return self._rows("captions", await self._ask("captions", _keys(captions), captions, urgent))

    async def embed_sentences(self, sentences: Sequence[str]) -> Rows:
        """Unit rows whose cosines say how close two texts are in meaning, across languages."""
        return self._rows("sentences", await self._ask("sentences", _keys(sentences), sentences))

    async def tag(self, texts: Sequence[str]) -> list[Tags]:
        """The dates, places and names in each text, however long, and how the text treats its picture."""
        return await self._ask("reader", _keys(texts), texts)

    async def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """Whether each source bears its post out, leaves it open or rules it out."""
        return await self._ask("reader", [tuple(_keys(pair)) for pair in pairs], pairs)

    async def names(self, texts: Sequence[str]) -> list[list[Name]]:
        """The people, places, organisations and other names in each text, however long."""
        return [tags.names(text) for text, tags in zip(texts, await self.tag(texts), strict=True)]

    async def entailment(self, pairs: Sequence[tuple[str, str]]) -> Rows:
        """For each premise and hypothesis, the probabilities of entails, neutral and contradicts."""
        return np.array([judged[:3] for judged in await self.judge(pairs)], np.float32).reshape(-1, 3)

    @property
    def image_model(self) -> str:
        """Names the space of pictures and captions. Stored rows hold only under the same name."""
        return self._entry("pictures").identity

    @property
    def sentence_model(self) -> str:
        return self._entry("sentences").identity

    @property
    def candidate_model(self) -> str | None:
        """Names the space of `embed_candidates`, or is None while the folder lacks that model."""
        if "candidates" not in self._entries and preparing.missing(self.folder, ["candidates"]):
            return None
        entry = self._entry("candidates")
        return f"{entry.identity}/{entry.preprocessing['size'][0]}"

    def fit(self, cosine: float, recorded_with: str | None = None) -> float:
        """A picture-caption cosine as the share of true captions that fit their picture less well."""
        return self._scales(recorded_with).fit(cosine)

    @staticmethod
    def reads(caption: str) -> bool:
        """Whether a poor `fit` says anything. Most picture models know only the Latin script."""
        letters = [character for character in caption[:500] if character.isalpha()]
        return 2 * sum("LATIN" in unicodedata.name(letter, "") for letter in letters) > len(letters)

    @staticmethod
    def suspicion(fit: float) -> float:
        """The probability that a caption misleads, from its `fit` alone."""
        return 1 - calibration.HONEST(fit)

    def likeness(self, cosine: float, recorded_with: str | None = None) -> float:
        """A picture-picture cosine as the share of look-alikes (no copies) that are less alike."""
        return self._scales(recorded_with).likeness(cosine)

    def providers(self) -> dict[str, str]:
        """The provider and precision that each loaded model really has, as "CPUExecutionProvider (int8)"."""
        sessions = {job: loaded[0] for job in ALL_JOBS if (loaded := self._loaded.get(job))}
        return {job: f"{session.provider} ({session.precision})" for job, session in sessions.items()}

    def problems(self) -> list[str]:
        """Why a GPU that this machine has is not in use, and how to mend that."""
        return sorted({session.problem for session, _ in list(self._loaded.values()) if session.problem})

    def usage(self) -> dict[str, dict[str, float]]:
        """The `items`, `batches` and `seconds` that each model has run in this process."""
        return {job: dict(counts) for job, counts in self._usage.items()}

    def prepare(self) -> None:
        """Download and make any model that is missing. Blocks, with progress on standard error."""
        preparing.prepare(self.folder)

    def warm_up(self) -> None:
        """Load a check's models and run each once, so that the first is as quick as the rest. Blocks."""
        from cutline.models import samples

        for job in JOBS:
            session, encoder = self._load(job)
            # A GPU picks its kernels for each new shape.
            for count in (1, 8, 12) if session.accelerated else (1,):
                encoder.encode(session, samples.inputs(job)[:count])

    def forget(self) -> None:
        """Empty the caches."""
        self._batcher.forget()

    def unload(self) -> None:
        """Free every model, tokenizer and cache. Each loads again on use, and work under way goes on."""
        with self._loading:
            self._loaded = {}
        self.forget()

    def close(self) -> None:
        """Finish the queued work and unload. Using the models again reads the folder anew. Blocks."""
        self._batcher.stop()
        self.unload()
        self._entries = {}

    async def _see(self, job: str, pictures: Sequence[Picture], urgent: bool) -> Rows:
        if sum(len(picture.data) for picture in pictures) > 2**22:
            await asyncio.to_thread(lambda: [picture.digest for picture in pictures])
        keys = [picture.digest for picture in pictures]
        return self._rows(job, await self._ask(job, keys, pictures, urgent))

    async def _ask(
        self, job: str, keys: Sequence[Any], items: Sequence[Any], urgent: bool = False
    ) -> list[Any]:
        return await self._batcher.submit(self._lanes[job], keys, items, urgent=urgent)

    def _rows(self, job: str, rows: list[Rows]) -> Rows:
        return np.stack(rows) if rows else np.zeros((0, self._entry(job).preprocessing["width"]), np.float32)

    def _run(self, job: str, items: Sequence[Any]) -> Sequence[Any]:
        session, encoder = self._load(job)
        start = time.perf_counter()
        results = encoder.encode(session, items)
        self._count(job, len(items), time.perf_counter() - start)
        return results

    def _count(self, job: str, items: int, seconds: float) -> None:
        counts = self._usage[job]
        counts["items"] += items
        counts["batches"] += 1
        counts["seconds"] += seconds

    def _capacity(self, job: str) -> int:
        loaded = self._loaded.get(job)
        return (_BATCH_ON_ACCELERATOR if loaded and loaded[0].accelerated else _BATCH_ON_CPU)[job]

    def _entry(self, job: str) -> Entry:
        if job not in self._entries:
            entries = manifest.read(self.folder)
            # The model for candidates may yet be added or replaced, so it is read only when it is used.
            self._entries = {n: e for n, e in entries.items() if n in (*JOBS, job)} | self._entries
        if job not in self._entries:
            raise CutlineError(f"The model for {job} is not in {self.folder}. {MEND}")
        return self._entries[job]

    def _load(self, job: str) -> tuple[Session, Encoder]:
        if loaded := self._loaded.get(job):
            return loaded
        with self._loading:
            if job not in self._loaded:
                self._loaded[job] = self._open(job, self._current(job))
            return self._loaded[job]

    def _open(self, job: str, entry: Entry) -> tuple[Session, Encoder]:
        """An accelerator serves only once it has agreed with the CPU: a wrong result raises no error."""
        from cutline.models import agreement
        from cutline.models.encoders import open_encoder
        from cutline.models.session import Session

        session = Session(self.folder, entry, devices.accelerators(), devices.forced_precision())
        encoder = open_encoder(job, self.folder / entry.folder, entry.preprocessing)
        if session.accelerated:
            key = entry.folder, session.provider, session.precision
            cosine = self._compared.get(key)
            if cosine is None:
                cosine = agreement.with_cpu(job, encoder, session, self.folder, entry)
            # If it failed meanwhile, it was the CPU that agreed.
            if session.accelerated:
                self._compared[key] = cosine
            if cosine < agreement.LEAST_WITH_CPU:
                session.distrust(cosine)
        return session, encoder

    def _current(self, job: str) -> Entry:
        """Read the job's entry again, as it may have been mended. A changed model would mix two spaces."""
        known = self._entry(job)
        entry = manifest.read(self.folder).get(job, known)
        if entry.identity != known.identity:
            raise CutlineError(
                f"The model for {job} in {self.folder} was changed. Restart Cutline to use it."
            )
        return entry

    def _scales(self, recorded_with: str | None) -> Scales:
        if scales := calibration.known(recorded_with or self.image_model):
            return scales
        entry = self._entry("captions")
        if recorded_with and recorded_with not in (entry.identity, entry.source):
            raise BadInput(f"Cutline has no scale for similarities recorded with {recorded_with!r}.")
        rough = entry.preprocessing["scales"]
        return Scales(fit=Curve(*rough["fit"]), likeness=Curve(*rough["likeness"]))


def _keys(texts: Sequence[str]) -> list[bytes]:
    """Hash the texts, so that a cache's size does not depend on their length."""
    if isinstance(texts, str):
        raise TypeError("Pass a list of texts, not one text.")
    return [hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest() for text in texts]
