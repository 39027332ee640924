"""Weighs all that was found together, with a trained model: the Consistency-Checking Network."""

from pathlib import Path

from cutline import Host, Scorer, Setting, hookimpl


def _network_folder(chosen: str) -> str:
    from cutline_plugins.ccn.bundle import Bundle

    return str(Bundle(Path(chosen).expanduser().resolve()).folder)


@hookimpl
def cutline_settings() -> list[Setting]:
    return [
        Setting(
            "model",
            "A folder written by `cutline ccn export`, to use in place of the shipped weights.",
            check=_network_folder,
        )
    ]


@hookimpl
def cutline_scorers(host: Host) -> list[Scorer]:
    from cutline_plugins.ccn.scorer import Ccn

    return [Ccn(host)]
