"""Starting the replicas of training jobs, beside a bare client and the Job controller."""

import asyncio
from contextlib import asynccontextmanager

from benchmarks.rig import in_lanes, peak_megabytes, tallying
from farshore.domains.edge.plans.batch import BATCH_JOB
from farshore.host.processes import Program
from farshore.host.tools import CONTROLLER_MANAGER, provide
from farshore.kube.kinds import SERVICE
from farshore.kube.pods import POD
from tests.support.training import KINDS, job_spec

_REPLICAS = 16
_PAUSE_SECONDS = 2
_WARM_UP = "warm-up"
_PYTORCH = KINDS["PyTorchJob"]


async def replicas(rig, scale):
    jobs, kube = [f"job-{number}" for number in range(20 * scale)], await rig.namespace()
    count, spec = len(jobs) * _REPLICAS, job_spec(_PYTORCH, Master=1, Worker=_REPLICAS - 1)
    async with rig.operator(kube) as operator, _tallies(kube, POD, SERVICE) as until:
        ours = await _start(rig, kube, _PYTORCH.kind, spec, jobs, until, operator)
        memory = peak_megabytes(operator.process)

    made = [(kind, obj) for kind in (POD, SERVICE) for obj in (await kube.raw(kind))["items"]]
    made.sort(key=lambda each: each[1]["metadata"]["name"])
    floor = await _floor(rig, made, count)
    peer = await _peer(rig, jobs, _as_sent(made[2][1])["spec"])
    return {
        "seconds": ours.seconds,
        "the floor's seconds": floor.seconds,
        "share of the floor": floor.seconds / ours.seconds,
        "writes a replica": ours.writes / count,
        **{f"CPU ms an object: {name}": 500 * spent / count for name, spent in ours.cpu.items()},
        "CPU ms an object: the floor's server": 500 * floor.cpu["server"] / count,
        "CPU ms an object: the floor's driver": 500 * floor.cpu["driver"] / count,
        "CPU ms an object: the Go peer": 1000 * peer.cpu["operator"] / count,
        "CPU, as a share of the Go peer's": ours.cpu["operator"] / 2 / peer.cpu["operator"],
        "the Go peer's seconds, for pods alone": peer.seconds,
        "peak MB": memory,
    }


async def _start(rig, kube, kind, spec, jobs, until, operator=None):
    """After one job, which shows that the controller is at work and has its connections."""
    await kube.create(kind, _WARM_UP, spec=spec)
    await until(_REPLICAS)
    await asyncio.sleep(_PAUSE_SECONDS)
    async with rig.measuring(operator) as cost:
        await in_lanes(lambda name: kube.create(kind, name, spec=spec), jobs)
        await until((len(jobs) + 1) * _REPLICAS)
    return cost


async def _floor(rig, made, count):
    """With the same first job and pause: an API server that has just worked hard is quicker."""
    kube, first, rest = await rig.namespace(), [], []
    for kind, obj in made:
        posts = first if obj["metadata"]["name"].startswith(_WARM_UP) else rest
        posts.append((kind.path(kube.namespace), _as_sent(obj)))

    def post(each):
        return rig.bare.request("POST", each[0], body=each[1])

    async with _tallies(kube, POD, SERVICE) as until:
        await in_lanes(post, first)
        await asyncio.sleep(_PAUSE_SECONDS)
        async with rig.measuring() as floor:
            await in_lanes(post, rest)
            await until(count + _REPLICAS)
    return floor


async def _peer(rig, jobs, pod):
    kube, tools = await rig.namespace(), await provide([CONTROLLER_MANAGER])
    flags = [
        *("--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false"),
        *("--controllers=job", "--kube-api-qps=100000", "--kube-api-burst=100000"),
    ]
    rig.supervisor.start(Program("peer", [tools[CONTROLLER_MANAGER], *flags]))
    spec = {
        "completionMode": "Indexed",
        **dict.fromkeys(["completions", "parallelism"], _REPLICAS),
        "template": {"spec": pod | {"restartPolicy": "Never"}},
    }
    async with _tallies(kube, POD) as until:
        peer = await _start(rig, kube, BATCH_JOB, spec, jobs, until)
    rig.supervisor.stop("peer")
    return peer


@asynccontextmanager
async def _tallies(kube, first, second=None):
    async with tallying(kube, first) as one, tallying(kube, second or BATCH_JOB) as other:

        async def until(count):
            await one.until(count)
            await other.until(count if second else 0)

        yield until


def _as_sent(obj):
    """Without what the API server has added."""
    metadata = {key: obj["metadata"][key] for key in ("name", "labels", "ownerReferences")}
    spec = {key: value for key, value in obj["spec"].items() if key != "volumes"}
    for key in {"containers", "initContainers"} & set(spec):
        spec[key] = [each | {"volumeMounts": []} for each in spec[key]]
    return {"metadata": metadata, "spec": spec}
