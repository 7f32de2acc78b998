"""Follows a federated job down through its round and tasks to the first blocker."""

from dataclasses import replace

from farshore.core.errors import counted, some_of
from farshore.domains.edge.api.task import TaskSpec
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import ParticipantPhase, Round, RoundPhase
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.plans.quorum import minimum_updates
from farshore.domains.edge.learning.plans.tasks import task_of
from farshore.domains.edge.learning.views import descriptions
from farshore.domains.edge.views.advice import ADVICE
from farshore.domains.edge.views.explanations import first_blocker, offline_devices
from farshore.runtime.cluster import Cluster
from farshore.runtime.progress import Named, Why

_UNKNOWN = "Correct the job's participants, or add that device. `farshore get devices` lists them."


async def explain_federated_job(group: Group, job: FederatedJob, cluster: Cluster) -> Why:
    step, status = descriptions.describe_federated_job(job, cluster), job.status
    reason = ready.reason if (ready := status.condition("Ready")) else ""
    if job.extended:
        return Why([step])
    selector = None if job.spec.tolerates_absence else job.spec.participant_selector
    if reason == "QuorumNotMet" and selector:
        spec = TaskSpec("round", proplet_selector=selector)
        away = await offline_devices(group, job.namespace, spec, cluster)
        names = f". Not running: {some_of([each.name for each in away])}" if away else ""
        return Why([step, *away[:1]], f"Quorum not met: {step.detail}{names}", step.advice)
    rounds = cluster.cache(group.round).owned_by(job)
    number = len(status.flower.journal) + 1 if status.flower else status.current_round
    round = next((each for each in rounds if each.number == number), None)
    if round and reason in ("Running", "RoundFailed"):
        return (await explain_round(group, round, cluster)).under(step)
    return Why.of(step)


async def explain_round(group: Group, round: Round, cluster: Cluster) -> Why:
    step = descriptions.describe_training_round(round, cluster)
    step, status = replace(step, about=Named(group.round.name, round.name)), round.status
    own = {task.name: task for task in cluster.cache(group.task).owned_by(round)}

    async def through(*standings: ParticipantPhase) -> Why | None:
        names = [each.proplet_id for each in status.participants if each.status in standings]
        tasks = [task for name in names if (task := task_of(round, own, name))]
        return await first_blocker(group, tasks, cluster)

    if status.phase is RoundPhase.FAILED:
        below = await through(ParticipantPhase.FAILED)
        return Why([step, *(below.path if below else ())], step.detail, step.advice)
    if blocked := status.condition("Blocked"):
        step = step.blocked_by(blocked.blocker, ADVICE)
    if step.blocker and step.blocker.reason != "Aggregating":
        return Why.of(step)
    if status.phase is RoundPhase.AGGREGATING:
        unended = [task for task in own.values() if task.status.phase.waiting]
        why = await first_blocker(group, unended, cluster)
        return why.under(step) if why else Why([step])
    if status.phase is RoundPhase.RUNNING and round.is_async and round.owner:
        training = cluster.cache(group.task).owned_by_uid(round.owner.uid)
        unended = [task for task in training if not task.status.phase.ended]
        if all(task.status.phase.waiting for task in unended) and (
            why := await first_blocker(group, unended, cluster)
        ):
            return why.under(step)
    elif status.phase is RoundPhase.RUNNING:
        running = sum(each.status == ParticipantPhase.RUNNING for each in status.participants)
        able = status.updates_received + running
        needed = minimum_updates(round.spec, status.updates_required)
        if able < needed and (why := await through(ParticipantPhase.PENDING)):
            cause = f"Quorum not met: it needs {counted(needed, 'update')}, and {able} can come. "
            is_unknown = why.advice == ADVICE["NoPropletMatches"]
            return Why([step, *why.path], cause + why.cause, _UNKNOWN if is_unknown else why.advice)
    return Why([step])
