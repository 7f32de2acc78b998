import pytest

from farshore.domains.machines.api.machine_set import MachineSet
from farshore.domains.machines.plans.machine_set import ObservedSet, plan_set
from farshore.runtime.plan import InvalidSpec
from tests.domains.machines.world import LABELS, a_machine, a_node, later, owner, stored
from tests.support.plans import NOW, build, described

FAILED = {"phase": "Failed", "errorMessage": "no such size"}


def a_set(replicas, **spec):
    usual = {"selector": {"matchLabels": LABELS}, "template": {"metadata": {"labels": LABELS}}}
    return build(MachineSet, "set", spec=usual | {"replicas": replicas} | spec)


def marked(mark, value):
    return a_machine("z", node="n", annotations={f"machine.openshift.io/{mark}": value})


OLD, NEW = a_machine("old", node="n", age=90), a_machine("new", node="n", age=1)
LEAVING = {
    "a marked Machine before a failed one": (
        None,
        [a_machine(status=FAILED), marked("delete-machine", "x")],
        "z",
    ),
    "an empty mark counts": ("Oldest", [OLD, marked("delete-machine", "")], "z"),
    "so does the older mark": (None, [OLD, marked("cluster-api-delete-machine", "x")], "z"),
    "a failed one before the oldest": ("Oldest", [OLD, a_machine("z", status=FAILED)], "z"),
    "by default one without a Node": (None, [OLD, a_machine("z")], "z"),
    "the oldest": ("Oldest", [NEW, OLD], "old"),
    "the newest": ("Newest", [OLD, NEW, a_machine("a")], "new"),
}


@pytest.mark.parametrize(("policy", "machines", "name"), LEAVING.values(), ids=LEAVING)
def test_who_leaves(policy, machines, name):
    plan = plan_set(a_set(len(machines) - 1, deletePolicy=policy), ObservedSet(machines, {}), NOW)
    assert described(plan.effects) == [f"delete Machine {name}"]


def test_an_ownerless_machine_is_adopted_and_others_do_not_count():
    machines = [
        a_machine("stray", ownerReferences=[]),
        a_machine("theirs", ownerReferences=[owner("MachineSet", "other")]),
        a_machine("leaving", deletionTimestamp=NOW),
        a_machine("unlike", labels={}),
    ]
    plan = plan_set(a_set(2), ObservedSet(machines, {}), NOW)
    adoption, _, creation = plan.effects
    assert (str(adoption), plan.status.replicas) == ("patch Machine stray", 1)
    assert creation.manifest["metadata"]["ownerReferences"][0]["uid"] == "SET"


def test_a_create_is_repeated_under_its_name_until_it_is_seen_and_no_name_comes_back():
    def names(plan):
        return [effect.manifest["metadata"]["name"] for effect in plan.effects]

    group = a_set(2)
    first, second = names(plan_set(group, ObservedSet([], {}), NOW))
    partly = plan_set(group, ObservedSet([a_machine(second)], {}), NOW)
    assert names(partly) == [first]
    full = plan_set(
        stored(group, partly), ObservedSet([a_machine(first), a_machine(second)], {}), NOW
    )
    assert {first, second}.isdisjoint(
        names(plan_set(stored(group, full), ObservedSet([], {}), NOW))
    )


def test_a_machine_is_available_once_its_node_has_been_ready_for_long_enough():
    nodes = {"old": a_node(since=60), "new": a_node(since=10)}
    machines = [OLD, NEW, a_machine(status=FAILED)]
    plan = plan_set(a_set(3, minReadySeconds=30), ObservedSet(machines, nodes), NOW)
    status = plan.status
    assert (status.replicas, status.ready_replicas, status.available_replicas) == (3, 2, 1)
    assert (plan.wake_at, plan.effects) == (later(20), [])
    assert status.condition("MachinesReady").message == "m: no such size"


def test_a_huge_set_grows_in_steps():
    assert len(plan_set(a_set(10**12), ObservedSet([], {}), NOW).effects) == 50


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        (a_set(-1), "negative"),
        (a_set(1, selector={}), "is empty"),
        (a_set(1, selector={"matchLabels": {"a": "b"}}), "does not match"),
        (a_set(1, selector={"matchExpressions": [{"key": "a", "operator": "In"}]}), "with values"),
    ],
)
def test_a_set_that_cannot_work_is_refused(group, cause):
    with pytest.raises(InvalidSpec, match=cause):
        plan_set(group, ObservedSet([], {}), NOW)
