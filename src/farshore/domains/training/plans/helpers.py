"""The security context of the init containers that we add to a user's pod."""

from farshore.domains.training.settings import TrainingSettings
from farshore.kube.objects import Manifest
from farshore.kube.security import UNPRIVILEGED

_INHERITED = ("runAsUser", "runAsGroup", "runAsNonRoot", "seccompProfile")


def add_helper(pod_spec: Manifest, helper: Manifest, settings: TrainingSettings) -> None:
    """Add an init container that is admitted wherever the pod's first container is."""
    theirs = pod_spec["containers"][0].get("securityContext", {})
    context: Manifest = UNPRIVILEGED | {name: theirs[name] for name in _INHERITED if name in theirs}
    effective = pod_spec.get("securityContext", {}) | context
    # The user's image may name a user of its own, but the helper's image runs as root.
    if effective.get("runAsNonRoot") and "runAsUser" not in effective and settings.helper_user:
        context["runAsUser"] = settings.helper_user
    pod_spec.setdefault("initContainers", []).append({"securityContext": context} | helper)
