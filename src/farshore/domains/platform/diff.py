"""Finds what applying a KfDef would change, with the operator's code and without writing."""

import asyncio
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
import yaml
from msgspec.structs import replace

from farshore.domains.platform.api import KFDEF, KfDef
from farshore.domains.platform.controllers.inventory import TARGET, observe_target
from farshore.domains.platform.effects.target import explained
from farshore.domains.platform.plans.findings import Reason
from farshore.domains.platform.plans.install import is_left_alone, obstacle
from farshore.domains.platform.plans.manifests import dig, is_secret
from farshore.domains.platform.plans.objects import ClusterState, DesiredObject, Owner, Ref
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

_COPY_OF_ITSELF = "kubectl.kubernetes.io/last-applied-configuration"


@dataclass(frozen=True)
class Change:
    action: Literal["create", "change", "delete", "release", "refused"]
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
            *(_compare(kfdef, each, live_state, client) for each in live_state.wanted.values())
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
    kfdef: KfDef, wanted: DesiredObject, live_state: ClusterState, client: Client
) -> Change | None:
    ref, live, owner = wanted.ref, live_state.live.get(wanted.ref), Owner(kfdef.key)
    if found := obstacle(kfdef, wanted, live_state):
        if found.reason == Reason.UNKNOWN_KIND and _is_defined(ref, live_state):
            return Change("create", ref)
        return Change("refused", ref, found.message)
    if is_left_alone(wanted, live):
        return None

    kind, manifest = live_state.kinds[ref], owner.marked_as_ours(wanted.manifest, ref, live)
    try:
        after = await client.dry_run_apply(kind, manifest, manager=owner.manager)
        before = await client.transport.request("GET", kind.path(*ref.key)) if live else None
    except ApiError as error:
        new_namespace = Ref("", "Namespace", "", ref.namespace) in live_state.wanted
        if isinstance(error, NotFound) and (new_namespace or ref.namespace == kfdef.namespace):
            return Change("create", ref)
        return Change("refused", ref, explained(error, manifest).message)
    if before is None:
        return Change("create", ref)
    lines = _difference(msgspec.json.decode(before), after)
    return Change("change", ref, "\n".join(lines)) if lines else None


def _is_defined(ref: Ref, live_state: ClusterState) -> bool:
    crds = (each for each in live_state.wanted.values() if each.ref.is_definition and each.kind)
    specs = (each.manifest.get("spec") for each in crds)
    return any((dig(each, "group"), dig(each, "names", "kind")) == ref[:2] for each in specs)


def _difference(before: Manifest, after: Manifest) -> Sequence[str]:
    for each in (before, after):
        each.pop("status", None)
        each["metadata"] = {k: v for k, v in each["metadata"].items() if k not in ASSIGNED}
        each["metadata"].get("annotations", {}).pop(_COPY_OF_ITSELF, None)
    if is_secret(before):
        old, new = before.get("data", {}), after.get("data", {})
        before["data"] = dict.fromkeys(old, "(hidden)")
        after["data"] = {k: "(hidden)" if old.get(k) == new[k] else "(hidden, new)" for k in new}
    if before == after:
        return []
    sides = (yaml.safe_dump(each, allow_unicode=True).splitlines() for each in (before, after))
    return list(difflib.unified_diff(next(sides), next(sides), lineterm=""))[2:]
