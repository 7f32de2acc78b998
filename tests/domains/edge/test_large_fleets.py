"""In a large fleet, heartbeats and writes are spaced further apart."""

import time
from collections import Counter
from datetime import timedelta

from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.api.proplet import Proplet, Topics
from farshore.domains.edge.fleet.presence import Presence
from farshore.domains.edge.plans.proplet import DeviceLiveness, ObservedProplet, plan_proplet
from farshore.mqtt.messages import Announcement, Pace
from farshore.runtime.cache import Change
from tests.support import guests
from tests.support.edge import proplet_spec
from tests.support.mqtt import Peer, launch_agent
from tests.support.plans import NOW, build


def proplets(count, **status):
    return [
        build(Proplet, f"d{n}", spec=proplet_spec(f"d{n}"), status=status) for n in range(count)
    ]


def test_only_idle_agents_are_paced_and_their_silence_is_timed_accordingly():
    presence = Presence(timedelta(seconds=30), timedelta(seconds=5), {"d2"}.__contains__)
    for proplet in proplets(10_000):
        presence.follow(Change(None, proplet))

    def beat(device, pace):
        return presence.heartbeat(Announcement(device, pace=pace), Topics.OWN, 1)

    answers = [beat("d0", 0), beat("d1", None), beat("d2", 100), beat("d3", 100), beat("d4", 100)]
    assert answers == [Pace(100), None, Pace(0), None, None]
    beat("d2", 0)
    presence.was_given_work("d4")
    assert presence.overdue(time.monotonic() + 31) == ["d1", "d2", "d4"]
    assert len(presence.overdue(time.monotonic() + 231)) == 10_000


def test_ten_thousand_proplets_that_were_written_together_are_refreshed_evenly():
    seen = ObservedProplet(CURRENT, DeviceLiveness(True, heartbeats=(NOW,)), fleet_size=10_000)
    wakes = [plan_proplet(each, seen, NOW).wake_at for each in proplets(10_000)]
    by_minute = Counter((each - NOW) // timedelta(minutes=1) for each in wakes)
    assert max(by_minute.values()) / 60 < 12
    assert max(wakes) <= NOW + timedelta(seconds=1255)


async def test_an_agent_keeps_a_pace_until_its_next_task(edge):
    peer = await edge.connect(Peer(edge.broker, "peer", ["#"])).ready()
    launch_agent(edge.supervisor, edge.broker, "agent-1")
    await peer.until("alive", pace=0)
    await peer.publish("devices/agent-1/in/control/manager/pace", {"seconds": 1})
    await peer.until("alive", pace=1)
    await peer.publish("devices/agent-1/in/control/manager/pace", {"seconds": 600})
    earlier = len(peer.heard("alive", pace=0))
    start = {"id": "t", "name": "main", "file": guests.inline(guests.ADD), "inputs": ["1", "2"]}
    await peer.publish("control/manager/start", start)
    await peer.until("alive", earlier + 1, pace=0)
