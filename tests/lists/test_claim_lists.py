"""Someone's own spreadsheet is read as they meant it, or they are asked."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import BadInput, read_rows
from cutline.cli.batch import open_claims
from cutline.errors import TooLarge
from cutline.inputs.claim_lists import read_claim_list
from workbooks import altered, workbook

SAID = "Floods in Valencia today"
PLAIN = [["image", "caption"], ["a.jpg", SAID]]
WEB = "https://news.example/media/1?size=large"


@pytest.fixture
def claims(tmp_path):
    def read(data, *choices, sheet="", order=None):
        (tmp_path / "list").write_bytes(data.encode() if isinstance(data, str) else data)
        return open_claims(tmp_path / "list", choices, sheet).claims(order)

    return read


def asked(claims):
    return [(claim.file or claim.image_url, claim.caption) for claim in claims]


@pytest.mark.parametrize("as_workbook", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        f"Photo desk;claims for March\n\nNo.;Photo;Claim text;Claim ID;Notes\n1;a.jpg;{SAID};C-1;Ask Ana",
        f"Shared at;https://docs.example/1\nN°;Fichier image;Légende;Vérifié par\n1;a.jpg;{SAID};Le desk",
        f"PIE DE FOTO;Fotografia;Estado\n{SAID};a.jpg;Sin revisar",
        f"Фото;Подпись;Заметки\na.jpg;{SAID};нет",
        f"الصورة;التعليق\na.jpg;{SAID}",
        f"Attachment;What the post says;Photo credit\na.jpg;{SAID};A wire agency",
        f"imageFile;postText;Original caption date\na.jpg;{SAID};2024-01-02",
        f"image;caption;photo;description;claim\na.jpg;{SAID};b.jpg;Other words;More words",
        f"Photo;Post created;What the post says\na.jpg;2024-05-03 10:30:00 CEST;{SAID}",
        f"a.jpg;{SAID}",
    ],
)
def test_the_picture_and_caption_are_found_under_other_names(claims, text, as_workbook):
    data = workbook(line.split(";") for line in text.splitlines()) if as_workbook else text

    assert asked(claims(data)) == [("a.jpg", SAID)]


@pytest.mark.parametrize(
    ("header", "question", "answer"),
    [
        ("photo,Claim,Description", 'the caption could be in "Claim" or "Description"', "caption=claim"),
        ("Photo,Claim made,Description", '"Claim made" or "Description"', "caption=B"),
        ("Foto,Texto del tuit,Descripción", '"Texto del tuit" or "Descripción"', "caption=B"),
        ("Photo,What they say,Original caption", '"What they say" or "Original caption"', "caption=B"),
        ("Foto,Lo que dicen,Leyenda real", '"Lo que dicen" or "Leyenda real"', "caption=B"),
        ("Kuva,Väite,Huomiot", 'the caption could be in "Väite" or "Huomiot"', "caption=Väite"),
        ("Photo claims, June\nKuva,Väite,Huomiot", '"Väite" or "Huomiot"', "caption=B"),
        ("image,caption,Caption", "as in --column caption=B", "caption=B"),
    ],
)
def test_an_ambiguous_list_names_the_choice_and_takes_the_answer(claims, header, question, answer):
    text = f"{header}\na.jpg,{SAID},Really Chennai"

    with pytest.raises(BadInput, match=question):
        claims(text)
    assert asked(claims(text, answer)) == [("a.jpg", SAID)]


@pytest.mark.parametrize(
    ("names", "taken"),
    [
        ("When was it posted?,Link to the post", True),
        ("Fecha del post,Enlace al post", True),
        ("Date received,Link to our article", False),
    ],
)
def test_the_posts_own_date_and_page_are_taken_and_others_are_offered(claims, capsys, names, taken):
    [claim] = claims(f"Photo,Claim,{names}\na.jpg,{SAID},2024-05-03,{WEB}")

    assert (claim.posted, claim.page_url) == (("2024-05-03", WEB) if taken else ("", ""))
    assert capsys.readouterr().err.count("Left out") == (0 if taken else 2)


def test_notes_are_not_checked_as_captions_unasked(claims):
    text = "image,notes\na.jpg,Ask the desk"

    with pytest.raises(BadInput, match="--column caption=notes"):
        claims(text)
    assert asked(claims(text, "caption=")) == [("a.jpg", "")]
    with pytest.raises(BadInput, match=r'no column "story"\. The list has "image", "notes"'):
        claims(text, "caption=story")


def test_of_two_columns_of_pictures_the_user_chooses(claims):
    text = f"Shared photo,Original photo,Claim\na.jpg,b.jpg,{SAID}"

    with pytest.raises(BadInput, match="--column 'image=Shared photo'"):
        claims(text)
    assert asked(claims(text, "image=Original photo")) == [("b.jpg", SAID)]


def test_a_sheet_of_notes_is_passed_over_and_two_lists_are_a_question(claims, tmp_path):
    assert asked(claims(workbook([["How to use this file"]], others={"Claims": PLAIN}))) == [("a.jpg", SAID)]

    two = workbook(PLAIN, others={"April": [PLAIN[0], ["b.jpg", "Snow"]]})
    with pytest.raises(BadInput, match=r'"Tips" and "April"\. Choose, as in --sheet Tips'):
        claims(two)
    assert asked(claims(two, sheet="april")) == [("b.jpg", "Snow")]
    with pytest.raises(BadInput, match='"Tips" and "April"'):
        read_rows(tmp_path / "list", ["caption"])


def test_an_address_is_taken_from_text_a_hyperlink_or_a_formula(claims):
    images = [WEB, "see it", f'=HYPERLINK("{WEB}","photo")', f'=_xlfn.IMAGE("{WEB}")', "=IMAGE(C6)", "open"]
    rows = [["Picture", "Claim"], *([image, SAID] for image in images)]
    rows[5].append(WEB)

    found = claims(workbook(rows, links={"A3": WEB, "A7": "pics/a%20b.jpg"}), "image=A")

    assert [claim.image_url for claim in found] == [WEB] * 5 + [""]
    assert found[5].file == "pics/a%20b.jpg"


def test_a_workbooks_dates_links_and_merged_cells_reach_a_plugin(tmp_path):
    rows = [
        ["Archive"],
        ["image", "caption", "url", "published"],
        ["a.jpg", SAID, "source", datetime(2015, 2, 1)],
        ["b.jpg"],
    ]
    (tmp_path / "list.xlsx").write_bytes(
        workbook(rows, links={"B3": WEB, "C3": WEB}, merged=["A1:D1", "B3:B4"])
    )

    assert [(row.line, *row.values.values()) for row in read_rows(tmp_path / "list.xlsx", PLAIN[0])] == [
        (3, "a.jpg", SAID, WEB, "2015-02-01"),
        (4, "b.jpg", SAID, "", ""),
    ]


def test_one_date_settles_the_order_and_otherwise_the_user_does(claims):
    text = "image,caption,Fecha\na.jpg,x,01/02/2024\nb.jpg,x,n/a\n"

    assert [claim.posted for claim in claims(text + "c.jpg,x,25/12/2020")] == ["2024-02-01", "", "2020-12-25"]
    assert "ambiguous" in claims(text)[0].error
    assert claims(text, order="mdy")[0].posted == "2024-01-02"


def test_columns_that_only_look_like_ours_are_left_alone(claims):
    [claim] = claims("image,caption,Language,Link,Date checked\na.jpg,x,Spanish,on WhatsApp,2024-01-02")

    assert (claim.language, claim.page_url, claim.posted, claim.error) == ("", "", "", "")


def test_a_column_of_links_may_say_that_there_is_none(claims):
    found = claims(f"image,caption,Link\na.jpg,x,{WEB}\nb.jpg,x,on WhatsApp")

    assert [claim.page_url for claim in found] == [WEB, ""]


def test_json_objects_may_differ_in_their_keys(claims):
    found = claims(
        '{"Image": "a.jpg", "Caption": "One"}\n{"image": "b.jpg", "caption": "Two", "n": 2}\n{"image": "c"}'
    )

    assert asked(found[:2]) == [("a.jpg", "One"), ("b.jpg", "Two")]
    assert [bool(claim.error) for claim in found] == [False, False, True]


LAUGHS = b'<!DOCTYPE w [<!ENTITY a "ha">%s]><worksheet' % b"".join(
    b'<!ENTITY %c "%s">' % (98 + n, b"&%c;" % (97 + n) * 10) for n in range(10)
)
END = b"</sheetData>"
FAR = b'<row r="%d"><c r="XFD%d"><v>1</v></c></row>'


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        (b"<worksheet", LAUGHS, BadInput),
        (END, b" " * 20_000_000 + END, TooLarge),
        (END, END + b"".join(b"<a/>" * 150 + b"<b%d/>" % (n * n) for n in range(35_000)), TooLarge),
        (END, b"".join(FAR % (n, n) for n in range(3, 200)) + END, TooLarge),
        (b'ref="A2"', b'ref="A1:XFD1048576"', TooLarge),
        (END, END + b"<mergeCells>" + b'<mergeCell ref="A2:A1048576"/>' * 3 + b"</mergeCells>", TooLarge),
    ],
    ids=["entities", "zip", "tags", "far cells", "linked range", "merged ranges"],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(claims, old, new, error):
    with pytest.raises(error, match="workbook"):
        claims(altered(workbook(PLAIN, links={"A2": WEB}), old, new))


def test_a_sheet_that_misstates_its_size_is_read_whole(claims):
    for size in (b"A1:A1", b"A1:XFD1048576"):
        assert asked(claims(altered(workbook(PLAIN), b'ref="A1:B2"', b'ref="%s"' % size))) == [
            ("a.jpg", SAID)
        ]


@given(
    st.lists(
        st.sampled_from(["a.jpg", "photo", "caption", WEB, "x y", ",", ";", "\n", '"', "1/2/24", "{", "}"])
    )
)
def test_any_text_gives_a_claim_for_each_line_or_bad_input(pieces):
    try:
        listed = read_claim_list("list.csv", "".join(pieces).encode(), {})
    except BadInput as error:
        assert "list.csv" in str(error)
    else:
        assert len(listed.claims()) == len(listed.lines) > 0
        assert {len(line.cells) for line in listed.lines} == {len(listed.names)}
