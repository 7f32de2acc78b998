"""What kfctl installed is installed, and the source wins, on a real API server."""

import json

from farshore.domains.platform.api import KFDEF, STORAGE_CLASS
from farshore.domains.platform.plans.autoscaling import AUTOSCALER
from farshore.domains.platform.plans.objects import RECREATE
from farshore.kube.kinds import JOB, SECRET, SERVICE, SERVICE_ACCOUNT, VALIDATING
from farshore.kube.objects import Key, Kind, Object
from farshore.kube.pods import POD
from tests.domains.platform.kinds import CLAIM, CONFIG_MAP, DEPLOYMENT, STATEFUL_SET
from tests.domains.platform.repos import an_object, config_map, crd, deployment, directory
from tests.support.waiting import eventually

FROM_FIELD = {"valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}}
STORAGE = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def web(name="web", *, container=None, pod=None, **spec):
    manifest = deployment(name)
    manifest["spec"] |= spec
    manifest["spec"]["template"]["spec"] |= pod or {}
    manifest["spec"]["template"]["spec"]["containers"][0] |= container or {}
    return manifest


def autoscaler(name, least):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
    spec = {"scaleTargetRef": target, "minReplicas": least, "maxReplicas": 9}
    return an_object("autoscaling/v1", "HorizontalPodAutoscaler", name, spec=spec)


async def pod_of(kube, name="web"):
    return (await kube.raw(DEPLOYMENT, name))["spec"]["template"]["spec"]


async def test_what_only_client_side_apply_accepts_is_applied_with_a_warning(platform, kube):
    stray = {"label": {"a": "b"}}
    env = [{"name": n, "value": v} for n, v in ("A1", ("B", "$(A)$$(A)"), ("A", "$(A)2"))]
    container = {"env": env, "tty": "yes", "ports": [{"containerPort": 80}] * 2, "colour": "red"}
    aliases = [{"ip": "10.0.0.1", "hostnames": [name]} for name in "ab"]
    definition = crd(f"{kube.namespace}.test")
    fields = {"type": "object", "properties": {"size": {"type": "integer"}}}
    schema = {"type": "object", "properties": {"spec": fields}}
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = schema
    objects = [
        config_map("c", metadata=stray),
        an_object("v1", "Secret", "s", metadata=stray, stringData={"a": "hunter2"}),
        web(container=container, pod={"hostAliases": aliases, "imagePullSecrets": [None]}),
        definition,
        an_object(f"{kube.namespace}.test/v1", "Widget", "w", spec={"size": None, "a.b": 1}),
    ]
    await platform.start()
    await platform.create(directory("app", *objects), wait=False)

    status = await platform.until("Installed")
    pod, unknown = "Deployment web: spec.template.spec", "is not a field of this kind"
    own = f'{pod}.containers[name="c"]'
    said = {each.replace(f"{kube.namespace}/", "") for each in status.applications[0].warnings}
    assert {each.partition(", ")[0] for each in said} == {
        f"ConfigMap c: metadata.label {unknown}",
        f"Secret s: metadata.label {unknown}",
        f"Widget w: spec.a.b {unknown}",
        "Widget w: spec.size is null",
        f"{own}.colour {unknown}",
        f'{own}.env has [name="A"] more than once',
        f'{own}.ports has [containerPort=80,protocol="TCP"] more than once',
        f"{own}.tty is read as a boolean",
        f'{pod}.hostAliases has [ip="10.0.0.1"] more than once',
        f"{pod}.imagePullSecrets has an empty item",
    }
    live = await pod_of(kube)
    expected = [{"name": "B", "value": "1$$(A)"}, {"name": "A", "value": "12"}]
    assert (live["containers"][0]["env"], live["containers"][0]["tty"]) == (expected, True)
    assert live["hostAliases"] == [{"ip": "10.0.0.1", "hostnames": ["a", "b"]}]
    assert (await kube.raw(CONFIG_MAP, "c"))["data"] == {"key": "1"}
    assert (await kube.raw(SECRET, "s"))["data"] == {"a": "aHVudGVyMg=="}
    assert await kube.get(Kind(f"{kube.namespace}.test/v1", "Widget", "widgets", Object), "w")
    assert await platform.diff(directory("app", *objects)) == {}
    await platform.delete()


async def test_no_default_or_earlier_applier_holds_up_an_upgrade(platform, kube):
    def version(variable, **spec):
        return web(container={"env": [{"name": "A", **variable}]}, **spec)

    appliers = {
        "kubectl": [],
        "unnamed": ["--field-manager=manager"],
        "server-side": ["--server-side"],
        "untracked": [],
    }

    def each_as(manifest, *names):
        return [manifest | {"metadata": {"name": name}} for name in names or appliers]

    old = version({"value": "1"}, minReadySeconds=5)
    for name, flags in appliers.items():
        assert await platform.kubectl_apply(*each_as(old, name), flags=flags)
        await kube.patch(DEPLOYMENT, name, {"metadata": {"labels": {"team": "vision"}}})
    await kube.patch(DEPLOYMENT, "untracked", {"metadata": {"managedFields": [{}]}})

    first = directory("app", *each_as(version({"value": "1"})), web("ours", strategy={}))
    changes = await platform.diff(first)
    assert all("-  minReadySeconds: 5" in changes[f"Deployment {n}"].detail for n in appliers)
    await platform.start()
    await platform.create(first, wait=False)
    await platform.until("Installed")
    new = version(FROM_FIELD, strategy={"type": "Recreate"})
    await platform.change(
        directory("app", *each_as(new), web("ours", strategy={"type": "Recreate"}))
    )
    await platform.until("Installed")

    for name in appliers:
        live = await kube.raw(DEPLOYMENT, name)
        assert live["spec"]["strategy"] == {"type": "Recreate"}
        assert (await pod_of(kube, name))["containers"][0]["env"] == [{"name": "A", **FROM_FIELD}]
        assert "minReadySeconds" not in live["spec"]
        assert live["metadata"]["labels"]["team"] == "vision"
        assert "last-applied" not in json.dumps(live)
    assert (await kube.raw(DEPLOYMENT, "ours"))["spec"]["strategy"] == {"type": "Recreate"}


async def test_a_takeover_changes_no_spec_and_leaves_an_injected_bundle(platform, kube):
    pod = {"restartPolicy": "Never", "containers": [{"name": "c", "image": "app:1"}]}
    claims = {"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": STORAGE}]}
    nothing = {"matchLabels": {"never": "set"}}
    hook = {"name": "a.example.test", "sideEffects": "None", "admissionReviewVersions": ["v1"]}
    hook |= {"clientConfig": {"url": "https://127.0.0.1:1", "caBundle": "Cg=="}}
    variables = [{"name": "A", "value": "1"}, {"name": "B", "value": "$(A)"}]
    fields = {
        DEPLOYMENT: {"spec": web(container={"env": variables})["spec"]},
        STATEFUL_SET: {"spec": deployment("db")["spec"] | claims},
        JOB: {"spec": {"template": {"spec": pod}}},
        POD: {"spec": pod},
        CLAIM: {"spec": STORAGE},
        SERVICE: {"spec": {"type": "NodePort", "ports": [{"port": 80}]}},
        VALIDATING: {"webhooks": [hook | {"objectSelector": nothing}]},
    }
    name = kube.namespace
    objects = [an_object(k.api_version, k.name, name, **each) for k, each in fields.items()]

    async def specs():
        return [(await kube.raw(kind, name))[next(iter(each))] for kind, each in fields.items()]

    await kube.until(SERVICE_ACCOUNT, "default", bool)
    assert await platform.kubectl_apply(*objects)
    (injected,) = (await kube.raw(VALIDATING, name))["webhooks"]
    injected["clientConfig"]["caBundle"] = "aW5qZWN0ZWQ="
    await kube.patch(VALIDATING, name, {"webhooks": [injected]})
    before = await specs()
    await platform.start()
    await platform.create(directory("app", *objects), wait=False)
    await platform.until("Installed")
    assert await specs() == before

    reordered = web(container={"env": variables[::-1]})["spec"]
    await kube.patch(DEPLOYMENT, name, {"spec": reordered})
    await eventually(specs, lambda found: found == before)
    await platform.delete()


async def test_an_idle_kfdef_beside_an_autoscaler_makes_no_writes(platform, kube, proxy):
    async def until_replicas(name, number):
        await eventually(
            lambda: kube.raw(DEPLOYMENT, name), lambda live: live["spec"]["replicas"] == number
        )

    def files(**spec):
        return directory("app", web("in", **spec), web("out", **spec), autoscaler("in", 1))

    await platform.start()
    await platform.create(files(replicas=1), wait=False)
    await platform.until("Installed")
    await platform.operator.until_idle()
    writes = len(proxy.writes())

    # The real controller scales up to minReplicas, which needs no metrics.
    await kube.create(AUTOSCALER, "out", spec=autoscaler("out", 4)["spec"])
    await until_replicas("out", 4)
    scale = {"spec": {"replicas": 3}}
    await kube.patch(DEPLOYMENT, "in", scale, "scale")
    await kube.until(DEPLOYMENT, "in", lambda live: live.metadata.generation > 1)
    assert await platform.diff(files(replicas=1)) == {}
    await platform.operator.until_idle()
    assert proxy.writes()[writes:] == []

    for spec in {"replicas": 2, "minReadySeconds": 1}, {"minReadySeconds": 2}:
        await platform.change(files(**spec))
        await platform.until("Installed")
        found = [(await kube.raw(DEPLOYMENT, name))["spec"] for name in ("in", "out")]
        assert [each["replicas"] for each in found] == [3, 4]
        assert {each["minReadySeconds"] for each in found} == {spec["minReadySeconds"]}

    await kube.delete(AUTOSCALER, "out")
    await platform.change(files(replicas=2))
    await until_replicas("out", 2)
    await kube.patch(DEPLOYMENT, "out", scale, "scale")  # With no autoscaler, this is a hand edit.
    await until_replicas("out", 2)


async def test_an_immutable_field_is_named_and_only_an_opt_in_recreates(platform, kube):
    def files(word, **fields):
        pod = {"restartPolicy": "Never", "containers": [{"name": "c", "image": word}]}
        retention = {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}}
        stateful = deployment("db")["spec"] | {"serviceName": word} | retention
        objects = [
            deployment(word) | {"metadata": {"name": "web"}},
            an_object("batch/v1", "Job", "job", spec={"template": {"spec": pod}}),
            an_object("apps/v1", "StatefulSet", "db", spec=stateful),
            an_object("v1", CLAIM.name, "data", spec=STORAGE | {"storageClassName": word}),
            config_map("fixed", word, immutable=True, **fields),
        ]
        return directory("app", *objects)

    kinds = {"web": DEPLOYMENT, "job": JOB, "db": STATEFUL_SET, "data": CLAIM, "fixed": CONFIG_MAP}

    async def kept():
        found = {name: await kube.get(kind, name) for name, kind in kinds.items()}
        return {name for name, each in found.items() if each and each.uid == uids[name]}

    async def problems(count):
        def has_them(status):
            return len(status.applications[0].problems) == count and status.holds("Stalled")

        found = (await platform.until("Invalid", holds=has_them)).applications[0].problems
        return {each.object.split("/")[1]: each.message for each in found}

    await platform.start()
    await platform.create(files("old"), wait=False)
    await platform.until("Installed")
    uids = {name: (await kube.get(kind, name)).uid for name, kind in kinds.items()}

    await platform.change(files("new"))
    said = await problems(5)
    assert {name: message.partition(" cannot be changed")[0] for name, message in said.items()} == {
        "web": "spec.selector",
        "job": "spec.template",
        "db": "spec.serviceName",
        "data": "spec.storageClassName",
        "fixed": "data",
    }
    assert f"annotate it {RECREATE}=enabled" in said["web"]
    assert await kept() == kinds.keys()
    await kube.patch(DEPLOYMENT, "web", {"metadata": {"annotations": {RECREATE: "enabled"}}})
    assert "web" not in await problems(4)

    # An object that would be refused as a new one too is not deleted.
    broken = files("new", binaryData={"key": "YQ=="})
    changes = await platform.diff(broken, recreate=True)
    assert [name for name, each in changes.items() if each.action != "refused"] == ["Job job"]
    assert changes["Job job"].action == "recreate"
    await platform.change(broken, recreate=True)
    assert "duplicate of key" in (await problems(3))["fixed"]
    assert await kept() == {"db", "data", "fixed"}
    await platform.change(files("new"))
    said = await problems(2)
    assert "never recreated, since its data would be lost" in said["data"]
    assert "its claims would be deleted with it" in said["db"]
    assert await kept() == {"db", "data"}


async def test_health_is_followed_both_ways_and_an_unused_late_claim_is_healthy(platform, kube):
    late = {"provisioner": "example.test/disk", "volumeBindingMode": "WaitForFirstConsumer"}
    await kube.client.create(STORAGE_CLASS, STORAGE_CLASS.manifest(Key("", kube.namespace), **late))
    claim = an_object("v1", CLAIM.name, "data", spec=STORAGE | {"storageClassName": kube.namespace})
    group = f"{kube.namespace}.test"
    widgets = Kind(f"{group}/v1", "Widget", "widgets", Object)
    await platform.start()
    await platform.create(
        directory("app", claim, crd(group), an_object(f"{group}/v1", "Widget", "w"))
    )
    healthy = (await platform.until("Installed")).condition("Available")

    async def report(*conditions):
        await kube.patch(widgets, "w", {"status": {"conditions": conditions}})

    for cause in "DiskFull", "NoLicence":
        await report({"type": "Stalled", "status": "True", "reason": cause})
        message = f"Widget {kube.namespace}/w: it has failed: {cause}"
        status = await platform.until(
            "Unhealthy", holds=lambda s, said=message: s.condition("Available").message == said
        )
        assert (status.holds("Available"), status.holds("Degraded")) == (False, True)
    await report()
    status = await platform.until("Installed")
    assert (status.holds("Degraded"), status.condition("Stalled")) == (False, None)
    assert status.condition("Available").message == healthy.message

    scheduled = {"volume.kubernetes.io/selected-node": "a"}
    await kube.patch(CLAIM, "data", {"metadata": {"annotations": scheduled}})
    waiting = await kube.until_reason(KFDEF, "kf", "Available", "Progressing")
    assert waiting.message.endswith("data: waiting for a volume")
    await platform.delete()


async def test_a_server_side_apply_of_only_additions_stays(platform, kube):
    async def add(name):
        container = {"name": "c", "env": [{"name": name, "value": "1"}]}
        spec = {"template": {"spec": {"containers": [container]}}}
        addition = an_object("apps/v1", "Deployment", "web", spec=spec)
        assert await platform.kubectl_apply(addition, flags=["--server-side"])

    async def variables():
        return [each["name"] for each in (await pod_of(kube))["containers"][0].get("env", ())]

    await kube.create(DEPLOYMENT, "web", spec=web()["spec"])
    await add("BEFORE")
    # This apply shares no field with the source either, but it is what made the object.
    earlier = an_object("v1", "ConfigMap", "c", data={"old": "1"})
    assert await platform.kubectl_apply(earlier, flags=["--server-side"])
    await platform.start()
    await platform.create(directory("app", web(), config_map("c")), wait=False)
    await platform.until("Installed")
    assert await variables() == ["BEFORE"]
    assert (await kube.raw(CONFIG_MAP, "c"))["data"] == {"key": "1"}

    await add("AFTER")
    await platform.change(directory("app", web(minReadySeconds=1), config_map("c")))
    await platform.until("Installed")
    assert await variables() == ["AFTER"]


async def test_a_secret_with_a_blank_value_follows_its_source(platform, kube):
    def files(**values):
        return directory("app", an_object("v1", "Secret", "s", stringData=values))

    await platform.start()
    await platform.create(files(a="1", old="1", blank=None))
    await platform.until("Installed")
    await platform.change(files(a="1", blank=None))
    await platform.until("Installed")
    expected = {"a": "MQ==", "blank": ""}
    assert (await kube.raw(SECRET, "s"))["data"] == expected
    await kube.patch(SECRET, "s", {"stringData": {"a": "edited"}})
    await eventually(lambda: kube.raw(SECRET, "s"), lambda live: live["data"] == expected)


async def test_no_part_of_a_secrets_value_is_taken_for_a_fields_name(platform):
    secret = an_object("v1", "Secret", "s", stringData="a: .hunter2: expected b")
    (change,) = (await platform.diff(directory("app", secret))).values()
    assert change.detail.startswith("the server refused stringData with")


async def test_values_that_a_user_applies_to_an_empty_secret_stay(platform, kube):
    await platform.start()
    await platform.create(directory("app", an_object("v1", "Secret", "s")))
    await platform.until("Installed")
    assert await platform.kubectl_apply(an_object("v1", "Secret", "s", data={"pw": "bWluZQ=="}))
    live = await eventually(lambda: kube.raw(SECRET, "s"), lambda it: "last-applied" not in str(it))
    assert live["data"] == {"pw": "bWluZQ=="}
