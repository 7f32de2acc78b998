"""API writes that idle devices cost: python benchmarks/edge_idle.py

Starts a local cluster of its own, whose agents send a heartbeat every 2 s and their usage every
10 s, and reads the operator's count of requests before and after five quiet minutes.
"""

import asyncio
import re
import tempfile
from pathlib import Path

import aiohttp

from farshore.local import cluster

AGENTS, MINUTES = 3, 5


async def writes(port):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/metrics") as response:
        pattern = r'^rest_client_requests_total.*method="(?!GET)\w+"\} (\S+)$'
        return sum(map(float, re.findall(pattern, await response.text(), re.MULTILINE)))


async def main():
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "cluster")
        port = (await cluster.up(folder, AGENTS, print)).state.ports["metrics"]
        try:
            await asyncio.sleep(10)
            before = await writes(port)
            await asyncio.sleep(60 * MINUTES)
            made = await writes(port) - before
        finally:
            await cluster.down(folder)
    print(f"{made:.0f} writes: {made / AGENTS / MINUTES:.2f} per device and minute")


asyncio.run(main())
