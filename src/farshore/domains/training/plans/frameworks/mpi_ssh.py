"""The layout of an MPIJob that was created as `v2beta1`. mpirun enters the workers over SSH."""

from collections.abc import Sequence
from dataclasses import replace

from farshore.domains.training.api.companions import CONFIG_MAP
from farshore.domains.training.api.job import BATCH_BACKOFF_LIMIT
from farshore.domains.training.api.pod import INDEX_LABEL, JOB_LABEL, OPERATOR_LABEL, ROLE_LABEL
from farshore.domains.training.plans import ssh
from farshore.domains.training.plans.frameworks.mpi_base import NO_GPUS, MPIBase
from farshore.domains.training.plans.layout import (
    CreateIfAbsent,
    Env,
    Progress,
    Slot,
)
from farshore.kube.kinds import SERVICE
from farshore.kube.objects import Kind, Manifest, Object
from farshore.kube.pods import Pod
from farshore.runtime.plan import Create, InvalidSpec


class SshMPI(MPIBase):
    def check(self) -> None:
        self.require_one("Launcher")
        if "Worker" in self.roles and not self.count("Worker"):
            raise InvalidSpec(f"{self.field('Worker')} must have at least 1 replica")
        for role in self.roles.values():
            if role.restart_policy not in ("Never", "OnFailure"):
                raise InvalidSpec(f"{role.field}.restartPolicy must be Never or OnFailure")
        if self.spec.slots_per_worker is not None and self.spec.slots_per_worker < 1:
            raise InvalidSpec("spec.slotsPerWorker must be at least 1")
        if self.spec.launcher_creation_policy not in ("", "AtStartup", "WaitForWorkersReady"):
            raise InvalidSpec(
                "spec.launcherCreationPolicy must be AtStartup or WaitForWorkersReady"
            )
        if self.spec.main_container:
            raise InvalidSpec("spec.mainContainer has no meaning over SSH")

    def env(self, slot: Slot) -> Env:
        env: Env = {"K_MPI_JOB_ROLE": slot.role.lower()}
        if slot.role == "Launcher":
            implementation = self.spec.mpi_implementation or "OpenMPI"
            runs_ranks = self.spec.run_launcher_as_worker
            env |= ssh.launcher_env(implementation, self._slots, runs_ranks=runs_ranks)
            if not runs_ranks:
                env |= NO_GPUS
        given = {each.name for each in self.roles[slot.role].main.env}
        return {name: value for name, value in env.items() if name not in given}

    def complete(self, slot: Slot, pod_spec: Manifest) -> None:
        main, name = pod_spec["containers"][0], self.job.name
        pod_spec |= {"hostname": slot.name, "subdomain": name}
        if pod_spec.get("hostNetwork"):
            pod_spec["dnsPolicy"] = "ClusterFirstWithHostNet"
        ssh.resolve_short_names(pod_spec, self.job.key, self.settings)
        path = self.spec.ssh_auth_mount_path or ssh.ROOTS_KEYS
        ssh.mount_keys(pod_spec, main, f"{name}-ssh", path, 0o644)
        if slot.role == "Launcher":
            modes = {"hostfile": 0o444, "discover_hosts.sh": 0o555}
            items = [{"key": file, "path": file, "mode": mode} for file, mode in modes.items()]
            source = {"name": f"{name}-config", "items": items}
            ssh.mount(pod_spec, main, "mpi-job-config", "/etc/mpi", configMap=source)
        elif not (main.get("command") or main.get("args")):
            main["command"] = ["/usr/sbin/sshd", "-De"]

    def mark(self, slot: Slot, metadata: Manifest) -> None:
        metadata["labels"][ROLE_LABEL] = slot.role.lower()
        if self.spec.run_launcher_as_worker:
            metadata["labels"][INDEX_LABEL] = str(slot.index + (slot.role == "Worker"))

    def labels(self, role: str) -> dict[str, str]:
        return super().labels(role) | self._selector

    def child(
        self, kind: Kind[Object], name: str, metadata: Manifest | None = None, **fields: object
    ) -> Create:
        # Kueue recognises an MPIJob's pods only by an owner of this version.
        owner = replace(self.kind, api_version="kubeflow.org/v2beta1")
        return Create.child(kind, name, owner, self.job, metadata or {}, **fields)

    def shared_service(self) -> Create:
        spec = {
            "clusterIP": "None",
            "selector": self._selector,
            "publishNotReadyAddresses": self.spec.run_launcher_as_worker,
        }
        return self.child(SERVICE, self.job.name, {"labels": self._selector}, spec=spec)

    def prerequisites(self) -> list[CreateIfAbsent]:
        return [ssh.keys_secret(self, f"{self.job.name}-ssh")]

    def companions(self, running: Sequence[Slot]) -> list[Create]:
        first = self.of("Launcher") if self.spec.run_launcher_as_worker else []
        live = first + [slot for slot in running if slot.role == "Worker"]
        mark = ":" if self.spec.mpi_implementation in ("Intel", "MPICH") else " slots="
        hosts = (f"{self._host(slot)}{mark}{self._slots}\n" for slot in first + self.of("Worker"))
        files = {
            "hostfile": "".join(hosts),
            "discover_hosts.sh": "#!/bin/sh\n" + "".join(f"echo {self._host(s)}\n" for s in live),
        }
        labelled = {"labels": {"app": self.job.name}}
        return [self.child(CONFIG_MAP, f"{self.job.name}-config", labelled, data=files)]

    def is_due(self, role: str, progress: Progress) -> bool:
        if role == "Worker" or "Launcher" in progress.created:
            return True
        if self.spec.launcher_creation_policy == "WaitForWorkersReady":
            return progress.ready.issuperset(self.of("Worker"))
        # A gang scheduler starts no worker until the launcher exists too.
        return bool(self.gang_scheduler) or progress.started.issuperset(self.of("Worker"))

    def may_fail(self, role: str) -> bool:
        """Once the launcher has started, it alone decides the result."""
        return role == "Worker" and self.pod_name("Launcher", 0) in self.job.status.pods

    def is_fatal(self, slot: Slot, pod: Pod) -> bool:
        return pod.status.reason == "Evicted"

    def restart_policy_of(self, role: str) -> str:
        return "OnFailure" if role == "Launcher" else "Never"

    def is_always_retried(self, role: str) -> bool:
        return role == "Launcher"

    @property
    def backoff_limit(self) -> int:
        given = self.spec.run_policy.backoff_limit
        return BATCH_BACKOFF_LIMIT if given is None else given

    def failures_that_end(self, backoff_limit: int) -> int:
        """As in a batch Job, failed pods must exceed the limit, and restarts only reach it."""
        if self.roles["Launcher"].restart_policy == "Never":
            return max(backoff_limit, 0) + 1
        return super().failures_that_end(backoff_limit)

    @property
    def has_host_names(self) -> bool:
        return True

    @property
    def _slots(self) -> int:
        return self.spec.slots_per_worker or 1

    @property
    def _selector(self) -> dict[str, str]:
        return {JOB_LABEL: self.job.name, OPERATOR_LABEL: "mpi-operator"}

    def _host(self, slot: Slot) -> str:
        if (slot.role, self.spec.mpi_implementation) == ("Launcher", "Intel"):
            return slot.name  # Under any longer name, it would try SSH to reach itself.
        return f"{slot.name}.{self.job.name}.{self.job.namespace}.svc"
