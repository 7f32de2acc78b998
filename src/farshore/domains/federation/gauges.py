"""Prometheus metrics for each run's progress and the health of its sites."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client.core import Metric

from farshore.domains.federation.api.learning import LEARNING
from farshore.runtime.cluster import Cluster
from farshore.runtime.state_metrics import gauge

_LABELS = ["object_namespace", "name"]


def gauges(cluster: Cluster) -> Iterator[Metric]:
    active = [each for each in cluster.cache(LEARNING) if not each.status.released]
    sites = Counter[tuple[str, ...]](
        (*each.key, str(site.health)) for each in active for site in each.status.sites
    )
    yield gauge("farshore_federation_sites", "Sites of a training", [*_LABELS, "health"], sites)
    rounds = {tuple(each.key): each.status.run.round for each in active if each.status.run}
    yield gauge("farshore_federation_round", "The round that a Flower run is in", _LABELS, rounds)
