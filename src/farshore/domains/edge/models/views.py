"""Models and rollouts as users see them."""

import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

from farshore.core.content import format_size
from farshore.core.errors import counted, some_of
from farshore.domains.edge.api.group import CURRENT
from farshore.domains.edge.models.api import RETRY, ROLLOUT, Rollout, RolloutPhase
from farshore.domains.edge.models.plans.model import IMPORT_FAILED, check_model
from farshore.domains.edge.models.plans.rollout import check_rollout
from farshore.domains.edge.plans.steering import annotating
from farshore.domains.edge.views.advice import ADVICE
from farshore.domains.edge.views.local_files import attach_code, model_upload
from farshore.kube.objects import Key, Manifest
from farshore.models.api import MODEL, NamedModel, Version, resolve
from farshore.models.references import Pin
from farshore.runtime.blocker import INVALID_SPEC
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import Named, Runnable, State, Step, Why

_STATES = {
    RolloutPhase.PROGRESSING: State.RUNNING,
    RolloutPhase.ROLLING_BACK: State.RUNNING,
    RolloutPhase.COMPLETED: State.SUCCEEDED,
    RolloutPhase.DEGRADED: State.FAILED,
    RolloutPhase.ROLLED_BACK: State.FAILED,
}
_ADVICE = ADVICE | {
    IMPORT_FAILED: "Correct spec.source, or push another file.",
    "Importing": "The operator retries automatically.",
    "RolledBack": "Publish a better version, or have this one tried again with `farshore retry`.",
    "InstallFailed": "Mend that device. It is asked again every minute.",
    "NoDevices": "Start an agent of this release that spec.selector matches.",
    "CanariesAway": "After spec.timeoutSeconds, the rollout goes on without them.",
}


def describe_version(version: Version) -> str:
    origin = version.origin
    parts = [
        f"from {origin.run or origin.source}",
        origin.parent and f"which started from {_short(origin.parent)}",
        origin.code and f"code {_short(origin.code)}",
        origin.epsilon is not None and f"epsilon {origin.epsilon:g} at delta {origin.delta or 0:g}",
        *(f"{name} {value:.4g}" for name, value in list(version.metrics.items())[:4]),
    ]
    return ", ".join(each for each in parts if each)


def _short(text: str) -> str:
    name, mark, digits = text.partition("sha256:")
    return f"{name}{mark}{digits[:12]}"


def _describe_model(model: NamedModel, cluster: Cluster) -> Step:
    latest, blocked = model.find(None), model.status.condition("Blocked")
    step = Step(model.name, State.SUCCEEDED, "Ready", describe_version(latest) if latest else "")
    if blocked and (model.pending_import or blocked.reason == INVALID_SPEC):
        state = State.RUNNING if blocked.reason == "Importing" else State.FAILED
        step = Step(model.name, state, blocked.reason).blocked_by(blocked.blocker, _ADVICE)
    elif model.pending_import:
        step = Step(model.name, State.WAITING, "Importing")
    elif latest is None:
        step = Step(model.name, State.SKIPPED, "Empty", "Nothing has been published to it yet")
    rollouts = [
        each
        for each in cluster.cache(ROLLOUT).in_namespace(model.namespace)
        if each.reference and each.reference.name == model.name
    ]
    facts = {
        "Latest": str(latest.version) if latest else "",
        "Versions": str(len(model.status.versions)),
        "Size": format_size(latest.size) if latest else "",
    }
    return replace(
        step,
        steps=[_version_step(each, rollouts) for each in model.status.versions],
        facts=facts,
        model=(model.namespace, str(latest.ref)) if latest else None,
    )


def _version_step(version: Version, rollouts: list[Rollout]) -> Step:
    places = [
        Step(
            each.name,
            State.SUCCEEDED,
            # A rollback is of another version than the one that the devices are left with.
            "Kept" if each.status.phase is RolloutPhase.ROLLED_BACK else each.status.phase,
            f"on {count} of {each.status.devices.total} devices",
            about=Named(ROLLOUT.name, each.name),
        )
        for each in rollouts
        if (count := each.status.devices.by_version.get(str(version.version)))
    ]
    places += [
        Step(
            each.name,
            State.SKIPPED,
            RolloutPhase.ROLLED_BACK,
            each.status.rejection or "",
            about=Named(ROLLOUT.name, each.name),
        )
        for each in rollouts
        if each.status.phase is RolloutPhase.ROLLED_BACK
        and (pin := each.status.rejected)
        and (pin.version, pin.ref) == (version.version, str(version.ref))
        and not each.status.devices.by_version.get(str(version.version))
    ]
    name, size = f"version {version.version}", format_size(version.size)
    return Step(name, State.SUCCEEDED, size, describe_version(version), steps=places)


def _describe_rollout(rollout: Rollout, cluster: Cluster) -> Step:
    status, reference, ready = rollout.status, rollout.reference, rollout.status.condition("Ready")
    model = reference and cluster.cache(MODEL).get(Key(rollout.namespace, reference.name))
    wanted = resolve(reference, model) if reference and model else None
    step = Step(rollout.name, _STATES.get(status.phase, State.WAITING), status.phase)
    is_new = isinstance(wanted, Pin) and wanted not in (
        status.stable,
        status.candidate,
        status.rejected,
    )
    if ready is None or status.observed_generation != rollout.metadata.generation:
        step = Step(rollout.name, State.WAITING, "Submitted")
    elif ready.reason == INVALID_SPEC:
        step = Step(rollout.name, State.FAILED, "Invalid").blocked_by(ready.blocker, _ADVICE)
    elif is_new or rollout.has_request:
        step = Step(rollout.name, State.WAITING, "Starting")
    else:
        step = step.blocked_by(ready.blocker, _ADVICE)

    counts, shown = status.devices, status.candidate or status.stable
    notes = {
        "DevicesAway": counts.away and f"{counts.away} devices are away, and will catch up",
        "Unsupported": counts.unsupported
        and f"{counts.unsupported} devices need an agent of this release, with topics of its own",
        "Superseded": counts.superseded
        and f"{counts.superseded} devices are left to a newer rollout of this Model",
    }
    holding = counts.by_version.get(str(shown.version), 0) if shown else 0
    return replace(
        step,
        steps=[*_gate_steps(rollout), *_holding_steps(rollout, model or None)],
        facts={"Model": str(shown or rollout.spec.model), "Devices": f"{holding}/{counts.total}"},
        warnings={reason: text for reason, text in notes.items() if text},
    )


def _gate_steps(rollout: Rollout) -> list[Step]:
    status = rollout.status
    steps = [
        Step(
            f"step {each.step}",
            State.SUCCEEDED,
            "Measured",
            f"{each.metric} {each.new:.4g}"
            + ("" if each.old is None else f", against {each.old:.4g} before,")
            + f" on {each.devices} of the canaries",
        )
        for each in status.measurements
    ]
    if status.canaries:
        names = list(status.canaries)
        about = Named(CURRENT.proplet.name, names[0]) if len(names) == 1 else None
        state, phase = (State.RUNNING, "Trying") if status.candidate else (State.SKIPPED, "Tried")
        steps.insert(0, Step("canaries", state, phase, some_of(names, 5), about=about))
    return steps


def _holding_steps(rollout: Rollout, model: NamedModel | None) -> list[Step]:
    steps = []
    for number, count in rollout.status.devices.by_version.items():
        version = model.find(int(number)) if model and number.isdecimal() else None
        steps.append(
            Step(
                "no version" if number == "none" else f"version {number}",
                State.SUCCEEDED if version else State.SKIPPED,
                counted(count, "device"),
                describe_version(version) if version else "",
                about=Named(MODEL.name, model.name) if model and version else None,
            )
        )
    return steps


async def _explain_rollout(rollout: Rollout, cluster: Cluster) -> Why:
    step = _describe_rollout(rollout, cluster)
    is_fine = step.blocker and step.blocker.reason in ("Progressing", "Completed")
    return Why([step]) if is_fine else Why.of(step)


def _attach_source(manifest: Manifest, folder: Path) -> Manifest:
    spec = manifest.get("spec")
    source = spec.get("source") if isinstance(spec, dict) else None
    if not isinstance(source, str) or not source or "://" in source or "\0" in source:
        return manifest
    return manifest | {"spec": manifest["spec"] | {"source": model_upload(folder / source)}}


VIEWS: list[Runnable[Any]] = [
    Runnable(
        MODEL,
        _describe_model,
        [ROLLOUT],
        _attach_source,
        section="Models",
        check=check_model,
        is_lasting=True,
    ),
    Runnable(
        ROLLOUT,
        _describe_rollout,
        [MODEL],
        attach_code,
        section="Rollouts",
        explain=_explain_rollout,
        suspend=lambda rollout, paused: {"spec": {"paused": paused}},
        retry=lambda rollout: annotating({RETRY: secrets.token_hex(4)}),
        check=check_rollout,
        recurs=lambda rollout: True,
        is_lasting=True,
    ),
]
