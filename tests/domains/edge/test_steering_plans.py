import pytest
from msgspec.structs import replace

from farshore.domains.edge.plans.steering import RETRY, SUSPEND
from tests.domains.edge.test_job_plans import a_job, child, plan


def annotated(obj, name, value=""):
    return replace(obj, metadata=replace(obj.metadata, annotations={name: value}))


FAILED = annotated(a_job("a", "b", "c", status={"phase": "Failed"}), RETRY)
RUNNING = a_job("a", "b", status={"phase": "Running"})
CASES = {
    "a retry first deletes what did not complete": (
        FAILED,
        [child("j-a", "completed"), child("j-b", "failed"), child("j-c", "skipped")],
        (None, ["delete Task j-b", "delete Task j-c"]),
    ),
    "then starts afresh": (FAILED, [child("j-a", "completed")], ("Pending", [])),
    "and takes the request off before anything can fail again": (
        annotated(a_job("a"), RETRY),
        [],
        (None, ["patch PropellerJob j"]),
    ),
    "a suspension reaches the tasks that have not ended": (
        annotated(RUNNING, SUSPEND),
        [child("j-a", "completed"), child("j-b", "pending")],
        ("Running", ["patch Task j-b"]),
    ),
    "resuming spares a task that was suspended by itself": (
        RUNNING,
        [
            annotated(child("j-a", "pending"), SUSPEND, "true"),
            annotated(child("j-b", "pending"), SUSPEND, "with its job"),
        ],
        ("Running", ["patch Task j-b"]),
    ),
}


@pytest.mark.parametrize(("job", "tasks", "expected"), CASES.values(), ids=CASES.keys())
def test_steering_a_job(job, tasks, expected):
    made = plan(job, tasks)
    assert (made.status and made.status.phase, list(map(str, made.effects))) == expected
