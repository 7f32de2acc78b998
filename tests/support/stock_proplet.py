"""A stand-in for Propeller's Rust proplet, as strict about `start` as the real one.

It runs nothing: the test says when it reports, and what.
"""

import asyncio
import base64
import re

import aiohttp

from tests.support.mqtt import Peer

_PROFILE_KEYS = {
    *("enabled", "interval", "collect_cpu", "collect_memory", "collect_disk_io"),
    *("collect_threads", "collect_file_descriptors", "export_to_mqtt", "retain_history"),
    "history_size",
}
METADATA = {
    "hostname": "barn",
    "environment": "binary",
    "os": "linux",
    "cpu_arch": "aarch64",
    "total_memory_bytes": 2**30,
    "proplet_version": "0.5.0",
    "wasm_runtime": "wasmtime",
    "tags": ["north"],
}


def check_start(start):
    """Assert all that the Rust proplet requires, and without which it drops a task silently."""
    assert start["id"] and start["name"]
    assert start.get("file") or start.get("image_url")
    base64.b64decode(start.get("file") or "", validate=True)
    for key in ("inputs", "cli_args"):
        assert all(isinstance(item, str) for item in start.get(key) or [])
    assert all(isinstance(value, str) for value in (start.get("env") or {}).values())
    for key in ("daemon", "encrypted", "broadcast", "latent"):
        assert isinstance(start.get(key, False), bool)
    assert start.get("state", 0) in range(256)
    if start.get("encrypted"):
        assert start.get("image_url") and not start.get("file")
    if (profile := start.get("monitoring_profile")) is not None:
        assert set(profile) >= _PROFILE_KEYS
        assert isinstance(profile["interval"], int)


class StockProplet(Peer):
    def __init__(self, broker, name, *, will=False):
        last_will = {"status": "offline", "proplet_id": name} if will else None
        topics = ["control/manager/start", "control/manager/stop", "registry/server"]
        super().__init__(broker, name, topics, last_will)
        self._beating = None

    async def boot(self):
        await self.ready()
        create = {"proplet_id": self.name, "namespace": "default", "metadata": METADATA}
        await self.publish("control/proplet/create", create)
        self._beating = self._beating or asyncio.create_task(self._beat())

    def fall_silent(self):
        if self._beating:
            self._beating.cancel()
        self._beating = None

    def close(self):
        self.fall_silent()
        super().close()

    @property
    def starts(self):
        """The starts that it would run."""
        starts = self.heard("start")
        mine = [s for s in starts if s.get("broadcast") or s.get("proplet_id") in (None, self.name)]
        for start in mine:
            check_start(start)
        return mine

    async def until_start(self, task=None, count=1):
        """Wait for the nth start that it would run, of this task's first attempt or of any."""
        fields = {"id": task.uid} if task else {}
        start = await self.until("start", count, proplet_id=self.name, **fields)
        check_start(start)
        return start

    async def report(self, attempt, results="42", error=None):
        result = {"task_id": attempt, "proplet_id": self.name, "results": results, "error": error}
        await self.publish("control/proplet/results", result)

    async def module_of(self, start):
        """The module, from the start or else in chunks, asked for once."""
        if start.get("file"):
            return base64.b64decode(start["file"])
        name = start["image_url"]
        await self.publish("registry/proplet", {"app_name": name})
        total = (await self.until("server", app_name=name))["total_chunks"]
        chunks = [await self.until("server", app_name=name, chunk_idx=n) for n in range(total)]
        return b"".join(base64.b64decode(chunk["data"], validate=True) for chunk in chunks)

    async def train(self, start, guest):
        """A training task, step by step as the Rust proplet takes it. `guest(env)` gives stdout."""
        env = dict(start["env"])
        assert start["name"] == "_start"
        version = re.search(r"\d*$", env["MODEL_URI"])[0] or 0
        async with aiohttp.ClientSession() as session:
            async with session.get(f"{env['MODEL_REGISTRY_URL']}/models/{version}") as reply:
                if reply.ok:
                    env["MODEL_DATA"] = await reply.text()
            output = guest(env)
            await session.post(f"{env['MANAGER_COORDINATOR_URL']}/update", data=output)
        await self.report_update(start, output)

    async def report_update(self, start, output):
        envelope = {
            "task_id": start["id"],
            "round_id": start["env"]["ROUND_ID"],
            "proplet_id": self.name,
            "num_samples": 1,
            "update_b64": base64.b64encode(output.encode()).decode(),
            "format": "f32-delta",
            "metrics": {},
        }
        await self.publish("control/proplet/results", {"task_id": start["id"], "results": envelope})

    async def _beat(self):
        while True:
            alive = {"proplet_id": self.name, "status": "alive", "namespace": "default"}
            self.send("control/proplet/alive", alive)
            await asyncio.sleep(0.2)
