"""The controller of the machine-api-controllers Deployment and the ClusterOperator."""

import asyncio
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from farshore.domains.machines.api import config
from farshore.domains.machines.api.config import CLUSTER_OPERATOR, INPUT_KINDS, ClusterOperator
from farshore.domains.machines.api.machine import MACHINE
from farshore.domains.machines.api.machine_set import MACHINE_SET
from farshore.domains.machines.plans.operand.drift import Restore
from farshore.domains.machines.plans.operand.inputs import Inputs
from farshore.domains.machines.plans.operand.objects import KINDS, PART_KEYS, TRUSTED_CA, PartKey
from farshore.domains.machines.plans.operand.sync import KEY, ObservedOperand, plan_operand
from farshore.domains.machines.settings import MachinesSettings
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.errors import Conflict, KubeError
from farshore.kube.objects import Key
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Cluster
from farshore.runtime.commit import merge_patch
from farshore.runtime.controller import Controller, Trigger
from farshore.runtime.plan import Create, Delete, Outcome, Patch
from farshore.runtime.signals import Signal

log = logging.getLogger(__name__)

_SINGLETON = Key("", "cluster")
_POLL_SECONDS = 1


def operand_controller(
    cluster: Cluster, settings: MachinesSettings, images_json: Path
) -> Controller[ClusterOperator, ObservedOperand | None]:
    namespace = settings.component_namespace
    home = Cluster(cluster.client, cluster.spawn, namespace)
    operators, images = cluster.cache(CLUSTER_OPERATOR), _ImagesFile(images_json)
    cluster.spawn(images.follow())
    cluster.spawn_service(lambda: _keep_present(cluster, operators))

    async def observe(
        operator: ClusterOperator, outcomes: Sequence[Outcome]
    ) -> ObservedOperand | None:
        if operator.key != KEY:
            return None
        bundle = home.cache(CONFIG_MAP).get(Key(namespace, TRUSTED_CA))
        inputs = Inputs(
            settings=settings,
            images=images.content,
            infrastructure=home.cache(config.INFRASTRUCTURE).get(_SINGLETON),
            feature_gate=home.cache(config.FEATURE_GATE).get(_SINGLETON),
            proxy=home.cache(config.PROXY).get(_SINGLETON),
            api_server=home.cache(config.API_SERVER).get(_SINGLETON),
            trusted_ca=bundle.data if bundle else None,
        )
        live = {
            PartKey(kind, name): part
            for kind, name in PART_KEYS
            if (part := home.cache(kind).get(Key(namespace if kind.namespaced else "", name)))
        }
        sets, machines = list(home.cache(MACHINE_SET)), list(home.cache(MACHINE))
        return ObservedOperand(inputs, live, sets, machines, outcomes)

    async def restore(effect: Restore) -> None:
        patch = {name: effect.manifest[name] for name in effect.manifest.keys() - {"spec"}}
        if "spec" in effect.manifest:
            patch["spec"] = merge_patch(effect.seen.spec, effect.manifest["spec"])
        await home.patch(Patch(effect.kind, effect.seen, patch))

    kinds: list[Any] = [*INPUT_KINDS, *KINDS, CONFIG_MAP, MACHINE_SET, MACHINE]
    # Wait only until they settle, since a kind that the cluster lacks means the defaults.
    triggers = [
        Trigger(each.changes, lambda _: [KEY], each.settled) for each in map(home.cache, kinds)
    ]
    return Controller(
        name="machine-api-operator",
        objects=operators,
        triggers=[*triggers, Trigger(images.changes, lambda _: [KEY])],
        observe=observe,
        plan=plan_operand,
        handlers={Create: home.create, Delete: home.delete, Restore: restore},
        workers=1,
    )


class _ImagesFile:
    """Polls the images file, since a mounted ConfigMap changes by swapping a parent link."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.content = self._read()
        self.changes: Signal[None] = Signal()

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            content = await asyncio.to_thread(self._read)
            if repr(content) != repr(self.content):
                self.content = content
                self.changes.emit(None)

    def _read(self) -> bytes | OSError:
        try:
            return self._path.read_bytes()
        except OSError as error:
            return error


async def _keep_present(cluster: Cluster, operators: Cache[ClusterOperator]) -> None:
    """Create the ClusterOperator whenever it is missing, as a controller needs an object."""
    await operators.filled.wait()
    while True:
        pause = _POLL_SECONDS
        if operators.get(KEY) is None:
            try:
                await cluster.create(
                    Create(CLUSTER_OPERATOR, CLUSTER_OPERATOR.manifest(KEY, spec={}))
                )
            except Conflict:
                pass
            except KubeError as error:
                log.error("cannot create the ClusterOperator", extra={"error": error})
                pause *= 10
        await asyncio.sleep(pause)
