"""An outage of ours that is longer than a round's timeout, which no device is blamed for."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from farshore.domains.edge.plans.outages import Outages
from tests.support.edge import TASK
from tests.support.fleet import TRAINER, Fleet, random_model
from tests.support.mqtt import CLIENTS
from tests.support.proxy import refuse
from tests.support.waiting import eventually

TIMEOUT = 8
WAITING_TRAINER = f"""{TRAINER}
import os, time
add_one = train

def train(weights, config):
    open(config["proplet_id"] + ".began", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.02)
    return add_one(weights, config)
"""


@pytest.mark.parametrize(
    ("periods", "expected"),
    [
        ([], 160),
        ([(0, 99)], 160),
        ([(161, 900)], 160),
        ([(110, 130)], 180),
        ([(0, 130)], 190),
        ([(110, 130), (170, 200)], 215),
        ([(159, 500)], 515),
    ],
    ids=str,
)
def test_a_deadline_of_a_minute_from_second_100(periods, expected):
    def at(second):
        return datetime.fromtimestamp(second, UTC)

    outages = Outages(tuple((at(a), at(b)) for a, b in periods), timedelta(seconds=15))
    assert outages.deadline(at(100), timedelta(minutes=1)) == at(expected)


@pytest.mark.sampled
@pytest.mark.parametrize("outage", ["frozen", "down", "API server", "broker", "store"])
async def test_both_updates_count(edge, proxy, outage):
    fleet, folder = Fleet(edge), edge.supervisor.folder
    (folder / "trainer.py").write_text(WAITING_TRAINER)
    await edge.start_with_endpoint()
    await asyncio.gather(fleet.agent(), fleet.agent(name="agent-2"))
    await fleet.submit(model := random_model(w=400), timeoutSeconds=TIMEOUT)
    await eventually(lambda: len(list(folder.glob("*.began"))) == 2)

    async def wait_out():
        (folder / "go").touch()
        await asyncio.sleep(TIMEOUT + 1)

    match outage:
        case "frozen":
            edge.operator.process.suspend()
            await wait_out()
            edge.operator.process.resume()
        case "down":
            edge.operator.kill()
            await wait_out()
            await edge.start()
        case "API server":
            proxy.spoil(lambda request: True, refuse(503), times=None)
            proxy.cut_watches()
            await wait_out()
            assert not await edge.operator.is_ready()
            proxy.heal()
            await eventually(edge.operator.is_ready)
        case "broker":  # It forgets the operator's queue.
            edge.supervisor.stop("mosquitto")
            await wait_out()
            (folder / "mosquitto.db").unlink()
            await edge.broker.start(CLIENTS)
        case "store":
            mend = edge.break_store()
            await wait_out()
            mend()
    await fleet.check(1, model)
    assert (await fleet.status()).rounds[0].participants == 2
    assert {task.status.attempt for task in await edge.kube.list(TASK)} == {1}


async def test_the_store_is_named_for_a_model_that_it_has_lost_or_damaged(edge):
    fleet = Fleet(edge)
    await edge.start_with_endpoint()
    await fleet.agent()
    damaged = await edge.upload(b"a model")
    (path,) = edge.supervisor.folder.glob("payloads/v1/*/uploaded/*")
    path.write_bytes(b"damaged")
    await fleet.submit(damaged, name="damaged", minUpdates=1)
    await fleet.submit(f"farshore://uploaded/sha256:{'0' * 64}", name="lost", minUpdates=1)
    for name in ("damaged", "lost"):
        message = (await fleet.status(name)).condition("Ready").message
        assert message.startswith("Round 1: The round's model or module cannot be read")
        assert "the payload store" in message
        assert "agent-1" not in message
