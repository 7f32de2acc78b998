"""Judges the health of a Deployment or a Job, in a cluster whose pods we can see."""

from typing import NamedTuple

from farshore.core.errors import shorten
from farshore.domains.federation.api.builtin import Runner
from farshore.domains.federation.api.learning import Health
from farshore.domains.federation.plans.children import Children
from farshore.domains.federation.pod.orders import REFUSED
from farshore.kube.objects import Kind
from farshore.kube.pods import Pod


class WorkloadRef(NamedTuple):
    """Names the Deployment or Job of a server or a client."""

    kind: Kind[Runner]
    name: str

    def __str__(self) -> str:
        return f"the {self.kind.name} {self.name}"


class SiteHealth(NamedTuple):
    health: Health
    message: str = ""


def examine(role: WorkloadRef, children: Children) -> SiteHealth:
    runner = children.get(role.kind, role.name)
    if runner is None:
        return SiteHealth(Health.PENDING, f"{role} is not there yet")
    status, pods = runner.status, children.pods_of(role.name)
    if status.having("Complete"):
        return SiteHealth(Health.SUCCEEDED)
    if failure := status.having("Failed"):
        how = pod_trouble(pods[-1]) if pods else ""
        return SiteHealth(
            Health.FAILED, f"{role} failed: {how or failure.message or failure.reason}"
        )
    if status.available_replicas or status.ready:
        return SiteHealth(Health.READY)
    refusal = status.having("ReplicaFailure")
    troubles = [refusal.message if refusal else "", *map(pod_trouble, reversed(pods))]
    trouble = next(filter(None, troubles), "")
    return SiteHealth(Health.PENDING, f"{role} has no ready pod" + (trouble and f": {trouble}"))


def pod_trouble(pod: Pod) -> str:
    """Describe a pod's problem. Prefer an exit to its back-off, whose message keeps changing."""
    for each in pod.containers:
        end = each.state.terminated or each.last_state.terminated
        if end and end.exit_code == REFUSED and end.message:
            return shorten(end.message, 300)
        if end and end.reason == "StartError":
            return f"container {each.name} cannot start: {shorten(end.message, 300)}"
    for each in reversed(pod.containers):  # Sidecars come first, and end when the main one has.
        end = each.state.terminated or each.last_state.terminated
        if end and (end.exit_code or each.restart_count):
            reason = f" ({end.reason})" if end.reason == "OOMKilled" else ""
            return f"container {each.name} exited with code {end.exit_code}{reason}"
    return shorten(": ".join(filter(None, pod.trouble or ())), 300)
