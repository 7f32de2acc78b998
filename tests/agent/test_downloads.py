"""What a device asks for of a model that shares its base with earlier ones."""

from random import Random

import pytest

from farshore.agent.cache import FileCache
from farshore.agent.downloads import Downloads
from farshore.agent.exchange import Exchange
from farshore.agent.settings import AgentSettings
from farshore.core.content import digest_of
from farshore.mqtt.frames import Data, Offer, Open, Want
from farshore.mqtt.messages import Blob

BASE = Random(0).randbytes(200_000)


@pytest.mark.parametrize(
    ("fault", "expected"), [("none", 10), ("pruned", 10), ("damaged", 10 + 200_010)]
)
async def test_the_base_is_copied_from_any_file_that_holds_it(tmp_path, fault, expected):
    cache, asked, spoil = FileCache(tmp_path, "device"), [], lambda: None
    base = cache.keep(BASE)

    def answer(frame):
        about = frame.attempt, frame.digest
        if isinstance(frame, Open):
            sources = (digest_of(model[:10]), ""), (digest_of(BASE), "")
            exchange.receive(Offer(*about, sources=sources, extents=((0, 0, 10), (1, 0, 200_000))))
        elif isinstance(frame, Want):
            spoil()
            asked.append(frame.length)
            exchange.receive(Data(*about, frame.offset, model[frame.offset :][: frame.length]))

    async def download():
        asked.clear()
        path = await Downloads(cache, exchange).file("a", Blob(digest_of(model), len(model)))
        assert digest_of(path.read_bytes()) == digest_of(model)
        return sum(asked)

    login = {"tenant_id": "t", "channel_id": "c", "entity_id": "device", "api_key": "key"}
    exchange, model = Exchange(AgentSettings(**login), answer), b"1" * 10 + BASE
    assert await download() == 10

    model = b"2" * 10 + BASE
    spoil = {
        "none": spoil,
        "pruned": lambda: base.unlink(missing_ok=True),
        "damaged": lambda: base.write_bytes(bytes(len(BASE))),
    }[fault]
    assert await download() == expected
