"""Works out which entries the arguments of `cutline archive remove` name."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from cutline import BadInput
from cutline_plugins.archive.entries import storable
from cutline_plugins.archive.sources import is_address
from cutline_plugins.archive.store import Store


def entries_named(store: Store, targets: Iterable[str]) -> set[int]:
    """Return the ids that the targets name. Raises `BadInput` if one names none, or has two meanings."""
    by_name: dict[str, set[int]] = defaultdict(set)
    by_path: dict[Path, set[int]] = defaultdict(set)
    files = store.origins()
    for number, entry, _ in store.entries():
        by_name[str(number)].add(number)
        by_name[entry.url].add(number)
        files.append((number, entry.file))
    for number, file in files:
        if is_address(file):
            by_name[file].add(number)
        for path in (Path(file), *Path(file).parents):
            by_path[path].add(number)

    ids: set[int] = set()
    for target in map(storable, targets):
        named, added_from = by_name[target], by_path[Path(os.path.realpath(target))]
        if not target or not (named or added_from):
            raise BadInput(
                f"No entry matches {target!r}, so nothing was removed. See `cutline archive list`."
            )
        if named and added_from:
            raise BadInput(
                f"{target} is both an entry's id and a file or folder, so nothing was removed."
                f" Write .{os.sep}{target} for the file or folder, or give the id from another folder."
            )
        ids |= named or added_from
    return ids
