"""A caption that was cut off stays so until the user completes it."""

from dataclasses import replace

import pytest

from cutline.errors import BadInput
from cutline.inputs.claims import read_claim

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
