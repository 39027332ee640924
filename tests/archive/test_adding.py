import base64
import gzip
import io
import shutil
import zipfile
from email.message import EmailMessage

import brotli
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from cutline import BadInput
from web.standins import brotli_bomb

XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:p="http://ns.adobe.com/photoshop/1.0/"
p:DateCreated="2011-03-04T10:00"><dc:description><rdf:Alt><rdf:li xml:lang="x-default">{}</rdf:li></rdf:Alt>
</dc:description></rdf:Description></rdf:RDF></x:xmpmeta>"""


def page(source):
    return f"""<html><head><meta charset="utf-8"><title>Launch day</title>
    <link rel="canonical" href="https://news.example/story">
    <meta property="article:published_time" content="2015-02-11T09:00:00Z"></head><body>
    <article><h1>Launch day</h1><figure><img src="{source}">
    <figcaption>The rocket waits at the Cape.</figcaption>
    </figure><p>Crowds gathered along the coast to watch.</p></article></body></html>"""


def assert_story(found):
    assert [(e["url"], e["title"], e["caption"], e["published"]) for e in found] == [
        ("https://news.example/story", "Launch day", "The rocket waits at the Cape.", "2015-02-11")
    ]


def test_what_is_unchanged_is_skipped_even_after_a_move(filled):
    moved = shutil.copytree(filled.folder, filled.folder.with_name("moved"))

    assert filled.run("add", filled.list, moved, moved / "list.csv").stdout == (
        "Added 0, unchanged 6, skipped 0.\n"
    )
    assert len(filled.json("list")) == 3


def test_each_bad_row_is_reported_and_the_rest_are_added(newsroom):
    newsroom.write("broken.jpg", b"\xff\xd8\xff nonsense")
    rows = [
        "gone.jpg,a,",
        "broken.jpg,b,",
        "rocket.jpg,c,01/02/2024",
        ".\\COFFEE.JPG,d,2015",
        "rocket.jpg,e,42046",
    ]

    result = newsroom.run("add", newsroom.write("list.csv", "\n".join(["image,caption,published", *rows])))

    assert (result.exit_code, result.stdout) == (0, "Added 2, unchanged 0, skipped 3.\n")
    for words in (
        "line 2: There is no picture",
        "line 3: The JPEG",
        "line 4: The date",
        "line 5: '2015' names no",
    ):
        assert words in result.stderr
    assert [(e["caption"], e["published"]) for e in newsroom.json("list")] == [
        ("d", None),
        ("e", "2015-02-11"),
    ]


@pytest.mark.parametrize(
    ("other", "options", "day"),
    [
        ("25/12/2020", [], "2024-02-01"),
        ("12/25/2020", [], "2024-01-02"),
        ("", ["--date-order", "dmy"], "2024-02-01"),
    ],
)
def test_another_row_or_an_option_settles_the_order_of_dates(newsroom, other, options, day):
    newsroom.write("list.csv", f"image;caption;published\nrocket.jpg;a;01/02/2024\ncoffee.jpg;b;{other}")

    newsroom.run("add", newsroom.list, *options)

    assert newsroom.json("list")[0]["published"] == day


def test_a_missing_path_exits_2_with_one_line(cli, tmp_path):
    result = cli("archive", "add", tmp_path / "absent.csv")

    assert result.returncode == 2
    assert len(result.stderr.splitlines()) == 1 and "no such file" in result.stderr


def test_a_folder_gives_sidecar_captions_and_takes_in_a_changed_one(newsroom, photos):
    newsroom.list.unlink()
    newsroom.write("rocket.xmp", XMP.format("Première légende"))
    newsroom.write("._rocket.jpg", "left by a Mac")
    assert newsroom.json("add", newsroom.folder)["added"] == 3

    newsroom.write("rocket.xmp", XMP.format("Légende corrigée, plus longue"))
    newsroom.run("add", newsroom.folder)

    found = newsroom.search(photos["rocket"])
    assert [(e["caption"], e["taken"]) for e in found] == [
        ("Première légende", "2011-03-04"),
        ("Légende corrigée, plus longue", "2011-03-04"),
    ]
    assert newsroom.search(photos["coffee"])[0]["url"].endswith("/coffee.jpg")


def test_an_agency_photo_brings_its_caption_credit_and_the_day_it_was_taken(newsroom, shared):
    newsroom.run("add", shared / "formats" / "iptc-agency-pa-file-photo.jpg")

    [entry] = newsroom.json("list")
    assert entry["caption"].startswith("File photo dated")
    assert (entry["taken"], entry["credit"]) == ("2014-06-24", "Martin Rickett / PA")


@pytest.mark.parametrize("way", ["folder", "beside", "inline", "mhtml"])
def test_a_saved_page_gives_its_picture_a_caption_and_date(newsroom, photos, way):
    data = photos["rocket"].data
    if way == "mhtml":
        message = EmailMessage()
        message.set_content(page("/p.jpg"), "html", headers=["Content-Location: https://news.example/story"])
        message.add_related(data, "image", "jpeg", headers=["Content-Location: https://news.example/p.jpg"])
        newsroom.write("saved/story.mhtml", message.as_bytes())
    elif way == "inline":
        newsroom.write("saved/story.html", page("data:image/jpeg;base64," + base64.b64encode(data).decode()))
    else:
        name = "My story_files/é 1.jpg" if way == "folder" else "images/é 1.jpg"
        newsroom.write(f"saved/{name}", data)
        newsroom.write("saved/My story.html", page("./" + name.replace(" ", "%20")))

    for _ in range(2):
        newsroom.run("add", newsroom.folder / "saved")

    assert_story(newsroom.search(photos["rocket"]))


def test_a_page_saved_without_its_pictures_is_found_by_its_words(newsroom):
    newsroom.run(
        "add", newsroom.write("story.html.gz", gzip.compress(page("https://cdn.example/p.jpg").encode()))
    )

    assert_story(newsroom.json("search", "--caption", "A rocket waiting at the Cape"))


def warc(photos, compressed):
    buffer = io.BytesIO()
    writer = WARCWriter(buffer, gzip=compressed)
    for url, status, headers, body in [
        ("cdn.example/p.jpg", "200 OK", [("Content-Type", "image/jpeg")], photos["rocket"].data),
        ("news.example/story", "200 OK", [("Content-Type", "text/html")], page("/p.jpg").encode()),
        ("news.example/p.jpg", "302 Found", [("Location", "https://cdn.example/p.jpg")], b""),
        ("news.example/gone", "404 Not Found", [("Content-Type", "text/html")], b"<title>Gone</title>"),
        ("cdn.example/alone.jpg", "200 OK", [], photos["coffee"].data),
    ]:
        writer.write_record(
            writer.create_warc_record(
                f"https://{url}",
                "response",
                io.BytesIO(body),
                len(body),
                http_headers=StatusAndHeaders(status, headers, "HTTP/1.1"),
                warc_headers_dict={"WARC-Date": "2016-05-06T07:08:09Z"},
            )
        )
    return buffer.getvalue()


@pytest.mark.parametrize("compression", ["none", "records", "whole"])
def test_a_warc_joins_pages_with_their_pictures(newsroom, photos, compression):
    data = warc(photos, compression == "records")

    newsroom.run(
        "add", newsroom.write("crawl.warc.gz", gzip.compress(data) if compression == "whole" else data)
    )

    assert_story(newsroom.search(photos["rocket"]))
    assert [(e["archived"], e["url"]) for e in newsroom.json("list")] == [
        ("2016-05-06", "https://news.example/story"),
        ("2016-05-06", "https://cdn.example/alone.jpg"),
    ]


def test_a_warcs_brotli_is_read_within_the_limit_and_its_zstd_is_counted(newsroom, photos):
    buffer, story = io.BytesIO(), page("/p.jpg").encode()
    writer = WARCWriter(buffer, gzip=False)
    for path, encoding, body in [
        ("story", "br", brotli.compress(story)),
        ("p.jpg", "br", photos["rocket"].data),  # Stored decoded, under the header that it came with.
        ("bomb", "br", brotli_bomb()),
        ("newer", "zstd", b"\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00"),
    ]:
        headers = [("Content-Type", "text/html"), ("Content-Encoding", encoding)]
        http = StatusAndHeaders("200 OK", headers, "HTTP/1.1")
        url = f"https://news.example/{path}"
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=http)
        )

    outcome = newsroom.json("add", newsroom.write("crawl.warc", buffer.getvalue()))

    assert_story(newsroom.search(photos["rocket"]))
    assert "larger than 64 MB: 1; compressed with zstd: 1" in str(outcome)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_warc_cut_short_gives_what_it_holds_and_says_so(newsroom, photos, compressed):
    outcome = newsroom.json("add", newsroom.write("crawl.warc", warc(photos, compressed)[:-5000]))

    assert outcome["added"] == 1
    assert "cut short" in outcome["problems"][0]["reason"]


def wacz(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bundle:
        bundle.writestr("datapackage.json", '{"profile": "data-package", "wacz_version": "1.1.1"}')
        bundle.writestr("pages/pages.jsonl", '{"format": "json-pages-1.0", "id": "pages"}')
        for name, data in members.items():
            bundle.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize("nested", [False, True])
def test_a_wacz_joins_a_page_with_a_picture_in_another_of_its_warcs(newsroom, photos, nested):
    data = warc(photos, False)
    second = data.index(b"WARC/1", 10)
    parts = {"archive/a.warc.gz": gzip.compress(data[second:]), "archive/b.warc": data[:second]}
    newsroom.write("crawls/news.wacz", wacz(**{"inner.wacz": wacz(**parts)}) if nested else wacz(**parts))

    outcome = newsroom.json("add", newsroom.folder / "crawls")

    assert_story(newsroom.search(photos["rocket"]))
    assert (outcome["added"], outcome["skipped"]) == (2, 0)
    assert "a failed or partial response: 1" in outcome["problems"][0]["reason"]


@pytest.mark.parametrize(("data", "cause"), [(wacz(), "no WARC file"), (wacz()[:-30], "cut short")])
def test_a_useless_wacz_says_why(newsroom, data, cause):
    result = newsroom.run("add", newsroom.write("news.wacz", data))

    assert result.exit_code == 2 and cause in result.stderr


def test_entries_are_removed_by_id_address_or_file_and_can_come_back(filled, photos):
    with pytest.raises(BadInput, match="nothing was removed"):
        filled.run("remove", "1", "99")
    filled.run("remove", "1", "https://desk.example/rocket")

    assert [entry["id"] for entry in filled.json("list")] == [3]
    assert filled.search(photos["rocket"], "--caption", filled.captions["rocket"]) == []
    assert filled.json("add", filled.list)["added"] == 2
    assert filled.run("remove", filled.list).stdout == "Removed 3.\n"


def test_text_stays_text(newsroom):
    caption = "[bold]\\u001b[2J'); DROP TABLE entries; \\ud83d NEAR(\\u0000"
    newsroom.run("add", newsroom.write("list.jsonl", f'{{"image": "rocket.jpg", "caption": "{caption}"}}'))

    listed = newsroom.run("list", 'DROP "TABLE', "NEAR(").stdout

    assert "[bold] [2J'); DROP TABLE entries;" in listed
