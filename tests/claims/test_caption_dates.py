"""A caption's dates against when a source had the picture, with the real models."""

from datetime import date

import pytest

from claims.reading import BEIRUT, misread
from cutline import Evidence

OLD = {"published": date(2015, 2, 11)}
SMOKE = "Smoke rises over a port after an explosion."


@pytest.mark.parametrize(
    ("caption", "posted", "record", "verdict"),
    [
        ("Smoke over a port after an explosion in 2024.", None, OLD, "misleading"),
        (
            "Smoke over a port after an explosion in 2024.",
            None,
            {"archived": date(2015, 2, 11)},
            "misleading",
        ),
        ("Smoke over a port after an explosion in 2015.", None, OLD, "supported"),
        ("Smoke over a port after an explosion in 1998.", None, OLD, "unverified"),
        ("Smoke over a port after an explosion yesterday.", date(2024, 5, 2), OLD, "misleading"),
        ("Smoke over a port after an explosion yesterday.", date(2015, 2, 12), OLD, "supported"),
        ("Smoke over a port after an explosion yesterday.", None, OLD, "unverified"),
        ("Smoke over a port after today's explosion.", date(2024, 5, 2), OLD, "misleading"),
        ("Smoke over a port after today's explosion.", None, OLD, "unverified"),
        ("Smoke over a port after the 2015 explosion.", None, OLD, "supported"),
        ("Humo sobre un puerto tras la explosión de ayer.", date(2024, 5, 2), OLD, "misleading"),
        (
            "Smoke over a port after an explosion last week.",
            date(2024, 5, 2),
            {"published": date(2024, 1, 9)},
            "misleading",
        ),
        ("BREAKING: smoke over a port after an explosion.", date(2024, 5, 2), OLD, "misleading"),
        misread(
            "The judge suspects old news posted as new.",
            "Smoke over a port after an explosion.",
            date(2024, 5, 2),
            OLD,
            "supported",
        ),
        ("Smoke over a port after an explosion nine years ago today.", date(2024, 2, 11), OLD, "supported"),
        ("Smoke over a port after an explosion in 2024.", None, {"taken": date(2015, 2, 11)}, "misleading"),
        ("Smoke over a port after an explosion in 2024.", None, {"taken": date(2000, 1, 1)}, "unverified"),
        ("Smoke over a port after an explosion in 1947.", None, {"taken": date(2015, 2, 11)}, "unverified"),
        (
            "Smoke over a port after an explosion in 2024.",
            None,
            {"taken": date(2015, 2, 11), "source": "metadata"},
            "unverified",
        ),
        (
            "Smoke over a port after an explosion in March 2015.",
            None,
            {"taken": date(2015, 2, 11), "source": "credentials"},
            "misleading",
        ),
        (
            "Smoke over a port after an explosion in 2024.",
            None,
            {"published": date(2015, 2, 11), "source": "social"},
            "misleading",
        ),
    ],
)
async def test_a_date_is_read_against_when_the_source_had_the_picture(
    check, caption, posted, record, verdict
):
    report = await check(caption, SMOKE, posted=posted, **record)

    assert report.verdict == verdict, report.summary


@pytest.mark.parametrize(
    "caption",
    [
        "Today we remember the victims of the explosion in Beirut.",
        "Today's politicians should look at the smoke over Beirut's port.",
        "Today marks the fourth anniversary of the explosion in the port of Beirut.",
        "A judge yesterday reopened the inquiry into the 2020 explosion in Beirut's port.",
        "Smoke over Beirut's port after the explosion. The trial is scheduled for 2025.",
        "Smoke over Beirut's port in August 2020. The silos collapsed in 2022.",
        "FILE - Smoke rises over Beirut's port. The inquiry resumed yesterday.",
    ],
)
async def test_an_old_event_reported_later_is_not_a_wrong_date(check, caption):
    report = await check(caption, BEIRUT, posted=date(2024, 8, 4), published=date(2020, 8, 4))

    assert report.verdict != "misleading", report.summary


async def test_a_wire_caption_that_was_reissued_is_read_for_both_its_dates(check):
    source = (
        "File photo dated 12/03/14 of a ferry leaving Dover, as fares rise today. Issue date: June 2, 2015."
    )

    for caption, misleading in [
        ("A ferry leaves Dover in March 2014.", False),
        ("A ferry leaves Dover in 2022.", True),
    ]:
        report = await check(caption, source, published=date(2015, 6, 2))
        assert (report.verdict == "misleading") == misleading, report.summary


async def test_a_wordless_capture_dates_the_picture_and_supports_nothing(check):
    capture = Evidence(found_by="image", same_image=True, archived=date(2015, 2, 11))

    assert (await check("A port burns in 2024.", capture)).verdict == "misleading"
    assert (await check("A port burns in 2015.", capture)).verdict == "unverified"
