"""A job that runs a Flower app. Its ServerApp asks for one step after another.

Each step is a TrainingRound. When that has completed, its replies go into the job's journal.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec
from msgspec.structs import replace

from farshore.apps.flower import protocol
from farshore.artifacts.refs import Ref
from farshore.core.errors import shorten, some_of
from farshore.domains.edge.api.job import JobPhase
from farshore.domains.edge.api.task import Named
from farshore.domains.edge.learning.api.job import (
    MOST_ROUNDS,
    FederatedJob,
    FederatedStatus,
    FlowerStatus,
)
from farshore.domains.edge.learning.api.results import RoundRecord, RunWarning
from farshore.domains.edge.learning.api.round import (
    FlowerStep,
    Round,
    RoundPhase,
    RoundSpec,
    StepMessage,
)
from farshore.domains.edge.learning.api.spec import MOST_PARTICIPANTS
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.plans.conditions import not_ready, plan_failure, under_way
from farshore.domains.edge.learning.plans.metrics import Report, summarize
from farshore.domains.edge.learning.plans.observed import ObservedFederatedJob
from farshore.domains.edge.learning.plans.quorum import population, too_few
from farshore.domains.edge.learning.plans.records import name_list, with_members
from farshore.domains.edge.learning.plans.stages.common import causes_of
from farshore.domains.edge.learning.plans.warnings import merged
from farshore.domains.edge.plans.children import avoiding, create_child
from farshore.domains.edge.plans.steering import SUSPEND
from farshore.runtime.blocker import refusal
from farshore.runtime.plan import Create, Effect, InvalidSpec, Outcome, Plan, outcome_of


@dataclass(frozen=True)
class WriteJournal(Effect):
    """Keep a step's replies for as long as its job. The outcome is `Journaled`."""

    job: FederatedJob
    round: Round

    def __str__(self) -> str:
        return f"record the replies of step {self.round.number}"


@dataclass(frozen=True)
class Journaled:
    digest: str
    participation_ref: str | None


def step_name(job: FederatedJob) -> str:
    return f"step-{len(job.status.flower.journal) + 1 if job.status.flower else 1}-{job.name}"


def plan_flower(
    job: FederatedJob,
    status: FederatedStatus,
    seen: ObservedFederatedJob,
    complete: Callable[[FederatedStatus], Plan],
    now: datetime,
) -> Plan:
    status, server, outcomes = replace(status, phase=JobPhase.RUNNING), seen.server, seen.outcomes
    if (flower := status.flower) is None:
        ready, away = population(job.spec, seen.devices)
        if len(ready) < (least := job.spec.k_of_n or len(job.spec.participants) or 1):
            return Plan(not_ready(status, "QuorumNotMet", too_few(least, ready, away), now))
        first = FlowerStatus(tuple(ready[:MOST_PARTICIPANTS]))
        status = replace(status, flower=first, app_ref=job.spec.app, current_round=1)
        return Plan(not_ready(status, "StartingServerApp", "The ServerApp is starting", now))
    if job.spec.app != status.app_ref:
        raise InvalidSpec("spec.app cannot change while a Flower app runs; --replace starts again")
    if isinstance(ending := server.request, protocol.Ending):
        status = _with_news(job, status, ending)
        if error := _fault(ending, flower):
            return plan_failure(status, error, now, "AppFailed")
        return complete(_with_model(job, status, ending))
    if server.blocker and server.blocker.is_terminal:
        return plan_failure(status, server.blocker.message, now, server.blocker.reason)

    number = len(flower.journal) + 1
    if round := seen.rounds.get(number):
        plan = _plan_step(job, with_members(status, round, now), round, outcomes, now)
        return dataclasses.replace(plan, effects=[*plan.effects, *server.starts])
    if not (isinstance(step := server.request, protocol.Step) and step.number == number):
        if server.blocker:
            status = status.blocked_by(server.blocker, now, "Ready")
        return Plan(status, server.starts)
    if SUSPEND in job.metadata.annotations:
        return Plan(not_ready(status, "Suspended", "It is suspended", now))
    if number > protocol.MOST_STEPS or status.completed_rounds >= MOST_ROUNDS:
        message = f"The app has passed {MOST_ROUNDS} rounds or {protocol.MOST_STEPS} steps"
        return plan_failure(status, message, now, "AppFailed")
    status = _with_news(job, under_way(status, now), step)
    creations = (each for each in outcomes if isinstance(each.effect, Create))
    if blocker := refusal(creations, "CreateRefused", started=True):
        status = status.blocked_by(blocker, now, "Ready")
    # The round that has finished is on record first, since the step will not be asked for again.
    create = avoiding(seen.name_holder, _create_step(job, seen.group, flower, step), job)
    return Plan(status, server.starts, after=[create])


def _plan_step(
    job: FederatedJob,
    status: FederatedStatus,
    round: Round,
    outcomes: Sequence[Outcome],
    now: datetime,
) -> Plan:
    if round.status.phase is RoundPhase.FAILED:
        verdict = round.status.condition("Ready")
        message = f"Round {status.current_round}: {verdict.message if verdict else ''}"
        return plan_failure(status, message, now)
    status = under_way(status, now)
    if round.status.phase is not RoundPhase.COMPLETED:
        return Plan(status)
    write = WriteJournal(job, round)
    if (outcome := outcome_of(write, outcomes)) is None:
        return Plan(job.status, [write])
    if not isinstance(written := outcome.value, Journaled):
        message = f"Cannot {write}: {outcome.error}"
        return Plan(not_ready(status, "StoreUnavailable", message, now), [write])
    assert status.flower
    flower = replace(status.flower, journal=(*status.flower.journal, written.digest))
    status = replace(status, flower=flower, participation_ref=written.participation_ref)
    if silent := [each for each in round.status.participants if not each.update_received]:
        names = some_of([each.proplet_id for each in silent], 5)
        message = f"Round {status.current_round}: no reply came from {names}. {causes_of(silent)}"
        warning = RunWarning("RepliesMissing", shorten(message.strip(), 700))
        status = replace(status, warnings=merged(status.warnings, [warning]))
    return Plan(status)


def _fault(ending: protocol.Ending, flower: FlowerStatus) -> str | None:
    if not ending.error and ending.steps != len(flower.journal):
        return (
            f"The app cannot be replayed: after a restart it ended in step {ending.steps}, "
            f"and before that it had come to step {len(flower.journal)}"
        )
    return ending.error


def _with_news(
    job: FederatedJob, status: FederatedStatus, news: protocol.Step | protocol.Ending
) -> FederatedStatus:
    flower = status.flower
    assert flower
    if news.log:
        status = replace(status, flower=replace(flower, log_ref=str(Ref(job.uid, news.log))))
    if (finished := news.finished) is None or finished.number != status.completed_rounds + 1:
        return status
    record, warnings = _record(job, dict(enumerate(flower.nodes)), finished)
    return replace(
        status,
        completed_rounds=finished.number,
        current_round=finished.number + 1,
        rounds=(*status.rounds, record),
        warnings=merged(status.warnings, warnings),
    )


def _with_model(
    job: FederatedJob, status: FederatedStatus, ending: protocol.Ending
) -> FederatedStatus:
    if ending.model:
        return replace(status, aggregated_model_ref=str(Ref(job.uid, ending.model)))
    message = "The app ran none of Flower's strategies or servers, so its final model is not known"
    return replace(status, warnings=merged(status.warnings, [RunWarning("NoFinalModel", message)]))


def _record(
    job: FederatedJob, nodes: Mapping[int, str], finished: protocol.FinishedRound
) -> tuple[RoundRecord, list[RunWarning]]:
    trained, evaluated = (
        [
            Report.of(nodes.get(each.partition, ""), each.samples, each.metrics)
            for each in finished.reports
            if each.stage == stage and each.samples
        ]
        for stage in ("train", "evaluate")
    )
    training, warnings = summarize("train", trained, job.spec.aggregator)
    evaluation, more = summarize("evaluate", evaluated, job.spec.aggregator)
    values = {(each.stage, each.name): each.value for each in (*training, *evaluation)}
    record = RoundRecord(
        round=finished.number,
        participants=len(trained),
        samples=sum(each.samples for each in trained),
        duration_seconds=round(finished.seconds, 3),
        not_aggregated=name_list([nodes.get(each, "") for each in finished.missing]),
        loss=values.get(("evaluate", "loss")),
        accuracy=values.get(("evaluate", "accuracy")),
        train_loss=values.get(("train", "loss")),
        metrics=(*evaluation, *training),
    )
    return record, warnings + more


def run_id(job: FederatedJob) -> int:
    return int.from_bytes(job.uid.encode()[:7], "big")


def _create_step(
    job: FederatedJob, group: Group, flower: FlowerStatus, step: protocol.Step
) -> Create:
    messages = {
        flower.nodes[each.partition]: StepMessage(
            str(Ref(job.uid, each.content)),
            msgspec.json.encode(
                protocol.Envelope(run_id(job), step.number, len(flower.nodes), each)
            ).decode(),
        )
        for each in step.messages
    }
    limits = filter(None, [step.timeout_seconds, job.spec.timeout_seconds])
    spec = RoundSpec(
        round_id=f"step-{step.number}",
        federated_job_ref=Named(job.name),
        participants=tuple(messages),
        experiment_id=job.spec.experiment_id,
        model_ref=job.spec.model_ref,
        app=job.spec.app,
        hyperparams=job.spec.hyperparams,
        timeout_seconds=min(limits, default=0),
        step=FlowerStep(step.fingerprint, messages, step.opens_round),
    )
    labels = {group.qualify("federated-job"): job.name}
    return create_child(
        group.round, step_name(job), group.federated_job, job, labels=labels, spec=spec
    )
