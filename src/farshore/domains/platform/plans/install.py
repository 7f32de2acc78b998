"""Which objects of a revision to apply now, and what is in the way of the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from farshore.domains.platform.api import KfDef
from farshore.domains.platform.plans.autoscaling import without_replicas
from farshore.domains.platform.plans.effects import Install
from farshore.domains.platform.plans.fields import paths_in
from farshore.domains.platform.plans.findings import Reason
from farshore.domains.platform.plans.health import class_awaited_by, unhealthy_reason
from farshore.domains.platform.plans.manifests import dig, order_in
from farshore.domains.platform.plans.objects import (
    MARK,
    RECREATE,
    REPAIR,
    ClusterState,
    DesiredObject,
    LiveObject,
    Owner,
    Ref,
)
from farshore.domains.platform.plans.order import applying_stage, in_stages
from farshore.domains.platform.plans.ownership import REPLICAS, has_earlier_applier
from farshore.domains.platform.plans.revision import Revision
from farshore.domains.platform.plans.versions import is_removed
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import Effect

LOOK_AGAIN = timedelta(seconds=5)
"""How often to poll what we do not watch: others' objects and CRDs, and missing permissions."""
MOST_REPAIRS = 5
"""The most repairs of one object in `REPAIR_WINDOW`. More means another controller undoes them."""
REPAIR_WINDOW = timedelta(minutes=1)

_LOOKUP_INTERVAL = timedelta(seconds=30)  # Autoscalers and storage classes are not watched.
_CRD_PATIENCE = timedelta(seconds=30)
_DISCOVERY_LAG = timedelta(milliseconds=200)
_TRIES_WHEN_INVALID = 3  # A CRD's new schema takes a moment to come into force.


@dataclass(frozen=True)
class Attempt:
    """Our last apply of an object. Kept in memory: after a restart, all is applied once more."""

    digest: str
    at: datetime
    uid: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """The fields that we owned after the apply."""
    order: Sequence[object] = ()
    """The order of its containers and variables after the apply."""
    refusal: Blocker | None = None
    failures: int = 0
    repairs: tuple[datetime, ...] = ()
    spec_version: object = None
    """Identifies the KfDef's spec at the time. Any edit gives a refused object a new chance."""
    live_version: object = None
    """Identifies the live object's spec at the time. So does any edit of that."""
    is_autoscaled: bool = False
    warnings: tuple[str, ...] = ()
    """What had to be mended in the manifest."""


@dataclass
class InstallState:
    findings: dict[Ref, Blocker] = field(default_factory=dict)
    installs: list[Install] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    """The `Install` effects, in stages."""
    wakes: list[datetime] = field(default_factory=list)
    ran: set[Ref] = field(default_factory=set)
    """Jobs that delete themselves, and have been created as they are now written."""


def plan_installs(
    kfdef: KfDef,
    revision: Revision,
    live_state: ClusterState,
    attempts: Mapping[Ref, Attempt],
    now: datetime,
) -> InstallState:
    planner = _Planner(kfdef, live_state, attempts, now)
    places = {built.name: index for index, built in enumerate(revision.applications)}

    def stage(ref: Ref) -> tuple[int, int]:
        return places[live_state.wanted[ref].applications[0]], applying_stage(ref)

    progress = planner.progress
    for ref in sorted(live_state.wanted, key=stage):
        if finding := planner.consider(live_state.wanted[ref]):
            progress.findings[ref] = finding
    progress.effects = in_stages((stage(each.ref), each) for each in progress.installs)
    return progress


def live_version(live: LiveObject | None) -> object:
    return live and (live.metadata.generation, live.metadata.annotations.get(RECREATE))


def install_of(
    kfdef: KfDef, wanted: DesiredObject, live_state: ClusterState, *, is_repair: bool = False
) -> Install:
    ref, live = wanted.ref, live_state.live.get(wanted.ref)
    manifest = Owner(kfdef.key).marked_as_ours(wanted.manifest, ref, live)
    if is_autoscaled := ref in live_state.autoscaled:
        manifest = without_replicas(manifest)
    kind = live_state.kinds[ref]
    return Install(kfdef, ref, kind, manifest, wanted.digest, live, is_repair, is_autoscaled)


def is_left_alone(wanted: DesiredObject, live: LiveObject | None) -> bool:
    if live is None:
        return False
    in_repo = dig(wanted.manifest, "metadata", "annotations", REPAIR)
    return "disabled" in (in_repo, live.metadata.annotations.get(REPAIR))


def obstacle(kfdef: KfDef, wanted: DesiredObject, live_state: ClusterState) -> Blocker | None:
    """Return why an object cannot be applied at all, if there is a reason."""
    ref, live = wanted.ref, live_state.live.get(wanted.ref)
    if ref in live_state.hidden:
        return Reason.APPLY_FAILED.blocker(live_state.hidden[ref])
    if wanted.kind is None and is_removed(version := wanted.manifest["apiVersion"]):
        message = f"{version} is no longer served, and more than apiVersion has to change"
        return Reason.REMOVED_API.blocker(message)
    if wanted.kind is None:
        message = f"waiting for the cluster to serve {ref.kind} in {wanted.manifest['apiVersion']}"
        return Reason.UNKNOWN_KIND.blocker(message)
    if live and live.marked_by not in (None, kfdef.key) and not ref.is_namespace:
        message = f"it belongs to the KfDef {live.marked_by}, as its annotation {MARK} says"
        return Reason.OWNED_BY_ANOTHER.blocker(message)
    return None


class _Planner:
    """Decides what to do with each object. It is given them in the order of applying."""

    def __init__(
        self, kfdef: KfDef, live_state: ClusterState, attempts: Mapping[Ref, Attempt], now: datetime
    ) -> None:
        self.progress = InstallState()
        self._kfdef = kfdef
        self._owner = Owner(kfdef.key)
        self._survey = live_state
        self._attempts = attempts
        self._now = now
        self._ran = {Ref.of(each): each.ran for each in kfdef.status.inventory if each.ran}
        self._coming: set[tuple[str, str]] = set()
        """Kinds whose CRDs we are applying, or just have."""
        self._held_by = ""
        """An application that waits for such a kind. Later ones wait for it in turn."""

    def consider(self, wanted: DesiredObject) -> Blocker | None:
        ref, live = wanted.ref, self._survey.live.get(wanted.ref)
        if self._has_run(wanted):
            self.progress.ran.add(ref)
            if ref not in self._survey.hidden and (live is None or live.deleting):
                return None
        if found := obstacle(self._kfdef, wanted, self._survey):
            if found.reason == Reason.UNKNOWN_KIND and ref[:2] in self._coming:
                self._held_by = self._held_by or wanted.applications[0]
                self._wake(self._now + _DISCOVERY_LAG)
                return Reason.APPLYING.blocker("waiting for its CRD to be established")
            if found.reason != Reason.REMOVED_API:
                self._wake(self._now + LOOK_AGAIN)
            return found
        if live and live.deleting:
            self._wake(self._now + LOOK_AGAIN)
            return Reason.APPLYING.blocker("waiting for the old one to finish being deleted")

        attempt = self._attempts.get(ref)
        found = None if is_left_alone(wanted, live) else self._converge(wanted, live, attempt)
        if ref.is_definition:
            just_applied = (
                attempt and not attempt.refusal and self._now < attempt.at + _CRD_PATIENCE
            )
            if just_applied or (found and found.reason == Reason.APPLYING):
                spec = wanted.manifest.get("spec")
                self._coming.add((str(dig(spec, "group")), str(dig(spec, "names", "kind"))))
        if live is None:
            return found
        if ref in self._survey.autoscaled or class_awaited_by(ref, live):
            self._wake(self._now + _LOOKUP_INTERVAL)
        if found or not self._kfdef.spec.wait:
            return found
        return unhealthy_reason(ref, live, self._survey.late_classes)

    def _has_run(self, wanted: DesiredObject) -> bool:
        last = self._attempts.get(wanted.ref)
        applied = last.digest if last and not last.refusal else ""
        return wanted.deletes_itself and wanted.digest in (applied, self._ran.get(wanted.ref))

    def _converge(
        self, wanted: DesiredObject, live: LiveObject | None, last: Attempt | None
    ) -> Blocker | None:
        same_object = last is not None and last.uid == (live.uid if live else "")
        is_untouched = same_object and last and last.live_version in (None, live_version(live))
        if last is None or last.digest != wanted.digest or (last.refusal and not is_untouched):
            if self._held_by not in ("", wanted.applications[0]):
                return Reason.APPLYING.blocker(f"waiting for the application {self._held_by}")
            return self._install(wanted)

        if last.refusal:
            if not (last.refusal.needs_user and last.failures >= _TRIES_WHEN_INVALID):
                due = last.at + timedelta(seconds=min(30, 2 ** min(last.failures, 8) / 4))
                if self._now >= due:
                    self._install(wanted)
                else:
                    self._wake(due)
            return last.refusal

        if live and same_object and self._is_intact(wanted.ref, live, last):
            return None
        if len(last.repairs) >= MOST_REPAIRS and self._now < last.repairs[0] + REPAIR_WINDOW:
            self._wake(last.repairs[0] + REPAIR_WINDOW)
            message = f"something keeps changing it back; to let it, annotate it {REPAIR}=disabled"
            return Reason.CONTESTED.blocker(message if live else "something keeps deleting it")
        return self._install(wanted, is_repair=True)

    def _is_intact(self, ref: Ref, live: LiveObject, last: Attempt) -> bool:
        manager, entries = self._owner.manager, live.metadata.managed_fields
        if self._owner.takes_over(ref, live) and has_earlier_applier(entries, manager):
            return False
        fields, spec = live.fields_of(manager), self._survey.wanted[ref].manifest.get("spec")
        if last.order and last.order != order_in(live.brief.template, dig(spec, "template")):
            return False
        if ref in self._survey.autoscaled:
            return set(paths_in(fields)) ^ set(paths_in(dict(last.fields))) <= {REPLICAS}
        gives_replicas = dig(spec, "replicas") is not None
        return fields == last.fields and not (last.is_autoscaled and gives_replicas)

    def _install(self, wanted: DesiredObject, *, is_repair: bool = False) -> Blocker:
        effect = install_of(self._kfdef, wanted, self._survey, is_repair=is_repair)
        self.progress.installs.append(effect)
        return Reason.APPLYING.blocker("it is being applied")

    def _wake(self, moment: datetime) -> None:
        self.progress.wakes.append(moment)
