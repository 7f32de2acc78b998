"""How soon a KfDef's object is restored, on the operator's own cluster and on a second one.

    .venv/bin/python benchmarks/platform_repair.py [OBJECTS]

Each trial spoils another object, and is timed from sending that write until a watch shows the
object restored. The spoiling write alone is timed too: no repair can take less than two writes.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

import click
import yaml

from farshore.domains.platform.api import KFDEF
from farshore.domains.platform.domain import DOMAIN
from farshore.host.processes import Program
from farshore.kube.client import Client
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key, Kind, Object
from farshore.local.cluster import FARSHORE, LocalCluster
from farshore.runtime.cluster import Cluster, spawning

TRIALS = 50
IDLE_SECONDS = 100
"""Longer than a watch lasts, and than the time between two readings of a kubeconfig."""


class ConfigMap(Object, frozen=True):
    data: dict[str, str] = {}


CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps", ConfigMap)


def write_repo(folder, count):
    objects = [CONFIG_MAP.manifest(Key("default", f"c{n}"), data={"k": "v"}) for n in range(count)]
    folder.mkdir()
    (folder / "objects.yaml").write_text(yaml.safe_dump_all(objects))
    (folder / "kustomization.yaml").write_text("resources: [objects.yaml]")


async def until(cache, key, holds):
    changed = asyncio.Event()
    cache.changes.subscribe(lambda change: changed.set())
    async with asyncio.timeout(300):
        while not ((found := cache.get(key)) and holds(found)):
            await changed.wait()
            changed.clear()
    return found


async def trial(client, cache, name, fault):
    """Seconds until the spoiling write is answered, and until the object is whole again."""
    before = await until(cache, Key("default", name), bool)
    started = time.perf_counter()
    if fault == "deleted":
        await client.delete(CONFIG_MAP, before)
    else:
        await client.patch(CONFIG_MAP, before, {"data": {"k": "edited"}})
    written = time.perf_counter()
    await until(
        cache, before.key, lambda now: now.version > before.version and now.data["k"] == "v"
    )
    return written - started, time.perf_counter() - started


async def writes_to(client):
    """By the API server's own count, to the kinds that the operator writes here."""
    text = (await client.transport.request("GET", "/metrics")).decode()
    kinds = ("configmaps", "kfdefs", "secrets", "events", "namespaces")
    return sum(
        float(line.rpartition(" ")[2])
        for line in text.splitlines()
        if line.startswith("apiserver_request_total{")
        and any(f'resource="{kind}"' in line for kind in kinds)
        and not any(f'verb="{verb}"' in line for verb in ("GET", "LIST", "WATCH"))
    )


async def measure(home, target, name, spec):
    async with spawning() as spawn:
        started, key = time.perf_counter(), Key("default", name)
        await home.create(KFDEF, KFDEF.manifest(key, spec=spec))
        kfdefs = Cluster(home, spawn, "default").cache(KFDEF)
        await until(kfdefs, key, lambda kfdef: kfdef.status.last_applied_revision)
        click.echo(f"{name}: installed in {time.perf_counter() - started:.1f} s")

        cache = Cluster(target, spawn, "default").cache(CONFIG_MAP)
        for offset, fault in ((0, "deleted"), (TRIALS, "edited")):
            names = [f"c{offset + n}" for n in range(TRIALS)]
            trials = [await trial(target, cache, each, fault) for each in names]
            write, median = map(statistics.median, zip(*trials, strict=True))
            worst = max(repair for _, repair in trials)
            click.echo(
                f"{name}, {fault}: median {median * 1000:.0f} ms, worst {worst * 1000:.0f} ms; "
                f"the median is {median / write:.0f} times one write"
            )


async def main(folder, here, there, count):
    write_repo(folder / "repo", count)
    await here.start_kubernetes([DOMAIN])
    await there.start_kubernetes([])
    flags = [
        "--enable=platform",
        f"--kubeconfig={here.operator_kubeconfig}",
        f"--allow-local-source={folder}",
        "--health-probe-bind-address=0",
        "--metrics-bind-address=0",
    ]
    here.supervisor.start(Program("operator", [*FARSHORE, "operator", *flags], {}))
    spec = {
        "repos": [{"name": "manifests", "uri": str(folder / "repo")}],
        "applications": [{"name": "app", "kustomizeConfig": {"repoRef": {}}}],
    }
    async with (
        Client(here.control_plane.rest_config) as home,
        Client(there.control_plane.rest_config) as far,
    ):
        kubeconfig = {"value": there.control_plane.kubeconfig.read_text()}
        await home.create(SECRET, SECRET.manifest(Key("default", "far"), stringData=kubeconfig))
        await measure(home, home, "own", spec)
        await measure(home, far, "second", spec | {"kubeConfig": {"secretRef": {"name": "far"}}})

        await asyncio.sleep(2)
        before = await writes_to(home) + await writes_to(far)
        await asyncio.sleep(IDLE_SECONDS)
        idle = await writes_to(home) + await writes_to(far) - before
        click.echo(f"writes: {before:.0f} so far, then {idle:.0f} in {IDLE_SECONDS} idle seconds")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        clusters = [LocalCluster(Path(scratch, name)) for name in ("here", "there")]
        count = max(2 * TRIALS, int(sys.argv[1]) if sys.argv[1:] else 600)
        try:
            asyncio.run(main(Path(scratch), *clusters, count))
        finally:
            for cluster in clusters:
                cluster.supervisor.stop_all()
