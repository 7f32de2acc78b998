"""Publishes a federated job's final model, once for each completion."""

from farshore.domains.edge.learning.api.job import FederatedJob, FederatedStatus
from farshore.domains.edge.learning.plans.metrics import figures
from farshore.models.api import Origin
from farshore.models.publishing import PUBLISHING, Publish, kept_metrics
from farshore.runtime.plan import Start


def due_publication(job: FederatedJob, status: FederatedStatus) -> Start | None:
    name, model = job.spec.publish, status.aggregated_model_ref
    if not (name and model) or (status.published or "").partition("@")[0] == name:
        return None
    trainers = {each.trainer_digest for each in status.participants if each.trainer_digest}
    code = (status.app_ref or job.spec.task_wasm_image).rpartition("/sha256:")
    origin = Origin(
        run=f"federatedjob/{job.name}",
        parent=str(status.model or (status.initial_model_ref or "").rpartition("/")[2]),
        code=f"sha256:{code[2]}" if code[1] else code[2] or ",".join(sorted(trainers)[:3]),
        epsilon=status.privacy.epsilon if status.privacy else None,
        delta=status.privacy.delta if status.privacy else None,
    )
    last = figures(status.rounds[-1]) if status.rounds else {}
    counts = ("round", "devices.", "samples.")
    metrics = kept_metrics({k: v for k, v in last.items() if not k.startswith(counts)})
    id = f"{job.uid}/{status.completed_rounds}"
    work = Publish(job.namespace, name, id, model, origin, metrics, not job.spec.flower)
    return Start(job, PUBLISHING, (name, id), work)
