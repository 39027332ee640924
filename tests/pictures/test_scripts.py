import json

import pytest

from benchmarks.lettering import likeness, meme
from cutline import Claim
from cutline.models import tesseract

MEMES = [
    ("Cyrillic", "white bar", "Наводнение в Сочи сегодня"),
    ("Cyrillic", "outlined white", "ЦЕ КИЇВ ПІСЛЯ НІЧНОЇ АТАКИ, ВЛАДА МОВЧИТЬ"),
    ("Cyrillic", "black bar", "ТАК ВЫГЛЯДИТ СЕГОДНЯ УТРОМ МОСКВА"),
    ("Arabic", "black bar", "فيضانات في مدينة درنة صباح اليوم والناس في الشوارع"),
    ("Devanagari", "outlined yellow", "आज सुबह दिल्ली में भारी बाढ़"),
    ("Hangul", "white bar", "오늘 아침 서울에서 발생한 홍수"),
]


@pytest.fixture
def drawn(photos):
    def draw(script, style, text):
        try:
            return meme(photos["rocket"].image(), text, script, style)
        except OSError:
            pytest.skip("the fonts are missing: run .ci/tesseract.sh")

    return draw


@pytest.mark.parametrize(("script", "style", "text"), MEMES)
async def test_a_meme_in_another_script_gives_its_caption(pipeline, drawn, script, style, text):
    if script not in tesseract.installed():
        pytest.skip("Tesseract is missing: run .ci/tesseract.sh")

    report = await pipeline().check(Claim(picture=drawn(script, style, text), caption=""))

    assert likeness(report.claim.caption, text) > 0.9
    assert report.caption_from == "printed text"
    assert "unread-text" not in [finding.label for finding in report.findings]


async def test_a_meme_of_one_photo_is_no_collage(pipeline, drawn):
    report = await pipeline().check(Claim(picture=drawn(*MEMES[1]), caption="A rocket."))

    assert report.claim.parts == ()


async def test_a_script_that_cannot_be_read_is_said_to_be_so(pipeline, drawn):
    picture = drawn("Thai", "white bar", "น้ำท่วมลานจอดรถที่กรุงเทพเมื่อเช้านี้")
    checker = pipeline()

    check = await checker.start(Claim(picture=picture, caption=""))
    report = await check.wait()

    assert report.claim.caption == ""
    assert report.summary == "The picture bears text that could not be read, and no copy was found."
    await checker.close()
    assert (await (await pipeline().open(check.id)).report()).findings == report.findings


async def test_a_photo_without_words_starts_no_second_engine(pipeline, photos, monkeypatch):
    monkeypatch.setattr(tesseract, "read", lambda lines: pytest.fail("Tesseract was asked"))

    report = await pipeline().check(Claim(picture=photos["coffee"], caption=""))

    assert report.summary.startswith("There is no caption to check")


def test_without_tesseract_the_text_is_said_to_be_unread(cli, drawn, tmp_path, models):
    (tmp_path / "meme.jpg").write_bytes(drawn("Cyrillic", "white bar", "Наводнение в Сочи сегодня").data)
    bare = {"PATH": str(tmp_path), "CUTLINE_PLUGINS": "metadata"}

    report = json.loads(cli("verify", tmp_path / "meme.jpg", "--offline", "--json", env=bare).stdout)

    assert "could not be read" in report["summary"] and "cutline doctor" in report["advice"]
