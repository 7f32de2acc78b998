"""Finds what applying a KfDef would change, with the operator's code and without writing."""

import asyncio
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import yaml
from msgspec.structs import replace

from farshore.domains.platform.api import KFDEF, KfDef
from farshore.domains.platform.controllers.inventory import TARGET, observe_target
from farshore.domains.platform.effects.applier import Immutable
from farshore.domains.platform.effects.target import applier_for, explained
from farshore.domains.platform.plans.findings import Reason
from farshore.domains.platform.plans.immutability import why_not_recreate
from farshore.domains.platform.plans.install import install_of, is_left_alone, obstacle
from farshore.domains.platform.plans.manifests import dig, is_secret
from farshore.domains.platform.plans.objects import ClusterState, DesiredObject, Ref
from farshore.domains.platform.plans.ownership import LAST_APPLIED
from farshore.domains.platform.plans.removal import leftovers, plan_removal
from farshore.domains.platform.plans.spec import cloud_plugins
from farshore.domains.platform.rendering.render import render
from farshore.domains.platform.settings import PlatformSettings
from farshore.kube.client import Client
from farshore.kube.errors import ApiError, NotFound
from farshore.kube.objects import ASSIGNED, Manifest
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.plan import NotReady
from farshore.runtime.remote import Connect


@dataclass(frozen=True)
class Change:
    action: Literal["create", "change", "recreate", "delete", "release", "refused"]
    ref: Ref
    detail: str = ""
    """A unified diff, or why the object is refused."""


async def changes_for(
    kfdef: KfDef, home: Client, settings: PlatformSettings
) -> tuple[list[Change], list[str]]:
    """Return the changes, and any warnings."""
    if existing := await home.get(KFDEF, kfdef.key):
        kfdef = replace(kfdef, status=existing.status)
    revision, _ = await render(kfdef, home, settings)
    warnings = [f"{each.name}: {text}" for each in revision.applications for text in each.warnings]
    warnings += [f"the plugin {kind} is not supported" for kind in cloud_plugins(kfdef)]

    async with spawning() as spawn:
        cluster = Cluster(home, spawn)
        while isinstance(
            live_state := await observe_target(kfdef, revision, cluster, settings), NotReady
        ):
            for effect in live_state.effects:
                assert isinstance(effect, Connect)
                cluster.remotes.connect(effect)
            await asyncio.sleep(0.02)
        client = cluster.remotes.of(kfdef)[TARGET].client
        compared = await asyncio.gather(
            *(
                _compare(kfdef, each, live_state, client, warnings)
                for each in live_state.wanted.values()
            )
        )
    entries = leftovers(kfdef.status.inventory, live_state)
    removal = plan_removal(kfdef, entries, live_state)
    unseen = [ref for ref in map(Ref.of, entries) if ref in live_state.hidden]
    return [
        *filter(None, compared),
        *(Change("delete", ref) for ref in removal.doomed),
        *(Change("release", ref) for ref in removal.kept),
        *(Change("refused", ref, live_state.hidden[ref]) for ref in unseen),
    ], warnings


async def _compare(
    kfdef: KfDef,
    wanted: DesiredObject,
    live_state: ClusterState,
    client: Client,
    warnings: list[str],
) -> Change | None:
    """Rehearse one object's apply, and add to `warnings` what it would warn of."""
    ref, live = wanted.ref, live_state.live.get(wanted.ref)
    if found := obstacle(kfdef, wanted, live_state):
        if found.reason == Reason.UNKNOWN_KIND and _is_defined(ref, live_state):
            return Change("create", ref)
        return Change("refused", ref, found.message)
    if is_left_alone(wanted, live):
        return None

    effect = install_of(kfdef, wanted, live_state)
    applier = applier_for(effect, client, dry_run=True)
    try:
        after = await applier.apply()
    except Immutable as error:
        if why_not_recreate(kfdef, ref, effect.manifest, error.live):
            return Change("refused", ref, explained(error, effect).message)
        return Change("recreate", ref, str(error))
    except ApiError as error:
        new_namespace = Ref("", "Namespace", "", ref.namespace) in live_state.wanted
        if isinstance(error, NotFound) and (new_namespace or ref.namespace == kfdef.namespace):
            return Change("create", ref)
        return Change("refused", ref, explained(error, effect).message)
    finally:
        warnings += [f"{wanted.applications[0]}: {ref}: {each}" for each in applier.warnings]
    if applier.before is None:
        return Change("create", ref)
    lines = difference(applier.before, after)
    return Change("change", ref, "\n".join(lines)) if lines else None


def _is_defined(ref: Ref, live_state: ClusterState) -> bool:
    crds = (each for each in live_state.wanted.values() if each.ref.is_definition and each.kind)
    specs = (each.manifest.get("spec") for each in crds)
    return any((dig(each, "group"), dig(each, "names", "kind")) == ref[:2] for each in specs)


def difference(before: Manifest, after: Manifest) -> Sequence[str]:
    for each in (before, after):
        each.pop("status", None)
        each["metadata"] = {k: v for k, v in each["metadata"].items() if k not in ASSIGNED}
        each["metadata"].get("annotations", {}).pop(LAST_APPLIED, None)  # It may hold secrets.
    if is_secret(before):
        old, new = before.get("data", {}), after.get("data", {})
        before["data"] = dict.fromkeys(old, "(hidden)")
        after["data"] = {k: "(hidden)" if old.get(k) == new[k] else "(hidden, new)" for k in new}
    if before == after:
        return []
    sides = (yaml.safe_dump(each, allow_unicode=True).splitlines() for each in (before, after))
    return list(difflib.unified_diff(next(sides), next(sides), lineterm=""))[2:]
