"""Plans a ModelRollout.

Status says which version each device should hold: the candidate for a canary, and the stable one
for any other. Heartbeats say which it does hold. Every difference is an order, so a rollback, a
late device and our own restart need no code of their own.
"""

from collections import Counter
from datetime import datetime

from msgspec.structs import replace

from farshore.artifacts.refs import Ref
from farshore.core.errors import some_of
from farshore.domains.edge.models.api import (
    RETRY,
    UNDO,
    DeviceCounts,
    Rollout,
    RolloutPhase,
    RolloutStatus,
)
from farshore.domains.edge.models.plans.canaries import (
    NO_DEVICES,
    StepResult,
    canary_count,
    evaluations,
    rejected,
    take_step,
)
from farshore.domains.edge.models.plans.observed import Deliver, Member, ObservedRollout, Order
from farshore.models.references import Pin, Reference
from farshore.runtime.blocker import Blocker, invalid_spec
from farshore.runtime.plan import Event, InvalidSpec, Plan

_MOST_TRIED = 10
_UNDONE = "it was undone"


def check_rollout(rollout: Rollout) -> None:
    spec = rollout.spec
    Reference.require(spec.model, "spec.model")
    for index, step in enumerate(spec.steps):
        canary_count(step.share, 0, f"spec.steps[{index}].share")
    if spec.app and spec.task_wasm_image:
        raise InvalidSpec("give spec.app or spec.taskWasmImage, not both")
    for field, text in ("app", spec.app), ("taskWasmImage", spec.task_wasm_image):
        if text and not Ref.parse(text):
            raise InvalidSpec(
                f"spec.{field} must be a farshore:// reference; only `farshore run` reads a path"
            )


def refuse_rollout(rollout: Rollout, message: str, now: datetime) -> RolloutStatus:
    status = replace(rollout.status, observed_generation=rollout.metadata.generation)
    return status.blocked_by(invalid_spec(message, started=True), now, "Ready")


def plan_removal(rollout: Rollout, seen: ObservedRollout, now: datetime) -> Plan:
    """The devices keep what they hold."""
    return Plan(effects=[Deliver(rollout, frozenset())])


def plan_rollout(rollout: Rollout, seen: ObservedRollout, now: datetime) -> Plan:
    check_rollout(rollout)
    old, spec = rollout.status, rollout.spec
    result = StepResult(status := _with_candidate(_with_requests(rollout), seen))
    if spec.paused:
        result = StepResult(replace(status, step_time=None))
    elif status.candidate and status.step >= len(spec.steps):
        result = StepResult(_promoted(status))
    elif status.candidate and not seen.broker:
        result = take_step(rollout, status, seen, now)
    status = replace(result.status, observed_generation=rollout.metadata.generation)

    needs = _needs(status, seen)
    orders = _orders(rollout, status, seen, needs)
    # After our restart, what devices hold is known again only with their next heartbeats.
    if status != old or all(each.is_heard for each in seen.members if each.is_ready):
        status = _reported(rollout, status, seen, needs, result.blocker, now)
    is_rejection = status.rejected and status.rejected != old.rejected
    return Plan(
        status,
        after=[] if orders == seen.answers.keys() else [Deliver(rollout, orders)],
        events=[Event("RolledBack", _rejection(status))] if is_rejection else [],
        wake_at=result.wake_at,
    )


def _with_requests(rollout: Rollout) -> RolloutStatus:
    status, asked = rollout.status, rollout.metadata.annotations
    pins = status.stable, status.candidate, status.rejected
    if rollout.reference and any(each and each.name != rollout.reference.name for each in pins):
        status = RolloutStatus(undone=status.undone, retried=status.retried)
    if asked.get(RETRY, status.retried) != status.retried:
        status = replace(status, retried=asked[RETRY], rejected=None, rejection=None)
    if asked.get(UNDO, status.undone) != status.undone:
        status = replace(status, undone=asked[UNDO])
        if status.candidate:
            return rejected(status, _UNDONE)
        if status.stable and rollout.can_undo:
            refused = status.rejected or status.stable
            status = replace(status, rejected=refused, rejection=status.rejection or _UNDONE)
            return replace(status, stable=status.previous, previous=None)
    return status


def _with_candidate(status: RolloutStatus, seen: ObservedRollout) -> RolloutStatus:
    """Begin with the version that the spec names, unless that has been dealt with."""
    wanted = seen.wanted
    if not isinstance(wanted, Pin) or wanted in (status.candidate, status.rejected):
        return status
    status = replace(status, candidate=None, rejected=None, rejection=None, step=0, step_time=None)
    if wanted == status.stable:
        return status
    return replace(
        status,
        stable=status.stable or (None if status.tried else _usual_version(seen, wanted)),
        candidate=wanted,
        canaries=(),
        measurements=(),
        tried=(*status.tried, wanted.digest)[-_MOST_TRIED:],
    )


def _usual_version(seen: ObservedRollout, wanted: Pin) -> Pin | None:
    """Return the version that most devices hold from an earlier rollout."""
    others = [each for each in seen.versions if each != wanted]
    held = Counter(pin for pin in others for member in seen.members if member.holds(pin))
    return max(held, key=held.__getitem__, default=None)


def _promoted(status: RolloutStatus) -> RolloutStatus:
    status = replace(status, previous=status.stable, stable=status.candidate)
    return replace(status, candidate=None, canaries=(), step=0, step_time=None)


def _needs(status: RolloutStatus, seen: ObservedRollout) -> dict[Member, Order]:
    """Return the order for each device that does not hold what it should."""
    canaries, needs = set(status.canaries if status.candidate else ()), {}
    for each in seen.members:
        target = status.candidate if each.name in canaries else status.stable
        if target:
            is_right = each.holds(target)
        else:  # A model that this rollout has not brought is left alone.
            is_right = not (each.held and status.tried) or each.held.digest not in (
                "",
                *status.tried,
            )
        if each.is_able and not is_right:
            needs[each] = Order(each.id, "install", target, status.retried)
    return needs


def _orders(
    rollout: Rollout, status: RolloutStatus, seen: ObservedRollout, needs: dict[Member, Order]
) -> frozenset[Order]:
    if rollout.spec.paused and not status.rejected:
        return frozenset()
    orders = {order for member, order in needs.items() if member.is_present}
    canaries = set(status.canaries)
    for each in seen.members:
        if status.candidate and each.name in canaries and each.holds(status.candidate):
            asked = evaluations(rollout, status, each)
            orders |= {order for order in asked if each.is_present or seen.answers.get(order)}
    return frozenset(orders)


def _reported(
    rollout: Rollout,
    status: RolloutStatus,
    seen: ObservedRollout,
    needs: dict[Member, Order],
    wait: Blocker | None,
    now: datetime,
) -> RolloutStatus:
    held = Counter(
        str(e.held.version) if e.held and e.held.digest else "none" for e in seen.members
    )
    counts = DeviceCounts(
        total=len(seen.members),
        by_version=dict(sorted(held.items())),
        away=sum(not each.is_ready for each in needs),
        unsupported=sum(not each.is_able for each in seen.members),
        superseded=seen.superseded,
    )
    phase, said = _phase(rollout, status, seen, needs, wait)
    return replace(status, phase=phase, devices=counts).with_condition(
        "Ready", phase is RolloutPhase.COMPLETED, said.reason, said.message, now, said.subject
    )


def _phase(
    rollout: Rollout,
    status: RolloutStatus,
    seen: ObservedRollout,
    needs: dict[Member, Order],
    wait: Blocker | None,
) -> tuple[RolloutPhase, Blocker]:
    answers = {m.name: seen.answers.get(order) for m, order in needs.items() if m.is_ready}
    errors = {name: each.error for name, each in answers.items() if each and each.error}
    is_unheard = any(each.is_ready and not each.is_heard for each in seen.members)
    is_busy = len(answers) > len(errors) or is_unheard
    failure = (
        f"{some_of(list(errors), 3)} did not take the model: {next(iter(errors.values()), '')}"
    )
    if status.rejected:
        phase = RolloutPhase.ROLLING_BACK if is_busy else RolloutPhase.ROLLED_BACK
        return phase, Blocker(phase, _rejection(status) + (f". {failure}" if errors else ""))
    if rollout.spec.paused:
        return RolloutPhase.PAUSED, Blocker("Paused", "It is paused")
    if isinstance(seen.wanted, Blocker):
        return RolloutPhase.PENDING, seen.wanted
    if status.candidate:
        message = f"Step {status.step + 1}: the canaries try {status.candidate}"
        return RolloutPhase.PROGRESSING, seen.broker or wait or Blocker("Progressing", message)
    if is_busy:
        message = f"{status.stable} goes to all devices"
        return RolloutPhase.PROGRESSING, seen.broker or Blocker("Progressing", message)
    if errors:
        return RolloutPhase.DEGRADED, Blocker("InstallFailed", failure)
    if not (seen.superseded or any(status.stable and e.holds(status.stable) for e in seen.members)):
        return RolloutPhase.PENDING, NO_DEVICES
    message = f"Every device that is ready holds {status.stable}"
    return RolloutPhase.COMPLETED, Blocker("Completed", message)


def _rejection(status: RolloutStatus) -> str:
    back = f"rolled back to {status.stable}" if status.stable else "removed from the devices"
    return f"{status.rejected} is {back}, because {status.rejection}"
