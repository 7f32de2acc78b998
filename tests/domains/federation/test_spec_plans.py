"""What a spec is checked for, and the objects that are made from it."""

from dataclasses import replace

import pytest

from farshore.domains.federation.api.builtin import SERVICE, Service
from farshore.domains.federation.api.learning import SIDECAR_IMAGE
from farshore.domains.federation.plans.placement import placement_of
from farshore.domains.federation.plans.spec import check
from farshore.kube.objects import Object
from farshore.runtime.plan import InvalidSpec
from tests.domains.federation.plans import (
    KEYS,
    a_child,
    a_learning,
    env_of,
    made,
    plan,
    pod_in,
    seeing,
)
from tests.support.federation import (
    dedicated_spec,
    openfl_spec,
    shared_spec,
)
from tests.support.plans import build


def listening(**listener):
    return openfl_spec(server={"listeners": [listener]})


def placed(**selector):
    placement = {"predicates": [{"requiredClusterSelector": selector}]}
    return dedicated_spec(client={"placement": placement})


BAD_SPECS = {
    "spec.framework must be spelt flower": shared_spec(framework="Flower"),
    "spec.server.image": shared_spec(server={"image": None}),
    "spec.client.image": shared_spec(client={"image": None}),
    "spec.server.rounds must not": shared_spec(server={"rounds": -1}),
    "spec.server.rounds must be at least 1": openfl_spec(server={"rounds": None}),
    "spec.server.listeners must": openfl_spec(server={"listeners": None}),
    "spec.server.listeners[0].type": listening(type="Route"),
    "spec.server.listeners[0].port": listening(type="NodePort", port=70000),
    "spec.server.listeners[0].ip": listening(type="NodePort", ip="hub:80"),
    "spec.server.storage must": openfl_spec(server={"storage": None}),
    "spec.server.storage.type": openfl_spec(server={"storage": {"type": "HostPath"}}),
    "spec.server.storage.path": shared_spec(server={"storage": {"path": "/model.pt"}}),
    "spec.server.storage.name must not": dedicated_spec(
        server={"storage": {"name": "fl-superlink"}}
    ),
    "spec.server.storage.s3.bucketName": shared_spec(server={"storage": {"type": "S3Bucket"}}),
    "spec.client.placement must name the claim": openfl_spec(client={"placement": None}),
    "spec.client.placement.predicates[0].requiredClusterSelector": placed(labelSelecter={}),
    "spec.client.placement: only OCM": placed(celSelector={"celExpressions": ["true"]}),
    "spec.client.placement.numberOfClusters": shared_spec(
        server={"minAvailableClients": 2}, client={"placement": {"numberOfClusters": 1}}
    ),
    "spec.client.supernode must be HOST:PORT": shared_spec(client={"supernode": "node.ns"}),
    "spec.client.supernode must be SERVICE": shared_spec(client={"supernode": "10.0.0.1:9094"}),
    "spec.server.superlink": shared_spec(server={"superlink": "http://link:9091"}),
    "spec.flower.runConfig.sizes": shared_spec(flower={"runConfig": {"sizes": [1]}}),
}


@pytest.mark.parametrize(("start", "spec"), BAD_SPECS.items(), ids=BAD_SPECS)
def test_a_bad_spec_fails_with_its_field_and_makes_nothing(start, spec):
    found = plan(a_learning(spec, sites=[]))
    assert (found.status.phase, found.effects) == ("Failed", ())
    assert found.status.message.startswith(start)


def test_a_name_too_long_for_its_children_is_refused():
    with pytest.raises(InvalidSpec, match="at most 53"):
        check(a_learning(shared_spec(), "x" * 54))


def test_the_quorum_is_one_unless_it_is_given():
    status = plan(a_learning(shared_spec(), sites=[])).status
    assert status.phase == "Waiting"
    assert status.message.startswith("Expected 1 clusters, but only 0 meet the criteria")


@pytest.mark.parametrize(
    ("supernode", "namespace"),
    [
        ("node.addon:9094", "addon"),
        ("node.addon.svc.cluster.local:9094", "addon"),
        ("node:1", "there"),
    ],
)
def test_executors_run_in_the_supernodes_namespace(supernode, namespace):
    learning = a_learning(shared_spec(client={"via": "Direct", "supernode": supernode}), sites=[])
    sites = replace(seeing(learning).sites, secrets=[build(Object, "a")])
    assert [each.namespace for each in plan(learning, sites=sites).status.sites] == [namespace]


def matches(*terms):
    fields = ("key", "operator", "values")
    return {"matchExpressions": [dict(zip(fields, each, strict=False)) for each in terms]}


@pytest.mark.parametrize(
    ("selector", "admitted"),
    [
        ({}, True),
        ({"labelSelector": {"matchLabels": {"gpu": "yes"}}}, True),
        ({"labelSelector": {"matchLabels": {"gpu": "no"}}}, False),
        ({"labelSelector": matches(("zone", "NotIn", ["eu"]), ("gpu", "In", ["yes"]))}, True),
        ({"labelSelector": matches(("gpu", "DoesNotExist"))}, False),
        ({"claimSelector": matches(("shard", "Exists"))}, True),
        ({"claimSelector": matches(("gpu", "Exists"))}, False),
    ],
)
def test_direct_sites_are_chosen_by_ocms_selectors(selector, admitted):
    placement = placement_of(a_learning(placed(**selector)).spec)
    assert placement.admit({"gpu": "yes"}, {"shard": "1"}) == admitted


def test_shared_executors_are_upstreams_with_a_volume_and_no_telemetry():
    objects = made(a_learning(shared_spec()))
    assert list(objects) == ["Deployment fl-clientapp", "Deployment fl-serverapp"]
    client, server = (pod_in(each)["containers"][0] for each in objects.values())
    assert client["args"] == [
        *("--insecure", "--appio-api-address=flower-supernode.flower-addon:9094"),
        "--plugin-type=clientapp",
    ]
    assert (server["name"], server["imagePullPolicy"]) == ("superexec", "Always")
    assert server["args"][1] == "--appio-api-address=superlink.flower-system:9091"
    assert env_of(server)["FLOWER_MODEL_OUTPUT_PATH"] == "/models/fl.model"
    assert server["volumeMounts"] == [{"name": "model-volume", "mountPath": "/models"}]


@pytest.mark.parametrize("spec", [shared_spec(), dedicated_spec()], ids=["shared", "dedicated"])
def test_no_flower_process_calls_home(spec):
    objects = made(a_learning(spec, run={"flowerVersion": "1.42.0"}), keys=KEYS)
    pods = [pod_in(each) for name, each in objects.items() if name.startswith(("Job", "Deploy"))]
    containers = [c for pod in pods for c in (*pod.get("initContainers", ()), *pod["containers"])]
    quiet = {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1"}
    assert [quiet.items() <= env_of(each).items() for each in containers] == [True] * 3


def test_a_dedicated_superlink_keeps_state_and_sees_no_nodes_key():
    objects = made(a_learning(dedicated_spec(), run={}), keys=KEYS)
    volumes = {each["name"]: each for each in pod_in(objects["Job fl-run"])["volumes"]}
    assert volumes["superlink-state"]["persistentVolumeClaim"] == {"claimName": "fl-superlink"}
    assert "node-0.key" not in str(volumes["keys"]) and "node-0.pub" in str(volumes["keys"])
    assert [each["targetPort"] for each in objects["Service fl-superlink"]["spec"]["ports"]] == [
        "sites"
    ]
    assert "Deployment fl-supernode" not in objects, "a node whose key is unknown would exit"


def test_two_dedicated_runs_have_nothing_in_common():
    run = {"flowerVersion": "1.42.0"}
    one, two = (made(a_learning(dedicated_spec(), name, run=run), keys=KEYS) for name in "xy")
    assert len(one) == 7 and one.keys().isdisjoint(two)
    assert one["Service x-superlink"]["spec"]["selector"] == {"job-name": "x-run"}


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        (shared_spec, "Deployment fl-clientapp"),
        (dedicated_spec, "Deployment fl-supernode"),
        (openfl_spec, "Job fl-client"),
    ],
)
def test_pod_settings_reach_their_role_alone(spec, name):
    settings = {
        "env": [{"name": "FLWR_TELEMETRY_ENABLED", "value": "mine"}],
        "resources": {"limits": {"nvidia.com/gpu": 1}},
        "volumes": [{"name": "data", "hostPath": {"path": "/data"}}],
        "volumeMounts": [{"name": "data", "mountPath": "/d"}],
        "imagePullSecrets": [{"name": "login"}],
    }
    learning = a_learning(spec(client={"pod": settings}), run={"flowerVersion": "1.42.0"})
    objects = made(learning, keys=KEYS)
    pod = pod_in(objects.pop(name))
    (container,) = pod["containers"]
    assert (container["resources"], pod["imagePullSecrets"]) == (
        settings["resources"],
        [{"name": "login"}],
    )
    assert settings["volumes"][0] in pod["volumes"]
    assert settings["volumeMounts"][0] in container["volumeMounts"]
    assert env_of(container)["FLWR_TELEMETRY_ENABLED"] == "mine"
    assert "gpu" not in str(objects)


@pytest.mark.parametrize(
    ("spec", "name"), [(shared_spec(), "Deployment fl-serverapp"), (openfl_spec(), "Job fl-server")]
)
def test_the_metrics_sidecar_runs_as_one_and_ends_with_the_app(spec, name):
    learning = a_learning(spec, metadata={"annotations": {SIDECAR_IMAGE: "obs:1"}})
    pod = pod_in(made(learning)[name])
    (sidecar,), (app,) = pod["initContainers"], pod["containers"]
    assert (sidecar["restartPolicy"], sidecar["args"][0]) == ("Always", "-mode=sidecar")
    assert sidecar["args"][-2:] == ["server", "--num-rounds"] and pod["shareProcessNamespace"]
    assert sidecar["volumeMounts"][0] in app["volumeMounts"]


def test_each_bucket_gets_a_volume_and_a_handle_of_its_own():
    spec = shared_spec(server={"storage": {"type": "S3Bucket", "s3": {"bucketName": "b"}}})
    handles = set()
    for name in ("one", "two"):
        objects = made(a_learning(spec, name), claim=None)
        bound = objects["PersistentVolumeClaim models"]["spec"]["volumeName"]
        handles.add(objects[f"PersistentVolume {bound}"]["spec"]["csi"]["volumeHandle"])
    assert len(handles) == 2


@pytest.mark.parametrize(("port", "node_port"), [(8080, None), (31531, 31531)])
def test_only_a_port_in_the_range_is_asked_for_as_a_node_port(port, node_port):
    service = made(a_learning(listening(type="NodePort", port=port)))["Service fl-server"]
    assert service["spec"]["ports"][0].get("nodePort") == node_port


@pytest.mark.parametrize(
    ("ingress", "addresses"),
    [([], []), ([{"hostname": "lb.example"}], ["lb.example:80"]), ([{"ip": "::1"}], ["[::1]:80"])],
)
def test_a_load_balancers_address_is_waited_for(ingress, addresses):
    learning = a_learning(listening(type="LoadBalancer", port=80), sites=[], listeners=[])
    fields = {"spec": {"ports": [{"port": 80}]}, "status": {"loadBalancer": {"ingress": ingress}}}
    status = plan(learning, hub=[a_child(SERVICE, Service, "fl-server", **fields)]).status
    assert [each.address for each in status.listeners] == addresses
    assert ("No load balancer" in status.message) == (not addresses)
