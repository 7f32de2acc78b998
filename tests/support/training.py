"""Specs of training jobs, and what a kubelet would say of their pods."""

from farshore.domains.training.plans.frameworks import FRAMEWORKS
from farshore.kube.pods import POD

KINDS = {each.kind.name: each for each in FRAMEWORKS}


def replicas(framework, count=1, policy=None, **container):
    main = {"name": framework.framework, "image": "image"} | container
    spec = {"replicas": count, "template": {"spec": {"containers": [main]}}}
    return spec | ({"restartPolicy": policy} if policy else {})


def job_spec(framework, policy=None, run=None, **fields):
    """Capitalised fields are replica types, each with a count or a whole replica spec."""
    types = {name: fields.pop(name) for name in list(fields) if name[0].isupper()}
    specs = {
        name: replicas(framework, given, policy) if isinstance(given, int) else given
        for name, given in types.items()
    }
    mode = {"jobMode": "MXTrain"} if framework.framework == "mxnet" else {}
    return {framework.specs_key: specs, "runPolicy": run or {}} | mode | fields


def pod_status(container, phase, code=None, restarts=0, *, disrupted=False):
    code = {"Succeeded": 0, "Failed": 1}.get(phase) if code is None else code
    state = {"running": {}} if code is None else {"terminated": {"exitCode": code}}
    report = {"name": container, "image": "image", "imageID": "", "ready": code is None}
    ready = [{"type": "Ready", "status": str(phase == "Running")}]
    return {
        "phase": phase,
        "containerStatuses": [report | {"state": state, "restartCount": restarts}],
        "conditions": [{"type": "DisruptionTarget", "status": "True"}] if disrupted else ready,
    }


def states(job):
    """The conditions in order, those that don't hold with a minus."""
    return ["-" * (each.status != "True") + each.type for each in job.status.conditions]


def env_of(pod, container=0):
    variables = pod["spec"]["containers"][container].get("env", [])
    return {each["name"]: each.get("valueFrom", each.get("value", "")) for each in variables}


async def report(kube, name, phase, code=None, restarts=0):
    """Play the kubelet, once the pod exists."""
    await kube.until(POD, name, lambda pod: not pod.ended)
    container = (await kube.raw(POD, name))["spec"]["containers"][0]["name"]
    await kube.patch(POD, name, {"status": pod_status(container, phase, code, restarts)}, "status")


async def until_state(kube, kind, name, state):
    """Wait for a condition to hold. A verdict that comes first is a failure of the test."""
    job = await kube.until(kind, name, lambda job: job.status.holds(state) or job.status.verdict)
    assert job.status.holds(state), job.status.verdict
    return job
