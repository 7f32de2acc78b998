"""The labels of a job's pods."""

from collections import Counter
from collections.abc import Iterable

from farshore.kube.pods import Pod

OPERATOR_LABEL = "training.kubeflow.org/operator-name"
JOB_LABEL = "training.kubeflow.org/job-name"
TYPE_LABEL = "training.kubeflow.org/replica-type"
INDEX_LABEL = "training.kubeflow.org/replica-index"
ROLE_LABEL = "training.kubeflow.org/job-role"


def running_by_type(pods: Iterable[Pod]) -> Counter[str | None]:
    """Count pods by lower-case replica type. Terminating pods count, as they still use quota."""
    return Counter(pod.metadata.labels.get(TYPE_LABEL) for pod in pods if pod.phase == "Running")
