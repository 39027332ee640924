"""The two steps of `make reader`. Each writes into the checkout the weights that ship."""

from __future__ import annotations

import asyncio
import json
import random
import tempfile
from pathlib import Path

import click

from cutline.home.files import replacing
from cutline.home.paths import home_folder
from cutline.models import defaults, devices
from cutline.models.manifest import checksum
from cutline.models.recipes import TUNING
from cutline_export.reader.pairs import for_training, texts_of

_pairs = click.argument("pairs", type=click.Path(exists=True, file_okay=False, path_type=Path))
_work = click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default=lambda: home_folder() / "reader-training",
    help="Where model outputs and checkpoints are kept between runs.",
)


@click.group()
def main() -> None:
    """Train the reader."""


@main.command()
@_pairs
@_work
def train(pairs: Path, work: Path) -> None:
    """Train the judge and the tagger on the folder PAIRS."""
    import torch
    from transformers import AutoTokenizer

    from cutline.models.tokenizing import Tokenizer
    from cutline_export import hub, vocabularies
    from cutline_export.reader.network import LONGEST, Reader
    from cutline_export.reader.training import Trainer

    usual, hard, roles = (for_training(pairs / name) for name in ("pairs", "hard", "roles"))
    torch.set_num_threads(devices.threads())
    torch.manual_seed(0)
    base, _ = hub.fetch(defaults.DEFAULTS["reader"].source)
    with tempfile.TemporaryDirectory() as folder:
        spec = vocabularies.from_transformers(
            AutoTokenizer.from_pretrained(base), Path(folder), LONGEST, pairs=True
        )
        tokenizer = Tokenizer(Path(folder), spec)
    reader = Reader(base)
    trainer = Trainer(reader, tokenizer, work)
    trainer.train_judge(usual, epochs=3, rate=6e-4)
    # The kinds of pair that it gets wrong most, among as many of the others, so that it forgets nothing.
    trainer.train_judge([*hard, *hard, *random.Random(0).sample(usual, len(hard))], epochs=1, rate=4e-4)
    trainer.train_tagger([*texts_of([*usual, *hard]), *2 * texts_of(roles)])
    with replacing(TUNING) as draft:
        reader.save_tuning(draft)
    pins = json.loads(defaults.FILE.read_bytes())
    pins["reader"]["tuning"] = checksum(TUNING)
    with replacing(defaults.FILE) as draft:
        draft.write_text(json.dumps(pins, indent=2) + "\n", "utf-8")


@main.command()
@_pairs
@click.argument("cases", nargs=-1, type=click.Path(path_type=Path))
@_work
def calibrate(pairs: Path, cases: tuple[Path, ...], work: Path) -> None:
    """Fit the decision on the held-out scenes of PAIRS and on the case files, as a live check reads them."""
    from dataclasses import asdict

    from cutline.language.decision import FILE
    from cutline_export.reader.calibrating import fit, gather

    decision = fit(
        asyncio.run(
            gather([*sorted(pairs.glob("pairs/*.txt")), *sorted(pairs.glob("hard/*.txt"))], cases, work)
        )
    )
    with replacing(FILE) as draft:
        draft.write_text(json.dumps(asdict(decision), indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
