"""The results of a list keep its columns, and give the earliest copy whatever the verdict."""

import csv
import io
import json
from datetime import date, datetime

import pytest

from client import PICTURE
from cutline import Claim, Evidence, Picture
from cutline.inputs.claim_lists import read_claim_list
from cutline.reports.results import results_file, spreadsheet
from cutline.reports.rows import COLUMNS, Result, result_object, result_row
from parts import install_desk
from workbooks import altered, records, sheet_of, workbook

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@NOW()", '=HYPERLINK("https://news.example")&"x"']


def listed(data):
    return read_claim_list("list", data.encode() if isinstance(data, str) else data, {})


def unchecked(claims, kind):
    return spreadsheet(claims, [result_row(Result(line, error="=gone")) for line in claims.lines], kind)


def test_a_workbook_comes_back_with_its_own_columns_and_ours(cli, models, web, tmp_path):
    (tmp_path / "a b.jpg").write_bytes(PICTURE)
    web.reply("/picture", PICTURE)
    own = ["Nº", "Foto", "Texto del post", "Fecha", "Verdict"]
    rows = [
        ["Revisión de marzo"],
        own,
        [7, "abrir", "Valencia hoy", datetime(2024, 10, 30), "FALSO"],
        [8, "ver", "Valencia ayer"],
        [9, web.url("/picture").replace("127.0.0.1", "localhost"), "Not a trusted origin"],
    ]
    (tmp_path / "tips.xlsx").write_bytes(workbook(rows, links={"B3": "a%20b.jpg", "B4": web.url("/picture")}))
    env = install_desk(tmp_path / "home") | {"CUTLINE_TRUSTED_ORIGINS": web.url()}

    result = cli("verify", "--batch", "tips.xlsx", "-o", "out.xlsx", env=env, cwd=tmp_path)

    assert result.returncode == 0, result.stderr
    assert 'caption from "Texto del post"' in result.stderr
    data = (tmp_path / "out.xlsx").read_bytes()
    file, address, private = records(data)
    assert list(file) == [*own, "cutline_verdict", *COLUMNS[1:]]
    assert list(file.values())[:6] == [*rows[2], "misleading"]
    assert (address["caption_checked"], address["earliest_words"]) == ("Valencia ayer", "Floods in Chennai.")
    assert [cell.hyperlink.target for cell in sheet_of(data)["B"][1:3]] == ["a%20b.jpg", web.url("/picture")]
    assert (private["cutline_verdict"], private["line"], "localhost" in private["error"]) == (None, 5, True)
    assert len(web.requests) == 1
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out.xlsx"]


async def test_an_unverified_row_gives_the_earliest_compared_copy(pipeline, photos):
    def copy(name, picture=Picture(PICTURE), **more):  # noqa: B008
        return Evidence(
            found_by="image", picture=picture, url=f"https://{name}.example/", caption=name, **more
        )

    evidence = [
        copy("undated"),
        copy("later", published=date(2019, 1, 1)),
        copy("earliest", published=date(2016, 1, 1), archived=date(2015, 2, 1)),
        copy("another", photos["cat"], published=date(2001, 1, 1)),
        copy("own", source="metadata", taken=date(2002, 1, 1)),
    ]
    check = await pipeline().start(Claim(picture=Picture(PICTURE), caption="Look"), evidence, keep=False)
    await check.wait()
    claims = listed("id,image,caption,note\n7,a.jpg,Look,Mine")
    result = Result(claims.lines[0], await check.as_json())

    row = dict(zip(COLUMNS, result_row(result)[4:], strict=True))
    assert [row[name] for name in COLUMNS if name.startswith(("verdict", "earliest"))] == [
        *("unverified", "https://earliest.example/", "2015-02-01", "archived", "earliest")
    ]
    whole = result_object(claims, result)
    assert whole.items() >= result.report.items()
    assert (whole["list_id"], whole["list_note"], whole["caption"]) == ("7", "Mine", "Look")
    assert whole["earliest"]["date"] == "2015-02-01"


def test_no_text_becomes_a_formula():
    claims = listed("\n".join(json.dumps({"image": "a.jpg", "caption": f, "=A1": "-5"}) for f in FORMULAS))

    cells = [cell for row in sheet_of(unchecked(claims, "xlsx")) for cell in row]
    assert [cell.value for cell in cells if cell.column == 2][1:] == FORMULAS
    assert not [cell for cell in cells if cell.data_type == "f"]
    rows = list(csv.DictReader(io.StringIO(unchecked(claims, "csv").decode("utf-8-sig"))))
    assert [(row["caption"], row["'=A1"], row["error"]) for row in rows] == [
        (f"'{formula}", "-5", "'=gone") for formula in FORMULAS
    ]


def test_a_formulas_saved_value_is_kept_and_a_link_to_a_program_is_not():
    data = workbook([["image", "caption", "n"], ["a.jpg", "x", "=1+1"]], links={"B2": "file://host/run.exe"})

    sheet = sheet_of(unchecked(listed(altered(data, b"<v></v>", b"<v>2</v>")), "xlsx"))

    assert (sheet["C2"].value, sheet["B2"].value, sheet["B2"].hyperlink) == (2, "x", None)


def test_unnamed_repeated_and_odd_cells_are_all_kept():
    claims = listed("image,caption,,tag,tag,error,cutline_error\na.jpg,x\x0by,007,one,two,mine,also")

    header, row = sheet_of(unchecked(claims, "xlsx")).values

    assert row[:7] == ("a.jpg", "x y", "007", "one", "two", "mine", "also")
    assert (header[3:5], header[-1], row[-1]) == (("tag", "tag"), "cutline_error_2", "=gone")
    assert records(unchecked(listed('{"image": "a", "caption": "x\\u0007y"}'), "xlsx"))[0]["caption"] == "x y"
    assert {"007", "one", "two", "mine"} < set(result_object(claims, Result(claims.lines[0])).values())


@pytest.mark.xfail(reason="chardet takes a tiny file with a bell character for a binary one.", strict=True)
def test_a_control_character_in_a_small_csv_becomes_a_space():
    assert records(unchecked(listed("image,caption\na.jpg,x\x07y"), "xlsx"))[0]["caption"] == "x y"


@pytest.mark.parametrize(("suffix", "own"), [("xlsx", True), ("xlsx", False), ("csv", True)])
async def test_a_whole_run_replaces_only_results(pipeline, tmp_path, suffix, own):
    check = await pipeline().start(Claim(picture=Picture(PICTURE), caption="Look"), [], keep=False)
    await check.wait()
    claims, path = listed("id,image,caption\n7,a.jpg,Look"), tmp_path / f"out.{suffix}"
    path.write_bytes(unchecked(claims, suffix) if own else workbook([["My own work"]]))

    with results_file(path, claims, []) as write:
        write(Result(claims.lines[0], await check.as_json()))

    assert [file.name for file in tmp_path.glob("out.*.*")] == ([] if own else ["out.earlier.xlsx"])
