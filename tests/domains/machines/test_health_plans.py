import pytest

from farshore.domains.machines.api.health_check import HealthCheck
from farshore.domains.machines.plans.health import EXTERNAL
from farshore.domains.machines.plans.health_check import PAUSED, ObservedCheck, plan_check
from farshore.runtime.plan import InvalidSpec
from tests.domains.machines.world import a_machine, a_node, later, reasons, state, stored
from tests.support.plans import NOW, build, described

DELETE = ["delete Machine m"]
FAILED = {"phase": "Failed"}
MISCONFIGURED = FAILED | {"errorReason": "InvalidConfiguration"}
BY_HOST = {"machine.openshift.io/remediation-strategy": "external-baremetal"}
LINKED = a_machine(node="n")


def a_check(annotations=None, **spec):
    rule = {"type": "Ready", "status": "Unknown", "timeout": "1m"}
    metadata = {"annotations": annotations or {}}
    return build(HealthCheck, "c", metadata=metadata, spec={"unhealthyConditions": [rule]} | spec)


VERDICTS = {
    "a Ready Node is healthy": (a_check(), LINKED, a_node(), [], None),
    "a condition is given its time": (a_check(), LINKED, a_node(ready="Unknown", since=50), [], 10),
    "and no more": (a_check(), LINKED, a_node(ready="Unknown", since=60), DELETE, None),
    "a lost Node is final": (a_check(), LINKED, None, DELETE, None),
    "so is failure": (a_check(), a_machine(status=FAILED), None, DELETE, None),
    "a bad template is not retried at once": (
        a_check(),
        a_machine(status=MISCONFIGURED),
        None,
        [],
        55,
    ),
    "a new Machine is given time": (a_check(), a_machine(age=100), None, [], 500),
    "which no status write extends": (
        a_check(),
        a_machine(age=600, status={"lastUpdated": NOW}),
        None,
        DELETE,
        None,
    ),
    "or for ever": (a_check(nodeStartupTimeout="0"), a_machine(age=9999), None, [], None),
    "one that nothing would replace stays": (
        a_check(),
        a_machine(node="n", ownerReferences=[]),
        None,
        [],
        None,
    ),
    "one that is leaving is left": (
        a_check(),
        a_machine(node="n", deletionTimestamp=NOW),
        None,
        [],
        None,
    ),
    "a paused check does nothing": (a_check({PAUSED: ""}), LINKED, None, [], None),
    "one that is not selected is safe": (
        a_check(selector={"matchLabels": {"a": "b"}}),
        LINKED,
        None,
        [],
        None,
    ),
    "bare metal is annotated": (a_check(BY_HOST), LINKED, None, ["patch Machine m"], None),
    "once": (a_check(BY_HOST), a_machine(node="n", annotations={EXTERNAL: ""}), None, [], None),
    "unless it has failed": (a_check(BY_HOST), a_machine(status=FAILED), None, DELETE, None),
}


@pytest.mark.parametrize(
    ("check", "machine", "node", "effects", "wait"), VERDICTS.values(), ids=VERDICTS
)
def test_verdict(check, machine, node, effects, wait):
    plan = plan_check(check, ObservedCheck([machine], {"m": node} if node else {}), NOW)
    assert (described(plan.effects), plan.wake_at) == (effects, wait and later(wait))


def test_with_too_many_unhealthy_nothing_is_done_and_it_is_said_once():
    check, seen = (
        a_check(maxUnhealthy=1),
        ObservedCheck([LINKED, a_machine("x", status=FAILED)], {}),
    )
    plan = plan_check(check, seen, NOW)
    assert (plan.effects, plan.wake_at, plan.status.remediations_allowed) == ([], None, 0)
    assert state(plan, "RemediationAllowed") == ("False", "TooManyUnhealthy")
    assert "RemediationRestricted" in reasons(plan)
    again = plan_check(stored(check, plan), seen, later(5))
    assert (again.status, again.events) == (plan.status, [])


def test_machines_that_start_or_leave_count_as_unhealthy_and_raise_no_warning():
    seen = ObservedCheck([a_machine(), a_machine("x", deletionTimestamp=NOW)], {})
    plan = plan_check(a_check(maxUnhealthy=1), seen, NOW)
    assert (state(plan, "RemediationAllowed")[0], plan.events) == ("False", [])


def test_a_share_that_rounds_down_to_nothing_is_pointed_out_while_all_is_well():
    seen = ObservedCheck([LINKED, a_machine("x", node="n")], {"m": a_node(), "x": a_node()})
    status = plan_check(a_check(maxUnhealthy="40%"), seen, NOW).status
    assert status.condition("RemediationAllowed").message == (
        "maxUnhealthy 40% allows 0 of 2, so no Machine is ever remediated at this size"
    )


@pytest.mark.parametrize(
    "spec",
    [
        {"maxUnhealthy": "half"},
        {"maxUnhealthy": -1},
        {"nodeStartupTimeout": "1 day"},
        {"unhealthyConditions": [{"timeout": "soon"}]},
    ],
)
def test_a_bad_field_is_named(spec):
    with pytest.raises(InvalidSpec, match=f"spec.{next(iter(spec))}"):
        plan_check(a_check(**spec), ObservedCheck([], {}), NOW)
