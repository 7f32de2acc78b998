"""OpenFL: a Job that aggregates, and one at each site. Both take upstream's arguments."""

from collections.abc import Sequence

from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.federation.api.builtin import JOB
from farshore.domains.federation.api.learning import Health, LearningStatus, Phase, SavedModel, Site
from farshore.domains.federation.api.spec import Storage
from farshore.domains.federation.plans.children import owned
from farshore.domains.federation.plans.conditions import Verdict
from farshore.domains.federation.plans.health import WorkloadRef, examine, pod_trouble
from farshore.domains.federation.plans.listener import PORT_NAME, split_address
from farshore.domains.federation.plans.placement import placement_of
from farshore.domains.federation.plans.pods import GROUP, PodDraft
from farshore.domains.federation.plans.selection import stragglers
from farshore.domains.federation.plans.storage import folder_of
from farshore.domains.federation.plans.workload import RunState, Workload
from farshore.kube.objects import Key, Manifest
from farshore.kube.pods import literal
from farshore.runtime.blocker import Blocker, Subject
from farshore.runtime.plan import Effect, InvalidSpec

_SUCCESS = Verdict("Trained", "Model training successful. Check storage for details", True)


class OpenFL(Workload):
    isolation = (
        False,
        "Plaintext",
        "The image's entrypoint sets up OpenFL, and upstream's turns TLS off",
    )
    needs_data_claim = True

    @property
    def server(self) -> WorkloadRef:
        return WorkloadRef(JOB, f"{self.learning.name}-server")

    @property
    def client(self) -> WorkloadRef:
        return WorkloadRef(JOB, f"{self.learning.name}-client")

    @property
    def service_name(self) -> str:
        return self.server.name

    @property
    def destination(self) -> SavedModel:
        return SavedModel(self._storage.name, "last.pbuf")

    def own_file(self, usual: str) -> str:
        """Return the file in a folder of its own, since the entrypoint fixes its name."""
        return f"{self.learning.name}-{self.learning.uid[:8]}/{usual}"

    @property
    def _storage(self) -> Storage:
        return self.learning.spec.server.storage or Storage()

    def check(self) -> None:
        spec = self.learning.spec
        if spec.server.storage is None:
            raise InvalidSpec("spec.server.storage must be set for OpenFL")
        if spec.server.rounds < 1:
            raise InvalidSpec("spec.server.rounds must be at least 1 for OpenFL")
        if not placement_of(spec).data_claim:
            raise InvalidSpec(
                "spec.client.placement must name the claim that gives each site's data path, "
                "in a claimSelector with the operator Exists"
            )

    def at_hub(self) -> Sequence[Effect]:
        learning, status = self.learning, self.learning.status
        if not status.sites:
            return []
        pod = PodDraft(learning, learning.spec.server)
        pod.secure(runAsUser=GROUP, runAsGroup=GROUP)
        file = status.destination.file if status.destination else ""
        pod.mount_model(self._storage, subfolder=file.rpartition("/")[0])
        pod.export_metrics(always_mount=True)
        address, rounds, folder = self._shared_flags()
        names = ",".join(site.name for site in status.sites)
        # It listens at the very port that clients dial, which may be one that Kubernetes picked:
        # the port is in OpenFL's plan, and both sides check that their plans' hashes are equal.
        _, port = split_address(status.listeners[-1].address)
        pod.add(
            "openfl-server",
            args=["server", *address, rounds, f"--cols={names}", folder],
            ports=[{"name": PORT_NAME, "containerPort": port}],
        )
        pod.fetch_model()
        return self.seen.hub.ensure([owned(learning, pod.job(self.near(self.server.name)))])

    def at_site(self, site: Site) -> Sequence[Manifest]:
        pod = PodDraft(self.learning, self.learning.spec.client)
        pod.export_metrics(always_mount=True)
        address, rounds, folder = self._shared_flags()
        data = literal(site.data)
        identity = f"--name={site.name}", f"--data-path={data}"
        pod.add("openfl-client", args=["client", *identity, *address, rounds, folder])
        return [pod.job(Key(site.namespace, self.client.name))]

    def follow(self, status: LearningStatus) -> RunState:
        server = examine(self.server, self.seen.hub)
        if server.health is not Health.FAILED and (loss := self._loss(status, server.health)):
            return RunState(status, verdict=loss)
        if server.health is Health.SUCCEEDED:  # Check it first, as its exit can fail clients.
            return RunState(replace(status, model=status.destination), verdict=_SUCCESS)
        if server.health is Health.FAILED:
            return RunState(
                status, verdict=Verdict("ServerFailed", f"At the hub, {server.message}")
            )
        for site in status.sites:
            if site.health is Health.FAILED:
                verdict = Verdict(
                    "ClientFailed",
                    f"At {site.name}, {site.message}",
                    subject=Subject("Site", site.name),
                )
                return RunState(status, verdict=verdict)
        if server.health is not Health.READY:
            return RunState(status, Blocker("ServerNotReady", f"At the hub, {server.message}"))
        if blocker := stragglers(status.sites):
            return RunState(status, blocker)
        running = (e.name for e in self.seen.hub.pods_of(self.server.name) if e.phase == "Running")
        pod = status.server_pod or next(running, None)
        status = replace(status, phase=Phase.RUNNING, server_pod=pod)
        # The server ends soon after its clients, but would wait for ever for one that left early.
        if done := [site.name for site in status.sites if site.health is Health.SUCCEEDED]:
            message = f"Waiting for {self.server} to end, as the client has at {some_of(done, 3)}"
            return RunState(status, Blocker("ClientEnded", message))
        return RunState(status)

    def _loss(self, status: LearningStatus, health: Health) -> Verdict | None:
        """Fail a run whose server has gone, since a new one would train from the first round."""
        job = self.seen.hub.get(JOB, self.server.name)
        pods = {each.name: each for each in self.seen.hub.pods_of(self.server.name)}
        pod = pods.get(status.server_pod or "")
        if status.phase is not Phase.RUNNING or (pod and pod.phase == "Succeeded" and job):
            return None
        if job is None or (job.deleting and health is not Health.SUCCEEDED):
            what = f"{self.server} was deleted"
        elif pod and pod.ended and not pod.deleting:
            cause = pod_trouble(pod) or "its pod has ended"
            return Verdict("ServerFailed", f"At the hub, {self.server} failed: {cause}")
        elif status.server_pod and (
            pod.deleting if pod else pods or health is not Health.SUCCEEDED
        ):
            what = f"the server's pod {status.server_pod} was deleted"
        else:
            return None
        return Verdict("ServerLost", f"At the hub, {what}, and OpenFL cannot resume a run")

    def _shared_flags(self) -> tuple[list[str], str, str]:
        host, port = split_address(self.learning.status.listeners[-1].address)
        return (
            [f"--server-ip={host}", f"--server-port={port}"],
            f"--num-rounds={self.learning.spec.server.rounds}",
            f"--model-dir={folder_of(self._storage)}",
        )
