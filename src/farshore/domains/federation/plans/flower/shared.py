"""Flower's shared mode, as upstream has it: executors use an existing SuperLink and SuperNodes."""

from collections.abc import Sequence
from dataclasses import replace as with_changes

from farshore.domains.federation.api.builtin import DEPLOYMENT
from farshore.domains.federation.api.learning import Health, LearningStatus, Site
from farshore.domains.federation.api.spec import Via
from farshore.domains.federation.plans.children import owned
from farshore.domains.federation.plans.flower.base import QUIET, Flower
from farshore.domains.federation.plans.health import WorkloadRef, examine
from farshore.domains.federation.plans.listener import split_address
from farshore.domains.federation.plans.pods import PodDraft
from farshore.domains.federation.plans.selection import stragglers
from farshore.domains.federation.plans.workload import RunState
from farshore.kube.objects import Key, Manifest
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect, InvalidSpec


class SharedFlower(Flower):
    isolation = (
        False,
        "SharedSuperLink",
        "On a shared SuperLink, another resource's executor may take the run, nodes that were not "
        "selected may be asked to train, partition ids are the SuperNodes' own, and executors "
        "speak plaintext. spec.flower.mode: Dedicated rules these out",
    )
    alike = True

    @property
    def client(self) -> WorkloadRef:
        return WorkloadRef(DEPLOYMENT, f"{self.learning.name}-clientapp")

    @property
    def _executor(self) -> WorkloadRef:
        return WorkloadRef(DEPLOYMENT, f"{self.learning.name}-serverapp")

    @property
    def site_namespace(self) -> str:
        client = self.learning.spec.client
        host, _ = split_address(client.supernode, "spec.client.supernode")
        service, *rest = host.split(".")
        if ":" in host or service.isdecimal():
            return ""
        return rest[0] if rest else service if client.via is Via.OCM else ""

    def check(self) -> None:
        super().check()
        spec = self.learning.spec
        split_address(spec.server.superlink, "spec.server.superlink")
        if spec.flower.control:
            split_address(spec.flower.control, "spec.flower.control")
        if not self.site_namespace and spec.client.via is Via.OCM:
            raise InvalidSpec("spec.client.supernode must be SERVICE.NAMESPACE:PORT")

    def at_hub(self) -> Sequence[Effect]:
        learning, pod = self.learning, self._server_pod()
        pod.export_metrics()
        flags = _flags(learning.spec.server.superlink, "serverapp")
        pod.add("superexec", args=flags, env=self._server_env)
        pod.fetch_model()
        wanted = [pod.deployment(self.near(self._executor.name), "superexec-serverapp")]
        if learning.status.run:
            wanted += self._driver()
        return self.seen.hub.ensure(owned(learning, each) for each in wanted)

    def at_site(self, site: Site) -> Sequence[Manifest]:
        client = self.learning.spec.client
        pod = PodDraft(self.learning, client)
        pod.export_metrics()
        pod.add("superexec", args=_flags(client.supernode, "clientapp"), env=QUIET)
        return [pod.deployment(Key(site.namespace, self.client.name), "superexec-clientapp")]

    def follow(self, status: LearningStatus) -> RunState:
        progress = super().follow(status)
        return with_changes(progress, blocker=self._executor_down() or progress.blocker)

    def _unready(self, status: LearningStatus) -> Blocker | None:
        # Wait for all sites: Flower asks every node, and one without an executor stalls each round.
        return self._executor_down() or stragglers(status.sites)

    def _executor_down(self) -> Blocker | None:
        health, message = examine(self._executor, self.seen.hub)
        return (
            None if health is Health.READY else Blocker("ServerNotReady", f"At the hub, {message}")
        )

    def _driver(self) -> list[Manifest]:
        spec, pod = self.learning.spec, self._server_pod()
        # Run on the executor's node, since their shared volume may attach to only one node.
        beside = {"matchLabels": {"app.kubernetes.io/instance": self._executor.name}}
        term = {"labelSelector": beside, "topologyKey": "kubernetes.io/hostname"}
        pod.spec["affinity"] = {
            "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
        }
        given = with_changes(
            self._driver_orders(),
            superlink=spec.server.superlink,
            control=spec.flower.control,
            authority=spec.flower.root_certificates,
        )
        return [self._programs(pod, self.near(self.server.name), given), self._driver_job(pod)]


def _flags(address: str, plugin: str) -> list[str]:
    """Return flags that Flower 1.26 to 1.42 all accept, though later ones have newer names."""
    return ["--insecure", f"--appio-api-address={address}", f"--plugin-type={plugin}"]
