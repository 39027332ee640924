"""A caption that was cut off stays so until the user completes it."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from cutline import Claim
from cutline.errors import BadInput
from cutline.inputs.claims import read_claim
from cutline.inputs.cut_off import MORE
from screens import screenshot

CUT = "A rockt waits on its pad in Florida, and the crew"


@pytest.mark.parametrize(
    ("changes", "cut"),
    [
        ({}, True),
        ({"caption": CUT.replace("rockt", "rocket")}, True),
        ({"caption": f"{CUT} has…"}, True),
        ({"caption": f"{CUT} has gone home."}, False),
    ],
)
async def test_only_an_edit_that_completes_the_words_clears_the_cut(pipeline, claim, changes, cut):
    first = await pipeline().start(replace(claim, caption=CUT, caption_cut=True))
    await first.wait()
    again = await (await first.retry(**changes)).wait()
    assert again.claim.caption_cut is cut


def test_a_form_says_whether_its_caption_is_cut():
    assert read_claim(None, {"caption": CUT, "caption_cut": "true"}).caption_cut
    assert not read_claim(None, {"caption": CUT}).caption_cut
    with pytest.raises(BadInput, match="`caption_cut` must be true or false"):
        read_claim(None, {"caption_cut": "partly"})


@pytest.mark.parametrize(
    ("ending", "cut"),
    [
        ("… See more", True),
        ("... more", True),
        ("…See more\n", True),
        ("\nShow more", True),
        (" Show more", True),
        ("… Ver más", True),
        ("… Ещё", True),
        ("... عرض المزيد", True),
        ("…続きを読む", True),
        (" wants to see more", False),
        (" and more", False),
        (" Wants To See More", False),
        ("… more or less ready", False),
        ("…", False),
    ],
)
def test_a_post_pasted_with_its_show_more_label_is_cut(ending, cut):
    assert read_claim(None, {"caption": CUT + ending}).caption_cut is cut


def test_the_extension_knows_the_same_labels():
    source = (Path(__file__).parents[2] / "extension/content/sites.js").read_text("utf-8")
    rows = re.search(r"export const MORE = \[\n(.*?),\n\];", source, re.DOTALL)[1]

    assert tuple(json.loads(f"[{rows}]")) == MORE


async def test_a_screenshot_of_a_post_behind_show_more_is_cut(pipeline, photos):
    lines = ["A rocket waits on its pad in Florida tonight,", "and the crew has been told... See more"]

    report = await pipeline().check(Claim(picture=screenshot(photos["coffee"], lines), caption=""))

    assert (report.caption_from, report.claim.caption_cut) == ("screenshot", True)
