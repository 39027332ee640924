"""A claim of several pictures: each is searched for and judged, and the verdict is on all of them."""

from dataclasses import replace
from datetime import date

import pytest

from cutline import Claim, Evidence, Finding, Part, Sends
from cutline.testing import drawn_picture
from cutline.verdict import merge
from parts import plugin, statuses

CAPTION = "Floods in Valencia and in Chennai"
VALENCIA, CHENNAI = (10, 18), (26, 33)
PICTURES = [drawn_picture(seed) for seed in range(4)]


def judged(kind, *stances, **fields):
    """Merge a claim with one part for each stance. None is a part that was not found, a span a conflict."""
    seconds = [65.0 * n if kind == "frame" else None for n in range(len(stances))]
    parts = tuple(Part(kind=kind, picture=p, seconds=s) for p, s in zip(PICTURES, seconds, strict=False))
    evidence, findings = [], []
    for number, stance in enumerate(stances, 1):
        if stance is None:
            continue
        name = f"e{number}"
        evidence.append(
            Evidence(
                id=name, found_by="image", same_image=True, source="archive", caption="Water", part=number
            )
        )
        finding = Finding(stance="contradicts", text="It is elsewhere.", evidence=(name,))
        key = "stance" if isinstance(stance, str) else "caption_span"
        findings.append(replace(finding, **{key: stance}))
    return merge(Claim(picture=PICTURES[0], caption=CAPTION, parts=parts, **fields), evidence, findings)


@pytest.mark.parametrize(
    ("stances", "verdict", "said"),
    [
        (["supports", "supports"], "supported", "collage of 2 pictures"),
        (["supports", None], "unverified", "no copy of part 2 was found"),
        (["supports", "neutral"], "unverified", "as for part 2"),
        (["supports", "supports", VALENCIA, "supports"], "misleading", "as for part 3"),
        ([VALENCIA, VALENCIA], "misleading", "as for part 1"),
        # The caption may be true of each in its turn.
        ([VALENCIA, CHENNAI], "unverified", "as for part 1"),
        (["supports", VALENCIA], "unverified", "sources bear out part 1; as for part 2"),
        ([VALENCIA, None], "unverified", "no copy of part 2 was found"),
    ],
)
def test_a_collage_is_judged_part_by_part(stances, verdict, said):
    decision = judged("collage", *stances)

    assert decision.verdict == verdict
    assert said in decision.summary
    assert [part.number for part in decision.parts] == list(range(1, len(stances) + 1))


def test_no_part_bears_out_a_caption_that_is_cut_off():
    decision = judged("collage", "supports", "supports", caption_cut=True)

    assert [judged.verdict for judged in (decision, *decision.parts)] == ["unverified"] * 3
    assert all("; but the post is cut off" in judged.summary for judged in (decision, *decision.parts))


def test_a_scene_that_is_found_nowhere_counts_neither_way():
    assert judged("frame", None, "supports").verdict == "supported"
    assert judged("frame", None, VALENCIA).verdict == "misleading"
    assert "the scene at 2:10" in judged("frame", None, "supports", VALENCIA).summary


@pytest.mark.parametrize("label", ["declared-generated", "changed", "added-words"])
def test_a_finding_on_the_picture_itself_withholds_support(claim, evidence, label):
    evidence = replace(evidence, source="archive")
    agrees = Finding(stance="supports", text="It agrees.", evidence=("e1",))
    doubt = Finding(stance="neutral", text="The picture is in doubt.", label=label)

    assert merge(claim, [evidence], [agrees]).verdict == "supported"
    decision = merge(claim, [evidence], [agrees, doubt])
    assert decision.verdict == "unverified"
    assert decision.summary.lower().count("the picture is in doubt") == 1
    assert decision.summary.startswith("The picture is in doubt") == (label == "declared-generated")


async def test_each_frame_is_searched_for_and_kept(pipeline):
    frames = tuple(Part(kind="frame", picture=PICTURES[n], seconds=float(n)) for n in range(3))
    asked, sent = [], []

    async def desk(query):
        asked.append((PICTURES.index(query.claim.picture), query.text))
        if query.claim.picture != PICTURES[1]:
            yield Evidence(found_by="image", picture=query.claim.picture, published=date(2015, 1, 1))

    async def web(query):
        sent.append(query.text)
        yield Evidence(found_by="caption", picture=PICTURES[1], title="By its words")

    modules = plugin("retriever", desk, name="desk") | plugin("retriever", web, name="web", sends=Sends.TEXT)
    checker = pipeline(modules=modules)

    check = await checker.start(Claim(picture=PICTURES[0], caption=CAPTION, parts=frames))
    await check.wait()
    report = await (reopened := await checker.open(check.id)).report()

    assert sorted(asked) == [(0, CAPTION), (1, ""), (2, "")]
    assert sent == [CAPTION]
    assert statuses(report) == {"desk": "ok", "web": "ok"}
    assert sorted((item.part, item.same_image) for item in report.evidence) == [
        (1, True),
        (2, True),
        (3, True),
    ]
    assert [part.seconds for part in report.claim.parts] == [0, 1, 2]
    assert len(report.parts) == 3
    assert (await reopened.picture("p3")).image().size == (640, 480)
    assert (await reopened.as_json())["claim"]["parts"][2]["picture"] == PICTURES[2].digest
    assert len((await (await reopened.retry()).wait()).claim.parts) == 3
