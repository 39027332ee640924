"""Prepares the models that a command needs, if they are missing."""

import asyncio

from cutline.errors import CutlineError
from cutline.models import missing, open_models, prepare
from cutline.models.labels import Labeller
from cutline.models.manifest import ALL_JOBS, JOBS
from cutline.models.preparing import can_export


def ensure_models(*, offline: bool) -> None:
    if not (absent := missing(jobs=JOBS if offline else ALL_JOBS)):
        return
    # A new release may only tune the reader anew, and its download is then still at hand.
    if offline and not (absent == ["reader"] and can_export()):
        raise CutlineError(
            f"Models are missing or damaged ({', '.join(absent)}), and offline they cannot be downloaded."
            " Run `cutline models prepare` once, or `cutline models install` with a pack made elsewhere."
        )
    prepare(offline=offline)
    embed_labels()


def embed_labels() -> None:
    """Embed the zero-shot labels, which are kept beside the models, so that no check waits for them."""
    asyncio.run(Labeller(open_models()).load())
