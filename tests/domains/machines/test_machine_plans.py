from datetime import timedelta

import pytest

from farshore.core.errors import FarshoreError
from farshore.domains.machines.api.machine import INSTANCE_STATE
from farshore.domains.machines.plans.drain import SKIP, Evict
from farshore.domains.machines.plans.instances import (
    CreateInstance,
    DeleteInstance,
    Instance,
    InvalidConfiguration,
)
from farshore.domains.machines.plans.machine import ObservedMachine, plan_machine
from farshore.domains.machines.plans.removal import plan_removal
from farshore.kube.nodes import Address
from farshore.kube.objects import Object
from farshore.runtime.plan import THEN, Outcome
from tests.domains.machines.world import a_machine, a_node, later, owner, reasons, state, stored
from tests.support.plans import NOW, build, described

INSTANCE = Instance("id", "running", (Address("InternalIP", "10.0.0.1"),))
CORDONED = a_node(spec={"unschedulable": True})
HOOK = [{"name": "backup", "owner": "etcd"}]


def seen(**facts):
    return ObservedMachine(grace=timedelta(seconds=30), **facts)


def a_pod(name, **metadata):
    return build(Object, name, metadata=metadata)


def dying(**fields):
    return a_machine(id="id", node="n", deletionTimestamp=NOW, **fields)


def drained(**fields):
    machine = dying(**fields)
    return stored(machine, plan_removal(machine, seen(instance=INSTANCE, node=CORDONED), NOW))


def test_the_phase_and_the_finalizer_are_stored_before_the_instance_is_created():
    plan = plan_machine(a_machine(finalizers=[]), seen(), NOW)
    assert (plan.keep_finalizer, plan.status.phase, plan.effects) == (True, "Provisioning", ())
    assert described(plan.after) == ["create instance"]


@pytest.mark.parametrize(("node", "phase"), [("", "Provisioned"), ("n", "Running")])
def test_an_instance_is_recorded_and_then_nothing_more_is_written(node, phase):
    machine, facts = a_machine(node=node), seen(instance=INSTANCE)
    first = plan_machine(machine, facts, NOW)
    assert (first.status.phase, first.effects, first.after) == (phase, [], ())
    (patch,) = plan_machine(stored(machine, first), facts, NOW).effects
    assert patch.patch["spec"] == {"providerID": "id"}

    whole = stored(a_machine(id="id", annotations={INSTANCE_STATE: "running"}), first)
    last = plan_machine(whole, facts, later(60))
    assert (last.status, last.effects) == (whole.status, [])


@pytest.mark.parametrize(
    ("error", "phase", "again"),
    [
        (InvalidConfiguration("no such size"), "Failed", 0),
        (FarshoreError("no such size"), "Provisioning", 1),
    ],
)
def test_only_an_invalid_configuration_is_final(error, phase, again):
    machine = a_machine()
    plan = plan_machine(
        machine, seen(outcomes=[Outcome(CreateInstance(machine), error=error)]), NOW
    )
    assert (plan.status.phase, len(plan.after)) == (phase, again)
    assert "no such size" in plan.status.condition("InstanceExists").message


def test_a_new_instance_that_is_not_listed_yet_is_neither_made_again_nor_given_up():
    machine = a_machine()
    made = seen(outcomes=[Outcome(CreateInstance(machine), INSTANCE)])
    machine = stored(machine, plan_machine(machine, made, NOW))
    missed = plan_machine(machine, seen(), later(1))
    assert (missed.status.phase, missed.after) == ("Provisioned", ())

    back = plan_machine(stored(machine, missed), seen(instance=INSTANCE), later(29))
    assert state(back, "InstanceExists") == ("True", "")
    lost = plan_machine(stored(machine, missed), seen(), later(31))
    assert (lost.status.phase, lost.after) == ("Failed", ())
    assert state(lost, "InstanceExists") == ("False", "InstanceMissing")
    assert plan_machine(stored(machine, lost), seen(instance=INSTANCE), later(40)).status is None


def test_a_provider_that_cannot_be_asked_proves_no_absence():
    machine = a_machine(id="id")
    blind = plan_machine(machine, seen(provider_error="timeout"), NOW)
    assert state(blind, "InstanceExists") == ("Unknown", "ErrorCheckingProvider")
    assert plan_machine(stored(machine, blind), seen(), later(3600)).status.phase != "Failed"


@pytest.mark.parametrize("fields", [{"labels": {}}, {"spec": {"providerSpec": {}}}])
def test_an_incomplete_machine_is_told_so_once_and_can_still_be_deleted(fields):
    machine = a_machine(**fields)
    plan = plan_machine(machine, seen(), NOW)
    assert (reasons(plan), plan.after) == (["FailedValidate"], ())
    assert reasons(plan_machine(stored(machine, plan), seen(), later(5))) == []
    assert described(plan_removal(drained(**fields), seen(), NOW).after) == ["delete instance"]


def test_another_providers_machine_is_left_alone_and_keeps_its_finalizer():
    for decide, hold in (plan_machine, False), (plan_removal, True):
        plan = decide(dying(), seen(ours=False), NOW)
        assert (plan.status, plan.effects, plan.after, plan.keep_finalizer) == (None, (), (), hold)


MASTER = a_node(labels={"node-role.kubernetes.io/master": ""})
STAYING = [
    a_pod("daemon", ownerReferences=[owner("DaemonSet", "d")]),
    a_pod("mirror", annotations={"kubernetes.io/config.mirror": "x"}),
]
SILENT = a_node(ready="Unknown", spec={"unschedulable": True})
STOPPING = [a_pod("p", deletionTimestamp=NOW)]
DRAINS = {
    "the Node is cordoned first": (
        {"node": a_node(), "pods": [a_pod("p")]},
        "Draining",
        ["patch Node n"],
    ),
    "pods are evicted": ({"pods": [a_pod("p"), *STAYING]}, "Draining", ["evict ns/p"]),
    "daemon and mirror pods stay": ({"pods": STAYING}, "DrainSucceeded", []),
    "a stopping pod is awaited": ({"pods": STOPPING}, "Draining", []),
    "but not on a silent Node": ({"node": SILENT, "pods": STOPPING}, "DrainSucceeded", []),
    "nor without an instance": ({"instance": None, "pods": STOPPING}, "DrainSucceeded", []),
    "a silent Node's pods get a second": (
        {"node": SILENT, "pods": [a_pod("p")]},
        "Draining",
        ["evict ns/p within 1s"],
    ),
    "a missing Node counts as drained": ({"node": None}, "DrainSkipped", []),
    "control-plane Nodes take turns": (
        {"node": MASTER, "cordoned_control_plane": ["other"]},
        "DrainBlocked",
        [],
    ),
}


@pytest.mark.parametrize(("facts", "reason", "effects"), DRAINS.values(), ids=DRAINS)
def test_drain(facts, reason, effects):
    plan = plan_removal(dying(), seen(**{"instance": INSTANCE, "node": CORDONED} | facts), NOW)
    assert (state(plan, "Drained")[1], described(plan.after)) == (reason, effects)
    assert (plan.status.phase, plan.keep_finalizer) == ("Deleting", True)


def test_a_refused_eviction_is_on_record_and_is_retried_until_the_time_limit():
    machine, pods = dying(spec={"nodeDrainTimeout": "1m"}), [a_pod("p")]
    facts = {"instance": INSTANCE, "node": CORDONED, "pods": pods}
    refused = plan_removal(
        machine, seen(**facts, outcomes=[Outcome(Evict(pods), {"ns/p": "budget"})]), NOW
    )
    assert refused.status.condition("Drained").message == "Cannot evict ns/p (budget)"
    assert (refused.after, refused.wake_at) == ((), later(5))

    machine = stored(machine, refused)
    again = plan_removal(machine, seen(**facts), later(59))
    assert (again.status, described(again.after)) == (machine.status, ["evict ns/p"])
    assert state(plan_removal(machine, seen(**facts), later(60)), "Drained") == (
        "True",
        "DrainTimedOut",
    )


def test_a_pre_drain_hook_blocks_even_a_machine_that_skips_the_drain():
    machine = drained(annotations={SKIP: ""}, spec={"lifecycleHooks": {"preDrain": HOOK}})
    plan = plan_removal(machine, seen(instance=INSTANCE, node=a_node()), NOW)
    assert (state(plan, "Drainable"), plan.after, plan.keep_finalizer) == (
        ("False", "HookPresent"),
        (),
        True,
    )
    assert plan.status.condition("Drained") is None


def test_a_pre_terminate_hook_lets_the_drain_pass_and_keeps_the_instance():
    machine = drained(spec={"lifecycleHooks": {"preTerminate": HOOK}})
    plan = plan_removal(machine, seen(instance=INSTANCE, node=CORDONED), NOW)
    assert (state(plan, "Drained")[0], state(plan, "Terminable")[0], plan.after) == (
        "True",
        "False",
        (),
    )


def test_the_node_and_the_finalizer_go_only_after_the_instance():
    machine = drained()
    told = {"node": CORDONED, "outcomes": [Outcome(DeleteInstance(machine), True)]}
    lingering = plan_removal(machine, seen(instance=INSTANCE, **told), NOW)
    assert (state(lingering, "InstanceExists"), lingering.keep_finalizer) == (
        ("True", "Terminating"),
        True,
    )

    machine = stored(machine, plan_removal(machine, seen(**told), NOW))
    stuck = plan_removal(machine, seen(node=CORDONED, pods=STOPPING), NOW)
    assert (described(stuck.effects), stuck.keep_finalizer) == (["evict ns/p within 0s"], True)
    last = plan_removal(machine, seen(node=CORDONED), NOW)
    assert (described(last.effects), last.keep_finalizer) == (["delete Node n"], False)


def test_a_machine_whose_finalizer_was_taken_off_leaves_no_instance():
    effects = plan_removal(dying(), seen(gone=True, node=CORDONED), NOW).effects
    assert described(each for each in effects if each is not THEN) == [
        "delete instance",
        "delete Node n",
    ]
