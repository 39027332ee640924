"""The settings and services that a plugin is given."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cutline.language import Language
    from cutline.language.searching import Searches
    from cutline.matching import Matcher
    from cutline.models import Models
    from cutline.plugins.hooks import ArchiveReader
    from cutline.trust.sites import SiteList
    from cutline.web import Cache, Http


@dataclass(frozen=True, kw_only=True)
class Host:
    """One plugin's settings and services. The core makes it; a plugin only reads it."""

    name: str
    settings: Mapping[str, Any]
    folder: Path
    """The plugin's own folder in Cutline's home. Create it when you first write."""
    http: Http
    cache: Cache
    models: Models
    language: Language
    matcher: Matcher
    searches: Searches
    sites: SiteList
    offline: bool
    log: logging.Logger
    archive_readers: Callable[[], Sequence[ArchiveReader]] = tuple
    """Lists every plugin's readers, this plugin's own last. All that they raise is a `CutlineError`."""
