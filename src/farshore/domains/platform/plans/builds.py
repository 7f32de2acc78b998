"""Decides when to build, and when a new revision replaces the last."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from farshore.domains.platform.api import FetchedRepo, KfDef
from farshore.domains.platform.plans.revision import REVISION_LABEL, Revision, short
from farshore.domains.platform.plans.spec import build_inputs_digest
from farshore.formats.units import parse_duration
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Object
from farshore.runtime.blocker import Blocker, Severity
from farshore.runtime.plan import Create, Delete, Effect, Outcome, Pool, Start


@dataclass(frozen=True)
class Build:
    recipe: str
    ended: datetime | None = None
    revision: Revision | None = None
    repos: tuple[FetchedRepo, ...] = ()
    failure: Blocker | None = None
    """The last failure. It stays during the next try, so that status does not keep changing."""
    failures: int = 0


BUILDS = Pool("build", size=4, timeout=1800)


@dataclass(frozen=True, repr=False)
class RunBuild(Effect):
    """Fetch the repos and build the applications, in the background so that repair never waits."""

    kfdef: KfDef
    earlier: Build
    """The last build of the same inputs, which stays in force while this one runs."""

    def __str__(self) -> str:
        return "start a build"


@dataclass
class BuildPlan:
    effects: list[Effect] = field(default_factory=list)
    wakes: list[datetime] = field(default_factory=list)
    successor: Build | None = None
    """A build that is stored in Secrets, but not yet recorded in status."""
    failure: Blocker | None = None
    is_current: bool = False
    """Whether the revision in status is the one that the spec asks for."""


def plan_build(
    kfdef: KfDef,
    revision: Revision | None,
    build: Build | None,
    stored: Sequence[Object],
    outcomes: Sequence[Outcome],
    now: datetime,
) -> BuildPlan:
    status, recipe = kfdef.status, build_inputs_digest(kfdef)
    build = build if build and build.recipe == recipe else None
    building = BuildPlan(
        failure=build.failure if build else None,
        is_current=revision is not None and status.built_from == recipe,
    )
    due = _next_build(kfdef, build, building.is_current, now)
    if due and due <= now:
        work = RunBuild(kfdef, build or Build(recipe))
        building.effects.append(Start(kfdef, BUILDS, (kfdef.uid, recipe, work.earlier.ended), work))
    elif due:
        building.wakes.append(due)

    fresh = build.revision if build else None
    revisions = {each.digest: each for each in (revision, fresh) if each}
    present = {each.key for each in stored}
    missing = {
        digest: [secret for secret in each.secrets(kfdef) if Key.of(secret) not in present]
        for digest, each in revisions.items()
    }
    building.effects += [Create(SECRET, secret) for each in missing.values() for secret in each]
    needed = {short(digest) for digest in (*revisions, status.last_attempted_revision)}
    # Keep what was stored just before a crash, since the next build will probably equal it.
    is_building = not building.is_current and (build is None or build.ended is None)
    building.effects += [
        Delete(SECRET, each)
        for each in stored
        if not is_building and each.metadata.labels.get(REVISION_LABEL) not in needed
    ]

    if build and fresh and missing[fresh.digest]:
        building.is_current = False
        for each in outcomes:
            if isinstance(each.effect, Create) and each.fault:
                message = f"cannot store the build: {each.error}"
                building.failure = Blocker("StoreFailed", message, Severity.RETRYING)
    elif build and fresh:
        on_record = status.last_attempted_revision, status.built_from, status.repos_cache
        building.successor = build if on_record != (fresh.digest, recipe, build.repos) else None
    return building


def _next_build(
    kfdef: KfDef, build: Build | None, is_current: bool, now: datetime
) -> datetime | None:
    interval = parse_duration(kfdef.spec.interval or "0s")
    if build is None:
        return now if interval or not is_current else None
    if build.ended is None:
        return None
    pauses = [max(interval, timedelta(seconds=1))] if interval else []
    if build.failure and not build.failure.needs_user:
        pauses.append(timedelta(seconds=min(300, 2 ** min(build.failures - 1, 9))))
    return build.ended + min(pauses) if pauses else None
