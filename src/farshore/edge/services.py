"""What the edge controllers of every API group share."""

from farshore.edge.fleet.link import Link
from farshore.edge.modules.chunks import ChunkServer
from farshore.edge.modules.puller import Puller
from farshore.edge.rounds.briefing import Briefing
from farshore.edge.settings import EdgeSettings
from farshore.edge.supplier import Supplier
from farshore.kube.credentials import authority_of
from farshore.payloads.collector import Collector
from farshore.payloads.refs import digest_of
from farshore.runtime.cluster import Cluster


class Services:
    def __init__(self, cluster: Cluster, settings: EdgeSettings) -> None:
        self.settings = settings
        self.link = Link(settings)
        server = cluster.client.access.server
        self.store = settings.store(digest_of(authority_of(server) or server.server.encode()))
        self.puller = Puller(cluster, self.store, settings)
        self.briefing = Briefing(self.store, self.link, settings.endpoint_url)
        self.supplier = Supplier(
            self.store, self.puller, self.briefing, rehearsing=cluster.rehearsing
        )
        self.collector = Collector(self.store, cluster.namespace, self.puller.in_use)
        self.chunks = ChunkServer(self.link, self.store, cluster.spawn)
