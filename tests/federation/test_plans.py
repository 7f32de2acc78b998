"""The plans, with no I/O."""

from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta

import pytest

from farshore.federation.api.builtin import DEPLOYMENT, JOB, SERVICE, Runner, Service
from farshore.federation.api.learning import SIDECAR_IMAGE, Learning
from farshore.federation.api.ocm import WORK_SET, Work
from farshore.federation.plans.children import GENERATION, OWNER_UID, Children, Taken, adoption
from farshore.federation.plans.effects import Put
from farshore.federation.plans.flower.report import Ending, Report, hear
from farshore.federation.plans.learning import plan_learning
from farshore.federation.plans.placement import wishes_of
from farshore.federation.plans.release import PATIENCE, plan_deletion
from farshore.federation.plans.seen import Seen
from farshore.federation.plans.sites.direct import CLAIM_PREFIX, DirectSites, Outpost
from farshore.federation.plans.sites.ocm import GATE_PATIENCE, OcmSites
from farshore.federation.plans.spec import check, layout_of
from farshore.federation.reports import unheard_reports
from farshore.kube.errors import Conflict, Forbidden, Invalid, Unreachable
from farshore.kube.objects import Key, Object
from farshore.kube.pods import POD, Pod
from farshore.runtime.plan import InvalidSpec, Outcome
from tests.support.federation import (
    DATA_CLAIM,
    dedicated_spec,
    openfl_spec,
    report_line,
    shared_spec,
)
from tests.support.plans import NOW, build, described

SITES = [{"name": "a", "namespace": "there", "data": "/d", "health": "Pending"}]
UP = {"availableReplicas": 1, "ready": 1}
FAILED = {"conditions": [{"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}]}
COMPLETE = {"conditions": [{"type": "Complete", "status": "True"}]}
KEYS = {"ca.crt": b"ca", "node-0.key": b"key"}


def a_learning(spec, name="fl", metadata=None, **status):
    """One whose sites are chosen, unless `status` says otherwise."""
    metadata = {"generation": 1} | (metadata or {})
    bare = build(Learning, name, metadata=metadata, spec=spec)
    taken_up = {
        "layout": layout_of(bare.spec),
        "via": bare.spec.client.via,
        "observedGeneration": 1,
    }
    chosen = {"sites": SITES, "startTime": NOW, "listeners": [{"address": "hub:31000"}]}
    chosen["destination"] = {"claim": "models", "file": "on-record"}
    return build(Learning, name, metadata=metadata, spec=spec, status=taken_up | chosen | status)


def a_child(kind, model, name, labels=None, namespace="ns", **fields):
    labels = {OWNER_UID: "FL", GENERATION: "1"} | (labels or {})
    metadata = {"labels": labels, "namespace": namespace, "creationTimestamp": NOW}
    return kind, build(model, name, metadata=metadata, **fields)


def runner(kind, name, status=UP, **details):
    return a_child(kind, Runner, name, status=status, **details)


def seeing(learning, hub=(), there=(), trouble="", **more):
    outposts = {"a": Outpost(Children(learning, there, "a"), "there", trouble)}
    sites = DirectSites(learning, [], outposts)
    return Seen(**{"hub": Children(learning, hub), "sites": sites, "has_claim": True} | more)


def plan(learning, now=NOW, **seen):
    return plan_learning(learning, seeing(learning, **seen), now)


def made(learning, **seen):
    """The manifests that a plan makes, by kind and name."""
    effects = [each for each in plan(learning, **seen).effects if hasattr(each, "manifest")]
    return {f"{each.kind.name} {Key.of(each.manifest).name}": each.manifest for each in effects}


def pod_in(manifest):
    return manifest["spec"]["template"]["spec"]


def env_of(container):
    return {each["name"]: each.get("value") for each in container["env"]}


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
    wishes = wishes_of(a_learning(placed(**selector)).spec)
    assert wishes.admit({"gpu": "yes"}, {"shard": "1"}) == admitted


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
        objects = made(a_learning(spec, name), has_claim=False)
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


SERVER_APP = runner(DEPLOYMENT, "fl-serverapp")
CLIENT_APP = runner(DEPLOYMENT, "fl-clientapp", namespace="there")


def test_a_run_is_on_record_before_its_driver_is_made():
    seen = {"hub": [SERVER_APP], "there": [CLIENT_APP]}
    first = plan(a_learning(shared_spec()), **seen)
    assert first.status.run is not None and first.effects == []
    second = plan(a_learning(shared_spec(), run={}), **seen)
    assert described(second.effects) == ["put ConfigMap fl-run", "put Job fl-run"]


def test_an_executor_that_cannot_start_is_named_with_its_site():
    ended = {"name": "superexec", "restartCount": 2, "lastState": {"terminated": {"exitCode": 2}}}
    labels = {"app.kubernetes.io/instance": "fl-clientapp"}
    pod = a_child(POD, Pod, "p", labels, status={"containerStatuses": [ended]})
    there = [runner(DEPLOYMENT, "fl-clientapp", {}, namespace="there"), pod]
    status = plan(a_learning(shared_spec()), hub=[SERVER_APP], there=there).status
    assert (status.phase, status.run) == ("Waiting", None)
    assert status.message == (
        "Waiting for a (the Deployment fl-clientapp has no ready pod: "
        "container superexec exited with code 2)"
    )


@pytest.mark.parametrize(
    ("driver", "report", "phase", "reason"),
    [
        (UP, Report(run_id="7", round=2), "Running", None),
        (UP, None, "Running", None),
        (UP, Report(run_id="7", ending=Ending("Trained", "", True)), "Completed", "Trained"),
        (UP, Report(run_id="7", ending=Ending("NoResults", "")), "Failed", "NoResults"),
        (UP, Report(run_id="8"), "Failed", "RunLost"),
        (FAILED, None, "Failed", "DriverFailed"),
    ],
)
def test_how_a_flower_run_stands(driver, report, phase, reason):
    learning = a_learning(shared_spec(), phase="Running", run={"id": "7"})
    hub = [SERVER_APP, runner(JOB, "fl-run", driver)]
    found = plan(learning, hub=hub, there=[CLIENT_APP], report=report)
    verdict = found.status.condition("Completed")
    assert (found.status.phase, verdict and verdict.reason) == (phase, reason)
    assert (found.status.model is not None) == (phase == "Completed")
    assert not (verdict and found.effects), "the verdict is stored before anything is removed"


def test_an_openfl_server_that_gives_up_fails_the_run():
    status = plan(a_learning(openfl_spec()), hub=[runner(JOB, "fl-server", FAILED)]).status
    assert status.message == "At the hub, the Job fl-server failed: BackoffLimitExceeded"


def test_a_run_that_stays_blocked_fails_at_its_deadline():
    spec, seen = shared_spec(progressDeadlineSeconds=60), {"hub": [SERVER_APP], "trouble": "down"}
    first = plan(a_learning(spec), **seen)
    assert first.wake_at == NOW + timedelta(seconds=60)
    waited = a_learning(spec, conditions=first.status.conditions)
    assert (
        plan(waited, first.wake_at, **seen).status.message
        == "Blocked for 60 s. Cannot reach a (down)"
    )


@pytest.mark.parametrize(
    ("error", "phase"),
    [
        (Conflict(409, ""), "Waiting"),
        (Unreachable(""), "Waiting"),
        (Forbidden(403, "quota"), "Waiting"),
        (Invalid(422, "no"), "Failed"),
    ],
)
def test_only_a_refusal_of_the_content_is_final(error, phase):
    learning = a_learning(shared_spec())
    effect = Put(learning, DEPLOYMENT, DEPLOYMENT.manifest(Key("ns", "fl-serverapp")))
    assert plan(learning, outcomes=[Outcome(effect, error=error)]).status.phase == phase


def test_an_edit_leaves_a_running_run_alone():
    learning = a_learning(
        shared_spec(), metadata={"generation": 2}, phase="Running", run={"id": "7"}
    )
    found = plan(learning, hub=[SERVER_APP, runner(JOB, "fl-run")], there=[CLIENT_APP])
    assert (found.status.phase, found.effects) == ("Running", [])
    assert found.status.condition("SpecApplied").status == "False"


@pytest.mark.parametrize(
    ("spec", "job", "file"),
    [(shared_spec, "fl-run", "fl.model"), (openfl_spec, "fl-server", "last.pbuf")],
)
def test_the_model_is_reported_where_the_run_wrote_it_whatever_an_edit_says(spec, job, file):
    site = build(Object, "a", metadata={"annotations": {CLAIM_PREFIX + DATA_CLAIM: "1"}})
    learning = a_learning(spec(), sites=[], destination=None)
    chosen = plan(learning, sites=replace(seeing(learning).sites, secrets=[site])).status
    edited = a_learning(
        spec(server={"storage": {"name": "other", "path": "/models/other.pt"}}),
        metadata={"generation": 2},
        phase="Running",
        run={"id": "7"},
        destination=chosen.destination,
    )
    report = Report(ending=Ending("Trained", "", True))
    model = plan(edited, hub=[runner(JOB, job, COMPLETE)], report=report).status.model
    assert (model.claim, model.file) == ("models", file)


def test_an_openfl_server_that_outlasts_a_client_is_given_a_deadline():
    learning = a_learning(openfl_spec(progressDeadlineSeconds=60), phase="Running")
    there = [runner(JOB, "fl-client", COMPLETE, namespace="there")]
    found = plan(learning, hub=[runner(JOB, "fl-server")], there=there)
    assert found.status.message == "Waiting for the Job fl-server to end, as the client has at a"
    assert found.wake_at == NOW + timedelta(seconds=60)


def test_a_site_that_is_out_of_reach_at_quorum_is_named():
    learning = a_learning(shared_spec(), sites=[])
    outposts = {"a": Outpost(Children(learning)), "b": Outpost(Children(learning), trouble="down")}
    sites = DirectSites(learning, [build(Object, name) for name in outposts], outposts)
    status = plan(learning, sites=sites).status
    assert [each.name for each in status.sites] == ["a"]
    assert status.condition("SitesLeftOut").message == "b is unreachable: down"


def test_a_failed_driver_is_kept_for_its_log():
    hub, report = [SERVER_APP, runner(JOB, "fl-run")], Report(ending=Ending("RunFailed", ""))
    failed = a_learning(shared_spec(), phase="Failed")
    assert described(plan(failed, hub=hub, report=report).effects) == [
        "remove Deployment fl-serverapp"
    ]
    conditions = plan(failed, hub=hub[1:], report=report).status.conditions
    assert not plan(
        a_learning(shared_spec(), phase="Failed", conditions=conditions), hub=hub[1:]
    ).effects


def test_a_lost_site_holds_up_a_deletion_only_for_a_while():
    learning = a_learning(shared_spec())
    first = plan_deletion(learning, seeing(learning, trouble="down"), NOW)
    assert (first.hold, first.wake_at) == (True, NOW + PATIENCE)
    learning = a_learning(shared_spec(), conditions=first.status.conditions)
    last = plan_deletion(learning, seeing(learning, trouble="down"), first.wake_at)
    assert (last.hold, last.events[0].message) == (False, "Objects may be left: a (down)")


def refused(effects):
    return [Outcome(each, error=Forbidden(403, "may not")) for each in effects]


def test_a_refused_removal_is_named_and_holds_up_a_deletion_only_for_a_while():
    def deletion(now, outcomes, **status):
        learning = a_learning(shared_spec(), **status)
        return plan_deletion(learning, seeing(learning, there=[CLIENT_APP], outcomes=outcomes), now)

    outcomes = refused(deletion(NOW, []).effects)
    second = deletion(NOW, outcomes)
    assert described(second.effects) == ["remove Deployment fl-clientapp at a"] and second.hold
    assert "fl-clientapp at a (may not)" in second.status.condition("Released").message
    last = deletion(second.wake_at, outcomes, conditions=second.status.conditions)
    assert not last.hold and "fl-clientapp at a (may not)" in last.events[0].message


def test_a_refused_removal_is_named_after_the_end():
    learning = a_learning(shared_spec(), phase="Completed")
    outcomes = refused(plan(learning, there=[CLIENT_APP]).effects)
    found = plan(learning, there=[CLIENT_APP], outcomes=outcomes)
    assert found.effects and "(may not)" in found.status.condition("Released").message


def test_a_new_start_names_what_it_waits_for_and_what_it_gives_up():
    def edited(conditions):
        metadata = {"generation": 2}
        return a_learning(shared_spec(), metadata=metadata, phase="Failed", conditions=conditions)

    seen = {"hub": [a_child(POD, Pod, "on-a-dead-node")], "sites": None}
    released = plan(a_learning(shared_spec(), phase="Failed")).status.conditions
    first = plan(edited(released), **seen)
    assert first.status.released
    assert first.status.condition("Blocked").message == "Still to be cleared: pods at the hub"
    last = plan(edited(first.status.conditions), first.wake_at, **seen)
    assert (last.status.phase, last.status.observed_generation) == ("Waiting", 2)
    assert last.events[0].message == "Objects may be left: pods at the hub"


def through_ocm(learning, now, children=(), **more):
    sites = OcmSites(learning=learning, children=Children(learning, children), **more)
    return plan(learning, now, sites=sites)


def test_a_set_that_the_hub_ignores_gives_way_to_plain_works():
    learning, ignored = a_learning(shared_spec()), [a_child(WORK_SET, Work, "fl-clientapp")]
    first = through_ocm(learning, NOW, ignored)
    assert "feature gate" in first.status.message and first.wake_at == NOW + GATE_PATIENCE
    assert through_ocm(learning, first.wake_at, ignored).status.plain_works
    assert through_ocm(learning, NOW, serves_sets=False).status.plain_works
    last = through_ocm(a_learning(shared_spec(), plainWorks=True), NOW, ignored)
    assert {"remove ManifestWorkReplicaSet fl-clientapp", "put ManifestWork a/fl"} <= {
        *described(last.effects)
    }


def test_a_namesake_in_another_namespace_keeps_its_executors():
    _, elder = a_child(WORK_SET, Work, "fl-clientapp", {OWNER_UID: "OTHER"}, "other")
    found = through_ocm(a_learning(shared_spec()), NOW, namesakes=[elder])
    assert found.status.condition("Blocked").reason == "NameTaken"
    assert "ManifestWork" not in str(described(found.effects))


@pytest.mark.parametrize(
    ("namespace", "pod", "needs_trust"),
    [
        ("flower-addon", {"volumes": [{"name": "v", "hostPath": {"path": "/"}}]}, True),
        ("flower-addon", {"volumes": [{"name": "v", "persistentVolumeClaim": {}}]}, False),
        ("ns", {"serviceAccountName": "ours"}, False),
        ("other", {"env": [{"name": "A", "value": "1"}]}, False),
        ("other", {"serviceAccountName": "theirs"}, True),
        ("other", {"volumes": [{"name": "v", "secret": {}}]}, True),
        ("other", {"env": [{"name": "A", "valueFrom": {}}]}, True),
        ("other", {"envFrom": [{"secretRef": {}}]}, True),
    ],
)
def test_ocms_agents_lend_their_rights_only_to_a_trusted_namespace(namespace, pod, needs_trust):
    spec = shared_spec(client={"supernode": f"node.{namespace}:9094", "pod": pod})
    messages = [
        through_ocm(a_learning(spec, sites=[]), NOW, is_trusted=each).status.message
        for each in (False, True)
    ]
    assert ["--trust-namespace=ns" in each for each in messages] == [needs_trust, False]


def holding(namespace):
    job = {"metadata": {"namespace": namespace, "name": "fl-client"}}
    return build(Work, "fl", spec={"workload": {"manifests": [job]}})


@pytest.mark.parametrize(
    ("live", "adopted"),
    [
        (holding("ns"), True),
        (holding("a-namesakes"), False),
        (build(Service, "fl-server", spec={"selector": {"job-name": "fl-server"}}), True),
        (build(Service, "fl-server", spec={"selector": {"app": "shop"}}), False),
        (build(Runner, "fl-server"), False),
    ],
)
def test_a_takeover_adopts_only_what_upstream_made_for_that_resource(live, adopted):
    effect = Put(a_learning(openfl_spec(), inherited="Waiting"), JOB, {})
    with nullcontext() if adopted else pytest.raises(Taken):
        assert adoption(effect, live)


async def test_a_log_that_is_read_again_brings_only_its_news():
    heard = []

    async def news(*rounds):
        async def log():
            for each in rounds:
                yield report_line(round=each).encode()
                yield b"  the app's own words"

        return [hear(None, line).round async for line in unheard_reports(log(), heard)]

    assert await news(1, 2, 1) == [1, 2, 1]
    assert await news(1, 2) == []
    assert await news(1, 2, 1, 3) == [3]
    assert await news(4) == [4], "the kubelet has rotated it"


@pytest.mark.parametrize(
    "line", [f"  {report_line(runId='1')}", report_line(round="x"), report_line()[:-1], "INFO: hi"]
)
def test_only_a_whole_report_at_the_start_of_a_line_is_heard(line):
    assert hear(None, line.encode()) is None
