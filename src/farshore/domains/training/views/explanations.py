"""Follows a training job down to the pod and the node that block it."""

from collections.abc import Sequence
from typing import Any

from farshore.domains.training.api.job import OUR_MANAGERS, Cause, Job, JobStatus
from farshore.domains.training.views.kueue import explain_suspension
from farshore.kube.client import Client
from farshore.kube.errors import names_quota
from farshore.kube.objects import Model, Object
from farshore.kube.pods import POD, Pod
from farshore.runtime.blocker import Blocker
from farshore.runtime.cluster import Cluster
from farshore.runtime.lookups import describe_node, has_no_nodes, last_warning, look_up
from farshore.runtime.progress import Named, PodLog, State, Step, Why

STATES = {"Running": State.RUNNING, "Succeeded": State.SUCCEEDED, "Failed": State.FAILED}

_MOST_PODS_ASKED_ABOUT = 32
_JOBS_OWN_REASONS = (
    "Failed",
    "ErrResourceExists",
    "Queued",
    "InvalidSpec",
    "RuntimeNotFound",
    "ManagedBy",
)
"""A reason with one of these prefixes is about the job itself, and not one of its pods."""
_IMAGE = (
    "Correct the image's name, or give the pod imagePullSecrets. After an edit, "
    "`farshore suspend` and `farshore resume` recreate the pods."
)
_LOG = "Read that replica's log with `farshore logs`. `farshore retry` runs the job again."
_ADVICE: dict[str, str] = {
    "Unschedulable": "Lower the pod's requests, loosen its selectors, or add a node that fits.",
    "SchedulingGated": "Whoever set the pod's schedulingGates must take them off.",
    "ErrImagePull": _IMAGE,
    "ImagePullBackOff": _IMAGE,
    "ErrImageNeverPull": _IMAGE,
    "InvalidImageName": _IMAGE,
    "CrashLoopBackOff": "Read that replica's log with `farshore logs`.",
    "CreateContainerConfigError": "Create the ConfigMap or Secret that is named.",
    "Queued": "See the PodGroup and its queue with `kubectl describe podgroup`.",
    "FailedCreatePodGroup": (
        "Install the gang scheduler, or drop --gang-scheduler-name. For a TrainJob, drop its "
        "runtime's podGroupPolicy, and create the job again."
    ),
    "ErrResourceExists": "Delete that object, or give the job another name.",
    "RuntimeNotFound": "Create it. `farshore runtimes` prints those that come with Farshore.",
    "TrainingRuntimeNotSupported": "Correct spec.runtimeRef, and create the job again.",
    "NoReplicas": "Scale it up with `kubectl scale`.",
    Cause.POD_FAILED: _LOG,
    Cause.BACKOFF_LIMIT: _LOG,
    Cause.DEADLINE: "Raise activeDeadlineSeconds, then `farshore retry`.",
}
_QUOTA = "Raise the quota or lower the job's requests: see `kubectl describe resourcequota`."
_OTHER = "See `kubectl describe` of what is named. The job goes on once that is fixed."


class _Placement(Model, frozen=True):
    node_name: str = ""
    scheduler_name: str = ""


class _PlacedPod(Object, frozen=True):
    """A pod with its node, which the operator's own model leaves out to keep its cache small."""

    spec: _Placement


_PLACED_POD = POD.read_as(_PlacedPod)


def pods_of(job: Object, cluster: Cluster) -> list[Pod]:
    def place(pod: Pod) -> tuple[str, int, str]:
        role, _, index = pod.name.rpartition("-")
        return role, len(index), index

    return sorted(cluster.cache(POD).owned_by(job), key=place)


def pod_log(pod: Pod, container: str) -> PodLog | None:
    main = pod.container(container)
    # One that waits to be restarted still has the log of its last run.
    if main is None or not (main.state.running or main.state.terminated or main.restart_count):
        return None
    return PodLog(pod.key, main.name, f"{pod.uid}/{main.restart_count}")


def pod_step(job: Object, pod: Pod) -> Step:
    name, about = pod.name.removeprefix(f"{job.name}-"), Named("Pod", pod.name)
    if pod.interrupted:
        return Step(name, State.SKIPPED, "Terminating", about=about)
    if pod.phase == "Failed":
        return Step(name, State.FAILED, pod.phase, pod.failure, advice=_LOG, about=about)
    if not pod.ended and (trouble := pod.trouble):
        reason, message = trouble
        step = Step(name, State.WAITING, reason, about=about)
        return step.blocked_by(Blocker(reason, message or reason), _ADVICE, _OTHER)
    return Step(name, STATES.get(pod.phase, State.WAITING), pod.phase, about=about)


async def explain_job(job: Job[Any], step: Step, pods: Sequence[Pod], client: Client) -> Why:
    if (manager := job.spec.run_policy.managed_by) not in OUR_MANAGERS:
        return Why([step], f"It is left to {manager}", "Ask that controller.")
    return await explain_pods(job, job.status, step, pods, client)


async def explain_pods(
    job: Object, status: JobStatus, step: Step, pods: Sequence[Pod], client: Client
) -> Why:
    if step.state is State.SUCCEEDED:
        return Why([step])
    if (verdict := status.condition("Failed")) and status.holds("Failed"):
        failed = [each for each in step.steps if each.state is State.FAILED]
        culprit = verdict.subject and Named("Pod", verdict.subject.name)
        failed.sort(key=lambda each: each.about != culprit)
        blocker = Blocker(status.failure_cause or verdict.reason, step.detail)
        return Why.of(step.blocked_by(blocker, _ADVICE, _LOG), *failed[:1])
    if status.holds("Suspended"):
        return await explain_suspension(job, step, client)

    blocked = status.condition("Blocked")
    unended = [pod for pod in pods if not pod.ended]
    # Workers that wait for a master are pending too, so pods that report a problem go first.
    suspects = sorted(unended, key=lambda pod: (not pod.trouble, pod.phase == "Running"))
    if not (blocked and blocked.reason.startswith(_JOBS_OWN_REASONS)):
        for pod in suspects[:_MOST_PODS_ASKED_ABOUT]:
            if why := await _explain_pod(pod, pod_step(job, pod), client):
                return why.under(step)
    if blocked and names_quota(blocked.message):
        return Why([step], blocked.message, _QUOTA)
    return Why.of(step.blocked_by(blocked.blocker, _ADVICE, _OTHER)) if blocked else Why([step])


async def _explain_pod(pod: Pod, step: Step, client: Client) -> Why | None:
    if (placed := await look_up(client, _PLACED_POD, pod.key)) is None:
        return Why.of(step) if step.advice else None
    node = await describe_node(client, placed.spec.node_name)
    path = [step, node] if node else [step]
    if node and node.state is State.FAILED:
        cause = f"The node {node.name} is not ready: {node.detail}"
        return Why(path, cause, "Bring the node back, or delete it so that its pods are replaced.")
    if not placed.spec.node_name and await has_no_nodes(client):
        advice = "Add one. `farshore up --node` gives the local cluster a node."
        return Why(path, "The cluster has no node to run pods on", advice)
    if step.advice:
        return Why([step], f"{pod.name}: {step.detail}", step.advice)
    if not placed.spec.node_name:
        scheduler = placed.spec.scheduler_name
        cause = f"The scheduler {scheduler} has not looked at {pod.name} yet"
        return Why(path, cause, "If that lasts, check that this scheduler runs.")
    if pod.creating_since and (warning := await last_warning(client, pod)):
        return Why(path, f"{pod.name}: {warning}", _OTHER)
    return None
