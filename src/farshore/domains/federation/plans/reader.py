"""The pod through which a model is fetched. It has the server's image, which is known to run."""

from farshore.domains.federation.api.learning import LEARNING, FederatedLearning, Layout
from farshore.domains.federation.plans.pods import GROUP
from farshore.kube.objects import Key, Manifest, without_nulls
from farshore.kube.pods import POD
from farshore.kube.security import asks_restricted, secured

FOLDER = "/farshore/model"

_LIFE_SECONDS = 3600


def reader_pod(learning: FederatedLearning, key: Key, claim: str) -> Manifest:
    server, settings = learning.spec.server, learning.spec.server.pod
    user = {"runAsUser": GROUP} if learning.status.layout is Layout.OPENFL else {}
    ids = {} if asks_restricted(learning) else user | {"supplementalGroups": [GROUP]}
    container = {
        "name": "reader",
        "image": server.image,
        "imagePullPolicy": "Never" if settings.image_pull_policy == "Never" else "IfNotPresent",
        "command": ["sleep", str(_LIFE_SECONDS)],
        "volumeMounts": [{"name": "model", "mountPath": FOLDER, "readOnly": True}],
    }
    spec = {
        "containers": [container],
        "volumes": [{"name": "model", "persistentVolumeClaim": {"claimName": claim}}],
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 0,
        "securityContext": ids | settings.security_context,
        "serviceAccountName": settings.service_account_name,
        "imagePullSecrets": list(settings.image_pull_secrets),
        "nodeSelector": settings.node_selector,
        "tolerations": list(settings.tolerations),
    }
    # In case the command is killed before it can delete the pod.
    owner = {"apiVersion": LEARNING.api_version, "kind": LEARNING.name}
    metadata = {"ownerReferences": [owner | {"name": learning.name, "uid": learning.uid}]}
    return POD.manifest(key, metadata=metadata, spec=secured(without_nulls(spec), learning))
