"""The Tasks of a round, and the rules that a round shares with its job."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from farshore.apps.flower.protocol import ENVELOPE
from farshore.artifacts.refs import SCHEME, Ref
from farshore.domains.edge.api.task import (
    Int8,
    PrivacyStep,
    PropletSelector,
    RoundStep,
    Task,
    TaskSpec,
)
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import Round
from farshore.domains.edge.learning.api.spec import TrainingSpec
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.plans.privacy import check_privacy
from farshore.domains.edge.plans.children import create_child, spare_name
from farshore.privacy.protocol import INPUT, Request
from farshore.runtime.plan import Create, Delete, InvalidSpec

_ROUND_UID = "farshore/round-uid"


def check_training_spec(spec: TrainingSpec) -> None:
    if not spec.model_ref:
        raise InvalidSpec("spec.modelRef is empty")
    for field, text in (("modelRef", spec.model_ref), ("taskWasmImage", spec.task_wasm_image)):
        if text.startswith(SCHEME) and not Ref.parse(text):
            raise InvalidSpec(f"spec.{field} is not of the form {SCHEME}OWNER/sha256:HEX")
    check_privacy(spec)
    if spec.app and spec.task_wasm_image:
        raise InvalidSpec("give spec.app or spec.taskWasmImage, not both")
    if spec.app and not Ref.parse(spec.app):
        raise InvalidSpec(
            "spec.app must be what `farshore app pack` prints; only `farshore run` reads a path"
        )


def evaluates(spec: TrainingSpec) -> bool:
    """Whether devices evaluate. A guest must opt in, or it would simply train again."""
    return not (spec.task_wasm_image or spec.privacy) if spec.evaluate is None else spec.evaluate


def task_name(round: Round, participant: str, *, evaluate: bool = False, prefix: str = "") -> str:
    return f"{'evaluate-' * evaluate}{prefix}{round.name}-{participant}"


def task_of(
    round: Round,
    tasks: Mapping[str, Task],
    participant: str,
    *,
    evaluate: bool = False,
    prefix: str = "",
) -> Task | None:
    """Find a participant's task among the round's own, which are given by name."""
    name = task_name(round, participant, evaluate=evaluate, prefix=prefix)
    return tasks.get(name) or tasks.get(spare_name(name, round))


def round_number_of(task: Task) -> int:
    """Return the round that was open when a task was made."""
    text = task.spec.env.get("FL_ROUND", "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def delete_round(group: Group, round: Round) -> Delete:
    """A round that has not ended keeps its tasks until it has gone, or it would make new ones."""
    tasks = group.task, f"{_ROUND_UID}={round.uid}"
    return Delete(group.round, round, tasks if round.status.phase.ended else None)


def create_task(
    round: Round,
    group: Group,
    participant: str,
    *,
    evaluate: bool = False,
    name: str = "",
    job: FederatedJob | None = None,
    repeat: int = 0,
    request: Request | None = None,
) -> Create:
    """With `job`, that owns the task, which may then outlast the round.

    `repeat` is then how often the device has already trained from this model. `request` makes
    the task a stage of secure aggregation.
    """
    spec = round.spec
    model_ref = (round.status.aggregated_model_ref or "") if evaluate else spec.model_ref
    env = {
        "ROUND_ID": spec.round_id,
        "MODEL_URI": model_ref,
        "FL_JOB_ID": spec.experiment_id or spec.federated_job_ref.name,
        "FL_ROUND": str(round.number),
        "FL_PHASE": "evaluate" if evaluate else "train",
        "HYPERPARAMS": msgspec.json.encode(spec.hyperparams or {}).decode(),
    }
    if job:
        env["FL_REPEAT"] = str(repeat)
    if round.number > 1:
        env["FL_GLOBAL_VERSION"] = f"round-{round.number - 1}"
    app: Literal["trainer", "flower"] | None = "trainer" if spec.app else None
    if spec.step and (message := spec.step.messages.get(participant)):
        app, model_ref, env[ENVELOPE] = "flower", message.content_ref, message.envelope
    privacy, module = None, spec.app or spec.task_wasm_image
    if spec.privacy and not evaluate:
        text = msgspec.json.encode(request).decode() if request else ""
        privacy = PrivacyStep(
            bool(spec.differential), spec.privacy.frozen, spec.aggregator.buffers, text
        )
    if request and request.stage != INPUT:  # It runs no code, and its reply is no update.
        app, module, model_ref, evaluate = None, "", "", True
    name = name or task_name(round, participant, evaluate=evaluate)
    # If the round has a timeout, that decides, and not the operator's default for tasks.
    deadline = spec.timeout_seconds if job else min(2 * spec.timeout_seconds, 2**31 - 1)
    compresses = spec.compression == "int8" and not evaluate
    int8 = Int8(spec.optimizer_state_ref, spec.aggregator.buffers) if compresses else None
    task = TaskSpec(
        name=name[:253],
        image_url=module,
        image_pull_secrets=spec.image_pull_secrets,
        function_name="_start",
        env=spec.env | env,
        proplet_selector=PropletSelector(participant),
        job_id=round.owner.uid if round.owner else round.uid,
        kind="federated",
        mode="infer" if evaluate else "train",
        restart_policy="OnInterruption",
        active_deadline_seconds=deadline or None,
        training=RoundStep(model_ref, evaluate, int8, app, privacy),
    )
    labels = {"training-round": round.name, "round-id": spec.round_id, "participant": participant}
    if job:
        return create_child(group.task, name, group.federated_job, job, labels=labels, spec=task)
    labels[_ROUND_UID] = round.uid
    return create_child(group.task, name, group.round, round, labels=labels, spec=task)
