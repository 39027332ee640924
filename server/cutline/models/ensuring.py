"""Prepares the models that a command needs, if they are missing."""

import asyncio

from cutline.errors import CutlineError
from cutline.models import missing, open_models, prepare
from cutline.models.defaults import DEFAULTS
from cutline.models.labels import Labeller
from cutline.models.manifest import ALL_JOBS, JOBS


def ensure_models(*, offline: bool) -> None:
    if not (absent := missing(jobs=JOBS if offline else ALL_JOBS)):
        return
    from cutline.models.recipes.download import at_hand

    # The first release left its downloads in the hub's cache, and they are enough for a new reader.
    if offline and not (absent == ["reader"] and at_hand(DEFAULTS["reader"])):
        raise CutlineError(
            f"Models are missing or damaged ({', '.join(absent)}), and offline they cannot be downloaded."
            " Run `cutline models prepare` once, or `cutline models install` with a pack made elsewhere."
        )
    prepare(offline=offline)
    embed_labels()


def embed_labels() -> None:
    """Embed the zero-shot labels, which are kept beside the models, so that no check waits for them."""
    asyncio.run(Labeller(open_models()).load())
