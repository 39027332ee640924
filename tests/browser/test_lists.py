"""A list, many pictures and the archive, on the server's own page."""

import base64
import csv

import pytest
from playwright.sync_api import expect

from browser.harness import call, finished, serious_problems
from browser.plugins.newsroom import MARKUP
from browser.test_pages import open_app
from support import Server
from workbooks import records, workbook

STORY = "A rocket on its pad in Florida."


@pytest.fixture(scope="module")
def server(tmp_path_factory, models, site):
    env = {"CUTLINE_PLUGINS": "archive", "CUTLINE_TRUSTED_ORIGINS": site.web.url()}
    with Server(tmp_path_factory.mktemp("server") / "home", env=env) as running:
        yield running


@pytest.fixture
def page(chromium, server):
    return open_app(chromium, server)


def press(page, name, role="button"):
    """Reach a control with Tab alone, and press it."""
    control = page.get_by_role(role, name=name).first
    expect(control).to_be_visible()
    for _ in range(80):
        if control.evaluate("element => element === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {name}")


def choose(page, name, files):
    with page.expect_file_chooser() as chooser:
        press(page, name)
    chooser.value.set_files(files)


def download(page, name):
    with page.expect_download() as saved:
        press(page, name)
    return saved.value.path()


def drop(page, files):
    page.evaluate(
        """files => {
            const data = new DataTransfer();
            for (const [name, bytes] of files) data.items.add(new File([Uint8Array.fromBase64(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: data, bubbles: true}));
        }""",
        [(name, base64.b64encode(data).decode()) for name, data in files.items()],
    )


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_archive_is_filled_searched_and_corrected_by_keyboard(page, server, photos, tmp_path):
    (folder := tmp_path / "desk" / "2015").mkdir(parents=True)
    for name, caption in {"rocket": "A rocket in Ohio.", "cat": MARKUP}.items():
        (folder / f"{name}.jpg").write_bytes(photos[name].data)
        (folder / f"{name}.txt").write_text(caption)
    (folder / "tips.csv").write_text("image,caption\ncat.jpg,A lynx")
    press(page, "Archive", "link")
    choose(page, "Choose a folder", folder.parent)
    expect(page.get_by_role("checkbox", name="tips.csv")).not_to_be_checked()

    press(page, "Add to the archive")

    expect(page.locator(".gallery img")).to_have_count(2)
    expect(page.locator(".skips")).to_contain_text("desk/2015/tips.csv")
    expect(page.locator(".gallery")).to_contain_text(MARKUP)
    assert (serious_problems(page), fits_a_phone(page)) == ([], True)
    page.get_by_label("Search the archive").fill("ohi")
    expect(page.locator(".gallery > li")).to_have_count(1)
    press(page, "Remove: A rocket")
    press(page, "Undo")
    press(page, "Correct the caption")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(STORY)
    press(page, "Save")
    expect(page.get_by_role("button", name="Correct the caption")).to_be_focused()
    assert [entry["caption"] for entry in call(server, "/archive/entries")["entries"]] == [STORY, MARKUP]


def test_a_checked_picture_is_kept_and_a_list_then_finds_its_story(page, server, site, photos, tmp_path):
    drop(page, {"coffee.jpg": photos["coffee"].data})
    press(page, "Verify")
    assert finished(page, server)["file_name"] == "coffee.jpg"
    page.locator(".keep summary").press("Enter")
    page.get_by_label("What the picture really shows").fill("An espresso in Turin.")
    press(page, "Run again")
    expect(page.locator(".checked-before")).to_be_visible()
    expect(page.get_by_label("What the picture really shows")).to_have_value("An espresso in Turin.")
    page.get_by_label("First published on").fill("2012-05-06")
    page.locator(".keep button").press("Enter")
    expect(page.locator(".keep")).to_contain_text("It is in your archive")

    (folder := tmp_path / "tips" / "pics").mkdir(parents=True)
    (folder / "Café.jpg").write_bytes(photos["coffee"].data)
    rows = [
        ["March"],
        ["No.", "Photo", "Claim", "Description"],
        [1, "pics\\café.JPG", "Coffee on Mars", "Odd"],
        [2, site.web.url("/hubble.jpg"), MARKUP, "Odder"],
        [3, "cat.jpg", "A cat", "Late"],
        [4, "http://localhost:%d/cat.jpg" % site.port, "Not a trusted origin", "Local"],  # noqa: UP031
    ]
    (folder.parent / "tips.xlsx").write_bytes(workbook(rows))
    press(page, "Check a list", "link")
    choose(page, "Choose a folder", folder.parent)
    expect(page.locator("#list")).to_contain_text("Choose the column that holds the captions.")
    page.get_by_label("Column with the caption").select_option(label="C: Claim")
    press(page, "Check 3 pictures")
    expect(page.locator("#list")).to_contain_text("Checked: 2 of 4. 2 cannot")
    expect(page.get_by_role("button", name="Check 1 picture")).to_be_visible()
    drop(page, {"cat.jpg": photos["cat"].data})
    press(page, "Check 2 pictures")
    expect(page.locator("#list")).to_contain_text("Checked: 3 of 4. 1 cannot")
    assert (serious_problems(page), fits_a_phone(page)) == ([], True)

    for label, done in (("D: Description", 0), ("C: Claim", 3)):
        page.get_by_label("Column with the caption").select_option(label=label)
        expect(page.locator("#list")).to_contain_text(f"Checked: {done} of 4.")
    page.get_by_role("link", name="Open the report on cat.jpg").click()
    expect(page.locator(".verdict h2")).to_be_in_viewport()
    page.locator(".case > summary").press("Enter")
    page.get_by_label("Your rating").fill("True")
    page.keyboard.press("Enter")
    expect(page.locator(".rating-banner h2")).to_have_text("True")
    page.go_back()
    expect(page.locator("#list .entry-rating")).to_have_text(["True"])

    found = records(download(page, "Download as XLSX").read_bytes())

    assert [list(row.values())[:4] for row in found] == rows[2:]
    assert [row["verdict"] for row in found] == ["unverified"] * 3 + [None]
    assert (found[0]["earliest_words"], found[0]["earliest_date"]) == ("An espresso in Turin.", "2012-05-06")
    assert [row["your_rating"] for row in found] == [None, None, "True", None]
    assert "localhost" in found[3]["error"]


def test_many_pictures_dropped_anywhere_become_a_list(page, photos):
    drop(page, {"a.jpg": photos["astronaut"].data, "b.jpg": b"not a picture"})
    page.get_by_label("Caption of a.jpg").fill("An astronaut")
    press(page, "Check 2 pictures")
    expect(page.locator("#list")).to_contain_text("Checked: 1 of 2. 1 cannot")

    with download(page, "Download as CSV").open(encoding="utf-8-sig") as file:
        good, bad = csv.DictReader(file)

    assert (good["image"], good["caption_checked"], good["verdict"]) == (
        "a.jpg",
        "An astronaut",
        "unverified",
    )
    assert (bad["verdict"], bool(bad["error"])) == ("", True)


def test_a_row_never_gets_a_picture_that_another_name_could_mean(page):
    found = page.evaluate(
        """async () => {
            const { filesNamed } = await import("./lib/files.js");
            const paths = ["d/2020/a.jpg", "d/2021/a.jpg", "b.jpg", "c d.jpg"];
            const files = paths.map((path) => ({ path, file: new File([], path) }));
            const names = ["2021/a.jpg", "a.jpg", "2022/a.jpg", "x/b.jpg", "y/b.jpg", "file:///C:/me/c%20d.jpg"];
            return [...filesNamed(names, { path: "d/list.csv" }, files).values()].map((f) => f?.name ?? f);
        }"""
    )

    assert found == ["d/2021/a.jpg", "ambiguous", None, "ambiguous", "ambiguous", "c d.jpg"]
