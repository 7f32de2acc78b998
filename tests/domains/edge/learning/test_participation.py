"""Each device's sums over a job's rounds."""

import msgspec

from farshore.domains.edge.learning.participation import Participation, decode
from tests.domains.edge.learning.test_round_plans import a_round


def add(sums, seconds):
    participants = [
        {"propletId": "a", "updateReceived": True, "timing": {"totalSeconds": seconds}},
        {"propletId": "b", "status": "Stopped"},
        {"propletId": "c", "status": "Failed"},
    ]
    round = msgspec.to_builtins(a_round()) | {"status": {"participants": participants}}
    sums.add(msgspec.convert(round, type(a_round())), ["d"])
    return {row["device"]: row for row in decode(msgspec.json.encode(sums)).rows()}


def test_a_mean_leaves_out_the_first_time_unless_it_is_the_only_one():
    sums = Participation()
    assert [add(sums, seconds)["a"]["totalSeconds"] for seconds in (14, 1, 2)] == [14, 1, 1.5]


def test_a_record_that_lacks_its_first_time_gives_the_mean_of_all():
    sums = decode(b'{"rounds": 2, "devices": {"a": {"seconds": {"total": [5, 2]}}}}')
    assert add(sums, 1)["a"]["totalSeconds"] == 2


def test_a_device_is_late_only_if_a_round_closed_on_it():
    rows = add(Participation(), 1)
    assert [(rows[name]["missed"], rows[name]["late"]) for name in "abcd"] == [
        (0, 0),
        (1, 1),
        (1, 0),
        (1, 0),
    ]
