from pathlib import Path

import pytest

from farshore.domains.machines.plans.claims import Responsibility, claimed_by, is_ours, reserved
from farshore.domains.machines.plans.link import RECORD, Match, ObservedLink, find_node, plan_link
from farshore.domains.machines.settings import MachinesSettings
from tests.domains.machines.world import a_machine, a_node, later, stored
from tests.support.plans import NOW

MATCHES = {
    "the provider ID decides": (
        a_machine(id="a", ip="1"),
        [a_node("x", ip="1"), a_node(id="a")],
        [],
        "n",
    ),
    "an address serves where an ID is absent": (
        a_machine(id="a", ip="1"),
        [a_node(ip="1")],
        [],
        "n",
    ),
    "a reused address does not outweigh IDs": (
        a_machine(id="a", ip="1"),
        [a_node(id="b", ip="1")],
        [],
        None,
    ),
    "a namesake of its Node is not its Node": (
        a_machine(ip="1", node="n"),
        [a_node(ip="1", uid="NEW")],
        [],
        None,
    ),
    "unless it has the same ID": (
        a_machine(id="a", node="n"),
        [a_node(id="a", uid="NEW")],
        [],
        "n",
    ),
    "a new Machine gets a Node with an old name": (
        a_machine(ip="1"),
        [a_node(ip="1", uid="NEW")],
        [a_machine("old", ip="1", node="n")],
        "n",
    ),
    "two Nodes are one too many": (
        a_machine(id="a"),
        [a_node(id="a"), a_node("x", id="a")],
        [],
        None,
    ),
    "another Machine's Node is not taken": (
        a_machine(id="a"),
        [a_node(id="a")],
        [a_machine("first", id="a", node="n")],
        None,
    ),
    "nor lost to a latecomer": (
        a_machine(id="a", node="n"),
        [a_node(id="a")],
        [a_machine("late", id="a")],
        "n",
    ),
}


@pytest.mark.parametrize(("machine", "nodes", "others", "name"), MATCHES.values(), ids=MATCHES)
def test_find_node(machine, nodes, others, name):
    node = find_node(machine, nodes, [machine, *others]).node
    assert (node and node.name) == name


def test_the_link_has_the_uid_and_a_flip_of_readiness_moves_last_updated():
    machine = a_machine(id="a", node="n")
    machine = stored(machine, plan_link(machine, ObservedLink(Match(a_node(uid="NEW"))), NOW))
    assert (machine.status.node_ref.uid, machine.status.last_updated) == ("NEW", NOW)
    flipped = a_node(uid="NEW", ready="False", since=-9)
    assert plan_link(machine, ObservedLink(Match(flipped)), later(10)).status.last_updated == later(
        9
    )


def test_only_what_we_put_on_a_node_is_changed_or_taken_off():
    def taint(key, value):
        return {"key": key, "effect": "NoSchedule", "value": value}

    node = a_node(
        labels={"old": "1", "theirs": "1"},
        annotations={RECORD: '{"labels":["old"],"taints":["old:NoSchedule","gpu:NoSchedule"]}'},
        spec={"taints": [taint("old", "1"), taint("theirs", "1"), taint("gpu", "1")]},
    )
    spec = {
        "metadata": {"labels": {"new": "1"}},
        "taints": [taint("gpu", "2"), taint("theirs", "2")],
    }
    (effect,) = plan_link(a_machine(spec=spec), ObservedLink(Match(node)), NOW).effects
    assert effect.patch["metadata"]["labels"] == {"old": None, "new": "1"}
    assert list(effect.patch["spec"]["taints"]) == [taint("theirs", "1"), taint("gpu", "2")]


HOME = "openshift-machine-api"
FARSHORE = {"machine_controllers": "farshore"}


def running(*names, namespace="a"):
    args = [f"--namespace={namespace}"] if namespace else []
    return {"containers": [{"name": name, "args": args} for name in names]}


TURNS = {
    "other namespaces are ours": ({}, {}, "a", [True, True]),
    "the component namespace is not, even while it is empty": ({}, {}, HOME, [False, False]),
    "until the administrator says so": (FARSHORE, {}, HOME, [True, True]),
    "and its instances stay the Deployment's": (
        FARSHORE | {"images_json": Path("x")},
        {},
        HOME,
        [True, False],
    ),
    "what runs outweighs the flag": (
        FARSHORE,
        running("nodelink-controller", namespace=HOME),
        HOME,
        [False, True],
    ),
    "a provider alone leaves the rest": (
        {},
        running("machine-controller", "kube-rbac-proxy-x"),
        "a",
        [True, False],
    ),
    "its namespace is all it takes": ({}, running("machineset-controller"), "b", [True, True]),
    "an old one takes every namespace": (
        {},
        running("controller-manager", namespace=""),
        "b",
        [False, True],
    ),
}


@pytest.mark.parametrize(("flags", "pod", "namespace", "ours"), TURNS.values(), ids=TURNS)
def test_whose_turn_it_is(flags, pod, namespace, ours):
    settings = MachinesSettings(**flags)
    claims = [*reserved(settings), *claimed_by(pod, HOME, settings)]
    assert [is_ours(duty, namespace, claims) for duty in Responsibility] == ours


def test_a_tenants_deployment_claims_only_its_own_namespace():
    claims = list(claimed_by(running("controller-manager", namespace=""), "a", MachinesSettings()))
    assert [is_ours(Responsibility.NEUTRAL, each, claims) for each in "ab"] == [False, True]
