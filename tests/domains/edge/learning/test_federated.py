"""Federated jobs on a real API server and broker, with stock proplets and with real agents."""

import asyncio
import base64
import csv
import itertools
import json

import aiohttp
import numpy as np
import pytest
from safetensors.numpy import load, load_file
from sklearn.datasets import load_digits

from farshore.local import demo
from farshore.local.demo import digits
from tests.support import guests
from tests.support.command import farshore
from tests.support.edge import FEDERATED_JOB, PROPLET, ROUND, TASK
from tests.support.learning import federated_spec, guest_json, model_bytes
from tests.support.waiting import eventually

THREE = ("device-1", "device-2", "device-3")


@pytest.fixture
async def learn(edge):
    """Creates a job whose guest is in the store, so that nothing is pulled."""
    await edge.start_with_endpoint()
    guest = await edge.upload(guests.ADD)

    async def learn(name="job", *arguments, **fields):
        spec = federated_spec(*arguments, **{"taskWasmImage": guest} | fields)
        return await edge.kube.create(FEDERATED_JOB, name, spec=spec)

    return learn


async def weights_of(edge, name="job"):
    status = await edge.ended(name, FEDERATED_JOB)
    assert status.phase == "Completed", status.conditions
    model = load(await edge.download(status.aggregated_model_ref))
    return {name: array.tolist() for name, array in model.items()}


async def test_stock_proplets_train_each_round_from_the_one_before(edge, learn):
    devices = [await edge.stock(name) for name in THREE[:2]]
    await learn("job", THREE[:2], 2, hyperparams={"lr": 0.1})

    def guest(step, samples):
        def run(env):
            model = json.loads(env.get("MODEL_DATA", '{"w": [0, 0], "b": 0}'))
            return guest_json(samples, w=[x + step for x in model["w"]], b=model["b"] - step)

        return run

    for count in (1, 2):
        for device, (step, samples) in zip(devices, [(1, 30), (5, 10)], strict=True):
            await device.train(await device.until_start(count=count), guest(step, samples))
    assert await weights_of(edge) == {"b": -4, "w": [4, 4]}

    first, second = (start["env"] for start in devices[0].starts)
    assert (first["ROUND_ID"], first["MODEL_URI"]) == ("round-1", "registry.test/model:v0")
    assert (first["FL_JOB_ID"], json.loads(first["HYPERPARAMS"])) == ("trial", {"lr": 0.1})
    assert json.loads(base64.b64decode(second["FL_GLOBAL_UPDATE_B64"])) == {"b": -2, "w": [2, 2]}
    task = await edge.kube.raw(TASK, "round-2-job-device-1")
    labels = {"training-round": "round-2-job", "round-id": "round-2", "participant": "device-1"}
    labels["farshore/round-uid"] = (await edge.kube.get(ROUND, "round-2-job")).uid
    assert (task["metadata"]["labels"], task["spec"]["mode"]) == (labels, "train")
    assert second["MODEL_REGISTRY_URL"].split("/")[-2] not in str(task) + edge.operator.log

    status = await edge.ended("job", FEDERATED_JOB)
    assert [(r.round, r.participants, r.samples, r.train_loss) for r in status.rounds] == [
        (1, 2, 40, 0.5),
        (2, 2, 40, 0.5),
    ]
    await learn("next", modelRef=status.aggregated_model_ref)
    await devices[0].train(await devices[0].until_start(count=3), guest(1, 1))
    assert await weights_of(edge, "next") == {"b": -5, "w": [5, 5]}


async def test_one_jobs_token_opens_nothing_of_another(edge, learn):
    device = await edge.stock()
    urls = []
    for count, name in enumerate(("mine", "theirs"), start=1):
        await learn(name, modelRef=await edge.upload(model_bytes(w=[count])))
        urls.append((await device.until_start(count=count))["env"]["MODEL_REGISTRY_URL"])
    mixed = f"{urls[0].rpartition('/')[0]}/{urls[1].rpartition('/')[2]}"

    async with aiohttp.ClientSession() as session:
        assert await (await session.get(f"{urls[1]}/models/0")).json() == {"w": [2]}
        assert (await session.get(f"{mixed}/models/0")).status == 403
        assert (await session.post(f"{mixed}/update", data=guest_json(w=[9]))).status == 403


async def test_updates_add_up_across_a_restart_and_the_straggler_is_stopped(edge, learn):
    devices = [await edge.stock(name) for name in THREE]
    await learn("job", THREE, kOfN=2)
    starts = [await device.until_start() for device in devices]
    await devices[0].report_update(starts[0], guest_json(w=[1]))
    await devices[0].report_update(starts[0], guest_json(w=[100]))
    await edge.kube.until(ROUND, "round-1-job", lambda round: round.status.updates_received == 1)
    edge.operator.kill()
    await devices[1].report(starts[1]["id"], guest_json(w=[3]))
    await edge.start()

    await devices[2].until("stop", id=starts[2]["id"])
    await devices[2].report_update(starts[2], guest_json(w=[100]))
    assert await weights_of(edge) == {"w": [2]}
    status = await edge.ended("job", FEDERATED_JOB)
    assert [each.status for each in status.participants] == ["Completed", "Completed", "Stopped"]


async def test_bad_updates_are_named_and_the_round_goes_on_while_k_is_in_reach(edge, learn):
    devices = [await edge.stock(name) for name in THREE]
    outputs = [guest_json(w=[1, 2, 3]), guest_json(w=[float("nan"), 0]), guest_json(w=[7, 8])]
    model = await edge.upload(model_bytes(w=[0, 0]))
    await learn("one", THREE, kOfN=1, modelRef=model)
    for device, output in zip(devices, outputs, strict=True):
        await device.report_update(await device.until_start(), output)
        await edge.ended(f"round-1-one-{device.name}")
    assert await weights_of(edge, "one") == {"w": [7, 8]}
    status = await edge.ended("one", FEDERATED_JOB)
    assert status.rounds[0].left_out == "device-1, device-2"
    assert "w has the shape (3,), not (2,)" in status.participants[0].message
    assert "w holds a NaN" in status.participants[1].message

    await learn("two", THREE, kOfN=2, modelRef=model)
    starts = [await device.until_start(count=2) for device in devices]
    await devices[0].report_update(starts[0], "garbage")
    await devices[1].report(starts[1]["id"], error="out of memory")
    verdict = (await edge.ended("two", FEDERATED_JOB)).condition("Ready")
    assert verdict.reason == "RoundFailed"
    assert "device-2: out of memory" in verdict.message
    assert (await edge.ended("round-1-two", ROUND)).condition(
        "Ready"
    ).reason == "InsufficientUpdates"
    await devices[2].until("stop", id=starts[2]["id"])


async def test_a_round_ends_at_its_timeout_and_a_bad_spec_at_once(edge, learn):
    await edge.stock()
    await learn("slow", ["device-1", "ghost"], kOfN=1, timeoutSeconds=2)
    await learn("odd", aggregator={"algorithm": "krum"})

    verdict = (await edge.ended("odd", FEDERATED_JOB)).condition("Ready")
    assert verdict.reason == "InvalidSpec"
    assert "'krum' is not one of fedavg, fedavgm, fedadam, median, trimmed-mean" in verdict.message
    verdict = (await edge.ended("slow", FEDERATED_JOB)).condition("Ready")
    assert "ghost: No Proplet in this namespace is named ghost" in verdict.message
    assert (await edge.ended("round-1-slow", ROUND)).condition("Ready").reason == "Timeout"


async def test_propellers_manager_can_ask_for_a_round_without_a_k(edge, learn):
    await edge.proplet("barn", "device-2")
    device = await edge.stock("device-1")
    asked = {"round_id": "r1", "participants": ["device-1", "device-2"], "model_uri": "m0"}
    await device.publish(
        "fl/rounds/start", asked | {"task_wasm_image": await edge.upload(guests.ADD)}
    )

    job = await edge.kube.until_phase(FEDERATED_JOB, "fl-r1", "Running")
    assert (job.spec.k_of_n, [each.proplet_id for each in job.spec.participants]) == (
        2,
        ["device-1", "barn"],
    )
    await device.until_start()


async def test_a_round_outlives_a_device_restart_and_a_store_outage(edge, learn):
    device = await edge.stock()
    await learn(evaluate=True)
    await device.until_start()
    await edge.operator.until_idle()
    fix = edge.break_store()
    await device.boot()
    await edge.kube.until_reason(TASK, "round-1-job-device-1", "Scheduled", "StoreUnavailable")
    fix()

    await device.report_update(await device.until_start(count=2), guest_json(w=[1]))
    await device.report((await device.until_start(count=3))["id"], error="no test set")
    assert await weights_of(edge) == {"w": [1]}
    (record,) = (await edge.ended("job", FEDERATED_JOB)).rounds
    assert record.evaluation_error == "1 of 1 failed; device-1: no test set"


async def test_an_aggregation_that_is_retried_uses_the_rounds_spec_of_that_time(edge, learn):
    first, second = [await edge.stock(name) for name in THREE[:2]]
    await learn("job", THREE[:2], 1)
    await first.report_update(await first.until_start(), guest_json(30, w=[1]))
    round = await edge.kube.until(ROUND, "round-1-job", lambda each: each.status.updates_received)
    digest = round.status.participants[0].update_ref.rpartition(":")[2]
    (stored,) = edge.supervisor.folder.glob(f"payloads/v1/*/*/sha256-{digest}")
    aside = stored.rename(edge.supervisor.folder / "aside")
    stored.symlink_to(stored)  # Reading it now fails with an error that is retried.

    await second.report_update(await second.until_start(), guest_json(10, w=[5]))
    await edge.kube.until_reason(ROUND, round.name, "Blocked", "StoreUnavailable")
    await edge.kube.patch(ROUND, round.name, {"spec": {"aggregator": {"algorithm": "median"}}})
    await edge.operator.until_idle()
    aside.replace(stored)
    assert await weights_of(edge) == {"w": [3]}, "the mean by samples would be 2"


async def digit_agents(edge, classes, count):
    folder = edge.supervisor.folder / "data"
    digits.deal(folder, classes)
    await edge.agents(count, lambda name: [f"--data={folder / name}"])
    files = {"modelRef": "digits-blank.safetensors", "taskWasmImage": "digits.wasm"}
    return {field: await edge.upload((demo.FOLDER / n).read_bytes()) for field, n in files.items()}


async def test_the_demos_saved_model_has_the_accuracy_that_was_reported(edge, local, tmp_path):
    await edge.start_with_endpoint()
    classes = {f"agent-{n + 1}": (2 * n, 2 * n + 1) for n in range(5)}
    digits.deal(tmp_path / "data", classes)
    await edge.agents(5, lambda name: [f"--data=data/{name}"])
    for name in classes:
        await edge.kube.patch(PROPLET, name, {"spec": {"external": {"capabilities": ["wasm"]}}})

    async def command(*arguments):
        done = await farshore(
            *arguments, "-n", edge.kube.namespace, KUBECONFIG=local.control_plane.kubeconfig
        )
        assert done.code == 0, done.err
        return done.out

    await command("run", demo.FOLDER / "digits.yaml")
    await command("model", "get", "digits", "-o", tmp_path / "model.safetensors")
    *_, last = csv.DictReader((await command("metrics", "digits", "-o", "csv")).splitlines())

    model, held_out = load_file(tmp_path / "model.safetensors"), load_digits()
    guesses = (held_out.data[::4] / 16 @ model["w"].T + model["b"]).argmax(axis=1)
    accuracy = np.mean(guesses == held_out.target[::4])
    assert accuracy >= 0.93
    assert (last["round"], last["participants"]) == ("20", "5")
    assert float(last["accuracy"]) == pytest.approx(accuracy, abs=1e-5)
    await eventually(lambda: edge.kube.list(ROUND), lambda rounds: len(rounds) == 10)


async def test_an_operator_killed_in_mid_round_gives_the_same_model(edge, learn):
    files = await digit_agents(
        edge, {"agent-1": range(5), "agent-2": range(3, 8), "agent-3": [8, 9]}, 3
    )
    spec = {"aggregator": {"algorithm": "fedadam"}, **files}
    agents = ["agent-1", "agent-2", "agent-3"]
    await learn("calm", agents, 5, **spec)
    calm = await weights_of(edge, "calm")

    await learn("shaken", agents, 5, **spec)
    await edge.kube.until(ROUND, "round-2-shaken", lambda round: round.status.phase != "Pending")
    edge.operator.kill()
    await edge.start()
    await edge.kube.until(ROUND, "round-4-shaken", lambda round: round.status.updates_received)
    edge.operator.kill()
    await edge.start()
    assert await weights_of(edge, "shaken") == calm


async def test_the_median_learns_beside_a_wild_device_where_the_mean_fails(edge, learn):
    names = ["agent-1", "agent-2", "agent-3", "agent-4", "device-1"]
    classes = {name: [d for d in range(10) if (n - d) % 5 < 3] for n, name in enumerate(names)}
    files = await digit_agents(edge, classes, 4)
    wild, random = await edge.stock(), np.random.default_rng(0)

    async def attack():
        for count in itertools.count(1):
            noise = {"w": random.normal(0, 100, (10, 64)), "b": random.normal(0, 100, 10)}
            start = await wild.until_start(count=count)
            await wild.report_update(
                start, guest_json(270, **{n: a.tolist() for n, a in noise.items()})
            )

    attacking, accuracy = asyncio.create_task(attack()), {}
    for rule in ("median", "fedavg"):
        await learn(
            rule, names, 20, aggregator={"algorithm": rule}, hyperparams={"epochs": 2}, **files
        )
        model = await weights_of(edge, rule)
        accuracy[rule] = digits.held_out_accuracy({n: np.array(a) for n, a in model.items()})
    attacking.cancel()
    print(accuracy)
    assert accuracy["median"] > 0.9
    assert accuracy["fedavg"] < 0.5
