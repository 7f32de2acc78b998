"""The controller on a real API server that has OCM's real CRDs, and none of its controllers."""

import asyncio
from dataclasses import replace

import msgspec
import pytest
from msgspec import structs

from farshore.domains.federation.api.builtin import DEPLOYMENT, JOB, SERVICE
from farshore.domains.federation.api.learning import FINALIZER, LEARNING
from farshore.domains.federation.api.ocm import BINDING, PLACEMENT, WORK, WORK_SET
from farshore.domains.federation.domain import DOMAIN
from farshore.kube.client import Client
from farshore.kube.errors import Denied, Forbidden
from farshore.kube.kinds import CLAIM, CRD, NAMESPACE, ROLE, ROLE_BINDING, VOLUME
from farshore.kube.nodes import NODE
from farshore.kube.objects import Key, Kind, Object
from farshore.kube.pods import POD
from tests.domains.federation.ocm import CLEANUP, HUB_RULES, Ocm
from tests.support.federation import (
    TRAINED,
    end_pod,
    openfl_spec,
    pod_of,
    report_line,
    shared_spec,
    start_pod,
    until_released,
)
from tests.support.proxy import refuse
from tests.support.upstream import narrower_than, needs_upstream, upstream_manifests
from tests.support.waiting import eventually

pytestmark = needs_upstream


POLICY, POLICY_BINDING = (
    Kind("admissionregistration.k8s.io/v1", name, plural, Object, namespaced=False)
    for name, plural in (
        ("ValidatingAdmissionPolicy", "validatingadmissionpolicies"),
        ("ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"),
    )
)


async def enforce(client, group, resource, expression):
    rule = {"apiGroups": [group], "apiVersions": ["*"], "resources": [resource]}
    policy = {
        "matchConstraints": {"resourceRules": [rule | {"operations": ["CREATE", "UPDATE"]}]},
        "validations": [{"expression": expression}],
    }
    binding = {"policyName": resource, "validationActions": ["Deny"]}
    for kind, spec in (POLICY, policy), (POLICY_BINDING, binding):
        await client.apply(kind, kind.manifest(Key("", resource), spec=spec))


@pytest.fixture(scope="session")
def ocm_crds(local):
    async def install():
        async with Client(local.control_plane.rest_config) as client:
            for crd in upstream_manifests("federation/ocm-crds/*.yaml"):
                await client.apply(CRD, {key: crd[key] for key in crd.keys() - {"status"}})
            for kind in (BINDING, PLACEMENT, WORK, WORK_SET):
                await eventually(lambda kind=kind: client.discover(kind.api_version, kind.name))
            for (group, resource), expression in HUB_RULES.items():
                await enforce(client, group, resource, expression)

    asyncio.run(install())


@pytest.fixture
def ocm(ocm_crds, kube):
    return Ocm(kube)


@pytest.fixture
async def node(kube):
    addresses = [{"type": "InternalIP", "address": "192.0.2.7"}]
    status = {"conditions": [{"type": "Ready", "status": "True"}], "addresses": addresses}
    await kube.create(NODE, kube.namespace, status=status)
    yield
    await kube.delete(NODE, kube.namespace)


async def shipped(cluster, name):
    await cluster.until(WORK, name, bool)
    return (await cluster.raw(WORK, name))["spec"]


async def until_clearing(kube, name, what):
    def names_it(learning):
        found = learning.status.condition("Released")
        return found and (found.status, found.message) == ("False", f"Still to be cleared: {what}")

    await kube.until(LEARNING, name, names_it)


def test_our_crd_takes_all_that_upstreams_does():
    (theirs,) = upstream_manifests("federation/*.yaml")
    ours = DOMAIN.definitions[0].manifest()
    schemas = [each["spec"]["versions"][0]["schema"]["openAPIV3Schema"] for each in (theirs, ours)]
    assert list(narrower_than(*schemas)) == []
    assert ours["spec"]["names"] == theirs["spec"]["names"]


async def test_every_sample_is_taken_up_once_ocm_is_there(ocm, node, kube, operator, proxy):
    proxy.spoil(lambda request: "/cluster.open-cluster" in request.path, refuse(404), None)
    await operator.start("--bind-cluster-set=global")
    samples = upstream_manifests("federation/samples/*.yaml")
    samples = {
        f"sample-{n}": each for n, each in enumerate(samples) if each["kind"] == LEARNING.name
    }
    assert len(samples) == 6
    assert not [each for each in proxy.requests if "/cluster.open-cluster" in each.path]
    for name, sample in samples.items():
        metadata = sample["metadata"] | {"name": name}
        await kube.create(LEARNING, name, metadata=metadata, spec=sample["spec"])
    missing = await kube.until_reason(LEARNING, min(samples), "Blocked", "NoOCM")
    assert "is not installed" in missing.message and await operator.is_ready()

    proxy.heal()
    for name, sample in samples.items():
        await kube.until(LEARNING, name, lambda each: "has not scheduled" in each.status.message)
        wanted = sample["spec"]["client"]["placement"]
        assert wanted.items() <= (await kube.raw(PLACEMENT, name))["spec"].items()
    assert (await kube.raw(BINDING, "global"))["spec"] == {"clusterSet": "global"}
    volume = await kube.raw(VOLUME, (await kube.raw(CLAIM, "s3-pvc"))["spec"]["volumeName"])
    assert volume["spec"]["mountOptions"] == ["region us-east-1", "prefix models/round-1/"]
    # Kubernetes may have seen the claim first, and would look again only after 15 s.
    await kube.patch(CLAIM, "s3-pvc", {"metadata": {"annotations": {"look": "again"}}})
    await eventually(lambda: kube.raw(CLAIM, "s3-pvc"), lambda c: c["status"]["phase"] == "Bound")
    for name in samples:  # One of them holds a node port.
        await kube.delete(LEARNING, name)
    await eventually(lambda: kube.list(LEARNING), lambda left: not left)


async def test_shared_flower_runs_once_every_executor_is_ready(ocm, kube, operator):
    one, two = await ocm.cluster("one"), await ocm.cluster("two")
    name, client = ocm.name, {"placement": {"clusterSets": ["private"]}}
    await kube.create(
        LEARNING, name, spec=shared_spec(server={"minAvailableClients": 2}, client=client)
    )
    await operator.start()
    await start_pod(kube, f"{name}-serverapp")
    await kube.until(
        LEARNING, name, lambda each: "--bind-cluster-set=private" in each.status.message
    )
    assert not await kube.list(BINDING) and not await kube.list(WORK_SET)

    await kube.create(BINDING, "private", spec={"clusterSet": "private"})
    await ocm.decide(one, two)
    await kube.until_reason(LEARNING, name, "Blocked", "FeatureGate")
    await ocm.roll_out(one, two)
    (deployment,) = (await shipped(one, f"{name}-clientapp-x7k2p"))["workload"]["manifests"]
    assert Key.of(deployment) == ("flower-addon", f"{name}-clientapp")
    await ocm.feed_back(one, AvailableReplicas=1)
    await ocm.feed_back(two, Replicas=1)
    lagging = f"Waiting for {two.namespace} (the Deployment {name}-clientapp has no ready pod)"
    status = (await kube.until(LEARNING, name, lambda each: each.status.message == lagging)).status
    assert status.phase == "Waiting" and not await kube.list(JOB)

    await ocm.lose(two)
    lost = await kube.until_reason(LEARNING, name, "Blocked", "SiteUnreachable")
    assert lost.message == f"Cannot reach {two.namespace} (OCM cannot reach it: no lease)"
    await ocm.regain(two)
    await ocm.feed_back(two, AvailableReplicas=1)
    await end_pod(kube, f"{name}-run", 0, report_line(runId="7", ending=TRAINED))
    await ocm.clean_up(one)
    held = f"ManifestWork {two.namespace}/{name}-clientapp-x7k2p (held by {CLEANUP})"
    await until_clearing(kube, name, held)
    await ocm.clean_up(two)
    assert (await until_released(kube, name)).phase == "Completed"
    assert not [*await one.list(WORK), *await two.list(WORK), *await kube.list(WORK_SET)]
    assert not await kube.list(DEPLOYMENT)


async def test_plain_works_stand_in_and_leave_a_strangers_alone(ocm, kube, operator):
    one, two, name = await ocm.cluster("one"), await ocm.cluster("two"), ocm.name
    stranger = await two.create(WORK, name, spec={})
    data = {"volumes": [{"name": "data", "hostPath": {"path": "/data"}}]}
    await kube.create(LEARNING, name, spec=shared_spec(client={"pod": data}))
    await operator.start(f"--trust-namespace={kube.namespace}")
    await ocm.decide(one, two)
    await kube.until_reason(LEARNING, name, "Blocked", "FeatureGate")
    # As the operator does once the hub has ignored the set for long enough.
    await kube.patch(LEARNING, name, {"status": {"plainWorks": True}}, "status")
    await kube.until_gone(WORK_SET, f"{name}-clientapp")
    assert [each["kind"] for each in (await shipped(one, name))["workload"]["manifests"]] == [
        "Deployment"
    ]
    taken = await kube.until_reason(LEARNING, name, "Blocked", "NameTaken")
    assert f"{two.namespace}/{name}" in taken.message

    await ocm.decide()
    await kube.delete(LEARNING, name)
    await kube.until_gone(LEARNING, name)
    assert (await one.list(WORK), await two.list(WORK)) == ([], [stranger])


async def test_openfl_keeps_its_members_and_fails_with_one(ocm, kube, operator):
    one, two, bare = (
        await ocm.cluster("one", "1"),
        await ocm.cluster("two", "/d"),
        await ocm.cluster("bare"),
    )
    name = ocm.name
    await kube.create(LEARNING, name, spec=openfl_spec(server={"minAvailableClients": 2}))
    await operator.start()
    await ocm.decide(one, bare)
    await kube.until(
        LEARNING, name, lambda each: f"{bare.namespace} has no value" in each.status.message
    )
    assert not await kube.list(JOB)

    await ocm.decide(two, one)
    await start_pod(kube, f"{name}-server")
    server = await kube.raw(JOB, f"{name}-server")
    port = (await kube.raw(SERVICE, f"{name}-server"))["spec"]["ports"][0]["nodePort"]
    common = ["--server-ip=192.0.2.1", f"--server-port={port}", "--num-rounds=2"]
    assert server["spec"]["template"]["spec"]["containers"][0]["args"] == [
        "server",
        *common,
        f"--cols={one.namespace},{two.namespace}",
        "--model-dir=/models",
    ]
    work = await shipped(two, name)
    namespace, job = work["workload"]["manifests"]
    assert (namespace["kind"], work["deleteOption"]["propagationPolicy"]) == (
        NAMESPACE.name,
        "SelectivelyOrphan",
    )
    assert job["spec"]["template"]["spec"]["containers"][0]["args"] == [
        "client",
        f"--name={two.namespace}",
        "--data-path=/d",
        *common,
        "--model-dir=/models",
    ]
    await kube.client.apply(JOB, job, dry_run=True)  # A work's manifests are not validated.
    await shipped(one, name)
    for cluster in (one, two):
        await ocm.feed_back(cluster, JobReady=1)
    status = (await kube.until_phase(LEARNING, name, "Running")).status
    assert status.message == "Assigned 2 clusters for client execution in model training"
    assert [(each.address, each.port) for each in status.listeners] == [(f"192.0.2.1:{port}", port)]

    await ocm.decide(one, three := await ocm.cluster("three", "3"))
    await operator.until_idle()
    assert (await kube.get(JOB, f"{name}-server")).uid == server["metadata"]["uid"]
    assert not await three.list(WORK)
    await ocm.feed_back(two, JobFailed="True", JobFailure="Job has reached the backoff limit")
    await ocm.clean_up(one, two)
    status = await until_released(kube, name)
    assert status.phase == "Failed"
    assert status.message.startswith(f"At {two.namespace}, the Job {name}-client failed: Job has")
    assert not [*await one.list(WORK), *await two.list(WORK), *await kube.list(JOB)]


async def upstreams_openfl(kube, name, phase, cluster):
    """A resource and its objects, as upstream's controller leaves them."""
    learning = await kube.create(
        LEARNING, name, metadata={"finalizers": [FINALIZER]}, spec=openfl_spec()
    )
    listener = {"name": f"listener(service):{name}-server", "address": "192.0.2.1:31531"}
    status = {"phase": phase, "message": "upstream's words", "listeners": [listener]}
    await kube.patch(LEARNING, name, {"status": status}, "status")
    owned = {"ownerReferences": msgspec.to_builtins([LEARNING.owner_reference(learning)])}
    pod = {"restartPolicy": "Never", "containers": [{"name": "openfl-server", "image": "server:1"}]}
    await kube.create(PLACEMENT, name, metadata=owned, spec={})
    await kube.create(JOB, f"{name}-server", metadata=owned, spec={"template": {"spec": pod}})
    service = {"selector": {"job-name": f"{name}-server"}, "ports": [{"port": 31531}]}
    await kube.create(SERVICE, f"{name}-server", spec=service)
    job = JOB.manifest(kube.key(f"{name}-client"), spec={"template": {"spec": pod}})
    await cluster.create(WORK, name, spec={"workload": {"manifests": [job]}})


async def test_what_upstream_left_is_adopted_or_cleared(ocm, kube, operator):
    one, two, name = await ocm.cluster("one", "1"), await ocm.cluster("two", "2"), ocm.name
    for each, phase, cluster in (
        (name, "Running", one),
        ("done", "Completed", two),
        ("gone", "Running", two),
    ):
        await upstreams_openfl(kube, each, phase, cluster)
    await two.patch(WORK, "gone", {"metadata": {"finalizers": [CLEANUP]}})
    await kube.delete(LEARNING, "gone")
    await ocm.decide(one)
    server, work = await kube.get(JOB, f"{name}-server"), await one.get(WORK, name)
    await operator.start()

    done = await until_released(kube, "done")
    assert (done.phase, done.message) == ("Completed", "upstream's words")
    await until_clearing(kube, "gone", f"ManifestWork {two.namespace}/gone (held by {CLEANUP})")
    await ocm.clean_up(two)
    await kube.until_gone(LEARNING, "gone")
    assert not await two.list(WORK)
    assert [each.name for each in await kube.list(SERVICE)] == [f"{name}-server"]

    await one.until(WORK, name, lambda each: each.metadata.labels and each.uid == work.uid)
    await ocm.feed_back(one, JobReady=1)
    await end_pod(kube, f"{name}-server")
    await ocm.clean_up(one)
    assert (await until_released(kube, name)).phase == "Completed"
    assert (await kube.get(JOB, server.name)).uid == server.uid
    await kube.delete(JOB, server.name)
    await operator.until_idle()
    assert (await kube.get(LEARNING, name)).status.phase == "Completed"
    assert not await kube.get(JOB, server.name)


async def test_the_hub_refuses_works_from_whoever_may_not_execute_as_its_agent(ocm, kube):
    """The other tests show that the operator has that right only if this holds."""
    rules = [{"apiGroups": [WORK.group], "resources": [WORK.plural], "verbs": ["create", "patch"]}]
    await kube.create(ROLE, "r", rules=rules)
    role = {"apiGroup": ROLE.group, "kind": "Role", "name": "r"}
    await kube.create(ROLE_BINDING, "r", roleRef=role, subjects=[{"kind": "User", "name": "ada"}])
    config = kube.client.rest_config

    async def is_denied():
        async with Client(replace(config, user=structs.replace(config.user, act_as="ada"))) as ada:
            try:
                await ada.apply(WORK, WORK.manifest(kube.key("w"), spec={}), dry_run=True)
            except (Denied, Forbidden) as error:
                return "execute-as" in str(error)
        return False

    await eventually(is_denied)


async def test_a_resource_made_again_waits_for_the_dying_works_and_keeps_the_model(
    ocm, kube, operator
):
    one, name = await ocm.cluster("one"), ocm.name

    async def begin():
        await kube.create(LEARNING, name, spec=shared_spec())
        await kube.until(LEARNING, name, lambda each: BINDING.name in each.status.message)
        await ocm.decide(one)
        return await kube.until(LEARNING, name, lambda each: each.status.sites)

    await operator.start()
    first = await begin()
    await ocm.roll_out(one)
    await ocm.feed_back(one, AvailableReplicas=1)
    await kube.until(LEARNING, name, lambda each: each.status.sites[0].health == "Ready")
    await kube.delete(LEARNING, name)
    work = f"ManifestWork {one.namespace}/{name}-clientapp-x7k2p"
    await until_clearing(kube, name, f"{work} (held by {CLEANUP})")
    # As a user does who has no patience, or the operator after five minutes.
    await kube.patch(LEARNING, name, {"metadata": {"finalizers": None}})

    second = await begin()
    message = f"Waiting for the deletion of an earlier run's {work}"
    status = (await kube.until(LEARNING, name, lambda each: each.status.message == message)).status
    assert (status.sites[0].health, status.condition("Blocked").reason) == ("Pending", "EarlierRun")
    assert not await kube.list(WORK_SET)
    await ocm.clean_up(one)
    await kube.until(WORK_SET, f"{name}-clientapp", bool)

    own = f"{name}-{second.uid[:8]}.model"
    assert [each.status.destination.file for each in (first, second)] == [f"{name}.model", own]
    await kube.until(DEPLOYMENT, f"{name}-serverapp", lambda each: each.owner.uid == second.uid)
    assert f"/models/{own}" in str(await kube.raw(DEPLOYMENT, f"{name}-serverapp"))


async def test_the_sites_stay_while_the_placement_changes(ocm, kube, operator):
    one, two, three = [await ocm.cluster(each) for each in ("one", "two", "three")]
    name = ocm.name
    await kube.create(LEARNING, name, spec=shared_spec(server={"minAvailableClients": 2}))
    await operator.start()
    await ocm.decide(one, two)
    await ocm.roll_out(one, two)
    for cluster in one, two:
        await ocm.feed_back(cluster, AvailableReplicas=1)

    await ocm.decide(one, three)
    for cluster in one, two:
        await shipped(cluster, name)
    await operator.until_idle()
    assert await kube.list(WORK_SET), "its executors would restart if it went before these apply"
    for cluster in one, two:
        await ocm.feed_back(cluster, name, AvailableReplicas=1)
    await kube.until_gone(WORK_SET, f"{name}-clientapp")
    sites = (await kube.get(LEARNING, name)).status.sites
    assert [(e.name, e.health) for e in sites] == [(c.namespace, "Ready") for c in (one, two)]
    assert not await three.list(WORK)


async def test_a_deleted_openfl_server_fails_the_run_and_a_later_run_has_its_own_folder(
    ocm, kube, operator
):
    one, name = await ocm.cluster("one", "1"), ocm.name
    await operator.start()
    for kind in JOB, POD:
        learning = await kube.create(LEARNING, name, spec=openfl_spec())
        await ocm.decide(one)
        await start_pod(kube, f"{name}-server")
        await shipped(one, name)
        await ocm.feed_back(one, JobReady=1)
        pod = await pod_of(kube, f"{name}-server")
        await kube.until(LEARNING, name, lambda each, pod=pod: each.status.server_pod == pod)
        mount = (await kube.raw(POD, pod))["spec"]["containers"][0]["volumeMounts"][0]
        assert mount.get("subPath") == (None if kind is JOB else f"{name}-{learning.uid[:8]}")

        await kube.delete(kind, pod if kind is POD else f"{name}-server")
        ending = await kube.until_reason(LEARNING, name, "Completed", "ServerLost")
        assert ending.message.endswith("was deleted, and OpenFL cannot resume a run")
        await ocm.clean_up(one)
        assert (await until_released(kube, name)).phase == "Failed"
        assert not await kube.list(JOB)
        await kube.delete(LEARNING, name)
        await kube.until_gone(LEARNING, name)
        await eventually(lambda: kube.list(POD), lambda pods: not pods)
