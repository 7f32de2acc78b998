"""The receiving end of a transfer, against a sender that loses, repeats and reorders chunks."""

import asyncio
from random import Random

import pytest

from farshore.core.content import digest_of
from farshore.mqtt.frames import LARGEST_CHUNK, Data, Refusal, Want, pack, unpack
from farshore.mqtt.messages import MalformedMessage
from farshore.mqtt.receiver import Receiver, TransferRefused

CONTENT = Random(0).randbytes(3_000_000)
DIGEST = digest_of(CONTENT)


def answer(want):
    return Data("a", DIGEST, want.offset, CONTENT[want.offset : want.offset + want.length])


@pytest.mark.parametrize("seed", range(5))
async def test_each_wanted_byte_comes_once_and_in_order(seed, monkeypatch):
    for name in ("FIRST_PATIENCE", "LONGEST_PATIENCE"):
        monkeypatch.setattr(f"farshore.mqtt.receiver.{name}", 0.005)
    random, loop = Random(seed), asyncio.get_running_loop()

    def send(want):
        for _ in range(random.choice([0, *[1] * 10, 2])):
            loop.call_later(random.choice([0] * 9 + [0.002]), receiver.receive, answer(want))

    receiver, ranges = Receiver("a", DIGEST, send), [(5, 9), (9, 700_001), (2_000_000, 3_000_000)]
    chunks = [each async for each in receiver.pull(ranges)]
    assert all(CONTENT[offset : offset + len(data)] == data for offset, data in chunks)
    is_same = b"".join(data for _, data in chunks) == CONTENT[5:700_001] + CONTENT[2_000_000:]
    assert is_same


async def test_the_window_bounds_what_the_broker_holds():
    def send(want):
        asked.append(want.offset + want.length)
        receiver.receive(answer(want))

    asked, receiver = [], Receiver("a", DIGEST, send)
    ahead = [asked[-1] - offset async for offset, _ in receiver.pull([(0, len(CONTENT))])]
    assert 2**19 < max(ahead) <= 2**20


async def test_a_refusal_ends_the_transfer():
    receiver = Receiver("a", DIGEST, lambda want: receiver.receive(Refusal("a", DIGEST, "gone")))
    with pytest.raises(TransferRefused, match="gone"):
        await anext(receiver.pull([(0, 1)]))


def test_the_bytes_of_a_frame_are_those_that_the_protocol_describes():
    expected = b"\x01\x95\x03\xa1a\xd9\x47" + DIGEST.encode() + b"\xcd\x01\x00\x10"
    assert pack(Want("a", DIGEST, 256, 16)) == expected
    assert unpack(expected.replace(b"\x95", b"\x96", 1) + b"\xc3") == Want("a", DIGEST, 256, 16)
    with pytest.raises(MalformedMessage, match="version 1"):
        unpack(b"\x02" + expected[1:])


def test_the_largest_frame_leaves_room_for_a_topic_under_128_kib():
    assert len(pack(Data("a" * 256, DIGEST, 2**32, bytes(LARGEST_CHUNK)))) < 2**17 - 4096
