"""The second half of a round: make the model from the updates, and have the devices evaluate it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from farshore.core.errors import FarshoreError, shorten
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.learning.api.results import (
    MOST_LISTED_BUFFERS,
    Metric,
    RoundMetrics,
    RunWarning,
)
from farshore.domains.edge.learning.api.round import Round, RoundStatus
from farshore.domains.edge.learning.plans.metrics import DeviceMetrics, Report, by_device, summarize
from farshore.domains.edge.learning.plans.records import name_list
from farshore.domains.edge.learning.plans.tasks import task_of
from farshore.domains.edge.learning.plans.warnings import dominance_warnings, merged, round_warnings
from farshore.ml.updates import BadUpdate, unwrap
from farshore.privacy.protocol import Transcript
from farshore.runtime.plan import Effect, Pool

AGGREGATIONS = Pool("aggregation", size=2, timeout=3600)


@dataclass(frozen=True)
class Aggregate(Effect):
    """Make and store the round's model. The outcome is `Aggregated`."""

    round: Round
    transcript: Transcript | None = None
    """Under secure aggregation, what takes off the masks."""

    def __str__(self) -> str:
        return f"aggregate {self.round.name}"


@dataclass(frozen=True)
class Aggregated:
    model_ref: str
    state_ref: str | None
    buffers: Sequence[str] = ()
    metrics: Sequence[Metric] = ()
    """What the devices reported of their training."""
    warnings: Sequence[RunWarning] = ()
    device_metrics_ref: str | None = None


class AggregationError(FarshoreError):
    """No model can be made of the updates, and trying again won't help."""


def with_model(round: Round, made: Aggregated, now: datetime) -> RoundStatus:
    accepted = [each for each in round.status.participants if each.update_received]
    return replace(
        round.status,
        aggregated_model_ref=made.model_ref,
        optimizer_state_ref=made.state_ref,
        device_metrics_ref=made.device_metrics_ref,
        aggregation_time=now,
        buffers=tuple(shorten(name, 120) for name in made.buffers[:MOST_LISTED_BUFFERS]),
        buffer_count=len(made.buffers),
        measures=RoundMetrics(metrics=tuple(made.metrics)),
        warnings=merged(round_warnings(round, accepted), made.warnings),
    )


def with_evaluations(round: Round, tasks: Mapping[str, Task | None]) -> RoundStatus:
    """Add what the evaluating tasks, given by participant, have measured."""
    status, aggregator = round.status, round.spec.aggregator
    answers = {name: _answer(name, task) for name, task in tasks.items()}
    reports = [each for each in answers.values() if isinstance(each, Report) and each.samples]
    problems = [f"{name}: {each}" for name, each in answers.items() if isinstance(each, str)]
    failures = f"{len(problems)} of {len(tasks)} failed; {problems[0]}" if problems else ""
    samples = {each.device: each.samples for each in reports}
    metrics, warnings = summarize("evaluate", reports, aggregator)
    values = {each.name: _rounded(each.value) for each in metrics}

    # Read this from status and not the metrics, since an earlier release may have aggregated.
    trained = [
        Report(each.proplet_id, each.samples or 1, {"loss": each.loss})
        for each in status.participants
        if each.update_received and each.loss is not None
    ]
    train_loss = next((each.value for each in summarize("train", trained, aggregator)[0]), None)
    # If no trainer has an `evaluate`, there is no figure to be missing from.
    missing = [name for name in tasks if name not in samples] if any(answers.values()) else []
    measures = RoundMetrics(
        loss=values.get("loss"),
        accuracy=values.get("accuracy"),
        train_loss=_rounded(train_loss),
        evaluation_error=shorten(failures, 300) or None,
        not_evaluated=name_list(missing),
        metrics=(*metrics, *(status.measures.metrics if status.measures else ())),
    )
    warnings += dominance_warnings("evaluate", samples, round.spec)
    return replace(status, measures=measures, warnings=merged(status.warnings, warnings))


def evaluations_by_device(round: Round, tasks: Mapping[str, Task]) -> DeviceMetrics:
    """Return what each device measured in a finished round, given the round's tasks by name."""
    means = round.status.measures.metrics if round.status.measures else ()
    if round.spec.privacy or not (means := tuple(e for e in means if e.stage == "evaluate")):
        return {}
    names = {each.proplet_id for each in round.status.participants if each.update_received}
    answers = (_answer(name, task_of(round, tasks, name, evaluate=True)) for name in names)
    return by_device([each for each in answers if isinstance(each, Report) and each.samples], means)


def _rounded(value: float | None) -> float | None:
    """Round to six decimal places, or to six digits where that would leave fewer than three."""
    if value is None:
        return None
    return round(value, 6) if abs(value) >= 1e-4 else float(f"{value:.6g}")


def _answer(name: str, task: Task | None) -> Report | str | None:
    """Return the task's report, or why there is none. None means that it has no `evaluate`."""
    if task is None or not task.status.phase.ended:
        return (task and task.status.error) or "no answer in time"
    if task.status.error or task.status.results_ref:
        return task.status.error or "its report is too large"
    if task.status.results is None:
        return None
    try:
        contents = unwrap(task.status.results)
    except BadUpdate as error:
        return str(error)
    return Report.of(name, contents.samples, contents.metrics)
