"""The KfDef controller."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from farshore.core.errors import FarshoreError
from farshore.domains.platform.api import FINALIZER, KFDEF, KfDef
from farshore.domains.platform.effects.builds import Builder
from farshore.domains.platform.effects.target import Target, config_for
from farshore.domains.platform.plans.effects import (
    Forget,
    Install,
    PrepareNamespace,
    Release,
    Remove,
    StartBuild,
)
from farshore.domains.platform.plans.kfdef import ObservedKfDef, plan_deletion, plan_kfdef
from farshore.domains.platform.plans.removal import neighbours
from farshore.domains.platform.plans.revision import REVISION_LABEL
from farshore.domains.platform.settings import PlatformSettings
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, Trigger, owning
from farshore.runtime.plan import Outcome
from farshore.runtime.signals import Signal


def kfdef_controller(
    cluster: Cluster, settings: PlatformSettings
) -> Controller[KfDef, ObservedKfDef]:
    kfdefs, secrets = cluster.cache(KFDEF), cluster.cache(SECRET, {REVISION_LABEL: None})
    wake: Signal[Key] = Signal()
    builder = Builder(cluster, settings, wake)
    targets: dict[str, Target] = {}

    async def observe(kfdef: KfDef, outcomes: Sequence[Outcome]) -> ObservedKfDef:
        seen = ObservedKfDef(outcomes=outcomes, is_gone=not kfdefs.holds(kfdef))
        if seen.is_gone or kfdef.spec.suspend:
            return seen
        if not kfdef.deleting:
            stored = secrets.owned_by(kfdef)
            revision = await builder.revision_of(kfdef, stored)
            seen = replace(seen, revision=revision, build=builder.build_of(kfdef), stored=stored)
        try:
            target = await target_of(kfdef)
            survey = await target.survey(kfdef, seen.revision)
        except FarshoreError as error:
            return replace(seen, unreachable=str(error))
        survey = replace(survey, neighbours=neighbours(kfdef, kfdefs))
        prepared = target.namespace_is_prepared
        return replace(
            seen, survey=survey, attempts=target.attempts, namespace_is_prepared=prepared
        )

    async def target_of(kfdef: KfDef) -> Target:
        """The kubeconfig is read on every pass, so that one which is replaced takes effect."""
        access = await config_for(kfdef, cluster.client, settings)
        if kfdef.uid in targets and targets[kfdef.uid].client.access != access:
            await targets.pop(kfdef.uid).close()
        if kfdef.uid not in targets:
            targets[kfdef.uid] = Target(kfdef, access, cluster.spawn, wake)
        return targets[kfdef.uid]

    async def forget(effect: Forget) -> None:
        builder.forget(effect.kfdef)
        if target := targets.pop(effect.kfdef.uid, None):
            await target.close()

    async def close_at_the_end() -> None:
        try:
            await asyncio.Event().wait()
        finally:
            for target in list(targets.values()):
                await target.close()

    cluster.spawn(close_at_the_end())
    return Controller(
        name="kfdef",
        objects=kfdefs,
        triggers=[Trigger(wake, lambda key: [key]), owning(secrets, KFDEF)],
        observe=observe,
        plan=plan_kfdef,
        cleanup=plan_deletion,
        finalizer=FINALIZER,
        handlers={
            StartBuild: builder.start,
            PrepareNamespace: lambda effect: targets[effect.kfdef.uid].prepare_namespace(effect),
            Install: lambda effect: targets[effect.kfdef.uid].install(effect),
            Remove: lambda effect: targets[effect.kfdef.uid].remove(effect),
            Release: lambda effect: targets[effect.kfdef.uid].release(effect),
            Forget: forget,
        },
    )
