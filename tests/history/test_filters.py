"""Filtering the history."""

import time
from dataclasses import replace
from datetime import date

import pytest

from cutline import BadInput
from cutline.check import state

MOMENTS = ["2024-03-01T23:30:00+00:00", "2024-03-02T12:00:00+00:00", "2024-03-03T12:00:00+00:00"]


@pytest.fixture
async def found(pipeline, claim, monkeypatch):
    checker, ids = pipeline(), []
    given = [
        ("Faux", "C:\\Users\\maria\\Été 01.JPG", {"page_url": "https://www.example.org/a"}),
        ("Plutôt faux", "", {"image_url": "https://cdn.example/tempête%20bleue.png"}),
        ("", "", {}),
    ]
    for moment, (rating, file_name, fields) in zip(MOMENTS, given, strict=True):
        monkeypatch.setattr(state, "now", lambda moment=moment: moment)
        check = await checker.start(replace(claim, **fields), [], file_name=file_name)
        await (check.wait() if rating else check.cancel())
        await check.set_rating(rating)
        ids.append(check.id)

    async def find(*words, **filters):
        page = await checker.history(*words, **filters)
        assert page.total == len(page.checks)
        return [ids.index(entry.id) for entry in page.checks]

    return find


async def test_a_rating_is_matched_whole_however_it_is_typed(found):
    assert await found(rating="FAUX") == [0]
    assert await found(rating=" plutot  faux ") == [1]
    assert await found("faux") == await found(rated=True) == [1, 0]
    assert await found(rated=False) == [2]


async def test_a_check_that_did_not_finish_has_no_verdict(found):
    assert await found(verdict="unverified") == [1, 0]
    assert await found(verdict="misleading") == []


async def test_file_names_and_sites_are_found_and_folders_are_not_kept(found):
    assert await found("ete 01.jpg") == await found("example.org") == [0]
    assert await found("tempete bleue", rated=True) == [1]
    assert await found("maria") == []


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set")
async def test_days_are_the_users_own_and_both_ends_count(found):
    second = date(2024, 3, 2)
    try:
        for zone, on_the_second in (("UTC0", [1]), ("JST-9", [1, 0])):
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("TZ", zone)
                time.tzset()
                assert await found(since=second, until=second) == on_the_second
    finally:
        time.tzset()
    assert await found(since=date.min, until=date.max) == [2, 1, 0]
    with pytest.raises(BadInput, match="is after the last"):
        await found(since=second, until=date(2024, 3, 1))
