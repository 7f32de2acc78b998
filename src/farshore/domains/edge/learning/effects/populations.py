"""Stores a private job's population, and draws each round's secret sample from it."""

import msgspec

from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.plans.privacy import StorePopulation


class _Population(msgspec.Struct):
    version: int
    names: list[str]


async def store_population(store: Store, effect: StorePopulation) -> Ref:
    content = msgspec.json.encode(_Population(1, list(effect.names)))
    return await store.put(effect.job.namespace, effect.job.uid, content)


async def draw_sample(store: Store, job: FederatedJob) -> dict[str, bool]:
    """Say for each device of the population whether the next round samples it, independently.

    The draw is new after each charge, and for each retry of a round.
    """
    account, dp = job.status.privacy, job.spec.differential
    assert account and dp
    content = await store.get(job.namespace, Ref.require(account.population_ref))
    charges = sum(each.rounds for each in account.charges)
    draw = f"{job.uid}/{charges}/{job.status.round_retries}"

    async def is_sampled(name: str) -> bool:
        signature = await store.sign(f"{draw}/{name}", purpose="samples")
        return int(signature[:16], 16) < dp.sampling_rate * 2**64

    names = msgspec.json.decode(content, type=_Population).names
    return {name: await is_sampled(name) for name in names}
