import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farshore.core.errors import FarshoreError
from farshore.mqtt.broker import broker_address
from farshore.mqtt.messages import (
    Addressed,
    Announcement,
    MalformedMessage,
    Result,
    Start,
    decode,
    encode,
)


@pytest.mark.parametrize(
    ("fields", "is_mine"),
    [
        ({"proplet_id": "me"}, True),
        ({"proplet_id": "you"}, False),
        ({"proplet_id": ""}, False),
        ({"proplet_id": None}, True),
        ({}, True),
        ({"proplet_id": "you", "broadcast": True}, True),
    ],
)
def test_whom_a_start_is_for(fields, is_mine):
    assert decode(json.dumps({"id": "x", **fields}).encode(), Addressed).is_for("me") is is_mine


def test_a_training_result_names_its_sender_inside():
    assert decode(b'{"task_id": "x", "results": {"proplet_id": "d"}}', Result).sender == "d"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=5,
)


@pytest.mark.parametrize("model", [Start, Result, Announcement])
@given(data=st.data())
def test_any_payload_is_either_junk_or_a_message_that_reads_back(model, data):
    keys = st.sampled_from(model.__struct_encode_fields__)
    ids = dict.fromkeys(["id", "task_id", "proplet_id"], "x")
    objects = st.dictionaries(keys, JSON, max_size=2).map(lambda d: json.dumps(ids | d).encode())
    with suppress(MalformedMessage):
        message = decode(data.draw(objects | st.binary()), model)
        assert json.loads(encode(message)).keys() & ids.keys()


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("tcp://broker", ("broker", 1883, False)),
        ("broker:1884", ("broker", 1884, False)),
        ("ssl://broker", ("broker", 8883, True)),
        ("mqtts://[::1]:1", ("::1", 1, True)),
    ],
)
def test_broker_addresses(url, expected):
    address = broker_address(url)
    assert (address.host, address.port, address.tls is not None) == expected


@pytest.mark.parametrize(
    "url", ["", "http://broker", "tcp://broker:port", "tcp://me:SECRET@broker"]
)
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(FarshoreError, match="must be tcp://") as raised:
        broker_address(url)
    assert "SECRET" not in str(raised.value)
