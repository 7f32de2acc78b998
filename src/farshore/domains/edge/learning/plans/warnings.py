"""Finds what does not stop a federated job, but may make its model other than was meant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from farshore.artifacts.refs import Ref
from farshore.core.errors import shorten, some_of
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.results import RunWarning, Stage
from farshore.domains.edge.learning.api.round import Participant, Round
from farshore.domains.edge.learning.api.spec import TrainingSpec
from farshore.models.references import Reference
from farshore.mqtt.messages import ROUND_VARIABLES, TRAINER_CONFIG

SPEC_REASONS = ("HyperparamsIgnored", "EnvIgnored", "ModelRefIgnored", "NoiseDrownsSignal")
UNHEARD_REASONS = ("DevicesNeverHeard", "DevicesRarelyHeard")


def merged(old: Iterable[RunWarning], new: Iterable[RunWarning]) -> tuple[RunWarning, ...]:
    """Keep the latest warning of each reason."""
    return tuple({each.reason: each for each in (*old, *new)}.values())


def spec_warnings(spec: TrainingSpec) -> list[RunWarning]:
    """Name the settings that never reach the devices' code."""
    found = {}
    if names := sorted(ROUND_VARIABLES & spec.env.keys()):
        found["EnvIgnored"] = f"spec.env sets {some_of(names)}, which each round overwrites"
    given = None if getattr(spec, "flower", None) else spec.hyperparams
    if not spec.task_wasm_image and given and not isinstance(given, dict):
        found["HyperparamsIgnored"] = "spec.hyperparams is not a mapping, so no trainer gets it"
    elif not spec.task_wasm_image and given:
        ours = (*TRAINER_CONFIG, "repeat") if getattr(spec, "is_async", False) else TRAINER_CONFIG
        if names := [name for name in ours if name in given]:
            found["HyperparamsIgnored"] = (
                f"spec.hyperparams sets {some_of(names)}, which the agent overwrites in the "
                "trainer's config. Use other names"
            )
        if "env" in given and spec.env:
            found["EnvIgnored"] = "spec.hyperparams.env hides spec.env in the trainer's config"
    return [RunWarning(*each) for each in found.items()]


def model_ref_warnings(job: FederatedJob) -> list[RunWarning]:
    status = job.status
    if not (status.completed_rounds and Ref.parse(job.first_model)):
        return []
    message = "spec.modelRef was changed after round 1, so it has no effect. --replace starts again"
    has_record = status.initial_model_ref or "NoInitialModel" in [w.reason for w in status.warnings]
    is_changed = has_record and job.first_model != status.initial_model_ref
    if status.model and (named := Reference.prefixed(job.spec.model_ref)):
        is_changed = named not in (status.model.reference, Reference(status.model.name))
    return [RunWarning("ModelRefIgnored", message)] if is_changed else []


def round_warnings(round: Round, accepted: Sequence[Participant]) -> Iterator[RunWarning]:
    spec = round.spec
    if not Ref.parse(spec.model_ref):
        yield RunWarning(
            "NoInitialModel",
            f"There was no model to start from, since modelRef {shorten(spec.model_ref, 80)!r} is "
            "not in the payload store. Each device began with weights of its own",
        )
    by_digest = _by_digest(accepted)
    if len(by_digest) > 1:
        versions = [f"{some_of(names, 3)} ran {digest[:19]}" for digest, names in by_digest.items()]
        message = f"The devices ran different code: {some_of(versions, 4)}"
        yield RunWarning("TrainersDiffer", shorten(message, 500))
    outdated = [each.proplet_id for each in accepted if not each.trainer_digest]
    if outdated and not spec.secure and spec.env and not spec.task_wasm_image:
        message = f"The agent on {some_of(outdated, 3)} is too old to give spec.env to its trainer"
        yield RunWarning("AgentOutdated", message)
    samples = {each.proplet_id: each.samples or 0 for each in accepted}
    yield from dominance_warnings("train", samples, spec)


def dominance_warnings(
    stage: Stage, samples: Mapping[str, int], spec: TrainingSpec
) -> list[RunWarning]:
    """Name a device that outweighs all the others together, and any one of them twice over."""
    weights = {name: spec.aggregator.weight(count) for name, count in samples.items()}
    if len(weights) < 2:
        return []
    heaviest = max(weights, key=weights.__getitem__)
    weight = weights.pop(heaviest)
    if weight <= max(sum(weights.values()), 2 * max(weights.values())):
        return []
    message = (
        f"{heaviest} outweighs all other devices in {stage}, with {weight} samples against "
        f"their {sum(weights.values())}. spec.aggregator.maxSamples caps a device's weight"
    )
    return [RunWarning("DeviceDominates" + "Evaluation" * (stage == "evaluate"), message)]


def unheard_warnings(never: Sequence[str], rarely: Sequence[str]) -> list[RunWarning]:
    amounts = ("no update", never), ("few updates", rarely)
    return [
        RunWarning(
            reason,
            f"The model has {amount} from {shorten(some_of(names, 5), 400)}, so it may not fit "
            "their data, and the metrics leave them out. `farshore metrics --by-device` has each "
            "device's share",
        )
        for reason, (amount, names) in zip(UNHEARD_REASONS, amounts, strict=True)
        if names
    ]


def code_change_warnings(earlier: Round | None, round: Round) -> list[RunWarning]:
    """Notice different code on devices that never share a round, and code edited in mid-job."""
    before, now = (
        _by_digest(each.status.participants if each else ()) for each in (earlier, round)
    )
    if len(before) != 1 or len(now) != 1 or before.keys() == now.keys():
        return []
    ((old, _),), ((new, names),) = before.items(), now.items()
    message = f"{some_of(names, 3)} ran {new[:19]}, and the round before ran {old[:19]}"
    return [RunWarning("TrainerChanged", f"The code changed: {message}")]


def _by_digest(participants: Iterable[Participant]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for each in participants:
        if each.update_received and each.trainer_digest:
            names[each.trainer_digest].append(each.proplet_id)
    return names
