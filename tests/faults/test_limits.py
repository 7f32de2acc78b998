"""Input at and past each stated limit, given to processes whose memory and CPU time are capped.

Past a cap, the kernel fails or ends the process, and what the test waits for never comes.
"""

import asyncio
import gzip
import json
import resource
import tarfile
import zipfile

import pytest
from aiohttp import web

from farshore.core.errors import FarshoreError
from farshore.domains.platform.api import KFDEF
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key
from farshore.local.cluster import FARSHORE
from farshore.runtime.election import LEASE
from tests.domains.platform.repos import application, archive, config_map, directory
from tests.faults.test_tenants import kfdef_refusal
from tests.support import guests
from tests.support.edge import FEDERATED_JOB, JOB, PROPLET, TASK, task_spec
from tests.support.learning import federated_spec
from tests.support.training import KINDS, job_spec, until_state
from tests.support.waiting import eventually
from tests.support.world import Worlds

MIB = 2**20
CAPS = {resource.RLIMIT_DATA: 1024 * MIB, resource.RLIMIT_CPU: 60}
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.fixture
async def world(local, supervisor, domain, policy_rules):
    async with Worlds(local, supervisor, domain).new(policy_rules) as world:
        yield world


async def start_capped(world, *flags):
    await world.start(*flags)
    for which, cap in CAPS.items():
        world.operator.process.rlimit(which, (cap, cap))


@pytest.mark.parametrize("domain", ["edge"])
async def test_tasks_and_jobs(world):
    edge, kube = world.edge, world.kube
    await start_capped(world)
    chain = [task_spec(f"t{n}", dependsOn=[f"t{n - 1}"] * bool(n), on="no") for n in range(1001)]
    for refused in (
        edge.task(module=guests.padded(guests.ADD, 2 * MIB)),
        edge.job("job", chain),
        kube.create(FEDERATED_JOB, "job", spec=federated_spec(map(str, range(1001)))),
    ):
        with pytest.raises(FarshoreError, match=r"larger than max|1000"):
            await refused
    await kube.create(FEDERATED_JOB, "rounds", spec=federated_spec(rounds=1001))
    assert "from 1 to 1000" in str(await edge.ended("rounds", FEDERATED_JOB))
    await edge.job("longest", chain[:1000])
    # Reading so large a job often would slow the API server down.
    await eventually(lambda: kube.get(JOB, "longest"), lambda job: job.status.phase == "Running", 1)

    device = await edge.stock()
    for name, size in (("large", 4 * MIB + 1), ("too-large", 100 * MIB)):
        task = await edge.task(name)
        await device.until_start(task)
        await device.report(task.uid, "x" * size)
    assert (await edge.ended("too-large")).condition("Completed").reason == "ResultTooLarge"
    await edge.task("next", dependsOn=["large"], inputs=["$(tasks.large.results)"])
    assert "over 4 MiB" in (await edge.ended("next")).error

    await device.publish("control/proplet/alive", {"proplet_id": "x", "status": "x" * MIB})
    await world.operator.until_metric('farshore_edge_messages_dropped_total{reason="too_large"', 1)


@pytest.mark.parametrize("domain", ["edge"])
async def test_modules(world):
    async def serve(request):
        headers = {
            "/announced": {"Content-Length": str(2**40)},
            "/bomb": {"Content-Encoding": "gzip"},
        }
        reply = web.StreamResponse(headers=headers.get(request.path))
        await reply.prepare(request)
        chunk = gzip.compress(bytes(50 * MIB)) * 40 if request.path == "/bomb" else bytes(MIB)
        while True:
            await reply.write(chunk)

    world.repos.handlers = dict.fromkeys(["/announced", "/endless", "/bomb"], serve)
    await start_capped(world)
    await world.edge.stock()
    for path in world.repos.handlers:
        await world.edge.task(path[1:], imageUrl=world.repos.url + path)
        assert "larger than the limit of 100 MiB" in (await world.edge.ended(path[1:])).error


@pytest.mark.parametrize("domain", ["edge"])
async def test_devices(world):
    edge, kube = world.edge, world.kube
    await start_capped(world, "--discover-devices", "--last-seen-threshold=1h")
    device = await edge.stock()

    async def announce(numbers, total):
        def running(proplets):
            return sum(each.status.phase == "Running" for each in proplets) >= total

        async def after_a_heartbeat():  # Which a broker may drop, in such a burst.
            for number in numbers:
                device.send("control/proplet/alive", {"proplet_id": f"d{number}"})
            await asyncio.sleep(2)
            return await kube.list(PROPLET)

        return await eventually(after_a_heartbeat, running)

    assert len(await announce(range(1100), 1001)) == 1001
    assert "not created: too many" in world.operator.log
    await asyncio.gather(*(edge.proplet(f"d{number}") for number in range(2000, 3000)))
    await announce(range(2000, 3000), 2001)
    await edge.task(broadcast=True)
    assert "2000" in (await edge.ended()).error
    assert len(await kube.list(TASK)) == 1


@pytest.mark.parametrize("domain", ["training"])
async def test_replicas(world):
    await start_capped(world)
    framework = KINDS["TFJob"]
    for count in (10_001, 2**31 - 1):
        await world.kube.create(framework.kind, f"j{count}", spec=job_spec(framework, Worker=count))
        job = await until_state(world.kube, framework.kind, f"j{count}", "Failed")
        assert "10000" in job.status.verdict.message.replace(",", "")


def bomb(size):
    entry = tarfile.TarInfo("zeros")
    entry.size = size
    return gzip.compress(entry.tobuf()) + gzip.compress(bytes(64 * MIB)) * (size // (64 * MIB))


@pytest.mark.parametrize("domain", ["platform"])
async def test_kfdefs_while_another_is_installed_and_the_lease_is_held(world):
    kube, repos = world.kube, world.repos
    folder = tarfile.TarInfo("folder")
    folder.type = tarfile.DIRTYPE
    archives = {
        "more than 256 MiB": bomb(4096 * MIB),
        "more than 100000 entries": gzip.compress(folder.tobuf() * 100_001),
        "larger than 1 MiB": archive({"app/kustomization.yaml": "#" * (MIB + 1)}),
        "aliases expand": archive({"app/kustomization.yaml": ALIASES}),
        "not valid YAML": archive({"app/kustomization.yaml": "[" * MIB}),
    }
    kubeconfigs = {
        "larger than 384 KiB": "#" * (MIB - 1000),
        "not valid YAML": "[" * 300_000,
        "too many values": "- a\n" * 90_000,
        "aliases expand": ALIASES,
    }

    async def refuse_archive(number, cause):
        repos.files[f"/{number}.tar.gz"] = archives[cause]
        assert cause in await kfdef_refusal(kube, f"a{number}", f"{repos.url}/{number}.tar.gz")

    async def refuse_kubeconfig(number, cause):
        await kube.create(SECRET, f"k{number}", stringData={"value": kubeconfigs[cause]})
        reference = {"secretRef": {"name": f"k{number}"}}
        assert cause in await kfdef_refusal(kube, f"k{number}", good, kubeConfig=reference)

    async def refuse_objects():
        applications = [application(f"app{n}", "app") for n in range(11)]
        assert "more than 4000" in await kfdef_refusal(
            kube, "many", many, applications=applications
        )

    async def install():
        spec = {"repos": [{"name": "repo", "uri": good}], "applications": [application("app")]}
        await kube.create(KFDEF, "good", spec=spec)
        await kube.until(KFDEF, "good", lambda each: each.status.last_applied_revision)

    good = repos.publish(directory("app", config_map("good")))
    many = directory("app", *(config_map(f"c{n}") for n in range(364)))
    many = repos.publish(many, "/many.tar.gz")
    await start_capped(world, "--leader-elect")
    await asyncio.gather(
        *(refuse_archive(*each) for each in enumerate(archives)),
        *(refuse_kubeconfig(*each) for each in enumerate(kubeconfigs)),
        refuse_objects(),
        install(),
    )
    renewals = [each for each in world.proxy.requests if LEASE.plural in each.path]
    assert renewals
    assert await world.operator.metric("leader_election_master_status") == 1


@pytest.mark.parametrize("domain", ["platform"])
async def test_a_tenants_server_that_never_stops(world):
    async def serve(request):
        reply = web.StreamResponse()
        await reply.prepare(request)
        while True:
            await reply.write(bytes(MIB))

    kubeconfig = {
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": world.repos.url}}],
    }
    world.repos.handlers["/api/v1"] = serve
    await world.kube.create(SECRET, "far", stringData={"value": json.dumps(kubeconfig)})
    await start_capped(world)
    repo, far = (
        world.repos.publish(directory("app", config_map("a"))),
        {"secretRef": {"name": "far"}},
    )
    assert "limit of 32 MiB" in await kfdef_refusal(world.kube, "far", repo, kubeConfig=far)


async def run_capped(*command):
    def cap():
        for which, most in CAPS.items():
            resource.setrlimit(which, (most, most))

    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    process = await asyncio.create_subprocess_exec(*command, preexec_fn=cap, **pipes)
    said, _ = await process.communicate()
    assert process.returncode == 1
    return said.decode()


@pytest.mark.parametrize(
    ("claimed", "held"), [(2**40, 0), (2**23 + 1, 64 * MIB + 8), (1, 256 * MIB)]
)
async def test_models(claimed, held, tmp_path):
    header = b"{'descr': '<f8', 'fortran_order': False, 'shape': (%d,), }\n" % claimed
    content = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + bytes(held)
    with zipfile.ZipFile(tmp_path / "m.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as npz:
        npz.writestr("w.npy", content)
    job = FEDERATED_JOB.manifest(Key("team", "job"), spec=federated_spec(modelRef="m.npz"))
    (tmp_path / "job.json").write_text(json.dumps(job))
    said = await run_capped(*FARSHORE, "lint", tmp_path / "job.json")
    assert ("limit of 64 MiB" if held else "not valid npz") in said


FILES = {
    "larger than 16 MiB": lambda: "#" * (16 * MIB + 1),
    "aliases expand": lambda: ALIASES,
    "nested too deeply": lambda: "a: " + "[" * (15 * MIB),
}


@pytest.mark.parametrize("cause", FILES)
async def test_manifests(cause, tmp_path):
    (tmp_path / "file.yaml").write_text(FILES[cause]())
    assert cause in await run_capped(*FARSHORE, "lint", tmp_path / "file.yaml")
