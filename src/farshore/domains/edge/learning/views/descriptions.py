"""Describes federated jobs and their rounds as trees of steps."""

from collections.abc import Mapping
from dataclasses import replace

from farshore.core.errors import some_of
from farshore.domains.edge.api.job import JobPhase
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import ParticipantPhase, Round, RoundPhase
from farshore.domains.edge.learning.plans.flower import step_name
from farshore.domains.edge.learning.plans.metrics import figures
from farshore.domains.edge.learning.views.report import describe_round, plot
from farshore.domains.edge.views import descriptions
from farshore.domains.edge.views.descriptions import headline
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import Named, State, Step

STATES: Mapping[str, State] = {
    **descriptions.STATES,
    RoundPhase.AGGREGATING: State.RUNNING,
    ParticipantPhase.REJECTED: State.FAILED,
    ParticipantPhase.STOPPED: State.SKIPPED,
    ParticipantPhase.SKIPPED: State.SKIPPED,
    ParticipantPhase.STALE: State.SKIPPED,
}


def describe_federated_job(job: FederatedJob, cluster: Cluster) -> Step:
    status = job.status
    steps = [
        Step(f"round-{each.round}", State.SUCCEEDED, "Completed", describe_round(each))
        for each in status.rounds
    ]
    step = headline(job, STATES[status.phase], status.phase, status.condition("Ready"))
    if job.extended:  # The job had ended, but has since been given more rounds.
        step = Step(job.name, State.WAITING, "Continuing")
    if status.phase is JobPhase.RUNNING and not step.detail:
        notes = [f"{e.proplet_id}: {e.message}" for e in status.participants if e.message]
        name = f"round-{status.current_round}"
        about = Named("TrainingRound", step_name(job) if status.flower else f"{name}-{job.name}")
        steps.append(Step(name, State.RUNNING, "Running", some_of(notes, 3), about=about))
    if status.flower and status.flower.log_ref:
        state = State.SUCCEEDED if step.state is State.FAILED else step.state
        log = job.namespace, status.flower.log_ref
        steps.insert(
            0, Step("serverapp", state, "Ended" if state.finished else "Running", stored_result=log)
        )
    if pin := status.model:
        steps.insert(
            0, Step("model", State.SUCCEEDED, "Read", str(pin), about=Named("Model", pin.name))
        )
    if made := status.published:
        about = Named("Model", made.partition("@")[0])
        steps.append(Step("output", State.SUCCEEDED, "Published", made, about=about))
    model = status.aggregated_model_ref
    return replace(
        step,
        result=model if step.state is State.SUCCEEDED else None,
        steps=steps,
        summary="\n".join(filter(None, [plot(status.rounds), _spent(job)])),
        facts={"Progress": f"{status.completed_rounds}/{job.spec.rounds.total} rounds"},
        rounds=[figures(each) for each in status.rounds],
        warnings={each.reason: each.message for each in status.warnings},
        model=(job.namespace, model) if model else None,
    )


def _spent(job: FederatedJob) -> str:
    if (account := job.status.privacy) is None:
        return ""
    unsampled = account.epsilon_without_sampling
    more = f" ({unsampled:g} without sampling)" if unsampled else ""
    return f"Privacy spent: epsilon {account.epsilon:g}{more} at delta {account.delta:g}"


def describe_training_round(round: Round, cluster: Cluster) -> Step:
    status, model = round.status, round.status.aggregated_model_ref
    steps = [
        Step(
            each.proplet_id,
            STATES.get(each.status, State.WAITING),
            each.status,
            each.message or "",
            about=Named("Task", each.task_ref.name) if each.task_ref else None,
        )
        for each in status.participants
    ]
    return replace(
        headline(round, STATES[status.phase], status.phase, status.condition("Ready")),
        steps=steps,
        facts={"Progress": f"{status.updates_received}/{status.updates_required} updates"},
        warnings={each.reason: each.message for each in status.warnings},
        model=(round.namespace, model) if model else None,
    )
