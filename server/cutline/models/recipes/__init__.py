"""Recipes: the default models' graphs without their weights, which need no torch to be filled.

`python -m cutline_export.recipes` writes them. Each is a zip file that holds `recipe.json`, the small files
of the model's folder, and the arrays that no download holds: the calibration, and PyTorch's outputs.
"""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutline.models.manifest import Entry

FOLDER = Path(__file__).parent
TUNING = FOLDER / "tuning.safetensors"
"""What the reader's training adds to the downloaded model."""

Formula = list[Any]
"""An operation's name in `formulas.py`, and then its arguments, which may be formulas too."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    entry: Entry
    files: dict[str, bytes]
    """The graphs and the tokenizer's rules."""
    weights: dict[str, list[tuple[int, Formula]]]
    """For each precision, each tensor's offset in its weights file, and how to make it."""
    vocabularies: dict[str, dict[str, Any]]
    """For each file, the `download` that it is made from. With `unknown` and `special`, it is converted."""
    arrays: dict[str, NDArray[Any]]
    expected: list[NDArray[np.float32]]
    """PyTorch's output for each of `samples.checked`."""


def read(job: str, folder: Path = FOLDER) -> Recipe:
    with zipfile.ZipFile(folder / f"{job}.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    fields = json.loads(members.pop("recipe.json"))
    arrays, expected = (dict(np.load(io.BytesIO(members.pop(n)))) for n in ("arrays.npz", "expected.npz"))
    return Recipe(
        entry=Entry(**fields["entry"]),
        files=members,
        weights=fields["weights"],
        vocabularies=fields["vocabularies"],
        arrays=arrays,
        expected=list(expected.values()),
    )
