import re

import aiohttp

from farshore.host.processes import Program, free_ports
from farshore.local.cluster import FARSHORE
from tests.support.waiting import eventually


class OperatorProcess:
    """`farshore operator` as a real process, which can be killed and started again."""

    def __init__(self, supervisor, kubeconfig, namespace, name="operator"):
        self.command = FARSHORE
        self.flags = []
        self.env = {"KUBECONFIG": str(kubeconfig), "WATCH_NAMESPACE": namespace}
        self._supervisor = supervisor
        self._name = name

    def launch(self, *flags):
        """Start it with these flags on top of all earlier ones, and don't wait."""
        self.flags += flags
        self._probes, self.metrics_port = free_ports(2)
        addresses = [
            f"--health-probe-bind-address=127.0.0.1:{self._probes}",
            f"--metrics-bind-address=127.0.0.1:{self.metrics_port}",
        ]
        command = [*self.command, "operator", *addresses, *self.flags]
        self._supervisor.start(Program(self._name, command, self.env))

    async def start(self, *flags):
        self.launch(*flags)
        await self._supervisor.until_ready(self._name, self.is_ready)

    @property
    def process(self):
        return self._supervisor.process(self._name)

    def kill(self):
        self.process.kill()
        self._supervisor.stop(self._name)

    @property
    def log(self):
        path = self._supervisor.log(self._name)
        return path.read_text() if path.exists() else ""

    async def probe(self, path):
        """The status and body of an endpoint, or (0, "") while it doesn't listen."""
        port = self.metrics_port if path == "/metrics" else self._probes
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response:
                return response.status, await response.text()
        except aiohttp.ClientError:
            return 0, ""

    async def is_ready(self):
        return (await self.probe("/readyz"))[0] == 200

    async def metric(self, series):
        """The sum of the series whose text starts like this."""
        _, text = await self.probe("/metrics")
        return sum(map(float, re.findall(rf"^{re.escape(series)}\S* (\S+)$", text, re.MULTILINE)))

    async def until_metric(self, series, least):
        await eventually(lambda: self.metric(series), lambda value: value >= least)

    async def until_idle(self):
        """Until no controller has a pass to make. Then what wasn't written won't be."""

        async def state():
            busy = ("workqueue_depth", "controller_runtime_active_workers")
            before = await self.metric("controller_runtime_reconcile_total")
            pending = sum([await self.metric(series) for series in busy])
            return pending + await self.metric("controller_runtime_reconcile_total") - before

        await eventually(state, lambda pending: pending == 0)
