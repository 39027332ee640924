"""What comparing two copies says: doctored, honest, put in a collage, or shot at a slant."""

import io
from dataclasses import replace
from datetime import date
from itertools import combinations

import lxml.html
import pytest
from PIL import ImageDraw, ImageFont, ImageOps

from benchmarks import doctoring
from benchmarks.edits import edited
from cutline import Claim, Evidence, Finding, Picture, Sends, Step, export_case
from cutline.matching import Matcher, changes
from cutline.testing import drawn_picture
from parts import plugin

CAPTION = "Astronaut Eileen Collins poses in her launch suit in Houston, Texas, in 1999."


@pytest.fixture(scope="module")
def matcher():
    return Matcher(None)


def saved(image):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=85)
    return Picture(buffer.getvalue())


def with_cat(photos, region=(0.6, 0.6, 0.2, 0.2), name="astronaut"):
    image = photos[name].image()
    left, top, width, height = (round(share * image.size[at % 2]) for at, share in enumerate(region))
    image.paste(ImageOps.fit(photos["cat"].image(), (width, height)), (left, top))
    return saved(image)


def entry(picture, **fields):
    return Evidence(
        **{"found_by": "image", "source": "archive", "picture": picture, "caption": CAPTION} | fields
    )


async def agree(claim, evidence):
    for item in evidence:
        if item.same_image and item.caption == CAPTION:
            yield Finding(stance="supports", text="It agrees.", evidence=(item.id,))


@pytest.fixture
def checker(pipeline):
    return pipeline(modules=plugin("scorer", agree, name="agree"))


@pytest.mark.parametrize("kind", doctoring.DOCTORINGS)
@pytest.mark.parametrize("name", ["astronaut", "coffee", "cat"])
async def test_a_change_is_found_where_it_is(matcher, photos, name, kind):
    source, copy, (left, top, width, height) = doctoring.doctored(
        photos[name].data, photos["rocket"].data, kind, 1
    )

    regions = (await matcher.align(Picture(copy), Picture(source))).changed

    assert regions
    for x, y, wide, high in regions:
        assert left < x + wide / 2 < left + width and top < y + high / 2 < top + height


@pytest.mark.parametrize("kind", doctoring.HONEST)
@pytest.mark.parametrize("name", ["astronaut", "rocket", "cat"])
async def test_an_honest_edit_is_no_change_in_either_copy(matcher, photos, name, kind):
    copy = Picture(doctoring.honest(photos[name].data, kind, 1))

    assert (await matcher.align(copy, photos[name])).changed == ()
    assert (await matcher.align(photos[name], copy)).changed == ()


@pytest.mark.parametrize("kind", ["mirrored", "bordered", "screenshot", "recoloured", "resized"])
async def test_a_change_is_found_under_an_honest_edit(matcher, photos, kind):
    copy = Picture(edited(with_cat(photos).data, kind, 1))

    assert len((await matcher.align(copy, photos["astronaut"])).changed) == 1


async def test_a_copy_that_was_only_saved_again_needs_no_close_look(photos, monkeypatch):
    monkeypatch.delattr(changes, "residual")

    assert (await Matcher(None).align(photos["cat"], Picture(photos["cat"].jpeg(300, 70)))).changed == ()


async def test_a_doctored_copy_is_not_supported_and_its_case_shows_why(checker, photos):
    check = await checker.start(
        Claim(picture=with_cat(photos), caption=CAPTION), [entry(photos["astronaut"])]
    )
    report = await check.wait()

    (changed,) = [finding for finding in report.findings if finding.label == "changed"]
    assert (report.verdict, changed.stance, changed.evidence) == ("unverified", "neutral", ("e1",))
    assert changed.regions[0] == pytest.approx((0.6, 0.6, 0.2, 0.2), abs=0.03)
    assert "differs in content" in report.summary
    page = lxml.html.fromstring(await export_case(await checker.open(check.id), "html"))
    assert len(page.find_class("region")) == len(page.find_class("laid")) == 1


@pytest.mark.parametrize("region", [(0.3, 0.3, 0.45, 0.45), (0.55, 0.55, 0.42, 0.42)])
@pytest.mark.parametrize("name", ["astronaut", "coffee"])
async def test_a_large_pasted_object_leaves_a_changed_copy(matcher, photos, name, region):
    alignment = await matcher.align(with_cat(photos, region, name), photos[name])

    assert alignment.changed[0] == pytest.approx(region, abs=0.04)


@pytest.mark.parametrize(
    ("name", "donor", "seed"),
    [("2557380468e2", "3b0d77d02ac5", 10037), ("0264905e5a2c", "a77f32f11683", 10039)],
)
async def test_a_pasted_photo_that_partly_blends_in_is_no_lettering(matcher, shared, name, donor, seed):
    photo, other = (Picture.open(shared / "verite" / "images" / f"{stem}.jpg") for stem in (name, donor))
    _, copy, place = doctoring.doctored(photo.data, other.data, "pasted", seed, (0.12, 0.25))

    alignment = await matcher.align(Picture(copy), photo)

    assert (alignment.changed, alignment.lettered) == ((pytest.approx(place, abs=0.07),), ())


@pytest.mark.parametrize(("side", "verdict"), [(0.2, "misleading"), (0.45, "unverified")])
async def test_the_words_of_a_largely_changed_copy_accuse_nobody(pipeline, models, photos, side, verdict):
    picture = with_cat(photos, (0.5, 0.5, side, side))
    claim = Claim(picture=picture, caption="An astronaut poses in Moscow in May 2021.")
    source = replace(entry(photos["astronaut"]), caption="An astronaut poses in Houston in March 1999.")

    report = await pipeline({"claims": {}}).check(claim, [source])

    assert report.verdict == verdict, report.summary
    assert "differs in content" in report.summary


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        ({"published": date(2020, 1, 1)}, "supported"),
        ({"source": "social"}, "supported"),
        ({"published": date(2010, 1, 1)}, "unverified"),
        ({"source": "social", "published": date(2010, 1, 1)}, "unverified"),
        ({}, "unverified"),
    ],
)
async def test_only_someone_elses_later_edit_casts_no_doubt(checker, photos, edit, verdict):
    evidence = [entry(photos["astronaut"], published=date(2015, 1, 1)), entry(with_cat(photos), **edit)]

    assert (
        await checker.check(Claim(picture=photos["astronaut"], caption=CAPTION), evidence)
    ).verdict == verdict


@pytest.mark.parametrize("bar", [False, True])
@pytest.mark.parametrize(
    ("words", "verdict"), [("Taken in Moscow, Russia, in 2021", "unverified"), ("What a legend", "supported")]
)
async def test_added_words_are_compared_as_a_claim(pipeline, models, photos, words, verdict, bar):
    image = ImageOps.expand(photos["astronaut"].image(), (0, 70 * bar, 0, 0), "black")
    font = ImageFont.load_default(image.width // 18)
    ImageDraw.Draw(image).text(
        (image.width / 2, 35), words, "white", font, "mm", stroke_width=2, stroke_fill="black"
    )
    claim = Claim(picture=saved(image), caption=CAPTION)

    report = await pipeline({"claims": {}}).check(claim, [entry(photos["astronaut"])])

    assert report.verdict == verdict
    assert any(words.split()[-1] in finding.text and finding.regions for finding in report.findings)
    assert ("Moscow" in report.summary) == (verdict == "unverified")


@pytest.mark.parametrize("layout", doctoring.LAYOUTS)
async def test_the_halves_of_a_collage_are_found_in_order(matcher, photos, layout):
    sheet = Picture(doctoring.collage([photos["astronaut"].data, photos["coffee"].data], layout, 1))

    first, second = await matcher.collage(sheet)

    axis = int(layout == "stacked")
    assert first[axis] < 0.05 and second[axis] + second[axis + 2] > 0.95
    assert second[axis] == pytest.approx(first[axis] + first[axis + 2], abs=0.04)


@pytest.mark.parametrize("kind", ["recompressed", "bordered", "overlaid", "screenshot"])
async def test_one_photo_is_no_collage(matcher, photos, kind):
    for photo in photos.values():
        assert await matcher.collage(Picture(edited(photo.data, kind, 1))) == []


@pytest.mark.parametrize(("archived", "verdict"), [(4, "supported"), (3, "unverified")])
async def test_a_collage_is_supported_only_if_every_part_is(pipeline, photos, archived, verdict):
    names = ["astronaut", "coffee", "cat", "rocket"]
    sheet = Picture(doctoring.collage([photos[name].data for name in names], "with a gutter", 1))

    async def desk(query):
        for name in names[:archived]:
            if (await modules["desk"].host.matcher.compare(query.claim.picture, photos[name])).same:
                yield entry(photos[name], url=f"https://{name}.example/1")

    modules = plugin("retriever", desk, name="desk") | plugin("scorer", agree, name="agree")
    report = await pipeline(modules=modules).check(Claim(picture=sheet, caption=CAPTION))

    assert report.verdict == verdict
    assert sorted((item.part, item.url) for item in report.evidence) == [
        (number, f"https://{name}.example/1") for number, name in enumerate(names[:archived], 1)
    ]
    assert [f.text[:26] for f in report.findings if f.label == "part"][1] == "Part 2 is on coffee.exampl"
    assert ("no copy of part 4" in report.summary) == (archived == 3)
    assert not [finding for finding in report.findings if finding.label == "changed"]


async def test_a_collage_that_a_source_shows_whole_is_one_picture(checker, photos):
    sheet = Picture(doctoring.collage([photos["astronaut"].data, photos["coffee"].data], "side by side", 1))
    claim, source = Claim(picture=sheet, caption=CAPTION), entry(Picture(sheet.jpeg(600)))

    whole, shared = (
        await checker.check(claim, [source]),
        await checker.check(claim, [replace(source, source="social")]),
    )

    assert (whole.verdict, whole.claim.parts) == ("supported", ())
    assert (shared.verdict, len(shared.claim.parts), shared.evidence[0].part) == ("unverified", 2, None)


@pytest.mark.parametrize("surface", doctoring.SURFACES)
async def test_a_slanted_photo_matches_its_own_source_and_no_other(matcher, photos, surface):
    shots = {
        name: Picture(doctoring.photographed(photos[name].data, drawn_picture().data, surface, 1))
        for name in ("astronaut", "coffee", "cat")
    }

    for name, shot in shots.items():
        assert (await matcher.align(shot, photos[name])).changed == ()
    # These share the room, the page and the angle.
    for a, b in combinations(shots.values(), 2):
        assert not (await matcher.compare(a, b)).same


async def test_what_was_read_from_a_region_is_not_sent_without_leave(pipeline, claim, evidence):
    seen = []

    async def read(claim, evidence):
        yield Finding(stance="neutral", text="Printed words.", evidence=("e1",), regions=((0, 0, 1, 0.2),))
        yield Finding(stance="neutral", text="The source's words.", evidence=("e1",))

    async def reason(inquiry):
        seen.extend(finding.text for finding in inquiry.findings)
        yield Step(title="Done")

    modules = plugin("scorer", read, name="read") | plugin("reasoner", reason, name="far", sends=Sends.TEXT)
    await pipeline(modules=modules).check(claim, [evidence])

    assert seen == ["The source's words."]
