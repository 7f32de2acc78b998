import numpy as np
import pytest
from msgspec import convert

from farshore.domains.edge.learning.api.job import FederatedSpec
from farshore.domains.edge.learning.plans.checks import check_job
from farshore.domains.edge.learning.plans.privacy import forecast
from farshore.privacy import streams
from farshore.privacy.accounting import Spending, epsilon
from farshore.runtime.plan import InvalidSpec
from tests.support.learning import federated_spec

DP = {"noiseMultiplier": 1, "clipNorm": 1, "delta": 1e-5}


@pytest.mark.parametrize(
    ("rate", "noise", "rounds", "expected"),
    [
        (1, 1, 1, 4.7527),
        (1, 5, 20, 4.1619),
        (1, 1, 100, 110.1266),
        (0.1, 1, 100, 7.9729),
        (0.1, 1, 101, 8.0046),
        (0.1, 2, 100, 2.5867),
        (0.01, 1, 1000, 2.1078),
    ],
)
def test_epsilon_is_that_of_dp_accounting_on_whole_orders(rate, noise, rounds, expected):
    assert epsilon([Spending(noise, rate, rounds)], 1e-5) == pytest.approx(expected, abs=1e-4)


def test_noise_is_normal_and_the_same_however_it_is_cut():
    whole = streams.normals(bytes(32), 0, 400_000)
    assert np.array_equal(whole[1234:1240], streams.normals(bytes(32), 1234, 6))
    moments = [np.mean(whole**power) for power in (1, 2, 4)]
    assert moments == pytest.approx([0, 1, 3], abs=0.03)


def spec_of(**fields):
    given = federated_spec("abc", 101, modelRef="first.npz", privacy={"differential": DP})
    return convert(given | fields, FederatedSpec)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"kOfN": 2}, "spec.kOfN"),
        ({"minUpdates": 2}, "spec.minUpdates"),
        ({"participantsPerRound": 2}, "spec.participantsPerRound"),
        ({"modelRef": "none"}, "spec.modelRef"),
        ({"compression": "int8"}, "spec.compression"),
        ({"flower": {}}, "a Flower app"),
        ({"rounds": {"total": 1, "strategy": "async"}}, "async"),
        ({"aggregator": {"algorithm": "median"}}, "algorithm median"),
        ({"aggregator": {"config": {"clipNorm": 1}}}, "config.clipNorm"),
        ({"aggregator": {"maxSamples": 1}}, "maxSamples"),
        ({"privacy": {}}, "needs differential or secureAggregation"),
        ({"privacy": {"differential": DP | {"maxEpsilon": 1}}}, "below one round's 4.75"),
        ({"privacy": {"secureAggregation": {"minParticipants": 4}}}, "over a round's 3"),
    ],
)
def test_what_would_void_the_guarantee_is_refused_by_name(fields, cause):
    check_job(spec_of())
    with pytest.raises(InvalidSpec, match=cause):
        check_job(spec_of(**fields))


def test_the_forecast_stops_where_the_budget_does():
    (text,) = forecast(
        spec_of(privacy={"differential": DP | {"samplingRate": 0.1, "maxEpsilon": 8}})
    )
    assert "epsilon will be 7.973 at delta 1e-05 after 100 rounds, where maxEpsilon" in text
