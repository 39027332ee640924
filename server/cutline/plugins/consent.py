"""What the user agreed that a plugin may send, and to where."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from cutline.errors import BadInput
from cutline.home.settings import parse
from cutline.values import Sends
from cutline.values.setting import Setting

CONSENT = Setting("consent", "Whether the plugin may send what it declares.", "boolean", False)
PICTURE_DETAILS = Setting(
    "picture_details", "Whether it may also send words, labels and hashes from the picture.", "boolean", False
)


class Consent:
    """Reads agreements from the layers of a plugin's settings: stored, environment, code.

    An agreement holds for one destination. A stored one names it by a digest in `<key>_to`. Any other holds
    for the destination that its own layer gives, with defaults for the rest.
    """

    def __init__(
        self, plugin: str, declared: Sequence[Setting], layers: Sequence[Mapping[str, Any]], *, local: bool
    ) -> None:
        self._plugin, self._layers, self._local = plugin, layers, local
        self._declared = {setting.key: setting for setting in declared}
        self._destination = self._read_destination({k: v for layer in layers for k, v in layer.items()})

    @property
    def has_destination(self) -> bool:
        return bool(self._destination)

    @property
    def destinations(self) -> list[str]:
        """The hosts and other recipients to show to the user. Of a secret, only a declared address's host."""
        names = [
            re.sub(r"\w+://([^/?#]*).*", r"\1", name).strip()
            for key, value in self._destination.items()
            if (setting := self._declared.get(key))
            and (setting.type != "secret" or (setting.destination and "://" in value))
            for name in ([value] if "://" in value else value.split(","))
        ]
        return list(dict.fromkeys(filter(None, names)))

    def covers(self, sends: Sends) -> bool:
        """Whether that much may be sent. A stored agreement is a level, so sending more needs a new one."""
        agreed = self.agreed(CONSENT)
        return sends is Sends.NOTHING or (agreed.covers(sends) if isinstance(agreed, Sends) else agreed)

    def record(self, key: str, agreed: str | bool | None) -> dict[str, Any]:
        """Return the values that store an agreement for the present destination, or withdraw it."""
        return {key: agreed or None, f"{key}_to": self._digest(self._destination) if agreed else None}

    def pinned(self) -> dict[str, str]:
        """Name the destination of stored agreements that lack one, before a change of settings moves it."""
        stored = self._layers[0]
        keys = [key for key in (CONSENT.key, PICTURE_DETAILS.key) if stored.get(key)]
        return {f"{key}_to": self._agreed_to(key, stored) for key in keys}

    def agreed(self, setting: Setting) -> Sends | bool:
        """Return the answer that holds for the present destination. Raises `BadInput` if it is unreadable."""
        for layer in reversed(self._layers):
            if (given := layer.get(setting.key)) is None:
                continue
            agreed = Sends(given) if given in list(Sends) else parse(self._plugin, setting, given)
            if not agreed or self._agreed_to(setting.key, layer) == self._digest(self._destination):
                return agreed
        return False

    def _agreed_to(self, key: str, layer: Mapping[str, Any]) -> str:
        return layer.get(f"{key}_to") or self._digest(self._read_destination(layer))

    def _digest(self, destination: Mapping[str, str]) -> str:
        # A server on this machine is another destination once it forwards what it gets.
        return hashlib.sha256(json.dumps([destination, self._local], sort_keys=True).encode()).hexdigest()

    def _read_destination(self, given: Mapping[str, Any]) -> dict[str, str]:
        destination = {}
        for key in {**self._declared, **given}:
            setting, value = self._declared.get(key, Setting(key, "")), given.get(key)
            with suppress(BadInput):
                value = parse(self._plugin, setting, value)
            if value and ("://" in str(value) if setting.destination is None else setting.destination):
                destination[key] = re.sub("//[^/]*@", "//", str(value)).rstrip("/")
        return destination
