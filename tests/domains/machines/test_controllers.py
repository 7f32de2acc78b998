"""Sets, links and health checks on a real API server. The test plays provider and kubelet."""

import pytest

from farshore.domains.machines.api.builtin import DEPLOYMENT
from farshore.domains.machines.api.health_check import HEALTH_CHECK
from farshore.domains.machines.api.machine import FINALIZER, MACHINE
from farshore.domains.machines.api.machine_set import MACHINE_SET
from farshore.domains.machines.plans.health_check import TEMPLATE_AVAILABLE
from farshore.domains.machines.plans.operand.objects import LABELS as OPERAND
from farshore.kube.kinds import CRD
from farshore.kube.nodes import NODE
from farshore.kube.objects import Kind, Object
from farshore.runtime.crd import Definition
from tests.domains.machines.world import LABELS, PROVIDER
from tests.support.proxy import lose_reply
from tests.support.waiting import eventually

METAL3 = "infrastructure.cluster.x-k8s.io/v1beta1"
REQUEST = Kind(METAL3, "Metal3Remediation", "metal3remediations", Object)
TEMPLATE = Kind(METAL3, "Metal3RemediationTemplate", "metal3remediationtemplates", Object)
SET = {
    "selector": {"matchLabels": LABELS},
    "template": {"metadata": {"labels": LABELS}, "spec": PROVIDER},
}


@pytest.fixture
async def node(kube):
    name = kube.namespace
    await kube.create(NODE, name, spec={"providerID": f"test://{name}"})
    yield name
    await kube.delete(NODE, name)


async def until_count(kube, kind, count):
    return await eventually(lambda: kube.list(kind), lambda found: len(found) == count)


async def test_a_set_scales_beside_a_broken_one_and_yields_to_a_deployment(kube, operator, proxy):
    mark = {"machine.openshift.io/delete-machine": ""}
    await kube.create(MACHINE_SET, "broken", spec={})
    await kube.create(
        MACHINE,
        "stray",
        metadata={"labels": LABELS, "finalizers": [FINALIZER], "annotations": mark},
        spec=PROVIDER,
    )
    proxy.spoil(lambda each: each.method == "POST" and each.path.endswith("/machines"), lose_reply)
    await operator.start()
    await kube.create(MACHINE_SET, "set", spec=SET | {"replicas": 3})
    await kube.until(MACHINE_SET, "set", lambda each: each.status.replicas == 3)
    assert [each.owner.name for each in await kube.list(MACHINE)] == ["set"] * 3
    assert not [each for each in proxy.writes() if each.method == "DELETE"]
    broken = await kube.until_reason(MACHINE_SET, "broken", "MachinesReady", "InvalidSpec")
    assert "spec.selector is empty" in broken.message

    await kube.patch(MACHINE_SET, "set", {"spec": {"replicas": 2}}, "scale")
    await kube.until(MACHINE, "stray", lambda each: each.deleting)

    container = {
        "name": "machineset-controller",
        "image": "x",
        "args": [f"--namespace={kube.namespace}"],
    }
    template = {"metadata": {"labels": OPERAND}, "spec": {"containers": [container]}}
    spec = {"replicas": 0, "selector": {"matchLabels": OPERAND}, "template": template}
    await kube.create(DEPLOYMENT, "theirs", metadata={"labels": OPERAND}, spec=spec)
    operator.kill()
    await kube.patch(MACHINE_SET, "set", {"spec": {"replicas": 0}}, "scale")
    await operator.start()
    await operator.until_metric('controller_runtime_reconcile_total{controller="machineset"', 2)
    await operator.until_idle()
    assert len(await kube.list(MACHINE)) == 3

    await kube.delete(DEPLOYMENT, "theirs")
    (left,) = await until_count(kube, MACHINE, 1)
    assert left.metadata.finalizers == (FINALIZER,), "it is its own provider's to take off"


async def test_a_linked_node_follows_its_machine_and_is_repaired_by_request(
    kube, operator, proxy, node
):
    async def report(sick):
        conditions = [
            {"type": "Sick", "status": str(sick), "lastTransitionTime": "2020-01-01T00:00:00Z"}
        ]
        await kube.patch(NODE, node, {"status": {"conditions": conditions}}, "status")

    for kind in REQUEST, TEMPLATE:
        crd = Definition(kind).manifest()
        crd["spec"]["versions"][0]["schema"] = {
            "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        }
        await kube.client.apply(CRD, crd)
    await operator.start()
    marks = {"metadata": {"labels": {"a": "b"}}, "taints": [{"key": "gpu", "effect": "NoSchedule"}]}
    await kube.create(MACHINE, "m", spec=PROVIDER | marks | {"providerID": f"test://{node}"})
    await kube.until(MACHINE, "m", lambda each: each.status.node_ref)
    marked = await kube.until(NODE, node, lambda each: "a" in each.metadata.labels)
    assert marked.metadata.annotations["machine.openshift.io/machine"] == f"{kube.namespace}/m"
    assert "gpu" in [taint.key for taint in marked.spec.taints]
    await kube.patch(MACHINE, "m", {"spec": {"metadata": None, "taints": None}})
    bare = await kube.until(NODE, node, lambda each: "a" not in each.metadata.labels)
    assert "gpu" not in [taint.key for taint in bare.spec.taints]

    await report(sick=True)
    await eventually(lambda: kube.client.served(METAL3), lambda kinds: len(kinds) == 2)
    spec = {
        "unhealthyConditions": [{"type": "Sick", "status": "True", "timeout": "1s"}],
        "remediationTemplate": {"apiVersion": METAL3, "kind": TEMPLATE.name, "name": "reboot"},
    }
    await kube.create(HEALTH_CHECK, "check", spec=spec)
    missing = await kube.until_reason(
        HEALTH_CHECK, "check", TEMPLATE_AVAILABLE, "ExternalRemediationTemplateNotFound"
    )
    assert '"reboot" not found' in missing.message

    await kube.create(TEMPLATE, "reboot", spec={"template": {"spec": {"strategy": "Reboot"}}})
    await kube.patch(HEALTH_CHECK, "check", {"spec": {"maxUnhealthy": 1}})
    await until_count(kube, REQUEST, 1)
    await kube.until(
        HEALTH_CHECK, "check", lambda e: e.status.condition(TEMPLATE_AVAILABLE).status == "True"
    )
    assert (await kube.raw(REQUEST, "m"))["spec"] == {"strategy": "Reboot"}
    await report(sick=False)
    await kube.until_gone(REQUEST, "m")
    assert not (await kube.get(MACHINE, "m")).deleting

    await kube.patch(
        HEALTH_CHECK, "check", {"spec": {"remediationTemplate": {"namespace": "other"}}}
    )
    refused = await kube.until_reason(
        HEALTH_CHECK, "check", TEMPLATE_AVAILABLE, "ExternalRemediationTemplateNotFound"
    )
    assert "own namespace" in refused.message
    assert not [each for each in proxy.requests if "/namespaces/other/" in each.path]
