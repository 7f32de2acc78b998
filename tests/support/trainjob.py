"""Specs of TrainJobs and their runtimes."""

from dataclasses import replace

from farshore.domains.training.api.kinds import MPI_JOB
from farshore.domains.training.api.runtime import RUNTIME, STEP_LABEL
from farshore.domains.training.api.trainjob import TRAIN_JOB

MPI_V2 = replace(MPI_JOB, api_version="kubeflow.org/v2beta1")
RESTRICTED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}


def replicated(name="node", step="trainer", after=None, container=None, pod=None, **batch):
    main = {"name": step if step and step != "trainer" else "node", "image": "image"}
    template = {"spec": {"containers": [main | (container or {})]} | (pod or {})}
    labels = {STEP_LABEL: step} if step else {}
    return {
        "name": name,
        "dependsOn": [{"name": job, "status": state} for job, state in (after or {}).items()],
        "template": {"metadata": {"labels": labels}, "spec": {"template": template} | batch},
    }


def runtime_spec(*jobs, policy=None, groups=None, **jobset):
    return {
        "mlPolicy": {"torch": {}} if policy is None else policy,
        "podGroupPolicy": groups or {},
        "template": {"spec": {"replicatedJobs": list(jobs or [replicated()])} | jobset},
    }


def pod_patch(manager, job="node", **template):
    jobs = [{"name": job, "template": {"spec": {"template": template}}}]
    spec = {"template": {"spec": {"replicatedJobs": jobs}}}
    return {"manager": manager, "trainingRuntimeSpec": spec}


async def submit_train_job(kube, runtime, nodes=2, name="j", **spec):
    await kube.create(RUNTIME, name, spec=runtime)
    head = {"runtimeRef": {"name": name, "kind": RUNTIME.name}, "trainer": {"numNodes": nodes}}
    return await kube.create(TRAIN_JOB, name, spec=head | spec)


async def until_train_job(kube, state, name="j"):
    job = await kube.until(TRAIN_JOB, name, lambda it: it.status.state == state or it.status.end)
    assert job.status.state == state, job.status.conditions
    return job
