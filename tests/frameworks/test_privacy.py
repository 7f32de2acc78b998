"""Our account beside Google's dp-accounting, and a private recipe on a thousand devices."""

import json
import random
import subprocess

import pytest

from farshore.privacy.accounting import Spending, epsilon
from tests.frameworks.test_hundred_devices import trained
from tests.support.mnist import Mnist

ORACLE = """
import json, sys
import dp_accounting as dp

for spendings, delta in json.load(sys.stdin):
    accounts = dp.rdp.RdpAccountant(list(range(2, 257))), dp.pld.PLDAccountant()
    for account in accounts:
        for noise, rate, rounds in spendings:
            account.compose(dp.PoissonSampledDpEvent(rate, dp.GaussianDpEvent(noise)), rounds)
    print(json.dumps([each.get_epsilon(delta) for each in accounts]))
"""


def test_epsilon_matches_dp_accounting_and_is_never_below_its_tightest_bound(venv):
    pick = random.Random(1)

    def spending():
        return Spending(
            pick.uniform(1, 6), pick.choice([1, pick.uniform(0.005, 0.3)]), pick.randint(1, 60)
        )

    cases = [
        ([spending() for _ in range(pick.randint(1, 2))], 10 ** -pick.uniform(4, 8))
        for _ in range(20)
    ]
    command = [venv("dp-accounting"), "-c", ORACLE]
    done = subprocess.run(
        command, input=json.dumps(cases), capture_output=True, text=True, check=True
    )
    for case, line in zip(cases, done.stdout.splitlines(), strict=True):
        renyi, tightest = json.loads(line)
        assert tightest <= epsilon(*case) == pytest.approx(renyi, rel=1e-9)


@pytest.mark.timeout(3600)
async def test_a_thousand_devices_learn_mnist_at_an_epsilon_of_eight(edge):
    data = Mnist(1000, 1)
    settings = {"noiseMultiplier": 1, "clipNorm": 0.5, "delta": 1e-5, "samplingRate": 0.1}
    accuracy = data.accuracy(
        await trained(edge, data.train, 1000, privacy={"differential": settings})
    )
    print(f"accuracy {accuracy:.1%}")
    assert 0.848 - 0.02 <= accuracy <= 0.871 + 0.02
