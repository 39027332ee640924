"""Settings that a plugin finds for the user, when the user asks it to look."""

from dataclasses import dataclass

from cutline.errors import BadInput, CutlineError
from cutline.plugins.calling import Deadline, call
from cutline.plugins.plugin import Plugin
from cutline.values.validation import build

_SECONDS = 60


@dataclass(frozen=True)
class Suggestion:
    label: str
    settings: dict[str, str | bool | int | float | None]
    """What to store if the user chooses it."""


@dataclass(frozen=True)
class Suggestions:
    choices: tuple[Suggestion, ...] = ()
    detail: str = ""
    """Why there are none."""


async def suggest(plugin: Plugin) -> Suggestions:
    """Let the plugin look. Nothing is stored, and no consent is given."""
    part = next((part for part in plugin.parts if part.setup), None)
    if part is None:
        raise BadInput(f"{plugin.name} has no set-up. {plugin.error}".strip())

    async def look() -> tuple[Suggestion, ...]:
        found = await part.instance.suggest()
        return tuple(build(Suggestion, {"label": label, "settings": found[label]}) for label in found)

    try:
        choices = await call(part, look, deadline=Deadline(_SECONDS), opened=False)
    except CutlineError as error:
        return Suggestions(detail=str(error))
    return Suggestions(choices, "" if choices else "Nothing was found.")
