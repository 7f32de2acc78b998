import asyncio
from contextlib import suppress

import pytest
import yaml
from aiohttp import web

from farshore.kube.kinds import NAMESPACE
from farshore.kube.objects import Key
from tests.support.federation import add_site, report_line
from tests.support.kube import Kube


@pytest.fixture
def site(local, kube):
    """Makes a namespace a direct site, and gives the administrator's view of it."""
    admin = yaml.safe_load(local.control_plane.kubeconfig.read_text())

    async def add(name, config=admin, **details):
        namespace = f"{kube.namespace}-{name}"
        await kube.client.apply(NAMESPACE, NAMESPACE.manifest(Key("", namespace)))
        await add_site(kube, name, config, namespace, **details)
        return Kube(kube.client, namespace)

    return add


@pytest.fixture
def driver_says(proxy):
    """Adds a report to the log that the operator reads, as a kubelet would serve it."""
    lines = []

    async def serve(forward, http):
        response, sent = web.StreamResponse(), 0
        await response.prepare(http)
        with suppress(ConnectionError):
            while True:
                for line in lines[sent:]:
                    await response.write(f"{line}\n".encode())
                    sent += 1
                if "follow" not in http.query:
                    break
                await asyncio.sleep(0.02)
        return response

    proxy.spoil(lambda request: request.path.endswith("/log"), serve, None)
    return lambda **report: lines.append(report_line(**report))
