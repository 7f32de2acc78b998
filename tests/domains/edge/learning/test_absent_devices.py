"""Jobs with a minimum of updates, on devices that fail, leave and join."""

import pytest
from msgspec import convert

from farshore.domains.edge.learning.api.job import FederatedSpec
from farshore.domains.edge.learning.plans.checks import check_job
from farshore.domains.edge.learning.plans.quorum import minimum_updates
from farshore.runtime.plan import InvalidSpec
from tests.domains.edge.learning.test_federated import THREE, learn, weights_of  # noqa: F401
from tests.support import guests
from tests.support.edge import FEDERATED_JOB, ROUND, TASK
from tests.support.learning import federated_spec, guest_json


def spec_of(**fields):
    return convert(federated_spec(THREE) | fields, FederatedSpec)


@pytest.mark.parametrize(
    ("given", "goal", "expected"),
    [(None, 7, 7), (2, 7, 2), ("60%", 5, 3), ("60%", 6, 4), ("7%", 100, 7), ("0.1%", 3, 1)],
)
def test_a_share_is_rounded_up(given, goal, expected):
    assert minimum_updates(spec_of(minUpdates=given), goal) == expected


@pytest.mark.parametrize("given", [0, -1, 3, "0%", "101%", "60", "0.6", "60 %", "1e2%", ""])
def test_a_minimum_that_makes_no_sense_is_refused(given):
    with pytest.raises(InvalidSpec, match=r"spec\.minUpdates must be"):
        check_job(spec_of(kOfN=2, minUpdates=given))


async def test_a_job_waits_for_its_minimum_and_takes_those_who_join_later(edge, learn):  # noqa: F811
    first = await edge.stock("device-1")
    await learn("job", THREE, 2, minUpdates="60%")
    wait = await edge.kube.until_reason(FEDERATED_JOB, "job", "Ready", "QuorumNotMet")
    assert wait.message == "The round needs 2 devices, and has 1. Not ready: device-2, device-3"

    second = await edge.stock("device-2")
    starts = [await each.until_start() for each in (first, second)]
    third = await edge.stock("device-3")
    await edge.kube.patch(FEDERATED_JOB, "job", {"spec": {"timeoutSeconds": 5}})
    for device, start in zip((first, second), starts, strict=True):
        await device.report_update(start, guest_json(w=[1]))

    await first.report_update(await first.until_start(count=2), guest_json(w=[2]))
    await third.report_update(await third.until_start(), guest_json(w=[4]))
    assert await weights_of(edge) == {"w": [3]}
    rounds = (await edge.ended("job", FEDERATED_JOB)).rounds
    assert [(each.participants, each.not_aggregated) for each in rounds] == [
        (2, None),
        (2, "device-2"),
    ]


async def test_a_round_that_misses_its_minimum_is_tried_again_up_to_the_limit(edge, learn):  # noqa: F811
    one, other = [await edge.stock(name) for name in THREE[:2]]
    spec = federated_spec(THREE[:2], taskWasmImage=await edge.upload(guests.ADD))
    spec["rounds"] = {"total": 2, "backoffLimit": 1}
    await edge.kube.create(FEDERATED_JOB, "job", spec=spec)

    async def answer(count, *, fails):
        starts = [await each.until_start(count=count) for each in (one, other)]
        await one.report_update(starts[0], guest_json(w=[count]))
        if fails:
            await other.report(starts[1]["id"], error="out of memory")
        else:
            await other.report_update(starts[1], guest_json(w=[count]))

    await answer(1, fails=True)
    await answer(2, fails=False)
    await answer(3, fails=True)
    await answer(4, fails=True)
    status = await edge.ended("job", FEDERATED_JOB)
    assert status.condition("Ready").message.startswith("Round 2, in 2 tries: ")
    assert [each.retries for each in status.rounds] == [1]
    warnings = {each.reason: each.message for each in status.warnings}
    assert "device-2: out of memory" in warnings["RoundRetried"]

    # A task of the failed round lingers, as if the garbage collector lagged.
    await edge.kube.patch(TASK, "round-2-job-device-1", {"metadata": {"finalizers": ["a.b/lag"]}})
    await edge.kube.patch(
        FEDERATED_JOB, "job", {"metadata": {"annotations": {"farshore/retry": ""}}}
    )
    await answer(5, fails=False)
    await edge.kube.until_phase(ROUND, "round-2-job", "Completed")
    assert await weights_of(edge) == {"w": [5]}
    await edge.kube.patch(TASK, "round-2-job-device-1", {"metadata": {"finalizers": None}})
