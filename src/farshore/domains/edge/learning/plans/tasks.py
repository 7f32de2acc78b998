"""The Tasks of a round, and the rules that a round shares with its job."""

from collections.abc import Mapping

import msgspec

from farshore.artifacts.refs import SCHEME, Ref
from farshore.domains.edge.api.task import Int8, PropletSelector, RoundStep, Task, TaskSpec
from farshore.domains.edge.learning.api import Round, TrainingSpec
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.plans.children import create_child, spare_name
from farshore.runtime.plan import Create, InvalidSpec


def check_training_spec(spec: TrainingSpec) -> None:
    if not spec.model_ref:
        raise InvalidSpec("spec.modelRef is empty")
    for field, text in (("modelRef", spec.model_ref), ("taskWasmImage", spec.task_wasm_image)):
        if text.startswith(SCHEME) and not Ref.parse(text):
            raise InvalidSpec(f"spec.{field} is not of the form {SCHEME}OWNER/sha256:HEX")


def evaluates(spec: TrainingSpec) -> bool:
    """Whether devices evaluate. A guest must opt in, or it would simply train again."""
    return not spec.task_wasm_image if spec.evaluate is None else spec.evaluate


def task_name(round: Round, participant: str, *, evaluate: bool = False) -> str:
    return f"{'evaluate-' * evaluate}{round.name}-{participant}"


def task_of(
    round: Round, tasks: Mapping[str, Task], participant: str, *, evaluate: bool = False
) -> Task | None:
    """Find a participant's task among the round's own, which are given by name."""
    name = task_name(round, participant, evaluate=evaluate)
    return tasks.get(name) or tasks.get(spare_name(name, round))


def create_task(round: Round, group: Group, participant: str, *, evaluate: bool) -> Create:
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
    if round.number > 1:
        env["FL_GLOBAL_VERSION"] = f"round-{round.number - 1}"
    name = task_name(round, participant, evaluate=evaluate)
    compresses = spec.compression == "int8" and not evaluate
    int8 = Int8(spec.optimizer_state_ref, spec.aggregator.buffers) if compresses else None
    task = TaskSpec(
        name=name[:253],
        image_url=spec.task_wasm_image,
        image_pull_secrets=spec.image_pull_secrets,
        function_name="_start",
        env=spec.env | env,
        proplet_selector=PropletSelector(participant),
        job_id=round.owner.uid if round.owner else round.uid,
        kind="federated",
        mode="infer" if evaluate else "train",
        restart_policy="OnInterruption",
        # If the round has a timeout, that decides, and not the operator's default for tasks.
        active_deadline_seconds=min(2 * spec.timeout_seconds, 2**31 - 1) or None,
        training=RoundStep(model_ref, evaluate, int8),
    )
    labels = {"training-round": round.name, "round-id": spec.round_id, "participant": participant}
    return create_child(group.task, name, group.round, round, labels=labels, spec=task)
