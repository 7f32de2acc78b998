"""Builds a KfDef's status: upstream's Available and Degraded, and the conditions of kstatus."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from farshore.core.errors import shorten, some_of
from farshore.domains.platform.api import ApplicationStatus, KfDef, KfDefStatus, Phase, Problem
from farshore.domains.platform.plans.findings import Reason, is_installed
from farshore.domains.platform.plans.install import Attempt
from farshore.domains.platform.plans.objects import ClusterState, Ref
from farshore.domains.platform.plans.revision import Revision
from farshore.runtime.blocker import Blocker, Severity

_MOST_NAMED = 500
"""The most objects that status names with a cause, since it has to fit in etcd."""
_LONGEST_CAUSE = 400


@dataclass(frozen=True)
class Verdict:
    reason: str
    message: str
    is_ready: bool = False
    is_fault: bool = False
    is_stalled: bool = False

    @classmethod
    def of(cls, blocker: Blocker) -> "Verdict":
        is_fault = blocker.severity > Severity.WAITING
        return cls(blocker.reason, blocker.message, False, is_fault, blocker.needs_user)


def judged(findings: Mapping[Ref, Blocker]) -> Verdict | None:
    """Return the most severe blocker. Nothing counts as stalled while objects are being applied."""
    if not findings:
        return None
    reasons = {each.reason for each in findings.values()}
    reason = next(each for each in Reason if each in reasons)
    first, *others = (ref for ref, each in findings.items() if each.reason == reason)
    message = f"{first}: {findings[first].message}"
    if others:
        message += f". Also {some_of([str(ref) for ref in others], 5)}"
    verdict = Verdict.of(findings[first])
    is_stalled = verdict.is_stalled and Reason.APPLYING not in reasons
    return Verdict(reason.value, message, is_fault=verdict.is_fault, is_stalled=is_stalled)


def with_verdict(
    status: KfDefStatus, kfdef: KfDef, verdict: Verdict, available: Verdict, now: datetime
) -> KfDefStatus:
    """Set the conditions. `available` is about what is installed, even if a newer build failed."""
    said = verdict.reason, verdict.message, now
    status = (
        replace(status, observed_generation=kfdef.metadata.generation)
        .with_condition("Ready", verdict.is_ready, *said)
        .with_condition("Available", available.is_ready, available.reason, available.message, now)
        .with_condition("Degraded", verdict.is_fault, *said)
    )
    # kstatus wants these two absent unless they are true.
    abnormal = "" if verdict.is_ready else "Stalled" if verdict.is_stalled else "Reconciling"
    status = status.without_conditions([c for c in ("Reconciling", "Stalled") if c != abnormal])
    return status.with_condition(abnormal, True, *said) if abnormal else status


def application_results(
    revision: Revision | None,
    live_state: ClusterState,
    findings: Mapping[Ref, Blocker],
    failure: Blocker | None,
    attempts: Mapping[Ref, Attempt],
) -> tuple[ApplicationStatus, ...]:
    results: dict[str, ApplicationStatus] = {}
    room = _MOST_NAMED
    for built in revision.applications if revision else ():
        own = [each for each in live_state.wanted.values() if built.name in each.applications]
        found = {each.ref: findings[each.ref] for each in own if each.ref in findings}
        problems = [
            Problem(str(ref), each.reason, shorten(each.message, _LONGEST_CAUSE))
            for ref, each in found.items()
            if each.reason != Reason.APPLYING
        ][:room]
        conversions = [
            f"{each.ref} is applied as {each.manifest['apiVersion']}: {each.written_as} is gone"
            for each in own
            if each.kind and each.written_as != each.manifest["apiVersion"]
        ]
        mends = [
            shorten(f"{each.ref}: {warning}", _LONGEST_CAUSE)
            for each in own
            if each.ref in attempts
            for warning in attempts[each.ref].warnings
        ]
        warnings = [*mends, *conversions][: room - len(problems)]
        room -= len(problems) + len(warnings)
        failed = any(each.needs_user for each in found.values())
        results[built.name] = ApplicationStatus(
            built.name,
            Phase.FAILED if failed else Phase.PROGRESSING if found else Phase.READY,
            objects=len(own),
            installed=len(own) - sum(not is_installed(each) for each in found.values()),
            problems=tuple(problems),
            warnings=(*built.warnings, *warnings),
        )
    if failure and failure.subject and (name := failure.subject.name):
        result = results.get(name, ApplicationStatus(name, Phase.FAILED))
        problem = Problem("", failure.reason, shorten(failure.message))
        results[name] = replace(result, phase=Phase.FAILED, problems=(problem, *result.problems))
    return tuple(results.values())
