import asyncio
import platform

import psutil
import pytest

from client import Client
from cutline.server.memory import trim_as_it_grows
from support import Server, wait_for


async def test_an_idle_server_unloads_its_models_and_the_next_check_is_the_same(tmp_path, models, photos):
    claim = "A rocket lifts off in Florida in 2015.", photos["rocket"].data
    with Server(tmp_path / "home", "--offline", "--unload-after", "1") as server:
        async with Client(server) as client:
            server.wait_until_ready()
            first = await client.check(*claim)
            async with asyncio.timeout(180):
                while (await client.call("GET", "/v1/status"))["providers"]:
                    await asyncio.sleep(0.1)  # Asking is no activity: an open page does it all day.
            wait_for(lambda: "unloaded its models" in server.output)

            assert (await client.call("GET", "/v1/health"))["ready"]
            again = await client.check(*claim)

    assert first["findings"] and (again["findings"], again["score"]) == (first["findings"], first["score"])


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators need no trimming")
async def test_gaps_in_the_heap_are_given_back():
    blocks, process = [b"x" * (60_000 + number) for number in range(4000)], psutil.Process()
    blocks = blocks[49::50]  # What stays keeps the heap from shrinking by itself.
    full, trimming = process.memory_info().rss, asyncio.create_task(trim_as_it_grows())

    async with asyncio.timeout(180):
        while process.memory_info().rss > full - 100e6:
            await asyncio.sleep(0.1)

    assert not trimming.done()
    trimming.cancel()
