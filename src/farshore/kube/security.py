"""Makes the pods that we write pass the `restricted` Pod Security level."""

from farshore.core.errors import InvalidSpec
from farshore.kube.objects import Manifest, Object

POD_SECURITY = "farshore.dev/pod-security"
RUN_AS_USER = "farshore.dev/run-as-user"
NON_ROOT_USER = 65532

UNPRIVILEGED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


def asks_restricted(owner: Object) -> bool:
    return owner.metadata.annotations.get(POD_SECURITY) == "restricted"


def is_refusal(message: str) -> bool:
    """Whether a message says that a pod was refused for not being restricted."""
    return 'violates PodSecurity "restricted' in message


def secured(pod_spec: Manifest, owner: Object) -> Manifest:
    """Restrict a pod if its owner asks for that. Otherwise its image may need root."""
    return restricted(pod_spec, owner) if asks_restricted(owner) else pod_spec


def chosen_user(owner: Object) -> int | None:
    if (chosen := owner.metadata.annotations.get(RUN_AS_USER)) is None:
        return None
    if not (chosen.isdecimal() and len(chosen) <= 10 and 0 < int(chosen) < 2**31):
        raise InvalidSpec(f"the annotation {RUN_AS_USER} must be a uid other than 0")
    return int(chosen)


def restricted(pod_spec: Manifest, owner: Object, user: int | None = None) -> Manifest:
    """Restrict a pod. Without a uid, that of the image or of the platform is used."""
    user = chosen_user(owner) or user
    context = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    context |= {"runAsUser": user} if user else {}
    containers = {
        part: [each | {"securityContext": UNPRIVILEGED} for each in pod_spec[part]]
        for part in ("initContainers", "containers")
        if part in pod_spec
    }
    given = pod_spec.get("securityContext", {})
    return pod_spec | containers | {"securityContext": context | given}
