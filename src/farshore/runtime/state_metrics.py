"""Gauges that are read off the caches when they are scraped, so that none can go stale."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from prometheus_client import REGISTRY
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from farshore.runtime.cache import Cache


def gauge(
    name: str, help: str, labels: Sequence[str], values: Mapping[tuple[str, ...], float]
) -> Metric:
    family = GaugeMetricFamily(name, help, labels=labels)
    for terms, value in values.items():
        family.add_metric(terms, value)
    return family


def state_metrics(caches: Iterable[Cache[Any]]) -> Iterator[Metric]:
    """Count the objects in each phase and condition, which includes every reason to wait."""
    phases, conditions = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
    for cache in caches:
        kind = cache.kind.name
        for obj in cache if "status" in cache.kind.model.__struct_fields__ else ():
            phases[kind, obj.namespace, str(getattr(obj.status, "phase", None) or "")] += 1
            conditions.update(
                (kind, obj.namespace, each.type, each.status, each.reason)
                for each in obj.status.conditions
            )
    yield gauge("farshore_objects", "Objects", ["kind", "object_namespace", "phase"], phases)
    labels = ["kind", "object_namespace", "type", "status", "reason"]
    yield gauge("farshore_conditions", "Objects that have a condition", labels, conditions)


@contextmanager
def scraping(read: Callable[[], Iterable[Metric]]) -> Iterator[None]:
    class Reader(Collector):
        def collect(self) -> Iterable[Metric]:
            return read()

    REGISTRY.register(reader := Reader())
    try:
        yield
    finally:
        REGISTRY.unregister(reader)
