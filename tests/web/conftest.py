import ipaddress
import os
import socket
from urllib.parse import urlsplit

import pytest

from cutline.language.searching import Searches
from cutline.testing.web import Web
from cutline.web import Cache, Http, client, guard
from web import standins


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """A stubbed resolver: name -> addresses. Even with the guard broken, no test can leave loopback."""
    known = {"localhost": ["127.0.0.1"], "127.0.0.1": ["127.0.0.1"]}
    connect = socket.socket.connect

    def getaddrinfo(host, port, *_, **__):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "not known")
        addresses = known[host]() if callable(known[host]) else known[host]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in addresses]

    def loopback_only(self, address):
        if (
            self.family in (socket.AF_INET, socket.AF_INET6)
            and not ipaddress.ip_address(address[0]).is_loopback
        ):
            pytest.fail(f"tried to connect to {address[0]}")
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(socket.socket, "connect", loopback_only)
    monkeypatch.setattr(client, "BACKOFF", 0.01)
    return known


@pytest.fixture(autouse=True)
def direct(monkeypatch):
    """No test goes through a proxy of the developer's, in the environment or in the system's settings."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def loopback_is_public(monkeypatch, names):
    """Lets `news.example` stand for a public site, by calling 127.0.0.1 public and 127.0.0.2 not."""
    names["news.example"] = ["127.0.0.1"]
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")


@pytest.fixture
def private():
    """A server on this machine that nobody configured."""
    server = Web()
    server.reply("*", json={"private": True})
    yield server
    server.close()


@pytest.fixture
def cache(tmp_path):
    cache = Cache(tmp_path / "cache")
    yield cache
    cache.close()


@pytest.fixture
async def http(cache, web):
    client = Http(cache)
    yield client
    await client.close()


@pytest.fixture
def duckduckgo(web, claim, monkeypatch):
    """The real library, with every request that it makes sent to the stand-in instead."""
    from ddgs.http_client import HttpClient

    request = HttpClient.request

    def to_stand_in(self, method, url, **options):
        parts = urlsplit(url)
        prefix = "ddg" if parts.hostname.endswith("duckduckgo.com") else parts.hostname
        return request(self, method, web.url(f"/{prefix}{parts.path or '/'}"), **options)

    monkeypatch.setattr(HttpClient, "request", to_stand_in)
    monkeypatch.setattr("cutline_plugins.ddgs.PER_MINUTE", 60_000)
    return standins.DuckDuckGo(web, claim.picture)


@pytest.fixture
def caption_only(monkeypatch):
    """Search in the caption's own words alone, so that a test of a service's protocol waits for no model."""
    wordings = Searches._wordings
    monkeypatch.setattr(Searches, "_wordings", lambda *asked: dict([*wordings(*asked).items()][:1]))


@pytest.fixture
def check(pipeline, claim):
    async def run(*services, claim=claim, **settings):
        plugins = {service.name: {"timeout": 120} | service.settings | settings for service in services}
        return await pipeline(plugins).check(claim)

    return run
