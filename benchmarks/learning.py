"""Federated rounds on real agents that add 1 to each weight of a random model."""

import asyncio
import hashlib
import itertools
import shutil
import statistics
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks.rig import peak_megabytes
from farshore.core.content import PIECE
from farshore.ml import tensors
from tests.support import flower
from tests.support.apps import start_trusting
from tests.support.command import farshore
from tests.support.edge import FEDERATED_JOB
from tests.support.fleet import MB, MQTT_ONLY, Fleet, random_model
from tests.support.mqtt import Line

ROUNDS = 5
_FLOWER_APP = Path(__file__).with_name("flower_app")
_NOTING_TRAINER = """
import time
from trainer import train as add_one

def train(weights, config):
    with open(config["calls"], "a") as file:
        print(config["round"], time.time(), file=file)
    return add_one(weights, config)
"""


async def large_round(rig, scale):
    """A 46 MB model on three devices, beside Flower and the floor."""
    model = _layers(46 * MB)
    figures = await _beside_flower(rig, model)
    over_mqtt = (await _ours(rig, model, 3, MQTT_ONLY))["seconds"]
    floor = _floor(rig, tensors.to_bytes(model), hops=2 * 3)
    return figures | {
        "seconds over MQTT alone": over_mqtt,
        "times as fast over MQTT alone": figures["Flower's seconds"] / over_mqtt,
        "seconds of the floor": floor,
        "times the floor": figures["seconds"] / floor,
    }


async def small_round(rig, scale):
    """A 4 KB model on three devices, beside Flower."""
    return await _beside_flower(rig, random_model(w=4000))


async def flower_app(rig, scale):
    """One Flower app, with a 4 KB model on three devices, here and on Flower's own runtime."""
    model, kube = random_model(w=4000), await rig.namespace()
    with tempfile.TemporaryDirectory(dir=rig.supervisor.folder) as name:
        settings = f'{_app_settings(Path(name), model, 3)} save-to="{name}/last.npz"'
        async with rig.edge(kube) as edge:
            edge.operator.kill()
            names = await start_trusting(edge, 3)
            command = "run", _FLOWER_APP, "-n", kube.namespace, "-c", settings
            done = await farshore(*command, KUBECONFIG=rig.kubeconfig)
            rig.supervisor.stop(*names)
        assert done.code == 0, done.out + done.err
        _check_sums(np.load(Path(name, "last.npz")).values(), model)
        ours = _seconds_a_round(Path(name, "calls"))
    theirs = (await _flowers(rig, model, 3))["seconds"]
    return {"seconds": ours, "Flower's seconds": theirs, "times as fast": theirs / ours}


async def secure_round(rig, scale):
    """A 46 MB model on five devices, with and without secure aggregation."""
    model, privacy = _layers(46 * MB), {"secureAggregation": {"maxWeight": 10, "maxValue": 2}}
    plain = (await _ours(rig, model, 5, rounds=3))["seconds"]
    secure = (await _ours(rig, model, 5, rounds=3, privacy=privacy))["seconds"]
    return {"seconds, plain": plain, "seconds, secure": secure, "times as long": secure / plain}


async def huge_round(rig, scale):
    """A 500 MB model on two devices, all through the broker."""
    found = await _ours(rig, _layers(500 * MB, 4), 2, MQTT_ONLY, rounds=2)
    return {
        "seconds": found["seconds"],
        "the operator's peak MB": found["operator"],
        "the broker's peak MB": found["broker"],
    }


async def traffic(rig, scale):
    """The bytes on one device's connection to the broker, with no direct way."""

    async def carried(model, rounds, **fields):
        async with Line(rig.broker) as line:
            flags = MQTT_ONLY, f"--mqtt-address={line.address}"
            async with _fleet(rig, 1, *flags) as fleet:
                await fleet.submit(model, rounds, **fields)
                assert (await fleet.status()).phase == "Completed"
                return line.carried

    model = _layers(size := 8 * MB)
    frozen = await carried(random_model(frozen=size, adapter=4000), 6)
    whole, rounded = await carried(model, 3), await carried(model, 3, compression="int8")
    return {
        "bytes for a byte of model": whole.total() / (2 * 3 * size),
        "models moved with a frozen base": frozen.total() / size,
        "an int8 update, as a share": rounded["up"] / whole["up"],
    }


async def _beside_flower(rig, model):
    ours, theirs = await _ours(rig, model, 3), await _flowers(rig, model, 3)
    return {
        "seconds": ours["seconds"],
        "Flower's seconds": theirs["seconds"],
        "times as fast": theirs["seconds"] / ours["seconds"],
        "server MB": ours["server"],
        "Flower's server MB": theirs["server"],
        "share of its server memory": ours["server"] / theirs["server"],
        "MB with the devices": ours["all"],
        "Flower's MB with the devices": theirs["all"],
        "share of all its memory": ours["all"] / theirs["all"],
    }


async def _ours(rig, model, devices, *flags, rounds=ROUNDS, **fields):
    (rig.supervisor.folder / "noting.py").write_text(_NOTING_TRAINER)
    async with _fleet(rig, devices, *flags, "--trainer=noting:train") as fleet:
        with tempfile.TemporaryDirectory(dir=rig.supervisor.folder) as folder:
            calls = Path(folder, "calls")
            async with _memory(rig, ["operator", "mosquitto"], fleet.names) as memory:
                await fleet.submit(model, rounds, hyperparams={"calls": str(calls)}, **fields)
                await _until_ended(fleet)
            if fields:  # Masking rounds the values.
                _check_sums((await fleet.model()).values(), model, rounds)
            else:
                await fleet.check(rounds, model)
            return {
                **memory,
                "seconds": _seconds_a_round(calls),
                "operator": peak_megabytes(fleet.edge.operator.process),
                "broker": peak_megabytes(rig.supervisor.process("mosquitto")),
            }


async def _flowers(rig, model, devices):
    with tempfile.TemporaryDirectory(dir=rig.supervisor.folder) as name:
        async with (
            flower.deployment(rig.supervisor, Path(name), devices) as (server, nodes, run),
            _memory(rig, server, nodes) as memory,
        ):
            last = await run(_FLOWER_APP, _app_settings(Path(name), model, devices))
        _check_sums(last, model)
        return {**memory, "seconds": _seconds_a_round(Path(name, "calls"))}


def _app_settings(folder, model, devices):
    np.savez(folder / "first.npz", *model.values())
    return f'folder="{folder}" rounds={ROUNDS} devices={devices}'


def _check_sums(last, model, rounds=ROUNDS):
    pairs = zip(last, model.values(), strict=True)
    assert all(np.allclose(new, old + rounds, atol=1e-4) for new, old in pairs)


@asynccontextmanager
async def _fleet(rig, devices, *flags):
    async with rig.edge(await rig.namespace(), with_endpoint=True) as edge:
        fleet = Fleet(edge)
        try:
            for number in range(1, devices + 1):
                name = f"agent-{number}"
                await fleet.agent(*flags, name=name, PROPLET_LIVELINESS_INTERVAL="10s")
            yield fleet
        finally:
            rig.supervisor.stop(*fleet.names)
            for name in fleet.names:
                shutil.rmtree(rig.supervisor.folder / f"cache-{name}", ignore_errors=True)


@asynccontextmanager
async def _memory(rig, server, devices):
    """Sample the resident MB of programs with all their children, and keep the peak of the sums."""
    roots = {name: rig.supervisor.process(name) for name in [*server, *devices]}
    peaks = Counter()

    async def sample():
        while True:
            sizes = Counter({name: _resident(root.pid) / MB for name, root in roots.items()})
            peaks["server"] = max(peaks["server"], sum(sizes[name] for name in server))
            peaks["all"] = max(peaks["all"], sizes.total())
            await asyncio.sleep(0.2)

    sampling = asyncio.create_task(sample())
    try:
        yield peaks
    finally:
        sampling.cancel()


def _resident(pid):
    """The bytes of a process and its descendants. psutil would read every process to find those."""
    try:
        lists = [each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children")]
        return psutil.Process(pid).memory_info().rss + sum(
            map(_resident, map(int, " ".join(lists).split()))
        )
    except (OSError, psutil.Error):
        return 0


async def _until_ended(fleet):
    """Ask seldom, since asking takes CPU time from what is measured."""
    async with asyncio.timeout(1800):
        while not (await fleet.kube.get(FEDERATED_JOB, "job")).status.phase.ended:
            await asyncio.sleep(0.5)


def _layers(size, count=50):
    return random_model(**{f"layer{number}": size // count for number in range(count)})


def _seconds_a_round(calls):
    """The median time from one round's first call of a trainer to the next round's."""
    firsts = {}
    for line in calls.read_text().splitlines():
        firsts.setdefault(*line.split())
    moments = sorted(map(float, firsts.values()))
    return statistics.median(later - earlier for earlier, later in itertools.pairwise(moments))


def _floor(rig, content, hops):
    """The seconds to read, hash and write a file once for each hop, on one core."""
    source, target = (rig.supervisor.folder / name for name in ("source", "target"))
    source.write_bytes(content)
    started = time.perf_counter()
    for _ in range(hops):
        digest = hashlib.sha256()
        with source.open("rb") as reading, target.open("wb") as writing:
            while piece := reading.read(PIECE):
                digest.update(piece)
                writing.write(piece)
    return time.perf_counter() - started
