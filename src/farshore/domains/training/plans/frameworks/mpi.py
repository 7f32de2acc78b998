"""The layout of an MPIJob that was created as `v1`. mpirun enters workers by `kubectl exec`."""

import shlex
from collections.abc import Sequence

from farshore.domains.training.api.companions import CONFIG_MAP, ROLE, ROLE_BINDING
from farshore.domains.training.api.job import Job
from farshore.domains.training.api.kinds import MPISpec
from farshore.domains.training.plans.frameworks.mpi_base import NO_GPUS, MPIBase
from farshore.domains.training.plans.frameworks.mpi_ssh import SshMPI
from farshore.domains.training.plans.helpers import add_helper
from farshore.domains.training.plans.layout import Env, Layout, Slot
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.kinds import SERVICE_ACCOUNT
from farshore.kube.objects import Manifest
from farshore.runtime.plan import Create, InvalidSpec

_CONFIG = {"name": "mpi-job-config", "mountPath": "/etc/mpi"}
_KUBECTL = {"name": "mpi-job-kubectl", "mountPath": "/opt/kube"}
_REMOTE_SHELL = "/etc/mpi/kubexec.sh"
_MODES = {"kubexec.sh": 0o555, "hostfile": 0o444, "discover_hosts.sh": 0o555}


class MPI(MPIBase):
    companion_kinds = (CONFIG_MAP, ROLE, ROLE_BINDING)

    @classmethod
    def read(cls, job: Job[MPISpec], settings: TrainingSettings) -> Layout[MPISpec]:
        return (SshMPI if job.spec.launch_mode == "SSH" else cls)(job, settings)

    @classmethod
    def is_anothers(cls, job: Job[MPISpec]) -> bool:
        """The MPI Operator's launcher is a batch Job. Unlike us, it sets no lastReconcileTime."""
        has_started = bool(job.status.conditions) and job.status.last_reconcile_time is None
        return job.spec.launch_mode == "SSH" and has_started

    def check(self) -> None:
        self.require_one("Launcher")
        over_ssh = {
            "sshAuthMountPath": self.spec.ssh_auth_mount_path,
            "mpiImplementation": self.spec.mpi_implementation,
            "runLauncherAsWorker": self.spec.run_launcher_as_worker,
            "launcherCreationPolicy": self.spec.launcher_creation_policy,
        }
        if given := next((name for name, value in over_ssh.items() if value), None):
            raise InvalidSpec(f"spec.{given} needs apiVersion: kubeflow.org/v2beta1")

    def env(self, slot: Slot) -> Env:
        if slot.role == "Worker":
            return {}
        env: Env = {
            "OMPI_MCA_plm_rsh_agent": _REMOTE_SHELL,
            "OMPI_MCA_orte_default_hostfile": "/etc/mpi/hostfile",
            # Open MPI 5 ignores the two above, and would run every rank in the launcher.
            "PRTE_MCA_plm_ssh_agent": _REMOTE_SHELL,
            "PRTE_MCA_prte_default_hostfile": "/etc/mpi/hostfile",
            "PRTE_MCA_plm_ssh_no_tree_spawn": "1",  # Only the launcher has kubectl.
        }
        given = {each.name for each in self.roles["Launcher"].main.env}
        intel = {"I_MPI_HYDRA_BOOTSTRAP": "rsh", "I_MPI_HYDRA_BOOTSTRAP_EXEC": _REMOTE_SHELL}
        env |= {name: value for name, value in intel.items() if name not in given}
        if not self._launcher_works:
            env |= NO_GPUS
        return env

    def complete(self, slot: Slot, pod_spec: Manifest) -> None:
        main, volumes = pod_spec["containers"][0], pod_spec.setdefault("volumes", [])
        mounts = main.setdefault("volumeMounts", [])
        if slot.role == "Launcher":
            pod_spec["serviceAccountName"] = self._account
            add_helper(pod_spec, self._kubectl_delivery(), self.settings)
            volumes.append({"name": _KUBECTL["name"], "emptyDir": {}})
            mounts.append(_KUBECTL)
        elif not main.get("command"):
            main |= {"command": ["sleep"], "args": ["365d"]}
        files = _MODES if slot.role == "Launcher" else ["kubexec.sh"]
        items = [{"key": name, "path": name, "mode": _MODES[name]} for name in files]
        source = {"name": f"{self.job.name}-config", "items": items}
        volumes.append({"name": _CONFIG["name"], "configMap": source})
        mounts.append(_CONFIG)

    def companions(self, running: Sequence[Slot]) -> list[Create]:
        labelled, launcher = {"labels": {"app": self.job.name}}, self.pod_name("Launcher", 0)
        pods = {"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list", "watch"]}
        workers = [slot.name for slot in self.of("Worker")]
        entry = {"resources": ["pods/exec"], "verbs": ["create"], "resourceNames": workers}
        # A rule that names no pod would allow them all.
        rules = [pods, pods | entry] if workers else [pods]
        account = {"kind": "ServiceAccount", "name": self._account, "namespace": self.job.namespace}
        role = {"apiGroup": ROLE.group, "kind": ROLE.name, "name": launcher}
        return [
            self.child(CONFIG_MAP, f"{self.job.name}-config", labelled, data=self._files(running)),
            self.child(SERVICE_ACCOUNT, self._account, labelled),
            self.child(ROLE, launcher, labelled, rules=rules),
            self.child(ROLE_BINDING, launcher, labelled, subjects=[account], roleRef=role),
        ]

    def waits_for(self, role: str) -> Sequence[Slot]:
        # A gang scheduler starts no worker until the launcher exists too.
        waits = role == "Launcher" and not self.settings.gang_scheduler_name
        return self.of("Worker") if waits else ()

    @property
    def _account(self) -> str:
        chosen = self.roles["Launcher"].template.spec.service_account_name
        return chosen or self.pod_name("Launcher", 0)

    @property
    def _launcher_works(self) -> bool:
        containers = self.roles["Launcher"].template.spec.containers
        return any(each.resources.has_accelerator for each in containers)

    def _files(self, running: Sequence[Slot]) -> dict[str, str]:
        slots = self.spec.slots_per_worker or 1
        first = [self.pod_name("Launcher", 0)] if self._launcher_works else []
        hosts = first + [slot.name for slot in self.of("Worker")]
        live = first + sorted(slot.name for slot in running if slot.role == "Worker")
        container = self.spec.main_container
        choice = f" --container {shlex.quote(container)}" if container else ""
        enter = f'exec /opt/kube/kubectl exec "$pod"{choice} -- /bin/sh -c "$*"'
        return {
            "hostfile": "".join(f"{host} slots={slots}\n" for host in hosts),
            "discover_hosts.sh": "#!/bin/sh\n" + "".join(f"echo {host}:{slots}\n" for host in live),
            "kubexec.sh": f'#!/bin/sh\npod="$1"\nshift\n{enter}\n',
        }

    def _kubectl_delivery(self) -> Manifest:
        needs = {"cpu": "100m", "memory": "512Mi", "ephemeral-storage": "5Gi"}
        return {
            "name": "kubectl-delivery",
            "image": self.settings.mpi_kubectl_delivery_image,
            "imagePullPolicy": "IfNotPresent",
            "env": [
                {"name": "TARGET_DIR", "value": _KUBECTL["mountPath"]},
                {"name": "NAMESPACE", "value": self.job.namespace},
            ],
            "volumeMounts": [_KUBECTL, _CONFIG],
            "resources": {"requests": needs, "limits": needs},
        }
