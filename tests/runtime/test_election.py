import asyncio

import pytest

from farshore.kube.client import Client
from farshore.kube.config import read_kubeconfig
from farshore.runtime.election import LEASE, Election, LeaderElectionConfig, LeaseLost
from tests.support.proxy import stay_silent
from tests.support.waiting import eventually


def candidate(client, kube, name, history, terms):
    async def work():
        history.append(f"{name} leads")
        try:
            await asyncio.Event().wait()
        finally:
            history.append(f"{name} stops")

    election = Election(client, kube.key("lease"), terms)
    return election, asyncio.create_task(election.lead(work))


async def test_a_clean_stop_hands_over_without_waiting_for_expiry(kube):
    history, terms = [], LeaderElectionConfig(duration=3600, renew_deadline=60, retry_period=1)
    _, first = candidate(kube.client, kube, "a", history, terms)
    await eventually(lambda: history)
    standby, second = candidate(kube.client, kube, "b", history, terms)
    await eventually(lambda: standby.standing_by)

    first.cancel()
    await eventually(lambda: len(history) == 3)
    assert history == ["a leads", "a stops", "b leads"]
    assert (await kube.get(LEASE, "lease")).spec.lease_transitions == 1
    second.cancel()
    await asyncio.gather(first, second, return_exceptions=True)


async def test_a_leader_that_cannot_renew_stops_before_another_starts(kube, proxy):
    history, terms = [], LeaderElectionConfig(duration=3, renew_deadline=1.5, retry_period=0.3)
    async with Client(read_kubeconfig([proxy.kubeconfig])) as cut_off:
        _, first = candidate(cut_off, kube, "a", history, terms)
        await eventually(lambda: history)
        _, second = candidate(kube.client, kube, "b", history, terms)
        proxy.spoil(lambda request: True, stay_silent, times=None)

        with pytest.RaisesGroup(LeaseLost):
            await first
    await eventually(lambda: len(history) >= 3)
    assert history[:3] == ["a leads", "a stops", "b leads"]
    second.cancel()
    await asyncio.gather(second, return_exceptions=True)
