import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import BadInput, limits, read_rows

PLAIN = 'image,caption\na.jpg,"Café, “Zürich”"\nb.jpg,"Two\nlines"\n'
WANTED = [{"image": "a.jpg", "caption": "Café, “Zürich”"}, {"image": "b.jpg", "caption": "Two\nlines"}]


@pytest.fixture
def rows(tmp_path):
    def read(data, name="list.csv"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return list(read_rows(tmp_path / name, ["image", "caption"], {"photo": "image"}))

    return read


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252", "mac_roman")),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "sep=;\n" + PLAIN.replace("image,", "image;").replace("jpg,", "jpg;"),
        PLAIN.replace("image,", "image\t").replace("jpg,", "jpg\t"),
        "Desk photos, March\n,\n"
        + PLAIN.replace("image,caption", " Photo , CAPTION")
        + ",\n\nimage,caption\n",
        "\n".join(map(json.dumps, WANTED)),
        json.dumps(WANTED, indent=2),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(rows, data):
    assert [row.values for row in rows(data)] == WANTED


@pytest.mark.parametrize(
    ("encoding", "caption"),
    [
        ("cp1251", "Жители города собрались на главной площади после сильного снегопада"),
        ("cp1250", "Mieszkańcy Łodzi zebrali się na głównym placu po śnieżycy"),
        ("cp932", "大雪の後、市民が中央広場に集まった。東京都内では交通が乱れた。"),
    ],
)
def test_a_regional_windows_encoding_is_recognised(rows, encoding, caption):
    assert rows(f"image,caption\na.jpg,{caption}\n".encode(encoding))[0].values["caption"] == caption


def test_a_bad_line_is_named_and_the_rest_are_read(rows):
    found = rows(
        '{"image": "a", "caption": "x"}\n{"image": \n{"image": "b"}\n7\n{"image": "c", "caption": ""}'
    )

    assert [(row.line, bool(row.error)) for row in found] == [(1, 0), (2, 1), (3, 1), (4, 1), (5, 0)]


def test_an_unquoted_comma_is_an_error_not_half_a_caption(rows):
    assert "quote" in rows("image,caption\na.jpg,Paris, France\n")[0].error


def test_a_stray_quotation_mark_does_not_swallow_later_rows(rows):
    found = rows('image,caption\na.jpg,"Stop" says a sign\nb.jpg,"Never closed\nc.jpg,Fine\n')

    assert [row.values["caption"] for row in found] == ['"Stop" says a sign', '"Never closed', "Fine"]


@pytest.mark.parametrize(
    ("data", "cause"), [("", "empty"), ("a,b\n1,2", "header"), (b"PK\x03\x04", "Save the sheet as CSV")]
)
def test_an_unusable_file_names_the_cause(rows, data, cause):
    with pytest.raises(BadInput, match=cause):
        rows(data)


@given(st.lists(st.text('ab,;"\n\t é😀', max_size=20).map(str.strip), max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_is_read_back(rows, captions, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(
        [("image", "caption"), *(("a.jpg", c) for c in captions)]
    )

    assert [row.values["caption"] for row in rows(buffer.getvalue())] == captions


@given(st.sampled_from([b"", b"image,caption\n", b'{"image"']), st.binary(max_size=60))
def test_any_bytes_give_rows_or_bad_input(rows, start, noise):
    try:
        assert all(row.error or "image" in row.values for row in rows(start + noise))
    except BadInput as error:
        assert "list.csv" in str(error)


def test_a_list_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.LIST_BYTES + 1)

    with pytest.raises(BadInput, match="512 MB"):
        list(read_rows(tmp_path / "huge.csv", ["caption"]))


@pytest.mark.parametrize(
    "header", ["Foto,Descripción,Pie de foto,Fecha", "Фото,Описание,Подпись,Дата", "Photo,Notes,Legende,Date"]
)
@pytest.mark.parametrize("as_json", [False, True])
def test_a_list_in_another_language_is_read_under_the_callers_names(tmp_path, header, as_json):
    row = dict(zip(header.split(","), ["a.jpg", "Seen from above", "A flood", "2020-01-02"], strict=True))
    (tmp_path / "list").write_bytes(
        (json.dumps(row) if as_json else f"{header}\n{','.join(row.values())}").encode()
    )

    [read] = read_rows(
        tmp_path / "list", ["image", "caption"], {"description": "caption", "date": "published"}
    )

    assert [read.values[name] for name in ("image", "caption", "published")] == [
        "a.jpg",
        "A flood",
        "2020-01-02",
    ]


@pytest.mark.parametrize("name", ["Claim", "Tweet", "Afirmación"])
def test_a_column_of_claims_is_not_taken_for_true_captions(rows, name):
    with pytest.raises(BadInput, match="needs a header row"):
        rows(f"Foto,{name}\na.jpg,A shark on the motorway")
