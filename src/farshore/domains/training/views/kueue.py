"""What the commands say of a job that Kueue manages."""

import json
from contextlib import suppress

from farshore.core.errors import FarshoreError
from farshore.kube.client import Client
from farshore.kube.conditions import ConditionSet
from farshore.kube.errors import Forbidden, NotFound
from farshore.kube.objects import Kind, Model, Object
from farshore.runtime.progress import Named, State, Step, Why

GROUP = "kueue.x-k8s.io"
QUEUE_LABEL = f"{GROUP}/queue-name"
_JOB_LABEL = f"{GROUP}/job-uid"


class _Spec(Model, frozen=True):
    queue_name: str = ""
    active: bool = True


class Workload(Object, frozen=True):
    spec: _Spec = _Spec()
    status: ConditionSet = ConditionSet()


def refuse_if_queued(job: Object, suspended: bool) -> None:
    """Refuse to suspend or resume a job for which Kueue would undo that, and so restart it."""
    if queue := job.metadata.labels.get(QUEUE_LABEL):
        undo, verb = ("resume", "Deactivate") if suspended else ("suspend", "Activate")
        raise FarshoreError(
            f"{job.name} is in Kueue's queue {queue}, and Kueue would {undo} it at once. "
            f"{verb} its Workload instead: kubectl -n {job.namespace} patch "
            f"$(kubectl -n {job.namespace} get workloads -l {_JOB_LABEL}={job.uid} -o name) "
            f"--type=merge -p '{json.dumps({'spec': {'active': not suspended}})}'"
        )


async def explain_suspension(job: Object, step: Step, client: Client) -> Why:
    queue = job.metadata.labels.get(QUEUE_LABEL)
    if workload := await _workload(job, client):
        return _explain_workload(workload, step)
    if queue:
        cause = f"It waits for Kueue's queue {queue}, and has no Workload that you can read"
        return Why([step], cause, "Check that Kueue runs, and that it manages this kind.")
    return Why([step], "It is suspended", "`farshore resume` continues it.")


async def _workload(job: Object, client: Client) -> Workload | None:
    for version in (await client.versions(GROUP))[:1]:
        kind = Kind(version, "Workload", "workloads", Workload)
        with suppress(Forbidden, NotFound):
            found = await client.find(kind, job.namespace, labels=f"{_JOB_LABEL}={job.uid}")
            return next(iter(found), None)
    return None


def _explain_workload(workload: Workload, step: Step) -> Why:
    status, name = workload.status, workload.name
    report = (
        status.having("QuotaReserved", "False")
        or status.having("Evicted")
        or status.having("Admitted", "False")
    )
    phase, said = (report.reason, report.message) if report else ("Pending", "it is not admitted")
    advice = f"See `kubectl describe workload {name}`, and the quota of its ClusterQueue."
    if not workload.spec.active:
        phase, said = "Inactive", "it is deactivated"
        advice = f"Set spec.active to true with `kubectl edit workload {name}`."
    below = Step(name, State.WAITING, phase, said, about=Named("Workload", name))
    cause = f"Kueue holds the Workload {name} in the queue {workload.spec.queue_name}: {said}"
    return Why([step, below], cause, advice)
