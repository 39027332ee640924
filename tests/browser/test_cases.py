"""The exported case."""

import base64
import hashlib
import json
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import Case, Evidence, export_case
from cutline.values.encoding import to_json
from cutline.values.validation import build
from cutline_plugins.exports.page import case_html

FIXTURE = Path(__file__).with_name("fixtures") / "case-v1.json"


def stored_report():
    return json.loads(FIXTURE.read_bytes())["report"]


def render(report):
    case = json.loads(FIXTURE.read_bytes()) | {"report": report}
    return lxml.html.fromstring(case_html(build(Case, case)))


def words(element):
    return " ".join(element.text_content().split())


async def test_a_case_is_written_as_it_was_at_version_1(pipeline, claim):
    stored = json.loads(FIXTURE.read_bytes())
    check = await pipeline().start(claim, [])
    await check.wait()

    written = json.loads(await export_case(check))

    added = {"organisation": "", "language": "en"}
    assert to_json(build(Case, stored)) | {"report": stored["report"]} == stored | added
    assert (list(written), written["version"]) == ([*stored, *added], 1)
    jpeg = base64.b64decode(written["picture"]["base64"])
    assert written["picture"]["sha256"] == hashlib.sha256(jpeg).hexdigest()


@pytest.mark.parametrize("format", ["json", "html"])
@pytest.mark.parametrize(
    "signed",
    [
        "https://cdn.example.com/a.jpg?Expires=99&Signature=s3cr3t",
        "https://cdn.example.com/s3cr3t9f8e7d/a.jpg",
    ],
)
async def test_a_case_keeps_its_links_and_no_credential(pipeline, claim, format, signed):
    page = "https://me:s3cr3t@social.example/photo?token=s3cr3t&fbid=1015912345678901&x=s3cr3tAbCdEfGh#s3cr3t"
    found = [
        Evidence(found_by="image", url=page, image_url=signed),
        Evidence(found_by="image", url=signed),
        Evidence(found_by="caption", url="https://video.example/watch?v=dQw4w9WgXcQ"),
    ]
    check = await pipeline().start(replace(claim, page_url=page, image_url=signed), found)
    await check.wait()

    text = await export_case(check, format)

    assert "s3cr3t" not in text
    for link in ("social.example/photo?fbid=1015912345678901", "video.example/watch?v=dQw4w9WgXcQ"):
        assert f'"https://{link}"' in text
    assert (await check.report()).claim.image_url == signed


async def test_a_recorded_case_without_its_picture_is_exported(pipeline, claim):
    check = await pipeline().start(replace(claim, picture=None), [])
    await check.wait()

    assert json.loads(await export_case(check))["picture"] is None
    assert claim.caption in await export_case(check, "html")


def test_the_page_holds_what_an_editor_needs_to_follow_the_verdict():
    report = stored_report()
    page, source = render(report), report["evidence"][0]
    text = words(page.find(".//main"))
    assert words(page.find(".//h1")) == "Misleading: miscaptioned"
    assert [mark.text for mark in page.iter("mark")] == ["Texas"]
    for needed in (
        report["summary"],
        report["claim"]["picture"],
        source["caption"],
        "CreditSpaceX",
        f"Retrieved{source['retrieved'][:19].replace('T', ' ')} UTC",
        "11 February 2015 Published · Evidence 1. Earliest copy found.",
        "(editable metadata)",
        "Opinion, without evidence",
        "wire Failed wire.test answered with status 503.",
    ):
        assert needed in text
    assert source["url"] in page.xpath("//a/@href")


def test_rejected_evidence_is_marked_and_leaves_the_timeline():
    report = stored_report()
    report["evidence"][0]["rejected"] = True
    text = words(render(report))
    assert "Rejected by the checker" in text
    assert "Earliest copy found" not in text


@pytest.mark.parametrize(
    ("state", "heading"),
    [("running", "Misleading (provisional)"), ("failed", "Failed"), ("cancelled", "Cancelled")],
)
def test_an_unfinished_check_is_not_exported_as_a_verdict(state, heading):
    page = render(stored_report() | {"state": state, "evidence": []})
    assert words(page.find(".//h1")) == heading
    assert "Nothing was found" not in words(page)


PIECES = [
    "<script>",
    "</title>",
    '"',
    "'",
    "<img src=//x ",
    " onload=",
    "javascript:",
    "https://a/",
    "{{7*7}}",
    "é",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_no_words_in_a_report_become_markup(text):
    report = stored_report()
    report |= dict.fromkeys(
        ("summary", "advice", "note", "rating", "file_name", "capture", "caption_from"), text
    )
    report["claim"] |= dict.fromkeys(("caption", "page_url", "image_url"), text)
    report["evidence"][0] |= dict.fromkeys(("url", "title", "caption", "text", "credit", "plugin"), text)
    report["findings"][0] |= dict.fromkeys(("text", "quote", "found", "plugin"), text)
    report["steps"][0] |= dict.fromkeys(("title", "text"), text)
    report["plugins"][0] |= dict.fromkeys(("name", "detail"), text)

    page = render(report)

    assert page.find(".//figcaption").text_content() == text
    assert not page.xpath("//script | //@*[starts-with(name(), 'on')]")
    assert [source[:11] for source in page.xpath("//@src")] == ["data:image/"] * 2
    assert all(link.startswith(("https://", "#evidence-")) for link in page.xpath("//@href"))
