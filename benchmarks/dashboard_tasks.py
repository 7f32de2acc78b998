"""How the dashboard answers with 5,000 tasks: python benchmarks/dashboard_tasks.py

Starts a local cluster of its own with three agents, and runs five jobs of 40 tasks, and then five
of 1,000 in their place. Those are measured while the operator works on them, and again once it is
stopped. Each action is timed in Chromium, from the change of address until the page shows it.
"""

import asyncio
import base64
import shutil
import statistics
import tempfile
from pathlib import Path

import psutil
from playwright.async_api import async_playwright

from farshore.domains.edge.api.group import CURRENT
from farshore.kube.client import Client
from farshore.kube.objects import Key
from farshore.local import cluster

JOBS, REPEATS = 5, 7
MODULE = base64.b64encode((Path(__file__).parents[1] / "examples/add.wasm").read_bytes()).decode()
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
JOB = f"object=propellerjobs.{CURRENT.job.group}/default/job-0"
ACTIONS = {
    "Overview": ("", "document.querySelector('.totals')"),
    "List of tasks": ("section=Tasks", "document.querySelector('.pager')"),
    "Filter": ("section=Tasks&text=job-3-last", "document.querySelectorAll('tr').length == 2"),
    "A job's graph": (JOB, "document.querySelector('.graph')"),
}
TIMED = """async address => {
  const start = performance.now();
  location.hash = address;
  while (!(SHOWN)) await new Promise(requestAnimationFrame);
  await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


async def start_jobs(client, size):
    def task(name, *after):
        call = {"file": MODULE, "functionName": "add", "inputs": [1, 2]}
        return call | {"name": name, "dependsOn": after}

    middle = [task(f"part-{number}", "first") for number in range(size - 2)]
    tasks = [task("first"), *middle, task("last", *(each["name"] for each in middle[-20:]))]
    for number in range(JOBS):
        spec = {"name": "fan", "tasks": tasks}
        manifest = CURRENT.job.manifest(Key("default", f"job-{number}"), spec=spec)
        await client.create(CURRENT.job, manifest)
    while len(await client.find(CURRENT.task, "default")) < JOBS * size:
        await asyncio.sleep(5)


async def have_ended(client):
    jobs = [await client.get(CURRENT.job, Key("default", f"job-{n}")) for n in range(JOBS)]
    return all(job.status.phase.ended for job in jobs)


async def measure(title, page, server, base=None):
    times = {name: [] for name in ACTIONS}
    for _ in range(REPEATS):
        for name, (address, shown) in ACTIONS.items():
            times[name].append(await page.evaluate(TIMED.replace("SHOWN", shown), address))
    medians = {name: statistics.median(each) for name, each in times.items()}
    print(f"{title}; the dashboard has {server.memory_info().rss / 1e6:.0f} MB")
    for name, median in medians.items():
        print(f"  {name}: {median:.0f} ms" + (f", {median / base[name]:.1f} times" if base else ""))
    return medians


async def compare(client, page, server, supervisor):
    await start_jobs(client, 40)
    while not await have_ended(client):
        await asyncio.sleep(2)
    base = await measure("200 tasks, still", page, server)
    for job in await client.find(CURRENT.job, "default"):
        await client.delete(CURRENT.job, job)
    while await client.find(CURRENT.task, "default"):
        await asyncio.sleep(1)

    await start_jobs(client, 1000)
    await measure("5,000 tasks, changing", page, server, base)
    assert not await have_ended(client), "they ended before they were measured"
    await asyncio.to_thread(supervisor.stop, "operator", "agent-1", "agent-2", "agent-3")
    await measure("5,000 tasks, still", page, server, base)


async def main():
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "cluster")
        local = await cluster.up(folder, 3, print)
        plane = local.control_plane
        command = *cluster.FARSHORE, "dashboard", f"--kubeconfig={plane.kubeconfig}"
        server = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        try:
            async with Client(plane.rest_config) as client, async_playwright() as playwright:
                chromium = shutil.which("chromium")
                browser = await playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
                page = await browser.new_page()
                await page.goto((await server.stdout.readline()).decode())
                await compare(client, page, psutil.Process(server.pid), local.supervisor)
        finally:
            server.terminate()
            await server.wait()
            await cluster.down(folder)


asyncio.run(main())
