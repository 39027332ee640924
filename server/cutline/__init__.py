"""Cutline's public API. Only the names in `__all__` are promised to keep working."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from cutline._version import __version__ as __version__
from cutline.errors import BadInput, CutlineError, SourceError
from cutline.home.files import Database, replacing
from cutline.messages import say
from cutline.pictures import Picture
from cutline.pictures.charsets import decode_text
from cutline.plugins.hooks import (
    API_VERSION,
    ArchiveReader,
    ArchiveSource,
    Exporter,
    Inquiry,
    Notifier,
    Reasoner,
    Retriever,
    Scorer,
    hookimpl,
)
from cutline.plugins.host import Host
from cutline.values import (
    Claim,
    Evidence,
    Finding,
    Part,
    PluginRun,
    Query,
    Report,
    Review,
    Sends,
    Spent,
    Step,
)
from cutline.values.archive import ArchiveEntry
from cutline.values.encoding import clean_text, to_json
from cutline.values.setting import Setting

# ONNX Runtime reports usage to its makers unless this is set before anyone imports it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# These need heavy libraries, so they load on first use and `cutline --help` stays quick.
_LAZY = {
    "Case": "values.case",
    "Check": "check.check",
    "Checker": "check.checker",
    "Comparison": "language",
    "Fingerprint": "matching",
    "Language": "language",
    "Models": "models",
    "Page": "web.pages",
    "PageImage": "web.pages",
    "export_case": "reports.export",
    "parse_date": "inputs.dates",
    "read_mhtml": "web.pages",
    "read_page": "web.pages",
    "read_review": "web.pages.structured",
    "read_rows": "inputs.tables",
}

if TYPE_CHECKING:
    from cutline.check.check import Check
    from cutline.check.checker import Checker
    from cutline.inputs.dates import parse_date
    from cutline.inputs.tables import read_rows
    from cutline.language import Comparison, Language
    from cutline.matching import Fingerprint
    from cutline.models import Models
    from cutline.reports.export import export_case
    from cutline.values.case import Case
    from cutline.web.pages import Page, PageImage, read_mhtml, read_page
    from cutline.web.pages.structured import read_review
else:

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module 'cutline' has no attribute {name!r}")
        return getattr(import_module(f"cutline.{_LAZY[name]}"), name)


__all__ = [
    "API_VERSION",
    "ArchiveEntry",
    "ArchiveReader",
    "ArchiveSource",
    "BadInput",
    "Case",
    "Check",
    "Checker",
    "Claim",
    "Comparison",
    "CutlineError",
    "Database",
    "Evidence",
    "Exporter",
    "Finding",
    "Fingerprint",
    "Host",
    "Inquiry",
    "Language",
    "Models",
    "Notifier",
    "Page",
    "PageImage",
    "Part",
    "Picture",
    "PluginRun",
    "Query",
    "Reasoner",
    "Report",
    "Retriever",
    "Review",
    "Scorer",
    "Sends",
    "Setting",
    "SourceError",
    "Spent",
    "Step",
    "clean_text",
    "decode_text",
    "export_case",
    "hookimpl",
    "parse_date",
    "read_mhtml",
    "read_page",
    "read_review",
    "read_rows",
    "replacing",
    "say",
    "to_json",
]
