import asyncio

from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.fleet import registration
from farshore.domains.edge.settings import EdgeSettings
from farshore.runtime.cluster import Cluster, spawning
from tests.support.edge import PROPLET, proplet_spec
from tests.support.waiting import eventually


class ClusterWithoutReplies(Cluster):
    async def create(self, effect):
        await super().create(effect)
        await asyncio.Future()


async def test_an_object_that_is_seen_before_its_reply_counts_once(kube, monkeypatch, caplog):
    monkeypatch.setattr(registration, "MOST_MADE", 2)
    async with spawning() as spawn:
        cluster = ClusterWithoutReplies(kube.client, spawn, kube.namespace)
        registrar = registration.AutoRegistration(cluster, CURRENT, None, EdgeSettings())
        registrar.create(PROPLET, "a", proplet_spec("a"))
        await eventually(lambda: list(cluster.cache(PROPLET)))

        registrar.create(PROPLET, "b", proplet_spec("b"))
        assert "too many" not in caplog.text
        registrar.create(PROPLET, "c", proplet_spec("c"))
        assert "too many" in caplog.text
        await kube.until(PROPLET, "b", bool)
