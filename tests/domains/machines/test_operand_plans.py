import copy
import json
from pathlib import Path

import pytest

from farshore.core.errors import FarshoreError
from farshore.domains.machines.api.builtin import DEPLOYMENT, Part
from farshore.domains.machines.api.config import (
    ApiServer,
    ClusterOperator,
    FeatureGate,
    Infrastructure,
    Proxy,
)
from farshore.domains.machines.api.machine_set import MachineSet
from farshore.domains.machines.plans.operand.drift import repairs
from farshore.domains.machines.plans.operand.inputs import Inputs, configure
from farshore.domains.machines.plans.operand.objects import (
    CONTROLLERS,
    HANDLER,
    METAL3_WEBHOOKS,
    WEBHOOKS,
    operand,
)
from farshore.domains.machines.plans.operand.sync import ObservedOperand, plan_operand
from farshore.domains.machines.settings import MachinesSettings
from farshore.runtime.plan import Outcome
from tests.domains.machines.world import a_machine, ago, later, state, stored
from tests.support.plans import NOW, build, described

CLOUDS = ["AWS", "Azure", "GCP"]
PLATFORMS = [*CLOUDS, "OpenStack", "BareMetal", "VSphere", "IBMCloud", "PowerVS", "Nutanix"]
IMAGES = {"machineAPIOperator": "operator", "kubeRBACProxy": "proxy"} | {
    f"clusterAPIController{name}": name.lower() for name in PLATFORMS
}
NO_CHECKS = "MachineAPIOperatorDisableMachineHealthCheckController"
PASSED_ON = [
    "AWSDedicatedHosts",
    "AzureWorkloadIdentity",
    "MachineAPIMigration",
    "VSphereHostVMGroupZonal",
]
NEW = build(ClusterOperator, "machine-api")


def listed(*enabled, version="2"):
    entry = {"version": version, "enabled": [{"name": name} for name in enabled]}
    return build(
        FeatureGate, "cluster", spec={"featureSet": "Any"}, status={"featureGates": [entry]}
    )


def feature_set(name, **custom):
    return build(FeatureGate, "cluster", spec={"featureSet": name, "customNoUpgrade": custom})


def inputs(platform="AWS", who="deployment", **given):
    usual = {
        "settings": MachinesSettings(Path("images.json"), "ns", "2", who),
        "images": json.dumps(IMAGES).encode(),
        "infrastructure": build(
            Infrastructure, "cluster", status={"platformStatus": {"type": platform}}
        ),
        "feature_gate": listed(),
    }
    return Inputs(**usual | given)


def containers(given):
    pod = operand(configure(given))[CONTROLLERS]["spec"]["template"]["spec"]
    return {each["name"]: each for each in pod["containers"]}


@pytest.mark.parametrize("platform", [*PLATFORMS, "kubemark"])
def test_each_platform_gets_its_image_flags_and_companions(platform):
    found = containers(inputs(platform))
    own = (
        platform.lower()
        if platform in PLATFORMS
        else "docker.io/gofed/kubemark-machine-controllers:v1.0"
    )
    images = [each["image"] for each in found.values()]
    assert images == ["operator", own, "operator", "operator", "proxy", "proxy", "proxy"]
    args = found["machine-controller"]["args"]
    assert ("--max-concurrent-reconciles=10" in args) == (platform in ("Azure", "GCP"))
    assert ("--tls-min-version=VersionTLS12" in args) == (platform == "BareMetal")
    own_pieces = (
        [HANDLER] if platform in CLOUDS else METAL3_WEBHOOKS if platform == "BareMetal" else []
    )
    assert set(operand(configure(inputs(platform)))) == {CONTROLLERS, *WEBHOOKS, *own_pieces}
    older = build(Infrastructure, "cluster", status={"platform": platform})
    assert containers(inputs(infrastructure=older)) == found


@pytest.mark.parametrize("platform", ["None", "External", "Libvirt", "Unheard"])
def test_other_platforms_get_nothing_and_are_available(platform):
    plan = plan_operand(NEW, ObservedOperand(inputs(platform), {}), NOW)
    assert (plan.effects, state(plan, "Available")) == ((), ("True", "AsExpected"))
    assert plan.status.condition("Available").message.endswith("is in NoOp mode")


GATES = {
    "the release's list": (listed(), True, []),
    "health checks switched off": (listed(NO_CHECKS), False, []),
    **{name: (listed(name, "Unrelated"), True, [name]) for name in PASSED_ON},
    "no object": (None, False, []),
    "the default set": (feature_set(""), False, []),
    "the preview set": (feature_set("TechPreviewNoUpgrade"), True, []),
    "a custom set": (feature_set("CustomNoUpgrade", enabled=PASSED_ON[:1]), True, PASSED_ON[:1]),
    "a custom set without checks": (feature_set("CustomNoUpgrade", enabled=[NO_CHECKS]), False, []),
    "the same in older words": (
        feature_set("CustomNoUpgrade", disabled=["MachineHealthCheck"]),
        False,
        [],
    ),
}


@pytest.mark.parametrize(("gate", "checks", "enabled"), GATES.values(), ids=GATES)
def test_gates(gate, checks, enabled):
    found = containers(inputs(feature_gate=gate))
    assert ("machine-healthcheck-controller" in found, "kube-rbac-proxy-mhc-mtrc" in found) == (
        checks,
        checks,
    )
    flag = "--feature-gates=" + ",".join(f"{n}={json.dumps(n in enabled)}" for n in PASSED_ON)
    assert all(
        flag in found[name]["args"] for name in ("machineset-controller", "machine-controller")
    )


def test_the_controllers_that_we_run_are_left_out():
    assert list(containers(inputs(who="farshore"))) == [
        "machine-controller",
        "kube-rbac-proxy-machine-mtrc",
    ]
    assert set(operand(configure(inputs(who="farshore")))) == {CONTROLLERS, HANDLER}


def test_the_proxy_is_that_of_the_status():
    proxy = build(Proxy, "cluster", spec={"httpProxy": "wish"}, status={"httpProxy": "fact"})
    assert containers(inputs(proxy=proxy))["nodelink-controller"]["env"] == [
        {"name": "HTTP_PROXY", "value": "fact"}
    ]


@pytest.mark.parametrize(
    ("adherence", "profile", "last"),
    [
        ("", {"type": "Modern"}, "CHACHA20_POLY1305_SHA256 --tls-min-version=VersionTLS12"),
        ("StrictAllComponents", {"type": "Modern"}, "=false --tls-min-version=VersionTLS13"),
        ("StrictAllComponents", {"type": "Old"}, "3DES_EDE_CBC_SHA --tls-min-version=VersionTLS10"),
        (
            "StrictAllComponents",
            {
                "type": "Custom",
                "custom": {"ciphers": ["AES128-SHA", "X"], "minTLSVersion": "VersionTLS11"},
            },
            "=TLS_RSA_WITH_AES_128_CBC_SHA --tls-min-version=VersionTLS11",
        ),
    ],
)
def test_the_clusters_tls_profile_applies_only_if_it_insists(adherence, profile, last):
    server = build(
        ApiServer, "cluster", spec={"tlsAdherence": adherence, "tlsSecurityProfile": profile}
    )
    assert " ".join(
        containers(inputs(api_server=server))["machineset-controller"]["args"]
    ).endswith(last)


def live(*, ready=1, since=200, progress="NewReplicaSetAvailable"):
    conditions = [
        {"type": "Available", "status": str(bool(ready)), "lastTransitionTime": ago(since)},
        {"type": "Progressing", "status": "True", "reason": progress},
    ]
    counts = {
        "replicas": 1,
        "updatedReplicas": 1,
        "availableReplicas": ready,
        "unavailableReplicas": 1 - ready,
    }
    return {
        piece: build(
            Part, "", **copy.deepcopy(manifest), status=counts | {"conditions": conditions}
        )
        for piece, manifest in operand(configure(inputs())).items()
    }


BAD = {
    "no Infrastructure": {"infrastructure": None},
    "no status.platformStatus.type": {"platform": ""},
    "cannot read images.json: gone": {"images": OSError(2, "gone")},
    "images.json is not a JSON object": {"images": b"[\xff"},
    "key clusterAPIControllerAWS": {
        "images": json.dumps(IMAGES | {"clusterAPIControllerAWS": ""}).encode()
    },
    "key machineAPIOperator": {"images": b"\xef\xbb\xbf{}"},
    "unknown featureSet 'Odd'": {"feature_gate": feature_set("Odd")},
}


@pytest.mark.parametrize(("cause", "given"), BAD.items(), ids=BAD)
def test_a_bad_input_is_named_and_what_runs_is_untouched(cause, given):
    plan = plan_operand(NEW, ObservedOperand(inputs(**given), live()), NOW)
    assert (state(plan, "Degraded"), plan.effects) == (("True", "SyncingFailed"), [])
    assert cause in plan.status.condition("Degraded").message


def test_the_version_is_reported_only_once_the_rollout_has_held():
    operator = NEW
    for parts in {}, live(ready=0), live(ready=0), live(since=170):
        plan = plan_operand(operator, ObservedOperand(inputs(), parts), NOW)
        assert (plan.status.versions, state(plan, "Available")) == ((), ("False", "Initializing"))
        assert (state(plan, "Progressing")[0], state(plan, "Degraded")[0]) == ("True", "False")
        operator = stored(operator, plan)
    assert plan.wake_at == later(10)
    done = plan_operand(operator, ObservedOperand(inputs(), live(since=170)), later(10))
    assert done.status.versions == ({"name": "operator", "version": "2"},)
    assert [state(done, each)[0] for each in ("Available", "Progressing")] == ["True", "False"]


def test_a_first_install_waits_for_its_machines():
    sets = [build(MachineSet, "set", spec={"replicas": 2})]
    for phases, available in (
        (["Running"], "False"),
        (["Running", None], "False"),
        (["Running"] * 2, "True"),
    ):
        machines = [a_machine(f"m{n}", status={"phase": phase}) for n, phase in enumerate(phases)]
        assert (
            state(
                plan_operand(NEW, ObservedOperand(inputs(), live(), sets, machines), NOW),
                "Available",
            )[0]
            == available
        )


def test_crashing_pods_end_availability_at_once_and_degrade_in_time():
    operator = stored(NEW, plan_operand(NEW, ObservedOperand(inputs(), live()), NOW))
    crashing = ObservedOperand(inputs(), live(ready=0))
    plan = plan_operand(operator, crashing, NOW)
    assert (state(plan, "Available"), state(plan, "Degraded")[0]) == (
        ("False", "NoReadyPod"),
        "False",
    )
    assert (
        state(plan_operand(stored(operator, plan), crashing, plan.wake_at), "Degraded")[0] == "True"
    )
    overdue = ObservedOperand(inputs(), live(ready=0, progress="ProgressDeadlineExceeded"))
    assert state(plan_operand(operator, overdue, NOW), "Degraded")[0] == "True"


@pytest.mark.parametrize(
    "seen",
    [
        ObservedOperand(inputs(feature_gate=listed(version="1")), {}),
        ObservedOperand(inputs(), {}, outcomes=[Outcome("create", error=FarshoreError("quota"))]),
    ],
)
def test_an_upgrade_has_twenty_minutes_for_what_may_mend_itself(seen):
    plan = plan_operand(NEW, seen, NOW)
    assert (state(plan, "Degraded")[0], plan.wake_at) == ("False", later(1200))
    assert state(plan_operand(stored(NEW, plan), seen, later(1200)), "Degraded")[0] == "True"


def test_only_what_is_ours_is_removed_when_the_platform_needs_nothing():
    parts = {CONTROLLERS: live()[CONTROLLERS], HANDLER: build(Part, "somebodys")}
    assert described(repairs({}, parts)) == ["delete Deployment machine-api-controllers"]


def test_a_new_ca_bundle_rolls_the_pod_and_a_repair_keeps_an_injected_one():
    parts = live()
    parts[WEBHOOKS[1]].webhooks[0]["clientConfig"]["caBundle"] = "CA"
    assert repairs(operand(configure(inputs())), parts) == []
    parts[WEBHOOKS[1]].webhooks[0]["failurePolicy"] = "Fail"
    deployment, webhooks = repairs(operand(configure(inputs(trusted_ca={"a": "b"}))), parts)
    assert deployment.kind is DEPLOYMENT
    assert webhooks.manifest["webhooks"][0]["clientConfig"]["caBundle"] == "CA"


def test_bare_metals_remediation_webhooks_go_to_the_providers_container():
    hook = operand(configure(inputs("BareMetal")))[METAL3_WEBHOOKS[1]]["webhooks"][0]
    service = hook["clientConfig"]["service"]
    assert (hook["name"], service["name"], service["path"], hook["rules"][0]["operations"]) == (
        "default.metal3remediation.k8s.io",
        "machine-api-operator-machine-webhook",
        "/mutate-infrastructure-cluster-x-k8s-io-v1beta1-metal3remediation",
        ["CREATE", "UPDATE"],
    )
