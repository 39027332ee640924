import asyncio

from client import Client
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
