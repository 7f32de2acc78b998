"""An object that is edited ends like one that was created so, also by way of a bad spec."""

import json

import pytest

from farshore.domains.edge.plans.deployment import DEPLOYMENT
from farshore.domains.training.api.companions import AUTOSCALER
from farshore.kube.kinds import SERVICE
from farshore.kube.pods import POD
from farshore.runtime.commit import merge_patch
from tests.faults.history import plain
from tests.faults.trial import until_quiet
from tests.support.edge import PROPLET, proplet_spec
from tests.support.training import KINDS, job_spec
from tests.support.world import Worlds

TORCH = KINDS["PyTorchJob"]


def proplet(resources=None, **k8s):
    spec = proplet_spec("pod", type="k8s", k8s={"image": "agent:1"} | k8s)
    spec["connectionConfig"]["apiKeySecretRef"] = {"name": "pod", "key": "key"}
    return spec | ({"resources": resources} if resources else {})


def elastic(least, most):
    target = {"type": "Utilization", "averageUtilization": 80}
    metrics = [{"type": "Resource", "resource": {"name": "cpu", "target": target}}]
    policy = {"minReplicas": least, "maxReplicas": most, "metrics": metrics}
    return job_spec(TORCH, Worker=2, elasticPolicy=policy)


# A pod's spec can't change, so pods are compared by name. A pair is a bad spec and its correction.
WALKS = {
    "edge": (
        PROPLET,
        {DEPLOYMENT: "spec"},
        [
            proplet({"cpu": "1", "memory": "1Gi"}, command=["a"], logLevel="debug"),
            proplet({"cpu": "2"}, image="agent:2"),
            (proplet(replicas=2), proplet(replicas=0)),
            (proplet({"cpu": "much"}), proplet()),
        ],
    ),
    "training": (
        TORCH.kind,
        {POD: "kind", SERVICE: "spec", AUTOSCALER: "spec"},
        [
            job_spec(TORCH, Master=1, Worker=3),
            job_spec(TORCH, Master=1, Worker=1),
            (job_spec(TORCH, Master=2, Worker=1), job_spec(TORCH, Master=1)),
            job_spec(TORCH, run={"suspend": True}, Master=1, Worker=2),
            elastic(1, 4),
            elastic(2, 3),
            job_spec(TORCH, Worker=2),
        ],
    ),
}


@pytest.mark.parametrize("domain", WALKS)
async def test_an_edited_object_ends_like_a_fresh_one(domain, local, supervisor, policy_rules):
    kind, parts, steps = WALKS[domain]
    steps = [step if isinstance(step, tuple) else (step,) for step in steps]

    async def children(name):
        found = [(k, obj) for k in parts for obj in (await world.kube.raw(k))["items"]]
        named = {f"{k.name} {obj['metadata']['name']}": obj.get(parts[k]) for k, obj in found}
        mine = plain({key: obj for key, obj in named.items() if name in key})
        return json.loads(json.dumps(mine).replace(name, "NAME"))

    async with Worlds(local, supervisor, domain).new(policy_rules) as world:
        await world.start()
        await world.kube.create(kind, "edited", spec=(last := steps[0][-1]))
        for number, step in enumerate(steps[1:]):
            for spec in step:
                await until_quiet(world)
                await world.kube.patch(kind, "edited", {"spec": merge_patch(last, last := spec)})
            await world.kube.create(kind, fresh := f"fresh{number}", spec=last)
            await until_quiet(world)
            assert await children("edited") == await children(fresh), spec
