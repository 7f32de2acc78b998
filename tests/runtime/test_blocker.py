import json

import pytest

from farshore.kube.errors import Unreachable, api_error
from farshore.kube.kinds import SECRET
from farshore.runtime.blocker import Blocker, Severity, Subject, classify, refusal
from farshore.runtime.plan import Create, Outcome
from farshore.runtime.status import Status
from tests.support.plans import NOW

CREATE = Create(SECRET, {"metadata": {"name": "a"}})
MALFORMED = 'Secret "a" is invalid: data[a b]: Invalid value'
WEBHOOK = 'admission webhook "x.example.org" denied the request: not today'


def failed(code, message):
    return Outcome(CREATE, error=api_error(code, json.dumps({"message": message}).encode()))


CASES = {
    "success": (Outcome(CREATE), None, None),
    "a stale cache": (failed(409, "exists"), None, None),
    "a quota": (failed(403, "exceeded quota: q"), Severity.RETRYING, Severity.RETRYING),
    "a webhook's 422": (failed(422, WEBHOOK), Severity.RETRYING, Severity.RETRYING),
    "no reply": (Outcome(CREATE, error=Unreachable("down")), Severity.RETRYING, Severity.RETRYING),
    "bad content": (failed(422, MALFORMED), Severity.TERMINAL, Severity.STALLED),
}


@pytest.mark.parametrize(("outcome", "unstarted", "started"), CASES.values(), ids=CASES)
def test_only_bad_content_fails_work_and_only_before_it_has_started(outcome, unstarted, started):
    found = [classify(outcome, "Refused", started=each) for each in (False, True)]
    assert [each and each.severity for each in found] == [unstarted, started]


def test_the_most_severe_refusal_is_the_one_that_is_reported():
    found = refusal([failed(403, "no"), failed(422, MALFORMED)], "Refused", started=True)
    assert (found.reason, found.message) == ("InvalidSpec", f"Cannot create Secret a: {MALFORMED}")


def test_a_blocker_is_read_back_from_its_condition_and_leaves_none_behind():
    blocker = Blocker("NoNode", "It has no node", subject=Subject("Pod", "p"))
    status = Status().blocked_by(blocker, NOW)
    assert status.holds("Blocked") and status.condition("Blocked").blocker == blocker
    assert status.blocked_by(None, NOW) == Status()
