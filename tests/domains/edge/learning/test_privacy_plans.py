"""The account, and the rounds of a private job, with no cluster."""

import dataclasses
import hmac

import msgspec
import numpy as np
import pytest

from farshore.artifacts.store import Store
from farshore.domains.edge.api.proplet import Proplet
from farshore.domains.edge.learning.api.job import FederatedJob, PrivacyStatus
from farshore.domains.edge.learning.effects.populations import draw_sample
from farshore.domains.edge.learning.group import CURRENT
from farshore.domains.edge.learning.plans import privacy
from farshore.domains.edge.learning.plans.job import plan_federated_job
from farshore.domains.edge.learning.plans.observed import ObservedFederatedJob
from farshore.domains.edge.learning.plans.quorum import private_cohort
from farshore.domains.edge.learning.plans.records import Counted
from farshore.domains.edge.learning.plans.round import plan_round
from farshore.domains.edge.plans.placement import Device
from farshore.ml.serialization import arrays, lazy
from farshore.privacy import steps
from farshore.runtime.plan import Outcome
from tests.domains.edge.learning.test_round_plans import a_round, seen
from tests.support.edge import proplet_spec
from tests.support.learning import federated_spec
from tests.support.plans import NOW, build

DP = {"noiseMultiplier": 1, "clipNorm": 1, "delta": 1e-5, "samplingRate": 0.1}
REF = f"farshore://uploaded/sha256:{'0' * 64}"
ACCOUNT = {"population": 3, "populationRef": REF}


def a_job(names="abc", total=10, status=None, **settings):
    spec = federated_spec(names, total, modelRef=REF, privacy={"differential": DP} | settings)
    return build(FederatedJob, "j", spec=spec, status={"privacy": ACCOUNT} | (status or {}))


def phase_after(outcomes, total):
    """Each outcome is how one round's only participant ended. A round with None drew nobody."""
    job = a_job(total=total)
    for number, outcome in enumerate(outcomes, start=1):
        one = {"propletId": "a", "status": outcome, "updateReceived": outcome == "Completed"}
        status = {"phase": "Completed", "participants": [one] * bool(outcome)}
        round = a_round(roundId=f"round-{number}")
        round = msgspec.structs.replace(
            round, status=build(type(round), "r", spec=round.spec, status=status).status
        )
        world = ObservedFederatedJob(CURRENT, {number: round})
        (count,) = plan_federated_job(job, world, NOW).effects
        world = dataclasses.replace(world, outcomes=[Outcome(count, Counted(REF, [], []))])
        job = msgspec.structs.replace(job, status=plan_federated_job(job, world, NOW).status)
    return job.status.phase


@pytest.mark.parametrize(
    ("outcomes", "total", "phase"),
    [
        (["Failed"] * 3, 10, "Failed"),
        (["Stopped"] * 3, 10, "Failed"),
        (["Completed", "Stopped", None, "Stopped", None, "Failed"], 10, "Failed"),
        (["Stopped", None], 2, "Failed"),
        (["Stopped", "Stopped", "Completed", None, None, None], 10, "Running"),
        (["Completed", "Stopped"], 2, "Completed"),
    ],
)
def test_a_job_that_adds_only_noise_fails(outcomes, total, phase):
    assert phase_after(outcomes, total) == phase


def test_a_model_of_noise_does_not_complete_at_the_budget_or_after_a_retry():
    record = {"round": 1, "participants": 0, "samples": 0, "durationSeconds": 1}
    status = {"completedRounds": 1, "rounds": [record | {"notAggregated": "a"}]}
    status["privacy"] = ACCOUNT | {"charges": [DP | {"rounds": 1}]}
    spent = DP | {"maxEpsilon": privacy.planned_epsilon(a_job().spec.differential, 1)}
    for job in a_job(total=1, status=status), a_job(status=status, differential=spent):
        verdict = plan_federated_job(job, ObservedFederatedJob(CURRENT), NOW).status
        assert "added only noise" in verdict.condition("Ready").message


def test_sampling_earns_no_credit_where_a_small_sample_is_drawn_again():
    job = a_job(total=1, secureAggregation={})
    round = a_round(privacy=job.spec.privacy)
    account = privacy.charged(PrivacyStatus(population=3, population_ref=REF), round)
    assert privacy.with_totals(account, 1e-5).epsilon == 4.7528
    assert "epsilon will be 4.7528" in privacy.forecast(job.spec)[0]


def test_a_secure_round_that_draws_too_few_names_the_sampling_rate():
    round = a_round(privacy=a_job(secureAggregation={}).spec.privacy, participants=["a", "b"])
    assert "samplingRate" in plan_round(round, seen(), NOW).status.condition("Ready").message


def test_a_round_from_which_an_edit_has_taken_the_noise_makes_no_model():
    world = dataclasses.replace(seen(a="X", b="X"), charged_round="")
    assert plan_round(a_round(), world, NOW).status.phase == "Failed"


def test_a_device_that_is_taken_off_the_job_trains_no_more():
    running = {"status": {"phase": "Running"}}
    devices = [Device.of(build(Proplet, n, spec=proplet_spec(n), **running)) for n in "abcd"]
    cohort = private_cohort(a_job("abd").spec, devices, dict.fromkeys("abc", True))
    assert cohort.participants == ["a", "b"]


async def test_the_stores_key_signs_no_text_that_a_task_could_have_signed(monkeypatch, tmp_path):
    class Prepared(Store):
        async def get(self, namespace, ref):
            return msgspec.json.encode({"version": 1, "names": [*map(str, range(2000))]})

        async def signing_key(self):
            return b"key"

    signed, digest = [], hmac.digest
    monkeypatch.setattr(hmac, "digest", lambda *given: signed.append(given) or digest(*given))
    sample = await draw_sample(Prepared(str(tmp_path)), a_job())
    assert sum(sample.values()) == pytest.approx(200, abs=40)
    # The token of a Task is the signature of NAMESPACE/JOB.
    assert not [text for key, text, _ in signed if key == b"key" and b"/" in text]


def test_rounding_leaves_no_variance_negative_and_a_huge_step_is_still_clipped():
    mean = lazy({"bn.running_var": np.array([-1e-5, 2]), "w": np.array([-1.0])})
    found = arrays(steps.with_valid_variances(mean))
    assert [each.tolist() for each in found.values()] == [[0, 2], [-1]]
    huge = lazy(
        {name: np.array([value]) for name, value in zip("abc", [1e154, 1e154, 1e200], strict=True)}
    )
    assert all(abs(each) <= 1 for each in arrays(steps.clipped(huge, 1)).values())
