"""The controller on a real API server, with sites that are other namespaces of it."""

import asyncio
import json
from base64 import b64decode

import yaml
from cryptography import x509

from farshore.domains.federation.api.builtin import DEPLOYMENT, JOB, SERVICE
from farshore.domains.federation.api.learning import LEARNING
from farshore.domains.federation.pod.orders import RUN_FAILED
from farshore.kube.kinds import CLAIM, CONFIG_MAP, SECRET
from tests.support.command import farshore
from tests.support.federation import (
    DATA_CLAIM,
    TRAINED,
    add_site,
    dedicated_spec,
    end_pod,
    report_line,
    shared_spec,
    start_pod,
    until_released,
)
from tests.support.proxy import ApiProxy, lose_reply, refuse
from tests.support.waiting import eventually

NEAR = {"via": "Direct", "supernode": "supernode:9094"}


async def orders_in(kube, name):
    await kube.until(CONFIG_MAP, name, bool)
    return json.loads((await kube.raw(CONFIG_MAP, name))["data"]["orders.json"])


async def test_a_dedicated_run_from_quorum_to_release(
    local, kube, operator, proxy, site, driver_says
):
    await operator.start()
    north = await site("north", data="/data/a", gpu="yes")
    idle = await site("idle", data="/data/d")
    wanted = {
        "labelSelector": {"matchLabels": {"gpu": "yes"}},
        "claimSelector": {"matchExpressions": [{"key": DATA_CLAIM, "operator": "Exists"}]},
    }
    placement = {"predicates": [{"requiredClusterSelector": wanted}]}
    spec = dedicated_spec(server={"minAvailableClients": 2}, client={"placement": placement})
    await kube.create(LEARNING, "fl", spec=spec)
    waiting = await kube.until_reason(LEARNING, "fl", "Blocked", "NoQuorum")
    await kube.until(LEARNING, "fl", lambda each: "but only 1 meet" in each.status.message)
    assert waiting.message.startswith("Expected 2 clusters") and not await kube.list(JOB)

    south = await site("south", data="/data/b", gpu="yes")
    await start_pod(kube, "fl-run")
    assert (await orders_in(kube, "fl-run"))["config"] == {"num-server-rounds": 2}
    driver_says(flowerVersion="1.42.0", offline=[0, 1])
    configs = [(await orders_in(each, "fl-supernode"))["config"] for each in (north, south)]
    assert configs == [
        {"cluster-name": "north", "partition-id": 0, "num-partitions": 2, "data-path": "/data/a"},
        {"cluster-name": "south", "partition-id": 1, "num-partitions": 2, "data-path": "/data/b"},
    ]
    for each in (north, south):
        await start_pod(each, "fl-supernode")
    await kube.until(LEARNING, "fl", lambda each: each.status.message.count("not connected") == 2)

    ours, *theirs = [
        (await each.raw(SECRET, name))["data"]
        for each, name in [(kube, "fl-superlink"), (north, "fl-supernode"), (south, "fl-supernode")]
    ]
    assert theirs == [{"ca.crt": ours["ca.crt"], "node.key": ours[f"node-{n}.key"]} for n in (0, 1)]
    assert ours["node-0.key"] != ours["node-1.key"]
    certificate = x509.load_pem_x509_certificate(b64decode(ours["server.pem"]))
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert names.get_values_for_type(x509.DNSName) == [f"fl-superlink.{kube.namespace}.svc"]

    late = await site("late", data="/data/c", gpu="yes")
    first = {"round": 1, "results": 2, "failures": 0, "train": {"loss": 0.5}}
    driver_says(flowerVersion="1.42.0", runId="18446744073709551615", round=2, rounds=[first])
    running = (await kube.until_phase(LEARNING, "fl", "Running")).status
    assert (running.run.id, running.run.round) == ("18446744073709551615", 2)
    assert [(each.name, each.health) for each in running.sites] == [
        ("north", "Ready"),
        ("south", "Ready"),
    ]
    await eventually(lambda: orders_in(kube, "fl-run"), lambda given: given["run_id"])
    await operator.until_idle()
    assert await operator.metric("farshore_federation_round") == 2

    writes = len(proxy.writes())
    operator.kill()
    await operator.start()
    await eventually(lambda: [each for each in proxy.requests if each.path.endswith("/log")][1:])
    await operator.until_idle()
    assert [str(each) for each in proxy.writes()[writes:]] == []

    last = report_line(runId=running.run.id, round=2, rounds=[first | {"round": 2}], ending=TRAINED)
    await end_pod(kube, "fl-run", 0, last)
    status = await until_released(kube, "fl")
    assert (status.phase, status.model.claim, status.model.file) == (
        "Completed",
        "models",
        "fl.model",
    )
    assert [each.round for each in status.run.rounds] == [1, 2]
    assert len([each for each in proxy.writes("/jobs") if each.method == "POST"]) == 1
    for each in (north, south, idle, late):
        assert not await each.list(DEPLOYMENT) and not await each.list(SECRET)
    assert not await kube.list(SERVICE) and not await kube.get(SECRET, "fl-superlink")
    assert ours["node-0.key"] not in operator.log

    tree = await farshore(
        "tree", "fl/fl", "-n", kube.namespace, KUBECONFIG=local.control_plane.kubeconfig
    )
    assert "2 trained, loss 0.5" in tree.out and "farshore model get fl" in tree.out
    await kube.delete(LEARNING, "fl")
    await kube.until_gone(LEARNING, "fl")
    assert not (await kube.get(CLAIM, "models")).metadata.owner_references


async def test_passing_errors_are_retried_and_an_edit_starts_a_failed_one_again(
    kube, operator, proxy, site
):
    north = await site("north")
    await operator.start()
    misspelt = {"pod": {"resources": {"limit": {"cpu": 1}}}}
    await kube.create(LEARNING, "fl", spec=shared_spec(client=NEAR | misspelt))
    refused = await until_released(kube, "fl")
    assert refused.phase == "Failed" and "resources.limit" in refused.message

    def posting(plural):
        return lambda request: request.method == "POST" and request.path.endswith(plural)

    proxy.spoil(posting("deployments"), refuse(500, "etcd is busy"), None)
    await kube.patch(LEARNING, "fl", {"spec": {"client": {"pod": None}}})
    assert "etcd is busy" in (await kube.until_reason(LEARNING, "fl", "Blocked", "Refused")).message
    proxy.heal()
    proxy.spoil(posting("jobs"), lose_reply)
    await start_pod(kube, "fl-serverapp")
    waiting = await kube.until_reason(LEARNING, "fl", "Blocked", "SiteNotReady")
    assert "north" in waiting.message and not await kube.list(JOB)

    proxy.spoil(lambda request: request.path.endswith("/log"), refuse(500, "no kubelet"), None)
    await start_pod(north, "fl-clientapp")
    await start_pod(kube, "fl-run")
    unheard = "Waiting for the Job fl-run: its log cannot be read: no kubelet"
    await kube.until(LEARNING, "fl", lambda each: each.status.message == unheard)
    ending = {"reason": "NoResults", "message": "No round got a result from any client"}
    await end_pod(kube, "fl-run", RUN_FAILED, report_line(runId="7", ending=ending))
    status = await until_released(kube, "fl")
    assert (status.phase, status.message, status.run.id) == ("Failed", ending["message"], "7")
    assert status.condition("Isolated").status == "False"
    assert not await kube.list(DEPLOYMENT) and not await north.list(DEPLOYMENT)
    assert [each.status for each in proxy.writes("/jobs")] == [201]


async def test_a_site_that_is_out_of_reach_is_named_and_cleared_when_it_is_back(
    local, kube, operator, proxy, site, tmp_path
):
    admin = local.control_plane.kubeconfig
    async with ApiProxy(admin, tmp_path / "line") as line:
        config = json.loads(line.kubeconfig.read_text())
        far = await site("far", config)
        plugin = {"users": [{"name": "u", "user": {"exec": {"command": "true"}}}]}
        contexts = [{"name": "proxy", "context": {"cluster": "proxy", "user": "u"}}]
        await site("odd", config | plugin | {"contexts": contexts})
        await kube.create(
            LEARNING, "fl", spec=shared_spec(client=NEAR, server={"minAvailableClients": 2})
        )
        await operator.start()
        waiting = await kube.until_reason(LEARNING, "fl", "Blocked", "NoQuorum")
        assert "odd is unreachable" in waiting.message and "exec" in waiting.message
        await kube.patch(LEARNING, "fl", {"spec": {"server": {"minAvailableClients": 1}}})
        await far.until(DEPLOYMENT, "fl-clientapp", bool)
        await start_pod(kube, "fl-serverapp")
        await kube.until_reason(LEARNING, "fl", "Blocked", "SiteNotReady")

        line.spoil(lambda request: request.is_watch, refuse(403, "may not watch"), None)
        seen = len(line.requests)
        line.cut_watches()
        await eventually(lambda: line.requests[seen:], lambda new: len(new) > 15)
        await kube.until(LEARNING, "fl", lambda each: "may not watch" in each.status.message)
        writes, tries = len(proxy.writes()), len(line.requests)
        await eventually(lambda: len(line.requests) > tries + 10)
        assert len(proxy.writes()) == writes

        line.heal()
        line.spoil(lambda request: True, refuse(502, "the tunnel is down"), None)
        lost = "Cannot reach far (the tunnel is down)"
        await kube.until(LEARNING, "fl", lambda each: each.status.message == lost)
        await kube.delete(LEARNING, "fl")
        assert "far" in (await kube.until_reason(LEARNING, "fl", "Released", "Clearing")).message
        line.heal()
        await kube.until_gone(LEARNING, "fl")
        assert not await far.list(DEPLOYMENT)


async def test_two_sites_in_one_namespace_are_told_apart(local, kube, operator, site):
    north = await site("north")
    config = yaml.safe_load(local.control_plane.kubeconfig.read_text())
    await add_site(kube, "twin", config, north.namespace)
    await kube.create(LEARNING, "fl", spec=shared_spec(client=NEAR))
    await operator.start()
    await start_pod(kube, "fl-serverapp")
    twin = await kube.until_reason(LEARNING, "fl", "Blocked", "SiteUnreachable")
    assert "twin (its kubeconfig leads to the same namespace as that of north)" in twin.message

    await operator.until_idle()
    operator.kill()
    await north.delete(DEPLOYMENT, "fl-clientapp")
    scope = "-n", kube.namespace
    env = {"KUBECONFIG": local.control_plane.kubeconfig}
    rehearsal, why, model = await asyncio.gather(
        farshore(
            "operator", "--dry-run", "--enable=federation", WATCH_NAMESPACE=kube.namespace, **env
        ),
        farshore("why", "fl/fl", *scope, **env),
        farshore("model", "get", "fl", *scope, **env),
    )
    assert "put Deployment fl-clientapp at north" in rehearsal.out
    assert not await north.list(DEPLOYMENT)
    assert "same namespace" in why.out and "correct the kubeconfig" in why.out
    assert model.code == 1 and "fl has no model. It is Waiting" in model.err
