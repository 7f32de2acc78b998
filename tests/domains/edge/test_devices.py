"""Topics, discovery, metrics and Deployments, on a real API server and broker."""

from farshore.domains.edge.plans.deployment import DEPLOYMENT
from farshore.kube.kinds import NAMESPACE
from farshore.kube.objects import Key
from farshore.kube.pods import POD
from farshore.local.broker import own_topics_acl
from farshore.mqtt.topics import Channel
from tests.support import guests
from tests.support.edge import PROPLET, TASK, proplet_spec, task_spec
from tests.support.mqtt import CLIENTS, PREFIX, Peer
from tests.support.stock_proplet import StockProplet
from tests.support.waiting import eventually

DROPPED = 'farshore_edge_messages_dropped_total{{reason="{}"}}'.format


async def test_our_agents_commands_do_not_reach_the_stock_proplets_beside_it(edge):
    await edge.start()
    await edge.agent()
    device = await edge.stock()
    await edge.task("ours", on="agent-1")
    assert (await edge.ended("ours")).results == "42"
    theirs = await edge.task("theirs", on="device-1")
    await device.report((await device.until_start())["id"])

    assert (await edge.ended("theirs")).results == "42"
    assert [start["id"] for start in device.heard("start")] == [theirs.uid]
    assert [each.status.topics for each in await edge.kube.list(PROPLET)] == ["Own", "Shared"]


async def test_under_the_acl_no_device_can_read_or_answer_for_another(edge):
    stock = f"user device-1\ntopic readwrite {PREFIX}control/#\n"
    await edge.broker.start(
        CLIENTS, acl=own_topics_acl(Channel("acme", "line"), "operator") + stock
    )
    await edge.start()
    await edge.agent("agent-1", "--topics=own")
    neighbour = await edge.connect(Peer(edge.broker, "agent-2", ["#"])).ready()
    device = await edge.stock()
    task = await edge.task(module=guests.NAP, inputs=[3000], on="agent-1")
    await edge.kube.until_phase(TASK, "task", "running")

    forged = {"task_id": task.uid, "proplet_id": "agent-1", "results": "forged"}
    for owner in ("agent-1", "agent-2"):  # The broker stops the first, and the operator the second.
        await neighbour.publish(f"devices/{owner}/out/control/proplet/results", forged)
    await device.publish("control/proplet/results", forged)
    await device.publish("control/proplet/alive", {"proplet_id": "agent-1", "status": "offline"})
    await edge.operator.until_metric(DROPPED("wrong_device"), 3)

    assert int((await edge.ended()).results)
    assert neighbour.heard("start") == device.heard("start") == []
    assert await edge.kube.events("agent-1") == []


async def test_unknown_devices_get_a_proplet_only_if_discovery_is_on(edge):
    await edge.start()
    device = edge.connect(StockProplet(edge.broker, "device-1"))
    await device.boot()
    await device.publish("control/proplet/results", b"junk, to see that all before it is in")
    await edge.operator.until_metric(DROPPED("junk"), 1)
    assert await edge.kube.list(PROPLET) == []

    edge.operator.kill()
    await edge.start("--discover-devices")
    await device.publish("control/proplet/create", {"proplet_id": "Barn/Door 7"})
    found = await edge.kube.until_phase(PROPLET, "discovered-device-1", "Running")
    assert (found.spec.external.device_type, found.spec.connection_config.channel_id) == (
        "external",
        "line",
    )
    odd, _ = await eventually(lambda: edge.kube.list(PROPLET), lambda found: len(found) == 2)
    assert (odd.name[:23], odd.device) == ("discovered-barn-door-7-", "Barn/Door 7")


async def test_metrics_reach_status_and_prometheus_without_a_write_each(edge, proxy):
    await edge.start()
    device = await edge.stock()
    task = await edge.task()
    await device.until_start(task)
    stamp = {"timestamp": {"secs_since_epoch": 1, "nanos_since_epoch": 0}, "proplet_id": "device-1"}

    async def report(percent):
        usage = {"cpu_metrics": {"percent": percent}, "memory_metrics": {"rss_bytes": 4096}}
        await device.publish("control/proplet/metrics", stamp | usage)
        guest = {"cpu_percent": percent, "memory_percent": 0.5, "memory_bytes": 1024}
        await device.publish(
            "control/proplet/task_metrics", stamp | {"task_id": task.uid, "metrics": guest}
        )

    await report(12.5)
    for kind, name in ((PROPLET, "device-1"), (TASK, "task")):
        measured = await edge.kube.until(kind, name, lambda obj: obj.status.latest_metrics)
        assert measured.status.latest_metrics.cpu_milli_percent == 12500
    proxy.requests.clear()
    for percent in range(20, 30):
        await report(percent)
    for series in ("device", "task"):
        await edge.operator.until_metric(f"farshore_edge_{series}_cpu_percent", 29)
    assert proxy.writes() == []

    await device.report(task.uid)
    assert (await edge.ended()).latest_metrics.cpu_milli_percent == 29000
    assert await edge.operator.metric("farshore_edge_task_cpu_percent") == 0


async def test_a_device_past_the_rate_limit_is_dropped_and_its_result_still_counts(edge):
    await edge.start()
    device = await edge.stock()
    task = await edge.task()
    await device.until_start(task)
    for _ in range(3000):
        device.send("control/proplet/metrics", {"proplet_id": "device-1"})
    await device.report(task.uid)
    assert (await edge.ended()).results == "42"
    assert await edge.operator.metric(DROPPED("rate_limit")) > 0
    assert "over the rate limit" in edge.operator.log


async def test_an_operator_for_one_namespace_leaves_the_others_alone(edge):
    await edge.start()
    device = await edge.stock()
    other = f"{edge.kube.namespace}-other"
    await edge.kube.client.create(NAMESPACE, NAMESPACE.manifest(Key("", other)))
    key = Key(other, "task")
    await edge.kube.client.create(TASK, TASK.manifest(key, spec=task_spec()))
    await device.until_start(await edge.task())
    assert (await edge.kube.client.get(TASK, key)).status.conditions == ()


async def create_in_cluster(edge, **k8s):
    spec = proplet_spec("device-1", type="k8s", k8s={"image": "proplet:1"} | k8s)
    spec["connectionConfig"]["apiKeySecretRef"] = {"name": "login", "key": "key"}
    return await edge.kube.create(PROPLET, "pod", spec=spec | {"resources": {"cpu": "50m"}})


async def container(edge):
    deployment = await edge.kube.raw(DEPLOYMENT, "pod-proplet")
    return deployment["spec"]["template"]["spec"]["containers"][0]


async def test_a_k8s_proplet_is_running_only_once_its_pod_is_ready_and_heard(edge):
    await edge.start()
    await create_in_cluster(edge, env={"livelinessInterval": "2s", "halEnabled": False})
    await edge.kube.until_reason(PROPLET, "pod", "Ready", "DeploymentNotReady")
    made = await container(edge)
    env = {each["name"]: each.get("value") or each["valueFrom"] for each in made["env"]}
    assert (made["name"], made["imagePullPolicy"]) == ("pod-proplet", "Always")
    assert made["resources"] == {"requests": {"cpu": "50m"}}
    assert env["PROPLET_API_KEY"] == {"secretKeyRef": {"name": "login", "key": "key"}}
    assert (env["PROPLET_ENTITY_ID"], env["PROPLET_CLIENT_ID"]) == ("device-1", "device-1")
    assert (env["PROPLET_LIVELINESS_INTERVAL"], env["PROPLET_MQTT_TIMEOUT"]) == ("2", "30")
    assert (env["PROPLET_HAL_ENABLED"], env["PROPLET_MQTT_QOS"]) == ("false", "0")

    (pod,) = await eventually(lambda: edge.kube.list(POD))
    ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    await edge.kube.patch(POD, pod.name, {"status": ready}, "status")  # As a kubelet would.
    await edge.kube.until_reason(PROPLET, "pod", "Ready", "PropletInitializing")
    await edge.connect(StockProplet(edge.broker, "device-1")).boot()
    status = (await edge.kube.until_phase(PROPLET, "pod", "Running")).status
    assert status.k8s_status.ready_replicas == 1
    assert status.condition("Ready").reason == "DeploymentReady"


async def test_a_deployment_follows_its_proplet_and_two_replicas_are_refused(edge):
    await edge.start()
    await create_in_cluster(edge, replicas=2, env={"location": "barn"})
    refusal = await edge.kube.until_reason(PROPLET, "pod", "Ready", "InvalidSpec")
    assert "share one MQTT identity" in refusal.message
    assert await edge.kube.list(DEPLOYMENT) == []

    await edge.kube.patch(PROPLET, "pod", {"spec": {"k8s": {"replicas": 1}}})
    await edge.kube.until(DEPLOYMENT, "pod-proplet", bool)
    await edge.kube.patch(PROPLET, "pod", {"spec": {"k8s": {"env": None}}})
    await eventually(lambda: container(edge), lambda made: "barn" not in str(made))
    await edge.kube.patch(DEPLOYMENT, "pod-proplet", {"spec": {"replicas": 3}})
    await edge.kube.until(DEPLOYMENT, "pod-proplet", lambda each: each.spec.replicas == 1)
