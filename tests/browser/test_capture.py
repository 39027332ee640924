"""Each kind of picture reaches the server, with the right caption."""

import base64
import gzip
import hashlib
import json
from urllib.parse import quote

import pytest
from aiohttp.web import Response
from playwright.sync_api import expect

from benchmarks import captions
from browser.harness import call, count_checks, difference, figure, finished, program

SIZE = "width:480px;height:320px"
DOT = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
COVER = "position:absolute;inset:0"
DECOY = '<img src="/cat.jpg" width="150">'
DRAW = """<script>window.ready = (async () => {
    const image = new Image(); image.src = "/rocket.jpg"; await image.decode();
    const canvas = document.querySelector("canvas") ?? document.createElement("canvas");
    [canvas.width, canvas.height] = [480, 320];
    const draw = () => canvas.getContext("2d").drawImage(image, 0, 0, 480, 320);
    draw();
    if (it.localName === "video") {
        it.srcObject = canvas.captureStream();
        const timer = setInterval(draw, 100);
        await it.play();
        await new Promise((resolve) => it.requestVideoFrameCallback(resolve));
        clearInterval(timer);
    }
})()</script>"""


def layered(picture, layer=f'<div id="it" style="{COVER}"></div>'):
    return f'<div style="position:relative;{SIZE}">{picture}{layer}</div>'


def shadowed(mode):
    inside = figure("Words.", '<img src="/rocket.jpg">')
    return f'<x-photo><template shadowrootmode="{mode}">{inside}</template></x-photo>'


@pytest.fixture
def arrives(server, photos):
    """Asserts that a panel's check is of the rocket, and how that was captured."""

    def check(panel, capture):
        report = finished(panel, server)
        assert report["capture"] == capture
        assert difference(call(server, f"/checks/{report['id']}/picture"), photos["rocket"].data) < 4
        if capture == "file":
            assert report["claim"]["picture"] == hashlib.sha256(photos["rocket"].data).hexdigest()
        return report

    return check


def click_on(chromium, page, selector="#it"):
    """The page's own menu names no picture, so Cutline asks for a click."""
    box = page.locator(selector).bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def act():
        chromium.menu(page)
        chromium.point(page, *middle)
        page.mouse.click(*middle)

    return chromium.panel(page, act)


NAMED = {
    "picture": '<picture><source srcset="/rocket.jpg 1x"><img id="it" src="/cat.jpg"></picture>',
    "lazy": f'<img id="it" src="{DOT}" data-src="/rocket.jpg" style="{SIZE}">',
    "blob": """<img id="it"><script>window.ready = fetch("/rocket.jpg").then(reply => reply.blob())
        .then(blob => { it.src = URL.createObjectURL(blob); return it.decode(); })</script>""",
    "see-through picture on top": layered(
        f'<img src="/rocket.jpg" style="{SIZE}">', f'<img id="it" src="{DOT}" style="{COVER};{SIZE}">'
    ),
}


@pytest.mark.parametrize("kind", NAMED)
def test_a_picture_that_the_menu_names_arrives_as_its_own_file(chromium, arrives, kind):
    page = chromium.visit(DECOY + figure("Words.", NAMED[kind]))
    page.evaluate("window.ready")
    assert arrives(chromium.verify(page), "file")["claim"]["caption"] == "Words."


def test_a_data_address_arrives_and_is_not_sent_as_an_address(chromium, arrives, photos):
    data = base64.b64encode(photos["rocket"].data).decode()
    page = chromium.visit(f'<img id="it" src="data:image/jpeg;base64,{data}">')
    assert arrives(chromium.verify(page), "file")["claim"]["image_url"] is None


UNNAMED = {
    "background": ("file", f'<div id="it" style="{SIZE};background:url(/rocket.jpg) 0/cover"></div>'),
    "layer": ("file", layered(f'<img src="/rocket.jpg" style="{SIZE};pointer-events:none">')),
    "canvas": ("canvas", f'<canvas id="it"></canvas>{DRAW}'),
    "video frame": ("frame", f'<video id="it" muted poster="/cat.jpg" style="{SIZE}"></video>{DRAW}'),
    "video poster": ("poster", f'<video id="it" poster="/rocket.jpg" style="{SIZE}"></video>'),
    "photo in svg": ("file", f'<svg id="it" style="{SIZE}"><image href="/rocket.jpg" width="480"/></svg>'),
}


@pytest.mark.parametrize("kind", UNNAMED)
def test_a_picture_that_the_menu_does_not_name_arrives_after_a_click(chromium, arrives, kind):
    capture, markup = UNNAMED[kind]
    page = chromium.visit(DECOY + figure("Words.", markup))
    page.evaluate("window.ready")
    assert arrives(click_on(chromium, page), capture)["claim"]["caption"] == "Words."


@pytest.mark.parametrize("inline", [True, False])
def test_a_vector_picture_is_drawn_as_it_is_shown(chromium, server, inline):
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" id="it" width="300" height="200">'
        '<rect width="300" height="200" fill="navy"/><circle cx="90" cy="90" r="70" fill="red"/></svg>'
    )
    image = f'<img id="it" src="data:image/svg+xml,{quote(svg)}">'
    page = chromium.visit("<style>circle { fill: gold }</style>" + (svg if inline else image))
    shown = page.locator("#it").screenshot()
    report = finished(click_on(chromium, page), server)
    assert report["capture"] == "drawing"
    assert difference(call(server, f"/checks/{report['id']}/picture"), shown) < 3


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_a_picture_in_a_shadow_root_arrives_with_its_caption(chromium, arrives, site, mode):
    page = chromium.visit(DECOY + shadowed(mode))
    report = arrives(chromium.verify(page, None, srcUrl=site.url("/rocket.jpg")), "file")
    assert report["claim"]["caption"] == "Words."


@pytest.mark.parametrize("host", ["news.test", "127.0.0.1"])
def test_a_picture_in_a_frame_that_may_be_read_arrives_with_its_caption(chromium, arrives, site, host):
    """The extension's permission for this computer stands in for access that the user gave to a site."""
    inner = site.page(figure("Inside."), host)
    page = chromium.visit(f'{DECOY}<iframe src="{inner}" frameborder="0" width="800" height="560"></iframe>')
    picture = page.frame_locator("iframe").locator("#it")
    panel = chromium.verify(page, picture, frameUrl=inner)
    assert arrives(panel, "file")["claim"]["caption"] == "Inside."
    badge, box = chromium.badge(panel).frame_element().bounding_box(), picture.bounding_box()
    assert (badge["x"] - box["x"], badge["y"] - box["y"]) == pytest.approx((8, 8), abs=1)


def test_a_picture_in_another_sites_frame_is_taken_by_dragging(chromium, arrives, site):
    inner = site.page(figure("Inside."), "embed.test")
    page = chromium.visit(figure("Outside.", f'<iframe src="{inner}" width="800" height="560"></iframe>'))
    picture = page.frame_locator("iframe").locator("#it")
    box = picture.bounding_box()
    chromium.menu(page, picture, frameUrl=inner)
    panel = chromium.panel(page, lambda: drag(chromium, page, box))
    assert arrives(panel, "screenshot")["claim"]["caption"] == "Outside."


def drag(chromium, page, box):
    chromium.point(page, box["x"], box["y"])
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"], steps=2)
    page.mouse.up()


def test_a_picture_behind_a_login_arrives(chromium, arrives, site, photos):
    async def members_only(request):
        if request.cookies.get("member") != "yes":
            return Response(text="Please log in", content_type="text/html")
        return Response(body=photos["rocket"].data, headers={"Cache-Control": "no-store"})

    site.web.route("/private", members_only)
    page = chromium.visit('<img id="it" src="/private">', Set_Cookie="member=yes; Path=/; HttpOnly")
    arrives(chromium.verify(page), "file")


def test_a_file_that_cannot_be_read_becomes_a_labelled_screenshot_even_when_zoomed(chromium, arrives, site):
    url = site.url("/rocket.jpg", "cdn.test")
    page = chromium.visit(
        f'<p style="height:1500px"></p><img id="it" src="{url}" width="560">', host="zoom.test"
    )
    page.bring_to_front()
    chromium.worker.evaluate("chrome.tabs.setZoom(1.5)")
    page.wait_for_function("devicePixelRatio === 1.5")
    panel = chromium.verify(page, None, srcUrl=url)
    assert arrives(panel, "screenshot")["claim"]["image_url"] == url
    expect(panel.locator(".provenance")).to_contain_text("A screenshot")
    # The overlay that now lies over the picture stays out of the next screenshot.
    arrives(chromium.verify(page, None, srcUrl=url), "screenshot")


def test_a_region_can_be_picked_with_the_shortcut(chromium, arrives):
    page = chromium.visit(figure("Two in one.", f'{DECOY}<img id="it" src="/rocket.jpg" style="{SIZE}">'))
    box = page.locator("#it").bounding_box()
    chromium.send(page, "commands.onCommand", "pick-region")
    report = arrives(chromium.panel(page, lambda: drag(chromium, page, box)), "screenshot")
    assert report["claim"]["caption"] == "Two in one."


def test_the_shortcut_takes_the_picture_under_the_pointer(chromium, arrives):
    page = chromium.visit(DECOY + layered(f'<img src="/rocket.jpg" style="{SIZE}">'))
    page.hover("#it")
    arrives(chromium.panel(page, lambda: chromium.send(page, "commands.onCommand", "verify-image")), "file")


def test_a_picture_can_be_chosen_by_keyboard_and_a_page_cannot_choose_one(chromium, arrives, server):
    page = chromium.visit(DECOY + figure("Words."))
    before = count_checks(server)
    chromium.send(page, "commands.onCommand", "verify-image")
    chromium.picking(page)
    page.evaluate("['Tab', 'Enter'].forEach(key => dispatchEvent(new KeyboardEvent('keydown', {key})))")
    keys = ("Tab", "Tab", "Enter")
    arrives(chromium.panel(page, lambda: [page.keyboard.press(key) for key in keys]), "file")
    assert count_checks(server) == before + 1


def test_of_two_copies_on_the_screen_the_clicked_one_gives_the_caption(chromium, arrives):
    copy = '<img id="{}" src="/rocket.jpg" width="300">'
    page = chromium.visit(figure("First.", copy.format("one")) + figure("Second.", copy.format("it")))
    page.hover("#it")
    assert arrives(chromium.verify(page), "file")["claim"]["caption"] == "Second."


def test_a_sandboxed_page_gets_its_report_in_a_window(chromium, server):
    page = chromium.visit(figure("Words."), Content_Security_Policy="sandbox")
    chromium.menu(page, "#it")
    window = chromium.until(lambda: [p for p in chromium.context.pages if "/panel.html#" in p.url])[0]
    assert finished(window, server)["claim"]["page_url"] == page.url


def test_the_browsers_own_page_is_photographed_and_reported_in_a_window(chromium, server):
    page = chromium.open("chrome://version/")
    # A tab that has not been drawn yet cannot be photographed.
    chromium.until(lambda: page.evaluate("performance.getEntriesByName('first-contentful-paint').length"))
    chromium.menu(page, selectionText="Words.")
    window = chromium.until(lambda: [p for p in chromium.context.pages if "/panel.html#" in p.url])[0]
    report = finished(window, server)
    assert (report["capture"], report["claim"]["caption"]) == ("screenshot", "Words.")


def test_a_picture_opened_by_itself_has_no_caption(chromium, arrives, site):
    panel = chromium.verify(chromium.open(site.url("/rocket.jpg")), "img")
    assert arrives(panel, "file")["claim"]["caption"] == ""


@pytest.mark.parametrize(("host", "capture"), [("127.0.0.1", "file"), ("news.test", "screenshot")])
def test_a_file_on_another_port_of_this_computer_is_fetched_only_for_a_local_page(
    chromium, server, web, photos, host, capture
):
    web.reply("/rocket.jpg", photos["rocket"].data)
    page = chromium.visit(f'<img id="it" src="{web.url("/rocket.jpg")}" width="300" height="200">', host=host)
    assert finished(chromium.verify(page), server)["capture"] == capture


IMG = '<img id="it" src="/rocket.jpg" alt="{}" width="300">'.format


def test_the_selection_comes_first_then_the_figure_the_post_and_the_alt_text(chromium, server):
    inside = figure('In the figure. <span class="credit">Agency</span>', IMG("In the alt text."))
    page = chromium.visit(f"<h2>Selected.</h2><article><p>In the post.</p>{inside}</article>")
    page.locator("h2").select_text()
    read = []
    for used in ("h2", "figcaption", "p", "h1"):
        read.append(finished(chromium.verify(page), server)["claim"]["caption"])
        page.evaluate("used => document.querySelector(used)?.remove()", used)
    assert read == ["Selected.", "In the figure.", "In the post.", "In the alt text."]


@pytest.mark.parametrize(
    ("markup", "caption"),
    [
        (figure("A launch. (AP Photo/A. Name)"), "A launch."),
        (figure("A launch. <cite>AP Photo, File</cite>"), "A launch. AP Photo, File"),
        (f'<div class="x1"><p>{IMG("")}</p><p>A launch.</p><p>Image: Agency</p></div>', "A launch."),
    ],
)
def test_a_credit_is_left_out_unless_it_says_that_this_is_a_file_photo(chromium, server, markup, caption):
    assert finished(chromium.verify(chromium.visit(markup)), server)["claim"]["caption"] == caption


def test_without_a_caption_the_panel_shows_where_the_picture_has_been(chromium, server):
    page = chromium.visit(f"<article><h1>A story</h1><p>Not a caption.</p>{IMG('IMG_0042.jpg')}</article>")
    panel = chromium.verify(page)
    assert finished(panel, server)["verdict"] == "unverified"
    expect(panel.locator(".caption")).to_contain_text("No caption was found")
    expect(panel.locator(".timeline .earliest")).to_contain_text("11 Feb 2015")


def test_nine_in_ten_captions_on_real_pages_are_right(playwright, shared):
    program("chromium", "chromium-browser")
    with playwright.chromium.launch(**captions.launch_options()) as browser:
        figures = captions.summarise(list(captions.read_pages(browser, shared)))
    assert figures["right"] >= 0.9 * figures["captions"] > 100


def test_a_real_page_works_from_the_menu_to_the_report(chromium, arrives, shared, photos):
    row = json.loads((shared / "pages" / "expected.jsonl").read_text(encoding="utf-8").splitlines()[0])
    html = gzip.decompress((shared / "pages" / row["file"]).read_bytes())
    policy = "default-src 'none'; img-src *; connect-src *; style-src 'unsafe-inline'"

    def answer(route):
        if route.request.url == row["url"]:
            route.fulfill(body=html, headers={"Content-Type": "text/html", "Content-Security-Policy": policy})
        else:
            route.fulfill(body=photos["rocket"].data, headers={"Access-Control-Allow-Origin": "*"})

    page = chromium.context.new_page()
    page.route("https://**/*", answer)
    page.goto(row["url"])
    expected = row["images"][0]
    claim = arrives(chromium.verify(page, page.get_by_alt_text(expected["alt"]).first), "file")["claim"]
    assert (claim["caption"], claim["posted"]) == (expected["caption"], row["published"])
