"""A rollout's decisions, among devices that are only values."""

import math
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from msgspec.structs import replace

from farshore.domains.edge.api.proplet import HeldModel
from farshore.domains.edge.models.api import UNDO, Gate, Rollout
from farshore.domains.edge.models.plans.gates import judge
from farshore.domains.edge.models.plans.observed import Answer, Member, ObservedRollout
from farshore.domains.edge.models.plans.rollout import plan_rollout
from farshore.models.references import Pin, Reference
from farshore.runtime.plan import InvalidSpec

OLD, NEW = (Pin("net", n, f"farshore://models/sha256:{n:064}") for n in (1, 2))
GATED = [{"share": 2, "gate": {"metric": "accuracy"}}]


class Fleet:
    def __init__(self, steps=GATED, held=OLD, accuracy=0.9):
        spec = {"model": "net", "steps": steps}
        self.rollout = msgspec.convert({"metadata": {"name": "r"}, "spec": spec}, Rollout)
        self.held = {f"d{number}": held for number in range(10)}
        self.accuracy, self.away, self.got_new = {OLD: 0.8, NEW: accuracy}, set(), set()
        self.answers, self.now, self.kills = {}, datetime(2027, 1, 1, tzinfo=UTC), False
        self.unheard = set()

    def settle(self, seconds=0):
        self.now += timedelta(seconds=seconds)
        for _ in range(20):
            members = [self.member(name) for name in self.held]
            seen = ObservedRollout(NEW, [OLD, NEW], members, answers=self.answers)
            plan = plan_rollout(self.rollout, seen, self.now)
            self.rollout = replace(self.rollout, status=plan.status)
            for effect in plan.after:
                self.answers = {each: self.carry_out(each) for each in effect.orders}
        return self.rollout.status

    def member(self, name):
        held = (pin := self.held[name]) and HeldModel(pin.version, pin.digest)
        return Member(name, name, name not in self.away, name not in self.unheard, True, held)

    def carry_out(self, order):
        if order.action == "evaluate":
            return Answer(samples=10, metrics={"accuracy": self.accuracy[order.model]})
        self.held[order.device] = order.model
        if order.model == NEW:
            self.got_new.add(order.device)
            self.away |= {order.device} if self.kills else set()
        return Answer()


@pytest.mark.parametrize("held", [OLD, None])
def test_a_rollback_ends_on_what_the_devices_held_before(held):
    fleet = Fleet([{"share": 2, "gate": {"metric": "accuracy", "min": 0.5}}], held, 0.1)
    assert fleet.settle().phase == "RolledBack"
    assert (len(fleet.got_new), set(fleet.held.values())) == (2, {held})


@pytest.mark.parametrize("held", [OLD, None])
def test_a_second_undo_leaves_the_devices_their_model(held):
    fleet = Fleet(held=held)
    assert fleet.settle().stable == NEW
    for request in "first", "second":
        metadata = replace(fleet.rollout.metadata, annotations={UNDO: request})
        fleet.rollout = replace(fleet.rollout, metadata=metadata)
        assert (fleet.settle().undone, set(fleet.held.values())) == (request, {held})


def test_steps_widen_and_each_has_its_gate():
    fleet = Fleet([*GATED, {"share": "45%", "gate": {"metric": "accuracy", "min": 0.95}}])
    status = fleet.settle()
    assert [(each.step, each.devices) for each in status.measurements] == [(1, 2), (2, 5)]
    assert (len(fleet.got_new), status.stable, status.rejected) == (5, OLD, NEW)


def test_a_restart_does_not_make_canaries_of_the_devices_that_are_heard_first():
    undisturbed, restarted, bereft = (Fleet(accuracy=0.1) for _ in range(3))
    undisturbed.settle()
    for fleet in restarted, bereft:
        fleet.unheard = set(undisturbed.got_new)
        fleet.settle()
        assert not fleet.got_new

    restarted.unheard = set()
    assert (restarted.settle().rejected, restarted.got_new) == (NEW, undisturbed.got_new)
    bereft.away = bereft.unheard  # They are never heard, and so stop being ready.
    assert (bereft.settle().rejected, len(bereft.got_new - bereft.away)) == (NEW, 2)


def test_canaries_that_are_away_are_replaced_after_the_timeout():
    fleet = Fleet()
    fleet.kills = True
    assert fleet.settle().condition("Ready").reason == "CanariesAway"
    fleet.kills = False
    assert (fleet.settle(599).phase, fleet.settle(1).phase) == ("Progressing", "Completed")


def test_a_version_that_stops_its_canaries_is_rolled_back():
    fleet = Fleet()
    fleet.kills = True
    fleet.settle()
    assert "went away" in fleet.settle(600).rejection
    fleet.away.clear()
    fleet.settle()
    assert (len(fleet.got_new), set(fleet.held.values())) == (4, {OLD})


def measured(samples=10, **metrics):
    return Answer(samples=samples, metrics=metrics)


@pytest.mark.parametrize(
    ("gate", "pairs", "failure"),
    [
        (Gate("loss"), [(measured(loss=1), measured(loss=2))], ""),
        (Gate("loss"), [(measured(loss=2), measured(loss=1))], "against the old version's 1"),
        (Gate("rmse"), [(measured(rmse=2), measured(rmse=1))], "against the old version's 1"),
        (Gate("valMae"), [(measured(valMae=1), measured(valMae=2))], ""),
        (Gate("power"), [(measured(power=2), measured(power=1))], ""),
        (Gate("loss", max_rise=1), [(measured(loss=2), measured(loss=1))], ""),
        (Gate("loss", max=1), [(measured(loss=2), None)], "above the gate's 1"),
        (Gate("f", min=0.7), [(measured(90, f=0.8), None), (measured(10, f=0), None)], ""),
        (Gate("f"), [(measured(f=math.nan), measured(f=1))], "only the old version"),
        (Gate("f"), [(measured(f=1), None), (Answer("no trainer"), Answer("no trainer"))], ""),
        (
            Gate("f"),
            [(Answer("no trainer"), None)],
            "no canary could evaluate it. On 0, no trainer",
        ),
        (Gate("typo"), [(measured(f=1), measured(f=1))], "it gave no finite typo"),
    ],
)
def test_a_gate(gate, pairs, failure):
    found = judge(gate, 1, {str(number): each for number, each in enumerate(pairs)}).failure
    assert failure in found and bool(found) == bool(failure)


@pytest.mark.parametrize("share", [0, "0%", "101%", "10", "1.5%"])
def test_a_share_that_means_nothing_is_refused(share):
    with pytest.raises(InvalidSpec, match=r"spec.steps\[0\].share"):
        Fleet([{"share": share}]).settle()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("model/a.b-1@30", ("a.b-1", 30)),
        ("model/a", ("a", None)),
        *((text, None) for text in ("a", "model/init.safetensors", "model/a@0", "model/a/b")),
        *((text, None) for text in ("model/A", "model/a\n", "model/" + 64 * "a")),
    ],
)
def test_what_names_a_model(text, expected):
    assert Reference.prefixed(text) == expected
