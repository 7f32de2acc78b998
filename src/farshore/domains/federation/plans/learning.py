"""Plans a FederatedLearning, for every framework and every way of reaching sites.

A generation of the spec goes through these steps, and each is stored in status before the next acts
on it: it is accepted, its address and sites are fixed, it runs, it completes or fails, and its
workloads are removed.
"""

from dataclasses import replace as with_changes
from datetime import datetime, timedelta

from msgspec.structs import replace

from farshore.domains.federation.api.learning import (
    Endpoint,
    FederatedLearning,
    LearningStatus,
    Phase,
    SavedModel,
)
from farshore.domains.federation.plans.conditions import Verdict, blocked, ended
from farshore.domains.federation.plans.destination import (
    choose_destination,
    late_reservation,
    reservation,
)
from farshore.domains.federation.plans.listener import endpoint, service
from farshore.domains.federation.plans.models import plan_claim, with_publication
from farshore.domains.federation.plans.observed import ObservedRun
from farshore.domains.federation.plans.refusals import refused_child
from farshore.domains.federation.plans.release import plan_release, plan_reset
from farshore.domains.federation.plans.selection import choose
from farshore.domains.federation.plans.sites.base import Delivery, Sites
from farshore.domains.federation.plans.spec import WORKLOADS, check, layout_of
from farshore.domains.federation.plans.storage import provide_claim
from farshore.domains.federation.plans.workload import Workload
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect, Event, InvalidSpec, Plan

_WAITING = "Awaiting server and client readiness"
_EDITED = "The spec was edited during the run. The edit takes effect only if this run fails"


def plan_learning(learning: FederatedLearning, seen: ObservedRun, now: datetime) -> Plan:
    if learning.status.phase is Phase.START:
        return Plan()
    plan = _plan_step(learning, seen, now)
    return with_changes(plan, after=[*plan.after, *late_reservation(learning, seen.claim)])


def _plan_step(learning: FederatedLearning, seen: ObservedRun, now: datetime) -> Plan:
    status = learning.status
    if status.layout is None:
        return Plan(_taken_up(learning, now), keep_finalizer=True)
    if learning.edited and status.phase in (Phase.WAITING, Phase.FAILED):
        return plan_reset(learning, seen, now, then=_fresh(learning, now))
    if status.phase.finished:
        return with_publication(learning, seen, plan_release(learning, seen, now), now)

    assert seen.sites, "sites are observed until they are released"
    workload = WORKLOADS[status.layout](learning, seen)
    try:
        if not learning.edited:
            check(learning)
        step = _plan_run if status.sites else _plan_selection
        plan = step(workload, seen.sites, now)
    except InvalidSpec as error:
        plan = _plan_end(status, Verdict("InvalidSpec", str(error)), now)
    return with_changes(plan, keep_finalizer=True)


def _fresh(learning: FederatedLearning, now: datetime) -> LearningStatus:
    layout = layout_of(learning.spec)
    status = LearningStatus(
        message=_WAITING,
        observed_generation=learning.metadata.generation,
        layout=layout,
        via=learning.spec.client.via,
    )
    return status.with_condition("Isolated", *WORKLOADS[layout].isolation, now)


def _taken_up(learning: FederatedLearning, now: datetime) -> LearningStatus:
    """Return the status that starts a run. An existing status was written by upstream."""
    old, status = learning.status, _fresh(learning, now)
    if old.phase.finished:
        status = replace(status, phase=old.phase, message=old.message)
        return replace(status, inherited=old.phase, listeners=old.listeners)
    if old.phase is Phase.RUNNING:
        return replace(status, inherited=Phase.RUNNING, listeners=old.listeners[-1:])
    return replace(status, inherited=Phase.WAITING if old.message else None)


def _plan_selection(workload: Workload, sites: Sites, now: datetime) -> Plan:
    learning, seen, status = workload.learning, workload.seen, workload.learning.status
    if (claiming := plan_claim(learning, seen)).blocker:
        status = blocked(replace(status, message=_WAITING), claiming.blocker, now)
        return Plan(status, claiming.effects)
    blocker, selection = refused_child(seen.outcomes), sites.select(workload.site_namespace)
    if workload.service_name and not status.listeners:
        found = endpoint(learning, workload.service_name, seen)
        if isinstance(found, Endpoint):
            status = replace(status, listeners=(found,))
        else:
            blocker = blocker or found
    effects = list(selection.effects)
    if workload.destination and not status.destination:
        destination = choose_destination(workload)
        if isinstance(destination, SavedModel):
            status = replace(status, destination=destination)
        elif destination:
            effects.append(destination)
    has_destination = status.destination or not workload.destination
    chosen = choose(workload, selection)
    if isinstance(chosen, Blocker):
        blocker = blocker or chosen
    elif has_destination and (status.listeners or not workload.service_name):
        status = replace(status, sites=chosen.sites, start_time=now.replace(microsecond=0))
        if chosen.left_out:
            status = status.with_condition("SitesLeftOut", True, "QuorumMet", chosen.left_out, now)
    status = blocked(replace(status, message=_WAITING), blocker, now)
    return Plan(status, [*effects, *_ensure_hub(workload)])


def _plan_run(workload: Workload, sites: Sites, now: datetime) -> Plan:
    learning, old = workload.learning, workload.learning.status
    findings = [sites.examine(site, workload.client) for site in old.sites]
    members = tuple(
        replace(site, health=found.health, message=found.message)
        for site, found in zip(old.sites, findings, strict=True)
    )
    progress = workload.follow(replace(old, sites=members))
    status = progress.status
    if progress.verdict:
        # Store the end first: with its objects gone and no final phase, the run would look new.
        return _plan_end(status, progress.verdict, now)

    if learning.edited:  # The running spec has been edited away, so no object can be built from it.
        status = status.with_condition("SpecApplied", False, "Running", _EDITED, now)
        effects, delivery, refused = [], Delivery(), None
    else:
        by_site = {site: workload.at_site(site) for site in old.sites}
        delivery = sites.deliver(by_site, now, alike=workload.alike)
        effects = [*delivery.effects, *_ensure_hub(workload)]
        refused = refused_child(workload.seen.outcomes)
    assigned = f"Assigned {len(members)} clusters for client execution in model training"
    status = replace(
        status,
        message=assigned if status.phase is Phase.RUNNING else _WAITING,
        plain_works=delivery.plain_works or status.plain_works,
    )
    blocker = refused or delivery.blocker or progress.blocker
    status = blocked(status, blocker, now)

    deadline = _deadline(learning, status)
    if deadline and now >= deadline:
        seconds = learning.spec.progress_deadline_seconds
        verdict = Verdict(
            "DeadlineExceeded",
            f"Blocked for {seconds} s. {status.message}",
            subject=blocker.subject if blocker else None,
        )
        return _plan_end(status, verdict, now)
    wake_at = min(filter(None, [deadline, delivery.wake_at]), default=None)
    return Plan(status, effects, events=_news(old, status), wake_at=wake_at)


def _ensure_hub(workload: Workload) -> list[Effect]:
    learning, seen = workload.learning, workload.seen
    # The server is told its model's file, so that has to be on record first.
    lacks_destination = workload.destination and not learning.status.destination
    effects = [] if lacks_destination else list(workload.at_hub())
    if name := workload.service_name:
        effects += seen.hub.ensure([service(learning, name, workload.server.name)])
    if (storage := learning.spec.server.storage) and seen.claim is None:
        effects += provide_claim(learning, storage, reservation(workload))
    return effects


def _deadline(learning: FederatedLearning, status: LearningStatus) -> datetime | None:
    if (condition := status.condition("Blocked")) is None or status.start_time is None:
        return None
    since = max(condition.last_transition_time, status.start_time)
    return since + timedelta(seconds=min(learning.spec.progress_deadline_seconds, 10**9))


def _plan_end(status: LearningStatus, verdict: Verdict, now: datetime) -> Plan:
    event = Event(verdict.reason, verdict.message, warning=not verdict.succeeded)
    return Plan(ended(status, verdict, now), events=[event])


def _news(old: LearningStatus, new: LearningStatus) -> list[Event]:
    events = []
    if new.plain_works and not old.plain_works:
        message = "Using plain ManifestWorks, as a ManifestWorkReplicaSet does not reach the sites"
        events.append(Event("PlainWorks", message, warning=False))
    if new.phase is Phase.RUNNING and old.phase is not Phase.RUNNING:
        what = f"The run {new.run.id}" if new.run else "Training"
        events.append(Event("Started", f"{what} has started", warning=False))
    return events
