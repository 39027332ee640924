"""Finds the nearest vectors: most through an HNSW graph in a file, and those added since by a scan.

The file only makes searching quick. Without it, or with a damaged one, the scan covers everything.
"""

from __future__ import annotations

import json
import os
import threading
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cutline import CutlineError
from cutline_plugins.archive.folders import state_of
from cutline_plugins.archive.store import Rows, Space, Store

if TYPE_CHECKING:
    from usearch.index import Index as Graph

VERSION = 1
SCAN_LIMIT = 2_000
"""Up to this many vectors are scanned, which is as quick as the graph and needs no file."""
_CHUNK = 2_000
_BREADTH = 256


class Index:
    def __init__(self, store: Store, space: Space) -> None:
        self._store, self._space = store, space
        self._path = store.folder / f"{space.kind}.index"
        self._lock = threading.Lock()
        self._state: object = None
        self._graph: Graph | None = None
        self._last = 0
        self._recent: list[tuple[list[int], Rows]] = []

    def nearest(self, queries: Rows, count: int) -> list[tuple[int, float]]:
        """Return the `count` owners nearest to any of the queries, with their cosines, the nearest first."""
        with self._lock:
            self._refresh()
            wanted = 2 * count + 8
            while True:
                ids, exhausted = self._candidates(queries, wanted)
                # Ranking by the stored rows undoes the graph's rounding, and leaves out what was removed.
                owners, rows = self._store.owners_of(ids)
                cosines = (rows @ queries.T).max(axis=1) if owners else np.empty(0)
                best: dict[int, float] = {}
                for at in np.argsort(-cosines):
                    best.setdefault(owners[at], float(cosines[at]))
                if exhausted or (len(best) >= count and len(owners) >= 0.75 * len(ids)):
                    return list(best.items())[:count]
                wanted *= 4

    def update(self, advance: Callable[[int], None] = lambda _: None, *, anew: bool = False) -> None:
        """Bring the file up to date, unless too little is new or another process is at it."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(self._path.with_suffix(".lock"), timeout=0):
                self._update(advance, anew)
        except Timeout:
            return
        except OSError as error:
            raise CutlineError(
                f"Cannot write {self._path}: {error.strerror}. The entries are safe and can be searched."
                " Free some space and run `cutline archive repair`."
            ) from error

    def _update(self, advance: Callable[[int], None], anew: bool) -> None:
        # Without vectors, another model has taken this one's place.
        anew = anew or not self._store.vectors_after(self._space, 0, 1)[0]
        identity = self._store.facts().get("identity", "")
        graph, last = (None, 0) if anew else self._load(identity)
        if len(self._store.vectors_after(self._space, last, SCAN_LIMIT + 1)[0]) <= SCAN_LIMIT:
            if graph is None:
                self._path.unlink(missing_ok=True)
            return
        while (chunk := self._store.vectors_after(self._space, last, _CHUNK))[0]:
            ids, rows = chunk
            if graph is None:
                graph = _new_graph(rows.shape[1])
            graph.add(np.array(ids, np.uint64), _rounded(rows), threads=0)
            last = ids[-1]
            advance(len(ids))
        body = graph.save() if graph is not None else None
        if body is None:
            return
        partial = self._path.with_suffix(".partial")
        try:
            with partial.open("wb") as file:
                file.write(self._header(identity, last, body))
                file.write(body)
            os.replace(partial, self._path)
        finally:
            partial.unlink(missing_ok=True)

    def _header(self, identity: str, last: int, body: bytes | bytearray) -> bytes:
        checksum = zlib.crc32(body, zlib.crc32(str(last).encode()))
        fields = {"version": VERSION, "archive": identity, "model": self._space.model, "last": last}
        return json.dumps(fields | {"checksum": checksum}).encode() + b"\n"

    def _load(self, identity: str) -> tuple[Graph | None, int]:
        try:
            with self._path.open("rb") as file:
                header, body = file.readline(4096), file.read()
            last = int(json.loads(header)["last"])
            # A database restored from a backup may be older than the file.
            if header != self._header(identity, last, body) or last > self._store.last_vector():
                return None, 0
            from usearch.index import Index as Graph

            graph = Graph.restore(body)
        except (OSError, ValueError, TypeError, KeyError, RuntimeError):
            return None, 0
        if graph is None:
            return None, 0
        graph.expansion_search = _BREADTH  # type: ignore[misc]  # Declared read-only, which it is not.
        return graph, last

    def _refresh(self) -> None:
        """Take in what other processes have written."""
        identity = self._store.facts().get("identity", "")
        if (state := (identity, state_of(self._path))) != self._state:
            self._graph, self._recent = None, []
            self._graph, self._last = self._load(identity)
            self._state = state
        while (chunk := self._store.vectors_after(self._space, self._last, _CHUNK))[0]:
            self._recent.append(chunk)
            self._last = chunk[0][-1]

    def _candidates(self, queries: Rows, count: int) -> tuple[list[int], bool]:
        found: set[int] = set()
        recent = [number for ids, _ in self._recent for number in ids]
        if recent:
            cosines = np.concatenate([(rows @ queries.T).max(axis=1) for _, rows in self._recent])
            found.update(recent[at] for at in np.argsort(-cosines)[:count])
        if self._graph is not None:
            for query in _rounded(queries):
                found.update(self._graph.search(query, count, threads=1).keys.tolist())
        return list(found), count >= max(len(recent), 0 if self._graph is None else len(self._graph))


def _new_graph(dimensions: int) -> Graph:
    from usearch.index import Index as Graph

    return Graph(ndim=dimensions, metric="cos", dtype="i8", connectivity=16, expansion_add=96)


def _rounded(rows: Rows) -> NDArray[np.int8]:
    """A cosine ignores length, so each row is stretched to use all eight bits."""
    largest = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9)
    return np.asarray(np.rint(rows * (127 / largest)), np.int8)
