"""A SuperLink for the resource alone, and a SuperNode at each site.

The SuperLink is a sidecar of the driver, so its Control API need never leave that pod.
"""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace as with_changes

from msgspec.structs import replace

from farshore.domains.federation.api.builtin import DEPLOYMENT
from farshore.domains.federation.api.learning import Health, LearningStatus, Site
from farshore.domains.federation.plans.children import child, owned
from farshore.domains.federation.plans.effects import GenerateKeys
from farshore.domains.federation.plans.flower.base import QUIET, Flower, program
from farshore.domains.federation.plans.flower.report import Report
from farshore.domains.federation.plans.health import WorkloadRef
from farshore.domains.federation.plans.listener import PORT_NAME, split_address
from farshore.domains.federation.plans.pods import PodDraft
from farshore.domains.federation.plans.storage import claim_spec
from farshore.domains.federation.pod import orders
from farshore.domains.federation.pod.orders import NodeOrders
from farshore.kube.kinds import CLAIM, SECRET
from farshore.kube.objects import Key, Manifest
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect, InvalidSpec

_STATE_SIZE = "2Gi"


def link_name(name: str) -> str:
    """Return the name of the SuperLink's Service, Secret and claim."""
    return f"{name}-superlink"


class DedicatedFlower(Flower):
    isolation = (
        True,
        "DedicatedSuperLink",
        "Only the chosen sites hold keys, over TLS, and only the Fleet API is exposed",
    )

    @property
    def client(self) -> WorkloadRef:
        return WorkloadRef(DEPLOYMENT, f"{self.learning.name}-supernode")

    @property
    def service_name(self) -> str:
        return link_name(self.learning.name)

    def check(self) -> None:
        super().check()
        storage = self.learning.spec.server.storage
        if storage and storage.name == self.service_name:
            raise InvalidSpec(
                f"spec.server.storage.name must not be {storage.name}: "
                "that claim holds the SuperLink's state, and goes with the resource"
            )

    def at_hub(self) -> Sequence[Effect]:
        learning, status, key = self.learning, self.learning.status, self.near(self.service_name)
        if status.run is None:
            return []
        secret = owned(learning, child(learning, SECRET, key))
        if not self.seen.keys:
            host, _ = split_address(status.listeners[-1].address)
            return [GenerateKeys(learning, secret, [host, orders.LOOPBACK], len(status.sites))]

        pod = self._server_pod()
        pod.mount_claim("superlink-state", str(orders.STATE), key.name)
        public = [orders.public_key(index) for index in range(len(status.sites))]
        names = [orders.AUTHORITY, orders.CERTIFICATE, orders.CERTIFICATE_KEY, *public]
        items = [{"key": name, "path": name} for name in names]
        pod.mount("keys", str(orders.KEYS), secret={"secretName": key.name, "items": items})
        given = with_changes(self._driver_orders(), nodes=len(status.sites))
        programs = self._programs(pod, self.near(self.server.name), given)
        pod.export_metrics()
        pod.add(
            "superlink",
            is_sidecar=True,
            command=program("superlink"),
            env=self._server_env,
            ports=[{"name": PORT_NAME, "containerPort": orders.FLEET_PORT}],
        )
        pod.fetch_model()
        state = child(learning, CLAIM, key, spec=claim_spec(_STATE_SIZE))
        wanted = state, programs, self._driver_job(pod)
        return self.seen.hub.ensure(owned(learning, each) for each in wanted)

    def at_site(self, site: Site) -> Sequence[Manifest]:
        learning, status, keys = self.learning, self.learning.status, self.seen.keys
        # The driver reports its version once it has registered the keys. A node would exit before.
        if not (status.run and status.run.flower_version and keys):
            return []
        key, index = Key(site.namespace, self.client.name), status.sites.index(site)
        config: dict[str, str | int] = {
            "cluster-name": site.name,
            "partition-id": index,
            "num-partitions": len(status.sites),
        }
        given = NodeOrders(
            superlink=status.listeners[-1].address,
            server_version=status.run.flower_version,
            config=config | ({"data-path": site.data} if site.data else {}),
        )
        files = {
            orders.AUTHORITY: keys[orders.AUTHORITY],
            orders.NODE_KEY: keys[orders.private_key(index)],
        }
        data = {name: b64encode(content).decode() for name, content in files.items()}

        pod = PodDraft(learning, learning.spec.client)
        pod.mount("keys", str(orders.KEYS), secret={"secretName": key.name})
        programs = self._programs(pod, key, given)
        pod.export_metrics()
        pod.add("supernode", command=program("supernode"), env=QUIET)
        return [child(learning, SECRET, key, data=data), programs, pod.deployment(key, "supernode")]

    def _unready(self, status: LearningStatus) -> Blocker | None:
        return None

    def _with_connections(self, status: LearningStatus, report: Report) -> LearningStatus:
        """Mark unconnected sites as pending, since a firewall may block a pod that runs."""
        message = f"its SuperNode is not connected to {status.listeners[-1].address}"
        sites = [
            replace(site, health=Health.PENDING, message=message)
            if site.health is Health.READY and index in report.offline
            else site
            for index, site in enumerate(status.sites)
        ]
        return replace(status, sites=tuple(sites))
