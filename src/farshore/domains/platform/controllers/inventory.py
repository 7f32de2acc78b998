"""Finding out what a cluster has of one KfDef's objects, and hearing when that changes.

Each kind is watched in each namespace that it is needed in, with the rights that it is applied
with. So a tenant needs no cluster-wide right, and status tells it nothing that it couldn't read.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import msgspec

from farshore.domains.platform.api import Entry, KfDef
from farshore.domains.platform.plans.objects import (
    ClusterState,
    LiveObject,
    Owner,
    Ref,
    kinds_in,
    wanted_by,
)
from farshore.domains.platform.plans.revision import Revision
from farshore.kube.client import Client
from farshore.kube.errors import ApiError, KubeError, NotFound
from farshore.kube.objects import Kind
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Spawn
from farshore.runtime.remote import RemoteCache, settled

Scope = tuple[Kind[LiveObject], str]

_MOST_RESTARTS = 3


class InventoryWatcher:
    def __init__(
        self, client: Client, owner: Owner, spawn: Spawn, wake: Callable[[], None]
    ) -> None:
        self.wake = wake
        self._client = client
        self._owner = owner
        self._spawn = spawn
        self._kinds: dict[tuple[str, str], Kind[LiveObject]] = {}
        self._mirrors: dict[Scope, RemoteCache[LiveObject]] = {}
        self._tasks: dict[Scope, asyncio.Task[None]] = {}

    def cache(self, kind: Kind[LiveObject], ref: Ref) -> Cache[LiveObject]:
        return self._mirrors[kind, ref.namespace]

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def survey(self, kfdef: KfDef, revision: Revision | None) -> ClusterState:
        """Raises if the cluster can't be asked at all."""
        self._forget_absent_kinds()
        survey = await self._prepare(kfdef, revision)
        # A CRD may have gone while we waited.
        for _ in range(_MOST_RESTARTS):
            if not self._forget_absent_kinds():
                break
            survey = await self._prepare(kfdef, revision)
        hidden = dict(survey.hidden)
        return replace(survey, live=await self._read(survey.kinds, hidden), hidden=hidden)

    async def _prepare(self, kfdef: KfDef, revision: Revision | None) -> ClusterState:
        """Find the objects' kinds, and have a mirror for each."""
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

        await self._mirror({(kind, ref.namespace) for ref, kind in kinds.items()})
        return ClusterState(wanted, kinds, hidden=hidden)

    def _forget_absent_kinds(self) -> bool:
        absent = [s for s, mirror in self._mirrors.items() if isinstance(mirror.error, NotFound)]
        for kind, namespace in absent:
            self._drop((kind, namespace))
            self._kinds.pop((kind.api_version, kind.name), None)
        return bool(absent)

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
        """An object outlives the version it was applied in, if its kind is served in another."""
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

    async def _mirror(self, scopes: set[Scope]) -> None:
        for scope in self._mirrors.keys() - scopes:
            self._drop(scope)
        for kind, namespace in scopes - self._mirrors.keys():
            mirror = RemoteCache(self._client, kind, {self._owner.label: None}, self.wake)
            mirror.changes.subscribe(lambda change: self.wake())
            self._mirrors[kind, namespace] = mirror
            self._tasks[kind, namespace] = self._spawn(mirror.follow(namespace))
        await settled(self._mirrors.values(), patience=None)

    def _drop(self, scope: Scope) -> None:
        del self._mirrors[scope]
        self._tasks.pop(scope).cancel()

    async def _read(
        self, kinds: Mapping[Ref, Kind[LiveObject]], hidden: dict[Ref, str]
    ) -> dict[Ref, LiveObject]:
        live, unlabelled = {}, []
        for ref, kind in kinds.items():
            mirror = self.cache(kind, ref)
            if mirror.error:
                hidden[ref] = _refusal(mirror.error)
            elif found := mirror.get(ref.key):
                live[ref] = found
            else:
                unlabelled.append(ref)
        # What lacks our label may exist all the same, and be somebody else's.
        reads = (self._client.get(kinds[ref], ref.key) for ref in unlabelled)
        answers = await asyncio.gather(*reads, return_exceptions=True)
        for ref, answer in zip(unlabelled, answers, strict=True):
            if isinstance(answer, BaseException):
                hidden[ref] = _refusal(answer)
            elif answer:
                live[ref] = answer
        return live


def _refusal(error: BaseException) -> str:
    """An answer about one kind concerns only its objects. Anything else ends the survey."""
    if isinstance(error, ApiError) and error.code != 401:
        return str(error)
    if isinstance(error, msgspec.DecodeError):
        raise KubeError("the server does not answer as a Kubernetes API server does")
    raise error
