"""The pods that we write for Proplets and federated runs, before real Pod Security admission."""

import json

import pytest

from farshore.core.errors import InvalidSpec
from farshore.domains.edge.plans.deployment import DEPLOYMENT
from farshore.domains.federation.api.builtin import JOB
from farshore.domains.federation.api.learning import LEARNING
from farshore.kube.kinds import NAMESPACE, SERVICE_ACCOUNT
from farshore.kube.objects import Object
from farshore.kube.pods import POD
from farshore.kube.security import POD_SECURITY, RUN_AS_USER, secured
from tests.support import federation
from tests.support.edge import PROPLET, proplet_spec
from tests.support.plans import build
from tests.support.waiting import eventually

ASKED = {POD_SECURITY: "restricted"}


@pytest.fixture
async def restricted(kube):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    await kube.patch(NAMESPACE, kube.namespace, {"metadata": {"labels": labels}})
    await kube.until(SERVICE_ACCOUNT, "default", bool)


def test_a_pod_is_restricted_only_on_request_and_gets_only_a_uid_that_is_named():
    def context(**annotations):
        owner = build(Object, "o", metadata={"annotations": annotations})
        return secured({"containers": [{}]}, owner).get("securityContext")

    assert context() is None
    assert context(**ASKED).keys() == {"runAsNonRoot", "seccompProfile"}
    assert context(**ASKED, **{RUN_AS_USER: "1000680000"})["runAsUser"] == 1000680000
    with pytest.raises(InvalidSpec, match=RUN_AS_USER):
        context(**ASKED, **{RUN_AS_USER: "root"})


async def test_a_proplet_and_a_federated_run_get_their_pods(kube, operator, proxy, restricted):
    await operator.start("--enable=edge,federation")
    spec = proplet_spec("pod", type="k8s", k8s={"image": "agent:1"})
    spec["connectionConfig"]["apiKeySecretRef"] = {"name": "pod", "key": "key"}
    await kube.create(PROPLET, "pod", spec=spec)
    await eventually(lambda: kube.list(POD))

    config = json.loads(proxy.kubeconfig.read_text())
    await federation.add_site(kube, "site", config, kube.namespace)
    spec = federation.shared_spec(client={"via": "Direct", "supernode": "supernode:9094"})
    await kube.create(LEARNING, "fl", metadata={"annotations": ASKED}, spec=spec)
    for executor in "fl-serverapp", "fl-clientapp":
        await federation.start_pod(kube, executor)
    await federation.pod_of(kube, "fl-run")
    for kind, name in (DEPLOYMENT, "fl-serverapp"), (JOB, "fl-run"):
        pod = (await kube.raw(kind, name))["spec"]["template"]["spec"]
        assert pod["securityContext"].keys() == {"runAsNonRoot", "seccompProfile"}
        assert {"name": "FLWR_HOME", "value": "/tmp/.flwr"} in pod["containers"][0]["env"]
