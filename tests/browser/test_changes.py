"""A doctored copy and a collage, in the panel and in the exported case."""

import io
import urllib.request

import pytest
from PIL import Image, ImageChops, ImageOps, ImageStat
from playwright.sync_api import expect

from benchmarks.doctoring import collage
from browser.harness import figure, finished, serious_problems, unfold


@pytest.fixture(scope="module")
def pictures(site, photos, server):
    """The wire holds the astronaut. A post has her mirrored and cropped, with a cat in it."""
    folder = server.home / "data" / "newsroom"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "original.jpg").write_bytes(photos["astronaut"].data)
    image, buffer = photos["astronaut"].image(), io.BytesIO()
    image = ImageOps.mirror(image.crop((0, 0, image.width * 0.9, image.height * 0.7)))
    image.paste(ImageOps.fit(photos["cat"].image(), (80, 80)), (60, 180))
    image.save(buffer, "JPEG", quality=85)
    sheet = collage([photos["astronaut"].data, photos["coffee"].data], "with a gutter", 1)
    for name, data in (("doctored", buffer.getvalue()), ("collage", sheet)):
        site.web.reply(f"/{name}.jpg", data, headers={"Content-Type": "image/jpeg"})


def checked(chromium, server, name):
    page = chromium.visit(
        figure("An astronaut, from the original.", f'<img id="it" src="/{name}.jpg" alt="">')
    )
    panel = chromium.verify(page)
    return panel, finished(panel, server)


def case_page(chromium, server, report):
    address = f"{server.url}/v1/checks/{report['id']}/export?format=html"
    with urllib.request.urlopen(
        urllib.request.Request(address, headers={"Authorization": f"Bearer {server.token}"})
    ) as reply:
        page = chromium.context.new_page()
        page.set_content(reply.read().decode())
    return page


def assert_only_the_cat_differs(before, after):
    first, second = (Image.open(io.BytesIO(shot)).convert("RGB") for shot in (before, after))
    width, height = first.size
    cat, face = (0.15, 0.52, 0.29, 0.7), (0.4, 0.05, 0.95, 0.95)

    def apart(box):
        box = box[0] * width, box[1] * height, box[2] * width, box[3] * height
        return sum(ImageStat.Stat(ImageChops.difference(first, second).crop(box)).mean)

    assert apart(cat) > 4 * apart(face)


def test_a_change_is_boxed_and_the_aligned_copy_can_be_uncovered(chromium, server, pictures):
    panel, report = checked(chromium, server, "doctored")
    panel.get_by_role("button", name="See what differs").click()
    stage = panel.locator(".changes .stage")

    expect(stage.locator(".region")).to_have_count(1)
    expect(stage.locator("img:visible")).to_have_count(2)
    before = stage.screenshot()
    panel.get_by_role("slider").fill("0")
    assert_only_the_cat_differs(before, stage.screenshot())
    panel.get_by_role("button", name="Flicker").click()
    expect(stage.locator(".laid")).to_have_css("animation-name", "flicker")
    assert serious_problems(panel) == []

    page = case_page(chromium, server, report)
    before = page.locator(".stage").screenshot()
    page.get_by_label("The copy", exact=True).check()
    assert_only_the_cat_differs(before, page.locator(".stage").screenshot())
    page.get_by_label("Flicker").check()
    expect(page.locator(".laid")).to_have_css("animation-name", "flicker")


def test_a_collage_has_its_parts_numbered(chromium, server, pictures):
    panel, report = checked(chromium, server, "collage")
    unfold(panel, "collage")

    expect(panel.locator(".collage .region")).to_have_text(["1", "2"])
    expect(panel.locator(".collage li")).to_contain_text(["wire.test", "No copy"])
    assert serious_problems(panel) == []
    page = case_page(chromium, server, report)
    expect(page.locator(".region")).to_have_text(["1", "2"])
    expect(page.locator(".parts li")).to_contain_text(["Evidence 1", "No copy"])
