"""Shared by the tests of captions against a source."""

import pytest

BEIRUT = "Smoke rises over the port after an explosion in Beirut, Lebanon, on August 4, 2020."


def misread(reason, *case):
    """A case that the reader gets wrong. Not strict: int8 outputs differ a little between processors."""
    return pytest.param(*case, marks=pytest.mark.xfail(reason=reason, strict=False))
