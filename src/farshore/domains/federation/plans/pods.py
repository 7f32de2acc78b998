"""A role's pods: the user's settings, the model's volume and the metrics sidecar."""

from collections.abc import Mapping, Sequence
from typing import Any

from farshore.domains.federation.api.builtin import DEPLOYMENT, JOB
from farshore.domains.federation.api.learning import SIDECAR_IMAGE, FederatedLearning
from farshore.domains.federation.api.spec import Client, Server, Storage
from farshore.domains.federation.plans.children import child, marks
from farshore.domains.federation.plans.storage import folder_of
from farshore.kube.objects import Key, Manifest, without_nulls
from farshore.kube.security import asks_restricted, chosen_user, secured
from farshore.models.pods import add_input

GROUP = 1001
"""This group owns the volumes, so that an app can write to them as any user."""

_COLLECTOR = "otel-collector.open-cluster-management-agent-addon.svc.cluster.local:4317"
_SETTLED_SECONDS = 3


class PodDraft:
    """Builds a pod. Volumes are mounted into the containers that are added after them."""

    def __init__(self, learning: FederatedLearning, side: Server | Client) -> None:
        self._learning, self._side = learning, side
        settings = side.pod
        self._mounts = list(settings.volume_mounts)
        self.spec: Manifest = {
            "initContainers": [],
            "containers": [],
            "volumes": list(settings.volumes),
            "imagePullSecrets": list(settings.image_pull_secrets),
            "nodeSelector": settings.node_selector,
            "tolerations": list(settings.tolerations),
            "runtimeClassName": settings.runtime_class_name,
            "serviceAccountName": settings.service_account_name,
            "securityContext": settings.security_context,
        }

    def mount(self, name: str, path: str, **source: object) -> None:
        self.spec["volumes"].append({"name": name, **source})
        self._mounts.append({"name": name, "mountPath": path})

    def mount_claim(self, name: str, path: str, claim: str) -> None:
        self.mount(name, path, persistentVolumeClaim={"claimName": claim})
        self.secure(fsGroup=GROUP)

    def mount_model(self, storage: Storage, subfolder: str = "") -> None:
        self.mount_claim("model-volume", folder_of(storage), storage.name)
        self._mounts[-1] |= _given({"subPath": subfolder})

    def secure(self, **defaults: object) -> None:
        """Set ids that the user has not."""
        if asks_restricted(self._learning):  # OpenShift assigns them, and refuses any other.
            user = chosen_user(self._learning)
            defaults = dict.fromkeys(defaults, user) if user else {}
        self.spec["securityContext"] = defaults | self.spec["securityContext"]

    def export_metrics(self, *, always_mount: bool = False) -> None:
        """Add upstream's sidecar, if the resource names an image for it."""
        image = self._learning.metadata.annotations.get(SIDECAR_IMAGE)
        if image or always_mount:
            self.mount("metric-data", "/metrics", emptyDir={})
            self.spec["shareProcessNamespace"] = True
        if image:
            self.spec["initContainers"].append(_sidecar(image, self._side.pod.image_pull_policy))

    def add(
        self,
        name: str,
        *,
        env: Mapping[str, str] | None = None,
        trains: bool = True,
        is_sidecar: bool = False,
        **fields: object,
    ) -> None:
        """Add a container of the role's image. Only one `trains`, and so gets the resources."""
        settings = self._side.pod
        if asks_restricted(self._learning):  # A uid that the image doesn't know has no home.
            env = {"FLWR_HOME": "/tmp/.flwr", **(env or {})}
        theirs = {each.get("name") for each in settings.env}
        ours = [{"name": k, "value": v} for k, v in (env or {}).items() if k not in theirs]
        container = {
            "name": name,
            "image": self._side.image,
            "imagePullPolicy": settings.image_pull_policy,
            "command": list(settings.command),
            "env": [*ours, *settings.env],
            "envFrom": list(settings.env_from),
            "resources": settings.resources if trains else {},
            "volumeMounts": list(self._mounts),
            "restartPolicy": "Always" if is_sidecar else "",
        }
        self.spec["initContainers" if is_sidecar else "containers"].append(
            _given(container | fields)
        )

    def fetch_model(self) -> None:
        """Give the Model that the spec names to the container that was added last."""
        if self._learning.spec.model_ref:
            main = (self.spec["containers"] or self.spec["initContainers"])[-1]
            add_input(self.spec, main, self._learning, self._learning.model_claim)

    def deployment(self, key: Key, component: str) -> Manifest:
        role = {"app.kubernetes.io/component": component}
        selector = role | {"app.kubernetes.io/instance": key.name}
        spec = {
            "replicas": 1,
            # Without probes, a container that exits at once is ready for a moment.
            "minReadySeconds": _SETTLED_SECONDS,
            "selector": {"matchLabels": selector},
            "template": self._template(selector),
        }
        labels = role | {"app.kubernetes.io/name": "federated-learning"}
        return child(self._learning, DEPLOYMENT, key, labels=labels, spec=spec)

    def job(self, key: Key, **fields: object) -> Manifest:
        template = self._template({"job-name": key.name}, restartPolicy="Never")
        # Never run two pods at once, since each would act as the only server or client.
        spec = {"template": template, "podReplacementPolicy": "Failed", **fields}
        return child(self._learning, JOB, key, spec=spec)

    def _template(self, labels: Mapping[str, str], **fields: object) -> Manifest:
        metadata = marks(self._learning)
        metadata["labels"] |= labels
        spec = without_nulls(_given(self.spec | fields))
        return {"metadata": metadata, "spec": secured(spec, self._learning)}


def _given(fields: Mapping[str, Any]) -> Manifest:
    return {name: value for name, value in fields.items() if value}


def _sidecar(image: str, pull_policy: str) -> Manifest:
    """Build a native sidecar, which ends with the main container so that a Job can finish."""
    about_pod = {"POD_NAMESPACE": "metadata.namespace", "POD_NAME": "metadata.name"}
    # It quits unless some process in the pod has a command line like these last words, which its
    # flag parser ignores. Neither framework's has, so it is made to find its own.
    decoy: Sequence[str] = ("server", "--num-rounds")
    flags = ["-mode=sidecar", "-metricfile=/metrics/metric.json", "-endpoint=$(OTEL_ENDPOINT)"]
    return {
        "name": "obs-sidecar",
        "image": image,
        "imagePullPolicy": pull_policy,
        "restartPolicy": "Always",
        "args": [*flags, *decoy],
        "env": [
            {"name": "OTEL_ENDPOINT", "value": _COLLECTOR},
            *(
                {"name": k, "valueFrom": {"fieldRef": {"fieldPath": v}}}
                for k, v in about_pod.items()
            ),
        ],
        "volumeMounts": [{"name": "metric-data", "mountPath": "/metrics"}],
    }
