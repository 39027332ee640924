from PIL import ImageOps
from playwright.sync_api import expect

from browser.harness import FALSE, serious_problems
from browser.test_pages import open_app, submit
from filming import SIZE, film, title_card


def test_a_video_shows_as_a_strip_of_scenes_with_their_times(chromium, server, photos, tmp_path):
    stills = [title_card(), *(ImageOps.fit(photos[name].image(), SIZE) for name in ("rocket", "coffee"))]
    video = film(tmp_path / "clip.mp4", [still for still in stills for _ in range(10)])
    video.write_bytes(video.read_bytes() + (65 * 2**20).to_bytes(4) + b"free" + bytes(65 * 2**20 - 8))
    page = open_app(chromium, server)
    page.locator("#upload input[type=file]").set_input_files(video)

    report = submit(page, server, FALSE)

    scenes = page.locator(".strip li")
    expect(scenes.locator("strong")).to_have_text(["0:00", "0:01", "0:02"])
    expect(scenes.locator("img:visible")).to_have_count(3)
    expect(scenes.last).to_contain_text("Weather satellite is ready for launch")
    assert len(report["parts"]) == 3 and serious_problems(page) == []

    with page.expect_download() as download:
        page.get_by_role("button", name="Export HTML").click()
    assert download.value.path().read_text("utf-8").count('alt="The scene at 0:0') == 3
