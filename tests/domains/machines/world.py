"""Machines and Nodes for tables of plans."""

from datetime import timedelta

from msgspec.structs import replace

from farshore.domains.machines.api.machine import CLUSTER_LABEL, FINALIZER, Machine
from farshore.kube.nodes import Node
from tests.support.plans import NOW, build

LABELS = {CLUSTER_LABEL: "c"}
PROVIDER = {"providerSpec": {"value": {"kind": "Some"}}}


def ago(seconds):
    return NOW - timedelta(seconds=seconds)


def later(seconds):
    return ago(-seconds)


def owner(kind, name):
    return {
        "apiVersion": "x/v1",
        "kind": kind,
        "name": name,
        "uid": name.upper(),
        "controller": True,
    }


def addresses(ip):
    return [{"type": "InternalIP", "address": ip}] if ip else []


def a_machine(name="m", *, id="", ip="", node="", age=5, spec=None, status=None, **metadata):
    ref = {"nodeRef": {"kind": "Node", "name": node, "uid": node.upper()}} if node else {}
    usual = {
        "labels": LABELS,
        "creationTimestamp": ago(age),
        "finalizers": [FINALIZER],
        "ownerReferences": [owner("MachineSet", "set")],
    }
    return build(
        Machine,
        name,
        metadata=usual | metadata,
        spec=PROVIDER | {"providerID": id} | (spec or {}),
        status={"addresses": addresses(ip)} | ref | (status or {}),
    )


def a_node(name="n", *, id="", ip="", ready="True", since=100, spec=None, **metadata):
    condition = {"type": "Ready", "status": ready, "lastTransitionTime": ago(since)}
    return build(
        Node,
        name,
        metadata={"namespace": ""} | metadata,
        spec={"providerID": id} | (spec or {}),
        status={"addresses": addresses(ip), "conditions": [condition]},
    )


def stored(obj, plan):
    return replace(obj, status=plan.status)


def state(plan, type):
    condition = plan.status.condition(type)
    return condition.status, condition.reason


def reasons(plan):
    return [event.reason for event in plan.events]
