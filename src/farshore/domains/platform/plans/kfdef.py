"""Plans a KfDef: builds, applies, prunes and repairs it, and finally deletes its inventory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as with_changes
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.core.errors import some_of
from farshore.domains.platform.api import Entry, KfDef, KfDefStatus
from farshore.domains.platform.plans.builds import Build, BuildPlan, plan_build
from farshore.domains.platform.plans.effects import PrepareNamespace
from farshore.domains.platform.plans.findings import Reason, is_installed
from farshore.domains.platform.plans.install import LOOK_AGAIN, Attempt, InstallState, plan_installs
from farshore.domains.platform.plans.objects import ClusterState, Ref
from farshore.domains.platform.plans.removal import Removal, leftovers, plan_removal
from farshore.domains.platform.plans.report import (
    Verdict,
    application_results,
    judged,
    with_verdict,
)
from farshore.domains.platform.plans.revision import Revision, short
from farshore.domains.platform.plans.spec import cloud_plugins
from farshore.formats.units import parse_duration
from farshore.kube.objects import Object
from farshore.runtime.blocker import Blocker, Severity
from farshore.runtime.plan import THEN, Effect, Event, Outcome, Plan

_KUBECONFIG_REREAD = timedelta(minutes=1)
_BUILDING = Verdict("Building", "Fetching the repos and building the applications")


@dataclass(frozen=True)
class ObservedKfDef:
    revision: Revision | None = None
    """The revision that status names, unless it has been lost."""
    build: Build | None = None
    stored: Sequence[Object] = ()
    """The Secrets that hold revisions."""
    live_state: ClusterState = field(default_factory=ClusterState)
    attempts: Mapping[Ref, Attempt] = field(default_factory=dict)
    namespace_is_prepared: bool = False
    unreachable: str = ""
    """Why the target cluster could not be read."""
    outcomes: Sequence[Outcome] = ()
    is_gone: bool = False


def plan_kfdef(kfdef: KfDef, seen: ObservedKfDef, now: datetime) -> Plan:
    if kfdef.spec.suspend:
        return Plan(_suspended(kfdef, "Nothing is applied or repaired", now), keep_finalizer=True)
    building = plan_build(kfdef, seen.revision, seen.build, seen.stored, seen.outcomes, now)
    status = kfdef.status.without_conditions(["Suspended"])
    if (build := building.successor) and build.revision:
        return Plan(_adopting(kfdef, status, build, build.revision, now), keep_finalizer=True)

    progress, removal = InstallState(), Removal()
    if seen.unreachable:
        installed = Verdict.of(Blocker("ClusterUnreachable", seen.unreachable, Severity.RETRYING))
        progress.wakes.append(now + LOOK_AGAIN)
    elif seen.revision is None:
        installed = _BUILDING
    else:
        progress = plan_installs(kfdef, seen.revision, seen.live_state, seen.attempts, now)
        removal = _pruning(kfdef, seen, building, progress)
        status = replace(status, inventory=_inventory(kfdef, seen.live_state, progress, removal))
        if all(is_installed(each) for each in progress.findings.values()):
            status = replace(status, last_applied_revision=seen.revision.digest)
        message = f"Revision {short(seen.revision.digest)} is installed"
        installed = judged(progress.findings) or Verdict("Installed", message, is_ready=True)
    if not seen.unreachable:
        results = application_results(
            seen.revision, seen.live_state, progress.findings, building.failure, seen.attempts
        )
        status = replace(status, applications=results)

    status, verdict, deadline = _timed(
        kfdef, status, _verdict(kfdef, building, installed, removal), now
    )
    status = with_verdict(status, kfdef, verdict, installed, now)
    if progress.installs and _has_nothing_to_record(kfdef, status):
        status = kfdef.status
    wakes = [*building.wakes, *progress.wakes, *deadline]
    if removal.remaining:
        wakes.append(now + LOOK_AGAIN)
    if kfdef.spec.kube_config:
        wakes.append(now + _KUBECONFIG_REREAD)
    first: list[Effect] = []
    if progress.installs and not seen.namespace_is_prepared:
        first = [PrepareNamespace(kfdef), THEN]
    return Plan(
        status,
        effects=building.effects,
        # An object is in the inventory before it exists, so no crash can leave one unaccounted for.
        after=[*first, *progress.effects, *removal.effects],
        events=_events(kfdef, status, progress),
        wake_at=min(wakes, default=None),
        keep_finalizer=True,
    )


def plan_deletion(kfdef: KfDef, seen: ObservedKfDef, now: datetime) -> Plan:
    """Delete by the inventory alone, which works even if the repos have changed or gone."""
    done = Plan()
    orphans = kfdef.spec.deletion_policy == "Orphan"
    # If it has gone already, a user removed its finalizer in order to keep the objects.
    if seen.is_gone or not kfdef.status.inventory:
        return done
    if kfdef.spec.suspend:
        message = "Deletion waits until it is resumed, or its deletionPolicy is Orphan"
        return done if orphans else Plan(_suspended(kfdef, message, now), keep_finalizer=True)

    removal = plan_removal(kfdef, kfdef.status.inventory, seen.live_state, seen.outcomes)
    if seen.unreachable:
        removal = Removal(
            list(kfdef.status.inventory), waiting_for=seen.unreachable, is_refused=True
        )
    if not removal.remaining or (orphans and removal.is_refused):
        return done
    verdict = Verdict("Deleting", removal.waiting_for)
    if removal.is_refused:
        message = f"{removal.waiting_for}. To give up, set deletionPolicy to Orphan"
        verdict = Verdict("DeletionBlocked", message, is_fault=True)
    status = replace(kfdef.status, inventory=tuple(removal.remaining), applications=())
    status = with_verdict(status.without_conditions(["Suspended"]), kfdef, verdict, verdict, now)
    return Plan(status, after=removal.effects, wake_at=now + LOOK_AGAIN, keep_finalizer=True)


def _suspended(kfdef: KfDef, message: str, now: datetime) -> KfDefStatus:
    status = replace(
        kfdef.status, observed_generation=kfdef.metadata.generation, progressing_since=None
    )
    return status.with_condition("Suspended", True, "Suspended", message, now)


def _adopting(
    kfdef: KfDef, status: KfDefStatus, build: Build, revision: Revision, now: datetime
) -> KfDefStatus:
    status = replace(status, built_from=build.recipe, repos_cache=build.repos)
    if revision.digest == status.last_attempted_revision:
        return status
    verdict = Verdict("Applying", f"Applying revision {short(revision.digest)}")
    status = replace(status, last_attempted_revision=revision.digest, progressing_since=None)
    return with_verdict(status, kfdef, verdict, verdict, now)


def _pruning(
    kfdef: KfDef, seen: ObservedKfDef, building: BuildPlan, progress: InstallState
) -> Removal:
    """Prune only once the new objects are in: a refused Deployment needs its old ConfigMap."""
    entries = leftovers(kfdef.status.inventory, seen.live_state)
    reasons = {each.reason for each in progress.findings.values()}
    if (
        not building.is_current
        or building.failure
        or progress.installs
        or Reason.APPLYING in reasons
    ):
        return Removal(entries)
    refused = {
        name
        for ref, finding in progress.findings.items()
        if not is_installed(finding)
        for name in seen.live_state.wanted[ref].applications
    }
    if refused:  # An application that has left the spec may be one of these, renamed.
        present = {name for each in seen.live_state.wanted.values() for name in each.applications}
        refused |= {each.application for each in entries} - present
    held = [each for each in entries if each.application in refused]
    free = [each for each in entries if each.application not in refused]
    removal = plan_removal(kfdef, free, seen.live_state, seen.outcomes, staying=map(Ref.of, held))
    removal.remaining += held
    return removal


def _inventory(
    kfdef: KfDef, live_state: ClusterState, progress: InstallState, removal: Removal
) -> tuple[Entry, ...]:
    settled = set(leftovers(kfdef.status.inventory, live_state)) - set(removal.remaining)
    entries = {Ref.of(each): each for each in kfdef.status.inventory if each not in settled}
    for ref, wanted in live_state.wanted.items():
        finding = progress.findings.get(ref)
        if finding and finding.reason == Reason.OWNED_BY_ANOTHER:
            entries.pop(ref, None)
        elif wanted.kind and ref not in live_state.hidden:
            entries[ref] = replace(wanted.entry, ran=wanted.digest if ref in progress.ran else "")
    return tuple(entries[ref] for ref in sorted(entries))


def _verdict(kfdef: KfDef, building: BuildPlan, installed: Verdict, removal: Removal) -> Verdict:
    if building.failure:
        return Verdict.of(building.failure)
    if not building.is_current:
        return _BUILDING
    if installed.is_ready and removal.remaining:
        return Verdict("Pruning", removal.waiting_for, is_fault=removal.is_refused)
    if (plugins := cloud_plugins(kfdef)) and installed.reason != Reason.APPLYING:
        message = (
            f"{some_of(plugins)} is not supported: the applications are applied without its "
            "preparation of the cloud. Remove it from spec.plugins to accept that"
        )
        return Verdict.of(Blocker("UnsupportedPlugin", message, Severity.STALLED))
    return installed


def _timed(
    kfdef: KfDef, status: KfDefStatus, verdict: Verdict, now: datetime
) -> tuple[KfDefStatus, Verdict, list[datetime]]:
    """Mark the KfDef as stalled after its timeout. Return the deadline if it is still ahead."""
    if verdict.is_ready or verdict.is_stalled:
        return replace(status, progressing_since=None), verdict, []
    same_spec = status.observed_generation == kfdef.metadata.generation
    since = (status.progressing_since if same_spec else None) or now.replace(microsecond=0)
    status = replace(status, progressing_since=since)
    if now < (deadline := since + parse_duration(kfdef.spec.timeout)):
        return status, verdict, [deadline]
    message = f"Not ready after {kfdef.spec.timeout}. {verdict.message}"
    return status, with_changes(verdict, message=message, is_fault=True, is_stalled=True), []


def _has_nothing_to_record(kfdef: KfDef, status: KfDefStatus) -> bool:
    """Whether to skip the status write. A repair is too short to report as not ready."""
    old = kfdef.status
    same_spec = old.observed_generation == status.observed_generation
    return same_spec and old.inventory == status.inventory


def _events(kfdef: KfDef, status: KfDefStatus, progress: InstallState) -> list[Event]:
    events = []
    if repaired := [str(each.ref) for each in progress.installs if each.is_repair]:
        events.append(Event("Repairing", f"Edited or deleted: {some_of(repaired)}", warning=False))
    old, new = kfdef.status.condition("Degraded"), status.condition("Degraded")
    is_old_news = old and new and (old.status, old.reason) == (new.status, new.reason)
    if new and status.holds("Degraded") and not is_old_news:
        events.append(Event(new.reason, new.message))
    if status.last_applied_revision != kfdef.status.last_applied_revision:
        message = f"Revision {short(status.last_applied_revision)} is applied"
        events.append(Event("Applied", message, warning=False))
    return events
