"""Declares the views of FederatedJobs and TrainingRounds."""

import logging
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

from msgspec.structs import replace

from farshore.artifacts.errors import Missing
from farshore.artifacts.refs import Ref
from farshore.artifacts.remote import remote_store
from farshore.core.errors import FarshoreError, InvalidSpec, counted
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.api.round import Round
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.history import read_rounds
from farshore.domains.edge.learning.participation import read_participation
from farshore.domains.edge.learning.plans.checks import check_job
from farshore.domains.edge.learning.plans.metrics import figures
from farshore.domains.edge.learning.plans.privacy import forecast, noise_warnings
from farshore.domains.edge.learning.plans.warnings import spec_warnings
from farshore.domains.edge.learning.views import descriptions, explanations
from farshore.domains.edge.learning.views.local_files import attach_model_and_guest
from farshore.domains.edge.learning.views.tables import job_tables
from farshore.domains.edge.views.kinds import retry, suspend
from farshore.kube.client import Client
from farshore.runtime.blocker import INVALID_SPEC
from farshore.runtime.progress import Runnable, View

log = logging.getLogger(__name__)


def job_view(group: Group) -> Runnable[FederatedJob]:
    return Runnable(
        group.federated_job,
        descriptions.describe_federated_job,
        (),
        attach_model_and_guest,
        explain=partial(explanations.explain_federated_job, group),
        consults=[group.round, group.task],
        suspend=suspend,
        retry=retry,
        check=_check_federated_job,
        warn=_warnings,
        notes=lambda job: forecast(job.spec),
        tables=partial(job_tables, group),
        all_rounds=_all_rounds,
        all_devices=_all_devices,
        spent=_spent,
        continues=_continues,
        keep_model=_keep_model,
        contents=lambda job: (
            f"the records of {counted(job.status.completed_rounds, 'finished round')}"
        ),
    )


def round_view(group: Group) -> View[Round]:
    return View(
        group.round,
        descriptions.describe_training_round,
        section="Rounds",
        explain=partial(explanations.explain_round, group),
        consults=[group.task],
    )


def _check_federated_job(job: FederatedJob) -> None:
    check_job(job.spec)
    _check_aggregator(job)


def _check_aggregator(job: FederatedJob) -> None:
    if find_spec("numpy"):
        from farshore.ml.aggregation import strategy_for

        strategy_for(job.spec.aggregator.algorithm, job.spec.aggregator.config)


async def _all_rounds(job: FederatedJob, client: Client) -> list[dict[str, float]]:
    records, note = await read_rounds(job, client)
    if note:
        log.warning(note)
    return [figures(each) for each in records]


async def _all_devices(job: FederatedJob, client: Client) -> list[dict[str, Any]]:
    return (await read_participation(job, client)).rows()


async def _spent(job: FederatedJob, client: Client) -> dict[str, float]:
    spent = {"seconds": round(sum(each.duration_seconds for each in job.status.rounds), 1)}
    if job.status.privacy:
        spent["epsilon"] = job.status.privacy.epsilon
    with suppress(FarshoreError):  # The rest can be compared without the payload endpoint.
        sums = await read_participation(job, client)
        if sums.bytes_from_devices and sums.rounds >= job.status.completed_rounds:
            spent["bytesToDevices"] = sums.bytes_to_devices
            spent["bytesFromDevices"] = sums.bytes_from_devices
    return spent


def _continues(old: FederatedJob, new: FederatedJob) -> bool:
    """Whether an edit asks for more rounds, or corrects the edit that has blocked the job."""
    if old.spec.flower and old.status.app_ref != new.spec.app:
        return False
    ready, spec = old.status.condition("Ready"), old.spec
    if not old.status.model:
        spec = replace(spec, model_ref=old.first_model)
    # These fields do not change what the finished rounds mean.
    free = ["rounds", "timeout_seconds", "retain_model", "rounds_history_limit", "publish"]
    if is_blocked := bool(ready and ready.reason == INVALID_SPEC and not old.status.phase.ended):
        # Any of these may be what has to be corrected.
        free += ["participants", "participant_selector", "participants_per_round", "k_of_n"]
        free += ["min_updates"]
        free += ["aggregator"] if _has_bad_aggregator(old) else []
    elif spec.flower or new.spec.is_async != spec.is_async:
        return False
    is_same = replace(new.spec, **{name: getattr(spec, name) for name in free}) == spec
    return is_same and (is_blocked or new.spec.rounds.total > spec.rounds.total or new.spec == spec)


def _has_bad_aggregator(job: FederatedJob) -> bool:
    try:
        _check_aggregator(job)
    except InvalidSpec:
        return True
    return False


def _warnings(job: FederatedJob) -> list[str]:
    found = [each.message for each in spec_warnings(job.spec)]
    if dp := job.spec.differential:
        found += (each.message for each in noise_warnings(dp, len(job.spec.participants)))
    if job.spec.model_ref.lower().endswith((".pt", ".pth", ".ckpt", ".h5", ".keras", ".bin")):
        found.append("spec.modelRef is not uploaded, so the devices must load it themselves")
    return found


async def _keep_model(job: FederatedJob, client: Client) -> str:
    if (ref := Ref.parse(job.status.aggregated_model_ref)) is None:
        return ""
    if not ref.is_retained:
        async with remote_store(client, job.namespace) as store:
            try:
                ref = await store.retain(ref)
            except Missing as error:
                return f"Its model is already lost: {error}"
    return f"Its model is kept, for `farshore model get` or `farshore model delete`, as {ref}"
