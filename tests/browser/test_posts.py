"""Reading posts and their time stamps, on imitations of each site's markup."""

import pytest

from benchmarks import feeds
from benchmarks.captions import launch_options
from browser.harness import program


@pytest.fixture(scope="module")
def context(playwright):
    program("chromium", "chromium-browser")
    with playwright.chromium.launch(**launch_options()) as browser:
        yield feeds.open_context(browser)


def test_every_site_gives_its_posts_own_words_day_and_address(context):
    readings = list(feeds.read_pages(context, "sites", rules=True))
    assert len(readings) > 40
    for reading in readings:
        assert (reading.outcome, reading.faults) == ("asked" if reading.mark == "ask" else "right", {}), (
            reading
        )


def test_without_any_rule_it_reads_most_posts_and_takes_no_wrong_words(context):
    readings = [it for folder in ("sites", "others") for it in feeds.read_pages(context, folder, rules=False)]
    figures = feeds.summarise(readings)
    assert figures["right"] >= 0.75 * figures["pictures"]
    assert not {"wrong", "day_wrong", "cut_wrong"} & set(figures)


# What each picture of a page gives, in the page's order.
LAYOUTS = {
    "board": "right asked right asked",
    "boosts": "right right asked asked right",
    "bubbles": "right asked right",
    "guild": "right right right missed",
    "leftward": "right right right right",
    "pins": "asked right right right right right right",
    "replies": "right asked asked asked",
    "slides": "right right right right asked",
    "widgets": "right right right",
}


def test_in_forums_chats_and_grids_a_picture_never_gets_a_neighbours_words_day_or_address(context):
    readings = list(feeds.read_pages(context, "layouts", rules=False))
    outcomes = {page: " ".join(it.outcome for it in readings if it.page == page) for page in LAYOUTS}
    assert outcomes == LAYOUTS
    assert [it for it in readings if "wrong" in it.faults.values()] == []
    assert {it.page for it in readings if it.faults} == {"guild", "pins", "slides"}


# It is noon on Thursday, 10 July 2025.
STAMPS = {
    "2025-07-10": {
        "en": [
            "3h",
            "3m",
            "Just now",
            "3 hrs",
            "about 3 hours ago",
            "an hour ago",
            "Ann · 3h",
            "Today at 9:14",
        ],
        "de": ["3 Std.", "vor einer Stunde"],
        "fr": ["3 h", "il y a 3 heures"],
        "tr": ["3s", "3 sa", "3d"],
        "ru": ["3 ч", "3 часа назад"],
        "ja": ["3時間", "3時間前"],
        "ar": ["٣ س", "منذ ساعتين"],
        "hi": ["3 घंटे", "३ घंटे पहले"],
        "id": ["3j"],
        "nl": ["3 u"],
        "ko": ["3시간"],
        "no such tag": ["3h"],
    },
    "2025-07-09": {
        "en": [
            "13h",
            "1d",
            "Yesterday at 9:14",
            "Yesterday at 9:14 PM",
            "Jul 9",
            "July 9th",
            "Wednesday at 21:00",
        ],
        "de": ["Gestern um 09:14", "09.07.2025", "9. Juli um 09:14 Uhr"],
        "fr": ["Hier à 09:14", "Hier, à 9h14", "09/07/2025"],
        "es": ["Ayer a las 9:14", "9 de julio a las 9:14 p. m.", "hace 1 día (editado)"],
        "pt-BR": ["Ontem às 09:14", "9 de jul. de 2025"],
        "tr": ["Dün 09:14"],
        "ru": ["Вчера в 09:14", "9 июля 2025 г. в 09:14"],
        "ar": ["أمس الساعة ٩:١٤ ص", "٩ يوليو"],
        "id": ["Kemarin pukul 09.14"],
        "ja": ["昨日 9:14", "7月9日", "午後9:14 · 2025年7月9日"],
        "ko": ["어제 오전 9:14", "2025. 7. 9."],
        "zh-CN": ["昨天上午9:14"],
        "vi": ["9 tháng 7 lúc 09:14"],
        "th": ["9 ก.ค. 2568"],
    },
    "2025-07-08": {"en": ["2d"], "de": ["2 Tage", "2d"], "fr": ["2 j"], "id": ["2h"], "ar": ["منذ يومين"]},
    "2024-12-24": {
        "en": ["Dec 24", "4:15 PM · Dec 24, 2024 · 1.2M Views", "12/24/24"],
        "pl": ["24 gru"],
        "ru": ["24 дек 2024"],
    },
    "vague": {"en": ["2w", "3 months ago", "1y", "many days ago", "05/06/2024"], "es": ["hace 2 años"]},
    "no stamp": {
        "en": [
            *("3M", "12 likes", "0:45", "1/2", "May", "Sunday", "3 min read", "in 3 days", "Only 3 days"),
            *(
                "Feb 30",
                "March 2020",
                "Yesterday at 9:14 the dam broke",
                "June 18 | Floods kill dozens in Valencia",
            ),
        ]
    },
}


def test_a_stamp_gives_its_day_in_the_pages_language_and_nothing_else_does(context):
    cases = [
        (text, tag, day) for day, tags in STAMPS.items() for tag, texts in tags.items() for text in texts
    ]
    with context.new_page() as page:
        page.goto(f"{feeds.ORIGIN}/feed/sites/x.html")
        read = page.evaluate(
            """async (cases) => {
                const {readStamp} = await import("/extension/content/stamps.js");
                return cases.map(([text, tag]) => readStamp(text, tag))
                    .map((stamp) => stamp ? stamp.day ?? "vague" : "no stamp");
            }""",
            cases,
        )
    assert [(*case, day) for case, day in zip(cases, read, strict=True) if day != case[2]] == []
