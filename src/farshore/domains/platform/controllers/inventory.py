"""Watches one KfDef's objects in the cluster that it installs on.

Each kind is watched in each namespace that it is needed in, with the rights that it is applied
with. So a tenant needs no cluster-wide right, and status tells it nothing that it couldn't read.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import msgspec
from msgspec import structs

from farshore.domains.platform.api import Entry, KfDef
from farshore.domains.platform.controllers.lookups import with_lookups
from farshore.domains.platform.plans.objects import (
    ClusterState,
    LiveObject,
    Owner,
    Ref,
    kinds_in,
    wanted_by,
)
from farshore.domains.platform.plans.revision import Revision
from farshore.domains.platform.settings import PlatformSettings
from farshore.kube.client import Client
from farshore.kube.config import RestConfig
from farshore.kube.errors import ApiError, KubeError, NotFound
from farshore.kube.objects import Key, Kind
from farshore.kube.secrets import config_from_secret
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import NotReady
from farshore.runtime.remote import Connect, RemoteCluster, all_settled

TARGET = "target"
"""The name of a KfDef's connection to the cluster that it installs on."""
_LIST_SECONDS = 30


async def config_for(kfdef: KfDef, home: Client, settings: PlatformSettings) -> RestConfig:
    rest_config, account = home.rest_config, kfdef.spec.service_account_name
    if remote := kfdef.spec.kube_config:
        secret = Key(kfdef.namespace, remote.secret_ref.name)
        rest_config = await config_from_secret(home, secret, remote.secret_ref.key)
    else:  # A kubeconfig has the tenant's own permissions, so the default account is not needed.
        account = account or settings.default_service_account
    if not account:
        return rest_config
    name = f"system:serviceaccount:{kfdef.namespace}:{account}"
    return replace(rest_config, user=structs.replace(rest_config.user, act_as=name, as_groups=()))


async def observe_target(
    kfdef: KfDef, revision: Revision | None, cluster: Cluster, settings: PlatformSettings
) -> ClusterState | NotReady:
    """Observe the target cluster, or raise if it cannot be reached.

    The kubeconfig is read on every pass, so that a new one takes effect.
    """
    config = await config_for(kfdef, cluster.client, settings)
    selector = {Owner(kfdef.key).label: None}
    connect = partial(Connect, kfdef, TARGET, config, selector, patience=_LIST_SECONDS)
    remote = cluster.remotes.of(kfdef).get(TARGET)
    if remote is None or remote.client.rest_config != config:
        return NotReady([connect(frozenset())])
    watcher = InventoryWatcher(remote)
    state = await watcher.find_kinds(kfdef, revision)
    scopes = frozenset((kind, ref.namespace) for ref, kind in state.kinds.items())
    if scopes != remote.caches.keys():
        return NotReady([connect(scopes)])
    if not all_settled(remote.caches.values()):
        return NotReady()
    return await with_lookups(await watcher.read(state), kfdef, remote.client, cluster.client)


class InventoryWatcher:
    """Reads one KfDef's objects from the caches of its connection."""

    def __init__(self, remote: RemoteCluster) -> None:
        self._client = remote.client
        self._caches = remote.caches
        # A kind that is being watched needs no discovery, unless its CRD has gone.
        gone = {
            kind for (kind, _), each in remote.caches.items() if isinstance(each.error, NotFound)
        }
        self._kinds = {(k.api_version, k.name): k for k, _ in remote.caches if k not in gone}

    async def find_kinds(self, kfdef: KfDef, revision: Revision | None) -> ClusterState:
        inventory = kfdef.status.inventory
        named = {(each.api_version, each.kind) for each in inventory}
        unclear = await self._discover(named | (kinds_in(revision) if revision else set()))
        wanted = wanted_by(kfdef, revision, self._kinds) if revision else {}

        versions = {Ref.of(each): each.api_version for each in inventory}
        versions |= {ref: each.manifest["apiVersion"] for ref, each in wanted.items()}
        hidden = {ref: unclear[version] for ref, version in versions.items() if version in unclear}
        kinds = {ref: each.kind for ref, each in wanted.items() if each.kind}
        placed = wanted.keys() | hidden.keys()
        kinds |= await self._kinds_of([each for each in inventory if Ref.of(each) not in placed])
        return ClusterState(wanted, kinds, hidden=hidden)

    async def _discover(self, named: Iterable[tuple[str, str]]) -> dict[str, str]:
        """Look up the kinds that aren't known yet. Returns why an API version gave no answer."""
        versions = list({version for version, name in named if (version, name) not in self._kinds})
        answers = await asyncio.gather(*map(self._client.served, versions), return_exceptions=True)
        unclear = {}
        for version, answer in zip(versions, answers, strict=True):
            if isinstance(answer, BaseException):
                unclear[version] = _refusal(answer)
                continue
            for name, kind in answer.items():
                self._kinds[version, name] = kind.read_as(LiveObject)
        return unclear

    async def _kinds_of(self, entries: Sequence[Entry]) -> dict[Ref, Kind[LiveObject]]:
        """Return each entry's kind, in another version if its own is no longer served."""
        found: dict[tuple[str, str], Kind[LiveObject] | None] = {}
        for version, name in {(each.api_version, each.kind) for each in entries}:
            versions = [version]
            if (version, name) not in self._kinds and (group := version.rpartition("/")[0]):
                versions = await self._client.versions(group)
                for cause in (await self._discover((each, name) for each in versions)).values():
                    raise KubeError(cause)
            served = (self._kinds.get((each, name)) for each in versions)
            found[version, name] = next(filter(None, served), None)
        return {Ref.of(e): kind for e in entries if (kind := found[e.api_version, e.kind])}

    async def read(self, state: ClusterState) -> ClusterState:
        live, unlabelled, kinds, hidden = {}, [], state.kinds, dict(state.hidden)
        for ref, kind in kinds.items():
            cache = self._caches[kind, ref.namespace]
            if cache.error:
                hidden[ref] = _refusal(cache.error)
            elif found := cache.get(ref.key):
                live[ref] = found
            else:
                unlabelled.append(ref)
        # An object without our label may still exist, and belong to somebody else.
        reads = (self._client.get(kinds[ref], ref.key) for ref in unlabelled)
        answers = await asyncio.gather(*reads, return_exceptions=True)
        for ref, answer in zip(unlabelled, answers, strict=True):
            if isinstance(answer, BaseException):
                hidden[ref] = _refusal(answer)
            elif answer:
                live[ref] = answer
        return replace(state, live=live, hidden=hidden)


def _refusal(error: BaseException) -> str:
    """Turn an error about one kind into a reason for its objects. Raise any other error."""
    if isinstance(error, ApiError) and error.code != 401:
        return str(error)
    if isinstance(error, msgspec.DecodeError):
        raise KubeError("the server does not answer as a Kubernetes API server does")
    raise error
