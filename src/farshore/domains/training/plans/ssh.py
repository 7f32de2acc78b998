"""What the launchers and workers of MPI jobs need to reach each other over SSH."""

from dataclasses import dataclass
from typing import Any

from farshore.domains.training.plans.layout import CreateIfAbsent, Env, Layout
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Manifest

PRIVATE_KEY, PUBLIC_KEY = "ssh-privatekey", "ssh-publickey"
HOSTFILE = "/etc/mpi/hostfile"
ROOTS_KEYS = "/root/.ssh"

_RETRY = "-o ConnectionAttempts=10"


@dataclass(frozen=True)
class CreateKeys(CreateIfAbsent):
    """Create a Secret. The key pair is made when this is carried out, so no plan holds it."""


def keys_secret(layout: Layout[Any], name: str) -> CreateKeys:
    secret = layout.child(SECRET, name, type="kubernetes.io/ssh-auth", immutable=True)
    return CreateKeys(secret.kind, secret.manifest)


def mount_keys(
    pod_spec: Manifest, container: Manifest, secret: str, path: str, private_mode: int
) -> None:
    """Mount the keys. The files are root's, and ssh refuses an own key that others may read."""
    mode = 0o600 if path.rstrip("/") == ROOTS_KEYS else private_mode
    items = [
        {"key": PRIVATE_KEY, "path": "id_rsa", "mode": mode},
        *({"key": PUBLIC_KEY, "path": name} for name in ("id_rsa.pub", "authorized_keys")),
    ]
    mount(pod_spec, container, "ssh-auth", path, secret={"secretName": secret, "items": items})


def mount(pod_spec: Manifest, container: Manifest, name: str, path: str, **source: object) -> None:
    pod_spec.setdefault("volumes", []).append({"name": name, **source})
    container.setdefault("volumeMounts", []).append({"name": name, "mountPath": path})


def resolve_short_names(pod_spec: Manifest, service: Key, settings: TrainingSettings) -> None:
    """Let a pod find the others by their host names alone, which is all that some MPIs pass on."""
    domain = settings.custom_cluster_domain or "cluster.local"
    searches = pod_spec.setdefault("dnsConfig", {}).setdefault("searches", [])
    searches.append(f"{service.name}.{service.namespace}.svc.{domain}")


def launcher_env(implementation: str, slots: int, *, runs_ranks: bool) -> Env:
    if implementation == "Intel":
        return {
            "I_MPI_HYDRA_HOST_FILE": HOSTFILE,
            "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS": _RETRY,
            "I_MPI_PERHOST": str(slots),
        }
    if implementation == "MPICH":
        return {"HYDRA_HOST_FILE": HOSTFILE, "HYDRA_LAUNCH_EXTRA_ARGS": _RETRY}
    # Open MPI 4 and 5 each ignore the other's variables.
    return {
        "OMPI_MCA_orte_default_hostfile": HOSTFILE,
        "OMPI_MCA_plm_rsh_args": _RETRY,
        "OMPI_MCA_orte_set_default_slots": str(slots),
        "OMPI_MCA_orte_keep_fqdn_hostnames": "true",
        "PRTE_MCA_prte_default_hostfile": HOSTFILE,
        "PRTE_MCA_plm_ssh_args": _RETRY,
        "PRTE_MCA_prte_set_default_slots": str(slots),
        # Open MPI 5 knows itself only by its short name, and would try SSH to a longer one.
        "PRTE_MCA_prte_keep_fqdn_hostnames": "false" if runs_ranks else "true",
    }
