"""Claims, evidence and findings for the tests of the merge."""

from dataclasses import replace
from datetime import date
from typing import get_args

from hypothesis import settings
from hypothesis import strategies as st

from cutline import Claim, Evidence, Finding, PluginRun
from cutline.values import Basis, Category, Source, Stance

CAPTION = "Smoke rises over the port of Beirut after an explosion in a warehouse."
OTHER_WORDS = "A blast sends a cloud over Beirut's harbour."
CLAIM = Claim(picture=None, caption=CAPTION)
EARLY, LATE = date(2015, 2, 11), date(2024, 5, 2)


def copy(id="e1", **fields):
    return Evidence(**{"id": id, "found_by": "image", "same_image": True, "caption": OTHER_WORDS, **fields})


def finding(stance, *evidence, **fields):
    return Finding(**{"stance": stance, "text": "The source says so.", "evidence": evidence, **fields})


def run(name, status):
    return PluginRun(name=name, kind="retriever", status=status)


@st.composite
def checks(draw):
    evidence = [
        copy(
            f"e{number}",
            url=draw(st.sampled_from(["", "https://a.example/1", "https://b.example/2", "http://[bad"])),
            found_by=draw(st.sampled_from(["image", "image", "caption"])),
            same_image=draw(st.sampled_from([True, True, None, False])),
            source=draw(st.sampled_from(get_args(Source))),
            caption=draw(st.sampled_from([CAPTION, OTHER_WORDS, ""])),
            published=draw(st.sampled_from([None, EARLY, LATE])),
        )
        for number in range(draw(st.integers(0, 4)))
    ]
    ids = [item.id for item in evidence] + ["missing"]
    findings = st.builds(
        Finding,
        stance=st.sampled_from(get_args(Stance)),
        text=st.sampled_from(["The source differs.", "It fits.", ""]),
        evidence=st.lists(st.sampled_from(ids), max_size=2).map(tuple),
        quote=st.sampled_from(["", "Beirut", "invented"]),
        score=st.sampled_from([None, 0.02, 0.5, 0.97, 7.0, float("nan")]),
        basis=st.sampled_from(["comparison", *get_args(Basis)]),
        category=st.sampled_from([None, *get_args(Category)]),
    )
    claim = replace(CLAIM, posted=draw(st.sampled_from([None, date(2020, 8, 5)])))
    return claim, evidence, draw(st.lists(findings, max_size=6))


many = settings(max_examples=300)


def outcome(decision):
    return decision.verdict, decision.category, decision.score
