"""Takes a candidate through one step: chooses its canaries, waits for them, and judges it."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.edge.models.api import MOST_CANARIES, Rollout, RolloutStatus
from farshore.domains.edge.models.plans.gates import judge
from farshore.domains.edge.models.plans.observed import Member, ObservedRollout, Order
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec

NO_DEVICES = Blocker("NoDevices", "No device that is selected is ready, and can hold a model")


@dataclass(frozen=True)
class StepResult:
    status: RolloutStatus
    blocker: Blocker | None = None
    wake_at: datetime | None = None


def canary_count(share: int | str, devices: int, field: str = "share") -> int:
    if isinstance(share, int) and share >= 1:
        return min(share, devices, MOST_CANARIES)
    if isinstance(share, int) or not re.fullmatch(r"([1-9][0-9]?|100)%", share):
        raise InvalidSpec(f"{field} must be a number from 1, or a share from 1% to 100%")
    return min(math.ceil(devices * int(share[:-1]) / 100), MOST_CANARIES)


def evaluations(rollout: Rollout, status: RolloutStatus, canary: Member) -> list[Order]:
    """Return the orders to evaluate the new version and the old, if this step has a gate."""
    if not any(each.gate for each in rollout.spec.steps[status.step : status.step + 1]):
        return []
    pins = (each for each in (status.candidate, status.stable) if each)
    return [Order(canary.id, "evaluate", each, status.retried) for each in pins]


def rejected(status: RolloutStatus, why: str) -> RolloutStatus:
    return replace(
        status, rejected=status.candidate, rejection=why, candidate=None, step=0, step_time=None
    )


def take_step(
    rollout: Rollout, status: RolloutStatus, seen: ObservedRollout, now: datetime
) -> StepResult:
    step, candidate = rollout.spec.steps[status.step], status.candidate
    assert candidate
    able = [each for each in seen.members if each.is_able]
    count, chosen = canary_count(step.share, len(able)), set(status.canaries)
    canaries = [each for each in able if each.name in chosen]
    spare = [each for each in able if each.is_ready and each.name not in chosen]
    if len(canaries) < count and spare:
        return StepResult(_with_canaries(rollout, status, spare, count - len(canaries)))
    if not canaries:
        return StepResult(status, NO_DEVICES)
    status = replace(status, step_time=status.step_time or now.replace(microsecond=0))

    done, unfinished = [], []
    for each in canaries:
        install = seen.answers.get(Order(each.id, "install", candidate, status.retried))
        if install and install.error:
            return StepResult(rejected(status, f"{each.name} did not take it: {install.error}"))
        answers = [seen.answers.get(order) for order in evaluations(rollout, status, each)]
        if each.holds(candidate) and all(answers):
            done.append((each.name, [*answers, None]))
        else:
            unfinished.append(each)
    if any(each.is_ready for each in unfinished):
        return StepResult(status)
    away = [each.name for each in unfinished]

    assert status.step_time
    timeout = timedelta(seconds=rollout.spec.timeout_seconds)
    waiting = Blocker("CanariesAway", f"Waiting for the canaries {some_of(away)}, which are away")
    if away and now < (deadline := seen.outages.deadline(status.step_time, timeout)):
        return StepResult(status, waiting, deadline)
    if len(done) < len(away) and spare:
        # The version itself may be what stops them, so they are replaced only once.
        if len(canaries) >= 2 * count:
            return StepResult(rejected(status, f"the canaries {some_of(away)} went away"))
        more = min(len(away), 2 * count - len(canaries))
        return StepResult(_with_canaries(rollout, status, spare, more))
    if not done:
        return StepResult(status, waiting)
    if step.gate:
        pairs = {name: (new, old) for name, (new, old, *_) in done if new}
        verdict = judge(step.gate, status.step + 1, pairs)
        found = [verdict.measurement] if verdict.measurement else []
        status = replace(status, measurements=(*status.measurements, *found))
        if verdict.failure:
            return StepResult(rejected(status, verdict.failure))
    return StepResult(replace(status, step=status.step + 1, step_time=None))


def _with_canaries(
    rollout: Rollout, status: RolloutStatus, spare: Sequence[Member], count: int
) -> RolloutStatus:
    """Choose by a hash, so that each rollout has canaries of its own, and keeps to them."""

    def rank(member: Member) -> bytes:
        return hashlib.sha256(f"{rollout.name}/{member.name}".encode()).digest()

    chosen = sorted(spare, key=rank)[:count]
    # After our restart, each of these will either send a heartbeat or stop being ready.
    if not all(each.is_heard for each in chosen):
        return status
    return replace(status, canaries=(*status.canaries, *(each.name for each in chosen)))
