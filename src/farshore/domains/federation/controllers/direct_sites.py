"""Observes direct sites, each through a connection that watches one resource's objects."""

import asyncio
from contextlib import suppress

from farshore.domains.federation.api.learning import LEARNING, FederatedLearning
from farshore.domains.federation.plans.children import OWNER_UID, SITE_KINDS, Children
from farshore.domains.federation.plans.sites.direct import (
    SITE_LABEL,
    DirectSites,
    SiteState,
    matching,
    without_twins,
)
from farshore.kube.errors import ConfigError
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key
from farshore.kube.pods import POD
from farshore.kube.secrets import config_from_secret
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import Effect, InvalidSpec, NotReady
from farshore.runtime.remote import Connect, Disconnect, RemoteCluster, all_settled


class DirectSiteObserver:
    def __init__(self, cluster: Cluster) -> None:
        self.secrets = cluster.cache(SECRET, {SITE_LABEL: None})
        self._cluster = cluster

    async def observe(self, learning: FederatedLearning) -> DirectSites | NotReady:
        secrets, remotes = self.secrets.in_namespace(learning.namespace), self._cluster.remotes
        namespaces = {site.name: site.namespace for site in learning.status.sites}
        if not namespaces:
            with suppress(InvalidSpec):  # The plan reports an invalid spec.
                namespaces = {each.name: "" for each in matching(learning, secrets)}
        found = await asyncio.gather(*(self._site(learning, *each) for each in namespaces.items()))
        effects: list[Effect] = [each for each in found if isinstance(each, Connect)]
        effects += [Disconnect(learning, site) for site in remotes.of(learning).keys() - namespaces]
        caches = (cache for each in remotes.of(learning).values() for cache in each.caches.values())
        if effects or not all_settled(caches) or not self._cluster.cache(LEARNING).holds(learning):
            return NotReady(effects)
        states = {
            site: SiteState(Children(learning), trouble=str(trouble))
            if trouble
            else _state(learning, site, remotes.of(learning)[site])
            for site, trouble in zip(namespaces, found, strict=True)
        }
        return DirectSites(learning, secrets, without_twins(states))

    async def _site(self, learning: FederatedLearning, site: str, namespace: str) -> Connect | str:
        """Return the connection that a site lacks, or why there can be none, or else nothing."""
        secret = self.secrets.get(Key(learning.namespace, site))
        remote = self._cluster.remotes.of(learning).get(site)
        if secret is None:
            # A connection outlives its Secret, since a namespace's deletion takes the Secret first.
            return "" if remote else f"there is no Secret {site} with the label {SITE_LABEL}"
        if (
            remote
            and remote.config_version == secret.version
            and namespace in ("", _namespace(remote))
        ):
            return ""
        try:
            config = await config_from_secret(self._cluster.client, secret.key)
        except ConfigError as error:
            return str(error)
        scopes = frozenset((kind, namespace or config.namespace) for kind in (*SITE_KINDS, POD))
        selector = {OWNER_UID: learning.uid}
        return Connect(learning, site, config, selector, scopes, config_version=secret.version)


def _state(learning: FederatedLearning, site: str, remote: RemoteCluster) -> SiteState:
    caches = [remote.caches[kind, _namespace(remote)] for kind in (*SITE_KINDS, POD)]
    children = Children(learning, [(each.kind, obj) for each in caches for obj in each], site)
    trouble = next((str(each.error) for each in caches if each.error), "")
    return SiteState(children, _namespace(remote), trouble)


def _namespace(remote: RemoteCluster) -> str:
    return next(iter(remote.caches))[1]
