"""The KfDef controller."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from farshore.core.errors import FarshoreError
from farshore.domains.platform.api import FINALIZER, KFDEF, KfDef
from farshore.domains.platform.controllers.inventory import TARGET, observe_target
from farshore.domains.platform.effects.builds import Builds
from farshore.domains.platform.effects.target import Target, TargetMemory
from farshore.domains.platform.plans.builds import RunBuild
from farshore.domains.platform.plans.effects import (
    ForgetAttempts,
    Install,
    PrepareNamespace,
    Release,
    Remove,
)
from farshore.domains.platform.plans.kfdef import ObservedKfDef, plan_deletion, plan_kfdef
from farshore.domains.platform.plans.removal import neighbours
from farshore.domains.platform.plans.revision import REVISION_LABEL
from farshore.domains.platform.rendering.render import render
from farshore.domains.platform.settings import PlatformSettings
from farshore.kube.kinds import SECRET
from farshore.runtime.cluster import Cluster
from farshore.runtime.controller import Controller, owning
from farshore.runtime.plan import NotReady, Outcome
from farshore.runtime.remote import RemoteCluster


def start(cluster: Cluster, settings: PlatformSettings) -> list[Controller[KfDef, ObservedKfDef]]:
    kfdefs, secrets = cluster.cache(KFDEF), cluster.cache(SECRET, {REVISION_LABEL: None})
    builds = Builds(cluster)
    kfdefs.changes.subscribe(builds.forget_deleted)
    # What was applied through a connection is forgotten with it, and so is applied again.
    targets: WeakKeyDictionary[RemoteCluster, TargetMemory] = WeakKeyDictionary()

    async def observe(kfdef: KfDef, outcomes: Sequence[Outcome]) -> ObservedKfDef | NotReady:
        seen = ObservedKfDef(outcomes=outcomes, is_gone=not kfdefs.holds(kfdef))
        if seen.is_gone or kfdef.spec.suspend:
            return seen
        if not kfdef.deleting:
            stored = secrets.owned_by(kfdef)
            revision = await builds.revision_of(kfdef, stored)
            seen = replace(seen, revision=revision, build=builds.latest(kfdef), stored=stored)
        try:
            state = await observe_target(kfdef, seen.revision, cluster, settings)
        except FarshoreError as error:
            return replace(seen, unreachable=str(error))
        if isinstance(state, NotReady) or not kfdefs.holds(kfdef):
            return state if isinstance(state, NotReady) else NotReady()
        memory = targets.get(cluster.remotes.of(kfdef)[TARGET], TargetMemory())
        if seen.revision and (unwanted := memory.attempts.keys() - state.wanted.keys()):
            return NotReady([ForgetAttempts(kfdef, frozenset(unwanted))])
        return replace(
            seen,
            live_state=replace(state, neighbours=neighbours(kfdef, kfdefs)),
            attempts=memory.current_attempts(kfdef),
            namespace_is_prepared=memory.namespace_is_prepared,
        )

    def target(kfdef: KfDef) -> Target:
        if (remote := cluster.remotes.of(kfdef).get(TARGET)) is None:
            raise FarshoreError("the KfDef has been deleted")
        return Target(kfdef, remote, targets.setdefault(remote, TargetMemory()))

    controller = Controller(
        name="kfdef",
        objects=kfdefs,
        triggers=[owning(secrets, KFDEF)],
        observe=observe,
        plan=plan_kfdef,
        cleanup=plan_deletion,
        finalizer=FINALIZER,
        handlers={
            RunBuild: lambda effect: render(effect.kfdef, cluster.client, settings),
            PrepareNamespace: lambda effect: target(effect.kfdef).prepare_namespace(effect),
            ForgetAttempts: lambda effect: target(effect.kfdef).forget(effect),
            Install: lambda effect: target(effect.kfdef).install(effect),
            Remove: lambda effect: target(effect.kfdef).remove(effect),
            Release: lambda effect: target(effect.kfdef).release(effect),
        },
    )
    return [controller]
