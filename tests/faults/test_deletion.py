"""A user deletes everything while the operator is in the middle of a write, or dies at it."""

import asyncio
import itertools
import random
from contextlib import suppress

import pytest
from aiohttp import web

from farshore.kube.errors import NotFound
from tests.faults.trial import launch, until_quiet
from tests.support.lifecycles import LIFECYCLES
from tests.support.waiting import eventually
from tests.support.world import Worlds

# The other training kinds make only what a PyTorchJob does.
NAMES = [name for name, each in LIFECYCLES.items() if each.domain != "training"]
NAMES += ["PyTorchJob", "MPIJob"]
# Kubernetes' own, the user's, and the volume that holds the model.
KEPT = {"ConfigMap kube-root-ca.crt", "MachineHealthCheck check", "PersistentVolumeClaim models"}


@pytest.fixture
def domain(name):
    return LIFECYCLES[name].domain


@pytest.mark.parametrize("name", NAMES)
async def test_nothing_is_left_behind(name, local, supervisor, domain, policy_rules, request):
    worlds, seed = Worlds(local, supervisor, domain), request.config.getoption("--sample")
    for write in [random.Random(f"{seed} {name}").randint(2, 3)] if seed else itertools.count(1):
        print(f"--- deleted at write {write}")
        async with worlds.new(policy_rules) as world:
            if not await delete_at(write, world, LIFECYCLES[name]):
                assert write > 2
                break
            await eventually(lambda: remains(world, LIFECYCLES[name]), lambda left: not left)
            await until_quiet(world)
            assert not await remains(world, LIFECYCLES[name])


async def delete_at(write, world, lifecycle):
    """Returns whether the lifecycle got that far."""
    deleted = asyncio.Event()

    async def delete():
        living.cancel()
        await asyncio.wait([living])
        for kind in lifecycle.kinds[: lifecycle.roots]:
            with suppress(NotFound):
                await world.kube.client.transport.request("DELETE", kind.path(world.kube.namespace))
        deleted.set()

    async def hold(forward, http):
        # The operator gives up a background task's write when the task's owner is deleted.
        await asyncio.shield(delete())
        reply = await forward()
        if write % 2:
            return reply
        world.operator.kill()
        world.operator.launch()
        return web.Response(status=503)

    world.proxy.spoil(lambda each: each.is_write and len(world.proxy.writes()) == write, hold)
    launch(world, lifecycle)
    await asyncio.wait([living := asyncio.create_task(lifecycle.live(world))])
    if not living.cancelled():
        world.proxy.heal()
        living.result()
        return False
    await deleted.wait()
    return True


async def remains(world, lifecycle):
    objects = [(kind, obj) for kind in lifecycle.kinds for obj in await world.kube.list(kind)]
    names = {f"{kind.name} {obj.name}" for kind, obj in objects}
    names |= {f"instance {path.name}" for path in world.folder.glob("instances/*")}
    return names - KEPT
