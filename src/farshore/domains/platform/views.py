"""How the CLI and the dashboard show and control KfDefs."""

from dataclasses import replace
from datetime import UTC, datetime

from farshore.domains.platform.api import KFDEF, REFRESH, ApplicationStatus, KfDef, Phase, Problem
from farshore.domains.platform.plans.spec import check_spec
from farshore.kube.objects import Manifest
from farshore.runtime.blocker import Blocker
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import State, Step, View, Why

_STATES = {
    Phase.READY: State.SUCCEEDED,
    Phase.PROGRESSING: State.RUNNING,
    Phase.FAILED: State.FAILED,
}
_REPO = "Correct the repo or the spec. After a fix to the repo alone, `farshore retry`."
_DESCRIBE = "See that object with `kubectl describe`."
_ADVICE = {
    "FetchFailed": (
        "Check the repo's uri and secretRef, and that the operator can reach it. "
        "The operator retries automatically, or at once on `farshore retry`."
    ),
    "SourceRefused": "Correct the repo's uri or checksum, or the operator's --allow-* flags.",
    "BuildFailed": _REPO,
    "Invalid": _REPO,
    "RemovedApi": _REPO,
    "StoreFailed": "See that the operator may create Secrets in this namespace.",
    "ClusterUnreachable": "Check the Secret that spec.kubeConfig names, and that cluster.",
    "DeletionBlocked": "Remove what holds the object, or set spec.deletionPolicy: Orphan.",
    "UnknownKind": "Install that kind's CRD. The object is then applied.",
    "OwnedByAnother": "Take the object out of one of the two KfDefs.",
    "Contested": "Stop whatever else edits the object, or annotate it repair: disabled.",
    "Unhealthy": _DESCRIBE,
    "Progressing": _DESCRIBE,
    "UnsupportedPlugin": "Take the plugin out of the spec.",
}


def _describe(kfdef: KfDef, cluster: Cluster) -> Step:
    status, ready = kfdef.status, kfdef.status.condition("Ready")
    done = sum(each.phase is Phase.READY for each in status.applications)
    names = {each.name for each in kfdef.spec.applications}
    step = Step(
        kfdef.name,
        State.WAITING,
        "Submitted",
        steps=[_application(each) for each in status.applications],
        facts={
            "Applications": f"{done}/{len(names)}",
            "Objects": str(len(status.inventory)),
            "Revision": status.last_applied_revision.rpartition(":")[2][:12],
        },
    )
    if kfdef.spec.suspend:
        return replace(step, phase="Suspended").blocked_by(
            Blocker("Suspended", "It is suspended"), {}
        )
    if ready is None:
        return step
    if ready.status == "True":
        return replace(step, state=State.SUCCEEDED, phase="Ready")
    state = State.FAILED if status.holds("Degraded") else State.RUNNING
    return replace(step, state=state, phase=ready.reason).blocked_by(ready.blocker, _ADVICE)


def _application(status: ApplicationStatus) -> Step:
    notes = [f"{status.installed}/{status.objects} objects", *status.warnings[:3]]
    steps = [_problem(each) for each in status.problems]
    return Step(status.name, _STATES[status.phase], status.phase, "; ".join(notes), steps=steps)


def _problem(problem: Problem) -> Step:
    state = State.WAITING if problem.reason == "Progressing" else State.FAILED
    step = Step(problem.object or "build", state, problem.reason)
    return step.blocked_by(Blocker(problem.reason, problem.message), _ADVICE)


async def _explain(kfdef: KfDef, cluster: Cluster) -> Why:
    """Explain the Ready condition, with the path to the object that causes it."""
    step = _describe(kfdef, cluster)
    paths = ([app, each] for app in step.steps for each in app.steps if each.phase == step.phase)
    stuck = step.advice or step.state is State.FAILED
    return Why([step, *next(paths, [])], step.detail if stuck else "", step.advice)


def _refresh(kfdef: KfDef) -> Manifest:
    return {"metadata": {"annotations": {REFRESH: datetime.now(UTC).isoformat()}}}


VIEW = View(
    KFDEF,
    _describe,
    section="Platforms",
    explain=_explain,
    suspend=lambda kfdef, suspended: {"spec": {"suspend": suspended}},
    retry=_refresh,
    check=check_spec,
)
