"""`cutline models`: make, show and move the local models."""

from pathlib import Path

import click

from cutline.errors import CutlineError
from cutline.home.paths import models_folder
from cutline.reports.terminal import note, print_json, say


@click.group()
def models() -> None:
    """Prepare, list and move the local models."""


@models.command()
@click.option("--pictures", metavar="MODEL", help="For pictures and captions, as open_clip:ViT-B-32/openai.")
@click.option("--sentences", metavar="MODEL", help="A sentence-transformers model.")
@click.option("--reader", metavar="FOLDER", help="A folder that holds another tuning.safetensors.")
@click.option("--candidates", metavar="MODEL", help="A DINOv2 model, to search the archive with.")
@click.option(
    "--precision",
    "precisions",
    type=click.Choice(["int8", "fp16", "fp32"], case_sensitive=False),
    multiple=True,
    help="Also keep these graphs: fp16 for another machine's GPU, fp32 for comparisons.",
)
def prepare(precisions: tuple[str, ...], **chosen: str | None) -> None:
    """Download and make what is missing or damaged.

    A MODEL is a name on the Hugging Face hub, a folder, or `default`. The choice lasts.
    """
    from cutline.models import preparing
    from cutline.models.defaults import DEFAULTS

    sources = {job: _source(name.strip(), DEFAULTS[job].source) for job, name in chosen.items() if name}
    _finish(changed=bool(preparing.prepare(sources=sources, precisions=precisions, thorough=True)))


def _finish(*, changed: bool) -> None:
    from cutline.models.ensuring import embed_labels

    if changed:
        note("Embedding the words that describe pictures in searches.")
    embed_labels()
    say(f"The models are ready in {models_folder()}.")


def _source(name: str, default: str) -> str:
    if name == "default":
        return default
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


@models.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_models(as_json: bool) -> None:
    """Show each model's source, precisions and size."""
    from cutline.models import manifest, missing

    entries, unusable = manifest.read(models_folder()), missing(jobs=manifest.ALL_JOBS)
    rows = [
        {
            "job": job,
            "ready": job not in unusable,
            "source": entry.source if entry else None,
            "revision": entry.revision if entry else None,
            "precisions": entry.precisions if entry else [],
            "agreement": entry.agreement if entry else {},
            "bytes": entry.size if entry else 0,
        }
        for job in manifest.ALL_JOBS
        for entry in [entries.get(job)]
    ]
    if as_json:
        print_json(rows)
        return
    say(f"Models in {models_folder()}")
    for job in manifest.ALL_JOBS:
        if entry := entries.get(job):
            state = " (not usable)" if job in unusable else ""
            graphs = "+".join(entry.precisions)
            say(f"  {job:<11}{entry.size // 10**6:>5} MB  {graphs}  {entry.identity}{state}")
        else:
            say(f"  {job:<11} missing")
    if unusable:
        note(manifest.MEND)


@models.command()
@click.argument("file", type=click.Path(path_type=Path), default="cutline-models.zip")
def pack(file: Path) -> None:
    """Write the models to one FILE, for a machine with no network."""
    from cutline.models import packs

    target = file / "cutline-models.zip" if file.is_dir() else file
    packs.pack(models_folder(), target)
    say(str(target))
    note(f"On the other machine, run: cutline models install {target.name}")


@models.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Also replace working models that differ from the pack's.")
def install(file: Path, replace: bool) -> None:
    """Check and install a pack, or a copy of a model folder."""
    from cutline.models import missing, packs

    packs.install(file, models_folder(), replace=replace)
    if absent := missing():
        raise CutlineError(
            f"{file} is installed, but has no usable model for {', '.join(absent)}. "
            "Run `cutline models prepare`, or install a pack made by this release."
        )
    _finish(changed=True)
