"""The operand on a real API server, with upstream's CRDs for the configuration."""

import json

import pytest

from farshore.domains.machines.api.builtin import DEPLOYMENT, MUTATING, VALIDATING
from farshore.domains.machines.api.config import (
    CLUSTER_OPERATOR,
    FEATURE_GATE,
    INFRASTRUCTURE,
    PROXY,
)
from farshore.domains.machines.domain import DOMAIN
from farshore.domains.machines.plans.operand.objects import (
    CONTROLLERS,
    HANDLER,
    METAL3_WEBHOOKS,
    PART_KEYS,
    WEBHOOKS,
)
from farshore.kube.kinds import CRD
from tests.support.upstream import UPSTREAM, narrower_than, needs_upstream, upstream_manifests
from tests.support.waiting import eventually

pytestmark = needs_upstream

NAME = CONTROLLERS.name


@pytest.fixture
async def openshift(kube, operator, supervisor):
    for crd in upstream_manifests("machines/config-crd/*.yaml"):
        await kube.client.apply(CRD, crd)
    await eventually(lambda: kube.client.served(PROXY.api_version), lambda kinds: len(kinds) >= 4)
    yield
    supervisor.stop("operator")
    for kind in INFRASTRUCTURE, FEATURE_GATE, PROXY, CLUSTER_OPERATOR, VALIDATING, MUTATING:
        for name in "cluster", "machine-api":
            if await kube.get(kind, name):
                await kube.delete(kind, name)


@pytest.mark.usefixtures("openshift")
async def test_aws_gives_the_deployment_which_follows_its_inputs_and_none_takes_it_away(
    kube, operator, proxy, tmp_path
):
    async def configure(kind, **status):
        if not await kube.get(kind, "cluster"):
            await kube.create(kind, "cluster", spec={})
        await kube.patch(kind, "cluster", {"status": status}, "status")

    async def until_spec(holds):
        return await kube.until(DEPLOYMENT, NAME, lambda each: holds(json.dumps(each.spec)))

    async def until_report(condition, reason):
        return await kube.until_reason(CLUSTER_OPERATOR, "machine-api", condition, reason)

    images, given = (
        tmp_path / "images.json",
        (UPSTREAM / "machines/images/images.head.json").read_text(),
    )
    images.write_text(given)
    operator.env |= {"COMPONENT_NAMESPACE": kube.namespace, "RELEASE_VERSION": "4.99"}
    await operator.start(f"--images-json={images}")
    assert "no Infrastructure" in (await until_report("Degraded", "SyncingFailed")).message

    await configure(INFRASTRUCTURE, platformStatus={"type": "AWS"})
    await until_spec(lambda spec: "origin-aws-machine-controllers" in spec)
    for kind, name in CONTROLLERS, HANDLER, *WEBHOOKS:
        await kube.until(kind, name, bool)
    await configure(PROXY, httpProxy="http://proxy.example")
    await until_spec(lambda spec: "proxy.example" in spec)
    await configure(
        FEATURE_GATE, featureGates=[{"version": "4.99", "enabled": [{"name": "AWSDedicatedHosts"}]}]
    )
    await until_spec(lambda spec: "AWSDedicatedHosts=true" in spec and "mhc-mtrc" in spec)
    images.write_text(given.replace("origin-aws", "newer-aws"))
    intact = await until_spec(lambda spec: "newer-aws" in spec)

    meddling = {"hostPID": True, "containers": [{"name": "other", "image": "other"}]}
    await kube.patch(DEPLOYMENT, NAME, {"spec": {"replicas": 0, "template": {"spec": meddling}}})
    await kube.until(DEPLOYMENT, NAME, lambda each: each.spec == intact.spec)

    # No pod can start here, and the report says so, without a write to what is as it should be.
    await kube.until(
        CLUSTER_OPERATOR,
        "machine-api",
        lambda each: "no ready pod" in each.status.condition("RolledOut").message,
    )
    await until_report("Available", "Initializing")
    await operator.until_idle()
    before = len(proxy.writes("/machine-api"))
    await kube.patch(PROXY, "cluster", {"metadata": {"labels": {"a": "b"}}})
    await operator.until_idle()
    assert [
        each for each in proxy.writes("/machine-api")[before:] if "status" not in each.path
    ] == []

    await configure(INFRASTRUCTURE, platformStatus={"type": "BareMetal"})
    for kind, name in METAL3_WEBHOOKS:
        await kube.until(kind, name, bool)
    await kube.until_gone(*HANDLER)

    await configure(INFRASTRUCTURE, platformStatus={"type": "None"})
    assert "NoOp" in (await until_report("Available", "AsExpected")).message
    for kind, name in PART_KEYS:
        assert await kube.get(kind, name) is None
    report = await kube.get(CLUSTER_OPERATOR, "machine-api")
    assert report.status.versions == ({"name": "operator", "version": "4.99"},)


@pytest.mark.parametrize("definition", DOMAIN.definitions, ids=lambda each: each.kind.name)
def test_our_crd_takes_all_that_upstreams_does(definition):
    ours = definition.manifest()
    (theirs,) = upstream_manifests(f"machines/crd/*_{definition.kind.name.lower()}.*yaml")
    assert ours["spec"]["names"] == theirs["spec"]["names"]
    versions = [each["spec"]["versions"][0] for each in (theirs, ours)]
    assert versions[0]["subresources"] == versions[1]["subresources"]
    columns = [[c["jsonPath"] for c in each["additionalPrinterColumns"]] for each in versions]
    assert columns[0] == columns[1]
    assert list(narrower_than(*(each["schema"]["openAPIV3Schema"] for each in versions))) == []
