"""Asynchronous rounds, with devices that answer when the test tells them to."""

import json
import math

import numpy as np
import pytest
from msgspec import convert

from farshore.domains.edge.learning.api.job import FederatedSpec
from farshore.domains.edge.learning.plans.checks import check_job
from farshore.domains.edge.learning.plans.warnings import spec_warnings
from farshore.ml.serialization import arrays, lazy
from farshore.ml.staleness import rebased
from farshore.runtime.plan import InvalidSpec
from tests.domains.edge.learning.test_federated import THREE, weights_of
from tests.support import guests
from tests.support.command import Commands
from tests.support.edge import FEDERATED_JOB, ROUND, TASK
from tests.support.learning import federated_spec, guest_json, model_bytes
from tests.support.waiting import eventually


@pytest.fixture
async def submit(edge):
    await edge.start_with_endpoint()
    guest, model = [await edge.upload(each) for each in (guests.ADD, model_bytes(w=[0]))]

    async def submit(names, total, rounds=(), **fields):
        spec = federated_spec(names, modelRef=model, taskWasmImage=guest, **fields)
        spec["rounds"] = {"total": total, "strategy": "async", **dict(rounds)}
        await edge.kube.create(FEDERATED_JOB, "job", spec=spec)

    return submit


async def step(device, count, size, samples=10):
    """Answer a device's nth start by adding to its model, and return what it started from."""
    start = await device.until_start(count=count)
    (weight,) = json.loads(start["env"]["MODEL_DATA"])["w"]
    await device.report_update(start, guest_json(samples, w=[weight + size]))
    return weight


async def test_a_stale_update_counts_from_its_own_model_and_a_too_stale_one_is_dropped(
    edge, local, submit
):
    fast, slow, slowest = [await edge.stock(name) for name in THREE]
    await submit(THREE, 5, {"maxStaleness": 3}, kOfN=1)
    for device in slow, slowest:
        await device.until_start()
    assert [await step(fast, count, 1) for count in (1, 2, 3)] == [0, 1, 2]
    job = await edge.kube.until(FEDERATED_JOB, "job", lambda j: j.status.completed_rounds == 3)
    (warning,) = job.status.warnings
    assert warning.reason == "DevicesNeverHeard"
    assert "no update from device-2, device-3" in warning.message

    await fast.until_start(count=4)
    await step(slow, 1, 10)  # It is three rounds old, so it counts half.
    await slow.until_start(count=2)
    await step(slowest, 1, 1000)
    await slowest.until_start(count=2)
    assert await step(slow, 2, 1) == 3 + 5
    assert await weights_of(edge) == {"w": [9]}

    status = await edge.ended("job", FEDERATED_JOB)
    assert [each.mean_staleness for each in status.rounds] == [0, 0, 0, 3, 0]
    assert status.rounds[0].not_aggregated == "device-2, device-3"
    assert (status.stale_updates, status.rounds[-1].stale_updates) == (1, 1)
    assert "no update from device-3, so" in status.warnings[0].message
    await eventually(lambda: edge.kube.list(TASK), lambda left: not left)
    await fast.until("stop", id=fast.starts[-1]["id"])
    out = await Commands(local, edge.kube).out("metrics", "job", "--by-device", "-o", "json")
    rows = [(each["device"], each["share"], each["stale"]) for each in json.loads(out)]
    assert rows == [("device-3", 0, 1), ("device-2", 0.4, 0), ("device-1", 0.6, 0)]


async def test_the_next_round_does_not_wait_for_an_evaluation(edge, submit):
    device = await edge.stock()
    await submit(THREE[:1], 2, evaluate=True)
    await step(device, 1, 1)
    starts = [await device.until_start(count=count) for count in (2, 3)]
    evaluation, training = sorted(starts, key=lambda start: start["env"]["FL_PHASE"])
    await device.report_update(training, guest_json(w=[5]))
    last = await device.until_start(count=4)
    assert (last["env"]["FL_PHASE"], last["env"]["FL_ROUND"]) == ("evaluate", "2")
    for start, loss in (last, 2), (evaluation, 1):
        await device.report(start["id"], json.dumps({"num_samples": 5, "metrics": {"loss": loss}}))
    assert await weights_of(edge) == {"w": [5]}
    assert [each.loss for each in (await edge.ended("job", FEDERATED_JOB)).rounds] == [1, 2]


async def test_failed_devices_sit_out_a_round_which_is_tried_again_when_none_is_left(edge, submit):
    await submit(THREE[:2], 1, {"backoffLimit": 1}, kOfN=2, participantsPerRound=1)
    wait = await edge.kube.until_reason(FEDERATED_JOB, "job", "Ready", "QuorumNotMet")
    assert wait.message == "The round needs 1 device, and has 0. Not ready: device-1, device-2"
    device = await edge.stock()
    await step(device, 1, 2, samples=30)
    await device.report((await device.until_start(count=2))["id"], error="out of memory")
    await step(device, 3, 6)
    assert [start["env"]["FL_REPEAT"] for start in device.starts[:2]] == ["0", "1"]
    assert await weights_of(edge) == {"w": [3]}, "the first try's good update is kept"
    (warning,) = (await edge.ended("job", FEDERATED_JOB)).warnings
    assert "device-1: out of memory" in warning.message

    await edge.kube.patch(FEDERATED_JOB, "job", {"spec": {"rounds": {"total": 2}}})
    for count in 4, 5:
        await device.report_update(await device.until_start(count=count), guest_json(w=[1, 2]))
    last = await device.until_start(count=6)  # The limit does not count while a device is away.
    await edge.kube.patch(
        FEDERATED_JOB, "job", {"spec": {"participants": [{"propletId": device.name}]}}
    )
    await device.report_update(last, guest_json(w=[1, 2]))
    job = await edge.kube.until_phase(FEDERATED_JOB, "job", "Failed")
    assert "w has the shape (2,), not (1,)" in job.status.condition("Ready").message


async def test_an_edit_to_sequential_takes_effect_with_the_open_round(edge, submit):
    device = await edge.stock()
    await submit(THREE[:1], 2)
    await step(device, 1, 1)
    await device.until_start(count=2)
    await edge.kube.patch(FEDERATED_JOB, "job", {"spec": {"rounds": {"strategy": "sequential"}}})
    assert await step(device, 3, 2) == 1
    assert await weights_of(edge) == {"w": [3]}
    assert not (await edge.kube.get(ROUND, "round-2-job")).is_async


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"minUpdates": 1}, "async cannot be combined with spec.minUpdates"),
        ({"compression": "int8"}, "combined with spec.compression int8"),
        ({"aggregator": {"algorithm": "median"}}, "spec.aggregator.algorithm median"),
        ({"aggregator": {"algorithm": "Trimmed_Mean"}}, "spec.aggregator.algorithm trimmed-mean"),
        ({"modelRef": "none"}, "a spec.modelRef that is not a model"),
        ({"kOfN": 0}, "kOfN must be from 1 to 1000"),
        ({"participants": []}, "participants is empty"),
        ({"rounds": {"total": 1, "maxStaleness": 5}}, "maxStaleness needs"),
        ({"rounds": {"total": 1, "strategy": "fedbuff"}}, "must be sequential or async"),
    ],
)
def test_what_cannot_be_combined_is_refused_by_name(fields, cause):
    spec = federated_spec(modelRef="first.safetensors", kOfN=1)
    spec["rounds"]["strategy"] = "async"
    check_job(convert(spec, FederatedSpec))
    with pytest.raises(InvalidSpec, match=cause):
        check_job(convert(spec | fields, FederatedSpec))


@pytest.mark.parametrize(
    ("strategy", "reasons"), [("async", ["HyperparamsIgnored"]), ("sequential", [])]
)
def test_a_hyperparameter_called_repeat_is_overwritten_only_under_async(strategy, reasons):
    spec = federated_spec() | {"taskWasmImage": "", "hyperparams": {"repeat": 3}}
    spec["rounds"]["strategy"] = strategy
    assert [each.reason for each in spec_warnings(convert(spec, FederatedSpec))] == reasons


def test_a_stale_step_spares_variances_counters_and_frozen_tensors():
    def model(w, var, count, frozen):
        floats = {"w": w, "running_var": var, "frozen": frozen}
        return lazy({k: np.float32([v]) for k, v in floats.items()} | {"count": np.int64([count])})

    start, current = model(1, 1, 0, 7), model(5, 0.125, 30, 8)
    moved = rebased(model(3, 0.25, 10, 7), start, current, 1, {"running_var", "count"})
    assert moved["frozen"] is current["frozen"]
    values = {name: array.item() for name, array in arrays(moved).items()}
    expected = {"w": 5 + math.sqrt(2), "running_var": 0.125 + 0.125 / math.sqrt(2)}
    assert values == pytest.approx(expected | {"count": 10, "frozen": 8})
