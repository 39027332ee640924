"""The weights that ship, through the real pipeline and the real models."""

import json
import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import Claim, Evidence, Review
from cutline.measure.accuracy.cases import read_cases
from cutline_plugins.ccn import judging
from cutline_plugins.ccn.batching import batch
from cutline_plugins.ccn.bundle import SHIPPED, Bundle
from cutline_plugins.ccn.relations import MEMORIES

CAPTION = "Flood water covers St Mark's Square in Venice in November 2019."
CLAIM = Claim(picture=None, caption=CAPTION, recorded_with="clip-vit-b-32", caption_similarity=0.33)
TITLE = "Venice floods: St Mark's Square is under water after the highest tide in 50 years"
COPY = Evidence(found_by="image", url="https://news.example/venice", title=TITLE)
STORY = replace(
    COPY, found_by="caption", text=CAPTION, image_url="https://news.example/1.jpg", image_similarity=0.99
)
DEBUNK = Evidence(
    found_by="caption",
    url="https://www.snopes.com/venice",
    title="No, this photo does not show flood water covering St Mark's Square in Venice in November 2019",
    review=Review(claim=CAPTION),
    image_similarity=0.99,
)
UNRELATED = [
    Evidence(
        found_by="image", url="https://www.snopes.com/a", title="Does this video show a dog playing chess?"
    ),
    Evidence(found_by="image", url="https://shop.example/", title="Insulated trousers, size M"),
    Evidence(
        found_by="caption", url="https://food.example/", title="Ten lentil recipes", image_similarity=0.4
    ),
    Evidence(
        found_by="caption",
        title="Quarterly tax forms explained",
        image_similarity=0.8,
        published=date(2011, 1, 1),
    ),
]


@pytest.fixture
def check(pipeline, models):
    checker = pipeline(plugins={name: {"timeout": 600} for name in ("clip", "ccn")})

    async def run(evidence, claim=CLAIM):
        report = await checker.check(claim, evidence)
        return report, next(finding for finding in report.findings if finding.plugin == "ccn")

    return run


@pytest.mark.parametrize("cosine", [0.1, 0.33, 0.45])
@pytest.mark.parametrize("evidence", [[], UNRELATED], ids=["none", "unrelated"])
async def test_without_related_evidence_the_score_stays_at_the_fits(check, cosine, evidence):
    report, finding = await check(evidence, replace(CLAIM, caption_similarity=cosine))

    fit = next(finding for finding in report.findings if finding.basis == "fit")
    assert report.score == pytest.approx(fit.score, abs=1e-5)
    assert (report.verdict, finding.stance, finding.evidence) == ("unverified", "neutral", ())


async def test_the_captions_wording_alone_changes_nothing(check):
    captions = [CAPTION, "SHOCKING: image shows what THEY hide from you!!!", "Hochwasser auf dem Markusplatz"]

    assert len({(await check([], replace(CLAIM, caption=caption)))[1].score for caption in captions}) == 1


async def test_repeats_order_domains_and_unrelated_results_change_nothing(check):
    evidence = [COPY, STORY, DEBUNK]
    sites = ("www.snopes.com", "twitter.com", "blog.example")
    variants = [
        evidence[::-1] + UNRELATED,
        [replace(item, url=f"https://{number}.example/") for number in range(60) for item in evidence],
        *([replace(item, url=f"https://{site}/{n}") for n, item in enumerate(evidence)] for site in sites),
    ]

    plain = (await check(evidence))[1].score

    assert [(await check(variant))[1].score for variant in variants] == pytest.approx([plain] * 5, abs=1e-5)


async def test_a_page_found_both_ways_with_fitting_words_comes_first_but_cannot_support_uncompared(check):
    report, finding = await check([*UNRELATED, COPY, STORY])

    assert (report.verdict, finding.stance) == ("unverified", "supports")
    assert report.evidence[0].title == TITLE
    assert "Venice floods" in finding.text


async def test_a_page_that_denies_the_caption_contradicts_it_with_a_reason(check):
    report, finding = await check([*UNRELATED, DEBUNK])

    assert (report.verdict, report.category) == ("misleading", "miscaptioned")
    assert [item.url for item in report.evidence if item.id == finding.evidence[0]] == [DEBUNK.url]
    assert "denies" in finding.text
    assert "%" not in finding.text


async def test_a_declared_file_photo_is_not_accused(check):
    report, finding = await check([DEBUNK], replace(CLAIM, caption=f"File photo: {CAPTION}"))

    assert finding.score > Bundle(SHIPPED).thresholds[1]
    assert (report.verdict, finding.stance) == ("unverified", "neutral")


async def test_a_network_folder_of_version_1_still_serves(pipeline, models):
    """It was trained on made-up cases, where a close copy of the picture meant true."""
    checker = pipeline(plugins={"ccn": {"model": str(Path(__file__).with_name("network-1"))}})

    copy, other = [await checker.check(CLAIM, [replace(STORY, image_similarity=x)]) for x in (0.99, 0.6)]

    assert copy.score < 0.4 < 0.6 < other.score


async def test_the_page_being_checked_does_not_vouch_for_itself(check):
    report, _ = await check([COPY, STORY], replace(CLAIM, page_url=COPY.url))

    assert report.score == (await check([]))[0].score


async def test_a_confirmed_copy_needs_no_picture_similarity(check):
    entry = Evidence(found_by="image", same_image=True, source="archive")
    agreeing = replace(
        entry, caption="St Mark's Square in Venice, Italy, under flood water in November 2019."
    )
    differing = replace(entry, caption="Flood water covers the main square of Passau, Germany, in June 2013.")

    assert (await check([agreeing]))[1].score < 0.3
    assert (await check([differing]))[1].score > 0.7


async def test_another_picture_on_the_captions_subject_counts_against_it(check, photos):
    claim = Claim(picture=photos["rocket"], caption="A rocket stands on its launch pad at Cape Canaveral.")
    story = Evidence(found_by="caption", title="Rocket waits on the launch pad at Cape Canaveral")

    unseen, other = [
        (await check([item], claim))[1] for item in (story, replace(story, picture=photos["cat"]))
    ]

    assert other.score > unseen.score
    assert other.evidence


async def test_other_pictures_are_embedded_only_where_they_could_change_the_finding(
    check, photos, models, monkeypatch
):
    story = Evidence(found_by="caption", title="Rocket waits on the launch pad at Cape Canaveral")
    others = [
        replace(story, url=f"https://{name}.example/", picture=photos[name]) for name in ("cat", "coffee")
    ]
    copy = Evidence(
        found_by="image", picture=photos["rocket"], caption="A rocket on its pad at Baikonur, Kazakhstan."
    )
    claim = Claim(picture=photos["rocket"], caption="A rocket stands on its launch pad at Cape Canaveral.")

    async def judged(evidence):
        models.forget()
        before = models.usage()["pictures"]["items"]
        finding = (await check(evidence, claim))[1]
        return finding, models.usage()["pictures"]["items"] - before

    (settled, few), (_, all_three) = await judged([copy, *others]), await judged(others)
    monkeypatch.setattr(judging, "_WORTH_A_LOOK", 0)
    exact, looked = await judged([copy, *others])

    assert (few, all_three, looked) == (1, 3, 3)
    assert (settled.stance, settled.text) == (exact.stance, exact.text)
    assert settled.score == pytest.approx(exact.score, abs=0.025)


@given(seed=st.integers(0, 10_000), count=st.integers(1, 8))
def test_for_any_relations_a_likeness_never_raises_the_score(seed, count):
    random = np.random.default_rng(seed)
    slots = {name: random.random((count, 1 + len(row)), np.float32) for name, row in MEMORIES.items()}
    slots["prior"] = np.array(random.normal(), np.float32)
    liker = slots["pictures"].copy()
    liker[:, 1 + MEMORIES["pictures"].index("likeness")] += random.random(count) / 2

    before, after = Bundle(SHIPPED).network(batch([slots, slots | {"pictures": liker}]))["shift"]

    assert after <= before + 1e-6


async def test_a_photo_and_its_recorded_similarity_give_much_the_same_score(check, shared):
    cases = [case for case in read_cases(shared / "verite" / "cases.jsonl") if case.image][::12]

    recorded = np.array([(await check([], case.words))[1].score for case in cases])
    live = [replace(case.claim(), caption_similarity=None, recorded_with=None) for case in cases]
    ours = np.array([(await check([], claim))[1].score for claim in live])

    assert abs(recorded.mean() - ours.mean()) < 0.05
    assert 0.7 < recorded.std() / ours.std() < 1.4
    assert np.corrcoef(recorded, ours)[0, 1] > 0.4


@given(seed=st.integers(0, 10_000), count=st.integers(0, 40))
def test_for_any_relations_repeated_and_shut_slots_add_nothing(seed, count):
    random = np.random.default_rng(seed)
    slots = {name: random.random((count, 1 + len(row)), np.float32) for name, row in MEMORIES.items()}
    padded = {
        name: np.vstack([rows[::-1], rows, rows * (np.arange(rows.shape[1]) > 0)])
        for name, rows in slots.items()
    }
    prior = {"prior": np.array(random.normal(), np.float32)}

    shifts = Bundle(SHIPPED).network(batch([slots | prior, padded | prior]))["shift"]

    assert shifts[0] == pytest.approx(shifts[1], abs=1e-5)
    assert (abs(shifts[0]) < 1e-6) == (count == 0)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("manifest.json", '{"version": 2}', "newer Cutline"),
        ("manifest.json", "{", "damaged"),
        ("network.onnx", "half a file", "damaged"),
    ],
)
async def test_a_newer_or_damaged_network_fails_by_name(pipeline, models, tmp_path, file, content, cause):
    folder = shutil.copytree(SHIPPED, tmp_path / "network")
    assert json.loads((folder / "manifest.json").read_text())["version"] == 1
    (folder / file).write_text(content)

    report = await pipeline(plugins={"ccn": {"model": str(folder)}}).check(CLAIM, [])

    assert [(run.status, cause in run.detail) for run in report.plugins] == [("failed", True)]
