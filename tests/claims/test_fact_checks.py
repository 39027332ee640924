from datetime import date

import pytest

from cutline import Evidence, Review
from cutline.language.ratings import read_rating

SHARK = "A shark swims along a flooded highway in Houston."
KYIV = "Smoke rises after an explosion in Kyiv."
BEIRUT = "Smoke rises after an explosion in Beirut."


def fact_check(claim="", rating="", **fields):
    fields = {"found_by": "image", "same_image": True, "url": "https://checks.example/1", **fields}
    return Evidence(
        source="fact-check", review=Review(claim=claim, rating=rating) if claim else None, **fields
    )


@pytest.mark.parametrize(
    ("rating", "verdict", "category"),
    [
        ("False", "misleading", "miscaptioned"),
        ("Not true", "misleading", "miscaptioned"),
        ("Falso", "misleading", "miscaptioned"),
        ("Missing context", "misleading", "out-of-context"),
        ("Altered photo", "misleading", "manipulated"),
        ("Labeled satire", "misleading", "satire"),
        ("True", "supported", None),
        ("Half true", "unverified", None),
        ("Unproven", "unverified", None),
        ("", "unverified", None),
    ],
)
async def test_a_rating_of_this_claim_decides(check, rating, verdict, category):
    report = await check(
        SHARK, fact_check("A photo shows a shark swimming on a flooded Houston highway.", rating)
    )

    assert (report.verdict, report.category) == (verdict, category)


@pytest.mark.parametrize(
    "title",
    [
        "No, this is not an explosion in Kyiv",
        "No, this is not Kyiv",
        "Fact check: Photo does not show an explosion in Kyiv | Example News",
        "This image doesn't show smoke from a Kyiv explosion; it was taken in Beirut",
        "FALSE: Smoke rises after explosion in Kyiv",
        "Photo of smoke after an explosion shows Beirut, not Kyiv",
        "No, esta foto no muestra una explosión en Kiev",
    ],
)
async def test_a_denial_contradicts_what_it_denies_and_nothing_else(check, title):
    page = fact_check(title=title, published=date(2022, 3, 1))

    denied, other = await check(KYIV, page), await check(BEIRUT, page)

    assert denied.verdict == "misleading"
    assert all(f.quote in title for f in denied.findings)
    assert other.verdict != "misleading", other.summary


@pytest.mark.parametrize(
    ("reviewed", "caption"),
    [
        ("A photo shows an explosion in Kyiv.", BEIRUT),
        ("A photo shows an explosion in Kyiv.", "Smoke rises after an explosion."),
        (
            "A photo shows an explosion in Beirut in 2024.",
            "Smoke rises after an explosion in Beirut in 2020.",
        ),
        ("A photo shows a missile strike on the port of Beirut.", BEIRUT),
        ("A photo shows Joe Biden asleep at a summit.", "Joe Biden attends a summit."),
        (
            "A photograph of a migrant mother and her children fleeing tear gas at the border was staged.",
            "A migrant mother and her children flee tear gas at the border.",
        ),
        (SHARK, "That photo of a shark swimming along a flooded highway in Houston is photoshopped."),
        (SHARK, "The video of a shark swimming along a flooded highway in Houston is doctored."),
        ("A photo shows a real shark on a highway.", "This picture of a shark on a highway is fake."),
    ],
)
async def test_a_false_rating_of_another_caption_says_nothing_against_ours(check, reviewed, caption):
    report = await check(caption, fact_check(reviewed, "False", title=reviewed, caption=reviewed))

    assert report.verdict == "unverified", report.summary


async def test_the_false_caption_printed_under_a_fact_checks_picture_accuses_nobody(check):
    page = fact_check("A photo shows a Russian strike on Kyiv.", "False", caption="Huge blast in Kyiv")

    assert (await check(BEIRUT, page)).verdict == "unverified"


async def test_a_fact_check_that_retells_the_claim_does_not_support_it(check):
    page = fact_check(
        title="Does this photo show a shark on a Houston highway?", text=f"Posts claim: {SHARK} {SHARK}"
    )

    assert (await check(SHARK, page)).verdict == "unverified"


async def test_a_fact_checks_own_account_of_the_picture_counts_both_ways(check):
    page = fact_check(
        "A photo shows an explosion in Gaza.",
        "False",
        text="Posts shared it last week. It actually shows smoke rising after an explosion in Beirut.",
    )

    assert (await check(BEIRUT, page)).verdict == "supported"
    assert (await check(KYIV, page)).verdict == "misleading"


async def test_a_rating_found_by_the_caption_counts_unless_it_is_of_another_picture(check):
    async def verdict(rating, same_image):
        page = fact_check(f"Photo: {SHARK}", rating, found_by="caption", same_image=same_image)
        return (await check(SHARK, page)).verdict

    assert await verdict("False", None) == "misleading"
    assert await verdict("False", False) == "unverified"
    assert await verdict("True", None) == "unverified"


async def test_a_true_rating_does_not_cover_what_the_caption_adds(check):
    page = fact_check(SHARK, "True")

    assert (
        await check("A shark swims along a flooded highway in Houston in May 2024.", page)
    ).verdict == "unverified"


@pytest.mark.parametrize(
    "words",
    [
        KYIV,
        pytest.param(
            "A blast sends up smoke in Kyiv.",
            marks=pytest.mark.xfail(reason="On some processors the judge falls just short of support."),
        ),
    ],
)
async def test_a_fact_check_outweighs_the_earlier_report_that_it_corrects(check, words):
    wrong = Evidence(found_by="image", same_image=True, caption=words, published=date(2022, 3, 1))

    report = await check(KYIV, wrong, fact_check(KYIV, "False", published=date(2022, 3, 4)))

    assert report.verdict == "misleading"
    assert {f.stance for f in report.findings} >= {"supports", "contradicts"}


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "Photo does not show a shark swimming along a flooded highway in ..."},
        {"title": "Fact check: Viral image does not show a shark", "found_by": "caption", "same_image": None},
    ],
)
async def test_a_denial_that_is_cut_short_or_may_be_of_another_post_does_not_count(check, fields):
    assert (await check(SHARK, fact_check(**fields))).verdict == "unverified"


@pytest.mark.parametrize(
    ("meaning", "labels"),
    [
        ("miscaptioned", "mostly-false|YANLIŞ|भ्रामक|مضلل|Faux !|False. It is from 2015|Four Pinocchios"),
        ("miscaptioned", "Completamente falso|Das stimmt nicht|Это неправда|خبر كاذب|Neresnično"),
        ("miscaptioned", "There was no shark on any highway in Houston"),
        ("out-of-context", "Fehlender Kontext|Decontextualized content|Photo taken out of context"),
        (
            "manipulated",
            "False: altered photo|Transformed content|Imagen generada por inteligencia artificial",
        ),
        ("miscaptioned", "Contenido falso|Informação enganosa|Fake quote"),
        ("manipulated", "Edited video|Digitally manipulated image"),
        (None, "Не подтверждено|غير مضلل|No es un bulo"),
        ("satire", "Sátira|Satire or parody content"),
        ("true", "mostly-true|correct-attribution|Doğru|Это правда|Completely true"),
        (None, "Not fake|Not edited|Nicht falsch|Не фейк|No es un montaje|Not AI-generated|Keine Belege"),
        (
            None,
            "Teilweise falsch|Partly misleading|Частично неверно|True, but old|Original media content|1|?",
        ),
    ],
)
async def test_a_rating_is_read_in_any_language(models, meaning, labels):
    read = {label: await read_rating(models, label, SHARK) for label in labels.split("|")}

    found = {label: rating and (rating.category or rating.outcome) for label, rating in read.items()}
    assert found == dict.fromkeys(read, meaning)


@pytest.mark.parametrize(
    ("reviewed", "caption"),
    [
        ("A photo shows an explosion in Kyiv.", "This photo shows an explosion in Kyiv."),
        ("Este video muestra el terremoto de Turquía.", "Video of the earthquake in Turkey."),
        ("A shark swims along a flooded highway.", "A shark swims along a flooded highway on 3 May 2024."),
    ],
)
async def test_a_check_of_an_unseen_picture_may_be_of_another_occasion(check, reviewed, caption):
    page = fact_check(reviewed, "False", found_by="caption", same_image=None, published=date(2023, 3, 1))

    assert (await check(caption, page)).verdict == "unverified"


@pytest.mark.parametrize(
    ("reviewed", "caption"),
    [
        (
            "A California couple gave their newborn child an emoji for a name.",
            "The story of a California couple naming their newborn with an emoji is satire",
        ),
        (
            "A photograph captures a couple kissing amidst the 1971 May Day protests.",
            "That picture of a couple kissing at the 1971 May Day protests is really a still from a film.",
        ),
        (
            'Betsy DeVos miscounted the number of words in a poorly-worded "#AmericaIn3Words" tweet.',
            "Betsy DeVos miscounting the words in an #AmericaIn3Words tweet never happened",
        ),
        (
            "President Ronald Reagan tried for eight years to build a border wall but was unable to do so.",
            "Reagan never tried to build a border wall, let alone for eight years.",
        ),
        (
            "A study proved e-cigarette use (or vaping) leads to an incurable condition known as"
            ' "popcorn lung."',
            "Use of a JUUL e-cigarette has caused nicotine addiction in students.",
        ),
    ],
)
async def test_a_claim_that_only_seems_to_follow_from_the_post_does_not_decide(check, reviewed, caption):
    page = fact_check(reviewed, "False", found_by="caption", same_image=None)

    assert (await check(caption, page)).verdict == "unverified"


async def test_a_check_of_an_unseen_picture_does_not_overrule_a_compared_copy(check):
    copy = Evidence(
        found_by="image",
        same_image=True,
        caption="A shark is seen swimming along a flooded highway in Houston.",
        published=date(2022, 3, 1),
    )
    page = fact_check(SHARK, "False", found_by="caption", same_image=None, published=date(2017, 8, 28))

    report = await check(SHARK, copy, page, posted=date(2022, 3, 2))

    assert report.verdict == "unverified"
    assert {f.stance for f in report.findings} >= {"supports", "contradicts"}
