"""What the edge controllers of every API group share."""

from collections.abc import Callable
from typing import Any

from farshore.artifacts.collector import Collector
from farshore.artifacts.uploads import Uploads
from farshore.core.content import digest_of
from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.controllers.inputs import InputResolver, RoundHooks
from farshore.domains.edge.fleet.chunks import ChunkServer
from farshore.domains.edge.fleet.grants import Grants
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.fleet.outage_log import OutageLog
from farshore.domains.edge.fleet.registration import AutoRegistration
from farshore.domains.edge.fleet.transfers import Transfers
from farshore.domains.edge.models.effects.versions import Publisher
from farshore.domains.edge.models.users import ModelUsers
from farshore.domains.edge.settings import EdgeSettings
from farshore.kube.credentials import authority_of
from farshore.models.catalog import Catalog
from farshore.runtime.cache import Cache
from farshore.runtime.cluster import Cluster


class Services:
    def __init__(
        self, cluster: Cluster, settings: EdgeSettings, learning: Callable[["Services"], RoundHooks]
    ) -> None:
        self.cluster = cluster
        self.settings = settings
        self.link = Link(settings, OutageLog(cluster.client.transport, settings))
        server = cluster.client.rest_config.server
        self.store = settings.store(digest_of(authority_of(server) or server.server.encode()))
        self.uploads = Uploads(self.store)
        self.certificate = settings.certificate()
        self.catalog, self.users = Catalog(cluster), ModelUsers()
        self.publisher = Publisher(cluster, self.store, settings)
        self.registration = AutoRegistration(cluster, CURRENT, self.link, settings)
        self.rounds = learning(self)
        self.inputs = InputResolver(self.store, self.link, cluster.background, self.rounds)
        self.collector = Collector(self.store, self.uploads, cluster.namespace, self.inputs.pulled)
        self.chunks = ChunkServer(self.link, self.store, cluster.spawn)
        self.grants = Grants(
            self.link, self.store, self.uploads, settings.endpoint_url, self.certificate
        )
        self.transfers = Transfers(self.link, self.store, self.uploads, self.grants, cluster.spawn)

    def follow_run(self, cache: Cache[Any]) -> None:
        """Keep alive the payloads, and the versions of Models, that a cache's objects name."""
        self.collector.follow(cache)
        self.users.follow(cache)
