"""Stores a private job's population, and draws each round's secret sample from it."""

import hmac

import msgspec

from farshore.artifacts.refs import Ref
from farshore.artifacts.store import Store
from farshore.domains.edge.learning.api import FederatedJob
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
    key = await store.signing_key()
    draw = f"sample/{job.uid}/{charges}/{job.status.round_retries}"

    def is_sampled(name: str) -> bool:
        number = int.from_bytes(hmac.digest(key, f"{draw}/{name}".encode(), "sha256")[:8], "big")
        return number < dp.sampling_rate * 2**64

    return {name: is_sampled(name) for name in msgspec.json.decode(content, type=_Population).names}
