"""The connections to direct sites. Each watches one resource's objects, in one namespace."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from farshore.domains.federation.api.learning import FederatedLearning
from farshore.domains.federation.plans.children import OWNER_UID, SITE_KINDS, Children
from farshore.domains.federation.plans.sites.direct import (
    SITE_LABEL,
    DirectSites,
    SiteState,
    matching,
    without_twins,
)
from farshore.kube.client import Client
from farshore.kube.errors import ConfigError
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Kind, Object
from farshore.kube.pods import POD
from farshore.kube.secrets import config_from_secret
from farshore.runtime.cluster import Cluster, Spawn
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.remote import RemoteCache, settled
from farshore.runtime.signals import Signal


class SiteConnection:
    def __init__(
        self,
        client: Client,
        namespace: str,
        owner: FederatedLearning,
        spawn: Spawn,
        wake: Signal[Key],
    ) -> None:
        self.client = client
        self.namespace = namespace
        waken = partial(wake.emit, owner.key)
        self.mirrors: Mapping[Kind[Any], RemoteCache[Any]] = {
            kind: RemoteCache(client, kind, {OWNER_UID: owner.uid}, waken)
            for kind in (*SITE_KINDS, POD)
        }
        for mirror in self.mirrors.values():
            mirror.changes.subscribe(lambda change: waken())
        self.task = spawn(self._follow())

    def site_state(self, owner: FederatedLearning, site: str) -> SiteState:
        objects = [(kind, obj) for kind, mirror in self.mirrors.items() for obj in mirror]
        errors = (str(mirror.error) for mirror in self.mirrors.values() if mirror.error)
        return SiteState(Children(owner, objects, site), self.namespace, next(errors, ""))

    async def _follow(self) -> None:
        async with self.client, asyncio.TaskGroup() as group:
            for mirror in self.mirrors.values():
                group.create_task(mirror.follow(self.namespace))


class DirectSiteObserver:
    def __init__(self, cluster: Cluster, wake: Signal[Key]) -> None:
        self.secrets = cluster.cache(SECRET, {SITE_LABEL: None})
        self._cluster = cluster
        self._wake = wake
        self._links: dict[str, dict[str, tuple[int, SiteConnection]]] = {}
        """By the resource's UID and the site, each with the version of the Secret it came from."""

    def get(self, owner: FederatedLearning, site: str) -> SiteConnection:
        return self._links[owner.uid][site][1]

    def close(self, uid: str, *, sparing: Mapping[str, str] | None = None) -> None:
        links = self._links.get(uid, {})
        for site in links.keys() - (sparing or {}).keys():
            links.pop(site)[1].task.cancel()
        if not links:
            self._links.pop(uid, None)

    async def observe(self, learning: FederatedLearning) -> DirectSites:
        secrets = self.secrets.in_namespace(learning.namespace)
        namespaces = {site.name: site.namespace for site in learning.status.sites}
        if not namespaces:
            with suppress(InvalidSpec):  # The plan reports it.
                namespaces = {each.name: "" for each in matching(learning, secrets)}
        self.close(learning.uid, sparing=namespaces)
        visits = (self._visit(learning, *each) for each in namespaces.items())
        site_states = dict(zip(namespaces, await asyncio.gather(*visits), strict=True))
        return DirectSites(learning, secrets, without_twins(site_states))

    async def _visit(self, learning: FederatedLearning, site: str, namespace: str) -> SiteState:
        secret = self.secrets.get(Key(learning.namespace, site))
        version, link = self._links.get(learning.uid, {}).get(site, (0, None))
        # A link outlives its Secret, since a namespace's deletion takes the Secret first.
        if secret and (
            not link or version != secret.version or namespace not in ("", link.namespace)
        ):
            try:
                link = await self._connect(learning, secret, namespace)
            except ConfigError as error:
                return SiteState(Children(learning), trouble=str(error))
        if link is None:
            trouble = f"there is no Secret {site} with the label {SITE_LABEL}"
            return SiteState(Children(learning), trouble=trouble)
        await settled(link.mirrors.values())
        return link.site_state(learning, site)

    async def _connect(
        self, learning: FederatedLearning, secret: Object, namespace: str
    ) -> SiteConnection:
        access = await config_from_secret(self._cluster.client, secret.key)
        client = Client(access)
        client.transport.read_only = self._cluster.is_dry_run
        link = SiteConnection(
            client, namespace or access.namespace, learning, self._cluster.spawn, self._wake
        )
        links = self._links.setdefault(learning.uid, {})
        if secret.name in links:
            links[secret.name][1].task.cancel()
        links[secret.name] = secret.version, link
        return link
