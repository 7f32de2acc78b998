"""Whatever goes wrong, a lifecycle ends as it would have, with nothing extra and in quiet."""

import itertools
import random

import pytest

from tests.faults.disturbances import Crash, Lag, LostReplies, Meddling, Refusals, Relists
from tests.faults.trial import Trials
from tests.support.lifecycles import LIFECYCLES
from tests.support.world import Worlds

pytestmark = pytest.mark.parametrize("name", LIFECYCLES)

# Between two writes these also publish, or create instances. For the others, a crash before one
# write is a crash after the last.
ACT_OUTSIDE = ("edge", "machines", "federation")


@pytest.fixture
def domain(name):
    return LIFECYCLES[name].domain


@pytest.fixture
def trials(name, local, supervisor, domain, policy_rules):
    return Trials(Worlds(local, supervisor, domain), policy_rules, LIFECYCLES[name])


async def test_it_ends_the_same(name, domain, trials, request):
    writes = await trials.calibrate()
    weather = [LostReplies(), Refusals(500), Refusals(429), Meddling(), Relists()]
    weather += [Lag(kind.plural) for kind in LIFECYCLES[name].kinds[:3]]
    moments = (True, False) if domain in ACT_OUTSIDE else (True,)

    if seed := request.config.getoption("--sample"):
        pick = random.Random(f"{seed} {name}")
        await trials.check(Crash(pick.randint(1, writes), pick.choice(moments)))
        await trials.check(pick.choice(weather))
        return

    for disturbance in weather:
        await trials.check(disturbance)
    crashes = 0
    for made in moments:
        # Timing merges some writes, so go on until a run is over before its crash.
        for write in itertools.count(1):
            await trials.check(crash := Crash(write, made))
            crashes += crash.happened
            if write >= writes and not crash.happened:
                break
    assert crashes > writes * len(moments) / 2
    print(f"{name}: {writes} writes, {crashes} crashes, {len(weather)} other disturbances")
