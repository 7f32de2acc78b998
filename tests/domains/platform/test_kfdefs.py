"""KfDefs, on a real API server."""

import asyncio
import base64
import json
import shutil
import uuid

from farshore.domains.edge.plans.batch import BATCH_JOB
from farshore.domains.platform.api import FINALIZER, KFDEF, REFRESH
from farshore.domains.platform.domain import DOMAIN
from farshore.domains.platform.plans.objects import MARK, PRUNE, REPAIR
from farshore.install.objects import cluster_role, cluster_role_binding
from farshore.kube.kinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING, EVENT, NAMESPACE, SECRET
from farshore.kube.objects import Key
from tests.domains.platform.kinds import (
    CLAIM,
    CONFIG_MAP,
    DEPLOYMENT,
    NETWORK_POLICY,
    ROLE,
    ROLE_BINDING,
)
from tests.domains.platform.repos import an_object, archive, config_map, deployment, directory
from tests.support.proxy import after, lose_reply, refuse
from tests.support.waiting import eventually


async def names(kube, kind=CONFIG_MAP):
    return {each.name for each in await kube.list(kind)} - {"kube-root-ca.crt"}


async def until_value(kube, name, value):
    await kube.until(CONFIG_MAP, name, bool)
    await eventually(
        lambda: kube.raw(CONFIG_MAP, name), lambda found: found["data"]["key"] == value
    )


async def recreated(kube, kind, name):
    old = await kube.get(kind, name)
    await kube.delete(kind, name)
    return await kube.until(kind, name, lambda new: new.uid != old.uid)


def true_conditions(status):
    return {each.type for each in status.conditions if each.status == "True"}


async def test_a_platform_is_installed_pruned_and_removed_with_no_last_fetch(platform, kube):
    await platform.start()
    files = directory("one", config_map("a", "é ✓"), config_map("b")) | directory(
        "two", config_map("c")
    )
    await platform.create(files, "a.b", metadata={"finalizers": ["example.org/other"]})

    status = await platform.until("Installed", "a.b")
    assert true_conditions(status) == {"Ready", "Available"}
    results = [
        (each.name, each.phase, each.objects, each.installed) for each in status.applications
    ]
    assert results == [("one", "Ready", 2, 2), ("two", "Ready", 1, 1)]
    assert status.last_applied_revision == status.last_attempted_revision
    assert status.repos_cache[0].revision.startswith("sha256:")
    made = await kube.raw(CONFIG_MAP, "a")
    assert made["data"] == {"key": "é ✓"}
    assert made["metadata"]["annotations"] == {MARK: f"a.b.{kube.namespace}"}
    labels = (await kube.client.get(NAMESPACE, Key("", kube.namespace))).metadata.labels
    assert labels["control-plane"] == "kubeflow"

    await platform.change(directory("one", config_map("a", "2")), "a.b")
    status = await platform.until("Installed", "a.b")
    assert await names(kube) == {each.name for each in status.inventory} == {"a"}
    await eventually(lambda: kube.list(SECRET), lambda revisions: len(revisions) == 1)

    platform.server.files.clear()
    fetches = len(platform.server.requests)
    await kube.delete(KFDEF, "a.b")
    await kube.until(KFDEF, "a.b", lambda kfdef: FINALIZER not in kfdef.metadata.finalizers)
    assert (await names(kube), len(platform.server.requests)) == (set(), fetches)


async def test_our_fields_are_restored_and_the_fields_of_others_are_left(platform, kube, proxy):
    await platform.start()
    policy = an_object(NETWORK_POLICY.api_version, "NetworkPolicy", "p", spec={"podSelector": {}})
    secret = an_object("v1", "Secret", "s", stringData={"password": "right"})
    await platform.create(directory("app", deployment("web"), policy, secret), wait=False)
    await platform.until("Installed")
    status_writes = len(proxy.writes("/status"))

    pod = {"spec": {"containers": [{"name": "c", "image": "edited"}]}}
    await kube.patch(DEPLOYMENT, "web", {"spec": {"replicas": 4, "template": pod}})
    web = await eventually(
        lambda: kube.raw(DEPLOYMENT, "web"), lambda web: "app:1" in json.dumps(web)
    )
    assert web["spec"]["replicas"] == 4

    await kube.patch(SECRET, "s", {"data": None})
    right = {"password": base64.b64encode(b"right").decode()}
    await eventually(lambda: kube.raw(SECRET, "s"), lambda found: found.get("data") == right)
    await recreated(kube, NETWORK_POLICY, "p")
    await kube.patch(NETWORK_POLICY, "p", {"metadata": {"labels": None, "annotations": None}})
    await kube.until(NETWORK_POLICY, "p", lambda found: found.metadata.labels)

    await platform.operator.until_idle()
    assert len(proxy.writes("/status")) == status_writes
    assert not [each for each in proxy.writes() if each.method == "DELETE"]
    repair = ("Repairing", f"Edited or deleted: Deployment {kube.namespace}/web")
    assert repair in await kube.events("kf")


async def test_an_idle_kfdef_makes_no_writes_however_often_it_is_looked_at(platform, kube, proxy):
    await platform.start()
    await platform.create(directory("app", config_map("a"), deployment("web")), wait=False)
    await platform.until("Installed")
    await platform.operator.until_idle()
    writes = len(proxy.writes())

    proxy.cut_watches()
    for number in range(3):
        passes = await platform.operator.metric("controller_runtime_reconcile_total")
        await kube.patch(CONFIG_MAP, "a", {"data": {"theirs": str(number)}})
        await platform.operator.until_metric("controller_runtime_reconcile_total", passes + 1)
    await platform.operator.until_idle()
    assert proxy.writes()[writes:] == []


async def test_a_watch_that_breaks_during_a_survey_is_no_news(platform, kube, proxy):
    await platform.start()
    secret = an_object("v1", "Secret", "s")
    await platform.create(directory("app", config_map("a"), secret))
    await platform.until("Installed")

    async def cut_the_rest():
        proxy.cut_watches()
        await asyncio.sleep(0.2)

    # A kind that is new to it makes a survey wait for a list.
    proxy.spoil(lambda each: "/serviceaccounts" in each.path, after(cut_the_rest))
    account = an_object("v1", "ServiceAccount", "robot")
    await platform.change(directory("app", config_map("a"), secret, account))
    await platform.until("Installed")
    assert not [each for each in proxy.writes("/status") if b"Unreachable" in each.body]


async def test_repair_uses_the_applied_revision_even_after_a_restart(platform, kube, own_cache):
    await platform.start()
    await platform.create(directory("app", config_map("a", "old")))
    before = await platform.until("Installed")
    platform.server.files["/0.tar.gz"] = archive(directory("app", config_map("a", "new")))

    platform.operator.kill()
    shutil.rmtree(own_cache)
    await kube.delete(CONFIG_MAP, "a")
    await platform.start()
    await until_value(kube, "a", "old")
    await recreated(kube, SECRET, (await kube.list(SECRET))[0].name)
    assert (await platform.until("Installed"), len(platform.server.requests)) == (before, 1)

    await kube.patch(KFDEF, "kf", {"metadata": {"annotations": {REFRESH: "1"}}})
    await until_value(kube, "a", "new")
    await platform.edit(interval="1s")
    platform.server.files["/0.tar.gz"] = archive(directory("app", config_map("a", "newer")))
    await until_value(kube, "a", "newer")


async def test_a_failed_fetch_or_build_prunes_nothing_and_repair_goes_on(platform, kube):
    await platform.start()
    await platform.create(directory("one", config_map("a")) | directory("two", config_map("b")))
    await platform.until("Installed")

    await platform.change(directory("one", config_map("c")) | {"two/kustomization.yaml": "["})
    status = await platform.stalled("BuildFailed")
    assert true_conditions(status) == {"Available", "Degraded", "Stalled"}
    assert [each.phase for each in status.applications] == ["Ready", "Failed"]
    await recreated(kube, CONFIG_MAP, "b")

    await platform.edit(repos=[{"name": "repo", "uri": f"{platform.server.url}/late"}])
    status = await platform.until("FetchFailed")
    assert status.condition("Ready").message.endswith("/late answered HTTP 404")
    assert "Reconciling" in true_conditions(status)
    assert await names(kube) == {"a", "b"}

    platform.server.publish(
        directory("one", config_map("a")) | directory("two", config_map("c")), "/late"
    )
    await platform.until("Installed")
    assert await names(kube) == {"a", "c"}


async def test_a_job_that_deletes_itself_runs_again_when_it_returns_to_the_repo(platform, kube):
    pod = {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}
    spec = {"ttlSecondsAfterFinished": 0, "template": {"spec": pod}}
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "migrate"}, "spec": spec}
    await platform.start()
    await platform.create(directory("one", config_map("a"), job), wait=False)
    await platform.until("Installed")
    await kube.client.delete(BATCH_JOB, await kube.get(BATCH_JOB, "migrate"))

    await platform.change(directory("one", config_map("a")))
    assert [each.name for each in (await platform.until("Installed")).inventory] == ["a"]
    await platform.change(directory("one", config_map("a"), job))
    await eventually(lambda: kube.get(BATCH_JOB, "migrate"))


async def test_another_kfdefs_object_is_neither_taken_nor_deleted(platform, kube):
    await platform.start()
    # Together, so that both may find it absent.
    for name in ("x", "y"):
        await platform.create(directory("app", config_map("shared", name), config_map(name)), name)
    mark = (await kube.until(CONFIG_MAP, "shared", bool)).metadata.annotations[MARK]
    winner, loser = ("x", "y") if mark.startswith("x") else ("y", "x")

    await platform.until("Installed", winner)
    status = await platform.stalled("OwnedByAnother", loser)
    assert f"belongs to the KfDef {kube.namespace}/{winner}" in status.condition("Ready").message
    await platform.delete(loser)
    assert await names(kube) == {"shared", winner}
    assert (await kube.raw(CONFIG_MAP, "shared"))["data"] == {"key": winner}


async def test_data_and_what_opts_out_are_kept_and_released(platform, kube):
    await platform.start()
    storage = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    objects = [
        an_object("v1", "PersistentVolumeClaim", "data", spec=storage),
        config_map("logins", annotations={REPAIR: "disabled", PRUNE: "disabled"}),
        config_map("plain"),
    ]
    await platform.create(directory("app", *objects), wait=False, deletionPolicy="RetainData")
    await platform.until("Installed")
    for name in ("logins", "plain"):
        await kube.patch(CONFIG_MAP, name, {"data": {"key": "by hand"}})
    await until_value(kube, "plain", "1")

    await platform.delete()
    assert await names(kube) == {"logins"}
    assert (await kube.raw(CONFIG_MAP, "logins"))["data"] == {"key": "by hand"}
    claim = await kube.get(CLAIM, "data")
    assert (claim.deleting, claim.metadata.labels, MARK in claim.metadata.annotations) == (
        False,
        {},
        False,
    )


async def test_it_is_ready_only_when_healthy_and_stalls_at_the_timeout(platform, kube):
    await platform.start()
    await platform.create(directory("app", deployment("web")))
    status = await platform.until("Progressing")
    assert true_conditions(status) == {"Reconciling"}
    assert status.applications[0].problems[0].object == f"Deployment {kube.namespace}/web"

    await platform.edit(timeout="1s")
    assert true_conditions(await platform.stalled("Progressing")) == {"Degraded", "Stalled"}
    await kube.patch(DEPLOYMENT, "web", {"spec": {"replicas": 0}})
    assert true_conditions(await platform.until("Installed")) == {"Ready", "Available"}


async def test_a_suspended_kfdef_changes_nothing_until_it_is_resumed(platform, kube):
    await platform.start()
    await platform.create(directory("app", config_map("a")))
    await platform.until("Installed")
    await platform.change(directory("app", config_map("a"), config_map("b")), suspend=True)
    await kube.until_reason(KFDEF, "kf", "Suspended", "Suspended")
    await kube.delete(CONFIG_MAP, "a")
    await platform.operator.until_idle()
    assert (await names(kube), len(platform.server.requests)) == (set(), 1)

    await platform.edit(suspend=False)
    assert (await platform.until("Installed")).condition("Suspended") is None
    assert await names(kube) == {"a", "b"}


async def test_lost_replies_and_refused_deletions_leave_nothing_behind(platform, kube, proxy):
    await platform.start()
    for part in ("/configmaps", "/secrets", "/status"):
        proxy.spoil(
            lambda request, part=part: request.is_write and part in request.path, lose_reply
        )
    await platform.create(directory("app", config_map("a"), config_map("b")))
    await platform.until("Installed")

    proxy.spoil(lambda request: request.method == "DELETE", refuse(403), times=None)
    await kube.delete(KFDEF, "kf")
    status = await platform.until("DeletionBlocked")
    assert "refused by the test. To give up, set" in status.condition("Ready").message
    proxy.heal()
    await kube.until_gone(KFDEF, "kf")
    assert await names(kube) == set()


async def test_an_account_that_may_not_watch_is_told_so(platform, kube, proxy):
    await platform.start()
    proxy.spoil(lambda each: each.is_watch and "/configmaps" in each.path, refuse(403), times=None)
    await platform.create(directory("app", config_map("a")))
    assert "refused by the test" in (await platform.until("ApplyFailed")).condition("Ready").message
    await platform.operator.until_idle()
    assert await names(kube) == set()


async def test_what_is_refused_is_named_and_no_secret_is_quoted(platform, kube):
    await platform.start()
    await kube.create(SECRET, "login", stringData={"bearerToken": "hunter2"})
    platform.server.authorization = "Bearer hunter2"
    objects = [
        an_object("v1", "Secret", "good", stringData={"a": "hunter2"}),
        an_object("v1", "Secret", "bad", stringData={"a": ["hunter2"]}),
        config_map("mistyped", 1),
    ]
    plugins = [{"kind": "KfAwsPlugin", "spec": {"password": "hunter2"}}]
    spec = platform.spec(directory("app", *objects), plugins=plugins)
    spec["repos"][0]["secretRef"] = {"name": "login"}
    await kube.create(KFDEF, "kf", spec=spec)

    status = await platform.until("UnsupportedPlugin", holds=lambda s: s.applications[0].installed)
    problems = {each.object.split("/")[1]: each for each in status.applications[0].problems}
    assert {name: each.reason for name, each in problems.items()} == dict.fromkeys(
        ["bad", "mistyped"], "Invalid"
    )
    assert ".data.key: expected string" in problems["mistyped"].message
    assert "the server refused stringData.a with" in problems["bad"].message
    assert (await kube.raw(KFDEF, "kf"))["spec"]["plugins"] == plugins
    said = f"{status} {await kube.raw(EVENT)} {platform.operator.log}"
    said += (await platform.operator.probe("/metrics"))[1]
    assert "hunter2" not in said
    assert base64.b64encode(b"hunter").decode() not in said


async def test_a_tenant_gets_no_more_than_its_service_account_may_do(
    platform, kube, local, tmp_path
):
    user = f"operator-{uuid.uuid4().hex[:8]}"
    local.control_plane.write_kubeconfig(tmp_path / "direct", user)
    await kube.client.create(CLUSTER_ROLE, cluster_role(user, [DOMAIN]))
    subject = {"kind": "User", "name": user}
    await kube.client.create(CLUSTER_ROLE_BINDING, cluster_role_binding(user, subject))
    await platform.start(f"--kubeconfig={tmp_path / 'direct'}", "--default-service-account=nobody")
    verbs = ["get", "list", "watch", "create", "patch", "delete"]
    await kube.create(
        ROLE, "r", rules=[{"apiGroups": [""], "resources": ["configmaps"], "verbs": verbs}]
    )
    tenant = {"kind": "ServiceAccount", "name": "tenant", "namespace": kube.namespace}
    role = {"apiGroup": ROLE.group, "kind": "Role", "name": "r"}
    await kube.create(ROLE_BINDING, "r", roleRef=role, subjects=[tenant])

    grab = cluster_role_binding("cluster-admin", tenant) | {"metadata": {"name": kube.namespace}}
    await platform.create(directory("app", config_map("a"), grab))
    status = await platform.until("ApplyFailed")
    assert f"serviceaccount:{kube.namespace}:nobody" in status.condition("Ready").message
    assert await names(kube) == set()

    await platform.edit(serviceAccountName="tenant")
    status = await platform.until("ApplyFailed", holds=lambda s: s.applications[0].installed)
    assert [each.object for each in status.applications[0].problems] == [
        f"ClusterRoleBinding {kube.namespace}"
    ]
    assert await kube.client.get(CLUSTER_ROLE_BINDING, Key("", kube.namespace)) is None
    await recreated(kube, CONFIG_MAP, "a")
    await platform.delete()
    assert await names(kube) == set()
