"""The guard. Other addresses than loopback are only ever judged, and never handed to a client."""

import asyncio
import gzip
import ipaddress
import random
import traceback
import tracemalloc

import brotli
import pytest
from aiohttp import web as server
from hypothesis import given
from hypothesis import strategies as st
from yarl import URL

from cutline import SourceError
from cutline.testing.web import Web
from cutline.web import Http, client, guard, rate_limit
from cutline.web.rate_limit import RateLimiter, retry_after
from web.standins import KEY, Crowd, brotli_bomb, in_turn


def port(web):
    return URL(web.url()).port


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "255.255.255.255", "192.0.0.9", "198.18.0.1", "::", "::1", "fe80::1", "fc00::1"),
        *("fec0::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1"),
        *("2002:a00:1::", "2001::1", "2001:db8::1", "nonsense"),
    ],
)
def test_an_address_that_is_or_wraps_a_private_one_is_not_public(address):
    assert not guard.is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"])
def test_a_public_address_is_public(address):
    assert guard.is_public(address)


@given(st.ip_addresses(v=4), st.sampled_from(["::ffff:0:0", "::", "64:ff9b::", "::ffff:0:0:0"]))
def test_no_wrapping_makes_a_private_address_public(address, prefix):
    wrapped = ipaddress.IPv6Address(int(ipaddress.IPv6Address(prefix)) + int(address))
    assert guard.is_public(str(address)) or not guard.is_public(str(wrapped))


@given(st.text().map("http://{}".format) | st.text(alphabet="[]:@%/.\\0x1f#").map("https://{}".format))
def test_any_text_is_either_an_address_or_refused(text):
    try:
        url = guard.parse(text)
    except guard.Refused:
        return
    assert guard.looks_public(url) in (True, False)
    assert guard.origin(url)[1]


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.0.0.1.", "127.1", "2130706433", "0x7f000001", "0x7f.0.0.1", "0177.0.0.1"),
        *("127.000.000.001", "１２７.０.０.１", "127。0。0。1", "%31%32%37.0.0.1", "localhost", "LocalHost."),
        *("a.localhost", "[::1]", "[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "news.example@127.0.0.1"),
    ],
)
async def test_no_spelling_of_a_local_address_is_fetched(http, private, host):
    with pytest.raises(guard.Refused):
        await http.get(f"http://{host}:{port(private)}/")
    assert private.requests == []


async def test_only_http_is_fetched(http, private, tmp_path):
    for url in (tmp_path.as_uri(), f"ftp://127.0.0.1:{port(private)}/", "javascript:1", "", "http://"):
        with pytest.raises(guard.Refused, match="not a web address"):
            await http.get(url)


async def test_a_name_that_resolves_to_a_private_address_is_not_fetched(http, private, names):
    names["news.example"] = ["127.0.0.1"]

    with pytest.raises(guard.Refused, match=r"news\.example is not a public address"):
        await http.get(f"http://news.example:{port(private)}/")
    assert private.requests == []


async def test_one_private_address_among_public_ones_refuses_the_name(
    http, private, names, loopback_is_public
):
    names["news.example"] = ["127.0.0.1", "127.0.0.2"]

    with pytest.raises(guard.Refused):
        await http.get(f"http://news.example:{port(private)}/")


async def test_the_connection_goes_to_the_address_that_was_judged(http, private, names, loopback_is_public):
    answers = [["127.0.0.1"], ["127.0.0.2"]]
    names["news.example"] = lambda: answers.pop(0)

    assert (await http.get(f"http://news.example:{port(private)}/")).status == 200
    assert answers == [["127.0.0.2"]]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "rebound.example"])
async def test_a_redirect_cannot_lead_to_a_private_address(http, web, private, names, host):
    names["rebound.example"] = ["127.0.0.1"]
    web.reply("/first", status=301, headers={"Location": "/second"})
    web.reply("/second", status=307, headers={"Location": f"http://{host}:{port(private)}/"})

    with pytest.raises(guard.Refused):
        await http.get(web.url("/first"))
    assert (len(web.requests), private.requests) == (2, [])


async def test_a_public_page_cannot_redirect_into_a_configured_service(
    http, web, private, loopback_is_public
):
    service = f"http://localhost:{port(private)}"
    web.reply("/away", status=302, headers={"Location": f"{service}/config"})

    with pytest.raises(guard.Refused):
        await http.for_plugin(trusted=[service]).get(f"http://news.example:{port(web)}/away")
    assert private.requests == []


async def test_one_plugins_service_is_not_open_to_another_even_through_the_cache(http, private):
    assert await http.for_plugin(trusted=[private.url("/api")]).get_json(private.url("/a")) == {
        "private": True
    }

    with pytest.raises(guard.Refused):
        await http.for_plugin().get_json(private.url("/a"))


async def test_redirects_are_followed_but_not_for_ever(http, web):
    web.reply("/old", status=302, headers={"Location": "new?a=1"})
    web.reply("/new", "here")
    web.reply("/loop", status=302, headers={"Location": "/loop"})

    assert (await http.get(web.url("/old"))).url == web.url("/new?a=1")
    with pytest.raises(SourceError, match="redirects more than"):
        await http.get(web.url("/loop"))


async def test_offline_reaches_only_configured_services_on_loopback(cache, web, private, names):
    names["lan.example"] = lambda: pytest.fail("a name was looked up")
    lan = f"http://lan.example:{port(private)}"
    http = Http(cache, offline=True, trusted=[lan])
    web.reply("/", "local")

    assert (await http.get(web.url("/"))).body == b"local"
    for url in (lan, private.url("/")):
        with pytest.raises(guard.Refused, match="offline"):
            await http.get(url)
    await http.close()


@pytest.mark.parametrize("carrier", [{"params": {"key": KEY}}, {"headers": {"X-Key": KEY}}])
async def test_a_key_never_follows_a_redirect(http, web, private, carrier):
    web.reply("/api", status=307, headers={"Location": private.url("/")})
    keyed = http.for_plugin(trusted=[private.url()], secrets=[KEY])

    with pytest.raises(SourceError, match="never follows"):
        await keyed.get_json(web.url("/api"), **carrier)
    with pytest.raises(SourceError, match="never follows"):
        await keyed.post_json(web.url("/api"), {"key": KEY})
    assert private.requests == []


async def test_an_undeclared_credential_stays_with_its_origin(http, web, private):
    web.reply("/api", status=302, headers={"Location": private.url("/")})

    await http.for_plugin(trusted=[private.url()]).get(web.url("/api"), headers={"authorization": "Bearer a"})

    assert "Authorization" in web.requests[0].headers
    assert "Authorization" not in private.requests[0].headers


async def test_no_error_holds_the_key(http, web):
    async def not_http(request):
        request.transport.write(b"nonsense\r\n\r\n")
        await asyncio.sleep(600)

    closed = Web()
    gone = closed.url("/")
    closed.close()
    web.route("/not-http", not_http)
    web.reply("/echo", json={"error": {"message": f"Bad key {KEY}"}}, status=400)
    web.reply("/slow", delay=600)
    keyed = http.for_plugin(trusted=[gone], secrets=[KEY])

    for url, wait in (
        (web.url("/echo"), 60),
        (web.url("/not-http"), 60),
        (web.url("/slow"), 0.1),
        (gone, 60),
    ):
        with pytest.raises(SourceError) as caught:
            await keyed.get_json(url, params={"key": KEY}, timeout=wait)
        assert "Stay" not in "".join(traceback.format_exception(caught.value))


async def test_brotli_is_read_though_it_was_not_asked_for(http, web):
    page = "".join(random.Random(1).choices(["<p>rain</p>" * 9, "river ", "bank "], k=200_000)).encode()
    web.reply("/page", brotli.compress(page, quality=1), headers={"Content-Encoding": "br"})

    assert (await http.get(web.url("/page"))).body == page


@pytest.mark.parametrize("encoding", ["gzip", "br"])
async def test_a_decompression_bomb_is_cut_off_under_a_cap_on_memory(http, web, encoding):
    bomb = brotli_bomb() if encoding == "br" else gzip.compress(bytes(2**24), 9) * 32
    web.reply("/bomb", bomb, headers={"Content-Encoding": encoding})
    tracemalloc.start()
    try:
        with pytest.raises(SourceError, match="more than 1 MB"):
            await http.get(web.url("/bomb"), limit=2**20)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 64 * 2**20


async def test_a_reply_that_drips_for_ever_is_cut_off(http, web):
    async def drip(request):
        response = server.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b" ")
            await asyncio.sleep(0.02)

    web.route("/drip", drip)
    with pytest.raises(SourceError, match=r"within 0\.3 seconds"):
        await http.get(web.url("/drip"), timeout=0.3)


async def test_a_passing_fault_is_tried_again_and_a_lasting_one_is_not(http, web):
    web.route("/flaky", in_turn((503, {}), (429, {"Retry-After": "0"}), (200, {})))

    assert await http.get_json(web.url("/flaky")) == {"status": 200}
    with pytest.raises(SourceError) as caught:
        await http.get_json(web.url("/missing"))
    assert (caught.value.status, len(web.requests)) == (404, 4)


async def test_each_wait_is_longer_than_the_last(http, web, monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(client, "BACKOFF", 1)
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    web.route("/down", in_turn((503, {})))

    with pytest.raises(SourceError, match="HTTP 503"):
        await http.get(web.url("/down"))
    assert [int(wait) for wait in waits] == [1, 2]


async def test_a_long_retry_after_silences_every_caller_of_that_host(http, web):
    web.reply("*", status=429, headers={"Retry-After": "120"})

    with pytest.raises(SourceError, match="HTTP 429"):
        await http.get(web.url("/a"))
    with pytest.raises(SourceError, match=r"try again in \d+ seconds"):
        await http.for_plugin().get(web.url("/b"))
    assert len(web.requests) == 1


async def test_a_hosts_published_rules_hold_for_a_caller_that_knows_none(http, web, monkeypatch):
    host, crowd = f"127.0.0.1:{port(web)}", Crowd()
    monkeypatch.setitem(rate_limit.AT_ONCE, host, 2)
    monkeypatch.setitem(rate_limit.COOL_DOWN, host, 60)

    async def picture(_):
        async with crowd.joined():
            return server.Response()

    web.route("*", picture)
    web.reply("/limited", status=429)

    await asyncio.gather(*(http.for_plugin().get(web.url(f"/{n}")) for n in range(6)))
    assert crowd.most <= 2
    for said in ("HTTP 429", "try again in [56]\\d seconds"):
        with pytest.raises(SourceError, match=said):
            await http.get(web.url("/limited"))
    assert len(web.requests) == 7


def test_retry_after_is_seconds_or_a_date():
    assert retry_after("7") == 7
    assert retry_after("Wed, 21 Oct 2015 07:28:00 GMT") == 0
    assert retry_after("Fri, 01 Jan 2100 00:00:00 GMT") > 3_600
    assert [retry_after(text) for text in ("", "soon", "-1", "²")] == [None] * 4


@given(st.integers(1, 300), st.lists(st.floats(0, 30), max_size=400))
def test_no_minute_holds_more_calls_than_the_limit(per_minute, gaps):
    pacer, now, calls = RateLimiter(), 0.0, []
    for gap in [0] * (per_minute + 5) + gaps:
        now += gap
        while delay := pacer.take("host", per_minute, now):
            now += delay
        calls.append(now)

    assert all(later - earlier > 59.99 for earlier, later in zip(calls, calls[per_minute:], strict=False))
    assert pacer.take("another host", per_minute, now) == 0


async def test_the_rate_limit_holds_back_requests(http, web):
    web.reply("*", "page")
    await http.get(web.url("/1"), per_minute=1)

    with pytest.raises(TimeoutError):
        await asyncio.wait_for(http.for_plugin().get(web.url("/2"), per_minute=1), 0.3)
    assert len(web.requests) == 1


async def test_a_page_that_several_want_at_once_is_fetched_once(http, web):
    web.reply("/page", "text", delay=0.05)

    replies = await asyncio.gather(*(http.get(web.url("/page")) for _ in range(5)))

    assert (len(set(replies)), len(web.requests)) == (1, 1)


async def test_an_address_is_requested_with_its_escapes_as_they_are(http, web):
    async def echo(request):
        return server.Response(text=request.raw_path)

    web.route("*", echo)

    reply = await http.get(web.url("/a%3Ab%2Fc/é f.jpg?crop=1%2C2&s=x%3D#top"))

    assert reply.body == b"/a%3Ab%2Fc/%C3%A9%20f.jpg?crop=1%2C2&s=x%3D"


async def test_a_configured_service_may_have_a_password_which_is_not_repeated(http, web):
    web.reply("/search", "found")

    reply = await http.get(web.url("/search").replace("//", "//me:word@"))

    assert web.requests[0].headers["Authorization"] == "Basic bWU6d29yZA=="
    assert reply.url == web.url("/search")
