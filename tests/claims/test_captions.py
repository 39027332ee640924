"""Captions against an archive entry of the same picture, with the real models."""

from datetime import date

import pytest

from claims.reading import BEIRUT, misread
from cutline import Evidence

PARIS = "Firefighters battle a blaze at a cathedral in Paris on 15 April 2019."
KYIV = "Residents shelter in a metro station in Kyiv during an air raid."
ROME = "Farmers drive tractors through Rome, Italy, in a protest over fuel prices."
OBAMA = "Barack Obama speaks to supporters at a campaign rally."
FILM = "A still from the film 'Iron Winter' shows soldiers advancing through a ruined street."
BORDER = "Ukrainian refugees wait at a railway station in Poland."
FLOOD = "Cars stand in floodwater on a motorway in Houston, Texas, in August 2017."
CAT = "A tabby cat looks into the camera."


def objections(report):
    """Each conflict as its aspect and the caption's words."""
    caption = report.claim.caption
    return {f.aspect: caption[slice(*f.caption_span)] for f in report.findings if f.stance == "contradicts"}


@pytest.mark.parametrize(
    ("source", "caption", "aspect", "words"),
    [
        (BEIRUT, "Smoke rises after an explosion in Kyiv.", "where", "Kyiv"),
        misread(
            "The judge passes over a dateline.",
            BEIRUT,
            "KYIV — Smoke rises over the port after a blast.",
            "where",
            "KYIV",
        ),
        (BEIRUT, "huge explosion in odesa, smoke over the port", "where", "odesa"),
        (BEIRUT, "HUGE EXPLOSION IN TEL AVIV, SMOKE EVERYWHERE", "where", "TEL AVIV"),
        (BEIRUT, "😱😱 Smoke over the port after the blast in #Gaza", "where", "Gaza"),
        (BEIRUT, "Smoke rises after a blast in the Iranian capital.", "where", "Iranian"),
        (BEIRUT, "Дым над портом после взрыва в Одессе", "where", "Одессе"),
        (BEIRUT, "Humo sobre el puerto tras una explosión en Marsella.", "where", "Marsella"),
        (BEIRUT, "Rauch über dem Hafen nach einer Explosion in Kiew.", "where", "Kiew"),
        (BEIRUT, "東京で爆発があり、港に煙が上がった", "where", "東京"),
        (BEIRUT, "دخان فوق المرفأ بعد انفجار في بغداد", "where", "بغداد"),
        (PARIS, "Firefighters battle a blaze at a cathedral in Lyon, France.", "where", "Lyon"),
        misread(
            "A source's bare “Paris” may be either.",
            PARIS,
            "Firefighters battle a blaze at a cathedral in Paris, Texas.",
            "where",
            "Paris",
        ),
        (FLOOD, "Cars stand in floodwater on a motorway in Florida.", "where", "Florida"),
        (FLOOD, "Cars stand in floodwater on a motorway in Europe.", "where", "Europe"),
        (ROME, "Farmers drive tractors through Sicily in a protest.", "where", "Sicily"),
        (BORDER, "Refugees wait at a railway station in Ukraine.", "where", "Ukraine"),
        (
            "A woman crosses Times Square in New York.",
            "A woman crosses a square in London.",
            "where",
            "London",
        ),
        (FLOOD, "Cars stand in floodwater after the 2024 hurricane.", "when", "2024"),
        (FLOOD, "This photo, which was taken in Jakarta, shows cars in floodwater.", "where", "Jakarta"),
        (
            "U.K. Prime Minister Boris Johnson speaks outside 10 Downing Street in London.",
            "Rishi Sunak speaks outside 10 Downing Street.",
            "who",
            "Rishi Sunak",
        ),
        (BORDER, "Syrian refugees wait at a railway station in Poland.", "what", None),
        (BEIRUT, "Smoke over Beirut's port after an explosion in 2024.", "when", "2024"),
        (BEIRUT, "Explosion in Beirut, October 2020.", "when", "October 2020"),
        (BEIRUT, "Explosion at the port of Beirut on 23/09/24.", "when", "23/09/24"),
        (BEIRUT, "Explosion au port de Beyrouth le 3 mars 2022.", "when", "3 mars 2022"),
        (BEIRUT, "2023年10月、ベイルートの港で爆発", "when", "2023年10月"),
        (PARIS, "Firefighters battle a cathedral blaze in Paris in the 1980s.", "when", "1980s"),
        (
            "Un incendio arrasa un bosque en Valencia en julio de 2012.",
            "A forest burns in Valencia, 2022.",
            "when",
            "2022",
        ),
        (OBAMA, "Donald Trump speaks to supporters at a campaign rally.", "who", "Donald Trump"),
        (OBAMA, "Michelle Obama speaks to supporters at a campaign rally.", "who", "Michelle Obama"),
        (OBAMA, "donald trump speaks to supporters at a rally", "who", "donald trump"),
        misread(
            "The judge misses that the scene is acted.",
            FILM,
            "Soldiers advance through a ruined street in Mariupol.",
            "what",
            None,
        ),
        misread(
            "The judge misses that the scene is acted.",
            FILM,
            "Soldiers advance through a ruined street.",
            "what",
            None,
        ),
        (
            "Fans celebrate their team's cup win in a square.",
            "An angry crowd protests against a lockdown in a square.",
            "what",
            None,
        ),
        misread(
            "Floyd is tagged as a person, so the whole caption is marked.",
            "A satellite view of Hurricane Floyd.",
            "A satellite view of Hurricane Katrina.",
            "what",
            "Hurricane Katrina",
        ),
    ],
)
async def test_a_changed_detail_is_named_with_the_captions_words_and_a_quotation(
    check, source, caption, aspect, words
):
    report = await check(caption, source)

    assert report.verdict == "misleading"
    assert objections(report).get(aspect) == (words or caption)
    assert all(
        f.quote == source and (f.found or not words) for f in report.findings if f.stance == "contradicts"
    )


@pytest.mark.parametrize(
    ("source", "caption"),
    [
        (BEIRUT, BEIRUT),
        (BEIRUT, BEIRUT.upper()),
        (BEIRUT, BEIRUT.lower()),
        (BEIRUT, "Smoke rises after an explosion."),
        (BEIRUT, "Wow! Smoke rises over Beirut's port after the 2020 blast 😱 https://example.org/2024/kyiv"),
        (BEIRUT, "Smoke rises after an explosion in the Lebanese capital, 4/8/2020."),
        (BEIRUT, "Smoke rises after an explosion in the Middle East."),
        (BEIRUT, "Дым над портом после взрыва в Бейруте 4 августа 2020 года"),
        (BEIRUT, "El humo se eleva sobre el puerto tras una explosión en Beirut el 4 de agosto de 2020."),
        (PARIS, "Firefighters fight a cathedral fire in France in 2019."),
        (PARIS, "Feuerwehrleute bekämpfen im April 2019 einen Brand in einer Kathedrale in Paris."),
        (KYIV, "People take shelter in a Kiev metro station during an air raid."),
        (ROME, "Italian farmers protest with their tractors over the price of fuel."),
        (OBAMA, "Obama addresses his supporters at a rally."),
        (FILM, "Soldiers advance through a ruined street in a scene from a movie."),
        (FLOOD, "Flooded cars on a Texas highway, summer 2017."),
        (FLOOD + " (Photo by Jane Roe/Agency)", "Cars in floodwater in the United States."),
        (
            "Des pompiers luttent contre un incendie à Londres en juin 2017.",
            "Firefighters fight a fire in London in 2017.",
        ),
    ],
)
async def test_the_same_story_in_other_words_is_supported(check, source, caption):
    report = await check(caption, source)

    assert (report.verdict, objections(report)) == ("supported", {})


@pytest.mark.parametrize(
    ("source", "caption"),
    [
        (BEIRUT, "Wow"),
        (BEIRUT, "No photo description available."),
        (BEIRUT, "😱😱😱"),
        (BEIRUT, "No words. Just look at this."),
        (CAT, "Me waiting for the weekend like it owes me money"),
        (CAT, "When you hear the fridge door open from three rooms away"),
        misread(
            "The judge does not know who “his wife” is.",
            "Joe Biden and his wife wave from the steps of a plane.",
            "Jill Biden waves from the steps of a plane.",
        ),
        misread(
            "The judge takes the painter for the subject.",
            "A mural by Ana Ruiz covers a wall.",
            "A mural of Nelson Mandela covers a wall.",
        ),
        (CAT, "Good morning everyone"),
        ("A NASA astronaut poses in an orange suit.", "Eileen Collins poses in an orange suit."),
        ("A polar bear stands on melting sea ice near Svalbard.", "A polar bear on sea ice in the Arctic."),
        (BEIRUT, "This photo was not taken in Kyiv in 2024."),
        (BEIRUT, "Posts falsely say that this is an explosion in Gaza."),
        (OBAMA + " Denver, 2008.", "Barack Obama will speak in Chicago."),
        misread(
            "The smoke's origin is tagged as the scene.",
            "A smoky sky glows orange in San Francisco.",
            "Smoke from wildfires in Oregon turns the sky orange.",
        ),
        (OBAMA, "He has rolled up the sleeves of his white shirt."),
        (PARIS, "The cathedral was built in 1163 and took two centuries to finish."),
        (PARIS, "Firefighters battle a blaze at a cathedral that is due to reopen in 2024."),
        ("A crowd holds a protest in Rome.", "A crowd protests against the war in Ukraine."),
        (ROME, "A German tourist watches farmers drive tractors in a protest."),
        ("American tourists take a selfie by a fountain.", "Tourists take a selfie by a fountain in Rome."),
        (BORDER, "Refugees from Kharkiv wait at a railway station."),
        (FLOOD, "File photo: floods like this one are expected in Miami in 2024."),
        (FLOOD, "Flooding hit Jakarta in March 2021 (stock image)."),
        ("Stock photo: a flooded road in Houston.", "A flooded road in Jakarta."),
        ("Paris Hilton waves to fans in Los Angeles.", "Paris Hilton waves to her fans."),
        ("A crowd gathers in Brooklyn for a parade.", "A crowd gathers in Manhattan for a parade."),
        ("A man carves a turkey in Boston.", "a nice man is reading about turkey in boston"),
        ("Some 2000 people march in Berlin in May 2018.", "More than 2000 people march in Berlin."),
        ("A 1967 Ford Mustang at a car show in 2015.", "A 1967 Ford Mustang on display."),
        ("IMG_2041.jpg", "Soldiers advance through a ruined street in Mariupol."),
        (PARIS, "The spire, added in the 19th century, collapsed in the fire."),
        misread(
            "The score lies at the threshold.", PARIS, "The cathedral, which was restored in 2024, burns."
        ),
        (FLOOD, "Scientists in Geneva warn that floods are growing worse."),
        (FLOOD, "Cars stand in floodwater, as they did in New Orleans in 2005."),
        ("Farmers block a motorway with tractors near Toulouse.", "Farmers threaten to march on Paris."),
        (BEIRUT, "Grain prices doubled within weeks."),
        ("U.S. President Barack Obama watches a screen.", "Obama watches a screen in Berlin."),
        (OBAMA + " Denver, 2008.", "Obama was awarded the Nobel Peace Prize in Oslo in 2009."),
        (FILM, "Behind the scenes of Iron Winter, 2021."),
    ],
)
async def test_a_caption_that_may_be_true_is_never_accused(check, source, caption):
    report = await check(caption, source)

    assert report.verdict != "misleading", report.summary


@pytest.mark.parametrize("caption", ["Wow", "lol 😂", "So beautiful!!"])
async def test_an_exclamation_is_not_supported_either(check, caption):
    assert (await check(caption, "Wow, so beautiful: a sunset over the sea.")).verdict == "unverified"


@pytest.mark.parametrize(
    ("source", "caption", "words"),
    [
        (KYIV, "Residents shelter in a metro station in Kyiv in March 2022.", "March 2022"),
        (OBAMA, "Barack Obama speaks to supporters at a campaign rally in Denver.", "Denver"),
        (OBAMA, "Barack Obama and Angela Merkel speak to supporters at a rally.", "Angela Merkel"),
        (
            "Farmers drive tractors in a protest in Italy.",
            "Farmers drive tractors in a protest in Milan.",
            "Milan",
        ),
        (FLOOD, "Cars stand in floodwater in Houston on 3 August 2017.", "3 August 2017"),
        (BEIRUT, "Smoke rises over the port of Beirut after an explosion yesterday.", "yesterday"),
    ],
)
async def test_a_detail_that_the_source_lacks_is_named_as_unconfirmed(check, source, caption, words):
    report = await check(caption, source)

    assert report.verdict == "unverified"
    assert f"does not confirm “{words}”" in report.summary


async def test_a_short_false_addition_is_not_passed_over_as_an_exclamation(check):
    assert (await check(f"{BEIRUT} It was a nuke!", BEIRUT)).verdict != "supported"


@pytest.mark.xfail(reason="With nothing named, the score stays just under the threshold.", strict=False)
async def test_another_photos_caption_is_out_of_context_and_cites_the_entry(check, photos):
    caption = "Protesters clash with police outside a parliament building."
    report = await check(caption, CAT, picture=photos["cat"], url="https://desk.example/cat")

    assert (report.verdict, report.category) == ("misleading", "out-of-context")
    assert "desk.example" in report.summary
    assert {f.evidence for f in report.findings if f.stance == "contradicts"} == {(report.evidence[0].id,)}


@pytest.mark.parametrize(
    ("photo", "accused"),
    [("astronaut", False), misread("A source that only names a person rules nothing out.", "coffee", True)],
)
async def test_a_true_description_of_something_else_in_view_is_not_another_story(
    check, photos, photo, accused
):
    source = "Eileen Collins, commander of mission STS-93."
    report = await check("A smiling woman in an orange suit beside a flag.", source, picture=photos[photo])

    assert (report.verdict == "misleading") == accused


async def test_a_wrong_date_marks_the_date_and_not_the_whole_caption(check):
    report = await check(FLOOD.replace("2017", "2024"), FLOOD)

    assert objections(report) == {"when": "August 2024"}


async def test_only_what_tells_the_reader_something_is_a_finding(check):
    report = await check("Smoke rises after an explosion in Beirut in 2024.", BEIRUT)

    assert [(f.aspect, f.stance) for f in report.findings] == [("when", "contradicts")]


@pytest.mark.parametrize(
    ("place", "position", "verdict"),
    [
        ("Kyiv", (33.90, 35.52), "misleading"),
        ("Ukraine", (33.90, 35.52), "misleading"),
        ("Beirut", (33.90, 35.52), "unverified"),
        ("Syria", (33.90, 35.95), "unverified"),
        ("Kyiv", (0.0, 0.0), "unverified"),
    ],
)
async def test_a_recorded_position_objects_only_from_far_away(check, place, position, verdict):
    signed = Evidence(found_by="image", same_image=True, source="credentials", location=position)
    editable = Evidence(found_by="image", same_image=True, source="metadata", location=position)

    assert (await check(f"A port burns in {place}.", signed)).verdict == verdict
    assert (await check(f"A port burns in {place}.", editable)).verdict == "unverified"


@pytest.mark.parametrize("same_image", [False, None])
async def test_a_picture_that_is_not_known_to_be_the_same_accuses_nobody(check, same_image):
    other = Evidence(found_by="image", same_image=same_image, caption=BEIRUT, published=date(2020, 8, 4))

    assert (await check("Smoke rises after an explosion in Kyiv in 2024.", other)).verdict == "unverified"


async def test_a_headline_is_not_taken_for_the_pictures_caption(check):
    page = Evidence(found_by="image", same_image=True, title="Ten things to do in Lisbon this spring")

    assert (await check("A tram climbs a hill in Porto.", page)).verdict == "unverified"


@pytest.mark.parametrize(
    "caption",
    ["x" * 20_000, BEIRUT * 240, "\u202e\0\ufeff İ ǅ ß", "1/1/1 0000 9999-99-99 31/31/2020"],
    ids=len,
)
async def test_an_odd_caption_is_checked_without_failing(check, caption):
    report = await check(caption, BEIRUT)

    assert report.verdict != "misleading"
    assert all(
        0 <= f.caption_span[0] < f.caption_span[1] <= len(caption) for f in report.findings if f.caption_span
    )
