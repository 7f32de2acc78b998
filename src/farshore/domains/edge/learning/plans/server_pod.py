"""The batch Job in which a ServerApp runs. It has no rights in Kubernetes."""

from dataclasses import dataclass

from farshore.apps.flower import protocol
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.plans.batch import BATCH_JOB
from farshore.domains.edge.plans.children import create_child
from farshore.runtime.plan import Create, Effect

LABEL = "farshore/server-app"
MOST_CRASHES = 6
LAUNCH = ("-P", "-m", "farshore.apps.flower.launch")


@dataclass(frozen=True)
class CreateServerSecret(Effect):
    """Store the variables with which a job's ServerApp reaches the operator."""

    group: Group
    job: FederatedJob

    def __str__(self) -> str:
        return f"create Secret {server_name(self.job)}"


def attempt_of(job: FederatedJob) -> int:
    return job.status.flower.attempt if job.status.flower else 0


def server_name(job: FederatedJob) -> str:
    return f"{job.name[:36].rstrip('-.')}-serverapp-{job.uid[:6]}-{attempt_of(job)}"


def create_server_job(group: Group, job: FederatedJob, default_image: str) -> Create:
    """An image of the user's own must have all that the app needs. In ours, that is installed."""
    flower, name = job.spec.flower, server_name(job)
    assert flower
    container = {
        "name": "serverapp",
        "image": flower.server_image or default_image,
        "imagePullPolicy": "IfNotPresent",
        "command": ["python", *LAUNCH, "/tmp/app", *([] if flower.server_image else ["--install"])],
        "env": [
            *({"name": each, "value": "/tmp"} for each in ("HOME", "XDG_CACHE_HOME")),
            *({"name": key, "value": value} for key, value in job.spec.env.items()),
            *(
                {"name": each, "valueFrom": {"secretKeyRef": {"name": name, "key": each}}}
                for each in (protocol.URL, protocol.TOKEN, protocol.CERTIFICATE)
            ),
        ],
        "resources": flower.server_resources or {},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": True,
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
    }
    pod = {
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "restartPolicy": "Never",
        "imagePullSecrets": job.spec.image_pull_secrets,
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
        | ({"runAsUser": flower.server_user} if flower.server_user else {}),
        "containers": [container],
        "volumes": [{"name": "tmp", "emptyDir": {}}],
    }
    disrupted = {
        "action": "Ignore",
        "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}],
    }
    spec = {
        "backoffLimit": MOST_CRASHES,
        "podFailurePolicy": {"rules": [disrupted]},
        "template": {"spec": pod},
    }
    labels = {LABEL: job.name}
    return create_child(BATCH_JOB, name, group.federated_job, job, labels=labels, spec=spec)
