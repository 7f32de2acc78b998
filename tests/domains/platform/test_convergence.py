"""Whatever is done to an object, it ends as a fresh apply of the source, plus users' additions."""

import asyncio
import json
import os
import random

import pytest

from farshore.domains.platform.api import KFDEF
from farshore.domains.platform.diff import difference
from farshore.domains.platform.plans.objects import MARK
from farshore.kube.errors import Conflict
from farshore.kube.objects import without_nulls
from tests.domains.platform.kinds import CONFIG_MAP, DEPLOYMENT, SERVICE
from tests.domains.platform.repos import an_object, directory
from tests.support.waiting import eventually

KINDS = (DEPLOYMENT, SERVICE, CONFIG_MAP)
SEEDS = range(int(os.environ.get("FARSHORE_TEST_SEEDS", 2)))
RESTARTED = {"kubectl.kubernetes.io/restartedAt": "2030-01-01T00:00:00Z"}

STRATEGIES = [{"type": "Recreate"}, {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 2}}]
VALUES = [
    {"value": "1"},
    {"value": "2"},
    {"valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
]
HANDLERS = [{"httpGet": {"port": 80}}, {"tcpSocket": {"port": 80}}, {"exec": {"command": ["true"]}}]
VOLUMES = [{"emptyDir": {}}, {"configMap": {"name": "a"}}, {"secret": {"secretName": "a"}}]


def source(chance, name):
    """A Deployment, a Service and a ConfigMap, each with a random choice of fields."""

    def maybe(*values):
        return chance.choice([None, *values])

    def some(keys):
        return chance.sample(keys, chance.randint(0, len(keys)))

    volumes = [{"name": each, **chance.choice(VOLUMES)} for each in some("vw")]
    containers = [
        {
            "name": each,
            "image": chance.choice(["app:1", "app:2", "app:latest"]),
            "args": maybe(["a"], ["a", "b"]),
            "env": [{"name": key, **chance.choice(VALUES)} for key in some("ABC")] or None,
            "livenessProbe": maybe(*HANDLERS),
            "resources": maybe({"limits": {"cpu": "1"}}, {"requests": {"cpu": "2"}}),
            "volumeMounts": [{"name": v["name"], "mountPath": f"/{v['name']}"} for v in volumes]
            or None,
        }
        for each in ["main", *some(["side"])]
    ]
    pod = {"containers": containers, "volumes": volumes or None, "serviceAccountName": maybe("a")}
    labels = {"app": name}
    template = {"metadata": {"labels": labels, "annotations": maybe({"a": "1"})}, "spec": pod}
    workload = {
        "selector": {"matchLabels": labels},
        "replicas": maybe(0, 2),
        "strategy": maybe(*STRATEGIES),
        "template": template,
    }
    ports = [
        {"name": each, "port": base + chance.randint(0, 1), "targetPort": maybe(8080, "web")}
        for each, base in [("http", 80), *some([("admin", 90)])]
    ]
    service = {
        "type": maybe("ClusterIP", "NodePort"),
        "sessionAffinity": maybe("ClientIP"),
        "selector": maybe(labels, labels | {"tier": "web"}),
        "ports": ports,
    }
    data = {key: chance.choice("12") for key in ["a", *some("bc")]}
    fields = [{"spec": workload}, {"spec": service}, {"data": data}]
    return [
        without_nulls(
            an_object(kind.api_version, kind.name, name, metadata={"labels": maybe(labels)}, **each)
        )
        for kind, each in zip(KINDS, fields, strict=True)
    ]


def edit_by_hand(chance, live, given):
    """Change or remove only what the source says, often to something that contradicts it."""
    if live["kind"] == "ConfigMap":
        del live["data"]["a"]
        live.setdefault(chance.choice(["data", "binaryData"]), {})["a"] = "ZWRpdA=="
        return
    spec, wanted = live["spec"], given["spec"]
    if live["kind"] == "Service":
        spec["ports"][0]["port"] = 70
        spec |= {"selector": {"other": "pods"}} if "selector" in wanted else {}
        return
    if chance.random() < 0.3:  # Only the order changes.
        containers = spec["template"]["spec"]["containers"]
        for each in containers, *(container.get("env", []) for container in containers):
            each.reverse()
        return
    if "strategy" in wanted:
        spec["strategy"] = chance.choice(STRATEGIES)
    if "replicas" in wanted:
        spec["replicas"] = 1
    pod = spec["template"]["spec"]
    main = pod["containers"][0]
    main["image"] = "edited:1"
    main.pop("args", None)
    main["env"] = [{"name": each["name"], **chance.choice(VALUES)} for each in main.get("env", [])]
    if "livenessProbe" in main:
        main["livenessProbe"] = chance.choice(HANDLERS)
    pod["volumes"] = [{"name": v["name"], **chance.choice(VOLUMES)} for v in pod.get("volumes", [])]


def comparable(manifest):
    """Leave out our marks, and what the server allocates or a controller records."""
    metadata, spec = manifest["metadata"], manifest.get("spec", {})
    for allocated in "clusterIP", "clusterIPs":
        spec.pop(allocated, None)
    for port in spec.get("ports", ()):
        port["nodePort"] = "nodePort" in port
    labels = {k: v for k, v in metadata.get("labels", {}).items() if "/instance-" not in k}
    annotations = metadata.get("annotations", {}).keys()
    rest = {key: manifest.get(key) for key in ("spec", "data", "binaryData")}
    return labels, annotations - {MARK, "deployment.kubernetes.io/revision"}, rest


class Trial:
    """One KfDef. It takes four steps, since a fifth repair in a minute would be delayed."""

    def __init__(self, platform, chance, name):
        self.platform, self.kube, self.chance, self.name = platform, platform.kube, chance, name
        self.source = source(chance, name)
        self.has_additions = False

    async def start(self):
        if self.chance.random() < 0.7:
            assert await self.platform.kubectl_apply(*source(self.chance, self.name))
        await self.platform.create(directory("app", *self.source), self.name, wait=False)

    async def edit_source(self):
        self.source = source(self.chance, self.name)
        files, before = directory("app", *self.source), await self.live()
        foretold = await self.platform.diff(files, self.name)
        await self.platform.change(files, self.name)
        await self.platform.until("Installed", self.name)
        for old, new in zip(before, await self.live(), strict=True):
            change = foretold.get(f"{old['kind']} {self.name}")
            lines = change.detail.splitlines() if change else []
            assert changed(lines) == changed(difference(old, new))

    async def edit_objects(self):
        for kind, given in zip(KINDS, self.source, strict=True):
            seed = self.chance.random()
            await self.update(kind, lambda o, s=seed, g=given: edit_by_hand(random.Random(s), o, g))

    async def take_over(self):
        # kubectl's own patch is sometimes invalid. What it did apply has to be undone all the same.
        await self.platform.kubectl_apply(*source(self.chance, self.name))

    async def add(self):
        self.has_additions = True
        for kind in KINDS:
            await self.update(kind, add_to)

    async def update(self, kind, change):
        path = kind.path(self.kube.namespace, self.name)
        while True:
            change(live := await self.kube.raw(kind, self.name))
            try:
                query = {"fieldManager": "kubectl-edit"}
                return await self.kube.client.transport.request("PUT", path, query, live)
            except Conflict:
                continue

    async def live(self):
        return await asyncio.gather(*(self.kube.raw(kind, self.name) for kind in KINDS))

    async def check(self):
        await self.platform.until("Installed", self.name)
        for kind, manifest in zip(KINDS, json.loads(json.dumps(self.source)), strict=True):
            manifest["metadata"]["name"] = "fresh"
            if self.has_additions:
                add_to(manifest)
            path, request = kind.path(self.kube.namespace), self.kube.client.transport.request
            fresh = comparable(json.loads(await request("POST", path, {"dryRun": "All"}, manifest)))
            try:
                await eventually(
                    lambda kind=kind: self.kube.raw(kind, self.name),
                    lambda live, fresh=fresh: comparable(live) == fresh,
                )
            except AssertionError:
                assert comparable(await self.kube.raw(kind, self.name)) == fresh
                raise


def add_to(manifest):
    """Add a label, a key and the annotation of `kubectl rollout restart`."""
    manifest["metadata"].setdefault("labels", {})["team"] = "vision"
    if manifest["kind"] == "Deployment":
        manifest["spec"]["template"]["metadata"].setdefault("annotations", {}).update(RESTARTED)
    elif manifest["kind"] == "ConfigMap":
        manifest["data"]["service-ca.crt"] = "injected"


def changed(lines):
    unforeseeable = ("nodePort", "deployment.kubernetes.io/revision")
    edits = (
        each for each in lines if each[0] in "+-" and not any(u in each for u in unforeseeable)
    )
    return sorted(edits)


@pytest.mark.sampled
@pytest.mark.parametrize("seed", SEEDS)
async def test_objects_converge_on_the_source_and_then_stay(platform, proxy, seed):
    chance = random.Random(seed)
    await platform.start()
    for number in range(2):
        trial = Trial(platform, chance, f"app-{number}")
        steps = [trial.edit_source, trial.edit_objects, trial.take_over, trial.add]
        for step in trial.start, *chance.sample(steps, 4), trial.edit_source:
            await step()
            await trial.check()
            await platform.operator.until_idle()
            writes = len(proxy.writes(f"/{trial.name}"))
            passes = await platform.operator.metric("controller_runtime_reconcile_total")
            poke = {"metadata": {"labels": {"pass": str(passes)}}}
            await platform.kube.patch(KFDEF, trial.name, poke)
            await platform.operator.until_metric("controller_runtime_reconcile_total", passes + 1)
            await platform.operator.until_idle()
            assert proxy.writes(f"/{trial.name}")[writes:] == []
