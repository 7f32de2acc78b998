"""What the edge controllers of every API group share."""

from farshore.artifacts.collector import Collector
from farshore.artifacts.refs import digest_of
from farshore.domains.edge.controllers.inputs import InputResolver
from farshore.domains.edge.effects.pulls import Puller
from farshore.domains.edge.fleet.chunks import ChunkServer
from farshore.domains.edge.fleet.link import Link
from farshore.domains.edge.learning.effects.distributor import ModelDistributor
from farshore.domains.edge.settings import EdgeSettings
from farshore.kube.credentials import authority_of
from farshore.runtime.cluster import Cluster


class Services:
    def __init__(self, cluster: Cluster, settings: EdgeSettings) -> None:
        self.settings = settings
        self.link = Link(settings)
        server = cluster.client.access.server
        self.store = settings.store(digest_of(authority_of(server) or server.server.encode()))
        self.puller = Puller(cluster, self.store, settings)
        self.distributor = ModelDistributor(self.store, self.link, settings.endpoint_url)
        self.inputs = InputResolver(
            self.store, self.puller, self.distributor, is_dry_run=cluster.is_dry_run
        )
        self.collector = Collector(self.store, cluster.namespace, self.puller.in_use)
        self.chunks = ChunkServer(self.link, self.store, cluster.spawn)
